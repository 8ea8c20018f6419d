use expect_test::expect;
use telomare_base::{Code, Verdict};
use telomare_lower::{Modules, limits};

use crate::{check, lowered};

fn verdict(sources: &[(&str, &str)]) -> Verdict {
    let lowered = lowered(&Modules::from_sources(sources));
    lowered.draft.indexed();
    let names_a_limit = lowered.diagnostics.iter().any(|diagnostic| diagnostic.code == Code::Limit);
    assert_eq!(names_a_limit, lowered.verdict == Verdict::Unknown);
    assert!(lowered.draft.program.is_some() || lowered.verdict != Verdict::Ok);
    lowered.verdict
}

/// Lines for 1 to `count`, with `NEW` as the line's number and `OLD` as the one before.
fn chain(count: usize, line: &str) -> String {
    (1..=count)
        .map(|number| line.replace("NEW", &number.to_string()).replace("OLD", &(number - 1).to_string()))
        .collect()
}

/// A program that imports the last of a chain of modules, each made from `text` as by [`chain`].
fn import_chain(count: usize, text: &str) -> Verdict {
    let texts = chain(count, &format!("{text}|"));
    let names: Vec<_> = (1..=count).map(|number| format!("M{number}")).collect();
    let main = format!("import M{count}\nmain = \\i -> (one, 0)\n");
    let mut sources = vec![("Main", main.as_str()), ("M0", "one = 1\n")];
    sources.extend(names.iter().map(String::as_str).zip(texts.split('|')));
    verdict(&sources)
}

#[test]
fn huge_literals_are_not_built() {
    check(
        "spare = 9000000000000\nmain = \\i -> ($9000000000000 left i, 0)\n",
        expect![[r#"
            Unknown
            Warning limit Main:1:9 "9000000000000": This literal is too large to analyse. The limits are 2,000,000 for a number, `$100000` for a Church numeral, and 20,000 elements for a list or a string. The compiler skips this, since `main` does not use it.
            Error limit Main:2:15 "$9000000000000": This literal is too large to analyse. The limits are 2,000,000 for a number, `$100000` for a Church numeral, and 20,000 elements for a list or a string.
        "#]],
    );
    let long = format!("main = \\i -> (\"{}\", 0)\n", "a".repeat(limits::LIST_LENGTH + 1));
    assert_eq!(verdict(&[("Main", &long)]), Verdict::Unknown);
}

#[test]
fn a_huge_file_is_not_parsed() {
    assert_eq!(verdict(&[("Main", &"(".repeat(limits::FILE_BYTES + 1))]), Verdict::Unknown);
}

#[test]
fn long_chains_fit_on_the_stack() {
    let top_level =
        format!("f0 = \\x -> x\n{}main = \\i -> f2000 i\n", chain(2000, "fNEW = \\x -> (fOLD x, 0)\n"));
    let local = format!("main = \\a0 -> let\n{}in a20000\n", chain(20_000, "  aNEW = (aOLD, 0)\n"));
    let nested = format!("main = \\a0 -> {}a3000\n", chain(3000, "let aNEW = aOLD in "));
    let text = format!("main = \\i -> (\"{}\", 0)\n", "a".repeat(limits::LIST_LENGTH));
    for source in [top_level, local, nested, text] {
        assert_eq!(verdict(&[("Main", &source)]), Verdict::Ok);
    }
}

#[test]
fn functions_that_double_are_checked_once_each() {
    let source =
        format!("f0 = \\x -> 0\n{}main = \\i -> f60 i\n", chain(60, "fNEW = \\x -> fOLD (fOLD x)\n"));
    assert_eq!(verdict(&[("Main", &source)]), Verdict::Ok);
}

#[test]
fn terms_that_double_are_refused() {
    let pairs = format!("a0 = 0\n{}", chain(60, "aNEW = (aOLD, aOLD)\n"));
    let cases = format!("{}i{}", "(case ".repeat(40), " of (a, b) -> b)".repeat(40));
    let lists = format!("{}0{}", "let [a, b] = let c = ".repeat(40), " in [c, c] in a".repeat(40));
    for body in ["a60", "# a60", &cases, &lists] {
        let source = format!("import Prelude\n{pairs}main = \\i -> ({body}, 0)\n");
        assert_eq!(verdict(&[("Main", &source)]), Verdict::Unknown);
    }
}

#[test]
fn imports_may_be_many_but_not_double() {
    assert_eq!(import_chain(200, "import Prelude\nimport MOLD\n"), Verdict::Ok);
    assert_eq!(import_chain(60, "import MOLD\nimport MOLD\n"), Verdict::Unknown);
    assert_eq!(import_chain(1500, "import qualified MOLD as Inner\none = 1\n"), Verdict::Unknown);
    assert_eq!(import_chain(limits::MODULES, "import MOLD\n"), Verdict::Unknown);
}
