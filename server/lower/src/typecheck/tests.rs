//! Holds the check by summaries against the compiler's algorithm taken literally: every use of every
//! body is walked, and all constraints are solved together.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use telomare_base::Cancel;
use telomare_term::core::{Node, NodeId};

use super::{Checker, Rejection};
use crate::fault::Mismatch;
use crate::inline::{Inliner, Resolution};
use crate::link::Linked;
use crate::modules::Modules;
use crate::named::{Named, Rank};

#[test]
fn summaries_give_the_verdict_of_the_literal_algorithm() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut outcomes = BTreeMap::new();
    for _ in 0..4000 {
        let source = format!("main = \\v0 -> {}\n", expression(&mut random, 4, 1));
        let linked = Linked::new(&Modules::from_sources(&[("Main", &source)]));
        let named = Named::program(&linked, &[]);
        let resolution = Resolution::new(&named, &linked.names);
        let mut inliner = Inliner::new(&named, &linked.names, &resolution);
        let (root, cancel) = (inliner.term(named.root()), Cancel::default());
        let mut checker = Checker::new(&inliner.inlined, [root].into_iter(), &cancel);
        let expected = Literal { checker: &checker, variables: 0, constraints: BTreeSet::new() }.check();
        let found = checker.check_main(root).err().map(|rejection| match rejection {
            Rejection::Mismatch(mismatch, _) => mismatch,
            other => panic!("{other:?}: {source}"),
        });
        assert_eq!(found, expected.err(), "{source}");
        *outcomes.entry(format!("{found:?}")).or_insert(0) += 1;
    }
    assert!(outcomes.len() == 4 && outcomes.values().all(|&count| count >= 10), "{outcomes:?}");
}

fn expression(random: &mut fastrand::Rng, depth: u32, bound: u32) -> String {
    let form = if depth == 0 { random.u32(0..3) } else { random.u32(0..15) };
    let leaf = random.u32(0..bound);
    let mut part = |more: u32| expression(random, depth.saturating_sub(1), bound + more);
    match form {
        0 => leaf.to_string(),
        1 | 2 => format!("v{leaf}"),
        3 => format!("({}, {})", part(0), part(0)),
        4 => format!("(left {})", part(0)),
        5 => format!("(right {})", part(0)),
        6 => format!("(trace {})", part(0)),
        7 | 8 => format!("(if {} then {} else {})", part(0), part(0), part(0)),
        9 => format!("(\\v{bound} -> {})", part(1)),
        10 => format!("((\\v{bound} -> {}) {})", part(1), part(0)),
        11 => format!("({} {})", part(0), part(0)),
        12 => format!("(let v{bound} = {} in {})", part(0), part(1)),
        13 => format!("(${leaf} {})", part(0)),
        _ => format!("({{{}, {}, {}}} v{leaf})", part(0), part(0), part(0)),
    }
}

/// The derived order is the compiler's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Type {
    Zero,
    Any,
    Variable(Rank, u32),
    Arrow(Rc<(Type, Type)>),
    Pair(Rc<(Type, Type)>),
}

fn arrow(from: Type, to: Type) -> Type {
    Type::Arrow((from, to).into())
}

fn pair(left: Type, right: Type) -> Type {
    Type::Pair((left, right).into())
}

struct Literal<'a> {
    checker: &'a Checker<'a>,
    variables: u32,
    constraints: BTreeSet<(u32, Type)>,
}

