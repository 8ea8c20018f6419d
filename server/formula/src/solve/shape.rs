//! The shapes of a routine's data, found by unifying whatever flows to one place.
//!
//! A shape is a graph whose states have a left and a right edge. A cycle in it is a structure: a number, a
//! list or a tree. Shapes suggest which measures to try, and a poor one only loses a formula. But the marks
//! of what the routine allocates are relied on, so every way for a value to reach the result is unified.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;

use super::case::{Case, Spot};
use crate::equations::{Call, SharedRoutine, Value, ValueId};
use crate::gauge::{Fold, Gauge};
use crate::path::{Links, Path, SIDES, Side};
use crate::stop::Progress;

const LONGEST_STRIDE: usize = 16;

pub(super) type StateId = usize;

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub(super) next: [Option<StateId>; 2],
    /// Whether a pair, a zero or something that is not data may be allocated here.
    pub(super) new_pair: bool,
    pub(super) new_zero: bool,
    pub(super) new_other: bool,
    /// By side: whether a value here may be projected while it is zero, which gives that same zero.
    passes_zero: [bool; 2],
}

pub(super) struct Shape {
    pub(super) states: Vec<State>,
    /// By state: the paths by which it first returns to itself. They are `l` and `r` if it is a tangle.
    pub(super) links: Vec<Option<Links>>,
    pub(super) parameters: Vec<StateId>,
    pub(super) result: StateId,
    /// The same with its strides whole, if it had any. Two steps to the right may be one in a caller's tree.
    for_callers: Option<Rc<Shape>>,
}

impl Shape {
    /// `of_callee` gives the shape of what a call runs.
    pub(super) fn of<'c>(
        cases: impl Iterator<Item = &'c Case>,
        parameters: usize,
        of_callee: &dyn Fn(&SharedRoutine) -> Progress<Rc<Shape>>,
    ) -> Progress<Self> {
        // The parameters have the first states, and the result the next.
        let mut graph = Graph::default();
        (0..=parameters).for_each(|_| _ = graph.add());
        for case in cases {
            let mut flow =
                Flow { graph: &mut graph, case, result: parameters, states: FxHashMap::default(), of_callee };
            let arguments =
                case.recursive_calls().flat_map(|call| call.arguments.iter().copied().enumerate());
            for (state, value) in arguments.chain(case.routine().result.map(|result| (parameters, result))) {
                let found = flow.state(value)?;
                flow.graph.unify(state, found);
            }
        }
        let mut shortened = graph.clone();
        for (state, side) in (0..graph.states.len()).flat_map(|state| SIDES.map(|side| (state, side))) {
            shortened.shorten_stride(state, side);
        }
        let for_callers = (shortened.classes() < graph.classes()).then(|| Rc::new(graph.finish(parameters)));
        Ok(Self { for_callers, ..shortened.finish(parameters) })
    }

    pub(super) fn follow(&self, state: StateId, path: Path) -> Option<StateId> {
        path.steps().try_fold(state, |state, side| self.states[state].next[side as usize])
    }

    /// A gauge that is never less, whose path goes round no cycle. Only finitely many arise.
    pub(super) fn closed(&self, state: StateId, gauge: Gauge) -> Gauge {
        let goes_round = |prefix: &Path| {
            let links = self.follow(state, *prefix).and_then(|state| self.links[state]);
            links.is_some_and(|links| links.tails(gauge.path().skip(prefix.len())).nth(1).is_some())
        };
        let Some(prefix) = gauge.path().prefixes().find(goes_round) else {
            return self.closed_inside(state, gauge);
        };
        let start = state;
        let Some((state, links)) = self.follow(state, prefix).and_then(|it| Some((it, self.links[it]?)))
        else {
            return gauge;
        };
        let rest = gauge.at(links.tails(gauge.path().skip(prefix.len())).last().unwrap_or(Path::EMPTY));
        let whole = Some(self.closed_inside(start, gauge.at(prefix)));
        let largest = (links != Links::BOTH)
            .then(|| self.closed(state, rest).gathered(Fold::Largest, links))
            .flatten()
            .map(|it| it.at(prefix));
        // The second item of a list of trees lies where a subtree would, but the list is no tree.
        let [first, second] = if gauge.links().includes(links) { [whole, largest] } else { [largest, whole] };
        let depth = (links != Links::BOTH && links.len() > 1 && !gauge.is_chain())
            .then(|| Gauge::depth(links).at(prefix));
        let wider = [depth, first, second, Some(Gauge::PAIRS.at(prefix))];
        wider.into_iter().flatten().find(|wider| wider.dominates(gauge)).unwrap_or(gauge)
    }

    /// Closes what the gauge reads at each node.
    fn closed_inside(&self, state: StateId, gauge: Gauge) -> Gauge {
        let closed = || {
            if let Some(total) = gauge.regardless_of_position() {
                return self.closed_inside(state, total).by_position();
            }
            let node = self.follow(state, gauge.path()).filter(|_| gauge.fold() != Fold::Fields)?;
            Some(self.closed(node, gauge.inner()?).gathered(gauge.fold(), gauge.links())?.at(gauge.path()))
        };
        closed().unwrap_or(gauge)
    }
}

