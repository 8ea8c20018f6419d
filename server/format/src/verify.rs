//! Checks that a formatted text is the same program, with the same comments.

use telomare_syntax::{Parse, SyntaxElement, SyntaxKind, SyntaxNode, WalkEvent, scan_imports};

/// The place among the top-level items of the first that does not read as it did.
pub fn first_changed_item(old_text: &str, old: &Parse, new_text: &str, new: &Parse) -> Option<usize> {
    let (old_root, new_root) = (old.syntax(), new.syntax());
    let item_at = |root: &SyntaxNode, offset| {
        root.children().take_while(|item| item.text_range().start() < offset).count().saturating_sub(1)
    };

    let mut new_events = events(&new_root);
    let difference = events(&old_root).find(|old| !new_events.next().is_some_and(|new| is_same(old, &new)));
    let in_tree = difference.map(|(WalkEvent::Enter(old) | WalkEvent::Leave(old))| old.text_range().start());

    // The compiler finds the files to load by splitting lines at white space.
    let mut new_imports = scan_imports(new_text).into_iter();
    let mut old_imports = scan_imports(old_text).into_iter();
    let lost = old_imports.find(|old| new_imports.next().is_none_or(|new| new.name != old.name));
    let gained = new_imports.next().filter(|_| lost.is_none());

    let in_old = in_tree.into_iter().chain(lost.map(|import| import.range.start()));
    let in_new = new.errors().first().map(|error| error.range).into_iter().chain(gained.map(|it| it.range));
    let in_old = in_old.map(|offset| item_at(&old_root, offset));
    in_old.chain(in_new.map(|range| item_at(&new_root, range.start()))).min()
}

fn events(root: &SyntaxNode) -> impl Iterator<Item = WalkEvent<SyntaxElement>> + use<> {
    root.preorder_with_tokens().filter(|event| match event {
        WalkEvent::Enter(element) => element.kind() != SyntaxKind::Whitespace,
        WalkEvent::Leave(element) => element.as_node().is_some(),
    })
}

fn is_same(old: &WalkEvent<SyntaxElement>, new: &WalkEvent<SyntaxElement>) -> bool {
    fn text(element: &SyntaxElement) -> Option<&str> {
        element.as_token().map(|token| token.text().trim_end())
    }
    match (old, new) {
        (WalkEvent::Enter(old), WalkEvent::Enter(new)) => old.kind() == new.kind() && text(old) == text(new),
        (WalkEvent::Leave(_), WalkEvent::Leave(_)) => true,
        _ => false,
    }
}
