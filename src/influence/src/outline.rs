//! A function's control flow, with the paths that never return kept in.

use itertools::Itertools;
use sextant_ir::{Block, BlockId, Body, ControlFlow, Dominators, InstId, Loop, Op, Region, Terminator, reach};

pub struct FullFlow {
    pub flow: ControlFlow,
    /// For each block, those whose branches decide whether it runs. A test that only raises an error or ends the
    /// program doesn't count for the code after it.
    controllers: Vec<Vec<BlockId>>,
    /// For each block with phis, the blocks whose branches choose among their values.
    pub choosers: Vec<Vec<BlockId>>,
    pub order: Vec<BlockId>,
    /// The innermost loop round each block.
    pub loop_of: Vec<Option<usize>>,
    dominators: Dominators,
}

/// A copy of the blocks in which every one leads to a return.
fn with_exits(body: &Body) -> Body {
    let mut copy = Body { blocks: body.blocks.clone(), ..Body::default() };
    for block in copy.blocks.iter_mut().filter(|block| block.terminator.successors().is_empty()) {
        block.terminator = Terminator::Return(None);
    }
    let exit = BlockId(copy.blocks.len() as u32);
    copy.blocks.push(Block { insts: 0..0, terminator: Terminator::Return(None), place: None });
    // An endless loop gets a way out where it turns back. Those before it then have one through it.
    loop {
        let flow = ControlFlow::of(&copy);
        let turns_back = |id: &BlockId| body[*id].terminator.successors().iter().any(|next| next <= id);
        let is_stuck = |id: &BlockId| !flow.is_live(*id) && !flow.predecessors[id.index()].is_empty();
        let has_exit = |id: &BlockId| copy[*id].terminator.successors().contains(&exit);
        let Some(last) = body.block_ids().filter(|id| is_stuck(id) && turns_back(id) && !has_exit(id)).max() else {
            break;
        };
        copy.blocks[last.index()].terminator =
            Terminator::AnyOf([body[last].terminator.successors(), vec![exit]].concat());
    }
    copy
}

fn flatten(regions: &[Region], loops: &[Loop], order: &mut Vec<BlockId>) {
    for region in regions {
        match *region {
            Region::Block(block) => order.push(block),
            Region::Loop(index) => flatten(&loops[index].regions, loops, order),
        }
    }
}

impl FullFlow {
    pub fn of(body: &Body) -> FullFlow {
        let (complete, count) = (with_exits(body), body.blocks.len());
        let (mut flow, returning) = (ControlFlow::of(&complete), ControlFlow::of(body));
        let mut controllers = flow.controllers(&complete);
        for (id, own) in body.block_ids().zip(returning.controllers(body)).filter(|(id, _)| returning.is_live(*id)) {
            controllers[id.index()] = own;
        }
        flow.regions.retain(|region| *region != Region::Block(BlockId(count as u32)));
        let (mut order, mut loop_of) = (Vec::new(), vec![None; count]);
        flatten(&flow.regions, &flow.loops, &mut order);
        for (index, cycle) in flow.loops.iter().enumerate().rev() {
            cycle.blocks.iter().for_each(|block| loop_of[block.index()] = Some(index));
        }
        let (choosers, dominators) = (Vec::new(), Dominators::of(body));
        let mut outline = FullFlow { flow, controllers, choosers, order, loop_of, dominators };
        let has_phis = |id: BlockId| body[id].inst_ids().take(1).any(|first| matches!(body[first].op, Op::Phi(_)));
        outline.choosers =
            body.block_ids().map(|id| if has_phis(id) { outline.find_choosers(id) } else { Vec::new() }).collect();
        outline
    }

    fn find_choosers(&self, block: BlockId) -> Vec<BlockId> {
        let from = self.predecessors(block);
        let cycle = self.loop_of[block.index()].map(|index| &self.flow.loops[index]);
        match cycle.filter(|cycle| from.iter().filter(|&&from| !cycle.contains(from)).count() == 1) {
            Some(cycle) if cycle.header == block => self.with_controllers(from, |other| cycle.contains(other)),
            _ => self.with_controllers(from, |other| self.dominates(self.dominators.immediate(block), other)),
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.flow.predecessors[block.index()]
    }

    pub fn controllers(&self, block: BlockId) -> &[BlockId] {
        &self.controllers[block.index()]
    }

    /// These blocks, their controllers and theirs in turn, as far as they are `wanted`.
    pub fn with_controllers(&self, blocks: &[BlockId], wanted: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
        let starts = blocks.iter().copied().filter(|&block| wanted(block));
        reach(starts, |it| self.controllers(it).iter().copied().filter(|&it| wanted(it))).sorted_unstable().collect()
    }

    pub fn is_in_loop(&self, block: BlockId) -> bool {
        self.loop_of[block.index()].is_some()
    }

    pub fn dominates(&self, first: BlockId, second: BlockId) -> bool {
        self.dominators.dominates(first, second)
    }

    /// Whether every path to `second` passes `first` before.
    pub fn precedes(&self, body: &Body, first: InstId, second: InstId) -> bool {
        let blocks = (body.block_of(first), body.block_of(second));
        if blocks.0 == blocks.1 { first < second } else { self.dominates(blocks.0, blocks.1) }
    }
}

/// The blocks of a loop that may leave it, other than by an exception from a call.
pub fn exiting(body: &Body, cycle: &Loop) -> Vec<BlockId> {
    let leaves = |block: &BlockId| body.normal_successors(*block).iter().any(|&next| !cycle.contains(next));
    cycle.blocks.iter().copied().filter(leaves).collect()
}
