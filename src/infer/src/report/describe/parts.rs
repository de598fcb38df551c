//! Writes an object's attributes and elements.

use super::{Describer, Nesting, texts};
use crate::report::outline::{self, Kind, MAX_ELEMENTS, Outline, Size, Split};
use itertools::Itertools;
use sextant_context::cells;
use sextant_context::prelude::*;
use sextant_memory::memory;
use sextant_models::objects;
use sextant_shape::{Copies, Printer, Shape};

/// A character vector's own strings are stated up to this many.
const MAX_STRINGS: usize = 32;

fn has_own_key(shape: &Shape, name: &str) -> bool {
    [("names", shape.names.is_some()), ("class", shape.class.is_some()), ("dim", shape.dim.is_some())]
        .contains(&(name, true))
}

impl Describer<'_> {
    pub(super) fn attributes(&mut self, id: ObjectId, object: &Object, shape: &mut Shape, position: Nesting) {
        let nil = self.cx.nil();
        let others = self.cx.cases(&object.other_attributes);
        shape.closed = others.iter().all(|case| Value::One(case.1) == nil);
        let is_citable = |cx: &Context, source: &Term| {
            Printer::is_stated(&cx.algebra, *source) && !memory::is_disturbed(cx, *source)
        };
        let sources: Split<Term> = others
            .iter()
            .filter_map(|case| Some((case.0, case.1.source().filter(|source| is_citable(self.cx, source))?)))
            .collect();
        let only_source =
            sources.iter().map(|entry| entry.1).all_equal_value().ok().filter(|_| sources.len() == others.len());
        let mut stated: Vec<Name> = object.attributes.iter().map(|entry| entry.0).collect();
        let origin = self.cx.origin(id);
        let has_implied_names =
            origin == Origin::Cons || (stated.contains(&attribute::DIMNAMES) && (shape.closed || !sources.is_empty()));
        if has_implied_names && !stated.contains(&attribute::NAMES) {
            stated.push(*attribute::NAMES);
        }
        // Of an opaque object, and of any object that may have other attributes, what is unknown needs no mention.
        let is_open = !shape.closed && sources.is_empty();
        let is_vague = |value: &Value| value.leaves().any(|leaf| matches!(leaf, Leaf::Unknown(_) | Leaf::Entry(..)));
        stated.retain(|&name| !is_open || !object.stated_attribute(name).is_some_and(is_vague));
        let mut except = Vec::new();
        for name in stated {
            let has_own_key = has_own_key(shape, name.as_str());
            let value = if has_own_key { nil.clone() } else { objects::object_attribute(self.cx, id, name, false) };
            if !has_own_key
                && only_source.is_some_and(|source| memory::is_entry_attribute(self.cx, &value, source, name))
            {
                continue;
            }
            except.push(name.as_str().to_owned());
            if has_own_key {
                continue;
            }
            let mut alternatives = self.alternatives(&value, position.inside(false));
            let strings = outline::strings(self.cx, &value);
            if let ([only], [(_, Some(strings))]) = (&mut alternatives[..], &strings[..]) {
                only.strings = texts(&Some(strings.clone())).filter(|strings| strings.len() <= MAX_STRINGS);
            }
            if alternatives != [Shape::of_type(Type::Null)] || !(shape.closed || only_source.is_some()) {
                shape.attributes.insert(name.as_str().to_owned(), alternatives);
            }
        }
        except.sort();
        for (cond, source) in sources.into_iter().take(if only_source.is_some() { 1 } else { usize::MAX }) {
            let mut copies = Copies { from: self.code(source), except: except.clone(), when: None };
            if only_source.is_some() {
                // What the shape states itself needs no mention.
                copies.except.retain(|name| !shape.attributes.contains_key(name) && !has_own_key(shape, name));
                shape.copies = Some(copies);
            } else {
                shape.may_copy.push(Copies { when: self.when(cond), ..copies });
            }
        }
    }

    pub(super) fn contents(&mut self, id: ObjectId, outline: &Outline, shape: &mut Shape, position: Nesting) {
        let Kind::Known(ty @ (Type::List | Type::Expression | Type::Pairlist | Type::Language)) = outline.kind else {
            return;
        };
        let list = self.cx.reference(id);
        let count = if let Some(Size::Term(length)) = outline.length { self.cx.literal(length) } else { None };
        let is_chain = Type::CHAINS.contains(&ty);
        if is_chain && self.cx.origin(id) != Origin::Cons {
            return;
        }
        if let Some(count) = count.filter(|&count| count <= MAX_ELEMENTS) {
            let mut cell = list.clone();
            let element = |index| {
                if !is_chain {
                    let value = objects::element_at(self.cx, &list, index, Role::Object);
                    return self.alternatives(&value, position.inside(false));
                }
                let value = objects::link(self.cx, &cell, layout::CAR);
                cell = objects::link(self.cx, &cell, layout::CDR);
                self.alternatives(&value, position.inside(false))
            };
            shape.elements = Some((0..count).map(element).collect());
            return;
        }
        let filled = objects::has_length(self.cx, &list, Range::at_least(1));
        if !self.cx.possible(filled) {
            return;
        }
        let each = self.under(filled, |describer| {
            let cx = &mut *describer.cx;
            let any = match is_chain {
                true => objects::possible_cells(cx, id)?.into_iter().fold(Value::Nothing, |any, cell| {
                    let object = cx.object(cell);
                    let head = cells::stored_at(cx, &object.cells, layout::CAR, Ty::Ptr);
                    cx.either(&any, &head)
                }),
                false => memory::read(cx, id, None, Ty::Ptr, Some(Role::Object)),
            };
            Some(describer.alternatives(&any, position.inside(true)))
        });
        shape.each = each.filter(|each| {
            each.iter().any(|shape| {
                shape.is_typed() || shape.unknown.as_ref().is_some_and(|unknown| unknown.cause != Cause::Data)
            })
        });
    }
}
