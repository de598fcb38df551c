//! C's memory, strings and arithmetic.

use crate::{access, objects, unseen};
use sextant_context::prelude::*;
use sextant_ir::Predicate;
use sextant_memory::{memory, numbers};

pub(super) fn allocate_into(cx: &mut Context, address: &Value) -> Value {
    let block = objects::new_memory(cx, false, true);
    access::store(cx, address, &block, Ty::Ptr);
    cx.data_dependent()
}

pub(super) fn set_jump(cx: &mut Context) -> Value {
    let why = cx.why(Cause::NotModelled, "it depends on where longjmp is called");
    unseen::return_twice(cx, why);
    Value::unknown(why)
}

pub(super) fn copy_memory(cx: &mut Context, arguments: &[Value]) -> Value {
    access::copy_memory(cx, &arguments[0], &arguments[1], &arguments[2]);
    arguments[0].clone()
}

pub(super) fn fill_memory(cx: &mut Context, arguments: &[Value]) -> Value {
    let byte = cx.as_constant(&arguments[1]);
    access::fill_memory(cx, &arguments[0], byte, &arguments[2]);
    arguments[0].clone()
}

pub(super) fn load_relative(cx: &mut Context, arguments: &[Value]) -> Value {
    let entry = numbers::indexed(cx, &arguments[0], &arguments[1], 1);
    access::load(cx, &entry, Ty::Ptr)
}

pub(super) fn saturating_difference(cx: &mut Context, arguments: &[Value]) -> Value {
    let larger = unsigned_extreme(cx, Op::Max, arguments);
    numbers::compute(cx, BinaryOp::Sub, &larger, &arguments[1])
}

pub(super) fn extreme(cx: &mut Context, op: Op, arguments: &[Value]) -> Value {
    cx.map_numbers(&arguments[0], |cx, a| {
        cx.map_numbers(&arguments[1], |cx, b| {
            if cx.algebra.terms.is_real(a) || cx.algebra.terms.is_real(b) {
                return cx.data_dependent();
            }
            let less = cx.algebra.less(a, b);
            if [a, b].iter().any(|&term| cx.op(term) == Some(Op::TypeOf)) {
                let (winner, loser) = if op == Op::Max { (b, a) } else { (a, b) };
                return cx.pick(less, Value::number(winner), Value::number(loser));
            }
            Value::number(match (cx.possible(less), cx.certain(less), op == Op::Max) {
                (false, _, true) | (_, true, false) => a,
                (false, _, false) | (_, true, true) => b,
                _ => cx.apply(op, &[a, b]),
            })
        })
    })
}

pub(super) fn unsigned_extreme(cx: &mut Context, op: Op, arguments: &[Value]) -> Value {
    let [first, second] = [0, 1].map(|index| cx.within(&arguments[index], Range::at_least(0)));
    let natural = cx.and(first, second);
    cx.choose(
        natural,
        |cx| extreme(cx, op, arguments),
        |cx| {
            let predicate =
                Predicate { less: op == Op::Min, greater: op == Op::Max, unsigned: true, ..Predicate::default() };
            let verdict = numbers::compare(cx, predicate, &arguments[0], &arguments[1], Ty::Int(64));
            let first_wins = cx.within(&verdict, Range::point(1));
            cx.pick(first_wins, arguments[0].clone(), arguments[1].clone())
        },
    )
}

pub(super) fn magnitude(cx: &mut Context, arguments: &[Value]) -> Value {
    cx.map_numbers(&arguments[0], |cx, term| Value::number(cx.apply(Op::Abs, &[term])))
}

pub(super) fn is_float_class(cx: &mut Context, arguments: &[Value]) -> Value {
    const ANY_NAN: i64 = 0b11;
    if cx.as_constant(&arguments[1]) != Some(ANY_NAN) {
        return cx.data_dependent();
    }
    cx.map_numbers(&arguments[0], |cx, term| {
        let is_nan = numbers::is_nan(cx, term);
        cx.truth(is_nan)
    })
}

pub(super) fn string_length(cx: &mut Context, arguments: &[Value]) -> Value {
    memory::map_texts(cx, &arguments[0], |cx, text| match text {
        Text::Known(text) => cx.int(text.as_str().len() as i64),
        Text::Of(path, true) => Value::number(cx.apply(Op::Bytes, &[path])),
        _ => cx.some_number(Range::LENGTH, Cause::Data, "it is the length of a string that depends on the data"),
    })
}

/// Compilers turn `strcmp` with a literal into a comparison of its bytes, terminator and all.
pub(super) fn compare_prefixes(cx: &mut Context, arguments: &[Value]) -> Value {
    let Some(count) = cx.as_constant(&arguments[2]).and_then(|count| usize::try_from(count).ok()) else {
        return cx.data_dependent();
    };
    let [left, right] = [0, 1].map(|index| memory::texts(cx, &arguments[index]));
    match (&left[..], &right[..]) {
        ([(_, Text::Known(a))], [(_, Text::Known(b))]) if count <= a.as_str().len().min(b.as_str().len()) + 1 => {
            let [a, b] = [a, b].map(|text| text.as_str().bytes().take(count));
            cx.int(a.cmp(b) as i64)
        }
        ([(_, Text::Known(text))], _) | (_, [(_, Text::Known(text))]) if count == text.as_str().len() + 1 => {
            memory::compare_texts(cx, &arguments[0], &arguments[1])
        }
        _ => cx.data_dependent(),
    }
}

pub(super) fn copy_string(cx: &mut Context, arguments: &[Value]) -> Value {
    let (length, one) = (string_length(cx, &arguments[1..]), cx.int(1));
    let bytes = numbers::compute(cx, BinaryOp::Add, &length, &one);
    match cx.as_constant(&bytes) {
        Some(_) => access::copy_memory(cx, &arguments[0], &arguments[1], &bytes),
        None => access::store_somewhere(cx, &arguments[0], Ty::Int(8)),
    }
    arguments[0].clone()
}

pub(super) fn reallocate(cx: &mut Context, arguments: &[Value]) -> Value {
    // The new block holds any of the old one's pointers, and perhaps zeros.
    let (block, unknown) = (objects::new_memory(cx, false, true), cx.data_dependent());
    access::copy_memory(cx, &block, &arguments[0], &unknown);
    let zero = Value::One(Leaf::Number(cx.zero));
    let somewhere = numbers::somewhere_in(cx, &block);
    access::store(cx, &somewhere, &zero, Ty::Ptr);
    block
}
