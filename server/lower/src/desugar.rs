//! Builds one named term from the chosen top-level bindings: qualifies their variables, turns calls
//! of builtins into nodes, and lowers `case`.

mod case;

use telomare_base::{ModuleId, Span, TextRange, with_stack};

use crate::fault::{Fault, Limit};
use crate::limits;
use crate::link::{Instance, Linked};
use crate::named::{Block, Named, NamedBinding, NamedExpr, NamedId, NamedNode, Rank};
use crate::names::{BUILTINS, CASE_SUPPORT, Scope, Symbol};
use crate::plain::Plain;
use crate::surface::{ExprId, Surface, SurfaceBinding, SurfaceExpr};

impl Named {
    /// The program as the compiler builds it, from the bindings that it keeps.
    pub fn program(linked: &Linked, kept: &[usize]) -> Self {
        Desugarer::new(linked, kept, false).finish()
    }

    /// A term that keeps these bindings whether or not a `main` needs them.
    pub fn keeping(linked: &Linked, mut bindings: Vec<usize>) -> Self {
        let mentions_main =
            |&index: &usize| linked.mentions(index).any(|mention| mention.name == Symbol::MAIN);
        if !bindings.iter().any(mentions_main) {
            bindings.retain(|&index| Some(index) != linked.main());
        }
        Desugarer::new(linked, &bindings, true).finish()
    }
}

struct Desugarer<'a> {
    linked: &'a Linked,
    kept: &'a [usize],
    keeps_unused: bool,
    /// By name: whether a kept top-level binding has it.
    is_kept: Vec<bool>,
    /// By module: its place when modules are sorted by name.
    module_order: Vec<usize>,
    instance: Instance,
    surface: &'a Surface,
    locals: Scope<()>,
    size: usize,
    is_full: bool,
    named: Named,
}

/// What a new node inherits from the construct that it stands for.
#[derive(Clone, Copy)]
struct Provenance {
    span: Option<Span>,
    rank: Rank,
}

impl Provenance {
    const NOWHERE: Self = Self { span: None, rank: Rank::OTHER };

    fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }
}

impl<'a> Desugarer<'a> {
    fn new(linked: &'a Linked, kept: &'a [usize], keeps_unused: bool) -> Self {
        let mut is_kept = vec![false; linked.names.count()];
        kept.iter().for_each(|&index| is_kept[linked.bindings[index].name.index()] = true);
        let mut by_name: Vec<_> = linked.modules.iter().map(|(id, module)| (module.name(), id)).collect();
        by_name.sort_unstable();
        let mut module_order = vec![0; by_name.len()];
        by_name.iter().enumerate().for_each(|(order, (_, id))| module_order[id.index()] = order);
        Self {
            linked,
            kept,
            keeps_unused,
            is_kept,
            module_order,
            instance: Instance::ENTRY,
            surface: linked.modules[ModuleId::ENTRY].surface(),
            locals: Scope::new(&linked.names),
            size: 0,
            is_full: false,
            named: Named::default(),
        }
    }

    /// Builds `let <builtins> in let <aliases> <bindings> in <main>`.
    fn finish(mut self) -> Named {
        let (program, root) = match self.linked.main() {
            Some(main) => self.main(main),
            None => (self.plain(Plain::Number(0), Provenance::NOWHERE), Provenance::NOWHERE),
        };
        let mut bindings = Vec::new();
        for (name, alias) in CASE_SUPPORT {
            if self.is_kept[name.index()] {
                let value = self.push(NamedExpr::Var(name), root);
                bindings.push(NamedBinding { name: alias, value, definition: None, span: None });
            }
        }
        bindings.extend(self.kept.iter().map(|&index| self.top_level(index)));
        let start = self.named.bindings.len();
        let top_level = self.block(bindings, program, self.keeps_unused, Provenance::NOWHERE);
        self.named.top_level = start..self.named.bindings.len();
        let builtins = BUILTINS.map(|name| self.builtin(name));
        self.block(builtins, top_level, self.keeps_unused, Provenance::NOWHERE);
        self.named
    }

    /// The term of `main`, and the position of its root, which the aliases take.
    fn main(&mut self, index: usize) -> (NamedId, Provenance) {
        let NamedBinding { value, definition, span, .. } = self.top_level(index);
        let source = self.linked.source(index).0.value;
        let (root, origin) = (&self.surface[source], self.origin(source));
        let from_position = self.span(TextRange::new(root.position.offset, root.range.end()));
        let main = self.push(NamedExpr::Main(definition, value), Provenance { span, ..origin });
        (main, Provenance { span: Some(from_position), ..origin })
    }

