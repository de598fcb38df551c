//! The values that a condition lets a loop's count get to.

use super::RunView;
use sextant_shape::{Cond, Op, Range, Term};

/// A value that a loop's count doesn't get beyond.
pub struct Limit {
    pub term: Term,
    /// The loop moves by ones, and runs until it meets a value.
    pub is_met: bool,
}

/// Those that a condition sets. `more` is 1 if it is that under which another iteration follows.
pub fn of(run: &mut RunView, count: Term, cond: Cond, more: i64) -> Vec<Limit> {
    let mut limits = Vec::new();
    for &term in run.tested(cond).iter() {
        let algebra = &mut run.cx.algebra;
        let is_newest = algebra.terms.newest_symbol(term) == algebra.terms.newest_symbol(count);
        let own = is_newest.then(|| algebra.terms.monomials(term).into_iter().find(|entry| entry.0 == [count]));
        let Some((_, step)) = own.flatten() else { continue };
        let (moving, alone) = (algebra.terms.scale(count, step), algebra.conds.about(cond, term));
        let rest = algebra.terms.sub(term, moving);
        let mut ranges = algebra.conds.intervals(alone);
        ranges.iter_mut().for_each(|range| *range = range.times(Range::point(step.signum())));
        ranges.sort_unstable();
        // A loop that runs until it meets a value never gets beyond it.
        let has_hole = more == 1 && ranges.len() == 2 && ranges[1].high == i64::MAX;
        let Some(highest) = (if has_hole { ranges.first() } else { ranges.last() }).map(|it| it.high) else { continue };
        if highest < i64::from(i32::MAX) && !algebra.terms.mentions(rest, |atom| atom == count) {
            let (lowered, stride) = (algebra.terms.scale(rest, -step.signum()), algebra.terms.int(step.abs()));
            let room = algebra.terms.shift(lowered, highest);
            let limit = algebra.terms.apply(Op::Quot, &[room, stride]);
            limits.push(Limit { term: algebra.terms.shift(limit, more), is_met: has_hole && step.abs() == 1 });
        }
    }
    limits
}
