//! The evaluator that both passes share. It knows pairs and code; a [`Pass`] says what the rest means.

mod stack;

use telomare_base::{Cancel, Cancelled};
use telomare_term::Step;
use telomare_term::core::{NodeId, SiteId};

pub use self::stack::{Continuation, Stack};
use crate::bytecode::{BodyId, Bytecode, Instruction};
use crate::fuel::{Fuel, Interrupt, price};
use crate::tags::Side;
use crate::value::{Structure, Value, Values};
use crate::{ChainId, Chains};

/// The rules of one pass. None of them recurses: one that needs a call pushes a frame and returns
/// the call as a demand.
pub trait Pass<'w, 'c: 'w> {
    /// What the pass does with the result of a demand that it asked for.
    type Pending: Copy;

    fn evaluator(&mut self) -> &mut Evaluator<'w, 'c, Self::Pending>;
    /// Projects a value that is no pair.
    fn project(&mut self, value: Value, step: Step) -> Result<Value, Interrupt>;
    /// Calls a value that is no pair.
    fn call(&mut self, value: Value) -> Result<Demand, Interrupt>;
    /// Applies a function that is no code.
    fn apply(&mut self, function: Value, env: Value) -> Result<Demand, Interrupt>;
    fn resume(&mut self, pending: Self::Pending, result: Value) -> Result<Demand, Interrupt>;
    /// Whether the arm for this side of the condition need not run.
    fn skips_arm(&self, condition: Value, side: Side) -> bool;
    fn choose(&mut self, condition: Value, otherwise: Value, then: Value) -> Result<Value, Interrupt>;
    fn check(&mut self, node: NodeId, validator: Value, value: Value) -> Result<Demand, Interrupt>;
    fn open_site(&mut self, site: SiteId, env: Value) -> Result<Value, Interrupt>;

    /// The name under which the function's calls are remembered.
    fn memo_key(&self, function: Value) -> Value {
        function
    }

    fn values<'s>(&'s mut self) -> &'s mut Values
    where
        'w: 's,
        'c: 's,
    {
        &mut self.evaluator().space.values
    }

    #[inline]
    fn part(&mut self, value: Value, step: Step) -> Result<Value, Interrupt> {
        match self.values().structure(value) {
            Structure::Pair(left, right) => Ok(self.values().part(left, right, step)),
            _ => self.project(value, step),
        }
    }

    #[inline]
    fn var(&mut self, env: Value, slot: u32) -> Result<Value, Interrupt> {
        let (mut rest, remaining) = self.values().skip(env, slot);
        for _ in 0..remaining {
            self.values().fuel.charge(price::STEP);
            rest = self.part(rest, Step::Right)?;
        }
        self.part(rest, Step::Left)
    }

    /// Applies a closure to an argument.
    #[inline]
    fn app(&mut self, closure: Value, argument: Value) -> Result<Demand, Interrupt> {
        let (code, captured) = (self.part(closure, Step::Left)?, self.part(closure, Step::Right)?);
        Ok(Demand::Apply(code, self.values().pair(argument, captured)))
    }
}

#[derive(Clone, Copy)]
pub enum Demand {
    /// Runs ops from this one, in an environment.
    Run(u32, Value),
    /// Applies the left of a value to its right.
    Call(Value),
    /// Applies a function to an environment.
    Apply(Value, Value),
    Return(Value),
}

/// What outlives one pass.
pub struct Tables<'c> {
    pub code: &'c Bytecode,
    pub values: Values,
    pub chains: Chains,
    trims_closures: bool,
}

pub struct Evaluator<'w, 'c, Pending> {
    pub space: &'w mut Tables<'c>,
    pub stack: Stack<Pending>,
    operands: Vec<Value>,
    /// The op that runs, or that ran last.
    at: u32,
}

impl<'c> Tables<'c> {
    pub fn new(code: &'c Bytecode, cancel: &Cancel) -> Self {
        Self { code, values: Values::new(Fuel::new(cancel)), chains: Chains::default(), trims_closures: true }
    }

