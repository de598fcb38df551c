//! How long the arrays have to be that a library function is given.

use crate::access;
use sextant_context::prelude::*;
use sextant_library::Array::{self, If, Matrix, Packed, Vector};
use sextant_library::{Count, Extents};
use sextant_memory::{extents, numbers};

const DOUBLE: Count = Count::Fixed(8);

pub(super) fn note(cx: &mut Context, extents: Extents, arguments: &[Value]) {
    let works = extents.counts.iter().fold(Cond::TRUE, |all, &count| {
        let count = number(cx, arguments, count);
        let is_enough = cx.within(&count, Range::at_least(extents.least));
        cx.and(all, is_enough)
    });
    if cx.possible(works) {
        cx.under(works, |cx| extents.arrays.iter().for_each(|&array| note_array(cx, array, arguments)));
    }
}

fn number(cx: &mut Context, arguments: &[Value], count: Count) -> Value {
    match count {
        Count::Given(position) => arguments.get(position).cloned().unwrap_or(Value::Nothing),
        Count::At(position) => loaded(cx, arguments, position, Ty::Int(32)),
        Count::Fixed(count) => cx.int(count),
    }
}

fn loaded(cx: &mut Context, arguments: &[Value], position: usize, ty: Ty) -> Value {
    let value = arguments.get(position).map_or(Value::Nothing, |address| access::load(cx, address, ty));
    cx.materialize(value, ty)
}

fn note_array(cx: &mut Context, array: Array, arguments: &[Value]) {
    // The last of `count` items that lie `stride` apart, each of `width` elements.
    let mut span = |count: usize, stride: usize, width: Option<usize>| {
        let ([count, stride], one) =
            ([count, stride].map(|position| number(cx, arguments, Count::At(position))), cx.int(1));
        let width = width.map_or(one.clone(), |width| number(cx, arguments, Count::At(width)));
        let (before, forward) =
            (numbers::compute(cx, BinaryOp::Sub, &count, &one), cx.within(&stride, Range::at_least(1)));
        let start = numbers::compute(cx, BinaryOp::Mul, &before, &stride);
        (numbers::compute(cx, BinaryOp::Add, &start, &width), forward)
    };
    let (position, (elements, applies), bytes) = match array {
        Vector(array, count, increment) => (array, span(count, increment, None), DOUBLE),
        Matrix(array, rows, columns, leading) => (array, span(columns, leading, Some(rows)), DOUBLE),
        Packed(array, count, bytes) => (array, (number(cx, arguments, count), Cond::TRUE), bytes),
        If(flag, letter, then, otherwise) => {
            let flag = loaded(cx, arguments, flag, Ty::Int(8));
            let [upper, lower] =
                [letter, letter.to_ascii_lowercase()].map(|letter| cx.within(&flag, Range::point(letter.into())));
            let is_letter = cx.or(upper, lower);
            for (cond, array) in [(is_letter, then), (cx.not(is_letter), otherwise)] {
                if cx.possible(cond) {
                    cx.under(cond, |cx| note_array(cx, *array, arguments));
                }
            }
            return;
        }
    };
    let bytes = number(cx, arguments, bytes);
    let bytes = numbers::compute(cx, BinaryOp::Mul, &elements, &bytes);
    if let Some(array) = arguments.get(position) {
        cx.under(applies, |cx| extents::whole_span(cx, array, &bytes));
    }
}
