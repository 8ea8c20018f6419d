//! Finds every part of the input that a recursion can descend without end.
//!
//! A walk leaves out the deeper levels of such a recursion, and so may miss code that only a longer
//! list leads to. The parts that it finds therefore get limits, and the walk runs again.

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::{NodeId, SiteId};

use crate::code::Code;
use crate::findings::GaveUp;
use crate::parts::{Dimension, InputPart, Limits};
use crate::shapes::{Place, Shape};
use crate::walker::{Inputs, OnStall, Precision, Stall, Walker};

/// A recursion that goes deeper than this, and than any refinement counts, is taken to have no end.
const LEAST_TESTS: u32 = 150;
const MOST_TESTS: u32 = 2_000;
const MOST_WALKS: usize = 8;
const WALK_FUEL: u64 = 120_000;
/// Each walk that runs out of fuel without finding more halves the lengths, this often.
const MOST_HALVINGS: u32 = 2;
/// What the later walks allow the parts that are found: enough for a command, and for all of ASCII.
const TRIAL_LINE: u32 = 20;
const TRIAL_LENGTH: u32 = 12;
const TRIAL_NUMBER: u32 = 127;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnboundedPart {
    pub part: InputPart,
    /// The first site that was found to descend it.
    pub site: SiteId,
    /// The applications, outermost first, under which it did.
    pub calls: Vec<NodeId>,
}

/// In order of their paths. Those found before the fuel ran out are still unbounded.
pub fn unbounded_parts(code: &Code, cancel: &Cancel) -> Result<Vec<UnboundedPart>, Cancelled> {
    let tests = code.largest_numeral.saturating_add(2).clamp(LEAST_TESTS, MOST_TESTS);
    let new_walker = || {
        let mut walker = Walker::new(code, vec![tests; code.site_count], Precision::PLAIN, WALK_FUEL, cancel);
        walker.towers.on_stall.fill(OnStall::Note);
        walker
    };
    let (mut walker, mut halvings) = (new_walker(), 0);
    let mut endless: Vec<(Place, Stall)> = Vec::new();
    let mut parts = Vec::new();
    for _ in 0..MOST_WALKS {
        walker.shapes.fuel.allow(WALK_FUEL);
        let any = walker.shapes.placed_input();
        let input = walker.shapes.limited(any, &trial_limits(&parts, halvings), Shape::ZERO);
        let has_ended = GaveUp::sort_out(walker.turn(input, Inputs::Valid))?.is_ok();
        for stall in std::mem::take(&mut walker.towers.stalls) {
            for place in endless_places(&walker, &stall) {
                if !endless.iter().any(|(known, _)| *known == place) {
                    endless.push((place, stall.clone()));
                }
            }
        }
        // What the walk has learnt since may move or fold the parts that were found before.
        let before = std::mem::replace(&mut parts, parts_at(&walker, &endless));
        halvings += u32::from(parts == before);
        if parts == before && (has_ended || parts.is_empty() || halvings > MOST_HALVINGS) {
            break;
        } else if !has_ended {
            let stopped = std::mem::replace(&mut walker, new_walker());
            walker.shapes.learn_places(stopped.shapes);
        }
    }
    Ok(parts)
}

fn endless_places(walker: &Walker, stall: &Stall) -> Vec<Place> {
    let shapes = &walker.shapes;
    let places = |shape| shapes.reachable(shape).into_iter().flat_map(|part| shapes.places(part));
    let descended = places(stall.argument).filter(|place| shapes.endless_part(place).is_some()).cloned();
    let goals = stall.goals.iter().flat_map(|&goal| places(goal));
    descended.chain(goals.filter_map(|place| shapes.inside_number(place))).collect()
}

fn parts_at(walker: &Walker, endless: &[(Place, Stall)]) -> Vec<UnboundedPart> {
    let part = |(place, stall): &(Place, Stall)| {
        let part = walker.shapes.endless_part(place)?;
        Some(UnboundedPart { part, site: stall.site, calls: stall.calls.clone() })
    };
    let mut parts: Vec<UnboundedPart> = endless.iter().filter_map(part).collect();
    parts.sort_by(|a, b| a.part.cmp(&b.part));
    parts.dedup_by(|later, first| later.part == first.part);
    parts
}

fn trial_limits(parts: &[UnboundedPart], halvings: u32) -> Limits {
    let limit = |part: InputPart| {
        let most = match part.dimension {
            Dimension::Length if part.is_in_line() => TRIAL_LINE >> halvings,
            Dimension::Length => TRIAL_LENGTH >> halvings,
            Dimension::Value => TRIAL_NUMBER,
        };
        (part, most)
    };
    parts.iter().flat_map(|it| it.part.with_its_lists()).map(limit).collect()
}
