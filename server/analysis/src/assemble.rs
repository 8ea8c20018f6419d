//! Puts the stages' results together as a report, in terms of the source.

use std::collections::BTreeMap;
use std::sync::Arc;

use telomare_base::{Code, Diagnostic, ModuleId, Verdict};
use telomare_bound::Estimate;
use telomare_formula::Formulas;
use telomare_lower::{Checked, Draft, Modules};
use telomare_machine::{self as machine, Bounds, GaveUp, Overflow, Profile, ProfileEntry, Walk};
use telomare_term::DefinitionId;
use telomare_term::core::{FunctionId, Program, SiteId};
use telomare_term::costs::{CELLS_PER_LEVEL, STEPS_PER_LEVEL, tests_allowed};

use crate::explain::Explainer;
use crate::measure::{Measured, SizedCore};
use crate::{
    Called, Cost, Figures, Function, ProgramCost, Report, Site, Tier, Witness, budget, describe_input,
};

pub(crate) struct Findings<'a> {
    pub modules: &'a Modules,
    pub tier: Tier,
    pub draft: &'a Draft,
    pub checked: Checked,
    /// None for a library, and for a program that the front end rejects.
    pub compiled: Option<Compiled<'a>>,
    pub formulas: Formulas,
}

pub(crate) struct Compiled<'a> {
    pub program: &'a Program,
    pub sized: Arc<SizedCore>,
    /// None if sizing rejects the program.
    pub measured: Option<Arc<Measured>>,
}

