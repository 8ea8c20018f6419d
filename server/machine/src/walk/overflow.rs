//! Finds sites whose cap may be too small, with inputs to try.

use rustc_hash::FxHashMap;
use telomare_term::Data;
use telomare_term::core::SiteId;
use telomare_term::turn::is_typable;

use crate::machine::Machine;
use crate::store::Store;
use crate::store::guard::Guard;
use crate::store::heap::{CellKind, Ref};
use crate::walk::sample::{prefer_typable, sample};

/// A shared part of the result is looked at under this many of the guards that lead to it.
const VISITS: u32 = 4;
const INPUTS_PER_SITE: usize = 24;

/// A site whose overflow may be part of the result, with inputs that may bring that about.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub site: SiteId,
    pub inputs: Vec<Data>,
}

/// Pushes guards down from the result to each overflow in it.
pub(super) fn suspects(machine: &mut Machine, result: Ref) -> Vec<Suspect> {
    let mut suspects: Vec<Suspect> = Vec::new();
    if machine.aborts.details.values().all(|detail| detail.overflow.is_none()) {
        return suspects;
    }
    machine.store.guards.make_room();
    let budget = machine.store.spent() + machine.limits.work / 4;
    let mut random = fastrand::Rng::with_seed(0);
    let mut visits = FxHashMap::<Ref, u32>::default();
    let mut unvisited = vec![(result, machine.store.path)];
    while let Some((value, mut inputs)) = unvisited.pop() {
        let visit = visits.entry(value).or_default();
        *visit += 1;
        // The last visit stands for all the ways that are not followed.
        if *visit == VISITS {
            inputs = machine.store.path;
        } else if *visit > VISITS {
            continue;
        }
        let cell = machine.store.heap[value];
        let narrow = |machine: &mut Machine, guard: Guard| {
            let both =
                (machine.store.spent() < budget).then(|| machine.store.guards.exactly_and(inputs, guard));
            Some(both.flatten().unwrap_or(inputs)).filter(|&both| both != Guard::NEVER)
        };
        match cell.kind {
            CellKind::Pair => unvisited.extend([(Ref(cell.b), inputs), (Ref(cell.a), inputs)]),
            CellKind::Choice => {
                for alternative in machine.store.heap.lists[cell.a].clone() {
                    unvisited
                        .extend(narrow(machine, alternative.guard).map(|inputs| (alternative.value, inputs)));
                }
            }
            CellKind::Aborted => {
                let overflow = machine.aborts.details.get(&value).and_then(|detail| detail.overflow);
                if let Some((site, inputs)) =
                    overflow.and_then(|(site, when)| Some((site, narrow(machine, when)?)))
                {
                    add_suspect(&mut machine.store, &mut suspects, site, inputs, &mut random);
                }
            }
            _ => {}
        }
    }
    for suspect in &mut suspects {
        suspect.inputs.sort_by_key(|input| !is_typable(input));
    }
    suspects.sort_by_key(|suspect| suspect.site);
    suspects
}

fn add_suspect(
    store: &mut Store,
    suspects: &mut Vec<Suspect>,
    site: SiteId,
    inputs: Guard,
    random: &mut fastrand::Rng,
) {
    let index = suspects.iter().position(|suspect| suspect.site == site).unwrap_or_else(|| {
        suspects.push(Suspect { site, inputs: Vec::new() });
        suspects.len() - 1
    });
    let found = &mut suspects[index].inputs;
    if found.len() < INPUTS_PER_SITE {
        let typable = prefer_typable(store, inputs);
        for input in [
            sample(store, typable, None),
            sample(store, typable, Some(random)),
            sample(store, inputs, Some(random)),
        ] {
            if !found.contains(&input) {
                found.push(input);
            }
        }
    }
}
