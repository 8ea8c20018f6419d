//! Turns the costs of a call into a formula for a reader: caps filled in, paths closed, names given.

mod closing;
mod naming;
mod parameters;
mod parts;
mod shorten;

pub(crate) use parameters::parameters;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::Span;
use telomare_bound::{Bound, Estimate, Sum};
use telomare_term::SiteOrigin;
use telomare_term::indexed::{self, Indexed, Term, TermId};

use crate::algebra::{Algebra, Atom, Operator, Polynomial, Subject, apply, join, max};
use crate::definitions::CallCost;
use crate::equations::Symbol;
use crate::extract::Input;
use crate::gauge::Fold;
use crate::solve::{Demands, Solution};
use crate::stop::{Progress, Reason, Stop};
use crate::{Caps, Formula, Kind, Signature, ValueSize};
use closing::closings;
use naming::Names;
use parts::{Topic, taken_apart, topics};
use shorten::{MAX_TERMS, figure_at_middling_size, shortened, term_count};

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
    /// The atoms of the file's findings, by id.
    solved: &'l [Atom],
    /// One definition's atoms, and by parameter in them, what it stands for.
    algebra: Algebra,
    topics: Vec<Topic>,
}

impl<'l> Presenter<'l> {
    pub(crate) fn new(labels: &'l Labels, signature: Signature, solved: &'l [Atom]) -> Self {
        Self { labels, signature, solved, algebra: Algebra::default(), topics: Vec::new() }
    }

    pub(crate) fn formula(
        mut self,
        calls: &[CallCost],
        program: Option<&[(SiteOrigin, Option<u32>)]>,
    ) -> Progress<Formula> {
        self.topics = topics(calls.iter().flat_map(|call| call.inputs.clone()), &self.signature);
        let (Solution { steps, cells, demands, result }, algebra) = (self.merged(calls)?, &self.algebra);
        let site =
            |atom| if let Atom::Symbol(Symbol::Cap(site)) = algebra.atom(atom) { Some(site) } else { None };
        let sites: Vec<TermId> = steps.atoms().filter_map(site).chain(demands.keys().copied()).collect();
        let real: Option<BTreeMap<TermId, u32>> = program.and_then(|caps| {
            sites.iter().map(|&site| Some((site, self.labels.real_cap(site, caps)?))).collect()
        });
        let caps = match &real {
            _ if sites.is_empty() => Caps::Irrelevant,
            Some(_) => Caps::Program,
            None => Caps::Least,
        };
        let cap = |site: TermId| match real.as_ref().and_then(|real| real.get(&site)) {
            Some(&cap) => u64::from(cap).into(),
            None => demands.get(&site).cloned().unwrap_or_default(),
        };
        let estimate = |cost: &Polynomial| Ok::<_, Stop>(self.estimate(&with_caps(algebra, cost, &cap)?));
        Ok(Formula {
            iterations: self.estimate(&max(algebra, demands.values().cloned())),
            steps: estimate(&steps)?,
            cells: estimate(&with_whole_calls(algebra, cells))?,
            premises: self.premises(&calls[0], caps),
            caps,
            value: result.map_or(ValueSize::Unknown, |pairs| self.value_size(&pairs)),
        })
    }

    /// One solution that covers every copy of the definition.
    fn merged(&self, calls: &[CallCost]) -> Progress<Solution> {
        let algebra = &self.algebra;
        let (steps, cells, demands) = (Polynomial::ZERO, Polynomial::ZERO, Demands::new());
        let mut merged = Solution { steps, cells, demands, result: Some(Polynomial::ZERO) };
        for CallCost { solution, inputs, .. } in calls {
            let import = |bound| self.import(bound, inputs);
            merged.steps = join(algebra, &merged.steps, &import(&solution.steps)?);
            merged.cells = join(algebra, &merged.cells, &import(&solution.cells)?);
            for (site, bound) in &solution.demands {
                let demand = merged.demands.entry(*site).or_default();
                *demand = max(algebra, [std::mem::take(demand), import(bound)?]);
            }
            let result = solution.result.as_ref().and_then(|bound| import(bound).ok());
            merged.result = merged.result.zip(result).map(|(ours, theirs)| max(algebra, [ours, theirs]));
        }
        Ok(merged)
    }

