//! Pairlists and calls: chains of cons cells.

use super::names;
use crate::domain::{Constant, Facets, Leaf, Mutation, Object, ObjectId, Origin, Role, Spread, Value};
use crate::machine::{Machine, layout};
use sextant_ir::{BinaryOp, Ty};
use sextant_shape::{Cause, Cond, Range, Term, Type};

/// A longer chain isn't followed cell by cell.
const MAX_CELLS: usize = 64;

impl Machine {
    pub fn cons(&mut self, ty: Type, head: &Value, tail: &Value) -> Value {
        if ty == Type::Language {
            self.note_used_as(head, &[Type::Closure, Type::Special, Type::Builtin, Type::Symbol]);
        }
        let kind = self.type_code(ty);
        let cell = self.new_node(Origin::Cons, kind, &[head.clone(), tail.clone()]);
        self.reference(cell)
    }

    /// `list3`, `lang2` and their kin: the type is that of the first cell.
    pub fn chain_of(&mut self, ty: Type, elements: &[Value]) -> Value {
        let nil = self.nil();
        elements
            .iter()
            .enumerate()
            .rev()
            .fold(nil, |tail, (index, head)| self.cons(if index == 0 { ty } else { Type::Pairlist }, head, &tail))
    }

    /// `allocList` and `allocLang`.
    pub fn allocate_chain(&mut self, kind: &Value, length: &Value) -> Value {
        let (nil, empty) = (self.nil(), self.within(length, Range::at_most(0)));
        self.choose(empty, Machine::nil, |machine| {
            let head = match machine.as_constant(length).filter(|&count| count as usize <= MAX_CELLS) {
                Some(count) => {
                    let tail = machine.chain_of(Type::Pairlist, &vec![nil.clone(); count.max(1) as usize - 1]);
                    machine.new_node(Origin::Cons, kind.clone(), &[nil, tail])
                }
                None => {
                    // One summary stands for all the cells after the first.
                    let pairlist = machine.type_code(Type::Pairlist);
                    let rest = machine.new_node(Origin::Cons, pairlist, &[]);
                    let tail = machine.either(&machine.reference(rest), &nil);
                    let head = machine.new_node(Origin::Cons, kind.clone(), &[nil, tail.clone()]);
                    machine.unguarded(|machine| {
                        machine.update(rest, |machine, object| {
                            machine.place(&mut object.cells, layout::CDR, Ty::Ptr, tail)
                        });
                        machine.update(head, |_, object| object.length = length.clone());
                    });
                    machine.identities[rest.0 as usize].many = true;
                    head
                }
            };
            machine.reference(head)
        })
    }

    /// One of the three pointers of a cons cell, a closure or an external pointer.
    pub fn link(&mut self, node: &Value, offset: i64) -> Value {
        let at = self.algebra.terms.int(offset);
        self.map_objects(node, |machine, id| {
            if offset == layout::CDR && machine.give_up_tags(id) {
                machine.escape(&machine.reference(id));
                let text = "it is part of a pairlist whose type is chosen at run time";
                return machine.outsider_of(&[Type::Null, Type::Pairlist], Cause::Data, text);
            }
            machine.read(id, Some(at), Ty::Ptr, Some(Role::Object))
        })
    }

    /// A new vector whose type is chosen at run time may be a pairlist, whose cells aren't followed. If this is one,
    /// its names become unknown.
    fn give_up_tags(&mut self, id: ObjectId) -> bool {
        if self.identity(id).origin != Origin::Made {
            return false;
        }
        let is_chain = self.object_has_type(id, Type::CHAINS);
        let is_new = self.object(id).cells.initial.leaves().all(|leaf| leaf.source().is_none());
        if !is_new || !self.possible(is_chain) {
            return false;
        }
        let tags = self.unknown(Cause::Data, "they are the tags of a pairlist whose cells aren't all known");
        self.under(is_chain, |machine| machine.update(id, |_, object| object.put_attribute(*names::NAMES, tags)));
        true
    }

    pub fn set_link(&mut self, node: &Value, offset: i64, value: &Value) {
        let at = self.algebra.terms.int(offset);
        self.mark_referenced(value);
        self.for_objects(node, |machine, id| {
            let is_cell = machine.object_has_type(id, Type::CHAINS);
            if machine.possible(is_cell) {
                machine.note_relinking(id, offset);
            }
            if offset != layout::CAR {
                machine.give_up_tags(id);
            }
            machine.write(id, Some(at), value, Ty::Ptr);
        });
    }

