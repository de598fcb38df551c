//! The order in which a function's blocks are followed.

use super::world::{self, World};
use sextant_ir::{BlockId, Body, Terminator, postorder, reach};

pub struct Order {
    /// Those that can run, in reverse postorder.
    pub blocks: Vec<BlockId>,
    pub ranks: Vec<u32>,
    /// For each block, the lowest rank that can follow it, or its own.
    pub earliest: Vec<u32>,
    /// True at least of every block in a cycle.
    pub may_repeat: Vec<bool>,
    /// A return can be reached from it without an exception.
    pub may_return: Vec<bool>,
    /// Where each block's instructions end, which is after a call that doesn't return.
    pub ends: Vec<u32>,
    pub stops: Vec<bool>,
    pub predecessors: Vec<Vec<BlockId>>,
}

impl Order {
    pub fn of(world: &World, body: &Body) -> Self {
        let count = body.blocks.len();
        let stop: Vec<Option<u32>> = body.block_ids().map(|block| world.stop_in(body, block)).collect();
        let successors = |block: BlockId| world::successors(body, block, stop[block.index()].is_some());
        let successors: Vec<Vec<BlockId>> = body.block_ids().map(successors).collect();
        let mut blocks = postorder([BlockId(0)], |block| successors[block.index()].iter().copied());
        blocks.reverse();
        let (mut ranks, mut predecessors) = (vec![u32::MAX; count], vec![Vec::new(); count]);
        for (&block, rank) in blocks.iter().zip(0..) {
            ranks[block.index()] = rank;
            successors[block.index()].iter().for_each(|next| predecessors[next.index()].push(block));
        }

        let mut earliest = vec![u32::MAX; count];
        for (&block, rank) in blocks.iter().zip(0..) {
            let mut pending = vec![block];
            while let Some(next) = pending.pop() {
                if earliest[next.index()] == u32::MAX {
                    earliest[next.index()] = rank;
                    pending.extend(&predecessors[next.index()]);
                }
            }
        }
        // Every cycle through a block has an edge that goes back across its rank.
        let (mut may_repeat, mut lowest) = (vec![false; count], u32::MAX);
        for &block in blocks.iter().rev() {
            lowest = successors[block.index()].iter().fold(lowest, |lowest, next| lowest.min(ranks[next.index()]));
            may_repeat[block.index()] = lowest <= ranks[block.index()];
        }

        let goes_on = |block: &BlockId| stop[block.index()].is_none();
        let exits = blocks.iter().copied().filter(|&block| matches!(body[block].terminator, Terminator::Return(_)));
        let throws_to =
            |from: BlockId, to| matches!(body[from].terminator, Terminator::Invoke { unwind, .. } if unwind == to);
        let before = |to: BlockId| {
            predecessors[to.index()].iter().copied().filter(goes_on).filter(move |&from| !throws_to(from, to))
        };
        let mut may_return = vec![false; count];
        reach(exits.filter(goes_on), before).for_each(|block| may_return[block.index()] = true);

        let ends =
            body.block_ids().map(|block| stop[block.index()].map_or(body[block].insts.end, |at| at + 1)).collect();
        let stops = stop.iter().map(Option::is_some).collect();
        Self { blocks, ranks, earliest, may_repeat, may_return, ends, stops, predecessors }
    }
}
