//! The compiler's `unbounded-input`: which parts it rejects, and why what seems to bound them does not.

use std::collections::BTreeSet;

use telomare_base::{Code, Diagnostic, ModuleId, Related};
use telomare_shape::{Dimension, InputPart, PathStep};
use telomare_sizing::{ChainId, Conclusion, PathId};
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::Step::{self, Left, Right};
use telomare_term::core::SiteId;

use super::calls::{Call, at_recursion, calls_into, subject_of, triple_of};
use super::inputs::{LINE, Path, direction, element, start_of_run};
use super::limits::{length_limit, sorted_paths};
use super::refinements::what_is_learned;
use super::{SizedProgram, bare_name, descendants, named_call, own};
use crate::unbounded::{named_parts, remedy, what_is_unbounded};

/// Something with more parts than this is taken for a list.
const LONGEST_TUPLE: usize = 4;

pub(crate) fn unbounded_input(
    sized: &SizedProgram,
    site: SiteId,
    path: PathId,
    chain: ChainId,
) -> Diagnostic {
    let (parts, calls) = (with_rejected_parts(sized), calls_into(sized, site, chain));
    let mut message = what_is_unbounded(sized.inputs(), &subject_of(sized, &calls), &parts);
    let (rejected, _) =
        list_or_number(sized, &sized.sizing.paths.steps(path), written_direction(sized, site));
    let attempt = failed_attempt(sized, &rejected, &calls);
    message.extend(attempt.iter().map(|(sentence, _)| format!(" {sentence}")));
    let mut diagnostic = at_recursion(sized, Code::UnboundedInput, site, &calls, message + &remedy(&parts));
    diagnostic.related.extend(attempt.map(|(_, place)| place));
    diagnostic
}

/// The parts that the shape walk finds unbounded, and those that only the compiler does. It heeds no
/// `if`, and cannot read every refinement.
pub(crate) fn with_rejected_parts(sized: &SizedProgram) -> Vec<InputPart> {
    let mut parts = named_parts(sized.inputs(), sized.unbounded);
    let Conclusion::UnboundedInput { site, path, .. } = sized.sizing.conclusion else { return parts };
    let rejected = sorted_paths(sized, &sized.sizing.rejected);
    let first = (&sized.sizing.paths.steps(path), written_direction(sized, site));
    for (path, direction) in [first].into_iter().chain(rejected.iter().map(|path| (path, None))) {
        if parts.iter().any(|part| runs_along(path, part)) {
            continue;
        }
        let (start, along) = list_or_number(sized, path, direction);
        let dimension = if along == Left { Dimension::Value } else { Dimension::Length };
        let (mut outer, mut lists) = (&start[..], 0);
        while let Some(list) = whole_list(sized, outer, &rejected) {
            (outer, lists) = (list, lists + 1);
        }
        let steps = outer.iter().map(|&step| step.into()).chain(std::iter::repeat_n(PathStep::Each, lists));
        parts.push(InputPart { path: steps.collect(), dimension });
    }
    parts.sort();
    parts.dedup();
    parts
}

/// Whether a limit on the part bounds a path: it leads toward the part, and from there only along it.
fn runs_along(mut path: &[Step], part: &InputPart) -> bool {
    for step in &part.path {
        let skipped =
            if *step == PathStep::Each { path.iter().take_while(|&&it| it == Right).count() } else { 0 };
        let Some(rest) = path[skipped..].strip_prefix(&[step.as_step().unwrap_or(Left)]) else {
            return path[skipped..].is_empty();
        };
        path = rest;
    }
    path.iter().all(|&step| (step == Left) == (part.dimension == Dimension::Value))
}

fn written_direction(sized: &SizedProgram, site: SiteId) -> Option<Step> {
    direction(&sized.around::<ast::Recursion>(triple_of(sized, site)).next()?)
}

/// The list or the number that a rejected path runs along, and its step. The path can lie below what
/// the user wrote, as after `dMinus c 48`, so its last run of steps is folded away.
fn list_or_number(sized: &SizedProgram, path: &[Step], written: Option<Step>) -> (Path, Step) {
    let along = written.unwrap_or(match path {
        [Left] | [_, .., Right] => Right,
        _ => Left,
    });
    let start = start_of_run(path, along);
    let mut near = start..=path.len().min(start + 2);
    let named = near.rfind(|&depth| sized.inputs().is_named(&path[..depth]));
    // Outside the line, the first steps of the run can pick a part of a tuple.
    let depth = match along {
        _ if path.starts_with(LINE) => named.unwrap_or(start),
        Left => (named.unwrap_or(start)..path.len())
            .find(|&depth| !is_tuple(sized, &path[..depth]))
            .unwrap_or(path.len()),
        Right => named.unwrap_or(if path.len() > start + 2 { start } else { path.len() }),
    };
    (path[..depth].to_vec(), along)
}

