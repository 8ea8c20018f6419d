//! Follows the pages on the commands: saves each file, runs each command, and finds each line that they show.

use crate::{call_with, folder};

/// A block `telomare NAME` is a file, and a `diff` changes one line of the last. Gives the commands run.
fn follow(page: &str) -> usize {
    let project = folder(&[]);
    let write = |name: &str, text: &str| std::fs::write(project.path().join(name), text).unwrap();
    let (mut last, mut commands) = (("", String::new()), 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let Some(name) = language.strip_prefix("telomare ") {
            last = (name, text.to_owned());
            write(last.0, &last.1);
        } else if language == "diff" {
            let (old, new) = text.split_once('\n').unwrap();
            last.1 = last.1.replace(&old[1..], new[1..].trim_end());
            write(last.0, &last.1);
        }
        for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if let Some(name) = command.strip_prefix("cat ") {
                assert_eq!(
                    std::fs::read_to_string(project.path().join(name)).unwrap().trim_end(),
                    shown.trim_end()
                );
                continue;
            }
            let (before, command) = command.split_once("telomare-analyzer ").unwrap();
            let (command, saved) = command.split_once(" > ").map_or((command, None), |(a, b)| (a, Some(b)));
            let mut quoted = command.split('\'');
            let words = quoted.next().unwrap().split_whitespace().chain(quoted.next());
            let typed = before.strip_prefix("echo ").map_or("", |echo| echo.trim_end_matches([' ', '|']));
            let finished = call_with(&project, &Vec::from_iter(words), typed);
            saved.into_iter().for_each(|name| write(name, &finished.stdout));
            let output = finished.stdout + &finished.stderr;
            for line in shown.lines() {
                assert!(output.lines().any(|printed| printed == line), "`{line}` is not in:\n{output}");
            }
            assert!(finished.code < 2, "{output}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_language_guide_is_true() {
    assert_eq!(follow(include_str!("../../docs/language.md")), 6);
}

#[test]
fn the_page_on_making_a_program_cheaper_is_true() {
    assert_eq!(follow(include_str!("../../docs/cheaper.md")), 4);
}

#[test]
fn the_page_on_compiled_programs_is_true() {
    assert_eq!(follow(include_str!("../../docs/artifacts.md")), 3);
}

#[test]
fn the_page_on_expressions_and_examples_is_true() {
    assert_eq!(follow(include_str!("../../docs/examples.md")), 2);
}

#[test]
fn the_page_on_formatting_is_true() {
    assert_eq!(follow(include_str!("../../docs/formatting.md")), 1);
}

#[test]
fn the_page_on_baselines_is_true() {
    let page = include_str!("../../docs/baseline.md");
    assert_eq!(follow(page), 2);

    // The recipe for CI, with one program as both the base and the change.
    let project = folder(&[("base/app.tel", crate::BAR), ("change/app.tel", crate::BAR)]);
    let commands = page.lines().filter_map(|line| line.trim().strip_prefix("- run: telomare-analyzer "));
    let printed: Vec<String> = commands
        .map(|command| {
            let (arguments, saved) = command.split_once(" >").unwrap_or((command, ""));
            let finished = crate::call(&project, arguments, "");
            assert_eq!(finished.code, 0, "{command}");
            if saved.contains("base.json") {
                std::fs::write(project.path().join("base.json"), &finished.stdout).unwrap();
            }
            finished.stdout
        })
        .collect();
    assert!(printed.len() == 3 && printed[1].contains("no bound has moved"), "{printed:?}");
}
