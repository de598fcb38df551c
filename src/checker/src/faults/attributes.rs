//! Names, `dim` and `dimnames` that don't fit their object.

use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::mismatch::{Mismatch, Verdict};
use crate::faults::observation::{Certainty, Fault};
use sextant_library::{Operation, attribute};
use sextant_models::objects;
use sextant_shape::{Cond, Name, Range, Term, Type};
use sextant_state::{Constant, Leaf, ObjectId, Origin, Role, Value};

const MAX_RANK: i64 = 4;

impl Judge<'_> {
    /// Each object that a value may be, with each length that it may have. `NULL` is left out.
    pub fn lengths(&mut self, value: &Value) -> Vec<(Cond, ObjectId, Term)> {
        let mut found = Vec::new();
        for (guard, id) in
            self.objects(value).into_iter().filter(|case| !self.cx.identity(case.1).many).collect::<Vec<_>>()
        {
            let (length, is_null) = (self.cx.object(id).length.clone(), self.cx.object_has_type(id, &[Type::Null]));
            let guard = self.without(guard, is_null);
            for (inner, length) in self.numbers(&length) {
                let case = self.and(guard, inner);
                found.extend(self.cx.possible(case).then_some((case, id, length)));
            }
        }
        found
    }

    /// The name of the attribute that a call sets, and its value.
    pub fn attribute_set<'a>(&mut self, call: Call<'a>) -> Option<(Name, &'a Value)> {
        let name = match call.facts.operation {
            Operation::SetNames => *attribute::NAMES,
            Operation::SetNamed(name) => name.into(),
            Operation::SetClass => *attribute::CLASS,
            Operation::SetAttribute => {
                let Value::One(Leaf::Pointer(id, _)) = call.arguments.get(1)? else { return None };
                let Origin::Constant(Constant::Symbol(name)) = self.cx.origin(*id) else { return None };
                name
            }
            _ => return None,
        };
        Some((name, call.arguments.last().filter(|_| call.arguments.len() > 1)?))
    }

    pub fn attribute_sizes(&mut self, call: Call) {
        let Some((name, value)) = self
            .attribute_set(call)
            .filter(|set| [*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES].contains(&set.0))
        else {
            return;
        };
        self.go_to(call.at);
        for (on_target, target, length) in self.lengths(&call.arguments[0]) {
            for (on_value, value, count) in self.lengths(value) {
                let case = self.and(on_target, on_value);
                let sizes = Mismatch {
                    at: call.at,
                    case,
                    given: count,
                    wanted: length,
                    allowed: Range::point(0),
                    may_be_empty: true,
                };
                let draft = match name.as_str() {
                    _ if !self.cx.possible(case) => None,
                    "names" => self.names(sizes, target, value),
                    "dim" => self.dim(sizes, target, value),
                    _ => self.dimnames(sizes, target, value),
                };
                draft.into_iter().for_each(|draft| self.report(draft.about(target)));
            }
        }
    }

    fn draft_of(&mut self, fault: Fault, at: EventIndex, verdict: Verdict, message: String, value: ObjectId) -> Draft {
        let made = (self.cx.origin(value) == Origin::Made).then(|| self.place(self.cx.identity(value).site));
        let draft = Draft::new(fault, verdict.certainty, self.site(at), message + &verdict.instance);
        Draft { when: verdict.when, ..draft.related(made.flatten(), format!("{} is made here", self.name(value))) }
    }

    fn names(&mut self, sizes: Mismatch, target: ObjectId, value: ObjectId) -> Option<Draft> {
        let (at, too_few) = (sizes.at, Mismatch { allowed: Range::at_least(0), ..sizes });
        let (verdict, problem) = match self.verdict(Mismatch { allowed: Range::at_most(0), ..sizes }) {
            Some(verdict) => (verdict, "more names than it has elements"),
            None => {
                // R pads them with `NA`, which is rarely meant.
                let verdict = self.verdict(too_few)?;
                (
                    Verdict { certainty: verdict.certainty.max(Certainty::Expected), ..verdict },
                    "fewer names than it has elements",
                )
            }
        };
        let (label, message) = (
            format!("names {}, length {}", verdict.given, verdict.wanted),
            format!("{} gets {problem}", self.name(target)),
        );
        Some(self.draft_of(Fault::NamesLength, at, verdict, message, value).label(label))
    }

    fn dim(&mut self, sizes: Mismatch, target: ObjectId, value: ObjectId) -> Option<Draft> {
        let (dim, is_integer) = (self.cx.reference(value), self.cx.object_has_type(value, &[Type::Integer]));
        let product =
            self.cx.under(sizes.case, |cx| match cx.certain(is_integer).then(|| objects::extents(cx, &dim))? {
                Some(extents) if cx.origin(value) == Origin::Made => Some(objects::product(cx, &extents)),
                _ => Some(objects::product_of(cx, &dim)),
            })?;
        let verdict = self.numbers(&product).into_iter().find_map(|(guard, given)| {
            let case = self.and(sizes.case, guard);
            self.verdict(Mismatch { case, given, may_be_empty: false, ..sizes })
        })?;
        let label = format!("product {}, length {}", verdict.given, verdict.wanted);
        let message = format!("{} gets a `dim` whose product isn't its length", self.name(target));
        Some(self.draft_of(Fault::DimProduct, sizes.at, verdict, message, value).label(label))
    }

    fn dimnames(&mut self, sizes: Mismatch, target: ObjectId, value: ObjectId) -> Option<Draft> {
        let (array, list, name) = (self.cx.reference(target), self.cx.reference(value), self.name(target));
        let dim = self.cx.under(sizes.case, |cx| objects::peek_attribute(cx, &array, *attribute::DIM));
        let is_vector = self.cx.object_has_type(target, Type::VECTORS);
        if dim == self.cx.nil() && self.cx.certain(is_vector) {
            let verdict = self.verdict(Mismatch { wanted: self.cx.zero, ..sizes })?;
            let message = format!("{name} gets `dimnames`, but has no `dim`");
            return Some(self.draft_of(Fault::DimnamesLength, sizes.at, verdict, message, value).label("not an array"));
        }
        let [(_, _, rank)] = self.lengths(&dim)[..] else { return None };
        let rank_of = |judge: &Self, term| judge.cx.literal(term);
        if rank_of(self, rank).and(rank_of(self, sizes.given)).is_some()
            && let Some(verdict) = self.verdict(Mismatch { wanted: rank, allowed: Range::at_most(0), ..sizes })
        {
            let (label, message) = (
                format!("length {}, dimensions {}", verdict.given, verdict.wanted),
                format!("{name} gets more `dimnames` than it has dimensions"),
            );
            return Some(self.draft_of(Fault::DimnamesLength, sizes.at, verdict, message, value).label(label));
        }
        let axes = rank_of(self, rank)
            .or(rank_of(self, sizes.given))?
            .min(rank_of(self, sizes.given).unwrap_or(2))
            .min(MAX_RANK);
        let is_list = self.cx.object_has_type(value, &[Type::List]);
        for axis in 0..axes {
            let Some((labels, extent)) = self.cx.under(sizes.case, |cx| {
                let extent =
                    if axis < 2 { objects::extent(cx, &array, axis) } else { objects::integer_at(cx, &dim, axis) };
                cx.certain(is_list).then(|| (objects::element_at(cx, &list, axis, Role::Object), extent))
            }) else {
                break;
            };
            let [(_, wanted)] = self.numbers(&extent)[..] else { continue };
            for (guard, labels, given) in self.lengths(&labels) {
                let (case, given) = (
                    self.and(sizes.case, guard),
                    self.argument_path(labels).and_then(|path| self.labelled_extent(path)).unwrap_or(given),
                );
                let Some(verdict) = self.verdict(Mismatch { case, given, wanted, ..sizes }) else { continue };
                let side = ["rows".into(), "columns".into()]
                    .get(axis as usize)
                    .cloned()
                    .unwrap_or(format!("dimension {}", axis + 1));
                let (label, message) = (
                    format!("names {}, extent {}", verdict.given, verdict.wanted),
                    format!("{name} gets the wrong number of names for its {side}"),
                );
                return Some(self.draft_of(Fault::DimnamesLength, sizes.at, verdict, message, labels).label(label));
            }
        }
        None
    }
}