#[derive(Clone, Default)]
struct Graph {
    states: Vec<State>,
    parents: Vec<StateId>,
}

impl Graph {
    fn add(&mut self) -> StateId {
        self.states.push(State::default());
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    fn find(&mut self, mut state: StateId) -> StateId {
        while self.parents[state] != state {
            self.parents[state] = self.parents[self.parents[state]];
            state = self.parents[state];
        }
        state
    }

    fn classes(&self) -> usize {
        self.parents.iter().enumerate().filter(|(state, parent)| state == *parent).count()
    }

    fn state(&mut self, state: StateId) -> &mut State {
        let state = self.find(state);
        &mut self.states[state]
    }

    fn next(&mut self, state: StateId, side: Side) -> StateId {
        let next = self.state(state).next[side as usize].unwrap_or_else(|| self.add());
        *self.state(state).next[side as usize].insert(next)
    }

    fn unify(&mut self, first: StateId, second: StateId) {
        let mut pending = vec![(first, second)];
        while let Some((first, second)) = pending.pop() {
            let (first, second) = (self.find(first), self.find(second));
            if first == second {
                continue;
            }
            self.parents[second] = first;
            let (theirs, ours) = (self.states[second], &mut self.states[first]);
            ours.new_pair |= theirs.new_pair;
            ours.new_zero |= theirs.new_zero;
            ours.new_other |= theirs.new_other;
            for side in 0..2 {
                ours.passes_zero[side] |= theirs.passes_zero[side];
                pending.extend(ours.next[side].zip(theirs.next[side]));
                ours.next[side] = ours.next[side].or(theirs.next[side]);
            }
        }
    }

    /// Taking several steps at a time down one side, and going nowhere else, makes no new kind of structure.
    fn shorten_stride(&mut self, start: StateId, side: Side) {
        let (mut chain, mut others) = (vec![start], Vec::new());
        loop {
            let next = self.state(chain[chain.len() - 1]).next;
            others.extend(next[1 - side as usize]);
            match next[side as usize].map(|next| self.find(next)) {
                Some(next) if next == start => break,
                Some(next) if !chain.contains(&next) && chain.len() < LONGEST_STRIDE => chain.push(next),
                _ => return,
            }
        }
        let mut seen = Vec::new();
        while let Some(state) = others.pop().filter(|_| chain.len() > 1).map(|state| self.find(state)) {
            if chain.contains(&state) {
                return;
            } else if !seen.contains(&state) {
                seen.push(state);
                others.extend(self.states[state].next.into_iter().flatten());
            }
        }
        chain.into_iter().for_each(|state| self.unify(start, state));
    }

    /// Keeps only what the parameters and the result lead to.
    fn finish(mut self, parameters: usize) -> Shape {
        let mut pending: Vec<StateId> = (0..self.states.len()).collect();
        while let Some(state) = pending.pop() {
            let state = *self.state(state);
            for next in (0..2)
                .filter(|side| state.new_zero && state.passes_zero[*side])
                .filter_map(|side| state.next[side])
            {
                if !std::mem::replace(&mut self.state(next).new_zero, true) {
                    pending.push(next);
                }
            }
        }
        let (mut kept, mut places) = (Vec::new(), FxHashMap::default());
        let mut place = |graph: &mut Self, kept: &mut Vec<State>, state| {
            *places.entry(graph.find(state)).or_insert_with(|| {
                kept.push(*graph.state(state));
                kept.len() - 1
            })
        };
        let mut roots: Vec<StateId> =
            (0..=parameters).map(|state| place(&mut self, &mut kept, state)).collect();
        let mut done = 0;
        while let Some(&State { next, .. }) = kept.get(done) {
            kept[done].next = next.map(|next| next.map(|next| place(&mut self, &mut kept, next)));
            done += 1;
        }
        let links = (0..kept.len()).map(|state| links(&kept, state)).collect();
        Shape { states: kept, links, result: roots.remove(parameters), parameters: roots, for_callers: None }
    }
}

/// None if the state lies on no cycle.
fn links(states: &[State], start: StateId) -> Option<Links> {
    let returns = |from: StateId| {
        let (mut seen, mut pending) = (vec![false; states.len()], vec![from]);
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut seen[state], true) {
                pending.extend(states[state].next.iter().flatten());
            }
        }
        seen[start]
    };
    let (mut found, mut pending) = (Vec::new(), vec![(start, Path::EMPTY)]);
    while let Some((state, path)) = pending.pop() {
        for (side, next) in
            SIDES.into_iter().filter_map(|side| Some((side, states[state].next[side as usize]?)))
        {
            match path.then(side).filter(|path| path.len() < 8) {
                _ if !returns(next) => {}
                None => return Some(Links::BOTH),
                Some(path) if next == start => found.push(path),
                Some(path) => pending.push((next, path)),
            }
        }
    }
    (!found.is_empty()).then(|| Links::of(found).unwrap_or(Links::BOTH))
}

