//! A loop that recurs from inside an inner loop, as `map recur children` does.
//!
//! The two call each other, and the solver knows only routines that call themselves. So the outer round is
//! written out in the inner loop wherever that calls it. The outer routine is then only the first round.

use rustc_hash::FxHashMap;

use crate::equations::{
    Call, Cost, Fork, Guard, Item, Resource, Routine, Routines, Sample, SharedRoutine, SiteUse, Sites, Value,
    ValueId,
};

/// A loop whose round has been run, and in which an inner loop has called `stand_in` for it.
pub(super) struct Outer<'a> {
    pub(super) routine: &'a Routine,
    pub(super) stand_in: &'a SharedRoutine,
    /// How many of its first parameters a recursive call passes. The others never change.
    pub(super) variables: usize,
    pub(super) site: Option<SiteUse>,
}

/// None unless all its recursive calls are made by the rounds of one inner loop.
pub(super) fn flattened(outer: &Outer, routines: &mut Routines) -> Option<Routine> {
    let entries: Vec<&Call> =
        outer.routine.calls.iter().filter(|call| reaches(call, outer.stand_in)).collect();
    let Some(inner) = entries.first().and_then(|call| call.callee.as_ref()) else {
        return Some(outer.routine.clone());
    };
    let is_direct = |call: &Call| call.callee.as_ref() == Some(outer.stand_in);
    if outer.routine.recursive_calls().next().is_some()
        || entries.iter().any(|call| call.callee.as_ref() != Some(inner))
        || inner.calls.iter().any(|call| !is_direct(call) && reaches(call, outer.stand_in))
    {
        return None;
    }

    // The inner loop now needs all that the outer one reads from outside. It may have some of it already.
    let (mut added, mut constants) = (Vec::new(), Vec::new());
    for index in outer.variables as u32..outer.routine.parameters {
        let has_it = |place: &u32| {
            let passes = |routine: &Routine, call: &Call, index| {
                routine[call.arguments[*place as usize]] == Value::Parameter(index)
            };
            entries.iter().all(|call| passes(outer.routine, call, index))
                && inner.recursive_calls().all(|call| passes(inner, call, *place))
        };
        constants.push((0..inner.parameters).find(has_it).unwrap_or_else(|| {
            added.push(index);
            inner.parameters + added.len() as u32 - 1
        }));
    }
    let merged = routines.share(Merger::merged(outer, inner, added.len() as u32, &constants));

    // Any call of the inner loop can come to any other, and so needs the caps of them all.
    let deeper = outer.site.map(|site| SiteUse { used: site.used + 1, is_outer: true, ..site });
    let sites: Sites = entries.iter().flat_map(|call| call.sites.iter().copied()).chain(deeper).collect();
    let mut first = outer.routine.clone();
    let added: Vec<ValueId> = added.iter().map(|index| first.parameter(*index)).collect::<Option<_>>()?;
    for call in first.calls.iter_mut().filter(|call| call.callee.as_ref() == Some(inner)) {
        (call.callee, call.sites) = (Some(merged.clone()), sites.clone());
        call.arguments.extend(&added);
    }
    first.awaits.retain(|it| it != outer.stand_in);
    Some(first)
}

fn reaches(call: &Call, stand_in: &SharedRoutine) -> bool {
    call.callee.as_ref().is_some_and(|callee| callee.awaited().contains(stand_in))
}

struct Merger<'a> {
    merged: Routine,
    outer: &'a Outer<'a>,
    inner: &'a SharedRoutine,
    /// The parameters that the inner loop did not have, and those that hold the outer one's constants.
    added: Vec<ValueId>,
    constants: Vec<ValueId>,
}

/// Where the parts of one round stand in the merged routine.
struct Placed<'a> {
    source: &'a Routine,
    parameters: Vec<ValueId>,
    values: Vec<ValueId>,
    /// The places of its first guard and fork, and the guard that it all runs under.
    guards: u32,
    forks: u32,
    under: Option<u32>,
    /// By result of a call of the outer loop: the round that takes the call's place.
    written_out: FxHashMap<ValueId, Placed<'a>>,
}

impl<'a> Merger<'a> {
    fn merged(outer: &'a Outer, inner: &'a SharedRoutine, added: u32, constants: &[u32]) -> Routine {
        let mut merged = Routine { parameters: inner.parameters + added, ..Routine::default() };
        let all: Vec<ValueId> = (0..merged.parameters).map(|it| merged.add(Value::Parameter(it))).collect();
        let (own, added) = all.split_at(inner.parameters as usize);
        let constants = constants.iter().map(|place| all[*place as usize]).collect();
        let mut merger = Self { merged, outer, inner, added: added.to_vec(), constants };
        let round = merger.place(inner, own, None);
        let mut merged = merger.merged;
        round.add_samples(&mut merged.samples, None);
        [merged.steps, merged.leak, merged.kept, merged.staged] =
            [&inner.steps, &inner.leak, &inner.kept, &inner.staged].map(|cost| round.cost(cost));
        merged.unrolled = [&inner.unrolled[..], &outer.routine.unrolled[..]].concat();
        merged.awaits = [&inner.awaits[..], &outer.routine.awaits[..]].concat();
        merged.awaits.retain(|it| it != outer.stand_in);
        Routine { result: inner.result.map(|result| round.value(result)), ..merged }
    }

