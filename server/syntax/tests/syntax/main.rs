//! The parser as its users see it: trees, messages and fixes.

mod errors;
mod model;
mod properties;
mod text;
mod trees;

use telomare_syntax::SyntaxNode;

/// A tree on one line: a leaf as its text, and any other node as its kind and children.
fn outline(node: &SyntaxNode) -> String {
    let children: Vec<String> = node.children().map(|child| outline(&child)).collect();
    if children.is_empty() { node.to_string() } else { format!("{:?}({})", node.kind(), children.join(" ")) }
}
