//! Names for the parameters that a definition's author did not name.

use std::sync::Arc;

use crate::algebra::{Atom, Polynomial, Subject};
use crate::definitions::Finding;
use crate::extract::Input;
use crate::gauge::{Fold, Gauge};
use crate::path::Links;
use crate::{Kind, Parameter};

/// `reverse = foldl push 0` takes a parameter that only the Prelude names, and a pattern one that nothing does.
/// Each such is named for how the formula measures it.
pub(crate) fn parameters(
    written: &[Option<Arc<str>>],
    finding: Option<&Finding>,
    atoms: &[Atom],
) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for (index, name) in written.iter().enumerate() {
        let kind = finding.and_then(|finding| finding.kinds.get(index)).copied().unwrap_or(Kind::Data);
        let name = name.clone().unwrap_or_else(|| {
            let role = match (kind, finding.and_then(|finding| structure(finding, index as u32, atoms))) {
                (Kind::Function, _) => "f",
                (Kind::Church, _) | (_, Some(Links::LEFT)) => "number",
                (_, Some(Links::RIGHT)) => "list",
                (_, Some(Links::BOTH) | None) => "data",
                (_, Some(_)) => "tree",
            };
            let is_free = |name: &Arc<str>| {
                !written.contains(&Some(name.clone())) && parameters.iter().all(|it| it.name != *name)
            };
            let numbered = (2..).map(|number| format!("{role}{number}").into());
            std::iter::once(role.into()).chain(numbered).find(is_free).unwrap_or_default()
        });
        parameters.push(Parameter { name, kind });
    }
    parameters
}

/// The links that the steps follow in the argument itself, if they do.
fn structure(finding: &Finding, argument: u32, atoms: &[Atom]) -> Option<Links> {
    fn find(bound: &Polynomial, atoms: &[Atom], test: &impl Fn(u32, Gauge) -> bool) -> Option<Links> {
        bound.atoms().find_map(|atom| match &atoms[atom.index()] {
            Atom::Reading(Subject::Parameter(index), gauge) => test(*index, *gauge).then(|| gauge.links()),
            Atom::Apply(_, operands) => operands.iter().find_map(|operand| find(operand, atoms, test)),
            _ => None,
        })
    }
    let call = finding.calls.as_ref().ok()?.first()?;
    let is_own = |index: u32, gauge: Gauge| {
        call.inputs[index as usize] == Input::Argument(argument) && gauge.fold() != Fold::Fields
    };
    let steps = &call.solution.steps;
    find(steps, atoms, &|index, gauge| is_own(index, gauge) && gauge.path().is_empty()).or_else(|| {
        find(steps, atoms, &|index, gauge| is_own(index, gauge) && gauge.trimmed().path().is_empty())
    })
}
