//! Walks a file's term, and runs one symbolic call of each definition that is wanted.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use telomare_base::{Cancel, Cancelled};
use telomare_term::indexed::{Indexed, Term, TermId};
use telomare_term::{Arities, Arity, DefinitionId};

use crate::Kind;
use crate::atom::{Count, Subject};
use crate::code::Code;
use crate::gauge::Gauge;
use crate::heap::{Env, Function, NodeId, Times, Value};
use crate::interpreter::{Attempt, Interpreter};
use crate::stop::{Outcome, Reason, Stop};
use crate::tally::{Live, Pending, Tally};

/// Inlining can take exponential time, so each definition has a ration of the file's fuel.
const DEFINITION_FUEL: u64 = 600_000;
const FILE_FUEL: u64 = 8_000_000;
/// The last of the file's fuel is dealt out in small rations, so that simple definitions still get some.
const RESERVE_FUEL: u64 = 2_000_000;
const RESERVE_RATION: u64 = 2000;

/// What the analysis finds for one definition.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) kinds: Vec<Kind>,
    pub(crate) call: Result<CallCost, Reason>,
}

/// The costs of a call, with its caps still open and its paths not yet closed.
#[derive(Clone, Debug)]
pub(crate) struct CallCost {
    pub(crate) tally: Tally,
    /// The pairs of the result.
    pub(crate) result: Option<Count>,
    /// By function argument: how many arguments it is called with.
    pub(crate) call_lengths: BTreeMap<u32, usize>,
}

struct Analysis<'t> {
    interpreter: Interpreter<'t>,
    fuel: u64,
}

pub(crate) fn analyse(
    term: &Indexed,
    arities: &Arities,
    wanted: impl Fn(DefinitionId) -> bool,
    cancel: &Cancel,
) -> Result<BTreeMap<DefinitionId, Finding>, Cancelled> {
    let mut findings = BTreeMap::new();
    let mut holds_wanted: Vec<bool> = Vec::with_capacity(term.terms.len());
    for node in &term.terms {
        let is_wanted = matches!(node, Term::Let { definition: Some(definition), .. } if wanted(*definition));
        holds_wanted.push(is_wanted || node.children().any(|child| holds_wanted[child.index()]));
    }
    let code = Code::new(term);
    let mut analysis = Analysis { interpreter: Interpreter::new(&code, cancel), fuel: FILE_FUEL };
    let outermost = analysis.interpreter.empty_env();
    let mut pending = Vec::from_iter((!term.terms.is_empty()).then(|| (term.root(), outermost)));
    while let Some((id, env)) = pending.pop() {
        match term[id] {
            _ if !holds_wanted[id.index()] => {}
            Term::Lambda { body, .. } => {
                let parameter = analysis.interpreter.heap.add(Value::Unknown(Subject::Enclosing(id)), 0, &[]);
                pending.push((body, analysis.interpreter.bind(env, parameter)));
            }
            // A module that is imported twice is bound twice, side by side. Only the inner copy can be
            // named, and it costs no less to evaluate.
            Term::Let { definition: Some(outer), body, .. } if matches!(term[body], Term::Let { definition: Some(inner), .. } if inner == outer) =>
            {
                pending.push((body, analysis.interpreter.bind(env, env.frame)));
            }
            Term::Let { definition, value, body, .. } => {
                let definition = definition.filter(|definition| wanted(*definition));
                let (bound, finding) =
                    analysis.binding(value, env, definition.map(|definition| arities.get(definition)));
                if let Some((definition, finding)) = definition.zip(finding) {
                    let merged = findings.remove(&definition).into_iter().fold(finding, Finding::merged);
                    findings.insert(definition, merged);
                }
                pending.extend([(body, analysis.interpreter.bind(env, bound)), (value, env)]);
            }
            _ => pending.extend(term[id].children().map(|child| (child, env))),
        }
        cancel.check()?;
    }
    Ok(findings)
}

