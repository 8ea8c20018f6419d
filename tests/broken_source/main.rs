//! Source is broken for most of the time that it is open. No stage may panic on it.

mod session;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;

use telomare_base::Verdict;
use telomare_files::{Finder, source_files};
use telomare_lower::Modules;

use session::Session;

#[test]
fn every_prefix_of_the_corpus_and_every_deletion_of_a_token_is_analysed() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let mut files: Vec<_> = source_files(&corpus)
        .map(|path| Finder::new(vec![corpus.clone()]).load_file(&path).unwrap())
        .collect();
    // The longest go first, so that the threads finish together.
    files.sort_by_key(|modules| modules.entry().text().len());
    let (files, verdicts) = (Mutex::new(files), Mutex::new(Vec::new()));
    let next_file = || files.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let found: Vec<_> = std::iter::from_fn(next_file).flat_map(|it| break_up(&it)).collect();
                verdicts.lock().unwrap().extend(found);
            });
        }
    });
    let verdicts = verdicts.into_inner().unwrap();
    for verdict in [Verdict::Ok, Verdict::ParseError, Verdict::ResolveError, Verdict::TypeError] {
        assert!(verdicts.contains(&verdict), "no text gave {verdict:?}, so a stage went untested");
    }
}

/// Breaks a file at each of its tokens, as one edit after another.
fn break_up(whole: &Modules) -> Vec<Verdict> {
    let (text, tokens) = (whole.entry().text(), tokens(whole));
    let prefixes = tokens.iter().map(|token| (token, ""));
    let deletions = tokens.iter().map(|token| (token, &text[token.end..]));
    let mut session = Session::default();
    let edit = |(token, rest): (&Range<usize>, &str)| {
        let broken = whole.with_entry_text([&text[..token.start], rest].concat());
        catch_unwind(AssertUnwindSafe(|| session.edit(&broken, token.start)))
            .unwrap_or_else(|_| panic!("the text was:\n{}", broken.entry().text()))
    };
    prefixes.chain(deletions).map(edit).collect()
}

fn tokens(modules: &Modules) -> Vec<Range<usize>> {
    let elements = modules.entry().parse().syntax().descendants_with_tokens();
    let tokens = elements.filter_map(|element| element.into_token());
    tokens.filter(|token| !token.kind().is_trivia()).map(|token| token.text_range().into()).collect()
}
