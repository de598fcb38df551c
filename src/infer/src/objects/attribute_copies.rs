//! Copying attributes in bulk.

use super::names;
use crate::domain::{Facets, Object, ObjectId, Origin, Value};
use crate::machine::Machine;
use sextant_shape::{Cause, Name, Type};
use std::sync::Arc;

impl Machine {
    /// Gives `target` the attributes of `source` in place of its own.
    pub fn adopt_attributes(&mut self, target: &Value, source: &Arc<Object>, deep: bool) {
        let mut attributes = Object { cells: Object::memory(Value::Nothing).cells, ..Object::clone(source) };
        if deep {
            attributes = self.with_copied_children(&attributes, false, &mut Vec::new(), 0);
        }
        self.for_objects(target, |machine, id| {
            machine.note_edit(id, || "copies attributes to it".into());
            let names = machine.names_after_adoption(id, &attributes);
            machine.change(id, Facets::ATTRIBUTES, None, |_, object| {
                (object.attributes, object.other_attributes) =
                    (attributes.attributes.clone(), attributes.other_attributes.clone());
                object.instance = attributes.instance;
                names.into_iter().for_each(|names| object.put_attribute(*names::NAMES, names));
            });
        });
    }

    /// A pairlist keeps its tags, and so its names. `None` where the donor's names are all there is to it.
    fn names_after_adoption(&mut self, target: ObjectId, donor: &Object) -> Option<Value> {
        let is_chain = self.object_has_type(target, Type::CHAINS);
        if self.identity(target).origin == Origin::Cons || !self.possible(is_chain) {
            return None;
        }
        let (old, given, nil) = (self.object(target), donor.stored_attribute(*names::NAMES), self.nil());
        let tags = old.stored_attribute(*names::NAMES);
        if tags == given {
            return None;
        }
        // A one-dimensional array's dimnames hide the tags.
        let is_plain = [donor, &old].iter().all(|object| *object.stored_attribute(*names::DIMNAMES) == nil);
        let kept = if is_plain { tags.clone() } else { self.unknown(Cause::Data, "they are the tags of a pairlist") };
        Some(self.pick(is_chain, kept, given.clone()))
    }

    /// `DUPLICATE_ATTRIB`
    pub fn copy_attributes(&mut self, target: &Value, source: &Value, deep: bool) {
        self.for_objects(source, |machine, id| {
            let source = machine.attribute_carrier(id);
            machine.adopt_attributes(target, &source, deep);
        });
    }

    /// The object as far as its list of attributes goes. A pairlist's names aren't in that list.
    pub(super) fn attribute_carrier(&mut self, id: ObjectId) -> Arc<Object> {
        let mut object = self.object(id);
        let is_chain = self.object_has_type(id, Type::CHAINS);
        if self.possible(is_chain) && self.identity(id).origin != Origin::Cons {
            let (nil, names) = (self.nil(), object.stored_attribute(*names::NAMES).clone());
            let names = self.pick(is_chain, nil, names);
            Arc::make_mut(&mut object).put_attribute(*names::NAMES, names);
        }
        object
    }

    /// `copyMostAttrib`: adds the attributes of `source` to those of `target`, but for some.
    pub fn copy_most_attributes(&mut self, target: &Value, source: &Value, except: &[Name]) {
        self.for_objects(source, |machine, from| {
            machine.for_objects(target, |machine, to| {
                let (old, donor) = (machine.object(to), machine.object(from));
                let (nil, mut new) = (machine.nil(), Object::clone(&old));
                let stated = old.attributes.iter().chain(&donor.attributes).map(|entry| entry.0);
                for name in stated.chain(except.iter().copied()) {
                    let own = old.stored_attribute(name).clone();
                    let value = match donor.stored_attribute(name) {
                        _ if except.contains(&name) => own,
                        given if own == nil => given.clone(),
                        _ => {
                            let given = machine.object_attribute(from, name, true);
                            let absent = machine.is_null(&given);
                            machine.pick(absent, own, given)
                        }
                    };
                    new.put_attribute(name, value);
                }
                new.other_attributes = machine.map(&old.other_attributes, |machine, own| {
                    machine.map(&donor.other_attributes, |machine, given| match (Value::One(own), Value::One(given)) {
                        (own, given) if own == nil || own == given => given,
                        (own, given) if given == nil => own,
                        _ => machine.unknown(Cause::NotModelled, "it has the attributes of two objects"),
                    })
                });
                new.instance = donor.instance;
                machine.note_edit(to, || "copies attributes to it".into());
                machine.put(to, &old, new);
                machine.spread(to, Facets::ATTRIBUTES, None);
            });
        });
    }
}
