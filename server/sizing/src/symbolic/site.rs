//! Unrolling a recursion site, one level at a time.
//!
//! A level runs in the environment `(argument, (last, (step, (test, 0))))`. Its right is the frame.

use telomare_term::Step;
use telomare_term::core::SiteId;

use super::choices::{self, Arms, message};
use super::verdict::Source;
use super::{Pending, Symbolic};
use crate::evaluator::{Continuation, Demand, Pass};
use crate::fuel::Interrupt;
use crate::tags::Side;
use crate::value::{Structure, Value, flag};
use crate::{BUDGET, Cause, Loop};

pub const ARGUMENT: u32 = 0;
const LAST: u32 = 1;
const STEP: u32 = 2;
const TEST: u32 = 3;

/// The loops that are kept as evidence.
const KEPT_LOOPS: usize = 4096;

impl Symbolic<'_, '_> {
    /// What the compiler puts in place of a site's Church numeral: a value from which the triple's
    /// own code takes the closure of the first level.
    pub(super) fn first_level(&mut self, site: SiteId, env: Value) -> Result<Value, Interrupt> {
        let values = self.values();
        let split = |value| match values.structure(value) {
            Structure::Pair(left, right) => Ok((left, right)),
            Structure::Cut => Err(Interrupt::NeedsWholeClosures),
            _ => Err(Interrupt::Crash(Cause::CallsData)),
        };
        let frame = (0..4).try_fold(env, |rest, _| split(rest).map(|(_, right)| right))?;
        let (last, rest) = split(frame)?;
        let (step, rest) = split(rest)?;
        let (code, captured) = split(split(rest)?.0)?;

        let code = values.intern(Structure::Test { code, site });
        let test = values.pair(code, captured);
        let frame = [test, step, last].into_iter().fold(Value::ZERO, |rest, slot| values.pair(slot, rest));
        let rec = values.intern(Structure::Rec { site, level: 1, saved: Value::ZERO });
        let closure = values.pair(rec, frame);
        let slots = [closure, Value::ZERO, Value::ZERO, Value::ZERO];
        Ok(slots.into_iter().fold(Value::ZERO, |rest, slot| values.pair(slot, rest)))
    }

    pub(super) fn start_level(&mut self, rec: Value, env: Value) -> Result<Demand, Interrupt> {
        self.then(Pending::Branch { rec, env });
        self.app_slot(env, TEST)
    }

    /// A test that can be unbounded input makes the whole level an abort.
    pub(super) fn reject_unbounded(&mut self, site: SiteId, condition: Value) -> Result<Value, Interrupt> {
        self.values().require_uncut(condition, flag::CUT)?;
        let Some(leaf) = self.unbounded_leaf(condition) else { return Ok(condition) };
        let Structure::Input(path) = self.values().structure(leaf) else { return Ok(leaf) };
        Ok(self.site_abort(flag::message::UNBOUNDED, site, Source::Unbounded(site, path)))
    }

    /// Unlike an `if`, a level runs only the arms that its condition can take, and filters them.
    pub(super) fn branch_level(
        &mut self,
        rec: Value,
        env: Value,
        condition: Value,
    ) -> Result<Demand, Interrupt> {
        let (site, level, _) = self.fields(rec);
        let unrolled = Pending::Unrolled { site, condition, env };
        match choices::arms(self.values(), condition)? {
            Arms::Neither => self.with_aborts(condition, None).map(Demand::Return),
            Arms::Only(side) => {
                self.then(unrolled);
                if side == Side::Zero { self.stop(rec, env) } else { self.go_on(rec, env) }
            }
            Arms::Both(tag) => {
                if level == 1
                    && self.sizing.loops.len() < KEPT_LOOPS
                    && let Some(path) = self.values().tags.path(tag)
                {
                    self.sizing.loops.push(Loop { site, path, calls: self.evaluator.calls() });
                }
                self.then(unrolled);
                self.then(Pending::GoOn { tag, rec, env });
                let env = self.filter(env, tag, Side::Zero)?;
                self.stop(rec, env)
            }
        }
    }

    fn stop(&mut self, rec: Value, env: Value) -> Result<Demand, Interrupt> {
        let (site, level, _) = self.fields(rec);
        if self.sizing.caps[site.index()] < Some(level) {
            self.sizing.caps[site.index()] = Some(level);
            self.sizing.cap_chains[site.index()] = self.evaluator.calls();
        }
        self.app_slot(env, LAST)
    }

    /// Deeper levels reuse the first level's frame, so later filters do not reach it.
    pub(super) fn go_on(&mut self, rec: Value, env: Value) -> Result<Demand, Interrupt> {
        let (site, level, saved) = self.fields(rec);
        let saved = if level == 1 { self.part(env, Step::Right)? } else { saved };
        let recur = if level > BUDGET {
            self.site_abort(flag::message::OVERFLOW, site, Source::Budget(site))
        } else {
            let (values, next) = (self.values(), Structure::Rec { site, level: level + 1, saved });
            let next = if level == 1 { values.intern(next) } else { values.next_level(rec, next) };
            values.pair(next, saved)
        };
        let (argument, step) = (self.var(env, ARGUMENT)?, self.var(env, STEP)?);
        self.evaluator.stack.push(Continuation::ApplyTo(argument));
        self.app(step, recur)
    }

    /// Applies the function in a slot of the frame to the level's argument.
    fn app_slot(&mut self, env: Value, slot: u32) -> Result<Demand, Interrupt> {
        let (argument, function) = (self.var(env, ARGUMENT)?, self.var(env, slot)?);
        self.app(function, argument)
    }

    fn site_abort(&mut self, kind: u32, site: SiteId, source: Source) -> Value {
        let (message, origin) = (message(self.values(), kind, site.0), self.origin(source));
        self.values().intern(Structure::Aborted { message, origin })
    }

    fn fields(&mut self, rec: Value) -> (SiteId, u32, Value) {
        let Structure::Rec { site, level, saved } = self.values().structure(rec) else {
            unreachable!("a level is started only for a site")
        };
        (site, level, saved)
    }
}
