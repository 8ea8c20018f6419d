//! Evaluates a program on shapes: forward for results and costs, and backward for what a result
//! says of the values that gave it.

mod backward;
mod calls;
mod cases;
mod checks;
mod forward;
mod levels;
mod memo;
mod places;
mod repetition;
mod stages;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use telomare_base::Cancel;
use telomare_term::core::SiteId;

pub(crate) use levels::{OnStall, Towers};
pub(crate) use places::Stall;
pub(crate) use stages::Stages;

use crate::code::{Code, LambdaId, Variable};
use crate::cost::{Cost, Outcome};
use crate::fuel::{Fuel, Stop};
use crate::shapes::{Callee, Shape, Shapes};

const SWOLLEN_NUMBER: u32 = 1_000_000;

/// How much a walk keeps apart. Every choice is sound, and none is always the tightest or the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precision {
    /// Whether to keep totals, and to try each way of sharing one out.
    totals: bool,
    /// A number that is read twice is tried value by value, up to this many cases.
    values: u32,
    /// Whether that is done only in functions on numbers alone, where the cases do not multiply other work.
    only_arithmetic: bool,
    /// Whether to give up once a number, or a list that is looped over, is far larger than programs really
    /// make them. Such a size would become a cap.
    stops_at_swelling: bool,
    /// The distinct calls of one lambda after which the data of its arguments is forgotten.
    patience: u32,
}

impl Precision {
    pub const PLAIN: Self = Self {
        totals: false,
        values: 0,
        only_arithmetic: false,
        stops_at_swelling: false,
        patience: u32::MAX,
    };
    pub(crate) const FIRST_TRY: Self = Self { stops_at_swelling: true, ..Self::PLAIN };
    pub const TOTALS: Self = Self { totals: true, ..Self::PLAIN };
    pub const SMALL_NUMBERS: Self = Self { values: 12, ..Self::TOTALS };
    pub const CHARACTERS: Self = Self { values: 256, ..Self::TOTALS };
    pub const ARITHMETIC: Self = Self { values: 10_000, only_arithmetic: true, ..Self::PLAIN };

    /// The work then follows the caps and the closures, whatever the data.
    pub const fn blurred_after(patience: u32) -> Self {
        Self { patience, ..Self::PLAIN }
    }
}

/// Which inputs a walk answers for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inputs {
    /// Those on which no check fails.
    Valid,
    Any,
}

/// The shapes of the variables in scope.
#[derive(Default)]
pub(crate) struct Frame {
    slots: SmallVec<[Shape; 12]>,
    owner: FrameOwner,
    /// Whether a check of this frame has failed. Later ones are then not walked both ways.
    has_failed: bool,
    /// Whether it is one of several ways to share out a total.
    is_share: bool,
}

#[derive(Clone, Copy, Default)]
enum FrameOwner {
    #[default]
    TopLevel,
    Lambda(LambdaId),
    Level,
}

// A derived clone would copy the slots one by one.
impl Clone for Frame {
    fn clone(&self) -> Self {
        Self { slots: SmallVec::from_slice(&self.slots), ..*self }
    }
}

impl Frame {
    #[inline]
    fn new(captured: &[Shape], rest: &[Shape]) -> Self {
        let mut frame = Self::default();
        captured.iter().chain(rest).for_each(|&slot| frame.slots.push(slot));
        frame
    }

    fn place(&self, variable: Variable) -> Option<usize> {
        match variable {
            Variable::Captured(slot) => Some(slot as usize),
            Variable::Local(distance) => Some(self.slots.len() - 1 - distance as usize),
            Variable::Global(_) => None,
        }
    }
}

pub(crate) struct Walker<'a> {
    code: &'a Code,
    pub shapes: Shapes,
    pub towers: Towers,
    pub stages: Stages,
    precision: Precision,
    inputs: Inputs,
    memo: memo::Memo,
    /// By literal; empty until it is first met.
    literals: Vec<Shape>,
    globals: Vec<Shape>,
    /// The distinct calls of each callee so far, where patience is limited.
    calls: FxHashMap<Callee, u32>,
}

/// One turn on a set of inputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    /// Its costs leave out the input itself.
    pub outcome: Outcome,
    /// Whether a check that may concern the state can fail.
    pub may_refuse: bool,
}

impl<'a> Walker<'a> {
    pub fn uncapped(code: &'a Code, precision: Precision, fuel: u64, cancel: &Cancel) -> Self {
        // So high that a number outgrows its shape, which ends a walk at once, before it outgrows this.
        Self::new(code, vec![u32::MAX - 1; code.site_count], precision, fuel, cancel)
    }

    /// `allowed` is by site: the tests that it can run before it overflows.
    pub fn new(code: &'a Code, allowed: Vec<u32>, precision: Precision, fuel: u64, cancel: &Cancel) -> Self {
        let mut shapes = Shapes::new(precision.totals, Fuel::new(fuel, cancel));
        if precision.stops_at_swelling {
            shapes.longest_run = SWOLLEN_NUMBER;
        }
        Self {
            code,
            shapes,
            towers: Towers::new(allowed),
            stages: Stages::new(&code.arities),
            precision,
            inputs: Inputs::Any,
            memo: memo::Memo::default(),
            literals: vec![Shape::EMPTY; code.literals.len()],
            globals: Vec::new(),
            calls: FxHashMap::default(),
        }
    }

    /// Goes on under other caps. Each must allow all the tests that the walk has reached, or stay as it
    /// was, so that no shape changes and only costs need to be found again.
    pub fn recap(&mut self, allowed: Vec<u32>) {
        self.towers = Towers::new(allowed);
        self.stages = Stages::new(&self.code.arities);
        self.shapes.fuel.kept -= self.memo.forget_costs();
    }

    /// Goes on with the same shapes, trying as many values of each number as `precision` does.
    pub fn set_precision(&mut self, precision: Precision) {
        self.memo = memo::Memo::default();
        self.precision = Precision { totals: self.precision.totals, ..precision };
    }

    pub fn turn(&mut self, input: Shape, inputs: Inputs) -> Result<Turn, Stop> {
        let main = self.main(inputs);
        let body = self.call(main.shape, input);
        let cost = Cost::of_application(Cost::default(), main.cost, body.cost);
        let outcome = Outcome::new(body.shape, cost, &self.shapes);
        self.finish(Turn { outcome, may_refuse: self.memo.may_refuse() })
    }

    /// The inputs among these that may pass every check.
    pub fn valid_among(&mut self, input: Shape) -> Result<Shape, Stop> {
        let main = self.main(Inputs::Valid);
        let (_, valid) = self.narrow_call(main.shape, input, Shape::TOP);
        let valid = self.shapes.meet(input, valid);
        self.finish(valid)
    }

    fn main(&mut self, inputs: Inputs) -> Outcome {
        self.inputs = inputs;
        self.globals.clear();
        self.memo.start_turn();
        self.evaluate(self.code.root, &mut Frame::default())
    }

    /// Nothing that was found counts once the walk has stopped.
    pub fn finish<T>(&self, found: T) -> Result<T, Stop> {
        self.shapes.fuel.stop.map_or(Ok(found), Err)
    }

    fn read(&self, variable: Variable, frame: &Frame) -> Shape {
        match variable {
            Variable::Global(index) => self.globals[index as usize],
            _ => frame.slots[frame.place(variable).expect("it is not global")],
        }
    }

    fn site_of(&self, shape: Shape) -> Option<SiteId> {
        match self.shapes.closures[self.shapes.only_closure(shape)?].callee {
            Callee::Site(site) => Some(site),
            _ => None,
        }
    }
}
