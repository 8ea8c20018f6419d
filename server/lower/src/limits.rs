//! What the front end refuses. Each limit is far above what real programs need.

/// The bytes of one file.
pub const FILE_BYTES: usize = 1 << 20;

/// The modules that one entry file loads, itself included.
pub const MODULES: usize = 2_000;

/// The bytes of those modules together.
pub const LOADED_BYTES: usize = 3 << 20;

/// The definitions of one file, and of those modules together, locals included. An editor holds several
/// reports on each.
pub const DEFINITIONS: usize = 25_000;

/// The top-level bindings of a program. As in the compiler, a module counts once for each chain of
/// imports that reaches it.
pub const BINDINGS: usize = 100_000;

/// The bytes of the names that qualified imports make, at every level of a chain of them.
pub const QUALIFIED_BYTES: usize = 48 << 20;

/// The largest number literal. It is above every code point.
pub const NUMBER: u32 = 2_000_000;

/// The largest Church numeral literal.
pub const CHURCH: u32 = 100_000;

/// The elements of one list literal, or the characters of one string.
pub const LIST_LENGTH: usize = 20_000;

/// The nodes of one term, with every copy that imports, `case` and list definitions make. A triple,
/// a site and a Church numeral count as many, since the core term spells them out.
pub const TERMS: usize = 400_000;

/// The bytes of text that the `#`s of one term hash.
pub const HASHED_BYTES: usize = 64 << 20;

/// The type variables and constraints that one type check handles.
pub const TYPE_WORK: usize = 20_000_000;

/// The type variables and type nodes that one type check holds at once.
pub const TYPE_NODES: usize = 2_000_000;
