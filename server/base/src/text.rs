//! Figures and texts as messages show them.

/// `20,905`.
pub fn exact_figure(figure: u64) -> String {
    match figure {
        ..1000 => figure.to_string(),
        _ => format!("{},{:03}", exact_figure(figure / 1000), figure % 1000),
    }
}
