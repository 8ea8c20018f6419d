//! Polynomials that are at least zero in one case, on every tree. Each bounds the atoms that it subtracts.

use rustc_hash::FxHashMap;

use super::reader::Reader;
use super::results::is_recursive;
use super::sharing::{sums, sums_of_tails};
use super::unfold::{comparisons, is_pair, is_shown, shares, unfold};
use crate::algebra::{Atom, AtomId, Operator, Polynomial, Rational, Subject, covers, dominates, join};
use crate::gauge::{Fold, Gauge};
use crate::path::Path;
use crate::stop::Progress;

pub(super) struct Facts<'a> {
    reader: Reader<'a>,
    /// The atoms that the template can pay with.
    available: Vec<AtomId>,
    open: &'a [Gauge],
    comparisons: Vec<Polynomial>,
    facts: Vec<Polynomial>,
    /// How many of the first facts bound several atoms at once, and were made before any was asked for.
    joint: usize,
    by_atom: FxHashMap<AtomId, Vec<usize>>,
}

impl<'a> Facts<'a> {
    pub(super) fn new(
        reader: Reader<'a>,
        mut available: Vec<AtomId>,
        mut owed: Vec<AtomId>,
        open: &'a [Gauge],
    ) -> Progress<Self> {
        for atoms in [&mut available, &mut owed] {
            atoms.sort_unstable();
            atoms.dedup();
        }
        let (algebra, comparisons) = (reader.algebra(), comparisons(reader)?);
        let mut facts = comparisons.clone();
        // Parts that are apart add up to at most their whole.
        for (whole, reading) in available.iter().filter_map(|atom| Some((*atom, algebra.as_reading(*atom)?)))
        {
            let kind = |atom: &AtomId| algebra.as_reading(*atom).map(|(_, gauge)| gauge.at(Path::EMPTY));
            let alike = owed.iter().copied().filter(|atom| kind(atom) == kind(&whole));
            for parts in [shares(algebra, reading, alike), shares(algebra, reading, owed.iter().copied())] {
                let fact = parts.iter().fold(Polynomial::from(whole), |fact, part| fact - &(*part).into());
                facts.extend((parts.len() > 1 && !facts.contains(&fact)).then_some(fact));
            }
        }
        Ok(Self {
            reader,
            available,
            open,
            comparisons,
            joint: facts.len(),
            facts,
            by_atom: FxHashMap::default(),
        })
    }

    pub(super) fn get(&self, index: usize) -> &Polynomial {
        &self.facts[index]
    }

    /// The places of the facts that bound the atom.
    pub(super) fn bounding(&mut self, atom: AtomId) -> Progress<Vec<usize>> {
        if let Some(known) = self.by_atom.get(&atom) {
            return Ok(known.clone());
        }
        let mut places: Vec<usize> =
            (0..self.joint).filter(|at| self.facts[*at].coefficient(&[atom]).is_negative()).collect();
        for fact in self.about(atom)? {
            let at = self.facts.iter().position(|known| *known == fact).unwrap_or(self.facts.len());
            self.facts.extend((at == self.facts.len()).then_some(fact));
            places.push(at);
        }
        Ok(self.by_atom.entry(atom).or_insert(places).clone())
    }

