//! A parameter that is written as a pattern is named by its pairs and names, such as `(x, (y, _))`.

use crate::Step;

/// The names in such a spelling, each with the path that leads to it. A plain name has none.
pub fn named_parts(spelling: &str) -> Vec<(&str, Vec<Step>)> {
    let (mut parts, mut path) = (Vec::new(), Vec::new());
    for piece in spelling.split_inclusive(['(', ',', ')']) {
        let name = piece.trim_matches([' ', '(', ',', ')']);
        parts.extend((!path.is_empty() && !["", "_"].contains(&name)).then(|| (name, path.clone())));
        match piece.chars().next_back() {
            Some('(') => path.push(Step::Left),
            Some(',') => path.last_mut().into_iter().for_each(|last| *last = Step::Right),
            _ => _ = path.pop(),
        }
    }
    parts
}
