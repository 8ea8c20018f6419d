//! The names that the entry file gives to parts of the input.
//!
//! A name stands for a part if it is bound to projections of `main`'s parameter, directly or through
//! other such names. The input is `(line, state)`, and the line is a list of characters.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use telomare_base::TextSize;
use telomare_syntax::SyntaxNode;
use telomare_syntax::ast::{self, AstNode, Expr, Pattern};
use telomare_syntax::scopes::{BinderId, BinderKind, Scopes};
use telomare_term::Step::{self, Left, Right};

use super::{bare_name, descendants, named_call};

pub type Path = Vec<Step>;

pub const LINE: &[Step] = &[Left];
pub const STATE: &[Step] = &[Right];
/// A deeper part gets no name.
const DEPTH_LIMIT: usize = 4096;

pub struct Inputs<'a> {
    scopes: &'a Scopes,
    binders: FxHashMap<TextSize, BinderId>,
    /// `main`'s parameter.
    pub parameter: Option<Pattern>,
    paths: FxHashMap<BinderId, Path>,
    /// For each named path, the name that is nearest to `main`.
    names: FxHashMap<Path, BinderId>,
}

impl<'a> Inputs<'a> {
    pub fn new(scopes: &'a Scopes, root: &SyntaxNode) -> Self {
        let starts =
            scopes.binders.iter().enumerate().map(|(index, it)| (it.range.start(), BinderId::new(index)));
        let mut inputs = Self {
            scopes,
            binders: starts.collect(),
            parameter: ast::Module::cast(root.clone())
                .and_then(|module| module.main())
                .and_then(|main| parameters(main.value()).next()),
            paths: FxHashMap::default(),
            names: FxHashMap::default(),
        };
        let mut flows = inputs.flows(root);
        let mut queue = VecDeque::from_iter(inputs.parameter.clone().map(|pattern| (pattern, Path::new())));
        while let Some((pattern, path)) = queue.pop_front() {
            let below =
                |steps: &[Step]| Some([&path, steps].concat()).filter(|path| path.len() <= DEPTH_LIMIT);
            match pattern {
                Pattern::PairPattern(pair) => {
                    queue.extend(pair.left().zip(below(&[Left])));
                    queue.extend(pair.right().zip(below(&[Right])));
                }
                Pattern::Name(name) => {
                    let Some(binder) = inputs.binder(&name) else { continue };
                    let onward = flows.remove(&binder).unwrap_or_default();
                    queue.extend(
                        onward.into_iter().filter_map(|(target, steps)| Some((target, below(&steps)?))),
                    );
                    inputs.names.entry(path.clone()).or_insert(binder);
                    inputs.paths.insert(binder, path);
                }
                _ => {}
            }
        }
        inputs
    }

    /// By name: the patterns that are bound to projections of it.
    fn flows(&self, root: &SyntaxNode) -> FxHashMap<BinderId, Vec<(Pattern, Path)>> {
        let mut flows: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut bind = |pattern: Option<Pattern>, value: Option<Expr>| {
            if let Some((pattern, (source, steps))) =
                pattern.zip(value.and_then(|value| self.projection(value)))
            {
                flows.entry(source).or_default().push((pattern, steps));
            }
        };
        // A parameter names a part only if its function has one use.
        let mut uses = vec![0; self.scopes.binders.len()];
        for used in
            self.scopes.written_uses().filter_map(|it| it.local.or_else(|| self.scopes.top_level(&it.name)))
        {
            uses[used.index()] += 1;
        }
        let mut values = FxHashMap::default();
        let mut calls = Vec::new();
        for node in root.descendants() {
            if let Some(definition) = ast::Definition::cast(node.clone()) {
                values.insert(self.binder(&definition.name()), definition.value());
                bind(Some(Pattern::Name(definition.name())), definition.value());
            } else if let Some(case) = ast::Case::cast(node.clone()) {
                case.alternatives().for_each(|alternative| bind(alternative.pattern(), case.scrutinee()));
            } else if let Some(call) = ast::Application::cast(node)
                && let Expr::Variable(function) = call.function()
            {
                calls.extend(self.resolve(&function).filter(|it| uses[it.index()] == 1).map(|it| (it, call)));
            }
        }
        for (function, call) in calls {
            for (parameter, argument) in
                parameters(values.remove(&Some(function)).flatten()).zip(call.arguments())
            {
                bind(Some(parameter), Some(argument));
            }
        }
        flows
    }

    /// The name that an expression projects, and the steps that it takes.
    fn projection(&self, mut expr: Expr) -> Option<(BinderId, Path)> {
        let mut steps = Path::new();
        loop {
            expr = expr.without_parens()?;
            let call = match &expr {
                Expr::Variable(name) => {
                    return Some((self.resolve(name)?, steps.into_iter().rev().collect()));
                }
                Expr::Application(call) => call,
                _ => return None,
            };
            let (count, step, operand) = match (call.function(), &call.arguments().collect::<Vec<_>>()[..]) {
                (Expr::Variable(name), [operand]) => (1, step_named(&name)?, operand.clone()),
                (Expr::Church(count), [Expr::Variable(name), operand]) => {
                    (count.value()?, step_named(name)?, operand.clone())
                }
                (Expr::Variable(name), [Expr::Church(count), operand]) if bare_name(&name) == "drop" => {
                    (count.value()?, Right, operand.clone())
                }
                _ => return None,
            };
            let depth =
                steps.len().checked_add(count.try_into().ok()?).filter(|&depth| depth <= DEPTH_LIMIT)?;
            steps.resize(depth, step);
            expr = operand;
        }
    }

