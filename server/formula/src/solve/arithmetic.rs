//! Exact arithmetic. A loop that adds, subtracts, multiplies or divides is found out by induction, however
//! it is written, and the value of its result is then known exactly and not only from above.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;

use super::case::{Case, Spot};
use crate::algebra::{Algebra, Operator, Polynomial, Rational, Subject, minus, quotient, remainder};
use crate::equations::{Call, Routine, Value, ValueId};
use crate::gauge::Gauge;
use crate::path::{Links, Path, Side};

/// Larger routines are not tried.
const MAX_VALUES: usize = 48;
const MAX_PLACES: usize = 4;
/// Exact values of higher degree are taken as unknowns of their own.
const MAX_DEGREE: usize = 2;

/// A part of a routine's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) parameter: u32,
    pub(super) path: Path,
}

/// The value of a loop's result, in the values `a` and `k` of two places.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    law: Law,
    places: [Place; 2],
    /// A place whose value is added to a product.
    addend: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Law {
    Difference,
    Sum,
    Product,
    Quotient,
    Remainder,
}

impl Law {
    fn of(self, algebra: &Algebra, [a, k]: &[Polynomial; 2]) -> Polynomial {
        match self {
            Self::Difference => minus(algebra, a, k),
            Self::Sum => a.clone() + k,
            Self::Product => a * k,
            Self::Quotient => quotient(algebra, a, k),
            Self::Remainder => remainder(algebra, a, k),
        }
    }

    /// What each round must do by a call of its own.
    fn repeats(self) -> Option<Self> {
        match self {
            Self::Difference | Self::Sum => None,
            Self::Product => Some(Self::Sum),
            Self::Quotient | Self::Remainder => Some(Self::Difference),
        }
    }

    fn divides(self) -> bool {
        matches!(self, Self::Quotient | Self::Remainder)
    }

    /// Pairs `(a, k)` in two free numbers, which between them take every value. A division's `k` is not 0.
    fn regions(self, [s, t]: &[Polynomial; 2]) -> Vec<[Polynomial; 2]> {
        let (zero, a, k) = (Polynomial::ZERO, s.clone() + 1, t.clone() + 1);
        match self.divides() {
            true => vec![[zero, k.clone()], [a.clone(), a.clone() + &k], [k.clone(), k.clone()], [a + &k, k]],
            false => vec![[a.clone(), zero.clone()], [a, k.clone()], [zero.clone(), k], [zero.clone(), zero]],
        }
    }
}

impl Form {
    pub(super) fn is_difference(self) -> bool {
        self.law == Law::Difference
    }

    /// Whether it adds its operands, or else multiplies them. None if it does neither.
    pub(super) fn adds(self) -> Option<bool> {
        matches!(self.law, Law::Sum | Law::Product).then_some(self.law == Law::Sum)
    }

    /// The place that must not be zero for the form to hold.
    pub(super) fn divisor(self) -> Option<Place> {
        self.law.divides().then_some(self.places[1])
    }

    /// The places that a loop is better solved for if it is known what they hold.
    pub(super) fn scales(self) -> Vec<Place> {
        if self.law == Law::Product { self.places.into() } else { Vec::from_iter(self.divisor()) }
    }

    pub(super) fn operands(self, case: &Case, call: &Call) -> Option<[Spot; 2]> {
        let [a, k] =
            self.places.map(|place| case.follow(call.arguments[place.parameter as usize], place.path));
        Some([a?, k?])
    }

