//! Orders the bindings of one `let` by their dependencies.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The names of a block, numbered in source order, in the order that they nest.
pub struct Order {
    pub names: Vec<usize>,
    /// In each, a name uses the next, and the last uses the first.
    pub cycles: Vec<Vec<usize>>,
}

/// Repeatedly takes the first name that needs no remaining one. When none is left it takes a whole
/// cycle, so that the rest of the block still gets an order.
pub fn order(needs: &[Vec<usize>]) -> Order {
    let mut users = vec![Vec::new(); needs.len()];
    for (user, needed) in needs.iter().enumerate() {
        needed.iter().for_each(|&name| users[name].push(user));
    }
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> = (0..needs.len()).filter(|&name| waiting[name] == 0).map(Reverse).collect();
    let mut search =
        CycleSearch { needs, taken: vec![false; needs.len()], path: Vec::new(), seen: Vec::new(), first: 0 };
    let mut order = Order { names: Vec::with_capacity(needs.len()), cycles: Vec::new() };
    while order.names.len() < needs.len() {
        let start = order.names.len();
        match ready.pop() {
            Some(Reverse(name)) => order.names.push(name),
            None => {
                let cycle = search.next_cycle();
                order.names.extend(&cycle);
                order.cycles.push(cycle);
            }
        }
        order.names[start..].iter().for_each(|&name| search.taken[name] = true);
        for &user in order.names[start..].iter().flat_map(|&name| &users[name]) {
            waiting[user] -= 1;
            if waiting[user] == 0 && !search.taken[user] {
                ready.push(Reverse(user));
            }
        }
    }
    order
}

/// Follows remaining dependencies until one repeats. The path is kept between cycles, so that a
/// long way to many cycles is walked once.
struct CycleSearch<'a> {
    needs: &'a [Vec<usize>],
    taken: Vec<bool>,
    path: Vec<usize>,
    /// By name: its place on the path.
    seen: Vec<Option<usize>>,
    /// No name before this one remains.
    first: usize,
}

impl CycleSearch<'_> {
    fn next_cycle(&mut self) -> Vec<usize> {
        self.seen.resize(self.needs.len(), None);
        while self.path.pop_if(|name| self.taken[*name]).is_some() {}
        while self.taken[self.first] {
            self.first += 1;
        }
        loop {
            let next = self.path.last().map_or(self.first, |&name| {
                let remaining = self.needs[name].iter().find(|&&needed| !self.taken[needed]);
                *remaining.expect("a name that is not ready needs a remaining one")
            });
            if let Some(start) = self.seen[next] {
                return self.path.split_off(start);
            }
            self.seen[next] = Some(self.path.len());
            self.path.push(next);
        }
    }
}
