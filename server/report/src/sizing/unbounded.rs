//! The `unbounded-input` diagnostic: which part, and why what seems to bound it does not.

use std::collections::BTreeSet;

use telomare_base::{Code, Diagnostic, ModuleId, Related};
use telomare_sizing::{ChainId, PathId};
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::Step::{self, Left, Right};
use telomare_term::core::SiteId;

use super::calls::{Call, at_recursion, calls_into, subject_of, triple_of};
use super::inputs::{LINE, Path, direction, element, start_of_run, step_name};
use super::limits::{element_noun, length_limit, sorted_paths};
use super::refinements::what_is_learned;
use super::{SizedProgram, bare_name, descendants, named_call, own};

/// Something with more parts than this is taken for a list.
const LONGEST_TUPLE: usize = 4;

/// What a recursion runs on without a bound.
pub struct Unbounded {
    /// A number or a list in the input.
    pub part: Path,
    /// Left for a number, and right for a list.
    pub along: Step,
    /// How far along it the first test already is.
    pub offset: usize,
}

pub(crate) fn unbounded_input(
    sized: &SizedProgram,
    site: SiteId,
    path: PathId,
    chain: ChainId,
) -> Diagnostic {
    let (unbounded, calls) = (unbounded_part(sized, site, path), calls_into(sized, site, chain));
    let subject = subject_of(sized, &calls);
    let (what, limit) = describe_unbounded(sized, &unbounded);
    let mut message = format!("{subject} recurses on input that nothing bounds: {what}{limit}.");
    let attempt = failed_attempt(sized, &unbounded.part, &calls);
    message.extend(attempt.iter().map(|(sentence, _)| format!(" {sentence}")));
    let step = step_name(unbounded.along);
    message += &format!(
        " To compile, the program needs a refinement of the raw input, with a test such as `not ($99 {step} x)`."
    );
    let mut diagnostic = at_recursion(sized, Code::UnboundedInput, site, &calls, message);
    diagnostic.related.extend(attempt.map(|(_, place)| place));
    diagnostic
}

/// The rejected path can lie below what the user wrote, as after `dMinus c 48`, so its last run
/// of steps is folded away.
pub(crate) fn unbounded_part(sized: &SizedProgram, site: SiteId, path: PathId) -> Unbounded {
    let path = sized.sizing.paths.steps(path);
    let written = sized.around::<ast::Recursion>(triple_of(sized, site)).next().and_then(|it| direction(&it));
    let along = written.unwrap_or(match path[..] {
        [Left] | [_, .., Right] => Right,
        _ => Left,
    });
    let start = start_of_run(&path, along);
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
    Unbounded { part: path[..depth].to_vec(), along, offset: path.len() - depth }
}

/// Whether the entry file takes the right of a part, which it would not of a number.
fn is_tuple(sized: &SizedProgram, part: &[Step]) -> bool {
    let right = [part, &[Right]].concat();
    let is_below_right = |expr| sized.inputs().path_of(&expr).is_some_and(|path| path.starts_with(&right));
    sized.inputs().is_named(&right) || descendants(&sized.root).any(is_below_right)
}

/// The list, if the part is an element of one whose other elements need the same bound. Those are
/// among the rejected paths and the `known` ones.
pub(crate) fn whole_list<'p>(sized: &SizedProgram, part: &'p [Step], known: &[Path]) -> Option<&'p [Step]> {
    let (outermost, index) = element(part)?;
    // In the state, the list can be the last part of a tuple.
    let named = (outermost.len()..part.len()).rfind(|&depth| sized.inputs().is_named(&part[..depth]));
    let list = &part[..named.filter(|_| outermost != LINE).unwrap_or(outermost.len())];
    let index = index - (list.len() - outermost.len());
    let rejected = sorted_paths(sized, &sized.sizing.rejected);
    let index_in_list = |path: &Path| path.strip_prefix(list)?.iter().position(|&step| step == Left);
    let indexes: BTreeSet<usize> =
        rejected.iter().chain(known).filter_map(index_in_list).chain([index]).collect();
    let is_list = list == LINE || length_limit(sized, list).is_some_and(|length| length > index);
    (indexes.len() > if is_list { 1 } else { LONGEST_TUPLE }).then_some(list)
}

/// The part, and a clause for the limit that it has in the other direction.
fn describe_unbounded(sized: &SizedProgram, Unbounded { part, along, .. }: &Unbounded) -> (String, String) {
    let list = whole_list(sized, part, &[]);
    let name = sized.inputs().phrase(list.unwrap_or(part));
    let length =
        length_limit(sized, list.unwrap_or(part)).map(|length| format!("; its length is at most {length}"));
    let what = match (list, along) {
        (Some(list), Left) => format!("the {}s of {name}", element_noun(list)),
        (Some(_), Right) => format!("the lengths of the lists in {name}"),
        (None, Left) => format!("the value of {name}"),
        (None, Right) => format!("the length of {name}"),
    };
    (what, length.unwrap_or_default())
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
