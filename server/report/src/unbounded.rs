//! Every part of the input that needs a limit, in the user's words.

use telomare_analysis::Compiled;
use telomare_base::{Code, Diagnostic};
use telomare_shape::{Dimension, InputPart, PathStep, UnboundedPart};
use telomare_term::Step::{self, Left, Right};

use crate::sizing::SizedProgram;
use crate::sizing::calls::{at_recursion, calls_into_site, subject_of};
use crate::sizing::inputs::{Inputs, Path, STATE, step_name};
use crate::sizing::limits::element_noun;
use crate::sizing::unbounded::with_rejected_parts;
use crate::source::SourceProgram;

/// This many numbers in a row, of which none has a name, are taken for a list.
const LIKE_FIELDS: usize = 4;

/// The diagnostic for what the shape walk finds, where the compiler's sizing has no word on it.
pub(crate) fn unbounded_input(source: &SourceProgram, found: &[UnboundedPart]) -> Diagnostic {
    let first = found.first().expect("an unbounded program has an unbounded part");
    let calls = calls_into_site(source, first.site, &first.calls);
    let parts = named_parts(source.inputs(), found);
    let message = what_is_unbounded(source.inputs(), &subject_of(source, &calls), &parts) + &remedy(&parts);
    at_recursion(source, Code::UnboundedInput, first.site, &calls, message)
}

/// What the shape walk finds, and what the compiler's sizing rejects besides.
pub(crate) fn parts_to_limit(compiled: &Compiled) -> Vec<InputPart> {
    match (SizedProgram::new(compiled), SourceProgram::new(compiled)) {
        (Some(sized), _) => with_rejected_parts(&sized),
        (_, Some(source)) => named_parts(source.inputs(), &compiled.unbounded),
        _ => Vec::new(),
    }
}

/// The parts, moved to where the user's names show that they start.
pub(crate) fn named_parts(inputs: &Inputs, found: &[UnboundedPart]) -> Vec<InputPart> {
    let mut parts: Vec<InputPart> = found.iter().map(|it| named_number(inputs, it.part.clone())).collect();
    let tails: Vec<Path> = parts.iter().filter_map(|part| tail_of_list(&parts, part)).collect();
    for tail in tails {
        let list = named_list(inputs, &tail).len();
        for part in
            parts.iter_mut().filter(|part| list < tail.len() && outermost(part).starts_with(&tail[..list]))
        {
            let skipped = part.path[list..].iter().take_while(|&&step| step == PathStep::Right).count();
            part.path.drain(list..list + skipped);
            part.path.get_mut(list).into_iter().for_each(|first| *first = PathStep::Each);
        }
    }
    parts.sort();
    parts.dedup();
    parts
}

/// A number in a pair whose right is never read looks like a number that is one larger. If only the
/// inner one has a name, that is the one meant.
fn named_number(inputs: &Inputs, mut part: InputPart) -> InputPart {
    let outer = outermost(&part);
    let inner = [&outer[..], &[Left]].concat();
    let is_state_number =
        part.dimension == Dimension::Value && !part.is_in_line() && outer.len() == part.path.len();
    if is_state_number
        && (inputs.accessor(&inner).is_some() || inputs.is_named(&inner) && !inputs.is_named(&outer))
    {
        part.path.push(PathStep::Left);
    }
    part
}

/// The list that a part is or is in, or else the last cell of a row of like fields that it ends.
fn tail_of_list(all: &[InputPart], part: &InputPart) -> Option<Path> {
    let path = outermost(part);
    if part.dimension == Dimension::Length || path.len() < part.path.len() {
        return Some(path);
    }
    let cell = path.strip_suffix(&[Left]).filter(|cell| cell.ends_with(&[Right; LIKE_FIELDS - 1]))?;
    let is_field = |back: usize| {
        let earlier = [&part.path[..cell.len() - back], &[PathStep::Left]].concat();
        all.contains(&InputPart { path: earlier, ..*part })
    };
    (1..LIKE_FIELDS).all(is_field).then(|| cell.to_vec())
}

/// The first elements of a stack are often taken one by one, so that only its tail looks like a list.
/// The list then starts at the nearest field with a name, unless another field is on the way.
fn named_list<'p>(inputs: &Inputs, tail: &'p [Step]) -> &'p [Step] {
    let cells = (STATE.len() + 1..=tail.len()).rev().take_while(|&depth| !tail[depth..].contains(&Left));
    let mut cells =
        cells.map(|depth| &tail[..depth]).take_while(|cell| !inputs.is_named(&[cell, &[Left][..]].concat()));
    cells.find(|cell| inputs.is_named(cell)).unwrap_or(tail)
}

/// The path of the outermost list that a part is in, or else its own.
pub(crate) fn outermost(part: &InputPart) -> Path {
    part.path.iter().map_while(|step| step.as_step()).collect()
}

/// The parts by their outermost paths, in order.
pub(crate) fn by_outermost<'p>(
    parts: impl IntoIterator<Item = &'p InputPart>,
) -> Vec<(Path, Vec<&'p InputPart>)> {
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for part in parts {
        groups.entry(outermost(part)).or_default().push(part);
    }
    groups.into_iter().collect()
}

/// One or two sentences. `subject` is the call at which they stand.
pub(crate) fn what_is_unbounded(inputs: &Inputs, subject: &str, parts: &[InputPart]) -> String {
    let all = list_parts(inputs, parts);
    match parts {
        [_] => format!("{subject} recurses on input that nothing bounds: {all}."),
        _ => format!("{subject} recurses on input that nothing bounds. The program needs limits on {all}."),
    }
}

pub(crate) fn remedy(parts: &[InputPart]) -> String {
    let along = if parts.iter().any(|it| it.dimension == Dimension::Length) { Right } else { Left };
    format!(
        " A refinement of the raw input sets a limit, with a test such as `not ($99 {} x)`.",
        step_name(along)
    )
}

pub(crate) fn list_parts(inputs: &Inputs, parts: &[InputPart]) -> String {
    let phrases: Vec<_> =
        by_outermost(parts).iter().map(|(path, parts)| describe(inputs, path, parts)).collect();
    match &phrases[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{}; and {last}", rest.join("; ")),
        _ => phrases.concat(),
    }
}

fn describe(inputs: &Inputs, path: &Path, parts: &[&InputPart]) -> String {
    let has = |dimension, depths: std::ops::RangeInclusive<usize>| {
        parts.iter().any(|it| it.dimension == dimension && depths.contains(&(it.path.len() - path.len())))
    };
    let each = format!("each {}", element_noun(path));
    let own = [
        (Dimension::Value, 0, "the value"),
        (Dimension::Length, 0, "the length"),
        (Dimension::Value, 1, &each),
    ];
    let own: Vec<_> = own.iter().filter(|it| has(it.0, it.1..=it.1)).map(|it| it.2).collect();
    let inner = [(Dimension::Length, 1, "lists"), (Dimension::Value, 2, "numbers")];
    let inner: Vec<_> = inner.iter().filter(|it| has(it.0, it.1..=usize::MAX)).map(|it| it.2).collect();
    let (name, own, inner) = (inputs.phrase(path), own.join(" and "), inner.join(" and "));
    match (own.is_empty(), inner.is_empty()) {
        (_, true) => format!("{own} of {name}"),
        (true, _) => format!("the {inner} in {name}"),
        _ => format!("{own} of {name}, and the {inner} in it"),
    }
}
