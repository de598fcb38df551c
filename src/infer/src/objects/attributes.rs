//! Reading attributes, and copying them in bulk.

use crate::domain::{Constant, Facets, Leaf, Object, ObjectId, Origin, Role, Sharing, Value};
use crate::machine::Machine;
use sextant_ir::Ty;
use sextant_shape::{Algebra, Cause, Cond, Name, Op, Range, Type};
use std::sync::Arc;

/// The attributes that R treats specially.
pub(crate) mod names {
    use sextant_shape::Name;
    use std::sync::LazyLock;

    pub static NAMES: LazyLock<Name> = LazyLock::new(|| "names".into());
    pub static DIM: LazyLock<Name> = LazyLock::new(|| "dim".into());
    pub static DIMNAMES: LazyLock<Name> = LazyLock::new(|| "dimnames".into());
    pub static CLASS: LazyLock<Name> = LazyLock::new(|| "class".into());
    pub static ROW_NAMES: LazyLock<Name> = LazyLock::new(|| "row.names".into());
}

/// A class vector longer than this isn't searched.
const MAX_CLASSES: i64 = 16;

/// The pairlist that `ATTRIB` gave, and the object that it came from as that was then.
#[derive(Clone)]
pub(crate) struct AttributeList {
    list: ObjectId,
    owner: Arc<Object>,
    /// The owner itself, with its contents then; `None` for a copy of the list.
    source: Option<(ObjectId, Arc<Object>)>,
}

impl Machine {
    /// `getAttrib`, for the code to keep and perhaps change.
    pub fn attribute(&mut self, object: &Value, name: Name) -> Value {
        self.map_objects(object, |machine, id| machine.object_attribute(id, name, true))
    }

    /// `getAttrib`, just to look.
    pub fn peek_attribute(&mut self, object: &Value, name: Name) -> Value {
        self.map_objects(object, |machine, id| machine.object_attribute(id, name, false))
    }

    pub fn object_attribute(&mut self, id: ObjectId, name: Name, to_keep: bool) -> Value {
        if name == *names::NAMES {
            return self.object_names(id, to_keep);
        }
        let value = self.followed_attribute(id, name, to_keep);
        if name != *names::ROW_NAMES {
            return value;
        }
        let row_names = self.expanded_row_names(&value);
        let is_counted = self.has_type(&row_names, &[Type::Integer]);
        if to_keep && self.possible(is_counted) {
            self.note_rebuilt(&row_names);
        }
        row_names
    }

    fn followed_attribute(&mut self, id: ObjectId, name: Name, to_keep: bool) -> Value {
        let stored = self.object(id).stored_attribute(name).clone();
        self.map(&stored, |machine, leaf| match leaf {
            Leaf::Entry(source, sharing) => {
                let text = machine.algebra.terms.text(name);
                let original = machine.foreign_reference(Op::Attribute, &[source, text], Role::Object);
                if sharing != Sharing::Copied || !(to_keep || machine.is_disturbed(source)) {
                    return original;
                }
                let copy = machine.private_copy(&original, sharing);
                machine.update(id, |_, object| object.put_attribute(name, copy.clone()));
                copy
            }
            Leaf::Unknown(why) => {
                let present =
                    [(*names::NAMES, Type::Character), (*names::CLASS, Type::Character), (*names::DIM, Type::Integer)];
                match present.into_iter().find(|entry| entry.0 == name) {
                    Some((_, ty)) => machine.outsider_with(&[Type::Null, ty], why),
                    None => machine.outsider_with(&[], why),
                }
            }
            leaf => Value::One(leaf),
        })
    }