impl Literal<'_> {
    fn check(mut self) -> Result<(), Mismatch> {
        let main =
            self.walk(self.checker.program.core.root(), &Type::Variable(Rank::OUTERMOST_ENVIRONMENT, 0))?;
        let (mut first, mut matched) = (BTreeMap::new(), BTreeSet::new());
        while let Some((index, wanted)) = self.constraints.pop_first() {
            match first.get(&index) {
                None => _ = first.insert(index, wanted),
                Some(first) if matched.insert((index, wanted.clone())) => self.unify(&wanted, first)?,
                Some(_) => {}
            }
        }
        let main = replace(&main, &first, &mut Vec::new())?;
        self.unify(&pair(arrow(Type::Zero, Type::Zero), Type::Any), &main).map_err(|_| Mismatch::NotAProgram)
    }

    fn walk(&mut self, id: NodeId, environment: &Type) -> Result<Type, Mismatch> {
        let rank = self.checker.ranks[id.index()];
        match self.checker.program.core[id] {
            Node::Number(number) => Ok((0..number).fold(Type::Zero, |less, _| pair(less, Type::Zero))),
            Node::Env | Node::Unsized(_) => Ok(environment.clone()),
            Node::Check { value, .. } | Node::Define(_, value) => self.walk(value, environment),
            Node::Pair(left, right) => {
                Ok(pair(self.walk(left, environment)?, self.walk(right, environment)?))
            }
            Node::Var(index) => {
                self.apply(&format!("L{}", "R".repeat(index as usize)), environment.clone(), rank)
            }
            Node::Left(operand) => {
                self.walk(operand, environment).and_then(|operand| self.apply("L", operand, rank))
            }
            Node::Right(operand) => {
                self.walk(operand, environment).and_then(|operand| self.apply("R", operand, rank))
            }
            Node::Call(operand) => {
                self.walk(operand, environment).and_then(|operand| self.apply("S", operand, rank))
            }
            Node::Iterate(count) => self.apply(&"S".repeat(count as usize), environment.clone(), rank),
            Node::Abort => {
                let value = self.fresh(Rank::ABORT);
                Ok(arrow(Type::Zero, arrow(value.clone(), value)))
            }
            Node::Code(body) => {
                let inner = self.fresh(Rank::OTHER);
                Ok(arrow(inner.clone(), self.walk(body, &inner)?))
            }
            Node::App { function, argument } => {
                let inner = self.fresh(Rank::OTHER);
                let [code, given, captured] =
                    ["LR", "L", "RR"].map(|path| self.apply(path, inner.clone(), Rank::OTHER));
                let twiddle = arrow(inner, pair(code?, pair(given?, captured?)));
                let operands = pair(self.walk(argument, environment)?, self.walk(function, environment)?);
                self.apply("SS", pair(twiddle, operands), rank)
            }
            Node::If { condition, then, otherwise } => {
                let arm = self.fresh(Rank::OTHER);
                let gate = arrow(Type::Zero, arrow(pair(arm.clone(), arm.clone()), arm));
                let condition = self.walk(condition, environment)?;
                let choice = self.apply("S", pair(gate, condition), Rank::OTHER)?;
                let arms = pair(self.walk(otherwise, environment)?, self.walk(then, environment)?);
                self.apply("S", pair(choice, arms), rank)
            }
        }
    }

    /// Applies forms from right to left. The leftmost has the rank.
    fn apply(&mut self, forms: &str, operand: Type, rank: Rank) -> Result<Type, Mismatch> {
        forms.char_indices().try_rfold(operand, |operand, (place, form)| {
            let rank = if place == 0 { rank } else { Rank::OTHER };
            let new = self.fresh(rank);
            let (wanted, result) = match form {
                'L' => (pair(new.clone(), Type::Any), new),
                'R' => (pair(Type::Any, new.clone()), new),
                _ => {
                    let output = self.fresh(rank);
                    (pair(arrow(new.clone(), output.clone()), new), output)
                }
            };
            self.unify(&wanted, &operand).map(|()| result)
        })
    }

    fn fresh(&mut self, rank: Rank) -> Type {
        self.variables += 1;
        Type::Variable(rank, self.variables - 1)
    }

    fn unify(&mut self, a: &Type, b: &Type) -> Result<(), Mismatch> {
        match (a, b) {
            _ if a == b || [a, b].contains(&&Type::Any) => {}
            (&Type::Variable(_, index), other) | (other, &Type::Variable(_, index)) => {
                self.constraints.insert((index, other.clone()));
            }
            (Type::Arrow(a), Type::Arrow(b)) | (Type::Pair(a), Type::Pair(b)) => {
                self.unify(&a.0, &b.0)?;
                self.unify(&a.1, &b.1)?;
            }
            (Type::Pair(halves), Type::Zero) | (Type::Zero, Type::Pair(halves)) => {
                self.unify(&halves.0, &Type::Zero)?;
                self.unify(&halves.1, &Type::Zero)?;
            }
            _ => return Err(Mismatch::Inconsistent),
        }
        Ok(())
    }
}

fn replace(found: &Type, first: &BTreeMap<u32, Type>, open: &mut Vec<u32>) -> Result<Type, Mismatch> {
    match found {
        Type::Variable(_, index) if open.contains(index) => Err(Mismatch::Recursive),
        Type::Variable(_, index) if first.contains_key(index) => {
            open.push(*index);
            let replaced = replace(&first[index], first, open);
            open.pop();
            replaced
        }
        Type::Arrow(halves) => Ok(arrow(replace(&halves.0, first, open)?, replace(&halves.1, first, open)?)),
        Type::Pair(halves) => Ok(pair(replace(&halves.0, first, open)?, replace(&halves.1, first, open)?)),
        _ => Ok(found.clone()),
    }
}
