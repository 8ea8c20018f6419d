//! The value of `#`: the last 8 bytes of the SHA-256 of the compiler's printed form of a term.

use sha2::{Digest, Sha256};
use telomare_base::with_stack;
use telomare_term::indexed::{Indexed, Term, TermId};

use crate::limits;

/// Hashes terms, up to [`limits::HASHED_BYTES`] of text in all.
#[derive(Default)]
pub struct Hasher {
    digest: Sha256,
    written: usize,
}

const ZERO: &str = "Fix \"ZeroSF\"";
const PAIR_OPEN: &str = "Fix \"PairSF (\"";
const PAIR_COMMA: &str = "\", \"";
const PAIR_CLOSE: &str = "\")\"";

impl Hasher {
    /// Gives none for a faulty term, or past the limit.
    pub fn hash(&mut self, indexed: &Indexed, term: TermId) -> Option<[u8; 8]> {
        let shown = if self.is_exhausted() { None } else { self.show(indexed, term) };
        let digest = self.digest.finalize_reset();
        shown.and(digest.last_chunk().copied())
    }

    pub fn is_exhausted(&self) -> bool {
        self.written > limits::HASHED_BYTES
    }

    fn show(&mut self, indexed: &Indexed, term: TermId) -> Option<()> {
        let lambda = |closed| if closed { "LamUPF Closed ()" } else { "LamUPF Open ()" };
        with_stack(|| match indexed[term] {
            Term::Number(number) => self.number(number),
            Term::Pair(left, right) => {
                self.write(PAIR_OPEN)?;
                self.show(indexed, left)?;
                self.write(PAIR_COMMA)?;
                self.show(indexed, right)?;
                self.write(PAIR_CLOSE)
            }
            Term::Hash(bytes) => {
                for byte in bytes {
                    self.write(PAIR_OPEN)?;
                    self.number(byte.into())?;
                    self.write(PAIR_COMMA)?;
                }
                self.write(ZERO)?;
                self.write(&PAIR_CLOSE.repeat(bytes.len()))
            }
            Term::Let { closed, value, body, .. } => {
                self.write("Fix AppUPF (")?;
                self.node(indexed, lambda(closed), &[body])?;
                self.write(") (")?;
                self.show(indexed, value)?;
                self.write(")")
            }
            Term::Var(index) => self.write(&format!("Fix VarUPF {index}")),
            Term::Church(number) => self.write(&format!("Fix ChurchUPF {number}")),
            Term::Site(_) => self.node(indexed, "TUnsizedRepeaterF", &[]),
            Term::Lambda { closed, body, .. } => self.node(indexed, lambda(closed), &[body]),
            Term::App { function, argument } => self.node(indexed, "AppUPF", &[function, argument]),
            Term::If { condition, then, otherwise } => {
                self.node(indexed, "ITEUPF", &[condition, then, otherwise])
            }
            Term::Left(pair) => self.node(indexed, "LeftUPF", &[pair]),
            Term::Right(pair) => self.node(indexed, "RightUPF", &[pair]),
            Term::Trace(value) => self.node(indexed, "TraceUPF", &[value]),
            Term::Check { validator, value } => self.node(indexed, "CheckUPF", &[validator, value]),
            Term::Triple { test, step, last } => {
                self.node(indexed, "UnsizedRecursionUPF", &[test, step, last])
            }
            Term::Error => None,
        })
    }

    fn node(&mut self, indexed: &Indexed, name: &str, children: &[TermId]) -> Option<()> {
        self.write("Fix ")?;
        self.write(name)?;
        children.iter().try_for_each(|&child| {
            self.write(" (")?;
            self.show(indexed, child)?;
            self.write(")")
        })
    }

    fn number(&mut self, number: u32) -> Option<()> {
        self.write(&PAIR_OPEN.repeat(number as usize))?;
        self.write(ZERO)?;
        self.write(&[PAIR_COMMA, ZERO, PAIR_CLOSE].concat().repeat(number as usize))
    }

    fn write(&mut self, text: &str) -> Option<()> {
        self.written += text.len();
        (!self.is_exhausted()).then(|| self.digest.update(text))
    }
}
