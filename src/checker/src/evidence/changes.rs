//! Changes in place to an object, by a store or by a call.

use super::{EventIndex, LibraryCall, Reachability, RunView, examples, inputs, reach};
use sextant_library::{Facets, Operation, layout};
use sextant_shape::Cond;
use sextant_state::{Access, Leaf, ObjectId, Width};

#[derive(Clone, Copy)]
pub struct InPlaceChange {
    pub at: EventIndex,
    pub object: ObjectId,
    /// Where it is this object that is changed.
    case: Cond,
    /// `LENGTH`, `ATTRIBUTES` or `CONTENTS`.
    pub facet: Facets,
}

pub fn by_store(run: &RunView, at: EventIndex, access: &Access) -> Option<InPlaceChange> {
    let is_header = run.cx.constant_offset(access.offset).is_some_and(|offset| offset < layout::DATA);
    let (object, case, is_store) =
        (access.object, run.events[at].guard, access.writes && matches!(access.width, Width::One(_)));
    (is_store && !is_header).then_some(InPlaceChange { at, object, case, facet: Facets::CONTENTS })
}

pub fn by_call(LibraryCall { at, function, facts, arguments, .. }: LibraryCall) -> Vec<InPlaceChange> {
    let mut changes = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        let facets = facts.changes(function, position);
        let facet = match facts.operation {
            _ if !facts.outputs.contains(position) || argument.is_loose() => continue,
            // Their stores are in the trace, or a user's model says only that there may be some.
            Operation::CopyMemory | Operation::FillMemory | Operation::Described(_) => continue,
            _ if facets.overlaps(Facets::LENGTH) => Facets::LENGTH,
            _ if facets.overlaps(Facets::ATTRIBUTES) => Facets::ATTRIBUTES,
            operation if !facts.uses_objects || operation == Operation::CopyElements => Facets::CONTENTS,
            _ => continue,
        };
        let change = |(case, leaf): (Cond, Leaf)| Some(InPlaceChange { at, object: leaf.object()?, case, facet });
        changes.extend(argument.cases().into_iter().filter_map(change));
    }
    changes
}

impl InPlaceChange {
    /// If some input brings it about: what decides that, and how surely the place is reached.
    pub fn occurrence(self, run: &mut RunView) -> Option<(Cond, Reachability)> {
        run.look_at(self.at);
        let path = run.events[self.at].path;
        inputs::is_chosen(run, self.case, path).then(|| examples::of_case(run, path, self.case, &[]))??;
        Some((run.cx.restrict(self.case, path), reach::of(run, self.at, &[])))
    }

    /// "the elements of `x` are changed"
    pub fn described(self, name: &str) -> String {
        match self.facet {
            Facets::LENGTH => format!("the length of {name} is changed"),
            Facets::ATTRIBUTES => format!("the attributes of {name} are changed"),
            _ => format!("the elements of {name} are changed"),
        }
    }
}
