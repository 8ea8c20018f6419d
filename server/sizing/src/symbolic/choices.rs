//! Operations on values that may be choices.
//!
//! These are the compiler's rules, and its caps depend on each oddity in them: equal pairs are not
//! merged, a filter never merges, and a choice's first side counts as the zero side whatever it holds.

use rustc_hash::FxHashMap;
use telomare_term::Step;

use crate::fuel::{Interrupt, price};
use crate::tags::{Side, Tag};
use crate::value::{Origin, Structure, Value, Values, flag};
use crate::{Cause, PathId};

/// The tables that these operations keep beside the values.
#[derive(Default)]
pub struct Choices {
    /// By path: whether it is assumed to be zero.
    pub zeros: Vec<bool>,
    /// Each derivation has a table of its own, which is small enough to stay in the processor's cache.
    derived: FxHashMap<Derivation, Derived>,
    /// What each choice of verdicts comes to as a function.
    aborts: Derived,
    /// The values that a rebuild has opened.
    open: Vec<Open>,
}

type Derived = FxHashMap<Value, Value>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Derivation {
    Filter(Tag, Side),
    Aborts,
    Message,
}

/// What a rebuild does at one value.
enum Visit {
    Done(Value),
    /// Rebuilds these two first.
    Parts(Value, Value),
}

enum Open {
    First { value: Value, second: Value },
    Second { value: Value, first: Value },
}

/// The arms that a condition can take.
#[derive(Clone, Copy)]
pub enum Arms {
    /// It is always an abort.
    Neither,
    Only(Side),
    Both(Tag),
}

/// A choice between two values, unless the compiler takes them for the same.
pub fn merge(values: &mut Values, tag: Tag, zero: Value, pair: Value) -> Value {
    let identity = |value| match values.structure(value) {
        Structure::Test { code, .. } => code,
        _ => value,
    };
    let same = match (values.structure(zero), values.structure(pair)) {
        (Structure::Pair(..) | Structure::Input(_) | Structure::Either(..), _) => false,
        (Structure::Rec { .. }, Structure::Rec { .. }) => true,
        (Structure::Aborted { message, .. }, Structure::Aborted { message: other, .. }) => message == other,
        _ => identity(zero) == identity(pair),
    };
    if same { zero } else { values.either(tag, zero, pair) }
}

pub fn arms(values: &mut Values, condition: Value) -> Result<Arms, Interrupt> {
    values.require_uncut(condition, flag::CUT)?;
    if values.has(condition, flag::FUNCTION) {
        return Err(Interrupt::Crash(Cause::TestsFunction));
    }
    Ok(match (values.has(condition, flag::ZERO), values.has(condition, flag::PAIR)) {
        (false, false) => Arms::Neither,
        (true, false) => Arms::Only(Side::Zero),
        (false, true) => Arms::Only(Side::Pair),
        (true, true) => Arms::Both(match values.structure(condition) {
            Structure::Input(path) => values.tags.of(path, &values.paths, &mut values.fuel),
            Structure::Either(tag, ..) => tag,
            _ => unreachable!("only an unknown or a choice can be both zero and a pair"),
        }),
    })
}

/// The leftmost part with the flag, which the value must have.
pub fn leftmost(values: &mut Values, mut value: Value, wanted: flag::Flags) -> Value {
    loop {
        values.fuel.charge(price::STEP);
        value = match values.structure(value) {
            Structure::Either(_, first, _) | Structure::Pair(first, _) if values.has(first, wanted) => first,
            Structure::Either(_, _, last) | Structure::Pair(_, last) | Structure::Rec { saved: last, .. } => {
                last
            }
            _ => return value,
        };
    }
}

/// One of the compiler's own abort messages.
pub fn message(values: &mut Values, kind: u32, detail: u32) -> Value {
    let [kind, detail] = [kind, detail].map(|number| Value::number(number).expect("sites are few"));
    values.pair(kind, detail)
}

impl Choices {
    /// The input at a path that is not assumed to be a pair.
    pub fn input(&self, values: &mut Values, path: PathId) -> Value {
        input_at(&self.zeros, values, path)
    }

