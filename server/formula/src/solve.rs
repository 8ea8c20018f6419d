//! Proves bounds on routines, by induction on the depth of their recursion.
//!
//! Goals are solved on demand, and remembered by routine. Every fact that a proof uses holds on every tree,
//! so a poor guess at a shape or a template can lose a formula, but never gives a wrong one.
//!
//! | Job | Where |
//! | --- | --- |
//! | tell the ways through a round apart | `case` |
//! | know the exact value of arithmetic | `arithmetic`, `divisors` |
//! | see which zeros make it abort | `failures` |
//! | see which data are numbers, lists and trees | `shape` |
//! | bound a value or a cost within one round | `reader`, `unfold` |
//! | relate the parts of a list that was divided | `sharing`, `drains`, `lockstep`, `rejoined` |
//! | the goals | `rounds`, `laps`, `equality`, `results`, `guesses`, `highest`, `costs`, `peak`, `kept` |
//! | sum a goal over the rounds | `recurrence`, `powers`, `euclid`, `template`, `induction`, `facts`, `linear` |

mod arithmetic;
mod case;
mod costs;
mod divisors;
mod drains;
mod equality;
mod euclid;
mod facts;
mod failures;
mod guesses;
mod highest;
mod induction;
mod instance;
mod kept;
mod laps;
mod linear;
mod lockstep;
mod peak;
mod powers;
mod reader;
mod recurrence;
mod rejoined;
mod results;
mod rounds;
mod shape;
mod sharing;
mod template;
mod unfold;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_term::indexed::TermId;

use crate::Effort;
use crate::algebra::{Algebra, Polynomial};
use crate::equations::{Resource, Routine, SharedRoutine};
use crate::fuel::Fuel;
use crate::gauge::Gauge;
use crate::stop::Progress;
use divisors::Known;
use instance::{Instance, Loop, Summary};
pub(crate) use reader::gauge_on_pair;

/// The least cap that suffices for each site that is run.
pub(crate) type Demands = BTreeMap<TermId, Polynomial>;

type InstanceKey = (SharedRoutine, Vec<Known>);

pub(crate) struct Solver<'f> {
    pub(crate) algebra: Algebra,
    fuel: &'f Fuel<'f>,
    effort: Effort,
    /// Whether a linear program was left out that more effort would solve.
    pub(crate) held_back: Cell<bool>,
    /// Whether a bound has had to multiply round by round, which is far over on known data.
    pub(crate) multiplied: Cell<bool>,
    summaries: RefCell<FxHashMap<SharedRoutine, Rc<Summary>>>,
    instances: RefCell<FxHashMap<InstanceKey, Rc<Instance>>>,
}

/// Bounds on one run of a routine, in readings of its parameters, with its caps still open.
#[derive(Clone, Debug)]
pub(crate) struct Solution {
    pub(crate) steps: Polynomial,
    /// The peak, with the cells of aborted values.
    pub(crate) cells: Polynomial,
    pub(crate) demands: Demands,
    /// The pairs of the result.
    pub(crate) result: Option<Polynomial>,
}

/// The routine of one call of a definition, whose goals can be asked for one by one.
pub(crate) struct Problem(Instance);

impl<'f> Solver<'f> {
    pub(crate) fn new(fuel: &'f Fuel<'f>, effort: Effort) -> Self {
        let (algebra, held_back, multiplied, summaries, instances) = Default::default();
        Self { algebra, fuel, effort, held_back, multiplied, summaries, instances }
    }

    pub(crate) fn pose(&self, routine: Routine) -> Progress<Problem> {
        Instance::new(self, instance::body(self, Rc::new(routine)), &[]).map(Problem)
    }

    /// Everything but the size of the result.
    pub(crate) fn costs(&self, problem: &Problem) -> Progress<Solution> {
        let it = Loop { solver: self, instance: &problem.0 };
        Ok(Solution {
            steps: costs::cost(it, Resource::Steps)?,
            cells: costs::cost(it, Resource::Peak)? + &costs::cost(it, Resource::Leak)?,
            demands: (*costs::demands(it)?).clone(),
            result: None,
        })
    }

    pub(crate) fn result_pairs(&self, problem: &Problem) -> Progress<Polynomial> {
        results::result(Loop { solver: self, instance: &problem.0 }, Gauge::PAIRS)
    }

    fn spend(&self, fuel: u64) -> Progress<()> {
        self.fuel.spend(fuel + self.algebra.work.take())
    }
}
