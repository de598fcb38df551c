//! How far the common BLAS and LAPACK routines read or write their arrays, by their documented arguments.

use crate::domain::Value;
use crate::machine::Machine;
use sextant_ir::{BinaryOp, Ty};
use sextant_shape::{Cond, Range};

/// Arguments are given by position, from 0.
#[derive(Clone, Copy)]
enum Array {
    /// The array, its number of elements and its increment.
    Vector(usize, usize, usize),
    /// The array, and its number of elements, each of this many bytes.
    Packed(usize, usize, i64),
    /// The array, its rows and columns, and its leading dimension.
    Matrix(usize, usize, usize, usize),
    /// The first if a flag is this letter, and otherwise the second.
    If(usize, u8, &'static Array, &'static Array),
}

use Array::{If, Matrix, Packed, Vector};

/// Each routine's sizes, without all of which it touches nothing, and its arrays.
fn layout(name: &str) -> Option<(&'static [usize], &'static [Array])> {
    Some(match name.strip_suffix('_')? {
        "dasum" | "dnrm2" | "idamax" => (&[0], &[Vector(1, 0, 2)]),
        "dscal" => (&[0], &[Vector(2, 0, 3)]),
        "dcopy" | "ddot" | "dswap" | "drot" => (&[0], &[Vector(1, 0, 2), Vector(3, 0, 4)]),
        "daxpy" => (&[0], &[Vector(2, 0, 3), Vector(4, 0, 5)]),
        "dgemv" => (
            &[1, 2],
            &[
                Matrix(4, 1, 2, 5),
                If(0, b'N', &Vector(6, 2, 7), &Vector(6, 1, 7)),
                If(0, b'N', &Vector(9, 1, 10), &Vector(9, 2, 10)),
            ],
        ),
        "dsymv" => (&[1], &[Matrix(3, 1, 1, 4), Vector(5, 1, 6), Vector(8, 1, 9)]),
        "dtrmv" | "dtrsv" => (&[3], &[Matrix(4, 3, 3, 5), Vector(6, 3, 7)]),
        "dger" => (&[0, 1], &[Vector(3, 0, 4), Vector(5, 1, 6), Matrix(7, 0, 1, 8)]),
        "dgemm" => (
            &[2, 3, 4],
            &[
                If(0, b'N', &Matrix(6, 2, 4, 7), &Matrix(6, 4, 2, 7)),
                If(1, b'N', &Matrix(8, 4, 3, 9), &Matrix(8, 3, 4, 9)),
                Matrix(11, 2, 3, 12),
            ],
        ),
        "dsymm" => (
            &[2, 3],
            &[If(0, b'L', &Matrix(5, 2, 2, 6), &Matrix(5, 3, 3, 6)), Matrix(7, 2, 3, 8), Matrix(10, 2, 3, 11)],
        ),
        "dsyrk" => (&[2, 3], &[If(1, b'N', &Matrix(5, 2, 3, 6), &Matrix(5, 3, 2, 6)), Matrix(8, 2, 2, 9)]),
        "dtrmm" | "dtrsm" => (&[4, 5], &[If(0, b'L', &Matrix(7, 4, 4, 8), &Matrix(7, 5, 5, 8)), Matrix(9, 4, 5, 10)]),
        "dpotrf" | "dpotri" => (&[1], &[Matrix(2, 1, 1, 3)]),
        "dpotrs" | "dposv" => (&[1, 2], &[Matrix(3, 1, 1, 4), Matrix(5, 1, 2, 6)]),
        "dgetrf" => (&[0, 1], &[Matrix(2, 0, 1, 3)]),
        "dgetrs" => (&[1, 2], &[Matrix(3, 1, 1, 4), Packed(5, 1, 4), Matrix(6, 1, 2, 7)]),
        "dgesv" => (&[0, 1], &[Matrix(2, 0, 0, 3), Packed(4, 0, 4), Matrix(5, 0, 1, 6)]),
        "dtrtrs" => (&[3, 4], &[Matrix(5, 3, 3, 6), Matrix(7, 3, 4, 8)]),
        _ => return None,
    })
}

const DOUBLE_BYTES: i64 = 8;

/// Whether a routine puts a result in the array at a position.
pub(crate) fn writes(name: &str, position: usize) -> bool {
    let results: &[usize] = match name.strip_suffix('_').unwrap_or_default() {
        "dscal" | "dpotrf" | "dpotri" | "dgetrf" => &[2],
        "dcopy" => &[3],
        "dswap" | "drot" => &[1, 3],
        "daxpy" => &[4],
        "dgemv" | "dtrmm" | "dtrsm" => &[9],
        "dsymv" | "dsyrk" => &[8],
        "dtrmv" | "dtrsv" | "dgetrs" => &[6],
        "dger" | "dtrtrs" => &[7],
        "dgemm" => &[11],
        "dsymm" => &[10],
        "dpotrs" => &[5],
        "dposv" => &[3, 5],
        "dgesv" => &[2, 4, 5],
        _ => &[],
    };
    results.contains(&position)
}

pub(crate) fn is_known(name: &str) -> bool {
    layout(name).is_some()
}

/// Notes the extents that a call needs, if it is of one of these routines.
pub(super) fn note_extents(machine: &mut Machine, name: &str, arguments: &[Value]) {
    let Some((sizes, arrays)) = layout(name) else { return };
    let works = sizes.iter().fold(Cond::TRUE, |all, &size| {
        let size = number(machine, arguments, size, Ty::Int(32));
        let positive = machine.within(&size, Range::at_least(1));
        machine.and(all, positive)
    });
    if machine.possible(works) {
        machine.under(works, |machine| arrays.iter().for_each(|&array| note_array(machine, array, arguments)));
    }
}

/// Fortran takes every argument by address.
fn number(machine: &mut Machine, arguments: &[Value], position: usize, ty: Ty) -> Value {
    let value = arguments.get(position).map_or(Value::Nothing, |address| machine.load(address, ty));
    machine.settle(value, ty)
}

fn note_array(machine: &mut Machine, array: Array, arguments: &[Value]) {
    // The last of `count` items that lie `stride` apart, each of `width` elements.
    let mut span = |count: usize, stride: usize, width: Option<usize>| {
        let ([count, stride], one) =
            ([count, stride].map(|position| number(machine, arguments, position, Ty::Int(32))), machine.int(1));
        let width = width.map_or(one.clone(), |width| number(machine, arguments, width, Ty::Int(32)));
        let (before, forward) =
            (machine.compute(BinaryOp::Sub, &count, &one), machine.within(&stride, Range::at_least(1)));
        let start = machine.compute(BinaryOp::Mul, &before, &stride);
        (machine.compute(BinaryOp::Add, &start, &width), forward)
    };
    let (position, (elements, applies), bytes) = match array {
        Vector(array, count, increment) => (array, span(count, increment, None), DOUBLE_BYTES),
        Matrix(array, rows, columns, leading) => (array, span(columns, leading, Some(rows)), DOUBLE_BYTES),
        Packed(array, count, bytes) => (array, (number(machine, arguments, count, Ty::Int(32)), Cond::TRUE), bytes),
        If(flag, letter, then, otherwise) => {
            let flag = number(machine, arguments, flag, Ty::Int(8));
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
    let bytes = machine.int(bytes);
    let bytes = machine.compute(BinaryOp::Mul, &elements, &bytes);
    if let Some(array) = arguments.get(position) {
        machine.under(applies, |machine| machine.note_whole_span(array, &bytes));
    }
}
