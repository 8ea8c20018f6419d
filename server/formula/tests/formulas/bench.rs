//! Calls each definition of a file on the meter, and holds what it measures against the formula.

use std::cell::Cell;

use fastrand::Rng;
use telomare_base::Cancel;
use telomare_bound::{Estimate, Factor, Measure};
use telomare_formula::{Caps, Formula, Kind, ValueSize};
use telomare_lower::Modules;
use telomare_machine::{Executable, Meter, Outcome, RunLimits, Turn, Usage};
use telomare_term::core::Program;
use telomare_term::{Data, DefinitionId};

use crate::{File, describe};

/// Stand-ins for function arguments, by their number of arguments. Each keeps `GIVEN_RESULT` new cells,
/// and all its arguments.
const GIVEN: &str = "
given1 = \\a -> let spent = [1, 2] in (a, 1)
given2 = \\a b -> let spent = [1, 2] in (((a, b), a), 0)
";
const GIVEN_RESULT: u64 = 4;

/// A call that its formula allows more steps than this is not run.
const LONGEST_RUN: u64 = 300_000;
/// Enough for the loops that a file's values run.
const AMPLE_CAP: u32 = 130;

/// A file with a `main` that calls whichever top-level definition its input names.
pub struct Bench {
    file: File,
    source: String,
    /// The definitions that `main` can call, each with the numeral that it gets for a Church parameter.
    pub targets: Vec<(DefinitionId, u64)>,
    /// A turn that calls no target, and so only evaluates the file's values.
    idle: Option<Turn>,
    longest_run: u64,
    pub calls_checked: Cell<usize>,
}

/// One call at the least caps: its bounds, and what it took.
pub struct Trial {
    pub steps: u64,
    pub cells: u64,
    pub measured: Usage,
}

impl Bench {
    /// The entry must have no `main`.
    pub fn new(library: &Modules, mut numeral: impl FnMut() -> u64) -> Self {
        let plain = File::new(library);
        let mut source = format!("{}\n{GIVEN}\nmain = \\input -> ", library.entry().text());
        let (mut chosen, mut endings) = (Vec::new(), String::new());
        for (id, definition) in plain.own_definitions().filter(|(_, definition)| definition.parent.is_none())
        {
            let (formula, count) = (plain.formulas.formula(id, None), numeral());
            if let Some(arguments) =
                argument_texts(&plain, id, &formula, count).filter(|_| formula.steps.known().is_some())
            {
                source += &format!("if ${} left (left input) then (", chosen.len());
                endings = format!(") else {} {arguments}{endings}", definition.name);
                chosen.push((definition.name.clone(), count));
            }
        }
        source += &format!("0{endings}\n");
        let file = File::new(&library.with_entry_text(&*source));
        let targets = chosen.iter().map(|(name, count)| (find(&file, name), *count)).collect();
        let mut bench =
            Self { file, source, targets, idle: None, longest_run: LONGEST_RUN, calls_checked: Cell::new(0) };
        bench.idle = bench.run(chosen.len(), &[], &vec![AMPLE_CAP; bench.program().source.sites.len()]);
        bench
    }

    /// For a few calls, which may then be far longer.
    pub fn patient(self) -> Self {
        Self { longest_run: 100 * LONGEST_RUN, ..self }
    }

    pub fn name(&self, target: usize) -> &str {
        &self.file.draft.definitions[self.targets[target].0.index()].name
    }

    pub fn parameter_count(&self, target: usize) -> usize {
        self.file.arities.get(self.targets[target].0).parameters as usize
    }

