//! Closes the gap between a part's bounds and its witnesses, by branch and bound.
//!
//! A walk adds up the costliest arms of forks that no one input takes together. Following those
//! arms, the largest gain first, leads to a witness. The first that conflicts with the others shows
//! where the bound is loose, so the inputs are cut in two there and each half is walked again.

use crate::machine::Stop;
use crate::machine::leads::{CELLS, Lead, STEPS};
use crate::meter::{Meter, RunLimits};
use crate::store::Store;
use crate::store::guard::Guard;
use crate::store::heap::Ref;
use crate::walk::bounds::Walk;
use crate::walk::sample::{prefer_typable, sample};
use crate::walk::witness::Witnesses;
use crate::walk::{Part, Walker};

/// A bound within this many percent of a witness is left alone.
const CLOSE_PERCENT: u64 = 1;
/// The work for one part. No cut is started that is likely to go far beyond it.
const WORK: u64 = 8_000_000;
const MOST_CUTS: usize = 200;

/// Some of a part's inputs.
struct Region {
    inputs: Guard,
    walk: Walk,
    /// By figure: the inputs of one half, for the cut that is likeliest to lower it.
    cuts: [Option<Guard>; 2],
    /// The work that it took.
    work: u64,
}

impl Region {
    fn figure(&self, figure: usize) -> u64 {
        [&self.walk.any.cells, &self.walk.any.steps][figure].constant_part()
    }
}

impl Walker<'_> {
    /// `first` and `result` are those of the walk that has just ended.
    pub(super) fn tighten(mut self, first: Walk, mut result: Ref) -> Walk {
        let mut witnesses = Witnesses::default();
        let mut regions = vec![self.region(first.clone(), 0, &mut witnesses)];
        let budget = self.machine.store.spent() + WORK;
        let mut open = vec![CELLS, STEPS];
        while let Some(figure) = open.pop() {
            let worst = (0..regions.len()).max_by_key(|&index| regions[index].figure(figure));
            let Some((index, region)) = worst.map(|index| (index, &regions[index])) else { break };
            let is_close = region.figure(figure) * 100 <= witnesses.figures()[figure] * (100 + CLOSE_PERCENT);
            let is_affordable =
                self.machine.store.spent() + region.work < budget && regions.len() <= MOST_CUTS;
            let Some(cut) = region.cuts[figure].filter(|_| !is_close && is_affordable) else { continue };
            let Some(halves) = self.halves(region.inputs, cut) else { continue };
            let walk_half = |inputs| {
                let started = self.machine.store.spent();
                result = self.walk_again(result, inputs)?;
                let walk = self.findings(self.part == Part::Valid);
                Ok(self.region(walk.tightened_by(&region.walk), started, &mut witnesses))
            };
            let Ok(halves) = halves.into_iter().map(walk_half).collect::<Result<Vec<_>, Stop>>() else {
                break;
            };
            regions.swap_remove(index);
            regions.extend(halves);
            open.insert(0, figure);
        }
        let tightened = regions.into_iter().map(|region| region.walk).reduce(Walk::or);
        Walk { witnesses, ..tightened.iter().fold(first, Walk::tightened_by) }
    }

    fn halves(&mut self, inputs: Guard, cut: Guard) -> Option<[Guard; 2]> {
        let outside = self
            .machine
            .store
            .guards
            .complement(cut)
            .filter(|_| !self.machine.store.guards.is_nearly_full())?;
        Some([
            self.machine.store.guards.exactly_and(inputs, cut)?,
            self.machine.store.guards.exactly_and(inputs, outside)?,
        ])
    }

    /// The inputs of the walk that has just ended, whose leads are followed to witnesses.
    fn region(&mut self, walk: Walk, started: u64, witnesses: &mut Witnesses) -> Region {
        let work = self.machine.store.spent() - started;
        let leads = self.machine.forks.leads.take().unwrap_or_default().finish();
        self.machine.store.guards.make_room();
        let cuts = leads.map(|leads| self.follow(&leads, witnesses));
        Region { inputs: self.machine.store.path, walk, cuts, work }
    }

    /// Meters inputs that take as many of the leads as they can, and gives the lead to cut on.
    fn follow(&mut self, leads: &[Lead], witnesses: &mut Witnesses) -> Option<Guard> {
        let meter =
            Meter { program: self.machine.program, limits: RunLimits::BRIEF, cancel: self.machine.cancel };
        let store = &mut self.machine.store;
        let (mut conflicting, mut undecided) = (None, None);
        let path = store.path;
        for mut inputs in [path, prefer_typable(store, path)] {
            let budget = store.spent() + WORK / 8;
            for lead in leads {
                let Some(both) = store.guards.exactly_and(inputs, lead.inputs) else { continue };
                let cut = if both == Guard::NEVER { &mut conflicting } else { &mut undecided };
                if cut.is_none() && divides_path(store, lead.inputs) {
                    *cut = Some(lead.inputs);
                }
                inputs = if both == Guard::NEVER { inputs } else { both };
                if store.spent() > budget {
                    break;
                }
            }
            let inputs = prefer_typable(store, inputs);
            let input = sample(store, inputs, None);
            store.work += witnesses.consider(input, meter) / 8;
        }
        conflicting.or(undecided)
    }
}

fn divides_path(store: &mut Store, inputs: Guard) -> bool {
    let inside = store.guards.exactly_and(store.path, inputs);
    !store.guards.has_names(inputs)
        && inside.is_some_and(|inside| inside != Guard::NEVER && inside != store.path)
}
