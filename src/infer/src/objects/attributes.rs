//! Reading and storing one attribute, and the tests that rest on attributes.

use crate::domain::{Constant, Facets, Leaf, ObjectId, Origin, Role, Sharing, Value};
use crate::machine::{Machine, Touch};
use sextant_ir::Ty;
use sextant_shape::{Algebra, Cause, Cond, Name, Op, Range, Type};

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

    pub(super) fn followed_attribute(&mut self, id: ObjectId, name: Name, to_keep: bool) -> Value {
        self.accesses.note_attribute(id, Touch::Read, Facets::ATTRIBUTES, Some(name));
        let stored = self.object(id).stored_attribute(name).clone();
        self.map(&stored, |machine, leaf| match leaf {
            Leaf::Entry(source, sharing) => {
                let text = machine.algebra.terms.text(name);
                let original = machine.foreign_reference(Op::Attribute, &[source, text], Role::Object);
                if sharing != Sharing::Copied || !(to_keep || machine.is_disturbed(source)) {
                    return machine.unless_replaced(id, name, original);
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
                && machine.attribute_owner(source, *names::ROW_NAMES).is_some()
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
                if let Some(owner) = machine.original_owner(&contents, *names::DIM)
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
                if let Some(owner) = machine.original_owner(&contents, *names::CLASS) {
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
        // Any object may be the one whose flag is set by hand.
        if self.code.sets_s4_flag {
            return self.algebra.choice();
        }
        if object.instance {
            return Cond::TRUE;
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
            let value = machine.as_slot(value);
            let value = machine.without_cycle(id, value);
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
}
