//! One tier's walks of a program under its caps, and the runs that they lead to.
//!
//! The walks prove what they can. The search then looks for a session that shows each fault which
//! they could not rule out. A tier stops as soon as nothing is left open.

mod bounds;

use std::ops::RangeInclusive;
use std::sync::Arc;

use telomare_base::{Cancel, Cancelled};
use telomare_machine::{self as machine, Effort, Executable, Meter, Profile, RunLimits, Scout, Walk};
use telomare_search::{self as search, Goals, Limit, Subject, THOROUGH_STEPS, Witness};
use telomare_shape::{self as shape, GaveUp, SafeCaps, Session};
use telomare_term::core::SiteId;
use telomare_term::turn;

pub use self::bounds::SessionBounds;
use crate::known::KnownCore;
use crate::{Caps, Compiled, by_formula};

/// A search gets the steps of this many of the program's costliest turns, within these limits.
const TURNS_SEARCHED: u64 = 2_000;
const SEARCH_STEPS: RangeInclusive<u64> = 5_000_000..=THOROUGH_STEPS;
/// What a state with no bound is taken to reach during a search.
const UNBOUNDED_STATE_CELLS: u64 = 50_000;
/// Most faults show within this fraction of that.
const BRIEF_SEARCH: u64 = 12;

/// How hard an analysis tries. Every tier is sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Answers each edit. It reuses a later tier's results for the same core term.
    Quick,
    /// Goes on until each cap and the state are proved or seen to fail, or its work is spent.
    Settled,
    /// Also tightens the bounds, and finds witnesses and retained values.
    Thorough,
}

#[derive(Clone)]
pub struct Measured {
    pub tier: Tier,
    pub(crate) caps: Caps,
    /// The least of each figure. An error says where the exact walk gave up, if it has been tried.
    pub walk: Result<Walk, Option<machine::GaveUp>>,
    pub session: Session,
    /// The sites whose overflow no walk can rule out in a session, in order.
    pub unproved: Vec<SiteId>,
    /// Those among them that may overflow on valid input.
    pub unproved_on_valid: Vec<SiteId>,
    pub found: search::Findings,
    /// Whether the program has safe caps that are all proved. It is asked only where these caps are not.
    pub has_safe_caps: bool,
    pub largest: Option<Profiled>,
    pub slowest: Option<Profiled>,
    /// The lines of the user's own sessions, and then each line that the exact walk suspects of an overflow.
    leads: Vec<Vec<String>>,
    has_totals: bool,
    /// The tier whose effort the exact walk has had.
    exact_walk: Option<Tier>,
}

/// A witness, with where its last turn's steps and cells go.
#[derive(Clone)]
pub struct Profiled {
    pub witness: Witness,
    /// Whether that turn passes every refinement.
    pub valid: bool,
    /// None for a turn that is too long to wait for.
    pub profile: Option<Profile>,
}

/// What a tier works on.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub compiled: &'a Compiled,
    pub known: &'a Arc<KnownCore>,
    pub cancel: &'a Cancel,
}

impl Job<'_> {
    fn own_lines(&self) -> &[String] {
        self.compiled.modules().session_file().as_deref().unwrap_or_default()
    }
}

impl Measured {
    /// Whether it was found with these caps, and the user's sessions as they are now.
    pub(crate) fn is_for(&self, job: Job, caps: &Caps) -> bool {
        self.caps == *caps && self.leads[0] == job.own_lines()
    }

    pub(crate) fn quick(job: Job, caps: Caps) -> Result<Self, Cancelled> {
        let shapes = match job.compiled.safe.as_deref() {
            Some(SafeCaps::Found { findings, .. }) => Ok((**findings).clone()),
            _ => shape::walk(job.known.code(), &caps, job.cancel)?,
        };
        let sites: Vec<SiteId> = (0..caps.len()).map(SiteId::new).collect();
        let mut measured = Self {
            tier: Tier::Quick,
            caps,
            walk: Err(None),
            session: Session::default(),
            unproved: sites.clone(),
            unproved_on_valid: sites,
            found: search::Findings::default(),
            has_safe_caps: false,
            largest: None,
            slowest: None,
            leads: vec![job.own_lines().to_vec()],
            has_totals: false,
            exact_walk: None,
        };
        match shapes {
            Ok(shapes) => measured.take_shapes(shapes),
            Err(GaveUp::ProjectsClosure) => measured.walk_exactly(job)?,
            Err(GaveUp::OutOfFuel) => measured.take_formula(job)?,
        }
        if !measured.unproved.is_empty() {
            measured.found = search::glance(measured.subject(job), job.cancel)?;
        }
        if !measured.found.overflows.is_empty() {
            measured.ask_for_safe_caps(job)?;
        }
        Ok(measured)
    }

