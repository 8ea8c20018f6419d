//! Random definitions and arguments. Many of the recursions are nearly, but not quite, of a kind that
//! ends, so that a rule which accepts too much is caught.

use fastrand::Rng;
use telomare_term::Data;

/// In a template, `E` is any expression, `L` a loop, `V` a variable and `N` a small number. `X`, `Y`, `Z`
/// and `R` are new names, and `<XY:…>` lets the expressions inside use `X` and `Y`. `T` is a test of `X`,
/// `P` a projection of it, `S` something a little smaller or larger, and `H` about half its length. `C`
/// compares `Z` with the head of `X`.
const EXPRESSIONS: &[&str] = &[
    "(E, E)",
    "(E, V)",
    "(V, 0)",
    "[E, N]",
    "left E",
    "right E",
    "if E then E else E",
    "if V then E else V",
    "let X = E in <X:E>",
    "let R = \\X -> <X:E> in (R E, R V)",
    "(if E then (\\X -> <X:E>) else (\\X -> <X:(X, E)>)) E",
    "left (if V then ((\\X -> <X:E>), N) else (succ, E)) E",
    "(\\(X, Y) -> <XY:(Y, (X, E))>) (E, V)",
    "case V of (X, 0) -> <X:E>",
    "case E of ((X, N), (_, Y)) -> <XY:E>",
    "(\\(X, (Y, Z)) -> <XYZ:E>) V",
    "map (\\((X, Y), Z) -> <XYZ:E>) E",
    "foldr (\\(X, Y) Z -> <XYZ:if E then (dDiv X Y, Z) else E>) E V",
    "if or V (left V) then E else abort V",
    "map (dMod V) (filter (\\X -> <X:E>) E)",
    "let X : (\\Y -> if dMinus Y N then (1, Y) else 0) = E in <X:(X, E)>",
    "if V then E else abort V",
    "$N (\\X -> <X:E>) E",
    "$N left E",
    "$20 right E",
    "$130 (\\X -> (V, X)) E",
    "$9 (\\R X -> <X:if X then (E, R S) else E>) (\\X -> <X:E>) E",
    "truncate $9 E",
    "let R = dPlus E in (R V, R N)",
    "and E E",
    "not E",
    "dPlus E E",
    "dMinus E E",
    "dTimes V V",
    "dEqual E E",
    "dDiv E V",
    "dDiv V N",
    "dMod V V",
    "gcd V V",
    "min E E",
    "range V V",
    "map (dDiv V) (range N V)",
    "filter (\\X -> dMod V X) (range V V)",
    "dTimes E N",
    "dDiv (listLength V) N",
    "listPlus E E",
    "listLength E",
    "concat E",
    "d2c E (\\X -> <X:E>) E",
    "map (\\X -> <X:E>) E",
    "filter (\\X -> <X:E>) E",
    "foldr (\\X Y -> <XY:E>) E E",
    "foldl (\\Y X -> <YX:(E, Y)>) E E",
    "foldl (\\X Y -> <XY:E>) E E",
    "zipWith (\\X Y -> <XY:E>) E E",
];

