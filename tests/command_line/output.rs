//! What `check` prints for people, in Markdown and as annotations.

use expect_test::expect;

use crate::{call, folder, in_project};

#[test]
fn a_folder_gets_a_few_lines_for_each_program_and_a_count() {
    expect![[r#"
        note[embedded-prelude]: This uses the analyzer's own Prelude. The compiler needs a `Prelude.tel` beside the file, and the figures depend on which one it is.
         --> corpus/shop/Catalog.tel:1:8
          |
        1 | import Prelude
          |        ^^^^^^^

        corpus/shop/shop.tel: compiles with the compiler's caps (with the embedded prelude)
          cells ≤ |line| + 9,536; for valid lines ≤ 9,841
          steps ≤ |line| + 146,964; for valid lines ≤ 147,337
          state ≤ 3 cells, and always passes its refinements

        3 files checked, 0 with errors
    "#]].assert_eq(&in_project("check corpus/shop", "").stdout);
}

#[test]
fn the_table_has_the_costliest_functions_of_every_module() {
    let printed = in_project("check corpus/shop --functions=4", "").stdout;
    expect![[r#"
          as main calls it     at           cells      steps       cap
          main input           shop:13      ≤ +7,586   ≤ 146,016   116
          withItem key found   Catalog:11   ≤ +1,759   ≤ 128,127   116
          receipt count item   shop:11      ≤ +551     ≤ 30,935    9
          number n             Text:11      ≤ +227     ≤ 13,385    7
          and 7 more; `--functions=11` lists all

        3 files checked, 0 with errors
    "#]]
    .assert_eq(&printed[printed.find("  as main").unwrap()..]);
}

#[test]
fn a_fault_in_a_shared_module_is_printed_once() {
    let program = "import Shared\nmain = \\input -> (a, 0)\n";
    let project = folder(&[("Shared.tel", "a = missing\n"), ("one.tel", program), ("two.tel", program)]);
    let checked = call(&project, "check .", "");
    assert_eq!(checked.stdout.matches("--> ./Shared.tel:1:5").count(), 1, "{}", checked.stdout);
    assert!(checked.stdout.ends_with("3 files checked, 3 with errors\n"));
}

#[cfg(unix)]
#[test]
fn a_finding_comes_with_a_command_that_shows_it() {
    let project = folder(&[("it's nim.tel", include_str!("../../corpus/mistakes/nim.tel"))]);
    let printed = call(&project, "check .", "").stdout;
    let arguments =
        printed.lines().find_map(|line| line.strip_prefix("  telomare-analyzer ")).expect(&printed);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {arguments}"), env!("CARGO_BIN_EXE_telomare-analyzer")]);
    let replayed = String::from_utf8(shell.current_dir(&project).output().unwrap().stdout).unwrap();
    assert!(replayed.contains("recursion overflow"), "{arguments}: {replayed}");
}

#[cfg(unix)]
#[test]
fn a_users_text_stays_text_in_markdown_and_in_annotations() {
    let name = "a|b,<i>%:`\n::error.tel";
    let project =
        folder(&[(name, "main = \\input -> (missing, 0)\n"), ("fine.tel", "main = \\input -> (0, 0)\n")]);
    let [markdown, github] =
        ["markdown", "github"].map(|format| call(&project, &format!("check . --format {format}"), ""));
    expect![[r#"
        ### 2 files checked, 1 with errors

        | Level | Where | Finding |
        | --- | --- | --- |
        | error | `./a\|b,<i>%:` ::error.tel:1\` | `unresolved`: Unknown name `missing`. |

        | Program | Verdict | Cells | Steps |
        | --- | --- | --- | --- |
        | `./a\|b,<i>%:` ::error.tel\` | has names that do not resolve | `unknown` | `unknown` |
        | `./fine.tel` | compiles with the compiler's caps | `≤ \|line\| + 6` | `≤ \|line\| + 21` |

    "#]]
    .assert_eq(&markdown.stdout);
    expect![[r#"
        ::error file=a|b%2C<i>%25%3A`%0A%3A%3Aerror.tel,line=1,col=19,endColumn=26,title=unresolved::Unknown name `missing`.
        2 files checked, 1 with errors
    "#]].assert_eq(&github.stdout);
    assert_eq!((markdown.code, github.code), (1, 1));
}
