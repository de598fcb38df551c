//! New objects.

use super::names;
use crate::domain::{Constant, Leaf, Object, ObjectId, Origin, Value};
use crate::machine::{Machine, Reason, Text, layout};
use sextant_ir::{BinaryOp, Ty};
use sextant_shape::{Cause, Name, Op, Range, Type};

/// An array with more dimensions than this isn't followed extent by extent.
const MAX_RANK: i64 = 16;

impl Machine {
    /// An object with no attributes.
    pub fn plain(&mut self, kind: Value, length: Value, contents: Value) -> Object {
        Object { kind, length, other_attributes: self.nil(), ..Object::memory(contents) }
    }

    pub fn made(&mut self, object: Object) -> Value {
        let id = self.allocate(Origin::Made, object);
        self.reference(id)
    }

    /// Fills in an object that was just made, which nothing else can see yet.
    pub fn fill(&mut self, object: Value, work: impl FnOnce(&mut Machine, &Value)) -> Value {
        self.unguarded(|machine| work(machine, &object));
        object
    }

    /// What a new vector holds: lists start as `NULL`s, strings as `""`, and numbers unassigned.
    pub fn blank_contents(&mut self, kind: &Value) -> Value {
        let blanks = [
            (&[Type::List, Type::Expression, Type::Pairlist, Type::Language][..], Constant::Nil),
            (&[Type::Character], Constant::String("".into())),
        ];
        let cases =
            blanks.map(|(types, blank)| (self.is_among(kind, types), Leaf::Pointer(self.constant(blank), self.zero)));
        let cases: Vec<_> = cases.into_iter().filter(|case| self.possible(case.0)).collect();
        self.gather(cases, true)
    }

    /// `allocVector`
    pub fn allocate_vector(&mut self, kind: &Value, length: &Value) -> Value {
        let length = self.unwrapped_size(length);
        let (kind, length) = (self.settle(kind.clone(), Ty::Int(32)), self.settle(length, Ty::Int(64)));
        let natural = self.within(&length, Range::at_least(0));
        self.assume(natural);
        let [is_vector, is_other] =
            [Type::VECTORS, &[Type::Null, Type::Pairlist, Type::Language]].map(|types| self.is_among(&kind, types));
        let allocatable = self.or(is_vector, is_other);
        self.assume(allocatable);
        let [null, chain] =
            [&[Type::Null][..], &[Type::Pairlist, Type::Language]].map(|types| self.is_among(&kind, types));
        let vector = |machine: &mut Machine| {
            let contents = machine.blank_contents(&kind);
            let object = machine.plain(kind.clone(), length.clone(), contents);
            machine.made(object)
        };
        if !self.possible(null) && !self.possible(chain) {
            return vector(self);
        }
        if self.certain(chain) {
            return self.allocate_chain(&kind, &length);
        }
        // With the type and the length of one object, even `NULL` comes out as that object is.
        if let (Value::One(Leaf::Number(code)), Value::One(Leaf::Number(count))) = (&kind, &length) {
            let terms = &self.algebra.terms;
            if (terms.op(*code), terms.op(*count)) == (Some(Op::TypeOf), Some(Op::Length))
                && terms.children(*code) == terms.children(*count)
            {
                return vector(self);
            }
        }
        let empty = self.within(&length, Range::point(0));
        let empty_chain = self.and(chain, empty);
        let is_null = self.or(null, empty_chain);
        self.choose(is_null, Machine::nil, vector)
    }

    pub fn new_vector(&mut self, ty: Type, length: &Value) -> Value {
        let kind = self.type_code(ty);
        self.allocate_vector(&kind, length)
    }

    /// A vector with these elements.
    pub fn vector_of(&mut self, ty: Type, elements: &[Value]) -> Value {
        let length = self.int(elements.len() as i64);
        let vector = self.new_vector(ty, &length);
        let stored = match ty {
            Type::Logical | Type::Integer => Ty::Int(32),
            Type::Character | Type::List | Type::Expression => Ty::Ptr,
            _ => Ty::Float(8),
        };
        self.fill(vector, |machine, vector| {
            for (element, index) in elements.iter().zip(0..) {
                let element = if stored == Ty::Float(8) { machine.data_dependent() } else { element.clone() };
                machine.set_element_at(vector, index, &element, stored);
            }
        })
    }

    /// A vector whose contents depend on the data.
    pub fn computed_vector(&mut self, ty: Type, length: &Value) -> Value {
        let (kind, contents) = (self.type_code(ty), self.data_dependent());
        let object = self.plain(kind, length.clone(), contents);
        self.made(object)
    }

    pub fn product(&mut self, factors: &[Value]) -> Value {
        let one = self.int(1);
        factors.iter().fold(one, |product, factor| self.compute(BinaryOp::Mul, &product, factor))
    }

