//! Follows the tutorial: saves each program, runs each command, and finds each line that it shows.

use crate::{call, folder};

#[test]
fn the_tutorial_is_true() {
    assert_eq!(follow(include_str!("../../docs/tutorial.md"), "shout.tel"), 6);
}

/// Gives the number of commands that it ran.
fn follow(page: &str, file: &str) -> usize {
    let project = folder(&[]);
    let mut program = String::new();
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let (first, rest) = text.split_once('\n').unwrap();
        match language {
            "telomare" => program = text.to_owned(),
            "diff" => program = program.replace(&first[1..], rest[1..].trim_end()),
            "console" => {
                std::fs::write(project.path().join(file), &program).unwrap();
                let (before, arguments) = first.split_once("telomare-analyzer ").unwrap();
                let typed =
                    before.strip_prefix("$ echo ").map_or("", |echo| echo.trim_end_matches([' ', '|']));
                let finished = call(&project, arguments, typed);
                let output = finished.stdout + &finished.stderr;
                for line in rest.lines() {
                    assert!(output.lines().any(|printed| printed == line), "`{line}` is not in:\n{output}");
                }
                commands += 1;
            }
            _ => {}
        }
    }
    commands
}
