//! Integer arithmetic and casts.
//!
//! A term is the mathematical value of a register read as signed. Signed overflow is undefined, so `nsw` arithmetic is
//! exact; other arithmetic is exact only where its range shows that it can't wrap, and `wrapping` has the rest.

use crate::numbers;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_ir::CastOp;

/// Larger terms are more than anyone would read, and become unknown.
pub(crate) const MAX_TERM_SIZE: u32 = 60;
/// A term with at most this many values, such as a type's number, can be worked through value by value.
const MAX_ENUMERATED: usize = 32;
/// Sizes are added to and scaled in 64 bits without overflow. Larger constants suggest a hash, which does wrap.
const MAX_SIZE_FACTOR: i64 = 1 << 16;

fn wrap(value: i64, bits: u8) -> i64 {
    if bits == 1 { value & 1 } else { (value << (64 - bits)) >> (64 - bits) }
}

fn unsigned(value: i64, bits: u8) -> u64 {
    (value as u64) & (u64::MAX >> (64 - bits))
}

fn fold(op: BinaryOp, a: i64, b: i64, bits: u8) -> Option<i64> {
    let shift = u32::try_from(b).ok().filter(|&shift| shift < bits.into());
    let value = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::UnsignedDiv => unsigned(a, bits).checked_div(unsigned(b, bits))? as i64,
        BinaryOp::UnsignedRem => unsigned(a, bits).checked_rem(unsigned(b, bits))? as i64,
        BinaryOp::ShiftLeft => a << shift?,
        BinaryOp::ShiftRight => a >> shift?,
        BinaryOp::UnsignedShiftRight => (unsigned(a, bits) >> shift?) as i64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
    };
    Some(wrap(value, bits))
}

pub fn binary(cx: &mut Context, op: BinaryOp, a: Leaf, b: Leaf, ty: Ty, no_wrap: bool) -> Value {
    match ty {
        Ty::Int(bits) => integer_leaves(cx, op, a, b, bits, no_wrap),
        Ty::Float(8) => numbers::float_leaves(cx, op, a, b),
        _ => cx.data_dependent(),
    }
}

/// Arithmetic on sizes, which doesn't overflow.
pub fn compute(cx: &mut Context, op: BinaryOp, left: &Value, right: &Value) -> Value {
    record::arithmetic(cx, op, left, right, Ty::Int(64));
    cx.map(left, |cx, a| cx.map(right, |cx, b| integer_leaves(cx, op, a, b, 64, true)))
}

fn integer_leaves(cx: &mut Context, op: BinaryOp, a: Leaf, b: Leaf, bits: u8, no_wrap: bool) -> Value {
    match (op, a, b) {
        (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::ShiftLeft, Leaf::Number(a), Leaf::Number(b)) => {
            integer_terms(cx, op, a, b, bits, no_wrap)
        }
        (_, Leaf::Number(a), Leaf::Number(b)) => {
            numbers::unless_wrapped(cx, &[a, b], |cx| integer_terms(cx, op, a, b, bits, no_wrap))
        }
        (BinaryOp::Sub, Leaf::Pointer(x, a), Leaf::Pointer(y, b)) if x == y && !cx.identity(x).many => {
            Value::number(cx.algebra.terms.sub(a, b))
        }
        (BinaryOp::Sub, _, _) if a.object().is_some() && b.object().is_some() => cx.data_dependent(),
        (BinaryOp::Add, Leaf::Pointer(..), Leaf::Number(amount)) => numbers::advanced(cx, &Value::One(a), amount),
        (_, Leaf::Unknown(_), other @ (Leaf::Number(_) | Leaf::Unknown(_)))
        | (_, other @ Leaf::Number(_), Leaf::Unknown(_)) => {
            let decides =
                matches!((op, cx.constant_of(other), bits), (BinaryOp::And, Some(0), _) | (BinaryOp::Or, Some(1), 1));
            let unknown = if matches!(a, Leaf::Unknown(_)) { a } else { b };
            Value::One(if decides { other } else { unknown })
        }
        _ => {
            cx.escape(&Value::One(b));
            cx.lose(a)
        }
    }
}

