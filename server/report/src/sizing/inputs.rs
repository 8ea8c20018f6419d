//! The names that the user gives to parts of the input.
//!
//! A name stands for a part if it is bound to projections of `main`'s parameter, directly or through
//! other such names. An accessor names the part that it is seen to pick. The input is `(line, state)`,
//! and the line is a list of characters.

mod flows;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use telomare_base::ModuleId;
use telomare_lower::Modules;
use telomare_syntax::SyntaxNode;
use telomare_syntax::ast::{self, AstNode, Expr, Pattern};
use telomare_syntax::scopes::{BinderId, BinderKind, Scopes};
use telomare_term::Step::{self, Left, Right};

use self::flows::{Flows, Target, parameters, resolve};
use super::accessors::{Accessors, step_named};
use super::{descendants, named_call};

pub type Path = Vec<Step>;

pub const LINE: &[Step] = &[Left];
pub const STATE: &[Step] = &[Right];
/// A deeper part gets no name.
pub const DEPTH_LIMIT: usize = 4096;
/// The most parts that one parameter is followed for.
const PARTS_PER_PARAMETER: usize = 8;

pub struct Inputs<'a> {
    scopes: &'a Scopes,
    accessors: Accessors,
    /// `main`'s parameter.
    pub parameter: Option<Pattern>,
    paths: FxHashMap<BinderId, Path>,
    /// For each named path, the name in the entry file that is nearest to `main`.
    names: FxHashMap<Path, BinderId>,
    /// For each path that an accessor picks, that accessor and the depth of its argument.
    fields: FxHashMap<Path, (String, usize)>,
}

impl<'a> Inputs<'a> {
    pub fn new(modules: &'a Modules) -> Self {
        let entry = modules.entry().parse();
        let mut inputs = Self {
            scopes: entry.scopes(),
            accessors: Accessors::new(modules),
            parameter: entry.tree().main().and_then(|main| parameters(main.value()).next()),
            paths: FxHashMap::default(),
            names: FxHashMap::default(),
            fields: FxHashMap::default(),
        };
        let flows = Flows::new(modules, &inputs.accessors);
        let main =
            inputs.parameter.clone().map(|it| Target { module: ModuleId::ENTRY, pattern: it, is_sole: true });
        let mut queue = VecDeque::from_iter(main.map(|target| (target, Path::new())));
        let mut seen = FxHashMap::<_, FxHashSet<_>>::default();
        while let Some((target, path)) = queue.pop_front() {
            let below =
                |steps: &[Step]| Some([&path, steps].concat()).filter(|path| path.len() <= DEPTH_LIMIT);
            let name = match &target.pattern {
                Pattern::Name(name) => name,
                Pattern::PairPattern(pair) => {
                    for (pattern, step) in [(pair.left(), Left), (pair.right(), Right)] {
                        queue.extend(pattern.map(|pattern| Target { pattern, ..target }).zip(below(&[step])));
                    }
                    continue;
                }
                _ => continue,
            };
            let Some(binder) = flows.binder(target.module, name) else { continue };
            let known = seen.entry((binder, target.is_sole)).or_default();
            if known.len() == PARTS_PER_PARAMETER || !known.insert(path.clone()) {
                continue;
            }
            for (next, steps) in flows.onward(binder) {
                let is_sole = next.is_sole && target.is_sole;
                queue.extend(below(steps).map(|path| (Target { is_sole, ..next.clone() }, path)));
            }
            for (accessor, before) in flows.accesses(binder) {
                let field = [&path, before, inputs.accessors.steps(accessor)].concat();
                inputs.fields.entry(field).or_insert_with(|| (accessor.clone(), path.len() + before.len()));
            }
            if target.is_sole && target.module == ModuleId::ENTRY {
                inputs.names.entry(path.clone()).or_insert(binder.1);
                inputs.paths.insert(binder.1, path);
            }
        }
        inputs
    }

    /// A phrase for a part of the state. The path starts at the state's root.
    pub fn state_part(&self, path: &[Step]) -> String {
        self.phrase(&[STATE, path].concat())
    }

    /// The part that an expression of the entry file is.
    pub fn path_of(&self, expr: &Expr) -> Option<Path> {
        let projection = self.accessors.projection(expr.clone())?;
        let source = resolve(self.scopes, &projection.source)?;
        Some([&self.paths.get(&source)?[..], &projection.steps].concat())
    }

    /// The definition in the entry file that a variable means.
    pub fn definition(&self, name: &ast::Variable, root: &SyntaxNode) -> Option<ast::Definition> {
        let binder = self.scopes.binder(resolve(self.scopes, name)?);
        let binder = Some(binder).filter(|it| it.kind == BinderKind::Definition)?;
        let definition = root.covering_element(binder.range).ancestors().find_map(ast::Binding::cast)?;
        ast::Definition::cast(definition.syntax().clone())
    }

    pub fn is_named(&self, path: &[Step]) -> bool {
        self.names.contains_key(path) || self.fields.contains_key(path)
    }

    /// The variable that stands for a part.
    pub fn name(&self, path: &[Step]) -> Option<&str> {
        self.names.get(path).map(|&binder| &*self.scopes.binder(binder).name)
    }

    /// The accessor that picks a part, and the depth of its argument.
    pub fn accessor(&self, path: &[Step]) -> Option<(&str, usize)> {
        self.fields.get(path).map(|(accessor, depth)| (&**accessor, *depth))
    }

    /// A phrase for a part: its name, its place in the line, or an expression for it.
    pub fn phrase(&self, path: &[Step]) -> String {
        match (self.name(path), path, element(path)) {
            (Some(name), ..) => format!("`{name}`"),
            (_, [], _) => "the input".to_owned(),
            (_, LINE, _) => "the line".to_owned(),
            (_, STATE, _) => "the state".to_owned(),
            (.., Some((LINE, 0))) => format!("the first character of {}", self.phrase(LINE)),
            (.., Some((LINE, index))) => format!("character {} of {}", index + 1, self.phrase(LINE)),
            _ => format!(
                "`{}`",
                self.source(path, &|path| self.name(path).or(path.is_empty().then_some("input")))
            ),
        }
    }

    /// An expression for a part, in terms of accessors and of the nearest part that has a `variable`.
    /// Some part at or above it must have one.
    pub fn source<'n>(&self, path: &[Step], variable: &impl Fn(&[Step]) -> Option<&'n str>) -> String {
        let top = (0..=path.len()).find(|&depth| variable(&path[..depth]).is_some()).unwrap_or(0);
        let spelled = |depth: usize| {
            let above = &path[..depth];
            variable(above).map(str::to_owned).or_else(|| {
                let (accessor, from) = self.accessor(above).filter(|&(_, from)| from >= top)?;
                Some(format!("{accessor} {}", as_argument(&self.source(&path[..from], variable))))
            })
        };
        let mut depths = (top..=path.len().min(DEPTH_LIMIT)).rev();
        depths.find_map(|depth| Some(expression(&spelled(depth)?, &path[depth..]))).unwrap_or_default()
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

/// The step that a triple takes down its argument, as far as its text shows.
pub fn direction(triple: &ast::Recursion) -> Option<Step> {
    let Some(Pattern::Name(recur)) = parameters(triple.step()).next() else { return None };
    let calls = descendants::<Expr>(triple.syntax()).filter_map(|expr| named_call(&expr));
    let mut arguments = calls.filter(|(name, _)| name.text() == recur.text()).map(|(_, arguments)| arguments);
    descendants(arguments.next()?[0].syntax()).find_map(|name| step_named(&name))
}
