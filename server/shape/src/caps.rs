//! Safe caps: the least that a walk with no caps proves to suffice.

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::{NodeId, SiteId};

use crate::code::Code;
use crate::findings::{FUEL, Findings, GaveUp, findings, first_walks, walk};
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

/// The caps depend on the program alone.
pub fn safe_caps(code: &Code, cancel: &Cancel) -> Result<SafeCaps, Cancelled> {
    let mut search =
        Search { code, cancel, has_named_parts: false, has_stalled_on_numbers: false, cut_off_by: None };
    let uncapped = first_walks(code).into_iter().map(|(precision, fuel)| (precision, NO_CAP, fuel));
    let ceiling = code.largest_numeral.saturating_mul(2).clamp(LEAST_CEILING, NO_CAP);
    let mut swelling = None;
    for (precision, ceiling, fuel) in uncapped.chain([(Precision::PLAIN, ceiling, FUEL)]) {
        search.cut_off_by = swelling.clone().filter(|_| ceiling < NO_CAP);
        match search.attempt(precision, ceiling, fuel, true)? {
            Attempt::Proved(walker) => return search.costs(*walker),
            Attempt::Guessed(walker) if !search.has_stalled_on_numbers => return search.costs(*walker),
            Attempt::Guessed(walker) => {
                // Euclid's algorithm, for one, is seen to end only value by value.
                let finer = search.attempt(Precision::ARITHMETIC, NO_CAP, ARITHMETIC_FUEL, false)?;
                return search.costs(*if let Attempt::Proved(finer) = finer { finer } else { walker });
            }
            // A remainder, for one, seems as large as what was divided.
            Attempt::OutOfFuel(deepest) if deepest.tests > LARGE_NUMBER && swelling.is_none() => {
                swelling = Some(deepest);
                if let Attempt::Proved(walker) | Attempt::Guessed(walker) =
                    search.attempt(Precision::ARITHMETIC, NO_CAP, ARITHMETIC_FUEL / 5, true)?
                {
                    return search.costs(*walker);
                }
            }
            Attempt::OutOfFuel(_) => {}
            Attempt::Failed(answer) => return Ok(answer),
        }
    }
    Ok(SafeCaps::GaveUp(GaveUp::OutOfFuel))
}

struct Search<'a> {
    code: &'a Code,
    cancel: &'a Cancel,
    has_named_parts: bool,
    has_stalled_on_numbers: bool,
    cut_off_by: Option<Swelling>,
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
        let caps: Vec<_> = tests.iter().map(|tests| tests.checked_sub(1)).collect();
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
            swelling: self.cut_off_by.clone(),
        }))
    }
}

fn deepest(walker: &Walker) -> Swelling {
    let sites = walker.towers.reached.iter().zip(&walker.towers.reached_by);
    let deepest = sites.max_by_key(|(tests, _)| **tests);
    deepest.map(|(&tests, calls)| Swelling { tests, calls: calls.clone() }).unwrap_or_default()
}
