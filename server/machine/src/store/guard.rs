//! Guards: sets of inputs, as a decision diagram over the lengths of the input's spines.
//!
//! A spine is a run of pairs down the left, from the root or from a right child. Numbers are unary,
//! so a range of characters takes two nodes. Exact diagrams can blow up, so each operation has an
//! allowance, and past it gives a larger set. That is sound because no result is ever negated.

use telomare_base::id;

id! {
    /// A set of inputs.
    pub(crate) Guard
}

impl Guard {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
}

/// How much work the diagram may do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    /// For one operation, in cache misses.
    pub operation: u32,
    /// What each purse starts with.
    pub purse: u32,
    /// The most nodes that the diagram holds.
    pub nodes: usize,
}

impl Allowance {
    /// For a run on a known input, whose guards are all trivial.
    pub const UNUSED: Self = Self { operation: 0, purse: 0, nodes: 0 };
}

/// Bulk work on alternatives has its own purse, so that it cannot starve the few tests that prune.
#[derive(Clone, Copy)]
pub(crate) enum Purse {
    Alternatives,
    Forks,
}

/// Asks whether a variable exceeds a threshold. Tests are ordered by variable, then threshold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Test(u64);

/// Variables from here up are spines; those below are names, the newest first.
const FIRST_SPINE: u32 = 1 << 31;
/// The operations recurse, so this keeps them within a small part of the native stack.
const MAX_DEPTH: u32 = 2_000;

impl Test {
    const LEAF: Self = Self(u64::MAX);

    pub fn longer_than(spine: u32, length: u32) -> Self {
        Self(u64::from(FIRST_SPINE + spine) << 32 | u64::from(length))
    }

    pub fn spine(self) -> Option<u32> {
        self.variable().checked_sub(FIRST_SPINE)
    }

    pub fn threshold(self) -> u32 {
        self.0 as u32
    }

