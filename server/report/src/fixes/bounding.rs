//! The one fix that gives every unbounded part a limit.

use telomare_analysis::{Cache, CapsChoice, Compiled, Findings, Measured, Tier};
use telomare_base::{Cancel, Cancelled, Fix, Verdict};
use telomare_lower::Modules;
use telomare_shape::{Dimension, InputPart, Limits, PathStep};

use super::insert::{Placement, refining_edits};
use super::reindented;
use crate::caps::safe_caps_fix;
use crate::sizing::inputs::Inputs;
use crate::sizing::limits::element_noun;
use crate::source::SourceProgram;
use crate::unbounded::{by_outermost, parts_to_limit};
use crate::wording::listed;

/// How often the edited program may turn out to have more unbounded parts.
const ROUNDS: usize = 4;
/// A title lists the limits of this many lists and numbers.
const LIMITS_IN_TITLE: usize = 3;

/// What the analysis makes of the edited program.
enum Judgement {
    Bounded,
    /// The compiler's sizing gives up on it, or finds a cap that may overflow.
    NeedsSafeCaps,
    Unbounded(Vec<InputPart>),
    NoBound,
}

/// None unless the edited program has been seen to have a bound.
pub(super) fn bounding_fix(before: &Compiled, cancel: &Cancel) -> Result<Option<Fix>, Cancelled> {
    let Some(source) = SourceProgram::new(before) else { return Ok(None) };
    let mut parts = parts_to_limit(before);
    'rounds: for _ in 0..ROUNDS {
        let Some(limits) = before.fitting_limits(&parts, cancel)?.filter(|it| !it.is_empty()) else { break };
        let mut tried = None;
        for placement in [Placement::OnNames, Placement::OnInput] {
            let Some(edits) = refining_edits(&source, &before.draft.linked, &limits, placement) else {
                break;
            };
            if tried.replace(edits.clone()).is_some_and(|tried| tried == edits) {
                break;
            }
            let fix = reindented(source.modules, Fix { title: title(source.inputs(), &limits), edits });
            match judge(&source.modules.with_entry_text(fix.apply(source.modules.entry().text())), cancel)? {
                Judgement::Bounded => return Ok(Some(fix)),
                Judgement::NeedsSafeCaps => return Ok(Some(with_safe_caps(source.modules, fix))),
                Judgement::Unbounded(more) if more.iter().any(|part| !limits.contains_key(part)) => {
                    parts.extend(more);
                    continue 'rounds;
                }
                // Some use of a part goes around its name.
                Judgement::Unbounded(_) => {}
                Judgement::NoBound => break,
            }
        }
        break;
    }
    Ok(None)
}

fn judge(edited: &Modules, cancel: &Cancel) -> Result<Judgement, Cancelled> {
    let cache = Cache::default();
    let analyze = |caps| cache.findings(edited, Some(caps), Tier::Quick, cancel);
    let is_safe = edited.entry().parse().caps_choice().is_some_and(|(choice, _)| choice == CapsChoice::Safe);
    let own = analyze(if is_safe { CapsChoice::Safe } else { CapsChoice::Compiler })?;
    match (own.compiled.verdict, bounded(&own)) {
        (Verdict::UnboundedInput, _) => return Ok(Judgement::Unbounded(parts_to_limit(&own.compiled))),
        (_, Some(measured)) if is_safe || measured.unproved.is_empty() => return Ok(Judgement::Bounded),
        _ if is_safe => return Ok(Judgement::NoBound),
        _ => {}
    }
    let safe = analyze(CapsChoice::Safe)?;
    Ok(match (bounded(&own), bounded(&safe)) {
        (_, Some(safe)) if safe.unproved_on_valid.is_empty() => Judgement::NeedsSafeCaps,
        (Some(own), _) if own.found.overflows.is_empty() => Judgement::Bounded,
        // A guessed cap would only hide a recursion that does not stop.
        (_, Some(_)) if own.compiled.verdict != Verdict::OverBudget => Judgement::NeedsSafeCaps,
        _ if safe.compiled.verdict == Verdict::UnboundedInput => {
            Judgement::Unbounded(parts_to_limit(&safe.compiled))
        }
        _ => Judgement::NoBound,
    })
}

/// What is measured of a program, if that bounds each turn and some input passes.
fn bounded(findings: &Findings) -> Option<&Measured> {
    let measured = findings.measured.as_deref()?;
    let walk = measured.walk.as_ref().ok()?;
    (walk.valid.is_some() && !walk.any.steps.overflowed() && !walk.any.cells.overflowed()).then_some(measured)
}

fn with_safe_caps(modules: &Modules, mut fix: Fix) -> Fix {
    fix.title += ", and use safe caps";
    for comment in safe_caps_fix(modules.entry()).edits {
        match fix.edits.iter_mut().find(|edit| edit.range == comment.range) {
            Some(edit) => edit.text.insert_str(0, &comment.text),
            None => fix.edits.push(comment),
        }
    }
    fix.edits.sort_by_key(|edit| edit.range.start());
    fix
}

fn title(inputs: &Inputs, limits: &Limits) -> String {
    let groups = by_outermost(limits.keys());
    let in_line = groups.iter().filter(|(_, parts)| parts[0].is_in_line()).count();
    let shown = if groups.len() > LIMITS_IN_TITLE { in_line.min(LIMITS_IN_TITLE) } else { groups.len() };
    let describe = |(path, parts): &(Vec<_>, Vec<&InputPart>)| {
        let (name, first) = (inputs.phrase(path), limits[parts[0]]);
        let is_direct = |part: &InputPart| part.path[path.len()..].iter().all(|&step| step == PathStep::Each);
        match &parts[..] {
            [number, ..] if number.dimension == Dimension::Value => format!("{name} to at most {first}"),
            [_, rows, ..] if rows.dimension == Dimension::Length && is_direct(rows) => {
                format!("{name} to {first} lists of {}", limits[*rows])
            }
            [line, _] if line.is_in_line() => format!("{name} to {first} ASCII characters"),
            _ => format!("{name} to {first} {}{}", element_noun(path), if first == 1 { "" } else { "s" }),
        }
    };
    let mut phrases: Vec<String> = groups[..shown].iter().map(describe).collect();
    phrases.extend((shown < groups.len()).then(|| match shown == in_line {
        true => format!("{} parts of the state", groups.len() - shown),
        false => format!("{} more parts", groups.len() - shown),
    }));
    let lead = if phrases.len() > 1 { "refinements that limit" } else { "a refinement that limits" };
    format!("Add {lead} {}", listed(&phrases))
}