const LOOPS: &[&str] = &[
    "{ \\X -> T, \\R X -> <X:let Y = R S in <Y:E>>, \\X -> <X:E> } E",
    "{ \\X -> T, \\R X -> <X:(E, R S)>, \\X -> <X:E> } E",
    "{ \\X -> T, \\R X -> <X:if E then (R S, E) else E>, \\X -> <X:E> } V",
    "{ \\X -> 1, \\R X -> <X:if T then (E, R S) else E>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R X -> <X:if E then (V, X) else (left X, R S)>, \\X -> (V, 0) } V",
    "{ \\X -> T, \\R X -> <X:if E then R S else (N, R S)>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R X Y -> <XY:R S E>, \\X Y -> <XY:E> } E E",
    "{ \\X -> T, \\R X Y -> <XY:R S ([N, N], Y)>, \\X Y -> Y } V E",
    "{ \\X -> T, \\R X Y Z -> <XYZ:(E, R S Z (N, Y))>, \\X Y Z -> <XYZ:(Y, E)> } V E E",
    "let Z = { \\X -> T, \\R X Y -> <XY:R S (E, Y)>, \\X Y -> <XY:E> } V in (Z E, Z N)",
    "{ \\X -> T, \\R X Y -> (Y (left X), R S Y), \\X Y -> X } V (\\Z -> (Z, V))",
    "{ \\X -> left X, \\R X -> <X:R (right (left X), (E, right X))>, \\X -> <X:E> } (V, E)",
    "{ \\X -> T, \\R X -> <X:let Y = R S in (right Y, (E, left Y))>, \\X -> <X:E> } V",
    "{ \\X -> and (left X) (right X), \\R X -> <X:if E then (N, R (right (left X), right X)) else R (left X, S)>, id } (V, V)",
    "{ \\X -> X, \\R X Y -> <XY:if Y then (if E then R S Y else (N, R X (right Y))) else E>, \\X Y -> <XY:E> } V V",
    "{ \\X -> T, \\R X -> <X:(R P, (E, R P))>, \\X -> <X:E> } V",
    "{ \\X -> X, \\R X -> <X:let Y = R (left X) in let Z = R (right X) in <YZ:E>>, \\X -> <X:E> } V",
    "{ \\X -> X, \\R X Y -> <XY:R (left X) (E, R (right X) (N, Y))>, \\X Y -> <XY:(N, Y)> } V E",
    "{ \\X -> dMinus V X, \\R X -> <X:(E, R S)>, \\X -> <X:E> } V",
    "let Y = V in { \\X -> dMinus Y X, \\R X -> <X:(E, R (X, N))>, \\X -> <X:E> } V",
    "let Y = V in if Y then { \\X -> dMinus X Y, \\R X -> <X:(E, R (dMinus X Y))>, \\X -> <X:E> } V else E",
    "let Y = E in { \\X -> T, \\R X -> <X:(E, R (dMinus X Y))>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R X -> <X:let Y = H in (R (take (d2c Y) X), (E, R (drop (d2c Y) X)))>, \\X -> <X:E> } V",
    "{ right, \\R X -> <X:let Y = H in listPlus (R (take (d2c Y) X)) (R (drop (d2c Y) X))>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R X -> <X:let Y = foldr (\\Z Y -> (<Z:(E, right Y)>, left Y)) (0, 0) X in (R (left Y), R (right Y))>, id } V",
    "{ \\X -> dMinus (right X) (left X), \\R X -> <X:let Y = dDiv (dPlus (left X) (right X)) N in if E then R ((Y, 0), right X) else (E, R (left X, Y))>, \\X -> <X:E> } (V, V)",
    "let Y = V in { \\X -> dMinus Y X, \\R X -> <X:(dDiv V X, R (X, 0))>, \\X -> <X:E> } N",
    "{ \\X -> X, \\R X -> <X:if dMinus X N then dPlus X X else (E, R (left X))>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R X -> <X:dTimes V (R S)>, \\X -> N } V",
    "{ id, \\R X -> let Y = filter (\\Z -> C) (right X) in listPlus (R Y) (left X, R (filter (\\Z -> C) (right X))), id } V",
    "listLength ({ \\X -> T, \\R X -> <X:let Y = R S in if E then (left Y, (N, right Y)) else <Y:(E, right (right Y))>>, \\X -> <X:E> } V)",
    "foldr (\\Z -> { \\X -> X, \\R X -> <X:let Y = R (left X) in if Z then (left Y, (right Y, P)) else (P, (Y, N))>, \\X -> (N, X) }) V V",
    "$3 (\\X -> <X:listPlus (filter (\\Z -> C) X) (E, filter (\\Z -> C) P)>) V",
    "foldr (\\Y X -> concat [filter (\\Z -> C) X, [Y], filter (\\Z -> C) X]) V V",
    "foldr (\\R X -> let Y = foldr (\\Z Y -> if C then ((Z, left Y), right Y) else (<YZ:E>, (Z, right Y))) 0 X in concat [left Y, (R, right Y), <Y:E>]) V V",
    "{ \\X -> T, \\R X -> <X:(E, R (filter (\\Z -> dMod Z (left X)) P))>, \\X -> <X:E> } V",
    "{ \\X -> X, \\R X -> <X:(map (\\Z -> dPlus (left X) Z) P, R S)>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R ((X, Y), Z) -> <XYZ:(E, R Z)>, \\X -> <X:E> } V",
    "{ \\X -> right X, \\R X -> <X:(E, R (right X, dMod (left X) (right X)))>, \\X -> <X:E> } (V, V)",
    "{ \\X -> X, \\R X Y -> <XY:(dTimes X Y, R (dMod Y X) E)>, \\X Y -> <XY:E> } V V",
    "let Y = V in { \\X -> not (dMinus X Y), \\R X -> <X:(E, R (dPlus X N))>, \\X -> <X:E> } V",
    "let Y = V in d2c V (\\X -> <X:dMod (dPlus X E) Y>) V",
    "let Y = V in d2c V (\\X -> <X:dMinus (X, 0) (dTimes (dDiv (X, 0) Y) Y)>) V",
    "let Y = \\X -> { id, \\R X -> (left X, R (right (right X))), \\X -> 0 } X in { \\X -> T, \\R X -> listPlus (R (Y P)) (R (Y P)), id } V",
    "{ \\X -> T, \\R X -> <X:if E then (let Y = R (right X) in let Z = R (right Y) in (<YZ:E>, right Z)) else (E, P)>, \\X -> (N, P) } V",
    "{ id, \\R X -> let Y = R P in let Z = R (right (right Y)) in ((left Y, left Z), (N, right (right Z))), \\X -> <X:E> } V",
    "let Y = V in { \\X -> dMinus Y X, \\R X -> <X:(E, R (dPlus X X))>, \\X -> <X:E> } N",
    "let Y = V in let Z = V in if Z then { \\X -> dMinus Y X, \\R X -> <X:(E, R (dTimes (dPlus X Z) N))>, \\X -> <X:E> } V else E",
    "let Y = V in { \\X -> not (dEqual X Y), \\R X -> <X:(E, R (if V then (X, 0) else dPlus X N))>, \\X -> <X:E> } (dMinus N N)",
    "let Y = V in if dMinus Y N then { \\X -> not (dEqual Y X), \\R X -> <X:(E, R (X, N))>, \\X -> <X:E> } N else E",
    "{ \\X -> not (dEqual (left X) (right X)), \\R X -> <X:(E, R (if V then ((left X, 0), P) else (left X, left (right X))))>, id } (N, dPlus V N)",
    "{ id, \\R X -> <X:({ \\Z -> and Z C, \\R Z -> (left Z, R (right Z)), \\Z -> <Z:N> } P, R (right ({ \\Z -> and Z C, \\R Z -> R (right Z), id } P)))>, \\X -> <X:E> } V",
    "{ id, \\R X -> <X:let Y = { left, \\R Z -> let Y = R (right Z) in <YZ:((E, left Y), right Y)>, \\Z -> <Z:(V, Z)> } P in (left Y, R (right (right Y)))>, id } V",
    "foldl (\\X Y -> <XY:if E then (Y, X) else { \\Z -> and Z V, \\R Z -> <Z:left (R (right Z), E)>, \\Z -> <Z:if V then Z else (N, Z)> } X>) V V",
    "d2c V (\\Y -> { \\X -> T, \\R X -> (N, R (right X)), \\X -> <X:(N, P)> } Y) V",
    "let Y = E in { \\X -> not (dMinus (dTimes X X) Y), \\R X -> <X:(E, R (X, N))>, \\X -> <X:E> } V",
    "let Y = V in { \\X -> dMinus (dTimes Y N) (dTimes X (dPlus X N)), \\R X -> <X:(E, R S)>, \\X -> <X:E> } N",
    "{ right, \\R X -> let Y = { id, \\R Z X -> let Y = R (left Z) P in <XY:((E, left Y), right Y)>, \\Z X -> (N, P) } H X in (R (left Y), R (right Y)), id } V",
    "listLength ({ id, \\R Z X -> <XZ:if T then R (left Z) P else P>, \\Z X -> X } V V)",
    "let Y = foldl (\\Y Z -> <YZ:if E then (right Y, (Z, left Y)) else ((N, (V, right Y)), left Y)>) (V, N) V in (listLength (left Y), map id (right Y))",
    "{ right, \\R X -> let Y = foldl (\\Y Z -> (right Y, (Z, left Y))) (0, N) P in (R (left Y), R (right Y)), id } V",
    "{ id, \\R X -> let Y = { id, \\R X Y Z -> <XYZ:if E then R P (N, Y) Z else R (right X) Y (V, Z)>, \\X Y Z -> (Y, Z) } P 0 N in (R (left Y), R (right Y)), id } V",
    "map id ({ id, \\R Z X -> <XZ:(E, R (left Z) P)>, \\Z X -> <X:if V then (N, P) else (N, (N, P))> } V V)",
    "{ id, \\R X -> (R (left (right X)), R (right (right X))), id } ({ \\X -> left (right X), \\R X -> (N, (R (left (right X)), right (right X))), \\X -> <X:if V then right (right X) else P> } V)",
    "foldl (\\(X, Y) (Z, _) -> <XYZ:(E, (Z, Y))>) E V",
    "{ id, \\R X -> <X:(E, (R (left (right X)), R (right (right X))))>, id } ({ id, \\R X -> (N, (R (left X), 0)), id } V)",
    "{ \\X -> T, \\R X -> <X:let Y = map R P in <Y:E>>, \\X -> <X:E> } V",
    "{ \\X -> X, \\R X -> <X:(E, foldl (\\Y Z -> <YZ:if E then (E, R Z) else E>) E P)>, \\X -> <X:E> } V",
    "{ \\X -> X, \\R X Y -> <XY:foldr (\\Z Y -> <ZY:R Z E>) (E, Y) (right X)>, \\X Y -> <XY:E> } V E",
    "{ \\X -> T, \\R X -> <X:(map (\\Z -> <Z:(E, R S)>) V, E)>, \\X -> <X:E> } V",
    "{ \\X -> X, \\R X -> <X:if E then map R (left X) else (E, map R (right X))>, \\X -> <X:E> } V",
    "{ \\X -> T, \\R X -> <X:d2c V (\\Z -> <Z:(E, R S)>) E>, \\X -> <X:E> } V",
    "{ id, \\R X Y -> <XY:{ id, \\Zx Z -> <Z:if E then (E, Zx (right Z)) else (N, R S Z)>, \\Z -> E } Y>, \\X Y -> Y } V V",
    "{ \\X -> T, \\R X Y -> <XY:if Y then (E, R X (left Y)) else R S E>, \\X Y -> <XY:E> } V V",
    "{ \\X -> T, \\R X Y -> <XY:if Y then (R X (left Y), R S V) else (E, R S V)>, \\X Y -> <XY:E> } V V",
    "foldr (\\X R -> <X:let Y = E in \\Z -> <YZ:(E, R E)>>) (\\Z -> <Z:E>) V E",
    "foldr (\\X R -> <X:if E then R else con R (\\Z -> <Z:E>)>) id V E",
    "{ \\X -> T, \\R X -> <X:con (R P) (con (\\Z -> <Z:(E, Z)>) (R S))>, \\X -> <X:\\Z -> <Z:E>> } V E",
    "let R = d2c V (\\Y -> \\X Z -> <XZ:Y E (N, Z)>) (\\X Z -> <XZ:E>) in (R E V, R V N)",
    "foldr (\\X R -> times (d2c X) R) $N V (\\Z -> <Z:(Z, V)>) E",
];

