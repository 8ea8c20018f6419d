//! Accessors: top-level functions that only pick a part of their argument, as
//! `accountsOf = \bank -> left (right bank)` does. They are the user's words for a record's fields.

use rustc_hash::FxHashMap;
use telomare_lower::Modules;
use telomare_syntax::ast::{self, AstNode, Expr, Pattern};
use telomare_term::Step::{self, Left, Right};

use super::bare_name;
use super::inputs::{DEPTH_LIMIT, Path, step_name};

/// By name: the steps that each takes.
#[derive(Default)]
pub struct Accessors(FxHashMap<String, Path>);

/// An expression that picks a part of a variable.
pub struct Projection {
    pub source: ast::Variable,
    pub steps: Path,
}

impl Accessors {
    pub fn new(modules: &Modules) -> Self {
        let mut accessors = Self::default();
        let mut waiting: Vec<ast::Definition> = users_definitions(modules).collect();
        // One accessor may be written with another.
        loop {
            let known = accessors.0.len();
            waiting.retain(|definition| {
                let Some(steps) = definition.value().and_then(|it| accessors.steps_of(it)) else {
                    return true;
                };
                accessors.0.entry(definition.name().text().to_owned()).or_insert(steps);
                false
            });
            if accessors.0.len() == known {
                return accessors;
            }
        }
    }

    pub fn steps(&self, name: &str) -> &[Step] {
        self.0.get(name).map_or(&[], |steps| steps)
    }

    fn steps_of(&self, function: Expr) -> Option<Path> {
        let lambda = match function.without_parens()? {
            Expr::Variable(name) => return step_named(&name).map(|step| vec![step]),
            Expr::Lambda(lambda) => lambda,
            _ => return None,
        };
        let [Pattern::Name(parameter)] = &lambda.patterns().collect::<Vec<_>>()[..] else { return None };
        let Projection { source, steps } = self.projection(lambda.body()?)?;
        (source.text() == parameter.text() && !steps.is_empty()).then_some(steps)
    }

    pub fn projection(&self, mut expr: Expr) -> Option<Projection> {
        let mut outermost_first = Vec::new();
        let source = loop {
            let call = match expr.without_parens()? {
                Expr::Variable(source) => break source,
                Expr::Application(call) => call,
                _ => return None,
            };
            let arguments: Vec<Expr> = call.arguments().collect();
            let repeated = |count: &ast::Church, step| {
                let count = usize::try_from(count.value()?).ok().filter(|&count| count <= DEPTH_LIMIT)?;
                Some(vec![step; count])
            };
            outermost_first.push(match (call.function(), &arguments[..]) {
                (Expr::Variable(name), [_]) => match step_named(&name) {
                    Some(step) => vec![step],
                    None => self.0.get(bare_name(&name))?.clone(),
                },
                (Expr::Church(count), [Expr::Variable(name), _]) => repeated(&count, step_named(name)?)?,
                (Expr::Variable(name), [Expr::Church(count), _]) if bare_name(&name) == "drop" => {
                    repeated(count, Right)?
                }
                _ => return None,
            });
            expr = arguments.last()?.clone();
        };
        let steps: Path = outermost_first.into_iter().rev().flatten().collect();
        (steps.len() <= DEPTH_LIMIT).then_some(Projection { source, steps })
    }
}

/// The Prelude's words are not the user's.
pub fn is_users(module: &telomare_lower::Module) -> bool {
    module.name() != "Prelude"
}

fn users_definitions(modules: &Modules) -> impl Iterator<Item = ast::Definition> {
    let trees = modules.iter().filter(|(_, module)| is_users(module)).map(|(_, it)| it.parse().syntax());
    trees.flat_map(|tree| tree.children().filter_map(ast::Definition::cast))
}

pub fn step_named(name: &ast::Variable) -> Option<Step> {
    [Left, Right].into_iter().find(|&step| name.text() == step_name(step))
}
