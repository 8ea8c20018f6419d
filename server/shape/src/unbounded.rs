//! Finds every part of the input that a recursion can descend without end.

use telomare_base::{Cancel, Cancelled};
use telomare_term::Step;
use telomare_term::core::SiteId;

use crate::code::Code;
use crate::findings::{FUEL, GaveUp};
use crate::shapes::Place;
use crate::walker::{Inputs, OnStall, Precision, Walker};

/// Numbers that are computed from an unbounded part can grow fast, and their size names nothing.
const TESTS: u32 = 150;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnboundedPart {
    /// From the root of the input.
    pub path: Vec<PathStep>,
    pub dimension: Dimension,
    /// The first site that was found to descend it.
    pub site: SiteId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Left,
    Right,
    /// Any element of a list.
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dimension {
    /// Of a list: the way down the right.
    Length,
    /// Of a number: the way down the left.
    Value,
}

/// In order of their paths. Those found before the fuel ran out are still unbounded.
pub fn unbounded_parts(code: &Code, cancel: &Cancel) -> Result<Vec<UnboundedPart>, Cancelled> {
    let mut walker = Walker::new(code, vec![TESTS; code.site_count], Precision::PLAIN, FUEL / 2, cancel);
    walker.towers.on_stall.fill(OnStall::Note);
    let input = walker.shapes.placed_input();
    GaveUp::sort_out(walker.turn(input, Inputs::Valid))?.ok();

    let mut found: Vec<(&Place, SiteId)> = Vec::new();
    let mut stalls = std::mem::take(&mut walker.towers.stalls);
    stalls.dedup();
    for (site, argument) in stalls {
        let places =
            walker.shapes.reachable(argument).into_iter().flat_map(|part| walker.shapes.places(part));
        found.extend(places.filter(|place| place.endless_step().is_some()).map(|place| (place, site)));
    }
    found.sort_by_key(|&(place, _)| place);
    found.dedup_by_key(|&mut (place, _)| place);
    let mut parts: Vec<UnboundedPart> = found.into_iter().map(|(place, site)| part(place, site)).collect();
    parts.sort();
    Ok(parts)
}

fn part(place: &Place, site: SiteId) -> UnboundedPart {
    let last = place.endless_step().expect("only endless places are parts");
    let before = place.0.iter().rposition(|&step| step != last).map_or(0, |index| index + 1);
    let step = |&step| if step == Step::Left { PathStep::Left } else { PathStep::Right };
    let dimension = if last == Step::Left { Dimension::Value } else { Dimension::Length };
    UnboundedPart { path: place.0[..before].iter().map(step).collect(), dimension, site }
}
