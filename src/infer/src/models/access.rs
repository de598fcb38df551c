//! Reading and writing the contents of vectors.

use crate::contract::Use;
use crate::domain::{Constant, Evaluation, Facets, ObjectId, Origin, Role, Value};
use crate::machine::{Machine, Text};
use sextant_ir::Ty;
use sextant_library::Cell;
use sextant_shape::{Cause, Form, Op, Range, Term, Type};

pub(super) fn element(machine: &mut Machine, cell: Cell, arguments: &[Value]) -> Value {
    let (types, role) = match cell {
        Cell::Object => (Type::LISTS, Role::Object),
        Cell::String => (&[Type::Character][..], Role::String),
        Cell::Integer | Cell::Double => return number(machine, arguments, cell.ty()),
        Cell::Complex | Cell::Byte => return machine.data_dependent(),
    };
    machine.require_type(&arguments[0], types);
    accessed(machine, arguments, Ty::Ptr, Machine::observe_load);
    let element = machine.element(&arguments[0], &arguments[1], role);
    if cell == Cell::Object {
        machine.note_uses(&element, [Use::Reached]);
    }
    element
}

pub(super) fn set_element(machine: &mut Machine, cell: Cell, arguments: &[Value]) -> Value {
    match cell {
        Cell::Object => return set_pointer(machine, arguments, Type::LISTS),
        Cell::String => return set_pointer(machine, arguments, &[Type::Character]),
        Cell::Integer => {
            accessed(machine, arguments, cell.ty(), Machine::observe_store);
            machine.set_element(&arguments[0], &arguments[1], &arguments[2], cell.ty());
        }
        Cell::Double => {
            let address = machine.element_address(&arguments[0], &arguments[1], cell.ty());
            let unknown = machine.data_dependent();
            machine.store(&address, &unknown, cell.ty());
        }
        Cell::Complex | Cell::Byte => set_any_number(machine, &arguments[0]),
    }
    Value::Nothing
}

pub(super) fn set_any_number(machine: &mut Machine, vector: &Value) {
    let data = machine.data(vector);
    machine.store_somewhere(&data, Ty::Int(8))
}

pub(super) fn element_text(machine: &mut Machine, arguments: &[Value]) -> Value {
    let string = element(machine, Cell::String, arguments);
    machine.data(&string)
}

pub(super) fn set_element_text(machine: &mut Machine, arguments: &[Value]) -> Value {
    let string = super::allocation::make_char(machine, &arguments[2], false);
    set_element(machine, Cell::String, &[arguments[0].clone(), arguments[1].clone(), string])
}

pub(super) fn data_or_null(machine: &mut Machine, vector: &Value) -> Value {
    let (data, null) = (machine.data(vector), machine.int(0));
    machine.either(&data, &null)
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

pub(super) fn extent(machine: &mut Machine, object: &Value, axis: i64) -> Value {
    machine.note_forms(object, Form::Matrix);
    machine.extent(object, axis)
}

/// Unlike `nrows` and `ncols`, these go by an object's class, and so count a data frame's rows.
pub(super) fn extent_by_class(machine: &mut Machine, object: &Value, axis: i64) -> Value {
    let has_class = machine.has_class(object);
    let by_method = |machine: &mut Machine| {
        let why = machine.why(Cause::RCode, "it is an extent that depends on an object's class");
        machine.run_r_code(Evaluation::Incidental, why);
        Value::number(machine.symbol(Range::LENGTH, why))
    };
    machine.choose(has_class, by_method, |machine| extent(machine, object, axis))
}

pub(super) fn data_of(machine: &mut Machine, vector: &Value, types: &[Type]) -> Value {
    if !types.is_empty() {
        machine.require_type(vector, types);
    }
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

pub(super) fn copy_contents(machine: &mut Machine, arguments: &[Value]) {
    let why = machine.why(Cause::Data, "it is copied from another vector");
    machine.escape(&arguments[1]);
    machine.for_objects(&arguments[0], |machine, id| {
        machine.forget(id, Facets::CONTENTS, why);
        machine.spread(id, Facets::CONTENTS, None);
    });
}

pub(super) fn as_bool(machine: &mut Machine, arguments: &[Value]) -> Value {
    let value = machine.as_scalar(&arguments[0], Type::Logical);
    let is_true = machine.within(&value, Range::point(1));
    machine.truth(is_true)
}

pub(super) fn as_string(machine: &mut Machine, arguments: &[Value]) -> Value {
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

pub(super) fn translate(machine: &mut Machine, arguments: &[Value]) -> Value {
    let translated = machine.map_objects(&arguments[0], |machine, id| match machine.identity(id).origin {
        Origin::Foreign(path, Role::String | Role::Translation) => machine.string_of(Text::Of(path, false)),
        Origin::Constant(Constant::String(text)) if text.as_str().is_ascii() => machine.reference(id),
        _ => machine.string_of(Text::Unknown),
    });
    machine.data(&translated)
}

pub(super) fn type_name(machine: &mut Machine, arguments: &[Value]) -> Value {
    let ty = machine.as_type(&arguments[0]);
    let name = machine.string_of(ty.map_or(Text::Unknown, |ty| Text::Known(ty.name().into())));
    machine.data(&name)
}

pub(super) fn type_code(machine: &mut Machine, arguments: &[Value]) -> Value {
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
