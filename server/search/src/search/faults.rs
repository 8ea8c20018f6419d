//! Tells overflows and refused states from other aborts, shrinks their sessions, and has the meter confirm them.

use rustc_hash::FxHashMap;
use telomare_machine::{Outcome, RunLimits};
use telomare_term::core::{NodeId, SiteId};
use telomare_term::turn;

use super::Search;
use crate::sessions::{Ending, Metered, Sessions, Spent, StateId, Trial, TrialId};
use crate::shrink::Shrinker;
use crate::{Overflow, Refusal};

/// How many other lines must fail a refinement too, before their state is blamed.
const SECOND_OPINIONS: usize = 4;

impl Search<'_> {
    pub(super) fn judge(&mut self, id: TrialId) -> Result<(), Spent> {
        let trial = self.sessions[id].clone();
        if let Some(overflow) = overflow_of(&self.sessions, &trial)
            && self.judged_overflows.insert(overflow)
        {
            self.report_overflow(id, overflow);
        }
        if let Some(check) = trial.failed.filter(|_| trial.is_rejected())
            && self.findings.refusal.is_none()
            && trial.from != StateId::START
            && !self.judged_states.contains(&trial.from)
        {
            let mut lines = vec![self.writer.keyboard.plain_line.clone(), "1".to_owned(), "a".to_owned()];
            lines.extend(self.writer.commands().iter().take(SECOND_OPINIONS).cloned());
            if is_refused(&mut self.sessions, id, check, &lines)? {
                self.judged_states.insert(trial.from);
                self.report_refusal(id, check, &lines);
            }
        }
        Ok(())
    }

    fn report_overflow(&mut self, id: TrialId, (site, is_masked): (SiteId, bool)) {
        let (lines, last) = self.simplified(id, |sessions, last| {
            Ok(overflow_of(sessions, &sessions[last]) == Some((site, is_masked)))
        });
        let metered = self.sessions.meter(last, true, RunLimits::PATIENT.steps);
        let Some(Metered { input, calls, .. }) =
            metered.filter(|it| it.turn.outcome == Outcome::Overflow(site))
        else {
            return;
        };
        let needed = self.sessions.scout_uncapped(&input, u64::MAX).turn.ok();
        // It was given less time before, and may only now have shown that it aborts anyway.
        if needed.as_ref().is_some_and(|turn| matches!(turn.outcome, Outcome::Data(_)) == is_masked) {
            self.judged_overflows.remove(&(site, is_masked));
            return;
        }
        let needed = needed.map(|turn| turn.reached[site.index()]);
        let found = if is_masked { &mut self.findings.masked } else { &mut self.findings.overflows };
        found.push(Overflow { site, lines, input, needed, calls });
    }

    fn report_refusal(&mut self, id: TrialId, check: NodeId, other_lines: &[String]) {
        let (lines, last) =
            self.simplified(id, |sessions, last| is_refused(sessions, last, check, other_lines));
        let metered = self.sessions.meter(last, false, RunLimits::PATIENT.steps);
        if let Some(Outcome::Aborted(payload)) = metered.map(|it| it.turn.outcome) {
            self.findings.refusal = Some(Refusal { lines, check, payload });
        }
    }

    /// A plain session whose last turn passes a test that this trial passes, and that turn.
    fn simplified(
        &mut self,
        trial: TrialId,
        test: impl Fn(&mut Sessions, TrialId) -> Result<bool, Spent>,
    ) -> (Vec<String>, TrialId) {
        let is_last_goal = !self.goals.witnesses
            && self.suspects().count() + usize::from(self.seeks_refusal()) + usize::from(self.seeks_growth())
                <= 1;
        self.shrunk(trial, self.budget / if is_last_goal { 2 } else { 4 }, test, |shrinker| {
            shrinker.simplify()
        })
    }

    /// Shrinks with an allowance of its own, which may draw on what is kept back.
    pub(super) fn shrunk(
        &mut self,
        trial: TrialId,
        allowance: u64,
        test: impl Fn(&mut Sessions, TrialId) -> Result<bool, Spent>,
        passes: fn(&mut Shrinker) -> Result<(), Spent>,
    ) -> (Vec<String>, TrialId) {
        let sessions = &mut self.sessions;
        let limit = (sessions.spent + allowance).min(self.budget);
        let outer_limit = std::mem::replace(&mut sessions.limit, limit);
        let _ = sessions.tidy(trial);
        let lines = sessions.lines(trial);
        let mut last_turns = FxHashMap::default();
        let test = &mut |lines: &[String]| {
            let (last, length) = sessions.replay(lines)?;
            let passes = test(sessions, last)?;
            last_turns.extend(passes.then(|| (lines[..length].to_vec(), last)));
            Ok(passes.then_some(length))
        };
        let mut shrinker = Shrinker { lines, test };
        let _ = passes(&mut shrinker);
        let lines = shrinker.lines;
        sessions.limit = outer_limit;
        let last = last_turns.get(&lines).copied().unwrap_or(trial);
        (lines, last)
    }
}

/// The site of an overflow that a session can meet, and whether the turn would be rejected without it.
fn overflow_of(sessions: &Sessions, trial: &Trial) -> Option<(SiteId, bool)> {
    let site = trial.overflow.filter(|_| sessions[trial.from].within_caps)?;
    match trial.ending {
        Ending::Continues(_) | Ending::Quits => Some((site, false)),
        Ending::Unfinished => trial.failed.is_none().then_some((site, false)),
        Ending::Aborts(check) => (check.is_some() && check == trial.failed).then_some((site, true)),
    }
}

/// Whether a turn ends in this check because of its state: other lines fail it too, and with the state
/// before, this line does not.
fn is_refused(
    sessions: &mut Sessions,
    id: TrialId,
    check: NodeId,
    other_lines: &[String],
) -> Result<bool, Spent> {
    let Trial { from, line, ending, .. } = sessions[id].clone();
    if ending != Ending::Aborts(Some(check)) || from == StateId::START {
        return Ok(false);
    }
    for other in other_lines {
        let other = sessions.run(from, other)?;
        if sessions[other].failed.is_none() {
            return Ok(false);
        }
    }
    let before = sessions[sessions[from].arrival].from;
    if before != StateId::START {
        let earlier = sessions.run(before, &line)?;
        // A state that was refused unnoticed may have led to this one.
        let was_unnoticed = sessions[sessions[from].arrival].failed == Some(check);
        return Ok(sessions[earlier].failed != Some(check) || was_unnoticed);
    }
    let without_state = sessions.scout_uncapped(&turn::input(&line, &sessions[before].data), u64::MAX);
    Ok(without_state.turn.is_ok_and(|turn| !turn.failed_checks.contains(&check)))
}
