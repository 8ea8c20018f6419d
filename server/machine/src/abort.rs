//! Applying abort: how a check passes or fails, and how a site overflows.

use rustc_hash::FxHashMap;
use telomare_term::core::SiteId;
use telomare_term::{Data, Item};

use crate::code::{Origin, Position};
use crate::guard::{Guard, Purse};
use crate::heap::{Alternative, Cell, Heap, Kind, Ref};
use crate::machine::{Machine, Next, Stop};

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
    pub check_failed: bool,
    pub overflows: u64,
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

/// The size of a value as a tree, with each part that is not data read as zero.
#[derive(Clone, Copy, Default)]
struct TreeSize {
    cells: u64,
    input_parts: u32,
}

impl Machine<'_> {
    pub fn abort(&mut self, origin: Origin, resume: Position) -> Next {
        let operand = self.values[self.values.len() - 1];
        let cases = self.cases(operand);
        let mut results = cases.aborted;
        let mut passes = cases.zero;
        let mut fails = self.guards.or(cases.pair, cases.code, Purse::Forks);
        if !self.guards.meets(self.path, fails, Purse::Forks) {
            fails = Guard::NEVER;
        } else if origin == Origin::Check {
            match self.aborts.at_check {
                AtCheck::Both => {}
                AtCheck::Ask => {
                    results.iter().for_each(|result| self.heap.release(result.value));
                    return Err(Stop::AtCheck);
                }
                AtCheck::PassOnce | AtCheck::Pass => {
                    if self.aborts.at_check == AtCheck::PassOnce {
                        self.aborts.at_check = AtCheck::Ask;
                    }
                    let rest =
                        results.iter().fold(passes, |all, it| self.guards.or(all, it.guard, Purse::Forks));
                    self.path = self.guards.and(self.path, rest, Purse::Forks);
                    if self.path == Guard::NEVER {
                        results.iter().for_each(|result| self.heap.release(result.value));
                        return self.abandon_arm();
                    }
                    fails = Guard::NEVER;
                }
                AtCheck::FailOnce => {
                    self.aborts.at_check = AtCheck::Both;
                    self.forks.commit();
                    self.path = self.guards.and(self.path, fails, Purse::Forks);
                    results.drain(..).for_each(|result| self.heap.release(result.value));
                    passes = Guard::NEVER;
                }
            }
        }

        let failure = if fails == Guard::NEVER { None } else { Some(self.describe(operand, origin, fails)?) };
        // The reference pairs the operand with the reserved abort, then drops all three.
        self.heap.sample(1);
        self.heap.live -= 1;
        self.pop();
        self.heap.release(operand);
        if self.guards.meets(self.path, passes, Purse::Forks) {
            let value = self.heap.allocate(Kind::Code, self.program.identity, 0);
            results.push(Alternative { guard: passes, value });
        }
        if let Some((weight, detail)) = failure {
            let value = self.heap.insert(Kind::Aborted, weight, 0, 0);
            self.heap.sample(0);
            self.aborts.remember(value, detail, self.limits.footprint)?;
            if let Some(leads) = &mut self.forks.leads {
                leads.keep_cells(self.guards.and(self.path, fails, Purse::Forks), weight.into());
            }
            results.push(Alternative { guard: fails, value });
        }
        let result = self.choose(results);
        self.values.push(result);
        Ok(resume)
    }

    /// Counts a new aborted value, and gives its weight and its detail.
    fn describe(&mut self, payload: Ref, origin: Origin, fails: Guard) -> Result<(u32, Detail), Stop> {
        let size = self.tree_size(payload);
        let copies =
            self.aborts.input_copies.checked_add(size.input_parts).filter(|&copies| copies < u32::MAX);
        self.aborts.input_copies = copies.ok_or(Stop::OutOfMemory)?;
        let weight = u32::try_from(size.cells.saturating_add(1)).map_err(|_| Stop::OutOfMemory)?;
        self.built += 1;
        let overflow = match origin {
            Origin::Overflow(site) => Some((site, self.guards.and(self.path, fails, Purse::Forks))),
            Origin::Check => None,
        };
        self.aborts.check_failed |= overflow.is_none();
        self.aborts.overflows += u64::from(overflow.is_some());
        let payload = if self.aborts.keeps_payloads { Some(self.read(payload)?) } else { None };
        Ok((weight, Detail { overflow, payload }))
    }

    /// A known value as data, with each part that is not data read as zero.
    pub fn read(&mut self, value: Ref) -> Result<Data, Stop> {
        let mut unread = vec![value];
        let items = std::iter::from_fn(|| {
            let cell = self.heap[unread.pop()?];
            if cell.kind == Kind::Pair {
                unread.extend([Ref(cell.b), Ref(cell.a)]);
                return Some(Item::Pair);
            }
            Some(Item::Number(if cell.kind == Kind::Numeral { cell.a.into() } else { 0 }))
        });
        // Sharing is lost, so the data can be far larger than the value.
        let data = Data::from_prefix(items.take(self.limits.footprint));
        self.work += data.items().len() as u64;
        if unread.is_empty() { Ok(data) } else { Err(Stop::OutOfMemory) }
    }

    /// The largest over a choice's alternatives. Shared parts are measured once.
    fn tree_size(&mut self, value: Ref) -> TreeSize {
        let mut sizes = FxHashMap::<Ref, TreeSize>::default();
        let mut measured: Vec<TreeSize> = Vec::new();
        let mut tasks = vec![(value, None)];
        while let Some((value, first_part)) = tasks.pop() {
            self.work += 1;
            let cell = self.heap[value];
            let is_shared = cell.count > 1;
            if let Some(first_part) = first_part {
                let size = combine(cell, measured.drain(first_part..));
                measured.push(size);
                if is_shared {
                    sizes.insert(value, size);
                }
            } else if let Some(&size) = is_shared.then(|| sizes.get(&value)).flatten() {
                measured.push(size);
            } else {
                tasks.push((value, Some(measured.len())));
                tasks.extend(subtrees(&self.heap, value).map(|part| (part, None)));
            }
        }
        measured[0]
    }
}

fn subtrees(heap: &Heap, value: Ref) -> impl Iterator<Item = Ref> {
    let cell = heap[value];
    let parts = (cell.kind == Kind::Pair).then_some([Ref(cell.a), Ref(cell.b)]);
    let alternatives = (cell.kind == Kind::Choice).then(|| heap.lists[cell.a].iter().map(|it| it.value));
    parts.into_iter().flatten().chain(alternatives.into_iter().flatten())
}

fn combine(cell: Cell, parts: impl Iterator<Item = TreeSize>) -> TreeSize {
    match cell.kind {
        Kind::Numeral => TreeSize { cells: 2 * u64::from(cell.a) + 1, input_parts: 0 },
        Kind::Input => TreeSize { cells: 0, input_parts: 1 },
        Kind::Choice => parts.fold(TreeSize::default(), |most, part| TreeSize {
            cells: most.cells.max(part.cells),
            input_parts: most.input_parts.max(part.input_parts),
        }),
        _ => parts.fold(TreeSize { cells: 1, input_parts: 0 }, |sum, part| TreeSize {
            cells: sum.cells.saturating_add(part.cells),
            input_parts: sum.input_parts.saturating_add(part.input_parts),
        }),
    }
}
