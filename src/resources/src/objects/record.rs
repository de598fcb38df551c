//! What is known of one object on some paths.

use crate::flow::{Bond, Cell, Guard, Holders, Slot, Value, Witness};
use crate::stack::Shift;
use sextant_ir::InstId;
use sextant_library::Risk;
use smallvec::SmallVec;

/// Its place on the protection stack. Either number is enough to tell when it comes off.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Entry {
    /// The depth that it made.
    pub depth: Option<i64>,
    pub above: Option<i64>,
    /// The variable that holds its index, for `REPROTECT`.
    pub index: Option<Cell>,
}

#[derive(Clone, PartialEq)]
pub struct Record {
    pub holders: Holders,
    pub entries: SmallVec<[Entry; 1]>,
    /// How often it is preserved, less how often it is released.
    pub preserved: i8,
    /// Whether it may be gone.
    pub collected: Risk,
    pub collector: Witness<Option<InstId>>,
    /// The call that last took its protection away.
    pub exposer: Witness<Option<InstId>>,
    /// The last store of it to memory that outlives the function.
    pub store: Witness<Option<InstId>>,
}

/// A record at a return.
pub struct Exit {
    pub record: Record,
    pub slots: SmallVec<[(Slot, Bond); 2]>,
    pub guard: Guard,
}

/// A use of an object that may be gone.
pub struct Misuse {
    pub risk: Risk,
    pub collector: InstId,
    pub exposer: Option<InstId>,
    /// `None` for a return.
    pub user: Option<InstId>,
    pub exit: Option<sextant_ir::Place>,
    /// The slot through which the collector itself uses it.
    pub within: Option<Slot>,
    pub bond: Bond,
    /// A value that is the object itself.
    pub value: Option<Value>,
    pub guard: Guard,
}

impl Record {
    pub fn new(holders: Holders) -> Self {
        let (entries, collected, collector, exposer, store) = Default::default();
        Self { holders, entries, preserved: 0, collected, collector, exposer, store }
    }

    pub fn is_protected(&self) -> bool {
        !self.entries.is_empty() || self.preserved > 0
    }

    pub fn expose_to(&mut self, risk: Risk, collector: InstId) {
        if !self.is_protected() && risk > self.collected && (risk == Risk::Real || self.collected == Risk::Never) {
            (self.collected, self.collector.0) = (risk, Some(collector));
        }
    }

    /// An entry above another lasts no longer, unless that one is replaced.
    pub fn push(&mut self, entry: Entry) {
        if self.entries.iter().all(|below| below.index.is_some() && below.index != entry.index) {
            self.entries.push(entry);
        }
    }

    pub fn remove_entries(&mut self, call: InstId, is_removed: impl Fn(&Entry) -> bool) {
        let count = self.entries.len();
        self.entries.retain(|entry| !is_removed(entry));
        if self.entries.len() < count {
            self.exposer.0 = Some(call);
        }
    }

    /// `reach` is the most that the function's calls can take off by constant counts, so more above needn't be counted.
    pub fn shift(&mut self, call: InstId, shift: Shift, reach: i64) {
        for entry in &mut self.entries {
            let by_depth = shift.depth.zip(entry.depth).map(|(depth, own)| depth - own);
            let by_count = entry.above.zip(shift.by).map(|(above, by)| above + by).filter(|&above| above <= reach);
            entry.above = if shift.depth.is_some_and(|depth| depth <= 0) { Some(-1) } else { by_depth.or(by_count) };
        }
        self.remove_entries(call, |entry| entry.above.is_some_and(|above| above < 0));
    }

    pub fn release(&mut self, call: InstId, times: i8) {
        (self.preserved, self.exposer.0) = (self.preserved.saturating_sub(times).max(-1), Some(call));
    }

    pub fn forget_parts(&mut self) {
        self.holders.retain(|_, bond| bond != Bond::Part);
    }
}
