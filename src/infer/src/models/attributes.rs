//! Attributes, slots and S4 objects.

use crate::contract::Use;
use crate::domain::{Constant, Facets, Role, Value};
use crate::machine::{Machine, Reason, Text};
use crate::objects::names;
use sextant_shape::{Cause, Name, Range, Type};

pub(super) fn allocate_s4(machine: &mut Machine) -> Value {
    let object = machine.new_of_type(Type::S4, &[]);
    machine.fill(object, |machine, object| {
        machine.for_objects(object, |machine, id| machine.update(id, |_, object| object.instance = true))
    })
}

pub(super) fn set_s4_flag(machine: &mut Machine, object: &Value) {
    machine.for_objects(object, |machine, id| {
        machine.update(id, |_, object| object.instance = false);
        // The flag counts among the values, which are part of the shape where the object is an attribute.
        machine.spread(id, Facets::NUMBERS, None);
    })
}

pub(super) fn clear_attributes(machine: &mut Machine, object: &Value) {
    let nil = machine.nil();
    machine.replace_attributes(object, &nil)
}

pub(super) fn get_attribute(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_names(&arguments[1], |machine, name| match name {
        Some(name) => machine.map_objects(&arguments[0], |machine, id| {
            let value = reached(machine, &machine.reference(id), name);
            machine.unless_null_slot(id, name, value)
        }),
        None => any_part(machine, &arguments[0], Cause::Data, "it is an attribute that is chosen at run time"),
    })
}

fn reached(machine: &mut Machine, object: &Value, name: Name) -> Value {
    let value = machine.attribute(object, name);
    machine.note_uses(&value, [Use::Reached]);
    value
}

fn any_part(machine: &mut Machine, object: &Value, cause: Cause, text: &'static str) -> Value {
    machine.escape(object);
    machine.outsider_of(&[], cause, text)
}

pub(super) fn set(machine: &mut Machine, arguments: &[Value], name: Name) -> Value {
    machine.set_attribute(&arguments[0], name, &arguments[1]);
    arguments[0].clone()
}

fn set_unknown(machine: &mut Machine, arguments: &[Value]) {
    machine.escape(&arguments[2]);
    machine.forget_attributes(&arguments[0], Cause::Data, "it gets an attribute that is chosen at run time");
}

pub(super) fn set_attribute(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_names(&arguments[1], |machine, name| {
        match name {
            Some(name) => machine.set_attribute(&arguments[0], name, &arguments[2]),
            None => set_unknown(machine, arguments),
        }
        Value::Nothing
    });
    // It gives back the object, the value or NULL, depending on the attribute.
    let (nil, given) = (machine.nil(), machine.either(&arguments[0], &arguments[2]));
    machine.either(&given, &nil)
}

pub(super) fn copy_most(machine: &mut Machine, arguments: &[Value], also_except: &[Name]) {
    let except = [&[*names::NAMES, *names::DIM, *names::DIMNAMES], also_except].concat();
    machine.copy_most_attributes(&arguments[1], &arguments[0], &except)
}

pub(super) fn copy_most_but_time(machine: &mut Machine, arguments: &[Value]) {
    copy_most(machine, arguments, &["tsp".into(), *names::CLASS]);
    let has_class = machine.has_attribute(&arguments[0], *names::CLASS);
    if machine.possible(has_class) {
        machine.under(has_class, |machine| {
            let class =
                machine.outsider_of(&[Type::Null, Type::Character], Cause::Data, "it is a class without \"ts\"");
            machine.store_attribute(&arguments[1], *names::CLASS, &class);
        });
    }
}

pub(super) fn margin(machine: &mut Machine, dimnames: &Value, index: i64) -> Value {
    let [list, pairlist] = [Type::List, Type::Pairlist].map(|ty| machine.has_type(dimnames, &[ty]));
    let other = |machine: &mut Machine| {
        machine.choose(
            pairlist,
            |machine| any_part(machine, dimnames, Cause::Data, "it is part of a pairlist"),
            Machine::nil,
        )
    };
    machine.choose(list, |machine| machine.element_at(dimnames, index, Role::Object), other)
}

pub(super) fn count_levels(machine: &mut Machine, arguments: &[Value]) -> Value {
    let (integer, inherits) =
        (machine.has_type(&arguments[0], &[Type::Integer]), machine.inherits(&arguments[0], "factor".into()));
    let (is_factor, levels) = (machine.and(integer, inherits), machine.peek_attribute(&arguments[0], "levels".into()));
    machine.choose(is_factor, |machine| machine.length(&levels), |machine| machine.int(0))
}

pub(super) fn get_slot(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.note_used_as(&arguments[0], &[Type::S4]);
    machine.map_names(&arguments[1], |machine, name| {
        match name.filter(|name| ![".Data", ".S3Class"].contains(&name.as_str())) {
            Some(name) => reached(machine, &arguments[0], name),
            None => any_part(
                machine,
                &arguments[0],
                Cause::Data,
                "it is a slot that isn't an attribute, or is chosen at run time",
            ),
        }
    })
}

pub(super) fn set_slot(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_names(&arguments[1], |machine, name| {
        match name {
            Some(name) if name.as_str() == ".Data" => {
                machine.escape(&arguments[2]);
                return any_part(machine, &arguments[0], Cause::RCode, "it comes from setting an object's data part");
            }
            Some(name) => {
                machine.for_objects(&arguments[0], |machine, id| {
                    machine.note_edit(id, || format!("sets its slot {name}"))
                });
                machine.mark_referenced(&arguments[2]);
                machine.store_attribute(&arguments[0], name, &arguments[2]);
            }
            None => set_unknown(machine, arguments),
        }
        arguments[0].clone()
    })
}

pub(super) fn new_object(machine: &mut Machine, arguments: &[Value]) -> Value {
    let is_null = machine.is_null(&arguments[0]);
    let defined = machine.not(is_null);
    machine.assume(defined);
    machine.new_instance(&arguments[0])
}

/// An index into a table of class names, or -1.
pub(super) fn class_index(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.note_tested(&arguments[0], &[Type::S4]);
    let count = match machine.cases(&arguments[1])[..] {
        [(_, table)] => machine.name_table(table).map(|names| names.len() as i64),
        _ => None,
    };
    let why = machine.why(Cause::Data, Reason::CLASS);
    Value::number(machine.symbol(Range::new(-1, count.map_or(Range::INT.high, |count| count - 1)), why))
}

pub(super) fn class_definition(machine: &mut Machine, arguments: &[Value], may_be_null: bool) -> Value {
    let definition = machine.map_texts(&arguments[0], |machine, class| match class {
        Text::Known(class) => machine.constant_reference(Constant::ClassDefinition(class)),
        _ => machine.outsider_of(&[Type::S4], Cause::Data, "it is a class definition that is chosen at run time"),
    });
    let none = if may_be_null { machine.nil() } else { return definition };
    machine.either(&definition, &none)
}
