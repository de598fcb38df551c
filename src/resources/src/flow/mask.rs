//! Sets of small integers in one word.

use std::ops::{BitAnd, BitOr, Not};

const LEAST: i64 = -1;
const MOST: i64 = 60;

/// A bit for each integer from -1 to 60, one for all below and one for all above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(u64);

impl Mask {
    pub const ANY: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);

    pub fn of(number: i64) -> Self {
        Self(1 << (number.clamp(LEAST - 1, MOST + 1) - LEAST + 1))
    }

    /// Whether the number has a bit to itself.
    pub fn tells(number: i64) -> bool {
        (LEAST..=MOST).contains(&number)
    }

    pub fn below(number: i64) -> Self {
        Self(Self::of(number).0 - 1)
    }

    pub fn above(number: i64) -> Self {
        !(Self::below(number) | Self::of(number))
    }

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn admits(self, number: i64) -> bool {
        !(self & Self::of(number)).is_empty()
    }

    pub fn admits_negative(self) -> bool {
        !(self & Self::below(0)).is_empty()
    }

    pub fn only(self) -> Option<i64> {
        let number = i64::from(self.0.trailing_zeros()) + LEAST - 1;
        (self.0.is_power_of_two() && Self::tells(number)).then_some(number)
    }
}

impl BitAnd for Mask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Mask {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Mask;

    #[test]
    fn large_numbers_share_a_bit_and_are_never_the_only_one() {
        assert_eq!([-1, 0, 60, 61, -2].map(|it| Mask::of(it).only()), [Some(-1), Some(0), Some(60), None, None]);
        assert_eq!((Mask::above(2) & Mask::below(4)).only(), Some(3));
        assert!(Mask::above(60).admits(1000) && Mask::below(0).admits(i64::MIN) && !Mask::below(0).admits(0));
    }
}
