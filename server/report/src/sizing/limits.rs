//! Facts about paths of the input, as limits on its numbers and lists.

use telomare_sizing::{Facts, PathId};
use telomare_term::Step::{self, Left, Right};

use super::SizedProgram;
use super::inputs::{LINE, Path, element, start_of_run};
use crate::wording::listed;

/// The steps of all the paths that one sentence is made from.
const STEP_LIMIT: u32 = 1 << 18;
const SHOWN_LIMITS: usize = 5;

/// What a number can be, or how much a list can hold.
struct PartLimit {
    part: Path,
    /// Left for a number, and right for a list.
    along: Step,
    least: usize,
    most: Option<usize>,
}

/// A clause that lists the limits. `depth` is that of the refined part.
pub(crate) fn describe_facts(sized: &SizedProgram, facts: &Facts, depth: usize) -> String {
    // All below a zero is zero, and all above a pair is a pair.
    let (mut zeros, mut pairs) = (sorted_paths(sized, &facts.zeros), sorted_paths(sized, &facts.pairs));
    zeros.dedup_by(|longer, shorter| longer.starts_with(shorter));
    pairs.reverse();
    pairs.dedup_by(|shorter, longer| longer.starts_with(shorter));

    let limits = limits(&zeros, &pairs, depth);
    let mut groups = limits.chunk_by(PartLimit::is_like);
    let mut phrases: Vec<_> =
        groups.by_ref().take(SHOWN_LIMITS).map(|it| describe_group(sized, it)).collect();
    phrases.extend(groups.next().map(|_| "more".to_owned()));
    listed(&phrases)
}

/// One limit, or the same limit on several elements of a list.
fn describe_group(sized: &SizedProgram, group: &[PartLimit]) -> String {
    let PartLimit { part, along, least, most } = &group[0];
    let range = match (*least, *most) {
        (least, None) => format!("at least {least}"),
        (least, Some(most)) if least == most => least.to_string(),
        (0, Some(most)) => format!("at most {most}"),
        (least, Some(most)) => format!("{least} to {most}"),
    };
    let (subject, verb) = match element(part).filter(|_| group.len() > 1) {
        None => (sized.inputs().phrase(part), "is"),
        Some((list, _)) => {
            let (name, noun) = (sized.inputs().phrase(list), element_noun(list));
            match length_limit(sized, list).is_some_and(|length| length <= group.len()) {
                true => (format!("each {noun} of {name}"), "is"),
                false => (format!("{} {noun}s of {name}", group.len()), "are"),
            }
        }
    };
    match along {
        Left => format!("{subject} {verb} {range}"),
        Right => format!("the length of {subject} is {range}"),
    }
}

/// The most elements that the refinements allow a list.
pub(crate) fn length_limit(sized: &SizedProgram, list: &[Step]) -> Option<usize> {
    let zeros = sized.zeros.get_or_init(|| sorted_paths(sized, &sized.sizing.assumed.zeros));
    let tails = zeros.iter().filter_map(|zero| zero.strip_prefix(list));
    tails.filter(|tail| !tail.contains(&Left)).map(<[Step]>::len).min()
}

pub(crate) fn sorted_paths(sized: &SizedProgram, paths: &[PathId]) -> Vec<Path> {
    let mut steps = 0;
    let has_room = |path: &&PathId| {
        let has_room = steps <= STEP_LIMIT;
        steps += sized.sizing.paths.depth(**path);
        has_room
    };
    let mut paths: Vec<Path> =
        paths.iter().take_while(has_room).map(|&it| sized.sizing.paths.steps(it)).collect();
    paths.sort();
    paths
}

impl PartLimit {
    /// Whether they say the same of two elements of one list.
    fn is_like(&self, other: &PartLimit) -> bool {
        let lists = element(&self.part).zip(element(&other.part));
        (self.along, self.least, self.most) == (other.along, other.least, other.most)
            && lists.is_some_and(|(a, b)| a.0 == b.0)
    }
}

pub fn element_noun(list: &[Step]) -> &'static str {
    if list == LINE { "character" } else { "element" }
}

/// Reads each path as a count along its last run of steps, which starts no higher than `depth`.
fn limits(zeros: &[Path], pairs: &[Path], depth: usize) -> Vec<PartLimit> {
    let mut tails = zeros.iter().chain(pairs).filter_map(|path| path.get(depth..));
    let has_later_parts = tails.clone().any(|tail| matches!(tail, [Right, .., Left]));
    let is_list = tails.any(|tail| !tail.is_empty() && !tail.contains(&Left));
    let limit = |path: &Path, is_zero: bool| {
        let (along, depth) = (path.last().copied().unwrap_or(Left), depth.min(path.len()));
        let mut start = start_of_run(path, along).max(depth);
        // In a list or a tuple, the first left picks a part.
        let is_on_spine = start < path.len() && !path[depth..start].contains(&Left);
        if along == Left && is_on_spine && has_later_parts && (is_list || start == depth) {
            start += 1;
        }
        let count = path.len() - start;
        let (least, most) = if is_zero { (0, Some(count)) } else { (count + 1, None) };
        PartLimit { part: path[..start].to_vec(), along, least, most }
    };
    let mut limits: Vec<_> =
        zeros.iter().map(|it| limit(it, true)).chain(pairs.iter().map(|it| limit(it, false))).collect();
    limits.sort_by(|a, b| (a.along, &a.part).cmp(&(b.along, &b.part)));
    limits.dedup_by(|lower, upper| {
        let is_same_part = (lower.along, &lower.part) == (upper.along, &upper.part);
        if is_same_part {
            upper.least = upper.least.max(lower.least);
        }
        is_same_part
    });
    limits
}