fn integer_terms(cx: &mut Context, op: BinaryOp, a: Term, b: Term, bits: u8, no_wrap: bool) -> Value {
    let terms = &mut cx.algebra.terms;
    let (x, y) = (terms.constant(a), terms.constant(b));
    if let (Some(x), Some(y)) = (x, y) {
        return match fold(op, x, y, bits) {
            Some(value) => cx.int(value),
            None => cx.data_dependent(),
        };
    }
    if terms.size(a) + terms.size(b) > MAX_TERM_SIZE {
        return cx.unknown(Cause::Limit, "its expression is too large");
    }
    let power = |exponent: Option<i64>| {
        exponent.filter(|exponent| (0..i64::from(bits).min(62)).contains(exponent)).map(|exponent| 1i64 << exponent)
    };
    let exact = match (op, power(y)) {
        (BinaryOp::Add, _) => Some((terms.add(a, b), x.or(y).unwrap_or(0) >> 20)),
        (BinaryOp::Sub, _) => Some((terms.sub(a, b), x.or(y).unwrap_or(0) >> 20)),
        (BinaryOp::Mul, _) => Some((
            terms.mul(a, b),
            x.or(y).unwrap_or(if terms.newest_symbol(a).min(terms.newest_symbol(b)) == 0 { 0 } else { i64::MAX }),
        )),
        (BinaryOp::ShiftLeft, Some(factor)) => Some((terms.scale(a, factor), factor)),
        (BinaryOp::Xor, _) if y == Some(-1) => {
            let negated = terms.scale(a, -1);
            return Value::number(terms.shift(negated, -1));
        }
        (BinaryOp::Div, _) => return Value::number(terms.apply(Op::Quot, &[a, b])),
        (BinaryOp::Rem, _) => return Value::number(terms.apply(Op::Rem, &[a, b])),
        _ => None,
    };
    if let Some((term, factor)) = exact {
        let bounded = Range::new(i64::MIN + 1, i64::MAX - 1).covers(cx.algebra.terms.range(term));
        if bits == 64 && (no_wrap || bounded || factor.unsigned_abs() <= MAX_SIZE_FACTOR as u64) {
            if !no_wrap || [a, b].iter().any(|operand| cx.symbols.may_wrap(*operand)) {
                numbers::note_wrapping(cx, term);
            }
            return Value::number(term);
        }
        if no_wrap || cannot_wrap(cx, term, bits) {
            return Value::number(term);
        }
        return if bits < 64 { wrapped(cx, term, bits) } else { cx.data_dependent() };
    }
    let varying = if x.is_none() { a } else { b };
    let by_value = |cx: &mut Context, value: Term| {
        let (a, b) = if x.is_none() { (value, b) } else { (a, value) };
        integer_terms(cx, op, a, b, bits, no_wrap)
    };
    let known = enumerate(cx, varying, true, by_value).or_else(|| natural_operation(cx, op, a, b, bits));
    let enumerated = known.or_else(|| x.or(y).and_then(|_| enumerate(cx, varying, false, by_value)));
    enumerated.unwrap_or_else(|| {
        let why = cx.why_unstated(varying);
        let range = x
            .or(y)
            .filter(|&mask| op == BinaryOp::And && mask >= 0)
            .map_or(Range::signed(bits), |mask| Range::new(0, mask));
        Value::number(cx.symbol(range, why))
    })
}

/// Whether a result fits its register, given that the lengths in it came out of such registers.
fn cannot_wrap(cx: &Context, term: Term, bits: u8) -> bool {
    let terms = &cx.algebra.terms;
    let in_register = |atom: Term| if terms.op(atom) == Some(Op::Length) { Range::EXTENT } else { terms.range(atom) };
    bits == 32 && Range::INT.covers(terms.range_given(term, in_register))
}

