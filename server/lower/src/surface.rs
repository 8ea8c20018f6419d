//! One module after expansion: lambdas take one name, and every definition binds one name.
//!
//! Nothing here depends on other modules, so it is built once for each text.

use std::sync::Arc;

use telomare_base::{TextRange, TextSize, id};
use telomare_term::{DefinitionId, Step};

use crate::names::{Names, Symbol};
use crate::plain::Plain;

id! {
    /// A node of a [`Surface`]. List definitions share nodes between their names.
    pub ExprId
}

#[derive(Debug, Default)]
pub struct Surface {
    pub names: Names,
    pub nodes: Vec<SurfaceNode>,
    pub items: Vec<SurfaceItem>,
    /// Numbered from 0 in each module.
    pub definitions: Vec<Defined>,
    pub misshapen: Vec<Misshapen>,
    /// Whether the text or its expansion is past a limit. There are no items then.
    pub too_large: bool,
}

#[derive(Clone, Debug)]
pub struct SurfaceNode {
    pub expr: SurfaceExpr,
    pub range: TextRange,
    pub position: Locus,
}

/// Where the compiler says that a node is. Its type check can depend on this.
#[derive(Clone, Copy, Debug)]
pub struct Locus {
    pub offset: TextSize,
    pub of_application: bool,
}

#[derive(Clone, Debug)]
pub enum SurfaceExpr {
    Plain(Plain<ExprId>),
    Var(Symbol),
    Lambda(Symbol, ExprId),
    Let(Arc<[SurfaceBinding]>, ExprId),
    List(Box<[ExprId]>),
    /// A string's code points. Unlike a list literal, a list definition does not split it.
    Text(Arc<[u32]>),
    Case(ExprId, Box<[SurfaceAlternative]>),
    /// A literal that is past its limit.
    HugeLiteral,
}

#[derive(Clone, Copy, Debug)]
pub struct SurfaceBinding {
    pub name: Symbol,
    pub value: ExprId,
    pub definition: Option<DefinitionId>,
    /// The definition in the source that this binding comes from.
    pub range: TextRange,
}

#[derive(Clone, Debug)]
pub struct SurfaceAlternative {
    pub pattern: Pattern,
    pub body: ExprId,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(Symbol),
    Wildcard,
    Number(ExprId),
    Text(ExprId),
    Pair(Box<Pattern>, Box<Pattern>),
    Annotated(Box<Pattern>, ExprId),
}

#[derive(Debug)]
pub enum SurfaceItem {
    Import(SurfaceImport),
    Binding(SurfaceBinding, Box<[Mention]>),
}

#[derive(Debug)]
pub struct SurfaceImport {
    pub module: Box<str>,
    pub qualifier: Option<Box<str>>,
    pub range: TextRange,
}

/// A name that keeps a top-level binding from being pruned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub name: Symbol,
    pub kind: MentionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MentionKind {
    Free,
    /// A `let` or a pattern binds it, which the compiler's pruning overlooks.
    Local,
    /// A `case` calls it, always unqualified.
    CaseSupport,
}

/// A name that the user bound with `=`.
#[derive(Debug)]
pub struct Defined {
    pub name: Symbol,
    /// Dotted for a local, and unique in the module.
    pub path: String,
    pub range: TextRange,
    pub extent: TextRange,
    pub parent: Option<DefinitionId>,
}

/// A list definition whose right side does not fit its names.
#[derive(Debug)]
pub struct Misshapen {
    pub range: TextRange,
    pub message: String,
}

impl Locus {
    pub fn at(range: TextRange) -> Self {
        Self { offset: range.start(), of_application: false }
    }
}

impl Pattern {
    /// Visits every part, parents first and left before right, with the path that leads to it.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Pattern, &[Step])) {
        let mut path = Vec::new();
        let mut pending = vec![(self, 0, None)];
        while let Some((pattern, parent_depth, step)) = pending.pop() {
            path.truncate(parent_depth);
            path.extend(step);
            visit(pattern, &path);
            match pattern {
                Pattern::Pair(left, right) => {
                    pending.push((right, path.len(), Some(Step::Right)));
                    pending.push((left, path.len(), Some(Step::Left)));
                }
                Pattern::Annotated(inner, _) => pending.push((inner, path.len(), None)),
                _ => {}
            }
        }
    }

    /// The names that it binds, from left to right.
    pub fn names(&self) -> Vec<Symbol> {
        let mut names = Vec::new();
        self.visit(&mut |part, _| {
            if let &Pattern::Name(name) = part {
                names.push(name);
            }
        });
        names
    }

    /// Its pairs and names, such as `(x, (y, _))`, if it is a pair with some name and short enough to read.
    pub fn spelling(&self, names: &Names) -> Option<String> {
        const MOST_PARTS: usize = 15;
        fn spell(pattern: &Pattern, names: &Names) -> String {
            match pattern {
                Pattern::Name(name) => names[*name].to_string(),
                Pattern::Pair(left, right) => format!("({}, {})", spell(left, names), spell(right, names)),
                _ => "_".to_owned(),
            }
        }
        let mut parts = 0;
        self.visit(&mut |_, _| parts += 1);
        (matches!(self, Self::Pair(..)) && parts <= MOST_PARTS && !self.names().is_empty())
            .then(|| spell(self, names))
    }

    pub fn annotations(&self) -> Vec<ExprId> {
        let mut annotations = Vec::new();
        self.visit(&mut |part, _| {
            if let &Pattern::Annotated(_, annotation) = part {
                annotations.push(annotation);
            }
        });
        annotations
    }
}

impl SurfaceItem {
    pub fn range(&self) -> TextRange {
        match self {
            Self::Import(import) => import.range,
            Self::Binding(binding, _) => binding.range,
        }
    }
}

impl Surface {
    /// The last item that begins at or before an offset.
    pub fn item_before(&self, offset: TextSize) -> Option<&SurfaceItem> {
        self.items[..self.items.partition_point(|item| item.range().start() <= offset)].last()
    }

    pub fn import_at(&self, offset: TextSize) -> Option<&SurfaceImport> {
        match self.item_before(offset)? {
            SurfaceItem::Import(import) if import.range.contains(offset) => Some(import),
            _ => None,
        }
    }

    pub fn imports(&self) -> impl Iterator<Item = &SurfaceImport> {
        self.items.iter().filter_map(|item| match item {
            SurfaceItem::Import(import) => Some(import),
            SurfaceItem::Binding(..) => None,
        })
    }
}

impl std::ops::Index<ExprId> for Surface {
    type Output = SurfaceNode;

    fn index(&self, id: ExprId) -> &SurfaceNode {
        &self.nodes[id.index()]
    }
}
