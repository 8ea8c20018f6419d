//! The ways through one round of a routine, told apart by what is known to be a pair and what zero.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;

use super::arithmetic::{Form, counting, skipping};
use crate::equations::{Call, Routine, Value, ValueId};
use crate::gauge::Gauge;
use crate::path::{Path, Side};
use crate::stop::{Progress, Reason};

/// The branches around recursive calls must all be told apart, in at most this many cases.
const MAX_CASES: usize = 96;
/// Other branches are, while there are fewer cases than this.
const WELCOME_CASES: usize = 12;
/// A test that a number is above a constant shows at most this many of its pairs after the first.
const MAX_COUNTED: u32 = 2;

/// A part of a value that is not taken apart any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub(super) root: ValueId,
    pub(super) path: Path,
}

/// A spot, and whether it is a pair.
type Known = (Spot, bool);

/// What holds a pair is listed too.
pub(super) type Knowledge = Vec<Known>;

/// A routine, with the arithmetic that each of its calls is known to do.
pub(super) struct Body {
    pub(super) routine: Rc<Routine>,
    pub(super) forms: Vec<Option<Form>>,
}

pub(super) struct Case {
    pub(super) body: Rc<Body>,
    pub(super) known: Knowledge,
    spots: RefCell<FxHashMap<ValueId, Spot>>,
    implied: RefCell<FxHashMap<Known, Option<Rc<Knowledge>>>>,
}

impl Spot {
    pub(super) fn whole(root: ValueId) -> Self {
        Self { root, path: Path::EMPTY }
    }
}

impl Case {
    pub(super) fn new(body: Rc<Body>, known: Knowledge) -> Self {
        Self { body, known, spots: RefCell::default(), implied: RefCell::default() }
    }

    pub(super) fn afresh(&self) -> Self {
        Self::new(self.body.clone(), self.known.clone())
    }

    pub(super) fn routine(&self) -> &Routine {
        &self.body.routine
    }

    /// Sees through pairs, parts and the choices that are decided.
    pub(super) fn locate(&self, value: ValueId) -> Spot {
        if !matches!(self.routine()[value], Value::Part(..) | Value::Choice { .. }) {
            return Spot::whole(value);
        }
        if let Some(known) = self.spots.borrow().get(&value) {
            return *known;
        }
        let spot = with_stack(|| match self.routine()[value] {
            Value::Part(whole, side) => self.descend(self.locate(whole), side),
            Value::Choice { condition, then, otherwise } => self
                .is_pair(self.locate(condition))
                .map(|taken| self.locate(if taken { then } else { otherwise })),
            _ => None,
        });
        *self.spots.borrow_mut().entry(value).or_insert(spot.unwrap_or(Spot::whole(value)))
    }

    /// None if the path grows too long.
    pub(super) fn follow(&self, value: ValueId, path: Path) -> Option<Spot> {
        path.steps().try_fold(self.locate(value), |spot, side| self.descend(spot, side))
    }

    fn descend(&self, spot: Spot, side: Side) -> Option<Spot> {
        match self.routine()[spot.root] {
            Value::Pair(left, right) => Some(self.locate(if side == Side::Left { left } else { right })),
            _ => Some(Spot { path: spot.path.then(side)?, ..spot }),
        }
    }

    /// Whether the spot is a pair or zero, if that is known. An aborted value passes for zero.
    pub(super) fn is_pair(&self, spot: Spot) -> Option<bool> {
        match self.routine()[spot.root] {
            Value::Pair(..) => return Some(true),
            Value::Aborted => return Some(false),
            Value::Number(number) => {
                return Some(spot.path.len() < number && spot.path.steps().all(|it| it == Side::Left));
            }
            _ => {}
        }
        let decides = |(other, is_pair): &&(Spot, bool)| {
            *other == spot
                || !is_pair && other.root == spot.root && spot.path.strip_prefix(other.path).is_some()
        };
        let listed = self.known.iter().find(decides).map(|(_, is_pair)| *is_pair);
        // Nothing is left of zero, whatever is taken from it.
        listed.or_else(|| self.is_pair(self.difference(spot.root)?[0]).filter(|is_pair| !is_pair))
    }

    /// Whether a subtraction the other way round is known to leave something: `b ∸ a`, `succ b ∸ a`, or
    /// `b ∸ c` where `a` is `succ c`.
    fn is_not_above(&self, [a, b]: [Spot; 2]) -> bool {
        let follows = |larger: Spot, smaller| match self.routine()[larger.root] {
            Value::Pair(left, _) => self.locate(left) == smaller,
            _ => false,
        };
        let pairs = self.known.iter().filter(|(_, is_pair)| *is_pair);
        pairs.filter_map(|(spot, _)| self.difference(spot.root)).any(|[from, amount]| {
            amount == a && (from == b || follows(from, b)) || from == b && follows(a, amount)
        })
    }

    /// What a value subtracts from and how much, if it is the result of a subtraction.
    pub(super) fn difference(&self, value: ValueId) -> Option<[Spot; 2]> {
        let Value::Result(call) = self.routine()[value] else { return None };
        let form = self.body.forms[call as usize].filter(|form| form.is_difference())?;
        form.operands(self, &self.routine().calls[call as usize])
    }