/// Unsigned division, shifts and masks, which are plain division and remainder on numbers that aren't negative.
fn natural_operation(cx: &mut Context, op: BinaryOp, a: Term, b: Term, bits: u8) -> Option<Value> {
    let constant = cx.literal(b);
    if op == BinaryOp::ShiftLeft && cx.algebra.terms.newest_symbol(a).max(cx.algebra.terms.newest_symbol(b)) == 0 {
        let power = cx.apply(Op::PowerOfTwo, &[b]);
        let shifted = cx.algebra.terms.mul(a, power);
        if bits < 64 {
            return Some(self::wrapped(cx, shifted, bits));
        }
        // `1 << n` is a size, where any other number may lose its upper bits.
        if cx.literal(a) != Some(1) {
            numbers::note_wrapping(cx, shifted);
        }
        return Some(Value::number(shifted));
    }
    let negative = cx.algebra.within(a, Range::at_most(-1));
    let shifts = matches!(op, BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight);
    if shifts && constant == Some(i64::from(bits) - 1) {
        let (set, clear) = (cx.int(if op == BinaryOp::ShiftRight { -1 } else { 1 }), cx.int(0));
        return Some(cx.pick(negative, set, clear));
    }
    // A mask that is one run of bits keeps `a %% high - a %% low`.
    let (division, divisor, low) = match (op, constant) {
        (BinaryOp::UnsignedDiv, _) => (Op::Quot, Some(b), 1),
        (BinaryOp::UnsignedRem, _) => (Op::Rem, Some(b), 1),
        (_, Some(shift @ 0..62)) if shifts => (Op::Quot, Some(cx.algebra.terms.int(1 << shift)), 1),
        (BinaryOp::And, Some(mask)) if mask != 0 && mask != i64::MIN => {
            let low = 1i64 << mask.trailing_zeros();
            let high = mask.checked_add(low).filter(|&high| high == 0 || (high as u64).is_power_of_two())?;
            let whole = high == 0 || cx.proves(a, Range::new(0, high - 1));
            (Op::Rem, (!whole).then(|| cx.algebra.terms.int(high)), low)
        }
        _ => return None,
    };
    let mut natural = if cx.proves(a, Range::at_least(0)) { Cond::TRUE } else { cx.not(negative) };
    if let Some(divisor) = divisor.filter(|&divisor| !cx.proves(divisor, Range::at_least(0))) {
        let positive = cx.algebra.within(divisor, Range::at_least(0));
        natural = cx.and(natural, positive);
    }
    // In two's complement, these round down whatever the sign.
    let rounds_down = natural != Cond::TRUE && matches!(op, BinaryOp::ShiftRight | BinaryOp::And);
    if natural != Cond::TRUE && cx.is_opaque(a) {
        return None;
    }
    let remainder = if rounds_down { Op::Modulo } else { Op::Rem };
    let quotient = if rounds_down { Op::FloorQuot } else { Op::Quot };
    let division = if division == Op::Rem { remainder } else { quotient };
    let terms = &mut cx.algebra.terms;
    let upper = divisor.map_or(a, |divisor| terms.apply(division, &[a, divisor]));
    let (low, is_whole) = (terms.int(low), low == 1);
    let lower = if is_whole { cx.zero } else { terms.apply(remainder, &[a, low]) };
    let result = Value::number(terms.sub(upper, lower));
    let wrapped = |cx: &mut Context| cx.unknown(Cause::Data, "it may be a negative number read as unsigned");
    Some(cx.choose(if rounds_down { Cond::TRUE } else { natural }, |_| result, wrapped))
}

/// Works through the values of a term that has few. With `types_only`, just for one that rests on a type's number.
fn enumerate(
    cx: &mut Context,
    term: Term,
    types_only: bool,
    work: impl FnMut(&mut Context, Term) -> Value,
) -> Option<Value> {
    let terms = &cx.algebra.terms;
    let mut types = Vec::new();
    terms.for_each_atom(term, &mut |atom| types.extend((terms.op(atom) == Some(Op::TypeOf)).then_some(atom)));
    let variable = match types.first() {
        Some(&code) => code,
        None if types_only || terms.constant(term).is_some() => return None,
        None => cx.algebra.terms.affine(term).base,
    };
    let here = cx.here();
    let mut cases = Vec::new();
    for value in cx.algebra.values_under(variable, here, MAX_ENUMERATED)? {
        let constant = cx.algebra.terms.int(value);
        let result = match types.is_empty() {
            true => {
                let affine = cx.algebra.terms.affine(term);
                cx.algebra.terms.int(value.checked_mul(affine.scale)?.checked_add(affine.offset)?)
            }
            false => cx.algebra.terms.substitute(term, &|atom| (atom == variable).then_some(constant)),
        };
        cases.push((cx.algebra.is(variable, value), result));
    }
    Some(cx.each(cases, work))
}

