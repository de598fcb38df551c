//! `setAttrib`, with what R does to the values of the special attributes.

use super::names;
use crate::domain::{Constant, Facets, Leaf, ObjectId, Origin, Role, Value};
use crate::machine::Machine;
use sextant_ir::Ty;
use sextant_shape::{Cause, Cond, Name, Op, Range, Type};

/// Dimnames of more dimensions than this aren't followed one by one.
const MAX_DIMNAMES: i64 = 8;

impl Machine {
    pub fn set_attribute(&mut self, object: &Value, name: Name, value: &Value) {
        self.for_objects(object, |machine, id| {
            let (target, removes) = (machine.reference(id), machine.is_null(value));
            let is_null = machine.object_has_type(id, &[Type::Null]);
            let refused = machine.algebra.conds.without(is_null, removes);
            let allowed = machine.not(refused);
            machine.assume(allowed);
            machine.note_edit(id, || format!("sets its {name}"));
            let stored = match name.as_str() {
                "names" => return machine.set_names(id, value),
                "dim" => return machine.set_dim(id, value),
                "dimnames" => return machine.set_dimnames(id, value),
                "class" | "comment" => {
                    machine.require_type(value, &[Type::Null, Type::Character]);
                    let (empty, nil) = (machine.has_length(value, Range::point(0)), machine.nil());
                    let vanishes = machine.algebra.conds.without(empty, removes);
                    machine.pick(vanishes, nil, value.clone())
                }
                "row.names" => {
                    let is_double = machine.has_type(value, &[Type::Double]);
                    let counted = |machine: &mut Machine| {
                        machine.outsider_of(&[Type::Integer], Cause::NotModelled, "its row names are given as doubles")
                    };
                    machine.choose(is_double, counted, |machine| machine.stored_row_names(value))
                }
                "tsp" => {
                    let is_s4 = machine.is_s4(id);
                    let (kept, three) = (machine.or(is_s4, removes), machine.int(3));
                    machine.choose(kept, |_| value.clone(), |machine| machine.computed_vector(Type::Double, &three))
                }
                _ => value.clone(),
            };
            machine.mark_referenced(&stored);
            machine.store_attribute(&target, name, &stored);
        });
    }

    /// R may copy a value that holds its new owner.
    pub(super) fn without_cycle(&mut self, owner: ObjectId, value: Value) -> Value {
        let roots: Vec<ObjectId> = value.leaves().filter_map(Leaf::object).collect();
        let is_constant = matches!(self.identity(owner).origin, Origin::Constant(_));
        if is_constant || !(roots.contains(&owner) || self.below(&roots).contains(&owner)) {
            return value;
        }
        self.escape(&value);
        self.outsider_of(&[], Cause::Data, "it is an attribute that may hold its own owner")
    }

    /// `namesgets`, which unlike `setAttrib` reads `NULL` as names that are all empty.
    pub fn set_names_directly(&mut self, object: &Value, value: &Value) {
        let (is_null, length) = (self.is_null(value), self.length(object));
        let names = self.choose(is_null, |machine| machine.new_vector(Type::Character, &length), |_| value.clone());
        self.set_attribute(object, *names::NAMES, &names);
    }

    /// R keeps `1:n` as just its length, and so without its attributes or what is done to it later.
    fn stored_row_names(&mut self, value: &Value) -> Value {
        let expanded = self.expanded_row_names(value);
        self.map_objects(&expanded, |machine, id| {
            let (given, object, is_integer) =
                (machine.reference(id), machine.object(id), machine.object_has_type(id, &[Type::Integer]));
            let owner = machine.original_owner(&object, *names::ROW_NAMES);
            if machine.possible(is_integer) {
                machine.note_rebuilt(&given);
            }
            if owner.is_some() || (object.attributes.is_empty() && object.other_attributes == machine.nil()) {
                return given;
            }
            let length = machine.object_length(id);
            machine.choose(
                is_integer,
                |machine| machine.converted_vector(Type::Integer, &length, &given),
                |_| given.clone(),
            )
        })
    }

