//! Branches that choose an argument by choosing between calls, as in `if (c) f(1); else f(2);`.

use crate::outline::FullFlow;
use itertools::iproduct;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Operand, Program};

/// For a call and the position of an argument, the blocks whose branches choose between it and another value.
pub type Rivals = FxHashMap<(InstId, usize), Vec<BlockId>>;

pub fn find(program: &Program, body: &Body, outline: &FullFlow) -> Rivals {
    let mut calls: FxHashMap<FunctionId, Vec<_>> = FxHashMap::default();
    for &block in &outline.order {
        for inst in body[block].inst_ids() {
            if let Op::Call { callee: Operand::Function(callee), arguments } = &body[inst].op
                && program[*callee].body.is_some()
            {
                let controllers = outline.with_controllers(outline.controllers(block), |_| true);
                calls.entry(*callee).or_default().push((inst, block, arguments, controllers));
            }
        }
    }
    let mut rivals = Rivals::default();
    let pairs = calls.values().flat_map(|calls| iproduct!(calls, calls));
    for ((inst, block, arguments, controllers), (_, other, other_arguments, other_controllers)) in pairs {
        if outline.dominates(*block, *other) || outline.dominates(*other, *block) {
            continue;
        }
        let leads_to_both = |next: &BlockId| outline.dominates(*next, *block) && outline.dominates(*next, *other);
        let parts = |test: &&BlockId| {
            other_controllers.contains(test) && !body[**test].terminator.successors().iter().any(leads_to_both)
        };
        let differing = (0..arguments.len()).filter(|&index| arguments.get(index) != other_arguments.get(index));
        for (test, index) in iproduct!(controllers.iter().filter(parts), differing) {
            let tests = rivals.entry((*inst, index)).or_default();
            if !tests.contains(test) {
                tests.push(*test);
            }
        }
    }
    rivals
}
