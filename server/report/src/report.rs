//! What an analysis finds, as plain data.

use serde::Serialize;
use telomare_analysis::{CapsChoice, Tier};
use telomare_base::{Code, Diagnostic, Span, Verdict};
use telomare_bound::Estimate;
use telomare_formula::{Formula, Signature};
use telomare_lower::Modules;
use telomare_term::{Data, Definition, DefinitionId, SiteOrigin, turn};

/// The costs and faults of one entry file.
#[derive(Clone, Debug)]
pub struct Report {
    /// The texts that every span here points into.
    pub modules: Modules,
    pub tier: Tier,
    pub verdict: Verdict,
    /// Whose caps the sites and all figures are for.
    pub caps: CapsChoice,
    /// Whether it has such caps, or is a library without faults.
    pub compiles: bool,
    /// By site number; empty when the front end rejects the program.
    pub sites: Vec<Site>,
    /// None for a library. The bounds are unknown when the program does not compile.
    pub program: Option<ProgramCost>,
    /// In order of id: every definition of every module, until [`Report::forget_unused_imports`].
    pub functions: Vec<Function>,
    pub refinements: Vec<Refinement>,
    /// In source order, the entry file's first.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a later tier may take back a finding, such as a budget that is exceeded.
    pub unsettled: bool,
}

impl Report {
    /// The function of an id that this report mentions.
    pub fn function(&self, id: DefinitionId) -> &Function {
        let place = self.functions.binary_search_by_key(&id, |function| function.id);
        &self.functions[place.expect("a report keeps the functions that it mentions")]
    }

    pub fn is_main(&self, function: &Function) -> bool {
        self.program.as_ref().is_some_and(|program| program.main == Some(function.id))
    }

    /// Drops the imported definitions that a library does not use. With many modules open, they would be
    /// most of a server's memory.
    pub fn forget_unused_imports(&mut self) {
        if self.program.is_none() {
            self.functions.retain(|function| function.used);
            self.functions.shrink_to_fit();
        }
    }

    /// Also takes out, of old and new, those that are allowed and those that must wait for the thorough tier.
    pub(crate) fn add_diagnostics(&mut self, diagnostics: Vec<Diagnostic>) {
        self.diagnostics.extend(diagnostics);
        crate::front_end::dialect::withhold(&self.modules, &mut self.diagnostics);
        crate::remove_allowed(&self.modules, &mut self.diagnostics);
        match self.tier {
            Tier::Quick => {
                self.unsettled |= self.diagnostics.extract_if(.., |it| it.is_provisional).count() > 0
            }
            // This tier has done all it can for the caps.
            Tier::Settled => {
                self.unsettled |=
                    self.diagnostics.iter().any(|it| it.is_provisional && it.code != Code::CapUnproved)
            }
            Tier::Thorough => {}
        }
        self.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.module, diagnostic.span.range.start()));
    }
}

#[derive(Clone, Debug)]
pub struct Site {
    pub origin: SiteOrigin,
    /// None where it is not known to run. The site may run one test more than its cap.
    pub cap: Option<u32>,
    /// A bound on the tests that one call runs; none when the walk gave up or did not run.
    pub reached: Option<u32>,
    /// Whether no session can overflow the cap.
    pub proved: bool,
    /// Whether a session is known to.
    pub overflows: bool,
    /// Whether one does, or even the tiers after the quick one cannot rule that out.
    pub may_overflow: bool,
    /// The calls, outermost first, that set the cap.
    pub cap_set_by: Vec<Span>,
    /// What each use of the site pays for the levels that it never reaches.
    pub unused: Figures,
}

/// Bounds on one turn.
#[derive(Clone, Debug)]
pub struct ProgramCost {
    pub main: Option<DefinitionId>,
    /// For every input. The cells are the whole peak.
    pub any: Cost,
    /// For input that passes its refinements.
    pub valid: Cost,
    /// The most cells that valid input can have, where its refinements pin that.
    pub valid_input_size: Option<u64>,
    pub session: SessionCost,
    /// The turn with the highest peak that the thorough tier found.
    pub largest: Option<Witness>,
    /// The turn with the most steps that it found.
    pub slowest: Option<Witness>,
    /// The cells at the peak, largest first. Each counts toward the innermost of the entry file's
    /// definitions in the chain of calls that built it, or else toward the last call.
    pub holders: Vec<(DefinitionId, u64)>,
}

impl ProgramCost {
    /// The bounds to show where there is room for one pair: those of a session, if the state has a bound.
    pub fn headline(&self) -> &Cost {
        if self.bounds_sessions() { &self.session.cost } else { &self.any }
    }

    pub(crate) fn bounds_sessions(&self) -> bool {
        self.session.cost.cells.known().is_some()
    }
}

/// What holds in every session: the opening turn, and then any typed lines.
#[derive(Clone, Debug)]
pub struct SessionCost {
    /// Any turn, with its state. The only factor is the size of `line`.
    pub cost: Cost,
    /// The plain figures for lines that pass the refinements, where those pin their size.
    pub on_valid_lines: Option<Figures>,
    pub accepted: Acceptance,
    pub state_cells: Option<u64>,
    /// The state's parts in the user's words, each with its most cells, largest first.
    pub parts: Vec<(String, u64)>,
}

/// Whether every state of every session passes the refinements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Acceptance {
    Proved,
    Refused,
    Unproved,
}

impl SessionCost {
    pub(crate) fn unknown(reason: &str) -> Self {
        Self {
            cost: Cost::unknown(reason),
            on_valid_lines: None,
            accepted: Acceptance::Unproved,
            state_cells: None,
            parts: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cost {
    pub steps: Estimate,
    pub cells: Estimate,
}

impl Cost {
    pub(crate) fn unknown(reason: &str) -> Self {
        Self { steps: Estimate::unknown(reason), cells: Estimate::unknown(reason) }
    }
}

/// Exact figures, as opposed to bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    pub steps: u64,
    pub cells: u64,
}

/// A session and the metered cost of its last turn: the true worst case is at least this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// What to type after the opening turn.
    pub lines: Vec<String>,
    /// That of the last turn.
    pub input: Data,
    pub figures: Figures,
    /// Whether it passes every refinement.
    pub valid: bool,
    /// Where the figure that it was chosen for goes: each chain of calls, outermost first, with what
    /// its last call spends itself.
    pub profile: Vec<(Vec<DefinitionId>, u64)>,
}

impl Witness {
    /// The cells of its last line. The opening turn's input is one cell, and counts as that.
    pub fn line_cells(&self) -> u64 {
        turn::line_and_state(&self.input).map_or(1, |(line, _)| line.size())
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: DefinitionId,
    pub definition: Definition,
    /// Whether it is the entry file's own, or an import that those use, directly or not.
    pub used: bool,
    pub signature: Signature,
    /// None when `main` can never call it. Unknown when sizing or the walk failed.
    pub called: Option<Called>,
    /// None for `main`, and in a report that was made without formulas.
    pub general: Option<Formula>,
}

/// The worst of all the calls that `main` can make. The cells are the call's extra.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Called {
    /// The largest cap among the sites that a call runs.
    pub iterations: Option<u32>,
    /// Whether a call may run a site that may overflow.
    pub may_overflow: bool,
    pub cost: Cost,
}

/// What sizing learns from one refinement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refinement {
    /// From its `:` to the end of its validator.
    pub span: Span,
    /// A sentence in the user's names; it says why when the answer is nothing.
    pub learned: String,
}
