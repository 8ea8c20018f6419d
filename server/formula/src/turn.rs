//! Caps and bounds for a whole turn, from its formula and the limits that its refinements set.
//!
//! They are looser than a walk's, but take no longer for a long line than for a short one.

use rustc_hash::FxHashMap;
use telomare_base::{Cancel, Cancelled, Span, with_stack};
use telomare_term::indexed::{Indexed, Term, TermId};
use telomare_term::{Outline, OutlineId, SiteOrigin, Step};

use crate::algebra::{Algebra, Atom, Operator, Polynomial, Subject, dropping};
use crate::definitions::{CallCost, analyse_turn};
use crate::extract::Input;
use crate::gauge::{Fold, Gauge};
use crate::path::{Path, Side};
use crate::present::with_caps;
use crate::stop::Reason;

/// A turn's formula, with the largest arguments that it can be given.
pub struct TurnFormula<'a> {
    term: &'a Indexed,
    algebra: Algebra,
    cost: CallCost,
    outline: &'a Outline,
    limits: Vec<(TermId, OutlineId)>,
}

/// The most that a turn costs on any input, without the input itself.
pub struct TurnCost {
    pub steps: u64,
    pub cells: u64,
    /// How many times the size of the input comes on top of `cells`.
    pub input_copies: u32,
}

impl<'a> TurnFormula<'a> {
    /// The term must give `main`. Each of the `refinements` stands in the body of `main`, and has a value
    /// within its outline there unless it aborts.
    pub fn of(
        term: &'a Indexed,
        outline: &'a Outline,
        refinements: &[(Span, OutlineId)],
        cancel: &Cancel,
    ) -> Result<Option<Self>, Cancelled> {
        let lambdas = lambdas_around(term);
        let limit = |&(span, largest): &(Span, OutlineId)| {
            let all = (0..term.terms.len()).map(TermId::new);
            let mut here = all
                .filter(|&id| matches!(term[id], Term::Check { .. }) && term.spans[id.index()] == Some(span));
            // Under a second lambda, the same check may serve another closure with another validator.
            let check = here.next().filter(|check| lambdas[check.index()] == 1 && here.next().is_none())?;
            Some((check, largest))
        };
        let limits: Vec<_> = refinements.iter().filter_map(limit).collect();
        let found = analyse_turn(term, limits.iter().map(|limit| limit.0).collect(), cancel);
        cancel.check()?;
        Ok(found.map(|(cost, algebra)| Self { term, algebra, cost, outline, limits }))
    }

    /// The most tests that one use of a site runs, on any input. None if nothing limits them.
    pub fn tests(&self, site: SiteOrigin) -> Option<u64> {
        let demands = self.cost.solution.demands.iter().filter(|(id, _)| self.term[**id] == Term::Site(site));
        demands.map(|(_, demand)| self.figure(demand)).try_fold(0, |most, tests| Some(tests?.max(most)))
    }

    /// No cap may be too small.
    pub fn cost(&self, cap: impl Fn(SiteOrigin) -> u32) -> Option<TurnCost> {
        let cap = |id| match self.term[id] {
            Term::Site(site) => u64::from(cap(site)).into(),
            _ => unreachable!("a turn supplies all its sites"),
        };
        let [steps, cells] = [&self.cost.solution.steps, &self.cost.solution.cells]
            .map(|cost| with_caps(&self.algebra, cost, &cap).ok());
        let (steps, mut cells, mut input_copies) = (self.figure(&steps?)?, cells?, 0);
        // A refinement of the elements' values leaves their size open. The input has two cells for each pair.
        for (monomial, times) in cells.clone().terms() {
            if let [atom] = monomial[..]
                && let Atom::Reading(Subject::Parameter(_), Gauge::PAIRS) = self.algebra.atom(atom)
                && self.figure(&Polynomial::term(monomial.clone(), *times)).is_none()
            {
                let (above, below) = times.parts()?;
                input_copies += u32::try_from(above.div_ceil(2 * below)).ok()?;
                cells.add_term(monomial, -*times);
            }
        }
        Some(TurnCost { steps, cells: self.figure(&cells)?, input_copies })
    }

    /// None if it grows with a part of the input that no refinement limits.
    fn figure(&self, bound: &Polynomial) -> Option<u64> {
        let algebra = &self.algebra;
        let mut reader = OutlineReader { outline: self.outline, known: FxHashMap::default() };
        let mut most = |subject, gauge| {
            let Subject::Parameter(index) = subject else { return None };
            let is_its = |limit: &&(TermId, _)| self.cost.inputs[index as usize] == Input::Checked(limit.0);
            reader.read(gauge, self.limits.iter().find(is_its)?.1)
        };
        let raised = algebra.raise(bound, &mut |subject, gauge| {
            Ok(Some(most(subject, gauge).ok_or(Reason::TooComplex)?.into()))
        });
        let whole = [Operator::Minus, Operator::Quotient]
            .into_iter()
            .try_fold(raised.ok()?, |it, operator| dropping(algebra, &it, operator));
        whole.ok()?.as_constant()?.parts().map(|(above, below)| above / below)
    }
}

/// By term.
fn lambdas_around(term: &Indexed) -> Vec<u32> {
    let mut counts = vec![0; term.terms.len()];
    for (id, node) in term.terms.iter().enumerate().rev() {
        let inside = counts[id] + u32::from(matches!(node, Term::Lambda { .. }));
        node.children().for_each(|child| counts[child.index()] = inside);
    }
    counts
}

/// No gauge reads less on a tree for a pair that is added to it.
struct OutlineReader<'a> {
    outline: &'a Outline,
    known: FxHashMap<(Gauge, OutlineId), Option<u64>>,
}

impl OutlineReader<'_> {
    fn read(&mut self, gauge: Gauge, whole: OutlineId) -> Option<u64> {
        let step = |side| if side == Side::Left { Step::Left } else { Step::Right };
        let node = gauge.path().steps().fold(whole, |node, side| self.outline.part(node, step(side)));
        let gauge = gauge.at(Path::EMPTY);
        if node == OutlineId::ZERO || node == OutlineId::ENDLESS {
            return (node == OutlineId::ZERO).then_some(0);
        } else if let Some(&known) = self.known.get(&(gauge, node)) {
            return known;
        }
        let reading = with_stack(|| self.read_pair(gauge, node));
        *self.known.entry((gauge, node)).or_insert(reading)
    }

    fn read_pair(&mut self, gauge: Gauge, pair: OutlineId) -> Option<u64> {
        let (here, next) = match gauge.inner() {
            Some(inner) if gauge.fold() == Fold::Fields => (0, inner),
            Some(inner) => (self.read(inner, pair)?, gauge),
            None => (1, gauge),
        };
        let below: Vec<u64> =
            gauge.links().paths().map(|link| self.read(next.behind(link)?, pair)).collect::<Option<_>>()?;
        match gauge.fold() {
            Fold::Largest => Some(below.into_iter().fold(here, u64::max)),
            Fold::Depth => Some(here + below.into_iter().max()?),
            Fold::Count | Fold::Total | Fold::Fields => below.into_iter().try_fold(here, u64::checked_add),
        }
    }
}
