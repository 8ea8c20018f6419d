//! What each refinement teaches sizing, and the ways in which one does not do what it seems to.

use rustc_hash::FxHashSet;
use telomare_base::{ModuleId, Span};
use telomare_sizing::{ChainId, Conclusion, Facts, Loop, PathId, Reading, Refined, Unread};
use telomare_syntax::ast::{self, AstNode, Expr, Pattern};
use telomare_term::core::{Node, NodeId};

use super::calls::calls_into;
use super::inputs::Path;
use super::{SizedProgram, bare_name, descendants, named_call, own};

/// The recursions that are searched for one in the other arm from a refinement.
const SEARCHED_LOOPS: usize = 64;

/// All that is known of one refinement in the source.
pub struct Assessment {
    pub span: Span,
    /// The part of the input that it is about, where that is known.
    pub subject: Option<Path>,
    pub facts: Facts,
    pub flaw: Option<Flaw>,
    /// Whether the flaw is a mistake whatever the refinement is for. One that only checks at run
    /// time is no mistake.
    pub warns: bool,
    /// Whether sizing runs it without having understood it, and so takes it as an `if`.
    pub branches: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Unused,
    /// Nothing calls the function that holds it, or sizing fails first.
    NotRun,
    /// An annotated parameter, which only looks like a refinement.
    Pattern,
    /// It lies in a recursion, or in a function chosen on the input.
    Unreached,
    Unread(Unread),
    /// It gives 1 for good input.
    InsideOut,
    RejectsWithOne,
    /// It accepts a pair at this path, which sizing takes for zero.
    Unenforced(PathId),
    /// It runs in one arm of an `if`, and this call in the other relies on it.
    OneArm(Span),
}

impl Assessment {
    fn unread(span: Span, flaw: Flaw) -> Self {
        let facts = Facts::default();
        Self { span, subject: None, facts, flaw: Some(flaw), warns: true, branches: false }
    }
}

pub(crate) fn assess_all(sized: &SizedProgram) -> Vec<Assessment> {
    let nodes = sized.program.core.nodes.iter().enumerate();
    let checks =
        nodes.filter(|(_, node)| matches!(node, Node::Check { .. })).map(|(index, _)| NodeId::new(index));
    let mut checks: Vec<_> = checks.filter_map(|check| Some((sized.span(check)?, check))).collect();
    // Imports and list definitions copy a refinement.
    checks.sort_by_key(|(span, _)| (span.module, span.range.start()));
    let in_program: FxHashSet<Span> = checks.iter().map(|&(span, _)| span).collect();
    let mut all: Vec<_> = checks.chunk_by(|a, b| a.0 == b.0).map(|copies| assess(sized, copies)).collect();
    for node in sized.root.descendants() {
        if let Some(refinement) = ast::Refinement::cast(node.clone()) {
            all.extend((!in_program.contains(&own(&refinement))).then(|| assess_unused(sized, &refinement)));
        } else if let Some(lambda) = ast::Lambda::cast(node) {
            all.extend(lambda.patterns().filter_map(|pattern| assess_pattern(sized, pattern)));
        }
    }
    all
}

fn assess(sized: &SizedProgram, copies: &[(Span, NodeId)]) -> Assessment {
    let span = copies[0].0;
    let refined: Vec<&Refined> =
        copies.iter().filter_map(|(_, check)| sized.sizing.refinements.get(check)).collect();
    let readings: Vec<&Reading> = refined.iter().flat_map(|it| &it.readings).collect();
    let facts = Facts::union(readings.iter().filter_map(|it| it.facts.as_ref().ok()));
    let unbounded = refined.iter().find_map(|it| it.unbounded);
    let subject = readings.iter().find_map(|it| it.subject).or(unbounded);

    let unenforced = readings.iter().find_map(|it| it.unenforced);
    let unread = readings.iter().find_map(|it| it.facts.as_ref().err().copied());
    let flaw = match readings.iter().any(|it| it.rejects_with_one) {
        true if facts.pairs.is_empty() && !facts.zeros.is_empty() && unenforced.is_none() => {
            Some(Flaw::RejectsWithOne)
        }
        true => Some(Flaw::InsideOut),
        false if refined.is_empty() => Some(Flaw::NotRun),
        false if readings.is_empty() => Some(Flaw::Unreached),
        false if facts == Facts::default() => unread.map(Flaw::Unread),
        false => {
            unenforced.map(Flaw::Unenforced).or_else(|| unchecked_call(sized, &readings).map(Flaw::OneArm))
        }
    };
    let is_missed =
        matches!(flaw, Some(Flaw::Unreached | Flaw::Unread(Unread::Computed(_) | Unread::Opaque)));
    let tests_size = refined.iter().any(|it| it.reach > Some(0));
    let warns = match (flaw, sized.sizing.conclusion) {
        (None | Some(Flaw::NotRun | Flaw::Unread(Unread::Constant)), _) => false,
        _ if !is_missed => true,
        // It is a plain check, unless it tests the size of unbounded input in a program that recurses.
        (_, Conclusion::Ok) => tests_size && sized.sizing.caps.iter().any(Option::is_some),
        (_, Conclusion::UnboundedInput { path, .. }) => are_on_one_path(sized, unbounded, path),
        _ => false,
    };
    let branches = is_missed && refined.iter().any(|it| it.can_reject);
    let subject = subject.map(|path| sized.sizing.paths.steps(path));
    Assessment { span, subject, facts, flaw, warns, branches }
}

