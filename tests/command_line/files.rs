//! How files are named, found and written.

use crate::{BAR, call, folder, on};

#[test]
fn imports_do_not_depend_on_how_a_file_is_named() {
    let project = folder(&[
        ("game/Prelude.tel", "text = \"a long greeting\"\n"),
        ("game/src/app.tel", "import Prelude\nmain = \\input -> (text, 0)\n"),
        ("elsewhere/Prelude.tel", "text = 0\n"),
    ]);
    let absolute = project.path().join("game/src").display().to_string();
    let mut ways = vec![
        ("game", "src"),
        ("game", "./src/app.tel"),
        ("game/src", "app.tel"),
        ("game/src", "."),
        ("elsewhere", "../game/src/app.tel"),
        ("elsewhere", &absolute),
    ];
    #[cfg(unix)]
    for (link, target) in [("source", "game/src"), ("alias.tel", "game/src/app.tel")] {
        std::os::unix::fs::symlink(project.path().join(target), project.path().join(link)).unwrap();
        ways.push(("", link));
    }
    let program = |(from, path)| {
        call(project.path().join(from), &format!("check {path} --json"), "").json()["program"].take()
    };
    let wanted = program(("game", "src/app.tel"));
    assert!(wanted["cells"]["text"].is_string());
    for way in ways {
        assert_eq!(program(way), wanted, "{way:?}");
    }
    assert_eq!(
        call(project.path().join("elsewhere"), "run ../game/src/app.tel", "").stdout,
        "a long greeting\n"
    );
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_checked_once_and_a_dead_link_is_named() {
    let project = folder(&[("work/app.tel", BAR), ("shelf/broken.tel", "x = (")]);
    for (link, target) in
        [("a", "../shelf"), ("b", "../shelf"), ("up", ".."), ("here", "."), ("dead", "gone")]
    {
        std::os::unix::fs::symlink(target, project.path().join("work").join(link)).unwrap();
    }
    let checked = call(&project, "check work", "");
    assert_eq!((checked.code, checked.stdout.lines().last()), (1, Some("2 files checked, 1 with errors")));
    assert_eq!(checked.stderr, "warning: work/dead: skipped, as this link leads nowhere\n");
}

/// The superuser can read a closed folder, but nobody can read one that is a link to itself.
#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_fails_the_check() {
    use std::os::unix::fs::PermissionsExt;
    let project = folder(&[("app.tel", BAR), ("closed/broken.tel", "x = (")]);
    let set_mode =
        |mode| std::fs::set_permissions(project.path().join("closed"), PermissionsExt::from_mode(mode));
    set_mode(0).unwrap();
    assert_eq!(call(&project, "check .", "").code, 1);
    set_mode(0o700).unwrap();
    std::fs::remove_dir_all(project.path().join("closed")).unwrap();
    std::os::unix::fs::symlink("closed", project.path().join("closed")).unwrap();
    let checked = call(&project, "check .", "");
    assert!(checked.code == 1 && checked.stdout.contains("Cannot read `./closed`"), "{}", checked.stdout);
}

#[test]
fn no_output_replaces_a_source() {
    let project = folder(&[("a.tel", BAR), ("b.tel", BAR)]);
    std::fs::hard_link(project.path().join("b.tel"), project.path().join("hard.svg")).unwrap();
    let mut calls = vec!["--flame a.tel b.tel", "--flame b.tel b.tel", "--flame hard.svg b.tel"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.tel", project.path().join("soft.svg")).unwrap();
        calls.push("--flame soft.svg b.tel");
    }
    for arguments in calls {
        assert_eq!(call(&project, &format!("check {arguments}"), "").code, 2, "{arguments}");
    }
    for name in ["a.tel", "b.tel"] {
        assert_eq!(std::fs::read_to_string(project.path().join(name)).unwrap(), BAR);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_or_closed_output_gives_a_message_and_status_two() {
    use std::process::{Command, Stdio};
    let project = folder(&[("app.tel", BAR)]);
    let full = || Stdio::from(std::fs::File::create("/dev/full").unwrap());
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let command = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_telomare-analyzer"));
        command.current_dir(&project).args(arguments.split(' '));
        command
    };
    for arguments in ["check app.tel", "check app.tel --json", "run app.tel", "completions bash", "--help"] {
        for output in [full(), closed()] {
            let ended = command(arguments).stdout(output).output().unwrap();
            assert_eq!(ended.status.code(), Some(2), "{arguments}");
            assert!(ended.stderr.starts_with(b"error: cannot write the output: "), "{arguments}");
        }
    }
    assert_eq!(command("run app.tel --meter").stderr(full()).output().unwrap().status.code(), Some(2));
}

#[test]
fn a_fault_has_one_column_in_text_and_in_json() {
    for source in ["x =\tmissing", "\u{feff}x = missing", "x = (\"é😀\",\t\tmissing)"] {
        let report = on(source, "check app.tel --json", "").json();
        let column = &report["diagnostics"].as_array().unwrap().last().unwrap()["column"];
        assert!(
            on(source, "check app.tel", "").stdout.contains(&format!("app.tel:1:{column}\n")),
            "{source}"
        );
    }
}

#[test]
fn run_names_bare_carriage_returns_and_takes_windows_lines() {
    for source in ["-- Hello.\rmain = \\input -> (\"hi\", 0)\r", "main = \\input -> (\"hi\", 0)\r-- Hello.\r"]
    {
        assert!(on(source, "run app.tel", "").stderr.contains("carriage return alone"), "{source:?}");
    }
    assert_eq!(on(BAR, "run app.tel --json", "3\r\n").stdout, on(BAR, "run app.tel --json", "3\n").stdout);
}

#[test]
fn a_program_for_a_later_compiler_is_neither_measured_nor_run() {
    let project = folder(&[
        ("Prelude.tel", "Bool = \\x -> 1\nand = \\(a : Bool) b -> if a then b else 0\n"),
        ("app.tel", "import qualified Prelude as P\nmain = \\input -> (\"hi\", 0)\n"),
    ]);
    let checked = call(&project, "check app.tel --json", "");
    assert_eq!((checked.code, checked.diagnostics().lines().count()), (1, 1));
    assert!(!checked.stdout.contains("constant"), "{}", checked.stdout);
    for arguments in ["check app.tel", "run app.tel", "build app.tel", "eval app.tel 1"] {
        let refused = call(&project, arguments, "");
        assert!(refused.code == 1 && (refused.stdout + &refused.stderr).contains("e7c1fe1"), "{arguments}");
    }
}
