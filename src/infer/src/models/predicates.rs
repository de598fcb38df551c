//! Tests on objects.

use super::Yields::Nothing;
use super::{Table, api};
use crate::domain::Value;
use crate::machine::{Machine, Reason, Text};
use sextant_shape::Type::*;
use sextant_shape::{Cause, Cond, Form, Range, Type};

pub(super) fn add(table: &mut Table) {
    macro_rules! tests {
        ($($names:literal => |$machine:ident, $object:ident| $cond:expr,)*) => {$(
            table.add($names, api(Nothing, |$machine, arguments| {
                let $object = &arguments[0];
                let cond = $cond;
                $machine.truth(cond)
            }));
        )*};
    }
    tests! {
        "Rf_isNull" => |m, x| tested(m, x, &[Null]),
        "Rf_isSymbol" => |m, x| tested(m, x, &[Symbol]),
        "Rf_isLogical" => |m, x| tested(m, x, &[Logical]),
        "Rf_isReal" => |m, x| tested(m, x, &[Double]),
        "Rf_isComplex" => |m, x| tested(m, x, &[Complex]),
        "Rf_isExpression" => |m, x| tested(m, x, &[Expression]),
        "Rf_isEnvironment" => |m, x| tested(m, x, &[Environment]),
        "Rf_isString" => |m, x| tested(m, x, &[Character]),
        "Rf_isList" => |m, x| tested(m, x, &[Null, Pairlist]),
        "Rf_isNewList" => |m, x| tested(m, x, &[Null, List]),
        "Rf_isPairList" => |m, x| tested(m, x, &[Null, Pairlist, Language, Dots]),
        "Rf_isLanguage" => |m, x| tested(m, x, &[Null, Language]),
        "Rf_isFunction" => |m, x| tested(m, x, Type::FUNCTIONS),
        "Rf_isPrimitive" => |m, x| tested(m, x, &[Special, Builtin]),
        "Rf_isVector" => |m, x| tested(m, x, Type::VECTORS),
        "Rf_isVectorAtomic" => |m, x| tested(m, x, Type::ATOMIC),
        "Rf_isVectorList" => |m, x| tested(m, x, Type::LISTS),
        "Rf_isInteger" => |m, x| unless_factor(m, x, &[Integer]),
        "Rf_isNumeric" => |m, x| unless_factor(m, x, &[Integer, Logical, Double]),
        "Rf_isNumber" => |m, x| unless_factor(m, x, &[Integer, Logical, Double, Complex]),
        "Rf_isFactor" => |m, x| integer_of_class(m, x, "factor"),
        "Rf_isOrdered" => |m, x| integer_of_class(m, x, "ordered"),
        "Rf_isFrame Rf_isDataFrame" => |m, x| m.inherits(x, "data.frame".into()),
        "Rf_isObject OBJECT" => |m, x| m.has_class(x),
        "Rf_isS4" => |m, x| m.test_objects(x, Machine::is_s4),
        "Rf_isMatrix" => |m, x| {
            m.note_forms(x, Form::Matrix);
            vector_with(m, x, |m| m.has_rank(x, Range::point(2)))
        },
        "Rf_isArray" => |m, x| vector_with(m, x, |m| m.has_rank(x, Range::at_least(1))),
        "Rf_isTs" => |m, x| vector_with(m, x, |m| m.has_attribute(x, "tsp".into())),
        "Rf_isScalarString" => |m, x| {
            let (text, single) = (m.has_type(x, &[Character]), m.has_length(x, Range::point(1)));
            m.and(text, single)
        },
    }
    table.add(
        "IS_S4_OBJECT",
        api(Nothing, |m, a| {
            // It gives the flag's own bit, so all that is known is whether that is zero.
            let (is_s4, zero) = (m.test_objects(&a[0], Machine::is_s4), m.int(0));
            let why = m.why(Cause::Data, Reason::FLAGS);
            let set = Value::number(m.symbol(Range::new(1, 1 << 16), why));
            m.pick(is_s4, set, zero)
        }),
    );
    table.add(
        "Rf_inherits",
        api(Nothing, |m, a| {
            m.map_texts(&a[1], |m, class| {
                let inherits =
                    if let Text::Known(class) = class { m.inherits(&a[0], class) } else { m.algebra.choice() };
                m.truth(inherits)
            })
        }),
    );
    table.add(
        "IS_SCALAR",
        api(Nothing, |m, a| {
            // The flag that it reads isn't set on every vector of length one.
            let (kind, single, flagged) = (m.kind(&a[0]), m.has_length(&a[0], Range::point(1)), m.algebra.choice());
            let holds = [m.equal(&kind, &a[1]), single].into_iter().fold(flagged, |all, part| m.and(all, part));
            m.truth(holds)
        }),
    );
}

fn tested(machine: &mut Machine, object: &Value, types: &[Type]) -> Cond {
    machine.note_tested(object, types);
    machine.has_type(object, types)
}

fn integer_of_class(machine: &mut Machine, object: &Value, class: &str) -> Cond {
    let integer = machine.has_type(object, &[Integer]);
    if !machine.possible(integer) {
        return Cond::FALSE;
    }
    let inherits = machine.inherits(object, class.into());
    machine.and(integer, inherits)
}

fn unless_factor(machine: &mut Machine, object: &Value, types: &[Type]) -> Cond {
    let (fits, factor) = (tested(machine, object, types), integer_of_class(machine, object, "factor"));
    machine.algebra.conds.without(fits, factor)
}

fn vector_with(machine: &mut Machine, object: &Value, test: impl FnOnce(&mut Machine) -> Cond) -> Cond {
    let (vector, passes) = (machine.has_type(object, Type::VECTORS), test(machine));
    machine.and(vector, passes)
}
