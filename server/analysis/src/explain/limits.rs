//! Facts about paths of the input, as limits on its numbers and lists.

use telomare_sizing::{Facts, PathId};
use telomare_term::Step::{self, Left, Right};

use super::Explainer;
use super::inputs::{LINE, Path, element, start_of_run};

/// The steps of all the paths that one sentence is made from.
const STEP_LIMIT: u32 = 1 << 18;
const SHOWN_LIMITS: usize = 5;

/// The most or the least that a number can be, or that a list can hold.
#[derive(Clone, PartialEq, Eq)]
pub struct Limit {
    pub part: Path,
    /// Left for a number, and right for a list.
    pub along: Step,
    pub count: usize,
}

impl Explainer<'_> {
    /// The upper limits, and then the lower. `depth` is that of the refined part.
    pub(super) fn describe_facts(&self, facts: &Facts, depth: usize) -> String {
        let mut phrases = self.describe_limits(&self.upper_limits(&facts.zeros, depth), "at most");
        let mut pairs = self.sorted_paths(&facts.pairs);
        // A pair makes its prefixes pairs too.
        pairs.reverse();
        pairs.dedup_by(|shorter, longer| longer.starts_with(shorter));
        pairs.reverse();
        let lower = limits(&pairs, depth).into_iter().map(|limit| Limit { count: limit.count + 1, ..limit });
        phrases.extend(self.describe_limits(&lower.collect::<Vec<_>>(), "at least"));
        if phrases.len() > SHOWN_LIMITS {
            phrases.truncate(SHOWN_LIMITS);
            phrases.push("more".to_owned());
        }
        match &phrases[..] {
            [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
            _ => phrases.concat(),
        }
    }

    pub(super) fn upper_limits(&self, zeros: &[PathId], depth: usize) -> Vec<Limit> {
        let mut zeros = self.sorted_paths(zeros);
        zeros.dedup_by(|longer, shorter| longer.starts_with(shorter));
        limits(&zeros, depth)
    }

    /// The most elements that the refinements allow a list.
    pub(super) fn length_limit(&self, list: &[Step]) -> Option<usize> {
        let zeros = self.sorted_paths(&self.sizing.assumed.zeros);
        let tails = zeros.iter().filter_map(|zero| zero.strip_prefix(list));
        tails.filter(|tail| !tail.contains(&Left)).map(<[Step]>::len).min()
    }

    pub(super) fn sorted_paths(&self, paths: &[PathId]) -> Vec<Path> {
        let mut steps = 0;
        let within_limit = |path: &&PathId| {
            steps += self.sizing.paths.depth(**path);
            steps <= STEP_LIMIT
        };
        let kept = paths.first().into_iter().chain(paths.iter().skip(1).take_while(within_limit));
        let mut paths: Vec<Path> = kept.map(|&path| self.sizing.paths.steps(path)).collect();
        paths.sort();
        paths
    }

    /// Several elements of one list with the same limit share a phrase.
    pub(super) fn describe_limits(&self, limits: &[Limit], relation: &str) -> Vec<String> {
        let list_of =
            |limit: &Limit| element(&limit.part).filter(|_| limit.along == Left).map(|it| it.0.to_vec());
        let are_alike = |a: &Limit, b: &Limit| {
            a.count == b.count && list_of(a).is_some_and(|list| Some(list) == list_of(b))
        };
        let describe = |group: &[Limit]| {
            let (Limit { part, along, count }, size) = (&group[0], group.len());
            match list_of(&group[0]).filter(|_| size > 1) {
                Some(list) => {
                    let (name, noun) = (self.inputs().phrase(&list), element_noun(&list));
                    match self.length_limit(&list).is_some_and(|length| length <= size) {
                        true => format!("each {noun} of {name} is {relation} {count}"),
                        false => format!("{size} {noun}s of {name} are {relation} {count}"),
                    }
                }
                None => match (self.inputs().phrase(part), along, count) {
                    (name, _, 0) => format!("{name} is 0"),
                    (name, Left, _) => format!("{name} is {relation} {count}"),
                    (name, Right, _) => format!("the length of {name} is {relation} {count}"),
                },
            }
        };
        limits.chunk_by(are_alike).map(describe).collect()
    }
}

pub fn element_noun(list: &[Step]) -> &'static str {
    if list == LINE { "character" } else { "element" }
}

/// Reads each path as a count along its last run of steps, which starts no higher than `depth`.
fn limits(paths: &[Path], depth: usize) -> Vec<Limit> {
    let depth_of = |path: &Path| depth.min(path.len());
    let has_later_parts = paths.iter().any(|path| matches!(path[depth_of(path)..], [Right, .., Left]));
    let is_list = paths.iter().any(|path| path.len() > depth && !path[depth..].contains(&Left));
    let limit = |path: &Path| {
        let along = path.last().copied().unwrap_or(Left);
        let mut start = start_of_run(path, along).max(depth_of(path));
        // In a list or a tuple, the first left picks a part.
        let is_on_spine = start < path.len() && !path[depth_of(path)..start].contains(&Left);
        if along == Left && is_on_spine && has_later_parts && (is_list || start == depth) {
            start += 1;
        }
        Limit { part: path[..start].to_vec(), along, count: path.len() - start }
    };
    paths.iter().map(limit).collect()
}
