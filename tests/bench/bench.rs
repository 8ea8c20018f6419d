//! `cargo bench --bench bench [-- FILE.tel…]` times each stage, the command line and the protocol, on small and
//! large programs and on any files that it is given. Figures are medians, in milliseconds.

mod protocol;
mod stages;
mod subjects;
#[allow(dead_code, reason = "the protocol tests use the rest")]
#[path = "../support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use subjects::Subject;

/// One column of the table: each measurement's name and figure.
type Column = Vec<(&'static str, f64)>;
type Measure = fn(&Subject) -> Column;

fn main() {
    let given = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let subjects: Vec<Subject> =
        given.map(|path| Subject::from_file(path.as_ref())).chain(subjects::built_in()).collect();
    let names: Vec<&str> = subjects.iter().map(|subject| &*subject.name).collect();
    let tables: [(&str, Measure); 3] =
        [("Stage", stages::stages), ("Command", stages::commands), ("Protocol", protocol::features)];
    for (title, measure) in tables {
        let columns: Vec<Column> = subjects.iter().map(measure).collect();
        println!("\n| {title} | {} |\n| --- |{}", names.join(" | "), " ---: |".repeat(names.len()));
        for (row, (name, _)) in columns[0].iter().enumerate() {
            let figures: Vec<String> = columns.iter().map(|column| rounded(column[row].1)).collect();
            println!("| {name} | {} |", figures.join(" | "));
        }
    }
    println!();
    for (name, figure) in protocol::during_a_long_analysis() {
        println!("{name} during a long analysis: {}", rounded(figure));
    }
    println!("MB resident after each 2,000 edits: {:?}", protocol::memory_over_edits());
}

/// At least five runs, and more while they are quick.
fn median<T>(mut work: impl FnMut() -> T) -> f64 {
    median_of(|| timed(&mut work))
}

fn median_of(mut measure: impl FnMut() -> Duration) -> f64 {
    let started = Instant::now();
    let mut times = Vec::new();
    while times.len() < 5 || (times.len() < 101 && started.elapsed() < Duration::from_millis(700)) {
        times.push(measure());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    std::hint::black_box(work());
    started.elapsed()
}

fn rounded(figure: f64) -> String {
    let decimals = [1.0, 10.0].iter().filter(|&&limit| figure < limit).count();
    format!("{figure:.decimals$}")
}
