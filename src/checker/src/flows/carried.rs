//! What an instruction makes of an input that has an odd value, and what a test of it finds.

use super::FunctionView;
use super::branches::holds;
use sextant_ir::{BinaryOp, CastOp, InstId, Op, Operand, Ty};
use sextant_library::{Cell, Operation, RGlobal};
use sextant_shape::{Algebra, Op as Function};
use std::cmp::Ordering;

/// A comparison with a constant up to this tells too little from enough.
const SMALL: i64 = 2;
/// What is huge stays so when it is divided by at most this.
const MAX_DIVISOR: i64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Odd {
    /// `NA_INTEGER`, which is the lowest `int`, or a little more.
    Lowest,
    /// What arithmetic makes of that, on either side of 0.
    Far,
    NaN,
    /// A double.
    Zero,
    Infinite,
    /// A size in the millions.
    Huge,
    /// It needs more than 32 bits.
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Carried {
    Object,
    /// One of Rcpp's vectors, or with `true`, a field past its object.
    Wrapper(bool),
    /// An address among a vector's numbers.
    Elements,
    /// A `CHARSXP`.
    String,
    Text,
    Number(Odd),
    /// An address in the code's own memory, to which such a number was copied.
    Copies(Odd),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It is a test for missing values.
    Aware,
    /// It may keep the odd value away from what follows.
    Catches,
    /// It does so unless the code goes on after this outcome.
    Gives(bool),
}

/// Where an instruction gives the input itself, or a way to its contents.
pub fn part(view: &FunctionView, inst: InstId, operand: Operand, carried: Carried) -> Option<Carried> {
    use Carried::*;
    let (op, is_first) = (&view.body[inst].op, view.arguments(inst).first() == Some(&operand));
    Some(match (op, carried, view.operation(inst)) {
        (Op::Phi(_) | Op::Select { .. }, ..) if op.alternatives().any(|it| it == operand) => carried,
        (Op::Other { by_threads: true, writes: false, .. }, ..) => carried,
        (&Op::Offset { base, .. }, Elements | Text | Copies(_), _) if base == operand => carried,
        (&Op::Offset { bytes, .. }, Wrapper(_), _) => Wrapper(bytes > 0),
        (Op::Load { .. }, Wrapper(is_past), _) if view.body[inst].ty == Ty::Ptr => {
            [Object, Elements][usize::from(is_past)]
        }
        _ if !is_first => return None,
        (_, Object | String, _) if view.gives_text(inst) => Text,
        (_, Object | String, Operation::Protect | Operation::Coerce | Operation::Duplicate { .. }) => carried,
        (_, Object, Operation::Data(_) | Operation::DataOrNull) => Elements,
        (_, Object, Operation::Element(Cell::String) | Operation::AsString) => String,
        _ => return None,
    })
}

pub fn computed(view: &FunctionView, inst: InstId, operand: Operand, odd: Odd) -> Option<Odd> {
    use {BinaryOp::*, Odd::*};
    let is_float = matches!(view.body[inst].ty, Ty::Float(_));
    match view.body[inst].op {
        Op::Cast { op: CastOp::Reinterpret, .. } => None,
        // That is what x86 gives.
        Op::Cast { op: CastOp::FloatToSigned, .. } if matches!(odd, NaN | Infinite) => Some(Lowest),
        Op::Cast { op: CastOp::FloatToUnsigned, .. } if matches!(odd, NaN | Infinite) => Some(Far),
        Op::Cast { op: CastOp::ZeroExtend, .. } if odd == Lowest => Some(Far),
        Op::Cast { .. } if !is_float && odd == Zero => None,
        Op::Cast { op: CastOp::SignExtend | CastOp::ZeroExtend, .. } => Some(odd),
        Op::Cast { .. } if odd == Wide || view.body[inst].ty.bytes() < 4 => None,
        Op::Cast { .. } => Some(odd),
        Op::Binary { op, left, right, .. } => match (odd, op, if left == operand { right } else { left }) {
            (NaN, ..) => Some(NaN),
            (Zero, Div, _) if right == operand && left != operand => Some(Infinite),
            (Infinite, Add | Sub | Mul | Div, Operand::Float(_)) if left == operand || op != Div => Some(Infinite),
            (Lowest | Far, ..) if is_float => None,
            (Lowest, Add | Sub, Operand::Int(_)) if view.body[inst].ty == Ty::Int(64) && left == operand => {
                Some(Lowest)
            }
            (Lowest, Add, other) if !matches!(other, Operand::Int(..0)) => Some(Lowest),
            (Lowest | Far, Add | Sub | Mul | ShiftLeft, _) => Some(Far),
            (Huge | Wide, Add | Mul, _) | (Huge | Wide, Sub | ShiftLeft, Operand::Int(_))
                if left == operand || op != Sub =>
            {
                Some(odd)
            }
            (Huge, Div | UnsignedDiv, Operand::Int(..=MAX_DIVISOR)) if left == operand => Some(Huge),
            _ => None,
        },
        Op::Call { .. } => match (odd, view.operation(inst)) {
            (NaN, Operation::Arithmetic | Operation::Rounding(_)) | (Infinite, Operation::Rounding(_)) => Some(odd),
            (Huge, Operation::Extreme(Function::Max) | Operation::Magnitude) => Some(Huge),
            _ => None,
        },
        _ => None,
    }
}

/// `None` if the instruction is no test, or one that has no bearing on the odd value.
pub fn verdict(view: &FunctionView, inst: InstId, operand: Operand, odd: Odd) -> Option<Verdict> {
    use Odd::*;
    let Op::Compare { predicate, left, right, .. } = view.body[inst].op else {
        let is_test =
            matches!(view.operation(inst), Operation::IsMissing | Operation::IsFinite | Operation::FloatClass);
        return (is_test && !matches!(odd, Zero | Huge)).then_some(Verdict::Aware);
    };
    let other = view.plain(if left == operand { right } else { left });
    let is_equality = predicate.less == predicate.greater;
    let is_na = other == Operand::Int(Algebra::NA) || matches!(view.r_constant(other), Some(RGlobal::NaInteger));
    let is_nan_test = (is_equality && predicate.less == predicate.equal) || left == right;
    let gives = |order: Option<Ordering>| {
        Verdict::Gives(holds(predicate, order.map(|order| if left == operand { order } else { order.reverse() })))
    };
    Some(match (odd, other) {
        (Huge | Zero, _) if is_na || is_nan_test => return None,
        _ if is_na || is_nan_test => Verdict::Aware,
        (Huge, Operand::Int(limit)) if limit <= 0 || (!is_equality && limit <= SMALL) => return None,
        (Huge, Operand::Inst(_) | Operand::Param(_)) if is_equality || view.loop_of(other).is_some() => return None,
        (Lowest | Far, Operand::Int(_)) if is_equality => gives(Some(Ordering::Less)),
        (Lowest, Operand::Int(..=SMALL)) => Verdict::Catches,
        (Lowest, _) if !is_equality && !predicate.unsigned => gives(Some(Ordering::Less)),
        (NaN, _) => gives(None),
        (Zero, Operand::Float(limit)) => gives(0f64.partial_cmp(&limit)),
        (Infinite, _) if !is_equality => gives(Some(Ordering::Greater)),
        _ => Verdict::Catches,
    })
}
