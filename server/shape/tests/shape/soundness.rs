//! No run exceeds what a walk says, whatever the program, the caps or the precision.

use fastrand::Rng;
use telomare_base::Cancel;
use telomare_generate::{Application, Flavour, for_seeds, program, trees};
use telomare_machine::{Executable, Outcome, Turn};
use telomare_shape::{Findings, Precision, SafeCaps, Usage, safe_caps, walk_closely, walk_with};
use telomare_term::{Data, turn};

use crate::{Program, run};

const PRECISIONS: [Precision; 6] = [
    Precision::PLAIN,
    Precision::TOTALS,
    Precision::SMALL_NUMBERS,
    Precision::CHARACTERS,
    Precision::ARITHMETIC,
    Precision::blurred_after(2),
];
const FUEL: u64 = 40_000;

#[test]
fn no_run_of_a_wild_term_exceeds_its_bounds() {
    let inputs = trees(4);
    let walked = for_seeds(2_000, |seed| {
        let source = program(seed, if seed % 4 == 0 { Flavour::Sizable } else { Flavour::Wild });
        let mut random = Rng::with_seed(seed);
        let mut program = Program::new(&source);
        // The walk must be right for any arities, so these are not the real ones.
        program.arities.fill_with(|| random.u32(0..3));
        let caps: Vec<_> = (0..program.core.site_count).map(|_| random.u32(0..6).checked_sub(1)).collect();
        let (walks, executable) = (walks(&program, &caps, &PRECISIONS), program.with_caps(&caps));
        for input in inputs
            .iter()
            .filter(|_| !walks.is_empty())
            .skip(random.usize(0..7))
            .step_by(7)
            .chain(&inputs[..5])
        {
            let turn = run(&executable, input).unwrap();
            assert_none(walks.iter().find_map(|walk| excess(walk, input, &turn)), seed, input, &source);
        }
        walks.len() == PRECISIONS.len()
    });
    // The rest take closures apart.
    assert_most(&walked, 80);
}

#[test]
fn no_turn_of_an_application_exceeds_its_bounds_and_safe_caps_change_no_result() {
    let walked = for_seeds(2_000, |seed| {
        let application = Application::new(seed);
        let (program, mut random) = (Program::new(&application.source), Rng::with_seed(seed));
        // The few that take a second to walk would be most of the test's time.
        if walks(&program, &vec![Some(1000); program.core.site_count], &[Precision::PLAIN]).is_empty() {
            return false;
        }
        let SafeCaps::Found { caps, findings, .. } =
            safe_caps(&program.code(), &Cancel::default(), || Ok(None)).unwrap()
        else {
            return false;
        };
        let mut safe = walks(&program, &caps, &[*random.choice(&PRECISIONS).unwrap()]);
        safe.extend(
            (seed % 8 == 0)
                .then(|| walk_closely(&program.code(), &caps, &Cancel::default()).unwrap().ok())
                .flatten(),
        );
        safe.push(*findings);
        let uncapped = Executable::uncapped(&program.core, &[]);
        let mut is_checked = false;
        for (input, turn, is_reached) in turns(&application, &program.with_caps(&caps), &mut random) {
            assert_none(
                safe.iter().find_map(|it| fault(it, &input, &turn, is_reached)),
                seed,
                &input,
                &application.source,
            );
            let is_proved = safe[safe.len() - 1].suspects.is_empty();
            let differs =
                is_proved && run(&uncapped, &input).is_some_and(|free| free.outcome != turn.outcome);
            assert_none(
                differs.then(|| "safe caps change the result".to_owned()),
                seed,
                &input,
                &application.source,
            );
            is_checked |= is_proved;
        }

        // Caps that are too small cut recursions short at every level in turn.
        let small: Vec<_> = caps
            .iter()
            .map(|cap| cap.map(|cap| if random.bool() { cap } else { random.u32(0..=cap) }))
            .collect();
        let cut = walks(&program, &small, &[*random.choice(&PRECISIONS).unwrap()]);
        for (input, turn, is_reached) in turns(&application, &program.with_caps(&small), &mut random) {
            assert_none(
                cut.iter().find_map(|it| fault(it, &input, &turn, is_reached)),
                seed,
                &input,
                &application.source,
            );
        }
        is_checked
    });
    assert_most(&walked, 85);
}

fn walks(program: &Program, caps: &[Option<u32>], precisions: &[Precision]) -> Vec<Findings> {
    let code = program.code();
    let walk = |&precision| walk_with(&code, caps, precision, FUEL, &Cancel::default()).unwrap().ok();
    precisions.iter().filter_map(walk).collect()
}

