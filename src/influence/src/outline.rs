//! A function's control flow, with the paths that never return kept in.

use sextant_ir::{Block, BlockId, Body, ControlFlow, InstId, Loop, Region, Terminator};

pub struct Outline {
    pub flow: ControlFlow,
    /// For each block, those whose branches decide whether it runs. A test that only raises an error or ends the
    /// program doesn't count for the code after it.
    controllers: Vec<Vec<BlockId>>,
    /// For each block with phis, the blocks whose branches choose among their values.
    pub choosers: Vec<Vec<BlockId>>,
    pub order: Vec<BlockId>,
    /// The innermost loop round each block.
    pub loop_of: Vec<Option<usize>>,
    block_of: Vec<BlockId>,
    rank: Vec<usize>,
    dominator: Vec<BlockId>,
}

fn block_ids(body: &Body) -> impl Iterator<Item = BlockId> + use<> {
    (0..body.blocks.len() as u32).map(BlockId)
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
        let Some(last) = block_ids(body).filter(|id| is_stuck(id) && turns_back(id) && !has_exit(id)).max() else {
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

impl Outline {
    pub fn of(body: &Body) -> Outline {
        let (complete, count) = (with_exits(body), body.blocks.len());
        let (mut flow, returning) = (ControlFlow::of(&complete), ControlFlow::of(body));
        let mut controllers = flow.controllers(&complete);
        for (id, own) in block_ids(body).zip(returning.controllers(body)).filter(|(id, _)| returning.is_live(*id)) {
            controllers[id.index()] = own;
        }
        flow.regions.retain(|region| *region != Region::Block(BlockId(count as u32)));
        let (mut order, mut rank, mut loop_of) = (Vec::new(), vec![usize::MAX; count], vec![None; count]);
        flatten(&flow.regions, &flow.loops, &mut order);
        order.iter().enumerate().for_each(|(position, block)| rank[block.index()] = position);
        for (index, cycle) in flow.loops.iter().enumerate().rev() {
            cycle.blocks.iter().for_each(|block| loop_of[block.index()] = Some(index));
        }
        let block_of = block_ids(body).flat_map(|id| body[id].inst_ids().map(move |_| id)).collect();
        let (choosers, dominator) = Default::default();
        let mut outline = Outline { flow, controllers, choosers, order, loop_of, block_of, rank, dominator };
        outline.dominator = outline.dominators();
        let has_phis = |id: BlockId| {
            body[id].inst_ids().next().is_some_and(|first| matches!(body[first].op, sextant_ir::Op::Phi(_)))
        };
        outline.choosers =
            block_ids(body).map(|id| if has_phis(id) { outline.find_choosers(id) } else { Vec::new() }).collect();
        outline
    }

    fn dominators(&self) -> Vec<BlockId> {
        let mut dominators = vec![None; self.rank.len()];
        dominators[0] = Some(BlockId(0));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in self.order.iter().skip(1) {
                let known = self.predecessors(*block).iter().copied().filter(|from| dominators[from.index()].is_some());
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if self.rank[a.index()] > self.rank[b.index()] { &mut a } else { &mut b };
                        *later = dominators[later.index()].unwrap_or(BlockId(0));
                    }
                    a
                });
                changed |= std::mem::replace(&mut dominators[block.index()], common) != common;
            }
        }
        dominators.into_iter().map(|dominator| dominator.unwrap_or(BlockId(0))).collect()
    }

    fn find_choosers(&self, block: BlockId) -> Vec<BlockId> {
        let from = self.predecessors(block);
        let cycle = self.loop_of[block.index()].map(|index| &self.flow.loops[index]);
        match cycle.filter(|cycle| from.iter().filter(|&&from| !cycle.contains(from)).count() == 1) {
            Some(cycle) if cycle.header == block => self.with_controllers(from, |other| cycle.contains(other)),
            _ => self.with_controllers(from, |other| self.dominates(self.dominator[block.index()], other)),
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
        let (mut found, mut pending) = (Vec::new(), blocks.to_vec());
        while let Some(block) = pending.pop() {
            if let Err(position) = found.binary_search(&block)
                && wanted(block)
            {
                found.insert(position, block);
                pending.extend(self.controllers(block));
            }
        }
        found
    }

    pub fn block_of(&self, inst: InstId) -> BlockId {
        self.block_of[inst.index()]
    }

    pub fn is_in_loop(&self, block: BlockId) -> bool {
        self.loop_of[block.index()].is_some()
    }

    pub fn dominates(&self, first: BlockId, mut second: BlockId) -> bool {
        while self.rank[second.index()] > self.rank[first.index()] {
            second = self.dominator[second.index()];
        }
        first == second
    }

    /// Whether every path to `second` passes `first` before.
    pub fn precedes(&self, first: InstId, second: InstId) -> bool {
        let blocks = (self.block_of(first), self.block_of(second));
        if blocks.0 == blocks.1 { first < second } else { self.dominates(blocks.0, blocks.1) }
    }
}

/// The blocks of a loop that may leave it, other than by an exception from a call.
pub fn exiting(body: &Body, cycle: &Loop) -> Vec<BlockId> {
    let leaves = |block: &BlockId| match body[*block].terminator {
        Terminator::Invoke { normal, .. } => !cycle.contains(normal),
        ref terminator => terminator.successors().iter().any(|&next| !cycle.contains(next)),
    };
    cycle.blocks.iter().copied().filter(leaves).collect()
}