    fn note_relinking(&mut self, id: ObjectId, offset: i64) {
        let why = self.why(Cause::Data, "it is a pairlist that is changed in place");
        let (origin, many) = (self.identity(id).origin, self.identity(id).many);
        // The cell may belong to a list of attributes.
        if matches!(origin, Origin::Foreign(..)) && !self.attribute_lists.is_empty() {
            self.forget_exposed(Facets::NONE, Facets::ATTRIBUTES, why);
            self.state.record(Mutation::anywhere(Facets::ATTRIBUTES, Spread::Aliases, why));
        }
        let facets = match offset {
            layout::CDR if origin != Origin::Cons || many || self.object(id).length != Value::Nothing => Facets::LENGTH,
            layout::TAG if origin != Origin::Cons => Facets::ATTRIBUTES,
            _ => return,
        };
        self.state.record(Mutation::anywhere(facets, Spread::Chains, why));
    }

    /// A stored length or names, which for a pairlist hold only while no cell has been relinked.
    pub(super) fn unless_relinked(&mut self, id: ObjectId, stored: Value) -> Value {
        let is_length = stored.leaves().all(|leaf| leaf.object().is_none());
        let matters = |mutation: &&Mutation| {
            mutation.spread == Spread::Chains && (!is_length || mutation.facets == Facets::LENGTH)
        };
        let Some(why) = self.state.mutations.iter().find(matters).map(|mutation| mutation.why) else { return stored };
        let is_chain = self.object_has_type(id, Type::CHAINS);
        self.pick(is_chain, Value::unknown(why), stored)
    }

    pub(super) fn counted_length(&mut self, id: ObjectId) -> Value {
        self.count_from(id, MAX_CELLS)
    }

    fn count_from(&mut self, id: ObjectId, limit: usize) -> Value {
        if self.object(id).length != Value::Nothing {
            return self.object_length(id);
        }
        if limit == 0 || self.identity(id).many || self.identity(id).origin != Origin::Cons {
            let why = self.why(Cause::Data, "it is a pairlist whose cells aren't all known");
            return Value::number(self.symbol(Range::new(1, Range::LENGTH.high), why));
        }
        let (tail, one) = (self.link(&self.reference(id), layout::CDR), self.int(1));
        let limit = if matches!(tail, Value::One(_)) { limit - 1 } else { limit / 2 };
        let rest = self.map_objects(&tail, |machine, tail| machine.count_from(tail, limit));
        self.compute(BinaryOp::Add, &rest, &one)
    }

    /// The cells of a chain that the code made, if they are the same on every path.
    pub fn chain_cells(&mut self, first: ObjectId) -> Option<Vec<ObjectId>> {
        let (mut cells, mut next) = (Vec::new(), first);
        while self.identity(next).origin == Origin::Cons && !self.identity(next).many && cells.len() < MAX_CELLS {
            cells.push(next);
            let tail = self.link(&self.reference(next), layout::CDR);
            let [(_, only)] = self.objects(&tail)[..] else { return None };
            next = only;
        }
        (self.identity(next).origin == Origin::Constant(Constant::Nil)).then_some(cells)
    }

    /// Every cell that a chain may have, if the code made them all.
    pub fn possible_cells(&mut self, first: ObjectId) -> Option<Vec<ObjectId>> {
        let (mut cells, mut next) = (vec![first], 0);
        while let Some(&cell) = cells.get(next) {
            next += 1;
            let object = self.object(cell);
            let tail = self.stored_at(&object.cells, layout::CDR, Ty::Ptr);
            for leaf in tail.leaves() {
                let id = leaf.object()?;
                match self.identity(id).origin {
                    Origin::Cons if !cells.contains(&id) => cells.push(id),
                    Origin::Cons | Origin::Constant(Constant::Nil) => {}
                    _ => return None,
                }
            }
        }
        Some(cells)
    }

    pub(super) fn names_from_tags(&mut self, first: ObjectId) -> Value {
        let nil = self.nil();
        let tags = |machine: &mut Machine, cells: Vec<ObjectId>| -> Vec<Value> {
            cells.into_iter().map(|cell| machine.link(&machine.reference(cell), layout::TAG)).collect()
        };
        if self.possible_cells(first).is_some_and(|cells| tags(self, cells).iter().all(|tag| *tag == nil)) {
            return nil;
        }
        let Some(cells) = self.chain_cells(first) else {
            return self.outsider_of(
                &[Type::Null, Type::Character],
                Cause::Data,
                "they are the tags of a pairlist whose cells aren't all known",
            );
        };
        let (mut untagged, mut strings) = (Cond::TRUE, Vec::new());
        for tag in tags(self, cells) {
            let absent = self.is_null(&tag);
            untagged = self.and(untagged, absent);
            strings.push(self.choose(
                absent,
                |machine| machine.constant_reference(Constant::String("".into())),
                |machine| machine.print_name(&tag),
            ));
        }
        self.choose(untagged, Machine::nil, |machine| machine.vector_of(Type::Character, &strings))
    }

