//! Puts the stages' results together as a report, in terms of the source.

use std::collections::BTreeMap;

use telomare_analysis::{Compiled, Findings, Measured, Profiled};
use telomare_base::{Cancelled, Diagnostic, ModuleId, Verdict};
use telomare_bound::Estimate;
use telomare_formula::Formulas;
use telomare_machine::{Bounds, ProfileEntry, Walk};
use telomare_shape::SafeCaps;
use telomare_term::core::{Program, SiteId};
use telomare_term::costs::{CELLS_PER_LEVEL, STEPS_PER_LEVEL, tests_allowed};
use telomare_term::{Definition, DefinitionId};

use crate::analyzer::Trials;
use crate::sizing::SizedProgram;
use crate::sizing::calls::written_calls;
use crate::sizing::failures::gives_up;
use crate::sizing::refinements::describe_refinements;
use crate::source::SourceProgram;
use crate::{
    Called, Cost, Figures, Function, ProgramCost, Refinement, Report, SessionCost, Site, Tier, Witness,
    budget, caps, directives, front_end_diagnostics, sessions, walk,
};

impl Report {
    /// It lacks only the hints about retained values.
    pub(crate) fn of(
        findings: &Findings,
        formulas: Option<&Formulas>,
        trials: &mut Trials,
    ) -> Result<Self, Cancelled> {
        let Findings { compiled, tier, measured, .. } = findings;
        let source = SourceProgram::new(compiled);
        let sites = source.as_ref().map(|source| sites(findings, source)).unwrap_or_default();
        let (mut diagnostics, refinements) = compile_diagnostics(compiled);
        if let (Some(source), Some(measured)) = (&source, measured) {
            diagnostics.extend(caps::diagnostics(findings, source, &sites, trials)?);
            diagnostics
                .extend(sessions::diagnostics(source, measured).chain(walk::no_bound(source, measured)));
        }
        let mut report = Self {
            modules: compiled.modules().clone(),
            tier: *tier,
            verdict: compiled.verdict,
            caps: compiled.caps_choice,
            compiles: compiled.caps.is_some() || compiled.verdict == Verdict::Ok,
            program: compiled.draft.main.map(|_| program_cost(findings, source.as_ref())),
            functions: functions(findings, formulas, &sites),
            sites,
            refinements,
            diagnostics,
            unsettled: false,
        };
        report.add_diagnostics([directives::faults(&report.modules), budget::check(&report)].concat());
        Ok(report)
    }
}

/// What there is to say up to the finding of caps, and what the compiler's sizing learns.
pub(crate) fn compile_diagnostics(compiled: &Compiled) -> (Vec<Diagnostic>, Vec<Refinement>) {
    let mut diagnostics = front_end_diagnostics(&compiled.draft, &compiled.checked);
    let no_safe_caps = SourceProgram::new(compiled).and_then(|source| walk::no_safe_caps(compiled, &source));
    let Some(sized) = SizedProgram::new(compiled) else {
        diagnostics.extend(no_safe_caps);
        return (diagnostics, Vec::new());
    };
    diagnostics.extend(no_safe_caps.or_else(|| gives_up(&sized, compiled.caps.is_some())));
    diagnostics.extend(sized.diagnostics());
    (diagnostics, describe_refinements(&sized))
}

/// The walk, or why there are no bounds.
fn finished_walk(findings: &Findings) -> Result<&Walk, &'static str> {
    let safe = findings.compiled.safe.as_deref();
    match (&findings.measured, findings.compiled.verdict) {
        (Some(measured), _) => measured.walk.as_ref().map_err(|_| "the analysis ran out of fuel"),
        (_, verdict)
            if verdict == Verdict::UnboundedInput || matches!(safe, Some(SafeCaps::Unbounded(_))) =>
        {
            Err("a recursion runs on input that nothing bounds")
        }
        (_, Verdict::OverBudget) => Err("a recursion does not stop"),
        (_, Verdict::ReferenceCrash) => Err("the compiler crashes while sizing the program"),
        _ if findings.compiled.modules().later_dialect().is_some() => Err("it is for a later compiler"),
        (_, Verdict::Unknown) => Err("the program is past a limit of the analysis"),
        _ => Err("the program has errors"),
    }
}

