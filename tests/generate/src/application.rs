//! Programs as people write them: over the Prelude, with a refined line and a state.

use fastrand::Rng;
use telomare_term::Data;

/// A program, with the limits of its refinements.
pub struct Application {
    pub source: String,
    longest: u32,
    largest: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Number,
    /// A list of numbers.
    Text,
    /// A list of those.
    Words,
}

use Type::{Number, Text, Words};

/// Each is a way to write a value of its type. `N`, `T` and `W` stand for smaller values, `n`, `t` and
/// `w` in angle brackets for a parameter that is in scope up to the closing `;`, and `K` for a digit.
const NUMBERS: &[&str] = &[
    "succ N",
    "left N",
    "left T",
    "not N",
    "and N N",
    "or N N",
    "dPlus N N",
    "dMinus N N",
    "dMinus N K",
    "dTimes N K",
    "dEqual N N",
    "dEqual N K",
    "dDiv N N",
    "dMod N 3",
    "dMod N (succ N)",
    "min N N",
    "max N K",
    "gcd N K",
    "listLength T",
    "listLength W",
    "listEqual T T",
    "$K succ N",
    "$K left N",
    r"$K (\<n> -> N;) N",
    r"d2c N (\<n> -> N;) N",
    r"foldr (\<n> <n> -> N;;) N T",
    r"foldl (\<n> <t> -> N;;) N W",
    r"left (d2c N (\rest -> right rest) T)",
    "find N T",
    "size (grow T)",
    r"(if N then dPlus N else (\<n> -> N;)) N",
    r"(if N then listLength else foldr dPlus 0) T",
    r#"if N then abort "a" else N"#,
    r"let small : (\x -> if $K left x then (1, x) else 0) = N in small",
    r"let small : (\x -> if dMinus x K then (1, 2) else 0) = N in dPlus small N",
];
const TEXTS: &[&str] = &[
    "(N, T)",
    "[N, N]",
    "[N]",
    "right T",
    "left W",
    "concat W",
    "listPlus T T",
    "take $K T",
    "drop $K T",
    "range N N",
    "reverse T",
    "divide T",
    "quicksort T",
    "byHalves (take $4 T)",
    "left (halve T)",
    "flatten (grow T)",
    "insert N T",
    "zipWith dMinus T T",
    r"map (\<n> -> N;) T",
    r"map (\<t> -> N;) W",
    r"filter (\<n> -> N;) T",
    r"foldl (\<t> <n> -> T;;) T (take $3 T)",
    r"let both = halve T in listPlus (right both) (left both)",
    r#"left (foldl (\so <n> -> if left so then so else if N then ("oops", right so) else (0, (N, right so));) 0 T)"#,
    r#"right (foldl (\so <n> -> if left so then so else if N then ("oops", right so) else (0, (N, right so));) 0 T)"#,
    r"let short : (\x -> if $K right x then (1, T) else 0) = T in short",
];
const WORDS: &[&str] = &[
    "splitOn N T",
    "splitOn K T",
    "filter id W",
    "(T, W)",
    "[T, T]",
    "right W",
    "reverse W",
    r"map (\<t> -> T;) W",
];

const HELPERS: &str = r"import Prelude
reverse = foldl (\done x -> (x, done)) 0
splitOn = \mark -> foldr (\c parts -> if dEqual c mark then (0, parts) else ((c, left parts), right parts)) [0]
find = \key -> {id, \recur l -> if dEqual key (left l) then 1 else recur (right l), \l -> 0}
insert = \x -> {\l -> and l (dMinus x (left l)), \recur l -> (left l, recur (right l)), \l -> (x, l)}
halve = foldr (\x both -> if dMinus x 2 then (left both, (x, right both)) else ((x, left both), right both)) (0, 0)
divide = {id, \recur l -> let both = halve (right l) in listPlus (recur (left both)) (left l, recur (right both)), \l -> 0}
byHalves = {id, \recur l -> let low = filter (\x -> dMinus 4 x) (right l) in let high = filter (\x -> dMinus x 2) (right l) in listPlus (recur low) (left l, recur high), id}
plant = \key -> {id, \recur t -> if dMinus (left t) key then (left t, (recur (left (right t)), right (right t))) else (left t, (left (right t), recur (right (right t)))), \t -> (key, (0, 0))}
grow = foldr plant 0
size = {id, \recur t -> succ (dPlus (recur (left (right t))) (recur (right (right t)))), \t -> 0}
flatten = {id, \recur t -> listPlus (recur (left (right t))) (left t, recur (right (right t))), \t -> 0}
upTo = \limit n -> not (limit left n)
byAnd = \limit ok l -> limit (\next rest -> and (ok (left rest)) (next (right rest))) not l
byOr = \limit ok l -> limit (\next rest -> or (not rest) (and (ok (left rest)) (next (right rest)))) not l
byIf = \limit ok l -> limit (\next rest -> if rest then (if ok (left rest) then next (right rest) else 0) else 1) not l
";

