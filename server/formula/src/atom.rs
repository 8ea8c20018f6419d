//! The unknowns that formulas are built from while the analysis runs.

use telomare_bound::{Bound, Measure, Sum};
use telomare_term::indexed::TermId;

use crate::gauge::{Along, Gauge, Path};
use crate::heap::NodeId;

/// Steps or cells. Alternatives are joined coefficient by coefficient, so a cost stays one sum.
pub(crate) type Cost = Sum<Atom>;

/// A count of pairs or of rounds.
pub(crate) type Count = Bound<Atom>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Atom {
    Reading(Subject, Gauge),
    /// The steps, cells or result of one call of the argument with this index. The cells here are only
    /// those beyond the result, so that joining the peak of a call with what it keeps adds nothing.
    Call(u32, Measure),
    /// The cap of a site, named by its `Site` term, or by its triple if the caller supplies it.
    Cap(TermId),
    /// One over the value of a part of a tree, or 0 if that is 0. It cancels against that value.
    PerValue(Subject, Path),
    /// One over a number.
    Per(u32),
    /// 1 in the round that ends the innermost loop, and 0 in the others.
    Once,
}

/// A tree that is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    /// An argument of the definition being analysed, by index.
    Argument(u32),
    /// A parameter of a lambda around the definition.
    Enclosing(TermId),
    /// An argument of a loop, or the result of a recursive call, in any one round.
    Round(NodeId),
}

impl Atom {
    /// Whether it is at least the other, whatever the trees.
    pub(crate) fn dominates(self, other: Self) -> bool {
        match (self, other) {
            (Self::Reading(ours, wide), Self::Reading(theirs, narrow)) => {
                ours == theirs && wide.dominates(narrow)
            }
            _ => self == other,
        }
    }
}

/// The largest of some sums, without those that dominance shows to be covered by another.
pub(crate) fn pruned(count: Count) -> Count {
    if count.sums().len() == 1 {
        return count;
    }
    let covers = |wide: &Cost, narrow: &Cost| {
        let widen = |atom: &Atom| *wide.atoms().find(|other| other.dominates(*atom)).unwrap_or(atom);
        wide.covers(&narrow.map(widen))
    };
    let mut kept: Vec<&Cost> = Vec::new();
    for sum in count.sums() {
        if !kept.iter().any(|other| covers(other, sum)) {
            kept.retain(|other| !covers(sum, other));
            kept.push(sum);
        }
    }
    Count::largest(kept.into_iter().cloned())
}

/// Removes the reciprocals of some subjects. Each cancels against its value, or else is at most 1.
pub(crate) fn cancelled(sum: &Cost, chosen: impl Fn(Subject) -> bool) -> Cost {
    let value_under = |atom: &Atom| match *atom {
        Atom::PerValue(subject, path) if chosen(subject) => {
            Some(Atom::Reading(subject, Gauge { path, along: Along::Left }))
        }
        _ => None,
    };
    if sum.atoms().all(|atom| value_under(atom).is_none()) {
        return sum.clone();
    }
    let mut result = Cost::from(sum.constant);
    for term in sum.terms() {
        let mut factors = term.factors.clone();
        factors.retain(|atom| value_under(atom).is_none());
        for value in term.factors.iter().filter_map(value_under) {
            if let Some(at) = factors.iter().position(|factor| *factor == value) {
                factors.remove(at);
            }
        }
        result.add_term(term.coefficient, factors);
    }
    result
}

pub(crate) fn joined(mut first: Cost, second: &Cost) -> Cost {
    first.join(second);
    first
}
