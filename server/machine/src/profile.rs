//! Where one turn's steps and cells go, by chain of calls.

use rustc_hash::FxHashMap;
use telomare_term::core::FunctionId;

/// Calls deeper than this count toward their caller at this depth.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub entries: Vec<ProfileEntry>,
}

/// What the last call of a chain spent itself, its callees left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileEntry {
    /// Outermost first. The empty chain has the input, and what binds the top-level names.
    pub calls: Vec<FunctionId>,
    pub steps: u64,
    /// The cells that it built and that are live at the peak.
    pub cells: u64,
}

/// A profile being taken.
#[derive(Clone)]
pub(crate) struct CallTree {
    entries: Vec<ProfileEntry>,
    callees: FxHashMap<(u32, FunctionId), u32>,
    current: u32,
    callers: Vec<u32>,
    steps_counted: u64,
}

impl Default for CallTree {
    fn default() -> Self {
        let entries = vec![ProfileEntry { calls: Vec::new(), steps: 0, cells: 0 }];
        Self { entries, callees: FxHashMap::default(), current: 0, callers: Vec::new(), steps_counted: 0 }
    }
}

impl CallTree {
    /// Starts a stage of these calls, and gives the number of the chain that is now running.
    pub fn enter(&mut self, functions: impl Iterator<Item = FunctionId>, steps: u64) -> u32 {
        self.count_steps(steps);
        self.callers.push(self.current);
        for function in functions {
            let caller = &self.entries[self.current as usize].calls;
            if caller.len() < MAX_DEPTH {
                let next = self.entries.len() as u32;
                self.current = *self.callees.entry((self.current, function)).or_insert(next);
                if self.current == next {
                    let calls = [caller, &[function][..]].concat();
                    self.entries.push(ProfileEntry { calls, steps: 0, cells: 0 });
                }
            }
        }
        self.current
    }

    pub fn leave(&mut self, steps: u64) -> u32 {
        self.count_steps(steps);
        self.current = self.callers.pop().expect("a stage is running");
        self.current
    }

    /// `cells` are by chain.
    pub fn finish(mut self, steps: u64, cells: &[u64]) -> Profile {
        self.count_steps(steps);
        for (entry, &cells) in self.entries.iter_mut().zip(cells) {
            entry.cells = cells;
        }
        Profile { entries: self.entries }
    }

    fn count_steps(&mut self, steps: u64) {
        self.entries[self.current as usize].steps += steps - self.steps_counted;
        self.steps_counted = steps;
    }
}
