//! Any bytes are refused, or are a program that runs without a panic and is written back as it was read.

#![no_main]

use telomare_base::Cancel;
use telomare_machine::{Executable, Meter, RunLimits};
use telomare_term::{Data, turn};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(loaded) = telomare_telc::read(bytes) else { return };
    let artifact = loaded.artifact;
    let again = telomare_telc::read(&artifact.to_bytes().unwrap()).unwrap().artifact;
    assert_eq!((&again.core, &again.caps), (&artifact.core, &artifact.caps));

    let program = &Executable::new(&artifact.core, &artifact.caps, &[]);
    let limits = RunLimits { steps: 100_000, cells: 100_000 };
    for input in [turn::opening_input(), turn::input("Al", &Data::number(1))] {
        _ = Meter { program, limits, cancel: &Cancel::default() }.turn(&input);
    }
});
