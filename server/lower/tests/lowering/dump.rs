//! Writes a core term as the compiler's raw forms, with its numbers for code and sites.

use telomare_lower::Modules;
use telomare_term::core::{Node, NodeId, Program};

pub fn dump(program: &Program, modules: &Modules) -> String {
    Dumper { program, modules, codes: 0 }.node(program.core.root())
}

struct Dumper<'a> {
    program: &'a Program,
    modules: &'a Modules,
    codes: usize,
}

impl Dumper<'_> {
    fn node(&mut self, id: NodeId) -> String {
        let times = |text: &str, count: u32| text.repeat(count as usize);
        match self.program.core[id] {
            Node::Number(number) => format!("{}Z{}", times("P ", number), times(" Z", number)),
            Node::Pair(left, right) => format!("P {} {}", self.node(left), self.node(right)),
            Node::Env => "E".into(),
            Node::Var(index) => format!("L {}E", times("R ", index)),
            Node::Left(pair) => format!("L {}", self.node(pair)),
            Node::Right(pair) => format!("R {}", self.node(pair)),
            Node::Call(pair) => format!("S {}", self.node(pair)),
            Node::Iterate(count) => format!("{}E", times("S ", count)),
            Node::Code(body) => {
                let body = self.node(body);
                self.code(&body)
            }
            Node::Abort => "A".into(),
            Node::App { function, argument } => {
                format!(
                    "S S P {} P {} {}",
                    self.code("P L R E P L E R R E"),
                    self.node(argument),
                    self.node(function)
                )
            }
            Node::If { condition, then, otherwise } => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.node(part));
                format!("S P S P G {condition} P {otherwise} {then}")
            }
            Node::Check { validator, value } => format!("C {} {}", self.node(validator), self.node(value)),
            Node::Unsized(site) => {
                let place = self.program.source.sites[site.index()].mention.map_or("?".into(), |span| {
                    let module = &self.modules[span.module];
                    let position = module.position(span.range.start());
                    format!("{}:{}:{}", module.name(), position.line, position.column)
                });
                format!("U{}@{place}", site.0)
            }
            Node::Define(_, value) => self.node(value),
        }
    }

    fn code(&mut self, body: &str) -> String {
        self.codes += 1;
        format!("D{} {body}", self.codes - 1)
    }
}
