//! The bound that a rejected part of the input needs, and the test that enforces it.

use telomare_sizing::Outcome;
use telomare_term::Step::{self, Left, Right};

use crate::explain::Explainer;
use crate::explain::inputs::{LINE, Path, as_argument, element, expression};
use crate::explain::limits::element_noun;

/// How large a fix lets the input be.
#[derive(Clone, Copy)]
pub struct Scale {
    /// For numbers outside the line. A character is always allowed all of ASCII.
    number: usize,
    length: usize,
}

/// Each is tried if the one before is too costly to size.
pub const SCALES: [Scale; 3] =
    [Scale { number: 127, length: 80 }, Scale { number: 31, length: 16 }, Scale { number: 9, length: 4 }];

const ASCII: usize = 127;

/// A limit on a number, or on lists nested to some depth.
#[derive(Clone, PartialEq, Eq)]
pub struct Bound {
    pub part: Path,
    /// The length of the part, then that of each of its elements, and so on.
    lengths: Vec<usize>,
    /// The limit on the numbers inside the innermost lists, or on the part itself.
    number: Option<usize>,
}

impl Explainer<'_> {
    /// The bound that the rejected site lacks, given those that the fix has already added.
    pub(super) fn wanted_bound(&self, added: &[Bound], scale: Scale) -> Option<Bound> {
        let Outcome::UnboundedInput { site, path, .. } = self.sizing.outcome else { return None };
        let unbounded = self.unbounded(site, path);
        let mut along = unbounded.along;
        // The triple's text can mislead, so the other direction comes second.
        if added.iter().any(|it| it.part == unbounded.part && it.lengths.is_empty() == (along == Left)) {
            along = if along == Left { Right } else { Left };
        }
        // The limit leaves room past the part that the program skips.
        let with_room =
            |limit: usize| if unbounded.offset < limit { limit } else { unbounded.offset + limit };
        let number = if unbounded.part.starts_with(LINE) { ASCII } else { scale.number };
        let mut bound = match along {
            Left => {
                Bound { part: unbounded.part.clone(), lengths: Vec::new(), number: Some(with_room(number)) }
            }
            Right => {
                Bound { part: unbounded.part.clone(), lengths: vec![with_room(scale.length)], number: None }
            }
        };
        while let Some(list) = self.whole_list(&bound.part).map(<[Step]>::to_vec) {
            bound.lengths.insert(0, self.length_limit(&list).unwrap_or(scale.length));
            bound.part = list;
        }
        Some(bound)
    }

    /// What the bound allows, in the user's names.
    pub(super) fn describe_bound(&self, Bound { part, lengths, number }: &Bound) -> String {
        let (name, noun) = (self.inputs().phrase(part), element_noun(part));
        let lists = match &lengths[..] {
            [] => return format!("{name} to at most {}", number.unwrap_or_default()),
            [length] => format!("{name} to {length} {noun}s"),
            [length, inner @ ..] => inner
                .iter()
                .fold(format!("{name} to {length} lists"), |text, length| format!("{text} of {length}")),
        };
        number.map_or(lists.clone(), |number| format!("{lists}, each at most {number}"))
    }
}

impl Bound {
    /// Whether the other adds nothing to this one.
    pub fn covers(&self, other: &Bound) -> bool {
        let is_same_list =
            other.part == self.part && !other.lengths.is_empty() && self.lengths.starts_with(&other.lengths);
        let is_element =
            !self.lengths.is_empty() && element(&other.part).is_some_and(|(list, _)| list == self.part);
        let is_as_deep = is_same_list || is_element && other.lengths.len() == self.lengths.len() - 1;
        is_as_deep && (other.number.is_none() || self.number.is_some())
    }

    /// Source that is nonzero when the part is too large, for a value that lies `depth` steps down
    /// its path. It uses only builtins, so it means the same with any prelude or none.
    pub fn excess(&self, value: &str, depth: usize) -> String {
        excess(&expression(value, &self.part[depth..]), &self.lengths, self.number)
    }

    pub fn complaint(&self) -> &'static str {
        if self.number.is_some() { "too large" } else { "too long" }
    }
}

fn excess(value: &str, lengths: &[usize], number: Option<usize>) -> String {
    let value = as_argument(value);
    match (lengths, number) {
        ([], _) => format!("${} left {value}", number.unwrap_or_default()),
        ([length], None) => format!("${length} right {value}"),
        ([length, inner @ ..], _) => {
            let element = excess("left rest", inner, number);
            format!(
                "${length} (\\next rest -> if {element} then 1 else next (right rest)) (\\rest -> rest) {value}"
            )
        }
    }
}
