//! The parts of a parameter that its pattern names. A formula speaks of each as of a parameter of its own.

use std::sync::Arc;

use telomare_term::{Step, named_parts};

use crate::Signature;
use crate::algebra::{Algebra, Polynomial, Subject, exact_max};
use crate::extract::Input;
use crate::gauge::Gauge;
use crate::path::{Path, Side};
use crate::solve::gauge_on_pair;
use crate::stop::{Progress, Reason};

/// What a parameter of a formula's polynomials stands for.
#[derive(Clone, PartialEq)]
pub(super) struct Topic {
    pub(super) input: Input,
    pub(super) part: Option<(Arc<str>, Path)>,
}

/// The inputs in their order, and then their parts. A name that stands twice in the heading is left out.
pub(super) fn topics(inputs: impl Iterator<Item = Input>, signature: &Signature) -> Vec<Topic> {
    let mut topics: Vec<Topic> = inputs.map(|input| Topic { input, part: None }).collect();
    let parts: Vec<_> = signature.parameters.iter().map(|it| named_parts(&it.name)).collect();
    let names =
        parts.iter().flatten().map(|(name, _)| *name).chain(signature.parameters.iter().map(|it| &*it.name));
    for (parts, index) in parts.iter().zip(0..) {
        for (name, steps) in
            parts.iter().filter(|(name, _)| names.clone().filter(|it| it == name).count() == 1)
        {
            let side = |step: &Step| if *step == Step::Left { Side::Left } else { Side::Right };
            let path = steps.iter().map(side).try_fold(Path::EMPTY, Path::then);
            topics.extend(
                path.map(|path| Topic { input: Input::Argument(index), part: Some(((*name).into(), path)) }),
            );
        }
    }
    topics
}

/// An equal reading of a named part, if it lies within one, and else of the whole.
pub(super) fn reading(algebra: &Algebra, topics: &[Topic], input: Input, gauge: Gauge) -> Polynomial {
    let within = |(topic, index): (&Topic, u32)| {
        let start = topic.part.as_ref().map_or(Path::EMPTY, |(_, path)| *path);
        Some((start.len(), index, gauge.path().strip_prefix(start).filter(|_| topic.input == input)?))
    };
    let nearest =
        topics.iter().zip(0..).filter_map(within).min_by_key(|(steps, ..)| std::cmp::Reverse(*steps));
    nearest
        .map(|(_, index, rest)| algebra.reading(Subject::Parameter(index), gauge.at(rest)))
        .unwrap_or_default()
}

/// With each count that starts at one of a pattern's pairs taken apart: the value of `(x, y)` is at most `x + 1`.
pub(super) fn taken_apart(algebra: &Algebra, topics: &[Topic], bound: &Polynomial) -> Progress<Polynomial> {
    algebra.raise(bound, &mut |subject, gauge| {
        let Subject::Parameter(index) = subject else { return Ok(None) };
        let Topic { input, part: None } = topics[index as usize] else { return Ok(None) };
        let is_below = |topic: &Topic| {
            let rest = topic.part.as_ref().and_then(|(_, path)| path.strip_prefix(gauge.path()));
            topic.input == input && rest.is_some_and(|rest| gauge.links().spell(rest))
        };
        if !gauge.is_chain() || !topics.iter().any(is_below) {
            return Ok(None);
        }
        let read = |part: Gauge| {
            let part = part.behind(gauge.path()).ok_or(Reason::TooComplex)?;
            taken_apart(algebra, topics, &reading(algebra, topics, input, part))
        };
        gauge_on_pair(gauge.at(Path::EMPTY), |parts| exact_max(algebra, parts), read).map(Some)
    })
}
