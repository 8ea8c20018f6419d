//! Reads `NAME.session`, the lines of the user's own sessions with the program `NAME.tel`.

use std::path::Path;
use std::sync::Arc;

use telomare_base::exact_figure;
use telomare_lower::{SessionFile, limits};
use telomare_syntax::BYTE_ORDER_MARK;

use crate::finder::read_text;

/// The lines beside a program, which are none if there is no such file.
pub(crate) fn beside(program: &Path) -> SessionFile {
    let text = read_text(&program.with_extension("session")).map_err(|error| error.to_string())?;
    let text = text.unwrap_or_default();
    if text.len() > limits::FILE_BYTES {
        return Err(format!("it has more than {} bytes", exact_figure(limits::FILE_BYTES as u64)));
    }
    Ok(Arc::from_iter(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text).lines().map(String::from)))
}
