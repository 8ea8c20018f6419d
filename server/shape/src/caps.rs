//! Safe caps: the least that a walk with no caps proves to suffice.

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::{NodeId, SiteId};
use telomare_term::costs::least_caps;

use crate::code::Code;
use crate::findings::{FUEL, Findings, GaveUp, findings, first_walks, long_walk, walk};
use crate::fuel::Stop;
use crate::session::Depth;
use crate::shapes::Shape;
use crate::unbounded::{UnboundedPart, unbounded_parts};
use crate::walker::{Inputs, OnStall, Precision, Walker};

/// The tests that stand for no cap. A tower this high is 50 million cells.
const NO_CAP: u32 = 1 << 24;
/// Where every walk with no caps runs out of fuel, a site gets at most this many tests, or twice the
/// largest numeral.
const LEAST_CEILING: u32 = 256;
/// A recursion this deep counts a number, and does not walk a list.
const LARGE_NUMBER: u32 = 5_000;
/// What a try value by value may take.
const ARITHMETIC_FUEL: u64 = 3_000_000;

pub enum SafeCaps {
    Found {
        /// By site. One that is not proved is among the findings' suspects.
        caps: Vec<Option<u32>>,
        /// By site: the applications, outermost first, that need its cap.
        needed_by: Vec<Vec<NodeId>>,
        findings: Box<Findings>,
        /// Why the caps had to be cut off, if that is known.
        swelling: Option<Swelling>,
    },
    /// Valid input can make a recursion as deep as it likes.
    Unbounded(Vec<UnboundedPart>),
    GaveUp(GaveUp),
}

/// A recursion that valid input may take too deep to follow.
#[derive(Clone, Default)]
pub struct Swelling {
    /// It may run this many tests, or more.
    pub tests: u32,
    /// The applications, outermost first, under which it does.
    pub calls: Vec<NodeId>,
}

/// The caps depend on the program alone. `otherwise` is asked for them if the first walks run out of fuel.
pub fn safe_caps(
    code: &Code,
    cancel: &Cancel,
    otherwise: impl FnOnce() -> Result<Option<SafeCaps>, Cancelled>,
) -> Result<SafeCaps, Cancelled> {
    let mut search = Search {
        code,
        cancel,
        has_named_parts: false,
        has_stalled_on_numbers: false,
        plain_fuel: 0,
        swelling: None,
    };
    for (precision, fuel) in first_walks(code) {
        if let Some(found) = search.walk(precision, NO_CAP, fuel)? {
            return Ok(found);
        }
    }
    if let Some(found) = otherwise()? {
        return Ok(found);
    }
    if let Some((precision, fuel)) = long_walk(code)
        && let Some(found) = search.walk(precision, NO_CAP, fuel)?
    {
        return Ok(found);
    }
    let ceiling = code.largest_numeral.saturating_mul(2).clamp(LEAST_CEILING, NO_CAP);
    let mut found =
        search.walk(Precision::PLAIN, ceiling, FUEL)?.unwrap_or(SafeCaps::GaveUp(GaveUp::OutOfFuel));
    if let SafeCaps::Found { swelling, .. } = &mut found {
        *swelling = search.swelling;
    }
    Ok(found)
}

struct Search<'a> {
    code: &'a Code,
    cancel: &'a Cancel,
    has_named_parts: bool,
    has_stalled_on_numbers: bool,
    /// What a plain walk with no caps is known to need more than.
    plain_fuel: u64,
    swelling: Option<Swelling>,
}