    /// Goes on from an earlier tier.
    pub(crate) fn deeper(mut self, job: Job, tier: Tier) -> Result<Self, Cancelled> {
        if std::mem::replace(&mut self.tier, tier) == Tier::Quick {
            let is_proved = self.unproved.is_empty() && self.session.is_accepted;
            if !(self.has_totals && is_proved) {
                match shape::walk_closely(job.known.code(), &self.caps, job.cancel)? {
                    Ok(shapes) => self.take_shapes(shapes),
                    Err(_) => self.make_do(job)?,
                }
            }
            self.search(job, false, self.search_steps() / BRIEF_SEARCH)?;
        }
        if tier == Tier::Thorough || self.walk.is_err() || !self.goals().overflows.is_empty() {
            self.walk_exactly(job)?;
        }
        self.search(job, tier == Tier::Thorough, self.search_steps())?;
        if !self.unproved.is_empty() {
            self.ask_for_safe_caps(job)?;
        }
        self.largest = self.found.largest.clone().map(|witness| self.profiled(job, witness));
        self.slowest = match &self.largest {
            Some(largest) if self.found.slowest.as_ref() == Some(&largest.witness) => Some(largest.clone()),
            _ => self.found.slowest.clone().map(|witness| self.profiled(job, witness)),
        };
        // A cancelled run looks like one that is too long, and must not be remembered as such.
        job.cancel.check()?;
        Ok(self)
    }

    fn take_shapes(&mut self, shapes: shape::Findings) {
        self.take_walk(bounds::of_shapes(&shapes));
        self.has_totals |= shapes.has_totals;
        let in_sessions = |site: &SiteId| shapes.session.suspects.as_ref().is_none_or(|it| it.contains(site));
        self.unproved.retain(|site| shapes.suspects.contains(site) && in_sessions(site));
        self.unproved_on_valid.retain(|site| shapes.valid_suspects.contains(site) && in_sessions(site));
        self.session = std::mem::take(&mut self.session).tightened_by(&shapes.session);
    }

    /// A formula knows the totals that a walk could not afford.
    fn take_formula(&mut self, job: Job) -> Result<(), Cancelled> {
        let found = by_formula(&job.compiled.draft, job.known.code(), Some(&self.caps), job.cancel)?;
        found.into_iter().for_each(|(_, findings)| self.take_shapes(findings));
        Ok(())
    }

    /// For a program that is too large to walk closely. Its formula says nothing of the state, or of the calls.
    fn make_do(&mut self, job: Job) -> Result<(), Cancelled> {
        self.take_formula(job)?;
        if self.session.state_cells.is_none()
            && let Ok(shapes) = shape::walk_coarsely(job.known.code(), &self.caps, job.cancel)?
        {
            self.take_shapes(shapes);
        }
        Ok(())
    }

    fn take_walk(&mut self, walk: Walk) {
        self.walk = Ok(bounds::with_calls_within_turn(self.walk.iter().fold(walk, Walk::tightened_by)));
    }

