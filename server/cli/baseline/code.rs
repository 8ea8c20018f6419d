//! What a comparison needs to know of the source: whether a function's code changed, and what it uses.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use telomare_base::Span;
use telomare_lower::Modules;
use telomare_report::Report;
use telomare_term::Definition;

/// A short hash of a top-level definition's tokens, which comments and formatting leave as it is.
pub fn fingerprint(modules: &Modules, definition: &Definition) -> Option<String> {
    let root = definition.parent.is_none().then(|| modules[definition.span.module].parse().syntax())?;
    let elements = root.covering_element(definition.extent).into_node()?.descendants_with_tokens();
    let mut hash = Sha256::new();
    for token in elements.filter_map(|element| element.into_token()).filter(|it| !it.kind().is_trivia()) {
        hash.update(token.text());
        hash.update(" ");
    }
    Some(hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The top-level functions that the file uses: each one's place in the report, its module and its name.
pub fn top_level(report: &Report) -> impl Iterator<Item = (usize, (&str, &str))> {
    let functions = report.functions.iter().enumerate();
    let used = functions.filter(|(_, function)| function.used && function.definition.parent.is_none());
    used.map(|(index, it)| (index, (report.modules[it.definition.span.module].name(), &*it.definition.name)))
}

/// Which top-level functions name which. It goes by spelling, which is enough to place blame.
pub struct Uses {
    /// By function.
    pub callees: Vec<Vec<usize>>,
    pub callers: Vec<Vec<usize>>,
}

impl Uses {
    pub fn of(report: &Report) -> Self {
        fn unqualified(name: &str) -> &str {
            name.rsplit('.').next().unwrap_or(name)
        }
        let mut named: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        top_level(report)
            .for_each(|(index, (_, name))| named.entry(unqualified(name)).or_default().push(index));

        let none = vec![Vec::new(); report.functions.len()];
        let mut graph = Self { callees: none.clone(), callers: none };
        for (caller, _) in top_level(report) {
            let Definition { span: Span { module, .. }, extent, .. } = report.functions[caller].definition;
            let uses = &report.modules[module].parse().scopes().uses;
            let inside = uses[uses.partition_point(|it| it.range.start() < extent.start())..].iter();
            let free =
                inside.take_while(|it| it.range.start() < extent.end()).filter(|it| it.local.is_none());
            for &callee in free.filter_map(|it| named.get(unqualified(&it.name))).flatten() {
                graph.callees[caller].push(callee);
                graph.callers[callee].push(caller);
            }
        }
        graph
    }
}

/// The functions that these edges lead to from `start`, the nearest first, `start` included.
pub fn reachable(edges: &[Vec<usize>], start: usize) -> Vec<usize> {
    let mut seen = rustc_hash::FxHashSet::from_iter([start]);
    let (mut found, mut next) = (vec![start], 0);
    while let Some(&function) = found.get(next) {
        found.extend(edges[function].iter().filter(|&&other| seen.insert(other)));
        next += 1;
    }
    found
}