impl Analysis<'_> {
    /// Evaluates a right side, and analyses a call of it if an arity is given.
    fn binding(&mut self, right_side: TermId, env: Env, arity: Option<Arity>) -> (NodeId, Option<Finding>) {
        let evaluated = self.attempts(|interpreter| interpreter.evaluate(right_side, env, Live::default()));
        let mut kinds = vec![Kind::Data; arity.map_or(0, |arity| arity.parameters as usize)];
        let call = arity.map(|arity| {
            let value = evaluated?;
            let result = if arity.total() == 0 { value } else { self.call(value, arity.sites, &mut kinds)? };
            Ok(self.finish(result))
        });
        let value =
            evaluated.unwrap_or_else(|reason| self.interpreter.heap.add(Value::Opaque(reason), 0, &[]));
        (value, call.map(|call| Finding { kinds, call }))
    }

    /// Each argument is taken for data until the definition applies it.
    fn call(&mut self, function: NodeId, sites: u32, kinds: &mut [Kind]) -> Result<NodeId, Reason> {
        self.attempts(|interpreter| {
            loop {
                match interpreter.call_definition(function, sites, kinds) {
                    Err(Stop::Restart(index, kind)) => kinds[index as usize] = kind,
                    outcome => return outcome,
                }
                interpreter.attempt = Attempt::new(interpreter.attempt.fuel, interpreter.attempt.unroll);
            }
        })
    }

    /// Solves loops first, as that is quick, and unrolls those on known data only if that fails.
    fn attempts(
        &mut self,
        mut work: impl FnMut(&mut Interpreter) -> Outcome<NodeId>,
    ) -> Result<NodeId, Reason> {
        self.interpreter.attempt = Attempt::default();
        let outcome = self.rationed(&mut work);
        if matches!(outcome, Err(Stop::Unknown(_))) && self.interpreter.attempt.could_unroll {
            self.interpreter.attempt = Attempt::new(0, true);
            if let Ok(result) = self.rationed(&mut work) {
                return Ok(result);
            }
        }
        outcome.map_err(Stop::reason)
    }

    /// Collects the costs of the attempt that gave this result.
    fn finish(&mut self, result: NodeId) -> CallCost {
        let Attempt { tally, call_lengths, .. } = std::mem::take(&mut self.interpreter.attempt);
        let result = self.rationed(|interpreter| interpreter.measure(result, Gauge::PAIRS)).ok();
        CallCost { tally, result, call_lengths }
    }

    fn rationed<T>(&mut self, work: impl FnOnce(&mut Interpreter) -> Outcome<T>) -> Outcome<T> {
        let ration =
            self.fuel.saturating_sub(RESERVE_FUEL).clamp(RESERVE_RATION, DEFINITION_FUEL).min(self.fuel);
        self.interpreter.attempt.fuel = ration;
        let outcome = work(&mut self.interpreter);
        self.fuel -= ration - self.interpreter.attempt.fuel;
        outcome
    }
}

impl Interpreter<'_> {
    /// Each application is a stage of the call, and runs on top of all that the earlier ones kept.
    fn call_definition(&mut self, mut function: NodeId, sites: u32, kinds: &[Kind]) -> Outcome<NodeId> {
        let parameters = kinds.iter().zip(0..).map(|(kind, index)| match kind {
            Kind::Data => Value::Unknown(Subject::Argument(index)),
            Kind::Function => Value::Function(Function::Argument(index)),
            Kind::Church => Value::Function(Function::Numeral(Times::Argument(index))),
        });
        let values = (0..sites).map(|_| Value::Site(None)).chain(parameters);
        let arguments: Vec<NodeId> = values.map(|value| self.heap.add(value, 0, &[])).collect();
        let (mut arguments, mut live) = (&arguments[..], Live::default());
        while !arguments.is_empty() {
            let since = self.heap.now();
            let (stage, later) = arguments.split_at(self.appetite(function).min(arguments.len()));
            let stage: SmallVec<[Pending; 4]> =
                stage.iter().map(|&value| Pending { value, since, live }).collect();
            function = self.apply(function, &stage)?;
            live = self.hold(live, &[function], since);
            arguments = later;
        }
        Ok(function)
    }
}

impl Finding {
    /// Covers two copies of one definition, as list definitions and qualified imports make.
    fn merged(self, other: Self) -> Self {
        let call = self.call.and_then(|mut ours| {
            let theirs = other.call?;
            if self.kinds != other.kinds || ours.call_lengths != theirs.call_lengths {
                return Err(Reason::UnevenCalls);
            }
            ours.tally.path.steps.join(&theirs.tally.path.steps);
            ours.tally.path.leak.join(&theirs.tally.path.leak);
            ours.tally.peak.join(&theirs.tally.peak);
            theirs.tally.demands.iter().for_each(|(site, cap)| ours.tally.demand(*site, cap));
            ours.result = ours.result.zip(theirs.result).map(|(ours, theirs)| ours.max(&theirs));
            Ok(ours)
        });
        Self { kinds: self.kinds, call }
    }
}
