//! Integer arithmetic and casts.
//!
//! A term is the mathematical value of a register read as signed. Signed overflow is undefined, so `nsw` arithmetic is
//! exact; other arithmetic is exact only where its range shows that it can't wrap, and `wrapping` has the rest.

use super::Machine;
use crate::domain::{Leaf, Value};
use sextant_ir::{BinaryOp, Body, CastOp, InstId, Op as Instruction, Operand, Ty};
use sextant_shape::{Cause, Cond, Op, Range, Term};

/// Larger terms are more than anyone would read, and become unknown.
pub(super) const MAX_TERM_SIZE: u32 = 60;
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

impl Machine {
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value, ty: Ty, no_wrap: bool) -> Value {
        self.observe_arithmetic(op, left, right, ty);
        self.map(left, |machine, a| {
            machine.map(right, |machine, b| match ty {
                Ty::Int(bits) => machine.integer_leaves(op, a, b, bits, no_wrap),
                Ty::Float(8) => machine.float_leaves(op, a, b),
                _ => machine.data_dependent(),
            })
        })
    }

    /// Arithmetic on sizes, which doesn't overflow.
    pub fn compute(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Value {
        self.binary(op, left, right, Ty::Int(64), true)
    }

    fn integer_leaves(&mut self, op: BinaryOp, a: Leaf, b: Leaf, bits: u8, no_wrap: bool) -> Value {
        match (op, a, b) {
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::ShiftLeft, Leaf::Number(a), Leaf::Number(b)) => {
                self.integer_terms(op, a, b, bits, no_wrap)
            }
            (_, Leaf::Number(a), Leaf::Number(b)) => {
                self.unless_wrapped(&[a, b], |machine| machine.integer_terms(op, a, b, bits, no_wrap))
            }
            (_, Leaf::Header { .. }, _) => self.header_operation(op, a, b),
            (BinaryOp::Or, _, Leaf::Header { .. }) => self.header_operation(op, b, a),
            (BinaryOp::Sub, Leaf::Pointer(x, a), Leaf::Pointer(y, b)) if x == y && !self.identity(x).many => {
                Value::number(self.algebra.terms.sub(a, b))
            }
            (BinaryOp::Sub, _, _) if a.object().is_some() && b.object().is_some() => self.data_dependent(),
            (BinaryOp::Add, Leaf::Pointer(..), Leaf::Number(amount)) => self.advanced(&Value::One(a), amount),
            (_, Leaf::Unknown(_), other @ (Leaf::Number(_) | Leaf::Unknown(_)))
            | (_, other @ Leaf::Number(_), Leaf::Unknown(_)) => {
                let decides = matches!(
                    (op, self.constant_of(other), bits),
                    (BinaryOp::And, Some(0), _) | (BinaryOp::Or, Some(1), 1)
                );
                Value::One(if decides {
                    other
                } else if matches!(a, Leaf::Unknown(_)) {
                    a
                } else {
                    b
                })
            }
            _ => {
                self.escape(&Value::One(b));
                self.lose(a)
            }
        }
    }

    fn integer_terms(&mut self, op: BinaryOp, a: Term, b: Term, bits: u8, no_wrap: bool) -> Value {
        let terms = &mut self.algebra.terms;
        let (x, y) = (terms.constant(a), terms.constant(b));
        if let (Some(x), Some(y)) = (x, y) {
            return match fold(op, x, y, bits) {
                Some(value) => self.int(value),
                None => self.data_dependent(),
            };
        }
        if terms.size(a) + terms.size(b) > MAX_TERM_SIZE {
            return self.unknown(Cause::Limit, "its expression is too large");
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
            let bounded = Range::new(i64::MIN + 1, i64::MAX - 1).covers(self.algebra.terms.range(term));
            if bits == 64 && (no_wrap || bounded || factor.unsigned_abs() <= MAX_SIZE_FACTOR as u64) {
                if !no_wrap || [a, b].iter().any(|operand| self.wrapping.contains(operand)) {
                    self.note_wrapping(term);
                }
                return Value::number(term);
            }
            if no_wrap || self.cannot_wrap(term, bits) {
                return Value::number(term);
            }
            return if bits < 64 { self.wrapped(term, bits) } else { self.data_dependent() };
        }
        let varying = if x.is_none() { a } else { b };
        let by_value = |machine: &mut Machine, value: Term| {
            let (a, b) = if x.is_none() { (value, b) } else { (a, value) };
            machine.integer_terms(op, a, b, bits, no_wrap)
        };
        let known = self.enumerate(varying, true, by_value).or_else(|| self.natural_operation(op, a, b, bits));
        let enumerated = known.or_else(|| x.or(y).and_then(|_| self.enumerate(varying, false, by_value)));
        enumerated.unwrap_or_else(|| {
            let why = self.why_unstated(varying);
            let range = x
                .or(y)
                .filter(|&mask| op == BinaryOp::And && mask >= 0)
                .map_or(Range::signed(bits), |mask| Range::new(0, mask));
            Value::number(self.symbol(range, why))
        })
    }

    /// Whether a result fits its register, given that the lengths in it came out of such registers.
    fn cannot_wrap(&self, term: Term, bits: u8) -> bool {
        let terms = &self.algebra.terms;
        let in_register =
            |atom: Term| if terms.op(atom) == Some(Op::Length) { Range::EXTENT } else { terms.range(atom) };
        bits == 32 && Range::INT.covers(terms.range_given(term, in_register))
    }

    /// Unsigned division, shifts and masks, which are plain division and remainder on numbers that aren't negative.
    fn natural_operation(&mut self, op: BinaryOp, a: Term, b: Term, bits: u8) -> Option<Value> {
        let constant = self.algebra.terms.constant(b);
        if op == BinaryOp::ShiftLeft
            && self.algebra.terms.newest_symbol(a).max(self.algebra.terms.newest_symbol(b)) == 0
        {
            let power = self.algebra.terms.apply(Op::PowerOfTwo, &[b]);
            let shifted = self.algebra.terms.mul(a, power);
            if bits < 64 {
                return Some(self.wrapped(shifted, bits));
            }
            // `1 << n` is a size, where any other number may lose its upper bits.
            if self.algebra.terms.constant(a) != Some(1) {
                self.note_wrapping(shifted);
            }
            return Some(Value::number(shifted));
        }
        let negative = self.algebra.within(a, Range::at_most(-1));
        let shifts = matches!(op, BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight);
        if shifts && constant == Some(i64::from(bits) - 1) {
            let (set, clear) = (self.int(if op == BinaryOp::ShiftRight { -1 } else { 1 }), self.int(0));
            return Some(self.pick(negative, set, clear));
        }
        // A mask that is one run of bits keeps `a %% high - a %% low`.
        let (division, divisor, low) = match (op, constant) {
            (BinaryOp::UnsignedDiv, _) => (Op::Quot, Some(b), 1),
            (BinaryOp::UnsignedRem, _) => (Op::Rem, Some(b), 1),
            (_, Some(shift @ 0..62)) if shifts => (Op::Quot, Some(self.algebra.terms.int(1 << shift)), 1),
            (BinaryOp::And, Some(mask)) if mask != 0 && mask != i64::MIN => {
                let low = 1i64 << mask.trailing_zeros();
                let high = mask.checked_add(low).filter(|&high| high == 0 || (high as u64).is_power_of_two())?;
                let whole = high == 0 || self.proves(a, Range::new(0, high - 1));
                (Op::Rem, (!whole).then(|| self.algebra.terms.int(high)), low)
            }
            _ => return None,
        };
        let mut natural = if self.proves(a, Range::at_least(0)) { Cond::TRUE } else { self.not(negative) };
        if let Some(divisor) = divisor.filter(|&divisor| !self.proves(divisor, Range::at_least(0))) {
            let positive = self.algebra.within(divisor, Range::at_least(0));
            natural = self.and(natural, positive);
        }
        // In two's complement, these round down whatever the sign.
        let rounds_down = natural != Cond::TRUE && matches!(op, BinaryOp::ShiftRight | BinaryOp::And);
        if natural != Cond::TRUE && self.algebra.terms.newest_symbol(a) > 0 {
            return None;
        }
        let remainder = if rounds_down { Op::Modulo } else { Op::Rem };
        let division = if division == Op::Rem {
            remainder
        } else if rounds_down {
            Op::FloorQuot
        } else {
            Op::Quot
        };
        let terms = &mut self.algebra.terms;
        let upper = divisor.map_or(a, |divisor| terms.apply(division, &[a, divisor]));
        let (low, is_whole) = (terms.int(low), low == 1);
        let lower = if is_whole { self.zero } else { terms.apply(remainder, &[a, low]) };
        let result = Value::number(terms.sub(upper, lower));
        let wrapped =
            |machine: &mut Machine| machine.unknown(Cause::Data, "it may be a negative number read as unsigned");
        Some(self.choose(if rounds_down { Cond::TRUE } else { natural }, |_| result, wrapped))
    }

    /// Works through the values of a term that has few. With `types_only`, just for one that rests on a type's number.
    pub fn enumerate(
        &mut self,
        term: Term,
        types_only: bool,
        work: impl FnMut(&mut Machine, Term) -> Value,
    ) -> Option<Value> {
        let terms = &self.algebra.terms;
        let mut types = Vec::new();
        terms.for_each_atom(term, &mut |atom| types.extend((terms.op(atom) == Some(Op::TypeOf)).then_some(atom)));
        let variable = match types.first() {
            Some(&code) => code,
            None if types_only || terms.constant(term).is_some() => return None,
            None => self.algebra.terms.affine(term).base,
        };
        let here = self.here();
        let mut cases = Vec::new();
        for value in self.algebra.values_under(variable, here, MAX_ENUMERATED)? {
            let constant = self.algebra.terms.int(value);
            let result = match types.is_empty() {
                true => {
                    let affine = self.algebra.terms.affine(term);
                    self.algebra.terms.int(value.checked_mul(affine.scale)?.checked_add(affine.offset)?)
                }
                false => self.algebra.terms.substitute(term, &|atom| (atom == variable).then_some(constant)),
            };
            cases.push((self.algebra.is(variable, value), result));
        }
        Some(self.each(cases, work))
    }

    /// The result of arithmetic that wraps around at a width.
    fn wrapped(&mut self, term: Term, bits: u8) -> Value {
        let result = self.narrowed(term, bits);
        self.note_narrowing(&result);
        result
    }

    /// A term cut down to a width.
    fn narrowed(&mut self, term: Term, bits: u8) -> Value {
        if let Some(value) = self.algebra.terms.constant(term) {
            return self.int(wrap(value, bits));
        }
        if self.proves(term, Range::signed(bits)) {
            return Value::number(term);
        }
        if bits == 32 {
            // A hash wraps on purpose, where R's `as.integer` would give `NA`.
            let is_hash = self
                .algebra
                .terms
                .monomials(term)
                .iter()
                .any(|(atoms, factor)| !atoms.is_empty() && factor.unsigned_abs() > MAX_SIZE_FACTOR as u64);
            return if is_hash {
                self.data_dependent()
            } else {
                Value::number(self.algebra.terms.apply(Op::Narrow, &[term]))
            };
        }
        self.enumerate(term, false, |machine, value| machine.narrowed(value, bits))
            .unwrap_or_else(|| Value::unknown(self.why_unstated(term)))
    }

    /// The operand of `(x << 32) >> 32`, which is how optimised code cuts a 64-bit number down to an `int`.
    pub(super) fn widened_in_place(&self, body: &Body, inst: InstId) -> Option<Operand> {
        let Instruction::Binary {
            op: BinaryOp::ShiftRight, left: Operand::Inst(inner), right: Operand::Int(32), ..
        } = body[inst].op
        else {
            return None;
        };
        match body[inner].op {
            Instruction::Binary { op: BinaryOp::ShiftLeft, left, right: Operand::Int(32), .. }
                if body[inst].ty == Ty::Int(64) =>
            {
                Some(left)
            }
            _ => None,
        }
    }

    pub fn cast(&mut self, op: CastOp, value: &Value, from: Ty, to: Ty) -> Value {
        self.map(value, |machine, leaf| match (op, leaf, from, to) {
            (_, Leaf::Unknown(why), Ty::Int(1), Ty::Int(_)) => {
                let range = if op == CastOp::SignExtend { Range::new(-1, 0) } else { Range::BOOL };
                Value::number(machine.symbol(range, why))
            }
            (_, Leaf::Unknown(_), _, _) => Value::One(leaf),
            (CastOp::Reinterpret, _, Ty::Ptr | Ty::Int(64), Ty::Ptr | Ty::Int(64)) => Value::One(leaf),
            (CastOp::Reinterpret, _, _, _) if from == to => Value::One(leaf),
            (CastOp::Truncate | CastOp::ZeroExtend, Leaf::Header { .. }, _, Ty::Int(bits)) => {
                machine.resized_header(leaf, bits)
            }
            (CastOp::Truncate, Leaf::Number(term), _, Ty::Int(bits)) if matches!(from, Ty::Int(_)) => {
                match machine.mentions_count(term) {
                    true => machine.narrowed(term, bits),
                    false => machine.wrapped(term, bits),
                }
            }
            (CastOp::SignExtend, Leaf::Number(term), Ty::Int(1), Ty::Int(_)) => {
                Value::number(machine.algebra.terms.scale(term, -1))
            }
            (CastOp::SignExtend, Leaf::Number(term), Ty::Int(_), Ty::Int(_)) => Value::number(machine.unwrapped(term)),
            (CastOp::ZeroExtend, Leaf::Number(term), Ty::Int(bits), Ty::Int(_)) => machine.zero_extended(term, bits),
            (_, Leaf::Number(term), _, _) => {
                machine.unless_wrapped(&[term], |machine| machine.float_cast(op, term, from, to))
            }
            _ => machine.lose(leaf),
        })
    }

    /// Drops a narrowing cast whose range has been proved since it was made.
    fn unwrapped(&mut self, term: Term) -> Term {
        let inner = (self.algebra.terms.op(term) == Some(Op::Narrow)).then(|| self.algebra.terms.child(term, 0));
        inner.filter(|&inner| !self.algebra.terms.is_real(inner) && self.proves(inner, Range::INT)).unwrap_or(term)
    }

    fn zero_extended(&mut self, term: Term, bits: u8) -> Value {
        let term = self.unwrapped(term);
        // A count that has outgrown its `int` reads as `NA` in R, which claims nothing.
        let is_count = self.algebra.terms.op(term) == Some(Op::Narrow)
            && self.proves(self.algebra.terms.child(term, 0), Range::at_least(0));
        if is_count || self.proves(term, Range::at_least(0)) {
            return Value::number(term);
        }
        let doubtful = (!self.is_shifted(term)).then_some(term);
        self.unless_wrapped(doubtful.as_slice(), |machine| {
            let negative = machine.wrapped_within(term, Range::at_most(-1));
            let wrapped = Value::number(machine.algebra.terms.shift(term, 1 << bits.min(62)));
            machine.pick(negative, wrapped, Value::number(term))
        })
    }
}