    /// `PRINTNAME`
    pub fn print_name(&mut self, symbol: &Value) -> Value {
        self.map_objects(symbol, |machine, id| match machine.identity(id).origin {
            Origin::Constant(Constant::Symbol(name)) => machine.constant_reference(Constant::String(name)),
            _ => machine.outsider_of(&[Type::Char], Cause::Data, "it is the name of a symbol that depends on the data"),
        })
    }

    /// Setting the names of a pairlist sets its tags.
    pub(super) fn set_tags(&mut self, first: ObjectId, names: &Value) {
        let absent = self.is_null(names);
        let unknown_tag = |machine: &mut Machine| {
            machine.outsider_of(&[Type::Null, Type::Symbol], Cause::Data, "it is a tag that depends on the data")
        };
        let Some(cells) = self.chain_cells(first) else {
            let why = self.why(Cause::Data, "its tags depend on the data");
            return match self.possible_cells(first) {
                Some(cells) => cells.into_iter().for_each(|cell| {
                    let tag = unknown_tag(self);
                    self.set_link(&self.reference(cell), layout::TAG, &tag);
                }),
                None => self.forget_through(&self.reference(first), Facets::POINTERS, Facets::POINTERS, why),
            };
        };
        for (cell, index) in cells.into_iter().zip(0..) {
            let tag = self.choose(absent, Machine::nil, |machine| {
                let name = machine.element_at(names, index, Role::String);
                machine.map_names(&name, |machine, name| match name {
                    Some(name) if name.as_str().is_empty() => machine.nil(),
                    Some(name) => machine.constant_reference(Constant::Symbol(name)),
                    None => unknown_tag(machine),
                })
            });
            self.set_link(&self.reference(cell), layout::TAG, &tag);
        }
    }

    /// What is left of a foreign pairlist after some cells, with `NULL` just where its length says; and the
    /// condition under which it is a pairlist, which a walk needs to go on.
    pub fn cell_after(&mut self, chain: &Value, count: Term) -> Option<(Value, Cond)> {
        let is_foreign =
            |id| matches!(self.identity(id).origin, Origin::Foreign(_, Role::Object) | Origin::Constant(Constant::Nil));
        let all_foreign = chain.leaves().all(|leaf| leaf.object().is_some_and(is_foreign));
        let is_relinked = self
            .state
            .mutations
            .iter()
            .any(|mutation| mutation.spread == Spread::Chains && mutation.facets == Facets::LENGTH);
        if !all_foreign || is_relinked {
            return None;
        }
        let (length, count) = (self.length(chain), Value::number(count));
        let left = self.compute(BinaryOp::Sub, &length, &count);
        let [remains, has_next] = [1, 2].map(|least| self.within(&left, Range::at_least(least)));
        let why = self.why(Cause::Data, "it is a part of an argument that is chosen at run time");
        let cell = |machine: &mut Machine| {
            let tail = machine.choose(has_next, |machine| machine.outsider_with(Type::CHAINS, why), Machine::nil);
            let cell = machine.outsider_with(Type::CHAINS, why);
            let id = machine.objects(&cell)[0].1;
            let mut object = Object::clone(&machine.object(id));
            machine.place(&mut object.cells, layout::CDR, Ty::Ptr, tail);
            machine.identities[id.0 as usize].initial = Some(object.into());
            cell
        };
        let is_chain = self.has_type(chain, &[Type::Null, Type::Pairlist, Type::Language, Type::Dots]);

        let walked = |machine: &mut Machine| machine.choose(remains, cell, Machine::nil);
        // Of anything else `CDR` is undefined, so that is met only by the first iteration.
        let is_first = self.within(&count, Range::point(0));
        let possible = self.or(is_chain, is_first);
        self.assume(possible);
        Some((self.choose(is_chain, walked, |_| chain.clone()), is_chain))
    }

    /// `nthcdr`
    pub fn skip_cells(&mut self, chain: &Value, count: &Value) -> Value {
        match self.as_constant(count).filter(|&count| count <= MAX_CELLS as i64) {
            Some(count) => (0..count).fold(chain.clone(), |cell, _| self.link(&cell, layout::CDR)),
            None => self.any_cell(chain),
        }
    }

    /// Some cell of a chain, or its end.
    pub fn any_cell(&mut self, chain: &Value) -> Value {
        self.map_objects(chain, |machine, id| {
            match machine.possible_cells(id).filter(|_| machine.identity(id).origin == Origin::Cons) {
                Some(cells) => {
                    let nil = machine.nil();
                    cells
                        .into_iter()
                        .fold(nil, |any, cell| machine.either(&any, &Value::One(Leaf::Pointer(cell, machine.zero))))
                }
                None => {
                    machine.escape(&machine.reference(id));
                    machine.outsider_of(&[], Cause::Data, "it is a part of a pairlist that is chosen at run time")
                }
            }
        })
    }
}
