//! Objects that the code is given, by their paths: from a parameter, or from a symbol for an opaque object.

use crate::initial;
use crate::prelude::*;
use std::sync::Arc;

/// A longer path or index into an argument is more than anyone would read.
const MAX_PATH_SIZE: u32 = 40;

impl Context {
    pub fn general_path(&mut self, path: Term) -> Option<Term> {
        let terms = &self.algebra.terms;
        match terms.op(path)? {
            Op::Param(_) => Some(path),
            op @ (Op::Element | Op::Named | Op::Attribute) => {
                let (owner, key) = (terms.child(path, 0), terms.child(path, 1));
                let key = if terms.newest_symbol(key) > 0 { self.apply(Op::AnyIndex, &[]) } else { key };
                let owner = self.general_path(owner)?;
                Some(self.apply(op, &[owner, key]))
            }
            _ => None,
        }
    }

    /// The argument that an object is or was made from, and whether it still has that argument's type.
    pub fn argument_behind(&mut self, id: ObjectId) -> Option<(Term, bool)> {
        if let Origin::Foreign(path, Role::Object) = self.origin(id) {
            return Some((path, true));
        }
        match self.object(id).cells.initial {
            Value::One(Leaf::Entry(source, sharing)) => Some((source, sharing != Sharing::Converted)),
            _ => None,
        }
    }

    pub fn foreign(&mut self, path: Term, role: Role) -> ObjectId {
        if let Some(id) = self.identities.find(Origin::Foreign(path, role)) {
            return id;
        }
        let object = self.unguarded(|cx| initial::entry_object(cx, path, role));
        let why = (self.is_opaque(path)).then(|| self.why_unstated(path));
        let id = self.register(Origin::Foreign(path, role), Some(object), why);
        self.identities.intern(Origin::Foreign(path, role), id);
        id
    }

    pub fn foreign_reference(&mut self, op: Op, operands: &[Term], role: Role) -> Value {
        let path = self.apply(op, operands);
        if self.algebra.terms.size(path) > MAX_PATH_SIZE {
            let why = self.why(Cause::Limit, "it lies too deep inside an argument");
            let opaque = self.opaque(why, role);
            return self.reference(opaque);
        }
        let id = self.foreign(path, role);
        self.reference(id)
    }

    pub fn opaque(&mut self, why: Why, role: Role) -> ObjectId {
        let path = self.symbol(Range::ALL, why);
        self.site.ordinal += 1;
        self.foreign(path, role)
    }

    /// An opaque object that has one of some types, or any type if there are none.
    pub fn opaque_with(&mut self, types: &[Type], why: Why) -> Value {
        let id = self.opaque(why, if types == [Type::Char] { Role::String } else { Role::Object });
        if !types.is_empty() {
            let codes: Vec<_> = types
                .iter()
                .map(|&ty| (Cond::TRUE, Leaf::Number(self.algebra.terms.int(self.algebra.types.code(ty)))))
                .collect();
            let kind = self.unguarded(|cx| cx.materialize(Value::of(&codes, true), Ty::Int(32)));
            self.identities[id].initial.iter_mut().for_each(|initial| Arc::make_mut(initial).kind = kind.clone());
        }
        self.reference(id)
    }

    pub fn opaque_of(&mut self, types: &[Type], cause: Cause, text: &'static str) -> Value {
        let why = self.why(cause, text);
        self.opaque_with(types, why)
    }

    /// The object and the name that a path's last step takes an attribute from.
    pub fn attribute_path(&self, path: Term) -> Option<(Term, Name)> {
        let terms = &self.algebra.terms;
        let Some(Op::Text(name)) = (terms.op(path) == Some(Op::Attribute)).then(|| terms.op(terms.child(path, 1)))?
        else {
            return None;
        };
        Some((terms.child(path, 0), name))
    }

    /// The object, if a path's last step takes this attribute from one.
    pub fn attribute_owner(&self, path: Term, name: Name) -> Option<Term> {
        self.attribute_path(path).filter(|step| step.1 == name).map(|step| step.0)
    }

    /// A pairlist's path as its first cell's, if it isn't a `.External` call's, and the number of cells skipped.
    pub fn chain_position(&self, path: Term) -> (Option<Term>, u32) {
        match self.op(path) {
            Some(Op::Cell(skipped)) => (self.algebra.terms.children(path).first().copied(), skipped),
            _ => (Some(path), 0),
        }
    }

    pub fn names_of(&mut self, list: Term) -> Term {
        let text = self.algebra.terms.text(*attribute::NAMES);
        self.apply(Op::Attribute, &[list, text])
    }
}