    fn top_level(&mut self, index: usize) -> NamedBinding {
        let top_level = self.linked.bindings[index];
        let name = top_level.name;
        // Of the bindings that share a name, nothing but the program's cost shows more than two.
        let is_filler = ![self.linked.first(name), self.linked.last(name)].contains(&Some(index));
        if self.keeps_unused && is_filler && top_level.instance != Instance::ENTRY {
            let value = self.plain(Plain::Number(0), Provenance::NOWHERE);
            return NamedBinding { name, value, definition: None, span: None };
        }
        self.instance = top_level.instance;
        self.surface = self.linked.modules[self.instance.module].surface();
        NamedBinding { name, ..self.binding(self.linked.source(index).0) }
    }

    fn builtin(&mut self, name: Symbol) -> NamedBinding {
        let origin = Provenance { span: None, rank: Rank::builtin(&self.linked.names[name]) };
        let (parameters, body): (&[Symbol], _) = match name {
            Symbol::LEFT => (&[Symbol::X], Plain::Left(Symbol::X)),
            Symbol::RIGHT => (&[Symbol::X], Plain::Right(Symbol::X)),
            Symbol::TRACE => (&[Symbol::X], Plain::Trace(Symbol::X)),
            Symbol::PAIR => (&[Symbol::X, Symbol::Y], Plain::Pair(Symbol::X, Symbol::Y)),
            Symbol::APP => (&[Symbol::X, Symbol::Y], Plain::App(Symbol::X, Symbol::Y)),
            _ => (&[], Plain::Number(0)),
        };
        let body = body.map(|parameter| self.push(NamedExpr::Var(parameter), origin));
        let body = self.plain(body, origin);
        let value = parameters
            .iter()
            .rfold(body, |body, &parameter| self.push(NamedExpr::Lambda(parameter, body), origin));
        NamedBinding { name, value, definition: None, span: None }
    }

    fn binding(&mut self, binding: &SurfaceBinding) -> NamedBinding {
        NamedBinding {
            name: self.symbol(binding.name),
            value: self.expr(binding.value),
            definition: binding.definition.map(|local| self.linked.definition(self.instance.module, local)),
            span: Some(self.span(binding.range)),
        }
    }

    fn expr(&mut self, id: ExprId) -> NamedId {
        if !self.is_full && self.size > limits::TERMS {
            self.is_full = true;
            self.named.faults.push(Fault::Limit(Limit::Terms, self.span(self.surface[id].range)));
        }
        // A node that was being built when the term filled up may lack parts.
        let node = self.unless_full(|this| with_stack(|| this.node(id))).filter(|_| !self.is_full);
        node.unwrap_or_else(|| self.plain(Plain::Error, self.origin(id)))
    }

    fn node(&mut self, id: ExprId) -> NamedId {
        let origin = self.origin(id);
        match &self.surface[id].expr {
            &SurfaceExpr::Plain(Plain::App(function, argument)) => {
                self.application(function, argument, origin)
            }
            SurfaceExpr::Plain(plain) => {
                let plain = plain.map(|child| self.expr(child));
                self.plain(plain, origin)
            }
            &SurfaceExpr::Var(name) => self.push(NamedExpr::Var(self.variable(name)), origin),
            &SurfaceExpr::Lambda(parameter, body) => {
                let parameter = self.symbol(parameter);
                self.locals.bind(parameter, ());
                let body = self.expr(body);
                self.locals.unbind(1);
                self.push(NamedExpr::Lambda(parameter, body), origin)
            }
            SurfaceExpr::Let(bindings, body) => {
                bindings.iter().for_each(|binding| self.locals.bind(self.symbol(binding.name), ()));
                let bindings: Vec<_> = bindings.iter().map(|binding| self.binding(binding)).collect();
                let body = self.expr(*body);
                self.locals.unbind(bindings.len());
                self.block(bindings, body, false, origin)
            }
            SurfaceExpr::List(elements) => {
                let elements =
                    elements.iter().map_while(|&element| self.unless_full(|this| this.expr(element)));
                let elements = elements.collect();
                self.list(elements, origin)
            }
            SurfaceExpr::Text(characters) => self.text(characters.iter().copied(), origin),
            SurfaceExpr::Case(scrutinee, alternatives) => self.case(*scrutinee, alternatives, origin),
            SurfaceExpr::HugeLiteral => {
                self.named.faults.push(Fault::Limit(Limit::Literal, self.span(self.surface[id].range)));
                self.plain(Plain::Error, origin)
            }
        }
    }

