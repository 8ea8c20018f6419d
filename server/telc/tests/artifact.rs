//! The bytes against the compiler's recorded terms, and what comes back from whole and damaged files.

use std::path::Path;

use telomare_base::Cancel;
use telomare_bound::Bound;
use telomare_generate::{Flavour, for_seeds, program, trees};
use telomare_lower::{Draft, Modules};
use telomare_machine::{Executable, Meter, Outcome, RunLimits};
use telomare_telc::{Artifact, Error, Mention, Point, read, source_hash};

const PROGRAM: &str = r#"count = { \n -> n, \again n -> (again (left n), 0), \n -> 0 }
main = \input -> let n : (\n -> if $3 left n then (1, "no") else 0) = left input in (count n, count 2)
"#;

/// None if the source does not lower. Its sites take all kinds of cap and place in turn.
fn artifact(source: &str) -> Option<Artifact> {
    let core =
        Draft::new(&Modules::from_sources(&[("app", source)]), &Cancel::default()).unwrap().program?.core;
    let point = |column| Point { line: 2, column, offset: 70 + column };
    let mention = Mention { module: "appé".to_owned(), start: point(3), end: point(8) };
    Some(Artifact {
        entry: "app".to_owned(),
        source_hash: source_hash([("app", source)]),
        certificate: "all is well\n".to_owned(),
        mentions: [Some(mention), None].into_iter().cycle().take(core.site_count).collect(),
        caps: [Some(4), Some(0), None].into_iter().cycle().take(core.site_count).collect(),
        space: Some(Bound::of_input(2, 70_000).into()),
        core,
    })
}

/// The file as the compiler would write it, without a checksum.
fn unsealed(artifact: &Artifact) -> Vec<u8> {
    let mut bytes = artifact.to_bytes().unwrap();
    let label = bytes.windows(8).position(|it| it == b"checksum").unwrap();
    bytes[label] = b'C';
    bytes
}

fn turns(artifact: &Artifact) -> Vec<Option<(Outcome, u64, u64, u64)>> {
    let program = &Executable::new(&artifact.core, &artifact.caps, &vec![0; artifact.core.function_count]);
    let meter =
        Meter { program, limits: RunLimits { steps: 200_000, cells: 200_000 }, cancel: &Cancel::default() };
    trees(2)
        .iter()
        .map(|input| meter.turn(input).ok().map(|it| (it.outcome, it.steps, it.built, it.peak)))
        .collect()
}

#[test]
fn the_term_has_the_tags_and_the_function_indexes_that_the_compiler_gives() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lower/tests/lowering/cases");
    let mut compared = 0;
    for path in cases.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = |extension| std::fs::read_to_string(path.with_extension(extension)).unwrap();
        // The records are from before sizing, so they do not spell out a site or a check.
        if path.extension().is_none_or(|it| it != "core")
            || text("core").contains(['U', 'C'])
            || text("tel").contains("import")
        {
            continue;
        }
        let node = |word: &str| {
            let tag = "ZPESDGLRA".find(&word[..1]).unwrap() as u8;
            std::iter::once(tag).chain(word[1..].parse().map(i64::to_le_bytes).into_iter().flatten())
        };
        let term: Vec<u8> = text("core").split_whitespace().flat_map(node).collect();
        assert!(artifact(&text("tel")).unwrap().to_bytes().unwrap().ends_with(&term), "{}", path.display());
        compared += 1;
    }
    assert!(compared >= 15, "{compared}");
}

#[test]
fn a_program_that_is_read_back_has_the_same_bytes_results_and_costs() {
    let lowered = for_seeds(200, |seed| {
        let written = artifact(&program(seed, if seed % 2 == 0 { Flavour::Wild } else { Flavour::Sizable }))?;
        let bytes = written.to_bytes().unwrap();
        let loaded = read(&bytes).unwrap();
        assert!(!loaded.is_retuned);
        assert_eq!(loaded.artifact.to_bytes().unwrap(), bytes, "seed {seed}");
        assert_eq!(turns(&loaded.artifact), turns(&written), "seed {seed}");
        assert_eq!(Artifact { core: written.core.clone(), ..loaded.artifact }, written);
        Some(())
    });
    assert!(lowered.iter().flatten().count() > lowered.len() * 9 / 10);
}

#[test]
fn the_source_hash_counts_code_points_and_sorts_by_name() {
    // The SHA-256 of `1:A1:é1:b0:`.
    let expected = "3c516dbbc9dc348665d8dbb14e3b6b7e8d5118576151f9dbfe824d3530769bd5";
    assert_eq!(source_hash([("b", ""), ("A", "é")]), expected);
}

#[test]
fn a_file_that_is_cut_anywhere_says_so() {
    let bytes = artifact(PROGRAM).unwrap().to_bytes().unwrap();
    for length in 4..bytes.len() {
        assert!(matches!(read(&bytes[..length]), Err(Error::Cut(_))), "{length}");
    }
}

#[test]
fn a_changed_byte_is_found_unless_it_is_in_the_label_of_the_checksum() {
    let written = artifact(PROGRAM).unwrap();
    let bytes = written.to_bytes().unwrap();
    for offset in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[offset] ^= 1;
        if let Ok(loaded) = read(&damaged) {
            assert_eq!(
                Artifact { certificate: written.certificate.clone(), ..loaded.artifact }.to_bytes().unwrap(),
                bytes
            );
        }
    }
}

#[test]
fn damage_without_a_checksum_is_refused_or_runs_within_the_limits() {
    let bytes = unsealed(&artifact(PROGRAM).unwrap());
    let runs = for_seeds(3_000, |seed| {
        let (mut random, mut damaged) = (fastrand::Rng::with_seed(seed), bytes.clone());
        for _ in 0..random.usize(1..4) {
            let (at, tag) = (random.usize(..damaged.len()), random.u8(..10));
            match random.u8(..3) {
                0 => damaged[at] = tag,
                1 => damaged.insert(at, tag),
                _ => drop(damaged.remove(at)),
            }
        }
        read(&damaged).map(|loaded| turns(&loaded.artifact)).is_ok()
    });
    assert!(runs.contains(&true) && runs.contains(&false));
}

#[test]
fn a_term_may_end_in_a_tower_that_is_no_sites() {
    let mut bytes = unsealed(&artifact("main = 0").unwrap());
    bytes.pop();
    bytes.extend([1, 3, 2, 0]);
    assert!(read(&bytes).is_ok());
}

#[test]
fn the_towers_decide_the_caps() {
    let mut bytes = unsealed(&artifact(PROGRAM).unwrap());
    let tower = bytes.windows(7).position(|it| it == [7, 3, 3, 3, 3, 3, 2]).unwrap();
    bytes.insert(tower + 1, 3);
    let loaded = read(&bytes).unwrap();
    assert_eq!((loaded.artifact.caps[0], loaded.is_retuned), (Some(5), true));
}

#[test]
fn what_is_too_large_is_neither_written_nor_read() {
    let numbers = format!("main = \\input -> [{}0]", "2000000, ".repeat(20));
    assert_eq!(artifact(&numbers).unwrap().to_bytes(), Err(Error::TooLarge));

    let mut bytes = unsealed(&artifact("main = 0").unwrap());
    bytes.pop();
    bytes.extend([7].repeat(3_000_000));
    assert_eq!(read(&bytes), Err(Error::TooLarge));
}
