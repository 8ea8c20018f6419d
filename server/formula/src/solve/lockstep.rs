//! Two loops down one list, run as one.
//!
//! A quicksort that filters twice hands each recursive call a list that could, taken alone, be all of the
//! items. The loop that runs both filters in step makes each test once, and so shows that the two lists
//! together are no longer than the one.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use telomare_base::with_stack;

use crate::equations::{Call, Guard, Routine, SharedRoutine, Value, ValueId};
use crate::path::{SIDES, Side};

/// Larger loops are not paired.
const MAX_VALUES: usize = 200;

/// The routine, with two recursive calls' first arguments taken from one product, if they can be.
pub(super) fn fused(routine: Rc<Routine>) -> Rc<Routine> {
    let sources: Vec<&Call> = routine.recursive_calls().filter_map(|call| routine.source_of(call)).collect();
    let [first, second] = sources[..] else { return routine };
    let Some((product, arguments)) =
        product(&routine, [first, second]).filter(|_| first.result != second.result)
    else {
        return routine;
    };
    let mut fused = Routine::clone(&routine);
    let result = fused.add(Value::Result(fused.calls.len() as u32));
    let parts = SIDES.map(|side| fused.add(Value::Part(result, side)));
    for call in fused.calls.iter_mut().filter(|call| call.callee.is_none()) {
        if let Some(at) = [first, second].iter().position(|it| call.arguments.first() == Some(&it.result)) {
            call.arguments[0] = parts[at];
        }
    }
    let callee = Some(SharedRoutine::new(product));
    fused.calls.push(Call::new(callee, arguments, result));
    Rc::new(fused)
}

/// A loop that costs nothing and gives the pair of both results, with its arguments. Equal arguments share a
/// parameter, so the two loops must recur under the same test and pass the same for it.
pub(super) fn product(caller: &Routine, calls: [&Call; 2]) -> Option<(Routine, Vec<ValueId>)> {
    let mut product = Product::default();
    let recursive = product.routine.add(Value::Result(0));
    let mut own = Call { runs: true, ..Call::new(None, Vec::new(), recursive) };
    product.routine.calls.push(own.clone());
    let (mut guards, mut results) = (Vec::new(), Vec::new());
    for (call, side) in calls.into_iter().zip(SIDES) {
        let source = call.callee.as_ref().filter(|it| it.values.len() <= MAX_VALUES)?;
        let recursion = source.only_recursive_call()?;
        let (mut parameters, mut changing) = (Vec::new(), Vec::new());
        for ((&given, &next), index) in call.arguments.iter().zip(&recursion.arguments).zip(0..) {
            if source[next] == Value::Parameter(index) {
                parameters.push(product.fixed(caller, given));
            } else {
                let (place, parameter) = product.parameter(given, false);
                parameters.push(parameter);
                changing.push((place, next));
            }
        }
        let mut copier =
            Copier { product: &mut product, source, parameters, side: None, copies: FxHashMap::default() };
        for (place, next) in changing {
            let copy = copier.value(next)?;
            (*copier.product.parameters[place].next.get_or_insert(copy) == copy).then_some(())?;
        }
        guards.push(copier.guard(recursion.guard)?);
        copier.side = Some((recursive, side));
        results.push(copier.value(source.result?)?);
    }
    own.arguments = product.parameters.iter().map(|it| it.next).collect::<Option<_>>()?;
    own.guard = guards[0];
    let arguments = Vec::from_iter(product.parameters.iter().map(|it| it.given));
    let mut routine = product.routine;
    routine.calls[0] = own;
    routine.parameters = arguments.len() as u32;
    routine.result = Some(routine.add(Value::Pair(results[0], results[1])));
    (guards[0] == guards[1]).then_some((routine, arguments))
}

/// Equal values and calls exist once in it.
#[derive(Default)]
struct Product {
    routine: Routine,
    values: FxHashMap<Value, ValueId>,
    parameters: Vec<Parameter>,
}

struct Parameter {
    /// The caller's value.
    given: ValueId,
    is_fixed: bool,
    /// What the recursive call is given for it.
    next: Option<ValueId>,
}

