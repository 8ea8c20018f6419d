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
                return Outcome {
                    shape: shapes.marked(value.shape, Mark { function, stages_left }),
                    ..value
                };
            }
        }
        value
    }

    /// Notes an application of a closure with these marks, and marks its result for the next stages.
    #[inline]
    pub(super) fn advance(&mut self, marks: Marks, mut body: Outcome, shapes: &mut Shapes) -> Outcome {
        if marks == Marks::NONE || body.is_never() {
            return body;
        }
        // The environment's pair is new too, and a closure in the result may hold it.
        let stage = Cost {
            work: body.cost.work + Work::steps(APPLICATION_STEPS),
            peak: count(APPLICATION_CELLS).max(body.cost.peak + count(1)),
            kept: Kept::data(body.cost.kept.all + count(1)),
        };
        for mark in SmallVec::<[Mark; 2]>::from_slice(shapes.closures.marks(marks)) {
            self.note(mark, stage);
            if mark.stages_left > 1 {
                body.shape = shapes.marked(body.shape, Mark { stages_left: mark.stages_left - 1, ..mark });
            }
        }
        body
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
