//! Where the parts of each variable go, as far as the text of the user's modules shows.

use rustc_hash::FxHashMap;
use telomare_base::{ModuleId, TextSize};
use telomare_lower::Modules;
use telomare_syntax::ast::{self, AstNode, Expr, Pattern};
use telomare_syntax::scopes::{BinderId, Scopes};
use telomare_term::Step;

use super::Path;
use crate::sizing::accessors::{Accessors, Projection, is_users};
use crate::sizing::bare_name;

pub type ModuleBinder = (ModuleId, BinderId);

/// A pattern that a part is bound to.
#[derive(Clone)]
pub struct Target {
    pub module: ModuleId,
    pub pattern: Pattern,
    /// Whether it is bound to nothing else. A parameter is so only if its function has one use.
    pub is_sole: bool,
}

#[derive(Default)]
pub struct Flows {
    binders: FxHashMap<(ModuleId, TextSize), BinderId>,
    onward: FxHashMap<ModuleBinder, Vec<(Target, Path)>>,
    accesses: FxHashMap<ModuleBinder, Vec<(String, Path)>>,
}

impl Flows {
    pub fn new(modules: &Modules, accessors: &Accessors) -> Self {
        let mut flows = Self::default();
        let users = || modules.iter().filter(|(id, module)| *id == ModuleId::ENTRY || is_users(module));
        let scopes = |module: ModuleId| modules[module].parse().scopes();
        let mut uses = FxHashMap::<ModuleBinder, u32>::default();
        let mut values = FxHashMap::default();
        let mut bindings = Vec::new();
        let mut calls = Vec::new();
        for (module, source) in users() {
            let scopes = scopes(module);
            flows.binders.extend(scopes.iter().map(|(id, it)| ((module, it.range.start()), id)));
            for used in scopes.written_uses().filter_map(|it| it.local.or_else(|| scopes.top_level(&it.name)))
            {
                *uses.entry((module, used)).or_default() += 1;
            }
            let sole = |pattern| Target { module, pattern, is_sole: true };
            for node in source.parse().syntax().descendants() {
                if let Some(definition) = ast::Definition::cast(node.clone()) {
                    values.extend(flows.binder(module, &definition.name()).zip(definition.value()));
                    let target = sole(Pattern::Name(definition.name()));
                    bindings.extend(definition.value().map(|value| (target, module, value)));
                } else if let Some(case) = ast::Case::cast(node.clone()) {
                    let arms = case.alternatives().filter_map(|it| it.pattern().zip(case.scrutinee()));
                    bindings.extend(arms.map(|(pattern, value)| (sole(pattern), module, value)));
                } else if let Some(call) = ast::Application::cast(node) {
                    calls.push((module, call));
                }
            }
        }
        for (module, call) in calls {
            let Expr::Variable(name) = call.function() else { continue };
            if !accessors.steps(bare_name(&name)).is_empty() {
                if let Some(argument) = call.arguments().next().and_then(|it| accessors.projection(it))
                    && let Some(source) = resolve(scopes(module), &argument.source)
                {
                    let access = (bare_name(&name).to_owned(), argument.steps);
                    flows.accesses.entry((module, source)).or_default().push(access);
                }
                continue;
            }
            let mut arguments: Vec<Option<Expr>> = call.arguments().map(Some).collect();
            // A fold hands its start to the function that it is given.
            let name = match (bare_name(&name), &arguments[..]) {
                (fold @ ("foldl" | "foldr"), [Some(Expr::Variable(step)), start, ..]) => {
                    let (step, start) = (step.clone(), start.clone());
                    arguments = if fold == "foldl" { vec![start] } else { vec![None, start] };
                    step
                }
                _ => name,
            };
            let own = resolve(scopes(module), &name).map(|binder| (module, binder));
            let imported = || users().find_map(|(id, _)| Some((id, scopes(id).top_level(bare_name(&name))?)));
            let Some(function) = own.or_else(imported) else { continue };
            let is_sole = own.is_some()
                && name.range().start() == call.range().start()
                && uses.get(&function) == Some(&1);
            for (pattern, argument) in parameters(values.get(&function).cloned()).zip(arguments) {
                let target = Target { module: function.0, pattern, is_sole };
                bindings.extend(argument.map(|argument| (target, module, argument)));
            }
        }
        for (target, module, value) in bindings {
            let (target, projection) = match updated_copy(accessors, &value) {
                Some(original) => (Target { is_sole: false, ..target }, Some(original)),
                None => (target, accessors.projection(value)),
            };
            if let Some(projection) = projection
                && let Some(source) = resolve(scopes(module), &projection.source)
            {
                flows.onward.entry((module, source)).or_default().push((target, projection.steps));
            }
        }
        flows
    }

    pub fn binder(&self, module: ModuleId, name: &ast::Name) -> Option<ModuleBinder> {
        Some((module, *self.binders.get(&(module, name.range().start()))?))
    }

    /// The patterns that are bound to parts of a variable, with the steps to each.
    pub fn onward(&self, variable: ModuleBinder) -> impl Iterator<Item = &(Target, Path)> {
        self.onward.get(&variable).into_iter().flatten()
    }

    /// The accessors that are applied to parts of a variable, with the steps to each argument.
    pub fn accesses(&self, variable: ModuleBinder) -> impl Iterator<Item = &(String, Path)> {
        self.accesses.get(&variable).into_iter().flatten()
    }
}

/// `(new, right record)` has the fields of `record`.
fn updated_copy(accessors: &Accessors, value: &Expr) -> Option<Projection> {
    let Expr::Pair(pair) = value.clone().without_parens()? else { return None };
    let mut original = accessors.projection(pair.right()?)?;
    original.steps.pop_if(|step| *step == Step::Right).map(|_| original)
}

pub fn resolve(scopes: &Scopes, name: &ast::Variable) -> Option<BinderId> {
    let local = scopes.use_at(name.range().start()).and_then(|it| it.local);
    local.or_else(|| scopes.top_level(name.text()))
}

/// The patterns of the lambdas that a value comes to, under any `let`s.
pub fn parameters(value: Option<Expr>) -> impl Iterator<Item = Pattern> {
    let inner = |expr: &Expr| match expr {
        Expr::Let(block) => block.body(),
        Expr::Lambda(lambda) => lambda.body(),
        Expr::Paren(paren) => paren.inner(),
        _ => None,
    };
    let lambdas =
        std::iter::successors(value, inner).filter_map(|expr| ast::Lambda::cast(expr.syntax().clone()));
    lambdas.flat_map(|lambda| lambda.patterns())
}