    fn walk_exactly(&mut self, job: Job) -> Result<(), Cancelled> {
        // It seldom proves a safe cap that shapes could not, and it takes more memory than all the rest.
        let is_brief = self.tier == Tier::Settled && job.compiled.safe.is_some() && self.walk.is_ok();
        let (tier, effort) =
            if is_brief { (Tier::Settled, Effort::BRIEF) } else { (Tier::Thorough, Effort::USUAL) };
        if self.exact_walk >= Some(tier) {
            return Ok(());
        }
        self.exact_walk = Some(tier);
        let program = Executable::new(&job.known.core, &self.caps, &job.known.arities);
        match machine::walk(&program, effort, job.cancel)? {
            Ok(walk) => {
                self.unproved.retain(|&site| walk.suspects.iter().any(|it| it.site == site));
                self.unproved_on_valid.retain(|site| self.unproved.contains(site));
                let witnesses = [&walk.witnesses.largest, &walk.witnesses.slowest].into_iter().flatten();
                let inputs =
                    walk.suspects.iter().flat_map(|it| &it.inputs).chain(witnesses.map(|it| &it.input));
                self.leads
                    .extend(inputs.filter_map(|input| Some(vec![turn::line_and_state(input)?.0.as_line()?])));
                self.take_walk(walk);
            }
            Err(gave_up) if self.walk.is_err() => self.walk = Err(Some(gave_up)),
            Err(_) => {}
        }
        Ok(())
    }

    /// What is neither proved nor seen to fail.
    fn goals(&self) -> Goals {
        let Self { session, found, .. } = self;
        let is_open = |site: &SiteId| found.overflows.iter().all(|it| it.site != *site);
        let limit = |it: &shape::Excess| Limit { path: it.path.clone(), along: it.along, most: it.most };
        Goals {
            overflows: self.unproved.iter().copied().filter(is_open).collect(),
            refusal: !session.is_accepted && found.refusal.is_none(),
            limits: session.excesses.iter().map(limit).collect(),
            growth: session.state_cells.is_none() && found.growth.is_none(),
            witnesses: false,
        }
    }

    fn search_steps(&self) -> u64 {
        // A turn also takes a step for each cell of its state.
        let state = self.session.state_cells.unwrap_or(UNBOUNDED_STATE_CELLS);
        let turn =
            self.walk.as_ref().map_or(u64::MAX, |walk| walk.any.steps.constant_part()).saturating_add(state);
        turn.saturating_mul(TURNS_SEARCHED + self.leads[0].len() as u64)
            .clamp(*SEARCH_STEPS.start(), *SEARCH_STEPS.end())
    }

    fn search(&mut self, job: Job, witnesses: bool, steps: u64) -> Result<(), Cancelled> {
        let mut goals = Goals { witnesses, ..self.goals() };
        // Only a search that knows which part grows can fill the rest of the state.
        goals.growth |= witnesses && self.found.growth.is_some();
        if goals.overflows.is_empty() && !goals.refusal && !goals.growth && !witnesses {
            return Ok(());
        }
        let mut found = search::search(self.subject(job), &goals, steps, job.cancel)?;
        let earlier = std::mem::take(&mut self.found);
        for (all, earlier) in [(&mut found.overflows, earlier.overflows), (&mut found.masked, earlier.masked)]
        {
            all.splice(..0, earlier);
            all.sort_by_key(|overflow| overflow.site);
            all.dedup_by_key(|overflow| overflow.site);
        }
        let (refusal, growth) = (earlier.refusal.or(found.refusal), earlier.growth.or(found.growth));
        let (largest, slowest) = if witnesses { (found.largest, found.slowest) } else { (None, None) };
        self.found = search::Findings { refusal, growth, largest, slowest, ..found };
        Ok(())
    }

    fn subject<'a>(&'a self, job: Job<'a>) -> Subject<'a> {
        let largest_line = self.session.largest_line.as_ref();
        Subject { core: &job.known.core, caps: Some(&self.caps), largest_line, sessions: &self.leads }
    }

    fn ask_for_safe_caps(&mut self, job: Job) -> Result<(), Cancelled> {
        let safe = job.known.safe_caps(&job.compiled.draft, job.cancel)?;
        self.has_safe_caps =
            matches!(&*safe, SafeCaps::Found { findings, .. } if findings.valid_suspects.is_empty());
        Ok(())
    }

    fn profiled(&self, job: Job, witness: Witness) -> Profiled {
        let Job { known, cancel, .. } = job;
        let program = &Executable::new(&known.core, &self.caps, &known.arities);
        let profile =
            Meter { program, limits: RunLimits::BRIEF, cancel }.profile(&witness.input, witness.peak);
        let sighting =
            Scout::new(&known.core, Some(&self.caps)).turn(&witness.input, RunLimits::PATIENT, cancel);
        Profiled { witness, valid: sighting.turn.is_ok_and(|turn| turn.valid), profile: profile.ok() }
    }
}
