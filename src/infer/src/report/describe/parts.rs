//! Writes an object's attributes and elements.

use super::{Describer, Position, null, texts};
use crate::domain::{Leaf, Object, ObjectId, Origin, Role, Value};
use crate::machine::{Machine, layout};
use crate::objects::names;
use crate::report::outline::{Kind, MAX_ELEMENTS, Outline, Size, Split};
use sextant_ir::Ty;
use sextant_shape::{Cause, Copies, Name, Printer, Range, Shape, Term, Type};

/// A character vector's own strings are stated up to this many.
const MAX_STRINGS: usize = 32;

impl Describer<'_> {
    pub(super) fn attributes(&mut self, id: ObjectId, object: &Object, shape: &mut Shape, position: Position) {
        let nil = self.machine.nil();
        let others = self.machine.cases(&object.other_attributes);
        shape.closed = others.iter().all(|case| Value::One(case.1) == nil);
        let is_citable = |machine: &Machine, source: &Term| {
            Printer::is_stated(&machine.algebra, *source) && !machine.is_disturbed(*source)
        };
        let sources: Split<Term> = others
            .iter()
            .filter_map(|case| Some((case.0, case.1.source().filter(|source| is_citable(self.machine, source))?)))
            .collect();
        let only_source = sources
            .first()
            .map(|entry| entry.1)
            .filter(|&first| sources.len() == others.len() && sources.iter().all(|entry| entry.1 == first));
        let mut stated: Vec<Name> = object.attributes.iter().map(|entry| entry.0).collect();
        let origin = self.machine.identity(id).origin;
        let has_implied_names =
            origin == Origin::Cons || (stated.contains(&names::DIMNAMES) && (shape.closed || !sources.is_empty()));
        if has_implied_names && !stated.contains(&names::NAMES) {
            stated.push(*names::NAMES);
        }
        // Of an outsider, and of any object that may have other attributes, what is unknown needs no mention.
        let is_open = !shape.closed && sources.is_empty();
        stated.retain(|&name| {
            !is_open
                || !object
                    .stated_attribute(name)
                    .is_some_and(|value| value.leaves().any(|leaf| matches!(leaf, Leaf::Unknown(_) | Leaf::Entry(..))))
        });
        let mut except = Vec::new();
        for name in stated {
            let has_own_key = [
                (*names::NAMES, shape.names.is_some()),
                (*names::CLASS, shape.class.is_some()),
                (*names::DIM, shape.dim.is_some()),
            ]
            .contains(&(name, true));
            let value = if has_own_key { nil.clone() } else { self.machine.object_attribute(id, name, false) };
            if !has_own_key && only_source.is_some_and(|source| self.machine.is_entry_attribute(&value, source, name)) {
                continue;
            }
            except.push(name.as_str().to_owned());
            if has_own_key {
                continue;
            }
            let mut alternatives = self.alternatives(&value, position.inside(false));
            let strings = self.machine.strings(&value);
            if let ([only], [(_, Some(strings))]) = (&mut alternatives[..], &strings[..]) {
                only.strings = texts(&Some(strings.clone())).filter(|strings| strings.len() <= MAX_STRINGS);
            }
            if alternatives != [null()] || !(shape.closed || only_source.is_some()) {
                shape.attributes.insert(name.as_str().to_owned(), alternatives);
            }
        }
        except.sort();
        for (cond, source) in sources.into_iter().take(if only_source.is_some() { 1 } else { usize::MAX }) {
            let mut copies = Copies { from: self.code(source), except: except.clone(), when: None };
            if only_source.is_some() {
                // What the shape states itself needs no mention.
                let is_stated = |name: &String| {
                    shape.attributes.contains_key(name)
                        || [
                            ("names", shape.names.is_some()),
                            ("class", shape.class.is_some()),
                            ("dim", shape.dim.is_some()),
                        ]
                        .contains(&(name, true))
                };
                copies.except.retain(|name| !is_stated(name));
                shape.copies = Some(copies);
            } else {
                shape.may_copy.push(Copies { when: self.when(cond), ..copies });
            }
        }
    }

    pub(super) fn contents(&mut self, id: ObjectId, outline: &Outline, shape: &mut Shape, position: Position) {
        let Kind::Known(ty @ (Type::List | Type::Expression | Type::Pairlist | Type::Language)) = outline.kind else {
            return;
        };
        let list = self.machine.reference(id);
        let count = if let Some(Size::Term(length)) = outline.length {
            self.machine.algebra.terms.constant(length)
        } else {
            None
        };
        let is_chain = Type::CHAINS.contains(&ty);
        if is_chain && self.machine.identity(id).origin != Origin::Cons {
            return;
        }
        if let Some(count) = count.filter(|&count| count <= MAX_ELEMENTS) {
            let mut cell = list.clone();
            let element = |index| {
                let value = if is_chain {
                    self.machine.link(&cell, layout::CAR)
                } else {
                    self.machine.element_at(&list, index, Role::Object)
                };
                if is_chain {
                    cell = self.machine.link(&cell, layout::CDR);
                }
                self.alternatives(&value, position.inside(false))
            };
            shape.elements = Some((0..count).map(element).collect());
            return;
        }
        let filled = self.machine.has_length(&list, Range::at_least(1));
        if !self.machine.possible(filled) {
            return;
        }
        let each = self.under(filled, |describer| {
            let machine = &mut *describer.machine;
            let any = match is_chain {
                true => machine.possible_cells(id)?.into_iter().fold(Value::Nothing, |any, cell| {
                    let object = machine.object(cell);
                    let head = machine.stored_at(&object.cells, layout::CAR, Ty::Ptr);
                    machine.either(&any, &head)
                }),
                false => machine.read(id, None, Ty::Ptr, Some(Role::Object)),
            };
            Some(describer.alternatives(&any, position.inside(true)))
        });
        shape.each = each.filter(|each| {
            each.iter().any(|shape| {
                shape.type_name.is_some()
                    || shape.type_of.is_some()
                    || shape.is.is_some()
                    || shape.unknown.as_ref().is_some_and(|unknown| unknown.cause != Cause::Data)
            })
        });
    }
}
