use std::fs;

use crate::{call, folder, in_project};

#[test]
fn check_names_the_files_that_would_change_and_writes_none() {
    let project = folder(&[("a.tel", "a=1"), ("b.tel", "b = 2\n")]);
    let checked = call(&project, "fmt . --check", "");
    assert_eq!((checked.code, &*checked.stdout), (1, "./a.tel\n"));
    assert_eq!(fs::read_to_string(project.path().join("a.tel")).unwrap(), "a=1");
    assert_eq!(call(&project, "fmt .", "").code, 0);
    assert_eq!(fs::read_to_string(project.path().join("a.tel")).unwrap(), "a = 1\n");
    assert_eq!(call(&project, "fmt . --check", "").code, 0);
    assert_eq!(project.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_file_that_cannot_be_formatted_is_left_alone_and_the_others_are_not() {
    let large = format!("a=1\n{}", "-- a long file\n".repeat(80_000));
    let files = [("broken.tel", "a=(1"), ("large.tel", &*large), ("sound.tel", "a=1")];
    let project = folder(&files);
    let finished = call(&project, "fmt .", "");
    assert_eq!((finished.code, &*finished.stdout), (1, "./sound.tel\n"));
    for part in [
        "error[syntax]",
        "broken.tel is left alone: it does not parse",
        "large.tel is left alone: it is too large",
    ] {
        assert!(finished.stderr.contains(part), "{}", finished.stderr);
    }
    for (name, text) in &files[..2] {
        assert_eq!(fs::read_to_string(project.path().join(name)).unwrap(), *text);
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = folder(&[("real.tel", "a=1")]);
    let [real, link] = ["real.tel", "link.tel"].map(|name| project.path().join(name));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    assert_eq!(call(&project, "fmt link.tel", "").code, 0);
    assert_eq!(fs::read_to_string(&real).unwrap(), "a = 1\n");
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
}

#[test]
fn the_embedded_prelude_is_formatted() {
    assert_eq!(in_project("fmt --check server/lower/prelude", "").code, 0);
}
