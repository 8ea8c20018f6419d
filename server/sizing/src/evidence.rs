//! What sizing finds. It names nodes, sites and input paths but no spans, so it is cached by the core.

use std::collections::BTreeMap;

use telomare_base::Verdict;
use telomare_term::core::{NodeId, SiteId};

use crate::{ChainId, Chains, PathId, Paths};

/// The caps of a program, or why it has none.
#[derive(Clone, Debug)]
pub struct Sizing {
    pub conclusion: Conclusion,
    /// By site: the most tests that one call ran, or none where no call stopped. The compiled site
    /// allows one test more. Only an `Ok` conclusion has the compiler's caps.
    pub caps: Vec<Option<u32>>,
    /// What all the refinements together make sizing assume.
    pub assumed: Facts,
    /// By `Check` node. One that neither pass ran is absent.
    pub refinements: BTreeMap<NodeId, Refined>,
    /// The recursions whose first test depended on the input.
    pub loops: Vec<Loop>,
    /// The unbounded paths that tests have read, in work that was discarded too.
    pub rejected: Vec<PathId>,
    /// The table behind every [`PathId`] here.
    pub paths: Paths,
    /// The table behind every [`ChainId`] here.
    pub chains: Chains,
    pub(crate) cap_chains: Vec<ChainId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Ok,
    /// The site's test reads a part of the input that no refinement bounds.
    UnboundedInput {
        site: SiteId,
        path: PathId,
        calls: ChainId,
    },
    /// The site did not stop within the budget. It is `stuck` if `recur` got its argument unchanged.
    OverBudget {
        site: SiteId,
        stuck: bool,
        calls: ChainId,
    },
    /// A validator rejected with a value that the compiler reserves for its own failures, and so
    /// takes for that verdict. The chain ends at the `Check`.
    Misread {
        verdict: Verdict,
        calls: ChainId,
    },
    Crash(Crash),
    /// Our own limit was met, inside this site if any.
    OutOfFuel {
        site: Option<SiteId>,
        calls: ChainId,
    },
}

/// Where the compiler stops with an internal error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crash {
    pub cause: Cause,
    /// It ends at the node that failed.
    pub calls: ChainId,
    /// The refinement whose validator was being read.
    pub check: Option<NodeId>,
    /// An earlier call of a function chosen on the input, which ran in another choice's environment.
    pub mixed_up: Option<ChainId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// `left` or `right` of a function's code.
    ProjectsFunction,
    /// An `if`, a site's test or a refinement's verdict is a function's code.
    TestsFunction,
    CallsData,
    /// A validator needs a function that the restriction pass does not know.
    ValidatorCalls(Computed),
    /// A validator needs another refinement, as `abort` does.
    ValidatorRefines,
    /// A validator returns unknown data, and not the result of a test on it.
    ValidatorReturnsInput,
}

/// How the restriction pass lost track of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Computed {
    /// It came out of an `if` on the input.
    ByIf,
    ByRecursion,
}

/// Paths of the input that are zero, and paths that are pairs. Both are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub zeros: Vec<PathId>,
    pub pairs: Vec<PathId>,
}

/// What became of one refinement.
#[derive(Clone, Debug, Default)]
pub struct Refined {
    /// One for each time that the restriction pass ran it, up to a limit. That pass enters no
    /// recursion, and no function chosen on the input.
    pub readings: Vec<Reading>,
    /// A path that nothing bounds, and that the refined value can be.
    pub unbounded: Option<PathId>,
    /// How many steps below that path the validator's deepest test lies.
    pub reach: Option<u32>,
    /// Whether it can reject the input that sizing assumes.
    pub can_reject: bool,
}

/// What the restriction pass made of a validator on one value.
#[derive(Clone, Debug)]
pub struct Reading {
    /// It ends at the `Check`.
    pub calls: ChainId,
    /// The refined value, if it is a part of the input.
    pub subject: Option<PathId>,
    pub facts: Result<Facts, Unread>,
    /// A path among the zeros that the validator also accepts as a pair.
    pub unenforced: Option<PathId>,
    /// Whether the validator can reject with 1, which is how a predicate says yes.
    pub rejects_with_one: bool,
}

/// Why a reading gave no facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    /// The verdict does not depend on the input.
    Constant,
    /// The validator tests a value that is no plain part of the input.
    Computed(Computed),
    /// The validator takes apart the result of an `if` on the input.
    Opaque,
    NeverAccepts,
}

/// A call of a site that both stopped and went on, depending on a part of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    pub site: SiteId,
    pub path: PathId,
    pub calls: ChainId,
}

impl Sizing {
    pub(crate) fn empty(site_count: usize) -> Self {
        Self {
            conclusion: Conclusion::Ok,
            caps: vec![None; site_count],
            assumed: Facts::default(),
            refinements: BTreeMap::new(),
            loops: Vec::new(),
            rejected: Vec::new(),
            paths: Paths::default(),
            chains: Chains::default(),
            cap_chains: vec![ChainId::EMPTY; site_count],
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.conclusion {
            Conclusion::Ok => Verdict::Ok,
            Conclusion::UnboundedInput { .. } => Verdict::UnboundedInput,
            Conclusion::OverBudget { .. } => Verdict::OverBudget,
            Conclusion::Misread { verdict, .. } => verdict,
            Conclusion::Crash(_) => Verdict::ReferenceCrash,
            Conclusion::OutOfFuel { .. } => Verdict::Unknown,
        }
    }

    /// The calls, outermost first, under which the site got its cap.
    pub fn cap_set_by(&self, site: SiteId) -> Vec<NodeId> {
        self.chains.nodes(self.cap_chains[site.index()])
    }
}

impl Facts {
    /// The facts that any of them has.
    pub fn union<'a>(all: impl IntoIterator<Item = &'a Facts>) -> Facts {
        let mut union = Facts::default();
        for facts in all {
            union.zeros.extend(&facts.zeros);
            union.pairs.extend(&facts.pairs);
        }
        union.sorted()
    }

    pub(crate) fn sorted(mut self) -> Facts {
        for paths in [&mut self.zeros, &mut self.pairs] {
            paths.sort_unstable();
            paths.dedup();
        }
        self
    }
}
