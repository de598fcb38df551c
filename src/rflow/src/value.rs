//! What is known of one R value.

use crate::numbers::Number;
use crate::types::Types;
use sextant_frontend::rcode::ast::Span;
use sextant_shape::Type;
use std::path::Path;
use std::rc::Rc;

/// A value's identity, which all the variables that hold it share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location<'a> {
    pub file: &'a Path,
    pub span: Span,
}

pub type Literals<'a> = Rc<[&'a str]>;

#[derive(Clone)]
pub struct RValue<'a> {
    pub types: Types,
    pub length: Number,
    /// As `NROW()` and `NCOL()` give them.
    pub extents: [Number; 2],
    /// The length of its `dim`.
    pub rank: Number,
    /// Its first element without the fraction, if it has one and that is a number.
    pub first: Number,
    /// It holds only whole numbers, even if it is a double.
    pub is_whole: bool,
    /// It has no class, so no method is dispatched on it.
    pub is_plain: bool,
    pub is_no_factor: bool,
    /// The rest holds only if no method stood in for a base function, no vector is long and no operand is code.
    pub trusts_methods: bool,
    /// Each of its elements is one of these.
    pub among: Option<Literals<'a>>,
    pub meaning: Meaning<'a>,
    /// The parameter of a public function from which it comes, if all the tests that it has passed are understood.
    pub source: Option<&'a str>,
    /// Its type is the user's choice, rather than that of a conversion.
    pub has_free_type: bool,
    /// A helper has handed it to code that isn't understood, which may have refused it.
    pub is_doubted: bool,
    pub expected: Vec<Expected<'a>>,
    pub made_at: Option<Location<'a>>,
}

/// What a value stands for, beyond its shape.
#[derive(Clone, PartialEq)]
pub enum Meaning<'a> {
    Nothing,
    /// The value of a variable of the namespace.
    Global(&'a str),
    /// Exactly these strings.
    Strings(Literals<'a>),
    /// A vector as `double(n)` makes it.
    Zeros,
    /// What `typeof()` or one of its kin says of another value.
    TypeName(Id, Naming),
    DimOf(Id),
    Test(Claim<'a>),
}

impl Meaning<'_> {
    /// The values that it speaks of, and the numbers that it compares.
    pub fn parts(&self) -> (Vec<Id>, Option<[Number; 2]>) {
        match self {
            Self::Nothing | Self::Global(_) | Self::Strings(_) | Self::Zeros => (Vec::new(), None),
            Self::TypeName(id, _) | Self::DimOf(id) => (vec![*id], None),
            Self::Test(test) => match test {
                Claim::HasType { value: id, .. } | Claim::Among(id, _) | Claim::Not(id) | Claim::Implies(id) => {
                    (vec![*id], None)
                }
                Claim::AtMost(a, b) | Claim::Equal(a, b) | Claim::Below(a, b) => (Vec::new(), Some([*a, *b])),
                Claim::All(parts) | Claim::Any(parts) => (parts.to_vec(), None),
            },
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Typeof,
    StorageMode,
    Mode,
}

/// What it means for the first element of a logical value to be true.
#[derive(Clone, PartialEq)]
pub enum Claim<'a> {
    /// If it is false, the value has none of the types `surely`.
    HasType {
        value: Id,
        types: Types,
        surely: Types,
    },
    Among(Id, Literals<'a>),
    /// Of the first elements.
    AtMost(Number, Number),
    Equal(Number, Number),
    /// One has a fraction, so either outcome leaves room for their whole parts to be equal.
    Below(Number, Number),
    Not(Id),
    All(Rc<[Id]>),
    Any(Rc<[Id]>),
    /// It is true only if the other value is, but may be false anyway.
    Implies(Id),
}

/// A kind of value that the code shows to be expected. Unlike the other facts, it says what does happen.
#[derive(Clone, Copy, PartialEq)]
pub struct Expected<'a> {
    pub ty: Type,
    pub length: Option<i64>,
    /// All its bytes are zero.
    pub is_zero: bool,
    pub reason: Evidence,
    pub at: Location<'a>,
    /// It came with one side of a branch, so it counts only in this region, outside any later branch.
    pub region: Option<u32>,
}

impl<'a> Expected<'a> {
    pub(crate) fn made(ty: Type, at: Location<'a>) -> Self {
        Self { ty, length: None, is_zero: false, reason: Evidence::Made, at, region: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Guard,
    Default,
    Made,
}

impl<'a> RValue<'a> {
    pub fn holds_whole_numbers(&self) -> bool {
        self.is_whole || self.types.within(Types::WHOLE | Types::NULL)
    }

    pub fn is_zero(&self) -> bool {
        self.meaning == Meaning::Zeros
            || (self.is_whole && [self.first, self.length].map(Number::literal) == [Some(0), Some(1)])
    }

    pub fn numbers(&self) -> [Number; 5] {
        [self.length, self.extents[0], self.extents[1], self.rank, self.first]
    }

    pub fn with_numbers(self, [length, rows, columns, rank, first]: [Number; 5]) -> Self {
        Self { length, extents: [rows, columns], rank, first, ..self }
    }

    /// With this length and no `dim`.
    pub fn flat(self, length: Number) -> Self {
        Self { length, extents: [length, Number::constant(1)], rank: Number::constant(0), ..self }
    }

    pub fn shaped_as(self, other: &RValue) -> Self {
        Self { length: other.length, extents: other.extents, rank: other.rank, ..self }
    }

    /// Whether what a generic function makes of it can be trusted only in the absence of methods.
    pub fn may_dispatch(&self) -> bool {
        self.trusts_methods || !self.is_plain
    }

    /// What is expected of it in a region. One that was made with a sure type is expected to have that.
    pub fn expectations(&self, region: u32) -> Vec<Expected<'a>> {
        let counts = |it: &&Expected| self.types.has(it.ty) && it.region.is_none_or(|own| own == region);
        let mut all: Vec<Expected> = self.expected.iter().filter(counts).copied().collect();
        if let (Some(ty), Some(at), true) = (self.types.single(), self.made_at, all.is_empty()) {
            all.push(Expected { length: self.length.literal(), is_zero: self.is_zero(), ..Expected::made(ty, at) });
        }
        all
    }
}
