//! A body's blocks in an order fit for evaluation, with its loops nested.

use crate::{BlockId, Body, Terminator};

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
        let order = reverse_postorder(&successors);
        let mut predecessors = vec![Vec::new(); successors.len()];
        for &block in &order {
            successors[block.index()].iter().for_each(|next| predecessors[next.index()].push(block));
        }
        let mut live = vec![false; successors.len()];
        let returns = order.iter().copied().filter(|&block| matches!(body[block].terminator, Terminator::Return(_)));
        let mut pending: Vec<BlockId> = returns.collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut live[block.index()], true) {
                pending.extend(&predecessors[block.index()]);
            }
        }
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
        // The reversed graph, with block `b` as node `b + 1` and one exit as node 0.
        let node = |block: &BlockId| BlockId(block.0 + 1);
        let live =
            |blocks: &[BlockId]| blocks.iter().filter(|&&block| self.is_live(block)).map(node).collect::<Vec<_>>();
        let ids: Vec<BlockId> = (0..body.blocks.len() as u32).map(BlockId).collect();
        let returns = |block: &&BlockId| matches!(body[**block].terminator, Terminator::Return(_));
        let mut backward = vec![live(&ids.iter().filter(returns).copied().collect::<Vec<_>>())];
        backward.extend(self.predecessors.iter().map(|blocks| live(blocks)));
        let mut forward = vec![Vec::new(); backward.len()];
        for (later, earlier) in backward.iter().enumerate() {
            earlier.iter().for_each(|earlier| forward[earlier.index()].push(later));
        }
        let post_dominators = immediate_dominators(&reverse_postorder(&backward), &forward);
        let mut controllers = vec![Vec::new(); body.blocks.len()];
        for &block in &ids {
            for &next in &forward[block.index() + 1] {
                let mut runner = next;
                while runner != 0 && Some(runner) != post_dominators[block.index() + 1] {
                    controllers[runner - 1].push(block);
                    runner = post_dominators[runner].unwrap_or(0);
                }
            }
        }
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
            let mut exits: Vec<BlockId> = targets.filter(|target| self.is_live(*target) && !inside(target)).collect();
            exits.sort_unstable();
            exits.dedup();
            let nested = [vec![Region::Block(header)], self.components(&inner, successors, free)].concat();
            regions.push(Region::Loop(self.loops.len()));
            self.loops.push(Loop { header, regions: nested, blocks, exits });
        }
        regions
    }
}

/// Cooper, Harvey and Kennedy's iteration. `order` is a reverse postorder from node 0.
fn immediate_dominators(order: &[BlockId], predecessors: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut rank = vec![0; predecessors.len()];
    order.iter().enumerate().for_each(|(position, node)| rank[node.index()] = position);
    let mut dominators = vec![None; predecessors.len()];
    dominators[0] = Some(0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in &order[1..] {
            let known = predecessors[node.index()].iter().copied().filter(|&before| dominators[before].is_some());
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    let later = if rank[a] > rank[b] { &mut a } else { &mut b };
                    *later = dominators[*later].unwrap_or(0);
                }
                a
            });
            changed |= std::mem::replace(&mut dominators[node.index()], common) != common;
        }
    }
    dominators
}

fn reverse_postorder(successors: &[Vec<BlockId>]) -> Vec<BlockId> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    let mut stack = Vec::from_iter(successors.first().map(|next| (BlockId(0), next.iter().rev())));
    while let Some((block, remaining)) = stack.last_mut() {
        seen[block.index()] = true;
        match remaining.find(|next| !seen[next.index()]) {
            Some(&next) => stack.push((next, successors[next.index()].iter().rev())),
            None => order.extend(stack.pop().map(|done| done.0)),
        }
    }
    order.reverse();
    order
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
