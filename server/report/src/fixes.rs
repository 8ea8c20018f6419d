//! Fixes for what sizing rejects or misreads. Each is offered only after the edited text is sized.

mod bounds;
mod insert;
mod validators;

use std::sync::Arc;

use self::validators::validator_fixes;
use telomare_analysis::{Cache, CapsChoice, Compiled, Tier, compile};
use telomare_base::{Cancel, Cancelled, Code, Diagnostic, Fix};
use telomare_lower::Modules;
use telomare_sizing::{Conclusion, Sizing};
use telomare_syntax::reindent;
use telomare_term::core::SiteId;

use self::bounds::{InputBound, SCALES, Scale, wanted_bound};
use self::insert::{Placement, refining_fix};
use crate::sizing::SizedProgram;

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
    let Some(before) = Candidate::new(modules, cancel)? else { return Ok(Vec::new()) };
    let sized = before.sized();
    if diagnostic.code == Code::UnboundedInput && before.rejected_site().is_some() {
        return Ok(Vec::from_iter(bounding_fix(&before, cancel)?));
    }
    let count = |trial: &Candidate| {
        trial.sized().diagnostics().iter().filter(|it| it.code == diagnostic.code).count()
    };
    let mut fixes = Vec::new();
    for fix in validator_fixes(&sized, diagnostic) {
        let (fix, after) = before.edited(fix, cancel)?;
        let is_mended = |after: &Candidate| after.is_no_worse_than(&before) && count(after) < count(&before);
        fixes.extend(after.filter(is_mended).map(|_| fix));
    }
    Ok(fixes)
}

/// Prefers a fix after which no cap overflows, then one after which the whole program sizes, and
/// last one that only clears the rejected site.
fn bounding_fix(before: &Candidate, cancel: &Cancel) -> Result<Option<Fix>, Cancelled> {
    let mut search = Search { before, cancel, partial: None };
    // A refinement that sizing cannot read spoils caps, unless the new one leaves it nothing to reject.
    let branching = |trial: &Candidate| trial.sized().assessments().iter().filter(|it| it.branches).count();
    if branching(before) > 0
        && let Ending::Sizes(fix, after) = search.anywhere(SCALES[0].following_user())?
        && branching(&after) < branching(before)
    {
        return Ok(Some(fix));
    }
    search.partial = None;
    let mut overflowing = None;
    for scale in SCALES {
        match search.anywhere(scale)? {
            Ending::Sizes(fix, after) if !after.overflows(cancel)? => return Ok(Some(fix)),
            // Smaller limits get one try at it. Past that, they would only hide the compiler's fault.
            Ending::Sizes(fix, _) if overflowing.is_none() => overflowing = Some(fix),
            Ending::TooLarge if overflowing.is_none() => {}
            _ => break,
        }
    }
    Ok(overflowing.or(search.partial))
}

struct Search<'a> {
    before: &'a Candidate,
    cancel: &'a Cancel,
    /// The first fix that cleared the rejected site, but left another fault.
    partial: Option<Fix>,
}

enum Ending {
    Sizes(Fix, Box<Candidate>),
    /// Sizing ran out of fuel, which smaller bounds may avoid.
    TooLarge,
    Stuck,
}

impl Search<'_> {
    fn anywhere(&mut self, scale: Scale) -> Result<Ending, Cancelled> {
        match self.add_bounds(Placement::OnNames, scale)? {
            Ending::Stuck => self.add_bounds(Placement::OnInput, scale),
            ending => Ok(ending),
        }
    }

    /// Adds the bound that each trial still lacks.
    fn add_bounds(&mut self, placement: Placement, scale: Scale) -> Result<Ending, Cancelled> {
        let sized = self.before.sized();
        let mut bounds: Vec<InputBound> = Vec::new();
        let mut wanted = wanted_bound(&sized, &bounds, scale);
        for _ in 0..ROUNDS {
            let Some(bound) = wanted.filter(|bound| !bounds.contains(bound)) else { break };
            bounds.retain(|known| !bound.covers(known));
            bounds.push(bound);
            let Some(fix) = refining_fix(&sized, &bounds, placement) else { break };
            let (fix, Some(after)) = self.before.edited(fix, self.cancel)? else { break };
            match after.sizing.conclusion {
                Conclusion::Ok => return Ok(Ending::Sizes(fix, after.into())),
                Conclusion::OutOfFuel { .. } => return Ok(Ending::TooLarge),
                Conclusion::UnboundedInput { .. } if after.rejected_site() == self.before.rejected_site() => {
                }
                Conclusion::UnboundedInput { .. } | Conclusion::OverBudget { .. } => {
                    _ = self.partial.get_or_insert(fix)
                }
                _ => break,
            }
            wanted = wanted_bound(&after.sized(), &bounds, scale);
        }
        Ok(Ending::Stuck)
    }
}

/// A text that the front end accepts, sized.
struct Candidate {
    compiled: Compiled,
    sizing: Arc<Sizing>,
}

impl Candidate {
    fn new(modules: &Modules, cancel: &Cancel) -> Result<Option<Self>, Cancelled> {
        let compiled = compile(modules, Some(CapsChoice::Compiler), cancel)?;
        Ok(compiled.sizing.clone().map(|sizing| Self { compiled, sizing }))
    }

    /// The fix with the lines moved that hang from its edits, and the trial of its text.
    fn edited(&self, fix: Fix, cancel: &Cancel) -> Result<(Fix, Option<Self>), Cancelled> {
        let entry = self.compiled.modules().entry();
        let fix = Fix { edits: reindent(entry.parse(), entry.text(), fix.edits), ..fix };
        let trial = Self::new(&self.compiled.modules().with_entry_text(fix.apply(entry.text())), cancel)?;
        Ok((fix, trial))
    }

    fn sized(&self) -> SizedProgram<'_> {
        SizedProgram::new(&self.compiled).expect("a trial is sized")
    }

    fn overflows(&self, cancel: &Cancel) -> Result<bool, Cancelled> {
        let findings = Cache::default().findings(
            self.compiled.modules(),
            Some(CapsChoice::Compiler),
            Tier::Quick,
            cancel,
        )?;
        Ok(findings.measured.is_some_and(|measured| !measured.found.overflows.is_empty()))
    }

    fn rejected_site(&self) -> Option<SiteId> {
        match self.sizing.conclusion {
            Conclusion::UnboundedInput { site, .. } => Some(site),
            _ => None,
        }
    }

    /// Mending a validator may uncover a missing bound, but not in a program that sized before.
    fn is_no_worse_than(&self, before: &Candidate) -> bool {
        self.sizing.conclusion == Conclusion::Ok
            || self.rejected_site().is_some() && before.sizing.conclusion != Conclusion::Ok
    }
}
