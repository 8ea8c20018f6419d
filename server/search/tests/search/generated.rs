//! Whatever the program and the caps, each finding replays.

use telomare_generate::{Flavour, for_seeds, program};
use telomare_machine::Outcome;
use telomare_search::Goals;

use crate::App;

#[test]
fn every_finding_on_a_generated_program_replays() {
    let found = for_seeds(200, |seed| {
        let source = program(seed, if seed % 2 == 0 { Flavour::Sizable } else { Flavour::Wild });
        let app = App::of(&[("app", &source)]).with_caps_of(seed as u32 % 5);
        let goals = Goals { refusal: true, growth: true, witnesses: true, ..app.every_site() };
        let findings = app.search_for(&goals, 10_000_000);
        for overflow in findings.overflows.iter().chain(&findings.masked) {
            assert_eq!(app.replay(&overflow.lines).outcome, Outcome::Overflow(overflow.site), "{source}");
        }
        for witness in findings.slowest.iter().chain(&findings.largest) {
            let turn = app.replay(&witness.lines);
            assert_eq!((turn.steps, turn.peak), (witness.steps, witness.peak), "{source}");
        }
        let uncapped = App { caps: None, ..app };
        for overflow in findings.overflows.iter().filter(|overflow| overflow.needed.is_some()) {
            let turn = uncapped.replay(&overflow.lines);
            assert!(matches!(turn.outcome, Outcome::Data(_)), "{source}");
            assert_eq!(Some(turn.reached[overflow.site.index()]), overflow.needed, "{source}");
        }
        if let Some(refusal) = &findings.refusal {
            assert_eq!(uncapped.replay(&refusal.lines).aborted_by, Some(refusal.check), "{source}");
        }
        [!findings.overflows.is_empty(), findings.refusal.is_some(), findings.slowest.is_some()]
    });
    assert!((0..3).all(|kind| found.iter().any(|found| found[kind])), "some kind of finding is not tested");
}
