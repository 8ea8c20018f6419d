//! Every unbounded part is named at once, in the user's words.

use expect_test::{Expect, expect};
use telomare_base::Code;

use crate::{analyze, diagnostics, with_prelude};

/// The words for the parts, which must be the same under the compiler's caps and under safe ones.
fn check_with(source: &str, imports: &[(&str, &str)], expected: Expect) {
    let [compilers, safe] = ["", "-- @caps safe\n"].map(|caps| {
        let source = format!("{caps}{}", with_prelude(source));
        let report = analyze(&[&[("test", &*source)], imports].concat());
        let found: Vec<_> = diagnostics(&report).collect();
        assert!(matches!(found[..], [only] if only.code == Code::UnboundedInput), "{found:?}");
        let (_, parts) =
            found[0].message.split_once("limits on ").or(found[0].message.split_once(": ")).unwrap();
        parts.split(". ").next().unwrap().replace("; ", "\n")
    });
    assert_eq!(compilers, safe);
    expected.assert_eq(&safe);
}

fn check(source: &str, expected: Expect) {
    check_with(source, &[], expected);
}

#[test]
fn accessors_in_another_module_name_the_fields() {
    let shop = r"
tillOf = \shop -> left shop
stockOf = \shop -> left (right shop)
ordersOf = \shop -> right (right shop)
order = \name shop -> (tillOf shop, (stockOf shop, take $5 ((name, 1), ordersOf shop)))
worth = \shop -> foldr (\item sum -> dPlus sum (right item)) (dPlus 0 (tillOf shop)) (stockOf shop)
waiting = \shop -> listLength (ordersOf shop)";
    check_with(
        r"import Shop
main = \input -> let line = left input
                     saved = order line (right input)
                     shop = right input
                 in ((worth shop, (waiting shop, map (dPlus 1) line)), saved)",
        &[("Shop", shop)],
        expect![[r#"
            the length and each character of `line`
            the value of `tillOf shop`
            the length of `stockOf shop`, and the numbers in it
            and the length of `ordersOf shop`"#]],
    );
}

#[test]
fn a_long_record_is_no_list() {
    check(
        r"
field = \n record -> left (n right record)
main = \input -> let state = right input
                     gold = left ($9 right state)
                     bag = $11 right state
                     sum = dPlus (dPlus (dPlus 0 (field $1 state)) (field $2 state)) (field $3 state)
                 in ([dPlus sum gold, listLength bag], state)",
        expect![[r#"
            the value of `left (right state)`
            the value of `left ($2 right state)`
            the value of `left ($3 right state)`
            the value of `gold`
            and the length of `bag`"#]],
    );
}

#[test]
fn a_list_that_ends_a_record_starts_at_its_own_field() {
    check(
        r"
main = \input -> let state = right input
                     stack = right (right state)
                 in (map (dPlus 48) (7, stack), state)",
        expect!["the length and each element of `stack`"],
    );
}

#[test]
fn a_number_that_is_counted_up_to_is_named() {
    check(r"main = \input -> let n = right input in (range 0 n, n)", expect!["the value of `n`"]);
}

#[test]
fn a_part_that_only_a_long_command_reaches_is_named() {
    check(
        r#"
main = \input -> let line = left input
                     debt = right input
                 in (if listEqual "close the account" line then [dPlus 48 debt] else "?", 1)"#,
        expect![[r#"
            the length of `line`
            and the value of `debt`"#]],
    );
}
