//! A chain of calls, as the place of a diagnostic and its related spans.

use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span};
use telomare_sizing::ChainId;
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::core::{Node, NodeId, SiteId};

use super::SizedProgram;

/// Of a longer chain, only the two ends are linked.
const LINKED_CALLS: usize = 12;

/// A call or a refinement that the user can see.
#[derive(Clone, Copy)]
pub struct Call {
    pub node: NodeId,
    pub span: Span,
}

/// The chain without the calls that only the encoding makes.
pub(crate) fn call_chain(sized: &SizedProgram, chain: ChainId) -> Vec<Call> {
    let source = &sized.program.source;
    let is_triple = |span| source.sites.iter().any(|site| site.triple == span);
    let call = |node| {
        let span = sized.span(node).filter(|&span| !is_triple(span))?;
        let core = &sized.program.core;
        let is_written = match core[node] {
            Node::Call(_) | Node::Iterate(_) | Node::Var(_) => false,
            // This is a `let`.
            Node::App { function, .. } => {
                !matches!(core[function], Node::Pair(code, _) if matches!(core[code], Node::Code(_)))
            }
            _ => true,
        };
        let is_numeral =
            sized.modules.text(span).strip_prefix('$').is_some_and(|rest| rest.parse::<u64>().is_ok());
        (is_written && !is_numeral).then_some(Call { node, span })
    };
    let mut calls: Vec<Call> = sized.sizing.chains.nodes(chain).into_iter().filter_map(call).collect();
    calls.dedup_by_key(|call| call.span);
    calls
}

/// The calls that lead to a site, and not those that its triple makes.
pub(crate) fn calls_into(sized: &SizedProgram, site: SiteId, chain: ChainId) -> Vec<Call> {
    let mut calls = call_chain(sized, chain);
    while calls.pop_if(|call| triple_of(sized, site).contains(call.span)).is_some() {}
    calls
}

pub(crate) fn triple_of(sized: &SizedProgram, site: SiteId) -> Span {
    sized.program.source.sites[site.index()].triple
}

/// A diagnostic at the last of the calls that the entry file makes, with the others linked.
pub(crate) fn at_call(
    sized: &SizedProgram,
    code: Code,
    severity: Severity,
    calls: &[Call],
    message: String,
) -> Diagnostic {
    let place = sized.own_place(calls.iter().rev().map(|call| call.span));
    let mut diagnostic = Diagnostic::new(code, severity, sized.modules.first_line(place), message);
    for (index, call) in calls.iter().enumerate() {
        let is_near_an_end = index.min(calls.len() - 1 - index) < LINKED_CALLS / 2;
        if is_near_an_end && call.span != place {
            diagnostic = diagnostic.with_related(sized.modules.first_line(call.span), link_text(sized, call));
        }
    }
    diagnostic
}

/// An error at the call that leads to a site, with the site's triple linked.
pub(crate) fn at_recursion(
    sized: &SizedProgram,
    code: Code,
    site: SiteId,
    calls: &[Call],
    message: String,
) -> Diagnostic {
    let (diagnostic, triple) =
        (at_call(sized, code, Severity::Error, calls, message), triple_of(sized, site));
    match calls
        .last()
        .is_some_and(|call| call.span.contains(triple) && call.span.range.start() == triple.range.start())
    {
        true => diagnostic,
        false => diagnostic.with_related(sized.modules.first_line(triple), "the recursion"),
    }
}

/// The entry file's last call, as the start of a sentence.
pub(crate) fn subject_of(sized: &SizedProgram, calls: &[Call]) -> String {
    match (callee_of(sized, calls), last_own(calls).and_then(|call| sized.around::<Expr>(call.span).next())) {
        (Some(name), _) => format!("`{name}`"),
        (_, Some(Expr::Case(_))) => "This `case`".to_owned(),
        (_, Some(Expr::Lambda(_))) => "This pattern".to_owned(),
        _ => "This call".to_owned(),
    }
}

/// The function that the entry file's last call names.
pub(crate) fn callee_of(sized: &SizedProgram, calls: &[Call]) -> Option<String> {
    function_name(sized, last_own(calls)?)
}

fn link_text(sized: &SizedProgram, call: &Call) -> String {
    let owner = sized.program.source.owners[call.node.index()];
    let caller = &owner.map_or(sized.main, |owner| &sized.definitions[owner.index()]).name;
    match (sized.program.core[call.node], function_name(sized, call)) {
        (Node::Check { .. }, _) => format!("`{caller}` runs this refinement"),
        (_, Some(function)) => format!("`{caller}` calls `{function}`"),
        (_, None) if sized.modules.text(call.span).starts_with('{') => {
            format!("`{caller}` runs this recursion")
        }
        (_, None) => format!("`{caller}` gets here"),
    }
}

fn function_name(sized: &SizedProgram, call: &Call) -> Option<String> {
    let is_call = matches!(sized.program.core[call.node], Node::App { .. });
    let application = sized.around::<ast::Application>(call.span).next().filter(|_| is_call)?;
    match application.function() {
        Expr::Variable(name) if name.range().start() == call.span.range.start() => {
            Some(name.text().to_owned())
        }
        _ => None,
    }
}

pub fn last_own(calls: &[Call]) -> Option<&Call> {
    calls.iter().rfind(|call| call.span.module == ModuleId::ENTRY)
}
