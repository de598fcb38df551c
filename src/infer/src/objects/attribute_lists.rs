//! `ATTRIB` and `SET_ATTRIB`, which give the code an object's attributes as a pairlist.

use super::names;
use crate::domain::{Constant, Facets, Leaf, Object, ObjectId, Origin, Value};
use crate::machine::Machine;
use sextant_shape::{Cause, Cond, Name, Range, Type};
use std::sync::Arc;

/// The pairlist that `ATTRIB` gave, and the object that it came from as that was then.
#[derive(Clone)]
pub(crate) struct AttributeList {
    list: ObjectId,
    owner: Arc<Object>,
    /// The owner itself, with its contents then; `None` for a copy of the list.
    source: Option<(ObjectId, Arc<Object>)>,
}

impl Machine {
    /// `ATTRIB`
    pub fn attribute_list(&mut self, id: ObjectId) -> Value {
        let (owner, nil) = (self.attribute_carrier(id), self.nil());
        if owner.other_attributes == nil && owner.attributes.iter().all(|entry| entry.1 == nil) {
            return nil;
        }
        // Through the list, the code can reach the attributes' values and change the object.
        self.escape_objects(vec![id]);
        let list =
            self.outsider_of(&[Type::Null, Type::Pairlist], Cause::Data, "it is taken from a list of attributes");
        let known = AttributeList { list: self.objects(&list)[0].1, owner, source: Some((id, self.object(id))) };
        self.attribute_lists.push(known);
        list
    }

    /// The object whose attributes these still are.
    pub fn attribute_list_owner(&mut self, list: ObjectId) -> Option<ObjectId> {
        let (owner, then) = self.attribute_lists.iter().rev().find(|known| known.list == list)?.source.clone()?;
        (self.object(owner) == then && !self.identity(owner).many).then_some(owner)
    }

    /// An attribute as `ATTRIB` has it, which for a few isn't what `getAttrib` gives.
    pub fn listed_attribute(&mut self, owner: ObjectId, name: Name) -> Value {
        let value = self.followed_attribute(owner, name, true);
        let differs = match name.as_str() {
            "names" => {
                let (is_chain, is_column) =
                    (self.object_has_type(owner, Type::CHAINS), self.has_rank(&self.reference(owner), Range::point(1)));
                self.or(is_chain, is_column)
            }
            "row.names" => {
                let absent = self.is_null(&value);
                self.not(absent)
            }
            _ => Cond::FALSE,
        };
        let types: &[Type] =
            if name == *names::NAMES { &[Type::Null, Type::Character] } else { &[Type::Integer, Type::Character] };
        self.choose(
            differs,
            |machine| machine.outsider_of(types, Cause::Data, "it is an attribute as R stores it"),
            |_| value,
        )
    }

    /// Lets the duplicate of what `ATTRIB` gave stand for the same attributes.
    pub(super) fn share_attribute_list(&mut self, original: ObjectId, copy: &Value) {
        if let Some(owner) =
            self.attribute_lists.iter().rev().find(|known| known.list == original).map(|known| known.owner.clone())
        {
            self.attribute_lists.extend(copy.leaves().filter_map(|leaf| leaf.object()).map(|list| AttributeList {
                list,
                owner: owner.clone(),
                source: None,
            }));
        }
    }

    /// `SET_ATTRIB`
    pub fn replace_attributes(&mut self, target: &Value, list: &Value) {
        let had_class = self.has_attribute(target, *names::CLASS);
        self.for_objects(list, |machine, list| {
            let untouched = !machine.state.mutations.iter().any(|mutation| mutation.facets.overlaps(Facets::POINTERS));
            let known = machine.attribute_lists.iter().find(|known| known.list == list).filter(|_| untouched).cloned();
            match known {
                _ if machine.identity(list).origin == Origin::Constant(Constant::Nil) => {
                    let bare = machine.plain(Value::Nothing, Value::Nothing, Value::Nothing);
                    machine.adopt_attributes(target, &Arc::new(bare), false);
                }
                Some(AttributeList { owner, source, .. }) => {
                    machine.adopt_attributes(target, &owner, false);
                    let targets = target.leaves().filter_map(Leaf::object);
                    machine.shared_attributes.extend(
                        targets
                            .filter_map(|target| Some([source.as_ref()?.0, target]))
                            .filter(|pair| pair[0] != pair[1]),
                    );
                }
                None => machine.adopt_pairlist(target, list),
            }
        });
        let has_class = self.has_attribute(target, *names::CLASS);
        self.hidden.has_loose_flags |= self.possible(had_class) || self.possible(has_class);
    }

    /// The pairlist may share cells with the attributes of any object whose list the code has had in hand.
    fn adopt_pairlist(&mut self, target: &Value, list: ObjectId) {
        let why = self.why(Cause::Data, "it is a list of attributes, which R changes in place");
        let cells = if self.identity(list).origin == Origin::Cons { self.possible_cells(list) } else { None };
        self.escape(&self.reference(list));
        cells.into_iter().flatten().for_each(|cell| self.forget(cell, Facets::POINTERS, why));
        self.forget_attributes(target, Cause::NotModelled, "its attributes are set from a pairlist");
        let owners = self.attribute_lists.iter().filter_map(|known| Some(known.source.as_ref()?.0));
        let others: Vec<ObjectId> = owners.chain(self.hidden.raw_holders.iter().copied()).collect();
        for target in target.leaves().filter_map(Leaf::object) {
            if !self.hidden.raw_holders.contains(&target) {
                self.hidden.raw_holders.push(target);
                self.shared_attributes.extend(others.iter().filter(|&&id| id != target).map(|&id| [id, target]));
            }
        }
    }
}
