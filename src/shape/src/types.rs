//! R's types, and the numbers that a set of headers gives them.

use crate::Range;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

macro_rules! types {
    ($($variant:ident $constant:literal $name:literal $(or $alias:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Type { $(#[serde(rename = $name $(, alias = $alias)?)] $variant,)* }

        impl Type {
            pub const ALL: &[Type] = &[$(Type::$variant,)*];

            /// Its name in `Rinternals.h`.
            pub fn constant(self) -> &'static str {
                match self { $(Type::$variant => $constant,)* }
            }

            /// What `typeof()` calls it.
            pub fn name(self) -> &'static str {
                match self { $(Type::$variant => $name,)* }
            }
        }
    };
}

types! {
    Null "NILSXP" "NULL",
    Logical "LGLSXP" "logical",
    Integer "INTSXP" "integer",
    Double "REALSXP" "double",
    Complex "CPLXSXP" "complex",
    Character "STRSXP" "character",
    Raw "RAWSXP" "raw",
    List "VECSXP" "list",
    Expression "EXPRSXP" "expression",
    Pairlist "LISTSXP" "pairlist",
    Language "LANGSXP" "language",
    Symbol "SYMSXP" "symbol",
    Closure "CLOSXP" "closure",
    Special "SPECIALSXP" "special",
    Builtin "BUILTINSXP" "builtin",
    Environment "ENVSXP" "environment",
    ExternalPtr "EXTPTRSXP" "externalptr",
    S4 "S4SXP" "S4" or "object",
    WeakRef "WEAKREFSXP" "weakref",
    Promise "PROMSXP" "promise",
    Dots "DOTSXP" "...",
    Bytecode "BCODESXP" "bytecode",
    Char "CHARSXP" "char",
}

impl Type {
    pub const ATOMIC: &[Type] =
        &[Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Character, Type::Raw];
    pub const LISTS: &[Type] = &[Type::List, Type::Expression];
    pub const VECTORS: &[Type] = &[
        Type::Logical,
        Type::Integer,
        Type::Double,
        Type::Complex,
        Type::Character,
        Type::Raw,
        Type::List,
        Type::Expression,
    ];
    /// The types that are chains of cons cells.
    pub const CHAINS: &[Type] = &[Type::Pairlist, Type::Language, Type::Dots];
    /// The types whose length is always 1.
    pub const SINGLE: &[Type] = &[
        Type::Symbol,
        Type::Closure,
        Type::Special,
        Type::Builtin,
        Type::ExternalPtr,
        Type::S4,
        Type::WeakRef,
        Type::Promise,
        Type::Bytecode,
    ];
    pub const FUNCTIONS: &[Type] = &[Type::Closure, Type::Special, Type::Builtin];

    pub fn named(name: &str) -> Option<Type> {
        Type::ALL.iter().copied().find(|ty| ty.name() == name)
    }

    /// Such as `integer|double`.
    pub fn union(types: &[Type]) -> String {
        types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join("|")
    }

    /// The names that `Rf_str2type` knows it by.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        let alias = [(Type::Double, "numeric"), (Type::Symbol, "name")].into_iter().find(|alias| alias.0 == self);
        std::iter::once(self.name()).chain(alias.map(|alias| alias.1))
    }

    /// Whether its length is worth stating.
    pub fn is_sized(self) -> bool {
        Type::VECTORS.contains(&self) || Type::CHAINS.contains(&self)
    }
}

/// The number of each type.
#[derive(Clone, Debug)]
pub struct TypeCodes(Vec<i64>);

impl TypeCodes {
    /// Fails with the name of a constant that is missing.
    pub fn from_constants(constants: &BTreeMap<String, i64>) -> Result<Self, &'static str> {
        let code = |ty: &Type| {
            let alias = || constants.get("OBJSXP").filter(|_| *ty == Type::S4);
            constants.get(ty.constant()).or_else(alias).copied().ok_or(ty.constant())
        };
        Type::ALL.iter().map(code).collect::<Result<_, _>>().map(TypeCodes)
    }

    pub fn code(&self, ty: Type) -> i64 {
        self.0[ty as usize]
    }

    pub fn decode(&self, code: i64) -> Option<Type> {
        self.0.iter().position(|&known| known == code).map(|index| Type::ALL[index])
    }

    pub fn range(&self) -> Range {
        self.0.iter().map(|&code| Range::point(code)).reduce(Range::hull).unwrap_or(Range::ALL)
    }

    /// Numbers the types in the order in which they are declared.
    pub(crate) fn sequential() -> Self {
        TypeCodes((0..Type::ALL.len() as i64).collect())
    }
}
