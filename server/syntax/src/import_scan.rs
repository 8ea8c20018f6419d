//! The compiler finds the files to load by scanning lines, not by parsing. The scan knows neither comments
//! nor strings, and misses an import that is split over lines or is not first on its line.

use telomare_base::TextRange;

use crate::characters::{content_start, is_space};
use crate::text_range;

/// The modules that the compiler loads for `text`, in order and with repeats.
pub fn scan_imports(text: &str) -> Vec<ScannedImport<'_>> {
    let scan_line = |line| {
        let name = imported_word(line)?;
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        Some(ScannedImport { name, range: text_range(start, start + name.len()) })
    };
    text[content_start(text)..].split('\n').filter_map(scan_line).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScannedImport<'a> {
    /// Any word at all, such as `../x`: it need not be a name.
    pub name: &'a str,
    pub range: TextRange,
}

fn imported_word(line: &str) -> Option<&str> {
    let mut words = line.split(is_space).filter(|word| !word.is_empty());
    words.next().filter(|&word| word == "import")?;
    let second = words.next()?;
    if second == "qualified" { words.next().or(Some(second)) } else { Some(second) }
}
