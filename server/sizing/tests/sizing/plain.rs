//! The compiler's sizing rules, written as directly as possible: trees, recursion and no memory.

use std::collections::BTreeSet;
use std::rc::Rc;

use telomare_base::Verdict;
use telomare_term::Step::{self, Left, Right};
use telomare_term::core::{Core, Node, NodeId};

use self::Shape::*;

/// A run this long is given up, well before any site reaches its budget.
const STEP_LIMIT: usize = 60_000;

type Path = Vec<Step>;
type Tag = Option<Path>;
type Value = Rc<Shape>;
type Run<T = Value> = Result<T, Stop>;
/// Paths, each with whether it is a pair.
type Facts = BTreeSet<(Path, bool)>;

#[derive(PartialEq)]
enum Shape {
    Zero,
    Pair(Value, Value),
    Code(NodeId),
    Abort,
    In(Path),
    Any,
    Switch(Value, Value, Value),
    Opaque,
    Poison,
    Either(Tag, Value, Value),
    Aborted(Value),
    Pass,
    Test(Value, usize),
    Rec(usize, u32, Value),
}

enum Stop {
    Crash,
    TooLong,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Program,
    Validator,
    Sizing,
}

struct Plain<'a> {
    core: &'a Core,
    mode: Mode,
    facts: Facts,
    caps: Vec<Option<u32>>,
    steps: usize,
}

/// The verdict, the site that it names and the caps, unless the run is too long.
pub fn size(core: &Core) -> Option<(Verdict, Option<usize>, Vec<Option<u32>>)> {
    let caps = vec![None; core.site_count];
    let mut plain = Plain { core, mode: Mode::Program, facts: Facts::new(), caps, steps: 0 };
    match plain.run() {
        Ok((verdict, site)) => Some((verdict, site, plain.caps)),
        Err(Stop::Crash) => Some((Verdict::ReferenceCrash, None, plain.caps)),
        Err(Stop::TooLong) => None,
    }
}

