//! The C library, R's allocators and arithmetic, and LLVM's intrinsics.

use super::Yields::{Copy, Empty, First, Nothing, Part};
use super::{Model, Table, helper, inert, stopper, writer};
use crate::domain::{Constant, Facets, Leaf, Value};
use crate::machine::{Machine, Text};
use sextant_ir::{BinaryOp, Function, Predicate, Ty};
use sextant_shape::{Cause, Op, Range};

pub(super) fn add(table: &mut Table) {
    table.add("malloc aligned_alloc R_malloc_gc", helper(Empty, |m, _| m.new_memory(false, true)));
    table.add("calloc R_calloc_gc", helper(Empty, |m, _| m.new_memory(true, true)));
    // These raise an error instead of failing, but may give the null pointer for no bytes.
    table.add("R_alloc R_allocLD", helper(Empty, |m, _| m.new_memory(false, true)));
    table.add("S_alloc R_chk_calloc", helper(Empty, |m, _| m.new_memory(true, true)));
    table.add(
        "posix_memalign",
        helper(Nothing, |m, a| {
            let block = m.new_memory(false, true);
            m.store(&a[0], &block, Ty::Ptr);
            m.data_dependent()
        })
        .changing(0, Facets::POINTERS),
    );
    // What is released is never read again, but who releases it is reported.
    table.add("free R_chk_free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm fclose", Model { pure: false, ..inert() });
    table.add("realloc R_chk_realloc R_realloc_gc S_realloc", helper(Copy, reallocate));
    table.add("memcpy memmove R_chk_memcpy __memcpy_chk __memmove_chk", copier());
    table.add("memset R_chk_memset __memset_chk", filler());
    table.add("strcmp", helper(Nothing, |m, a| m.compare_texts(&a[0], &a[1])).pure());
    table.add("strlen", helper(Nothing, string_length).pure());
    table.add("strncmp memcmp bcmp", helper(Nothing, compare_prefixes).pure());
    table.add("strcpy __strcpy_chk", helper(First, copy_string).changing(0, Facets::NUMBERS));
    table.add("__errno_location", helper(Nothing, |m, _| m.constant_reference(Constant::Sink)).pure());
    table.add(
        "setjmp _setjmp sigsetjmp __sigsetjmp",
        helper(Nothing, |m, _| {
            let why = m.why(Cause::NotModelled, "it depends on where longjmp is called");
            m.return_twice(why);
            Value::unknown(why)
        }),
    );
    table.add(
        "abort exit _exit _Exit longjmp _longjmp siglongjmp __longjmp_chk __assert_fail __stack_chk_fail Rf_error Rf_errorcall UNIMPLEMENTED \
         WrongArgCount R_ContinueUnwind R_Suicide Rf_jump_to_toplevel VECTOR_PTR R_BadLongVector R_signal_protect_error UNIMPLEMENTED_TYPE",
        stopper(),
    );

    table.add("Rf_imax2", helper(Nothing, |m, a| extreme(m, Op::Max, a)).pure());
    table.add("Rf_imin2", helper(Nothing, |m, a| extreme(m, Op::Min, a)).pure());
    table.add("Rf_fmax2 fmax", helper(Nothing, |m, a| extreme(m, Op::Max, a)).pure());
    table.add("Rf_fmin2 fmin", helper(Nothing, |m, a| extreme(m, Op::Min, a)).pure());
    table.add("abs labs llabs", helper(Nothing, magnitude).pure());
    table.add("floor", helper(Nothing, |m, a| m.float_function(Op::Floor, &a[0])).pure());
    table.add("ceil", helper(Nothing, |m, a| m.float_function(Op::Ceiling, &a[0])).pure());
    table.add("trunc Rf_ftrunc", helper(Nothing, |m, a| m.float_function(Op::Trunc, &a[0])).pure());
    table.add("sqrt", helper(Nothing, |m, a| m.float_function(Op::Sqrt, &a[0])).pure());
}

fn copier() -> Model {
    let run = |machine: &mut Machine, arguments: &[Value]| {
        machine.copy_memory(&arguments[0], &arguments[1], &arguments[2]);
        arguments[0].clone()
    };
    helper(First, run).changing(0, Facets::CONTENTS)
}

