//! Fourier-Motzkin elimination over whole numbers. Each product of atoms counts as a number of its own.

use crate::{Polynomial, Range};

/// More inequalities than this are given up on.
const MAX_ROWS: usize = 200;
/// A limit beyond these would only overflow.
const USEFUL: Range = Range::signed(55);

/// `sum >= weight * goal`. A plain fact has no weight.
struct Inequality<A> {
    sum: Polynomial<A>,
    weight: i64,
}

/// An upper limit for `goal` where no fact is negative. Only the facts that are linked to it are read.
pub fn greatest<A: Copy + Ord>(goal: Polynomial<A>, facts: Vec<Polynomial<A>>, range: impl Fn(A) -> Range) -> i64 {
    let rows = eliminated(vec![Inequality { sum: goal, weight: 1 }], facts, range).unwrap_or_default();
    rows.iter().filter_map(|row| row.sum.constant_term().checked_div_euclid(row.weight)).min().unwrap_or(i64::MAX)
}

/// Whether some numbers leave no fact negative. `None` if that takes too long to tell.
pub(super) fn can_hold<A: Copy + Ord>(facts: Vec<Polynomial<A>>, range: impl Fn(A) -> Range) -> Option<bool> {
    let rows = facts.into_iter().map(|sum| Inequality { sum: sum.tightened(), weight: 0 }).collect();
    Some(eliminated(rows, Vec::new(), range)?.iter().all(|row| row.sum.constant_term() >= 0))
}

/// What follows from the rows that names no atom. A fact joins them when one of its numbers comes up.
fn eliminated<A: Copy + Ord>(
    mut rows: Vec<Inequality<A>>,
    mut facts: Vec<Polynomial<A>>,
    range: impl Fn(A) -> Range,
) -> Option<Vec<Inequality<A>>> {
    loop {
        let Some((chosen, _)) = rows.iter().find_map(|row| row.sum.variable_terms().next()).cloned() else {
            return Some(rows);
        };
        let (number, factor) = (Polynomial::product(&chosen), |sum: &Polynomial<A>| sum.coefficient(&chosen));
        let own = facts.extract_if(.., |fact| factor(fact) != 0).chain(number.within(number.range(&range)));
        let mut involved: Vec<_> = own.map(|sum| Inequality { sum, weight: 0 }).collect();
        involved.extend(rows.extract_if(.., |row| factor(&row.sum) != 0));
        for lower in involved.iter().filter(|row| factor(&row.sum) > 0) {
            for upper in involved.iter().filter(|row| factor(&row.sum) < 0) {
                let (a, b) = (factor(&upper.sum).checked_neg()?, factor(&lower.sum));
                let sum = Polynomial::default().plus_scaled(&lower.sum, a)?.plus_scaled(&upper.sum, b)?;
                let weight = lower.weight.checked_mul(a)?.checked_add(upper.weight.checked_mul(b)?)?;
                let sum = if weight == 0 { sum.tightened() } else { sum };
                let varying = sum.variable_terms().as_slice();
                // Of two that differ only in their constants, one says all.
                match rows.iter().position(|row| row.weight == weight && row.sum.variable_terms().as_slice() == varying)
                {
                    Some(at) if sum.constant_term() < rows[at].sum.constant_term() => rows[at].sum = sum,
                    Some(_) => {}
                    None if rows.len() < MAX_ROWS => rows.push(Inequality { sum, weight }),
                    None => return None,
                }
            }
        }
    }
}

impl<A: Copy + Ord> Polynomial<A> {
    /// The facts that say that it lies in a range.
    pub(super) fn within(&self, range: Range) -> impl Iterator<Item = Self> {
        let ends = [(range.low, 1), (range.high, -1)].into_iter().filter(|end| USEFUL.contains(end.0));
        ends.filter_map(|(end, sign)| Self::constant(-sign * end).plus_scaled(self, sign))
    }

    /// The same fact in its lowest terms. As the numbers are whole, `2 * n - 1 >= 0` gives `n - 1 >= 0`.
    fn tightened(mut self) -> Self {
        let divisor = self.content();
        self.0.iter_mut().for_each(|entry| entry.1 = entry.1.div_euclid(divisor));
        self.0.retain(|entry| entry.1 != 0);
        self
    }
}
