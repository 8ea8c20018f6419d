//! Keeps the layout through an edit. Telomare is aligned in columns, so an edit that moves a token sideways
//! must move the lines that hang from it.

use std::iter::Peekable;

use rowan::{NodeOrToken, WalkEvent};
use telomare_base::{Edit, TextRange, TextSize};

use crate::SyntaxKind::*;
use crate::ast::{AstNode, Binding, Expr};
use crate::characters::{content_start, line_break};
use crate::{Parse, Position, SyntaxNode, SyntaxToken};

/// Adds to `edits` the changes of indentation that keep each line where it was relative to the code above it.
/// The edits must not overlap, nor reach over a token's start. The result is in source order.
pub fn reindent(parse: &Parse, text: &str, mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| edit.range.start());
    let mut layout = Layout {
        parse,
        text,
        pending: edits.into_iter().peekable(),
        made: Vec::new(),
        offset: TextSize::new(content_start(text) as u32),
        position: Position { line: 1, column: 1 },
        anchors: Vec::new(),
        open_nodes: Vec::new(),
        unstarted_nodes: 0,
        ceiling: None,
    };
    let mut follows_edit = false;
    for item in parse.syntax().children() {
        let is_edited =
            layout.pending.peek().is_some_and(|edit| edit.range.start() <= item.text_range().end());
        // The item after an edited one must stay clear of that one's last application.
        if is_edited || follows_edit {
            layout.walk(&item);
        } else {
            layout.ceiling = None;
        }
        follows_edit = is_edited;
    }
    layout.made.extend(layout.pending);
    layout.made
}

struct Layout<'a> {
    parse: &'a Parse,
    text: &'a str,
    pending: Peekable<std::vec::IntoIter<Edit>>,
    made: Vec<Edit>,
    /// How far the old text has been read, and the position that this has in the new one.
    offset: TextSize,
    position: Position,
    /// The start of each open node, each followed by the starts of its children so far.
    anchors: Vec<Anchor>,
    /// Where each open node stands in `anchors`.
    open_nodes: Vec<usize>,
    /// How many nodes the next token starts.
    unstarted_nodes: usize,
    /// The start of the expression that has just ended, if it would take an argument right of there.
    ceiling: Option<Anchor>,
}

#[derive(Clone, Copy)]
struct Anchor {
    old: u32,
    new: u32,
    /// Lines hang from an open node. With anything else they can only line up.
    is_open: bool,
}

impl Layout<'_> {
    fn walk(&mut self, item: &SyntaxNode) {
        self.anchors.clear();
        for event in item.preorder_with_tokens() {
            match event {
                WalkEvent::Enter(NodeOrToken::Node(_)) => self.unstarted_nodes += 1,
                WalkEvent::Leave(NodeOrToken::Node(node)) => self.leave(&node),
                WalkEvent::Enter(NodeOrToken::Token(token)) if token.kind() != Whitespace => {
                    self.place(&token)
                }
                _ => {}
            }
        }
    }

    fn leave(&mut self, node: &SyntaxNode) {
        let Some(index) = self.open_nodes.pop() else { return };
        self.anchors.truncate(index + 1);
        self.anchors[index].is_open = false;
        let is_operand = node.parent().is_some_and(|parent| matches!(parent.kind(), Application | Hash));
        if !is_operand
            && !matches!(node.kind(), Let | If | Lambda | Case)
            && Expr::cast(node.clone()).is_some()
        {
            self.ceiling = Some(self.anchors[index]);
        }
    }

    fn place(&mut self, token: &SyntaxToken) {
        let start = token.text_range().start();
        let old = self.parse.position(start).column;
        let spaces =
            TextRange::new(TextSize::of(self.text[..start.into()].trim_end_matches([' ', '\t'])), start);
        self.read_to(spaces.start());
        let is_moved = self.offset > spaces.start()
            || self.pending.peek().is_some_and(|edit| edit.range.start() < start);
        if !is_moved {
            self.adjust(spaces, old, token);
        }
        self.read_to(start);
        if token.kind().is_trivia() {
            return;
        }
        self.ceiling = None;
        let anchor = Anchor { old, new: self.position.column, is_open: false };
        for _ in 0..std::mem::take(&mut self.unstarted_nodes) {
            self.open_nodes.push(self.anchors.len());
            self.anchors.push(Anchor { is_open: true, ..anchor });
        }
        // A line that starts below one of these does so by chance.
        if !matches!(token.kind(), Equals | Arrow) {
            self.anchors.push(anchor);
        }
    }

    /// Changes the `spaces` before a token if that would otherwise stand in the wrong column.
    fn adjust(&mut self, spaces: TextRange, old: u32, token: &SyntaxToken) {
        let starts_line = self.position.column == 1;
        let unchanged = self.text[spaces].chars().fold(self.position, Position::after).column;
        let anchor =
            || self.anchors.iter().rfind(|anchor| anchor.old == old || anchor.is_open && anchor.old < old);
        let natural =
            starts_line.then(anchor).flatten().map_or(unchanged, |anchor| anchor.new + (old - anchor.old));
        let new =
            if token.kind().is_trivia() { natural } else { self.constrain(natural, old, starts_line, token) };
        if new == unchanged {
            return;
        }
        let text = if starts_line || new > self.position.column {
            " ".repeat((new - self.position.column) as usize)
        } else {
            format!("{}{}", line_break(self.text), " ".repeat(new as usize - 1))
        };
        self.make(Edit { range: spaces, text });
    }

    /// The column nearest to `natural` in which the layout rules read the token as they did in column `old`.
    fn constrain(&self, natural: u32, old: u32, starts_line: bool, token: &SyntaxToken) -> u32 {
        let outermost_started = token.parent_ancestors().take(self.unstarted_nodes).last();
        let parent = outermost_started.as_ref().and_then(SyntaxNode::parent).map(|parent| parent.kind());
        let is_binding = outermost_started.and_then(Binding::cast).is_some();
        let function = self.open_nodes.last().map(|&index| self.anchors[index]);
        match (parent, function, self.anchors.last(), self.ceiling) {
            (Some(Application), Some(function), ..) if old > function.old => natural.max(function.new + 1),
            (Some(Let), _, Some(sibling), _) if is_binding && old == sibling.old => sibling.new,
            (.., Some(ceiling)) if old <= ceiling.old && (starts_line || token.kind().starts_atom()) => {
                natural.min(ceiling.new)
            }
            _ => natural,
        }
    }

    /// Reads on to `end`, making the edits that lie before whatever starts there.
    fn read_to(&mut self, end: TextSize) {
        while let Some(edit) =
            self.pending.next_if(|edit| edit.range.start() < end || edit.range.end() == end)
        {
            self.make(edit);
        }
        self.copy_to(end);
    }

    fn make(&mut self, edit: Edit) {
        self.copy_to(edit.range.start());
        self.position = edit.text.chars().fold(self.position, Position::after);
        self.offset = edit.range.end();
        self.made.push(edit);
    }

    fn copy_to(&mut self, end: TextSize) {
        if self.offset < end {
            self.position =
                self.text[TextRange::new(self.offset, end)].chars().fold(self.position, Position::after);
            self.offset = end;
        }
    }
}
