//! Navigation as its users see it. In a fixture `‸` is the cursor, and a line `== Name` starts another file.

mod completion;
mod names;
mod outline;
mod rename;

use telomare_base::{Edit, TextRange, TextSize};
use telomare_ide::navigation::{self, Meaning};
use telomare_lower::Modules;

struct Fixture {
    /// The program of the file with the cursor, or else of the first.
    modules: Modules,
    offset: TextSize,
    workspace: Vec<Modules>,
}

fn fixture(marked: &str) -> Fixture {
    let marked = format!("Main\n{marked}");
    let files: Vec<_> = marked.split("\n== ").map(|file| file.split_once('\n').unwrap()).collect();
    let cursor = files.iter().enumerate().find_map(|(index, (_, text))| Some((index, text.find('‸')?)));
    let (open, offset) = cursor.unwrap_or_default();
    let texts: Vec<_> = files.iter().map(|&(name, text)| (name, text.replace('‸', ""))).collect();
    let program = |entry| {
        let mut sources: Vec<_> = texts.iter().map(|(name, text)| (*name, text.as_str())).collect();
        sources.swap(0, entry);
        Modules::from_sources(&sources)
    };
    Fixture {
        modules: program(open),
        offset: TextSize::new(offset as u32),
        workspace: (0..files.len()).map(program).collect(),
    }
}

/// The text with each range between `«` and `»`, its label before the latter.
fn mark(text: &str, ranges: impl IntoIterator<Item = (TextRange, String)>) -> String {
    let edits =
        ranges.into_iter().map(|(range, label)| Edit { range, text: format!("«{}{label}»", &text[range]) });
    Edit::apply_all(&Vec::from_iter(edits), text)
}

fn heading(meaning: &Meaning) -> String {
    meaning
        .parameters
        .iter()
        .fold(meaning.name.to_string(), |heading, parameter| format!("{heading} {parameter}"))
}

#[test]
fn every_feature_answers_at_every_offset_of_every_prefix() {
    let text = "\u{feff}import qualified Prelude as P\r\n[T, é] = \\h -> [\\x -> (h, x)]\n\
                f = \\(a, (b : T)) -> let c = P.map é {- n -} \"s\"\n                      in case c of (d, _) -> f d";
    let boundaries: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
    for &end in &boundaries {
        let modules = Modules::from_sources(&[("Main", &text[..end])]);
        let tokens = navigation::semantic_tokens(&modules, None);
        assert!(tokens.is_sorted_by(|a, b| a.range.end() <= b.range.start()), "{}", &text[..end]);
        navigation::folds(modules.entry());
        navigation::document_symbols(&modules);
        for offset in
            boundaries.iter().take_while(|&&offset| offset <= end).map(|&offset| TextSize::new(offset as u32))
        {
            assert!(navigation::completions(&modules, offset).range.contains_inclusive(offset));
            navigation::signature_help(&modules, offset);
            navigation::highlights(&modules, offset);
            _ = navigation::rename(&modules, offset, "other", &[]);
        }
    }
}