    fn set_names(&mut self, id: ObjectId, value: &Value) {
        let (target, removes) = (self.reference(id), self.is_null(value));
        let (wanted, given) = (self.object_length(id), self.length(value));
        let (is_text, same_length) = (self.has_type(value, &[Type::Character]), self.equal(&wanted, &given));
        let fits = self.and(is_text, same_length);
        let kept = self.or(fits, removes);
        let is_s4 = self.object_has_type(id, &[Type::S4]);
        let converted = |machine: &mut Machine| {
            let unsized_names = |machine: &mut Machine| {
                machine.outsider_of(&[Type::Character], Cause::Data, "they are the names of an S4 object")
            };
            machine.choose(is_s4, unsized_names, |machine| machine.padded_names(value, &wanted))
        };
        let names = self.choose(kept, |_| value.clone(), converted);
        let is_column = self.has_rank(&target, Range::point(1));
        if self.possible(is_column) {
            self.under(is_column, |machine| {
                // R's versions differ on whether removing the names removes the dimnames.
                let perhaps_removed = |machine: &mut Machine| {
                    let (old, nil) = (machine.object(id).stored_attribute(*names::DIMNAMES).clone(), machine.nil());
                    machine.either(&old, &nil)
                };
                let dimnames = machine.choose(removes, perhaps_removed, |machine| {
                    let (empty, nil) = (machine.within(&wanted, Range::point(0)), machine.nil());
                    let labels = machine.pick(empty, nil, names.clone());
                    machine.vector_of(Type::List, &[labels])
                });
                machine.store_attribute(&target, *names::DIMNAMES, &dimnames);
            });
        }
        if self.identity(id).origin == Origin::Cons {
            return self.set_tags(id, &names);
        }
        // A pairlist keeps its names as tags, and has none if they are all empty.
        let (is_chain, has_name) = (self.object_has_type(id, Type::CHAINS), self.has_first_name(&names));
        let as_tags = if has_name { Cond::FALSE } else { self.algebra.conds.without(is_chain, removes) };
        let tags = |machine: &mut Machine| {
            let (read_back, nil) = (machine.computed_vector(Type::Character, &wanted), machine.nil());
            machine.either(&read_back, &nil)
        };
        if has_name && self.possible(is_chain) {
            self.note_rebuilt(&names);
        }
        let names = self.choose(as_tags, tags, |_| names);
        self.store_attribute(&target, *names::NAMES, &names);
    }

    fn has_first_name(&mut self, names: &Value) -> bool {
        let is_made =
            names.leaves().all(|leaf| leaf.object().is_some_and(|id| self.identity(id).origin == Origin::Made));
        let is_name = |machine: &Machine, leaf: Leaf| matches!(leaf.object().map(|id| machine.identity(id).origin), Some(Origin::Constant(Constant::String(text))) if !text.as_str().is_empty());
        is_made && self.element_at(names, 0, Role::String).leaves().all(|leaf| is_name(self, leaf))
    }

    /// What R makes of a value that it converts, which may keep that value's attributes.
    fn converted_vector(&mut self, ty: Type, length: &Value, given: &Value) -> Value {
        let (vector, nil) = (self.computed_vector(ty, length), self.nil());
        let is_bare = |machine: &mut Machine, id| {
            let object = machine.object(id);
            machine.identity(id).origin == Origin::Made
                && object.attributes.is_empty()
                && object.other_attributes == nil
        };
        if self.objects(given).into_iter().all(|(_, id)| is_bare(self, id)) {
            return vector;
        }
        self.fill(vector, |machine, vector| {
            machine.forget_attributes(vector, Cause::Data, "it may be left over from what R converted")
        })
    }

    /// Names that R coerces to strings, or pads to the object's length.
    fn padded_names(&mut self, given: &Value, length: &Value) -> Value {
        let (is_text, count) = (self.has_type(given, &[Type::Character]), self.length(given));
        let names = self.converted_vector(Type::Character, length, given);
        for index in 0..self.as_constant(&count).filter(|&count| count <= 64 && self.certain(is_text)).unwrap_or(0) {
            let name = self.element_at(given, index, Role::String);
            self.unguarded(|machine| machine.set_element_at(&names, index, &name, Ty::Ptr));
        }
        names
    }

    /// Replaces the dimnames, which for a one-dimensional argument were its names too.
    fn replace_dimnames(&mut self, id: ObjectId, dimnames: &Value) {
        let target = self.reference(id);
        let (is_column, names) =
            (self.has_rank(&target, Range::point(1)), self.object(id).stored_attribute(*names::NAMES).clone());
        if self.possible(is_column) && names != self.nil() {
            let labelled = self.has_attribute(&target, *names::DIMNAMES);
            let hidden = self.and(is_column, labelled);
            if self.possible(hidden) {
                let unknown = self.unknown(Cause::Data, "they were hidden by the dimnames of a one-dimensional array");
                self.under(hidden, |machine| machine.store_attribute(&target, *names::NAMES, &unknown));
            }
        }
        self.store_attribute(&target, *names::DIMNAMES, dimnames);
    }

    fn set_dim(&mut self, id: ObjectId, value: &Value) {
        let (removes, integer, nil) = (self.is_null(value), self.type_code(Type::Integer), self.nil());
        let dim = self.choose(removes, |_| value.clone(), |machine| machine.coerce(value, &integer));
        if *self.object(id).stored_attribute(*names::DIMNAMES) != nil {
            self.replace_dimnames(id, &nil);
        }
        self.store_attribute(&self.reference(id), *names::DIM, &dim);
        // R checks that the extents multiply to the length, so they can stand in for one that isn't known.
        let length = self.object(id).length.clone();
        let is_stated = length
            .leaves()
            .all(|leaf| matches!(leaf, Leaf::Number(term) if self.algebra.terms.newest_symbol(term) == 0));
        let extents = self.extents(&dim).filter(|_| !self.possible(removes));
        // It refuses one that is negative or `NA`. The sign of an extent that varies tells nothing about the shape.
        for extent in extents.iter().flatten() {
            let is_valid = self.test(extent, |machine, leaf| {
                if machine.constant_of(leaf).is_some_and(|extent| extent < 0) { Cond::FALSE } else { Cond::TRUE }
            });
            self.assume(is_valid);
        }
        if let (false, Some(extents)) = (is_stated, extents) {
            let product = self.product(&extents);
            self.update(id, |_, object| object.length = product);
        }
    }

