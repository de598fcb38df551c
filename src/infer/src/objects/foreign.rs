//! Objects that the code is given: parameters, what lies inside them, and outsiders, which come from elsewhere.

use super::names;
use crate::domain::{Facets, Leaf, Object, ObjectId, Origin, Role, Sharing, Value, Why};
use crate::machine::{Machine, layout};
use sextant_ir::Ty;
use sextant_shape::{Cause, Cond, Name, Op, Range, Term, Type};
use std::sync::Arc;

/// A longer path or index into an argument is more than anyone would read.
const MAX_PATH_SIZE: u32 = 40;

impl Machine {
    pub fn foreign(&mut self, path: Term, role: Role) -> ObjectId {
        if let Some(&id) = self.foreign.get(&(path, role)) {
            return id;
        }
        let object = self.unguarded(|machine| machine.entry_object(path, role));
        let why = (self.algebra.terms.newest_symbol(path) > 0).then(|| self.why_unstated(path));
        let id = self.register(Origin::Foreign(path, role), Some(object), why);
        self.foreign.insert((path, role), id);
        id
    }

    pub fn foreign_reference(&mut self, op: Op, operands: &[Term], role: Role) -> Value {
        let path = self.algebra.terms.apply(op, operands);
        if self.algebra.terms.size(path) > MAX_PATH_SIZE {
            let why = self.why(Cause::Limit, "it lies too deep inside an argument");
            let outsider = self.outsider(why, role);
            return self.reference(outsider);
        }
        let id = self.foreign(path, role);
        self.reference(id)
    }

    pub fn outsider(&mut self, why: Why, role: Role) -> ObjectId {
        let path = self.symbol(Range::ALL, why);
        self.site.ordinal += 1;
        self.foreign(path, role)
    }

    /// An outsider that has one of some types, or any type if there are none.
    pub fn outsider_with(&mut self, types: &[Type], why: Why) -> Value {
        let id = self.outsider(why, if types == [Type::Char] { Role::String } else { Role::Object });
        if !types.is_empty() {
            let codes: Vec<_> = types
                .iter()
                .map(|&ty| (Cond::TRUE, Leaf::Number(self.algebra.terms.int(self.algebra.types.code(ty)))))
                .collect();
            let kind = self.unguarded(|machine| machine.settle(Value::of(&codes, true), Ty::Int(32)));
            self.identities[id.0 as usize]
                .initial
                .iter_mut()
                .for_each(|initial| Arc::make_mut(initial).kind = kind.clone());
        }
        self.reference(id)
    }