impl Product {
    fn add(&mut self, value: Value) -> ValueId {
        *self.values.entry(value).or_insert_with(|| self.routine.add(value))
    }

    /// Its place and its value.
    fn parameter(&mut self, given: ValueId, is_fixed: bool) -> (usize, ValueId) {
        let known = self.parameters.iter().position(|it| (it.given, it.is_fixed) == (given, is_fixed));
        let place = known.unwrap_or(self.parameters.len());
        let value = self.add(Value::Parameter(place as u32));
        self.parameters.extend(known.is_none().then_some(Parameter {
            given,
            is_fixed,
            next: is_fixed.then_some(value),
        }));
        (place, value)
    }

    /// One loop may be given a pivot, and the other the list whose head it is.
    fn fixed(&mut self, caller: &Routine, given: ValueId) -> ValueId {
        let Value::Part(whole, side) = caller[given] else { return self.parameter(given, true).1 };
        let whole = with_stack(|| self.fixed(caller, whole));
        self.add(Value::Part(whole, side))
    }
}

struct Copier<'a> {
    product: &'a mut Product,
    source: &'a Routine,
    /// By parameter of the source: the product's.
    parameters: Vec<ValueId>,
    /// Where the source's recursive result is. None while what the recursive call is given is being copied.
    side: Option<(ValueId, Side)>,
    copies: FxHashMap<ValueId, ValueId>,
}

impl Copier<'_> {
    /// None for a value that may differ from an equal copy of it.
    fn value(&mut self, id: ValueId) -> Option<ValueId> {
        if let Some(known) = self.copies.get(&id) {
            return Some(*known);
        }
        let value = with_stack(|| {
            Some(match self.source[id] {
                Value::Parameter(index) => self.product.routine[self.parameters[index as usize]],
                Value::Pair(left, right) => Value::Pair(self.value(left)?, self.value(right)?),
                Value::Part(whole, side) => Value::Part(self.value(whole)?, side),
                Value::Choice { condition, then, otherwise } => Value::Choice {
                    condition: self.value(condition)?,
                    then: self.value(then)?,
                    otherwise: self.value(otherwise)?,
                },
                Value::Result(call) => self.call(&self.source.calls[call as usize])?,
                Value::Byte | Value::Opaque(_) => return None,
                value @ (Value::Number(_) | Value::Aborted) => value,
            })
        })?;
        let copy = self.product.add(value);
        self.copies.insert(id, copy);
        Some(copy)
    }

    fn call(&mut self, call: &Call) -> Option<Value> {
        if call.callee.is_none() {
            return self.side.map(|(result, side)| Value::Part(result, side));
        }
        // A loop that calls a function argument may answer differently each time.
        call.callee.as_ref().filter(|callee| callee.is_determined())?;
        let arguments =
            call.arguments.iter().map(|argument| self.value(*argument)).collect::<Option<Vec<_>>>()?;
        let guard = self.guard(call.guard)?;
        let routine = &mut self.product.routine;
        let same = routine
            .calls
            .iter()
            .position(|it| it.callee == call.callee && it.arguments == arguments && it.guard == guard);
        let result = ValueId::new(routine.values.len());
        routine.calls.extend(same.is_none().then(|| Call {
            arguments,
            guard,
            result,
            runs: false,
            ..call.clone()
        }));
        Some(Value::Result(same.unwrap_or(routine.calls.len() - 1) as u32))
    }

    fn guard(&mut self, guard: Option<u32>) -> Option<Option<u32>> {
        let Some(Guard { outer, condition, is_pair, fails }) = self.source.branches(guard).next() else {
            return Some(None);
        };
        let copy = Guard { outer: self.guard(outer)?, condition: self.value(condition)?, is_pair, fails };
        let guards = &mut self.product.routine.guards;
        let at = guards.iter().position(|known| *known == copy).unwrap_or(guards.len());
        guards.extend((at == guards.len()).then_some(copy));
        Some(Some(at as u32))
    }
}
