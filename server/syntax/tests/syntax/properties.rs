//! What holds for any text.

use fastrand::Rng;
use telomare_base::{Code, Edit, Fix};
use telomare_syntax::SyntaxKind::{Definition, NameToken};
use telomare_syntax::{NESTING_LIMIT, Parse, SyntaxElement, SyntaxToken, parse, reindent};

use crate::{model, outline};

const SAMPLE: &str = r#"import qualified Prelude as P
-- A comment, and {- another -}
[Box, wrap] = \h -> [\x -> (h, x)]
walk : P.check = { \l -> l
                 , \go (x, (y : Box)) -> let a = # go "é\n"
                                             b = case a of 0 -> $2
                                                           _ -> []
                                         in if a then b else x
                 , \l -> 0 }
last = 1
"#;

fn tokens(parse: &Parse) -> impl Iterator<Item = SyntaxToken> + use<> {
    parse.syntax().descendants_with_tokens().filter_map(SyntaxElement::into_token)
}

fn parse_losslessly(text: &str) -> Parse {
    let parse = parse(text);
    assert_eq!(parse.syntax().to_string(), text);
    assert!(parse.scopes().written_uses().all(|it| text[it.range] == *it.name));
    for fix in parse.errors().iter().chain(parse.warnings()).filter_map(|problem| problem.fix.as_ref()) {
        assert!(fix.edits.is_sorted_by(|a, b| a.range.end() <= b.range.start()), "{text}");
    }
    parse
}

#[test]
fn every_prefix_parses() {
    for (end, _) in SAMPLE.char_indices() {
        parse_losslessly(&SAMPLE[..end]);
    }
}

#[test]
fn deleting_a_token_spares_the_last_definition() {
    let whole = parse(SAMPLE);
    assert_eq!(whole.errors(), []);
    let last_start = whole.syntax().last_child().unwrap().text_range().start();
    for token in tokens(&whole) {
        let text = Fix::replace("", token.text_range(), "").apply(SAMPLE);
        let last = parse_losslessly(&text).syntax().last_child().unwrap();
        if token.text_range().end() < last_start {
            assert_eq!((last.kind(), last.to_string().as_str()), (Definition, "last = 1"), "{text}");
        }
    }
}

#[test]
fn verdicts_and_trees_are_those_of_a_backtracking_parser() {
    let mut accepted = 0;
    for seed in 0..20_000 {
        let text = program(seed);
        let parse = parse_losslessly(&text);
        let ours = parse.errors().is_empty().then(|| outline(&parse.syntax()));
        assert_eq!(ours, model::outline(&parse), "{text}\n{:?}", parse.errors());
        accepted += usize::from(ours.is_some());
    }
    assert!((2_000..18_000).contains(&accepted), "{accepted} accepted: one verdict is hardly tested");
}

/// It does not keep a layout that leans on a retreat, so a caller that must be sure parses the result.
#[test]
fn reindenting_keeps_nearly_every_tree_when_names_change_length() {
    let (mut broken_without, mut broken_with) = (0, 0);
    for text in (0..20_000).map(program) {
        let before = parse(&text);
        if !before.errors().is_empty() {
            continue;
        }
        for name in ["z", "zzzzzzzzzz"] {
            let breaks = |edits: Vec<Edit>| {
                let after = parse(&Edit::apply_all(&edits, &text));
                let wanted = outline(&before.syntax()).replace("abcd", name);
                (!after.errors().is_empty() || outline(&after.syntax()) != wanted) as usize
            };
            let renamed = tokens(&before).filter(|token| token.kind() == NameToken && token.text() == "abcd");
            let edits: Vec<_> =
                renamed.map(|token| Edit { range: token.text_range(), text: name.into() }).collect();
            broken_without += breaks(edits.clone());
            broken_with += breaks(reindent(&before, &text, edits));
        }
    }
    assert!(broken_with * 10 < broken_without, "{broken_with} broken, against {broken_without} without");
}

/// A random program with random layout, and now and then a wrong token.
fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut words = Vec::new();
    for _ in 0..rng.usize(1..3) {
        expand("D", 3, &mut rng, &mut words);
    }
    if rng.u8(..4) == 0 {
        let (from, to) = (rng.usize(..words.len()), rng.usize(..words.len()));
        words[to] = words[from];
    }
    let mut text = String::new();
    let mut columns = vec![0];
    for word in words {
        columns.push(text.len() - text.rfind('\n').map_or(0, |newline| newline + 1));
        text += word;
        match rng.u8(..16) {
            0 => text += &format!("\n{}", " ".repeat(rng.usize(..20))),
            1 | 2 => text += &format!("\n{}", " ".repeat(columns[rng.usize(..columns.len())])),
            3 if word == "->" || word.starts_with('"') => {}
            _ => text += " ",
        }
    }
    text + "\n"
}

fn expand(form: &'static str, depth: u32, rng: &mut Rng, words: &mut Vec<&'static str>) {
    for word in form.split(' ') {
        let choices: &[&str] = match word {
            "D" => &["N = E", "N = E", "N : E = E", "[ N , N ] = E"],
            "N" => &["x", "abcd"],
            "E" | "A" | "P" if depth == 0 => &["N", "N", "1", "\"s\""],
            "E" => &[
                "A",
                "A",
                "A A",
                "A A",
                "A A A",
                "let D in E",
                "let D D in E",
                "if E then E else E",
                "\\ P -> E",
                "\\ P P -> E",
                "case E of P -> E",
                "case N of P -> E P -> E",
            ],
            "A" => &["N", "N", "N", "1", "$1", "# A", "( E )", "( E , E )", "[ E ]", "{ E , N , E }"],
            "P" => &["N", "N", "_", "1", "\"s\"", "( P , P )", "( P : E )"],
            _ => &[],
        };
        match rng.choice(choices) {
            Some(choice) => expand(choice, depth.saturating_sub(u32::from(word != "D")), rng, words),
            None => words.push(word),
        }
    }
}

/// The codes of the errors in a definition, parsed, searched and dropped on a stack of 2 MB.
fn codes_on_a_small_stack(value: String) -> Vec<Code> {
    let run = move || {
        let text = format!("a = {value}\nlast = 1");
        let parse = parse_losslessly(&text);
        assert_eq!(parse.syntax().last_child().unwrap().to_string(), "last = 1");
        assert!(parse.syntax().token_at_offset((text.len() as u32 / 2).into()).next().is_some());
        parse.errors().iter().map(|error| error.code).collect()
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    let forms =
        ["(", "(f ", "[", "{", "# ", "f ", "\\x -> ", "let x = ", "if x then 0 else ", "case x of _ -> "];
    for form in forms {
        assert_eq!(codes_on_a_small_stack(form.repeat(2 * NESTING_LIMIT as usize)), [Code::Limit], "{form}");
    }
    for pattern in ["(", "x ", "(x, "] {
        let lambda = format!("\\{}", pattern.repeat(2 * NESTING_LIMIT as usize));
        assert_eq!(codes_on_a_small_stack(lambda), [Code::Limit], "{pattern}");
    }
}

#[test]
fn long_programs_are_within_the_limit() {
    assert_eq!(codes_on_a_small_stack("if f x then 0 else ".repeat(3_900) + "0"), []);
    assert_eq!(codes_on_a_small_stack(format!("[{}0]", "1, ".repeat(50_000))), []);
    assert_eq!(codes_on_a_small_stack(format!("\"{}\"", "s".repeat(100_000))), []);
    assert_eq!(codes_on_a_small_stack("(1, ".repeat(1_900) + "0" + &")".repeat(1_900)), []);
}