    pub fn outsider_of(&mut self, types: &[Type], cause: Cause, text: &'static str) -> Value {
        let why = self.why(cause, text);
        self.outsider_with(types, why)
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
    fn chain_position(&self, path: Term) -> (Option<Term>, u32) {
        match self.algebra.terms.op(path) {
            Some(Op::Cell(skipped)) => (self.algebra.terms.children(path).first().copied(), skipped),
            _ => (Some(path), 0),
        }
    }

    fn guarded(&mut self, cond: Cond, then: Value, otherwise: Value) -> Value {
        let opposite = self.not(cond);
        self.select(vec![(cond, then), (opposite, otherwise)])
    }

    fn entry_object(&mut self, path: Term, role: Role) -> Object {
        let entry = Value::One(Leaf::Entry(path, Sharing::Shared));
        let [mut kind, mut length] =
            [Op::TypeOf, Op::Length].map(|op| Value::number(self.algebra.terms.apply(op, &[path])));
        if matches!(role, Role::String | Role::Translation) {
            let bytes = self.data_dependent();
            length = if role == Role::String {
                Value::number(self.algebra.terms.apply(Op::Bytes, &[path]))
            } else {
                bytes.clone()
            };
            return Object {
                kind: self.type_code(Type::Char),
                length,
                other_attributes: self.nil(),
                ..Object::memory(bytes)
            };
        }
        let (null, zero) = (self.type_code(Type::Null), self.int(0));
        match (self.attribute_path(path), self.chain_position(path)) {
            (Some((_, name)), _) if name == *names::DIM || name == *names::CLASS => {
                let absent = self.within(&length, Range::point(0));
                let present = self.type_code(if name == *names::DIM { Type::Integer } else { Type::Character });
                kind = self.guarded(absent, null, present);
            }
            (Some((owner, name)), _) if name == *names::NAMES || name == *names::DIMNAMES => {
                let (absent, is_names) = (self.algebra.has_type(path, &[Type::Null]), name == *names::NAMES);
                let present = self.type_code(if is_names { Type::Character } else { Type::List });
                let terms = &mut self.algebra.terms;
                let dim = terms.text(*names::DIM);
                let measured = if is_names { owner } else { terms.apply(Op::Attribute, &[owner, dim]) };
                let count = Value::number(terms.apply(Op::Length, &[measured]));
                (kind, length) = (self.guarded(absent, null, present), self.guarded(absent, zero, count));
            }
            (_, (first, skipped @ 1..)) => {
                let terms = &mut self.algebra.terms;
                let whole = first.unwrap_or_else(|| terms.apply(Op::Cell(0), &[]));
                let whole = terms.apply(Op::Length, &[whole]);
                let left = terms.shift(whole, -i64::from(skipped));
                let ended = self.algebra.within(left, Range::at_most(0));
                let cell = if first.is_none() { self.type_code(Type::Pairlist) } else { kind };
                (kind, length) = (self.guarded(ended, null, cell), self.guarded(ended, zero, Value::number(left)));
            }
            (_, (None, 0)) => kind = self.type_code(Type::Pairlist),
            _ => {}
        }
        Object { kind, length, other_attributes: entry.clone(), referenced: true, ..Object::memory(entry) }
    }

    /// Follows an `Entry` leaf in the contents of `holder`.
    pub fn entry_contents(
        &mut self,
        holder: ObjectId,
        source: Term,
        sharing: Sharing,
        offset: Option<Term>,
        ty: Ty,
        role: Option<Role>,
    ) -> Value {
        if ty != Ty::Ptr {
            return self
                .entry_number(holder, source, offset, ty)
                .unwrap_or_else(|| Value::unknown(self.why_unstated(source)));
        }
        let constant = self.constant_offset(offset);
        let is_tail = constant == Some(layout::CDR);
        let value = match constant {
            _ if sharing == Sharing::Converted => return self.converted_element(holder),
            Some(layout::CAR | layout::CDR) => {
                let is_cell = if role.is_some() || self.chain_position(source).1 > 0 {
                    Cond::TRUE
                } else {
                    self.object_has_type(holder, &[Type::Pairlist, Type::Language, Type::Dots, Type::Null])
                };
                self.choose(
                    is_cell,
                    |machine| machine.entry_link(source, is_tail),
                    |machine| machine.part_of_outsider(Role::Object),
                )
            }
            _ => {
                let index = offset.and_then(|offset| self.index_at(offset, layout::POINTER));
                let types = [(Role::String, &[Type::Character][..]), (Role::Object, Type::LISTS)];
                let cases = types.map(|(role, types)| (self.object_has_type(holder, types), Some(role)));
                let either = self.or(cases[0].0, cases[1].0);
                // The place of the first element is also that of a cons cell's tag.
                let other =
                    if constant == Some(layout::TAG) || either == Cond::FALSE { self.not(either) } else { Cond::FALSE };
                self.each(cases.into_iter().chain([(other, None)]), |machine, role| match (role, index) {
                    (Some(Role::Object), Some(index)) => machine.entry_element(source, index),
                    (Some(role), Some(index)) => machine.foreign_reference(Op::Element, &[source, index], role),
                    (role, _) => machine.part_of_outsider(role.unwrap_or(Role::Object)),
                })
            }
        };
        let is_own = matches!(self.identity(holder).origin, Origin::Foreign(path, _) if path == source);
        if is_own || (sharing == Sharing::Shared && !is_tail) {
            return value;
        }
        let copy = self.private_copy(&value, sharing);
        if copy != value {
            self.update(holder, |machine, object| match constant {
                Some(offset) => machine.place(&mut object.cells, offset, Ty::Ptr, copy.clone()),
                None => object.cells.written = machine.either(&object.cells.written, &copy),
            });
        }
        copy
    }

    fn part_of_outsider(&mut self, role: Role) -> Value {
        let why = self.why(Cause::Data, "it is a part of an argument that is chosen at run time");
        let part = self.outsider(why, role);
        self.reference(part)
    }

    fn converted_element(&mut self, holder: ObjectId) -> Value {
        let is_string = self.object_has_type(holder, &[Type::Character]);
        self.choose(
            is_string,
            |machine| machine.part_of_outsider(Role::String),
            |machine| machine.part_of_outsider(Role::Object),
        )
    }

    fn entry_link(&mut self, source: Term, is_tail: bool) -> Value {
        match (self.chain_position(source), is_tail) {
            // A loop would find a new cell on each pass.
            (_, true) if !self.open_counts.is_empty() => self.part_of_outsider(Role::Object),
            ((first, skipped), true) => self.foreign_reference(Op::Cell(skipped + 1), first.as_slice(), Role::Object),
            ((Some(first), skipped), false) => {
                let index = self.algebra.terms.int(skipped.into());
                self.notes.walked.insert(first);
                self.foreign_reference(Op::Element, &[first, index], Role::Object)
            }
            ((None, 0), false) => self.outsider_of(&[], Cause::RCode, "it is the routine's own name or address"),
            ((None, position), false) => {
                let count = self.notes.received.len().max(position as usize);
                self.notes.received.resize(count, None);
                self.foreign_reference(Op::Param(position - 1), &[], Role::Object)
            }
        }
    }

    fn entry_number(&mut self, holder: ObjectId, source: Term, offset: Option<Term>, ty: Ty) -> Option<Value> {
        let index =
            self.index_at(offset?, ty.bytes().into()).filter(|&index| self.algebra.terms.newest_symbol(index) == 0)?;
        let [logical, complex] = [Type::Logical, Type::Complex].map(|ty| self.object_has_type(holder, &[ty]));
        let stored_as: &[Type] = if ty == Ty::Int(32) { &[Type::Integer, Type::Logical] } else { &[Type::Double] };
        let (fits, here) = (self.object_has_type(holder, stored_as), self.here());
        // Where nothing has checked the type, the code takes it to be the one that it reads.
        if !self.certain(fits) && (!self.possible(fits) || self.has_known_type(holder, here)) {
            return None;
        }
        let dimensioned = self.attribute_owner(source, *names::DIM);
        let term = match (ty, dimensioned, self.algebra.terms.constant(index)) {
            (Ty::Int(32), Some(owner), Some(0)) => self.algebra.terms.apply(Op::Rows, &[owner]),
            (Ty::Int(32), Some(owner), Some(1)) => self.algebra.terms.apply(Op::Columns, &[owner]),
            (Ty::Int(32), ..) => {
                let op = if self.certain(logical) { Op::LogicalAt } else { Op::IntegerAt };
                self.algebra.terms.apply(op, &[source, index])
            }
            (Ty::Float(8), ..)
                if self.open_counts.is_empty()
                    && !self.possible(complex)
                    && self.algebra.terms.newest_symbol(source) == 0 =>
            {
                self.algebra.terms.apply(Op::DoubleAt, &[source, index])
            }
            _ => return None,
        };
        Some(Value::number(term))
    }

    /// The copies that a duplicate holds in place of the parts of an argument, made when they are first reached.
    pub fn private_copy(&mut self, parts: &Value, sharing: Sharing) -> Value {
        self.map_objects(parts, |machine, id| {
            let Origin::Foreign(path, Role::Object) = machine.identity(id).origin else { return machine.reference(id) };
            let mut copy = Object::clone(&machine.object(id));
            // Which came first, the duplicate or the change, isn't recorded.
            if machine.unchanged_source(&copy) != Some(path) {
                let why =
                    machine.why(Cause::NotModelled, "it is a copy of part of an argument that is changed in place");
                machine.escape_objects(copy.children());
                machine.blur(&mut copy, Facets::ALL, None, why);
            }
            let copy = machine.allocate_copy(id, copy, sharing);
            if machine.algebra.terms.op(path) == Some(Op::Named) {
                machine.found_copies.insert(copy, path);
            }
            machine.reference(copy)
        })
    }
}
