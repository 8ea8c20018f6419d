//! Turns a module's syntax tree into its [`Surface`]. A part that is missing becomes an error node.

mod list_definition;

use rustc_hash::FxHashMap;
use telomare_base::{TextRange, with_stack};
use telomare_syntax::Parse;
use telomare_syntax::ast::{self, AstNode};
use telomare_term::DefinitionId;

use crate::limits;
use crate::names::Symbol;
use crate::plain::Plain;
use crate::surface::{
    Defined, ExprId, Locus, Pattern, Surface, SurfaceAlternative, SurfaceBinding, SurfaceExpr, SurfaceImport,
    SurfaceItem, SurfaceNode,
};
use crate::variables::Variables;

pub use list_definition::COMPUTED_LIST;

const PATTERN_MISSED: &str = "buildMultiLambda: pattern not reached";

pub fn expand(parse: &Parse) -> Surface {
    let mut expander = Expander { parse, surface: Surface::default(), parent: None };
    let mut items = Vec::new();
    for item in parse.tree().items() {
        let binding = match item {
            ast::Item::Import(import) => {
                items.extend(expand_import(&import).map(SurfaceItem::Import));
                continue;
            }
            ast::Item::Definition(definition) => ast::Binding::Definition(definition),
            ast::Item::ListDefinition(definition) => ast::Binding::ListDefinition(definition),
        };
        items.extend(
            expander
                .binding(&binding)
                .into_iter()
                .map(|binding| SurfaceItem::Binding(binding, Box::default())),
        );
    }
    let mut surface = expander.surface;
    let mut variables = Variables::new(&surface);
    for item in &mut items {
        if let SurfaceItem::Binding(binding, mentions) = item {
            *mentions = variables.mentions(binding.value);
        }
    }
    surface.too_large |= variables.is_exhausted();
    name_definitions(&mut surface);
    if !surface.too_large {
        surface.items = items;
    }
    surface
}

fn expand_import(import: &ast::Import) -> Option<SurfaceImport> {
    let qualifier = import.qualifier().map(|qualifier| qualifier.text().into());
    Some(SurfaceImport { module: import.module()?.text().into(), qualifier, range: import.range() })
}

/// Gives each definition its dotted name. A second one of that name gets `#2`, and so on.
fn name_definitions(surface: &mut Surface) {
    let mut counts = FxHashMap::default();
    let mut bytes = 0;
    for index in 0..surface.definitions.len() {
        let Defined { name, parent, .. } = surface.definitions[index];
        // Deeply nested long names would otherwise take quadratic space.
        let mut path = match parent.filter(|_| bytes < 16 * limits::FILE_BYTES) {
            Some(parent) => format!("{}.{}", surface.definitions[parent.index()].path, surface.names[name]),
            None => surface.names[name].to_string(),
        };
        bytes += path.len();
        let count = *counts.entry(path.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            path += &format!("#{count}");
        }
        surface.definitions[index].path = path;
    }
}

struct Expander<'a> {
    parse: &'a Parse,
    surface: Surface,
    /// The definition being expanded.
    parent: Option<DefinitionId>,
}