    fn set_dimnames(&mut self, id: ObjectId, value: &Value) {
        let dim = self.object_attribute(id, *names::DIM, false);
        let (removes, empty, rank) = (self.is_null(value), self.has_length(value, Range::point(0)), self.length(&dim));
        let (is_array, is_pairlist) =
            (self.within(&rank, Range::at_least(1)), self.object_has_type(id, &[Type::Pairlist]));
        let allowed = [is_array, is_pairlist].into_iter().fold(removes, |any, cond| self.or(any, cond));
        self.assume(allowed);
        let stored = self.map_objects(value, |machine, list| {
            let (object, given) = (machine.object(list), machine.reference(list));
            let length = machine.object_length(list);
            let (complete, is_list) = (machine.equal(&length, &rank), machine.object_has_type(list, &[Type::List]));
            let regular = machine.and(complete, is_list);
            let reshaped = |machine: &mut Machine| machine.converted_vector(Type::List, &rank, &given);
            let vanishes = machine.algebra.conds.without(empty, removes);
            let owner = machine.original_owner(&object, *names::DIMNAMES);
            let stored = match machine.as_constant(&length).filter(|&count| count <= MAX_DIMNAMES) {
                // What was once accepted as dimnames needs no more conversion.
                _ if owner.is_some() => {
                    let kept = machine.or(regular, removes);
                    machine.choose(kept, |_| given.clone(), reshaped)
                }
                Some(0) => return machine.nil(),
                Some(count) => machine.choose(regular, |machine| machine.converted_dimnames(list, count), reshaped),
                None => machine.choose(removes, Machine::nil, |machine| machine.unconverted_dimnames(list, &rank)),
            };
            machine.choose(vanishes, Machine::nil, |_| stored)
        });
        self.replace_dimnames(id, &stored);
        // The dimnames of a pairlist of one dimension become its tags too.
        let is_column = self.within(&rank, Range::point(1));
        let is_tagged = self.and(is_pairlist, is_column);
        if self.identity(id).origin == Origin::Cons && self.possible(is_tagged) {
            let tags = self.outsider_of(&[Type::Character], Cause::Data, "they are the dimnames of a pairlist");
            self.under(is_tagged, |machine| machine.set_tags(id, &tags));
        }
    }

    fn unconverted_dimnames(&mut self, list: ObjectId, rank: &Value) -> Value {
        // R may convert the elements in place.
        if !self.object(list).referenced {
            let why = self.why(Cause::Data, "it is converted to dimnames");
            self.forget(list, Facets::POINTERS, why);
        }
        self.escape(&self.reference(list));
        self.converted_vector(Type::List, rank, &self.reference(list))
    }

    /// Each element becomes `NULL` or strings: in the list itself, unless R counts another reference to that.
    fn converted_dimnames(&mut self, list: ObjectId, count: i64) -> Value {
        let given = self.reference(list);
        let is_copied = match (self.identity(list).origin, self.object(list).referenced || self.state.is_exposed(list))
        {
            (Origin::Made, false) => Cond::FALSE,
            (Origin::Made, true) => self.algebra.choice(),
            _ => Cond::TRUE,
        };
        let dimnames = self.choose(is_copied, |machine| machine.duplicate(&given, false), |_| given.clone());
        for index in 0..count {
            let labels = self.element_at(&dimnames, index, Role::Object);
            let converted = self.map_objects(&labels, |machine, labels| {
                let (object, given, length) =
                    (machine.object(labels), machine.reference(labels), machine.object_length(labels));
                let source = machine
                    .unchanged_source(&object)
                    .filter(|&path| machine.algebra.terms.op(path) == Some(Op::Element));
                if source
                    .and_then(|path| machine.attribute_owner(machine.algebra.terms.child(path, 0), *names::DIMNAMES))
                    .is_some()
                {
                    return given;
                }
                let (empty, is_text) =
                    (machine.within(&length, Range::point(0)), machine.object_has_type(labels, &[Type::Character]));
                let as_text = |machine: &mut Machine| {
                    machine.choose(is_text, |_| given, |machine| machine.computed_vector(Type::Character, &length))
                };
                machine.choose(empty, Machine::nil, as_text)
            });
            if converted != labels {
                self.set_element_at(&dimnames, index, &converted, Ty::Ptr);
            }
        }
        self.mark_referenced(&dimnames);
        dimnames
    }
}