    pub fn project(&mut self, values: &mut Values, value: Value, step: Step) -> Result<Value, Interrupt> {
        let visit = |(): &mut (), values: &mut Values, value| {
            Ok(Visit::Done(match values.structure(value) {
                Structure::Pair(left, right) => values.part(left, right, step),
                Structure::Zero | Structure::Aborted { .. } => value,
                Structure::Either(_, zero, pair) => {
                    return Ok(values.projection(value, step).map_or(Visit::Parts(zero, pair), Visit::Done));
                }
                Structure::Input(path) => values.projection(value, step).unwrap_or_else(|| {
                    let path = values.paths.child(path, step);
                    let part = input_at(&self.zeros, values, path);
                    values.remember_projection(value, step, part)
                }),
                Structure::Cut => return Err(Interrupt::NeedsWholeClosures),
                _ => return Err(Interrupt::Crash(Cause::ProjectsFunction)),
            }))
        };
        rebuild(&mut self.open, &mut (), values, value, visit, |_, values, choice, zero, pair| {
            let part = merge_as(values, choice, zero, pair);
            values.remember_projection(choice, step, part)
        })
    }

    /// The value without the sides that an assumption about the tag's path rules out.
    pub fn filter(
        &mut self,
        values: &mut Values,
        value: Value,
        tag: Tag,
        side: Side,
    ) -> Result<Value, Interrupt> {
        if !values.tags.may_decide(tag, side, values.summary(value)) {
            return Ok(value);
        }
        let visit = |values: &mut Values, value| {
            if !values.tags.may_decide(tag, side, values.summary(value)) {
                return Visit::Done(value);
            }
            match values.structure(value) {
                Structure::Either(other, zero, pair)
                    if values.tags.decides(tag, side, other, &values.paths) =>
                {
                    Visit::Parts(if side == Side::Zero { zero } else { pair }, Value::NONE)
                }
                Structure::Either(_, first, second) | Structure::Pair(first, second) => {
                    Visit::Parts(first, second)
                }
                Structure::Rec { saved, .. } => Visit::Parts(saved, Value::ZERO),
                _ => Visit::Done(value),
            }
        };
        self.derive(values, value, Derivation::Filter(tag, side), visit, |values, value, first, second| {
            match values.structure(value) {
                _ if second == Value::NONE => first,
                Structure::Either(_, a, b) | Structure::Pair(a, b) if (a, b) == (first, second) => value,
                Structure::Either(other, ..) => values.either(other, first, second),
                Structure::Rec { site, level, .. } => {
                    values.intern(Structure::Rec { site, level, saved: first })
                }
                _ => values.pair(first, second),
            }
        })
    }

    /// The result of a branch, together with the aborts that its condition can be.
    pub fn with_aborts(
        &mut self,
        values: &mut Values,
        condition: Value,
        result: Option<Value>,
    ) -> Result<Value, Interrupt> {
        if let Some(result) = result.filter(|_| !values.has(condition, flag::ABORTED)) {
            return Ok(result);
        }
        let visit = |values: &mut Values, value| match values.structure(value) {
            _ if !values.has(value, flag::ABORTED) => Visit::Done(Value::ZERO),
            Structure::Either(_, zero, pair) => Visit::Parts(zero, pair),
            _ => Visit::Done(value),
        };
        let aborts =
            self.derive(values, condition, Derivation::Aborts, visit, |values, choice, zero, pair| {
                match (zero, pair) {
                    (Value::ZERO, only) | (only, Value::ZERO) => only,
                    _ => merge_as(values, choice, zero, pair),
                }
            })?;
        Ok(result.map_or(aborts, |result| merge(values, Tag::NONE, aborts, result)))
    }

