//! Tests on objects.

use crate::domain::Value;
use crate::machine::{Machine, Reason, Text};
use sextant_shape::Type::{Character, Integer};
use sextant_shape::{Cause, Cond, Form, Range, Type};

pub(super) fn is_matrix(machine: &mut Machine, object: &Value) -> Cond {
    machine.note_forms(object, Form::Matrix);
    vector_with(machine, object, |machine| machine.has_rank(object, Range::point(2)))
}

pub(super) fn is_scalar_string(machine: &mut Machine, object: &Value) -> Cond {
    let (text, single) = (machine.has_type(object, &[Character]), machine.has_length(object, Range::point(1)));
    machine.and(text, single)
}

/// The flag that it reads isn't set on every vector of length one.
pub(super) fn is_scalar(machine: &mut Machine, object: &Value, wanted: &Value) -> Cond {
    let (kind, single) = (machine.kind(object), machine.has_length(object, Range::point(1)));
    let flagged = machine.algebra.choice();
    [machine.equal(&kind, wanted), single].into_iter().fold(flagged, |all, part| machine.and(all, part))
}

/// All that is known of the flag's own bit is whether it is zero.
pub(super) fn s4_bit(machine: &mut Machine, object: &Value) -> Value {
    let (is_s4, zero) = (machine.test_objects(object, Machine::is_s4), machine.int(0));
    let why = machine.why(Cause::Data, Reason::FLAGS);
    let set = Value::number(machine.symbol(Range::new(1, 1 << 16), why));
    machine.pick(is_s4, set, zero)
}

pub(super) fn inherits(machine: &mut Machine, object: &Value, class: &Value) -> Value {
    machine.map_texts(class, |machine, class| {
        let inherits =
            if let Text::Known(class) = class { machine.inherits(object, class) } else { machine.algebra.choice() };
        machine.truth(inherits)
    })
}

pub(super) fn tested(machine: &mut Machine, object: &Value, types: &[Type]) -> Cond {
    machine.note_tested(object, types);
    machine.has_type(object, types)
}

pub(super) fn integer_of_class(machine: &mut Machine, object: &Value, class: &str) -> Cond {
    let integer = machine.has_type(object, &[Integer]);
    if !machine.possible(integer) {
        return Cond::FALSE;
    }
    let inherits = machine.inherits(object, class.into());
    machine.and(integer, inherits)
}

pub(super) fn unless_factor(machine: &mut Machine, object: &Value, types: &[Type]) -> Cond {
    let (fits, factor) = (tested(machine, object, types), integer_of_class(machine, object, "factor"));
    machine.algebra.conds.without(fits, factor)
}

pub(super) fn vector_with(machine: &mut Machine, object: &Value, test: impl FnOnce(&mut Machine) -> Cond) -> Cond {
    let (vector, passes) = (machine.has_type(object, Type::VECTORS), test(machine));
    machine.and(vector, passes)
}

pub(super) fn count_references(machine: &mut Machine, object: &Value) -> Value {
    let why = machine.why(Cause::Data, Reason::FLAGS);
    let count = machine.symbol(Range::EXTENT, why);
    machine.note_reference_count(object, count);
    Value::number(count)
}