const HALVES: &[&str] = &[
    "dDiv (listLength X) 2",
    "dDiv (listLength X) 2",
    "dDiv (listLength X) N",
    "dDiv (listLength (right X)) 2",
    "dDiv (foldl (\\Y Z -> (Y, 0)) N X) 2",
];

const COMPARISONS: &[&str] = &[
    "dMinus Z (left X)",
    "dMinus (left X) Z",
    "not (dMinus Z (left X))",
    "not (dMinus (left X) Z)",
    "dMinus (succ Z) (left X)",
    "dMinus (succ (left X)) Z",
    "dMinus (left (left X)) Z",
    "dMinus (left Z) (left X)",
];

const TESTS: &[&str] = &[
    "X",
    "X",
    "X",
    "X",
    "left X",
    "right X",
    "$2 left X",
    "and X V",
    "or X V",
    "not (dEqual X 0)",
    "dMinus X N",
    "dMinus (listLength X) N",
    "not (dMinus N (listLength X))",
    "not (dMinus N X)",
    "drop (d2c V) X",
];
const PROJECTIONS: &[&str] =
    &["left X", "right X", "left X", "right X", "left (right X)", "right (right X)", "X"];
const STEPS: &[&str] = &[
    "P",
    "P",
    "P",
    "left X",
    "right X",
    "$3 left X",
    "dMinus X N",
    "filter id (right X)",
    "if V then left X else right X",
    "(left (left X), right X)",
    "(X, 0)",
    "dMod V X",
    "dMinus V (dTimes V (dDiv V X))",
];

