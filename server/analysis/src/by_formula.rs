//! A turn's caps and bounds from its formula, for programs that are too large to walk closely.

use telomare_base::{Cancel, Cancelled};
use telomare_formula::{TurnCost, TurnFormula};
use telomare_lower::Draft;
use telomare_shape::{Code, Findings, Session, Usage};
use telomare_term::costs::{least_caps, tests_allowed};

use crate::Caps;

/// A higher tower would be most of a turn, and says that the formula is far over.
const MOST_TESTS: u32 = 100_000;

/// Bounds under the given caps if they are proved to suffice, or else under the least that are. There are none
/// for the calls of other functions than `main`, or for sessions.
pub fn by_formula(
    draft: &Draft,
    code: &Code,
    given: Option<&Caps>,
    cancel: &Cancel,
) -> Result<Option<(Caps, Findings)>, Cancelled> {
    let Some((program, term)) = draft.program.as_ref().zip(draft.running_term()) else { return Ok(None) };
    let (source, accepted) = (&program.source, telomare_shape::accepted(code, cancel)?);
    let placed =
        accepted.refinements.iter().filter_map(|&(node, it)| Some((source.spans[node.index()]?, it)));
    let formula = TurnFormula::of(term, &accepted.outline, &Vec::from_iter(placed), cancel)?;
    Ok(formula.and_then(|formula| {
        let tests = |&site| u32::try_from(formula.tests(site)?).ok().filter(|&tests| tests <= MOST_TESTS);
        let reached: Vec<u32> = source.sites.iter().map(tests).collect::<Option<_>>()?;
        let caps = given.cloned().unwrap_or_else(|| least_caps(&reached));
        reached.iter().zip(&caps).all(|(&tests, &cap)| tests <= tests_allowed(cap)).then_some(())?;
        let cap_of = |origin| {
            let copies = source.sites.iter().zip(&caps).filter(|(site, _)| **site == origin);
            copies.filter_map(|(_, cap)| *cap).max().unwrap_or(0)
        };
        let TurnCost { steps, cells, input_copies } = formula.cost(cap_of)?;
        let iterations = caps.iter().flatten().copied().max().unwrap_or(0);
        let unknown = Usage { steps: None, cells: None, input_copies: 0, iterations, may_overflow: false };
        let turn = Usage { steps: Some(steps), cells: Some(cells), input_copies, ..unknown };
        let call = |&function| Some(if Some(function) == draft.main { turn } else { unknown });
        let findings = Findings {
            any: turn,
            valid: Some(turn),
            valid_input_size: None,
            functions: source.functions.iter().map(call).collect(),
            reached,
            suspects: Vec::new(),
            valid_suspects: Vec::new(),
            session: Session::default(),
            has_totals: false,
        };
        Some((caps, findings))
    }))
}
