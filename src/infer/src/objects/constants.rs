//! The objects of which there is one, and that never change.

use crate::domain::{Constant, Object, Value};
use crate::machine::{Machine, layout};
use sextant_ir::Ty;
use sextant_library::{RGlobal, r_global};
use sextant_shape::{Cause, Type};

impl Machine {
    pub fn nil(&mut self) -> Value {
        self.constant_reference(Constant::Nil)
    }

    pub fn constant_reference(&mut self, constant: Constant) -> Value {
        let id = self.constant(constant);
        self.reference(id)
    }

    pub fn constant_object(&mut self, constant: Constant) -> Object {
        let unknown = self.unknown(Cause::State, "it is part of R's own state");
        let (ty, length, attributes) = match constant {
            Constant::Nil => (Type::Null, Some(0), self.nil()),
            Constant::Symbol(_) => (Type::Symbol, Some(1), self.nil()),
            Constant::String(text) => (Type::Char, Some(text.as_str().len() as i64), self.nil()),
            Constant::ClassDefinition(_) => (Type::S4, Some(1), unknown.clone()),
            Constant::Special(name) => match r_global(name.as_str()) {
                Some(RGlobal::Object(ty)) => (ty, (ty == Type::Character).then_some(1), unknown.clone()),
                _ => {
                    return Object {
                        kind: unknown.clone(),
                        length: unknown.clone(),
                        other_attributes: unknown.clone(),
                        ..Object::memory(unknown)
                    };
                }
            },
            Constant::Sink | Constant::Callable(_) => return Object::memory(unknown),
        };
        let length = length.map_or_else(|| unknown.clone(), |length| self.int(length));
        let contents = if constant == Constant::Nil { self.nil() } else { unknown };
        let mut object =
            Object { kind: self.type_code(ty), length, other_attributes: attributes, ..Object::memory(contents) };
        match constant {
            Constant::Symbol(text) => {
                let name = self.constant_reference(Constant::String(text));
                self.place(&mut object.cells, layout::CAR, Ty::Ptr, name);
            }
            Constant::String(text) => {
                let first = self.int(text.as_str().bytes().next().map_or(0, |byte| byte as i8).into());
                self.place(&mut object.cells, layout::DATA, Ty::Int(8), first);
            }
            _ => {}
        }
        object
    }
}
