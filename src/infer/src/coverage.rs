//! Which blocks of the package's own functions a run has followed.

use serde::{Deserialize, Serialize};
use sextant_ir::{BlockId, FunctionId};
use sextant_slice::{Code, Target};
use sextant_state::{Event, EventKind};
use std::collections::BTreeMap;

/// A longer function wouldn't be followed from a caller that is checked alone.
const MAX_CALLEE: usize = 200;

pub(crate) const TOO_MANY_STEPS: &str = "it takes too many steps to follow";

/// How far the runs of a routine, or of a function by itself, got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Why the function's own body wasn't followed to its end, if it wasn't.
    pub cut_short: Option<String>,
    /// Only of a routine.
    pub followed: FollowedBlocks,
}

/// A set of one function's blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BlockSet(Vec<u64>);

impl BlockSet {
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

    pub fn include(&mut self, other: &BlockSet) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }
}

/// By the functions' keys, which outlast an edit elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FollowedBlocks(BTreeMap<u64, BlockSet>);

impl FollowedBlocks {
    /// What a routine's run has followed as far as a run of each function by itself would.
    pub(crate) fn in_full(code: &Code, events: &[Event]) -> FollowedBlocks {
        let (mut followed, mut open) = (FollowedBlocks::default(), BTreeMap::<u32, (FunctionId, BlockId)>::new());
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
    pub(crate) fn outermost(events: &[Event]) -> BlockSet {
        let mut blocks = BlockSet::default();
        for event in events.iter().filter(|event| event.site.context == 0) {
            if let EventKind::Block(block) = event.kind {
                blocks.insert(block);
            }
        }
        blocks
    }

    pub fn include(&mut self, other: &FollowedBlocks) {
        other.0.iter().for_each(|(&key, blocks)| self.insert(key, blocks));
    }

    pub(crate) fn insert(&mut self, key: u64, blocks: &BlockSet) {
        self.0.entry(key).or_default().include(blocks);
    }

    pub(crate) fn of(&self, key: u64) -> BlockSet {
        self.0.get(&key).cloned().unwrap_or_default()
    }
}
