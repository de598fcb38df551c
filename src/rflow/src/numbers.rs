//! Whole numbers, such as lengths, with what is known of their ranges and of their differences.

use rustc_hash::{FxHashMap, FxHashSet};
use sextant_shape::{Polynomial, Range, greatest};

/// An unknown plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    unknown: Unknown,
    offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Unknown {
    Zero,
    /// It isn't negative.
    Count(u32),
    Any(u32),
}

/// Stands for no limit, and stays so when something is added to it.
const ENDLESS: i64 = i64::MAX;

/// A question may hand all the links to the solver.
const MOST_LINKS: usize = 48;

fn sum(a: i64, b: i64) -> i64 {
    if a == ENDLESS || b == ENDLESS { ENDLESS } else { a.saturating_add(b) }
}

fn negated(limit: i64) -> i64 {
    if limit == ENDLESS { i64::MIN } else { -limit }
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

#[derive(Clone, Default)]
pub struct Orders {
    /// The most by which an unknown exceeds zero, or zero exceeds it.
    limits: FxHashMap<(Unknown, Unknown), i64>,
    /// The most by which one unknown exceeds another. There are few of these.
    links: FxHashMap<(Unknown, Unknown), i64>,
}

impl Orders {
    fn limit_between(&self, a: Unknown, b: Unknown) -> i64 {
        let by_nature = if matches!((a, b), (Unknown::Zero, Unknown::Zero | Unknown::Count(_))) { 0 } else { ENDLESS };
        self.limits.get(&(a, b)).copied().unwrap_or(by_nature)
    }

    /// The most by which `a` may exceed `b`.
    fn gap(&self, a: Number, b: Number) -> i64 {
        let (x, y) = (a.unknown, b.unknown);
        let mut most =
            if x == y { 0 } else { sum(self.limit_between(x, Unknown::Zero), self.limit_between(Unknown::Zero, y)) };
        if x != y && self.links.keys().any(|&(from, to)| from == x || to == y) {
            let range =
                |it| Range::new(negated(self.limit_between(Unknown::Zero, it)), self.limit_between(it, Unknown::Zero));
            let excess = |more: i64, a, b| {
                Polynomial::constant(more).plus(&Polynomial::product(&[a]))?.minus(&Polynomial::product(&[b]))
            };
            let facts = self.links.iter().filter_map(|(&(a, b), &step)| excess(step, b, a)).collect();
            most = most.min(excess(0, x, y).map_or(ENDLESS, |goal| greatest(goal, facts, range)));
        }
        sum(most, a.offset.saturating_sub(b.offset))
    }

    pub fn range(&self, number: Number) -> Range {
        Range::new(negated(self.gap(Number::constant(0), number)), self.gap(number, Number::constant(0)))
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
            let known = if [a, b].iter().any(|it| it.literal().is_some()) { &mut self.limits } else { &mut self.links };
            known.insert((a.unknown, b.unknown), b.offset.saturating_sub(a.offset));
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

    pub fn is_bulky(&self, most_limits: usize) -> bool {
        self.limits.len() > most_limits || self.links.len() > MOST_LINKS
    }

    /// What is known of some numbers, as far as that takes little room.
    pub fn about(&self, numbers: impl Iterator<Item = Number>) -> Orders {
        let mut kept: FxHashSet<Unknown> = numbers.map(|number| number.unknown).collect();
        let mut links = Vec::from_iter(self.links.iter().map(|(&ends, &step)| (ends, step)));
        if links.len() > MOST_LINKS {
            links.sort_by_key(|&((a, b), _)| (!kept.contains(&a) || !kept.contains(&b), a, b));
            links.truncate(MOST_LINKS / 2);
        }
        kept.extend(links.iter().flat_map(|&((a, b), _)| [a, b]).chain([Unknown::Zero]));
        let limits = self.limits.iter().filter(|((a, b), _)| kept.contains(a) && kept.contains(b));
        Orders { limits: limits.map(|(&ends, &gap)| (ends, gap)).collect(), links: links.into_iter().collect() }
    }

    /// What holds in both.
    pub fn common(&self, other: &Orders) -> Orders {
        let weaker = |ours: &FxHashMap<(Unknown, Unknown), i64>, theirs: &FxHashMap<_, _>| {
            let each = ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(key))).filter_map(|&(a, b)| {
                let [x, y] = [a, b].map(|unknown| Number { unknown, offset: 0 });
                let same = ours.get(&(a, b)).filter(|&gap| theirs.get(&(a, b)) == Some(gap));
                let gap = same.copied().unwrap_or_else(|| self.gap(x, y).max(other.gap(x, y)));
                (gap != ENDLESS).then_some(((a, b), gap))
            });
            each.collect()
        };
        Orders { limits: weaker(&self.limits, &other.limits), links: weaker(&self.links, &other.links) }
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
