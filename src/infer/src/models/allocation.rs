//! Making, copying, coercing and resizing vectors.

use super::Yields::{Any, Copy, Either, Empty, First, New, Nothing};
use super::{Table, action, api};
use crate::contract::Use;
use crate::domain::{Facets, Value};
use crate::machine::{Machine, Text};
use crate::objects::names;
use sextant_ir::{Predicate, Ty};
use sextant_shape::{Algebra, Cause, Range, Type};

pub(super) fn add(table: &mut Table) {
    table.add(
        "Rf_allocVector Rf_allocVector3 R_allocResizableVector",
        api(Empty, |m, a| m.allocate_vector(&a[0], &a[1])),
    );
    table.add("Rf_allocMatrix", api(Empty, |m, a| m.allocate_array(&a[0], &a[1..3])));
    table.add("Rf_alloc3DArray", api(Empty, |m, a| m.allocate_array(&a[0], &a[1..4])));
    table.add("Rf_allocArray", api(Empty, allocate_array));
    table.add("Rf_mkNamed", api(Empty, make_named));
    table.add("Rf_ScalarInteger", api(Empty, |m, a| m.vector_of(Type::Integer, &a[..1])));
    table.add("Rf_ScalarLogical", api(Empty, |m, a| scalar_logical(m, &a[0])));
    table.add("Rf_mkTrue", api(Empty, |m, _| constant_logical(m, 1)));
    table.add("Rf_mkFalse", api(Empty, |m, _| constant_logical(m, 0)));
    table.add("Rf_ScalarReal", api(Empty, |m, _| scalar(m, Type::Double)));
    table.add("Rf_ScalarComplex", api(Empty, |m, _| scalar(m, Type::Complex)));
    table.add("Rf_ScalarRaw", api(Empty, |m, _| scalar(m, Type::Raw)));
    table.add("Rf_ScalarString", api(Empty, |m, a| m.vector_of(Type::Character, &a[..1])));
    table.add(
        "Rf_mkString",
        api(Empty, |m, a| {
            let string = m.make_string(&a[0]);
            m.vector_of(Type::Character, &[string])
        }),
    );
    table.add("Rf_mkChar", api(Nothing, |m, a| m.make_string(&a[0])));
    table.add("Rf_mkCharCE", api(Nothing, |m, a| m.map_texts(&a[0], |m, text| m.string_of(text.in_any_encoding()))));
    table.add("MARK_NOT_MUTABLE R_PreserveObject", action(|m, a| m.mark_referenced(&a[0])));
    table.add("Rf_mkCharLen Rf_mkCharLenCE", api(Nothing, make_prefix));
    table.add("Rf_install", api(Nothing, |m, a| m.install(&a[0])));
    table.add(
        "Rf_installChar Rf_installTrChar Rf_installNoTrChar",
        api(Nothing, |m, a| {
            let text = m.data(&a[0]);
            m.install(&text)
        }),
    );
    table.add("Rf_duplicate R_duplicate_attr R_duplicateAsResizable", api(Copy, |m, a| m.duplicate(&a[0], true)));
    table.add("Rf_shallow_duplicate R_shallow_duplicate_attr", api(Copy, |m, a| m.duplicate(&a[0], false)));
    table.add("Rf_lazy_duplicate Rf_protect", api(First, |_, a| a[0].clone()));
    table.add(
        "R_tryWrap",
        api(Any, |m, a| {
            let copy = m.duplicate(&a[0], false);
            m.either(&a[0], &copy)
        }),
    );
    table.add(
        "Rf_coerceVector",
        api(Either, |m, a| {
            let target = m.as_type(&a[1]);
            m.note_uses(&a[0], [Use::Coerced(target)]);
            m.coerce(&a[0], &a[1])
        }),
    );
    table.add("Rf_lengthgets Rf_xlengthgets", api(Either, |m, a| m.with_length(&a[0], &a[1])));
    table.add("Rf_PairToVectorList", api(Copy, |m, a| m.map_objects(&a[0], Machine::convert_to_list)));
    table.add("SETLENGTH", action(|m, a| m.resize(&a[0], &a[1])).changing(0, Facets::LENGTH | Facets::IN_VIEW));
    table.add(
        "R_resizeVector",
        action(resize_with_attributes).changing(0, Facets::LENGTH | Facets::ATTRIBUTES | Facets::IN_VIEW),
    );
    table.add("SET_TYPEOF", action(set_type).changing(0, Facets::TYPE | Facets::IN_VIEW));
    table.add("Rf_duplicated", api(Empty, |m, a| like(m, Type::Logical, &a[0])));
    table.add("Rf_match", api(Empty, |m, a| like(m, Type::Integer, &a[1])));
    table.add("Rf_asCharacterFactor", api(Empty, |m, a| like(m, Type::Character, &a[0])));
    table.add("Rf_type2rstr", api(Empty, |m, _| scalar(m, Type::Character)));
    table.add(
        "R_compact_intrange",
        api(New, |m, _| m.outsider_of(&[Type::Integer, Type::Double], Cause::Data, "it is a range")),
    );
}

