//! Instructions, their operands and their types.

use crate::{BlockId, FunctionId, GlobalId, InstId, Place};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ty {
    #[default]
    Void,
    /// An integer of 1 to 64 bits.
    Int(u8),
    /// A floating-point number of this many bytes.
    Float(u8),
    Ptr,
    /// A struct or array value of this many bytes.
    Aggregate(u32),
    /// A vector, a wider integer or anything else, of this many bytes.
    Other(u32),
}

impl Ty {
    pub fn bytes(self) -> u32 {
        match self {
            Ty::Void => 0,
            Ty::Int(bits) => u32::from(bits).div_ceil(8),
            Ty::Float(bytes) => bytes.into(),
            Ty::Ptr => 8,
            Ty::Aggregate(bytes) | Ty::Other(bytes) => bytes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operand {
    Inst(InstId),
    Param(u32),
    /// Sign-extended, except that an `i1` is 0 or 1.
    Int(i64),
    Float(f64),
    Null,
    /// `undef` or `poison`.
    Undefined,
    /// The address of a global plus a byte offset.
    Global(GlobalId, i64),
    Function(FunctionId),
    /// Any other constant.
    Opaque,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    pub ty: Ty,
    /// For inlined code, the innermost place that is in the enclosing function's own file.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Op {
    Phi(Vec<(BlockId, Operand)>),
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// `no_wrap` is `nsw`. An `or disjoint` is an `Add` with `no_wrap`, and `fneg x` is `0 - x`.
    Binary {
        op: BinaryOp,
        left: Operand,
        right: Operand,
        no_wrap: bool,
    },
    /// `ty` is the operands' type.
    Compare {
        predicate: Predicate,
        left: Operand,
        right: Operand,
        ty: Ty,
    },
    /// A `zext nneg` is a `SignExtend`, and `freeze` is a `Reinterpret`.
    Cast {
        op: CastOp,
        value: Operand,
        from: Ty,
    },
    /// Room on the stack for `count` items of so many bytes. Only an array of variable length has another count than 1.
    Alloca {
        bytes: u64,
        count: Operand,
    },
    /// `base + bytes + sum(index * stride)`, with signed indices.
    Offset {
        base: Operand,
        bytes: i64,
        scaled: Vec<(Operand, i64)>,
    },
    Load {
        address: Operand,
    },
    Store {
        address: Operand,
        value: Operand,
        ty: Ty,
    },
    /// Intrinsics are calls too, apart from the debug, lifetime and assumption markers, which are dropped.
    Call {
        callee: Operand,
        arguments: Vec<Operand>,
    },
    /// The field of an aggregate at a byte offset.
    Extract {
        aggregate: Operand,
        offset: u32,
    },
    Insert {
        aggregate: Operand,
        offset: u32,
        value: Operand,
        ty: Ty,
    },
    /// Anything else. With `writes`, it may change the memory that its operands reach.
    Other {
        operands: Vec<Operand>,
        writes: bool,
        /// It stands for what OpenMP's threads make of its operand, and for no instruction.
        by_threads: bool,
    },
}

/// On a `Float`, `Add`, `Sub`, `Mul`, `Div` and `Rem` are the floating-point operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    UnsignedDiv,
    UnsignedRem,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
    And,
    Or,
    Xor,
}

/// The outcomes for which a comparison is true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Predicate {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    /// Either floating-point operand is NaN.
    pub unordered: bool,
    /// Integers are ordered as unsigned.
    pub unsigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CastOp {
    Truncate,
    SignExtend,
    ZeroExtend,
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
    FloatResize,
    /// The same bits: `bitcast`, `ptrtoint`, `inttoptr`, `addrspacecast`.
    Reinterpret,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Terminator {
    Return(Option<Operand>),
    Jump(BlockId),
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    /// Case values are extended as `Operand::Int` is.
    Switch {
        value: Operand,
        cases: Vec<(i64, BlockId)>,
        default: BlockId,
    },
    /// The block's last instruction is the call, which may throw.
    Invoke {
        normal: BlockId,
        unwind: BlockId,
    },
    /// `indirectbr` or `callbr`: any of these.
    AnyOf(Vec<BlockId>),
    /// An exception goes on to the caller.
    Resume,
    Unreachable,
}

impl Terminator {
    /// The blocks that may come next; one may be listed twice.
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Terminator::Return(_) | Terminator::Resume | Terminator::Unreachable => Vec::new(),
            Terminator::Jump(target) => vec![*target],
            Terminator::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Terminator::Switch { cases, default, .. } => cases.iter().map(|case| case.1).chain([*default]).collect(),
            Terminator::Invoke { normal, unwind } => vec![*normal, *unwind],
            Terminator::AnyOf(targets) => targets.clone(),
        }
    }

    pub fn operand(&self) -> Option<Operand> {
        match self {
            Terminator::Return(value) => *value,
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => Some(*value),
            _ => None,
        }
    }
}