/// The result of arithmetic that wraps around at a width.
fn wrapped(cx: &mut Context, term: Term, bits: u8) -> Value {
    let result = narrowed(cx, term, bits);
    numbers::note_narrowing(cx, &result);
    result
}

/// A term cut down to a width.
fn narrowed(cx: &mut Context, term: Term, bits: u8) -> Value {
    if let Some(value) = cx.literal(term) {
        return cx.int(wrap(value, bits));
    }
    if cx.proves(term, Range::signed(bits)) {
        return Value::number(term);
    }
    if bits == 32 {
        // A hash wraps on purpose, where R's `as.integer` would give `NA`.
        let is_large =
            |(atoms, factor): &(Vec<Term>, i64)| !atoms.is_empty() && factor.unsigned_abs() > MAX_SIZE_FACTOR as u64;
        let is_hash = cx.algebra.terms.monomials(term).iter().any(is_large);
        return if is_hash { cx.data_dependent() } else { Value::number(cx.apply(Op::Narrow, &[term])) };
    }
    enumerate(cx, term, false, |cx, value| narrowed(cx, value, bits))
        .unwrap_or_else(|| Value::unknown(cx.why_unstated(term)))
}

pub fn cast(cx: &mut Context, op: CastOp, leaf: Leaf, from: Ty, to: Ty) -> Value {
    match (op, leaf, from, to) {
        (_, Leaf::Unknown(why), Ty::Int(1), Ty::Int(_)) => {
            let range = if op == CastOp::SignExtend { Range::new(-1, 0) } else { Range::BOOL };
            Value::number(cx.symbol(range, why))
        }
        (_, Leaf::Unknown(_), _, _) => Value::One(leaf),
        (CastOp::Reinterpret, _, Ty::Ptr | Ty::Int(64), Ty::Ptr | Ty::Int(64)) => Value::One(leaf),
        (CastOp::Reinterpret, _, _, _) if from == to => Value::One(leaf),
        (CastOp::Truncate, Leaf::Number(term), _, Ty::Int(bits)) if matches!(from, Ty::Int(_)) => {
            match numbers::mentions_count(cx, term) {
                true => narrowed(cx, term, bits),
                false => wrapped(cx, term, bits),
            }
        }
        (CastOp::SignExtend, Leaf::Number(term), Ty::Int(1), Ty::Int(_)) => {
            Value::number(cx.algebra.terms.scale(term, -1))
        }
        (CastOp::SignExtend, Leaf::Number(term), Ty::Int(_), Ty::Int(_)) => Value::number(unwrapped(cx, term)),
        (CastOp::ZeroExtend, Leaf::Number(term), Ty::Int(bits), Ty::Int(_)) => zero_extended(cx, term, bits),
        (_, Leaf::Number(term), _, _) => {
            numbers::unless_wrapped(cx, &[term], |cx| numbers::float_cast(cx, op, term, from, to))
        }
        _ => cx.lose(leaf),
    }
}

/// Drops a narrowing cast whose range has been proved since it was made.
fn unwrapped(cx: &mut Context, term: Term) -> Term {
    let inner = (cx.op(term) == Some(Op::Narrow)).then(|| cx.child(term, 0));
    inner.filter(|&inner| !cx.algebra.terms.is_real(inner) && cx.proves(inner, Range::INT)).unwrap_or(term)
}

fn zero_extended(cx: &mut Context, term: Term, bits: u8) -> Value {
    let term = unwrapped(cx, term);
    // A count that has outgrown its `int` reads as `NA` in R, which claims nothing.
    let is_count = cx.op(term) == Some(Op::Narrow) && cx.proves(cx.child(term, 0), Range::at_least(0));
    if is_count || cx.proves(term, Range::at_least(0)) {
        return Value::number(term);
    }
    let doubtful = (!numbers::is_shifted(cx, term)).then_some(term);
    numbers::unless_wrapped(cx, doubtful.as_slice(), |cx| {
        let negative = numbers::wrapped_within(cx, term, Range::at_most(-1));
        let wrapped = Value::number(cx.algebra.terms.shift(term, 1 << bits.min(62)));
        cx.pick(negative, wrapped, Value::number(term))
    })
}
