//! Raw access to R objects, as R's own packages have it once `TYPEOF`, `XLENGTH` and the like are inlined.

use super::{Machine, Reason, layout};
use crate::domain::{Facets, Leaf, ObjectId, Value};
use sextant_ir::{BinaryOp, CastOp, Ty};
use sextant_shape::{Cause, Range};

const TYPE_BITS: u64 = 0b1_1111;
const OBJECT_BIT: u64 = 1 << 6;
const REFERENCE_BITS: u64 = 0xffff << 32;
/// A mask with more bits than this clears a field before a store, rather than reading one.
const MAX_FIELD_BITS: u32 = 24;

fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count.clamp(1, 64))
}

impl Machine {
    /// A load from before an R object's data.
    pub(super) fn load_header(&mut self, id: ObjectId, offset: i64, ty: Ty) -> Option<Value> {
        Some(match (offset, ty) {
            (0..8, Ty::Int(bits)) => Value::One(Leaf::Header {
                object: id,
                shift: offset as u8 * 8,
                intact: low_bits(bits.into()),
                retyped: None,
            }),
            (layout::ATTRIBUTES, Ty::Ptr) => self.attribute_list(id),
            (layout::LENGTH, Ty::Int(64)) => self.object_length(id),
            (layout::CAR | layout::CDR, Ty::Ptr) => return None,
            _ => self.unknown(Cause::NotModelled, "it is read from inside an object's header"),
        })
    }

    /// A store before an R object's data. Returns whether it was one to the header.
    pub(super) fn store_header(&mut self, id: ObjectId, offset: i64, value: &Value, ty: Ty) -> bool {
        let object = self.reference(id);
        match (offset, ty) {
            (0, _) => {
                let old = self.object(id).kind.clone();
                let kind = self.map(value, |machine, leaf| match leaf {
                    Leaf::Header { object, shift: 0, intact, .. }
                        if object == id && intact & TYPE_BITS == TYPE_BITS =>
                    {
                        old.clone()
                    }
                    Leaf::Header { shift: 0, retyped: Some(code), .. } => machine.int(code.into()),
                    _ => machine.unknown(Cause::NotModelled, "its header is overwritten"),
                });
                if kind != old {
                    self.change(id, Facets::TYPE, None, |_, object| object.kind = kind);
                }
            }
            (layout::ATTRIBUTES, _) => self.replace_attributes(&object, value),
            (layout::CAR | layout::CDR, Ty::Ptr) => return false,
            (layout::LENGTH, _) => self.resize(&object, value),
            _ => {}
        }
        true
    }

    pub(super) fn header_operation(&mut self, op: BinaryOp, header: Leaf, other: Leaf) -> Value {
        let Leaf::Header { object, shift, intact, retyped } = header else { return self.data_dependent() };
        let with = |shift, intact, retyped| Value::One(Leaf::Header { object, shift, intact, retyped });
        let type_bits = |bits: u64| (bits & TYPE_BITS) as u8;
        match (op, self.constant_of(other).map(|bits| bits as u64)) {
            (BinaryOp::And, Some(mask)) if mask.count_ones() <= MAX_FIELD_BITS => self.header_field(header, mask),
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
            _ => self.data_dependent(),
        }
    }

    pub(super) fn resized_header(&mut self, header: Leaf, bits: u8) -> Value {
        let Leaf::Header { object, shift, intact, retyped } = header else { return self.data_dependent() };
        if bits >= 8 {
            return Value::One(Leaf::Header { object, shift, intact: intact & low_bits(bits.into()), retyped });
        }
        let field = self.header_field(header, low_bits(bits.into()));
        self.cast(CastOp::Truncate, &field, Ty::Int(64), Ty::Int(bits))
    }

    /// The header's bits under a mask, as a number.
    fn header_field(&mut self, header: Leaf, mask: u64) -> Value {
        let Leaf::Header { object, shift, intact, .. } = header else { return self.data_dependent() };
        let (mut rest, mut parts) = (mask, Vec::new());
        if shift == 0 && mask & TYPE_BITS != 0 && intact & TYPE_BITS == TYPE_BITS {
            let (kind, kept) = (self.object_kind(object), self.int((mask & TYPE_BITS) as i64));
            parts.push(if mask & TYPE_BITS == TYPE_BITS { kind } else { self.compute(BinaryOp::And, &kind, &kept) });
            rest &= !TYPE_BITS;
        }
        let class_bit = OBJECT_BIT >> shift;
        if mask & intact & class_bit != 0 {
            let has_class = self.has_class(&self.reference(object));
            let (set, clear) = (self.int(class_bit as i64), self.int(0));
            parts.push(self.pick(has_class, set, clear));
            rest &= !class_bit;
        }
        if rest != 0 {
            let why = self.why(Cause::Data, Reason::FLAGS);
            let low = rest.trailing_zeros();
            let flags = self.symbol(Range::new(0, (rest >> low) as i64), why);
            if rest.checked_shl(shift.into()) == Some(REFERENCE_BITS) {
                self.note_reference_count(&self.reference(object), flags);
            }
            parts.push(Value::number(self.algebra.terms.scale(flags, 1i64.wrapping_shl(low))));
        }
        let zero = self.int(0);
        parts.iter().fold(zero, |sum, part| self.compute(BinaryOp::Add, &sum, part))
    }
}