impl Expander<'_> {
    fn binding(&mut self, binding: &ast::Binding) -> Vec<SurfaceBinding> {
        match binding {
            ast::Binding::Definition(definition) => vec![self.definition(definition)],
            ast::Binding::ListDefinition(definition) => self.list_definition(definition),
        }
    }

    fn definition(&mut self, source: &ast::Definition) -> SurfaceBinding {
        let range = source.range();
        let (name, definition) = self.define(&source.name(), range);
        let outer = self.parent.replace(definition);
        let refinement =
            source.refinement().map(|refinement| (self.part(refinement.check(), range), refinement.range()));
        let mut value = self.part(source.value(), range);
        if let Some((validator, range)) = refinement {
            value = self.plain(Plain::Check(validator, value), range);
        }
        self.parent = outer;
        SurfaceBinding { name, value, definition: Some(definition), range }
    }

    fn define(&mut self, source: &ast::Name, extent: TextRange) -> (Symbol, DefinitionId) {
        let name = self.surface.names.intern(source.text());
        let defined =
            Defined { name, path: String::new(), range: source.range(), extent, parent: self.parent };
        self.surface.definitions.push(defined);
        (name, DefinitionId::new(self.surface.definitions.len() - 1))
    }

    /// A part of the construct at `whole`, which a syntax error may have left out.
    fn part(&mut self, part: Option<ast::Expr>, whole: TextRange) -> ExprId {
        match part {
            Some(expr) => with_stack(|| self.expr(&expr)),
            None => self.plain(Plain::Error, whole),
        }
    }

    fn expr(&mut self, source: &ast::Expr) -> ExprId {
        let range = source.range();
        let mut part = |part| self.part(part, range);
        let expr = match source {
            ast::Expr::Paren(paren) => return part(paren.inner()),
            ast::Expr::Application(application) => return self.application(application),
            ast::Expr::Lambda(lambda) => return self.lambda(lambda),
            ast::Expr::If(branch) => SurfaceExpr::Plain(
                Plain::If(branch.condition(), branch.then_branch(), branch.else_branch()).map(part),
            ),
            ast::Expr::Pair(pair) => SurfaceExpr::Plain(Plain::Pair(pair.left(), pair.right()).map(part)),
            ast::Expr::Hash(hash) => SurfaceExpr::Plain(Plain::Hash(part(hash.operand()))),
            ast::Expr::Recursion(triple) => {
                SurfaceExpr::Plain(Plain::Triple(triple.test(), triple.step(), triple.last()).map(part))
            }
            ast::Expr::List(list) => SurfaceExpr::List(list.items().map(Some).map(part).collect()),
            ast::Expr::Variable(variable) => SurfaceExpr::Var(self.surface.names.intern(variable.text())),
            ast::Expr::Number(number) => literal(number.value(), limits::NUMBER, Plain::Number),
            ast::Expr::Church(church) => literal(church.value(), limits::CHURCH, Plain::Church),
            ast::Expr::Str(text) => return self.text(text.value(), range),
            ast::Expr::Let(block) => {
                let bindings = block.bindings().flat_map(|binding| self.binding(&binding)).collect();
                SurfaceExpr::Let(bindings, self.part(block.body(), range))
            }
            ast::Expr::Case(case) => {
                let scrutinee = part(case.scrutinee());
                let alternatives = case.alternatives().map(|alternative| SurfaceAlternative {
                    pattern: self.pattern(alternative.pattern(), range),
                    body: self.part(alternative.body(), range),
                });
                SurfaceExpr::Case(scrutinee, alternatives.collect())
            }
        };
        self.push(expr, range)
    }

    fn application(&mut self, application: &ast::Application) -> ExprId {
        let whole = application.range();
        let position = Locus { offset: whole.start(), of_application: true };
        let function = self.part(Some(application.function()), whole);
        application.arguments().fold(function, |function, argument| {
            let range = TextRange::new(whole.start(), argument.range().end());
            let expr = SurfaceExpr::Plain(Plain::App(function, self.part(Some(argument), range)));
            self.push_node(SurfaceNode { expr, range, position })
        })
    }

    /// One lambda for each parameter, around one `case` for each parameter that is no plain name.
    fn lambda(&mut self, lambda: &ast::Lambda) -> ExprId {
        let range = lambda.range();
        let patterns: Vec<_> =
            lambda.patterns().map(|pattern| (pattern.range(), self.pattern(Some(pattern), range))).collect();
        let mut body = self.part(lambda.body(), range);
        let mut parameters = Vec::new();
        for (index, (pattern_range, pattern)) in patterns.into_iter().enumerate().rev() {
            let parameter = if let Pattern::Name(name) = pattern {
                name
            } else {
                let spelling = pattern.spelling(&self.surface.names);
                let hidden = self.surface.names.of_pattern(index, spelling.as_deref());
                body = self.parameter_case(hidden, pattern, body, range);
                hidden
            };
            let start = if index == 0 { range.start() } else { pattern_range.start() };
            parameters.push((parameter, TextRange::new(start, range.end())));
        }
        parameters.into_iter().fold(body, |body, (parameter, range)| {
            self.push_node(SurfaceNode {
                expr: SurfaceExpr::Lambda(parameter, body),
                range,
                position: self.surface[body].position,
            })
        })
    }

    fn parameter_case(
        &mut self,
        parameter: Symbol,
        pattern: Pattern,
        body: ExprId,
        range: TextRange,
    ) -> ExprId {
        let argument = self.push(SurfaceExpr::Var(parameter), range);
        let case = if let Pattern::Annotated(pattern, annotation) = pattern {
            let expr = SurfaceExpr::Plain(Plain::App(annotation, argument));
            let checked = self.push_node(SurfaceNode { expr, ..self.surface[annotation] });
            SurfaceExpr::Case(checked, [SurfaceAlternative { pattern: *pattern, body }].into())
        } else {
            let missed =
                SurfaceAlternative { pattern: Pattern::Wildcard, body: self.abort(PATTERN_MISSED, range) };
            SurfaceExpr::Case(argument, [SurfaceAlternative { pattern, body }, missed].into())
        };
        self.push(case, range)
    }

    fn pattern(&mut self, source: Option<ast::Pattern>, whole: TextRange) -> Pattern {
        let Some(source) = source else { return Pattern::Number(self.plain(Plain::Error, whole)) };
        let range = source.range();
        with_stack(|| match source {
            ast::Pattern::Name(name) => Pattern::Name(self.surface.names.intern(name.text())),
            ast::Pattern::Wildcard(_) => Pattern::Wildcard,
            ast::Pattern::Number(number) => Pattern::Number(self.expr(&ast::Expr::Number(number))),
            ast::Pattern::Str(text) => Pattern::Text(self.text(text.value(), range)),
            ast::Pattern::PairPattern(pair) => Pattern::Pair(
                self.pattern(pair.left(), range).into(),
                self.pattern(pair.right(), range).into(),
            ),
            ast::Pattern::AnnotatedPattern(annotated) => Pattern::Annotated(
                self.pattern(annotated.pattern(), range).into(),
                self.part(annotated.annotation(), range),
            ),
        })
    }

    fn abort(&mut self, message: &str, range: TextRange) -> ExprId {
        let call = Plain::App(
            self.push(SurfaceExpr::Var(Symbol::ABORT), range),
            self.text(message.chars().map(u32::from), range),
        );
        self.plain(call, range)
    }

    fn text(&mut self, characters: impl IntoIterator<Item = u32>, range: TextRange) -> ExprId {
        self.push(SurfaceExpr::Text(characters.into_iter().collect()), range)
    }

    fn plain(&mut self, plain: Plain<ExprId>, range: TextRange) -> ExprId {
        self.push(SurfaceExpr::Plain(plain), range)
    }

    fn push(&mut self, expr: SurfaceExpr, range: TextRange) -> ExprId {
        let expr = match expr {
            SurfaceExpr::List(elements) if elements.len() > limits::LIST_LENGTH => SurfaceExpr::HugeLiteral,
            SurfaceExpr::Text(characters) if characters.len() > limits::LIST_LENGTH => {
                SurfaceExpr::HugeLiteral
            }
            expr => expr,
        };
        self.push_node(SurfaceNode { expr, range, position: Locus::at(range) })
    }

    fn push_node(&mut self, node: SurfaceNode) -> ExprId {
        self.surface.too_large |= self.surface.nodes.len() > limits::TERMS;
        self.surface.nodes.push(node);
        ExprId::new(self.surface.nodes.len() - 1)
    }
}

fn literal(value: Option<u64>, limit: u32, form: fn(u32) -> Plain<ExprId>) -> SurfaceExpr {
    match value {
        Some(value) if value > limit.into() => SurfaceExpr::HugeLiteral,
        Some(value) => SurfaceExpr::Plain(form(value as u32)),
        None => SurfaceExpr::Plain(Plain::Error),
    }
}