fn are_on_one_path(sized: &SizedProgram, a: Option<PathId>, b: PathId) -> bool {
    a.is_some_and(|a| sized.sizing.paths.is_prefix(a, b) || sized.sizing.paths.is_prefix(b, a))
}

fn assess_unused(sized: &SizedProgram, refinement: &ast::Refinement) -> Assessment {
    let span = own(refinement);
    let mut definitions = sized.around::<ast::Definition>(span);
    let subject = definitions.next().and_then(|it| sized.inputs().path_of(&it.value()?));
    // In a definition that is itself unused, nothing runs.
    let is_in_program = |parent: ast::Definition| {
        let name = own(&parent.name());
        sized.program.source.functions.iter().any(|it| sized.definitions[it.index()].span == name)
    };
    let warns = definitions.next().is_some_and(is_in_program);
    Assessment { subject, warns, ..Assessment::unread(span, Flaw::Unused) }
}

/// A parameter's annotation is meant for a type's unwrapper. One that ends in `assert` is a validator.
fn assess_pattern(sized: &SizedProgram, pattern: Pattern) -> Option<Assessment> {
    let Pattern::AnnotatedPattern(pattern) = pattern else { return None };
    let function = match pattern.annotation()?.without_parens()? {
        Expr::Variable(name) => sized.inputs().definition(&name, &sized.root)?.value()?,
        function => function,
    };
    let (head, _) = named_call(&descendants::<ast::Lambda>(function.syntax()).next()?.body()?)?;
    (bare_name(&head) == "assert").then(|| Assessment::unread(own(&pattern), Flaw::Pattern))
}

/// A recursion on a part that these readings bound, which no refinement of that part can run with.
fn unchecked_call(sized: &SizedProgram, readings: &[&Reading]) -> Option<Span> {
    if readings.iter().all(|it| arms_of(sized, it.calls).is_empty()) {
        return None;
    }
    let paths = &sized.sizing.paths;
    let bounds = |reading: &Reading, path| {
        reading.subject.is_none_or(|subject| paths.is_prefix(subject, path))
            && reading
                .facts
                .as_ref()
                .is_ok_and(|facts| facts.zeros.iter().any(|&zero| paths.is_prefix(path, zero)))
    };
    let is_unchecked = |it: &&Loop| {
        let mut arms = arms_of(sized, it.calls);
        // Where the part is known to be zero, it needs no check.
        arms.retain(|(branch, is_then)| {
            let tested = branch.condition().and_then(|condition| sized.inputs().path_of(&condition));
            *is_then || !tested.is_some_and(|tested| paths.steps(it.path).starts_with(&tested))
        });
        let is_in_other_arm = |reading: &Reading| {
            arms_of(sized, reading.calls)
                .into_iter()
                .any(|(branch, is_then)| arms.contains(&(branch, !is_then)))
        };
        let all = sized.sizing.refinements.values().flat_map(|it| &it.readings);
        !arms.is_empty() && all.filter(|reading| bounds(reading, it.path)).all(is_in_other_arm)
    };
    let relying =
        sized.sizing.loops.iter().filter(|it| readings.iter().any(|reading| bounds(reading, it.path)));
    let unchecked = relying.take(SEARCHED_LOOPS).find(is_unchecked)?;
    let calls = calls_into(sized, unchecked.site, unchecked.calls);
    Some(sized.own_place(calls.iter().rev().map(|call| call.span)))
}

/// The entry file's `if`s that a chain is inside an arm of, each with whether that is the then arm.
fn arms_of(sized: &SizedProgram, chain: ChainId) -> Vec<(ast::If, bool)> {
    let spans = sized.sizing.chains.nodes(chain).into_iter().filter_map(|node| sized.span(node));
    let arms_around = |span: Span| {
        let ifs = sized.root.covering_element(span.range).ancestors().filter_map(ast::If::cast);
        ifs.filter_map(move |branch| {
            let holds = |arm: Option<Expr>| arm.is_some_and(|arm| arm.range().contains_range(span.range));
            let is_then = holds(branch.then_branch());
            (is_then || holds(branch.else_branch())).then_some((branch, is_then))
        })
    };
    spans.filter(|span| span.module == ModuleId::ENTRY).flat_map(arms_around).collect()
}
