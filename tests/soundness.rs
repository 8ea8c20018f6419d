//! No run exceeds a bound that is shown for its program: the turn's, a call's, a formula's or a site's.

use std::path::Path;

use telomare_analysis::{Runnable, by_formula, compile};
use telomare_base::{Cancel, Verdict};
use telomare_bound::{Estimate, Factor};
use telomare_files::{Finder, source_files};
use telomare_formula::Kind;
use telomare_generate::{Application, Flavour, for_seeds, measure, program, trees};
use telomare_lower::{Draft, Modules};
use telomare_machine::{RunLimits, Turn};
use telomare_report::{Analyzer, Function, Reply, Report, Tier};
use telomare_shape::Code;
use telomare_term::Data;

#[test]
fn generated_programs_keep_within_their_bounds_on_all_small_inputs() {
    let inputs = trees(4);
    let known = for_seeds(2_000, |seed| {
        let source = program(seed, Flavour::Sizable);
        let subject = Subject::new(&Modules::from_sources(&[("generated", &source)]))?;
        for input in &inputs {
            subject.run(input);
        }
        let probe = subject.reports[0].functions.iter().find(|it| it.definition.name == "probe").unwrap();
        Some((probe.general.as_ref().unwrap().steps.known().is_some(), subject.has_bounds()))
    });
    let compiled: Vec<(bool, bool)> = known.iter().flatten().copied().collect();
    let (all, formulas) = (known.len(), compiled.iter().filter(|(has_formula, _)| *has_formula).count());
    let bounded = compiled.iter().filter(|(_, has_bounds)| *has_bounds).count();
    println!("{} of {all} programs compile; {bounded} have bounds, and {formulas} a formula", compiled.len());
    // No run exceeds an unknown bound, so the test means little unless nearly all are known.
    assert!(compiled.len() * 100 >= all * 80);
    assert!(bounded * 100 >= compiled.len() * 99 && formulas * 100 >= compiled.len() * 99);
}

#[test]
fn no_turn_exceeds_the_caps_and_bounds_that_its_formula_gives() {
    let (small_inputs, cancel) = (trees(3), &Cancel::default());
    let bounded = for_seeds(1_000, |seed| {
        let (application, mut random) = (Application::new(seed), fastrand::Rng::with_seed(seed));
        let is_wild = seed % 3 == 0;
        let source = if is_wild { program(seed, Flavour::Sizable) } else { application.source.clone() };
        let draft = Draft::new(&Modules::from_sources(&[("generated", &source)]), cancel).unwrap();
        let lowered = draft.program.as_ref().unwrap();
        let code = Code::new(&lowered.core, &vec![1; lowered.source.functions.len()]);
        let Some((caps, found)) = by_formula(&draft, &code, None, cancel).unwrap() else { return false };
        let runnable = Runnable::without_names(&lowered.core, &caps);
        let mut inputs = small_inputs.clone();
        inputs.extend((0..24).map(|_| application.input(&mut random)));
        for input in inputs {
            let Ok(turn) = runnable.turn(&input, RunLimits::BRIEF, cancel) else { continue };
            let most_cells = found.any.cells.unwrap() + u64::from(1 + found.any.input_copies) * input.size();
            let holds = !turn.overflowed
                && turn.steps <= found.any.steps.unwrap() + input.size()
                && turn.peak <= most_cells
                && turn.reached.iter().zip(&found.reached).all(|(ran, most)| ran <= most);
            assert!(holds, "seed {seed}, input {input}: {turn:?} is over {found:?}\n{source}");
        }
        true
    });
    let count = bounded.iter().filter(|&&it| it).count();
    println!("{count} of {} programs have bounds", bounded.len());
    assert!(count * 100 >= bounded.len() * 50);
}

