//! Random Telomare programs and inputs for property tests.

mod application;
mod program;

use std::ops::Range;

pub use application::Application;
pub use program::{Flavour, program};
use telomare_bound::{Measure, PathStep};
use telomare_term::Data;

/// Every tree with at most `depth` pairs on a path: 26 for 3, and 677 for 4.
pub fn trees(depth: u32) -> Vec<Data> {
    let mut trees = vec![Data::number(0)];
    for _ in 0..depth {
        let pairs = trees.iter().flat_map(|left| trees.iter().map(move |right| Data::pair(left, right)));
        trees = std::iter::once(Data::number(0)).chain(pairs).collect();
    }
    trees
}

/// What a factor of a bound comes to for one value.
pub fn measure(value: &Data, path: &[PathStep], unit: &Measure) -> u64 {
    let (left, right) = value.as_pair().unwrap_or((Data::number(0), Data::number(0)));
    let below = || {
        unit.follows().into_iter().flat_map(|follows| follows.iter()).map(|link| measure(value, link, unit))
    };
    match (path, unit) {
        ([PathStep::Left, rest @ ..], _) => measure(&left, rest, unit),
        ([PathStep::Right, rest @ ..], _) => measure(&right, rest, unit),
        ([_, rest @ ..], _) => {
            value.elements().iter().map(|element| measure(element, rest, unit)).max().unwrap_or(0)
        }
        ([], Measure::Size) => value.size(),
        ([], Measure::Length) => value.elements().len() as u64,
        ([], Measure::Value) => value.as_number().unwrap_or_else(|| 1 + measure(&left, path, unit)),
        ([], Measure::Steps | Measure::Cells | Measure::Result) => panic!("{unit:?} is no measure of data"),
        ([], Measure::Zero) => u64::from(value.as_pair().is_none()),
        ([], _) if value.as_pair().is_none() => 0,
        ([], Measure::Nodes(_)) => 1 + below().sum::<u64>(),
        ([], Measure::Depth(_)) => 1 + below().max().unwrap_or(0),
        ([], Measure::Total(_, each)) => measure(value, &each.path, &each.measure) + below().sum::<u64>(),
        ([], Measure::Largest(_, each)) => below().fold(measure(value, &each.path, &each.measure), u64::max),
    }
}

/// Tries seeds from zero on two threads, and gives what each try found. The environment variable
/// `TELOMARE_PROGRAMS` replaces the usual count, for a longer run.
pub fn for_seeds<T: Send>(usual: u64, try_seed: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let count = std::env::var("TELOMARE_PROGRAMS").map_or(usual, |count| count.parse().expect("a number"));
    let try_all = |seeds: Range<u64>| seeds.map(&try_seed).collect::<Vec<T>>();
    std::thread::scope(|scope| {
        let second_half = scope.spawn(|| try_all(count / 2..count));
        let mut found = try_all(0..count / 2);
        found.extend(second_half.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        found
    })
}
