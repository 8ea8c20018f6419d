//! Finds free variables, and from them how the bindings of each `let` nest.

use std::ops::Range;

use telomare_base::with_stack;

use crate::fault::{Fault, Stage};
use crate::named::{Block, Named, NamedExpr, NamedId};
use crate::names::{Names, Scope, Symbol, dedup_from};
use crate::order::order;
use crate::plain::Plain;

/// The compiler builds two terms from one source, and they treat `let` differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Unused bindings go, and of those that share a name the first is seen.
    Running,
    /// Every binding stays, and of those that share a name the last is seen.
    Checking,
}

#[derive(Debug)]
pub struct Nesting {
    /// By node, for a lambda: whether it has no free variable and holds no triple of its binding's.
    pub is_closed: Vec<bool>,
    /// By binding: the triples that it owns, inner ones first.
    pub triples: Vec<Vec<NamedId>>,
    /// The triples outside every right side.
    pub root_triples: Vec<NamedId>,
    /// By binding: whether it lies on a cycle.
    pub is_cyclic: Vec<bool>,
    pub faults: Vec<Fault>,
    /// Over the range of each block: the bindings that stay, outermost first.
    nested: Vec<Option<usize>>,
}

impl Nesting {
    pub fn new(named: &Named, names: &Names, purpose: Purpose) -> Self {
        let count = named.bindings.len();
        let nesting = Self {
            is_closed: vec![false; named.nodes.len()],
            triples: vec![Vec::new(); count],
            root_triples: Vec::new(),
            is_cyclic: vec![false; count],
            faults: Vec::new(),
            nested: vec![None; count],
        };
        let mut walk = Nester {
            named,
            purpose,
            free: Vec::new(),
            triples: Vec::new(),
            numbers: Scope::new(names),
            nesting,
        };
        walk.term(named.root());
        Self { root_triples: walk.triples, ..walk.nesting }
    }

    /// The bindings of a block that stay, outermost first.
    pub fn bindings(&self, block: &Block) -> impl Iterator<Item = usize> {
        self.nested[block.bindings.clone()].iter().flatten().copied()
    }
}

struct Nester<'a> {
    named: &'a Named,
    purpose: Purpose,
    /// Walking a term appends its free variables here, perhaps with repeats.
    free: Vec<Symbol>,
    /// Likewise its triples that no right side inside it owns.
    triples: Vec<NamedId>,
    /// The names of the block being ordered, numbered by first appearance.
    numbers: Scope<usize>,
    nesting: Nesting,
}

/// The bindings of a block that share one name.
struct Namesakes {
    bindings: Vec<usize>,
    /// The free variables of the last of them, as a range of [`Nester::free`].
    free: Range<usize>,
}

impl Nester<'_> {
    fn term(&mut self, id: NamedId) {
        with_stack(|| match &self.named[id].expr {
            NamedExpr::Plain(plain) => {
                if let Plain::Triple(..) = plain.map(|child| self.term(child)) {
                    self.triples.push(id);
                }
            }
            &NamedExpr::Var(name) => self.free.push(name),
            &NamedExpr::Lambda(parameter, body) => {
                let before = (self.free.len(), self.triples.len());
                self.term(body);
                dedup_from(&mut self.free, before.0, |name| name != parameter);
                self.nesting.is_closed[id.index()] = before == (self.free.len(), self.triples.len());
            }
            NamedExpr::Let(block) => self.block(block),
            &NamedExpr::Main(_, term) => self.term(term),
        });
    }

    fn block(&mut self, block: &Block) {
        let start = self.free.len();
        let values: Vec<_> = block.bindings.clone().map(|binding| self.value(binding)).collect();
        let body_start = self.free.len();
        self.term(block.body);
        let groups = self.groups(block, values);
        let numbered = |free: &[Symbol]| free.iter().filter_map(|&name| self.numbers.get(name)).collect();
        let needs: Vec<Vec<usize>> =
            groups.iter().map(|group| numbered(&self.free[group.free.clone()])).collect();
        let nested = match self.purpose {
            Purpose::Running => {
                let roots = if block.keeps_unused {
                    (0..groups.len()).collect()
                } else {
                    numbered(&self.free[body_start..])
                };
                let is_needed = closure(roots, &needs);
                for (group, _) in groups.iter().zip(&is_needed).filter(|&(_, &needed)| needed) {
                    self.free.extend_from_within(group.free.clone());
                }
                self.free.drain(start..body_start);
                let needed = self.order(&groups, &needs).into_iter().filter(|&name| is_needed[name]);
                needed.flat_map(|name| groups[name].bindings.iter().rev().copied()).collect()
            }
            Purpose::Checking if refers_forward(&groups, &needs) => self
                .order(&groups, &needs)
                .into_iter()
                .flat_map(|name| groups[name].bindings.clone())
                .collect(),
            Purpose::Checking => Vec::from_iter(block.bindings.clone()),
        };
        for (slot, binding) in block.bindings.clone().zip(nested) {
            self.nesting.nested[slot] = Some(binding);
        }
        dedup_from(&mut self.free, start, |name| self.numbers.get(name).is_none());
        self.numbers.unbind(groups.len());
    }

    fn value(&mut self, binding: usize) -> Range<usize> {
        let (start, first_triple) = (self.free.len(), self.triples.len());
        self.term(self.named.bindings[binding].value);
        dedup_from(&mut self.free, start, |_| true);
        self.nesting.triples[binding] = self.triples.drain(first_triple..).collect();
        start..self.free.len()
    }

    /// Groups the bindings by name, and numbers the names.
    fn groups(&mut self, block: &Block, values: Vec<Range<usize>>) -> Vec<Namesakes> {
        let mut groups: Vec<Namesakes> = Vec::new();
        for (binding, free) in block.bindings.clone().zip(values) {
            let name = self.named.bindings[binding].name;
            if let Some(number) = self.numbers.get(name) {
                groups[number].bindings.push(binding);
                groups[number].free = free;
            } else {
                self.numbers.bind(name, groups.len());
                groups.push(Namesakes { bindings: vec![binding], free });
            }
        }
        groups
    }

    fn order(&mut self, groups: &[Namesakes], needs: &[Vec<usize>]) -> Vec<usize> {
        let order = order(needs);
        for cycle in order.cycles {
            let members: Vec<usize> = cycle.iter().map(|&name| groups[name].last()).collect();
            members.iter().for_each(|&binding| self.nesting.is_cyclic[binding] = true);
            let stage = if self.purpose == Purpose::Running { Stage::Lower } else { Stage::Resolve };
            self.nesting.faults.push(Fault::Cycle(
                stage,
                members.iter().map(|&binding| self.named.bindings[binding]).collect(),
            ));
        }
        order.names
    }
}

impl Namesakes {
    fn last(&self) -> usize {
        self.bindings[self.bindings.len() - 1]
    }
}

fn refers_forward(groups: &[Namesakes], needs: &[Vec<usize>]) -> bool {
    groups
        .iter()
        .zip(needs)
        .any(|(user, needed)| needed.iter().any(|&name| groups[name].last() > user.bindings[0]))
}

/// By name: whether the roots need it, directly or not.
fn closure(mut pending: Vec<usize>, needs: &[Vec<usize>]) -> Vec<bool> {
    let mut is_needed = vec![false; needs.len()];
    while let Some(name) = pending.pop() {
        if !std::mem::replace(&mut is_needed[name], true) {
            pending.extend(&needs[name]);
        }
    }
    is_needed
}
