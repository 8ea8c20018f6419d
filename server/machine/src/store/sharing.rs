//! Makes the results of a fork's arms weigh as much as the heaviest, and not as their sum.
//!
//! No input builds the new cells of two arms, so units of their weight pair off and move to shared
//! slots. Any pairing is sound, and the shapes need not match: in each arm's world, every live cell
//! still has a live unit to itself.

use crate::store::heap::{Alternative, CellKind, Heap, Ref};

/// Scratch space.
#[derive(Clone, Default)]
pub(crate) struct Sharing {
    /// The last mark used. They count down from the top, clear of the list places that marks
    /// otherwise hold.
    stamp: u32,
    unvisited: Vec<Ref>,
    found: [Vec<Ref>; 2],
}

impl Sharing {
    /// Shares about `weight` units between the cells of two sides that were born since `epoch`, and
    /// gives the work done. Stopping at the lighter side's weight keeps a recursion's forks cheap.
    pub fn share(&mut self, heap: &mut Heap, sides: [&[Alternative]; 2], weight: u64, epoch: u32) -> u64 {
        if weight == 0 {
            return 0;
        }
        let work = self.find(heap, 0, sides[0], weight, epoch) + self.find(heap, 1, sides[1], weight, epoch);
        let [mut first, mut second] = self.found.each_ref().map(|found| found.iter().copied().peekable());
        while let (Some(&a), Some(&b)) = (first.peek(), second.peek()) {
            let shared = heap[a].weight.min(heap[b].weight);
            let slot = heap.insert(CellKind::Slot, shared, 0, 0);
            heap.lodge(a, shared, slot);
            heap.lodge(b, shared, slot);
            heap.release(slot);
            first.next_if(|&cell| heap[cell].weight == 0);
            second.next_if(|&cell| heap[cell].weight == 0);
        }
        work
    }

    fn find(
        &mut self,
        heap: &mut Heap,
        side: usize,
        roots: &[Alternative],
        mut wanted: u64,
        epoch: u32,
    ) -> u64 {
        self.stamp = self.stamp.wrapping_sub(1);
        self.found[side].clear();
        self.unvisited.clear();
        self.unvisited.extend(roots.iter().rev().map(|root| root.value));
        let mut work = 0;
        while let Some(value) = self.unvisited.pop().filter(|_| wanted > 0) {
            let cell = &mut heap[value];
            if cell.birth >= epoch && cell.mark != self.stamp {
                cell.mark = self.stamp;
                work += 1;
                if cell.weight > 0 {
                    wanted = wanted.saturating_sub(cell.weight.into());
                    self.found[side].push(value);
                }
                heap.push_held(value, &mut self.unvisited);
            }
        }
        work
    }
}
