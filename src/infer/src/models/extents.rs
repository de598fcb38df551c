//! How long the arrays have to be that a library function is given.

use crate::domain::Value;
use crate::machine::Machine;
use sextant_ir::{BinaryOp, Ty};
use sextant_library::Array::{self, If, Matrix, Packed, Vector};
use sextant_library::{Count, Extents};
use sextant_shape::{Cond, Range};

const DOUBLE: Count = Count::Fixed(8);

pub(super) fn note(machine: &mut Machine, extents: Extents, arguments: &[Value]) {
    let works = extents.counts.iter().fold(Cond::TRUE, |all, &count| {
        let count = number(machine, arguments, count);
        let is_enough = machine.within(&count, Range::at_least(extents.least));
        machine.and(all, is_enough)
    });
    if machine.possible(works) {
        machine.under(works, |machine| extents.arrays.iter().for_each(|&array| note_array(machine, array, arguments)));
    }
}

fn number(machine: &mut Machine, arguments: &[Value], count: Count) -> Value {
    match count {
        Count::Given(position) => arguments.get(position).cloned().unwrap_or(Value::Nothing),
        Count::At(position) => loaded(machine, arguments, position, Ty::Int(32)),
        Count::Fixed(count) => machine.int(count),
    }
}

fn loaded(machine: &mut Machine, arguments: &[Value], position: usize, ty: Ty) -> Value {
    let value = arguments.get(position).map_or(Value::Nothing, |address| machine.load(address, ty));
    machine.settle(value, ty)
}

fn note_array(machine: &mut Machine, array: Array, arguments: &[Value]) {
    // The last of `count` items that lie `stride` apart, each of `width` elements.
    let mut span = |count: usize, stride: usize, width: Option<usize>| {
        let ([count, stride], one) =
            ([count, stride].map(|position| number(machine, arguments, Count::At(position))), machine.int(1));
        let width = width.map_or(one.clone(), |width| number(machine, arguments, Count::At(width)));
        let (before, forward) =
            (machine.compute(BinaryOp::Sub, &count, &one), machine.within(&stride, Range::at_least(1)));
        let start = machine.compute(BinaryOp::Mul, &before, &stride);
        (machine.compute(BinaryOp::Add, &start, &width), forward)
    };
    let (position, (elements, applies), bytes) = match array {
        Vector(array, count, increment) => (array, span(count, increment, None), DOUBLE),
        Matrix(array, rows, columns, leading) => (array, span(columns, leading, Some(rows)), DOUBLE),
        Packed(array, count, bytes) => (array, (number(machine, arguments, count), Cond::TRUE), bytes),
        If(flag, letter, then, otherwise) => {
            let flag = loaded(machine, arguments, flag, Ty::Int(8));
            let [upper, lower] =
                [letter, letter.to_ascii_lowercase()].map(|letter| machine.within(&flag, Range::point(letter.into())));
            let is_letter = machine.or(upper, lower);
            for (cond, array) in [(is_letter, then), (machine.not(is_letter), otherwise)] {
                if machine.possible(cond) {
                    machine.under(cond, |machine| note_array(machine, *array, arguments));
                }
            }
            return;
        }
    };
    let bytes = number(machine, arguments, bytes);
    let bytes = machine.compute(BinaryOp::Mul, &elements, &bytes);
    if let Some(array) = arguments.get(position) {
        machine.under(applies, |machine| machine.note_whole_span(array, &bytes));
    }
}
