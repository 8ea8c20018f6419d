//! What holds in every session, and the diagnostics for a state that is refused or keeps growing.

use telomare_analysis::{Measured, SessionBounds};
use telomare_base::{Code, Diagnostic, exact_figure};
use telomare_machine::Outcome;
use telomare_search::{Growth, Refusal};
use telomare_term::{Data, Step};

use crate::show::describe_session;
use crate::source::SourceProgram;
use crate::{Acceptance, Cost, Figures, Reply, SessionCost};

/// A record has at most this many fields that get a line of their own.
const MOST_PARTS: usize = 8;

pub(crate) fn cost(source: &SourceProgram, measured: &Measured) -> SessionCost {
    let Measured { session, found, .. } = measured;
    let reason = match found.growth {
        Some(_) => "the state grows without end",
        None => "no bound on the state is known",
    };
    let plain = |SessionBounds { steps, cells }| {
        let line = session.valid_line_cells?;
        Some(Figures { steps: steps.evaluate(|_| line)?, cells: cells.evaluate(|_| line)? })
    };
    let cost = |SessionBounds { steps, cells }| Cost { steps: steps.into(), cells: cells.into() };
    SessionCost {
        cost: measured.session_bounds().map_or_else(|| Cost::unknown(reason), cost),
        on_valid_lines: measured.valid_session_bounds().and_then(plain),
        accepted: match (&found.refusal, session.is_accepted) {
            (Some(_), _) => Acceptance::Refused,
            (None, true) => Acceptance::Proved,
            (None, false) => Acceptance::Unproved,
        },
        state_cells: session.state_cells,
        parts: session.largest_state.as_ref().map(|state| parts(source, state)).unwrap_or_default(),
    }
}

/// The fields down the state's right, largest first.
fn parts(source: &SourceProgram, state: &Data) -> Vec<(String, u64)> {
    let mut parts = Vec::new();
    let (mut rest, mut path) = (state.clone(), Vec::new());
    while let Some((field, tail)) =
        rest.as_pair().filter(|_| rest.as_number().is_none() && parts.len() < MOST_PARTS)
    {
        parts.push((source.inputs().state_part(&[&path[..], &[Step::Left]].concat()), field.size()));
        path.push(Step::Right);
        rest = tail;
    }
    parts.push((source.inputs().state_part(&path), rest.size()));
    parts.sort_by_key(|&(_, cells)| std::cmp::Reverse(cells));
    parts
}

pub(crate) fn diagnostics(source: &SourceProgram, measured: &Measured) -> impl Iterator<Item = Diagnostic> {
    let refused = measured.found.refusal.as_ref().map(|refusal| refused(source, refusal));
    refused.into_iter().chain(measured.found.growth.as_ref().map(|growth| grows(source, growth)))
}

fn refused(source: &SourceProgram, Refusal { lines, check, payload }: &Refusal) -> Diagnostic {
    let reply = Reply::to(&Outcome::Aborted(payload.clone())).text;
    let message = format!(
        "The program makes a state that fails this refinement: {} ends in `{}`. Raise the limit, or keep the \
         state within it.",
        describe_session(lines),
        telomare_base::cut(&reply.lines().last().unwrap_or_default().replace('`', "'"), 80),
    );
    let refinement = source.span(*check).map(|span| source.modules.first_line(span));
    let mut error = Diagnostic::error(Code::StateRefused, source.own_place(refinement), message);
    if let Some(refinement) = refinement.filter(|&span| span != error.span) {
        error = error.with_related(refinement, "the refinement");
    }
    Diagnostic { lines: Some(lines.clone()), ..error }
}

fn grows(source: &SourceProgram, Growth { lines, period, path, cells_per_turn }: &Growth) -> Diagnostic {
    let message = format!(
        "The state grows without end, so no session bound exists: {} gains about {} cells a turn, as when {} \
         comes again and again. Keep only a fixed amount of it, with `take` for instance.",
        source.inputs().state_part(path),
        exact_figure(*cells_per_turn),
        describe_session(&lines[lines.len().saturating_sub(*period)..]),
    );
    Diagnostic {
        lines: Some(lines.clone()),
        ..Diagnostic::warning(Code::StateGrows, source.own_place(None), message)
    }
}