    /// The form of a routine, given a case of it in which nothing is known. In each region, the result
    /// must equal the law if the recursive call's does.
    pub(super) fn of(algebra: &Algebra, case: &Case) -> Option<Self> {
        let routine = case.routine();
        let (call, result) = (routine.only_recursive_call()?, routine.result?);
        let mut places = Vec::new();
        for (&argument, parameter) in call.arguments.iter().zip(0..) {
            let is_tuple = matches!(routine[argument], Value::Pair(..));
            let paths = if is_tuple { &[Path::LEFT, Path::RIGHT][..] } else { &[Path::EMPTY] };
            places.extend(paths.iter().map(|&path| Place { parameter, path }));
        }
        let takes_rights = |value: &Value| match *value {
            Value::Part(whole, Side::Right) => {
                !matches!(routine[whole], Value::Parameter(it) if places.contains(&Place { parameter: it, path: Path::RIGHT }))
            }
            _ => false,
        };
        if routine.values.len() > MAX_VALUES
            || places.len() > MAX_PLACES
            || routine.values.iter().any(takes_rights)
        {
            return None;
        }
        // No routine has parameters with these numbers.
        let [s, t, addend] =
            [0, 1, 2].map(|index| algebra.reading(Subject::Parameter(u32::MAX - index), Gauge::VALUE));
        let free = [s, t];
        let holds = |form: &Self, regions: &[([Polynomial; 2], Polynomial)]| {
            regions.iter().all(|(region, expected)| {
                let mut assumed = Vec::from_iter(form.places.into_iter().zip(region.clone()));
                assumed.extend(form.addend.map(|place| (place, addend.clone())));
                let exact = Exact { hypothesis: Some(*form), ..Exact::new(assumed) };
                let added = form.addend.and_then(|place| exact.assumed(algebra, place.parameter, place.path));
                exact.of(algebra, case, case.locate(result)) == added.unwrap_or_default() + expected
            })
        };
        let pairs =
            || places.iter().flat_map(|a| places.iter().filter(move |k| a != *k).map(move |k| [*a, *k]));
        let calls = |law| case.body.forms.iter().flatten().any(|form| form.law == law);
        let laws = [Law::Difference, Law::Sum, Law::Product, Law::Quotient, Law::Remainder];
        laws.into_iter().filter(|law| law.repeats().is_none_or(calls)).find_map(|law| {
            let regions = law.regions(&free).into_iter().map(|it| (it.clone(), law.of(algebra, &it)));
            let regions = Vec::from_iter(regions);
            let addends = || {
                std::iter::once(None).chain(places.iter().filter(|_| law == Law::Product).copied().map(Some))
            };
            let mut forms =
                pairs().flat_map(|places| addends().map(move |addend| Self { law, places, addend }));
            forms.find(|form| holds(form, &regions))
        })
    }
}

/// The parameters `[list, count]`, if the routine takes one `right` of the one for each pair of the other, and
/// does nothing else to it. It may do so on the way down or on the way back.
pub(super) fn skipping(routine: &Routine) -> Option<[usize; 2]> {
    let call = routine.only_recursive_call()?;
    let Value::Choice { condition, then, otherwise } = routine[routine.result?] else { return None };
    let (Value::Parameter(list), Value::Parameter(count)) = (routine[otherwise], routine[condition]) else {
        return None;
    };
    let [passed, fewer] = [list, count].map(|index| call.arguments[index as usize]);
    let on_the_way_back = passed == otherwise && routine[then] == Value::Part(call.result, Side::Right);
    let on_the_way_down = then == call.result && routine[passed] == Value::Part(otherwise, Side::Right);
    let counts = routine[fewer] == Value::Part(condition, Side::Left);
    (counts && (on_the_way_back || on_the_way_down)).then_some([list as usize, count as usize])
}

/// The parameters `(list, start)`, if the routine adds one for each item of the list to the start, or to zero.
pub(super) fn counting(routine: &Routine) -> Option<(usize, Option<usize>)> {
    let call = routine.only_recursive_call()?;
    let Value::Choice { condition, then, otherwise } = routine[routine.result?] else { return None };
    let (list, start) = match (routine[condition], routine[otherwise]) {
        (Value::Parameter(list), Value::Parameter(start)) => (list as usize, Some(start as usize)),
        (Value::Parameter(list), Value::Number(0)) => (list as usize, None),
        _ => return None,
    };
    let is_next = |value: ValueId, of: ValueId| matches!(routine[value], Value::Pair(left, _) if left == of);
    let passed = start.map(|start| call.arguments[start]);
    let on_the_way_back = is_next(then, call.result) && passed.is_none_or(|passed| passed == otherwise);
    let on_the_way_down = then == call.result && passed.is_some_and(|passed| is_next(passed, otherwise));
    let walks = routine[call.arguments[list]] == Value::Part(condition, Side::Right);
    (walks && (on_the_way_back || on_the_way_down)).then_some((list, start))
}

/// Finds the exact values of one case. A value that is not worked out stands for itself, as a reading.
#[derive(Default)]
pub(super) struct Exact {
    assumed: Vec<(Place, Polynomial)>,
    /// What a recursive call is taken to give.
    hypothesis: Option<Form>,
    known: RefCell<FxHashMap<Spot, Polynomial>>,
}

impl Exact {
    pub(super) fn new(assumed: Vec<(Place, Polynomial)>) -> Self {
        Self { assumed, ..Self::default() }
    }

    pub(super) fn of(&self, algebra: &Algebra, case: &Case, spot: Spot) -> Polynomial {
        if let Some(known) = self.known.borrow().get(&spot) {
            return known.clone();
        }
        let found = with_stack(|| self.work_out(algebra, case, spot))
            .filter(|it| it.degree() <= MAX_DEGREE && it.is_natural());
        let found =
            found.unwrap_or_else(|| algebra.reading(Subject::Value(spot.root), Gauge::VALUE.at(spot.path)));
        self.known.borrow_mut().entry(spot).or_insert(found).clone()
    }