fn filler() -> Model {
    let run = |machine: &mut Machine, arguments: &[Value]| {
        let byte = machine.as_constant(&arguments[1]);
        machine.fill_memory(&arguments[0], byte, &arguments[2]);
        arguments[0].clone()
    };
    helper(First, run).changing(0, Facets::CONTENTS)
}

pub(super) fn intrinsic(name: &str, function: &Function) -> Model {
    let pure = |run| helper(Nothing, run).pure();
    let is_double = function.returns == Ty::Float(8);
    match name.split('.').next().unwrap_or(name) {
        "memcpy" | "memmove" => copier(),
        "memset" => filler(),
        "smax" => pure(|m, a| extreme(m, Op::Max, a)),
        "smin" => pure(|m, a| extreme(m, Op::Min, a)),
        "umax" => pure(|m, a| unsigned_extreme(m, Op::Max, a)),
        "umin" => pure(|m, a| unsigned_extreme(m, Op::Min, a)),
        "abs" => pure(magnitude),
        "floor" if is_double => pure(|m, a| m.float_function(Op::Floor, &a[0])),
        "ceil" if is_double => pure(|m, a| m.float_function(Op::Ceiling, &a[0])),
        "trunc" if is_double => pure(|m, a| m.float_function(Op::Trunc, &a[0])),
        "sqrt" if is_double => pure(|m, a| m.float_function(Op::Sqrt, &a[0])),
        "usub" if name.starts_with("usub.sat") => pure(|m, a| {
            let larger = unsigned_extreme(m, Op::Max, a);
            m.compute(BinaryOp::Sub, &larger, &a[1])
        }),
        "expect" | "threadlocal" | "launder" | "strip" => helper(First, |_, a| a[0].clone()).pure(),
        "is" if name.starts_with("is.fpclass") => pure(is_float_class),
        "load" if name.starts_with("load.relative") => helper(Part, |m, a| {
            let entry = m.indexed(&a[0], &a[1], 1);
            m.load(&entry, Ty::Ptr)
        }),
        "trap" => stopper(),
        "invariant" | "stacksave" | "stackrestore" | "prefetch" | "objectsize" | "va_end" => inert(),
        _ if function.params.iter().any(|param| param.ty == Ty::Ptr) => writer(Facets::CONTENTS),
        _ => inert(),
    }
}

/// Whether an undefined function takes numbers, and gives a floating-point one: it has no way to an object.
pub(super) fn is_numerical(function: &Function) -> bool {
    let is_number = |ty| matches!(ty, Ty::Float(_) | Ty::Int(1..=32));
    matches!(function.returns, Ty::Float(_))
        && !function.variadic
        && function.params.iter().all(|param| is_number(param.ty))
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

fn unsigned_extreme(machine: &mut Machine, op: Op, arguments: &[Value]) -> Value {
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

fn magnitude(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_numbers(&arguments[0], |machine, term| Value::number(machine.algebra.terms.apply(Op::Abs, &[term])))
}

fn is_float_class(machine: &mut Machine, arguments: &[Value]) -> Value {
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
fn compare_prefixes(machine: &mut Machine, arguments: &[Value]) -> Value {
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

fn copy_string(machine: &mut Machine, arguments: &[Value]) -> Value {
    let (length, one) = (string_length(machine, &arguments[1..]), machine.int(1));
    let bytes = machine.compute(BinaryOp::Add, &length, &one);
    match machine.as_constant(&bytes) {
        Some(_) => machine.copy_memory(&arguments[0], &arguments[1], &bytes),
        None => machine.store_somewhere(&arguments[0], Ty::Int(8)),
    }
    arguments[0].clone()
}

fn reallocate(machine: &mut Machine, arguments: &[Value]) -> Value {
    // The new block holds any of the old one's pointers, and perhaps zeros.
    let (block, unknown) = (machine.new_memory(false, true), machine.data_dependent());
    machine.copy_memory(&block, &arguments[0], &unknown);
    let zero = Value::One(Leaf::Number(machine.zero));
    let somewhere = machine.somewhere_in(&block);
    machine.store(&somewhere, &zero, Ty::Ptr);
    block
}