impl Findings<'_> {
    pub fn report(mut self) -> Report {
        let mut diagnostics = std::mem::take(&mut self.checked.diagnostics);
        let sites = self.compiled.as_ref().map(Compiled::sites).unwrap_or_default();
        let mut refinements = Vec::new();
        if let Some(compiled) = &self.compiled {
            let Draft { definitions, main, .. } = self.draft;
            let explainer =
                Explainer::new(self.modules, definitions, *main, compiled.program, &compiled.sized.sizing);
            refinements = explainer.refinements();
            diagnostics.extend(explainer.diagnostics());
            diagnostics.extend(self.walk_faults(compiled, &sites, &explainer));
        }
        let mut report = Report {
            modules: self.modules.clone(),
            tier: self.tier,
            verdict: self.verdict(),
            program: self.draft.main.map(|_| self.program_cost()),
            functions: self.functions(&sites),
            sites,
            refinements,
            diagnostics,
            unsettled: self.measured().is_some_and(Measured::is_unsettled),
        };
        let overspent = budget::check(&report);
        report.unsettled |= self.walk().is_ok() && overspent.iter().any(|it| it.code == Code::BudgetExceeded);
        report.unsettled &= self.tier == Tier::Quick;
        report.diagnostics.extend(overspent);
        report.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.module, diagnostic.span.range.start()));
        report
    }

    fn verdict(&self) -> Verdict {
        self.compiled.as_ref().map_or(self.checked.verdict, |compiled| compiled.sized.sizing.verdict())
    }

    fn measured(&self) -> Option<&Measured> {
        self.compiled.as_ref()?.measured.as_deref()
    }

    /// The walk, or why there are no bounds.
    fn walk(&self) -> Result<&Walk, &'static str> {
        match (self.measured(), self.verdict()) {
            (Some(measured), _) => measured.walk.as_ref().map_err(|_| "the analysis ran out of fuel"),
            (_, Verdict::UnboundedInput) => Err("a recursion runs on input that nothing bounds"),
            (_, Verdict::OverBudget) => Err("a recursion does not stop"),
            (_, Verdict::ReferenceCrash) => Err("the compiler crashes while sizing the program"),
            (_, Verdict::Unknown) => Err("the program is past a limit of the analysis"),
            _ => Err("the program has errors"),
        }
    }

    fn program_cost(&self) -> ProgramCost {
        let walk = self.walk();
        let valid = walk.and_then(|walk| walk.valid.as_ref().ok_or("no input passes the refinements"));
        let witness = |pick: fn(&Measured) -> &Option<(machine::Witness, Profile)>, figure| {
            Some(self.compiled.as_ref()?.witness(pick(self.measured()?).as_ref()?, figure))
        };
        let largest = witness(|measured| &measured.largest, |entry| entry.cells);
        ProgramCost {
            main: self.draft.main,
            any: walk.map_or_else(Cost::unknown, |walk| cost(&walk.any)),
            valid: valid.map_or_else(Cost::unknown, cost),
            valid_input_size: walk.ok().and_then(|walk| walk.valid_input_size),
            holders: largest.as_ref().map(|largest| self.holders(largest)).unwrap_or_default(),
            largest,
            slowest: witness(|measured| &measured.slowest, |entry| entry.steps),
        }
    }

    /// A cell counts toward the innermost of the entry file's definitions, since that is where the
    /// user can change it.
    fn holders(&self, witness: &Witness) -> Vec<(DefinitionId, u64)> {
        let is_own = |id: &&DefinitionId| self.draft.definitions[id.index()].span.module == ModuleId::ENTRY;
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

    fn functions(&self, sites: &[Site]) -> Vec<Function> {
        let caps: Vec<_> = sites.iter().map(|site| (site.origin, site.cap)).collect();
        let function =
            |((index, definition), called): ((usize, &telomare_term::Definition), Option<Called>)| {
                let (id, used) = (DefinitionId::new(index), self.draft.used[index]);
                let real_caps = (called.is_some() && self.measured().is_some()).then_some(&caps[..]);
                Function {
                    definition: definition.clone(),
                    used,
                    signature: self.formulas.signature(id),
                    called,
                    general: (Some(id) != self.draft.main).then(|| self.formulas.formula(id, real_caps)),
                }
            };
        self.draft.definitions.iter().enumerate().zip(self.called(sites)).map(function).collect()
    }

    /// By definition.
    fn called(&self, sites: &[Site]) -> Vec<Option<Called>> {
        let walk = self.walk();
        let unknown = walk.err().map(|reason| Called {
            iterations: None,
            may_overflow: false,
            cost: Cost::unknown(reason),
        });
        let Some(program) = &self.draft.program else {
            let may_be_called = |&used: &bool| used && self.draft.main.is_some();
            return self
                .draft
                .used
                .iter()
                .map(|used| unknown.clone().filter(|_| may_be_called(used)))
                .collect();
        };
        let mut called = vec![None; self.draft.definitions.len()];
        for (function, &definition) in program.source.functions.iter().enumerate() {
            let never_completes = Bounds::default();
            let known = |walk: &Walk| {
                let fallback = (Some(definition) == self.draft.main).then_some(&never_completes);
                let bounds = walk.functions[function].as_ref().or(fallback)?;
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

    fn walk_faults(&self, compiled: &Compiled, sites: &[Site], explainer: &Explainer) -> Vec<Diagnostic> {
        let Some(measured) = &compiled.measured else { return Vec::new() };
        let overflows =
            measured.overflows.iter().map(|it| self.cap_too_small(it, &sites[it.site.index()], explainer));
        overflows
            .chain(measured.walk.as_ref().err().map(|gave_up| self.out_of_fuel(compiled, gave_up, explainer)))
            .collect()
    }

    fn cap_too_small(&self, overflow: &Overflow, site: &Site, explainer: &Explainer) -> Diagnostic {
        let cap = match site.cap {
            Some(cap) => format!("The compiler caps this recursion at {cap}, which allows {} tests", cap + 1),
            None => "The compiler finds no cap for this recursion, and allows it one test".to_owned(),
        };
        let needed = overflow.needed.map_or("more".to_owned(), |tests| tests.to_string());
        let message = format!(
            "{cap}, but {} needs {needed}: the program aborts there with a recursion overflow. {}",
            describe_input(&overflow.input),
            explainer.cap_advice(overflow.site)
        );
        let mention = site.origin.place();
        let place =
            explainer.own_place(std::iter::once(mention).chain(site.cap_set_by.iter().rev().copied()));
        Diagnostic::error(Code::CapTooSmall, place, message).with_related(site.origin.triple, "the recursion")
    }

    fn out_of_fuel(&self, compiled: &Compiled, gave_up: &GaveUp, explainer: &Explainer) -> Diagnostic {
        let calls = compiled.definitions(&gave_up.calls);
        let mut definitions: Vec<_> = calls.iter().map(|id| &self.draft.definitions[id.index()]).collect();
        definitions.dedup();
        // The innermost calls are wherever the fuel happened to end; the user's own says most.
        let own = definitions.iter().rposition(|it| it.span.module == ModuleId::ENTRY).unwrap_or(0);
        let call = match definitions.get(own..).unwrap_or_default() {
            [] => "the program".to_owned(),
            [only] => format!("`{}`", only.name),
            [caller, callee, ..] => format!("the call of `{}` in `{}`", callee.name, caller.name),
        };
        let outlook = match self.tier {
            Tier::Quick => "The thorough analysis may still find them.",
            Tier::Thorough => "Tighter refinements, or fewer branches on the input there, make it cheaper.",
        };
        let message = format!("The bounds are unknown: the analysis ran out of fuel in {call}. {outlook}");
        Diagnostic::warning(
            Code::BoundUnknown,
            explainer.own_place(definitions.get(own).map(|it| it.span)),
            message,
        )
    }
}

impl Compiled<'_> {
    fn sites(&self) -> Vec<Site> {
        let (source, sizing) = (&self.program.source, &self.sized.sizing);
        let measured = self.measured.as_deref();
        let walk = measured.and_then(|measured| measured.walk.as_ref().ok());
        let site = |(index, &origin)| {
            let id = SiteId::new(index);
            // The caps found before sizing failed are not the program's.
            let cap = measured.and(sizing.caps[index]);
            let overflow = measured.and_then(|measured| measured.overflows.iter().find(|it| it.site == id));
            let walked = walk.map(|walk| walk.reached[index]);
            let reached = overflow.map(|it| it.needed.unwrap_or(tests_allowed(cap) + 1)).or(walked);
            let unused = cap.zip(reached).map_or(0, |(cap, reached)| u64::from(cap.saturating_sub(reached)));
            Site {
                origin,
                cap,
                reached,
                overflows: overflow.is_some(),
                may_overflow: overflow.is_some()
                    || walk.is_some_and(|walk| walk.suspects.iter().any(|it| it.site == id)),
                cap_set_by: sizing
                    .cap_set_by(id)
                    .iter()
                    .filter_map(|node| source.spans[node.index()])
                    .collect(),
                unused: Figures { steps: unused * STEPS_PER_LEVEL, cells: unused * CELLS_PER_LEVEL },
            }
        };
        source.sites.iter().enumerate().map(site).collect()
    }

    fn witness(
        &self,
        (witness, profile): &(machine::Witness, Profile),
        figure: fn(&ProfileEntry) -> u64,
    ) -> Witness {
        let entries = profile.entries.iter().filter(|entry| figure(entry) > 0);
        Witness {
            input: witness.input.clone(),
            figures: Figures { steps: witness.steps, cells: witness.peak },
            valid: witness.valid,
            profile: entries.map(|entry| (self.definitions(&entry.calls), figure(entry))).collect(),
        }
    }

    fn definitions(&self, functions: &[FunctionId]) -> Vec<DefinitionId> {
        functions.iter().map(|function| self.program.source.functions[function.index()]).collect()
    }
}

fn cost(bounds: &Bounds) -> Cost {
    Cost { steps: Estimate::from(bounds.steps.clone()), cells: Estimate::from(bounds.cells.clone()) }
}
