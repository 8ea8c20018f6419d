//! A chain of calls, as the place of a diagnostic and its related spans.

use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span};
use telomare_sizing::ChainId;
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::core::{Node, NodeId, SiteId};

use super::SizedProgram;
use crate::source::SourceProgram;

/// Of a longer chain, only the two ends are linked.
const LINKED_CALLS: usize = 12;

/// A call or a refinement that the user can see.
#[derive(Clone, Copy)]
pub struct Call {
    pub node: NodeId,
    pub span: Span,
}

pub(crate) fn call_chain(sized: &SizedProgram, chain: ChainId) -> Vec<Call> {
    written_calls(sized, &sized.sizing.chains.nodes(chain))
}

/// The applications without those that only the encoding makes.
pub(crate) fn written_calls(source: &SourceProgram, nodes: &[NodeId]) -> Vec<Call> {
    let is_triple = |span| source.program.source.sites.iter().any(|site| site.triple == span);
    let call = |node| {
        let span = source.span(node).filter(|&span| !is_triple(span))?;
        let core = &source.program.core;
        let is_written = match core[node] {
            Node::Call(_) | Node::Iterate(_) | Node::Var(_) => false,
            // This is a `let`.
            Node::App { function, .. } => {
                !matches!(core[function], Node::Pair(code, _) if matches!(core[code], Node::Code(_)))
            }
            _ => true,
        };
        let is_numeral =
            source.modules.text(span).strip_prefix('$').is_some_and(|rest| rest.parse::<u64>().is_ok());
        (is_written && !is_numeral).then_some(Call { node, span })
    };
    let mut calls: Vec<Call> = nodes.iter().copied().filter_map(call).collect();
    calls.dedup_by_key(|call| call.span);
    calls
}

pub(crate) fn calls_into(sized: &SizedProgram, site: SiteId, chain: ChainId) -> Vec<Call> {
    calls_into_site(sized, site, &sized.sizing.chains.nodes(chain))
}

/// The calls that lead to a site, and not those that its triple makes.
pub(crate) fn calls_into_site(source: &SourceProgram, site: SiteId, nodes: &[NodeId]) -> Vec<Call> {
    let mut calls = written_calls(source, nodes);
    while calls.pop_if(|call| triple_of(source, site).contains(call.span)).is_some() {}
    calls
}

pub(crate) fn triple_of(source: &SourceProgram, site: SiteId) -> Span {
    source.program.source.sites[site.index()].triple
}

/// A diagnostic at the last of the calls that the entry file makes, with the others linked.
pub(crate) fn at_call(
    source: &SourceProgram,
    code: Code,
    severity: Severity,
    calls: &[Call],
    message: String,
) -> Diagnostic {
    let place = source.own_place(calls.iter().rev().map(|call| call.span));
    let mut diagnostic = Diagnostic::new(code, severity, source.modules.first_line(place), message);
    for (index, call) in calls.iter().enumerate() {
        let is_near_an_end = index.min(calls.len() - 1 - index) < LINKED_CALLS / 2;
        if is_near_an_end && call.span != place {
            diagnostic =
                diagnostic.with_related(source.modules.first_line(call.span), link_text(source, call));
        }
    }
    diagnostic
}

/// An error at the call that leads to a site, with the site's triple linked.
pub(crate) fn at_recursion(
    source: &SourceProgram,
    code: Code,
    site: SiteId,
    calls: &[Call],
    message: String,
) -> Diagnostic {
    let (diagnostic, triple) =
        (at_call(source, code, Severity::Error, calls, message), triple_of(source, site));
    match calls
        .last()
        .is_some_and(|call| call.span.contains(triple) && call.span.range.start() == triple.range.start())
    {
        true => diagnostic,
        false => diagnostic.with_related(source.modules.first_line(triple), "the recursion"),
    }
}

/// The entry file's last call, as the start of a sentence.
pub(crate) fn subject_of(source: &SourceProgram, calls: &[Call]) -> String {
    match (callee_of(source, calls), last_own(calls).and_then(|call| source.around::<Expr>(call.span).next()))
    {
        (Some(name), _) => format!("`{name}`"),
        (_, Some(Expr::Case(_))) => "This `case`".to_owned(),
        (_, Some(Expr::Lambda(_))) => "This pattern".to_owned(),
        _ => "This call".to_owned(),
    }
}

/// The function that the entry file's last call names.
pub(crate) fn callee_of(source: &SourceProgram, calls: &[Call]) -> Option<String> {
    function_name(source, last_own(calls)?)
}

fn link_text(source: &SourceProgram, call: &Call) -> String {
    let owner = source.program.source.owners[call.node.index()];
    let caller = &owner.map_or(source.main, |owner| &source.definitions[owner.index()]).name;
    match (source.program.core[call.node], function_name(source, call)) {
        (Node::Check { .. }, _) => format!("`{caller}` runs this refinement"),
        (_, Some(function)) => format!("`{caller}` calls `{function}`"),
        (_, None) if source.modules.text(call.span).starts_with('{') => {
            format!("`{caller}` runs this recursion")
        }
        (_, None) => format!("`{caller}` gets here"),
    }
}

fn function_name(source: &SourceProgram, call: &Call) -> Option<String> {
    let is_call = matches!(source.program.core[call.node], Node::App { .. });
    let application = source.around::<ast::Application>(call.span).next().filter(|_| is_call)?;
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