/// Whether the entry file takes the right of a part, which it would not of a number.
fn is_tuple(sized: &SizedProgram, part: &[Step]) -> bool {
    let right = [part, &[Right]].concat();
    let is_below_right = |expr| sized.inputs().path_of(&expr).is_some_and(|path| path.starts_with(&right));
    sized.inputs().is_named(&right) || descendants(&sized.root).any(is_below_right)
}

/// The list, if the part is an element of one whose other elements are rejected too.
fn whole_list<'p>(sized: &SizedProgram, part: &'p [Step], rejected: &[Path]) -> Option<&'p [Step]> {
    let (outermost, index) = element(part)?;
    // In the state, the list can be the last part of a tuple.
    let named = (outermost.len()..part.len()).rfind(|&depth| sized.inputs().is_named(&part[..depth]));
    let list = &part[..named.filter(|_| outermost != LINE).unwrap_or(outermost.len())];
    let index = index - (list.len() - outermost.len());
    let index_in_list = |path: &Path| path.strip_prefix(list)?.iter().position(|&step| step == Left);
    let indexes: BTreeSet<usize> = rejected.iter().filter_map(index_in_list).chain([index]).collect();
    let is_list = list == LINE || length_limit(sized, list).is_some_and(|length| length > index);
    (indexes.len() > if is_list { 1 } else { LONGEST_TUPLE }).then_some(list)
}

/// A sentence on something that looks as if it should bound the part, and its place.
fn failed_attempt(sized: &SizedProgram, part: &[Step], calls: &[Call]) -> Option<(String, Related)> {
    let is_about_part = |subject: &Path| subject.starts_with(part) || part.starts_with(subject);
    let mut refinements: Vec<_> =
        sized.assessments().iter().filter(|it| it.subject.as_ref().is_some_and(is_about_part)).collect();
    refinements.sort_by_key(|it| (it.flaw.is_none(), it.span.module));
    let note =
        |span, message: &str| Related { span: sized.modules.first_line(span), message: message.to_owned() };
    let refinement = refinements.first().map(|it| {
        let place = match it.span.module {
            ModuleId::ENTRY => format!("on line {}", sized.line(it.span)),
            module => format!("in `{}`", sized.modules[module].name()),
        };
        let sentence = match it.flaw {
            None if !it.facts.zeros.is_empty() => {
                format!("The refinement {place} limits only what it tests.")
            }
            _ if it.warns => {
                format!("The refinement {place} does not bound it, as its warning explains.")
            }
            _ => format!("The refinement {place} does not bound it. {}", what_is_learned(sized, it)),
        };
        (sentence, note(it.span, &what_is_learned(sized, it)))
    });
    if refinements.first().is_some_and(|it| it.flaw.is_some()) {
        return refinement;
    }
    let guard = guard_of(sized, part, calls).map(|guard| {
        let sentence = format!(
            "The test on line {} tells sizing nothing: it sizes both arms of an `if` for all input, and heeds an \
             `assert` only in a refinement.",
            sized.line(own(&guard))
        );
        (sentence, note(own(&guard), "this test is no refinement"))
    });
    guard.or(refinement)
}

/// A test of the part's size, in the condition of an `if` around the call or in a bare `assert`.
fn guard_of(sized: &SizedProgram, part: &[Step], calls: &[Call]) -> Option<Expr> {
    let own_calls = calls.iter().filter(|call| call.span.module == ModuleId::ENTRY);
    let conditions = own_calls.flat_map(|call| {
        let conditions = sized.around::<ast::If>(call.span).filter_map(|branch| branch.condition());
        conditions.filter(|condition| !condition.range().contains_range(call.span.range))
    });
    let is_assert = |expr: &Expr| named_call(expr).is_some_and(|(name, _)| bare_name(&name) == "assert");
    let asserts = descendants::<Expr>(&sized.root).filter(is_assert);
    let measures_part = |expr: Expr| match sized.inputs().path_of(&expr) {
        Some(path) => path.len() > part.len() + 1 && path.starts_with(part),
        None => named_call(&expr).is_some_and(|(name, arguments)| {
            let is_part = |argument| sized.inputs().path_of(argument).is_some_and(|path| path == part);
            !["not", "and", "or"].contains(&bare_name(&name)) && arguments.iter().any(is_part)
        }),
    };
    conditions.chain(asserts).find(|test| descendants(test.syntax()).any(measures_part))
}
