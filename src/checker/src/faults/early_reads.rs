//! Elements of new vectors, and variables in memory, that are read before anything is written to them.

use crate::faults::judge::{Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use crate::faults::writes::Write;
use sextant_ir::{Op as Instruction, Ty};
use sextant_library::layout;
use sextant_models::objects;
use sextant_shape::{Cond, Range, Term};
use sextant_state::{Access, EventKind, ObjectId, Origin, Width};

impl Judge<'_> {
    pub fn unwritten_read(&mut self, at: EventIndex, access: &Access) -> Option<()> {
        let (Width::One(ty), false, object) = (access.width, access.writes, access.object) else { return None };
        let identity = self.cx.identity(object).clone();
        let Some(&Instruction::Load { .. } | &Instruction::Call { .. }) = self.op_at(self.site(at)) else {
            return None;
        };
        let is_variable = identity.origin == Origin::Stack
            && self.own_objects.contains(&object.0)
            && matches!(self.op_at(identity.site), Some(Instruction::Alloca));
        let is_element = matches!(ty, Ty::Int(32) | Ty::Float(8)) && self.is_raw(object);
        if !(is_variable || is_element)
            || !self.memo.first_reads.insert((object, access.offset.filter(|_| is_variable)))
        {
            return None;
        }
        if is_variable {
            self.unwritten_variable(at, object, access.offset?, ty)
        } else {
            self.unwritten_element(at, access)
        }
    }

    fn unwritten_variable(&mut self, at: EventIndex, object: ObjectId, offset: Term, ty: Ty) -> Option<()> {
        let (start, made) = (self.cx.literal(offset)?, self.cx.identity(object).site);
        let variable =
            self.code.body(made.function)?.variables.iter().find(|variable| Some(variable.value) == made.inst)?.clone();
        // Structs are copied with their padding and their unused fields.
        let is_plain = variable.source_type.as_ref().is_some_and(|ty| {
            ty.resolved.ends_with('*')
                || !["struct", "union", "class", "::", "<"].iter().any(|word| ty.resolved.contains(word))
        });
        if !is_plain || !self.is_users(made) || !matches!(self.op_at(self.site(at)), Some(Instruction::Load { .. })) {
            return None;
        }
        let until = self.loops_around(at, object).first().map_or(at, |count| self.cycles[count].end);
        let mut writes = self.writes(object, until)?;
        let terms = &self.cx.algebra.terms;
        writes.retain(|write| {
            match (write.offset.and_then(|offset| terms.constant(offset)), terms.constant(write.bytes)) {
                (Some(from), Some(bytes)) => from < start + i64::from(ty.bytes()) && start < from + bytes,
                _ => true,
            }
        });
        let written = self.where_written(&writes);
        let missing = self.cx.not(written);
        let gap = self.gap(at, missing)?;
        let verb = gap.verb();
        let draft = self.gap_draft(
            at,
            Fault::UnassignedVariable,
            gap,
            format!("`{}` {verb} read before it is assigned", variable.name),
        );
        self.report(draft.related(variable.place, format!("`{}` is declared here", variable.name)));
        None
    }

    /// As in `counts[i]++`, where nothing has cleared the counts.
    fn unwritten_element(&mut self, at: EventIndex, access: &Access) -> Option<()> {
        let (object, start) = (access.object, if access.state.is_some() { layout::DATA } else { 0 });
        if access.offset.and_then(|offset| self.cx.literal(offset)).is_some_and(|offset| offset < start) {
            return None;
        }
        // Of several vectors, the one with nothing in it is the one that is empty.
        self.cx.implies(self.events[at].path, self.events[at].guard).then_some(())?;
        let until = self.loops_around(at, object).first().map_or(at, |count| self.cycles[count].end);
        let writes = self.writes(object, until)?;
        // Within the loop, only an element that was just read is written.
        let follows_read = |write: &Write| {
            let read =
                self.events[..write.at].iter().rev().take_while(|event| !matches!(event.kind, EventKind::Block(_)));
            write.at > at && read.into_iter().any(|event| matches!(&event.kind, EventKind::Access(read) if !read.writes && read.object == object && read.offset == write.offset))
        };
        let others: Vec<Write> = writes.iter().copied().filter(|write| !follows_read(write)).collect();
        let (path, written) = (self.path(at), self.where_written(&others));
        let missing = self.cx.not(written);
        if !self.cx.implies(path, missing) || self.example_of_case(path, Cond::TRUE, &[]).is_none() {
            return None;
        }
        self.go_to(at);
        let is_empty = objects::has_length(self.cx, &self.cx.reference(object), Range::point(0));
        (access.state.is_none() || !self.cx.certain(is_empty)).then_some(())?;
        let certainty = if self.control(at) == Reach::Blind { Certainty::Assumed } else { Certainty::Always };
        let message = format!("an element of {} is read before any is written", self.name(object));
        self.report(
            Draft::new(Fault::UninitialisedResult, certainty, self.site(at), message)
                .about(object)
                .label("whatever the memory held"),
        );
        None
    }
}
