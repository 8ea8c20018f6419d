//! Recursions: which level a call runs at, how deep each site goes, and when one overflows or stalls.

use telomare_term::core::{NodeId, SiteId};
use telomare_term::costs::{CELLS_PER_LEVEL, STEPS_PER_LEVEL, TOWER_SCAFFOLDING, TOWER_STEPS};

use super::calls::Narrowed;
use super::memo::Effects;
use super::{Frame, FrameOwner, Stall, Walker};
use crate::code::STEP;
use crate::cost::{Cost, Kept, Outcome, Work, count};
use crate::fuel::Stop;
use crate::shapes::{Callee, ClosureId, Level, Shape, Slots};

/// A recursion stalls when its argument has been the same this often.
const REPEATS: u32 = 3;
/// The same for one with more arguments, any of which may be what ends it.
const REPEATS_OF_FIRST_ARGUMENT: u32 = 300;

const SWOLLEN_LIST: u32 = 600;

/// Of a longer chain of calls, the middle is not kept.
const CALLS_AT_EACH_END: usize = 24;

/// The steps of running past a cap, besides writing the site's number.
const OVERFLOW_STEPS: u64 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnStall {
    /// The cap ends it.
    GoOn,
    Stop,
    /// Note its argument, and leave out the deeper levels. What such a walk finds bounds nothing.
    Note,
}

pub(crate) struct Towers {
    /// By site: the tests that it can run.
    pub allowed: Vec<u32>,
    /// By site: the deepest level that was applied. One past `allowed` is an overflow.
    pub reached: Vec<u32>,
    /// By site: the applications, outermost first, under which it got that deep.
    pub reached_by: Vec<Vec<NodeId>>,
    /// The applications that are under way.
    pub(super) calls: Vec<Option<NodeId>>,
    /// By site.
    pub on_stall: Vec<OnStall>,
    pub stalls: Vec<Stall>,
    /// By site and level: the latest argument, and how many levels above it had the same.
    trails: Vec<Vec<(Shape, u32)>>,
    /// The true level of relative level 0, and the tests that its site allows.
    origin: u32,
    limit: u32,
}

impl Towers {
    pub fn new(allowed: Vec<u32>) -> Self {
        let sites = allowed.len();
        Self {
            allowed,
            reached: vec![0; sites],
            reached_by: vec![Vec::new(); sites],
            calls: Vec::new(),
            on_stall: vec![OnStall::GoOn; sites],
            stalls: Vec::new(),
            trails: vec![Vec::new(); sites],
            origin: 0,
            limit: 0,
        }
    }

    /// By site: the most tests that one use runs.
    pub fn tests(&self) -> Vec<u32> {
        self.reached.iter().zip(&self.allowed).map(|(reached, allowed)| *reached.min(allowed)).collect()
    }

    pub(super) fn origin(&self) -> u32 {
        self.origin
    }

    /// Whether a relative level is within its cap.
    #[inline]
    pub(super) fn allows(&self, depth: Option<u32>) -> bool {
        depth.is_none_or(|depth| self.origin.saturating_add(depth) <= self.limit)
    }

    fn true_depth(&self, level: Level) -> u32 {
        if level.is_relative { self.origin.saturating_add(level.depth) } else { level.depth }
    }

    pub(super) fn fits(&self, site: SiteId, level: Level) -> bool {
        self.true_depth(level) <= self.allowed[site.index()]
    }
}

