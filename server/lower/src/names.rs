//! Interned names, and scopes over them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use telomare_base::id;

id! {
    /// A name in one table of [`Names`].
    pub Symbol
}

#[derive(Debug)]
pub struct Names {
    texts: Vec<Arc<str>>,
    symbols: FxHashMap<Arc<str>, Symbol>,
}

macro_rules! known_names {
    ($($constant:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "they only number the constants")]
        enum Known { $($constant,)* }

        /// The names that lowering itself uses have the same symbol in every table.
        impl Symbol {
            $(pub const $constant: Self = Self(Known::$constant as u32);)*
        }

        const KNOWN: &[&str] = &[$($text,)*];
    };
}

known_names! {
    ZERO = "zero",
    LEFT = "left",
    RIGHT = "right",
    TRACE = "trace",
    PAIR = "pair",
    APP = "app",
    X = "x",
    Y = "y",
    MAIN = "main",
    AND = "and",
    FOLDL = "foldl",
    LIST_EQUAL = "listEqual",
    ABORT = "abort",
    D_EQUAL = "dEqual",
    CASE_AND = "__case_and",
    CASE_FOLDL = "__case_foldl",
    CASE_LIST_EQUAL = "__case_listEqual",
    CASE_ABORT = "__case_abort",
    BUILTIN_ARGUMENT = "__builtin_arg",
    UDT_VALUE = "__udt_v",
}

pub const BUILTINS: [Symbol; 6] =
    [Symbol::ZERO, Symbol::LEFT, Symbol::RIGHT, Symbol::TRACE, Symbol::PAIR, Symbol::APP];

/// The top-level names that every `case` calls, each with the alias that locals cannot shadow.
pub const CASE_SUPPORT: [(Symbol, Symbol); 4] = [
    (Symbol::AND, Symbol::CASE_AND),
    (Symbol::FOLDL, Symbol::CASE_FOLDL),
    (Symbol::LIST_EQUAL, Symbol::CASE_LIST_EQUAL),
    (Symbol::ABORT, Symbol::CASE_ABORT),
];

impl Default for Names {
    fn default() -> Self {
        let mut names = Self { texts: Vec::new(), symbols: FxHashMap::default() };
        for text in KNOWN {
            names.intern(text);
        }
        names
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| self.add(text.into()))
    }

    /// Interns every name of another table. The result is indexed by that table's symbols.
    pub fn absorb(&mut self, other: &Names) -> Vec<Symbol> {
        other.texts.iter().map(|text| self.get(text).unwrap_or_else(|| self.add(text.clone()))).collect()
    }

    fn add(&mut self, text: Arc<str>) -> Symbol {
        let symbol = Symbol::new(self.texts.len());
        self.symbols.insert(text.clone(), symbol);
        self.texts.push(text);
        symbol
    }

    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    pub fn count(&self) -> usize {
        self.texts.len()
    }

    /// The name of a lambda's parameter that is written as a pattern. It carries the pattern's spelling along.
    pub fn of_pattern(&mut self, index: usize, spelling: Option<&str>) -> Symbol {
        self.intern(&format!("__lambda_pattern_{index}{}", spelling.unwrap_or_default()))
    }

    pub fn spelling_of_pattern(&self, symbol: Symbol) -> Option<&str> {
        self[symbol].find('(').map(|start| &self[symbol][start..])
    }

    /// Whether lowering made the name up. Source cannot spell these, qualified or not.
    pub fn is_hidden(&self, symbol: Symbol) -> bool {
        let text = &self[symbol];
        text.starts_with("__") || text.contains(".__")
    }
}

impl std::ops::Index<Symbol> for Names {
    type Output = Arc<str>;

    fn index(&self, symbol: Symbol) -> &Arc<str> {
        &self.texts[symbol.index()]
    }
}

/// What each name stands for at one point of a walk over a term.
pub struct Scope<T> {
    meanings: Vec<Option<T>>,
    shadowed: Vec<(Symbol, Option<T>)>,
}

impl<T: Copy> Scope<T> {
    pub fn new(names: &Names) -> Self {
        Self { meanings: vec![None; names.count()], shadowed: Vec::new() }
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.meanings[name.index()]
    }

    pub fn bind(&mut self, name: Symbol, meaning: T) {
        self.shadowed.push((name, self.meanings[name.index()].replace(meaning)));
    }

    /// Undoes the last `count` bindings.
    pub fn unbind(&mut self, count: usize) {
        for (name, meaning) in self.shadowed.drain(self.shadowed.len() - count..).rev() {
            self.meanings[name.index()] = meaning;
        }
    }
}

/// Sorts the names from `start` on and drops their repeats.
pub fn dedup_from(names: &mut Vec<Symbol>, start: usize, keep: impl Fn(Symbol) -> bool) {
    names[start..].sort_unstable();
    let mut end = start;
    for next in start..names.len() {
        let name = names[next];
        if keep(name) && (end == start || names[end - 1] != name) {
            names[end] = name;
            end += 1;
        }
    }
    names.truncate(end);
}
