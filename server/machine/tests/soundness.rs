//! No run exceeds what the walk says, whatever the term, the caps, the arities or the widening.

use telomare_base::Cancel;
use telomare_bound::Bound;
use telomare_generate::{Flavour, for_seeds, program, trees};
use telomare_lower::{Draft, Modules};
use telomare_machine::{Effort, Executable, Meter, Outcome, RunLimits, Turn, Walk, walk};
use telomare_term::Data;

#[test]
fn no_run_of_a_generated_term_exceeds_its_bounds() {
    let inputs = trees(4);
    let cancel = &Cancel::default();
    let walked = for_seeds(3_000, |seed| {
        let source = program(seed, Flavour::Wild);
        let draft = Draft::new(&Modules::from_sources(&[("wild", &source)]), cancel).unwrap();
        let core = draft.program.unwrap_or_else(|| panic!("it does not lower:\n{source}")).core;
        // The machine must be right for any caps and arities, so these are not the real ones.
        let mut random = fastrand::Rng::with_seed(seed);
        let caps: Vec<_> = (0..core.site_count).map(|_| random.u32(0..6).checked_sub(1)).collect();
        let arities: Vec<_> = (0..core.function_count).map(|_| random.u32(0..3)).collect();
        let program = &Executable::new(&core, &caps, &arities);

        let efforts = [Effort::USUAL, Effort::USUAL.with_guard_allowance(random.u32(0..6))];
        let walks: Vec<Walk> =
            efforts.iter().filter_map(|&it| walk(program, it, cancel).unwrap().ok()).collect();
        for input in inputs.iter().filter(|_| !walks.is_empty()) {
            let turn = Meter { program, limits: RunLimits::BRIEF, cancel }.turn(input).unwrap();
            if let Some(excess) = walks.iter().find_map(|walk| excess(walk, input, &turn)) {
                panic!("seed {seed}, caps {caps:?}, arities {arities:?}, input {input}: {excess}\n{source}");
            }
        }
        walks.len() == efforts.len()
    });
    assert!(walked.iter().filter(|&&both| both).count() * 100 >= walked.len() * 99);
}

fn excess(walk: &Walk, input: &Data, turn: &Turn) -> Option<String> {
    let over = |what: &str, measured: u64, bound: &Bound| {
        (Some(measured) > bound.evaluate(|_| input.size()))
            .then(|| format!("{what}: {measured} is over {bound}"))
    };
    let mut excesses =
        vec![over("steps", turn.steps, &walk.any.steps), over("peak", turn.peak, &walk.any.cells)];
    if turn.valid {
        let Some(valid) = &walk.valid else { return Some("no input was to be valid".to_owned()) };
        excesses.extend([
            over("valid steps", turn.steps, &valid.steps),
            over("valid peak", turn.peak, &valid.cells),
        ]);
        excesses
            .push(walk.valid_input_size.and_then(|most| over("input", input.size(), &Bound::constant(most))));
    }
    if matches!(turn.outcome, Outcome::Overflow(site) if walk.suspects.iter().all(|it| it.site != site)) {
        return Some("an overflow was not suspected".to_owned());
    }
    for (record, bounds) in turn.functions.iter().zip(&walk.functions).filter(|(record, _)| record.calls > 0)
    {
        let Some(bounds) = bounds else { return Some("a function was never to be called".to_owned()) };
        excesses
            .push((record.worst.overflows && !bounds.may_overflow).then(|| "a call overflowed".to_owned()));
        excesses.push(over("call steps", record.worst.steps, &bounds.steps));
        excesses.push(over("call cells", record.worst.cells, &bounds.cells));
        excesses.push(over(
            "iterations",
            record.worst.iterations.into(),
            &Bound::constant(bounds.iterations.into()),
        ));
    }
    for (&ran, &reached) in turn.reached.iter().zip(&walk.reached) {
        excesses.push(over("depth", ran.into(), &Bound::constant(reached.into())));
    }
    excesses.into_iter().flatten().next()
}