fn program_cost(findings: &Findings, source: Option<&SourceProgram>) -> ProgramCost {
    let draft = &findings.compiled.draft;
    let walk = finished_walk(findings);
    let valid = walk.and_then(|walk| walk.valid.as_ref().ok_or("no input passes the refinements"));
    let witness = |pick: fn(&Measured) -> &Option<Profiled>, figure| {
        Some(witness(findings.compiled.program()?, pick(findings.measured.as_ref()?).as_ref()?, figure))
    };
    let largest = witness(|measured| &measured.largest, |entry| entry.cells);
    ProgramCost {
        main: draft.main,
        any: walk.map_or_else(Cost::unknown, |walk| cost(&walk.any)),
        valid: valid.map_or_else(Cost::unknown, cost),
        valid_input_size: walk.ok().and_then(|walk| walk.valid_input_size),
        session: match (source.zip(findings.measured.as_ref()), walk) {
            (Some((source, measured)), _) => sessions::cost(source, measured),
            (None, walk) => SessionCost::unknown(walk.err().unwrap_or_default()),
        },
        holders: largest.as_ref().map(|largest| holders(findings, largest)).unwrap_or_default(),
        largest,
        slowest: witness(|measured| &measured.slowest, |entry| entry.steps),
    }
}

/// A cell counts toward the innermost of the entry file's definitions, since that is where the
/// user can change it.
fn holders(findings: &Findings, witness: &Witness) -> Vec<(DefinitionId, u64)> {
    let draft = &findings.compiled.draft;
    let is_own = |id: &&DefinitionId| draft.definitions[id.index()].span.module == ModuleId::ENTRY;
    let mut cells = BTreeMap::new();
    for (calls, own_cells) in &witness.profile {
        if let Some(&holder) = calls.iter().rfind(is_own).or(calls.last()) {
            *cells.entry(holder).or_default() += own_cells;
        }
    }
    let mut holders: Vec<_> = cells.into_iter().collect();
    holders.sort_by_key(|&(_, cells)| std::cmp::Reverse(cells));
    holders
}

fn functions(findings: &Findings, formulas: Option<&Formulas>, sites: &[Site]) -> Vec<Function> {
    let draft = &findings.compiled.draft;
    let caps: Vec<_> = sites.iter().map(|site| (site.origin, site.cap)).collect();
    let function = |((index, definition), called): ((usize, &Definition), Option<Called>)| {
        let (id, used) = (DefinitionId::new(index), draft.used[index]);
        let real_caps = (called.is_some() && findings.measured.is_some()).then_some(&caps[..]);
        let mut general = formulas.filter(|_| Some(id) != draft.main).map(|it| it.formula(id, real_caps));
        if let Some(formula) =
            general.as_mut().filter(|it| draft.main.is_none() && it.steps.known().is_some())
        {
            formula.premises.push(crate::wording::ALONE.to_owned());
        }
        Function {
            id,
            definition: definition.clone(),
            used,
            signature: formulas.map(|it| it.signature(id)).unwrap_or_default(),
            called,
            general,
        }
    };
    draft.definitions.iter().enumerate().zip(called(findings, sites)).map(function).collect()
}

/// Whether every definition of the entry file has `called` bounds.
pub(crate) fn calls_all_its_own(findings: &Findings) -> bool {
    let is_known = |called: Called| called.cost.cells.known().or(called.cost.steps.known()).is_some();
    let mut all = findings.compiled.draft.definitions.iter().zip(called(findings, &[]));
    findings.measured.is_some()
        && all.all(|(definition, called)| {
            definition.span.module != ModuleId::ENTRY || called.is_some_and(is_known)
        })
}

