//! Walks a file's term, and bounds one call of each definition that is wanted.

use std::collections::BTreeMap;

use telomare_base::{Cancel, Cancelled};
use telomare_term::indexed::{Indexed, Term, TermId};
use telomare_term::{Arities, Arity, DefinitionId};

use crate::algebra::{Algebra, Atom};
use crate::extract::{self, Code, Env, Extracted, Inlining, Input, Interpreter, NodeId};
use crate::fuel::Fuel;
use crate::solve::{Solution, Solver};
use crate::stop::{Progress, Reason, Stop};
use crate::{Effort, Kind};

/// Inlining can take exponential time, so each definition has a ration of the file's fuel.
const DEFINITION_FUEL: u64 = 600_000;
/// A call that has failed once seldom does better with more inlined, and all its callers fail in their turn.
const RETRY_FUEL: u64 = 75_000;
const FILE_FUEL: u64 = 8_000_000;
/// The last of the file's fuel is dealt out in small rations, so that simple definitions still get some.
const RESERVE_FUEL: u64 = 2_000_000;
const RESERVE_RATION: u64 = 2000;
/// The thorough tier has this many times the fuel.
const THOROUGH_SCALE: u64 = 8;

/// What the analysis finds for a file.
#[derive(Debug)]
pub(crate) struct Analysed {
    pub(crate) findings: BTreeMap<DefinitionId, Finding>,
    /// By id: the atoms that the findings mention.
    pub(crate) atoms: Vec<Atom>,
    /// Whether more effort could find more.
    pub(crate) held_back: bool,
}

/// What it finds for one definition.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) kinds: Vec<Kind>,
    /// One for each copy of the definition, as list definitions and qualified imports make.
    pub(crate) calls: Result<Vec<CallCost>, Reason>,
}

#[derive(Debug)]
pub(crate) struct CallCost {
    pub(crate) solution: Solution,
    /// By parameter of the solution: what it stands for.
    pub(crate) inputs: Vec<Input>,
    /// By function argument: how many arguments it is called with.
    pub(crate) call_lengths: BTreeMap<u32, usize>,
}

struct Analysis<'t> {
    interpreter: Interpreter<'t>,
    solver: Solver<'t>,
    fuel: &'t Fuel<'t>,
    /// What is left of the file's fuel, and how many times the quick tier's it began with.
    left: u64,
    scale: u64,
}

pub(crate) fn analyse(
    term: &Indexed,
    arities: &Arities,
    wanted: impl Fn(DefinitionId) -> bool,
    effort: Effort,
    cancel: &Cancel,
) -> Result<Analysed, Cancelled> {
    let mut findings = BTreeMap::new();
    let mut holds_wanted: Vec<bool> = Vec::with_capacity(term.terms.len());
    for node in &term.terms {
        let is_wanted = matches!(node, Term::Let { definition: Some(definition), .. } if wanted(*definition));
        holds_wanted.push(is_wanted || node.children().any(|child| holds_wanted[child.index()]));
    }
    let (code, fuel) = (Code::new(term), &Fuel::new(cancel));
    let mut analysis = Analysis::new(&code, fuel, effort);
    let outermost = analysis.interpreter.empty_env();
    let mut pending = Vec::from_iter((!term.terms.is_empty()).then(|| (term.root(), outermost, true)));
    while let Some((id, env, is_top)) = pending.pop() {
        match term[id] {
            _ if !holds_wanted[id.index()] => {}
            Term::Lambda { body, .. } => {
                let parameter = extract::enclosing(&mut analysis.interpreter, id);
                pending.push((body, analysis.interpreter.bind(env, parameter), false));
            }
            // A module that is imported twice is bound twice, side by side. Only the inner copy can be
            // named, and it costs no less to evaluate.
            Term::Let { definition: Some(outer), body, .. } if matches!(term[body], Term::Let { definition: Some(inner), .. } if inner == outer) =>
            {
                pending.push((body, analysis.interpreter.bind(env, env.frame), is_top));
            }
            Term::Let { definition, value, body, .. } => {
                let definition = definition.filter(|definition| wanted(*definition));
                let (bound, finding) = analysis.binding(
                    value,
                    env,
                    is_top,
                    definition.map(|definition| arities.get(definition)),
                );
                if let Some((definition, finding)) = definition.zip(finding) {
                    let merged = findings.remove(&definition).into_iter().fold(finding, Finding::merged);
                    findings.insert(definition, merged);
                }
                pending.extend([(body, analysis.interpreter.bind(env, bound), is_top), (value, env, false)]);
            }
            _ => pending.extend(term[id].children().map(|child| (child, env, false))),
        }
        cancel.check()?;
    }
    let held_back = analysis.solver.held_back.get();
    Ok(Analysed { findings, atoms: analysis.solver.algebra.into_atoms(), held_back })
}

/// The cost of a whole turn, with the table of its atoms. The values of the `limiting` checks are inputs.
pub(crate) fn analyse_turn(
    term: &Indexed,
    limiting: Vec<TermId>,
    cancel: &Cancel,
) -> Option<(CallCost, Algebra)> {
    let (mut code, fuel) = (Code::new(term), &Fuel::new(cancel));
    code.limiting = limiting;
    let mut analysis = Analysis::new(&code, fuel, Effort::Thorough);
    let (_, cost) = (analysis.attempts(Purpose::Call, |interpreter, inlining| {
        extract::begin(interpreter, inlining);
        extract::turn(interpreter)
    }))
    .ok()?;
    Some((cost?.ok()?, analysis.solver.algebra))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Only the value is needed, for other definitions to use.
    Binding,
    /// The costs of a value are wanted.
    Value,
    /// The same for a top-level one. Its loops are run, so that its users know it in full.
    Table,
    Call,
}

