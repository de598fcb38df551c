//! `coerceVector`

use super::names;
use crate::domain::{Facets, Leaf, Object, ObjectId, Origin, Sharing, Value};
use crate::machine::{Machine, Touch, layout};
use sextant_ir::Ty;
use sextant_shape::{Cause, Cond, Op, Term, Type};

/// What can be coerced to a vector at all.
const COERCIBLE: &[Type] = &[
    Type::Null,
    Type::Logical,
    Type::Integer,
    Type::Double,
    Type::Complex,
    Type::Character,
    Type::Raw,
    Type::List,
    Type::Expression,
    Type::Pairlist,
    Type::Language,
    Type::Symbol,
    Type::S4,
];

impl Machine {
    pub fn coerce(&mut self, value: &Value, kind: &Value) -> Value {
        self.map_objects(value, |machine, id| {
            let own = machine.object_kind(id);
            let same = machine.equal(&own, kind);
            let converted = |machine: &mut Machine| {
                let [atomic, list] = [Type::ATOMIC, &[Type::List]].map(|types| machine.is_among(kind, types));
                let other = |machine: &mut Machine| {
                    machine.choose(
                        list,
                        |machine| machine.relabel_or(id, Type::Expression, kind, |machine| machine.convert_to_list(id)),
                        |machine| machine.convert_to_other(id, kind),
                    )
                };
                machine.choose(atomic, |machine| machine.convert_to_atomic(id, kind), other)
            };
            machine.choose(same, |machine| machine.reference(id), converted)
        })
    }

    /// Between a list and an expression, R just changes the type of an object that nothing refers to.
    fn relabel_or(
        &mut self,
        id: ObjectId,
        from: Type,
        kind: &Value,
        copy: impl FnOnce(&mut Machine) -> Value,
    ) -> Value {
        let (fits, terms) = (self.object_has_type(id, &[from]), &self.algebra.terms);
        let is_held = matches!(self.identity(id).origin, Origin::Foreign(path, _)
            if !matches!(terms.op(path), Some(Op::Param(_) | Op::Symbol(..))));
        if is_held || !self.possible(fits) {
            return copy(self);
        }
        let choice = self.algebra.choice();
        let in_place = self.and(fits, choice);
        let relabelled = |machine: &mut Machine| {
            machine.update(id, |_, object| object.kind = kind.clone());
            machine.reference(id)
        };
        self.choose(in_place, relabelled, copy)
    }

    /// A vector of the same length, with all the attributes where `keeps_all` holds, and else with at most the names.
    fn converted(&mut self, id: ObjectId, kind: Value, contents: Value, keeps_all: Cond, keeps_names: Cond) -> Object {
        self.accesses.note(id, Touch::Read, Facets::ALL);
        let (source, length, nil) = (self.object(id), self.object_length(id), self.nil());
        let mut object = self.plain(kind, length, contents);
        object.other_attributes = self.pick(keeps_all, source.other_attributes.clone(), nil.clone());
        for (name, value) in &source.attributes {
            object.put_attribute(*name, self.pick(keeps_all, value.clone(), nil.clone()));
        }
        if !self.certain(keeps_all) {
            // Of a pairlist it is the tags that are kept, even where dimnames hide them.
            let kept_names = |machine: &mut Machine| match machine.identity(id).origin {
                Origin::Cons => machine.names_from_tags(id),
                _ => machine.object_attribute(id, *names::NAMES, true),
            };
            let only_names = |machine: &mut Machine| machine.choose(keeps_names, kept_names, Machine::nil);
            let names = self.choose(keeps_all, |_| source.stored_attribute(*names::NAMES).clone(), only_names);
            object.put_attribute(*names::NAMES, names);
        }
        object
    }

    /// The path of the argument whose elements an object still has.
    fn untouched_source(&mut self, id: ObjectId) -> Option<(Term, Sharing)> {
        let object = self.object(id);
        let cells = &object.cells;
        match cells.initial {
            Value::One(Leaf::Entry(source, sharing)) if cells.is_untouched() => {
                (sharing != Sharing::Converted).then_some((source, sharing))
            }
            _ => None,
        }
    }

    fn convert_to_atomic(&mut self, id: ObjectId, kind: &Value) -> Value {
        let source = self.reference(id);
        self.require_type(&source, COERCIBLE);
        let contents = self
            .untouched_source(id)
            .map_or_else(|| self.data_dependent(), |(path, _)| Value::One(Leaf::Entry(path, Sharing::Converted)));
        let (keeps_all, is_call) =
            (self.object_has_type(id, Type::ATOMIC), self.object_has_type(id, &[Type::Language]));
        let to_text = self.is_among(kind, &[Type::Character]);
        let deparsed = self.and(is_call, to_text);
        let keeps_names = self.not(deparsed);
        let object = self.converted(id, kind.clone(), contents, keeps_all, keeps_names);
        self.made(object)
    }

    /// Also `PairToVectorList`.
    pub fn convert_to_list(&mut self, id: ObjectId) -> Value {
        let (source, kind) = (self.reference(id), self.type_code(Type::List));
        self.require_type(&source, COERCIBLE);
        let [is_expression, is_chain] =
            [&[Type::Expression], Type::CHAINS].map(|types| self.object_has_type(id, types));
        let why = self.why(Cause::Data, "it is an element of a converted object");
        let children = self.object(id).children();
        self.escape_objects(children);
        let mut object = self.converted(id, kind, Value::unknown(why), is_expression, Cond::TRUE);
        // R's versions differ on whether a pairlist's other attributes are kept.
        let had_none = self.object(id).attributes.is_empty() && self.object(id).other_attributes == self.nil();
        if !had_none {
            object.other_attributes = self.pick(is_chain, Value::unknown(why), object.other_attributes.clone());
            for (_, value) in object.attributes.iter_mut().filter(|entry| entry.0 != *names::NAMES) {
                *value = self.pick(is_chain, Value::unknown(why), value.clone());
            }
        }
        let list = self.made(object);
        if let Some(cells) = self.chain_cells(id).filter(|_| self.certain(is_chain)) {
            for (&cell, index) in cells.iter().zip(0..) {
                let element = self.link(&self.reference(cell), layout::CAR);
                self.unguarded(|machine| machine.set_element_at(&list, index, &element, Ty::Ptr));
            }
        }
        list
    }

    fn convert_to_other(&mut self, id: ObjectId, kind: &Value) -> Value {
        self.escape(&self.reference(id));
        let types: &[Type] = match self.as_type(kind) {
            Some(Type::Pairlist) => &[Type::Null, Type::Pairlist],
            Some(Type::Expression) => &[Type::Expression],
            Some(Type::Symbol) => &[Type::Symbol],
            _ => &[],
        };
        let other = |machine: &mut Machine| {
            machine.outsider_of(types, Cause::NotModelled, "it is coerced to something other than a plain vector")
        };
        let is_expression = self.is_among(kind, &[Type::Expression]);
        self.choose(is_expression, |machine| machine.relabel_or(id, Type::List, kind, other), other)
    }
}
