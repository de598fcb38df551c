//! R values in a call that is ordinary but for one argument.

use super::amount::{Amount, Basis};
use crate::Types;
use sextant_shape::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Unknown,
    /// No attributes at all.
    Bare,
    /// None but names.
    Flat,
    Matrix,
    Frame,
}

/// Each facet has a basis of its own, so a vector with an `NA` put into it still has its usual length.
#[derive(Clone, Copy, PartialEq)]
pub struct Sample<'a> {
    pub types: (Types, Basis),
    pub layout: (Layout, Basis),
    pub length: Amount,
    pub extents: [Amount; 2],
    /// The other elements are usual ones.
    pub first: Amount,
    pub text: Option<&'a str>,
    /// All of the above is of this field, in a list that is otherwise usual.
    pub field: Option<&'a str>,
    /// It comes straight from code that saw the varied argument and isn't understood.
    pub is_verdict: bool,
}

impl<'a> Sample<'a> {
    pub const USUAL: Self = Self::any(Basis::Usual);
    pub const LOST: Self = Self::any(Basis::Varied);

    pub const fn any(basis: Basis) -> Self {
        let size = Amount::at_least(0.0, basis);
        Self {
            types: (Types::ANY, basis),
            layout: (Layout::Unknown, basis),
            length: size,
            extents: [size; 2],
            first: Amount::any(basis),
            text: None,
            field: None,
            is_verdict: false,
        }
    }

    pub fn vector(types: impl Into<Types>, length: Amount, first: Amount) -> Self {
        Self { types: (types.into(), Basis::Fixed), first, ..Self::USUAL }.flat((Layout::Bare, Basis::Fixed), length)
    }

    pub fn scalar(ty: Type, first: Amount) -> Self {
        Self::vector(ty, Amount::exactly(1.0, Basis::Fixed), first)
    }

    pub fn flag(truth: Option<bool>, basis: Basis) -> Self {
        Self::scalar(Type::Logical, Amount::of_truth(truth, basis))
    }

    pub fn null(basis: Basis) -> Self {
        Self { types: (Types::NULL, basis), ..Self::USUAL }.flat((Layout::Bare, basis), Amount::exactly(0.0, basis))
    }

    pub fn flat(self, layout: (Layout, Basis), length: Amount) -> Self {
        Self { layout, length, extents: [length, Amount::exactly(1.0, layout.1)], ..self }
    }

    pub fn table(self, layout: (Layout, Basis), extents: [Amount; 2]) -> Self {
        let length = if layout.0 == Layout::Frame { extents[1] } else { extents[0].apply("*", extents[1]) };
        Self { layout, length, extents, ..self }
    }

    pub fn is_flat(&self) -> bool {
        matches!(self.layout.0, Layout::Bare | Layout::Flat)
    }

    fn amounts(&self) -> [Amount; 4] {
        [self.length, self.extents[0], self.extents[1], self.first]
    }

    pub fn is_varied(&self) -> bool {
        self.is_reshaped() || self.types.1 == Basis::Varied || self.first.is_varied()
    }

    pub fn is_reshaped(&self) -> bool {
        self.layout.1 == Basis::Varied || self.amounts()[..3].iter().any(|it| it.is_varied())
    }

    pub fn is_empty(&self) -> bool {
        self.length.is(0.0)
    }

    /// Whether it has been given a type on which arithmetic fails.
    pub fn is_no_number(&self) -> bool {
        self.types.1 == Basis::Varied && self.types.0 & (Types::REAL | Types::NULL) == Types::NONE
    }

    /// How much is still known of the variation.
    pub fn clarity(&self) -> i32 {
        let amounts =
            self.amounts().into_iter().filter(|it| it.is_varied()).map(|it| if it.is_lost() { -1 } else { 1 });
        let is_typed = self.types.1 == Basis::Varied && self.types.0 != Types::ANY;
        amounts.sum::<i32>() + i32::from(is_typed) + i32::from(self.layout.1 == Basis::Varied && self.is_flat())
    }

    /// As a whole, a list with a varied field is only known to be no usual one.
    pub fn whole(self) -> Self {
        if self.field.is_some() { Self { first: Amount::LOST, ..Self::USUAL } } else { self }
    }

    /// Either of two. `choice` is what decides between them.
    pub fn either(self, other: Self, choice: Basis) -> Self {
        if self == other {
            return self;
        }
        let (a, b) = (self.whole(), other.whole());
        let hull = |x: Amount, y: Amount| if x == y { x } else { x.hull(y).resting_on(choice) };
        let types = (a.types.0 | b.types.0, a.types.1.max(b.types.1).max(choice));
        let layout = (Layout::Unknown, a.layout.1.max(b.layout.1).max(choice));
        Self {
            types: if a.types == b.types { a.types } else { types },
            layout: if a.layout == b.layout { a.layout } else { layout },
            length: hull(a.length, b.length),
            extents: [0, 1].map(|at| hull(a.extents[at], b.extents[at])),
            first: hull(a.first, b.first),
            is_verdict: a.is_verdict || b.is_verdict,
            ..Self::USUAL
        }
    }

    /// With sizes and a first element that are positive and moderate, where they are usual.
    pub fn typical(self) -> Self {
        self.with_amounts(|it| it.typical_from(1.0))
    }

    /// As it might be without the variation.
    pub fn unvaried(self) -> Self {
        let usual = |it: Amount| if it.is_varied() { Amount::USUAL.typical_from(2.0) } else { it };
        let types = if self.types.1 == Basis::Varied { Self::USUAL.types } else { self.types };
        let layout = if self.layout.1 == Basis::Varied { Self::USUAL.layout } else { self.layout };
        Self { types, layout, ..self.with_amounts(usual) }
    }

    fn with_amounts(self, change: impl Fn(Amount) -> Amount) -> Self {
        let [length, rows, columns, first] = self.amounts().map(change);
        Self { length, extents: [rows, columns], first, ..self }
    }
}
