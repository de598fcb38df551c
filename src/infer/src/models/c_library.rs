//! C's memory, strings and arithmetic.

use crate::domain::{Leaf, Value};
use crate::machine::{Machine, Text};
use sextant_ir::{BinaryOp, Predicate, Ty};
use sextant_shape::{Cause, Op, Range};

pub(super) fn allocate_into(machine: &mut Machine, address: &Value) -> Value {
    let block = machine.new_memory(false, true);
    machine.store(address, &block, Ty::Ptr);
    machine.data_dependent()
}

pub(super) fn set_jump(machine: &mut Machine) -> Value {
    let why = machine.why(Cause::NotModelled, "it depends on where longjmp is called");
    machine.return_twice(why);
    Value::unknown(why)
}

pub(super) fn copy_memory(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.copy_memory(&arguments[0], &arguments[1], &arguments[2]);
    arguments[0].clone()
}

pub(super) fn fill_memory(machine: &mut Machine, arguments: &[Value]) -> Value {
    let byte = machine.as_constant(&arguments[1]);
    machine.fill_memory(&arguments[0], byte, &arguments[2]);
    arguments[0].clone()
}

pub(super) fn load_relative(machine: &mut Machine, arguments: &[Value]) -> Value {
    let entry = machine.indexed(&arguments[0], &arguments[1], 1);
    machine.load(&entry, Ty::Ptr)
}

pub(super) fn saturating_difference(machine: &mut Machine, arguments: &[Value]) -> Value {
    let larger = unsigned_extreme(machine, Op::Max, arguments);
    machine.compute(BinaryOp::Sub, &larger, &arguments[1])
}

pub(super) fn extreme(machine: &mut Machine, op: Op, arguments: &[Value]) -> Value {
    machine.map_numbers(&arguments[0], |machine, a| {
        machine.map_numbers(&arguments[1], |machine, b| {
            if machine.algebra.terms.is_real(a) || machine.algebra.terms.is_real(b) {
                return machine.data_dependent();
            }
            let less = machine.algebra.less(a, b);
            if [a, b].iter().any(|&term| machine.algebra.terms.op(term) == Some(Op::TypeOf)) {
                let (winner, loser) = if op == Op::Max { (b, a) } else { (a, b) };
                return machine.pick(less, Value::number(winner), Value::number(loser));
            }
            Value::number(match (machine.possible(less), machine.certain(less), op == Op::Max) {
                (false, _, true) | (_, true, false) => a,
                (false, _, false) | (_, true, true) => b,
                _ => machine.algebra.terms.apply(op, &[a, b]),
            })
        })
    })
}

pub(super) fn unsigned_extreme(machine: &mut Machine, op: Op, arguments: &[Value]) -> Value {
    let [first, second] = [0, 1].map(|index| machine.within(&arguments[index], Range::at_least(0)));
    let natural = machine.and(first, second);
    machine.choose(
        natural,
        |machine| extreme(machine, op, arguments),
        |machine| {
            let predicate =
                Predicate { less: op == Op::Min, greater: op == Op::Max, unsigned: true, ..Predicate::default() };
            let verdict = machine.compare(predicate, &arguments[0], &arguments[1], Ty::Int(64));
            let first_wins = machine.within(&verdict, Range::point(1));
            machine.pick(first_wins, arguments[0].clone(), arguments[1].clone())
        },
    )
}

pub(super) fn magnitude(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_numbers(&arguments[0], |machine, term| Value::number(machine.algebra.terms.apply(Op::Abs, &[term])))
}

pub(super) fn is_float_class(machine: &mut Machine, arguments: &[Value]) -> Value {
    const ANY_NAN: i64 = 0b11;
    if machine.as_constant(&arguments[1]) != Some(ANY_NAN) {
        return machine.data_dependent();
    }
    machine.map_numbers(&arguments[0], |machine, term| {
        let is_nan = machine.is_nan(term);
        machine.truth(is_nan)
    })
}

pub(super) fn string_length(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_texts(&arguments[0], |machine, text| match text {
        Text::Known(text) => machine.int(text.as_str().len() as i64),
        Text::Of(path, true) => Value::number(machine.algebra.terms.apply(Op::Bytes, &[path])),
        _ => {
            let why = machine.why(Cause::Data, "it is the length of a string that depends on the data");
            Value::number(machine.symbol(Range::LENGTH, why))
        }
    })
}

/// Compilers turn `strcmp` with a literal into a comparison of its bytes, terminator and all.
pub(super) fn compare_prefixes(machine: &mut Machine, arguments: &[Value]) -> Value {
    let Some(count) = machine.as_constant(&arguments[2]).and_then(|count| usize::try_from(count).ok()) else {
        return machine.data_dependent();
    };
    let [left, right] = [0, 1].map(|index| machine.texts(&arguments[index]));
    match (&left[..], &right[..]) {
        ([(_, Text::Known(a))], [(_, Text::Known(b))]) if count <= a.as_str().len().min(b.as_str().len()) + 1 => {
            let [a, b] = [a, b].map(|text| text.as_str().bytes().take(count));
            machine.int(a.cmp(b) as i64)
        }
        ([(_, Text::Known(text))], _) | (_, [(_, Text::Known(text))]) if count == text.as_str().len() + 1 => {
            machine.compare_texts(&arguments[0], &arguments[1])
        }
        _ => machine.data_dependent(),
    }
}

pub(super) fn copy_string(machine: &mut Machine, arguments: &[Value]) -> Value {
    let (length, one) = (string_length(machine, &arguments[1..]), machine.int(1));
    let bytes = machine.compute(BinaryOp::Add, &length, &one);
    match machine.as_constant(&bytes) {
        Some(_) => machine.copy_memory(&arguments[0], &arguments[1], &bytes),
        None => machine.store_somewhere(&arguments[0], Ty::Int(8)),
    }
    arguments[0].clone()
}

pub(super) fn reallocate(machine: &mut Machine, arguments: &[Value]) -> Value {
    // The new block holds any of the old one's pointers, and perhaps zeros.
    let (block, unknown) = (machine.new_memory(false, true), machine.data_dependent());
    machine.copy_memory(&block, &arguments[0], &unknown);
    let zero = Value::One(Leaf::Number(machine.zero));
    let somewhere = machine.somewhere_in(&block);
    machine.store(&somewhere, &zero, Ty::Ptr);
    block
}
