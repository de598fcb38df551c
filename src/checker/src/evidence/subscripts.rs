//! Accesses to a vector or a block of memory, as an index and a length.

use super::{EventIndex, RunView, Supposed, blocks, inputs, iterations, parts, require, values};
use sextant_ir::Ty;
use sextant_library::layout;
use sextant_shape::{Cond, Range, Term};
use sextant_state::{Access, ObjectId, Origin, Site, Width};

/// An access, in elements.
#[derive(Clone, Copy)]
pub struct Subscript {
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

impl Subscript {
    pub fn verb(&self) -> &'static str {
        if self.writes { "written" } else { "read" }
    }
}

/// Whether a library does no more here than reach the element that the user's code names.
fn is_subscript(run: &RunView, site: Site) -> bool {
    let outermost = run.cx.calls.stack(site).take_while(|&site| !run.is_users(site)).last();
    let name = outermost.map_or("", |site| run.code.program[site.function].source_name());
    name.contains("proxy::") || name.ends_with("operator[]") || name.ends_with("Matrix::operator()")
}

/// Offers one for each length that the object may have, and for each case in which a loop's cursor is known.
pub fn each(run: &mut RunView, at: EventIndex, access: &Access, mut offer: impl FnMut(&mut RunView, Subscript)) {
    let Some(offset) = access.offset else { return };
    if inputs::variables(run, offset).is_some() {
        at_offset(run, at, access, offset, &mut offer);
        return;
    }
    for supposed in iterations::suppositions(run, offset) {
        let offset = run.cx.algebra.terms.substitute(offset, &|atom| supposed.value_of(atom));
        run.supposed = supposed;
        at_offset(run, at, access, offset, &mut offer);
    }
    run.supposed = Supposed::default();
}

fn at_offset(
    run: &mut RunView,
    at: EventIndex,
    access: &Access,
    offset: Term,
    offer: &mut impl FnMut(&mut RunView, Subscript),
) -> Option<()> {
    let (&Access { object, width, writes, .. }, event) = (access, &run.events[at]);
    let identity = run.cx.identity(object);
    let is_memory = matches!(identity.origin, Origin::Heap { .. } | Origin::Stack | Origin::Global(_));
    let is_span = matches!(width, Width::Span(_));
    let bytes = match width {
        Width::One(ty) => Some(ty.bytes().into()),
        Width::Span(bytes) => run.cx.literal(bytes),
    };
    // Nearly all accesses to variables are to their fields.
    let place = run.cx.literal(offset).zip(bytes).zip(blocks::fixed_size(run, object));
    require(!place.is_some_and(|((start, bytes), size)| start >= 0 && start.saturating_add(bytes) <= size))?;
    let is_own = run.is_users(event.site) || is_subscript(run, event.site);
    let start = if is_memory { 0 } else { layout::DATA };
    let is_number = matches!(width, Width::One(Ty::Int(32) | Ty::Float(8)));
    let is_header = |offset: i64| offset < start && !(is_number && offset >= start - layout::POINTER);
    if !is_own
        || identity.many
        || !(is_memory || access.state.is_some())
        || run.cx.literal(offset).is_some_and(is_header)
    {
        return None;
    }
    inputs::variables(run, offset)?;
    let path = run.look_at(at);
    let path = run.as_supposed(path);
    let (sizes, mut unit) = match is_memory {
        true => (blocks::size(run, object)?, 1),
        false => (run.cx.object(object).length.clone(), values::element_bytes(run, object, width)?),
    };
    // To read numbers of another width is a fault of types.
    require(is_memory || !matches!(width, Width::One(ty) if i64::from(ty.bytes()) > unit && unit > 1))?;
    for (guard, mut length) in values::numbers(run, &sizes) {
        let terms = &mut run.cx.algebra.terms;
        let first = terms.shift(offset, -start);
        let own = match width {
            Width::One(ty) => terms.int(ty.bytes().into()),
            Width::Span(bytes) => bytes,
        };
        if let (true, Width::One(ty), Some(count)) = (is_memory, width, terms.divide_exactly(length, own))
            && terms.divide_exactly(first, own).is_some()
        {
            (length, unit) = (count, ty.bytes().into());
        } else if is_memory {
            unit = 1;
        }
        let (end, size) = (terms.add(first, own), terms.int(unit));
        let (index, in_bytes) = match terms.divide_exactly(end, size) {
            Some(count) => (terms.shift(count, -1), is_memory && unit == 1),
            None if !is_span => (terms.divide_exactly(first, size)?, false),
            None => {
                length = terms.scale(length, unit);
                (terms.shift(end, -1), true)
            }
        };
        // A span's own case is that it isn't empty.
        let case = if is_span { guard } else { run.cx.and(event.guard, guard) };
        let case = run.cx.restrict(case, event.path);
        let case = run.as_supposed(case);
        let is_known = inputs::is_clear(run, case) && inputs::of(run, &[length, index]).is_some();
        if is_known && path != Cond::FALSE && !run.argument_path(object).is_some_and(|path| parts::is_slot(run, path)) {
            // No block is given for a negative size.
            let is_made = if is_memory { run.cx.algebra.within(length, Range::at_least(0)) } else { Cond::TRUE };
            let path = [guard, is_made].into_iter().fold(path, |all, cond| run.cx.and(all, cond));
            offer(run, Subscript { at, object, index, length, path, case, writes, is_span, in_bytes });
        }
    }
    None
}
