//! Runs each arm of a test or a call that depends on the input, and joins their results.
//!
//! A fork records where its arms join and how high the stacks stood; it copies nothing. Everything
//! older than the fork stays counted until the join, so an arm's growth in live cells is exactly
//! what it built and kept.

use crate::code::{Address, JOIN};
use crate::machine::leads::{ArmCost, Leads};
use crate::machine::{Machine, Next, Stop};
use crate::store::guard::{Guard, Purse};
use crate::store::heap::{Alternative, CellKind, Ref};
use crate::store::sharing::Sharing;

#[derive(Clone, Default)]
pub(crate) struct Forks {
    open: Vec<Fork>,
    /// The arms that have not run, those of inner forks last.
    waiting: Vec<Arm>,
    sharing: Sharing,
    /// Which arms cost most, when a witness is wanted.
    pub leads: Option<Leads>,
}

#[derive(Clone, Copy)]
pub(crate) struct Arm {
    pub guard: Guard,
    pub work: ArmWork,
}

/// What an arm does. Its references are held by the fork.
#[derive(Clone, Copy)]
pub(crate) enum ArmWork {
    Jump(Address),
    /// Runs code, which may be a choice of cells with one body, in `(argument, environment)` or in
    /// the environment alone.
    Enter {
        code: Ref,
        argument: Option<Ref>,
        environment: Ref,
    },
}

#[derive(Clone)]
struct Fork {
    /// The address at which an arm ends, and the one from which the machine then goes on.
    join: Address,
    resume: Address,
    frames: usize,
    counts: usize,
    stages: usize,
    /// The values from `first_held` up to `values` are the fork's own.
    first_held: usize,
    values: usize,
    first_waiting: usize,
    epoch: u32,
    before: Snapshot,
    outer_path: Guard,
    outer_peak: u64,

    arm_guard: Guard,
    arm_path: Guard,
    /// The counted results so far, the weight that is new in them, and their largest figures.
    results: Vec<Alternative>,
    fresh: u64,
    worst: Snapshot,
    /// The paths on which the arms ended, and whether a check narrowed any.
    end_paths: smallvec::SmallVec<[Guard; 4]>,
    narrowed: bool,
    /// Whether the walk has stopped covering the inputs of the other arms.
    committed: bool,
}

#[derive(Clone, Copy)]
struct Snapshot {
    live: u64,
    steps: u64,
    input_copies: u32,
}

impl Forks {
    #[inline(always)]
    pub fn joins_at(&self, address: Address, frames: usize) -> bool {
        self.open.last().is_some_and(|fork| fork.join == address && fork.frames == frames)
    }

    /// From here on the walk covers only inputs that take the arms now running.
    pub fn commit(&mut self) {
        self.waiting.clear();
        if let Some(leads) = &mut self.leads {
            leads.forget_other_arms();
        }
        for fork in &mut self.open {
            fork.first_waiting = 0;
            fork.committed = true;
        }
    }
}

