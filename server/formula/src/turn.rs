//! Caps and bounds for a whole turn, from its formula and the limits that its refinements set.
//!
//! They are looser than a walk's, but take no longer for a long line than for a short one.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use telomare_base::{Cancel, Cancelled, Span, with_stack};
use telomare_term::indexed::{Indexed, Term, TermId};
use telomare_term::{Outline, OutlineId, SiteOrigin, Step};

use crate::algebra::{Algebra, Atom, Operator, Polynomial, Subject, dropping, max};
use crate::definitions::{CallCost, analyse_turn};
use crate::extract::Input;
use crate::gauge::{Fold, Gauge};
use crate::path::{Path, Side};
use crate::present::with_caps;
use crate::solve::gauge_on_pair;
use crate::stop::{Progress, Reason};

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
        let lambdas = term.lambdas_around();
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
        let reader = OutlineReader { algebra, outline: self.outline, known: RefCell::default() };
        let limit = |subject| {
            let Subject::Parameter(index) = subject else { return None };
            self.limits.iter().find(|limit| self.cost.inputs[index as usize] == Input::Checked(limit.0))
        };
        // One of two lengths may have a limit, and the other none.
        let bound = algebra.substitute(bound, |atom| {
            let figures = algebra
                .operands(atom, Operator::Min)
                .map(|it| it.iter().filter_map(|it| self.figure(it)).min());
            Ok(figures.flatten().map(Polynomial::from))
        });
        let raised = algebra.raise(&bound.ok()?, &mut |subject, gauge| {
            reader.read(gauge, limit(subject).ok_or(Reason::TooComplex)?.1).map(Some)
        });
        let whole = [Operator::Minus, Operator::Quotient]
            .into_iter()
            .try_fold(raised.ok()?, |it, operator| dropping(algebra, &it, operator));
        whole.ok()?.as_constant()?.parts().map(|(above, below)| above / below)
    }
}

/// A gauge reads most on the largest tree of an outline, where any part is also taken to be zero.
struct OutlineReader<'a> {
    algebra: &'a Algebra,
    outline: &'a Outline,
    known: RefCell<FxHashMap<(Gauge, OutlineId), Polynomial>>,
}

impl OutlineReader<'_> {
    /// A constant. It fails on a part that may be any tree.
    fn read(&self, gauge: Gauge, whole: OutlineId) -> Progress<Polynomial> {
        let step = |side| if side == Side::Left { Step::Left } else { Step::Right };
        let node = gauge.path().steps().fold(whole, |node, side| self.outline.part(node, step(side)));
        let gauge = gauge.at(Path::EMPTY);
        if gauge.fold() == Fold::Zero {
            return Ok(1.into());
        } else if node == OutlineId::ZERO {
            return Ok(Polynomial::ZERO);
        } else if node == OutlineId::ENDLESS {
            return Err(Reason::TooComplex.into());
        } else if let Some(known) = self.known.borrow().get(&(gauge, node)) {
            return Ok(known.clone());
        }
        let read = |part| with_stack(|| self.read(part, node));
        let reading = gauge_on_pair(gauge, |parts| max(self.algebra, parts), read)?;
        self.known.borrow_mut().insert((gauge, node), reading.clone());
        Ok(reading)
    }
}