    /// Runs a pass with trimmed closures, and again with whole ones if it asks for them.
    pub fn attempt(
        &mut self,
        mut pass: impl FnMut(&mut Self) -> Result<(), Interrupt>,
    ) -> Result<(), Cancelled> {
        for trims_closures in [true, false] {
            self.trims_closures = trims_closures;
            self.values.reset(self.code.bodies.len());
            match pass(self) {
                Err(Interrupt::NeedsWholeClosures) => {}
                Err(Interrupt::Cancelled) => return Err(Cancelled),
                _ => break,
            }
        }
        Ok(())
    }
}

impl<'w, 'c, Pending: Copy> Evaluator<'w, 'c, Pending> {
    pub fn new(space: &'w mut Tables<'c>) -> Self {
        Self { stack: Stack::new(space.code.ops.len()), space, operands: Vec::new(), at: 0 }
    }

    /// The calls that are open.
    pub fn calls(&mut self) -> ChainId {
        self.stack.chain(self.space.code, &mut self.space.chains)
    }

    /// The calls that are open, and then the node that runs if it is none of them.
    pub fn position(&mut self) -> ChainId {
        let calls = self.calls();
        match self.space.code.ops[self.at as usize] {
            Instruction::Project(_) | Instruction::If | Instruction::Var(_) => {
                self.space.chains.extend(calls, self.space.code.nodes[self.at as usize])
            }
            _ => calls,
        }
    }

    /// Gives the remembered result of a call, or else arranges to remember the coming one.
    #[inline]
    pub fn recall(&mut self, function: Value, env: Value) -> Option<Value> {
        let result = self.space.values.result(function, env);
        if result.is_none() {
            self.stack.push(Continuation::Remember { function, env });
        }
        result
    }

    pub fn enter(&self, body: BodyId, env: Value) -> Demand {
        Demand::Run(self.space.code.bodies[body.index()].start, env)
    }

    #[inline]
    fn pop(&mut self) -> Value {
        self.operands.pop().expect("compiled code pushes its operands")
    }
}

/// Applies the program to its input.
pub fn run<'w, 'c: 'w, P: Pass<'w, 'c>>(pass: &mut P, input: Value) -> Result<Value, Interrupt> {
    pass.evaluator().stack.push(Continuation::ApplyTo(input));
    let mut demand = Demand::Run(0, Value::ZERO);
    loop {
        demand = match demand {
            Demand::Run(start, env) => execute(pass, start, env)?,
            Demand::Call(value) => match pass.values().structure(value) {
                Structure::Pair(..) => {
                    Demand::Apply(pass.part(value, Step::Left)?, pass.part(value, Step::Right)?)
                }
                _ => {
                    pass.values().fuel.spend(price::CALL)?;
                    pass.call(value)?
                }
            },
            Demand::Apply(function, env) => apply(pass, function, env)?,
            Demand::Return(value) => {
                let evaluator = pass.evaluator();
                match evaluator.stack.pop() {
                    None => return Ok(value),
                    Some(Continuation::Resume { next, env }) => {
                        evaluator.operands.push(value);
                        Demand::Run(next, env)
                    }
                    Some(Continuation::Remember { function, env }) => {
                        if !evaluator.stack.had_effect() {
                            evaluator.space.values.remember_result(function, env, value);
                        }
                        demand
                    }
                    Some(Continuation::Iterate(0)) => demand,
                    Some(Continuation::Iterate(count)) => {
                        evaluator.stack.push(Continuation::Iterate(count - 1));
                        Demand::Call(value)
                    }
                    Some(Continuation::ApplyTo(argument)) => pass.app(value, argument)?,
                    Some(Continuation::Pass(pending)) => pass.resume(pending, value)?,
                }
            }
        };
    }
}

