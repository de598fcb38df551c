//! The ways in which parameters and their parts are used.

use crate::domain::{Constant, Leaf, ObjectId, Origin, Role, Sharing, Value};
use crate::machine::{Machine, layout};
use crate::objects::names;
use sextant_ir::Ty;
use sextant_shape::{Form, Name, Op, Term, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    /// It is taken out of what holds it.
    Reached,
    /// It is used as this type; with `true`, after a test had made sure of that.
    As(Type, bool),
    /// To this type, if that is known.
    Coerced(Option<Type>),
    Tested(Type),
    Form(Form),
    ComparedWith(Name),
}

/// A use that fits more types than this says nothing about what the code is written for.
const MAX_TYPES: usize = 8;

impl Machine {
    /// Notes a use of the object at a path, with any index that depends on the data made general.
    pub fn note_use(&mut self, path: Term, used: Use) {
        if !self.with_contracts {
            return;
        }
        if let Some(path) = self.general_path(path)
            && self.notes.used.insert((path, used))
        {
            self.notes.uses.push((path, used));
        }
    }

    pub fn general_path(&mut self, path: Term) -> Option<Term> {
        let terms = &self.algebra.terms;
        match terms.op(path)? {
            Op::Param(_) => Some(path),
            op @ (Op::Element | Op::Named | Op::Attribute) => {
                let (owner, key) = (terms.child(path, 0), terms.child(path, 1));
                let key = if terms.newest_symbol(key) > 0 { self.algebra.terms.apply(Op::AnyIndex, &[]) } else { key };
                let owner = self.general_path(owner)?;
                Some(self.algebra.terms.apply(op, &[owner, key]))
            }
            _ => None,
        }
    }

    /// The argument that an object is or was made from, and whether it still has that argument's type.
    pub fn argument_behind(&mut self, id: ObjectId) -> Option<(Term, bool)> {
        if let Origin::Foreign(path, Role::Object) = self.identity(id).origin {
            return Some((path, true));
        }
        match self.object(id).cells.initial {
            Value::One(Leaf::Entry(source, sharing)) => Some((source, sharing != Sharing::Converted)),
            _ => None,
        }
    }

    /// Notes a use of each argument that a value may be, with its own type.
    pub fn note_uses(&mut self, value: &Value, used: impl IntoIterator<Item = Use> + Clone) {
        for id in value.leaves().filter_map(Leaf::object).filter(|_| self.with_contracts).collect::<Vec<_>>() {
            if let Some((path, true)) = self.argument_behind(id) {
                used.clone().into_iter().for_each(|used| self.note_use(path, used));
            }
        }
    }

    /// Notes that a value is used as one of some types.
    pub fn note_used_as(&mut self, value: &Value, types: &[Type]) {
        if !self.with_contracts || types.len() > MAX_TYPES {
            return;
        }
        self.for_objects(value, |machine, id| {
            let Some((path, true)) = machine.argument_behind(id) else { return };
            let fits = machine.object_has_type(id, types);
            let is_checked = machine.certain(fits);
            for &ty in types {
                let this = machine.object_has_type(id, &[ty]);
                if machine.possible(this) {
                    machine.note_use(path, Use::As(ty, is_checked));
                }
            }
        });
    }

    pub fn note_tested(&mut self, value: &Value, types: &[Type]) {
        self.note_uses(value, types.iter().map(|&ty| Use::Tested(ty)));
    }

    /// Notes a test for equality in the code, if it is one of a type or for `NULL`.
    pub fn note_comparison(&mut self, left: &Value, right: &Value) {
        for (tested, other) in [(left, right), (right, left)] {
            let Value::One(other) = *other else { continue };
            if other.object().is_some_and(|id| self.identity(id).origin == Origin::Constant(Constant::Nil)) {
                self.note_tested(tested, &[Type::Null]);
            }
            for leaf in tested.leaves() {
                if let Leaf::Number(number) = leaf {
                    self.note_compared(number, self.constant_of(other));
                }
            }
        }
    }

    /// Notes a comparison of some number with a constant, if the number is a type's.
    pub fn note_compared(&mut self, number: Term, constant: Option<i64>) {
        if self.with_contracts
            && self.algebra.terms.op(number) == Some(Op::TypeOf)
            && let Some(ty) = constant.and_then(|code| self.algebra.types.decode(code))
        {
            self.note_use(self.algebra.terms.child(number, 0), Use::Tested(ty));
        }
    }

    pub fn note_form(&mut self, id: ObjectId, form: Form) {
        if let Some((path, _)) = self.with_contracts.then(|| self.argument_behind(id)).flatten() {
            self.note_use(path, Use::Form(form));
        }
    }

    pub fn note_forms(&mut self, value: &Value, form: Form) {
        value.leaves().filter_map(Leaf::object).for_each(|id| self.note_form(id, form));
    }

    /// Data that goes to code that isn't followed may be read to any extent.
    pub fn note_handed(&mut self, arguments: &[Value]) {
        self.observe_handed(arguments);
        let data = arguments
            .iter()
            .flat_map(Value::leaves)
            .filter(|&leaf| !matches!(leaf, Leaf::Pointer(_, offset) if offset == self.zero));
        for id in data.filter_map(Leaf::object).filter(|_| self.with_contracts).collect::<Vec<_>>() {
            self.note_form(id, Form::Vector);
        }
    }

    /// Reading from `dim` makes its owner a matrix, or beyond the second extent, an array.
    pub(super) fn note_extent_read(&mut self, id: ObjectId, offset: Option<Term>) {
        let owner = self.argument_behind(id).and_then(|(path, _)| self.attribute_owner(path, *names::DIM));
        let is_matrix = self.constant_offset(offset).is_some_and(|offset| offset < layout::DATA + 8);
        if let Some(owner) = owner {
            self.note_use(owner, Use::Form(if is_matrix { Form::Matrix } else { Form::Array }));
        }
    }

    /// Inlined accessors check nothing, so the load itself is all that tells the type.
    pub(super) fn note_raw_read(&mut self, id: ObjectId, ty: Ty) {
        let types: &[Type] = match ty {
            Ty::Int(32) => &[Type::Integer, Type::Logical],
            Ty::Float(8) => &[Type::Double],
            _ => return,
        };
        let (fits, complex) = (self.object_has_type(id, types), self.object_has_type(id, &[Type::Complex]));
        if !self.certain(fits) && !self.certain(complex) {
            self.note_used_as(&self.reference(id), types);
        }
    }
}
