//! Which blocks of the package's own functions a run has followed.

use serde::{Deserialize, Serialize};
use sextant_ir::{BlockId, FunctionId};
use sextant_slice::{Code, Target};
use sextant_state::{Event, EventKind};
use std::collections::BTreeMap;

/// A longer function wouldn't be followed from a caller that is checked alone.
const MAX_CALLEE: usize = 200;

/// A set of one function's blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blocks(Vec<u64>);

impl Blocks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.0.get(block.index() / 64).is_some_and(|word| word >> (block.0 % 64) & 1 == 1)
    }

    pub fn insert(&mut self, block: BlockId) {
        self.0.resize(self.0.len().max(block.index() / 64 + 1), 0);
        self.0[block.index() / 64] |= 1 << (block.0 % 64);
    }

    pub fn include(&mut self, other: &Blocks) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// By the functions' keys, which outlast an edit elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Followed(BTreeMap<u64, Blocks>);

impl Followed {
    /// What a routine's run has followed as far as a run of each function by itself would.
    pub(super) fn in_full(code: &Code, events: &[Event]) -> Followed {
        let (mut followed, mut open) = (Followed::default(), BTreeMap::<u32, (FunctionId, BlockId)>::new());
        let mut close = |(function, block): (FunctionId, BlockId)| {
            let (Some(targets), Some(body)) = (code.targets(function), code.body(function)) else { return };
            let plan = code.plan(function, body, true);
            if targets.in_block(block) != Target::Access || plan.follows_accesses(block) || !plan.flow.is_live(block) {
                followed.0.entry(targets.key).or_default().insert(block);
            }
        };
        // A call that was begun and given up would fare no better in a run of its caller alone.
        let is_passed_by = |before: &Event| match before.kind {
            EventKind::Call { function, .. } => {
                code.body(function).is_some_and(|body| body.insts.len() <= MAX_CALLEE)
                    && code.summaries[function.index()].uses_objects
            }
            _ => false,
        };
        for (at, event) in events.iter().enumerate() {
            let context = event.site.context;
            match event.kind {
                EventKind::Block(block) => {
                    open.insert(context, (event.site.function, block)).into_iter().for_each(&mut close)
                }
                EventKind::Handed { .. } if events[..at].last().is_some_and(is_passed_by) => _ = open.remove(&context),
                _ => {}
            }
        }
        open.into_values().for_each(close);
        followed
    }

    /// The blocks that a run has begun in the call that it starts with.
    pub(super) fn outermost(events: &[Event]) -> Blocks {
        let mut blocks = Blocks::default();
        for event in events.iter().filter(|event| event.site.context == 0) {
            if let EventKind::Block(block) = event.kind {
                blocks.insert(block);
            }
        }
        blocks
    }

    pub fn include(&mut self, other: &Followed) {
        other.0.iter().for_each(|(&key, blocks)| self.insert(key, blocks));
    }

    pub(crate) fn insert(&mut self, key: u64, blocks: &Blocks) {
        self.0.entry(key).or_default().include(blocks);
    }

    pub(crate) fn of(&self, key: u64) -> Blocks {
        self.0.get(&key).cloned().unwrap_or_default()
    }
}
