//! Bounds under given caps, from whichever walks the effort pays for.

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::SiteId;
use telomare_term::costs::tests_allowed;

use crate::code::Code;
use crate::cost::Cost;
use crate::fuel::Stop;
use crate::session::{self, Depth, Session};
use crate::shapes::{Abort, Count, Shape, UNBOUNDED};
use crate::walker::{Inputs, Precision, Turn, Walker};

/// What one walk may spend: about a third of a second.
pub(crate) const FUEL: u64 = 3_000_000;

/// Bounds that hold for every input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Findings {
    /// A whole turn, without the input itself.
    pub any: Usage,
    /// The same on input that passes every check; none if no input does.
    pub valid: Option<Usage>,
    /// The most cells that such an input can have, if the checks pin that.
    pub valid_input_size: Option<u64>,
    /// By function: the worst call, if any input makes one.
    pub functions: Vec<Option<Usage>>,
    /// By site: the most tests that one use runs, which its cap limits.
    pub reached: Vec<u32>,
    /// The sites whose overflow may be part of a turn's result, in order.
    pub suspects: Vec<SiteId>,
    /// The same on input that passes every check.
    pub valid_suspects: Vec<SiteId>,
    pub session: Session,
    /// Whether the walk kept totals. If so, [`walk_closely`] can add only proofs.
    pub has_totals: bool,
}

/// The most that a turn or a call costs. A figure is none where it is too large to count, or not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub steps: Option<u64>,
    pub cells: Option<u64>,
    /// Parts of the input that were copied into aborted values, on top of `cells`.
    pub input_copies: u32,
    /// The largest cap among the sites that run, or zero.
    pub iterations: u32,
    /// False only if no site runs past its cap.
    pub may_overflow: bool,
}

/// Why the shapes say nothing of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GaveUp {
    OutOfFuel,
    /// It takes a function apart, as only the exact walk can follow.
    ProjectsClosure,
}

/// Bounds under these caps, which are by site, from the first walk that finishes.
pub fn walk(
    code: &Code,
    caps: &[Option<u32>],
    cancel: &Cancel,
) -> Result<Result<Findings, GaveUp>, Cancelled> {
    for (precision, fuel) in first_walks(code).into_iter().chain(long_walk(code)) {
        match walk_with(code, caps, precision, fuel, cancel)? {
            Err(GaveUp::OutOfFuel) => {}
            answer => return Ok(answer),
        }
    }
    walk_coarsely(code, caps, cancel)
}

/// A walk that forgets the data of the calls that come most often.
pub fn walk_coarsely(
    code: &Code,
    caps: &[Option<u32>],
    cancel: &Cancel,
) -> Result<Result<Findings, GaveUp>, Cancelled> {
    walk_with(code, caps, Precision::blurred_after(100), FUEL, cancel)
}

/// The walks to try in turn, each with its fuel. Totals take longer, unless the shapes swell without
/// them: the halves of a divided list, or the words of a line, may then each be as long as the whole.
pub(crate) fn first_walks(code: &Code) -> Vec<(Precision, u64)> {
    let plain = (!code.divides).then_some((Precision::FIRST_TRY, FUEL));
    plain.into_iter().chain([(Precision::TOTALS, 3 * FUEL / 2), (Precision::PLAIN, FUEL)]).collect()
}

/// One more for long lines. The words of a line of `n`, and the ways to share out each total up to `n`, grow
/// as its square.
pub(crate) fn long_walk(code: &Code) -> Option<(Precision, u64)> {
    let square = u64::from(code.largest_numeral.min(1000)).pow(2);
    let walk = if code.divides { (Precision::TOTALS, 100 * square) } else { (Precision::PLAIN, 16 * square) };
    Some(walk).filter(|&(_, fuel)| fuel > 2 * FUEL)
}

/// One walk at one precision.
pub fn walk_with(
    code: &Code,
    caps: &[Option<u32>],
    precision: Precision,
    fuel: u64,
    cancel: &Cancel,
) -> Result<Result<Findings, GaveUp>, Cancelled> {
    GaveUp::sort_out(findings(Walker::new(code, allowed(caps), precision, fuel, cancel), Depth::Quick))
}