    fn variable(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Decision {
    pub test: Test,
    pub no: Guard,
    pub yes: Guard,
}

const AND: u32 = 0;
const OR: u32 = 1;
const MEETS: u32 = 2;
const DIFFER: u32 = 3;

#[derive(Clone, Copy, Default)]
struct CachedOperation {
    /// The operation and its operands; zero in an empty entry.
    key: [u32; 2],
    result: u32,
}

#[derive(Clone)]
pub(crate) struct Guards {
    nodes: Vec<Decision>,
    /// Open addressing over `nodes`; zero is an empty place.
    unique: Vec<u32>,
    memos: Vec<CachedOperation>,
    names: u32,
    allowance: Allowance,
    purses: [u32; 2],
    /// What is left of the running operation's allowance.
    left: u32,
    pub work: u64,
    /// Whether any guard is larger than the exact one.
    pub widened: bool,
}

impl Guards {
    pub fn new(allowance: Allowance) -> Self {
        let leaf = |guard| Decision { test: Test::LEAF, no: guard, yes: guard };
        Self {
            nodes: vec![leaf(Guard::NEVER), leaf(Guard::ALWAYS)],
            unique: vec![0; 256],
            memos: vec![CachedOperation::default(); 256],
            names: 0,
            allowance,
            purses: [allowance.purse; 2],
            left: 0,
            work: 0,
            widened: false,
        }
    }

    /// The inputs that fail `test`, and those that pass it.
    pub fn sides(&mut self, test: Test) -> [Guard; 2] {
        [self.node(test, Guard::ALWAYS, Guard::NEVER), self.node(test, Guard::NEVER, Guard::ALWAYS)]
    }

    /// A new test that stands for a fact which the diagram cannot afford to spell out.
    pub fn name(&mut self) -> Test {
        self.names += 1;
        Test(u64::from(FIRST_SPINE - self.names) << 32)
    }

    /// At least the inputs in both. Past the allowance it is `kept`.
    #[inline]
    pub fn and(&mut self, kept: Guard, other: Guard, purse: Purse) -> Guard {
        settled::<AND>(kept, other).or_else(|| self.paid::<AND>(kept, other, purse)).unwrap_or(kept)
    }

    /// At least the inputs in either.
    #[inline]
    pub fn or(&mut self, a: Guard, b: Guard, purse: Purse) -> Guard {
        settled::<OR>(a, b).or_else(|| self.paid::<OR>(a, b, purse)).unwrap_or(Guard::ALWAYS)
    }

    /// False only if no input is in both.
    #[inline]
    pub fn meets(&mut self, a: Guard, b: Guard, purse: Purse) -> bool {
        settled::<MEETS>(a, b).or_else(|| self.paid::<MEETS>(a, b, purse)) != Some(Guard::NEVER)
    }

    /// The inputs in both, whatever the purses hold; none only past the limits of size and depth.
    pub fn exactly_and(&mut self, a: Guard, b: Guard) -> Option<Guard> {
        self.within::<AND>(a, b, 1 << 16).0
    }

    pub fn exactly_or(&mut self, a: Guard, b: Guard) -> Option<Guard> {
        self.within::<OR>(a, b, 1 << 16).0
    }

    /// The inputs outside a guard. It is exact, so the two always make up everything.
    pub fn complement(&mut self, guard: Guard) -> Option<Guard> {
        self.within::<DIFFER>(Guard::ALWAYS, guard, 1 << 16).0
    }

    /// Starts afresh with full purses. What the diagram holds is exact, so it stays.
    pub fn renew(&mut self, allowance: Allowance) {
        (self.allowance, self.purses, self.widened) = (allowance, [allowance.purse; 2], false);
    }

    /// What it takes in memory, in units of one heap cell.
    pub fn footprint(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_nearly_full(&self) -> bool {
        self.nodes.len() > self.allowance.nodes / 4 * 3
    }

    /// Lets a full diagram grow a little more, to pick inputs from it after the walk.
    pub fn make_room(&mut self) {
        self.allowance.nodes = self.allowance.nodes.max(self.nodes.len() + (1 << 17));
    }

    /// Whether it depends on a name, which means nothing to another walk.
    pub fn has_names(&self, guard: Guard) -> bool {
        self.decision(guard).is_some_and(|first| first.test.spine().is_none())
    }

    /// The first test of a guard that is neither empty nor full.
    pub fn decision(&self, guard: Guard) -> Option<Decision> {
        Some(self.nodes[guard.index()]).filter(|decision| decision.test != Test::LEAF)
    }

    fn paid<const OP: u32>(&mut self, a: Guard, b: Guard, purse: Purse) -> Option<Guard> {
        let refill = match purse {
            Purse::Alternatives => 1,
            Purse::Forks => 16,
        };
        let funds = self.purses[purse as usize];
        let (result, spent) = self.within::<OP>(a, b, self.allowance.operation.min(funds / 4));
        self.purses[purse as usize] = (funds - spent + refill).min(self.allowance.purse);
        result
    }

    fn within<const OP: u32>(&mut self, a: Guard, b: Guard, allowance: u32) -> (Option<Guard>, u32) {
        self.left = allowance;
        let result = self.apply::<OP>(a, b, 0);
        let spent = allowance - self.left;
        self.work += u64::from(spent) + 1;
        self.widened |= result.is_none();
        (result, spent)
    }

    /// `MEETS` gives `ALWAYS` for true, and builds nothing.
    #[inline(always)]
    fn apply<const OP: u32>(&mut self, a: Guard, b: Guard, depth: u32) -> Option<Guard> {
        settled::<OP>(a, b).or_else(|| self.expand::<OP>(a.min(b), a.max(b), depth))
    }

    fn expand<const OP: u32>(&mut self, a: Guard, b: Guard, depth: u32) -> Option<Guard> {
        let key = [a.0 | OP << 30, b.0];
        let memo = self.memos[self.memo_place(key)];
        if memo.key == key {
            return Some(Guard(memo.result));
        }
        if self.left == 0 || depth == MAX_DEPTH || (OP != MEETS && self.nodes.len() >= self.allowance.nodes) {
            return None;
        }
        self.left -= 1;
        let (top_a, top_b) = (self.nodes[a.index()], self.nodes[b.index()]);
        let test = top_a.test.min(top_b.test);
        let ((a_no, a_yes), (b_no, b_yes)) = (halves(a, top_a, test), halves(b, top_b, test));
        let no = self.apply::<OP>(a_no, b_no, depth + 1)?;
        let result = if OP == MEETS && no == Guard::ALWAYS {
            no
        } else {
            let yes = self.apply::<OP>(a_yes, b_yes, depth + 1)?;
            if OP == MEETS { yes } else { self.node(test, no, yes) }
        };
        let place = self.memo_place(key);
        self.memos[place] = CachedOperation { key, result: result.0 };
        Some(result)
    }

    fn node(&mut self, test: Test, no: Guard, yes: Guard) -> Guard {
        let below = self.nodes[yes.index()];
        // A higher threshold on the same spine that fails the same way makes this test needless.
        if no == yes || (below.test.variable() == test.variable() && below.no == no) {
            return yes;
        }
        let decision = Decision { test, no, yes };
        let place = self.unique_place(decision);
        if self.unique[place] != 0 {
            return Guard(self.unique[place]);
        }
        let guard = Guard::new(self.nodes.len());
        self.unique[place] = guard.0;
        self.nodes.push(decision);
        if self.nodes.len() * 2 > self.unique.len() {
            self.grow();
        }
        guard
    }

    fn grow(&mut self) {
        self.unique = vec![0; self.unique.len() * 4];
        for index in 2..self.nodes.len() {
            let place = self.unique_place(self.nodes[index]);
            self.unique[place] = index as u32;
        }
        let room = (self.unique.len() / 2).min(1 << 20);
        for memo in std::mem::replace(&mut self.memos, vec![CachedOperation::default(); room]) {
            let place = self.memo_place(memo.key);
            self.memos[place] = memo;
        }
    }

    fn unique_place(&self, decision: Decision) -> usize {
        let mask = self.unique.len() - 1;
        let children = u64::from(decision.no.0) << 32 | u64::from(decision.yes.0);
        let mut place = scatter(decision.test.0.wrapping_mul(0x2545_f491_4f6c_dd1d) ^ children) & mask;
        while self.unique[place] != 0 && self.nodes[self.unique[place] as usize] != decision {
            place = (place + 1) & mask;
        }
        place
    }

    fn memo_place(&self, [first, second]: [u32; 2]) -> usize {
        scatter(u64::from(first) << 32 | u64::from(second)) & (self.memos.len() - 1)
    }
}

fn scatter(key: u64) -> usize {
    ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize
}

/// The result where it takes no look at the nodes.
#[inline(always)]
fn settled<const OP: u32>(a: Guard, b: Guard) -> Option<Guard> {
    let (low, high) = (a.min(b), a.max(b));
    if OP == DIFFER {
        return (high <= Guard::ALWAYS).then_some(Guard(low.0 ^ high.0));
    } else if low > Guard::ALWAYS && low != high {
        return None;
    }
    Some(match (OP, low) {
        (AND | MEETS, Guard::NEVER) => Guard::NEVER,
        (MEETS, _) | (OR, Guard::ALWAYS) => Guard::ALWAYS,
        _ => high,
    })
}

/// What a guard comes to when `test`, which is not below its top, fails and when it passes.
#[inline(always)]
fn halves(guard: Guard, top: Decision, test: Test) -> (Guard, Guard) {
    if top.test == test {
        (top.no, top.yes)
    } else if top.test.variable() == test.variable() {
        (top.no, guard)
    } else {
        (guard, guard)
    }
}