    fn object_names(&mut self, id: ObjectId, to_keep: bool) -> Value {
        let is_cons = self.identity(id).origin == Origin::Cons;
        let own = if is_cons { self.names_from_tags(id) } else { self.stored_names(id, to_keep) };
        // The names that an argument came with already allow for its dimnames.
        let object = self.object(id);
        let may_be_hidden = is_cons && object.other_attributes != self.nil() && self.chain_cells(id).is_some();
        if object.stated_attribute(*names::DIMNAMES).is_none() && !may_be_hidden {
            return own;
        }
        // A one-dimensional array's names are its dimnames.
        let is_column = self.has_rank(&self.reference(id), Range::point(1));
        let from_dimnames = |machine: &mut Machine| {
            let dimnames = machine.followed_attribute(id, *names::DIMNAMES, to_keep);
            let absent = machine.is_null(&dimnames);
            let first = |machine: &mut Machine, list| match machine.identity(list).why {
                Some(why) => machine.outsider_with(&[Type::Null, Type::Character], why),
                None => machine.element_at(&machine.reference(list), 0, Role::Object),
            };
            machine.choose(absent, |_| own.clone(), |machine| machine.map_objects(&dimnames, first))
        };
        self.choose(is_column, from_dimnames, |_| own.clone())
    }

    fn stored_names(&mut self, id: ObjectId, to_keep: bool) -> Value {
        let (stored, is_chain) =
            (self.followed_attribute(id, *names::NAMES, to_keep), self.object_has_type(id, Type::CHAINS));
        if to_keep && self.possible(is_chain) {
            self.note_rebuilt(&stored);
        }
        self.unless_relinked(id, stored)
    }

    /// `c(NA, -n)` reads back as `1:n`.
    pub(super) fn expanded_row_names(&mut self, stored: &Value) -> Value {
        self.map_objects(stored, |machine, id| {
            let (value, object) = (machine.reference(id), machine.object(id));
            if let Value::One(Leaf::Entry(source, _)) = object.cells.initial
                && machine.attribute_path(source).is_some_and(|path| path.1 == *names::ROW_NAMES)
                && object.cells.known.is_empty()
            {
                return value;
            }
            let (integer, pair) =
                (machine.object_has_type(id, &[Type::Integer]), machine.has_length(&value, Range::point(2)));
            let mut compact = machine.and(integer, pair);
            if machine.possible(compact) {
                let first = machine.integer_at(&value, 0);
                let missing = machine.within(&first, Range::point(Algebra::NA));
                compact = machine.and(compact, missing);
            }
            let expanded = |machine: &mut Machine| {
                let count = machine.integer_at(&value, 1);
                let count = machine.map_numbers(&count, |machine, count| {
                    let negated = machine.algebra.terms.scale(count, -1);
                    let natural = [count, negated].into_iter().find(|&term| machine.proves(term, Range::at_least(0)));
                    Value::number(natural.unwrap_or_else(|| machine.algebra.terms.apply(Op::Abs, &[count])))
                });
                let (numbers, first) = (machine.computed_vector(Type::Integer, &count), machine.int(1));
                machine.fill(numbers, |machine, numbers| machine.set_element_at(numbers, 0, &first, Ty::Int(32)))
            };
            machine.choose(compact, expanded, |_| value.clone())
        })
    }

    pub fn has_rank(&mut self, object: &Value, rank: Range) -> Cond {
        let dim = self.peek_attribute(object, *names::DIM);
        let (present, fits) = (self.has_type(&dim, &[Type::Integer]), self.has_length(&dim, rank));
        self.and(present, fits)
    }

    pub fn has_attribute(&mut self, object: &Value, name: Name) -> Cond {
        let value = self.peek_attribute(object, name);
        let absent = self.is_null(&value);
        self.not(absent)
    }

