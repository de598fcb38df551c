//! Reading and writing the contents of vectors.

use super::Yields::{First, Given, Nothing, Part};
use super::{Table, action, api};
use crate::contract::Use;
use crate::domain::{Constant, Facets, ObjectId, Origin, Role, Value};
use crate::machine::{Machine, Text};
use sextant_ir::Ty;
use sextant_shape::{Cause, Form, Op, Range, Term, Type};

const INTEGERS: &[Type] = &[Type::Integer, Type::Logical];
const LISTS: &[Type] = Type::LISTS;
const WITH_DATA: &[Type] = &[
    Type::Logical,
    Type::Integer,
    Type::Double,
    Type::Complex,
    Type::Character,
    Type::Raw,
    Type::List,
    Type::Expression,
    Type::Char,
    Type::Null,
];

pub(super) fn add(table: &mut Table) {
    table.add("TYPEOF", api(Nothing, |m, a| m.kind(&a[0])));
    table.add(
        "Rf_length Rf_xlength LENGTH XLENGTH LENGTH_EX XLENGTH_EX ALTREP_LENGTH Rf_envlength Rf_envxlength",
        api(Nothing, |m, a| m.length(&a[0])),
    );
    table.add("Rf_nrows", api(Nothing, |m, a| extent(m, &a[0], 0)));
    table.add("Rf_ncols", api(Nothing, |m, a| extent(m, &a[0], 1)));
    table.add("R_nrow", api(Nothing, |m, a| extent_by_class(m, &a[0], 0)).running_r());
    table.add("R_ncol", api(Nothing, |m, a| extent_by_class(m, &a[0], 1)).running_r());
    table.add("Rf_asInteger", api(Nothing, |m, a| m.as_scalar(&a[0], Type::Integer)));
    table.add("Rf_asLogical Rf_asRboolean", api(Nothing, |m, a| m.as_scalar(&a[0], Type::Logical)));
    table.add("Rf_asReal", api(Nothing, |m, a| m.as_scalar(&a[0], Type::Double)));
    table.add("Rf_asBool", api(Nothing, as_bool));
    table.add("Rf_asChar", api(Nothing, as_string));

    table.add("INTEGER INTEGER_RO", api(First, |m, a| data_of(m, &a[0], INTEGERS)));
    table.add("LOGICAL LOGICAL_RO", api(First, |m, a| data_of(m, &a[0], &[Type::Logical])));
    table.add("REAL REAL_RO", api(First, |m, a| data_of(m, &a[0], &[Type::Double])));
    table.add("COMPLEX COMPLEX_RO", api(First, |m, a| data_of(m, &a[0], &[Type::Complex])));
    table.add("RAW RAW_RO", api(First, |m, a| data_of(m, &a[0], &[Type::Raw])));
    table.add("STRING_PTR STRING_PTR_RO", api(First, |m, a| data_of(m, &a[0], &[Type::Character])));
    table.add("VECTOR_PTR_RO", api(First, |m, a| data_of(m, &a[0], LISTS)));
    table.add(
        "DATAPTR DATAPTR_RO DATAPTR_RW ALTVEC_DATAPTR ALTVEC_DATAPTR_RO STDVEC_DATAPTR",
        api(First, |m, a| data_of(m, &a[0], WITH_DATA)),
    );
    table.add("INTEGER0 LOGICAL0 REAL0 COMPLEX0 RAW0 R_CHAR", api(First, |m, a| m.data(&a[0])));
    table.add("DATAPTR_OR_NULL LOGICAL_OR_NULL INTEGER_OR_NULL REAL_OR_NULL COMPLEX_OR_NULL RAW_OR_NULL ALTVEC_DATAPTR_OR_NULL", api(First, |m, a| {
        let (data, null) = (m.data(&a[0]), m.int(0));
        m.either(&data, &null)
    }));
    table.add(
        "Rf_translateChar Rf_translateCharUTF8 Rf_translateChar0 Rf_translateCharFP Rf_translateCharFP2",
        api(Nothing, translate),
    );
    table.add("Rf_type2char", api(Nothing, type_name));
    table.add("Rf_str2type", api(Nothing, type_code));

    table.add(
        "VECTOR_ELT",
        api(Part, |m, a| {
            m.require_type(&a[0], LISTS);
            accessed(m, a, Ty::Ptr, Machine::observe_load);
            let element = m.element(&a[0], &a[1], Role::Object);
            m.note_uses(&element, [Use::Reached]);
            element
        }),
    );
    table.add(
        "STRING_ELT ALTSTRING_ELT",
        api(Nothing, |m, a| {
            m.require_type(&a[0], &[Type::Character]);
            accessed(m, a, Ty::Ptr, Machine::observe_load);
            m.element(&a[0], &a[1], Role::String)
        }),
    );
    table.add("INTEGER_ELT LOGICAL_ELT ALTINTEGER_ELT ALTLOGICAL_ELT", api(Nothing, |m, a| number(m, a, Ty::Int(32))));
    table.add("REAL_ELT ALTREAL_ELT", api(Nothing, |m, a| number(m, a, Ty::Float(8))));
    table.add("SET_VECTOR_ELT", api(Given, |m, a| set_pointer(m, a, LISTS)).changing(0, Facets::POINTERS));
    table.add(
        "SET_STRING_ELT",
        api(Nothing, |m, a| set_pointer(m, a, &[Type::Character])).changing(0, Facets::POINTERS),
    );
    table.add(
        "SET_INTEGER_ELT SET_LOGICAL_ELT ALTINTEGER_SET_ELT ALTLOGICAL_SET_ELT",
        action(|m, a| {
            accessed(m, a, Ty::Int(32), Machine::observe_store);
            m.set_element(&a[0], &a[1], &a[2], Ty::Int(32));
        })
        .changing(0, Facets::INTEGERS),
    );
    table.add(
        "SET_REAL_ELT",
        action(|m, a| {
            let (address, unknown) = (m.element_address(&a[0], &a[1], Ty::Float(8)), m.data_dependent());
            m.store(&address, &unknown, Ty::Float(8));
        })
        .changing(0, Facets::FLOATS),
    );
    table.add("SET_COMPLEX_ELT SET_RAW_ELT ALTREAL_SET_ELT ALTCOMPLEX_SET_ELT ALTRAW_SET_ELT SET_SCALAR_IVAL SET_SCALAR_LVAL SET_SCALAR_DVAL",
        action(|m, a| {
            let data = m.data(&a[0]);
            m.store_somewhere(&data, Ty::Int(8))
        })
        .changing(0, Facets::NUMBERS),
    );
    table.add("Rf_copyVector Rf_copyMatrix Rf_copyListMatrix", action(copy_contents).changing(0, Facets::CONTENTS));
}