fn scalar(machine: &mut Machine, ty: Type) -> Value {
    let one = machine.int(1);
    machine.computed_vector(ty, &one)
}

fn like(machine: &mut Machine, ty: Type, model: &Value) -> Value {
    let length = machine.length(model);
    machine.computed_vector(ty, &length)
}

fn constant_logical(machine: &mut Machine, value: i64) -> Value {
    let value = machine.int(value);
    machine.vector_of(Type::Logical, &[value])
}

fn scalar_logical(machine: &mut Machine, value: &Value) -> Value {
    let (zero, is_na) = (machine.int(0), machine.within(value, Range::point(Algebra::NA)));
    let truth =
        machine.compare(Predicate { less: true, greater: true, ..Predicate::default() }, value, &zero, Ty::Int(32));
    let na = machine.int(Algebra::NA);
    let stored = machine.pick(is_na, na, truth);
    machine.vector_of(Type::Logical, &[stored])
}

fn allocate_array(machine: &mut Machine, arguments: &[Value]) -> Value {
    let kind = &arguments[0];
    machine.map_objects(&arguments[1], |machine, dim| {
        let dim = machine.reference(dim);
        if let Some(extents) = machine.extents(&dim) {
            return machine.allocate_array(kind, &extents);
        }
        let (length, copy) = (machine.product_of(&dim), machine.duplicate(&dim, true));
        let integer = machine.type_code(Type::Integer);
        let dim = machine.coerce(&copy, &integer);
        machine.allocate_with_dim(kind, &length, dim)
    })
}

fn make_named(machine: &mut Machine, arguments: &[Value]) -> Value {
    let kind = &arguments[0];
    machine.map(&arguments[1], |machine, array| {
        let names = match machine.name_table(array) {
            Some(names) => {
                let strings: Vec<Value> = names.iter().map(|name| machine.make_string(name)).collect();
                machine.vector_of(Type::Character, &strings)
            }
            None => {
                let why = machine.why(Cause::Data, "it depends on where an array of names ends");
                let length = Value::number(machine.symbol(Range::EXTENT, why));
                machine.computed_vector(Type::Character, &length)
            }
        };
        let length = machine.length(&names);
        let vector = machine.allocate_vector(kind, &length);
        machine.set_attribute(&vector, *names::NAMES, &names);
        vector
    })
}

fn make_prefix(machine: &mut Machine, arguments: &[Value]) -> Value {
    let count = machine.as_constant(&arguments[1]).and_then(|count| usize::try_from(count).ok());
    machine.map_texts(&arguments[0], |machine, text| {
        let prefix = if let Text::Known(text) = text.in_any_encoding() {
            count.and_then(|count| text.as_str().get(..count))
        } else {
            None
        };
        machine.string_of(prefix.map_or(Text::Unknown, |prefix| Text::Known(prefix.into())))
    })
}

fn resize_with_attributes(machine: &mut Machine, arguments: &[Value]) {
    machine.resize(&arguments[0], &arguments[1]);
    for name in [*names::NAMES, *names::DIM, *names::DIMNAMES] {
        let (present, nil) = (machine.has_attribute(&arguments[0], name), machine.nil());
        let left = machine.choose(
            present,
            |machine| machine.unknown(Cause::NotModelled, "it is an attribute of a resized vector"),
            |_| nil,
        );
        machine.store_attribute(&arguments[0], name, &left);
    }
}

fn set_type(machine: &mut Machine, arguments: &[Value]) {
    machine.for_objects(&arguments[0], |machine, id| {
        machine.note_edit(id, || "changes its type".into());
        machine.change(id, Facets::TYPE, None, |_, object| object.kind = arguments[1].clone());
    });
}
