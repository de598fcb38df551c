//! Accesses outside a vector or a block of memory.

use crate::faults::judge::{EventIndex, Judge};
use crate::faults::overruns::Overrun;
use sextant_ir::{BinaryOp, Ty};
use sextant_library::layout;
use sextant_memory::extents::ELEMENT_BYTES;
use sextant_memory::numbers;
use sextant_shape::{Cond, Range, Term, Type};
use sextant_state::{Access, ObjectId, Origin, Value, Width};

/// An access, in elements.
#[derive(Clone, Copy)]
pub(super) struct Reaching {
    pub at: EventIndex,
    pub object: ObjectId,
    /// For a span, that of its last element.
    pub index: Term,
    pub length: Term,
    /// Where the object has that length.
    pub path: Cond,
    /// Among the things that the pointer may lead to.
    pub case: Cond,
    pub writes: bool,
    pub is_span: bool,
    /// The index and the length count bytes.
    pub in_bytes: bool,
}

impl Judge<'_> {
    /// The size of an element, by the object's type or else by how it is read.
    pub fn element_bytes(&mut self, object: ObjectId, width: Width) -> Option<i64> {
        let cx = &mut *self.cx;
        let by_type = ELEMENT_BYTES.iter().find(|entry| {
            let fits = cx.object_has_type(object, entry.0);
            cx.certain(fits)
        });
        let is_complex = cx.object_has_type(object, &[Type::Complex]);
        by_type.map(|entry| entry.1).or(match width {
            Width::One(Ty::Int(32)) => Some(4),
            Width::One(Ty::Float(8)) if !cx.possible(is_complex) || self.argument_path(object).is_some() => Some(8),
            _ => None,
        })
    }

    /// How many bytes a block of C memory has.
    fn block_size(&mut self, object: ObjectId) -> Option<Value> {
        let (_, maker, arguments) = self.making(object)?;
        // A `std::vector` that grows is taken to keep its block, which comes from `new`.
        let is_sized = !maker.sizes.is_empty() && !maker.is_single_new();
        let factors: Option<Vec<Value>> =
            maker.sizes.iter().map(|&position| arguments.get(position).cloned()).collect();
        let (factors, one) = (factors.filter(|_| is_sized)?, self.cx.int(1));
        Some(factors.iter().fold(one, |product, factor| numbers::compute(self.cx, BinaryOp::Mul, &product, factor)))
    }

    pub fn bounds(&mut self, at: EventIndex, access: &Access) -> Option<()> {
        let (identity, offset) = (self.cx.identity(access.object), access.offset?);
        let is_memory = matches!(identity.origin, Origin::Heap { .. });
        if identity.many || !(is_memory || access.state.is_some()) {
            return None;
        }
        let start = if is_memory { 0 } else { layout::DATA };
        let is_number = matches!(access.width, Width::One(Ty::Int(32) | Ty::Float(8)));
        let is_header = |offset: i64| offset < start && !(is_number && offset >= start - layout::POINTER);
        if self.cx.literal(offset).is_some_and(is_header) {
            return None;
        }
        self.variables(offset)?;
        let path = self.go_to(at);
        let (sizes, mut unit) = match is_memory {
            true => (self.block_size(access.object)?, 1),
            false => (self.cx.object(access.object).length.clone(), self.element_bytes(access.object, access.width)?),
        };
        // To read numbers of another width is a fault of types.
        (is_memory || !matches!(access.width, Width::One(ty) if i64::from(ty.bytes()) > unit && unit > 1))
            .then_some(())?;
        for (guard, mut length) in self.numbers(&sizes) {
            let terms = &mut self.cx.algebra.terms;
            let (first, own) = (
                terms.shift(offset, -start),
                match access.width {
                    Width::One(ty) => terms.int(ty.bytes().into()),
                    Width::Span(bytes) => bytes,
                },
            );
            if let (true, Width::One(ty), Some(count)) = (is_memory, access.width, terms.divide_exactly(length, own))
                && terms.divide_exactly(first, own).is_some()
            {
                (length, unit) = (count, ty.bytes().into());
            } else if is_memory {
                unit = 1;
            }
            let (end, size) = (terms.add(first, own), terms.int(unit));
            let (index, in_bytes) = match terms.divide_exactly(end, size) {
                Some(count) => (terms.shift(count, -1), is_memory && unit == 1),
                None if matches!(access.width, Width::One(_)) => (terms.divide_exactly(first, size)?, false),
                None => {
                    length = terms.scale(length, unit);
                    (terms.shift(end, -1), true)
                }
            };
            // A span's own case is that it isn't empty.
            let case = if let Width::Span(_) = access.width { guard } else { self.and(self.events[at].guard, guard) };
            let case = self.cx.restrict(case, self.events[at].path);
            if self.is_clear(case) && self.inputs(&[length, index]).is_some() {
                let (path, is_span) = (self.and(path, guard), matches!(access.width, Width::Span(_)));
                self.check_index(Reaching {
                    at,
                    object: access.object,
                    index,
                    length,
                    path,
                    case,
                    writes: access.writes,
                    is_span,
                    in_bytes,
                });
            }
        }
        None
    }

    fn check_index(&mut self, access: Reaching) {
        if self.argument_path(access.object).is_some_and(|path| self.is_slot(path)) || self.wrong_stride(access) {
            return;
        }
        let algebra = &mut self.cx.algebra;
        let past = algebra.differ_by(access.index, access.length, Range::at_least(0));
        let is_natural = access.is_span || algebra.proves(access.path, access.index, Range::at_least(0));
        let before = if is_natural { Cond::FALSE } else { algebra.within(access.index, Range::at_most(-1)) };
        for (outside, is_before) in [(past, false), (before, true)] {
            let wrong = self.and(access.path, outside);
            let Some(example) = self.example(wrong, &[access.index, access.length]) else {
                is_before.then(|| self.negative_position(access, wrong));
                continue;
            };
            let Some((furthest, runs)) = self.furthest(access.index, access.path, &example, is_before) else {
                self.unbounded_scan(access);
                continue;
            };
            return self.report_overrun(Overrun { access, is_before, furthest, runs, wrong }, example).unwrap_or(());
        }
    }
}
