//! What the tests on some paths have shown.

use super::mask::Mask;
use super::values::{Number, Values};
use smallvec::SmallVec;

/// Sorted by number.
#[derive(Clone, Default, PartialEq)]
pub struct Known(SmallVec<[(Number, Mask); 4]>);

impl Known {
    fn find(&self, number: Number) -> Result<usize, usize> {
        self.0.binary_search_by_key(&number, |entry| entry.0)
    }

    pub fn get(&self, values: &Values, number: Number) -> Mask {
        self.find(number).map_or(values.about(number).mask, |at| self.0[at].1)
    }

    pub fn set(&mut self, values: &Values, number: Number, mask: Mask) {
        match (self.find(number), mask == values.about(number).mask || values.is_opaque(number)) {
            (Ok(at), true) => _ = self.0.remove(at),
            (Ok(at), false) => self.0[at].1 = mask,
            (Err(at), false) => self.0.insert(at, (number, mask)),
            (Err(_), true) => {}
        }
    }

    /// False if that can't be.
    pub fn assume(&mut self, values: &Values, number: Number, mask: Mask) -> bool {
        let narrowed = self.get(values, number) & mask;
        self.set(values, number, narrowed);
        !narrowed.is_empty()
    }

    pub fn forget(&mut self, is_lost: impl Fn(Number) -> bool) {
        self.0.retain(|entry| !is_lost(entry.0));
    }

    /// Keeps what holds on the other's paths too. True if anything is lost.
    pub fn join(&mut self, other: &Known) -> bool {
        let mut is_changed = false;
        self.0.retain(|(number, mask)| {
            let joined = other.find(*number).map_or(Mask::ANY, |at| *mask | other.0[at].1);
            is_changed |= std::mem::replace(mask, joined) != joined;
            joined != Mask::ANY
        });
        is_changed
    }
}
