//! Fixes for what sizing rejects or misreads. Each is offered only after the edited text is sized.

mod bounds;
mod insert;
mod validators;

use telomare_base::{Cancel, Cancelled, Code, Diagnostic, Fix};
use telomare_lower::{Lowered, Modules, lower};
use telomare_sizing::{Outcome, Sizing, size};
use telomare_syntax::reindent;

use self::bounds::{Bound, SCALES};
use self::insert::Placement;
use super::Explainer;

/// The most bounds that one fix adds, one trial after another.
const ROUNDS: usize = 12;

/// Whether [`tried_fixes`] can have anything for such a diagnostic.
pub fn has_tried_fixes(code: Code) -> bool {
    matches!(code, Code::UnboundedInput | Code::OverBudget | Code::ReferenceCrash | Code::InvertedRefinement)
}

/// The fixes to the entry file that are seen to work. It takes several runs of sizing.
pub fn tried_fixes(
    modules: &Modules,
    diagnostic: &Diagnostic,
    cancel: &Cancel,
) -> Result<Vec<Fix>, Cancelled> {
    let Some(before) = Trial::new(modules.clone(), cancel)? else { return Ok(Vec::new()) };
    let explainer = before.explainer();
    if diagnostic.code == Code::UnboundedInput && before.rejects_input() {
        return Ok(Vec::from_iter(bounding_fix(&before, cancel)?));
    }
    let count = |trial: &Trial| {
        trial.explainer().diagnostics().iter().filter(|it| it.code == diagnostic.code).count()
    };
    let mut fixes = Vec::new();
    for fix in explainer.validator_fixes(diagnostic) {
        let (fix, after) = before.edited(fix, cancel)?;
        let is_mended = |after: &Trial| after.is_no_worse_than(&before) && count(after) < count(&before);
        fixes.extend(after.filter(is_mended).map(|_| fix));
    }
    Ok(fixes)
}

/// Prefers a fix after which the whole program sizes to one that only clears the rejected site.
fn bounding_fix(before: &Trial, cancel: &Cancel) -> Result<Option<Fix>, Cancelled> {
    let Outcome::UnboundedInput { site: rejected, .. } = before.sizing.outcome else { return Ok(None) };
    let explainer = before.explainer();
    let mut partial = None;
    let mut search = |placement, scale| -> Result<Search, Cancelled> {
        let mut bounds = Vec::new();
        let mut wanted = explainer.wanted_bound(&bounds, scale);
        for _ in 0..ROUNDS {
            let Some(bound) = wanted.filter(|bound| !bounds.contains(bound)) else { break };
            bounds.retain(|known: &Bound| !bound.covers(known));
            bounds.push(bound);
            let Some(fix) = explainer.refining_fix(&bounds, placement) else { break };
            let (fix, Some(after)) = before.edited(fix, cancel)? else { break };
            match after.sizing.outcome {
                Outcome::Ok => return Ok(Search::Found(fix)),
                Outcome::OutOfFuel { .. } => return Ok(Search::TooLarge),
                Outcome::UnboundedInput { site, .. } if site == rejected => {}
                Outcome::UnboundedInput { .. } | Outcome::OverBudget { .. } => _ = partial.get_or_insert(fix),
                _ => break,
            }
            wanted = after.explainer().wanted_bound(&bounds, scale);
        }
        Ok(Search::Stuck)
    };
    for scale in SCALES {
        let mut found = search(Placement::OnNames, scale)?;
        if let Search::Stuck = found {
            found = search(Placement::OnInput, scale)?;
        }
        match found {
            Search::Found(fix) => return Ok(Some(fix)),
            Search::TooLarge => {}
            Search::Stuck => break,
        }
    }
    Ok(partial)
}

enum Search {
    Found(Fix),
    /// Sizing ran out of fuel, which smaller bounds may avoid.
    TooLarge,
    Stuck,
}

/// A text that the front end accepts, sized.
struct Trial {
    modules: Modules,
    lowered: Lowered,
    sizing: Sizing,
}

impl Trial {
    fn new(modules: Modules, cancel: &Cancel) -> Result<Option<Self>, Cancelled> {
        let lowered = lower(&modules, cancel)?;
        let sizing = lowered.program.as_ref().map(|program| size(&program.core, cancel)).transpose()?;
        Ok(sizing.map(|sizing| Self { modules, lowered, sizing }))
    }

    /// The fix with the lines moved that hang from its edits, and the trial of its text.
    fn edited(&self, fix: Fix, cancel: &Cancel) -> Result<(Fix, Option<Self>), Cancelled> {
        let entry = self.modules.entry();
        let fix = Fix { edits: reindent(entry.parse(), entry.text(), fix.edits), ..fix };
        let trial = Self::new(self.modules.with_entry_text(fix.apply(entry.text())), cancel)?;
        Ok((fix, trial))
    }

    fn explainer(&self) -> Explainer<'_> {
        let Lowered { definitions, main, program, .. } = &self.lowered;
        let program = program.as_ref().expect("only a program is sized");
        Explainer::new(&self.modules, definitions, *main, program, &self.sizing)
    }

    fn rejects_input(&self) -> bool {
        matches!(self.sizing.outcome, Outcome::UnboundedInput { .. })
    }

    /// Mending a validator may uncover a missing bound, but not in a program that sized before.
    fn is_no_worse_than(&self, before: &Trial) -> bool {
        self.sizing.outcome == Outcome::Ok || self.rejects_input() && before.sizing.outcome != Outcome::Ok
    }
}
