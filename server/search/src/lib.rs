//! Finds the sessions of a program that cost the most, and those that break it.
//!
//! A *session* is the opening turn and then typed lines. A *trial* is one line run on one state. A
//! *record* is the trial that is best so far by some measure, and the search goes on from its records.
//! It is seeded and counted in steps, so its results repeat. What it does not find may still exist.
//!
//! | Job | Where |
//! | --- | --- |
//! | run lines, and remember the states and the ways to them | `sessions` |
//! | learn what a program reads | `words`, `keyboard` |
//! | make up lines | `writer` |
//! | measure trials and states | `records`, `parts` |
//! | choose what to try, and confirm what is found | `search` |
//! | shorten a session | `shrink` |

mod findings;
mod keyboard;
mod parts;
mod records;
mod search;
mod sessions;
mod shrink;
mod words;
mod writer;

use telomare_base::{Cancel, Cancelled};
use telomare_term::core::{Core, SiteId};
use telomare_term::{Data, Step};

pub use findings::{Findings, Growth, Overflow, Refusal, Witness};

use crate::search::Search;

/// A budget of one to two seconds.
pub const THOROUGH_STEPS: u64 = 600_000_000;
const GLANCE_STEPS: u64 = 2_000_000;

/// The program to search.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub core: &'a Core,
    /// By site. Without them, every recursion runs as deep as it needs.
    pub caps: Option<&'a [Option<u32>]>,
    /// The largest line that passes the refinements. Without it, the search finds the limits by trial.
    pub largest_line: Option<&'a Data>,
    /// The user's own sessions, which are run first. Where one ends early, its other lines start a new one.
    pub sessions: &'a [Vec<String>],
}

/// What is worth looking for. The search ends once it has all of it, and also reports the overflows and
/// the refusal that it meets on the way.
#[derive(Clone, Debug, Default)]
pub struct Goals {
    /// The sites whose cap may be too small.
    pub overflows: Vec<SiteId>,
    /// Whether the state may fail its refinement.
    pub refusal: bool,
    /// Where it may do so, if that is known.
    pub limits: Vec<Limit>,
    /// Whether the state may grow without end.
    pub growth: bool,
    /// Whether the slowest and the largest turn are wanted.
    pub witnesses: bool,
}

/// A limit that a refinement puts on one part of the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    /// From the state to the part.
    pub path: Vec<Step>,
    /// Left for a number's value, and right for a list's length.
    pub along: Step,
    pub most: u64,
}

/// Searches for about as long as the meter takes to run `steps` steps.
pub fn search(subject: Subject, goals: &Goals, steps: u64, cancel: &Cancel) -> Result<Findings, Cancelled> {
    let findings = Search::new(subject, goals, steps, cancel).run();
    // A cancelled run looks like one that found nothing.
    cancel.check().map(|()| findings)
}

/// Looks for faults in the opening turn and a few lines, within a few milliseconds.
pub fn glance(subject: Subject, cancel: &Cancel) -> Result<Findings, Cancelled> {
    let overflows = (0..subject.core.site_count).map(SiteId::new).collect();
    search(subject, &Goals { overflows, refusal: true, ..Goals::default() }, GLANCE_STEPS, cancel)
}
