//! What R's objects are and how they behave. The models are written in these terms.

mod attribute_copies;
mod attribute_lists;
mod attributes;
mod chains;
mod coerce;
mod constants;
mod create;
mod duplicate;
mod foreign;
mod hidden;
mod lookup;
mod null_slots;
mod r_code;
mod setters;
mod unchanged;

pub(crate) use attribute_lists::AttributeList;
pub(crate) use attributes::names;
pub(crate) use duplicate::BY_REFERENCE;
pub(crate) use hidden::Hidden;
pub(crate) use lookup::Lookup;
pub(crate) use r_code::ReferenceChanges;

use crate::contract::Use;
use crate::domain::{Constant, Facets, Leaf, ObjectId, Origin, Role, Sharing, Value};
use crate::machine::{Machine, Text, Touch, layout};
use sextant_ir::Ty;
use sextant_shape::{Algebra, Cause, Cond, Form, Name, Op, Range, Term, Type};

impl Machine {
    pub fn object_kind(&mut self, id: ObjectId) -> Value {
        match self.object(id).kind.clone() {
            Value::Nothing => self.unknown(Cause::NotModelled, "C memory is used as an R object"),
            kind => kind,
        }
    }

    /// `TYPEOF`
    pub fn kind(&mut self, object: &Value) -> Value {
        self.map_objects(object, Machine::object_kind)
    }

    /// The type that a number stands for, if it is the same on every path that leads here.
    pub fn as_type(&mut self, kind: &Value) -> Option<Type> {
        self.as_constant(kind).and_then(|code| self.algebra.types.decode(code))
    }

    /// The condition under which a type's number is that of one of `types`.
    pub fn is_among(&mut self, kind: &Value, types: &[Type]) -> Cond {
        self.test(kind, |machine, leaf| match leaf {
            Leaf::Number(code) => machine.algebra.is_type(code, types),
            _ => machine.algebra.choice(),
        })
    }

    pub fn object_has_type(&mut self, id: ObjectId, types: &[Type]) -> Cond {
        let kind = self.object(id).kind.clone();
        self.is_among(&kind, types)
    }

    pub fn has_type(&mut self, object: &Value, types: &[Type]) -> Cond {
        let kind = self.kind(object);
        self.is_among(&kind, types)
    }

    pub fn is_null(&mut self, object: &Value) -> Cond {
        self.has_type(object, &[Type::Null])
    }

    /// R raises an error unless the object has one of these types.
    pub fn require_type(&mut self, object: &Value, types: &[Type]) {
        self.note_used_as(object, types);
        self.note_atomic_search(object, types);
        let fits = self.has_type(object, types);
        self.assume(fits);
    }

    pub fn object_length(&mut self, id: ObjectId) -> Value {
        self.accesses.note(id, Touch::Read, Facets::LENGTH);
        let stored = self.object(id).length.clone();
        if stored == Value::Nothing {
            return self.counted_length(id);
        }
        if let (Value::One(Leaf::Unknown(why)), Origin::Made, false) =
            (&stored, self.identity(id).origin, self.identity(id).many)
        {
            let symbol = Value::number(self.symbol(Range::LENGTH, *why));
            self.unguarded(|machine| machine.update(id, |_, object| object.length = symbol));
        }
        let stored = self.stored_length(id);
        self.map(&stored, |machine, leaf| match leaf {
            Leaf::Unknown(why) => Value::number(machine.symbol(Range::LENGTH, why)),
            leaf => Value::One(leaf),
        })
    }

    /// The length that an object was last given, unless it has changed in a way that isn't stored.
    pub fn stored_length(&mut self, id: ObjectId) -> Value {
        let stored = self.object(id).length.clone();
        let stored = self.unless_relinked(id, stored);
        self.unless_rebound(id, stored)
    }

    pub fn length(&mut self, object: &Value) -> Value {
        self.map_objects(object, Machine::object_length)
    }

    pub fn has_length(&mut self, object: &Value, range: Range) -> Cond {
        let length = self.length(object);
        self.within(&length, range)
    }

    /// Changes a length in place.
    pub fn resize(&mut self, object: &Value, length: &Value) {
        let length = self.unwrapped_size(length);
        self.for_objects(object, |machine, id| {
            machine.note_edit(id, || "resizes it".into());
            machine.change(id, Facets::LENGTH, None, |_, object| object.length = length.clone());
        });
    }

    /// The address of a vector's data.
    pub fn data(&mut self, vector: &Value) -> Value {
        let start = self.algebra.terms.int(layout::DATA);
        self.map_objects(vector, |_, id| Value::One(Leaf::Pointer(id, start)))
    }

    pub fn element_address(&mut self, vector: &Value, index: &Value, ty: Ty) -> Value {
        let data = self.data(vector);
        self.indexed(&data, index, ty.bytes().into())
    }

    /// An element of a list, or with `Role::String`, of a character vector.
    pub fn element(&mut self, vector: &Value, index: &Value, role: Role) -> Value {
        let address = self.element_address(vector, index, Ty::Ptr);
        self.through(&address, |machine, id, offset| machine.read(id, offset, Ty::Ptr, Some(role)))
    }

    pub fn element_at(&mut self, vector: &Value, index: i64, role: Role) -> Value {
        let index = self.int(index);
        self.element(vector, &index, role)
    }

