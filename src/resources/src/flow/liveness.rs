//! Where a value is still needed.

use super::order::Order;
use super::values::Value;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, Body, Op};
use std::cell::OnceCell;

/// Each value's blocks are found when they are first asked for, as few values ever are.
#[derive(Default)]
pub struct Liveness(FxHashMap<Value, (Vec<BlockId>, OnceCell<FixedBitSet>)>);

impl Liveness {
    /// A phi uses its operand at the end of the block that it comes from.
    pub fn add_use(&mut self, value: Value, block: BlockId) {
        let blocks = &mut self.0.entry(value).or_default().0;
        blocks.extend((blocks.last() != Some(&block)).then_some(block));
    }

    /// Whether a value is needed where a block starts, after its phis.
    pub fn is_live(&self, body: &Body, order: &Order, value: Value, block: BlockId) -> bool {
        let Some((uses, live)) = self.0.get(&value) else { return false };
        let find = || {
            let inst = if let Value::Inst(inst) = value { Some(inst) } else { None };
            let (home, is_phi) =
                (inst.map(|it| body.block_of(it)), inst.is_some_and(|it| matches!(body[it].op, Op::Phi(_))));
            let (mut live, mut pending) = (FixedBitSet::with_capacity(body.blocks.len()), uses.clone());
            while let Some(block) = pending.pop() {
                if Some(block) == home {
                    live.set(block.index(), is_phi);
                } else if !live.put(block.index()) {
                    pending.extend(&order.predecessors[block.index()]);
                }
            }
            live
        };
        live.get_or_init(find).contains(block.index())
    }
}
