//! The normal form of sums and products. Everything else is an atom, named by its e-class.

use egg::Id;
use smallvec::{SmallVec, smallvec};

const MAX_MONOMIALS: usize = 24;
const MAX_DEGREE: usize = 6;

/// A sorted product of atoms; empty for the constant term.
pub(crate) type Monomial = SmallVec<[Id; 2]>;

/// Sorted by monomial, with no zero coefficient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial(pub SmallVec<[(Monomial, i64); 2]>);

impl Polynomial {
    pub fn constant(value: i64) -> Self {
        if value == 0 { Self::default() } else { Self(smallvec![(Monomial::new(), value)]) }
    }

    pub fn atom(id: Id) -> Self {
        Self(smallvec![(smallvec![id], 1)])
    }

    pub fn constant_term(&self) -> i64 {
        self.0.first().filter(|(monomial, _)| monomial.is_empty()).map_or(0, |entry| entry.1)
    }

    pub fn variable_terms(&self) -> impl Iterator<Item = &(Monomial, i64)> {
        self.0.iter().filter(|(monomial, _)| !monomial.is_empty())
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.variable_terms().next().is_none().then(|| self.constant_term())
    }

    pub fn as_atom(&self) -> Option<Id> {
        let [(monomial, 1)] = &self.0[..] else { return None };
        if let [atom] = monomial[..] { Some(atom) } else { None }
    }

    pub fn atoms(&self) -> impl Iterator<Item = Id> {
        self.0.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// `None` if it would overflow or grow too large.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus_scaled(other, -1)
    }

    /// Merges the two sorted lists.
    fn plus_scaled(&self, other: &Self, scale: i64) -> Option<Self> {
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
                let mut monomial: Monomial = left.iter().chain(right).copied().collect();
                monomial.sort_unstable();
                products.push((monomial, a.checked_mul(*b)?));
            }
        }
        Self::collect(products)
    }

    /// The quotient, if `divisor` is a single monomial that leaves no remainder.
    pub fn divided_exactly(&self, divisor: &Self) -> Option<Self> {
        let [(factors, scale)] = &divisor.0[..] else { return None };
        let divide = |(monomial, coefficient): &(Monomial, i64)| {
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

    fn collect(mut entries: Vec<(Monomial, i64)>) -> Option<Self> {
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
