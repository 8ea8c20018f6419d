//! Keeps the decisions that a walk's bounds rest on: at each fork, the costliest arm.

use std::cmp::Reverse;

use crate::store::guard::Guard;

/// The two figures of a turn, as places in an array.
pub(crate) const CELLS: usize = 0;
pub(crate) const STEPS: usize = 1;

/// Decisions beyond this many are not kept.
const MOST_LEADS: usize = 100_000;
/// Only this many of those with the largest gains are followed.
const FOLLOWED_LEADS: usize = 2_000;

/// Inputs that cost `gain` more at one fork than the others that get there.
#[derive(Clone, Copy)]
pub(crate) struct Lead {
    pub inputs: Guard,
    gain: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct ArmCost {
    pub inputs: Guard,
    /// By figure.
    pub cost: [u64; 2],
}

/// By figure.
#[derive(Clone, Default)]
pub(crate) struct Leads([Trail; 2]);

#[derive(Clone, Default)]
struct Trail {
    /// Those of an open fork's costliest arm come last but for the running arm's.
    leads: Vec<Lead>,
    forks: Vec<OpenFork>,
}

#[derive(Clone, Copy)]
struct OpenFork {
    /// Where the leads of the costliest arm so far start and end.
    first_lead: usize,
    last_lead: usize,
    costliest: Option<(Guard, u64)>,
    next_cost: u64,
}

impl Leads {
    pub fn open_fork(&mut self) {
        for trail in &mut self.0 {
            let here = trail.leads.len();
            trail.forks.push(OpenFork { first_lead: here, last_lead: here, costliest: None, next_cost: 0 });
        }
    }

    /// The decisions inside the cheaper arm play no part in the bound, so they go.
    pub fn end_arm(&mut self, arm: ArmCost) {
        for (trail, cost) in self.0.iter_mut().zip(arm.cost) {
            let fork = trail.forks.last_mut().expect("an arm belongs to a fork");
            let highest = fork.costliest.map(|(_, highest)| highest);
            fork.next_cost = fork.next_cost.max(cost.min(highest.unwrap_or(0)));
            if Some(cost) > highest {
                trail.leads.drain(fork.first_lead..fork.last_lead);
                (fork.costliest, fork.last_lead) = (Some((arm.inputs, cost)), trail.leads.len());
            }
            trail.leads.truncate(fork.last_lead);
        }
    }

    pub fn close_fork(&mut self) {
        for trail in &mut self.0 {
            let fork = trail.forks.pop().expect("a fork is open");
            trail.leads.truncate(fork.last_lead);
            if let Some((inputs, cost)) = fork.costliest {
                trail.push(Lead { inputs, gain: cost - fork.next_cost });
            }
        }
    }

    pub fn forget_other_arms(&mut self) {
        self.0.iter_mut().flat_map(|trail| &mut trail.forks).for_each(|fork| fork.costliest = None);
    }

    /// Notes cells that only these inputs build.
    pub fn keep_cells(&mut self, inputs: Guard, gain: u64) {
        self.0[CELLS].push(Lead { inputs, gain });
    }

    /// By figure, the largest gain first.
    pub fn finish(self) -> [Vec<Lead>; 2] {
        self.0.map(|Trail { mut leads, .. }| {
            leads.sort_by_key(|lead| Reverse(lead.gain));
            leads.truncate(FOLLOWED_LEADS);
            leads
        })
    }
}

impl Trail {
    fn push(&mut self, lead: Lead) {
        if lead.gain > 0 && self.leads.len() < MOST_LEADS {
            self.leads.push(lead);
        }
    }
}
