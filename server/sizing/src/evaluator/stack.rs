//! The evaluator's frames, and cheap snapshots of the calls among them.

use crate::bytecode::Bytecode;
use crate::value::Value;
use crate::{ChainId, Chains};

/// What to do with the next result.
#[derive(Clone, Copy)]
pub enum Continuation<Pending> {
    /// Pushes it as an operand, and goes on after the op that called.
    Resume {
        next: u32,
        env: Value,
    },
    Remember {
        function: Value,
        env: Value,
    },
    /// Calls it this many times over.
    Iterate(u32),
    /// Applies it, as a closure, to this argument.
    ApplyTo(Value),
    Pass(Pending),
}

pub struct Stack<Pending> {
    frames: Vec<Continuation<Pending>>,
    /// By frame: the chain up to it, as of the last snapshot.
    chains: Vec<ChainId>,
    /// How many frames have stayed since the last snapshot.
    snapshot_height: usize,
    /// By op to resume at: the frame that last put its call on a chain.
    linked_by: Vec<u32>,
    /// How many frames have stayed since the last effect.
    effect_height: usize,
}

impl<Pending: Copy> Stack<Pending> {
    pub fn new(op_count: usize) -> Self {
        Self {
            frames: Vec::new(),
            chains: Vec::new(),
            snapshot_height: 0,
            linked_by: vec![0; op_count],
            effect_height: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, frame: Continuation<Pending>) {
        self.effect_height = self.effect_height.min(self.frames.len());
        self.snapshot_height = self.snapshot_height.min(self.frames.len());
        self.frames.push(frame);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Continuation<Pending>> {
        self.frames.pop()
    }

    /// The pass's own frames, innermost first.
    pub fn pending(&self) -> impl Iterator<Item = Pending> {
        self.frames.iter().rev().filter_map(|frame| match frame {
            Continuation::Pass(pending) => Some(*pending),
            _ => None,
        })
    }

    /// Keeps the open calls from being remembered, so that they run again when they are repeated.
    pub fn note_effect(&mut self) {
        self.effect_height = self.frames.len();
    }

    /// Whether the frame just popped was open during an effect.
    pub fn had_effect(&self) -> bool {
        self.frames.len() < self.effect_height
    }

    /// The open calls. Each frame is looked at once, however many snapshots it lives through.
    pub fn chain(&mut self, code: &Bytecode, chains: &mut Chains) -> ChainId {
        self.chains.truncate(self.snapshot_height.min(self.frames.len()));
        let mut chain = self.chains.last().copied().unwrap_or(ChainId::EMPTY);
        for height in self.chains.len()..self.frames.len() {
            if let Continuation::Resume { next, .. } = self.frames[height] {
                let earlier = self.frames[..height].get(self.linked_by[next as usize] as usize);
                if !matches!(earlier, Some(&Continuation::Resume { next: same, .. }) if same == next) {
                    self.linked_by[next as usize] = height as u32;
                    chain = chains.extend(chain, code.nodes[next as usize - 1]);
                }
            }
            self.chains.push(chain);
        }
        self.snapshot_height = self.frames.len();
        chain
    }
}