impl Walker<'_> {
    /// Runs `call` with the closure's level counted from the closure itself, if it has one and no
    /// other relative level is in sight. It also learns whether any is. Gives the caller's name for
    /// relative level 0, if that changed.
    #[inline]
    pub(super) fn at_own_level<T>(
        &mut self,
        closure: ClosureId,
        argument: Shape,
        call: impl FnOnce(&mut Self, ClosureId, bool) -> T,
    ) -> (T, Option<Level>) {
        let is_relative = |shape| self.shapes.has_relative_level(shape);
        let (closure_is_relative, argument_is_relative) =
            (is_relative(self.shapes.closures.shape(closure)), is_relative(argument));
        let Some(anchor) = self.shapes.anchor(closure).filter(|_| !argument_is_relative) else {
            return (call(self, closure, closure_is_relative || argument_is_relative), None);
        };
        let outer = (self.towers.origin, self.towers.limit, self.memo.effects.deepest.take());
        self.towers.origin = self.towers.true_depth(anchor.origin);
        self.towers.limit = self.towers.allowed[anchor.site.index()];
        let result = call(self, anchor.relative, true);
        let deepest = self.memo.effects.deepest;
        (self.towers.origin, self.towers.limit, self.memo.effects.deepest) = outer;
        if let Some(depth) = deepest {
            self.reach(anchor.site, anchor.origin.below(depth));
        }
        (result, Some(anchor.origin))
    }

    pub(super) fn reach(&mut self, site: SiteId, level: Level) {
        if level.is_relative {
            self.memo.note(Effects::reaching(level.depth));
        } else if level.depth > self.towers.reached[site.index()] {
            let Towers { reached, reached_by, calls, .. } = &mut self.towers;
            reached[site.index()] = level.depth;
            let (outer, inner) = calls.split_at(calls.len().min(CALLS_AT_EACH_END));
            let inner = &inner[inner.len().saturating_sub(CALLS_AT_EACH_END)..];
            reached_by[site.index()] = outer.iter().chain(inner).flatten().copied().collect();
        }
    }

    #[inline]
    pub(super) fn stalls(&mut self, closure: ClosureId, argument: Shape) -> bool {
        match self.shapes.closures[closure].callee {
            Callee::Level(site, level) if self.towers.on_stall[site.index()] != OnStall::GoOn => {
                self.level_stalls(closure, site, self.towers.true_depth(level), argument)
            }
            _ => false,
        }
    }

    fn level_stalls(&mut self, closure: ClosureId, site: SiteId, level: u32, argument: Shape) -> bool {
        let trail = &mut self.towers.trails[site.index()];
        let depth = level as usize;
        trail.resize(trail.len().max(depth + 1), (Shape::EMPTY, 0));
        // Looking two levels up catches a recursion that swaps its arguments.
        let same = trail[depth.saturating_sub(2)..depth].iter().rfind(|above| above.0 == argument);
        let repeats = same.map_or(0, |above| above.1 + 1);
        trail[depth] = (argument, repeats);
        if repeats < REPEATS {
            return false;
        }
        let on_stall = self.towers.on_stall[site.index()];
        let step = self.shapes.only_closure(self.shapes.closures[closure].slots[STEP]);
        let has_one_argument = step.is_some_and(|step| {
            matches!(self.shapes.closures[step].callee, Callee::Lambda(step) if self.code.parameters(step) == 2)
        });
        let is_hopeless = has_one_argument
            || self.shapes.is_endless(argument)
            || on_stall == OnStall::Note && self.shapes.has_endless_part(argument) && repeats > 2 * REPEATS;
        if !is_hopeless && repeats < REPEATS_OF_FIRST_ARGUMENT {
            return false;
        }
        match on_stall {
            OnStall::Note => self.note_stall(site, argument, Vec::new()),
            _ => self.shapes.fuel.stop(Stop::Stalled { site, argument, level }),
        }
        true
    }

    /// Applies a triple to its site.
    pub(super) fn build_tower(&mut self, parts: Slots, site: Shape) -> Outcome {
        let Some(site) = self.site_of(site) else {
            self.shapes.fuel.stop(Stop::ProjectsClosure);
            return Outcome::NEVER;
        };
        let levels = u64::from(self.towers.allowed[site.index()]);
        let cells = count(CELLS_PER_LEVEL * levels + 1);
        let cost = Cost::building(TOWER_STEPS + STEPS_PER_LEVEL * levels, Kept::closure(cells, count(0)));
        let shape = self.shapes.closure(Callee::Level(site, Level::FIRST), parts);
        Outcome { shape, cost: Cost { peak: cells + count(TOWER_SCAFFOLDING), ..cost } }
    }

    pub(super) fn run_level(
        &mut self,
        site: SiteId,
        level: Level,
        parts: &Slots,
        argument: Shape,
    ) -> Outcome {
        self.reach(site, level);
        if self.precision.stops_at_swelling
            && self.shapes.length(argument) > SWOLLEN_LIST.max(self.code.largest_numeral.saturating_mul(2))
        {
            self.shapes.fuel.stop(Stop::OutOfFuel);
        }
        let mut outcome = if !self.towers.fits(site, level) {
            self.note_overflow(site, parts, argument);
            self.overflow(site)
        } else if let Some(countdown) = self.countdown(site, level, parts, argument) {
            self.count_down(countdown)
        } else {
            self.test_and_step(site, level, parts, argument)
        };
        let cap = self.towers.allowed[site.index()] - 1;
        outcome.cost.work.iterations = outcome.cost.work.iterations.max(cap);
        Outcome::new(outcome.shape, outcome.cost, &self.shapes)
    }

    pub(super) fn test_and_step(
        &mut self,
        site: SiteId,
        level: Level,
        parts: &Slots,
        argument: Shape,
    ) -> Outcome {
        let mut frame = self.level_frame(site, level, parts, argument);
        self.evaluate(self.code.level, &mut frame)
    }

    fn level_frame(&mut self, site: SiteId, level: Level, parts: &Slots, argument: Shape) -> Frame {
        let next = self.shapes.closure(Callee::Level(site, level.below(1)), parts.clone());
        Frame { owner: FrameOwner::Level, ..Frame::new(parts, &[next, argument]) }
    }

    /// The site aborts with `(0, k)` for its number `k`, and then makes an application that is stuck.
    fn overflow(&mut self, site: SiteId) -> Outcome {
        let number = u64::from(site.0);
        let cells = count(2 * number + 4);
        let abort = self.shapes.aborts.of(cells, Some(site));
        let work = Work { overflows: true, ..Work::steps(OVERFLOW_STEPS + 2 * number) };
        let cost = Cost { work, peak: cells + count(4), kept: Kept::data(cells) };
        Outcome { shape: self.shapes.aborted(abort), cost }
    }

    pub(super) fn narrow_level(
        &mut self,
        site: SiteId,
        level: Level,
        parts: &Slots,
        argument: Shape,
        wanted: Shape,
    ) -> Narrowed {
        self.reach(site, level);
        if !self.towers.fits(site, level) {
            return Some((parts.clone(), argument));
        }
        if let Some(countdown) = self.countdown(site, level, parts, argument) {
            return self.narrow_countdown(countdown, wanted);
        }
        let mut frame = self.level_frame(site, level, parts, argument);
        self.narrow(self.code.level, &mut frame, wanted).then(|| frame.into_narrowed(parts.len()))
    }
}