#[test]
fn a_refinement_that_two_closures_share_limits_neither_formula() {
    let source = "\
        upTo = \\limit n -> if limit (\\x -> left x) n then (1, \"no\") else 0\n\
        copy = \\n -> { \\m -> m, \\recur m -> (recur (left m), 0), \\m -> 0 } n\n\
        stage = \\ok next input -> let n : ok = left input in (copy n, next (right input))\n\
        main = MAIN\n";
    let caps_with = |main| {
        let modules = Modules::from_sources(&[("shared", &source.replace("MAIN", main))]);
        let draft = Draft::new(&modules, &Cancel::default()).unwrap();
        let lowered = draft.program.as_ref().unwrap();
        let code = Code::new(&lowered.core, &vec![1; lowered.source.functions.len()]);
        by_formula(&draft, &code, None, &Cancel::default()).unwrap().map(|(caps, _)| caps)
    };
    assert_eq!(caps_with("\\input -> let n : upTo $9 = left input in (copy n, 0)"), Some(vec![Some(9)]));
    assert_eq!(caps_with("stage (upTo $2) (stage (upTo $9) (\\rest -> 0))"), None);
}

#[test]
fn the_corpus_keeps_within_its_bounds_in_random_conversations() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let load = |path: std::path::PathBuf| Finder::default().load_file(&path).unwrap();
    let subjects: Vec<Subject> = source_files(&corpus).filter_map(|path| Subject::new(&load(path))).collect();
    assert!(subjects.len() >= 20);
    for subject in subjects {
        let program = subject.reports[1].program.as_ref().unwrap();
        assert!(subject.has_bounds(), "{:?} has no bound", subject.reports[1].modules.entry());
        let witnesses = [&program.largest, &program.slowest].map(|witness| witness.as_ref().unwrap());
        for witness in witnesses {
            let turn = subject.run_in_session(&witness.input);
            assert_eq!((turn.steps, turn.peak), (witness.figures.steps, witness.figures.cells));
        }
        // The slowest line shows how long a valid one is.
        let length = witnesses[1].input.as_pair().map_or(1, |(line, _)| line.elements().len());
        let mut random = fastrand::Rng::with_seed(0);
        let mut input = Data::number(0);
        for _ in 0..150 {
            let state = Reply::to(&subject.run_in_session(&input).outcome).state;
            input =
                state.map_or(Data::number(0), |state| Data::pair(&random_line(&mut random, length), &state));
        }
        trees(3).iter().for_each(|odd| drop(subject.run(odd)));
    }
}

fn random_line(random: &mut fastrand::Rng, usual_length: usize) -> Data {
    let alphabet = *random.choice(&["0123456789", "1234", "0123456789+-*", "abcmpqstxyz() é"]).unwrap();
    let length = if random.bool() { usual_length } else { random.usize(0..=usual_length + 1) };
    let alphabet: Vec<char> = alphabet.chars().collect();
    Data::string(&(0..length).map(|_| *random.choice(&alphabet).unwrap()).collect::<String>())
}

/// A program that compiles, with the report of each tier.
struct Subject {
    runnable: Runnable,
    reports: [Report; 2],
}

impl Subject {
    fn new(modules: &Modules) -> Option<Self> {
        let (analyzer, cancel) = (Analyzer::default(), &Cancel::default());
        let reports =
            [Tier::Quick, Tier::Thorough].map(|tier| analyzer.analyze(modules, tier, cancel).unwrap());
        let runnable = Runnable::new(&compile(modules, None, cancel).unwrap());
        assert_eq!(runnable.is_some(), reports[0].verdict == Verdict::Ok && reports[0].program.is_some());
        Some(Self { runnable: runnable?, reports })
    }

    /// Whether both tiers bound the turn, every function that it calls, and every site's depth.
    fn has_bounds(&self) -> bool {
        self.reports.iter().all(|report| {
            let calls = report.functions.iter().filter_map(|function| Some(&function.called.as_ref()?.cost));
            let mut costs = calls.chain(report.program.iter().map(|program| &program.any));
            costs.all(|cost| cost.steps.known().and(cost.cells.known()).is_some())
                && report.sites.iter().all(|site| site.reached.is_some())
        })
    }

