//! The evaluator that both passes share. It knows pairs and code; a [`Pass`] says what the rest means.

mod stack;

use telomare_base::{Cancel, Cancelled};
use telomare_term::Step;
use telomare_term::core::{NodeId, SiteId};

pub use self::stack::{Frame, Stack};
use crate::bytecode::{BodyId, Bytecode, Op};
use crate::fuel::{Fuel, Stop, price};
use crate::tags::Side;
use crate::value::{Shape, Value, Values};
use crate::{ChainId, Chains};

/// The rules of one pass. None of them recurses: one that needs a call pushes a frame and returns
/// the call as a task.
pub trait Pass<'w, 'c: 'w> {
    /// What the pass does with the result of a task that it asked for.
    type Pending: Copy;

    fn machine(&mut self) -> &mut Machine<'w, 'c, Self::Pending>;
    /// Projects a value that is no pair.
    fn project(&mut self, value: Value, step: Step) -> Result<Value, Stop>;
    /// Calls a value that is no pair.
    fn call(&mut self, value: Value) -> Result<Task, Stop>;
    /// Applies a function that is no code.
    fn apply(&mut self, function: Value, env: Value) -> Result<Task, Stop>;
    fn resume(&mut self, pending: Self::Pending, result: Value) -> Result<Task, Stop>;
    /// Whether the arm for this side of the condition need not run.
    fn skips_arm(&self, condition: Value, side: Side) -> bool;
    fn choose(&mut self, condition: Value, otherwise: Value, then: Value) -> Result<Value, Stop>;
    fn check(&mut self, node: NodeId, validator: Value, value: Value) -> Result<Task, Stop>;
    fn open_site(&mut self, site: SiteId, env: Value) -> Result<Value, Stop>;

    /// The name under which the function's calls are remembered.
    fn memo_key(&self, function: Value) -> Value {
        function
    }

    fn values<'s>(&'s mut self) -> &'s mut Values
    where
        'w: 's,
        'c: 's,
    {
        &mut self.machine().space.values
    }

    #[inline]
    fn part(&mut self, value: Value, step: Step) -> Result<Value, Stop> {
        match self.values().shape(value) {
            Shape::Pair(left, right) => Ok(self.values().part(left, right, step)),
            _ => self.project(value, step),
        }
    }

    #[inline]
    fn var(&mut self, env: Value, slot: u32) -> Result<Value, Stop> {
        let (mut rest, remaining) = self.values().skip(env, slot);
        for _ in 0..remaining {
            self.values().fuel.charge(price::STEP);
            rest = self.part(rest, Step::Right)?;
        }
        self.part(rest, Step::Left)
    }

    /// Applies a closure to an argument.
    #[inline]
    fn app(&mut self, closure: Value, argument: Value) -> Result<Task, Stop> {
        let (code, captured) = (self.part(closure, Step::Left)?, self.part(closure, Step::Right)?);
        Ok(Task::Apply(code, self.values().pair(argument, captured)))
    }
}

#[derive(Clone, Copy)]
pub enum Task {
    /// Runs ops from this one, in an environment.
    Run(u32, Value),
    /// Applies the left of a value to its right.
    Call(Value),
    /// Applies a function to an environment.
    Apply(Value, Value),
    Return(Value),
}

/// What outlives one pass.
pub struct Workspace<'c> {
    pub code: &'c Bytecode,
    pub values: Values,
    pub chains: Chains,
    trims_closures: bool,
}

pub struct Machine<'w, 'c, Pending> {
    pub space: &'w mut Workspace<'c>,
    pub stack: Stack<Pending>,
    operands: Vec<Value>,
    /// The op that runs, or that ran last.
    at: u32,
}

impl<'c> Workspace<'c> {
    pub fn new(code: &'c Bytecode, cancel: &Cancel) -> Self {
        Self { code, values: Values::new(Fuel::new(cancel)), chains: Chains::default(), trims_closures: true }
    }

    /// Runs a pass with trimmed closures, and again with whole ones if it asks for them.
    pub fn attempt(&mut self, mut pass: impl FnMut(&mut Self) -> Result<(), Stop>) -> Result<(), Cancelled> {
        for trims_closures in [true, false] {
            self.trims_closures = trims_closures;
            self.values.reset(self.code.bodies.len());
            match pass(self) {
                Err(Stop::NeedsWholeClosures) => {}
                Err(Stop::Cancelled) => return Err(Cancelled),
                _ => break,
            }
        }
        Ok(())
    }
}

impl<'w, 'c, Pending: Copy> Machine<'w, 'c, Pending> {
    pub fn new(space: &'w mut Workspace<'c>) -> Self {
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
            Op::Project(_) | Op::If | Op::Var(_) => {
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
            self.stack.push(Frame::Remember { function, env });
        }
        result
    }

    pub fn enter(&self, body: BodyId, env: Value) -> Task {
        Task::Run(self.space.code.bodies[body.index()].start, env)
    }

    #[inline]
    fn pop(&mut self) -> Value {
        self.operands.pop().expect("compiled code pushes its operands")
    }
}

