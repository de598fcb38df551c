//! The normal form of sums and products. Everything else is an atom, which for a term is an e-class.

use super::Range;
use egg::Id;
use smallvec::{SmallVec, smallvec};

const MAX_MONOMIALS: usize = 24;
const MAX_DEGREE: usize = 6;

/// A sorted product of atoms; empty for the constant term.
type Monomial<A> = SmallVec<[A; 2]>;

/// Sorted by monomial, with no zero coefficient.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polynomial<A = Id>(pub(crate) SmallVec<[(Monomial<A>, i64); 2]>);

impl<A> Default for Polynomial<A> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<A: Copy + Ord> Polynomial<A> {
    pub fn constant(value: i64) -> Self {
        if value == 0 { Self::default() } else { Self(smallvec![(Monomial::new(), value)]) }
    }

    pub fn product(atoms: &[A]) -> Self {
        Self(smallvec![(atoms.into(), 1)])
    }

    pub fn coefficient(&self, atoms: &[A]) -> i64 {
        self.0.iter().find(|entry| entry.0[..] == *atoms).map_or(0, |entry| entry.1)
    }

    pub fn constant_term(&self) -> i64 {
        self.0.first().filter(|(monomial, _)| monomial.is_empty()).map_or(0, |entry| entry.1)
    }

    pub fn variable_terms(&self) -> std::slice::Iter<'_, (Monomial<A>, i64)> {
        self.0[usize::from(self.constant_term() != 0)..].iter()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.variable_terms().next().is_none().then(|| self.constant_term())
    }

    pub fn as_atom(&self) -> Option<A> {
        let [(monomial, 1)] = &self.0[..] else { return None };
        if let [atom] = monomial[..] { Some(atom) } else { None }
    }

    pub fn atoms(&self) -> impl Iterator<Item = A> {
        self.0.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// Its values, given those of its atoms.
    pub fn range(&self, mut atom_range: impl FnMut(A) -> Range) -> Range {
        self.0.iter().fold(Range::point(0), |sum, (monomial, coefficient)| {
            let powers = monomial.chunk_by(|a, b| a == b).map(|power| {
                let range = atom_range(power[0]);
                let base = if power.len() % 2 == 0 { range.magnitude() } else { range };
                power[1..].iter().fold(base, |product, _| product.times(base))
            });
            sum.plus(powers.fold(Range::point(*coefficient), Range::times))
        })
    }

    /// `None` if it would overflow or grow too large.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, -1)
    }

    /// Adds a multiple of another, by merging the two sorted lists.
    pub fn plus_scaled(&self, other: &Self, scale: i64) -> Option<Self> {
        let (mut sum, mut own) = (Self::default(), self.0.iter().peekable());
        for (monomial, coefficient) in &other.0 {
            while let Some(earlier) = own.next_if(|entry| entry.0 < *monomial) {
                sum.0.push(earlier.clone());
            }
            let same = own.next_if(|entry| entry.0 == *monomial).map_or(0, |entry| entry.1);
            let total = same.checked_add(coefficient.checked_mul(scale)?)?;
            if total != 0 {
                sum.0.push((Monomial::from_slice(monomial), total));
            }
        }
        own.for_each(|later| sum.0.push(later.clone()));
        (sum.0.len() <= MAX_MONOMIALS).then_some(sum)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut products = Vec::new();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut monomial: Monomial<A> = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                products.push((monomial, a.checked_mul(*b)?));
            }
        }
        Self::collect(products)
    }

    /// The quotient, if `divisor` is a single monomial that leaves no remainder.
    pub fn divided_exactly(&self, divisor: &Self) -> Option<Self> {
        let [(factors, scale)] = &divisor.0[..] else { return None };
        let divide = |(monomial, coefficient): &(Monomial<A>, i64)| {
            let mut rest = monomial.clone();
            for factor in factors {
                rest.remove(rest.iter().position(|atom| atom == factor)?);
            }
            (coefficient.checked_rem(*scale)? == 0).then(|| (rest, coefficient / scale))
        };
        Self::collect(self.0.iter().map(divide).collect::<Option<_>>()?)
    }

    /// The greatest common divisor of the coefficients of the variable terms.
    pub fn content(&self) -> i64 {
        fn gcd(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let divisor = self.variable_terms().fold(0, |so_far, entry| gcd(so_far, entry.1.unsigned_abs()));
        i64::try_from(divisor).unwrap_or(1).max(1)
    }

    fn collect(mut entries: Vec<(Monomial<A>, i64)>) -> Option<Self> {
        entries.sort_unstable();
        let mut sum = Self::default();
        for (monomial, coefficient) in entries {
            match sum.0.last_mut() {
                Some((last, total)) if *last == monomial => *total = total.checked_add(coefficient)?,
                _ => sum.0.push((monomial, coefficient)),
            }
        }
        sum.0.retain(|entry| entry.1 != 0);
        (sum.0.len() <= MAX_MONOMIALS && sum.0.iter().all(|entry| entry.0.len() <= MAX_DEGREE)).then_some(sum)
    }
}
