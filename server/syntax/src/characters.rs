//! The compiler's classes of characters, which follow Unicode's general categories.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::SyntaxKind;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// Whether `text` is one name, and no keyword.
pub fn is_name(text: &str) -> bool {
    text.starts_with(is_letter)
        && text.chars().all(is_name_character)
        && SyntaxKind::from_spelling(text).is_none()
}

/// Whether a name begins with a capital, as the first name of a user-defined type does.
pub fn is_type_name(name: &str) -> bool {
    name.starts_with(|first: char| {
        matches!(
            first.general_category(),
            GeneralCategory::UppercaseLetter | GeneralCategory::TitlecaseLetter
        )
    })
}

pub(crate) fn is_letter(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphabetic()
    } else {
        c.general_category_group() == GeneralCategoryGroup::Letter
    }
}

pub(crate) fn is_name_character(c: char) -> bool {
    is_letter(c) || c.is_numeric() || c == '_' || c == '.'
}

pub(crate) fn is_space(c: char) -> bool {
    if c.is_ascii() {
        matches!(c, ' ' | '\t'..='\r')
    } else {
        c.general_category() == GeneralCategory::SpaceSeparator
    }
}

/// Where the text begins once a byte order mark is passed.
pub(crate) fn content_start(text: &str) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 }
}

/// The text's own kind of line break, going by its first.
pub fn line_break(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}
