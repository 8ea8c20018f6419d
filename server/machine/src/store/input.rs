//! The parts of the unknown input that a walk has looked at.

use telomare_term::{Data, Item, Step};

use crate::store::guard::{Guard, Guards, Test};
use crate::store::heap::{CellKind, Heap, Ref};

/// The whole input, which is the first part.
pub(crate) const ROOT: u32 = 0;

/// The subtree `depth` lefts down a spine. Below a zero, every part is zero.
#[derive(Clone, Copy)]
pub(crate) struct InputPart {
    /// Its cell, which never dies.
    pub cell: Ref,
    pub is_zero: Guard,
    pub is_pair: Guard,
    pub spine: u32,
    pub depth: u32,
    children: [Option<u32>; 2],
}

#[derive(Clone, Copy)]
struct Spine {
    first_part: u32,
    /// The inputs in which the spine's parent is no pair, and those in which it is.
    absent: Guard,
    present: Guard,
}

#[derive(Clone, Default)]
pub(crate) struct Input {
    parts: Vec<InputPart>,
    spines: Vec<Spine>,
}

impl Input {
    pub fn root(&mut self, heap: &mut Heap, guards: &mut Guards) -> Ref {
        let root = self.new_spine(Guard::NEVER, Guard::ALWAYS, heap, guards);
        self[root].cell
    }

    pub fn child(&mut self, parent: u32, step: Step, heap: &mut Heap, guards: &mut Guards) -> u32 {
        let part = self[parent];
        part.children[step as usize].unwrap_or_else(|| {
            let child = match step {
                Step::Left => self.new_part(part.spine, part.depth + 1, heap, guards),
                Step::Right => self.new_spine(part.is_zero, part.is_pair, heap, guards),
            };
            self.parts[parent as usize].children[step as usize] = Some(child);
            child
        })
    }

    pub fn known_child(&self, parent: u32, step: Step) -> Option<u32> {
        self[parent].children[step as usize]
    }

    pub fn spine_count(&self) -> usize {
        self.spines.len()
    }

    fn new_spine(&mut self, absent: Guard, present: Guard, heap: &mut Heap, guards: &mut Guards) -> u32 {
        self.spines.push(Spine { first_part: self.parts.len() as u32, absent, present });
        self.new_part(self.spines.len() as u32 - 1, 0, heap, guards)
    }

    fn new_part(&mut self, spine: u32, depth: u32, heap: &mut Heap, guards: &mut Guards) -> u32 {
        let Spine { absent, present, .. } = self.spines[spine as usize];
        let [short, long] = guards.sides(Test::longer_than(spine, depth));
        let is_zero = guards.exactly_or(absent, short).unwrap_or(Guard::ALWAYS);
        let is_pair = guards.exactly_and(present, long).unwrap_or(long);
        let index = self.parts.len() as u32;
        let cell = heap.insert(CellKind::Input, 0, index, 0);
        self.parts.push(InputPart { cell, is_zero, is_pair, spine, depth, children: [None; 2] });
        index
    }

    /// The most cells that an input in `inputs` can have, if that is finite.
    pub fn largest_size(&self, inputs: Guard, guards: &mut Guards) -> Option<u64> {
        let mut sizes: Vec<Option<u64>> = vec![None; self.parts.len()];
        for (index, part) in self.parts.iter().enumerate().rev() {
            let size_of = |child: Option<u32>| sizes[child? as usize];
            sizes[index] = match guards.exactly_and(inputs, part.is_pair) {
                Some(Guard::NEVER) => Some(1),
                _ => size_of(part.children[0])
                    .zip(size_of(part.children[1]))
                    .map(|(left, right)| 1 + left + right),
            };
        }
        sizes[ROOT as usize]
    }

    /// The input whose spines have these lengths. Parts that the walk never looked at are zero.
    pub fn build(&self, lengths: &[u32]) -> Data {
        let mut items = Vec::new();
        let mut unwritten = vec![Some(0)];
        while let Some(spine) = unwritten.pop() {
            if let Some(spine) = spine {
                let mut part = Some(self.spines[spine].first_part);
                for _ in 0..lengths[spine] {
                    items.push(Item::Pair);
                    let right = part.and_then(|part| self.known_child(part, Step::Right));
                    unwritten.push(right.map(|right| self[right].spine as usize));
                    part = part.and_then(|part| self.known_child(part, Step::Left));
                }
            }
            items.push(Item::Number(0));
        }
        Data::from_prefix(items)
    }
}

impl std::ops::Index<u32> for Input {
    type Output = InputPart;

    fn index(&self, part: u32) -> &InputPart {
        &self.parts[part as usize]
    }
}
