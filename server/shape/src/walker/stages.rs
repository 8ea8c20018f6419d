//! The worst call of each definition.
//!
//! A call is a chain of applications, or stages. A mark on a closure says which stage applying it
//! is. The worst of each stage is kept, and no call costs more than those in a row.

use smallvec::SmallVec;
use telomare_term::core::FunctionId;
use telomare_term::costs::{APPLICATION_CELLS, APPLICATION_STEPS};

use crate::cost::{Cost, Kept, Outcome, Work, count};
use crate::shapes::{Mark, Marks, Shapes};

pub(crate) struct Stages {
    arities: Vec<u32>,
    /// By function, and then by stage from the last to the first.
    worst: Vec<SmallVec<[Option<Cost>; 1]>>,
}

impl Stages {
    pub fn new(arities: &[u32]) -> Self {
        Self { arities: arities.to_vec(), worst: vec![SmallVec::new(); arities.len()] }
    }

    /// Notes the evaluation of a value, which is its one call, or marks a function's first stage.
    pub(super) fn define(
        &mut self,
        function: Option<FunctionId>,
        value: Outcome,
        shapes: &mut Shapes,
    ) -> Outcome {
        let Some(function) = function.filter(|_| !value.is_never()) else { return value };
        match self.arities[function.index()] {
            0 => self.note(Mark { function, stages_left: 1 }, value.cost),
            stages_left => {
                let marks = shapes.closures.only_mark(Mark { function, stages_left });
                return Outcome { shape: shapes.marked(value.shape, marks), ..value };
            }
        }
        value
    }

    /// Notes an application of a closure with these marks.
    #[inline]
    pub(super) fn note_stage(&mut self, marks: Marks, body: Cost, shapes: &Shapes) {
        // The environment's pair is new too, and a closure in the result may hold it.
        let stage = Cost {
            work: body.work + Work::steps(APPLICATION_STEPS),
            peak: count(APPLICATION_CELLS).max(body.peak + count(1)),
            kept: Kept::data(body.kept.all + count(1)),
        };
        shapes.closures.marks(marks).iter().for_each(|&mark| self.note(mark, stage));
    }

    /// The same, and marks its result for the next stages.
    #[inline]
    pub(super) fn advance(&mut self, marks: Marks, body: Outcome, shapes: &mut Shapes) -> Outcome {
        if marks == Marks::NONE || body.is_never() {
            return body;
        }
        self.note_stage(marks, body.cost, shapes);
        if !shapes.top(body.shape).has_function() {
            return body;
        }
        let next = shapes.closures.next_stages(marks);
        Outcome { shape: shapes.marked(body.shape, next), ..body }
    }

    fn note(&mut self, mark: Mark, cost: Cost) {
        let stages = &mut self.worst[mark.function.index()];
        stages.resize(stages.len().max(mark.stages_left as usize), None);
        let worst = &mut stages[mark.stages_left as usize - 1];
        *worst = Some(worst.map_or(cost, |worst| worst.max(cost)));
    }

    /// By function: the worst call, if any is completed.
    pub fn calls(&self) -> impl Iterator<Item = Option<Cost>> {
        self.worst.iter().map(|stages| {
            let last = (*stages.first()?)?;
            Some(stages[1..].iter().flatten().fold(last, |later, stage| stage.and(later)))
        })
    }
}
