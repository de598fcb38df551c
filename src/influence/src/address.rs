//! Where in an object a pointer may point.

use crate::sets::Member;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AllocationId(pub u32);

/// The byte offsets `first + k * stride`, for any whole `k`, or for `k >= 0` if they are `rising`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offsets {
    first: i64,
    stride: i64,
    rising: bool,
}

/// Larger offsets aren't told apart, so that no sum overflows.
const FARTHEST: u64 = 1 << 40;

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Offsets {
    pub const START: Offsets = Offsets { first: 0, stride: 0, rising: true };
    pub const ANY: Offsets = Offsets { first: 0, stride: 1, rising: false };

    fn new(first: i64, stride: i64, rising: bool) -> Offsets {
        match stride {
            _ if first.unsigned_abs() > FARTHEST => Offsets::ANY,
            1.. if !rising => Offsets { first: first.rem_euclid(stride), stride, rising },
            _ => Offsets { first, stride, rising: true },
        }
    }

    pub fn exact(self) -> Option<i64> {
        (self.stride == 0).then_some(self.first)
    }

    pub fn shifted(self, bytes: i64) -> Offsets {
        Offsets::new(self.first.saturating_add(bytes), self.stride, self.rising)
    }

    /// After adding an unknown index, which is `natural` if it can't be negative.
    pub fn indexed(self, stride: i64, natural: bool) -> Offsets {
        if stride.unsigned_abs() > FARTHEST {
            return Offsets::ANY;
        }
        Offsets::new(self.first, gcd(self.stride, stride), self.rising && natural && stride >= 0)
    }

    /// A start that keeps sinking is given up, so that loops settle.
    pub fn join(self, new: Offsets) -> Offsets {
        let stride = gcd(gcd(self.stride, new.stride), self.first - new.first);
        let sinks = self.stride != 0 && new.first < self.first;
        Offsets::new(self.first.min(new.first), stride, self.rising && new.rising && !sinks)
    }

    pub fn overlaps(self, size: i64, other: Offsets, other_size: i64) -> bool {
        let ends_before = |a: Offsets, size, b: Offsets| a.stride == 0 && b.rising && a.first + size <= b.first;
        if ends_before(self, size, other) || ends_before(other, other_size, self) {
            return false;
        }
        let stride = gcd(self.stride, other.stride);
        stride == 0 || {
            let gap = (other.first - self.first).rem_euclid(stride);
            gap < size || stride - gap < other_size
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub object: AllocationId,
    pub offsets: Offsets,
}

impl Member for Address {
    fn key(self) -> u32 {
        self.object.0
    }

    fn join(self, other: Address) -> Address {
        Address { offsets: self.offsets.join(other.offsets), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fields_of_an_array_of_structs_stay_apart() {
        let element = Offsets::START.indexed(12, false);
        assert!(!element.overlaps(4, element.shifted(4), 8));
        assert!(element.shifted(8).overlaps(4, Offsets::START.shifted(20), 4));
    }

    #[test]
    fn only_an_index_that_may_be_negative_reaches_earlier_fields() {
        let array = Offsets::START.shifted(4);
        assert!(!array.indexed(4, true).overlaps(4, Offsets::START, 4));
        assert!(array.indexed(4, false).overlaps(4, Offsets::START, 4));
    }

    #[test]
    fn a_pointer_that_moves_down_settles() {
        let step = |offsets: Offsets| offsets.join(offsets.shifted(-8));
        let settled = step(step(Offsets::START.shifted(800)));
        assert_eq!(step(settled), settled);
    }
}
