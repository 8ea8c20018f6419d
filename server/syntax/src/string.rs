//! String literals, with Haskell's escapes as the compiler reads them.

use std::ops::Range;

/// The compiler reads one character, with its escape and the `\&`s after it, from this many code points.
const WINDOW: usize = 10;

const CONTROL_NAMES: [&str; 33] = [
    "NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS", "HT", "LF", "VT", "FF", "CR", "SO", "SI",
    "DLE", "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM", "SUB", "ESC", "FS", "GS", "RS",
    "US", "SP",
];

/// The characters of the literal that `text` opens with, up to its closing quote or the end of `text`.
/// Each comes with its bytes, and is `None` for a bad escape.
pub(crate) fn characters(text: &str) -> impl Iterator<Item = (Range<usize>, Option<u32>)> {
    let mut offset = 1;
    std::iter::from_fn(move || {
        let start = offset;
        let rest = &text[start..];
        let first = rest.chars().next().filter(|&c| c != '"')?;
        let read = if first == '\\' { escape(rest) } else { Some((first as u32, first.len_utf8())) };
        let Some((value, length)) = read else {
            offset += 1 + rest[1..].chars().next().map_or(0, char::len_utf8);
            return Some((start..offset, None));
        };
        offset += length;
        let mut width = if first == '\\' { length } else { 1 };
        while width + 2 <= WINDOW && text[offset..].starts_with("\\&") {
            width += 2;
            offset += 2;
        }
        Some((start..offset, Some(value)))
    })
}

/// The value and length of the escape that `text` opens with.
fn escape(text: &str) -> Option<(u32, usize)> {
    let simple = |value: u8| Some((u32::from(value), 2));
    match text.as_bytes()[1..] {
        [b'a', ..] => simple(7),
        [b'b', ..] => simple(8),
        [b't', ..] => simple(9),
        [b'n', ..] => simple(10),
        [b'v', ..] => simple(11),
        [b'f', ..] => simple(12),
        [b'r', ..] => simple(13),
        [quoted @ (b'\\' | b'"' | b'\''), ..] => simple(quoted),
        [b'0'..=b'9', ..] => numeric(text, 1, 10),
        [b'x' | b'X', ..] => numeric(text, 2, 16),
        [b'o' | b'O', ..] => numeric(text, 2, 8),
        [b'^', control @ b'@'..=b'_', ..] => Some((u32::from(control - b'@'), 3)),
        // `SOH` comes before `SO` in the table, and so wins.
        _ => (CONTROL_NAMES.into_iter().zip(0..).chain([("DEL", 127)]))
            .find(|(name, _)| text[1..].starts_with(name))
            .map(|(name, value)| (value, 1 + name.len())),
    }
}

fn numeric(text: &str, start: usize, radix: u32) -> Option<(u32, usize)> {
    let end = start + text[start..].chars().take(WINDOW - start).take_while(|c| c.is_digit(radix)).count();
    let value = u32::from_str_radix(&text[start..end], radix).ok()?;
    (value <= u32::from(char::MAX)).then_some((value, end))
}