    /// The same polynomial in this definition's atoms, with one parameter for each input.
    fn import(&self, bound: &Polynomial, inputs: &[Input]) -> Progress<Polynomial> {
        let algebra = &self.algebra;
        algebra.substitute(bound, |atom| {
            Ok(Some(match &self.solved[atom.index()] {
                Atom::Reading(Subject::Parameter(index), gauge) => {
                    let reading =
                        |gauge| parts::reading(algebra, &self.topics, inputs[*index as usize], gauge);
                    match gauge.inner().filter(|_| gauge.fold() == Fold::Fields) {
                        None => reading(*gauge),
                        Some(inner) => {
                            let fields =
                                gauge.links().paths().map(|field| inner.behind(gauge.path().then(field)?));
                            let fields = fields.collect::<Option<Vec<_>>>().ok_or(Reason::TooComplex)?;
                            fields.into_iter().fold(Polynomial::ZERO, |sum, field| sum + &reading(field))
                        }
                    }
                }
                Atom::Apply(operator, operands) => {
                    let mut operands =
                        operands.iter().map(|it| self.import(it, inputs)).collect::<Progress<Vec<_>>>()?;
                    // Any member of a minimum is a bound, and one from further out could not be named.
                    if *operator == Operator::Min && operands.iter().any(|it| self.enclosing(it).is_none()) {
                        operands.retain(|it| self.enclosing(it).is_none());
                    }
                    apply(algebra, *operator, operands)
                }
                other => algebra.id(other.clone()).into(),
            }))
        })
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

    /// Why the bound cannot be shown, if it speaks of a parameter from further out.
    fn enclosing(&self, bound: &Polynomial) -> Option<Reason> {
        self.algebra.readings(bound).iter().find_map(|(subject, _)| match *subject {
            Subject::Parameter(index) if let Input::Enclosing(lambda) = self.topics[index as usize].input => {
                Some(Reason::Enclosing(lambda))
            }
            _ => None,
        })
    }

    fn estimate(&self, bound: &Polynomial) -> Estimate {
        match self.enclosing(bound).map_or_else(|| self.bound(bound).ok_or(Reason::TooComplex), Err) {
            Ok(bound) => bound.into(),
            Err(reason) => Estimate::Unknown(reason.text(self.labels)),
        }
    }

    /// A local's value may grow with a parameter from further out, and then names it.
    fn value_size(&self, pairs: &Polynomial) -> ValueSize {
        let cells = pairs.scaled(2.into()) + 1;
        match self.bound(&cells).filter(|bound| !bound.overflowed()).map(|bound| (bound.as_constant(), bound))
        {
            Some((Some(cells @ ..=SMALL), _)) => ValueSize::Small(cells),
            Some((Some(cells), _)) => ValueSize::Large(cells),
            Some((None, bound)) => ValueSize::Growing(bound),
            None => ValueSize::Unknown,
        }
    }

    /// The first closing that is short enough to read, or an earlier one with terms merged if that is less.
    fn bound(&self, bound: &Polynomial) -> Option<Bound> {
        let names = Names {
            algebra: &self.algebra,
            labels: self.labels,
            signature: &self.signature,
            topics: &self.topics,
        };
        let mut candidates: Vec<Sum> = Vec::new();
        let mut shortest = None;
        for closed in closings(&self.algebra, &taken_apart(&self.algebra, &self.topics, bound).ok()?) {
            let sums: Vec<Sum> =
                self.members(closed).iter().map(|member| names.sum(member)).collect::<Option<_>>()?;
            let (length, whole) = (sums.iter().map(term_count).sum::<usize>(), Bound::largest(sums));
            if length <= MAX_TERMS && candidates.is_empty() {
                return Some(whole);
            }
            // A long sum loses much in merging, and takes long.
            candidates.extend((length <= 3 * MAX_TERMS).then(|| shortened(whole.joined())).flatten());
            shortest = Some(whole.joined());
            if length <= MAX_TERMS {
                break;
            }
        }
        let by_figure = |a: &Sum, b: &Sum| figure_at_middling_size(a).total_cmp(&figure_at_middling_size(b));
        let last_resort = || shortest.map(|sum| shortened(sum.clone()).unwrap_or(sum));
        candidates.into_iter().min_by(by_figure).or_else(last_resort).map(Bound::from)
    }

    /// Writes a bound that speaks of nothing but one maximum as the largest of several sums.
    fn members(&self, bound: Polynomial) -> Vec<Polynomial> {
        let only = bound
            .atoms()
            .next()
            .filter(|first| bound.atoms().count() == 1 && bound.coefficient(&[*first]) <= 2.into());
        match only.and_then(|atom| Some((atom, self.algebra.operands(atom, Operator::Max)?))) {
            Some((atom, members)) => members.iter().map(|member| bound.replacing(atom, member)).collect(),
            None => vec![bound],
        }
    }
}

/// A maximum of caps becomes one sum, which loses nothing where they grow with the same measure.
pub(crate) fn with_caps(
    algebra: &Algebra,
    cost: &Polynomial,
    cap: &impl Fn(TermId) -> Polynomial,
) -> Progress<Polynomial> {
    let is_cap = |atom: &Atom| matches!(atom, Atom::Symbol(Symbol::Cap(_)));
    algebra.substitute(cost, |atom| match algebra.atom(atom) {
        Atom::Symbol(Symbol::Cap(site)) => Ok(Some(cap(site))),
        Atom::Apply(Operator::Max, members) if algebra.involves(atom, &is_cap) => {
            let joined = |all, next| Ok(join(algebra, &all, &with_caps(algebra, next, cap)?));
            members.iter().try_fold(Polynomial::ZERO, joined).map(Some)
        }
        _ => Ok(None),
    })
}

/// A reader's `cells(f)` includes one `result(f)`.
fn with_whole_calls(algebra: &Algebra, mut peak: Polynomial) -> Polynomial {
    for (monomial, times) in peak.clone().terms() {
        if let [atom] = monomial[..]
            && let Atom::Symbol(Symbol::Scratch(index)) = algebra.atom(atom)
        {
            let result = [algebra.id(Atom::Symbol(Symbol::Result(index)))];
            peak.add_term(&result, -peak.coefficient(&result).min(*times));
        }
    }
    peak
}