/// The states of the values of one case.
struct Flow<'a> {
    graph: &'a mut Graph,
    case: &'a Case,
    result: StateId,
    states: FxHashMap<ValueId, StateId>,
    of_callee: &'a dyn Fn(&SharedRoutine) -> Progress<Rc<Shape>>,
}

impl Flow<'_> {
    fn state(&mut self, value: ValueId) -> Progress<StateId> {
        let Spot { root, path } = self.case.locate(value);
        // A loop over a tree that ends by giving its zero back does not make its result a tree.
        if matches!(self.case.routine()[root], Value::Parameter(_))
            && self.case.is_pair(Spot { root, path }) == Some(false)
            && self.is_over_tree(root)
        {
            let state = self.graph.add();
            self.graph.state(state).new_zero = true;
            return Ok(state);
        }
        let mut state = match self.states.get(&root) {
            Some(known) => *known,
            None => with_stack(|| self.of_root(root))?,
        };
        self.states.insert(root, state);
        for (side, path) in path.steps().zip(path.prefixes()) {
            state = self.part(state, side, self.case.is_pair(Spot { root, path }) != Some(true));
        }
        Ok(state)
    }

    /// Whether the loop recurs twice, or on what it makes of two parts of the parameter, as in merging two heaps.
    fn is_over_tree(&self, parameter: ValueId) -> bool {
        let routine = self.case.routine();
        let is_part = |spot: &Spot| spot.root == parameter && spot.path.len() > 1;
        let merges = |source: &Call| {
            source.arguments.iter().map(|it| self.case.locate(*it)).filter(is_part).count() > 1
        };
        routine.recursive_calls().nth(1).is_some()
            || routine.recursive_calls().filter_map(|call| routine.source_of(call)).any(merges)
    }

    fn part(&mut self, whole: StateId, side: Side, may_be_zero: bool) -> StateId {
        self.graph.state(whole).passes_zero[side as usize] |= may_be_zero;
        self.graph.next(whole, side)
    }

    fn of_root(&mut self, root: ValueId) -> Progress<StateId> {
        let (state, routine) = (self.graph.add(), self.case.routine());
        match routine[root] {
            Value::Parameter(index) => return Ok(index as usize),
            Value::Aborted => {}
            Value::Opaque(_) => self.graph.state(state).new_other = true,
            Value::Number(0) => self.graph.state(state).new_zero = true,
            Value::Number(_) | Value::Byte => {
                let [left, right] = SIDES.map(|side| self.graph.next(state, side));
                self.graph.unify(state, left);
                self.graph.state(state).new_pair = true;
                [left, right].into_iter().for_each(|part| self.graph.state(part).new_zero = true);
            }
            Value::Pair(left, right) => {
                let next = [Some(self.state(left)?), Some(self.state(right)?)];
                *self.graph.state(state) = State { next, new_pair: true, ..State::default() };
            }
            Value::Part(whole, side) => return self.state(whole).map(|whole| self.part(whole, side, true)),
            Value::Choice { then, otherwise, .. } => {
                let (then, otherwise) = (self.state(then)?, self.state(otherwise)?);
                self.graph.unify(then, otherwise);
                return Ok(then);
            }
            Value::Result(call) => return self.of_call(&routine.calls[call as usize]),
        }
        Ok(state)
    }

    /// Each call has its own copy of the callee's shape, so that one `map` can serve lists of anything.
    fn of_call(&mut self, call: &Call) -> Progress<StateId> {
        let Some(callee) = &call.callee else { return Ok(self.result) };
        let (callee, offset) = ((self.of_callee)(callee)?, self.graph.states.len());
        let callee = callee.for_callers.as_ref().unwrap_or(&callee);
        for state in &callee.states {
            let copy = self.graph.add();
            self.graph.states[copy] = State { next: state.next.map(|next| Some(next? + offset)), ..*state };
        }
        for (argument, parameter) in call.arguments.iter().zip(&callee.parameters) {
            let state = self.state(*argument)?;
            self.graph.unify(state, parameter + offset);
        }
        Ok(callee.result + offset)
    }
}