    /// The operands of a sum or a product, and whether it is a sum.
    pub(super) fn growth(&self, spot: Spot) -> Option<([Spot; 2], bool)> {
        let Value::Result(call) = self.routine()[spot.root] else { return None };
        let form = self.body.forms[call as usize].filter(|_| spot.path.is_empty())?;
        Some((form.operands(self, &self.routine().calls[call as usize])?, form.adds()?))
    }

    /// Whether no branch on the way to the guard is known to go the other way.
    pub(super) fn may_reach(&self, guard: Option<u32>) -> bool {
        self.routine().branches(guard).all(|it| self.is_pair(self.locate(it.condition)) != Some(!it.is_pair))
    }

    pub(super) fn recursive_calls(&self) -> impl Iterator<Item = &Call> {
        self.routine().recursive_calls().filter(|call| self.may_reach(call.guard))
    }

    /// Whether the spot is a pair whenever the guard is reached.
    pub(super) fn is_pair_at(&self, guard: Option<u32>, spot: Spot) -> bool {
        let shows = |found: Rc<Knowledge>| found.contains(&(spot, true));
        self.is_pair(spot) == Some(true)
            || self
                .routine()
                .branches(guard)
                .any(|it| self.implications(self.locate(it.condition), it.is_pair).is_some_and(shows))
    }

    /// What else holds if the spot is a pair, or zero; none if it cannot be. This sees through `and`,
    /// `not` and the like, whatever they are called.
    pub(super) fn implications(&self, spot: Spot, is_pair: bool) -> Option<Rc<Knowledge>> {
        if let Some(known) = self.is_pair(spot) {
            return (known == is_pair).then(Rc::default);
        }
        if let Some(known) = self.implied.borrow().get(&(spot, is_pair)) {
            return known.clone();
        }
        let found = with_stack(|| self.derive(spot, is_pair)).map(Rc::new);
        self.implied.borrow_mut().entry((spot, is_pair)).or_insert(found).clone()
    }

    fn derive(&self, spot: Spot, is_pair: bool) -> Option<Knowledge> {
        let holders = spot.path.prefixes().filter(|path| is_pair || *path == spot.path);
        let mut found: Knowledge = holders.map(|path| (Spot { path, ..spot }, is_pair)).collect();
        if let Value::Choice { condition, then, otherwise } = self.routine()[spot.root] {
            let arm = |taken, arm| {
                let of_condition = self.implications(self.locate(condition), taken)?;
                let of_arm = match self.follow(arm, spot.path) {
                    Some(part) => self.implications(part, is_pair)?,
                    None => Rc::default(),
                };
                Some([&of_condition[..], &of_arm[..]].concat())
            };
            match (arm(true, then), arm(false, otherwise)) {
                (Some(ours), Some(theirs)) => found.extend(ours.into_iter().filter(|it| theirs.contains(it))),
                (ours, theirs) => found.extend(ours.or(theirs)?),
            }
        } else if let Some([from, amount]) = self.difference(spot.root) {
            // Something is left only of a pair, and only a pair takes all of one.
            if is_pair && self.is_not_above([from, amount]) {
                return None;
            } else if is_pair {
                found.extend(self.implications(self.counted(from, amount, 0), true)?.iter());
            } else if spot.path.is_empty() && self.is_pair(from) == Some(true) {
                found.extend(self.implications(self.counted(amount, from, 1), true)?.iter());
            }
        }
        if let Some(source) = self.source(spot).filter(|_| is_pair) {
            found.extend(self.implications(source, true)?.iter());
        }
        let mut distinct = Knowledge::new();
        for finding in found {
            if !distinct.contains(&finding) {
                distinct.push(finding);
            }
        }
        Some(distinct)
    }

    /// A pair down the left of a number that is above `limit − less`: the deepest, if the limit is a small constant.
    fn counted(&self, number: Spot, limit: Spot, less: u32) -> Spot {
        let constant = if let Value::Number(constant) = self.routine()[limit.root] { constant } else { 0 };
        let value = Gauge::VALUE.at(limit.path).of_number(constant).saturating_sub(less.into());
        let lefts = std::iter::successors(Some(number), |it| self.descend(*it, Side::Left));
        lefts.take(value.min(MAX_COUNTED.into()) as usize + 1).last().unwrap_or(number)
    }

    /// A part of a call's argument that must be a pair for this part of its result to be one.
    fn source(&self, spot: Spot) -> Option<Spot> {
        let call = self.routine().callee_call_of(spot.root)?;
        let (callee, argument) = (call.callee.as_deref()?, |index: usize| self.locate(call.arguments[index]));
        if let Some([list, _]) = skipping(callee) {
            return Some(argument(list));
        }
        let (list, start) = counting(callee)?;
        let counted = spot.path.steps().take_while(|side| *side == Side::Left).take(MAX_COUNTED as usize);
        let item = { counted }.try_fold(argument(list), |list, _| self.descend(list, Side::Right));
        item.filter(|_| start.is_none_or(|start| self.is_pair(argument(start)) == Some(false)))
    }

