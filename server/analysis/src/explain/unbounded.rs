//! The `unbounded-input` diagnostic: which part, and why what seems to bound it does not.

use telomare_base::{Code, Diagnostic, ModuleId, Related, Severity};
use telomare_sizing::{ChainId, PathId};
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::Step::{self, Left, Right};
use telomare_term::core::SiteId;

use super::calls::Call;
use super::inputs::{LINE, Path, direction, element, start_of_run, step_name};
use super::limits::element_noun;
use super::{Explainer, bare_name, descendants, named_call, own};

/// What a recursion runs on without a bound.
pub struct Unbounded {
    /// A number or a list in the input.
    pub part: Path,
    /// Left for a number, and right for a list.
    pub along: Step,
    /// How far along it the first test already is.
    pub offset: usize,
}

impl Explainer<'_> {
    pub(super) fn unbounded_input(&self, site: SiteId, path: PathId, chain: ChainId) -> Diagnostic {
        let (unbounded, calls) = (self.unbounded(site, path), self.calls_into(site, chain));
        let subject = self.callee(&calls).map_or("This call".to_owned(), |name| format!("`{name}`"));
        let (what, limit) = self.describe_unbounded(&unbounded);
        let mut message = format!("{subject} recurses on input that nothing bounds: {what}{limit}.");
        let mut related =
            vec![Related { span: self.first_line(self.triple(site)), message: "the recursion".to_owned() }];
        if let Some((sentence, place)) = self.failed_attempt(&unbounded.part, &calls) {
            message += &format!(" {sentence}");
            related.push(place);
        }
        let step = step_name(unbounded.along);
        message += &format!(
            " To compile, the program needs a refinement of the raw input, with a test such as `not ($99 {step} x)`."
        );
        let mut diagnostic = self.at_call(Code::UnboundedInput, Severity::Error, &calls, message);
        diagnostic.related.extend(related);
        diagnostic
    }

    /// The rejected path can lie below what the user wrote, as after `dMinus c 48`, so its last run
    /// of steps is folded away.
    pub(super) fn unbounded(&self, site: SiteId, path: PathId) -> Unbounded {
        let path = self.sizing.paths.steps(path);
        let written = self.around::<ast::Recursion>(self.triple(site)).next().and_then(|it| direction(&it));
        let along = written.unwrap_or(match path[..] {
            [Left] | [_, .., Right] => Right,
            _ => Left,
        });
        let start = start_of_run(&path, along);
        // Outside the line, a step or two more often picks a part of a tuple than counts along it.
        let unnamed = if path.starts_with(LINE) || path.len() > start + 2 { start } else { path.len() };
        let named =
            (start..=path.len().min(start + 2)).rev().find(|&depth| self.inputs().is_named(&path[..depth]));
        let depth = named.filter(|&depth| depth >= unnamed || along == Right).unwrap_or(unnamed);
        Unbounded { part: path[..depth].to_vec(), along, offset: path.len() - depth }
    }

    /// The list, if the part is an element of one whose other elements need the same bound.
    pub(super) fn whole_list<'p>(&self, part: &'p [Step]) -> Option<&'p [Step]> {
        let (list, index) = element(part)?;
        let is_other_element = |path: &Path| {
            let position =
                path.strip_prefix(list).and_then(|rest| rest.iter().position(|&step| step == Left));
            position.is_some_and(|position| position != index)
        };
        let is_list = list == LINE || self.length_limit(list).is_some_and(|length| length > index);
        (is_list && self.sorted_paths(&self.sizing.rejected).iter().any(is_other_element)).then_some(list)
    }

    /// The part, and a clause for the limit that it has in the other direction.
    fn describe_unbounded(&self, Unbounded { part, along, .. }: &Unbounded) -> (String, String) {
        let list = self.whole_list(part);
        let name = self.inputs().phrase(list.unwrap_or(part));
        let length =
            self.length_limit(list.unwrap_or(part)).map(|length| format!("; its length is at most {length}"));
        let what = match (list, along) {
            (Some(list), Left) => format!("the {}s of {name}", element_noun(list)),
            (Some(_), Right) => format!("the lengths of the lists in {name}"),
            (None, Left) => format!("the value of {name}"),
            (None, Right) => format!("the length of {name}"),
        };
        (what, length.unwrap_or_default())
    }

    /// A sentence on something that looks as if it should bound the part, and its place.
    fn failed_attempt(&self, part: &[Step], calls: &[Call]) -> Option<(String, Related)> {
        let is_about_part = |subject: &Path| subject.starts_with(part) || part.starts_with(subject);
        let mut refinements: Vec<_> =
            self.assessments().iter().filter(|it| it.subject.as_ref().is_some_and(is_about_part)).collect();
        refinements.sort_by_key(|it| (it.flaw.is_none(), it.span.module));
        let note = |span, message: &str| Related { span: self.first_line(span), message: message.to_owned() };
        let refinement = refinements.first().map(|it| {
            let place = match it.span.module {
                ModuleId::ENTRY => format!("on line {}", self.line(it.span)),
                module => format!("in `{}`", self.modules[module].name()),
            };
            let sentence = match it.flaw.is_none() && !it.facts.zeros.is_empty() {
                true => format!("The refinement {place} limits only what it tests."),
                false => format!("The refinement {place} does not bound it."),
            };
            (sentence, note(it.span, &self.learned(it)))
        });
        if refinements.first().is_some_and(|it| it.flaw.is_some()) {
            return refinement;
        }
        let guard = self.guard(part, calls).map(|guard| {
            let sentence = format!(
                "The test on line {} tells sizing nothing: it sizes both arms of an `if` for all input, and heeds an \
                 `assert` only in a refinement.",
                self.line(own(&guard))
            );
            (sentence, note(own(&guard), "this test is no refinement"))
        });
        guard.or(refinement)
    }

    /// A test of the part's size, in the condition of an `if` around the call or in a bare `assert`.
    fn guard(&self, part: &[Step], calls: &[Call]) -> Option<Expr> {
        let own_calls = calls.iter().filter(|call| call.span.module == ModuleId::ENTRY);
        let conditions = own_calls.flat_map(|call| {
            let conditions = self.around::<ast::If>(call.span).filter_map(|branch| branch.condition());
            conditions.filter(|condition| !condition.range().contains_range(call.span.range))
        });
        let is_assert = |expr: &Expr| named_call(expr).is_some_and(|(name, _)| bare_name(&name) == "assert");
        let asserts = descendants::<Expr>(&self.root).filter(is_assert);
        let measures_part = |expr: Expr| match self.inputs().path_of(&expr) {
            Some(path) => path.len() > part.len() + 1 && path.starts_with(part),
            None => named_call(&expr).is_some_and(|(name, arguments)| {
                let is_part = |argument| self.inputs().path_of(argument).is_some_and(|path| path == part);
                !["not", "and", "or"].contains(&bare_name(&name)) && arguments.iter().any(is_part)
            }),
        };
        conditions.chain(asserts).find(|test| descendants(test.syntax()).any(measures_part))
    }
}