    /// `nrows` for 0, `ncols` for 1.
    pub fn extent(&mut self, object: &Value, axis: i64) -> Value {
        self.map_objects(object, |machine, id| {
            let (object, dim) = (machine.reference(id), machine.object_attribute(id, *names::DIM, false));
            machine.map_objects(&dim, |machine, dim| {
                let (length, contents) = (machine.object_length(id), machine.object(dim));
                let owner = machine
                    .unchanged_source(&contents)
                    .and_then(|path| machine.attribute_path(path))
                    .filter(|path| path.1 == *names::DIM);
                if let Some((owner, _)) = owner
                    && (axis == 1 || length == Value::number(machine.algebra.terms.apply(Op::Length, &[owner])))
                {
                    return Value::number(
                        machine.algebra.terms.apply(if axis == 0 { Op::Rows } else { Op::Columns }, &[owner]),
                    );
                }
                let dim = machine.reference(dim);
                let (present, long_enough) =
                    (machine.has_type(&dim, &[Type::Integer]), machine.has_length(&dim, Range::at_least(axis + 1)));
                let stated = machine.and(present, long_enough);
                machine.choose(
                    stated,
                    |machine| machine.integer_at(&dim, axis),
                    |machine| if axis == 0 { machine.length(&object) } else { machine.int(1) },
                )
            })
        })
    }

    pub fn inherits(&mut self, object: &Value, class: Name) -> Cond {
        const IMPLICIT: &str = "matrix array integer numeric double logical character complex raw list function name call NULL \
                                environment expression pairlist externalptr";
        self.test_objects(object, |machine, id| {
            if machine.has_loose_flag(id) {
                return machine.algebra.choice();
            }
            let classes = machine.object_attribute(id, *names::CLASS, false);
            let has_superclasses = machine.is_s4(id);
            machine.test_objects(&classes, |machine, classes| {
                let (vector, contents) = (machine.reference(classes), machine.object(classes));
                let absent = machine.is_null(&vector);
                if let Some((owner, _)) = machine
                    .unchanged_source(&contents)
                    .and_then(|path| machine.attribute_path(path))
                    .filter(|path| path.1 == *names::CLASS)
                {
                    let text = machine.algebra.terms.text(class);
                    let inherits = machine.algebra.fact(Op::Inherits, &[owner, text]);
                    // R's `inherits` also goes by the implicit class, where C's doesn't.
                    let is_implicit = IMPLICIT.split_whitespace().any(|implicit| implicit == class.as_str());
                    return if is_implicit { machine.algebra.conds.without(inherits, absent) } else { inherits };
                }
                let (count, wanted) = (machine.length(&vector), machine.constant_reference(Constant::String(class)));
                let choice = machine.algebra.choice();
                let Some(count) = machine.as_constant(&count).filter(|&count| count <= MAX_CLASSES) else {
                    return machine.algebra.conds.without(choice, absent);
                };
                let inherited = machine.and(has_superclasses, choice);
                (0..count).fold(inherited, |found, index| {
                    let name = machine.element_at(&vector, index, Role::String);
                    let same = machine.equal(&name, &wanted);
                    machine.or(found, same)
                })
            })
        })
    }

    pub fn is_s4(&mut self, id: ObjectId) -> Cond {
        let object = self.object(id);
        if object.instance {
            return Cond::TRUE;
        }
        if self.code.sets_s4_flag && self.state.heap.get(id).is_some() {
            return self.algebra.choice();
        }
        // The flag is copied along with the other attributes.
        self.test(&object.other_attributes, |machine, leaf| match leaf {
            Leaf::Entry(source, _) => machine.algebra.fact(Op::IsS4, &[source]),
            Leaf::Pointer(..) => Cond::FALSE,
            _ => machine.algebra.choice(),
        })
    }

    /// Sets an attribute just as it is given.
    pub fn store_attribute(&mut self, object: &Value, name: Name, value: &Value) {
        self.for_objects(object, |machine, id| {
            let value = machine.without_cycle(id, value.clone());
            machine.change(id, Facets::ATTRIBUTES, Some(name), |_, object| object.put_attribute(name, value));
        });
    }

    pub fn forget_attributes(&mut self, object: &Value, cause: Cause, text: &'static str) {
        let why = self.why(cause, text);
        self.for_objects(object, |machine, id| {
            machine.forget(id, Facets::ATTRIBUTES, why);
            machine.spread(id, Facets::ATTRIBUTES, None);
        });
    }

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
    fn attribute_carrier(&mut self, id: ObjectId) -> Arc<Object> {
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