    pub fn path_of(&self, expr: &Expr) -> Option<Path> {
        let (source, steps) = self.projection(expr.clone())?;
        Some([&self.paths.get(&source)?[..], &steps].concat())
    }

    pub fn binder(&self, name: &ast::Name) -> Option<BinderId> {
        self.binders.get(&name.range().start()).copied()
    }

    pub fn resolve(&self, name: &ast::Variable) -> Option<BinderId> {
        let local = self.scopes.use_at(name.range().start()).and_then(|it| it.local);
        local.or_else(|| self.scopes.top_level(name.text()))
    }

    /// The definition in the entry file that a variable means.
    pub fn definition(&self, name: &ast::Variable, root: &SyntaxNode) -> Option<ast::Definition> {
        let binder =
            Some(self.scopes.binder(self.resolve(name)?)).filter(|it| it.kind == BinderKind::Definition)?;
        let definition = root.covering_element(binder.range).ancestors().find_map(ast::Binding::cast)?;
        ast::Definition::cast(definition.syntax().clone())
    }

    pub fn is_named(&self, path: &[Step]) -> bool {
        self.names.contains_key(path)
    }

    /// A phrase for a part: its name, its place in the line, or an expression for it.
    pub fn phrase(&self, path: &[Step]) -> String {
        let name = |path: &[Step]| self.names.get(path).map(|&binder| &*self.scopes.binder(binder).name);
        match (name(path), path, element(path)) {
            (Some(name), ..) => format!("`{name}`"),
            (_, [], _) => "the input".to_owned(),
            (_, LINE, _) => "the line".to_owned(),
            (_, STATE, _) => "the state".to_owned(),
            (.., Some((LINE, 0))) => format!("the first character of {}", self.phrase(LINE)),
            (.., Some((LINE, index))) => format!("character {} of {}", index + 1, self.phrase(LINE)),
            _ => {
                let named = (0..path.len().min(DEPTH_LIMIT))
                    .rev()
                    .find_map(|depth| Some((depth, name(&path[..depth])?)));
                let (depth, name) = named.unwrap_or((0, "input"));
                format!("`{}`", expression(name, &path[depth..]))
            }
        }
    }
}

/// Source for the steps down from a name.
pub fn expression(name: &str, steps: &[Step]) -> String {
    steps.chunk_by(|a, b| a == b).fold(name.to_owned(), |operand, run| {
        let (step, operand) = (step_name(run[0]), as_argument(&operand));
        if run.len() == 1 { format!("{step} {operand}") } else { format!("${} {step} {operand}", run.len()) }
    })
}

pub fn as_argument(source: &str) -> String {
    if source.contains(' ') { format!("({source})") } else { source.to_owned() }
}

/// The list and the index of a path that ends in right steps and one left. The input is no list.
pub fn element(path: &[Step]) -> Option<(&[Step], usize)> {
    let [cell @ .., Left] = path else { return None };
    let list = cell.get(..(cell.len() - run_length(cell, Right)).max(1))?;
    Some((list, cell.len() - list.len()))
}

/// The depth of the number or list that a path's last run of steps goes along.
pub fn start_of_run(path: &[Step], along: Step) -> usize {
    let start = (path.len() - run_length(path, along)).max(1);
    let in_line = path.starts_with(LINE) && path.get(1..start).is_some_and(|steps| !steps.contains(&Left));
    // The first left below the line picks a character, and is no part of its value.
    (start + usize::from(in_line && along == Left)).min(path.len())
}

fn run_length(path: &[Step], step: Step) -> usize {
    path.iter().rev().take_while(|&&other| other == step).count()
}

pub fn step_name(step: Step) -> &'static str {
    if step == Left { "left" } else { "right" }
}

fn step_named(name: &ast::Variable) -> Option<Step> {
    [Left, Right].into_iter().find(|&step| name.text() == step_name(step))
}

/// The step that a triple takes down its argument, as far as its text shows.
pub fn direction(triple: &ast::Recursion) -> Option<Step> {
    let Some(Pattern::Name(recur)) = parameters(triple.step()).next() else { return None };
    let calls = descendants::<Expr>(triple.syntax()).filter_map(|expr| named_call(&expr));
    let mut arguments = calls.filter(|(name, _)| name.text() == recur.text()).map(|(_, arguments)| arguments);
    descendants(arguments.next()?[0].syntax()).find_map(|name| step_named(&name))
}

/// The patterns of the lambdas that a value comes to, under any `let`s.
fn parameters(value: Option<Expr>) -> impl Iterator<Item = Pattern> {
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