impl Plain<'_> {
    fn run(&mut self) -> Run<(Verdict, Option<usize>)> {
        let program = self.eval(self.core.root(), &zero())?;
        self.app(&program, In(Vec::new()).into())?;
        self.mode = Mode::Sizing;
        let program = self.eval(self.core.root(), &zero())?;
        let result = self.app(&program, self.input(Vec::new()))?;
        let mut messages = Vec::new();
        self.messages(&result, &mut messages)?;
        let site =
            |wanted| messages.iter().find(|message| message.0 == Some(wanted)).map(|message| message.1);
        if messages.iter().any(|message| matches!(message, (Some(2), Some(0)) | (Some(0 | 3), None))) {
            return Err(Stop::Crash);
        }
        Ok(match (site(3), site(0)) {
            (Some(site), _) => (Verdict::UnboundedInput, site),
            (_, Some(site)) => (Verdict::OverBudget, site),
            _ => (Verdict::Ok, None),
        })
    }

    fn messages(&mut self, value: &Value, all: &mut Vec<(Option<usize>, Option<usize>)>) -> Run<()> {
        self.step()?;
        match &**value {
            Pair(a, b) | Either(_, a, b) => {
                return self.messages(a, all).and_then(|()| self.messages(b, all));
            }
            Rec(_, _, saved) => return self.messages(saved, all),
            Aborted(message) => {
                all.extend(parts(message).map(|(kind, detail)| (numeral(kind), numeral(detail))).ok())
            }
            _ => {}
        }
        Ok(())
    }

    fn input(&self, path: Path) -> Value {
        if self.facts.iter().any(|(fact, is_pair)| *is_pair && fact.starts_with(&path)) {
            return pair(
                self.input([&path[..], &[Left]].concat()),
                self.input([&path[..], &[Right]].concat()),
            );
        }
        self.unknown(path)
    }

    fn unknown(&self, path: Path) -> Value {
        if self.mode == Mode::Sizing && self.facts.contains(&(path.clone(), false)) {
            zero()
        } else {
            In(path).into()
        }
    }

    fn step(&mut self) -> Run<()> {
        self.steps += 1;
        if self.steps > STEP_LIMIT { Err(Stop::TooLong) } else { Ok(()) }
    }

    fn fault(&self) -> Run {
        if self.mode == Mode::Validator { Ok(Poison.into()) } else { Err(Stop::Crash) }
    }

    fn eval(&mut self, node: NodeId, env: &Value) -> Run {
        match self.core[node] {
            Node::Number(n) => Ok(number(n as usize)),
            Node::Pair(left, right) => Ok(pair(self.eval(left, env)?, self.eval(right, env)?)),
            Node::Env => Ok(env.clone()),
            Node::Var(slot) => self.var(env, slot),
            Node::Left(value) => self.eval(value, env).and_then(|value| self.project(&value, Left)),
            Node::Right(value) => self.eval(value, env).and_then(|value| self.project(&value, Right)),
            Node::Call(value) => self.eval(value, env).and_then(|value| self.call(&value)),
            Node::Iterate(count) => (0..count).try_fold(env.clone(), |value, _| self.call(&value)),
            Node::Code(body) => Ok(Code(body).into()),
            Node::Abort => Ok(Abort.into()),
            Node::Define(_, value) => self.eval(value, env),
            Node::App { function, argument } => {
                let (argument, function) = (self.eval(argument, env)?, self.eval(function, env)?);
                self.app(&function, argument)
            }
            Node::If { condition, then, otherwise } => {
                let condition = self.eval(condition, env)?;
                let (no, yes) = (self.eval(otherwise, env)?, self.eval(then, env)?);
                match (self.mode, &*condition) {
                    (Mode::Sizing, _) => {
                        self.branch(&condition, |_, _, side| Ok(if side { &yes } else { &no }.clone()))
                    }
                    (_, Zero) => Ok(no),
                    (_, Pair(..)) => Ok(yes),
                    (_, Code(_) | Abort | Poison) => self.fault(),
                    (Mode::Program, _) => Ok(Any.into()),
                    (Mode::Validator, _) => Ok(Switch(condition, no, yes).into()),
                }
            }
            Node::Check { validator, value } => {
                let (validator, value) = (self.eval(validator, env)?, self.eval(value, env)?);
                self.check(&validator, value)
            }
            Node::Unsized(_) if self.mode != Mode::Sizing => Ok(Any.into()),
            Node::Unsized(site) => {
                let (last, rest) = parts((0..4).try_fold(env, |env, _| Ok(parts(env)?.1))?)?;
                let (step, rest) = parts(rest)?;
                let (code, captured) = parts(parts(rest)?.0)?;
                let test = pair(Test(code.clone(), site.index()).into(), captured.clone());
                let frame = pair(last.clone(), pair(step.clone(), pair(test, zero())));
                let closure = pair(Rec(site.index(), 1, zero()).into(), frame);
                Ok(pair(zero(), pair(zero(), pair(zero(), pair(closure, zero())))))
            }
        }
    }

    fn check(&mut self, validator: &Value, value: Value) -> Run {
        if self.mode == Mode::Validator {
            return self.fault();
        }
        if self.mode == Mode::Sizing {
            let verdict = self.app(validator, value.clone())?;
            let function = self.abort(&verdict)?;
            return self.apply(&function, &value);
        }
        self.mode = Mode::Validator;
        let verdict = self.app(validator, value.clone())?;
        self.mode = Mode::Program;
        let facts = match &*verdict {
            Zero | Pair(..) | Opaque => None,
            Switch(..) => self.need(&verdict, Some(false))?,
            _ => return Err(Stop::Crash),
        };
        self.facts.extend(facts.into_iter().flatten());
        Ok(value)
    }

    fn need(&mut self, value: &Value, wants_pair: Option<bool>) -> Run<Option<Facts>> {
        self.step()?;
        Ok(match &**value {
            Zero => (wants_pair != Some(true)).then(Facts::new),
            Pair(..) => (wants_pair != Some(false)).then(Facts::new),
            In(path) => Some(wants_pair.map(|is_pair| (path.clone(), is_pair)).into_iter().collect()),
            Poison => return Err(Stop::Crash),
            Switch(condition, no, yes) => {
                let (arms, wants_pair) = match (self.need(no, wants_pair)?, self.need(yes, wants_pair)?) {
                    (None, None) => return Ok(None),
                    (Some(no), None) => (no, Some(false)),
                    (None, Some(yes)) => (yes, Some(true)),
                    (Some(no), Some(yes)) => (&no | &yes, None),
                };
                self.need(condition, wants_pair)?.map(|facts| &facts | &arms)
            }
            _ => None,
        })
    }

    fn project(&mut self, value: &Value, step: Step) -> Run {
        self.step()?;
        match &**value {
            Zero | Any | Opaque | Poison | Aborted(_) => Ok(value.clone()),
            Pair(left, right) => Ok(if step == Left { left } else { right }.clone()),
            In(path) => Ok(self.unknown([&path[..], &[step]].concat())),
            Switch(..) => Ok(Opaque.into()),
            Either(tag, a, b) => Ok(merge(tag, self.project(a, step)?, self.project(b, step)?)),
            _ => self.fault(),
        }
    }

    fn var(&mut self, env: &Value, slot: u32) -> Run {
        let rest = (0..slot).try_fold(env.clone(), |rest, _| self.project(&rest, Right))?;
        self.project(&rest, Left)
    }

    fn app(&mut self, closure: &Value, argument: Value) -> Run {
        let (code, captured) = (self.project(closure, Left)?, self.project(closure, Right)?);
        self.apply(&code, &pair(argument, captured))
    }

    fn app_var(&mut self, env: &Value, slot: u32) -> Run {
        let (argument, function) = (self.var(env, 0)?, self.var(env, slot)?);
        self.app(&function, argument)
    }

    fn call(&mut self, value: &Value) -> Run {
        match &**value {
            Pair(function, env) => self.apply(function, env),
            Either(tag, a, b) => Ok(merge(tag, self.call(a)?, self.call(b)?)),
            Any | Switch(..) | Opaque | Aborted(_) => self.apply(value, value),
            _ => self.fault(),
        }
    }

    fn apply(&mut self, function: &Value, env: &Value) -> Run {
        self.step()?;
        match &**function {
            Code(body) => self.eval(*body, env),
            Any if self.mode == Mode::Program => Ok(function.clone()),
            Switch(..) | Opaque => Ok(Opaque.into()),
            Aborted(_) => Ok(function.clone()),
            Pass => Ok(env.clone()),
            Abort if self.mode == Mode::Sizing => self.abort(env),
            Either(tag, a, b) => {
                let (for_a, for_b) = (self.filter(env, tag, false)?, self.filter(env, tag, true)?);
                Ok(merge(tag, self.apply(a, &for_a)?, self.apply(b, &for_b)?))
            }
            Test(code, site) => {
                let value = self.apply(code, env)?;
                let is_bounded =
                    |facts: &Facts, path| facts.iter().any(|fact| !fact.1 && fact.0.starts_with(path));
                let leaves = self.leaves(&value)?;
                let rejection = leaves.iter().find_map(|leaf| match &**leaf {
                    In(path) if !is_bounded(&self.facts, path) => {
                        Some(Aborted(pair(number(3), number(*site))).into())
                    }
                    Aborted(message) if parts(message).is_ok_and(|(kind, _)| numeral(kind) == Some(3)) => {
                        Some(leaf.clone())
                    }
                    _ => None,
                });
                Ok(rejection.unwrap_or(value))
            }
            Rec(site, level, saved) => {
                let condition = self.app_var(env, 3)?;
                self.branch(&condition, |plain, tag, goes_on| {
                    let env = plain.filter(env, tag, goes_on)?;
                    if !goes_on {
                        plain.caps[*site] = plain.caps[*site].max(Some(*level));
                        return plain.app_var(&env, 1);
                    }
                    let saved = if *level == 1 { plain.project(&env, Right)? } else { saved.clone() };
                    let (argument, step) = (plain.var(&env, 0)?, plain.var(&env, 2)?);
                    let step = plain.app(&step, pair(Rec(*site, level + 1, saved.clone()).into(), saved))?;
                    plain.app(&step, argument)
                })
            }
            _ => self.fault(),
        }
    }

    fn abort(&mut self, verdict: &Value) -> Run {
        self.step()?;
        Ok(match &**verdict {
            Aborted(_) => verdict.clone(),
            Either(tag, a, b) => merge(tag, self.abort(a)?, self.abort(b)?),
            Zero => Pass.into(),
            In(_) => Aborted(number(3)).into(),
            Pair(..) => Aborted(self.pairs_only(verdict)?).into(),
            _ => return Err(Stop::Crash),
        })
    }

    fn pairs_only(&mut self, value: &Value) -> Run {
        self.step()?;
        let Pair(left, right) = &**value else { return Ok(zero()) };
        Ok(pair(self.pairs_only(left)?, self.pairs_only(right)?))
    }

    fn filter(&mut self, value: &Value, tag: &Tag, is_pair: bool) -> Run {
        self.step()?;
        let Some(path) = tag else { return Ok(value.clone()) };
        let mut inside = |part| self.filter(part, tag, is_pair);
        Ok(match &**value {
            Either(Some(other), a, _) if !is_pair && other.starts_with(path) => inside(a)?,
            Either(Some(other), _, b) if is_pair && path.starts_with(other) => inside(b)?,
            Either(other, a, b) => Either(other.clone(), inside(a)?, inside(b)?).into(),
            Pair(a, b) => pair(inside(a)?, inside(b)?),
            Rec(site, level, saved) => Rec(*site, *level, inside(saved)?).into(),
            _ => value.clone(),
        })
    }

    /// Each arm gets the tag if both run.
    fn branch(&mut self, condition: &Value, arm: impl Fn(&mut Self, &Tag, bool) -> Run) -> Run {
        let leaves = self.leaves(condition)?;
        let any = |test: fn(&Shape) -> bool| leaves.iter().any(|leaf| test(leaf));
        if any(|leaf| !matches!(leaf, Zero | Pair(..) | In(_) | Aborted(_))) {
            return Err(Stop::Crash);
        }
        let tag = match &**condition {
            In(path) => Some(path.clone()),
            Either(tag, ..) => tag.clone(),
            _ => None,
        };
        let result =
            match (any(|leaf| matches!(leaf, Zero | In(_))), any(|leaf| matches!(leaf, Pair(..) | In(_)))) {
                (true, true) => Some(merge(&tag, arm(self, &tag, false)?, arm(self, &tag, true)?)),
                (false, false) => None,
                (_, is_pair) => Some(arm(self, &None, is_pair)?),
            };
        Ok(merge_some(&None, aborts(condition), result).expect("a value has a leaf"))
    }

    fn leaves(&mut self, value: &Value) -> Run<Vec<Value>> {
        self.step()?;
        let Either(_, a, b) = &**value else { return Ok(vec![value.clone()]) };
        Ok([self.leaves(a)?, self.leaves(b)?].concat())
    }
}

