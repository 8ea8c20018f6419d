//! Bounds on the nodes of a result that are no polynomials, and so are beyond a linear program. Each is
//! guessed from the polynomial that is proved, and then checked by induction.

use super::case::Spot;
use super::instance::Loop;
use super::reader::{Reader, is_value};
use super::rounds::measures;
use super::unfold::unfold;
use crate::algebra::{Polynomial, Subject, covers, max, minus};
use crate::gauge::Gauge;
use crate::stop::{Progress, optional};

/// For a loop with one recursive call, and a count of the nodes of its result that is at most `proved`.
pub(super) fn sharper(it: Loop, gauge: Gauge, proved: &Polynomial) -> Progress<Polynomial> {
    let algebra = it.algebra();
    let alike = |(_, theirs): &(Subject, Gauge)| theirs.at(gauge.path()) == gauge;
    let Some((subject @ Subject::Parameter(index), whole)) = algebra.readings(proved).into_iter().find(alike)
    else {
        return Ok(proved.clone());
    };
    let guesses = guesses(it, &algebra.reading(subject, whole), proved)?;
    let Some(root) = it.routine().parameter(index).filter(|_| !guesses.is_empty()) else {
        return Ok(proved.clone());
    };
    let cases = it.readers().flat_map(|reader| reader.scene.case.split(Spot { root, path: whole.path() }));
    let instance = it.instance.with_cases(it.solver, cases.collect())?;
    for guess in guesses {
        let mut readers = Loop { instance: &instance, ..it }.readers();
        if optional(readers.try_fold(true, |all, reader| Ok(all && holds(reader, gauge, &guess)?)))?
            == Some(true)
        {
            return Ok(guess);
        }
    }
    Ok(proved.clone())
}

fn guesses(it: Loop, whole: &Polynomial, proved: &Polynomial) -> Progress<Vec<Polynomial>> {
    let (algebra, more) = (it.algebra(), proved.clone() - whole);
    let reading = |measure: &Polynomial| Some(algebra.as_reading(measure.as_atom()?)?.1);
    // A tree that loses a node, as in taking out its least label.
    if reading(whole).is_some_and(|gauge| !gauge.is_chain()) {
        return Ok(Vec::from_iter(more.is_zero().then(|| minus(algebra, whole, &1.into()))));
    }
    let guess = |count: Polynomial| {
        // What is left of a list when a number has been counted off, as in a `splitAt`.
        if more.is_zero() {
            return Some(minus(algebra, whole, &count));
        }
        // A list that is changed at an index, and gets longer only if that is past its end.
        (more.clone() - &count).as_constant().map(|_| max(algebra, [whole.clone(), more.clone()]))
    };
    let counts = measures(it, true)?.into_iter().filter(|it| reading(it).is_some_and(is_value));
    Ok(counts.filter_map(guess).collect())
}

/// Whether the guess holds in this case if it does for the recursive call.
fn holds(reader: Reader, gauge: Gauge, guess: &Polynomial) -> Progress<bool> {
    let algebra = reader.algebra();
    let recursion = reader.scene.case.recursive_calls().next();
    let bound = algebra.raise(&reader.result(gauge)?, &mut |subject, theirs| {
        let call = recursion.filter(|call| (subject, theirs) == (Subject::Value(call.result), gauge));
        call.map(|call| reader.instantiate(guess, call)).transpose()
    })?;
    Ok(covers(algebra, &unfold(reader, guess)?, &unfold(reader, &bound)?))
}
