//! Sums of unknown numbers.

use crate::flow::{Base, Cell, Code, Number};
use itertools::Itertools;
use sextant_ir::{BlockId, GlobalId, InstId, Operand};
use smallvec::SmallVec;

/// A number in memory, named so that a caller can find it where that is possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Counter {
    Param(u32, i64),
    Global(GlobalId, i64),
    Own(Cell),
}

impl Counter {
    pub fn of(code: &Code, cell: Cell) -> Self {
        match code.values.base(cell) {
            Base::Param(position) => Self::Param(position, cell.offset),
            Base::Global(global) => Self::Global(global, cell.offset),
            _ => Self::Own(cell),
        }
    }

    pub fn of_global(address: Operand) -> Option<Self> {
        if let Operand::Global(global, offset) = address { Some(Self::Global(global, offset)) } else { None }
    }

    /// What a callee's counter is to its caller.
    pub fn outside(self, code: &Code, call: InstId) -> Option<Self> {
        match self {
            Self::Param(position, offset) => {
                let start = code.values.cell(*code.arguments(call).get(position as usize)?);
                Some(Self::of(code, Cell { offset: start.offset.wrapping_add(offset), ..start }))
            }
            Self::Global(..) => Some(self),
            Self::Own(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Param(u32),
    /// What a counter held when the function was entered.
    Entry(Counter),
    /// What it held when it was last given up on.
    Lately(Counter),
    Number(Number),
    /// How many objects a call has left protected.
    Left(InstId),
    /// How many a loop has, by its header.
    Growth(BlockId),
    Lost,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub constant: i64,
    /// Sorted, and with no factor of 0.
    pub terms: SmallVec<[(Symbol, i64); 1]>,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { constant, terms: SmallVec::new() }
    }
}

impl From<Symbol> for Linear {
    fn from(symbol: Symbol) -> Self {
        Self { constant: 0, terms: SmallVec::from_elem((symbol, 1), 1) }
    }
}

impl Linear {
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0)
    }

    /// That of a constant, or of a sum that can be above or below 0 but not both. No count is negative.
    pub fn sign(&self) -> Option<i64> {
        let is_growth = |term: &(Symbol, i64)| matches!(term.0, Symbol::Growth(_));
        let constant =
            Some(self.constant).filter(|&it| self.terms.is_empty() || (it != 0 && !self.terms.iter().all(is_growth)));
        let sign = self.terms.iter().map(|term| term.1).chain(constant).map(i64::signum).all_equal_value().ok()?;
        // What is taken off by a count that isn't followed may be just what is there.
        let is_unfollowed = self.factor(Symbol::Lost) != 0 || (sign < 0 && !self.terms.iter().all(is_growth));
        (!is_unfollowed).then_some(sign)
    }

    pub fn factor(&self, symbol: Symbol) -> i64 {
        self.terms.iter().find(|term| term.0 == symbol).map_or(0, |term| term.1)
    }

    /// Itself plus a multiple of another. What is lost stays lost.
    pub fn plus(mut self, times: i64, other: &Self) -> Self {
        if self.factor(Symbol::Lost) != 0 || (times != 0 && other.factor(Symbol::Lost) != 0) {
            return Symbol::Lost.into();
        }
        self.constant = self.constant.wrapping_add(times.wrapping_mul(other.constant));
        for &(symbol, factor) in &other.terms {
            match self.terms.binary_search_by_key(&symbol, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(times.wrapping_mul(factor)),
                Err(at) => self.terms.insert(at, (symbol, times.wrapping_mul(factor))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }

    pub fn map(&self, mut value_of: impl FnMut(Symbol) -> Self) -> Self {
        self.terms.iter().fold(self.constant.into(), |sum: Self, &(symbol, factor)| sum.plus(factor, &value_of(symbol)))
    }

    pub fn with(&self, symbol: Symbol, value: &Self) -> Self {
        self.map(|it| if it == symbol { value.clone() } else { it.into() })
    }

    /// What a symbol must be for the sum to be 0.
    pub fn solved_for(&self, symbol: Symbol) -> Option<Self> {
        let factor = Some(self.factor(symbol)).filter(|factor| factor.abs() == 1 && symbol != Symbol::Lost)?;
        Some(Self::from(symbol).plus(-factor, self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_cancel_but_what_is_lost_does_not() {
        let (n, lost) = (Linear::from(Symbol::Param(0)), Linear::from(Symbol::Lost));
        assert_eq!(Linear::from(2).plus(1, &n).plus(-1, &n).as_constant(), Some(2));
        assert_eq!(lost.clone().plus(-1, &lost), lost);
        assert_eq!(Linear::from(3).plus(-1, &n).solved_for(Symbol::Param(0)), Some(3.into()));
    }
}