    /// Checks one call at the least caps and at larger ones, unless it would take too long.
    pub fn check(&self, target: usize, arguments: &[Data], random: &mut Rng) -> Option<Trial> {
        let id = self.targets[target].0;
        // The meter gives only the worst call, so the values must make none of their own.
        let idle = self.idle.as_ref().filter(|idle| self.usage(idle, id) == Usage::default())?;
        let runs_alone = idle.reached.iter().all(|tests| *tests == 0);
        let least = self.file.formulas.formula(id, None);
        let figure = |estimate: &Estimate, turn: Option<&Turn>| {
            estimate.evaluate(|it| self.size(target, arguments, turn, it))
        };
        let context = || {
            let arguments: Vec<String> = arguments.iter().map(Data::to_string).collect();
            format!("`{}` on {arguments:?} in\n{}", self.name(target), self.source)
        };
        figure(&least.steps, None).filter(|steps| *steps < self.longest_run)?;
        let iterations = figure(&least.iterations, None).filter(|levels| *levels < LONGEST_RUN)? as u32;
        let ample = if runs_alone { iterations } else { iterations.max(AMPLE_CAP) };
        let turn = self.run(target, arguments, &vec![ample; self.program().source.sites.len()])?;
        let depth = turn.reached.iter().copied().max().unwrap_or(0);
        assert!(
            !runs_alone || depth <= iterations,
            "{depth} tests, over {}: {}",
            least.iterations,
            context()
        );
        if depth > ample {
            return None;
        }
        if let Outcome::Data(result) = &turn.outcome {
            let size = match &least.value {
                ValueSize::Small(cells) | ValueSize::Large(cells) => Some(*cells),
                ValueSize::Growing(bound) => figure(&bound.clone().into(), Some(&turn)),
                ValueSize::Unknown => None,
            };
            assert!(
                size.is_none_or(|size| result.size() <= size),
                "{result} is over {}: {}",
                describe(&least.value),
                context()
            );
        }

        let within = |formula: &Formula, turn: &Turn, id: DefinitionId| {
            let measured = self.usage(turn, id);
            let (steps, cells) = (figure(&formula.steps, Some(turn))?, figure(&formula.cells, Some(turn))?);
            let name = &self.file.draft.definitions[id.index()].name;
            assert!(
                measured.steps <= steps,
                "`{name}` takes {measured:?}, over {} = {steps} steps: {}",
                formula.steps,
                context()
            );
            assert!(
                measured.cells <= cells,
                "`{name}` takes {measured:?}, over {} = {cells} cells: {}",
                formula.cells,
                context()
            );
            Some(Trial { steps, cells, measured })
        };
        let larger: Vec<u32> = turn.reached.iter().map(|tests| tests + random.u32(..20)).collect();
        let in_program = self.run(target, arguments, &larger)?;
        let sites = &self.program().source.sites;
        let caps: Vec<_> = sites.iter().copied().zip(larger.into_iter().map(Some)).collect();
        for (&other, record) in self.program().source.functions.iter().zip(&in_program.functions) {
            if record.calls > 0 && Some(other) != self.file.draft.main {
                let formula = self.file.formulas.formula(other, Some(&caps));
                assert_ne!(formula.caps, Caps::Least, "{}", context());
                // The arguments of inner calls are not known, so only constant formulas can be checked.
                let is_constant =
                    |estimate: &Estimate| estimate.known().is_some_and(|it| it.as_constant().is_some());
                if other == id || is_constant(&formula.steps) && is_constant(&formula.cells) {
                    within(&formula, &in_program, other);
                }
            }
        }
        self.calls_checked.set(self.calls_checked.get() + 1);
        within(&least, &self.run(target, arguments, &turn.reached).filter(|_| runs_alone)?, id)
    }

    fn program(&self) -> &Program {
        self.file.draft.program.as_ref().unwrap_or_else(|| panic!("this does not lower:\n{}", self.source))
    }

    fn run(&self, target: usize, arguments: &[Data], caps: &[u32]) -> Option<Turn> {
        let Program { core, source } = self.program();
        let arities: Vec<u32> =
            source.functions.iter().map(|id| self.file.arities.get(*id).total()).collect();
        let program = Executable::new(core, &Vec::from_iter(caps.iter().copied().map(Some)), &arities);
        let input = Data::list([Data::number(target as u64)].into_iter().chain(arguments.iter().cloned()));
        let limits = RunLimits { steps: 30 * self.longest_run, ..RunLimits::BRIEF };
        Meter { program: &program, limits, cancel: &Cancel::default() }.turn(&input).ok()
    }

    fn usage(&self, turn: &Turn, id: DefinitionId) -> Usage {
        let function = self.program().source.functions.iter().position(|other| *other == id);
        function.map(|function| turn.functions[function].worst).unwrap_or_default()
    }

    /// Before there is a turn to read them from, a function's measures are only guessed.
    fn size(&self, target: usize, arguments: &[Data], turn: Option<&Turn>, factor: &Factor) -> u64 {
        let (id, numeral) = self.targets[target];
        let parameters = self.file.formulas.signature(id).parameters;
        let index = parameters.iter().position(|parameter| parameter.name == factor.of).unwrap();
        let given = |turn| ["given1", "given2"].map(|name| self.usage(turn, find(&self.file, name)));
        let call = || turn.map(given).map_or_else(Usage::default, |[unary, binary]| unary.max(binary));
        match (parameters[index].kind, &factor.measure) {
            (Kind::Church, _) => numeral,
            (Kind::Function, Measure::Steps) => call().steps,
            (Kind::Function, Measure::Cells) => call().cells,
            (Kind::Function, _) => GIVEN_RESULT.min(call().cells),
            (Kind::Data, measure) => telomare_generate::measure(&arguments[index], &factor.path, measure),
        }
    }
}

fn argument_texts(file: &File, id: DefinitionId, formula: &Formula, numeral: u64) -> Option<String> {
    let parameters = file.formulas.signature(id).parameters;
    let texts = parameters.iter().enumerate().map(|(index, parameter)| match parameter.kind {
        Kind::Data => Some(format!("(left (${index} right (right input)))")),
        Kind::Church => Some(format!("${numeral}")),
        Kind::Function => {
            let takes = |count: &u8| {
                formula
                    .premises
                    .iter()
                    .any(|it| it.starts_with(&format!("`{}` takes {count} ", parameter.name)))
            };
            (1..=2).find(takes).map(|count| format!("given{count}"))
        }
    });
    Some(texts.collect::<Option<Vec<_>>>()?.join(" "))
}

fn find(file: &File, name: &str) -> DefinitionId {
    file.own_definitions().find(|(_, definition)| definition.name == name).unwrap().0
}
