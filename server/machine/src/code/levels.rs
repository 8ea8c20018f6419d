//! Compiles a site so that it needs no tower.
//!
//! A tower's bottom is the code that overflows, in the environment `(site, triple)`. Each level above it
//! has the environment `(recur, triple)`, so the bottom can do a level's work if it makes its own `recur`:
//! itself again, with its depth where the site was.

use telomare_term::core::{Core, Node, NodeId, SiteId};
use telomare_term::costs::{tests_allowed, variable_steps};

use super::{APPLICATION, Emitter, Mode, Op};
use crate::machine::shortcuts::church_numeral;
use crate::machine::unroll::Unroll;

/// The variables of a level.
const ARGUMENT: u32 = 0;
const RECUR: u32 = 1;
const LAST: u32 = 2;
const STEP: u32 = 3;
const TEST: u32 = 4;

impl Emitter<'_> {
    pub(super) fn no_tower(&mut self, site: SiteId) {
        self.path(0, false);
        if self.mode == (Mode::Scout { capped: true }) {
            self.emit(Op::Unroll(Unroll::PayForTower(tests_allowed(self.caps[site.index()]))));
        }
    }

    pub(super) fn body_on_demand(&mut self, body: NodeId) {
        if matches!(self.mode, Mode::Scout { .. }) {
            self.idioms.note(self.here(), self.core, body);
            if let Some(rounds) = church_numeral(self.core, body) {
                self.emit(Op::Unroll(Unroll::Rounds(rounds)));
            }
        }
        if let Some(site) = bottom_of(self.core, body) {
            self.level(site);
        }
        self.term(body);
    }

    /// `if test x then step recur x else last x`. The code that overflows is to follow it.
    fn level(&mut self, site: SiteId) {
        let entry = self.here();
        self.emit(Op::Unroll(Unroll::Test { site, overflow: 0 }));
        self.on_argument(|emitter| emitter.path(TEST, true));
        self.branch([true, false], |emitter, goes_on| {
            emitter.on_argument(|emitter| {
                if !goes_on {
                    return emitter.path(LAST, true);
                }
                emitter.reserve();
                emitter.costing(variable_steps(RECUR) as u32, 0, Op::Unroll(Unroll::Recur(entry)));
                emitter.path(STEP, true);
                emitter.costing(APPLICATION.steps, APPLICATION.built, Op::App);
            });
        });
        self.end_with(Op::Return);
        self.ops[entry as usize] = Op::Unroll(Unroll::Test { site, overflow: self.here() });
    }

    fn on_argument(&mut self, function: impl FnOnce(&mut Self)) {
        self.reserve();
        self.path(ARGUMENT, true);
        function(self);
        self.costing(APPLICATION.steps, APPLICATION.built, Op::App);
    }
}

/// The site in a payload `P Z site`.
pub(super) fn aborting_site(core: &Core, payload: NodeId) -> SiteId {
    let Node::Pair(_, site) = core[payload] else { unreachable!("a site aborts with a pair") };
    let Node::Number(site) = core[site] else { unreachable!("a site aborts with its number") };
    SiteId(site)
}

/// The site whose bottom this body is: `S P (S P A payload) …`.
fn bottom_of(core: &Core, body: NodeId) -> Option<SiteId> {
    let called = |node: NodeId| match core[node] {
        Node::Call(pair) if let Node::Pair(function, operand) = core[pair] => Some((function, operand)),
        _ => None,
    };
    let (abort, payload) = called(called(body)?.0)?;
    (core[abort] == Node::Abort).then(|| aborting_site(core, payload))
}
