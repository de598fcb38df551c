//! The egg language of sizes, of the objects that they measure and of yes-or-no facts about those.

use super::Range;
use egg::{FromOp, Id, Language};
use smallvec::SmallVec;
use std::fmt;

/// An interned string. Its order differs from run to run, so never sort by it.
pub type Name = egg::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Int(i64),
    /// The bits of a double that isn't a whole number.
    Real(u64),
    Text(Name),
    /// A number or an object that the parameters don't determine. Later symbols have higher indices.
    Symbol(u32, Range),

    Add,
    Mul,
    /// C's division, which rounds toward zero.
    Quot,
    Rem,
    /// Division that rounds down, by a positive constant.
    FloorQuot,
    Modulo,
    PowerOfTwo,
    Min,
    Max,
    Abs,
    /// A conversion to C's `int` that isn't proved to fit.
    Narrow,

    // Arithmetic on doubles stays as written, since its order decides the rounding.
    RealAdd,
    RealSub,
    RealMul,
    RealDiv,
    Sqrt,
    Floor,
    Ceiling,
    Trunc,

    /// The parameter at this position.
    Param(u32),
    /// What is left of a pairlist after this many cells; with no operand, of a `.External` call's arguments.
    Cell(u32),
    /// A list's or a character vector's element, counted from 0.
    Element,
    /// A list's first element with this name, or `NULL`.
    Named,
    Attribute,
    /// The index that stands for every element of a list.
    AnyIndex,

    Length,
    TypeOf,
    /// The number of the type that a string names, or -1.
    TypeNamed,
    Rows,
    Columns,
    /// An atomic vector's element, counted from 0, as an `int`; `NA` is the lowest `int`.
    IntegerAt,
    LogicalAt,
    DoubleAt,
    /// The product of a vector's elements.
    Product,
    /// The length in bytes of a string.
    Bytes,

    // Each of these is 0 or 1.
    IsS4,
    Inherits,
    /// A string has this text.
    Spells,
    IsNaN,
    RealLess,
    RealEqual,
}

impl Op {
    /// Whether it gives a type's number, which R code can test but not write.
    pub fn is_type_code(self) -> bool {
        matches!(self, Op::TypeOf | Op::TypeNamed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub children: SmallVec<[Id; 2]>,
}

impl Language for Node {
    type Discriminant = Op;

    fn discriminant(&self) -> Op {
        self.op
    }

    fn matches(&self, other: &Self) -> bool {
        self.op == other.op
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

impl FromOp for Node {
    type Error = std::num::ParseIntError;

    fn from_op(text: &str, children: Vec<Id>) -> Result<Self, Self::Error> {
        let op = match text {
            "+" => Op::Add,
            "*" => Op::Mul,
            "quot" => Op::Quot,
            "rem" => Op::Rem,
            "min" => Op::Min,
            "max" => Op::Max,
            number => Op::Int(number.parse()?),
        };
        Ok(Node { op, children: children.into() })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.op)
    }
}