    fn place(&mut self, source: &'a Routine, parameters: &[ValueId], under: Option<u32>) -> Placed<'a> {
        // Guards and forks have their places before the values that they speak of exist.
        let (guards, forks) = (self.merged.guards.len() as u32, self.merged.forks.len() as u32);
        self.merged.guards.extend(&source.guards);
        self.merged.forks.extend_from_slice(&source.forks);
        let (parameters, values, written_out) = (parameters.to_vec(), Vec::new(), FxHashMap::default());
        let mut placed = Placed { source, parameters, values, guards, forks, under, written_out };
        for value in &source.values {
            let of = |id| placed.value(id);
            let copy = match *value {
                Value::Parameter(index) => placed.parameters[index as usize],
                Value::Result(call) => self.call(&source.calls[call as usize], &mut placed),
                Value::Pair(left, right) => self.merged.add(Value::Pair(of(left), of(right))),
                Value::Part(whole, side) => self.merged.add(Value::Part(of(whole), side)),
                Value::Choice { condition, then, otherwise } => {
                    let [condition, then, otherwise] = [condition, then, otherwise].map(of);
                    self.merged.add(Value::Choice { condition, then, otherwise })
                }
                leaf => self.merged.add(leaf),
            };
            placed.values.push(copy);
        }
        for (guard, copy) in source.guards.iter().zip(&mut self.merged.guards[guards as usize..]) {
            *copy = Guard {
                outer: placed.guard(guard.outer),
                condition: placed.value(guard.condition),
                ..*guard
            };
        }
        for (fork, copy) in source.forks.iter().zip(&mut self.merged.forks[forks as usize..]) {
            let [then, otherwise] = [&fork.then, &fork.otherwise].map(|cost| placed.cost(cost));
            let failure = fork.failure.map(|guard| guards + guard);
            *copy = Fork { condition: placed.value(fork.condition), then, otherwise, failure };
        }
        for call in source.recursive_calls() {
            let Value::Result(copy) = self.merged[placed.value(call.result)] else { continue };
            self.merged.calls[copy as usize].retained = placed.cost(&call.retained);
        }
        placed
    }

    fn call(&mut self, call: &Call, placed: &mut Placed<'a>) -> ValueId {
        let mut arguments: Vec<ValueId> = call.arguments.iter().map(|it| placed.value(*it)).collect();
        let guard = placed.guard(call.guard);
        if call.callee.as_ref() == Some(self.outer.stand_in) {
            arguments.extend(&self.constants);
            let round = self.place(self.outer.routine, &arguments, guard);
            let result = round.value(round.source.result.expect("a round has a result"));
            placed.written_out.insert(call.result, round);
            return result;
        }
        let result = self.merged.add(Value::Result(self.merged.calls.len() as u32));
        let mut copy = Call { arguments, guard, result, ..call.clone() };
        if call.callee.as_ref().is_none_or(|callee| callee == self.inner) {
            copy.restarts |= copy.callee.take().is_some();
            copy.sites.clear();
            copy.arguments.extend(&self.added);
        }
        self.merged.calls.push(copy);
        result
    }
}

impl Placed<'_> {
    fn value(&self, id: ValueId) -> ValueId {
        match self.source[id] {
            Value::Parameter(index) => self.parameters[index as usize],
            _ => self.values[id.index()],
        }
    }

    fn guard(&self, guard: Option<u32>) -> Option<u32> {
        guard.map(|index| self.guards + index).or(self.under)
    }

    /// The peak of a round that is written out is left to its own samples.
    fn cost(&self, cost: &Cost<ValueId>) -> Cost<ValueId> {
        let mut copy = Cost::from(cost.constant);
        for &(item, times) in &cost.items {
            copy += &match item {
                Item::Call(result, resource) if let Some(round) = self.written_out.get(&result) => {
                    round.source.cost(resource).map(|cost| round.cost(cost).times(times)).unwrap_or_default()
                }
                Item::Call(result, resource) => Cost::of(Item::Call(self.value(result), resource), times),
                Item::Pairs(value) => Cost::of(Item::Pairs(self.value(value)), times),
                Item::Fork(fork) => Cost::of(Item::Fork(self.forks + fork), times),
                Item::Symbol(_) => Cost::of(item, times),
            };
        }
        copy
    }

    /// `base` is the sample that is taken as the round begins.
    fn add_samples(&self, samples: &mut Vec<Sample<ValueId>>, base: Option<u32>) {
        let waiting = base.map_or(0, |base| samples[base as usize].cells.constant);
        let mut places: Vec<u32> = Vec::new();
        for Sample { below, cells, guard } in &self.source.samples {
            let (below, place) = (below.map(|it| places[it as usize]).or(base), samples.len() as u32);
            places.push(place);
            samples.push(Sample { below, cells: self.cost(cells) + waiting, guard: self.guard(*guard) });
            for (item, _) in &cells.items {
                if let Item::Call(result, Resource::Peak) = item
                    && let Some(round) = self.written_out.get(result)
                {
                    round.add_samples(samples, Some(place));
                }
            }
        }
    }
}