enum Attempt<'a> {
    /// On valid input no recursion stalls.
    Proved(Box<Walker<'a>>),
    Guessed(Box<Walker<'a>>),
    /// With the recursion that had gone deepest.
    OutOfFuel(Swelling),
    Failed(SafeCaps),
}

impl<'a> Search<'a> {
    /// None if it runs out of fuel.
    fn walk(&mut self, precision: Precision, ceiling: u32, fuel: u64) -> Result<Option<SafeCaps>, Cancelled> {
        if precision == Precision::PLAIN && ceiling == NO_CAP && fuel <= self.plain_fuel {
            return Ok(None);
        }
        let walker = match self.attempt(precision, ceiling, fuel, true)? {
            // Euclid's algorithm, for one, is seen to end only value by value.
            Attempt::Guessed(walker) if self.has_stalled_on_numbers => {
                match self.attempt(Precision::ARITHMETIC, NO_CAP, ARITHMETIC_FUEL, false)? {
                    Attempt::Proved(finer) => finer,
                    _ => walker,
                }
            }
            Attempt::Proved(walker) | Attempt::Guessed(walker) => walker,
            // A remainder, for one, seems as large as what was divided.
            Attempt::OutOfFuel(deepest) if deepest.tests > LARGE_NUMBER && self.swelling.is_none() => {
                self.swelling = Some(deepest);
                match self.attempt(Precision::ARITHMETIC, NO_CAP, ARITHMETIC_FUEL / 5, true)? {
                    Attempt::Proved(walker) | Attempt::Guessed(walker) => walker,
                    _ => return Ok(None),
                }
            }
            Attempt::OutOfFuel(_) => return Ok(None),
            Attempt::Failed(answer) => return Ok(Some(answer)),
        };
        self.costs(*walker).map(Some)
    }

    /// Walks valid input and then any input. A site that stalls gets a fixed cap, and the walk starts again.
    fn attempt(
        &mut self,
        precision: Precision,
        ceiling: u32,
        mut fuel: u64,
        may_guess: bool,
    ) -> Result<Attempt<'a>, Cancelled> {
        let mut fixed: Vec<(SiteId, u32)> = Vec::new();
        let mut has_guessed = false;
        loop {
            let mut walker =
                Walker::new(self.code, vec![ceiling; self.code.site_count], precision, fuel, self.cancel);
            walker.towers.on_stall.fill(OnStall::Stop);
            for &(site, tests) in &fixed {
                (walker.towers.allowed[site.index()], walker.towers.on_stall[site.index()]) =
                    (tests, OnStall::GoOn);
            }
            let valid = walker.turn(Shape::ANY, Inputs::Valid).map(|_| walker.towers.reached.clone());
            let any = valid.clone().and_then(|_| walker.turn(Shape::ANY, Inputs::Any));
            fuel = fuel.saturating_sub(walker.shapes.fuel.spent);
            match (valid, any) {
                (_, Ok(_)) if has_guessed => return Ok(Attempt::Guessed(Box::new(walker))),
                (_, Ok(_)) => return Ok(Attempt::Proved(Box::new(walker))),
                // A recursion on what a refinement has refused gets the cap that valid input needs.
                (Ok(reached), Err(Stop::Stalled { site, .. })) => {
                    fixed.push((site, reached[site.index()].max(1)))
                }
                (Err(_), Err(Stop::Stalled { site, argument, level })) if may_guess => {
                    if walker.shapes.has_endless_part(argument)
                        && let Some(unbounded) = self.unbounded()?
                    {
                        return Ok(Attempt::Failed(unbounded));
                    }
                    // It ends for a reason that shapes do not show. Most such recursions use up an
                    // item or a unit at each level.
                    fixed.push((
                        site,
                        level.max(walker.shapes.extent(argument).saturating_add(1)).min(ceiling),
                    ));
                    has_guessed = true;
                    self.has_stalled_on_numbers |= walker.shapes.is_numeric(argument);
                }
                (_, Err(stop)) => {
                    let gave_up = GaveUp::sort_out::<()>(Err(stop))?.expect_err("it has stopped");
                    if precision == Precision::FIRST_TRY {
                        self.plain_fuel = walker.shapes.fuel.spent;
                    }
                    let unbounded = if precision == Precision::TOTALS { self.unbounded()? } else { None };
                    return Ok(match (unbounded, gave_up) {
                        (Some(unbounded), _) => Attempt::Failed(unbounded),
                        (None, GaveUp::OutOfFuel) => Attempt::OutOfFuel(deepest(&walker)),
                        (None, gave_up) => Attempt::Failed(SafeCaps::GaveUp(gave_up)),
                    });
                }
            }
        }
    }

    /// Asks once whether the input is to blame.
    fn unbounded(&mut self) -> Result<Option<SafeCaps>, Cancelled> {
        if std::mem::replace(&mut self.has_named_parts, true) {
            return Ok(None);
        }
        let parts = unbounded_parts(self.code, self.cancel)?;
        Ok((!parts.is_empty()).then_some(SafeCaps::Unbounded(parts)))
    }

    /// A site's cap is its deepest level less one. Every tower is paid for in full, so costs need another walk.
    fn costs(&self, mut walker: Walker) -> Result<SafeCaps, Cancelled> {
        let (tests, needed_by) = (walker.towers.tests(), std::mem::take(&mut walker.towers.reached_by));
        let caps = least_caps(&tests);
        walker.recap(tests.iter().map(|&tests| tests.max(1)).collect());
        walker.shapes.fuel.allow(walker.shapes.fuel.spent + FUEL);
        let findings = match GaveUp::sort_out(findings(walker, Depth::Quick))? {
            Err(_) => walk(self.code, &caps, self.cancel)?,
            found => found,
        };
        Ok(findings.map_or_else(SafeCaps::GaveUp, |findings| SafeCaps::Found {
            caps,
            needed_by,
            findings: Box::new(findings),
            swelling: None,
        }))
    }
}

fn deepest(walker: &Walker) -> Swelling {
    let sites = walker.towers.reached.iter().zip(&walker.towers.reached_by);
    let deepest = sites.max_by_key(|(tests, _)| **tests);
    deepest.map(|(&tests, calls)| Swelling { tests, calls: calls.clone() }).unwrap_or_default()
}
