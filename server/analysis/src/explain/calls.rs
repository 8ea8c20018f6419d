//! A chain of calls, as the place of a diagnostic and its related spans.

use telomare_base::{Code, Diagnostic, ModuleId, Severity, Span};
use telomare_sizing::ChainId;
use telomare_syntax::ast::{self, AstNode, Expr};
use telomare_term::core::{Node, NodeId, SiteId};

use super::Explainer;

/// Of a longer chain, only the two ends are linked.
const LINKED_CALLS: usize = 12;

/// A call or a refinement that the user can see.
#[derive(Clone, Copy)]
pub struct Call {
    pub node: NodeId,
    pub span: Span,
}

impl Explainer<'_> {
    /// The chain without the calls that only the encoding makes.
    pub(super) fn calls(&self, chain: ChainId) -> Vec<Call> {
        let source = &self.program.source;
        let is_triple = |span| source.sites.iter().any(|site| site.triple == span);
        let call = |node| {
            let span = self.span(node).filter(|&span| !is_triple(span))?;
            let core = &self.program.core;
            let is_written = match core[node] {
                Node::Call(_) | Node::Iterate(_) | Node::Var(_) => false,
                // This is a `let`.
                Node::App { function, .. } => {
                    !matches!(core[function], Node::Pair(code, _) if matches!(core[code], Node::Code(_)))
                }
                _ => true,
            };
            let is_numeral =
                self.modules.text(span).strip_prefix('$').is_some_and(|rest| rest.parse::<u64>().is_ok());
            (is_written && !is_numeral).then_some(Call { node, span })
        };
        let mut calls: Vec<Call> = self.sizing.chains.nodes(chain).into_iter().filter_map(call).collect();
        calls.dedup_by_key(|call| call.span);
        calls
    }

    /// The calls that lead to a site, and not those that its triple makes.
    pub(super) fn calls_into(&self, site: SiteId, chain: ChainId) -> Vec<Call> {
        let mut calls = self.calls(chain);
        while calls.pop_if(|call| self.triple(site).contains(call.span)).is_some() {}
        calls
    }

    pub(super) fn triple(&self, site: SiteId) -> Span {
        self.program.source.sites[site.index()].triple
    }

    /// A diagnostic at the last of the calls that the entry file makes, with the others linked.
    pub(super) fn at_call(
        &self,
        code: Code,
        severity: Severity,
        calls: &[Call],
        message: String,
    ) -> Diagnostic {
        let place = self.own_place(calls.iter().rev().map(|call| call.span));
        let mut diagnostic = Diagnostic::new(code, severity, self.modules.first_line(place), message);
        for (index, call) in calls.iter().enumerate() {
            let is_near_an_end = index.min(calls.len() - 1 - index) < LINKED_CALLS / 2;
            if is_near_an_end && call.span != place {
                diagnostic = diagnostic.with_related(self.modules.first_line(call.span), self.link(call));
            }
        }
        diagnostic
    }

    /// An error at the call that leads to a site, with the site's triple linked.
    pub(super) fn at_recursion(
        &self,
        code: Code,
        site: SiteId,
        calls: &[Call],
        message: String,
    ) -> Diagnostic {
        let (diagnostic, triple) = (self.at_call(code, Severity::Error, calls, message), self.triple(site));
        match calls
            .last()
            .is_some_and(|call| call.span.contains(triple) && call.span.range.start() == triple.range.start())
        {
            true => diagnostic,
            false => diagnostic.with_related(self.modules.first_line(triple), "the recursion"),
        }
    }

    /// The entry file's last call, as the start of a sentence.
    pub(super) fn subject(&self, calls: &[Call]) -> String {
        match (self.callee(calls), last_own(calls).and_then(|call| self.around::<Expr>(call.span).next())) {
            (Some(name), _) => format!("`{name}`"),
            (_, Some(Expr::Case(_))) => "This `case`".to_owned(),
            (_, Some(Expr::Lambda(_))) => "This pattern".to_owned(),
            _ => "This call".to_owned(),
        }
    }

    /// The function that the entry file's last call names.
    pub(super) fn callee(&self, calls: &[Call]) -> Option<String> {
        self.function_name(last_own(calls)?)
    }

    fn link(&self, call: &Call) -> String {
        let owner = self.program.source.owners[call.node.index()];
        let caller = &owner.map_or(self.main, |owner| &self.definitions[owner.index()]).name;
        match (self.program.core[call.node], self.function_name(call)) {
            (Node::Check { .. }, _) => format!("`{caller}` runs this refinement"),
            (_, Some(function)) => format!("`{caller}` calls `{function}`"),
            (_, None) if self.modules.text(call.span).starts_with('{') => {
                format!("`{caller}` runs this recursion")
            }
            (_, None) => format!("`{caller}` gets here"),
        }
    }

    fn function_name(&self, call: &Call) -> Option<String> {
        let is_call = matches!(self.program.core[call.node], Node::App { .. });
        let application = self.around::<ast::Application>(call.span).next().filter(|_| is_call)?;
        match application.function() {
            Expr::Variable(name) if name.range().start() == call.span.range.start() => {
                Some(name.text().to_owned())
            }
            _ => None,
        }
    }
}

pub fn last_own(calls: &[Call]) -> Option<&Call> {
    calls.iter().rfind(|call| call.span.module == ModuleId::ENTRY)
}
