//! Changes in place to an argument, or to an object that all of R shares.

use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use sextant_context::references::BY_REFERENCE;
use sextant_ir::{Op as Instruction, Operand};
use sextant_library::{Facets, Operation, RGlobal, layout, r_global};
use sextant_shape::{Cond, Op, Type};
use sextant_state::{Access, Constant, EventKind, ObjectId, Origin, Role, Width};

/// Code that asks these knows that it may be changing what others see.
const SHARING_TESTS: &[Operation] = &[Operation::CountReferences, Operation::IsShared, Operation::IsUnreferenced];
/// These give their argument itself where it needs no conversion.
const CONVERTERS: &[Operation] = &[Operation::Coerce, Operation::WithLength, Operation::LazyDuplicate];

impl Judge<'_> {
    pub fn change_by_store(&mut self, at: EventIndex, access: &Access) {
        let is_header =
            access.offset.and_then(|offset| self.cx.literal(offset)).is_some_and(|offset| offset < layout::DATA);
        if access.writes && !is_header && matches!(access.width, Width::One(_)) {
            self.change(at, access.object, self.events[at].guard, "elements");
        }
    }

    pub fn changes_by_call(&mut self, call: Call) {
        let code = self.code.clone();
        for (position, argument) in call.arguments.iter().enumerate() {
            let facets = call.facts.changes(&code.program[call.function], position);
            let part = match call.facts.operation {
                _ if !call.facts.outputs.contains(position) => continue,
                // Their stores are in the trace, or a user's model says only that there may be some.
                Operation::CopyMemory | Operation::FillMemory | Operation::Described(_) => continue,
                _ if facets.overlaps(Facets::LENGTH) => "length",
                _ if facets.overlaps(Facets::ATTRIBUTES) => "attributes",
                operation if !call.facts.uses_objects || operation == Operation::CopyElements => "elements",
                _ => continue,
            };
            let targets = argument.cases().into_iter().filter(|_| !argument.is_loose());
            targets
                .filter_map(|(guard, leaf)| Some((guard, leaf.object()?)))
                .for_each(|(guard, id)| self.change(call.at, id, guard, part));
        }
    }

    fn change(&mut self, at: EventIndex, object: ObjectId, case: Cond, part: &str) {
        if self.argument_path(object).is_some() {
            self.changed_argument(at, object, case, part);
        } else if let Some(shared) = self.shared_as(object, part) {
            self.changed_constant(at, object, case, part, shared);
        }
    }

    /// How sure it is that a case of what is changed occurs.
    fn occurrence(&mut self, at: EventIndex, case: Cond) -> Option<(Cond, Reach)> {
        self.go_to(at);
        let path = self.events[at].path;
        self.is_chosen(case, path).then(|| self.example_of_case(path, case, &[]))??;
        Some((self.cx.restrict(case, path), self.reach(at, &[])))
    }

    fn changed_argument(&mut self, at: EventIndex, object: ObjectId, case: Cond, part: &str) -> Option<()> {
        if !self.entry.interface.returns_object()
            || self.is_reported(Fault::MutatedArgument, object)
            || self.call_with(self.last(), SHARING_TESTS, object).is_some()
        {
            return None;
        }
        let (deciding, reach) = self.occurrence(at, case)?;
        // Environments and their kin are meant to be changed in place.
        let is_exempt = self.cx.object_has_type(object, &[BY_REFERENCE, &[Type::Null]].concat());
        if self.cx.certain(is_exempt) || self.reads_flags(object) {
            return None;
        }
        let (conversion, name) = (self.call_with(at, CONVERTERS, object), self.name(object));
        let shallow = self.shallow_copy(at, object);
        // With `flag ? x : duplicate(x)`, it is the caller who asks for it.
        let is_asked =
            self.tested(deciding).iter().any(|&term| matches!(self.op(term), Some(Op::LogicalAt | Op::IntegerAt)));
        let is_meant_as_copy = conversion.is_some() || shallow.is_some();
        let is_slip = is_meant_as_copy && !is_asked && (shallow.is_some() || self.returned.contains(&object));
        let certainty = reach.allows(Certainty::expected_if(is_slip))?;
        let message = format!(
            "the {part} of the argument {name} {} changed in place",
            if part == "length" { "is" } else { "are" }
        );
        let draft = Draft::new(Fault::MutatedArgument, certainty, self.site(at), message)
            .about(object)
            .label("the caller sees this change");
        let draft = draft.related(
            conversion.and_then(|call| self.place_at(call)),
            format!("this gives {name} itself if it needs no conversion"),
        );
        let draft = draft
            .related(shallow.and_then(|call| self.place_at(call)), "this copy shares its elements with the original");
        let when = self.when(at, deciding, Reach::Doubtful);
        let place = self.skipped_loop(at).and_then(|edge| self.place_at(edge));
        self.report(Draft { when, place, ..draft });
        None
    }

    /// If a store stands for a loop of doubles that isn't evaluated: the edge that leaves that loop.
    fn skipped_loop(&self, at: EventIndex) -> Option<EventIndex> {
        let is_store = matches!(self.op_at(self.site(at)), Some(Instruction::Store { .. }));
        let is_edge =
            |at: EventIndex| self.events.get(at).is_some_and(|event| matches!(event.kind, EventKind::Edge { .. }));
        (!is_store && is_edge(at.checked_sub(1)?)).then(|| (at..self.last()).find(|&later| is_edge(later)))?
    }

    /// Inlined, a test for sharing reads the object's header.
    fn reads_flags(&self, object: ObjectId) -> bool {
        let is_header =
            |access: &Access| access.object == object && access.offset == Some(self.cx.zero) && !access.writes;
        let is_shifted = |site| {
            match (self.code.body(self.site(site).function), self.site(site).inst) {
            (Some(body), Some(load)) => body.insts.iter().any(|inst| matches!(inst.op, Instruction::Binary { left: Operand::Inst(left), right: Operand::Int(bits), .. } if left == load && (bits == 32 || bits >> 32 != 0))),
            _ => false,
        }
        };
        (0..self.last())
            .any(|at| matches!(&self.events[at].kind, EventKind::Access(access) if is_header(access)) && is_shifted(at))
    }

    fn shallow_copy(&self, at: EventIndex, part: ObjectId) -> Option<EventIndex> {
        let path = self.argument_path(part).filter(|&path| !self.is_param(path))?;
        self.call_with(
            at,
            &[Operation::Duplicate { is_deep: false }],
            self.cx.identities.find(Origin::Foreign(self.child(path), Role::Object))?,
        )
    }

    /// The last call before a moment of one of some operations, on an object.
    pub fn call_with(&self, at: EventIndex, operations: &[Operation], object: ObjectId) -> Option<EventIndex> {
        self.events[..at].iter().rposition(|event| match &event.kind {
            EventKind::Call { function, arguments, .. } => {
                arguments.first().is_some_and(|first| first.leaves().any(|leaf| leaf.object() == Some(object)))
                    && operations.contains(&self.code.library.operation(*function))
            }
            _ => false,
        })
    }

    /// Why everyone shares an object, if they do.
    fn shared_as(&self, object: ObjectId, part: &str) -> Option<(&'static str, Certainty)> {
        let identity = self.cx.identity(object);
        let is_kept = object.0 < self.own_objects.start && identity.origin == Origin::Made;
        match identity.origin {
            Origin::Constant(Constant::String(_)) | Origin::Foreign(_, Role::String) if part == "elements" => {
                Some(("R keeps one copy of each string", Certainty::Always))
            }
            Origin::Constant(Constant::Special(name))
                if !matches!(r_global(name.as_str()), Some(RGlobal::Object(Type::Environment | Type::Char))) =>
            {
                Some(("all of R shares it", Certainty::Always))
            }
            Origin::Made if is_kept => {
                self.returned.contains(&object).then_some(("every call returns this same object", Certainty::Expected))
            }
            Origin::Made => (self.operation_at(identity.site) == Operation::Scalar(Type::Logical))
                .then_some(("`ScalarLogical()` gives R's own `TRUE`, `FALSE` or `NA`", Certainty::Always)),
            _ => None,
        }
    }

    fn changed_constant(
        &mut self,
        at: EventIndex,
        object: ObjectId,
        case: Cond,
        part: &str,
        (reason, certainty): (&str, Certainty),
    ) -> Option<()> {
        let (deciding, reach) = self.occurrence(at, case)?;
        let is_plain = deciding == Cond::TRUE && self.is_local(object, at);
        let certainty = if deciding == Cond::TRUE { certainty } else { Certainty::Expected };
        let certainty = if is_plain { certainty } else { reach.allows(certainty)? };
        let message = format!(
            "the {part} of {} {} changed, but {reason}",
            self.name(object),
            if part == "length" { "is" } else { "are" }
        );
        self.report(
            Draft::new(Fault::MutatedConstant, certainty, self.site(at), message)
                .about(object)
                .label("a shared object"),
        );
        None
    }
}