    /// For an input that a session reaches.
    fn run_in_session(&self, input: &Data) -> Turn {
        let turn = self.run(input);
        let (line, state) =
            input.as_pair().map_or((Data::number(0), 0), |(line, state)| (line, state.size()));
        for report in &self.reports {
            let (run, session) =
                (Run { report, input, turn: &turn }, &report.program.as_ref().unwrap().session);
            run.hold("a session's steps", turn.steps, &session.cost.steps, &[("line", &line)]);
            run.hold("a session's peak", turn.peak, &session.cost.cells, &[("line", &line)]);
            assert!(session.state_cells.is_none_or(|most| state <= most), "the state of {input}");
            let plain = session.on_valid_lines.filter(|_| turn.valid);
            assert!(
                plain.is_none_or(|most| turn.steps <= most.steps && turn.peak <= most.cells),
                "on {input}"
            );
        }
        turn
    }

    fn run(&self, input: &Data) -> Turn {
        let turn = self.runnable.turn(input, RunLimits::BRIEF, &Cancel::default()).unwrap();
        for report in &self.reports {
            let run = Run { report, input, turn: &turn };
            run.hold_program();
            for (definition, record) in self.runnable.functions.iter().zip(&turn.functions) {
                let function =
                    report.functions.iter().find(|it| it.definition.span == definition.span).unwrap();
                if record.calls > 0 {
                    run.hold_function(
                        function,
                        record.worst.steps,
                        record.worst.cells,
                        record.worst.iterations,
                    );
                }
            }
        }
        turn
    }
}

struct Run<'a> {
    report: &'a Report,
    input: &'a Data,
    turn: &'a Turn,
}

impl Run<'_> {
    fn hold_program(&self) {
        let program = self.report.program.as_ref().unwrap();
        for cost in [Some(&program.any), self.turn.valid.then_some(&program.valid)].into_iter().flatten() {
            self.hold("the turn's steps", self.turn.steps, &cost.steps, &[("input", self.input)]);
            self.hold("the peak", self.turn.peak, &cost.cells, &[("input", self.input)]);
        }
        for (site, &ran) in self.report.sites.iter().zip(&self.turn.reached) {
            let reached =
                site.reached.map_or(Estimate::unknown("no walk"), |it| Estimate::constant(it.into()));
            self.hold("a site's depth", ran.into(), &reached, &[]);
        }
    }

    fn hold_function(&self, function: &Function, steps: u64, cells: u64, iterations: u32) {
        let name = &function.definition.name;
        let called =
            function.called.as_ref().unwrap_or_else(|| panic!("`{name}` ran, but has no `called` bound"));
        self.hold(name, steps, &called.cost.steps, &[("input", self.input)]);
        self.hold(name, cells, &called.cost.cells, &[("input", self.input)]);
        assert!(called.cost.steps.known().is_none() || iterations <= called.iterations.unwrap_or(0));

        // A formula speaks of calls on data that fit their caps. Only the arguments of `probe` are known here.
        let takes_data = function.signature.parameters.iter().all(|parameter| parameter.kind == Kind::Data);
        let premises_hold = takes_data && self.turn.valid && !self.turn.overflowed;
        let Some(formula) = function.general.as_ref().filter(|_| premises_hold) else { return };
        let (left, right) = self.input.as_pair().unwrap_or((Data::number(0), Data::number(0)));
        let parameters = function.signature.parameters.iter().map(|parameter| &*parameter.name);
        let arguments: Vec<_> = parameters.zip([&left, &right]).filter(|_| name == "probe").collect();
        for (measured, estimate) in [(steps, &formula.steps), (cells, &formula.cells)] {
            if name == "probe" || estimate.known().is_some_and(|bound| bound.as_constant().is_some()) {
                self.hold(&format!("the formula of {name}"), measured, estimate, &arguments);
            }
        }
    }

    fn hold(&self, what: &str, measured: u64, estimate: &Estimate, arguments: &[(&str, &Data)]) {
        let size = |factor: &Factor| {
            let (_, value) = arguments.iter().find(|(name, _)| **name == *factor.of).unwrap();
            measure(value, &factor.path, &factor.measure)
        };
        let (input, source) = (self.input, self.report.modules.entry().text());
        let holds = estimate.evaluate(size).is_none_or(|bound| measured <= bound);
        assert!(holds, "{what}: {measured} is over {estimate} on {input} ({:?})\n{source}", self.report.tier);
    }
}