    /// The product of all the elements of an integer vector.
    pub fn product_of(&mut self, vector: &Value) -> Value {
        self.map_objects(vector, |machine, id| {
            let object = machine.object(id);
            match machine.unchanged_source(&object).map(|path| (path, machine.attribute_path(path))) {
                Some((_, Some((owner, name)))) if name == *names::DIM => {
                    Value::number(machine.algebra.terms.apply(Op::Length, &[owner]))
                }
                Some((path, _)) => Value::number(machine.algebra.terms.apply(Op::Product, &[path])),
                None => machine.data_dependent(),
            }
        })
    }

    /// `allocMatrix` and its kin.
    pub fn allocate_array(&mut self, kind: &Value, extents: &[Value]) -> Value {
        for extent in extents {
            let natural = self.within(extent, Range::at_least(0));
            self.assume(natural);
        }
        let (length, dim) = (self.product(extents), self.vector_of(Type::Integer, extents));
        self.allocate_with_dim(kind, &length, dim)
    }

    pub fn allocate_with_dim(&mut self, kind: &Value, length: &Value, dim: Value) -> Value {
        let array = self.allocate_vector(kind, length);
        let is_null = self.is_null(&array);
        let has_attributes = self.not(is_null);
        self.assume(has_attributes);
        self.fill(array, |machine, array| machine.store_attribute(array, *names::DIM, &dim))
    }

    /// The extents in a `dim` vector, if their number is known.
    pub fn extents(&mut self, dim: &Value) -> Option<Vec<Value>> {
        let rank = self.length(dim);
        let rank = self.as_constant(&rank).filter(|rank| (1..=MAX_RANK).contains(rank))?;
        Some((0..rank).map(|index| self.integer_at(dim, index)).collect())
    }

    /// An object that isn't a vector, with pointers in its first fields.
    pub fn new_node(&mut self, origin: Origin, kind: Value, fields: &[Value]) -> ObjectId {
        let (length, nil) = (if origin == Origin::Cons { Value::Nothing } else { self.int(1) }, self.nil());
        let mut object = self.plain(kind, length, nil);
        for (field, offset) in fields.iter().zip([layout::CAR, layout::CDR, layout::TAG]) {
            self.mark_referenced(field);
            self.place(&mut object.cells, offset, Ty::Ptr, field.clone());
        }
        self.allocate(origin, object)
    }

    pub fn new_of_type(&mut self, ty: Type, fields: &[Value]) -> Value {
        let kind = self.type_code(ty);
        let id = self.new_node(Origin::Made, kind, fields);
        if ty == Type::Environment {
            let unknown = self.unknown(Cause::State, "it depends on what an environment holds");
            self.unguarded(|machine| {
                machine.update(id, |_, object| (object.length, object.cells.initial) = (unknown.clone(), unknown))
            });
        }
        self.reference(id)
    }

    /// `R_do_new_object`: one object, even where the class is one of several.
    pub fn new_instance(&mut self, definition: &Value) -> Value {
        let class_of = |machine: &Machine, id| match machine.identity(id).origin {
            Origin::Constant(Constant::ClassDefinition(class)) => Some(class),
            _ => None,
        };
        let classes =
            self.objects(definition).into_iter().map(|(guard, id)| (guard, class_of(self, id))).collect::<Vec<_>>();
        let declared =
            |machine: &Machine, class: Option<Name>| Type::named(machine.code.setting.s4_types.get(class?.as_str())?);
        let why = match classes.iter().find(|entry| declared(self, entry.1).is_none()).unwrap_or(&classes[0]).1 {
            class @ Some(_) => self.why_about(Cause::RCode, "it comes from the prototype of the S4 class {}", class),
            None => self.why(Cause::Data, Reason::CHOSEN_PROTOTYPE),
        };
        let unknown = Value::unknown(why);
        let kind = self.each(classes.clone(), |machine, class| {
            declared(machine, class).map_or(unknown.clone(), |ty| machine.type_code(ty))
        });
        let kind = self.settle(kind, Ty::Int(32));
        let length =
            if kind == self.type_code(Type::S4) { self.int(1) } else { Value::number(self.symbol(Range::LENGTH, why)) };
        let mut object = Object {
            kind,
            length,
            other_attributes: unknown.clone(),
            instance: true,
            ..Object::memory(unknown.clone())
        };
        if classes.iter().all(|entry| entry.1.is_some()) {
            let name = self.each(classes, |machine, class| machine.string_of(class.map_or(Text::Unknown, Text::Known)));
            let vector = self.vector_of(Type::Character, &[name]);
            let with_package = |machine: &mut Machine, vector: &Value| {
                machine.for_objects(vector, |machine, id| {
                    machine.update(id, |_, object| object.other_attributes = unknown.clone())
                });
            };
            object.put_attribute(*names::CLASS, self.fill(vector, with_package));
        }
        self.made(object)
    }

    /// A block of C memory.
    pub fn new_memory(&mut self, zeroed: bool, may_fail: bool) -> Value {
        let contents = if zeroed { self.int(0) } else { Value::Nothing };
        let id = self.allocate(Origin::Heap { may_fail }, Object::memory(contents));
        self.reference(id)
    }
}
