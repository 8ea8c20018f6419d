use fastrand::Rng;

/// What a generated program is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// Its input is refined and its loops descend, so the compiler accepts most of them.
    Sizable,
    /// It also loops on raw input, refines anything with anything, and picks closures apart. It
    /// only needs to lower.
    Wild,
}

/// A self-contained program. A sizable one has a `probe` that `main` calls once, on the two parts of
/// the input. Each definition is one line, so layout plays no part.
pub fn program(seed: u64, flavour: Flavour) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), flavour, scope: Vec::new(), names: 0 };
    let mut source = String::new();
    for _ in 0..generator.random.usize(0..4) {
        let arity = generator.random.usize(0..3);
        let value = generator.of_arity(arity, 3);
        source += &format!("{} = {value}\n", generator.bind(arity));
    }
    source + &generator.main()
}

struct Generator {
    random: Rng,
    flavour: Flavour,
    /// Each name, with the data arguments that it takes.
    scope: Vec<(String, usize)>,
    names: usize,
}

impl Generator {
    fn main(&mut self) -> String {
        let is_sizable = self.flavour == Flavour::Sizable;
        let input = if is_sizable { "input".to_owned() } else { self.bind(0) };
        let (mut lets, mut refined) = (String::new(), String::new());
        for part in ["left", "right"] {
            if is_sizable || self.random.bool() {
                let (value, length) = (self.random.u32(1..4), self.random.u32(1..4));
                let complaint = if self.random.bool() { "x" } else { "3" };
                let validator = format!(
                    r"\x -> if ${value} left x then (1, 2) else if ${length} right x then (1, {complaint}) else 0"
                );
                let name = self.bind(0);
                lets += &format!("let {name} : ({validator}) = {part} {input} in ");
                refined += &format!(" {name}");
            }
        }
        let depth = self.random.u32(3..6);
        let result = format!("({}, {})", self.data(2), self.data(depth));
        match self.flavour {
            Flavour::Sizable => {
                format!("probe = \\{refined} -> {result}\nmain = \\{input} -> {lets}probe{refined}\n")
            }
            Flavour::Wild => format!("main = \\{input} -> {lets}{result}\n"),
        }
    }

    fn data(&mut self, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else { return self.leaf() };
        match self.random.u32(0..20) {
            0 => self.leaf(),
            1..=3 => format!("({}, {})", self.data(less), self.data(less)),
            4..=6 => format!("({} {})", self.side(), self.data(less)),
            7..=10 => self.conditional(0, less),
            11 | 12 => self.binding(0, less),
            13..=15 => format!("({} {})", self.of_arity(1, less), self.data(less)),
            16 => format!("({} {} {})", self.of_arity(2, less), self.data(less), self.data(less)),
            17 => format!("(${} {} {})", self.random.u32(0..4), self.of_arity(1, less), self.data(less)),
            18 if self.is_wild(3) => self.closure_surgery(less),
            18 if self.is_wild(1) => {
                let (validator, value) = (self.of_arity(1, less), self.data(less));
                self.scoped(|it| {
                    format!("(let {0} : {validator} = {value} in ({0}, {1}))", it.bind(0), it.data(less))
                })
            }
            _ => format!("({} {})", self.triple(1, less), self.leaf()),
        }
    }

    fn leaf(&mut self) -> String {
        match self.name(0).filter(|_| self.random.u32(0..5) > 0) {
            Some(name) if self.random.bool() => format!("({} {name})", self.side()),
            Some(name) => name,
            None => self.random.u32(0..4).to_string(),
        }
    }

    fn of_arity(&mut self, arity: usize, depth: u32) -> String {
        let less = depth.saturating_sub(1);
        match self.random.u32(0..12) {
            _ if arity == 0 => self.data(depth),
            0..=3 if let Some(name) = self.name(arity) => name,
            4 if depth > 0 => self.conditional(arity, less),
            5 if depth > 0 => self.binding(arity, less),
            6 if depth > 0 && arity == 1 => format!("({} {})", self.of_arity(2, less), self.data(less)),
            7 | 8 if depth > 0 => self.triple(arity, less),
            _ => self.scoped(|it| format!(r"(\{} -> {})", it.bind(0), it.of_arity(arity - 1, depth))),
        }
    }

    fn conditional(&mut self, arity: usize, depth: u32) -> String {
        let condition = if self.random.bool() { self.leaf() } else { self.data(depth) };
        format!("(if {condition} then {} else {})", self.of_arity(arity, depth), self.of_arity(arity, depth))
    }

    fn binding(&mut self, arity: usize, depth: u32) -> String {
        let bound_arity = [0, 0, 1, 2][self.random.usize(0..4)];
        let value = self.of_arity(bound_arity, depth);
        self.scoped(|it| format!("(let {} = {value} in {})", it.bind(bound_arity), it.of_arity(arity, depth)))
    }

    /// A triple is named, since `main` may hold only one of its own.
    fn triple(&mut self, arity: usize, depth: u32) -> String {
        let side = self.side();
        let step = self.scoped(|it| {
            let parameters: Vec<String> = (0..arity).map(|_| it.bind(0)).collect();
            let carried = if arity == 2 { it.data(depth.min(1)) } else { String::new() };
            let call = format!("recur ({side} {}) {carried}", parameters[0]);
            let result = it.bind(0);
            let body = match it.random.u32(0..4) {
                0 => result.clone(),
                1 => format!("({}, {result})", it.leaf()),
                _ => it.data(depth),
            };
            format!(r"\recur {} -> let {result} = {call} in {body}", parameters.join(" "))
        });
        let last = self.scoped(|it| {
            let parameters: Vec<String> = (0..arity).map(|_| it.bind(0)).collect();
            format!(r"\{} -> {}", parameters.join(" "), it.data(depth.min(1)))
        });
        self.scoped(|it| format!(r"(let {0} = {{\n -> n, {step}, {last}}} in {0})", it.bind(arity)))
    }

    /// Treats functions as data and data as functions, which the type check often lets through.
    fn closure_surgery(&mut self, depth: u32) -> String {
        let function = self.of_arity(1, depth);
        match self.random.u32(0..4) {
            0 => format!("((left {function}, {}) {})", self.data(depth), self.leaf()),
            1 => format!("({} {function})", self.side()),
            2 => format!("(left {function})"),
            _ => format!("((if {} then {function} else {}) 0)", self.leaf(), self.leaf()),
        }
    }

    fn is_wild(&mut self, one_in: u32) -> bool {
        self.flavour == Flavour::Wild && self.random.u32(0..one_in) == 0
    }

    fn side(&mut self) -> &'static str {
        if self.random.bool() { "left" } else { "right" }
    }

    fn name(&mut self, arity: usize) -> Option<String> {
        let fitting: Vec<&String> = self.scope.iter().filter(|it| it.1 == arity).map(|it| &it.0).collect();
        self.random.choice(fitting).cloned()
    }

    fn bind(&mut self, arity: usize) -> String {
        self.names += 1;
        let name = format!("{}{}", ["v", "f", "g"][arity], self.names);
        self.scope.push((name.clone(), arity));
        name
    }

    fn scoped(&mut self, generate: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.len();
        let source = generate(self);
        self.scope.truncate(outer);
        source
    }
}