fn aborts(value: &Value) -> Option<Value> {
    match &**value {
        Aborted(_) => Some(value.clone()),
        Either(tag, a, b) => merge_some(tag, aborts(a), aborts(b)),
        _ => None,
    }
}

fn merge_some(tag: &Tag, a: Option<Value>, b: Option<Value>) -> Option<Value> {
    a.into_iter().chain(b).reduce(|a, b| merge(tag, a, b))
}

fn merge(tag: &Tag, a: Value, b: Value) -> Value {
    let identity = |value: &Value| if let Test(code, _) = &**value { code.clone() } else { value.clone() };
    match (&*a, &*b) {
        (Rec(..), Rec(..)) => a,
        (Zero | Aborted(_) | Code(_) | Test(..) | Pass | Abort, _) if identity(&a) == identity(&b) => a,
        _ => Either(tag.clone(), a, b).into(),
    }
}

fn parts(value: &Value) -> Run<(&Value, &Value)> {
    if let Pair(left, right) = &**value { Ok((left, right)) } else { Err(Stop::Crash) }
}

fn numeral(value: &Value) -> Option<usize> {
    match &**value {
        Zero => Some(0),
        Pair(less, end) if **end == Zero => Some(numeral(less)? + 1),
        _ => None,
    }
}

fn number(n: usize) -> Value {
    (0..n).fold(zero(), |less, _| pair(less, zero()))
}

fn pair(left: Value, right: Value) -> Value {
    Pair(left, right).into()
}

fn zero() -> Value {
    Zero.into()
}