impl Application {
    /// Its state is a number and a list of numbers.
    pub fn new(seed: u64) -> Self {
        let mut writer = Writer { random: Rng::with_seed(seed), scope: Vec::new(), names: 0 };
        let (longest, largest) = (writer.random.u32(1..9), [3, 5, 9, 20, 40][writer.random.usize(0..5)]);
        let mut list = || {
            let style = ["byAnd", "byOr", "byIf"][writer.random.usize(0..3)];
            format!("{style} ${longest} (upTo ${largest})")
        };
        let (line, items) = (list(), list());
        writer.scope = [("line", Text), ("(left state)", Number), ("(right state)", Text)]
            .map(|(name, kind)| (name.to_owned(), kind))
            .to_vec();
        let shown = writer.value(Text, 3);
        let state = match writer.random.u32(0..4) {
            0 => "1".to_owned(),
            1 => format!("(min {} 3, take $2 {})", writer.value(Number, 2), writer.value(Text, 1)),
            _ => format!("({}, {})", writer.value(Number, 2), writer.value(Text, 2)),
        };
        let source = format!(
            r#"{HELPERS}okLine = \l -> assert ({line} l) "l"
okState = \s -> assert (and (upTo ${largest} (left s)) ({items} (right s))) "s"
main = \input -> let line : okLine = left input in let state : okState = right input in ({shown}, {state})
"#
        );
        Self { source, longest, largest }
    }

    /// Mostly within the limits, and often at them.
    pub fn line(&self, random: &mut Rng) -> Data {
        let length = near(self.longest, random);
        let same = random.bool().then(|| near(self.largest, random));
        let pattern = random.u32(0..4);
        Data::list((0..length).map(|place| {
            let item = match pattern {
                0 => self.largest.saturating_sub(place),
                1 => self.largest.saturating_sub(length - 1 - place),
                _ => same.filter(|_| random.u32(0..4) > 0).unwrap_or_else(|| random.u32(0..=self.largest)),
            };
            Data::number(item.into())
        }))
    }

    /// A line and a state, now and then with a tree where a number belongs.
    pub fn input(&self, random: &mut Rng) -> Data {
        let (line, items) = (self.line(random), self.line(random));
        let number = Data::number(near(self.largest, random).into());
        match random.u32(0..8) {
            0 => Data::pair(&Data::list([line.clone(), items]), &line),
            1 => Data::pair(&line, &Data::pair(&Data::pair(&number, &items), &items)),
            _ => Data::pair(&line, &Data::pair(&number, &items)),
        }
    }
}

fn near(limit: u32, random: &mut Rng) -> u32 {
    match random.u32(0..12) {
        0 => limit + 1,
        1..=6 => limit,
        _ => random.u32(0..=limit),
    }
}

struct Writer {
    random: Rng,
    scope: Vec<(String, Type)>,
    names: usize,
}

impl Writer {
    fn value(&mut self, kind: Type, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else { return self.leaf(kind) };
        let (own, letter) = match kind {
            Number => (NUMBERS, 'N'),
            Text => (TEXTS, 'T'),
            Words => (WORDS, 'W'),
        };
        let other = ['N', 'T', 'W'][self.random.usize(0..3)];
        match self.random.u32(0..10) {
            0 => self.leaf(kind),
            1 | 2 => self.fill(&format!("if {other} then {letter} else {letter}"), less),
            3 => self.fill(&format!(r"(\<{}> -> {letter};) {other}", other.to_ascii_lowercase()), less),
            _ => {
                let template = own[self.random.usize(0..own.len())];
                self.fill(template, less)
            }
        }
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        let kind_of =
            |letter: char| [Number, Text, Words]["ntw".find(letter.to_ascii_lowercase()).expect("a type")];
        let mut text = String::from("(");
        let mut characters = template.chars();
        while let Some(character) = characters.next() {
            let is_inside_name = text.ends_with(char::is_alphabetic);
            match character {
                'N' | 'T' | 'W' if !is_inside_name => text += &self.value(kind_of(character), depth),
                'K' => text += &self.random.u32(0..7).to_string(),
                '<' => {
                    self.names += 1;
                    let name = format!("x{}", self.names);
                    text += &name;
                    self.scope.push((name, kind_of(characters.next().expect("a type"))));
                    characters.next();
                }
                ';' => _ = self.scope.pop(),
                _ => text.push(character),
            }
        }
        text + ")"
    }

    /// The nearest names are the likeliest.
    fn leaf(&mut self, kind: Type) -> String {
        let mut names = self.scope.iter().rev().filter(|it| it.1 == kind).map(|it| &it.0);
        let name = names.clone().find(|_| self.random.bool()).or(names.next_back()).cloned();
        match (name.filter(|_| self.random.u32(0..8) > 0), kind) {
            (Some(name), _) => name,
            (None, Number) => self.random.u32(0..15).to_string(),
            (None, Text) => ["0", "[3, 0, 7]", "[2]"][self.random.usize(0..3)].to_owned(),
            (None, Words) => "(splitOn 1 line)".to_owned(),
        }
    }
}
