//! Proves a bound by induction, with one linear program.
//!
//! A template `T` is a sum of monomials with unknown coefficients that are at least zero. A condition asks
//!
//! ```text
//! T(parameters) − rest − Σ times·T(arguments of a recursive call) − Σ λ·monomial·fact
//! ```
//!
//! to have no negative coefficient, for some `λ ≥ 0`. Every atom and every fact is at least zero, so then
//! `T(parameters) ≥ rest + Σ times·T(arguments)` on every tree. Each monomial gives one row.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::case::Spot;
use super::drains::handed_back;
use super::facts::Facts;
use super::instance::{Loop, Scene};
use super::linear::{Program, Row};
use super::reader::Reader;
use super::rejoined::up_to_calls;
use super::results::is_recursive;
use super::rounds::{Recursion, calls};
use super::unfold::unfold;
use crate::Effort;
use crate::algebra::{AtomId, Monomial, Operator, Polynomial, Rational, Subject, digits, product, without};
use crate::equations::ValueId;
use crate::gauge::Gauge;
use crate::stop::{Progress, Reason, optional};

/// The fuel that one entry of a program costs to make and to solve.
const ENTRY_FUEL: u64 = 8;

/// In one case, the goal is at most `rest`, plus multiples of the goals of recursive calls.
#[derive(Clone)]
pub(super) struct Condition<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) goal: usize,
    pub(super) rest: Polynomial,
    pub(super) uses: Vec<Use>,
}

/// A use of the induction hypothesis.
#[derive(Clone, PartialEq)]
pub(super) struct Use {
    pub(super) call: ValueId,
    pub(super) goal: usize,
    pub(super) times: Polynomial,
}

impl Use {
    pub(super) fn once(call: ValueId) -> Self {
        Self { call, goal: 0, times: 1.into() }
    }
}

impl Effort {
    /// The most monomials in a template, and the most columns in a program.
    fn program_limits(self) -> (usize, usize) {
        match self {
            Self::Quick => (24, 600),
            Self::Thorough => (160, 4000),
        }
    }
}

/// The lightest bounds of the template's form that meet the conditions, if there are any. There is one for
/// each open gauge, or a single one.
pub(super) fn prove(
    it: Loop,
    conditions: &[Condition],
    open: &[Gauge],
    template: &[Monomial],
) -> Progress<Option<Vec<Polynomial>>> {
    attempt(it, conditions, open, template, None)
}

/// The same, with a second try if a call passes what it has left of its argument to the next, as in a parser. That
/// proves `goal + κ·left over ≤ T` for some `κ ≥ 0`, so a call pays only for the part that it takes. The same
/// proof serves where each round uses up some of what the next gives back.
pub(super) fn prove_anyhow(
    it: Loop,
    conditions: &[Condition],
    open: &[Gauge],
    template: &[Monomial],
) -> Progress<Option<Vec<Polynomial>>> {
    if open.is_empty()
        && let Some((leftover, start)) = handed_back(it)?
    {
        let more = start.terms().iter().map(|(monomial, _)| monomial).filter(|it| !template.contains(it));
        let template = Vec::from_iter(template.iter().chain(more).cloned());
        return with_leftover(it, conditions, open, &template, leftover);
    }
    let proved = prove(it, conditions, open, template)?;
    if proved.is_some() || it.instance.width < 2 {
        return Ok(proved);
    }
    let shape = it.shape()?;
    let passed_on = |(reader, call): Recursion| {
        let Spot { root, path } = reader.scene.case.locate(*call.arguments.first()?);
        let gauge = Gauge::count(shape.links[shape.parameters[0]]?).at(path);
        is_recursive(it, Subject::Value(root)).then(|| shape.closed(shape.result, gauge))
    };
    let Some(leftover) =
        calls(it).into_iter().find_map(passed_on).filter(|it| open.len() < 2 && !open.contains(it))
    else {
        return Ok(None);
    };
    with_leftover(it, conditions, open, template, leftover)
}

