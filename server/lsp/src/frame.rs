//! The protocol's framing: a `Content-Length` header, an empty line, then that many bytes.

use std::io::{self, BufRead, Read, Write};

/// The longest body that is read, in bytes.
pub const MAX_BODY: usize = 16 << 20;

/// How much of a header line's end is looked at.
const MAX_LINE: usize = 256;

#[derive(Debug, PartialEq, Eq)]
pub enum Packet {
    Body(Vec<u8>),
    /// The headers ended without a length, or with one above [`MAX_BODY`].
    Malformed,
}

/// Reads the next frame, or none at the end of the input.
///
/// After a malformed frame, reading goes on at the next `Content-Length` header.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Packet>> {
    let mut length = None;
    loop {
        let Some(line) = read_line_end(input)? else { return Ok(None) };
        if line.trim().is_empty() {
            break;
        }
        // The unread body of a malformed frame comes before the header, on the same line.
        if let Some((_, digits)) = line.to_ascii_lowercase().rsplit_once("content-length:") {
            length = digits.trim().parse::<usize>().ok().filter(|&length| length <= MAX_BODY);
        }
    }
    let Some(length) = length else { return Ok(Some(Packet::Malformed)) };
    let mut body = Vec::new();
    input.take(length as u64).read_to_end(&mut body)?;
    Ok((body.len() == length).then_some(Packet::Body(body)))
}

pub fn write(output: &mut impl Write, body: &[u8]) -> io::Result<()> {
    let header = format!("Content-Length: {}\r\n\r\n", body.len());
    output.write_all(&[header.as_bytes(), body].concat())?;
    output.flush()
}

/// Reads a line of any length in constant memory, and returns its end.
fn read_line_end(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        line.drain(..line.len().saturating_sub(MAX_LINE));
        if input.take(MAX_LINE as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
    }
    Ok(Some(String::from_utf8_lossy(&line).into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(input: &str, expected: &[&str]) {
        let mut input = input.as_bytes();
        let frames = std::iter::from_fn(|| read(&mut input).unwrap()).map(|frame| match frame {
            Packet::Body(body) => String::from_utf8(body).unwrap(),
            Packet::Malformed => "malformed".to_owned(),
        });
        assert_eq!(frames.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn other_headers_and_any_case_are_accepted() {
        check("content-length:2\r\nContent-Type: x\r\n\r\n{}Content-Length: 4\n\n\"é\"", &["{}", "\"é\""]);
    }

    #[test]
    fn reading_goes_on_after_a_bad_length() {
        for header in ["Content-Length: -1", "Content-Length: 99999999999999", "Length: 2"] {
            for padding in [2, 250, 5000] {
                let body = "x".repeat(padding);
                check(&format!("{header}\r\n\r\n{body}Content-Length: 2\r\n\r\n[]"), &["malformed", "[]"]);
            }
        }
    }

    #[test]
    fn a_cut_frame_is_the_end() {
        check("Content-Length: 5\r\n\r\n{}", &[]);
        check("Content-Len", &[]);
    }
}
