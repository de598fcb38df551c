//! Whole numbers, such as lengths, with what is known of their ranges and of their differences.

use rustc_hash::FxHashMap;
use sextant_shape::Range;

/// An unknown plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    unknown: Unknown,
    offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unknown {
    Zero,
    /// It isn't negative.
    Count(u32),
    Any(u32),
}

/// Stands for no limit, and stays so when something is added to it.
const ENDLESS: i64 = i64::MAX;

fn sum(a: i64, b: i64) -> i64 {
    if a == ENDLESS || b == ENDLESS { ENDLESS } else { a.saturating_add(b) }
}

impl Number {
    pub const fn constant(offset: i64) -> Number {
        Number { unknown: Unknown::Zero, offset }
    }

    pub fn count(serial: u32) -> Number {
        Number { unknown: Unknown::Count(serial), offset: 0 }
    }

    pub fn any(serial: u32) -> Number {
        Number { unknown: Unknown::Any(serial), offset: 0 }
    }

    pub fn plus(self, more: i64) -> Number {
        Number { offset: self.offset.saturating_add(more), ..self }
    }

    /// Its value, if it was written as one rather than found by a test.
    pub fn literal(self) -> Option<i64> {
        (self.unknown == Unknown::Zero).then_some(self.offset)
    }
}

/// Each entry says that the first unknown exceeds the second by at most so much.
#[derive(Clone, Default)]
pub struct Orders(FxHashMap<(Unknown, Unknown), i64>);

impl Orders {
    /// The most by which `a` may exceed `b`.
    fn gap(&self, a: Number, b: Number) -> i64 {
        let mut reached = vec![(a.unknown, 0)];
        let mut is_changing = a.unknown != b.unknown;
        // No cycle has a negative sum, so this ends.
        while std::mem::take(&mut is_changing) {
            let counts = self.0.keys().map(|key| key.0).chain([b.unknown]);
            let signs =
                counts.filter(|unknown| matches!(unknown, Unknown::Count(_))).map(|it| ((Unknown::Zero, it), 0));
            for ((from, to), step) in self.0.iter().map(|(&key, &step)| (key, step)).chain(signs) {
                let Some(&(_, far)) = reached.iter().find(|known| known.0 == from) else { continue };
                match reached.iter_mut().find(|known| known.0 == to) {
                    Some(known) if known.1 <= sum(far, step) => continue,
                    Some(known) => known.1 = sum(far, step),
                    None => reached.push((to, sum(far, step))),
                }
                is_changing = true;
            }
        }
        let gap = reached.iter().find(|known| known.0 == b.unknown).map_or(ENDLESS, |known| known.1);
        sum(gap, a.offset.saturating_sub(b.offset))
    }

    pub fn range(&self, number: Number) -> Range {
        let low = self.gap(Number::constant(0), number);
        Range::new(if low == ENDLESS { i64::MIN } else { -low }, self.gap(number, Number::constant(0)))
    }

    pub fn is_at_most(&self, a: Number, b: Number) -> bool {
        self.gap(a, b) <= 0
    }

    pub fn are_equal(&self, a: Number, b: Number) -> bool {
        self.is_at_most(a, b) && self.is_at_most(b, a)
    }

    /// Learns that `a <= b`, and gives whether that is possible.
    pub fn learn(&mut self, a: Number, b: Number) -> bool {
        let is_possible = self.gap(b, a) >= 0;
        if is_possible && !self.is_at_most(a, b) {
            self.0.insert((a.unknown, b.unknown), b.offset.saturating_sub(a.offset));
        }
        is_possible
    }

    /// For an unknown of which nothing is known yet.
    pub fn limit(&mut self, number: Number, range: Range) {
        if Range::INT.contains(range.low) {
            self.learn(Number::constant(range.low), number);
        }
        if Range::INT.contains(range.high) {
            self.learn(number, Number::constant(range.high));
        }
    }

    /// What holds in both.
    pub fn common(&self, other: &Orders) -> Orders {
        let weaker = |&(a, b): &(Unknown, Unknown)| {
            let [x, y] = [a, b].map(|unknown| Number { unknown, offset: 0 });
            let is_same = self.0.get(&(a, b)).filter(|&gap| other.0.get(&(a, b)) == Some(gap));
            let gap = is_same.copied().unwrap_or_else(|| self.gap(x, y).max(other.gap(x, y)));
            (gap != ENDLESS).then_some(((a, b), gap))
        };
        Orders(self.0.keys().chain(other.0.keys()).filter_map(weaker).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orders_chain_and_refuse_a_contradiction() {
        let (mut orders, [a, b, c]) = (Orders::default(), [1, 2, 3].map(Number::count));
        assert!(orders.learn(a.plus(1), b) && orders.learn(b, c) && orders.learn(c, Number::constant(5)));
        assert_eq!((orders.range(a), orders.range(c)), (Range::new(0, 4), Range::new(1, 5)));
        assert!(!orders.learn(c, a));

        let mut other = Orders::default();
        assert!(other.learn(b, c));
        let common = orders.common(&other);
        assert!(common.is_at_most(b, c) && !common.is_at_most(a, b));
    }
}
