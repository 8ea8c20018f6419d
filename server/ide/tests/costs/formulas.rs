//! How a formula reads.

use expect_test::expect;
use telomare_base::Code;
use telomare_ide::costs::HintSettings;

use crate::File;

const SORTS: &str = r"import Prelude
insert = \x -> { id, \again l -> if dMinus x (left l) then (left l, again (right l)) else (x, l), \l -> [x] }
sort = foldr insert 0
count = { id, \again tree -> succ (dPlus (again (left (right tree))) (again (right (right tree)))), \tree -> 0 }
add = \x y -> rPlus x y
";

#[test]
fn a_hint_has_the_leading_terms_in_under_45_characters() {
    let hints = File::new(&[SORTS]).costs().hints(HintSettings::default());
    let labels: Vec<&str> = hints.iter().map(|hint| &*hint.label).collect();
    assert!(labels.iter().all(|label| label.chars().count() < 45));
    expect![[r#"
        (alone, least caps)
        ≤ +6·length(l) + 7·value(l.*) + 76 cells
        ≤ 156·length(l)·value(l.*) + … steps
        cap max(length(l) + 1, value(l.*) + 1)
        (alone, least caps)
        ≤ +10·length(list) + … cells
        ≤ 78·length(list)²·value(list.*) + … steps
        cap length(list) + value(list.*) + 1
        (alone, least caps)
        ≤ +9·nodes(tree) + 4·depth(tree) + 73 cells
        ≤ 89.5·nodes(tree)² + … steps
        cap nodes(tree) + 1
        (alone, least caps)
        ≤ +20·v·z + 26·w·u + 29·w·z + 5·v + … cells
        ≤ 1,628·max(v, w)²·max(u, z)² + … steps
        cap v·z + w·u + 2·w·z + v + w + u + …"#]]
    .assert_eq(&labels.join("\n"));
}

#[test]
fn a_hover_names_each_measure_once_and_works_the_formula_out() {
    let file = File::new(&[SORTS]);
    let hover = |name| file.costs().hover(file.offset(name)).unwrap().text.plain();
    expect![[r#"
        `sort list`: (alone, least caps) ≤ +10·n + 7·v + 103 cells, ≤ 11·n²·v + 134·s + 314·n² + 170·n + 323 steps, cap max(n + 1, v + 1), where `n = length(list)`, `s = Σ(i·value(list.*))` and `v = value(list.*)`

        - Growth: cells are linear, and steps cubic; with every number, length and size alike
          - at 10: 273 cells, 104,723 steps
          - at 100: 1,803 cells, 80,487,323 steps
          - at 1,000: 17,103 cells, 78,247,170,323 steps
        - Provided that: variables are no farther from their definitions than in this file alone
        - Caps: the least that suffice; another caller in a program can raise them
        - Result: grows, ≤ |list| cells

        `count tree`: (alone, least caps) ≤ +9·n + 4·d + 73 cells, ≤ 89.5·n² + 517·n + 157·d + 326 steps, cap n + 1, where `n = nodes(tree)` and `d = depth(tree)`

        - Tree: the nodes of `tree` follow `right.left` and `right.right`
        - Growth: cells are linear, and steps quadratic; with every number, length and size alike
          - at 10: 203 cells, 16,016 steps
          - at 100: 1,373 cells, 962,726 steps
          - at 1,000: 13,073 cells, 90,174,326 steps
        - Provided that: variables are no farther from their definitions than in this file alone
        - Caps: the least that suffice; another caller in a program can raise them
        - Result: grows, ≤ 2·nodes(tree) + 1 cells"#]].assert_eq(&format!("{}\n\n{}", hover("sort ="), hover("count =")));
}

#[test]
fn an_edit_that_raises_the_order_of_growth_is_flagged() {
    let messages = |now: &str| {
        let file = File::new(&[
            "import Prelude\nf = \\l -> map succ l\n",
            &format!("import Prelude\nf = \\l -> {now}\n"),
        ]);
        let costs = file.costs();
        let diagnostics = costs.history.diagnostics(costs.current.unwrap());
        let flags = diagnostics.into_iter().filter(|(diagnostic, _)| diagnostic.code == Code::BoundUnknown);
        Vec::from_iter(flags.map(|(diagnostic, _)| diagnostic.message)).join("\n")
    };
    assert_eq!(messages("map succ (map succ l)"), "");
    assert_eq!(
        messages("map (\\x -> listLength l) l"),
        "`f` grows faster than when the file was saved: its steps were linear, and are now quadratic."
    );
}

#[test]
fn a_pattern_lends_its_names_and_the_cost_of_a_mismatch_comes_last() {
    let file =
        File::new(&["import Prelude\nadd = \\(x, (_, y)) -> dPlus x y\nfirsts = map (\\(a, b) -> a)\n"]);
    let hints = file.costs().hints(HintSettings::default());
    let hover = |name| file.costs().hover(file.offset(name)).unwrap().text.plain();
    let shown = hints.iter().map(|hint| hint.label.to_string()).chain([hover("add"), hover("firsts")]);
    expect![[r#"
        (alone, least caps)
        ≤ +7·y + … cells
        ≤ 157·y + … steps
        cap max(y + 1, 3)
        (alone, least caps)
        ≤ +3·length(list) + … cells
        ≤ 2,819·length(list) + … steps
        cap max(length(list) + 1, 2)
        `add (x, (_, y))`: (alone, least caps) ≤ +7·y + 14,505·z + 78 cells, ≤ 157·y + 9,400·z + 3,358 steps, cap max(y + 1, 3), where `z = [(x, (_, y)).right = 0]`

        - Growth: cells and steps are linear; with every number, length and size alike and no zero that aborts
          - at 10: 148 cells, 4,928 steps
          - at 100: 778 cells, 19,058 steps
          - at 1,000: 7,078 cells, 160,358 steps
        - Provided that: variables are no farther from their definitions than in this file alone
        - Caps: the least that suffice; another caller in a program can raise them
        - Result: grows, ≤ |x| + 2·y cells
        `firsts list`: (alone, least caps) ≤ +3·n + 14,505·z + 75 cells, ≤ 2,819·n + 9,807·z + 84 steps, cap max(n + 1, 2), where `n = length(list)` and `z = Σ[list.* = 0]`

        - Growth: cells and steps are linear; with every number, length and size alike and no zero that aborts
          - at 10: 105 cells, 28,274 steps
          - at 100: 375 cells, 281,984 steps
          - at 1,000: 3,075 cells, 2,819,084 steps
        - Provided that: variables are no farther from their definitions than in this file alone
        - Caps: the least that suffice; another caller in a program can raise them
        - Result: grows, ≤ |list| cells"#]].assert_eq(&Vec::from_iter(shown).join("\n"));
}