/// Applies the program to its input.
pub fn run<'w, 'c: 'w, P: Pass<'w, 'c>>(pass: &mut P, input: Value) -> Result<Value, Stop> {
    pass.machine().stack.push(Frame::ApplyTo(input));
    let mut task = Task::Run(0, Value::ZERO);
    loop {
        task = match task {
            Task::Run(start, env) => execute(pass, start, env)?,
            Task::Call(value) => match pass.values().shape(value) {
                Shape::Pair(..) => Task::Apply(pass.part(value, Step::Left)?, pass.part(value, Step::Right)?),
                _ => {
                    pass.values().fuel.spend(price::CALL)?;
                    pass.call(value)?
                }
            },
            Task::Apply(function, env) => apply(pass, function, env)?,
            Task::Return(value) => {
                let machine = pass.machine();
                match machine.stack.pop() {
                    None => return Ok(value),
                    Some(Frame::Resume { next, env }) => {
                        machine.operands.push(value);
                        Task::Run(next, env)
                    }
                    Some(Frame::Remember { function, env }) => {
                        if !machine.stack.had_effect() {
                            machine.space.values.remember_result(function, env, value);
                        }
                        task
                    }
                    Some(Frame::Iterate(0)) => task,
                    Some(Frame::Iterate(count)) => {
                        machine.stack.push(Frame::Iterate(count - 1));
                        Task::Call(value)
                    }
                    Some(Frame::ApplyTo(argument)) => pass.app(value, argument)?,
                    Some(Frame::Pass(pending)) => pass.resume(pending, value)?,
                }
            }
        };
    }
}

#[inline]
fn apply<'w, 'c: 'w, P: Pass<'w, 'c>>(pass: &mut P, function: Value, env: Value) -> Result<Task, Stop> {
    pass.values().fuel.spend(price::CALL)?;
    let Shape::Code(body) = pass.values().shape(function) else { return pass.apply(function, env) };
    let key = pass.memo_key(function);
    let machine = pass.machine();
    if machine.space.code.bodies[body.index()].makes_calls
        && let Some(result) = machine.recall(key, env)
    {
        return Ok(Task::Return(result));
    }
    Ok(machine.enter(body, env))
}

/// Runs ops until one calls or returns.
#[inline]
fn execute<'w, 'c: 'w, P: Pass<'w, 'c>>(pass: &mut P, mut next: u32, mut env: Value) -> Result<Task, Stop> {
    let code = pass.machine().space.code;
    loop {
        let (op, machine) = (code.ops[next as usize], pass.machine());
        machine.at = next;
        machine.space.values.fuel.spend(price::STEP)?;
        next += 1;
        let result = match op {
            // No run could count a larger number down.
            Op::Number(number) => Value::number(number).ok_or(Stop::OutOfFuel)?,
            Op::Env => env,
            Op::Abort => machine.space.values.intern(Shape::Abort),
            Op::Var(slot) => pass.var(env, slot)?,
            Op::Unsized(site) => pass.open_site(site, env)?,
            Op::Pair => {
                let (right, left) = (machine.pop(), machine.pop());
                machine.space.values.pair(left, right)
            }
            Op::Project(step) => {
                let value = machine.pop();
                pass.part(value, step)?
            }
            Op::Code(body) => {
                next = code.bodies[body.index()].end;
                Value::code(body)
            }
            Op::Closure(id) => {
                let (body, space) = (&code.bodies[id.index()], &mut *machine.space);
                next = body.end;
                let slots = body.captures.as_deref().filter(|_| space.trims_closures);
                let captured = slots.map_or(env, |slots| space.values.trim(env, slots));
                space.values.pair(Value::code(id), captured)
            }
            Op::Bind => {
                let value = machine.pop();
                let inner = machine.space.values.pair(value, env);
                std::mem::replace(&mut env, inner)
            }
            Op::Unbind => {
                let result = machine.pop();
                env = machine.pop();
                result
            }
            Op::Otherwise(end) | Op::Then(end) => {
                let (side, depth) = if let Op::Then(_) = op { (Side::Pair, 2) } else { (Side::Zero, 1) };
                let condition = machine.operands[machine.operands.len() - depth];
                if !pass.skips_arm(condition, side) {
                    continue;
                }
                next = end;
                Value::ZERO
            }
            Op::If => {
                let (then, otherwise, condition) = (machine.pop(), machine.pop(), machine.pop());
                pass.choose(condition, otherwise, then)?
            }
            Op::Return => return Ok(Task::Return(machine.pop())),
            Op::Call => {
                machine.stack.push(Frame::Resume { next, env });
                return Ok(Task::Call(machine.pop()));
            }
            Op::Iterate(count) => {
                machine.stack.push(Frame::Resume { next, env });
                machine.stack.push(Frame::Iterate(count));
                return Ok(Task::Return(env));
            }
            Op::App => {
                machine.stack.push(Frame::Resume { next, env });
                let (closure, argument) = (machine.pop(), machine.pop());
                return pass.app(closure, argument);
            }
            Op::Check => {
                machine.stack.push(Frame::Resume { next, env });
                let (value, validator) = (machine.pop(), machine.pop());
                return pass.check(code.nodes[next as usize - 1], validator, value);
            }
        };
        pass.machine().operands.push(result);
    }
}
