//! Closes the gap between a part's bounds and its witnesses, by branch and bound.
//!
//! A walk adds up the costliest arms of forks that no one input takes together. Following those
//! arms, the largest gain first, leads to a witness. The first that conflicts with the others shows
//! where the bound is loose, so the inputs are cut in two there and each half is walked again.

use crate::bounds::Walk;
use crate::guard::Guard;
use crate::heap::Ref;
use crate::leads::{CELLS, Lead, STEPS};
use crate::machine::{Machine, Stop};
use crate::meter::{Meter, RunLimits};
use crate::walk::{Effort, Part};
use crate::witness::Witnesses;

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

impl Machine<'_> {
    /// `first` and `result` are those of the walk that has just ended.
    pub fn refine(mut self, first: Walk, mut result: Ref, part: Part, effort: Effort) -> Walk {
        let mut witnesses = Witnesses::default();
        let mut regions = vec![self.region(first.clone(), 0, &mut witnesses)];
        let budget = self.spent() + WORK;
        let mut open = vec![CELLS, STEPS];
        while let Some(figure) = open.pop() {
            let worst = (0..regions.len()).max_by_key(|&index| regions[index].figure(figure));
            let Some((index, region)) = worst.map(|index| (index, &regions[index])) else { break };
            let is_close = region.figure(figure) * 100 <= witnesses.figures()[figure] * (100 + CLOSE_PERCENT);
            let is_affordable = self.spent() + region.work < budget && regions.len() <= MOST_CUTS;
            let Some(cut) = region.cuts[figure].filter(|_| !is_close && is_affordable) else { continue };
            let Some(halves) = self.halves(region.inputs, cut) else { continue };
            let walk_half = |inputs| {
                let started = self.spent();
                result = self.walk_again(result, inputs, part, effort)?;
                let mut walk = self.findings(None);
                walk.valid = (part == Part::Valid).then(|| walk.any.clone());
                Ok(self.region(walk.tightened_by(&region.walk), started, &mut witnesses))
            };
            let Ok(halves) = halves.into_iter().map(walk_half).collect::<Result<Vec<_>, Stop>>() else {
                break;
            };
            regions.swap_remove(index);
            regions.extend(halves);
            open.insert(0, figure);
        }
        let refined = regions.into_iter().map(|region| region.walk).reduce(Walk::or);
        Walk { witnesses, ..refined.iter().fold(first, Walk::tightened_by) }
    }

    fn halves(&mut self, inputs: Guard, cut: Guard) -> Option<[Guard; 2]> {
        let outside = self.guards.complement(cut).filter(|_| !self.guards.is_nearly_full())?;
        Some([self.guards.exactly_and(inputs, cut)?, self.guards.exactly_and(inputs, outside)?])
    }

    /// The inputs of the walk that has just ended, whose leads are followed to witnesses.
    fn region(&mut self, walk: Walk, started: u64, witnesses: &mut Witnesses) -> Region {
        let work = self.spent() - started;
        let leads = self.forks.leads.take().unwrap_or_default().finish();
        self.guards.make_room();
        let cuts = leads.map(|leads| self.follow(&leads, witnesses));
        Region { inputs: self.path, walk, cuts, work }
    }

    /// Meters inputs that take as many of the leads as they can, and gives the lead to cut on.
    fn follow(&mut self, leads: &[Lead], witnesses: &mut Witnesses) -> Option<Guard> {
        let meter = Meter { program: self.program, limits: RunLimits::BRIEF, cancel: self.cancel };
        let (mut conflicting, mut undecided) = (None, None);
        for mut inputs in [self.path, self.prefer_typable(self.path)] {
            let budget = self.spent() + WORK / 8;
            for lead in leads {
                let Some(both) = self.guards.exactly_and(inputs, lead.inputs) else { continue };
                let cut = if both == Guard::NEVER { &mut conflicting } else { &mut undecided };
                if cut.is_none() && self.divides_path(lead.inputs) {
                    *cut = Some(lead.inputs);
                }
                inputs = if both == Guard::NEVER { inputs } else { both };
                if self.spent() > budget {
                    break;
                }
            }
            let inputs = self.prefer_typable(inputs);
            self.work += witnesses.consider(self.sample(inputs, None), meter) / 8;
        }
        conflicting.or(undecided)
    }

    fn divides_path(&mut self, inputs: Guard) -> bool {
        let inside = self.guards.exactly_and(self.path, inputs);
        !self.guards.has_names(inputs)
            && inside.is_some_and(|inside| inside != Guard::NEVER && inside != self.path)
    }
}