impl Machine<'_> {
    /// Runs those of `arms` that the path allows, and joins their results with `given`, which are
    /// counted results that take no work. The values from `first_held` up are released at the join.
    pub fn fork(
        &mut self,
        arms: &[Arm],
        given: Vec<Alternative>,
        first_held: usize,
        resume: Address,
    ) -> Next {
        self.poll()?;
        let first_waiting = self.forks.waiting.len();
        for &arm in arms.iter().rev() {
            if self.store.guards.meets(self.store.path, arm.guard, Purse::Forks) {
                self.forks.waiting.push(arm);
            }
        }
        match self.forks.waiting[first_waiting..] {
            [] => {
                let result = self.store.choose(given);
                self.release_down_to(first_held);
                self.values.push(result);
                return Ok(resume);
            }
            [only] if given.is_empty() => {
                self.forks.waiting.pop();
                self.store.recycle(given);
                return self.start(only.work, first_held, resume);
            }
            _ => {}
        }
        for alternative in &given {
            self.values.push(self.store.heap.retain(alternative.value));
        }
        self.store.heap.epoch += 1;
        if let Some(leads) = &mut self.forks.leads {
            leads.open_fork();
        }
        let before = self.snapshot();
        self.forks.open.push(Fork {
            join: if matches!(arms[0].work, ArmWork::Jump(_)) { resume } else { JOIN },
            resume,
            frames: self.frames.len(),
            counts: self.counts.len(),
            stages: self.calls.depth(),
            first_held,
            values: self.values.len(),
            first_waiting,
            epoch: self.store.heap.epoch,
            before,
            outer_path: self.store.path,
            outer_peak: self.store.heap.peak,
            arm_guard: Guard::NEVER,
            arm_path: Guard::NEVER,
            end_paths: given
                .iter()
                .map(|it| self.store.guards.and(self.store.path, it.guard, Purse::Forks))
                .collect(),
            results: given,
            fresh: 0,
            worst: before,
            narrowed: false,
            committed: false,
        });
        self.next_arm()
    }

    /// Starts an arm, after releasing the values from `keep` up.
    fn start(&mut self, work: ArmWork, keep: usize, resume: Address) -> Next {
        match work {
            ArmWork::Jump(address) => {
                self.release_down_to(keep);
                Ok(address)
            }
            ArmWork::Enter { code, argument, environment } => {
                let codes = self.store.possible(code);
                let entry = codes.iter().map(|it| self.prepare(it.value)).last();
                self.store.recycle(codes);
                let entry = entry
                    .unwrap_or_else(|| self.prepare(self.store.heap.lists[self.store.heap[code].a][0].value));
                self.calls.merge_waiting();
                let mut environment = self.store.heap.retain(environment);
                if let Some(argument) = argument {
                    self.store.heap.retain(argument);
                    environment = self.store.heap.insert(CellKind::Pair, 1, argument.0, environment.0);
                }
                self.release_down_to(keep);
                self.enter(entry, environment, resume)
            }
        }
    }

    /// Ends the running arm, whose result is on the stack.
    ///
    /// Say 100 cells were live at the fork, the first arm kept 7 new ones and this one keeps 4. Each arm
    /// ran alone from 100, so the peak has seen 107 and 104. From here on both results are held in one
    /// choice, which would count 111. But no input builds both, so up to `min(7, 4)` units of their weight
    /// are paired off to count once, and as few as 107 stay live: never fewer than either arm's own count.
    /// The steps go on from the larger of the two arms'.
    pub fn join(&mut self) -> Next {
        self.poll()?;
        let result = self.pop();
        let end_path = self.store.path;
        let mut fork = self.forks.open.pop().expect("an arm belongs to a fork");
        if fork.committed {
            self.store.heap.live += std::mem::take(&mut fork.fresh);
            fork.results.drain(..).for_each(|other| self.store.heap.release(other.value));
            (fork.worst, fork.narrowed) = (fork.before, true);
            fork.end_paths.clear();
        }
        let earlier = fork.results.len();
        self.store.gather(&mut fork.results, fork.arm_guard, result);
        self.store.heap.release(result);

        let arm = self.snapshot();
        let fresh = arm.live - fork.before.live;
        if let Some(leads) = &mut self.forks.leads {
            let cells = fresh + (self.store.heap.peak - fork.before.live);
            leads.end_arm(ArmCost { inputs: end_path, cost: [cells, arm.steps - fork.before.steps] });
        }
        self.store.heap.live += fork.fresh;
        let (earlier, latest) = fork.results.split_at(earlier);
        self.store.work += self.forks.sharing.share(
            &mut self.store.heap,
            [earlier, latest],
            fork.fresh.min(fresh),
            fork.epoch,
        );
        fork.fresh = self.store.heap.live - fork.before.live;
        fork.worst.steps = fork.worst.steps.max(arm.steps);
        fork.worst.input_copies = fork.worst.input_copies.max(arm.input_copies);
        fork.narrowed |= end_path != fork.arm_path;
        fork.end_paths.push(end_path);
        self.forks.open.push(fork);
        self.next_arm()
    }

    /// Gives up the running arm, which no input that the walk covers completes.
    pub fn abandon_arm(&mut self) -> Next {
        self.unwind_to_fork()?;
        self.next_arm()
    }

    fn unwind_to_fork(&mut self) -> Result<(), Stop> {
        let fork = self.forks.open.last_mut().ok_or(Stop::NoInput)?;
        fork.narrowed = true;
        let &mut Fork { frames, counts, stages, values, before, .. } = fork;
        self.abandon_stages(stages);
        for frame in self.frames.drain(frames..).rev() {
            self.store.heap.release(std::mem::replace(&mut self.environment, frame.environment));
        }
        self.counts.truncate(counts);
        self.release_down_to(values);
        // This gives up the cells that the arm had reserved.
        self.store.heap.live = before.live;
        Ok(())
    }

    fn next_arm(&mut self) -> Next {
        loop {
            let fork = self.forks.open.last_mut().expect("an arm belongs to a fork");
            fork.outer_peak = fork.outer_peak.max(self.store.heap.peak);
            if self.forks.waiting.len() > fork.first_waiting {
                let arm = self.forks.waiting.pop().expect("the length was checked");
                self.store.path = self.store.guards.and(fork.outer_path, arm.guard, Purse::Forks);
                (fork.arm_guard, fork.arm_path) = (arm.guard, self.store.path);
                // The earlier arms' results do not exist for this arm's inputs.
                let Snapshot { live, steps, input_copies } = fork.before;
                (self.store.heap.live, self.store.heap.peak) = (live, live);
                (self.steps, self.aborts.input_copies) = (steps, input_copies);
                let (keep, join) = (fork.values, fork.join);
                return self.start(arm.work, keep, join);
            }
            let fork = self.forks.open.pop().expect("it was just looked at");
            self.store.heap.peak = fork.outer_peak;
            if let Some(leads) = &mut self.forks.leads {
                leads.close_fork();
            }
            if !fork.end_paths.is_empty() {
                return Ok(self.finish(fork));
            }
            self.unwind_to_fork()?;
        }
    }

    fn finish(&mut self, fork: Fork) -> Address {
        self.store.heap.live = fork.before.live + fork.fresh;
        (self.steps, self.aborts.input_copies) = (fork.worst.steps, fork.worst.input_copies);
        self.store.path = fork.outer_path;
        if fork.narrowed {
            let ends = fork
                .end_paths
                .iter()
                .fold(Guard::NEVER, |all, &end| self.store.guards.or(all, end, Purse::Forks));
            self.store.path = self.store.guards.and(self.store.path, ends, Purse::Forks);
        }
        let result = self.store.choose(fork.results);
        self.release_down_to(fork.first_held);
        self.values.push(result);
        fork.resume
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot { live: self.store.heap.live, steps: self.steps, input_copies: self.aborts.input_copies }
    }

    fn release_down_to(&mut self, height: usize) {
        for value in self.values.drain(height..) {
            self.store.heap.release(value);
        }
    }
}
