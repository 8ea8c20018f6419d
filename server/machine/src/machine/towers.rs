//! Builds a site's tower. On a known input, one cell stands for the levels that no call has reached, so
//! a high cap costs a turn its steps and cells, but no time.

use telomare_term::Step;
use telomare_term::core::SiteId;
use telomare_term::costs::{CELLS_PER_LEVEL, STEPS_PER_LEVEL, tests_allowed};

use crate::code::{Address, Op};
use crate::machine::{Machine, Next};
use crate::store::heap::{Cell, CellKind, Heap, NONE, Ref};

/// The pairs that making one level builds.
const BUILT_PER_LEVEL: u64 = 5;

impl Machine<'_> {
    /// Runs one round of a Church numeral or a tower. The top value is `(next, (next, (code, (x, _))))`.
    #[inline(always)]
    pub fn iterate(&mut self, site: Option<SiteId>, after: Address) -> Next {
        let mut left = self.counts.pop().expect("a count precedes each loop");
        if let Some(site) = site {
            let levels = tests_allowed(self.program.caps[site.index()]);
            if left < levels {
                self.label_level(site, left);
            }
            // The first level is the pattern for the rest, and the last is where the peak lies.
            if self.folds_towers && left + 1 == levels && left > 1 && self.fold_levels(left - 1).is_some() {
                left = 1;
            }
        }
        if left == 0 {
            return Ok(after);
        }
        self.counts.push(left - 1);
        self.call(after - 1)
    }

    /// A tower is built from the bottom, so the closure just made has `above` levels still to come.
    fn label_level(&mut self, site: SiteId, above: u32) {
        let level = self.program.first_levels[site.index()] + above;
        let closure = self.variable(self.values[self.values.len() - 1], 3);
        let code = closure.and_then(|closure| self.parts(closure)).map_or(NONE, |(code, _)| code);
        match &mut self.store.heap[code] {
            cell if cell.kind == CellKind::Code && cell.count == 1 => cell.b = level,
            // A program that picks closures apart can build other towers; assume that they run.
            _ => self.reach(site, level),
        }
    }

    fn fold_levels(&mut self, levels: u32) -> Option<()> {
        let scaffolding = self.values[self.values.len() - 1];
        let layer = self.store.heap[self.variable(scaffolding, 2)?];
        let ops = &self.program.ops;
        let only_closes = |entry: usize| matches!(ops[entry..], [Op::OpenClosure(_), Op::Return(_), ..]);
        if layer.kind != CellKind::Code || layer.b != 0 || !only_closes(layer.a as usize) {
            return None;
        }
        let holder = (0..3).fold(scaffolding, |pair, _| self.store.part(pair, Step::Right));
        let weight = u32::try_from(CELLS_PER_LEVEL * u64::from(levels)).ok()?;
        self.store.heap[holder].a =
            self.store.heap.insert(CellKind::Tower, weight, self.store.heap[holder].a, levels).0;
        // Each round's own step is charged with the stretch that holds the loop.
        self.steps += (STEPS_PER_LEVEL - 1) * u64::from(levels);
        self.built += BUILT_PER_LEVEL * u64::from(levels);
        Some(())
    }
}

impl Heap {
    /// If the value is a folded tower, makes it the closure of its top level, whose `recur` is the rest.
    #[inline(always)]
    pub fn open(&mut self, value: Ref) {
        if self[value].kind == CellKind::Tower {
            self.unfold_level(value);
        }
    }

    fn unfold_level(&mut self, tower: Ref) {
        let Cell { a: base, b: levels, weight, birth, .. } = self[tower];
        let Cell { a: code, b: environment, .. } = self[Ref(base)];
        let Cell { a: entry, b: base_level, .. } = self[Ref(code)];
        let triple = self.retain(Ref(self[Ref(environment)].b));
        let epoch = std::mem::replace(&mut self.epoch, birth);
        let rest = match levels {
            1 => Ref(base),
            _ => self.insert(CellKind::Tower, weight - CELLS_PER_LEVEL as u32, base, levels - 1),
        };
        let parts = [
            self.insert(CellKind::Code, 1, entry, base_level - levels),
            self.insert(CellKind::Pair, 1, rest.0, triple.0),
        ];
        self.epoch = epoch;
        self.live -= u64::from(weight - 1);
        let cell = &mut self[tower];
        (cell.kind, cell.weight, cell.a, cell.b) = (CellKind::Pair, 1, parts[0].0, parts[1].0);
    }
}
