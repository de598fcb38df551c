//! Whether a result's attributes fit the promise.

use super::{Fit, Fitting, gravest};
use crate::shapes::{copy_sources, is_null, lacks_attribute, listed_strings, stated_attributes};
use sextant_shape::{Answer, Copies, RCode, Shape, Type, quoted};

impl Fitting<'_> {
    pub(super) fn strings(
        &self,
        shape: &Shape,
        what: &str,
        given: &Option<Vec<Option<String>>>,
        wanted: &Option<Vec<Option<String>>>,
    ) -> Fit {
        let differ = |(a, b): (&Option<String>, &Option<String>)| a.is_some() && b.is_some() && a != b;
        match (given, wanted) {
            (_, None) => Ok(()),
            (None, _) if what != "strings" && lacks_attribute(shape, what) => {
                self.judge(Answer::No, || format!("has lost its {what}"))
            }
            (Some(a), Some(b)) if a.len() != b.len() || a.iter().zip(b).any(differ) => {
                self.judge(Answer::No, || format!("has {what} {}, and had {}", listed_strings(a), listed_strings(b)))
            }
            (Some(a), Some(b)) if a.iter().zip(b).all(|(a, b)| b.is_none() || a.is_some()) => Ok(()),
            _ => self.unstated(shape, what),
        }
    }

    pub(super) fn attributes(&mut self, given: &Shape, wanted: &Shape) -> Fit {
        let each = wanted.attributes.iter().map(|(name, alternatives)| {
            let stated = given.attributes.get(name).cloned().or_else(|| spelt_out(given, name));
            match stated.or_else(|| lacks_attribute(given, name).then(null)) {
                Some(value) => self.part(format!("attr({}, {})", self.path, quoted(name)), &value, alternatives),
                None => self.unstated(given, &format!("attribute {}", quoted(name))),
            }
        });
        gravest(each.collect::<Vec<_>>())
    }

    /// Those that the promise copies from an argument, or rules out.
    pub(super) fn other_attributes(&self, given: &Shape, wanted: &Shape) -> Fit {
        let is_same = |a: &Copies, b: &Copies| self.is_same(&a.from, &b.from);
        let certain = if self.has_gap { Answer::Unsure } else { Answer::No };
        let (has, had) = (stated_attributes(given), stated_attributes(wanted));
        let mut fits = Vec::new();
        if let Some(copies) = &wanted.copies {
            let is_promised = |name: &str| !had.contains(name) && !copies.except.iter().any(|it| it == name);
            let own = given.copies.as_ref().filter(|own| is_same(own, copies));
            let is_kept = own
                .is_some_and(|own| !own.except.iter().map(String::as_str).chain(has.iter().copied()).any(is_promised));
            let answer = if is_kept {
                Answer::Yes
            } else if given.closed {
                certain
            } else {
                Answer::Unsure
            };
            fits.push(self.judge(answer, || format!("may not keep the attributes of {} as before", copies.from)));
        }
        if wanted.closed && !is_null(wanted) {
            let is_absent = |name: &str| given.attributes.get(name).is_some_and(|it| it.iter().all(is_null));
            let gained = has.difference(&had).filter(|name| !is_absent(name));
            fits.extend(gained.map(|name| self.judge(Answer::No, || format!("has a new attribute {}", quoted(name)))));
            for own in copy_sources(given) {
                let copies_no_more =
                    |it: &Copies| it.except.iter().all(|name| own.except.contains(name) || has.contains(name.as_str()));
                let is_known = copy_sources(wanted).any(|it| is_same(own, it) && copies_no_more(it));
                let answer = if is_known { Answer::Yes } else { certain };
                fits.push(self.judge(answer, || format!("may have more of the attributes of {}", own.from)));
            }
            if !given.closed {
                fits.push(self.unstated(given, "set of attributes"));
            }
        }
        gravest(fits)
    }
}

fn null() -> Vec<Shape> {
    vec![Shape { length: Some(RCode::Whole(0)), closed: true, ..Shape::of_type(Type::Null) }]
}

/// An attribute that has a key of its own, as a shape.
fn spelt_out(shape: &Shape, name: &str) -> Option<Vec<Shape>> {
    let (ty, length, strings) = match name {
        "names" => (Type::Character, shape.names.as_ref()?.len(), shape.names.clone()),
        "class" => (Type::Character, shape.class.as_ref()?.len(), shape.class.clone()),
        "dim" => (Type::Integer, shape.dim.as_ref()?.len(), None),
        _ => return None,
    };
    Some(vec![Shape { length: Some(RCode::Whole(length as u64)), strings, closed: true, ..Shape::of_type(ty) }])
}