/// Turns on made-up inputs, and those of a few sessions, which are marked.
fn turns(application: &Application, program: &Executable, random: &mut Rng) -> Vec<(Data, Turn, bool)> {
    let inputs = (0..12).map(|_| application.input(random));
    let mut turns: Vec<_> =
        inputs.filter_map(|input| run(program, &input).map(|turn| (input, turn, false))).collect();
    let mut input = turn::opening_input();
    for _ in 0..12 {
        let Some(turn) = run(program, &input) else { break };
        let state = match &turn.outcome {
            Outcome::Data(result) => turn::display_and_state(result).and_then(|(_, state)| state),
            _ => None,
        };
        let next =
            state.map_or_else(turn::opening_input, |state| Data::pair(&application.line(random), &state));
        turns.push((std::mem::replace(&mut input, next), turn, true));
    }
    turns
}

fn fault(walk: &Findings, input: &Data, turn: &Turn, is_reached: bool) -> Option<String> {
    excess(walk, input, turn).or_else(|| session_excess(walk, input, turn).filter(|_| is_reached))
}

fn excess(walk: &Findings, input: &Data, turn: &Turn) -> Option<String> {
    let size = input.size();
    let mut excesses = vec![whole_turn("any", walk.any, size, turn)];
    if turn.valid {
        let Some(valid) = walk.valid else { return Some("no input was to be valid".to_owned()) };
        excesses.extend([whole_turn("valid", valid, size, turn), over("input", size, walk.valid_input_size)]);
    }
    if matches!(turn.outcome, Outcome::Overflow(site) if !walk.suspects.contains(&site)) {
        return Some("an overflow was not suspected".to_owned());
    }
    if matches!(turn.outcome, Outcome::Overflow(site) if turn.valid && !walk.valid_suspects.contains(&site)) {
        return Some("an overflow on valid input was not suspected".to_owned());
    }
    for (record, usage) in turn.functions.iter().zip(&walk.functions).filter(|(record, _)| record.calls > 0) {
        let Some(usage) = usage else { return Some("a function was never to be called".to_owned()) };
        excesses.extend([
            (record.worst.overflows && !usage.may_overflow).then(|| "a call overflowed".to_owned()),
            over("call steps", record.worst.steps, usage.steps),
            over("call cells", record.worst.cells, cells(*usage, size)),
            over("iterations", record.worst.iterations.into(), Some(usage.iterations.into())),
        ]);
    }
    let depths = turn.reached.iter().zip(&walk.reached);
    excesses.extend(depths.map(|(&ran, &reached)| over("depth", ran.into(), Some(reached.into()))));
    excesses.into_iter().flatten().next()
}

fn session_excess(walk: &Findings, input: &Data, turn: &Turn) -> Option<String> {
    let session = &walk.session;
    let parts = turn::line_and_state(input);
    let line = parts.as_ref().map_or(1, |(line, _)| line.size());
    let is_suspected = |site| session.suspects.as_ref().is_none_or(|suspects| suspects.contains(site));
    let is_refused =
        parts.is_some() && turn.outcome == Outcome::Aborted(Data::pair(&Data::number(1), &Data::string("s")));
    [
        session.turn.and_then(|usage| whole_turn("session", usage, line, turn)),
        session
            .valid_turn
            .filter(|_| turn.valid)
            .and_then(|usage| whole_turn("valid session", usage, line, turn)),
        over("line", line, session.valid_line_cells).filter(|_| turn.valid),
        parts.and_then(|(_, state)| over("state", state.size(), session.state_cells)),
        matches!(&turn.outcome, Outcome::Overflow(site) if !is_suspected(site))
            .then(|| "a session overflowed".to_owned()),
        (is_refused && session.is_accepted).then(|| "a proved state was refused".to_owned()),
    ]
    .into_iter()
    .flatten()
    .next()
}

fn whole_turn(what: &str, usage: Usage, size: u64, turn: &Turn) -> Option<String> {
    let steps = over(&format!("{what} steps"), turn.steps - size, usage.steps);
    steps.or_else(|| over(&format!("{what} peak"), turn.peak - size, cells(usage, size)))
}

fn cells(usage: Usage, size: u64) -> Option<u64> {
    usage.cells.map(|cells| cells + u64::from(usage.input_copies) * size)
}

fn over(what: &str, measured: u64, bound: Option<u64>) -> Option<String> {
    bound.filter(|&bound| measured > bound).map(|bound| format!("{what}: {measured} is over {bound}"))
}

fn assert_none(fault: Option<String>, seed: u64, input: &Data, source: &str) {
    if let Some(fault) = fault {
        panic!("seed {seed}, input {input}: {fault}\n{source}");
    }
}

fn assert_most(tries: &[bool], percent: usize) {
    let successes = tries.iter().filter(|&&it| it).count();
    assert!(successes * 100 >= tries.len() * percent, "only {successes} of {}", tries.len());
}
