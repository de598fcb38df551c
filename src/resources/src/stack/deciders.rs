//! The tests that decide what a function protects and unprotects.
//!
//! Two paths may get to one depth under different tests. What each has shown is then lost, and an imbalance may appear
//! that no run has. So before one is believed, the function is followed again with the paths apart that differ in these.

use crate::flow::{Code, Number, Passage};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, InstId, reach};

/// Each number with the last rank at which it decides anything. `matters` picks the steps that count.
pub fn deciders(code: &Code, matters: impl Fn(InstId) -> bool) -> Vec<(Number, u32)> {
    let controllers = code.flow().controllers(code.body);
    let steps = code.all_steps().filter(|&step| matters(step)).collect_vec();
    let nearest = steps.iter().flat_map(|&step| controllers[code.body.block_of(step).index()].iter().copied());
    let branches = reach(nearest, |block: BlockId| controllers[block.index()].iter().copied());
    let choices =
        |step: InstId| code.choices.get(&step).into_iter().flatten().map(move |it| (code.body.block_of(step), it));
    let edges = |block: BlockId| code.edges[block.index()].iter().map(move |edge| (block, edge));

    let mut last = FxHashMap::<Number, u32>::default();
    let extend = |last: &mut FxHashMap<_, u32>, number, block: BlockId| {
        let rank = code.order.ranks[block.index()];
        last.insert(number, last.get(&number).map_or(rank, |&known| known.max(rank))).is_none()
    };
    for (block, passage) in branches.flat_map(edges).chain(steps.iter().copied().flat_map(choices)) {
        passage.way.facts.iter().for_each(|fact| _ = extend(&mut last, fact.number, block));
    }
    let all: Vec<(BlockId, &Passage)> =
        code.order.blocks.iter().copied().flat_map(edges).chain(code.all_steps().flat_map(choices)).collect();
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for &(block, passage) in all.iter().rev() {
            for (to, from) in passage.copies.iter().flat_map(|&(to, from)| code.sources(to, from)) {
                is_growing |=
                    from.number().is_some_and(|from| last.contains_key(&to) && extend(&mut last, from, block));
            }
        }
    }
    last.into_iter().sorted().collect()
}
