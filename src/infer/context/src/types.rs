//! The types of objects.

use crate::prelude::*;

impl Context {
    pub fn may_hold_pointers(&mut self, id: ObjectId) -> bool {
        let numeric = self
            .object_has_type(id, &[Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Raw, Type::Char]);
        !self.identity(id).is_r_object() || !self.certain(numeric)
    }

    pub fn nil(&mut self) -> Value {
        self.constant_reference(Constant::Nil)
    }

    pub fn constant_reference(&mut self, constant: Constant) -> Value {
        let id = self.constant(constant);
        self.reference(id)
    }

    pub fn object_kind(&mut self, id: ObjectId) -> Value {
        match self.object(id).kind.clone() {
            Value::Nothing => self.unknown(Cause::NotModelled, "C memory is used as an R object"),
            kind => kind,
        }
    }

    /// `TYPEOF`
    pub fn kind(&mut self, object: &Value) -> Value {
        self.map_objects(object, Context::object_kind)
    }

    /// The type that a number stands for, if it is the same on every path that leads here.
    pub fn as_type(&mut self, kind: &Value) -> Option<Type> {
        self.as_constant(kind).and_then(|code| self.algebra.types.decode(code))
    }

    /// The condition under which a type's number is that of one of `types`.
    pub fn is_among(&mut self, kind: &Value, types: &[Type]) -> Cond {
        self.test(kind, |cx, leaf| match leaf {
            Leaf::Number(code) => cx.algebra.is_type(code, types),
            _ => cx.choice(),
        })
    }

    /// The type of an object, if it is the same on every path.
    pub fn fixed_type(&mut self, id: ObjectId) -> Option<Type> {
        let Value::One(code) = self.object(id).kind else { return None };
        self.algebra.types.decode(self.constant_of(code)?)
    }

    pub fn object_has_type(&mut self, id: ObjectId, types: &[Type]) -> Cond {
        let kind = self.object(id).kind.clone();
        self.is_among(&kind, types)
    }

    pub fn may_have_type(&mut self, id: ObjectId, types: &[Type]) -> bool {
        let has_type = self.object_has_type(id, types);
        self.possible(has_type)
    }

    pub fn must_have_type(&mut self, id: ObjectId, types: &[Type]) -> bool {
        let has_type = self.object_has_type(id, types);
        self.certain(has_type)
    }

    pub fn is_present(&mut self, object: &Value) -> Cond {
        let is_null = self.is_null(object);
        self.not(is_null)
    }

    pub fn has_type(&mut self, object: &Value, types: &[Type]) -> Cond {
        let kind = self.kind(object);
        self.is_among(&kind, types)
    }

    pub fn is_null(&mut self, object: &Value) -> Cond {
        self.has_type(object, &[Type::Null])
    }
}
