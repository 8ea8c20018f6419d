//! Turns the costs of a call into a formula for a reader: caps filled in, paths closed, names given.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::Span;
use telomare_bound::{Bound, Estimate, Factor, Measure, Sum};
use telomare_term::SiteOrigin;
use telomare_term::indexed::{self, Indexed, Term, TermId};

use crate::atom::{Atom, Cost, Count, Subject, cancelled, pruned};
use crate::definitions::CallCost;
use crate::gauge::{Along, Gauge};
use crate::shorten::{MAX_TERMS, figure_at_middling_size, shortened, term_count};
use crate::stop::Reason;
use crate::{Caps, Formula, Kind, Signature, ValueSize};

/// The most cells that a small value has.
const SMALL: u64 = 16;

/// What the terms named in atoms stand for in the source.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    pub(crate) parameters: FxHashMap<TermId, Arc<str>>,
    mentions: FxHashMap<TermId, SiteOrigin>,
    triples: FxHashMap<TermId, Span>,
}

impl Labels {
    pub(crate) fn of(term: &Indexed) -> Self {
        let mut labels = Self::default();
        for (id, (node, span)) in (0..).map(TermId).zip(term.terms.iter().zip(&term.spans)) {
            match node {
                Term::Lambda { parameter: indexed::Parameter::Named(name), .. } => {
                    labels.parameters.insert(id, name.clone());
                }
                Term::Site(origin) => labels.mentions.extend([(id, *origin)]),
                Term::Triple { .. } => labels.triples.extend(span.map(|span| (id, span))),
                _ => {}
            }
        }
        labels
    }

    /// A site that the caller supplies can be any of those that run its triple.
    fn real_cap(&self, site: TermId, caps: &[(SiteOrigin, Option<u32>)]) -> Option<u32> {
        let (mention, triple) = (self.mentions.get(&site), self.triples.get(&site));
        let matching =
            caps.iter().filter(|(origin, _)| Some(origin) == mention || Some(&origin.triple) == triple);
        matching.map(|(_, cap)| cap.unwrap_or(0)).max()
    }
}

pub(crate) struct Presenter<'l> {
    labels: &'l Labels,
    signature: Signature,
}

impl<'l> Presenter<'l> {
    pub(crate) fn new(labels: &'l Labels, signature: Signature) -> Self {
        Self { labels, signature }
    }

    pub(crate) fn formula(&self, call: &CallCost, program: Option<&[(SiteOrigin, Option<u32>)]>) -> Formula {
        let (steps, demands) = (&call.tally.path.steps, &call.tally.demands);
        let paid_for =
            steps.atoms().filter_map(|atom| if let Atom::Cap(site) = atom { Some(*site) } else { None });
        let sites: Vec<TermId> = paid_for.chain(demands.keys().copied()).collect();
        let real: Option<BTreeMap<TermId, u32>> = program.and_then(|caps| {
            sites.iter().map(|&site| Some((site, self.labels.real_cap(site, caps)?))).collect()
        });
        let caps = match &real {
            _ if sites.is_empty() => Caps::Irrelevant,
            Some(_) => Caps::Program,
            None => Caps::Least,
        };
        let cap = |site: &TermId| match real.as_ref().and_then(|real| real.get(site)) {
            Some(&cap) => Cost::from(u64::from(cap)),
            None => demands.get(site).map(Count::joined).unwrap_or_default(),
        };
        let estimate = |cost: &Cost| {
            let fill = |atom: &Atom| {
                Ok::<_, Infallible>(if let Atom::Cap(site) = atom { cap(site) } else { Cost::atom(*atom) })
            };
            let Ok(cost) = cost.substitute(fill);
            self.estimate(&cost.into())
        };
        Formula {
            iterations: self
                .estimate(&demands.values().fold(Count::default(), |all, one| pruned(all.max(one)))),
            steps: estimate(steps),
            cells: estimate(&(with_whole_calls(&call.tally.peak) + &call.tally.path.leak)),
            premises: self.premises(call, caps),
            caps,
            value: call.result.as_ref().map_or(ValueSize::Unknown, |pairs| self.value_size(pairs)),
        }
    }

    fn premises(&self, call: &CallCost, caps: Caps) -> Vec<String> {
        let mut premises = Vec::new();
        for (parameter, index) in self.signature.parameters.iter().zip(0..) {
            let name = &parameter.name;
            if parameter.kind == Kind::Church {
                premises.push(format!("`{name}` is a literal numeral such as `$3`"));
            } else if let Some(&length) = call.call_lengths.get(&index) {
                let arguments =
                    if length == 1 { "1 argument".to_owned() } else { format!("{length} arguments") };
                let caps = if caps == Caps::Least { " or need a larger cap" } else { "" };
                premises.push(format!("`{name}` takes {arguments} and does not abort{caps}"));
            }
        }
        if caps == Caps::Program {
            premises.push("no recursion runs past its cap".to_owned());
        }
        premises
    }

    fn estimate(&self, count: &Count) -> Estimate {
        let enclosing = |atom: &Atom| match atom {
            Atom::Reading(Subject::Enclosing(lambda), _) => Some(Reason::Enclosing(*lambda)),
            _ => None,
        };
        match count
            .atoms()
            .find_map(enclosing)
            .map_or_else(|| self.bound(count).ok_or(Reason::TooComplex), Err)
        {
            Ok(bound) => bound.into(),
            Err(reason) => Estimate::Unknown(reason.text(self.labels)),
        }
    }