fn with_leftover(
    it: Loop,
    conditions: &[Condition],
    open: &[Gauge],
    template: &[Monomial],
    leftover: Gauge,
) -> Progress<Option<Vec<Polynomial>>> {
    // Even a case that adds nothing to the goal must answer for what it leaves.
    let idle = it
        .readers()
        .filter(|reader| conditions.iter().all(|it| !std::ptr::eq(it.reader.scene, reader.scene)));
    let idle = idle.map(|reader| Condition { reader, goal: 0, rest: Polynomial::ZERO, uses: Vec::new() });
    let all = Vec::from_iter(conditions.iter().cloned().chain(idle));
    Ok(optional(attempt(it, &all, open, template, Some(leftover)))?.flatten())
}

fn attempt(
    it: Loop,
    conditions: &[Condition],
    open: &[Gauge],
    template: &[Monomial],
    leftover: Option<Gauge>,
) -> Progress<Option<Vec<Polynomial>>> {
    let (goals, (most_monomials, most_columns)) = (open.len().max(1), it.solver.effort.program_limits());
    let held_back = || {
        it.solver.held_back.set(true);
        Ok(None)
    };
    if template.len() > most_monomials {
        return held_back();
    }
    let mut program = Program::default();
    for monomial in std::iter::repeat_n(template, goals).flatten() {
        program.add_column(it.algebra().weight_of(monomial));
    }
    let unsettled = Vec::from_iter(open.iter().copied().chain(leftover));
    let leftover = leftover.map(|gauge| (gauge, program.add_column(0.0)));
    let mut induction =
        Induction { open, unsettled: &unsettled, leftover, template, program, values: FxHashMap::default() };
    for condition in conditions {
        if !induction.add(condition, most_columns)? {
            return held_back();
        }
    }
    it.solver.spend(ENTRY_FUEL * induction.program.entries())?;
    let Some(solution) = induction.program.solve() else { return Ok(None) };
    let bound = |goal: usize| {
        let mut bound = Polynomial::ZERO;
        template
            .iter()
            .zip(&solution[goal * template.len()..])
            .for_each(|(monomial, it)| bound.add_term(monomial, *it));
        bound
    };
    Ok(Some((0..goals).map(bound).collect()))
}

struct Induction<'a> {
    open: &'a [Gauge],
    /// The measures of a recursive call's result that stay as they are: the open ones, and the one left over.
    unsettled: &'a [Gauge],
    /// That one, with the column of its `κ`.
    leftover: Option<(Gauge, usize)>,
    template: &'a [Monomial],
    program: Program,
    /// By case, call and atom of the template: its bound there, if it has one. No call means the parameters.
    values: FxHashMap<(*const Scene, Option<ValueId>, AtomId), Option<Polynomial>>,
}

