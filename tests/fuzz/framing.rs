//! Any bytes read as the same frames however they arrive, and any body is read back as written.

#![no_main]

use std::io::{BufRead, BufReader};

use telomare_lsp::frame::{self, Packet};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(frames(bytes), frames(BufReader::with_capacity(3, bytes)));
    let mut written = Vec::new();
    for _ in 0..2 {
        frame::write(&mut written, bytes).unwrap();
    }
    assert_eq!(frames(&written[..]), [Packet::Body(bytes.into()), Packet::Body(bytes.into())]);
});

fn frames(mut input: impl BufRead) -> Vec<Packet> {
    std::iter::from_fn(|| frame::read(&mut input).unwrap()).collect()
}
