//! Attributes, slots and S4 objects.

use super::Yields::{Empty, First, Nothing, Part};
use super::{Model, Run, Table, Yields, action, api};
use crate::contract::Use;
use crate::domain::{Constant, Facets, Role, Value};
use crate::machine::{Machine, Reason, Text};
use crate::objects::names;
use sextant_shape::{Cause, Name, Range, Type};

fn setter(yields: Yields, run: Run) -> Model {
    api(yields, run).changing(0, Facets::ATTRIBUTES)
}

fn attribute_action(act: fn(&mut Machine, &[Value])) -> Model {
    action(act).changing(0, Facets::ATTRIBUTES)
}

pub(super) fn add(table: &mut Table) {
    table.add("Rf_getAttrib", api(Part, get_attribute));
    table.add("Rf_setAttrib", setter(Yields::Given, set_attribute));
    table.add(
        "Rf_namesgets",
        setter(First, |m, a| {
            m.set_names_directly(&a[0], &a[1]);
            a[0].clone()
        }),
    );
    table.add("Rf_dimgets", setter(First, |m, a| set(m, a, *names::DIM)));
    table.add("Rf_dimnamesgets", setter(First, |m, a| set(m, a, *names::DIMNAMES)));
    table.add(
        "Rf_classgets",
        setter(Nothing, |m, a| {
            set(m, a, *names::CLASS);
            m.nil()
        }),
    );
    table.add("DUPLICATE_ATTRIB", attribute_action(|m, a| m.copy_attributes(&a[0], &a[1], true)));
    table.add("SHALLOW_DUPLICATE_ATTRIB", attribute_action(|m, a| m.copy_attributes(&a[0], &a[1], false)));
    table.add("Rf_copyMostAttrib", action(|m, a| copy_most(m, a, &[])).changing(1, Facets::ATTRIBUTES));
    table.add("Rf_copyMostAttribNoTs", action(copy_most_but_time).changing(1, Facets::ATTRIBUTES));
    table.add("ATTRIB", api(Yields::Either, |m, a| m.map_objects(&a[0], Machine::attribute_list)));
    table.add("SET_ATTRIB", attribute_action(|m, a| m.replace_attributes(&a[0], &a[1])));
    table.add("SET_OBJECT", action(|m, a| m.set_class_flag(&a[0])));
    table.add(
        "CLEAR_ATTRIB",
        attribute_action(|m, a| {
            let nil = m.nil();
            m.replace_attributes(&a[0], &nil)
        }),
    );
    table.add("Rf_GetArrayDimnames", api(Part, |m, a| m.attribute(&a[0], *names::DIMNAMES)));
    table.add("Rf_GetRowNames", api(Part, |m, a| margin(m, &a[0], 0)));
    table.add("Rf_GetColNames", api(Part, |m, a| margin(m, &a[0], 1)));
    table.add("Rf_nlevels", api(Nothing, count_levels));

    table.add("R_do_slot", api(Part, get_slot));
    table.add("R_do_slot_assign", setter(First, set_slot));
    table.add("R_do_MAKE_CLASS", api(Nothing, class_definition));
    table.add(
        "R_getClassDef",
        api(Nothing, |m, a| {
            let (definition, nil) = (class_definition(m, a), m.nil());
            m.either(&definition, &nil)
        }),
    );
    table.add("R_check_class_etc R_check_class_and_super", api(Nothing, class_index));
    table.add("R_do_new_object", api(Empty, new_object));
    table.add(
        "Rf_allocS4Object R_allocObject",
        api(Empty, |m, _| {
            let object = m.new_of_type(Type::S4, &[]);
            m.fill(object, |m, object| m.for_objects(object, |m, id| m.update(id, |_, object| object.instance = true)))
        }),
    );
    table.add(
        "SET_S4_OBJECT UNSET_S4_OBJECT",
        action(|m, a| m.for_objects(&a[0], |m, id| m.update(id, |_, object| object.instance = false))),
    );
}

fn get_attribute(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_names(&arguments[1], |machine, name| match name {
        Some(name) => reached(machine, &arguments[0], name),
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

fn set(machine: &mut Machine, arguments: &[Value], name: Name) -> Value {
    machine.set_attribute(&arguments[0], name, &arguments[1]);
    arguments[0].clone()
}

fn set_unknown(machine: &mut Machine, arguments: &[Value]) {
    machine.escape(&arguments[2]);
    machine.forget_attributes(&arguments[0], Cause::Data, "it gets an attribute that is chosen at run time");
}

fn set_attribute(machine: &mut Machine, arguments: &[Value]) -> Value {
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

fn copy_most(machine: &mut Machine, arguments: &[Value], also_except: &[Name]) {
    let except = [&[*names::NAMES, *names::DIM, *names::DIMNAMES], also_except].concat();
    machine.copy_most_attributes(&arguments[1], &arguments[0], &except)
}

fn copy_most_but_time(machine: &mut Machine, arguments: &[Value]) {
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

fn margin(machine: &mut Machine, dimnames: &Value, index: i64) -> Value {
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

fn count_levels(machine: &mut Machine, arguments: &[Value]) -> Value {
    let (integer, inherits) =
        (machine.has_type(&arguments[0], &[Type::Integer]), machine.inherits(&arguments[0], "factor".into()));
    let (is_factor, levels) = (machine.and(integer, inherits), machine.peek_attribute(&arguments[0], "levels".into()));
    machine.choose(is_factor, |machine| machine.length(&levels), |machine| machine.int(0))
}

fn get_slot(machine: &mut Machine, arguments: &[Value]) -> Value {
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

fn set_slot(machine: &mut Machine, arguments: &[Value]) -> Value {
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

fn new_object(machine: &mut Machine, arguments: &[Value]) -> Value {
    let is_null = machine.is_null(&arguments[0]);
    let defined = machine.not(is_null);
    machine.assume(defined);
    machine.new_instance(&arguments[0])
}

/// An index into a table of class names, or -1.
fn class_index(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.note_tested(&arguments[0], &[Type::S4]);
    let count = match machine.cases(&arguments[1])[..] {
        [(_, table)] => machine.name_table(table).map(|names| names.len() as i64),
        _ => None,
    };
    let why = machine.why(Cause::Data, Reason::CLASS);
    Value::number(machine.symbol(Range::new(-1, count.map_or(Range::INT.high, |count| count - 1)), why))
}

fn class_definition(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_texts(&arguments[0], |machine, class| match class {
        Text::Known(class) => machine.constant_reference(Constant::ClassDefinition(class)),
        _ => machine.outsider_of(&[Type::S4], Cause::Data, "it is a class definition that is chosen at run time"),
    })
}
