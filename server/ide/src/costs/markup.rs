//! Text for hovers, which a client shows as Markdown or as it is.

/// Paragraphs of plain text with `code` in backticks. Nothing else in them is ever taken as markup.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markup(Vec<Section>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Section {
    Paragraph(String),
    /// Facts that follow one another make one list, with their labels in bold.
    Fact {
        label: &'static str,
        text: String,
        items: Vec<String>,
    },
}

/// A longer list ends with a count of the rest.
const LONGEST_LIST: usize = 6;

impl Markup {
    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.0.push(Section::Paragraph(text.into()));
    }

    pub fn fact(&mut self, label: &'static str, text: impl Into<String>) {
        self.0.push(Section::Fact { label, text: text.into(), items: Vec::new() });
    }

    /// A fact with items below it. Adds nothing if there are none.
    pub fn list(
        &mut self,
        label: &'static str,
        text: impl Into<String>,
        items: impl IntoIterator<Item = String>,
    ) {
        let mut rest = items.into_iter();
        let mut items: Vec<String> = rest.by_ref().take(LONGEST_LIST).collect();
        items.extend(Some(rest.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
        if !items.is_empty() {
            self.0.push(Section::Fact { label, text: text.into(), items });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn plain(&self) -> String {
        self.render("", str::to_owned)
    }

    pub fn markdown(&self) -> String {
        self.render("**", |text| text.split(['\r', '\n']).map(escape_line).collect::<Vec<_>>().join("\n"))
    }

    fn render(&self, bold: &str, write: impl Fn(&str) -> String) -> String {
        let section = |section: &Section| match section {
            Section::Paragraph(text) => write(text),
            Section::Fact { label, text, items } => {
                let fact = format!("- {bold}{label}:{bold} {}", write(text)).trim_end().to_owned();
                items.iter().fold(fact, |list, item| format!("{list}\n  - {}", write(item)))
            }
        };
        let blocks = self.0.chunk_by(|a, b| matches!((a, b), (Section::Fact { .. }, Section::Fact { .. })));
        let blocks = blocks.map(|block| block.iter().map(section).collect::<Vec<_>>().join("\n"));
        blocks.collect::<Vec<_>>().join("\n\n")
    }
}

/// Keeps code spans, and escapes only what could be markup, since some editors show the backslashes.
fn escape_line(line: &str) -> String {
    let mut escaped = String::new();
    let mut rest = line.trim_start();
    // A heading, a list, a rule or a table starts with a mark, perhaps after digits.
    let after_digits = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] =
        if after_digits == rest { &['#', '-', '+', '=', '>', '|', ':'] } else { &['.', ')'] };
    if after_digits.starts_with(marks) {
        escaped = format!("{}\\", &rest[..rest.len() - after_digits.len()]);
        rest = after_digits;
    }
    while let Some(character) = rest.chars().next() {
        let code = rest.strip_prefix('`').and_then(|after| after.find('`')).filter(|&length| length > 0);
        // Backticks that touch would make a longer fence.
        let code = code.map(|length| length + 2).filter(|&end| !rest[end..].starts_with('`'));
        let code = code.filter(|_| !escaped.ends_with('`'));
        if code.is_none() && "\\`*_[<&~$".contains(character) {
            escaped.push('\\');
        }
        let (taken, after) = rest.split_at(code.unwrap_or(character.len_utf8()));
        escaped += taken;
        rest = after;
    }
    escaped
}