    /// Turns a validator's verdict into a function: `Pass` where it is zero, and an abort elsewhere.
    pub fn abort(&mut self, values: &mut Values, verdict: Value, origin: Origin) -> Result<Value, Interrupt> {
        values.require_uncut(verdict, flag::HOLDS_CUT)?;
        if values.has(verdict, flag::FUNCTION) {
            return Err(Interrupt::Crash(Cause::TestsFunction));
        }
        let visit = |choices: &mut Self, values: &mut Values, value| {
            let message = match values.structure(value) {
                Structure::Zero => return Ok(Visit::Done(values.intern(Structure::Pass))),
                Structure::Either(_, zero, pair) => {
                    let known = choices.aborts.get(&value);
                    return Ok(known.map_or(Visit::Parts(zero, pair), |&known| Visit::Done(known)));
                }
                Structure::Input(_) => message(values, flag::message::UNKNOWN_VERDICT, 0),
                Structure::Pair(..) => choices.as_message(values, value)?,
                _ => return Ok(Visit::Done(value)),
            };
            // A user's abort needs no evidence, and equal ones should share their uses.
            let origin = if flag::of_message(message, values) == 0 { Origin(0) } else { origin };
            Ok(Visit::Done(values.intern(Structure::Aborted { message, origin })))
        };
        // A message is rebuilt meanwhile, so this takes a stack of its own.
        rebuild(&mut Vec::new(), self, values, verdict, visit, |choices, values, choice, zero, pair| {
            let function = merge_as(values, choice, zero, pair);
            remember(&mut choices.aborts, values, choice, function)
        })
    }

    /// The value with each part that is no pair made zero.
    fn as_message(&mut self, values: &mut Values, value: Value) -> Result<Value, Interrupt> {
        let visit = |values: &mut Values, value| match values.structure(value) {
            _ if !values.has(value, flag::HOLDS_SYMBOL) => Visit::Done(value),
            Structure::Pair(left, right) => Visit::Parts(left, right),
            _ => Visit::Done(Value::ZERO),
        };
        self.derive(values, value, Derivation::Message, visit, |values, _, left, right| {
            values.pair(left, right)
        })
    }

    /// A rebuild that cannot fail, and that remembers each value it opens.
    #[inline]
    fn derive(
        &mut self,
        values: &mut Values,
        root: Value,
        derivation: Derivation,
        visit: impl Fn(&mut Values, Value) -> Visit,
        join: impl Fn(&mut Values, Value, Value, Value) -> Value,
    ) -> Result<Value, Interrupt> {
        let known = self.derived.entry(derivation).or_default();
        let visit = |known: &mut Derived, values: &mut Values, value| {
            Ok(match visit(values, value) {
                done @ Visit::Done(_) => done,
                parts => known.get(&value).map_or(parts, |&known| Visit::Done(known)),
            })
        };
        rebuild(&mut self.open, known, values, root, visit, |known, values, value, first, second| {
            let joined = join(values, value, first, second);
            remember(known, values, value, joined)
        })
    }
}

fn input_at(zeros: &[bool], values: &mut Values, path: PathId) -> Value {
    if zeros.get(path.index()) == Some(&true) { Value::ZERO } else { values.input(path) }
}

fn remember(known: &mut Derived, values: &mut Values, value: Value, derived: Value) -> Value {
    values.fuel.charge(price::TABLE_ENTRY);
    known.insert(value, derived);
    derived
}

/// Rebuilds a value from the bottom up. Values can be as deep as they are many, so the stack is ours.
#[inline]
fn rebuild<C>(
    open: &mut Vec<Open>,
    context: &mut C,
    values: &mut Values,
    root: Value,
    visit: impl Fn(&mut C, &mut Values, Value) -> Result<Visit, Interrupt>,
    join: impl Fn(&mut C, &mut Values, Value, Value, Value) -> Value,
) -> Result<Value, Interrupt> {
    open.clear();
    let mut value = root;
    loop {
        let mut done = match visit(context, values, value)? {
            Visit::Done(done) => done,
            Visit::Parts(first, second) => {
                values.fuel.spend(price::VISIT)?;
                open.push(Open::First { value, second });
                value = first;
                continue;
            }
        };
        value = loop {
            match open.pop() {
                None => return Ok(done),
                Some(Open::First { value, second }) => {
                    open.push(Open::Second { value, first: done });
                    break second;
                }
                Some(Open::Second { value, first }) => done = join(context, values, value, first, done),
            }
        };
    }
}

/// Merges two results under the tag of the choice whose sides gave them.
fn merge_as(values: &mut Values, choice: Value, zero: Value, pair: Value) -> Value {
    let Structure::Either(tag, ..) = values.structure(choice) else {
        unreachable!("only choices are opened")
    };
    merge(values, tag, zero, pair)
}
