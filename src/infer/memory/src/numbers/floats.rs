//! Floating-point numbers, which are followed only while they are small expressions over the parameters.

use crate::numbers;
use sextant_context::prelude::*;
use sextant_ir::{CastOp, Predicate};

const MAX_REAL_SIZE: u32 = 24;

fn is_followed(cx: &Context, term: Term) -> bool {
    !cx.is_opaque(term) && cx.algebra.terms.size(term) <= MAX_REAL_SIZE
}

fn real_constant(cx: &Context, term: Term) -> Option<f64> {
    match cx.op(term) {
        Some(Op::Real(bits)) => Some(f64::from_bits(bits)),
        _ => cx.literal(term).map(|value| value as f64),
    }
}

fn unfollowed(cx: &mut Context, leaves: [Leaf; 2]) -> Value {
    leaves.into_iter().find(|leaf| matches!(leaf, Leaf::Unknown(_))).map_or_else(|| cx.data_dependent(), Value::One)
}

pub(crate) fn float_leaves(cx: &mut Context, op: BinaryOp, left: Leaf, right: Leaf) -> Value {
    let (Leaf::Number(a), Leaf::Number(b)) = (left, right) else { return unfollowed(cx, [left, right]) };
    let (real, fold): (Op, fn(f64, f64) -> f64) = match op {
        _ if !is_followed(cx, a) || !is_followed(cx, b) => return cx.data_dependent(),
        BinaryOp::Add => (Op::RealAdd, |a, b| a + b),
        BinaryOp::Sub => (Op::RealSub, |a, b| a - b),
        BinaryOp::Mul => (Op::RealMul, |a, b| a * b),
        BinaryOp::Div => (Op::RealDiv, |a, b| a / b),
        _ => return cx.data_dependent(),
    };
    if let (Some(a), Some(b)) = (real_constant(cx, a), real_constant(cx, b)) {
        return Value::number(cx.algebra.terms.real(fold(a, b)));
    }
    let terms = &mut cx.algebra.terms;
    // Whole numbers of the size of lengths are exact in doubles.
    Value::number(match (op, terms.is_real(a) || terms.is_real(b)) {
        (BinaryOp::Add, false) => terms.add(a, b),
        (BinaryOp::Sub, false) => terms.sub(a, b),
        (BinaryOp::Mul, false) => terms.mul(a, b),
        _ => terms.apply(real, &[a, b]),
    })
}

/// `floor`, `ceiling`, `trunc` or `sqrt`.
pub fn float_function(cx: &mut Context, op: Op, value: &Value) -> Value {
    cx.map_numbers(value, |cx, term| match (real_constant(cx, term), op) {
        (Some(value), Op::Floor) => Value::number(cx.algebra.terms.real(value.floor())),
        (Some(value), Op::Ceiling) => Value::number(cx.algebra.terms.real(value.ceil())),
        (Some(value), Op::Trunc) => Value::number(cx.algebra.terms.real(value.trunc())),
        _ if is_followed(cx, term) => Value::number(cx.apply(op, &[term])),
        _ => cx.data_dependent(),
    })
}

pub(crate) fn float_cast(cx: &mut Context, op: CastOp, term: Term, from: Ty, to: Ty) -> Value {
    match (op, from, to) {
        (CastOp::SignedToFloat, Ty::Int(2..), Ty::Float(8)) => Value::number(term),
        (CastOp::UnsignedToFloat, Ty::Int(_), Ty::Float(8)) if cx.proves(term, Range::at_least(0)) => {
            Value::number(term)
        }
        // A value that doesn't fit makes the conversion undefined.
        (CastOp::FloatToSigned | CastOp::FloatToUnsigned, Ty::Float(8), Ty::Int(bits @ (32 | 64))) => {
            let whole = float_function(cx, Op::Trunc, &Value::number(term));
            let as_int = bits == 32 && cx.algebra.terms.is_real(term);
            cx.map_numbers(&whole, |cx, whole| {
                Value::number(if as_int { cx.apply(Op::Narrow, &[whole]) } else { whole })
            })
        }
        _ => cx.data_dependent(),
    }
}

pub fn is_nan(cx: &mut Context, term: Term) -> Cond {
    match real_constant(cx, term) {
        Some(value) => value.is_nan().into(),
        None if cx.algebra.terms.is_real(term) => cx.algebra.fact(Op::IsNaN, &[term]),
        None => Cond::FALSE,
    }
}

pub(crate) fn compare_floats(cx: &mut Context, predicate: Predicate, left: Leaf, right: Leaf) -> Value {
    let (Leaf::Number(a), Leaf::Number(b)) = (left, right) else { return unfollowed(cx, [left, right]) };
    if !cx.algebra.terms.is_real(a) && !cx.algebra.terms.is_real(b) {
        let holds = numbers::order(cx, predicate, a, b);
        return cx.truth(holds);
    }
    if !is_followed(cx, a) || !is_followed(cx, b) {
        return cx.data_dependent();
    }
    // A test that NaN passes is the opposite of one that it fails.
    let flip = predicate.unordered;
    let (less, equal, greater) = (predicate.less != flip, predicate.equal != flip, predicate.greater != flip);
    let mut holds = Cond::FALSE;
    if less && equal && greater {
        let [first, second] = [a, b].map(|term| is_nan(cx, term));
        let either = cx.or(first, second);
        holds = cx.not(either);
    } else {
        for (_, op, operands) in
            [(less, Op::RealLess, [a, b]), (equal, Op::RealEqual, [a, b]), (greater, Op::RealLess, [b, a])]
                .into_iter()
                .filter(|part| part.0)
        {
            let this = match operands.map(|term| real_constant(cx, term)) {
                [Some(a), Some(b)] => Cond::from(if op == Op::RealLess { a < b } else { a == b }),
                _ => cx.algebra.fact(op, &operands),
            };
            holds = cx.or(holds, this);
        }
    }
    let holds = if flip { cx.not(holds) } else { holds };
    cx.truth(holds)
}