/// A value, and what making it costs if that was asked for.
type Attempted = (NodeId, Option<Result<CallCost, Reason>>);

impl<'t> Analysis<'t> {
    fn new(code: &'t Code<'t>, fuel: &'t Fuel<'t>, effort: Effort) -> Self {
        let scale = if effort == Effort::Thorough { THOROUGH_SCALE } else { 1 };
        let (interpreter, solver) = (Interpreter::new(code, fuel), Solver::new(fuel, effort));
        Self { interpreter, solver, fuel, left: scale * FILE_FUEL, scale }
    }

    /// Evaluates a right side, and analyses a call of it if an arity is given.
    fn binding(
        &mut self,
        right_side: TermId,
        env: Env,
        is_top: bool,
        arity: Option<Arity>,
    ) -> (NodeId, Option<Finding>) {
        let is_value = arity.is_some_and(|arity| arity.total() == 0);
        let evaluated = self.attempts(
            match (is_value, is_top) {
                (true, true) => Purpose::Table,
                (true, false) => Purpose::Value,
                (false, _) => Purpose::Binding,
            },
            |interpreter, inlining| {
                extract::begin(interpreter, inlining);
                extract::evaluate(interpreter, right_side, env)
            },
        );
        let (value, made) = match evaluated {
            Ok((value, cost)) => (value, Ok(cost)),
            Err(reason) => (extract::opaque(&mut self.interpreter, reason), Err(reason)),
        };
        let finding = arity.map(|arity| {
            let mut kinds = vec![Kind::Data; arity.parameters as usize];
            let call = made.and_then(|cost| {
                if is_value { Ok(cost) } else { Ok(self.call(value, arity.sites, &mut kinds)?.1) }
            });
            Finding { kinds, calls: call.and_then(|cost| Vec::from_iter(cost).into_iter().collect()) }
        });
        (value, finding)
    }

    /// Each argument is taken for data until the definition applies it.
    fn call(&mut self, function: NodeId, sites: u32, kinds: &mut [Kind]) -> Result<Attempted, Reason> {
        self.attempts(Purpose::Call, |interpreter, inlining| {
            loop {
                extract::begin(interpreter, inlining);
                match extract::call(interpreter, function, sites, kinds) {
                    Err(Stop::Restart(index, kind)) => kinds[index as usize] = kind,
                    outcome => return outcome,
                }
            }
        })
    }

    /// Inlines little at first, as that is quick. More is inlined only if that gives no bound, or one that had
    /// to multiply.
    fn attempts(
        &mut self,
        purpose: Purpose,
        mut work: impl FnMut(&mut Interpreter, Inlining) -> Progress<NodeId>,
    ) -> Result<Attempted, Reason> {
        let mut attempt = |this: &mut Self, inlining| -> Progress<Attempted> {
            this.solver.multiplied.set(false);
            let most = if inlining == Inlining::Small || purpose != Purpose::Call {
                DEFINITION_FUEL
            } else {
                RETRY_FUEL
            };
            let value = this.rationed(most, |this| work(&mut this.interpreter, inlining))?;
            let is_needed = purpose != Purpose::Binding
                || inlining != Inlining::KnownLoops && this.interpreter.could_unroll();
            Ok((value, is_needed.then(|| this.solve(value).map_err(Stop::reason))))
        };
        let mut best = attempt(self, Inlining::Small);
        let retries = [
            (Inlining::Functions, self.interpreter.has_reused()),
            (Inlining::KnownLoops, self.interpreter.could_unroll()),
        ];
        for (inlining, _) in retries.into_iter().filter(|(_, may_differ)| *may_differ) {
            let has_failed = matches!(best, Err(Stop::Unknown(_)) | Ok((_, Some(Err(_)))));
            let is_table = purpose == Purpose::Table && inlining == Inlining::KnownLoops;
            if (has_failed || is_table || self.solver.multiplied.get())
                && let Ok(found @ (_, None | Some(Ok(_)))) = attempt(self, inlining)
            {
                best = Ok(found);
            }
        }
        best.map_err(Stop::reason)
    }

    /// Bounds all that has run since the attempt began. The size of the result has its own ration, so that
    /// it cannot take the costs down with it.
    fn solve(&mut self, result: NodeId) -> Progress<CallCost> {
        let (problem, mut cost) = self.rationed(DEFINITION_FUEL, |this| {
            let Extracted { routine, inputs, call_lengths } = extract::finish(&mut this.interpreter, result)?;
            let problem = this.solver.pose(routine)?;
            let solution = this.solver.costs(&problem)?;
            Ok((problem, CallCost { solution, inputs, call_lengths }))
        })?;
        cost.solution.result = self.rationed(DEFINITION_FUEL, |this| this.solver.result_pairs(&problem)).ok();
        Ok(cost)
    }

    fn rationed<T>(&mut self, most: u64, work: impl FnOnce(&mut Self) -> Progress<T>) -> Progress<T> {
        let ration = self.left.saturating_sub(RESERVE_FUEL).clamp(RESERVE_RATION, self.scale * most);
        let (outcome, used) = self.fuel.ration(ration.min(self.left), || work(self));
        self.left -= used;
        if matches!(outcome, Err(Stop::Fuel)) {
            self.solver.held_back.set(true);
        }
        outcome
    }
}

impl Finding {
    fn merged(self, other: Self) -> Self {
        let calls = self.calls.and_then(|mut ours| {
            ours.extend(other.calls?);
            let are_alike =
                self.kinds == other.kinds && ours.iter().all(|it| it.call_lengths == ours[0].call_lengths);
            if are_alike { Ok(ours) } else { Err(Reason::UnevenCalls) }
        });
        Self { kinds: self.kinds, calls }
    }
}
