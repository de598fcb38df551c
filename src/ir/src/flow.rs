//! A body's blocks in an order fit for evaluation, with its loops nested.

use crate::dominators::immediate_dominators;
use crate::{BlockId, Body, InstId, Terminator, postorder, reach};
use itertools::Itertools;

impl Body {
    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + Clone + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn block_of(&self, inst: InstId) -> BlockId {
        BlockId(self.blocks.partition_point(|block| block.insts.end <= inst.0) as u32)
    }

    /// The blocks that may come next if nothing is thrown.
    pub fn normal_successors(&self, block: BlockId) -> Vec<BlockId> {
        match self[block].terminator {
            Terminator::Invoke { normal, .. } => vec![normal],
            ref other => other.successors(),
        }
    }

    pub(crate) fn reverse_postorder(&self) -> Vec<BlockId> {
        postorder(self.block_ids().take(1), |block| self[block].terminator.successors()).into_iter().rev().collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    Block(BlockId),
    /// An index into `ControlFlow::loops`.
    Loop(usize),
}

/// A strongly connected set of blocks. Edges from outside may enter it anywhere, not only at its header.
#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// The header first. Every edge goes forward in this order, but for those to the header.
    pub regions: Vec<Region>,
    /// Sorted, with those of inner loops.
    pub blocks: Vec<BlockId>,
    /// The live blocks outside it that it leads to.
    pub exits: Vec<BlockId>,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    pub fn defines(&self, body: &Body, inst: InstId) -> bool {
        self.contains(body.block_of(inst))
    }
}

/// It leaves out the blocks from which no return can be reached, such as those that raise errors.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    pub regions: Vec<Region>,
    /// Inner loops come before outer ones.
    pub loops: Vec<Loop>,
    pub predecessors: Vec<Vec<BlockId>>,
    live: Vec<bool>,
}

impl ControlFlow {
    pub fn of(body: &Body) -> ControlFlow {
        let successors: Vec<Vec<BlockId>> = body.blocks.iter().map(|block| block.terminator.successors()).collect();
        let order = body.reverse_postorder();
        let mut predecessors = vec![Vec::new(); successors.len()];
        for &block in &order {
            successors[block.index()].iter().for_each(|next| predecessors[next.index()].push(block));
        }
        let mut live = vec![false; successors.len()];
        let returns = order.iter().copied().filter(|&block| matches!(body[block].terminator, Terminator::Return(_)));
        reach(returns, |block| predecessors[block.index()].iter().copied())
            .for_each(|block| live[block.index()] = true);
        let order: Vec<BlockId> = order.into_iter().filter(|block| live[block.index()]).collect();
        let mut flow = ControlFlow { regions: Vec::new(), loops: Vec::new(), predecessors, live };
        flow.regions = flow.components(&order, &successors, &mut vec![false; successors.len()]);
        flow
    }

    pub fn is_live(&self, block: BlockId) -> bool {
        self.live[block.index()]
    }

    /// For each block, those whose branches decide whether it runs, on the paths that return.
    pub fn controllers(&self, body: &Body) -> Vec<Vec<BlockId>> {
        let exit = BlockId(body.blocks.len() as u32);
        let edges = body.block_ids().flat_map(|to| self.predecessors[to.index()].iter().map(move |&from| (to, from)));
        let backward = edges.filter(|&(_, from)| self.is_live(from));
        let returns =
            body.block_ids().filter(|&id| self.is_live(id) && matches!(body[id].terminator, Terminator::Return(_)));
        let post_dominator = immediate_dominators(exit, returns.map(|block| (exit, block)).chain(backward.clone()));
        let mut controllers = vec![Vec::new(); body.blocks.len()];
        for (mut runner, block) in backward {
            let end = post_dominator(block);
            while runner != exit && runner != end {
                controllers[runner.index()].push(block);
                runner = post_dominator(runner);
            }
        }
        controllers.iter_mut().for_each(|blocks| blocks.sort_unstable());
        controllers
    }

    /// Kosaraju's second pass over `order`, and again inside each loop without its header.
    fn components(&mut self, order: &[BlockId], successors: &[Vec<BlockId>], free: &mut [bool]) -> Vec<Region> {
        order.iter().for_each(|block| free[block.index()] = true);
        let mut components = Vec::new();
        for &first in order {
            let (mut members, mut pending) = (Vec::new(), vec![first]);
            while let Some(block) = pending.pop() {
                if std::mem::take(&mut free[block.index()]) {
                    members.push(block);
                    pending.extend(&self.predecessors[block.index()]);
                }
            }
            components.extend((!members.is_empty()).then_some(members));
        }
        let mut regions = Vec::new();
        for mut blocks in components {
            let header = blocks[0];
            if blocks.len() == 1 && !successors[header.index()].contains(&header) {
                regions.push(Region::Block(header));
                continue;
            }
            blocks.sort_unstable();
            let inside = |block: &BlockId| blocks.binary_search(block).is_ok();
            let inner: Vec<BlockId> = order.iter().copied().filter(|block| *block != header && inside(block)).collect();
            let targets = blocks.iter().flat_map(|block| &successors[block.index()]).copied();
            let exits = targets.filter(|target| self.is_live(*target) && !inside(target)).sorted().dedup().collect();
            let nested = [vec![Region::Block(header)], self.components(&inner, successors, free)].concat();
            regions.push(Region::Loop(self.loops.len()));
            self.loops.push(Loop { header, regions: nested, blocks, exits });
        }
        regions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Block;

    /// A block with no successor returns, unless it is the last, which never does.
    fn flow(edges: &[&[u32]]) -> ControlFlow {
        let block = |(index, targets): (usize, &&[u32])| {
            let terminator = match targets {
                [] if index + 1 == edges.len() => Terminator::Unreachable,
                [] => Terminator::Return(None),
                _ => Terminator::AnyOf(targets.iter().copied().map(BlockId).collect()),
            };
            Block { insts: 0..0, terminator, place: None }
        };
        ControlFlow::of(&Body { blocks: edges.iter().enumerate().map(block).collect(), ..Body::default() })
    }

    #[test]
    fn loops_nest_and_error_blocks_are_left_out() {
        let flow = flow(&[&[1], &[2, 4], &[2, 3, 5], &[1], &[], &[]]);
        assert_eq!(flow.regions, [Region::Block(BlockId(0)), Region::Loop(1), Region::Block(BlockId(4))]);
        assert_eq!(flow.loops[1].regions, [Region::Block(BlockId(1)), Region::Loop(0), Region::Block(BlockId(3))]);
        assert_eq!(flow.loops[0].exits, [BlockId(3)]);
    }

    #[test]
    fn a_loop_with_two_entries_is_one_loop() {
        let flow = flow(&[&[1, 2], &[2], &[1, 3], &[], &[]]);
        assert_eq!(flow.loops.len(), 1);
        assert_eq!(flow.loops[0].blocks, [BlockId(1), BlockId(2)]);
    }
}