#[inline]
fn apply<'w, 'c: 'w, P: Pass<'w, 'c>>(
    pass: &mut P,
    function: Value,
    env: Value,
) -> Result<Demand, Interrupt> {
    pass.values().fuel.spend(price::CALL)?;
    let Structure::Code(body) = pass.values().structure(function) else { return pass.apply(function, env) };
    let key = pass.memo_key(function);
    let evaluator = pass.evaluator();
    if evaluator.space.code.bodies[body.index()].makes_calls
        && let Some(result) = evaluator.recall(key, env)
    {
        return Ok(Demand::Return(result));
    }
    Ok(evaluator.enter(body, env))
}

/// Runs ops until one calls or returns.
#[inline]
fn execute<'w, 'c: 'w, P: Pass<'w, 'c>>(
    pass: &mut P,
    mut next: u32,
    mut env: Value,
) -> Result<Demand, Interrupt> {
    let code = pass.evaluator().space.code;
    loop {
        let (op, evaluator) = (code.ops[next as usize], pass.evaluator());
        evaluator.at = next;
        evaluator.space.values.fuel.spend(price::STEP)?;
        next += 1;
        let result = match op {
            // No run could count a larger number down.
            Instruction::Number(number) => Value::number(number).ok_or(Interrupt::OutOfFuel)?,
            Instruction::Env => env,
            Instruction::Abort => evaluator.space.values.intern(Structure::Abort),
            Instruction::Var(slot) => pass.var(env, slot)?,
            Instruction::Unsized(site) => pass.open_site(site, env)?,
            Instruction::Pair => {
                let (right, left) = (evaluator.pop(), evaluator.pop());
                evaluator.space.values.pair(left, right)
            }
            Instruction::Project(step) => {
                let value = evaluator.pop();
                pass.part(value, step)?
            }
            Instruction::Code(body) => {
                next = code.bodies[body.index()].end;
                Value::code(body)
            }
            Instruction::Closure(id) => {
                let (body, space) = (&code.bodies[id.index()], &mut *evaluator.space);
                next = body.end;
                let slots = body.captures.as_deref().filter(|_| space.trims_closures);
                let captured = slots.map_or(env, |slots| space.values.trim(env, slots));
                space.values.pair(Value::code(id), captured)
            }
            Instruction::Bind => {
                let value = evaluator.pop();
                let inner = evaluator.space.values.pair(value, env);
                std::mem::replace(&mut env, inner)
            }
            Instruction::Unbind => {
                let result = evaluator.pop();
                env = evaluator.pop();
                result
            }
            Instruction::Otherwise(end) | Instruction::Then(end) => {
                let (side, depth) =
                    if let Instruction::Then(_) = op { (Side::Pair, 2) } else { (Side::Zero, 1) };
                let condition = evaluator.operands[evaluator.operands.len() - depth];
                if !pass.skips_arm(condition, side) {
                    continue;
                }
                next = end;
                Value::ZERO
            }
            Instruction::If => {
                let (then, otherwise, condition) = (evaluator.pop(), evaluator.pop(), evaluator.pop());
                pass.choose(condition, otherwise, then)?
            }
            Instruction::Return => return Ok(Demand::Return(evaluator.pop())),
            Instruction::Call => {
                evaluator.stack.push(Continuation::Resume { next, env });
                return Ok(Demand::Call(evaluator.pop()));
            }
            Instruction::Iterate(count) => {
                evaluator.stack.push(Continuation::Resume { next, env });
                evaluator.stack.push(Continuation::Iterate(count));
                return Ok(Demand::Return(env));
            }
            Instruction::App => {
                evaluator.stack.push(Continuation::Resume { next, env });
                let (closure, argument) = (evaluator.pop(), evaluator.pop());
                return pass.app(closure, argument);
            }
            Instruction::Check => {
                evaluator.stack.push(Continuation::Resume { next, env });
                let (value, validator) = (evaluator.pop(), evaluator.pop());
                return pass.check(code.nodes[next as usize - 1], validator, value);
            }
        };
        pass.evaluator().operands.push(result);
    }
}