    pub fn set_element(&mut self, vector: &Value, index: &Value, value: &Value, ty: Ty) {
        let address = self.element_address(vector, index, ty);
        if ty == Ty::Ptr {
            self.mark_referenced(value);
        }
        self.through(&address, |machine, id, offset| {
            machine.write(id, offset, value, ty);
            Value::Nothing
        });
    }

    pub fn set_element_at(&mut self, vector: &Value, index: i64, value: &Value, ty: Ty) {
        let index = self.int(index);
        self.set_element(vector, &index, value, ty);
    }

    pub fn integer_at(&mut self, vector: &Value, index: i64) -> Value {
        let index = self.int(index);
        let address = self.element_address(vector, &index, Ty::Int(32));
        let value = self.through(&address, |machine, id, offset| machine.read(id, offset, Ty::Int(32), None));
        self.settle(value, Ty::Int(32))
    }

    /// Only lists need this, for the sake of `dimnames`.
    pub fn mark_referenced(&mut self, value: &Value) {
        for id in value.leaves().filter_map(|leaf| leaf.object()) {
            let object = self.object(id);
            if self.identity(id).origin == Origin::Made
                && !object.referenced
                && object.kind == self.type_code(Type::List)
            {
                self.update(id, |_, object| object.referenced = true);
            }
        }
    }

    /// `asInteger`, `asLogical` or `asReal`, by the type wanted.
    pub fn as_scalar(&mut self, object: &Value, wanted: Type) -> Value {
        self.note_uses(object, [Use::Coerced(Some(wanted)), Use::Form(Form::Scalar)]);
        let (op, ty) = match wanted {
            Type::Integer => (Op::IntegerAt, Ty::Int(32)),
            Type::Logical => (Op::LogicalAt, Ty::Int(32)),
            _ => (Op::DoubleAt, Ty::Float(8)),
        };
        self.map_objects(object, |machine, id| {
            machine.accesses.note(id, Touch::Read, Facets::CONTENTS);
            let object = machine.object(id);
            let untouched = object.cells.is_untouched();
            let same_reading: &[Type] =
                if wanted == Type::Integer { &[Type::Integer, Type::Double] } else { &[wanted] };
            let reads_alike = machine.is_among(&object.kind, same_reading);
            match object.cells.initial {
                Value::One(Leaf::Entry(source, sharing))
                    if untouched
                        && (sharing != Sharing::Converted || machine.certain(reads_alike))
                        && machine.has_first_of(&object.length, source) =>
                {
                    return match (wanted, machine.algebra.terms.newest_symbol(source)) {
                        (Type::Double, 1..) => Value::unknown(machine.why_unstated(source)),
                        _ => Value::number(machine.algebra.terms.apply(op, &[source, machine.zero])),
                    };
                }
                _ if ty != Ty::Int(32) => return machine.data_dependent(),
                _ if machine.identity(id).origin == Origin::Constant(Constant::Nil) => return machine.int(Algebra::NA),
                _ => {}
            }
            let stored_so = machine.is_among(
                &object.kind,
                if wanted == Type::Integer { &[Type::Integer, Type::Logical] } else { &[Type::Logical] },
            );
            let filled = machine.within(&object.length, Range::at_least(1));
            match machine.certain(stored_so) && machine.certain(filled) {
                true => machine.integer_at(&machine.reference(id), 0),
                false => machine.identity(id).why.map_or_else(|| machine.data_dependent(), Value::unknown),
            }
        })
    }

    /// Whether an object of this length, with an argument's contents, has a first element if the argument had one.
    fn has_first_of(&mut self, length: &Value, source: Term) -> bool {
        let original = self.foreign(source, Role::Object);
        let Some(original) = self.identity(original).initial.clone() else { return false };
        if *length == original.length {
            return true;
        }
        let [has, had] = [length, &original.length].map(|length| self.within(length, Range::at_least(1)));
        let lost = self.algebra.conds.without(had, has);
        !self.possible(lost)
    }

    pub fn string_of(&mut self, text: Text) -> Value {
        let id = match text {
            Text::Known(text) => self.constant(Constant::String(text)),
            Text::Of(path, own_bytes) => self.foreign(path, if own_bytes { Role::String } else { Role::Translation }),
            Text::Unknown => {
                let why = self.why(Cause::Data, "it is a string that depends on the data");
                self.outsider(why, Role::String)
            }
        };
        self.reference(id)
    }

    pub fn install(&mut self, text: &Value) -> Value {
        self.map_texts(text, |machine, text| match text {
            Text::Known(text) => machine.constant_reference(Constant::Symbol(text)),
            _ => machine.outsider_of(&[Type::Symbol], Cause::Data, "it is a symbol that depends on the data"),
        })
    }

    /// Handles each name that a symbol, a `CHARSXP` or a character vector may give; `None` for one that is unknown.
    pub fn map_names(&mut self, name: &Value, mut work: impl FnMut(&mut Machine, Option<Name>) -> Value) -> Value {
        let resolved = self.map_objects(name, |machine, id| {
            let is_vector = machine.object_has_type(id, &[Type::Character]);
            let name = machine.reference(id);
            if machine.certain(is_vector) { machine.element_at(&name, 0, Role::String) } else { name }
        });
        self.map_objects(&resolved, |machine, id| match machine.identity(id).origin {
            Origin::Constant(Constant::Symbol(name) | Constant::String(name)) => work(machine, Some(name)),
            _ => work(machine, None),
        })
    }
}
