//! Applying abort: how a check passes or fails, and how a site overflows.

use rustc_hash::FxHashMap;
use telomare_term::Data;
use telomare_term::core::{NodeId, SiteId};

use crate::code::{Address, Origin};
use crate::machine::{Machine, Next, Stop};
use crate::store::guard::{Guard, Purse};
use crate::store::heap::{Alternative, CellKind, Ref};
use crate::store::trees::{read, tree_size};

/// Which inputs a walk follows at a check that can fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum AtCheck {
    #[default]
    Both,
    /// Stop, so that the driver can choose.
    Ask,
    /// Those that pass it; then ask again.
    PassOnce,
    /// Those that pass it, and so for every later check.
    Pass,
    /// Those that fail it; then all of them at later checks.
    FailOnce,
}

#[derive(Clone, Default)]
pub(crate) struct Aborts {
    pub at_check: AtCheck,
    pub failed_checks: Vec<NodeId>,
    pub overflows: u64,
    /// The overflow, counting from one, whose calls are wanted; and then those calls.
    pub watched: u64,
    pub watched_calls: Vec<NodeId>,
    /// Parts of the unknown input that were copied into payloads. Each is at most the whole input,
    /// and is taken to stay live.
    pub input_copies: u32,
    /// Whether payloads are kept, as they can be when the input is known.
    pub keeps_payloads: bool,
    /// By aborted cell. An entry outlives its cell, until another aborted value takes that place.
    pub details: FxHashMap<Ref, Detail>,
    /// The items of all the payloads among them.
    kept_items: usize,
}

#[derive(Clone)]
pub(crate) struct Detail {
    /// The site that overflowed, and the inputs for which it did.
    pub overflow: Option<(SiteId, Guard)>,
    pub origin: Origin,
    /// The overflows so far, this one included.
    pub overflows: u64,
    pub payload: Option<Data>,
}

impl Aborts {
    fn remember(&mut self, aborted: Ref, detail: Detail, most_items: usize) -> Result<(), Stop> {
        let items = |detail: &Detail| detail.payload.as_ref().map_or(0, |payload| payload.items().len());
        self.kept_items += items(&detail);
        self.kept_items -= self.details.insert(aborted, detail).as_ref().map_or(0, items);
        if self.kept_items > most_items { Err(Stop::OutOfMemory) } else { Ok(()) }
    }
}

impl Machine<'_> {
    pub fn abort(&mut self, origin: Origin, resume: Address) -> Next {
        let operand = self.values[self.values.len() - 1];
        let cases = self.store.cases(operand);
        let mut results = cases.aborted;
        let mut passes = cases.zero;
        let mut fails = self.store.guards.or(cases.pair, cases.code, Purse::Forks);
        if !self.store.guards.meets(self.store.path, fails, Purse::Forks) {
            fails = Guard::NEVER;
        } else if matches!(origin, Origin::Check(_)) {
            match self.aborts.at_check {
                AtCheck::Both => {}
                AtCheck::Ask => {
                    results.iter().for_each(|result| self.store.heap.release(result.value));
                    return Err(Stop::AtCheck);
                }
                AtCheck::PassOnce | AtCheck::Pass => {
                    if self.aborts.at_check == AtCheck::PassOnce {
                        self.aborts.at_check = AtCheck::Ask;
                    }
                    let rest = results
                        .iter()
                        .fold(passes, |all, it| self.store.guards.or(all, it.guard, Purse::Forks));
                    self.store.path = self.store.guards.and(self.store.path, rest, Purse::Forks);
                    if self.store.path == Guard::NEVER {
                        results.iter().for_each(|result| self.store.heap.release(result.value));
                        return self.abandon_arm();
                    }
                    fails = Guard::NEVER;
                }
                AtCheck::FailOnce => {
                    self.aborts.at_check = AtCheck::Both;
                    self.forks.commit();
                    self.store.path = self.store.guards.and(self.store.path, fails, Purse::Forks);
                    results.drain(..).for_each(|result| self.store.heap.release(result.value));
                    passes = Guard::NEVER;
                }
            }
        }

        let failure = if fails == Guard::NEVER { None } else { Some(self.describe(operand, origin, fails)?) };
        // The compiler pairs the operand with the reserved abort, then drops all three.
        self.store.heap.sample(1);
        self.store.heap.live -= 1;
        self.pop();
        self.store.heap.release(operand);
        if self.store.guards.meets(self.store.path, passes, Purse::Forks) {
            let value = self.store.heap.allocate(CellKind::Code, self.program.identity, 0);
            results.push(Alternative { guard: passes, value });
        }
        if let Some((weight, detail)) = failure {
            let value = self.store.heap.insert(CellKind::Aborted, weight, 0, 0);
            self.store.heap.sample(0);
            self.aborts.remember(value, detail, self.limits.footprint)?;
            if let Some(leads) = &mut self.forks.leads {
                leads.keep_cells(self.store.guards.and(self.store.path, fails, Purse::Forks), weight.into());
            }
            results.push(Alternative { guard: fails, value });
        }
        let result = self.store.choose(results);
        self.values.push(result);
        Ok(resume)
    }

    /// Counts a new aborted value, and gives its weight and its detail.
    fn describe(&mut self, payload: Ref, origin: Origin, fails: Guard) -> Result<(u32, Detail), Stop> {
        let size = tree_size(&mut self.store, payload);
        let copies =
            self.aborts.input_copies.checked_add(size.input_parts).filter(|&copies| copies < u32::MAX);
        self.aborts.input_copies = copies.ok_or(Stop::OutOfMemory)?;
        let weight = u32::try_from(size.cells.saturating_add(1)).map_err(|_| Stop::OutOfMemory)?;
        self.built += 1;
        let overflow = match origin {
            Origin::Overflow(site) => {
                self.aborts.overflows += 1;
                if self.aborts.overflows == self.aborts.watched {
                    self.aborts.watched_calls = self.running_applications();
                }
                Some((site, self.store.guards.and(self.store.path, fails, Purse::Forks)))
            }
            Origin::Check(check) => {
                if !self.aborts.failed_checks.contains(&check) {
                    self.aborts.failed_checks.push(check);
                }
                None
            }
        };
        let payload = if self.aborts.keeps_payloads { Some(self.read(payload)?) } else { None };
        Ok((weight, Detail { overflow, origin, overflows: self.aborts.overflows, payload }))
    }

    /// Outermost first, with the rounds of each recursion left out.
    fn running_applications(&self) -> Vec<NodeId> {
        let applications = &self.program.applications;
        let mut chain = Vec::new();
        for frame in &self.frames {
            if let Ok(index) = applications.binary_search_by_key(&frame.resume, |&(resume, _)| resume) {
                let node = applications[index].1;
                chain.truncate(chain.iter().position(|&outer| outer == node).unwrap_or(chain.len()));
                chain.push(node);
            }
        }
        chain
    }

    pub fn read(&mut self, value: Ref) -> Result<Data, Stop> {
        read(&mut self.store, value, self.limits.footprint).ok_or(Stop::OutOfMemory)
    }
}
