//! The bound that a rejected part of the input needs, and the test that enforces it.

use telomare_sizing::Conclusion;
use telomare_term::Step::{self, Left, Right};

use crate::sizing::SizedProgram;
use crate::sizing::inputs::{LINE, Path, as_argument, expression, start_of_run};
use crate::sizing::limits::{element_noun, length_limit, sorted_paths};
use crate::sizing::unbounded::{unbounded_part, whole_list};

/// How large a fix lets the input be.
#[derive(Clone, Copy)]
pub struct Scale {
    /// For a line that is read as digits. Any other is always allowed all of ASCII.
    digit: usize,
    /// For numbers outside the line.
    number: usize,
    length: usize,
    /// Whether a refinement that sizing cannot read sets the limit for the part that it tests.
    follows_user: bool,
}

/// Each is tried if the one before is too costly to size.
pub const SCALES: [Scale; 3] =
    [Scale::new(ASCII, 127, 80), Scale::new(63, 31, 16), Scale::new(b'9' as usize, 9, 8)];

const ASCII: usize = 127;

/// A limit on a number, or on lists nested to some depth.
#[derive(Clone, PartialEq, Eq)]
pub struct InputBound {
    pub part: Path,
    /// The length of the part, then that of each of its elements, and so on.
    lengths: Vec<usize>,
    /// The limit on the numbers inside the innermost lists, or on the part itself.
    number: Option<usize>,
}

/// The code of "0". A test on a character less this much reads it at that depth, or one step further.
const DIGIT_ZERO: usize = 48;

/// The bound that the rejected site lacks, given those that the fix has already added.
pub(super) fn wanted_bound(sized: &SizedProgram, added: &[InputBound], scale: Scale) -> Option<InputBound> {
    let Conclusion::UnboundedInput { site, path, .. } = sized.sizing.conclusion else { return None };
    let unbounded = unbounded_part(sized, site, path);
    let mut along = unbounded.along;
    // The triple's text can mislead, so the other direction comes second.
    if added.iter().any(|it| it.part == unbounded.part && it.lengths.is_empty() == (along == Left)) {
        along = if along == Left { Right } else { Left };
    }
    // A default limit leaves room past the part that the program skips.
    let is_about_part = |subject: &Path| subject.starts_with(&unbounded.part);
    let unread = sized
        .assessments()
        .iter()
        .filter(|it| scale.follows_user && it.subject.as_ref().is_some_and(is_about_part));
    let users = unread
        .filter_map(|it| it.deepest_test?.checked_sub(unbounded.part.len()))
        .max()
        .filter(|&limit| limit > unbounded.offset);
    let with_room = |limit: usize| {
        users.unwrap_or(if unbounded.offset < limit { limit } else { unbounded.offset + limit })
    };
    let number = match unbounded.part.starts_with(LINE) {
        true if reads_digits(sized) => scale.digit,
        true => ASCII,
        false => scale.number,
    };
    let mut bound = match along {
        Left => {
            InputBound { part: unbounded.part.clone(), lengths: Vec::new(), number: Some(with_room(number)) }
        }
        Right => {
            InputBound { part: unbounded.part.clone(), lengths: vec![with_room(scale.length)], number: None }
        }
    };
    let known: Vec<Path> = added.iter().map(|it| it.part.clone()).collect();
    while let Some(list) = whole_list(sized, &bound.part, &known).map(<[Step]>::to_vec) {
        bound.lengths.insert(0, length_limit(sized, &list).unwrap_or(scale.length));
        bound.part = list;
    }
    Some(bound)
}

/// Whether some test reads a character only after taking off the code of "0".
fn reads_digits(sized: &SizedProgram) -> bool {
    let skips_to_digits =
        |path: &Path| (DIGIT_ZERO..=DIGIT_ZERO + 1).contains(&(path.len() - start_of_run(path, Left)));
    sorted_paths(sized, &sized.sizing.rejected)
        .iter()
        .any(|path| path.starts_with(LINE) && skips_to_digits(path))
}

/// What the bound allows, in the user's names.
pub(super) fn describe_bound(
    sized: &SizedProgram,
    InputBound { part, lengths, number }: &InputBound,
) -> String {
    let (name, noun) = (sized.inputs().phrase(part), element_noun(part));
    let lists = match &lengths[..] {
        [] => return format!("{name} to at most {}", number.unwrap_or_default()),
        [length] => format!("{name} to {length} {noun}s"),
        [length, inner @ ..] => inner
            .iter()
            .fold(format!("{name} to {length} lists"), |text, length| format!("{text} of {length}")),
    };
    number.map_or(lists.clone(), |number| format!("{lists}, each at most {number}"))
}

impl Scale {
    const fn new(digit: usize, number: usize, length: usize) -> Self {
        Self { digit, number, length, follows_user: false }
    }

    pub fn following_user(self) -> Self {
        Self { follows_user: true, ..self }
    }
}

impl InputBound {
    /// Whether the other adds nothing to this one.
    pub fn covers(&self, other: &InputBound) -> bool {
        let is_same_list =
            other.part == self.part && !other.lengths.is_empty() && self.lengths.starts_with(&other.lengths);
        let steps = other.part.strip_prefix(&self.part[..]);
        let is_element =
            !self.lengths.is_empty() && matches!(steps, Some([rights @ .., Left]) if !rights.contains(&Left));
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
