//! The two hashes: the compiler's, of the sources, and ours, of the file.

use sha2::{Digest, Sha256};

use crate::Error;

const LABEL: &str = "checksum (SHA-256 of the rest of this file): ";

/// The compiler's hash of a program's modules, each given once with its name and its text.
pub fn source_hash<'a>(modules: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let mut modules: Vec<_> = modules.into_iter().collect();
    modules.sort_unstable();
    let mut hash = Sha256::new();
    for text in modules.into_iter().flat_map(|(name, text)| [name, text]) {
        hash.update(format!("{}:", text.chars().count()));
        hash.update(text);
    }
    hex(hash)
}

/// The certificate with its checksum. `head` and `tail` are the bytes before and after that field.
pub fn sealed(certificate: &str, head: &[u8], tail: &[u8]) -> String {
    let hash = Sha256::new().chain_update(head).chain_update(certificate).chain_update(tail);
    format!("{certificate}{LABEL}{}\n", hex(hash))
}

/// The certificate without its checksum. The compiler's own files have none.
pub fn opened(mut certificate: String, head: &[u8], tail: &[u8]) -> Result<String, Error> {
    if let Some(start) = certificate.rfind(LABEL) {
        if sealed(&certificate[..start], head, tail) != certificate {
            return Err(Error::BrokenSeal);
        }
        certificate.truncate(start);
    }
    Ok(certificate)
}

fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
