//! Runs a site that makes its levels on demand.

use telomare_term::core::SiteId;
use telomare_term::costs::{CELLS_PER_LEVEL, STEPS_PER_LEVEL, tests_allowed};

use crate::code::{Address, Mode};
use crate::machine::Machine;
use crate::store::heap::{Cell, CellKind, NONE, Ref};

/// The instructions that only a program without towers has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unroll {
    /// Counts the steps and cells of a tower of this many levels, whose scaffolding is on the stack.
    PayForTower(u32),
    /// Starts a level, or goes to `overflow` if a cap allows no more.
    Test { site: SiteId, overflow: Address },
    /// Makes the next level, whose code starts here.
    Recur(Address),
    /// Starts a Church numeral of this many rounds, which may have a shortcut.
    Rounds(u32),
}

impl Machine<'_> {
    #[inline(never)]
    pub fn unroll(&mut self, op: Unroll, next: Address) -> Address {
        match op {
            Unroll::PayForTower(levels) => self.pay_for_tower(levels.into()),
            Unroll::Test { site, overflow } => return self.start_level(site, overflow, next),
            Unroll::Recur(entry) => self.push_next_level(entry),
            Unroll::Rounds(rounds) if self.skip_rounds(rounds).is_some() => return self.program.exit,
            Unroll::Rounds(_) => {}
        }
        next
    }

    fn pay_for_tower(&mut self, levels: u64) {
        self.steps += STEPS_PER_LEVEL * levels;
        // A tower lives until its call ends, and so does the environment of its bottom.
        let bottom = self.variable(self.environment, 3).unwrap_or(NONE);
        if let Cell { kind: CellKind::Pair, b: environment, .. } = self.store.heap[bottom] {
            let weight = &mut self.store.heap[Ref(environment)].weight;
            let cells = (CELLS_PER_LEVEL * levels).min((u32::MAX - *weight).into());
            *weight += cells as u32;
            self.store.heap.live += cells;
        }
    }

    fn start_level(&mut self, site: SiteId, overflow: Address, next: Address) -> Address {
        let depth = self.depth();
        let allowed = match self.program.mode {
            Mode::Scout { capped: true } => tests_allowed(self.program.caps[site.index()]),
            _ => u32::MAX,
        };
        if depth >= allowed {
            return overflow;
        }
        let may_skip = depth == 0 && self.program.mode != Mode::Uncapped;
        let skipped = if may_skip { self.skip_count_down(allowed) } else { None };
        let deepest = &mut self.deepest_levels[site.index()];
        *deepest = (self.program.first_levels[site.index()] + skipped.unwrap_or(depth)).max(*deepest);
        if skipped.is_some() { self.program.exit } else { next }
    }

    /// The levels above the running one. An aborted cell holds the count, since no code can change one.
    fn depth(&self) -> u32 {
        let slot = self.store.heap[self.variable(self.environment, 1).unwrap_or(NONE)];
        if slot.kind == CellKind::Aborted { slot.a } else { 0 }
    }

    fn push_next_level(&mut self, entry: Address) {
        // A scout that paid for a tower has paid for these cells.
        let weight = u32::from(self.program.mode != Mode::Scout { capped: true });
        let depth = self.store.heap.insert(CellKind::Aborted, 0, self.depth() + 1, 0);
        let triple = self.look_up(2, false);
        let environment = self.store.heap.insert(CellKind::Pair, weight, depth.0, triple.0);
        let code = self.store.heap.insert(CellKind::Code, weight, entry, 0);
        let level = self.store.heap.insert(CellKind::Pair, weight, code.0, environment.0);
        self.values.push(level);
    }

    /// An uncounted reference to a variable, if the environment is made of pairs that far.
    pub fn variable(&self, mut environment: Ref, index: u32) -> Option<Ref> {
        for _ in 0..index {
            environment = self.parts(environment)?.1;
        }
        Some(self.parts(environment)?.0)
    }

    pub fn parts(&self, pair: Ref) -> Option<(Ref, Ref)> {
        let cell = &self.store.heap[pair];
        (cell.kind == CellKind::Pair).then_some((Ref(cell.a), Ref(cell.b)))
    }
}
