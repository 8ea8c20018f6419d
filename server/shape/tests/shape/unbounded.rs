//! A part of the input is called unbounded only where a recursion can really descend it without end.

use telomare_base::Cancel;
use telomare_generate::{Application, for_seeds};
use telomare_shape::{SafeCaps, safe_caps, unbounded_parts};

use crate::Program;

fn count_parts(program: &Program) -> usize {
    unbounded_parts(&program.code(), &Cancel::default()).unwrap().len()
}

#[test]
fn what_the_program_clamps_or_guards_is_not_named() {
    for display in [
        "map succ (take $100 (left input))",
        "[min 9 (right input)]",
        "map (\\c -> $48 left c) (take $3 (left input))",
        "if drop $20 (left input) then 0 else map succ (left input)",
        "if $300 left (right input) then 0 else [dPlus 1 (right input)]",
        "[dMinus (right input) 200, dTimes 30 30]",
        "[left (d2c 12 right (right input))]",
    ] {
        let source = format!("import Prelude\nmain = \\input -> ({display}, right input)");
        assert_eq!(count_parts(&Program::new(&source)), 0, "{display}");
    }
}

#[test]
fn no_part_is_named_in_a_random_program_that_has_proved_caps() {
    let proved = for_seeds(150, |seed| {
        let source = Application::new(seed).source;
        let program = Program::new(&source);
        let caps = safe_caps(&program.code(), &Cancel::default(), || Ok(None)).unwrap();
        let is_proved =
            matches!(caps, SafeCaps::Found { findings, .. } if findings.valid_suspects.is_empty());
        assert!(!is_proved || count_parts(&program) == 0, "seed {seed}:\n{source}");
        is_proved
    });
    assert!(proved.iter().filter(|&&it| it).count() > proved.len() / 4);
}
