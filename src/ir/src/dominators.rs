//! Which blocks lie on every path to which.

use crate::{BlockId, Body};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::DiGraph;

pub struct Dominators {
    immediate: Vec<BlockId>,
    /// A block that can't be reached has the last, and only the entry above it.
    ranks: Vec<usize>,
}

impl Dominators {
    pub fn of(body: &Body) -> Self {
        let edges =
            body.block_ids().flat_map(|id| body[id].terminator.successors().into_iter().map(move |to| (id, to)));
        let mut ranks = vec![usize::MAX; body.blocks.len()];
        body.reverse_postorder().into_iter().zip(0..).for_each(|(block, rank)| ranks[block.index()] = rank);
        let immediate = immediate_dominators(BlockId(0), edges);
        Self { immediate: body.block_ids().map(immediate).collect(), ranks }
    }

    /// For the entry, itself.
    pub fn immediate(&self, block: BlockId) -> BlockId {
        self.immediate[block.index()]
    }

    pub fn dominates(&self, first: BlockId, mut second: BlockId) -> bool {
        while self.ranks[second.index()] > self.ranks[first.index()] {
            second = self.immediate(second);
        }
        first == second
    }
}

/// Gives the root for a node that has none.
pub(crate) fn immediate_dominators(
    root: BlockId,
    edges: impl Iterator<Item = (BlockId, BlockId)>,
) -> impl Fn(BlockId) -> BlockId {
    // The first edge makes sure that the root is a node.
    let graph = DiGraph::<(), ()>::from_edges([(root, root)].into_iter().chain(edges).map(|(from, to)| (from.0, to.0)));
    let tree = simple_fast(&graph, root.0.into());
    move |block| tree.immediate_dominator(block.0.into()).map_or(root, |node| BlockId(node.index() as u32))
}