impl Induction<'_> {
    /// False if the program grows too large.
    fn add(&mut self, condition: &Condition, most_columns: usize) -> Progress<bool> {
        let (reader, algebra) = (condition.reader, condition.reader.algebra());
        let mut rows: BTreeMap<Monomial, Row> = BTreeMap::new();
        let mut available: Vec<AtomId> = Vec::new();
        for (at, monomial) in self.template.iter().enumerate() {
            let value = self.value(reader, None, monomial)?.unwrap_or_default();
            available.extend(value.atoms());
            enter(&mut rows, condition.goal * self.template.len() + at, &value, &[], Rational::ONE);
        }
        let mut rest = unfold(reader, &condition.rest)?;
        let (mut uses, mut done) = (condition.uses.clone(), 0);
        while let Some(Use { call, goal, times }) = uses.get(done).cloned() {
            done += 1;
            let times = unfold(reader, &times)?;
            for (at, monomial) in self.template.iter().enumerate() {
                let column = goal * self.template.len() + at;
                let Some(value) = self.value(reader, Some(call), monomial)? else {
                    self.program.forbid(column);
                    continue;
                };
                enter(&mut rows, column, &algebra.times(&value, &times)?, &[], -Rational::ONE);
                // Where one call's result is another's argument, `T(arguments) − result ≥ 0` is used once.
                for (subject, gauge) in value.atoms().filter_map(|atom| algebra.as_reading(atom)) {
                    if let (Subject::Value(call), Some(goal)) =
                        (subject, self.open.iter().position(|it| *it == gauge))
                        && is_recursive(reader.within, subject)
                        && !uses[condition.uses.len()..].iter().any(|it| (it.call, it.goal) == (call, goal))
                    {
                        uses.push(Use { call, goal, times: 1.into() });
                        rest = rest - &algebra.reading(subject, gauge);
                    }
                }
            }
        }
        if let Some((gauge, column)) = self.leftover {
            let left =
                up_to_calls(reader, reader.within.routine().result.ok_or(Reason::BrokenSource)?, gauge)?;
            let left = unfold(reader, &reader.settle_shared(&left, self.unsettled)?)?;
            enter(&mut rows, column, &left, &[], -Rational::ONE);
            for Use { call, times, .. } in &uses {
                let theirs = algebra.reading(Subject::Value(*call), gauge);
                enter(
                    &mut rows,
                    column,
                    &algebra.times(&theirs, &unfold(reader, times)?)?,
                    &[],
                    Rational::ONE,
                );
            }
        }
        rest.terms()
            .iter()
            .for_each(|(monomial, least)| rows.entry(monomial.clone()).or_default().least = *least);

        // Only the products that can pay for something are made: a fact that bounds an atom of a monomial
        // that is owed, times the rest of that monomial. What the fact adds is then owed in its turn.
        let mut pending: Vec<Monomial> =
            rows.iter().filter(|(_, row)| row.may_be_short()).map(|(it, _)| it.clone()).collect();
        let mut facts =
            Facts::new(reader, available, pending.iter().flatten().copied().collect(), self.unsettled)?;
        let (mut owed, mut made) = (FxHashSet::from_iter(pending.clone()), FxHashSet::default());
        let degree = rows.keys().map(|monomial| monomial.len()).max().unwrap_or(0);
        while let Some(monomial) = pending.pop() {
            for &atom in &monomial {
                let others = without(&monomial, atom).unwrap_or_default();
                for index in facts.bounding(atom)? {
                    if others.len() + facts.get(index).degree() > degree
                        || !made.insert((others.clone(), index))
                    {
                        continue;
                    }
                    let (fact, column) = (facts.get(index), self.program.add_column(0.0));
                    if column >= most_columns {
                        return Ok(false);
                    }
                    enter(&mut rows, column, fact, &others, -Rational::ONE);
                    let added = fact
                        .terms()
                        .iter()
                        .filter(|(_, it)| it.is_positive())
                        .map(|(it, _)| product(it, &others));
                    pending.extend(added.filter(|monomial| owed.insert(monomial.clone())));
                }
            }
        }
        rows.into_values().for_each(|row| self.program.add_row(row));
        Ok(true)
    }

    /// A monomial of the template: exactly, at the parameters, or from above, at a call's arguments.
    fn value(
        &mut self,
        reader: Reader,
        call: Option<ValueId>,
        monomial: &[AtomId],
    ) -> Progress<Option<Polynomial>> {
        let mut whole = Polynomial::from(1);
        for &atom in monomial {
            let key = (std::ptr::from_ref(reader.scene), call, atom);
            if !self.values.contains_key(&key) {
                let found = match call.and_then(|call| reader.within.routine().call_of(call)) {
                    None => at_parameters(reader, atom),
                    Some(call) => (reader.instantiate(&atom.into(), call))
                        .and_then(|value| unfold(reader, &reader.settle_shared(&value, self.unsettled)?)),
                };
                self.values.insert(key, optional(found)?);
            }
            let Some(value) = &self.values[&key] else { return Ok(None) };
            whole = reader.algebra().times(&whole, value)?;
        }
        Ok(Some(whole))
    }
}

/// Unfolded, and with `digits(a) = 1 + digits(a / base)` where `a` is not zero.
fn at_parameters(reader: Reader, atom: AtomId) -> Progress<Polynomial> {
    let algebra = reader.algebra();
    algebra.substitute(&unfold(reader, &atom.into())?, |atom| {
        let operands =
            algebra.operands(atom, Operator::Digits).filter(|it| it[0].constant() >= Rational::ONE);
        Ok(operands.map(|it| digits(algebra, &it[0].scaled(it[1].constant().reciprocal()), &it[1]) + 1))
    })
}

/// Adds a polynomial times a term to a column.
fn enter(
    rows: &mut BTreeMap<Monomial, Row>,
    column: usize,
    polynomial: &Polynomial,
    monomial: &[AtomId],
    scale: Rational,
) {
    for (other, coefficient) in polynomial.terms() {
        rows.entry(product(other, monomial)).or_default().add(column, *coefficient * scale);
    }
}