    /// The cases in which the spot is a pair and zero, but for one that cannot be.
    pub(super) fn split(&self, spot: Spot) -> impl Iterator<Item = Self> {
        [true, false].into_iter().filter_map(move |is_pair| self.assuming(spot, is_pair))
    }

    pub(super) fn assuming(&self, spot: Spot, is_pair: bool) -> Option<Self> {
        let case =
            Self::new(self.body.clone(), [&self.known[..], &self.implications(spot, is_pair)?[..]].concat());
        // What was known of a choice holds of its arm, once that is decided.
        let moved = |&(spot, is_pair): &(Spot, bool)| {
            let arm = case.follow(spot.root, spot.path)?;
            (case.is_pair(arm) != Some(is_pair)).then_some((arm, is_pair))
        };
        match case.known.iter().find_map(moved) {
            Some((arm, is_pair)) => case.assuming(arm, is_pair),
            None => Some(case),
        }
    }

    fn undecided(&self, condition: ValueId) -> Option<Spot> {
        Some(self.locate(condition)).filter(|spot| self.is_pair(*spot).is_none())
    }

    /// The first of the parameters' parts that is not known, in a test that is made of nothing else.
    fn tested_part(&self, test: ValueId) -> Option<Spot> {
        let (mut pending, mut first, mut budget) = (vec![test], None, 24);
        while let Some(value) = pending.pop() {
            let Some(spot) = self.undecided(value) else { continue };
            budget -= 1;
            match self.routine()[spot.root] {
                Value::Choice { condition, then, otherwise } if budget > 0 => {
                    pending.extend([otherwise, then, condition])
                }
                Value::Parameter(_) => first = first.or(Some(spot)),
                _ => return None,
            }
        }
        first
    }

    /// The outermost branch that decides whether some recursive call is made, and is itself undecided.
    fn open_guard(&self) -> Option<Spot> {
        let open = |call: &Call| {
            let branches = self.routine().branches(call.guard);
            branches.filter(|it| self.undecided(it.condition).is_some()).last()
        };
        let condition = self.recursive_calls().find_map(open)?.condition;
        self.tested_part(condition).or(self.undecided(condition))
    }

    /// The innermost condition of a choice whose outcome is known, though the way to that is not.
    fn open_comparison(&self) -> Option<Spot> {
        let condition = |spot: &Spot| match self.routine()[spot.root] {
            Value::Choice { condition, .. } => self.undecided(condition),
            _ => None,
        };
        let innermost =
            |(spot, _): &Known| std::iter::successors(condition(&self.locate(spot.root)), condition).last();
        self.known.iter().find_map(innermost)
    }

    /// A branch that decides what a recursive call is given, or a parameter that the loop's test reads and
    /// that this case still leaves open, as `or` does with its second.
    fn open_argument(&self) -> Option<Spot> {
        // A list whose tail is zero has one item or none.
        if let [(Spot { root, path: Path::RIGHT }, false)] = self.known[..] {
            return self.undecided(root);
        }
        let mut pending: Vec<ValueId> =
            self.recursive_calls().flat_map(|call| call.arguments.clone()).collect();
        let outermost = self.routine().branches(self.recursive_calls().next()?.guard).last();
        if let Some(Value::Choice { then, otherwise, .. }) = outermost.map(|it| self.routine()[it.condition])
            && let Some(part) = self.tested_part(otherwise).or_else(|| self.tested_part(then))
        {
            return Some(part);
        }
        // The fields of a result may be chosen by one test, as those of two loops in lockstep are.
        if let Some(Value::Pair(left, right)) = self.routine().result.map(|result| self.routine()[result]) {
            pending.extend([left, right]);
        }
        for _ in 0..32 {
            match self.routine()[self.locate(pending.pop()?).root] {
                Value::Pair(left, right) => pending.extend([left, right]),
                Value::Choice { condition, .. } => return self.undecided(condition),
                _ => {}
            }
        }
        None
    }
}

/// Cases that together cover every round, and in each of which it is known which recursive calls are made.
pub(super) fn cases(first: Case) -> Progress<Vec<Case>> {
    let cases = split_all(vec![first], Case::open_guard, MAX_CASES);
    if cases.len() >= MAX_CASES {
        return Err(Reason::TooComplex.into());
    }
    Ok(split_all(cases, Case::open_argument, WELCOME_CASES))
}

/// The same rounds, told apart by every comparison inside the tests that they have decided.
pub(super) fn spelt_out(cases: Vec<Case>) -> Vec<Case> {
    split_all(cases, Case::open_comparison, MAX_CASES)
}

fn split_all(mut cases: Vec<Case>, open: fn(&Case) -> Option<Spot>, limit: usize) -> Vec<Case> {
    let mut done = 0;
    while done < cases.len() && cases.len() < limit {
        match open(&cases[done]) {
            Some(spot) => {
                let halves: Vec<Case> = cases[done].split(spot).collect();
                cases.splice(done..=done, halves);
            }
            None => done += 1,
        }
    }
    cases
}
