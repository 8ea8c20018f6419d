//! What evaluating a term costs, and how the costs of its parts combine.
//!
//! Nothing older than a term dies while it runs, so the heap grows by exactly what the term has
//! built and still holds. Sharing needs no thought, since only allocation adds.

use std::num::Saturating;

use telomare_term::costs::{APPLICATION_CELLS, APPLICATION_STEPS, variable_steps};

use crate::code::Binder;
use crate::shapes::{Count, Shape, Shapes};

/// The values that a term may give, and the most that it costs to give one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome {
    pub shape: Shape,
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub work: Work,
    /// The most new cells that are live at once.
    pub peak: Count,
    pub kept: Kept,
}

/// What adds up from one piece of evaluation to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub steps: Count,
    /// Parts of the input that were copied into aborted values. Each is at most the whole input, and
    /// is taken to stay live.
    pub input_copies: Saturating<u16>,
    /// The largest cap among the sites that run.
    pub iterations: u32,
    pub overflows: bool,
}

/// Bounds on the new cells that a result holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Kept {
    pub all: Count,
    /// If it is a closure, those that its environment holds. Its own pair and code die when it is applied.
    pub environment: Count,
    /// Those that can end up in a value without closures, which holds no code and no environment.
    pub data: Count,
    /// The same where its `left` is zero. A loop often carries `(complaint, value)`, and builds the
    /// complaint in at most one round.
    pub data_without_left: Count,
}

pub(crate) const fn count(figure: u64) -> Count {
    Saturating(figure)
}

impl Work {
    pub fn steps(steps: u64) -> Self {
        Self { steps: count(steps), ..Self::default() }
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            steps: self.steps.max(other.steps),
            input_copies: self.input_copies.max(other.input_copies),
            ..self + other
        }
    }

    pub fn times(self, times: u32) -> Self {
        let input_copies = self.input_copies * Saturating(u16::try_from(times).unwrap_or(u16::MAX));
        Self { steps: self.steps * count(times.into()), input_copies, ..self }
    }
}

impl std::ops::Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            steps: self.steps + other.steps,
            input_copies: self.input_copies + other.input_copies,
            iterations: self.iterations.max(other.iterations),
            overflows: self.overflows || other.overflows,
        }
    }
}

impl Kept {
    pub const fn data(cells: Count) -> Self {
        Self { all: cells, environment: cells, data: cells, data_without_left: cells }
    }

    /// A closure of this many new cells, two of which are its own pair and code.
    pub fn closure(cells: Count, data: Count) -> Self {
        Self { all: cells, environment: cells - count(2), ..Self::data(data) }
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            all: self.all.max(other.all),
            environment: self.environment.max(other.environment),
            data: self.data.max(other.data),
            data_without_left: self.data_without_left.max(other.data_without_left),
        }
    }

    /// A value has no more new data cells than it has cells outside the input. Both are bounds, so
    /// the smaller is one.
    #[inline]
    pub fn by(self, shape: Shape, shapes: &Shapes) -> Self {
        let data = self.data.min(shapes.weight(shape));
        if shapes.has_closure(shape) {
            return Self { data, data_without_left: data, ..self };
        }
        let data = data.min(self.all);
        let without_left =
            if shapes.may_lack_left(shape) { self.data_without_left.min(data) } else { count(0) };
        Self { data_without_left: without_left, ..Self::data(data) }
    }

    /// The result of a body may hold the environment that it ran in, which has `base` new cells.
    pub fn on_top_of(self, base: Count, data: Count) -> Self {
        Self {
            all: base + self.all,
            environment: base + self.environment,
            data: data + self.data,
            data_without_left: data + self.data_without_left,
        }
    }
}

impl Cost {
    pub fn steps(steps: u64) -> Self {
        Self { work: Work::steps(steps), ..Self::default() }
    }

    /// Builds this many cells, and keeps them all.
    pub fn building(steps: u64, kept: Kept) -> Self {
        Self { work: Work::steps(steps), peak: kept.all, kept }
    }

    pub fn of_function(binder: Binder) -> Self {
        match binder {
            Binder::Open => Self::building(3, Kept::closure(count(2), count(0))),
            Binder::Closed => Self::building(3, Kept::closure(count(3), count(0))),
            Binder::Variable(index) => Self::steps(variable_steps(index)),
        }
    }

    /// Holds this result while `next` runs, and then keeps both.
    #[inline]
    pub fn and(self, next: Self) -> Self {
        let all = self.kept.all + next.kept.all;
        Self {
            work: self.work + next.work,
            peak: self.peak.max(self.kept.all + next.peak),
            kept: Kept { all, environment: all, ..Kept::data(self.kept.data + next.kept.data) },
        }
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            work: self.work.max(other.work),
            peak: self.peak.max(other.peak),
            kept: self.kept.max(other.kept),
        }
    }

    /// Drops this result before `next` runs.
    pub fn then(self, next: Self) -> Self {
        Self { work: self.work + next.work, peak: self.peak.max(next.peak), kept: next.kept }
    }

    /// The machine holds one cell of code while it evaluates the argument and then the function, and
    /// makes two pairs of them. The body then runs with one new pair, of the argument and the
    /// function's environment.
    #[inline]
    pub fn of_application(argument: Self, function: Self, body: Self) -> Self {
        let operands = argument.and(function);
        let base = argument.kept.all + function.kept.environment + count(1);
        let before = (operands.peak + count(1)).max(operands.kept.all + count(APPLICATION_CELLS));
        Self {
            work: operands.work + Work::steps(APPLICATION_STEPS) + body.work,
            peak: before.max(base + body.peak),
            kept: body.kept.on_top_of(base, operands.kept.data),
        }
    }
}

impl Outcome {
    /// No input gets here, or none gets further.
    pub const NEVER: Self = Self {
        shape: Shape::EMPTY,
        cost: Cost {
            work: Work { steps: count(0), input_copies: Saturating(0), iterations: 0, overflows: false },
            peak: count(0),
            kept: Kept::data(count(0)),
        },
    };

    #[inline]
    pub fn new(shape: Shape, cost: Cost, shapes: &Shapes) -> Self {
        if shape == Shape::EMPTY {
            return Self::NEVER;
        }
        Self { shape, cost: Cost { kept: cost.kept.by(shape, shapes), ..cost } }
    }

    pub fn is_never(&self) -> bool {
        self.shape == Shape::EMPTY
    }

    /// One or the other happens.
    pub fn or(self, other: Self, shapes: &mut Shapes) -> Self {
        Self { shape: shapes.join(self.shape, other.shape), cost: self.cost.max(other.cost) }
    }
}