    /// A local's value may grow with a parameter from further out, and then names it.
    fn value_size(&self, pairs: &Count) -> ValueSize {
        let cells = pairs * &Count::constant(2) + 1;
        match self.bound(&cells).filter(|bound| !bound.overflowed()).map(|bound| (bound.as_constant(), bound))
        {
            Some((Some(cells @ ..=SMALL), _)) => ValueSize::Small(cells),
            Some((Some(cells), _)) => ValueSize::Large(cells),
            Some((None, bound)) => ValueSize::Growing(bound),
            None => ValueSize::Unknown,
        }
    }

    /// Closes the paths, and closes further while the result is too long to read.
    fn bound(&self, count: &Count) -> Option<Bound> {
        let close = |atom: &Atom| match *atom {
            Atom::Reading(subject, gauge) => Atom::Reading(subject, gauge.closed()),
            other => other,
        };
        let closed =
            pruned(Count::largest(count.sums().iter().map(|sum| without_reciprocals(sum).map(close))));
        if closed.sums().iter().map(term_count).sum::<usize>() <= MAX_TERMS {
            let named: Option<Vec<Sum>> = closed.sums().iter().map(|sum| self.named(sum)).collect();
            return named.map(Bound::largest);
        }
        // Each candidate puts one more subject's size in the place of all its measures.
        let mut sum = closed.joined();
        let mut candidates = Vec::new();
        while let Some(widest) = most_measured(&sum) {
            // A long sum loses much in merging, and takes long.
            if term_count(&sum) <= 2 * MAX_TERMS {
                candidates.push(shortened(self.named(&sum)?));
            }
            sum = sum.map(|atom| match *atom {
                Atom::Reading(subject, _) if subject == widest => Atom::Reading(subject, Gauge::PAIRS),
                other => other,
            });
        }
        candidates.push(shortened(self.named(&sum)?));
        let by_figure = |a: &Sum, b: &Sum| figure_at_middling_size(a).total_cmp(&figure_at_middling_size(b));
        candidates.into_iter().flatten().min_by(by_figure).map(Bound::from)
    }

    /// Writes counts of pairs as sizes in cells, which are twice as many and one more.
    fn named(&self, sum: &Cost) -> Option<Sum> {
        let mut named = Sum::from(sum.constant);
        for term in sum.terms() {
            let factors: Vec<Factor> =
                term.factors.iter().map(|atom| self.factor(*atom)).collect::<Option<_>>()?;
            let sizes = factors.iter().filter(|factor| factor.measure == Measure::Size);
            let coefficient = sizes.fold(term.coefficient, |coefficient, _| divided(coefficient, 2));
            if let [Factor { measure: Measure::Size, path, .. }] = &factors[..]
                && path.is_empty()
            {
                named = named.excess_over(&coefficient.into());
            }
            named.add_term(coefficient, factors);
        }
        Some(named)
    }

    fn factor(&self, atom: Atom) -> Option<Factor> {
        let argument = |index: u32| self.signature.parameters[index as usize].name.clone();
        let (of, gauge) = match atom {
            Atom::Call(index, measure) => return Some(Factor::new(measure, argument(index))),
            Atom::Reading(Subject::Argument(index), gauge) => (argument(index), gauge),
            Atom::Reading(Subject::Enclosing(lambda), gauge) => {
                let name = self.labels.parameters.get(&lambda)?;
                let is_hidden = self.signature.parameters.iter().any(|own| own.name == *name);
                ((!is_hidden).then(|| name.clone())?, gauge)
            }
            _ => return None,
        };
        let measure = match gauge.along {
            Along::Left => Measure::Value,
            Along::Right => Measure::Length,
            Along::Both => Measure::Size,
        };
        Some(Factor { of, path: gauge.path.steps().collect(), measure })
    }
}

/// A reader's `cells(f)` includes one `result(f)`.
fn with_whole_calls(peak: &Cost) -> Cost {
    let mut included = Cost::default();
    for term in peak.terms() {
        if let [Atom::Call(index, Measure::Cells)] = term.factors[..] {
            included.add_term(term.coefficient, [Atom::Call(index, Measure::Result)]);
        }
    }
    peak.excess_over(&included)
}

fn without_reciprocals(sum: &Cost) -> Cost {
    let sum = cancelled(sum, |_| true);
    let mut result = Cost::from(sum.constant);
    for term in sum.terms() {
        let divisor =
            |atom: &Atom| if let Atom::Per(divisor) = *atom { Some(u64::from(divisor)) } else { None };
        let coefficient = term.factors.iter().filter_map(divisor).fold(term.coefficient, divided);
        result.add_term(coefficient, term.factors.iter().copied().filter(|atom| divisor(atom).is_none()));
    }
    result
}

/// Rounds up, and leaves an overflow as one.
fn divided(coefficient: u64, divisor: u64) -> u64 {
    if Cost::from(coefficient).overflowed() { coefficient } else { coefficient.div_ceil(divisor) }
}

/// The subject with the most measures in the sum, if any has several.
fn most_measured(sum: &Cost) -> Option<Subject> {
    let mut readings: Vec<(Subject, Gauge)> = sum
        .atoms()
        .filter_map(
            |atom| if let Atom::Reading(subject, gauge) = *atom { Some((subject, gauge)) } else { None },
        )
        .collect();
    readings.sort_unstable();
    readings.dedup();
    let widest = readings.chunk_by(|a, b| a.0 == b.0).max_by_key(|group| group.len())?;
    (widest.len() > 1).then_some(widest[0].0)
}
