//! Call chains, stored as a tree so that a snapshot of the stack shares all but its newest calls.

use telomare_base::id;
use telomare_term::core::NodeId;

id! {
    /// The calls that were open at one moment.
    pub ChainId
}

impl ChainId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Clone, Debug, Default)]
pub struct Chains {
    /// By chain, less one: the chain before its last node, and that node.
    links: Vec<(ChainId, NodeId)>,
}

impl Chains {
    /// The chain's nodes, outermost first. A call that a recursion repeats is there once.
    pub fn nodes(&self, mut chain: ChainId) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        while chain != ChainId::EMPTY {
            let (before, node) = self.links[chain.index() - 1];
            nodes.push(node);
            chain = before;
        }
        nodes.reverse();
        nodes
    }

    pub(crate) fn extend(&mut self, chain: ChainId, node: NodeId) -> ChainId {
        self.links.push((chain, node));
        ChainId::new(self.links.len())
    }
}