/// By definition.
fn called(findings: &Findings, sites: &[Site]) -> Vec<Option<Called>> {
    let draft = &findings.compiled.draft;
    let walk = finished_walk(findings);
    let unknown_as =
        |reason: &str| Called { iterations: None, may_overflow: false, cost: Cost::unknown(reason) };
    let unknown = walk.err().map(unknown_as);
    let Some(program) = &draft.program else {
        let may_be_called = |&used: &bool| used && draft.main.is_some();
        return draft.used.iter().map(|used| unknown.clone().filter(|_| may_be_called(used))).collect();
    };
    let mut called = vec![None; draft.definitions.len()];
    for (function, &definition) in program.source.functions.iter().enumerate() {
        let never_completes = Bounds::default();
        let known = |walk: &Walk| {
            let fallback = (Some(definition) == draft.main).then_some(&never_completes);
            let bounds = walk.functions[function].as_ref().or(fallback)?;
            // No call costs more than the turn, so the turn's bound is from a formula, which knows no calls.
            if bounds.steps.overflowed() && !walk.any.steps.overflowed() {
                return Some(unknown_as("the program is too large to follow call by call"));
            }
            Some(Called {
                iterations: Some(bounds.iterations).filter(|&cap| cap > 0),
                may_overflow: bounds.may_overflow && sites.iter().any(|site| site.may_overflow),
                cost: cost(bounds),
            })
        };
        called[definition.index()] = walk.map_or_else(|_| unknown.clone(), known);
    }
    called
}

fn sites(findings: &Findings, source: &SourceProgram) -> Vec<Site> {
    let compiled = &findings.compiled;
    let measured = findings.measured.as_deref();
    let walk = measured.and_then(|measured| measured.walk.as_ref().ok());
    let site = |(index, &origin)| {
        let id = SiteId::new(index);
        let cap = compiled.caps.as_ref().and_then(|caps| caps[index]);
        let overflow = measured.and_then(|measured| measured.found.overflows.iter().find(|it| it.site == id));
        let proved = measured.is_some_and(|measured| !measured.unproved.contains(&id));
        let walked = walk.map(|walk| walk.reached[index]);
        let reached = overflow.map(|it| it.needed.unwrap_or(tests_allowed(cap) + 1)).or(walked);
        let unused = cap
            .zip(reached)
            .map_or(0, |(_, tests)| u64::from(tests_allowed(cap).saturating_sub(tests.max(1))));
        let cap_set_by = match (compiled.safe.as_deref(), &compiled.sizing) {
            (Some(SafeCaps::Found { needed_by, .. }), _) => {
                written_calls(source, &needed_by[index]).iter().map(|call| call.span).collect()
            }
            (_, Some(sizing)) => sizing.cap_set_by(id).iter().filter_map(|&node| source.span(node)).collect(),
            _ => Vec::new(),
        };
        Site {
            origin,
            cap,
            reached,
            proved,
            overflows: overflow.is_some(),
            may_overflow: overflow.is_some()
                || (!proved && walk.is_some() && measured.is_some_and(|it| it.tier > Tier::Quick)),
            cap_set_by,
            unused: Figures { steps: unused * STEPS_PER_LEVEL, cells: unused * CELLS_PER_LEVEL },
        }
    };
    source.program.source.sites.iter().enumerate().map(site).collect()
}

fn witness(
    program: &Program,
    Profiled { witness, valid, profile }: &Profiled,
    figure: fn(&ProfileEntry) -> u64,
) -> Witness {
    let entries = profile.iter().flat_map(|profile| &profile.entries).filter(|entry| figure(entry) > 0);
    Witness {
        lines: witness.lines.clone(),
        input: witness.input.clone(),
        figures: Figures { steps: witness.steps, cells: witness.peak },
        valid: *valid,
        profile: entries.map(|entry| (program.source.definitions(&entry.calls), figure(entry))).collect(),
    }
}

fn cost(bounds: &Bounds) -> Cost {
    Cost { steps: Estimate::from(bounds.steps.clone()), cells: Estimate::from(bounds.cells.clone()) }
}
