//! Random programs that choose between data and between functions on unknown input.

use fastrand::Rng;

/// In a template, `D` is data, `F` a function on data, `G` a function of two, `N` a Church numeral,
/// `C` a condition, `V` a validator, `T` a test on `x`, `K` a small number and `X` a variable.
/// A `?` binds a new variable for the rest of the template. Each list opens with its leaves.
#[rustfmt::skip]
const GRAMMAR: &[(char, usize, &[&str])] = &[
    ('D', 4, &[
        "K", "X", "X", "C", "(left D)", "(right D)", "(D, D)", "[D, K]", "(if C then D else D)", "(if D then D else D)",
        "(F D)", "(F D)", "(F D)", "(G D D)", "(N F D)", "(flip app D (\\? -> D))", "(map F D)", "(foldr G D D)",
        "(let f = F in f (f D))", "(let checked : V = D in checked)", "(if C then abort \"e\" else D)",
        "((\\f -> listLength f) F)", "((\\f -> (0, f)) F)",
    ]),
    ('F', 6, &[
        "succ", "left", "id", "not", "listLength", "(\\? -> X)", "(\\? -> D)", "(\\? -> D)", "(G D)", "(map F)", "(N F)",
        "(if C then F else F)", "(if C then F else F)", "(if C then F else F)", "(if D then F else F)", "(con F F)",
        "(let go = {id, \\again n -> F (again (left n)), \\? -> D} in go)",
        "(let go = {F, \\again n -> (K, again (right n)), F} in go)",
    ]),
    ('G', 6, &["dPlus", "dMinus", "and", "or", "listPlus", "dEqual", "(\\? -> F)", "(if C then G else G)"]),
    ('N', 2, &["$1", "$2", "(d2c D)", "(d2c D)", "(if C then N else N)"]),
    ('C', 7, &["input", "(left input)", "(right input)", "a", "b", "(left a)", "(right b)", "(not C)", "(and C C)"]),
    ('V', 1, &["(\\x -> assert T \"e\")", "(\\x -> assert T \"e\")", "(\\x -> if T then 0 else K)", "(\\x -> if T then (1, x) else D)", "F"]),
    ('T', 5, &[
        "(not ($2 left x))", "(not ($3 left x))", "(not ($2 right x))", "(not (right x))", "x", "(and T T)", "(and T T)", "(or T T)",
        "(not T)", "(left T)",
    ]),
    ('K', 5, &["0", "1", "2", "3", "5"]),
];

pub fn program(rng: &mut Rng) -> String {
    let [a, b] = ["left (left input)", "right input"].map(|part| match rng.usize(..4) {
        0 => format!(": {} = {part}", expand("V", 2, 0, rng)),
        _ => format!(": (\\x -> assert (and (not ($3 left x)) (not ($2 right x))) \"e\") = {part}"),
    });
    // The validators above may mention `a` and `b`, which cannot refer to themselves.
    format!(
        "import Prelude\nbody = \\input a b -> {}\nrefine = \\input a b ->\n  let c {a}\n      d {b}\n  in (body input c d, (c, d))\n\
         main = \\input -> refine input (left (left input)) (right input)\n",
        expand("F D", rng.usize(1..5), 0, rng)
    )
}

fn expand(template: &str, depth: usize, mut variables: usize, rng: &mut Rng) -> String {
    let mut text = String::new();
    for (offset, character) in template.char_indices() {
        let in_word = template[..offset].ends_with(char::is_alphanumeric);
        match (character, GRAMMAR.iter().find(|rule| rule.0 == character && !in_word)) {
            (_, Some(&(_, leaves, templates))) => {
                let chosen = templates[rng.usize(..if depth == 0 { leaves } else { templates.len() })];
                text += &expand(chosen, depth.saturating_sub(1), variables, rng);
            }
            ('?', _) => {
                text += &format!("v{variables}");
                variables += 1;
            }
            ('X', _) if variables > 0 => text += &format!("v{}", rng.usize(..variables)),
            ('X', _) => text.push(if rng.bool() { 'a' } else { 'b' }),
            _ => text.push(character),
        }
    }
    text
}
