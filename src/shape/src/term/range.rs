//! Intervals of integers. The ends of `i64` stand for no limit.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ALL: Range = Range::new(i64::MIN, i64::MAX);
    pub const BOOL: Range = Range::new(0, 1);
    pub const INT: Range = Range::signed(32);
    pub const EXTENT: Range = Range::new(0, i32::MAX as i64);
    /// Up to `R_XLEN_T_MAX`.
    pub const LENGTH: Range = Range::new(0, 1 << 52);

    pub const fn new(low: i64, high: i64) -> Range {
        Range { low, high }
    }

    pub const fn point(value: i64) -> Range {
        Range::new(value, value)
    }

    pub const fn at_least(low: i64) -> Range {
        Range::new(low, i64::MAX)
    }

    pub const fn at_most(high: i64) -> Range {
        Range::new(i64::MIN, high)
    }

    /// The values of a C integer; a single bit is 0 or 1.
    pub const fn signed(bits: u8) -> Range {
        if bits == 1 { Range::BOOL } else { Range::new(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)) }
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn covers(self, other: Range) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn intersect(self, other: Range) -> Range {
        Range::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn hull(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn plus(self, other: Range) -> Range {
        let end = |a: i64, b: i64, open: i64| if a == open || b == open { open } else { a.saturating_add(b) };
        Range::new(end(self.low, other.low, i64::MIN), end(self.high, other.high, i64::MAX))
    }

    pub fn times(self, other: Range) -> Range {
        // One past `i64::MAX`, so that an open end stays open when it is negated.
        let wide = |end: i64| i128::from(end) + i128::from(end == i64::MAX);
        let corner = |a: i64, b: i64| (wide(a) * wide(b)).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let corners = [self.low, self.high].into_iter().flat_map(|a| [corner(a, other.low), corner(a, other.high)]);
        corners.map(Range::point).reduce(Range::hull).unwrap_or(Range::ALL)
    }

    /// The values of `abs`.
    pub fn magnitude(self) -> Range {
        let flipped = self.times(Range::point(-1));
        Range::new(self.low.max(flipped.low).max(0), self.high.max(flipped.high))
    }
}
