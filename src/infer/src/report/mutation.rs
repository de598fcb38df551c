//! Which arguments a routine changes in place, and which it may.
//!
//! The interpreter can lose track of a part of an argument, which is then opaque to it. So for a write to an opaque
//! object, the routine's summary, which never does, says which arguments may be the one.

use super::Run;
use itertools::Itertools;
use sextant_context::prelude::*;
use sextant_context::references::BY_REFERENCE;
use sextant_shape::{Printer, RCode};
use sextant_state::{Change, Written};

/// The types of the objects in which, or inside which, a change can show.
fn affected_types(Written { change, facets, .. }: Written) -> Vec<Type> {
    let has_part = |ty: &Type| match ty {
        _ if change == Change::IfReference => BY_REFERENCE.contains(ty),
        Type::Null => false,
        _ if change == Change::IfHolder => !Type::ATOMIC.contains(ty),
        _ if facets.without(Facets::CONTENTS) != Facets::NONE => true,
        Type::Logical | Type::Integer | Type::Raw => facets.overlaps(Facets::INTEGERS),
        Type::Double | Type::Complex => facets.overlaps(Facets::FLOATS),
        _ => true,
    };
    Type::ALL.iter().copied().filter(has_part).collect()
}

/// Once the routine has returned: the paths in which a write is seen, and the others that may change.
pub(super) fn changed_arguments(cx: &mut Context, run: Run) -> [Vec<Term>; 2] {
    let (code, mut changes, is_one_list) =
        (cx.code.clone(), run.trace.writes.clone(), run.entry.interface.takes_list());
    let summary = &code.summaries[run.entry.function.index()];
    for position in 0..run.params.len() {
        let reaches = summary.params.iter().enumerate().filter(|param| is_one_list || param.0 == position);
        let written =
            reaches.fold(
                Facets::NONE,
                |all, (_, reach)| if reach.kept { Facets::ALL } else { all | reach.direct | reach.deep },
            );
        let facets = changes.in_any() | if written == Facets::NONE { written } else { changes.in_lost() };
        if facets != Facets::NONE {
            // It may be an attribute that is changed.
            let path = cx.apply(Op::Param(position as u32), &[]);
            changes.note(path, Change::Possible, facets | Facets::ATTRIBUTES);
        }
    }
    let mut writes = changes.written().to_vec();
    writes.retain(|&write| {
        let is_affected = cx.algebra.has_type(write.path, &affected_types(write));
        write.change == Change::Seen || cx.possible(is_affected) || cx.algebra.conds.take_overflow()
    });
    // Listing an object covers all that is inside it.
    let covers = |outer: &Written, inner: &Written| match outer.path == inner.path {
        true => outer.change < inner.change,
        false => cx.is_within(inner.path, outer.path) && (inner.change != Change::Seen || outer.change == Change::Seen),
    };
    let listed = writes.iter().filter(|inner| !writes.iter().any(|outer| covers(outer, inner)));
    let (seen, possible): (Vec<&Written>, _) = listed.partition(|write| write.change == Change::Seen);
    [seen, possible].map(|write| write.iter().map(|write| write.path).collect())
}

/// The arguments, or parts of them, that a result may be.
pub(crate) fn returned(cx: &mut Context, result: &Value, params: &[String]) -> Vec<RCode> {
    let path = |cx: &Context, leaf: Leaf| match cx.origin(leaf.object()?) {
        Origin::Foreign(path, Role::Object) => Some(path),
        _ => None,
    };
    let paths = cx.cases(result).into_iter().filter_map(|case| path(cx, case.1)).collect();
    written(cx, paths, params)
}

pub(super) fn written(cx: &mut Context, paths: Vec<Term>, params: &[String]) -> Vec<RCode> {
    let mut printer = Printer::new(params);
    let code = |path| cx.general_path(path).map(|path| printer.term(&mut cx.algebra, path, Cond::TRUE));
    paths.into_iter().filter_map(code).unique().collect()
}
