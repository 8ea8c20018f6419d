//! A checker for determinacy races, built for tests only.
//!
//! It keeps the computation graph of a run. A spawn forks the parent's node into the child and the
//! continuation, and an await joins the child's last node into the waiter's next. Two accesses to one
//! place race if one is a write and no path leads from the earlier to the later. Locks make no edges,
//! so state that is safe only by its lock, and could be seen in either order, counts as a race.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use crate::marks::{Access, Place};

/// Nodes are numbered as they are made, so every edge leads to a higher number.
pub type Event = usize;

#[derive(Default)]
pub struct Graph {
    /// By node.
    predecessors: Vec<Vec<Event>>,
    /// In the order in which they happened.
    accesses: Vec<(Event, Access, String)>,
}

/// A task's place in the graph that is being recorded, if any is.
pub struct Strand(Option<(Arc<Mutex<Graph>>, Event)>);

thread_local! {
    static CURRENT: RefCell<Strand> = const { RefCell::new(Strand(None)) };
}

/// The last accesses to one place.
#[derive(Default)]
struct Shadow {
    writer: Option<Event>,
    readers: Vec<Event>,
}

impl Graph {
    /// The places that have a race.
    pub fn races(&self) -> BTreeSet<&str> {
        let mut memory: HashMap<&str, Shadow> = HashMap::new();
        let mut races = BTreeSet::new();
        for (node, access, place) in &self.accesses {
            let shadow = memory.entry(place).or_default();
            let mut earlier = Vec::from_iter(shadow.writer);
            match access {
                Access::Read => shadow.readers.push(*node),
                Access::Write => {
                    earlier.append(&mut shadow.readers);
                    shadow.writer = Some(*node);
                }
            }
            if !earlier.into_iter().all(|earlier| self.leads(earlier, *node)) {
                races.insert(place.as_str());
            }
        }
        races
    }

    pub fn places(&self) -> impl Iterator<Item = &str> {
        self.accesses.iter().map(|(_, _, place)| place.as_str())
    }

    fn leads(&self, from: Event, to: Event) -> bool {
        let (mut pending, mut seen) = (vec![to], HashSet::new());
        while let Some(node) = pending.pop() {
            if node == from {
                return true;
            }
            pending.extend(self.predecessors[node].iter().filter(|&&node| node >= from && seen.insert(node)));
        }
        false
    }

    fn add(&mut self, predecessors: Vec<Event>) -> Event {
        self.predecessors.push(predecessors);
        self.predecessors.len() - 1
    }
}

impl Strand {
    /// Starts a recording.
    pub fn root() -> (Self, Arc<Mutex<Graph>>) {
        let graph = Arc::new(Mutex::new(Graph { predecessors: vec![Vec::new()], accesses: Vec::new() }));
        (Self(Some((graph.clone(), 0))), graph)
    }

    pub fn fork() -> Self {
        let child = record(|graph, node| {
            let parent = std::mem::replace(node, graph.add(vec![*node]));
            graph.add(vec![parent])
        });
        Self(CURRENT.with_borrow(|current| current.0.as_ref().map(|(graph, _)| graph.clone())).zip(child))
    }

    /// Runs `work` as a part of this strand.
    pub fn enter<T>(&mut self, work: impl FnOnce() -> T) -> T {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, self));
        let result = work();
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, self));
        result
    }
}

/// Writes a result, and returns the node that its readers join.
pub fn finish() -> Event {
    let last = record(|graph, node| std::mem::replace(node, graph.add(vec![*node]))).unwrap_or(0);
    record(|graph, _| graph.accesses.push((last, Access::Write, format!("{:?}", Place::Result(last)))));
    last
}

pub fn join(last: Event) {
    record(|graph, node| *node = graph.add(vec![*node, last]));
}

pub fn touch(access: Access, place: Place) {
    record(|graph, node| graph.accesses.push((*node, access, format!("{place:?}"))));
}

fn record<T>(change: impl FnOnce(&mut Graph, &mut Event) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|current| {
        let (graph, node) = current.0.as_mut()?;
        Some(change(&mut graph.lock().unwrap(), node))
    })
}
