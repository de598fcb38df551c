//! Sets of R's types.

use itertools::Itertools;
use sextant_shape::Type;
use std::ops::{BitAnd, BitOr, Not};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types(u32);

impl Types {
    pub const NONE: Types = Types(0);
    pub const ANY: Types = Types::of(Type::ALL);
    pub const NULL: Types = Types::one(Type::Null);
    pub const WHOLE: Types = Types::of(&[Type::Logical, Type::Integer]);
    pub const NUMERIC: Types = Types::of(&[Type::Integer, Type::Double]);
    pub const REAL: Types = Types::of(&[Type::Logical, Type::Integer, Type::Double]);
    pub const ATOMIC: Types = Types::of(Type::ATOMIC);
    pub const VECTOR: Types = Types::of(Type::VECTORS);

    pub const fn one(ty: Type) -> Types {
        Types(1 << ty as u32)
    }

    pub const fn of(types: &[Type]) -> Types {
        match types {
            [] => Types::NONE,
            [first, rest @ ..] => Types(Types::one(*first).0 | Types::of(rest).0),
        }
    }

    pub fn has(self, ty: Type) -> bool {
        self & Types::one(ty) != Types::NONE
    }

    pub fn within(self, other: impl Into<Types>) -> bool {
        self & !other.into() == Types::NONE
    }

    pub fn iter(self) -> impl Iterator<Item = Type> {
        Type::ALL.iter().copied().filter(move |&ty| self.has(ty))
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn single(self) -> Option<Type> {
        (self.count() == 1).then(|| Type::ALL[self.0.trailing_zeros() as usize])
    }

    /// Such as `double or complex`.
    pub fn words(self) -> String {
        self.iter().map(Type::name).join(" or ")
    }
}

impl From<Type> for Types {
    fn from(ty: Type) -> Types {
        Types::one(ty)
    }
}

impl FromIterator<Type> for Types {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Types {
        types.into_iter().fold(Types::NONE, |all, ty| all | ty.into())
    }
}

impl BitOr for Types {
    type Output = Types;
    fn bitor(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Types;
    fn bitand(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }
}

impl Not for Types {
    type Output = Types;
    fn not(self) -> Types {
        Types(!self.0) & Types::ANY
    }
}