/// Notes an access to the element that the first two arguments give.
fn accessed(machine: &mut Machine, arguments: &[Value], ty: Ty, observe: fn(&mut Machine, ObjectId, Option<Term>, Ty)) {
    if machine.with_contracts {
        let address = machine.element_address(&arguments[0], &arguments[1], ty);
        machine.through(&address, |machine, id, offset| {
            observe(machine, id, offset, ty);
            machine.note_access(id, offset, ty);
            Value::Nothing
        });
    }
}

fn extent(machine: &mut Machine, object: &Value, axis: i64) -> Value {
    machine.note_forms(object, Form::Matrix);
    machine.extent(object, axis)
}

/// Unlike `nrows` and `ncols`, these go by an object's class, and so count a data frame's rows.
fn extent_by_class(machine: &mut Machine, object: &Value, axis: i64) -> Value {
    let has_class = machine.has_class(object);
    let by_method = |machine: &mut Machine| {
        let why = machine.why(Cause::RCode, "it is an extent that depends on an object's class");
        machine.run_r_code(why);
        Value::number(machine.symbol(Range::LENGTH, why))
    };
    machine.choose(has_class, by_method, |machine| extent(machine, object, axis))
}

fn data_of(machine: &mut Machine, vector: &Value, types: &[Type]) -> Value {
    machine.require_type(vector, types);
    machine.data(vector)
}

fn number(machine: &mut Machine, arguments: &[Value], ty: Ty) -> Value {
    let address = machine.element_address(&arguments[0], &arguments[1], ty);
    machine.load(&address, ty)
}

fn set_pointer(machine: &mut Machine, arguments: &[Value], types: &[Type]) -> Value {
    machine.require_type(&arguments[0], types);
    accessed(machine, arguments, Ty::Ptr, Machine::observe_store);
    machine.set_element(&arguments[0], &arguments[1], &arguments[2], Ty::Ptr);
    arguments[2].clone()
}

fn copy_contents(machine: &mut Machine, arguments: &[Value]) {
    let why = machine.why(Cause::Data, "it is copied from another vector");
    machine.escape(&arguments[1]);
    machine.for_objects(&arguments[0], |machine, id| {
        machine.forget(id, Facets::CONTENTS, why);
        machine.spread(id, Facets::CONTENTS, None);
    });
}

fn as_bool(machine: &mut Machine, arguments: &[Value]) -> Value {
    let value = machine.as_scalar(&arguments[0], Type::Logical);
    let is_true = machine.within(&value, Range::point(1));
    machine.truth(is_true)
}

fn as_string(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.note_uses(&arguments[0], [Use::Coerced(Some(Type::Character)), Use::Form(Form::Scalar)]);
    machine.map_objects(&arguments[0], |machine, id| {
        let (object, is_text) = (machine.reference(id), machine.object_has_type(id, &[Type::Character]));
        let filled = machine.has_length(&object, Range::at_least(1));
        let has_first = machine.and(is_text, filled);
        let other = |machine: &mut Machine| match machine.identity(id).origin {
            Origin::Constant(Constant::String(_)) | Origin::Foreign(_, Role::String) => object.clone(),
            _ => machine.print_name(&object),
        };
        machine.choose(has_first, |machine| machine.element_at(&object, 0, Role::String), other)
    })
}

fn translate(machine: &mut Machine, arguments: &[Value]) -> Value {
    let translated = machine.map_objects(&arguments[0], |machine, id| match machine.identity(id).origin {
        Origin::Foreign(path, Role::String | Role::Translation) => machine.string_of(Text::Of(path, false)),
        Origin::Constant(Constant::String(text)) if text.as_str().is_ascii() => machine.reference(id),
        _ => machine.string_of(Text::Unknown),
    });
    machine.data(&translated)
}

fn type_name(machine: &mut Machine, arguments: &[Value]) -> Value {
    let ty = machine.as_type(&arguments[0]);
    let name = machine.string_of(ty.map_or(Text::Unknown, |ty| Text::Known(ty.name().into())));
    machine.data(&name)
}

fn type_code(machine: &mut Machine, arguments: &[Value]) -> Value {
    machine.map_texts(&arguments[0], |machine, text| match text {
        Text::Known(name) => match Type::ALL.iter().find(|ty| ty.spellings().any(|spelling| spelling == name.as_str()))
        {
            Some(&ty) => machine.type_code(ty),
            None => machine.data_dependent(),
        },
        Text::Of(path, _) => Value::number(machine.algebra.terms.apply(Op::TypeNamed, &[path])),
        Text::Unknown => machine.unknown(Cause::Data, "its type is named by a string"),
    })
}