    /// The value that is assumed for a part of a parameter, if any.
    pub(super) fn assumed(&self, algebra: &Algebra, parameter: u32, path: Path) -> Option<Polynomial> {
        self.assumed.iter().find_map(|(place, value)| {
            let lefts = path
                .strip_prefix(place.path)
                .filter(|it| place.parameter == parameter && Links::LEFT.spell(*it))?;
            Some(minus(algebra, value, &u64::from(lefts.len()).into()))
        })
    }

    /// The value of a call's result, or of a part down its left, if the call has a form.
    pub(super) fn of_call(
        &self,
        algebra: &Algebra,
        case: &Case,
        call: &Call,
        path: Path,
    ) -> Option<Polynomial> {
        let Value::Result(index) = case.routine()[call.result] else { return None };
        if let Some((list, start)) = call.callee.as_deref().and_then(counting).filter(|_| path.is_empty()) {
            let list = case.locate(call.arguments[list]);
            let Value::Parameter(index) = case.routine()[list.root] else { return None };
            let start = start.map(|start| self.of(algebra, case, case.locate(call.arguments[start])));
            return Some(
                start.unwrap_or_default()
                    + &algebra.reading(Subject::Parameter(index), Gauge::LENGTH.at(list.path)),
            );
        }
        let form = if call.callee.is_some() { case.body.forms[index as usize] } else { self.hypothesis }?;
        let spots = form.operands(case, call).filter(|_| Links::LEFT.spell(path))?;
        let operands = spots.map(|spot| self.of(algebra, case, spot));
        if form.law.divides()
            && operands[1].constant() < Rational::ONE
            && !case.is_pair_at(call.guard, spots[1])
        {
            return None;
        }
        let mut value = form.law.of(algebra, &operands);
        if let Some(place) = form.addend {
            value +=
                &self.of(algebra, case, case.follow(call.arguments[place.parameter as usize], place.path)?);
        }
        Some(minus(algebra, &value, &u64::from(path.len()).into()))
    }

    fn work_out(&self, algebra: &Algebra, case: &Case, spot: Spot) -> Option<Polynomial> {
        match case.routine()[spot.root] {
            _ if case.is_pair(spot) == Some(false) && case.routine()[spot.root] != Value::Aborted => {
                Some(Polynomial::ZERO)
            }
            Value::Number(number) => Some(Gauge::VALUE.at(spot.path).of_number(number).into()),
            Value::Pair(left, _) => Some(self.of(algebra, case, case.locate(left)) + 1),
            Value::Parameter(index) => {
                Some(self.assumed(algebra, index, spot.path).unwrap_or_else(|| {
                    algebra.reading(Subject::Parameter(index), Gauge::VALUE.at(spot.path))
                }))
            }
            Value::Result(call) => {
                self.of_call(algebra, case, &case.routine().calls[call as usize], spot.path)
            }
            Value::Choice { condition, then, otherwise } => {
                self.of_choice(algebra, case, condition, [then, otherwise], spot.path)
            }
            _ => None,
        }
    }

    fn of_choice(
        &self,
        algebra: &Algebra,
        case: &Case,
        condition: ValueId,
        arms: [ValueId; 2],
        path: Path,
    ) -> Option<Polynomial> {
        let arm = |index: usize| Some(self.of(algebra, case, case.follow(arms[index], path)?));
        let tested = self.of(algebra, case, case.locate(condition));
        if tested.is_zero() || tested.constant() >= Rational::ONE {
            return arm(usize::from(tested.is_zero()));
        }
        // A division that aborts in place of dividing by zero: an aborted value may stand for any other.
        if let Some(aborted) = arms.iter().position(|arm| case.routine()[*arm] == Value::Aborted) {
            let divides = |atom| algebra.operands(atom, Operator::Quotient).is_some();
            let whole = self.of(algebra, case, case.locate(arms[1 - aborted]));
            return arm(1 - aborted).filter(|_| whole.as_atom().is_some_and(divides));
        }
        // Where `n` is not zero, `n ∸ 1 = n − 1`. The arms are one polynomial if that agrees with the other at 0.
        let number = tested.as_atom()?;
        let fewer = minus(algebra, &tested, &1.into()).as_atom()?;
        let value = arm(0)?.replacing(fewer, &(tested - &1.into()));
        (value.replacing(number, &Polynomial::ZERO) == arm(1)?).then_some(value)
    }
}
