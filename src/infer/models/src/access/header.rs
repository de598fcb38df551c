//! Raw access to R objects, as R's own packages have it once `TYPEOF`, `XLENGTH` and the like are inlined.

use crate::objects;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_ir::CastOp;
use sextant_memory::numbers;
use sextant_state::Explanation;

const TYPE_BITS: u64 = 0b1_1111;
const OBJECT_BIT: u64 = 1 << 6;
const REFERENCE_BITS: u64 = 0xffff << 32;
/// A mask with more bits than this clears a field before a store, rather than reading one.
const MAX_FIELD_BITS: u32 = 24;

fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count.clamp(1, 64))
}

/// A load from before an R object's data.
pub(crate) fn load_header(cx: &mut Context, id: ObjectId, offset: i64, ty: Ty) -> Option<Value> {
    Some(match (offset, ty) {
        (0..8, Ty::Int(bits)) => Value::One(Leaf::Header {
            object: id,
            shift: offset as u8 * 8,
            intact: low_bits(bits.into()),
            retyped: None,
        }),
        (layout::ATTRIBUTES, Ty::Ptr) => objects::attribute_list(cx, id),
        (layout::LENGTH, Ty::Int(64)) => objects::object_length(cx, id),
        (layout::CAR | layout::CDR, Ty::Ptr) => return None,
        _ => cx.unknown(Cause::NotModelled, "it is read from inside an object's header"),
    })
}

/// A store before an R object's data. Returns whether it was one to the header.
pub(crate) fn store_header(cx: &mut Context, id: ObjectId, offset: i64, value: &Value, ty: Ty) -> bool {
    let object = cx.reference(id);
    match (offset, ty) {
        (0, _) => {
            let old = cx.object(id).kind.clone();
            let kind = cx.map(value, |cx, leaf| match leaf {
                Leaf::Header { object, shift: 0, intact, .. } if object == id && intact & TYPE_BITS == TYPE_BITS => {
                    old.clone()
                }
                Leaf::Header { shift: 0, retyped: Some(code), .. } => cx.int(code.into()),
                _ => cx.unknown(Cause::NotModelled, "its header is overwritten"),
            });
            if kind != old {
                cx.change(id, Facets::TYPE, None, |_, object| object.kind = kind);
            }
        }
        (layout::ATTRIBUTES, _) => objects::replace_attributes(cx, &object, value),
        (layout::CAR | layout::CDR, Ty::Ptr) => return false,
        (layout::LENGTH, _) => objects::resize(cx, &object, value),
        _ => {}
    }
    true
}

pub fn header_operation(cx: &mut Context, op: BinaryOp, header: Leaf, other: Leaf) -> Value {
    let Leaf::Header { object, shift, intact, retyped } = header else { return cx.data_dependent() };
    let with = |shift, intact, retyped| Value::One(Leaf::Header { object, shift, intact, retyped });
    let type_bits = |bits: u64| (bits & TYPE_BITS) as u8;
    match (op, cx.constant_of(other).map(|bits| bits as u64)) {
        (BinaryOp::And, Some(mask)) if mask.count_ones() <= MAX_FIELD_BITS => header_field(cx, header, mask),
        (BinaryOp::And, Some(mask)) => {
            let retyped = if type_bits(mask) == 0 { Some(0) } else { retyped.map(|code| code & type_bits(mask)) };
            with(shift, intact & mask, retyped)
        }
        (BinaryOp::Or, Some(set)) => with(shift, intact & !set, retyped.map(|code| code | type_bits(set))),
        // A computed field goes into the bits that the mask before has cleared.
        (BinaryOp::Or | BinaryOp::Add, _) if intact != u64::MAX => with(shift, intact, None),
        (BinaryOp::UnsignedShiftRight, Some(by @ 0..64)) if u64::from(shift) + by < 64 => {
            with(shift + by as u8, intact >> by, None)
        }
        _ => cx.data_dependent(),
    }
}

pub fn resized_header(cx: &mut Context, header: Leaf, bits: u8) -> Value {
    let Leaf::Header { object, shift, intact, retyped } = header else { return cx.data_dependent() };
    if bits >= 8 {
        return Value::One(Leaf::Header { object, shift, intact: intact & low_bits(bits.into()), retyped });
    }
    let field = header_field(cx, header, low_bits(bits.into()));
    cast(cx, CastOp::Truncate, &field, Ty::Int(64), Ty::Int(bits))
}

/// The header's bits under a mask, as a number.
fn header_field(cx: &mut Context, header: Leaf, mask: u64) -> Value {
    let Leaf::Header { object, shift, intact, .. } = header else { return cx.data_dependent() };
    let (mut rest, mut parts) = (mask, Vec::new());
    if shift == 0 && mask & TYPE_BITS != 0 && intact & TYPE_BITS == TYPE_BITS {
        let (kind, kept) = (cx.object_kind(object), cx.int((mask & TYPE_BITS) as i64));
        parts.push(if mask & TYPE_BITS == TYPE_BITS {
            kind
        } else {
            numbers::compute(cx, BinaryOp::And, &kind, &kept)
        });
        rest &= !TYPE_BITS;
    }
    let class_bit = OBJECT_BIT >> shift;
    if mask & intact & class_bit != 0 {
        let has_class = objects::has_class(cx, &cx.reference(object));
        let (set, clear) = (cx.int(class_bit as i64), cx.int(0));
        parts.push(cx.pick(has_class, set, clear));
        rest &= !class_bit;
    }
    if rest != 0 {
        let why = cx.why(Cause::Data, Explanation::Flags);
        let low = rest.trailing_zeros();
        let flags = cx.symbol(Range::new(0, (rest >> low) as i64), why);
        if rest.checked_shl(shift.into()) == Some(REFERENCE_BITS) {
            record::reference_count(cx, &cx.reference(object), flags);
        }
        parts.push(Value::number(cx.algebra.terms.scale(flags, 1i64.wrapping_shl(low))));
    }
    let zero = cx.int(0);
    parts.iter().fold(zero, |sum, part| numbers::compute(cx, BinaryOp::Add, &sum, part))
}

/// Arithmetic, in which an operand may be bits of a header.
pub fn binary(cx: &mut Context, op: BinaryOp, left: &Value, right: &Value, ty: Ty, no_wrap: bool) -> Value {
    record::arithmetic(cx, op, left, right, ty);
    cx.map(left, |cx, a| {
        cx.map(right, |cx, b| match (op, a, b, ty) {
            (_, Leaf::Header { .. }, _, Ty::Int(_)) => header_operation(cx, op, a, b),
            (BinaryOp::Or, _, Leaf::Header { .. }, Ty::Int(_)) => header_operation(cx, op, b, a),
            _ => numbers::binary(cx, op, a, b, ty, no_wrap),
        })
    })
}

pub fn cast(cx: &mut Context, op: CastOp, value: &Value, from: Ty, to: Ty) -> Value {
    cx.map(value, |cx, leaf| match (op, leaf, to) {
        (CastOp::Truncate | CastOp::ZeroExtend, Leaf::Header { .. }, Ty::Int(bits)) => resized_header(cx, leaf, bits),
        _ => numbers::cast(cx, op, leaf, from, to),
    })
}