pub struct Generator {
    pub random: Rng,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), names: 0 }
    }

    pub fn library(&mut self, definitions: usize) -> String {
        let mut source = "import Prelude\n".to_owned();
        for index in 0..definitions {
            let (heading, template) = self.pick(&[
                ("a b", "L"),
                ("a b", "L"),
                ("a b", "E"),
                ("(a, _) (_, (b, _))", "E"),
                ("a b", "let X = L in <X:E>"),
                ("f a b", "map (\\X -> <X:if E then f E else E>) E"),
                ("f a b", "foldl (\\X Y -> <XY:f (X, N) E>) E (f a b, V)"),
                ("n a b", "n (\\X -> <X:E>) E"),
                ("n a b", "n (\\R X -> <X:if X then (E, R S) else E>) (\\X -> <X:E>) E"),
            ]);
            let depth = self.random.u32(1..4);
            source += &format!(
                "d{index} = \\{heading} -> {}\n",
                self.fill(template, &["a".into(), "b".into()], depth)
            );
        }
        source
    }

    /// A number, a list or an odd tree, of about this size.
    pub fn argument(&mut self, size: u64) -> Data {
        let count = self.random.u64(..=size);
        match self.random.u8(..6) {
            0 | 1 => Data::number(count),
            2 => Data::list((0..count).map(|_| Data::number(size))),
            3 => Data::list((0..count).map(|_| self.argument(size / 2))),
            _ => self.tree(2 * count),
        }
    }

    fn tree(&mut self, pairs: u64) -> Data {
        let Some(below) = pairs.checked_sub(1) else { return Data::number(0) };
        let on_left = self.random.u64(..=below);
        Data::pair(&self.tree(on_left), &self.tree(below - on_left))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, template: &str, outer: &[String], depth: u32) -> String {
        self.names += 1;
        let suffix = self.names;
        self.expand(template, suffix, outer, depth)
    }

    fn expand(&mut self, template: &str, suffix: usize, outer: &[String], depth: u32) -> String {
        let name = |symbol: char| format!("{}{suffix}", symbol.to_ascii_lowercase());
        let (mut text, mut scopes, mut symbols) = (String::new(), vec![outer.to_vec()], template.chars());
        while let Some(symbol) = symbols.next() {
            let scope = scopes.last().unwrap().clone();
            let is_leaf = symbol == 'V' || symbol == 'E' && (depth == 0 || self.random.u8(..3) == 0);
            match symbol {
                'A'..='Z' if text.ends_with(char::is_alphabetic) => text.push(symbol),
                '<' => scopes
                    .push([scope, symbols.by_ref().take_while(|it| *it != ':').map(name).collect()].concat()),
                '>' if !text.ends_with('-') => drop(scopes.pop()),
                'X' | 'Y' | 'Z' | 'R' => text += &name(symbol),
                'N' => text += &self.random.u8(..4).to_string(),
                // Later variables are likelier, so that loops use their own.
                _ if is_leaf => {
                    text += &scope[self.random.usize(..scope.len()).max(self.random.usize(..scope.len()))]
                }
                'E' | 'L' => {
                    let is_loop = symbol == 'L' || self.random.u8(..8) == 0;
                    let inner = self.pick(if is_loop { LOOPS } else { EXPRESSIONS });
                    text += &format!("({})", self.fill(inner, &scope, depth.saturating_sub(1)));
                }
                'T' | 'P' | 'S' | 'H' | 'C' => {
                    let inner = self.pick(match symbol {
                        'T' => TESTS,
                        'P' => PROJECTIONS,
                        'H' => HALVES,
                        'C' => COMPARISONS,
                        _ => STEPS,
                    });
                    text += &format!("({})", self.expand(inner, suffix, &scope, 0));
                }
                _ => text.push(symbol),
            }
        }
        text
    }
}