/// A second walk, with totals, that also tries harder to prove the sessions.
pub fn walk_closely(
    code: &Code,
    caps: &[Option<u32>],
    cancel: &Cancel,
) -> Result<Result<Findings, GaveUp>, Cancelled> {
    let walker = Walker::new(code, allowed(caps), Precision::TOTALS, 2 * FUEL / 3, cancel);
    GaveUp::sort_out(findings(walker, Depth::Close))
}

fn allowed(caps: &[Option<u32>]) -> Vec<u32> {
    caps.iter().map(|&cap| tests_allowed(cap)).collect()
}

pub(crate) fn findings(mut walker: Walker, depth: Depth) -> Result<Findings, Stop> {
    let valid = walker.turn(Shape::ANY, Inputs::Valid)?.outcome;
    let Turn { outcome: any, may_refuse } = walker.turn(Shape::ANY, Inputs::Any)?;
    let valid_input = walker.valid_among(Shape::ANY)?;
    let mut findings = Findings {
        has_totals: walker.shapes.keeps_totals,
        any: any.cost.into(),
        valid: (!valid.is_never()).then(|| valid.cost.into()),
        valid_input_size: known(walker.shapes.size(valid_input)).filter(|_| !valid.is_never()),
        functions: walker.stages.calls().map(|call| call.map(Usage::from)).collect(),
        reached: walker.towers.tests(),
        suspects: suspects(&mut walker, any.shape),
        valid_suspects: suspects(&mut walker, valid.shape),
        session: session::find(&mut walker, valid_input, any.cost, depth)?,
    };
    findings.session.is_accepted |= !may_refuse;
    Ok(findings)
}

/// An overflow that is no part of the result changes nothing in it.
pub(crate) fn suspects(walker: &mut Walker, result: Shape) -> Vec<SiteId> {
    match walker.shapes.aborts_in(result) {
        Abort::ANY => {
            let overflows = |&site: &usize| walker.towers.reached[site] > walker.towers.allowed[site];
            (0..walker.towers.allowed.len()).filter(overflows).map(SiteId::new).collect()
        }
        abort => walker.shapes.aborts[abort].overflows.to_vec(),
    }
}

pub(crate) fn known(figure: Count) -> Option<u64> {
    // A sum that has saturated stays near the top, whatever is then taken from it.
    (figure.0 < UNBOUNDED.0 / 2).then_some(figure.0)
}

/// The smaller of two bounds, either of which may be unknown.
pub(crate) fn least(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a.into_iter().chain(b).min()
}

impl Usage {
    pub(crate) fn min(self, other: Self) -> Self {
        let memory = |usage: &Self| (usage.cells.is_none(), usage.input_copies, usage.cells);
        Self {
            steps: least(self.steps, other.steps),
            iterations: self.iterations.min(other.iterations),
            may_overflow: self.may_overflow && other.may_overflow,
            ..std::cmp::min_by_key(self, other, memory)
        }
    }
}

impl From<Cost> for Usage {
    fn from(Cost { work, peak, .. }: Cost) -> Self {
        Self {
            steps: known(work.steps),
            cells: known(peak).filter(|_| work.input_copies.0 < u16::MAX),
            input_copies: work.input_copies.0.into(),
            iterations: work.iterations,
            may_overflow: work.overflows,
        }
    }
}

impl GaveUp {
    pub(crate) fn sort_out<T>(result: Result<T, Stop>) -> Result<Result<T, Self>, Cancelled> {
        match result {
            Ok(found) => Ok(Ok(found)),
            Err(Stop::Cancelled) => Err(Cancelled),
            Err(Stop::ProjectsClosure) => Ok(Err(Self::ProjectsClosure)),
            Err(Stop::OutOfFuel | Stop::Stalled { .. }) => Ok(Err(Self::OutOfFuel)),
        }
    }
}
