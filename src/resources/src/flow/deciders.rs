//! The tests that decide whether some steps of a function are taken.
//!
//! Two paths may get to one state under different tests. What each has shown is then lost, and a fault may appear that no
//! run has. So before one is believed, the function is followed again with the paths apart that differ in these.

use super::code::Code;
use super::known::Known;
use super::values::Number;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use sextant_ir::{BlockId, InstId, reach};
use std::collections::BTreeMap;

/// Each number with the blocks in which it may yet decide something.
#[derive(Default)]
pub struct Deciders(Vec<(Number, FixedBitSet)>);

impl Deciders {
    /// `matters` picks the steps.
    pub fn of(code: &Code, matters: impl Fn(InstId) -> bool) -> Self {
        let (controllers, block_of) = (code.flow().controllers(code.body), |step| code.body.block_of(step));
        let steps = code.all_steps().filter(|&step| matters(step)).collect_vec();
        let choices = |step: InstId| code.choices.get(&step).into_iter().flatten().map(move |it| (block_of(step), it));
        let edges = |block: BlockId| code.edges[block.index()].iter().map(move |edge| (block, edge));
        let branches = steps.iter().flat_map(|&step| controllers[block_of(step).index()].iter().copied()).unique();
        let tests = branches.flat_map(edges).chain(steps.iter().copied().flat_map(choices));
        let tested = tests.flat_map(|(block, passage)| passage.way.facts.iter().map(move |fact| (fact.number, block)));

        let passages = code.order.blocks.iter().copied().flat_map(edges).chain(code.all_steps().flat_map(choices));
        let copies = passages.flat_map(|(block, passage)| {
            let sources = passage.copies.iter().flat_map(|&(to, from)| code.sources(to, from));
            sources.filter_map(move |(to, from)| Some((to, (from.number()?, block))))
        });
        let copies = copies.into_group_map();
        let mut uses = BTreeMap::<Number, Vec<BlockId>>::new();
        let sources = |(number, _)| copies.get(&number).into_iter().flatten().copied();
        reach(tested, sources).for_each(|(number, block)| uses.entry(number).or_default().push(block));

        let live = |number: Number, uses: Vec<BlockId>| {
            let is_renewed = |block: &BlockId| code.values.about(number).blocks.contains(block);
            let before = |block: BlockId| {
                code.order.predecessors[block.index()].iter().copied().filter(move |_| !is_renewed(&block))
            };
            reach(uses, before).map(BlockId::index).collect()
        };
        Self(uses.into_iter().map(|(number, uses)| (number, live(number, uses))).collect())
    }

    pub fn tell_apart(&self, code: &Code, block: BlockId, known: &Known, other: &Known) -> bool {
        let differs = |number| known.get(&code.values, number) != other.get(&code.values, number);
        self.0.iter().any(|(number, live)| live.contains(block.index()) && differs(*number))
    }
}
