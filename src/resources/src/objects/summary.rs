//! What a function does to the objects that it is given, and which new ones it leaves.

use super::record::{Entry, Exit, Misuse};
use crate::flow::{Bond, Guard, Slot};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use sextant_ir::{FunctionId, InstId, Place};
use sextant_library::Risk;
use smallvec::SmallVec;
use std::collections::BTreeMap;

pub type Summaries = FxHashMap<FunctionId, Summary>;

#[derive(Default)]
pub struct Summary {
    pub collects: Risk,
    /// The call in it that does.
    pub collector: Option<InstId>,
    pub fates: BTreeMap<Slot, Fate>,
    pub made: Vec<Made>,
}

/// A function uses an argument after it has allocated, and hasn't protected it.
#[derive(Clone)]
pub struct Need {
    pub risk: Risk,
    pub guard: Guard,
    /// The allocation and the use, in a function that has a body.
    pub collector: Option<InstId>,
    pub user: Option<InstId>,
    pub exit: Option<Place>,
    pub within: Option<Slot>,
}

/// What becomes of an object that a function is given unprotected. Where its paths differ, it is the best for the object.
#[derive(Clone, Default)]
pub struct Fate {
    pub need: Option<Need>,
    /// Whether it may be gone afterwards.
    pub collected: Risk,
    /// It may be gone afterwards, but not on the paths that return it.
    pub is_safe_as_result: bool,
    /// Another object holds it from now on.
    pub is_kept: bool,
    pub preserved: i8,
    pub entry: Option<Entry>,
    pub copies: SmallVec<[(Slot, Bond); 1]>,
    /// The cell that held it holds something else.
    pub is_overwritten: bool,
}

impl Fate {
    pub fn of(slot: Slot, exits: &[Exit], is_kept: bool, misuse: Option<&Misuse>) -> Self {
        let need = misuse.map(|it| {
            let &Misuse { risk, collector, user, exit, within, .. } = it;
            Need { risk, guard: it.guard.clone(), collector: Some(collector), user, exit, within }
        });
        let records = || exits.iter().map(|exit| &exit.record);

        let copies = exits.iter().flat_map(|exit| exit.slots.iter().copied()).filter(|copy| copy.0 != slot);
        let collected = records().map(|record| record.collected).max().unwrap_or_default();
        let as_result = exits.iter().filter(|exit| exit.slots.iter().any(|slot| slot.0 == Slot::Result));
        Self {
            need,
            collected,
            is_safe_as_result: as_result.map(|exit| exit.record.collected).max().is_some_and(|worst| worst < collected),
            is_kept,
            preserved: records().map(|record| record.preserved).max().unwrap_or_default(),
            entry: records()
                .find_map(|record| record.entries.first())
                .map(|it| Entry { above: it.above, ..Entry::default() }),
            copies: copies.sorted().dedup_by(|one, other| one.0 == other.0).collect(),
            is_overwritten: exits.iter().any(|exit| exit.slots.iter().all(|copy| copy.0 != slot)),
        }
    }
}

/// A new object that a function returns, or stores through a parameter.
pub struct Made {
    pub slots: SmallVec<[(Slot, Bond); 2]>,
    pub risk: Risk,
    pub entry: Option<Entry>,
    pub preserved: i8,
    pub collected: Risk,
    pub guard: Guard,
    /// The call in the function that makes it.
    pub maker: InstId,
}

impl Made {
    pub fn add(all: &mut Vec<Made>, exit: &Exit, risk: Risk, maker: InstId) {
        let Exit { record, slots, guard } = exit;
        if slots.iter().all(|slot| slot.1 == Bond::Token) {
            return;
        }
        let entry = record.entries.first().map(|entry| Entry { above: entry.above, ..Entry::default() });
        let (preserved, collected) = (record.preserved.max(0), record.collected);
        let is_same = |it: &&mut Made| {
            (&it.slots, it.risk, it.entry, it.preserved, it.collected) == (slots, risk, entry, preserved, collected)
        };
        match all.iter_mut().find(is_same) {
            Some(same) => same.guard.join(guard),
            None => {
                all.push(Made { slots: slots.clone(), risk, entry, preserved, collected, guard: guard.clone(), maker })
            }
        }
    }
}
