//! Figures and texts as messages show them.

/// `20,905`.
pub fn exact_figure(figure: u64) -> String {
    match figure {
        ..1000 => figure.to_string(),
        _ => format!("{},{:03}", exact_figure(figure / 1000), figure % 1000),
    }
}

/// A text of more than `limit` characters is cut there, and ends in `…`.
pub fn cut(text: &str, limit: usize) -> String {
    overlong_start(text, limit).map_or_else(|| text.to_owned(), |start| format!("{start}…"))
}

/// Like [`cut`], but it keeps only whole words if it can.
pub fn cut_at_word(text: &str, limit: usize) -> String {
    let Some(start) = overlong_start(text, limit) else { return text.to_owned() };
    format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words))
}

fn overlong_start(text: &str, limit: usize) -> Option<&str> {
    text.char_indices().nth(limit).map(|(end, _)| &text[..end])
}
