//! Conditions about terms.

use crate::condition::Variable;
use crate::solver::Solved;
use crate::{Cond, Conds, Op, Range, Term, Terms, Type, TypeCodes};
use rustc_hash::FxHashMap;

/// The terms and conditions of one analysis.
#[derive(Clone)]
pub struct Algebra {
    pub terms: Terms,
    pub conds: Conds,
    pub types: TypeCodes,
    type_tests: FxHashMap<(Term, u32), Cond>,
    ranges: FxHashMap<(Term, Cond), Range>,
    pub(crate) solved: Solved,
}

impl Algebra {
    /// `NA_integer_` and logical `NA`, as C sees them.
    pub const NA: i64 = Range::INT.low;

    pub fn new(types: TypeCodes) -> Self {
        Algebra {
            terms: Terms::with_type_range(types.range()),
            conds: Conds::default(),
            types,
            type_tests: FxHashMap::default(),
            ranges: FxHashMap::default(),
            solved: Solved::default(),
        }
    }

    pub fn within(&mut self, term: Term, range: Range) -> Cond {
        within(&mut self.terms, &mut self.conds, term, range)
    }

    pub fn is(&mut self, term: Term, value: i64) -> Cond {
        self.within(term, Range::point(value))
    }

    /// `a - b` lies in `range`.
    pub fn differ_by(&mut self, a: Term, b: Term, range: Range) -> Cond {
        let gap = self.terms.sub(a, b);
        self.within(gap, range)
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Cond {
        if a == b { Cond::TRUE } else { self.differ_by(a, b, Range::point(0)) }
    }

    /// A condition that is enough for two sizes to be equal. It also knows the lengths that a type fixes.
    pub fn surely_equal(&mut self, a: Term, b: Term) -> Cond {
        let equal = self.equal(a, b);
        let (number, length) = if self.terms.op(a) == Some(Op::Length) { (b, a) } else { (a, b) };
        let types: &[Type] = match (self.terms.constant(number), self.terms.op(length)) {
            (Some(0), Some(Op::Length)) => &[Type::Null],
            (Some(1), Some(Op::Length)) => Type::SINGLE,
            _ => return equal,
        };
        let by_type = self.has_type(self.terms.child(length, 0), types);
        self.conds.or(equal, by_type)
    }

    /// Adds to a condition that each pairlist whose length a term mentions has a cell.
    pub fn with_least_lengths(&mut self, cond: Cond, term: Term) -> Cond {
        let mut lengths = self.terms.atoms(&[term]);
        lengths.retain(|&atom| self.terms.op(atom) == Some(Op::Length));
        lengths.into_iter().fold(cond, |cond, length| {
            let (is_chain, is_empty) = (self.has_type(self.terms.child(length, 0), Type::CHAINS), self.is(length, 0));
            let impossible = self.conds.and(is_chain, is_empty);
            self.conds.without(cond, impossible)
        })
    }

    pub fn less(&mut self, a: Term, b: Term) -> Cond {
        self.differ_by(a, b, Range::at_most(-1))
    }

    /// A yes-or-no fact, such as `Op::Inherits`.
    pub fn fact(&mut self, op: Op, operands: &[Term]) -> Cond {
        let fact = self.terms.apply(op, operands);
        self.is(fact, 1)
    }

    /// A new condition that depends on the data.
    pub fn choice(&mut self) -> Cond {
        let symbol = self.terms.symbol(Range::BOOL);
        self.is(symbol, 1)
    }

    /// A type code is that of one of `types`.
    pub fn is_type(&mut self, code: Term, types: &[Type]) -> Cond {
        if let Some(code) = self.terms.constant(code) {
            return Cond::from(types.iter().any(|&ty| self.types.code(ty) == code));
        }
        let key = (code, types.iter().fold(0, |set, &ty| set | 1 << ty as u32));
        if let Some(&known) = self.type_tests.get(&key) {
            return known;
        }
        let cond = types.iter().fold(Cond::FALSE, |so_far, &ty| {
            let this = self.is(code, self.types.code(ty));
            self.conds.or(so_far, this)
        });
        self.type_tests.insert(key, cond);
        cond
    }

    /// The object at a path has one of `types`.
    pub fn has_type(&mut self, object: Term, types: &[Type]) -> Cond {
        let code = self.terms.apply(Op::TypeOf, &[object]);
        self.is_type(code, types)
    }

    /// The values that `term` can take where `given` holds.
    pub fn range_under(&mut self, term: Term, given: Cond) -> Range {
        if let Some(value) = self.terms.constant(term) {
            return Range::point(value);
        }
        if let Some(&known) = self.ranges.get(&(term, given)) {
            return known;
        }
        let affine = self.terms.affine(term);
        let (terms, conds) = (&self.terms, &mut self.conds);
        let mut tested = |term: Term| {
            let alone = conds.about(given, term);
            let hull = conds.intervals(alone).into_iter().reduce(Range::hull).unwrap_or(Range::ALL);
            hull.intersect(terms.range(term))
        };
        let mut base = tested(affine.base);
        if terms.op(affine.base).is_none() {
            base = base.intersect(terms.range_given(affine.base, tested));
        }
        let range = base.times(Range::point(affine.scale)).plus(Range::point(affine.offset));
        self.ranges.extend((!self.conds.has_overflowed()).then_some(((term, given), range)));
        range
    }

    /// Whether `term` must lie in `range` where `given` holds.
    pub fn proves(&mut self, given: Cond, term: Term, range: Range) -> bool {
        if range.covers(self.terms.range(term)) {
            return true;
        }
        let known = self.range_under(term, given);
        range.covers(known)
            || (!range.intersect(known).is_empty()
                && (range.low <= known.low || self.excludes(given, term, Range::at_most(range.low - 1)))
                && (known.high <= range.high || self.excludes(given, term, Range::at_least(range.high + 1))))
    }

    /// The values of `term` where `given` holds, if they are at most `limit`.
    pub fn values_under(&mut self, term: Term, given: Cond, limit: usize) -> Option<Vec<i64>> {
        let range = self.range_under(term, given);
        if range.high.checked_sub(range.low)? > 256 {
            return None;
        }
        let is_type = self.terms.op(term) == Some(Op::TypeOf);
        let given = if is_type { self.conds.about(given, term) } else { given };
        let mut values = Vec::new();
        for value in range.low..=range.high {
            let this = self.is(term, value);
            if (!is_type || self.types.decode(value).is_some()) && self.conds.intersects(given, this) {
                values.push(value);
            }
            if values.len() > limit {
                return None;
            }
        }
        Some(values)
    }

    /// Replaces atoms, as `Terms::substitute` does.
    pub fn substitute(&mut self, cond: Cond, replace: &impl Fn(Term) -> Option<Term>) -> Cond {
        let terms = &mut self.terms;
        self.conds.rebuild(cond, &mut |conds, term, range| {
            let term = terms.substitute(term, replace);
            within(terms, conds, term, range)
        })
    }
}

fn within(terms: &mut Terms, conds: &mut Conds, term: Term, range: Range) -> Cond {
    let possible = terms.range(term);
    if range.covers(possible) || range.intersect(possible).is_empty() {
        return Cond::from(range.covers(possible));
    }
    let affine = terms.affine(term);
    // An open end has to stay open, whatever the scale and the offset.
    let unshifted = |end: i64| match end {
        i64::MIN => i128::MIN / 2,
        i64::MAX => i128::MAX / 2,
        _ => i128::from(end) - i128::from(affine.offset),
    };
    let (low, high) = (unshifted(range.low), unshifted(range.high));
    let (low, high) = if affine.scale < 0 { (-high, -low) } else { (low, high) };
    let scale = i128::from(affine.scale).abs();
    let (low, high) = (-(-low).div_euclid(scale), high.div_euclid(scale));
    let possible = terms.range(affine.base);
    if low > high || low > possible.high.into() || high < possible.low.into() {
        return Cond::FALSE;
    }
    let mut low = if low <= possible.low.into() { i64::MIN } else { low as i64 };
    let mut high = if high >= possible.high.into() { i64::MAX } else { high as i64 };
    // A logical has no values between NA and FALSE; they count as NA, so that equal tests are built alike.
    if terms.op(affine.base) == Some(Op::LogicalAt) {
        if low > Algebra::NA && low < 0 {
            low = 0;
        }
        high = high.max(-1);
        if low > high {
            return Cond::FALSE;
        }
    }
    let variable = Variable::new(terms.newest_symbol(affine.base), terms.subject(affine.base), affine.base);
    conds.interval(variable, Range::new(low, high))
}
