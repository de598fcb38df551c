//! Data frames whose columns and row names differ in length.

use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::mismatch::Mismatch;
use crate::faults::observation::Fault;
use sextant_library::{Cell, Operation, attribute};
use sextant_models::objects;
use sextant_shape::{Cond, Range, Term, Type};
use sextant_state::{Constant, ObjectId, Origin, Role, Value};

const MAX_COLUMNS: i64 = 64;

impl Judge<'_> {
    /// Judges an object that the routine returns, as it is then.
    pub fn data_frame(&mut self, frame: ObjectId, case: Cond) -> Option<()> {
        let (list, object) = (self.cx.reference(frame), self.cx.object(frame));
        object.stated_attribute(*attribute::CLASS)?;
        let is_frame = self.has_frame_class(&list)?;
        let (case, is_list) = (self.and(case, is_frame), self.cx.object_has_type(frame, &[Type::List]));
        let count = self.cx.as_constant(&object.length).filter(|_| self.cx.certain(is_list))?;
        let mut sizes: Vec<(Cond, ObjectId, Term, Option<i64>)> = Vec::new();
        for index in 0..count.min(MAX_COLUMNS) {
            let column = objects::element_at(self.cx, &list, index, Role::Object);
            for (guard, id, length) in self.lengths(&column) {
                // A matrix or a list may be a column by its rows.
                let (is_list, has_dim) = (
                    self.cx.object_has_type(id, &[Type::List]),
                    objects::has_attribute(self.cx, &self.cx.reference(id), *attribute::DIM),
                );
                let has_class = objects::has_class(self.cx, &self.cx.reference(id));
                let is_nested = self.and(is_list, has_class);
                let is_wide = self.cx.or(is_nested, has_dim);
                sizes.push((self.without(guard, is_wide), id, length, Some(index)));
            }
        }
        let rows = objects::peek_attribute(self.cx, &list, *attribute::ROW_NAMES);
        sizes.extend(self.lengths(&rows).into_iter().map(|(guard, id, length)| (guard, id, length, None)));
        let &(on_first, first, wanted, _) = sizes.first()?;
        for &(guard, other, given, index) in sizes.iter().filter(|size| size.3 != sizes[0].3) {
            let both = self.and(on_first, guard);
            let case = self.and(case, both);
            let mismatch =
                Mismatch { at: self.last(), case, given, wanted, allowed: Range::point(0), may_be_empty: false };
            let Some(verdict) = self.verdict(mismatch) else { continue };
            let name = self.name(frame);
            let message = match index {
                Some(_) => format!(
                    "the columns {} and {} of the data frame {name} differ in length",
                    self.name(first),
                    self.name(other)
                ),
                None => format!(
                    "the data frame {name} has another number of row names than {} has elements",
                    self.name(first)
                ),
            };
            let setting =
                if index.is_some() { self.storing(frame, other) } else { self.setting(frame, *attribute::ROW_NAMES) };
            let classed = self.setting(frame, *attribute::CLASS);
            let site = self.site(setting.or(classed)?);
            let mut draft = Draft::new(Fault::RaggedDataFrame, verdict.certainty, site, message + &verdict.instance);
            for id in [other, first]
                .into_iter()
                .filter(|&id| self.cx.origin(id) == Origin::Made && (index.is_some() || id == first))
                .collect::<Vec<_>>()
            {
                draft = draft.related(self.place(self.cx.identity(id).site), format!("{} is made here", self.name(id)));
            }
            let draft = draft.related(classed.and_then(|at| self.place_at(at)), "it becomes a data frame here");
            let label = format!(
                "{} {}, first column {}",
                if index.is_some() { "length" } else { "rows" },
                verdict.given,
                verdict.wanted
            );
            self.report(Draft { when: verdict.when, ..draft.label(label) });
            break;
        }
        None
    }

    fn has_frame_class(&mut self, object: &Value) -> Option<Cond> {
        let (class, wanted) = (
            objects::peek_attribute(self.cx, object, *attribute::CLASS),
            self.cx.constant(Constant::String("data.frame".into())),
        );
        let classes = self.objects(&class);
        classes.into_iter().find(|class| self.cx.object(class.1).children().contains(&wanted)).map(|class| class.0)
    }

    fn last_call(&mut self, mut is_wanted: impl FnMut(&mut Self, Call) -> bool) -> Option<EventIndex> {
        let (events, code) = (self.events.clone(), self.code.clone());
        (0..events.len()).rev().find(|&at| Call::at(&code, &events, at).is_some_and(|call| is_wanted(self, call)))
    }

    fn storing(&mut self, list: ObjectId, element: ObjectId) -> Option<EventIndex> {
        self.last_call(|_, call| {
            call.facts.operation == Operation::SetElement(Cell::Object) && call.has(0, list) && call.has(2, element)
        })
    }

    fn setting(&mut self, object: ObjectId, name: sextant_shape::Name) -> Option<EventIndex> {
        self.last_call(|judge, call| call.has(0, object) && judge.attribute_set(call).is_some_and(|set| set.0 == name))
    }
}