    fn about(&self, atom: AtomId) -> Progress<Vec<Polynomial>> {
        let (algebra, own) = (self.reader.algebra(), Polynomial::from(atom));
        let wider: Vec<_> = self
            .available
            .iter()
            .filter(|other| **other != atom && dominates(algebra, **other, atom))
            .collect();
        // The others are reached through the nearest.
        let is_below = |low: &AtomId, high: &AtomId| {
            low != high && dominates(algebra, *high, *low) && !dominates(algebra, *low, *high)
        };
        let nearest = wider.iter().copied().filter(|high| !wider.iter().any(|low| is_below(low, high)));
        let mut bounds: Vec<Polynomial> =
            nearest.map(|other| Polynomial::from(*other) - &self.pairs_above(atom, *other).into()).collect();
        let is_share = |atom: &Atom| matches!(*atom, Atom::Reading(subject @ Subject::Value(_), _) if !is_recursive(self.reader.within, subject));
        if algebra.as_reading(atom).is_none() && algebra.involves(atom, &is_share) {
            bounds.extend(self.reader.settle(&own).and_then(|it| unfold(self.reader, &it)).ok());
        }
        let mut facts = Vec::new();
        match algebra.atom(atom) {
            Atom::Reading(Subject::Value(value), gauge) => {
                facts.extend(sums(self.reader, (value, gauge), self.open)?)
            }
            Atom::Reading(subject, gauge) if gauge.fold() == Fold::Total => {
                let factors = [Gauge::count(gauge.links()).at(gauge.path()), gauge.folding(Fold::Largest)];
                bounds.push(unfold(
                    self.reader,
                    &(&algebra.reading(subject, factors[0]) * &algebra.reading(subject, factors[1])),
                )?);
            }
            Atom::Apply(Operator::Max, members) => {
                let all = |members: &mut dyn Iterator<Item = Polynomial>| {
                    members.reduce(|all, next| join(algebra, &all, &next))
                };
                bounds.extend(all(&mut members.iter().cloned()));
                bounds.extend(all(&mut members
                    .iter()
                    .map(|it| self.widened(it))
                    .collect::<Progress<Vec<_>>>()?
                    .into_iter()));
                // `max(1 + a, b) ≤ 1 + max(a, b)`.
                let constant = members.iter().map(Polynomial::constant).max().unwrap_or(Rational::ZERO);
                let raised = self.available.iter().map(|other| Polynomial::from(*other) + &constant.into());
                bounds
                    .extend(raised.filter(|raised| constant.is_positive() && covers(algebra, raised, &own)));
            }
            Atom::Apply(Operator::Min, members) => bounds.extend(members.iter().cloned()),
            Atom::Apply(Operator::Minus, operands) => {
                if let Some((Subject::Value(value), gauge)) =
                    operands[0].as_atom().and_then(|it| algebra.as_reading(it))
                {
                    facts.extend(sums_of_tails(self.reader, (value, gauge), self.open)?);
                }
                let difference = operands[0].clone() - &operands[1];
                bounds.push(if is_shown(&self.comparisons, &difference) {
                    difference
                } else {
                    operands[0].clone()
                });
            }
            // A number that is at most `base` times another has at most one digit more.
            Atom::Apply(Operator::Digits, operands) => {
                let is_near = |other: &&AtomId| {
                    let theirs =
                        algebra.operands(**other, Operator::Digits).filter(|it| it[1] == operands[1]);
                    theirs.is_some_and(|it| {
                        **other != atom && covers(algebra, &it[0].scaled(it[1].constant()), &operands[0])
                    })
                };
                bounds
                    .extend(self.available.iter().filter(is_near).map(|other| Polynomial::from(*other) + 1));
            }
            _ => {}
        }
        facts.extend(bounds.into_iter().map(|bound| bound - &own));
        facts.dedup();
        Ok(facts)
    }

    /// A chain that starts below `k` known pairs is `k` shorter than the whole, which `wider` also bounds.
    fn pairs_above(&self, atom: AtomId, wider: AtomId) -> u64 {
        let algebra = self.reader.algebra();
        let Some((subject @ Subject::Parameter(index), gauge)) = algebra.as_reading(atom) else { return 0 };
        let link =
            gauge.links().paths().next().filter(|_| gauge.fold() == Fold::Count && gauge.links().len() == 1);
        let above = |path: &Path| {
            let path = path.strip_suffix(link?)?;
            let is_bounded = || dominates(algebra, wider, algebra.id(Atom::Reading(subject, gauge.at(path))));
            (is_pair(self.reader, index, path) == Some(true) && is_bounded()).then_some(path)
        };
        std::iter::successors(Some(gauge.path()), above).count() as u64 - 1
    }

    /// With each atom replaced by the lightest available one that dominates it.
    fn widened(&self, bound: &Polynomial) -> Progress<Polynomial> {
        let algebra = self.reader.algebra();
        algebra.substitute(bound, |atom| {
            let wider = self.available.iter().filter(|other| dominates(algebra, **other, atom));
            Ok(algebra.lightest(wider.map(|other| Polynomial::from(*other))))
        })
    }
}