    /// Ends a loop that builds nodes once the term is too large.
    fn unless_full<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (!self.is_full).then(|| build(self))
    }

    fn application(&mut self, function: ExprId, argument: ExprId, origin: Provenance) -> NamedId {
        if let SurfaceExpr::Plain(Plain::App(head, first)) = self.surface[function].expr {
            match self.live_builtin(head) {
                Some(Symbol::PAIR) => {
                    let pair = Plain::Pair(self.expr(first), self.expr(argument));
                    return self.plain(pair, origin);
                }
                Some(Symbol::APP) => return self.call(first, argument, origin),
                _ => {}
            }
        }
        self.call(function, argument, origin)
    }

    fn call(&mut self, function: ExprId, source: ExprId, origin: Provenance) -> NamedId {
        let Some(builtin) = self.live_builtin(function).filter(|&builtin| builtin != Symbol::ZERO) else {
            let application = Plain::App(self.expr(function), self.expr(source));
            return self.plain(application, origin);
        };
        let argument = self.expr(source);
        // The compiler rewrites builtins first, so a `case` still has its own position here.
        let borrowed = origin.ranked(match self.surface[source].expr {
            SurfaceExpr::Case(..) => self.origin(source).rank,
            _ => self.named[argument].rank,
        });
        match builtin {
            Symbol::LEFT => self.plain(Plain::Left(argument), borrowed),
            Symbol::RIGHT => self.plain(Plain::Right(argument), borrowed),
            Symbol::TRACE => self.plain(Plain::Trace(argument), origin),
            _ => {
                let second = self.push(NamedExpr::Var(Symbol::BUILTIN_ARGUMENT), origin);
                let body = match builtin {
                    Symbol::PAIR => self.plain(Plain::Pair(argument, second), origin),
                    _ => self.plain(Plain::App(argument, second), borrowed),
                };
                self.push(NamedExpr::Lambda(Symbol::BUILTIN_ARGUMENT, body), origin)
            }
        }
    }

    /// The builtin that a term names, unless something shadows it.
    fn live_builtin(&self, id: ExprId) -> Option<Symbol> {
        let SurfaceExpr::Var(name) = self.surface[id].expr else { return None };
        let name = self.variable(name);
        (BUILTINS.contains(&name) && self.locals.get(name).is_none() && !self.is_kept[name.index()])
            .then_some(name)
    }

    fn variable(&self, name: Symbol) -> Symbol {
        let symbol = self.symbol(name);
        if self.locals.get(symbol).is_some() { symbol } else { self.linked.free_symbol(self.instance, name) }
    }

    fn symbol(&self, name: Symbol) -> Symbol {
        self.linked.symbol(self.instance.module, name)
    }

    fn span(&self, range: TextRange) -> Span {
        Span::new(self.instance.module, range)
    }

    fn origin(&self, id: ExprId) -> Provenance {
        let node = &self.surface[id];
        let rank = Rank::source(self.module_order[self.instance.module.index()], node.position);
        Provenance { span: Some(self.span(node.range)), rank }
    }

    fn text(&mut self, characters: impl Iterator<Item = u32>, origin: Provenance) -> NamedId {
        let characters = characters.map(|character| self.plain(Plain::Number(character), origin)).collect();
        self.list(characters, origin)
    }

    fn list(&mut self, elements: Vec<NamedId>, origin: Provenance) -> NamedId {
        let end = self.plain(Plain::Number(0), origin);
        elements.into_iter().rfold(end, |tail, element| self.plain(Plain::Pair(element, tail), origin))
    }

    fn block(
        &mut self,
        bindings: impl IntoIterator<Item = NamedBinding>,
        body: NamedId,
        keeps_unused: bool,
        origin: Provenance,
    ) -> NamedId {
        let start = self.named.bindings.len();
        self.named.bindings.extend(bindings);
        self.push(
            NamedExpr::Let(Block { bindings: start..self.named.bindings.len(), body, keeps_unused }),
            origin,
        )
    }

    fn plain(&mut self, plain: Plain<NamedId>, origin: Provenance) -> NamedId {
        self.size += plain.extra_weight();
        self.push(NamedExpr::Plain(plain), origin)
    }

    fn push(&mut self, expr: NamedExpr, Provenance { span, rank }: Provenance) -> NamedId {
        self.size += 1;
        self.named.nodes.push(NamedNode { expr, span, rank });
        self.named.root()
    }
}
