//! The odd values that are tried for an argument.

use super::amount::{Amount, Basis};
use super::sample::{Layout, Sample};
use crate::Types;
use sextant_shape::Type;

/// More than a usual size, and its square overflows an `int`.
const LARGE: i32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Oddity {
    Number(i32),
    Missing,
    Length(i32),
    NoRows(Layout),
    NoColumns,
    Stored(Type),
    Bare,
    /// Integers in place of a list, strings or the like.
    Foreign,
    Null,
}

/// The likeliest slips come first.
pub const ODDITIES: [Oddity; 18] = [
    Oddity::Number(0),
    Oddity::Length(0),
    Oddity::Missing,
    Oddity::Number(-1),
    Oddity::Number(1),
    Oddity::NoRows(Layout::Matrix),
    Oddity::NoRows(Layout::Frame),
    Oddity::NoColumns,
    Oddity::Length(1),
    Oddity::Length(2),
    Oddity::Number(LARGE),
    Oddity::Length(LARGE),
    Oddity::Stored(Type::Integer),
    Oddity::Stored(Type::Double),
    Oddity::Stored(Type::Character),
    Oddity::Bare,
    Oddity::Foreign,
    Oddity::Null,
];

impl Oddity {
    /// What it makes of a parameter with this default. `None` if it doesn't suit such a one.
    pub fn sample<'a>(self, default: &Sample) -> Option<Sample<'a>> {
        let (is_scalar, varied) = (default.length.is(1.0), |value: i32| Amount::exactly(value.into(), Basis::Varied));
        let is_text = default.types.0.within(Type::Character);
        let types = if default.types.0.within(Types::ATOMIC) { default.types.0 } else { Types::NUMERIC };
        let mut usual = Sample { types: (types, Basis::Usual), ..Sample::USUAL };
        usual.length = Amount::at_least(1.0, Basis::Usual);
        if is_scalar {
            usual = usual.flat(default.layout, default.length);
        }
        let is_table = !is_scalar && !is_text;
        Some(match self {
            Self::Number(value) if types & Types::NUMERIC != Types::NONE => Sample { first: varied(value), ..usual },
            Self::Missing => Sample { first: Amount::missing(Basis::Varied), ..usual },
            Self::Length(length) if length == 0 || !is_scalar => {
                let types = if default.is_empty() { types } else { default.types.0 & Types::VECTOR };
                Sample { types: (types, Basis::Usual), ..usual }.flat((Layout::Flat, Basis::Varied), varied(length))
            }
            Self::NoRows(layout) if is_table => {
                let types = (if layout == Layout::Frame { Type::List.into() } else { types }, Basis::Usual);
                Sample { types, ..usual }.table((layout, Basis::Usual), [varied(0), usual.length])
            }
            Self::NoColumns if is_table => usual.table((Layout::Matrix, Basis::Usual), [usual.length, varied(0)]),
            Self::Stored(ty) if default.types.0 != ty.into() && !is_text => {
                Sample { types: (ty.into(), Basis::Varied), ..usual }
            }
            Self::Bare if !is_scalar => usual.flat((Layout::Bare, Basis::Varied), usual.length),
            Self::Foreign => Sample { types: (Type::Integer.into(), Basis::Varied), ..usual }
                .flat((Layout::Bare, Basis::Varied), usual.length),
            Self::Null => Sample::null(Basis::Varied),
            _ => return None,
        })
    }

    /// R code for it, given code for the usual value.
    pub fn code(self, usual: &str, default: &Sample) -> String {
        let (is_scalar, ty) = (default.length.is(1.0), default.types.0.single());
        let is_vector = default.is_flat() && !default.is_empty();
        match self {
            Self::Number(value) if is_scalar => format!("{value}{}", if ty == Some(Type::Integer) { "L" } else { "" }),
            Self::Number(value) => format!("replace({usual}, 1, {value}L)"),
            Self::Missing if is_scalar && ty == Some(Type::Logical) => "NA".into(),
            Self::Missing if is_scalar && ty == Some(Type::Integer) => "NA_integer_".into(),
            Self::Missing if is_scalar && ty == Some(Type::Double) => "NA_real_".into(),
            Self::Missing => format!("replace({usual}, 1, NA)"),
            Self::Length(0) if default.is_empty() => "numeric(0)".into(),
            Self::Length(length) if default.is_empty() => format!("rep_len(c({usual}, 1), {length})"),
            Self::Length(length @ (0 | 1)) => format!("{usual}[{length}]"),
            Self::Length(length) => format!("rep_len({usual}, {length})"),
            Self::NoRows(Layout::Frame) if is_vector => format!("as.data.frame({usual})[0, , drop = FALSE]"),
            Self::NoRows(_) if is_vector => format!("as.matrix({usual})[0, , drop = FALSE]"),
            Self::NoColumns if is_vector => format!("as.matrix({usual})[, 0, drop = FALSE]"),
            Self::NoRows(_) => format!("{usual}[0, , drop = FALSE]"),
            Self::NoColumns => format!("{usual}[, 0, drop = FALSE]"),
            Self::Stored(ty) if is_scalar => format!("as.{}({usual})", ty.name()),
            Self::Stored(ty) => format!("`storage.mode<-`({usual}, \"{}\")", ty.name()),
            Self::Bare => format!("unname(c({usual}))"),
            Self::Foreign => format!("seq_along({usual})"),
            Self::Null => "NULL".into(),
        }
    }

    /// What follows the argument's name in a sentence.
    pub fn words(self, default: &Sample) -> String {
        let verb = if default.length.is(1.0) { "is" } else { "is or holds" };
        match self {
            Self::Number(value) => format!("{verb} {value}"),
            Self::Missing => format!("{verb} `NA`"),
            Self::Length(0) => "is empty".into(),
            Self::Length(length) => format!("has length {length}"),
            Self::NoRows(_) => "has no rows".into(),
            Self::NoColumns => "has no columns".into(),
            Self::Stored(ty) => format!("is of type {}", ty.name()),
            Self::Bare => "has no attributes".into(),
            Self::Foreign => "is an integer vector".into(),
            Self::Null => "is `NULL`".into(),
        }
    }
}
