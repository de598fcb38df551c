//! The addresses in external pointers, and the first cell of a `.External` call.

use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use sextant_ir::{Op as Instruction, Operand};
use sextant_library::Operation::{self, AsScalar, Coerce, Follow, HasPlainType, HasType};
use sextant_library::{Facts, Interface, Link, names};
use sextant_memory::numbers;
use sextant_shape::{Cond, Op, Term, Type};
use sextant_state::{Access, EventKind, ObjectId, Origin, Role, Value};

/// Whether it takes the routine's name or address for numbers.
fn reads_numbers(operation: Operation) -> bool {
    match operation {
        Operation::Data([first, ..]) => *first != Type::Character && Type::ATOMIC.contains(first),
        operation => matches!(operation, AsScalar(_) | Coerce | HasType([Type::Double]) | HasPlainType(_)),
    }
}

impl Judge<'_> {
    pub fn untested_address(&mut self, at: EventIndex, access: &Access) -> Option<()> {
        let Origin::Foreign(_, Role::Raw) = self.cx.origin(access.object) else { return None };
        let given = self.trace.handles.given().iter().find(|given| given.addresses.contains(&access.object))?.clone();
        let is_tested = given.addresses.iter().any(|&address| self.is_compared_before(address, at));
        let handle = self.cx.identities.find(Origin::Foreign(given.path, Role::Object))?;
        if is_tested || given.filled.is_some() || self.is_reported(Fault::UntestedAddress, handle) {
            return None;
        }
        let length = self.cx.apply(Op::Length, &[given.path]);
        let certainty = self.reach(at, &[length]).allows(Certainty::Expected)?;
        let message = format!("the address in {} is used without a test for the null pointer", self.name(handle));
        let draft = Draft::new(Fault::UntestedAddress, certainty, self.site(at), message).about(handle);
        self.report(draft.related(self.place(self.cx.identity(access.object).site), "the address is taken here"));
        None
    }

    fn is_compared_before(&mut self, address: ObjectId, at: EventIndex) -> bool {
        self.cx.state.path = Cond::TRUE;
        let (zero, pointer) = (self.cx.int(0), self.cx.reference(address));
        let is_null = numbers::equal(self.cx, &pointer, &zero);
        let choice: Vec<Term> = self.tested(is_null).to_vec();
        self.first_test(at, |_, _, term| choice.contains(&term)).is_some()
    }

    pub fn external_first_cell(&mut self, call: Call) -> Option<()> {
        if !self.entry.interface.takes_list() || !reads_numbers(call.facts.operation) {
            return None;
        }
        self.go_to(call.at);
        for (_, object) in self.objects(call.arguments.first()?) {
            let Some((taken, &Facts { operation: Follow(0, Link::Head), .. }, [cell])) = self.making(object) else {
                continue;
            };
            let (cell, site) = (cell.clone(), self.site(taken));
            let start = if self.is_first_cell(&cell) {
                Some(None)
            } else {
                self.walk_from_first_cell(taken, call.at).map(Some)
            };
            let (Some(start), Some(certainty)) = (start, self.control(call.at).allows(Certainty::Always)) else {
                continue;
            };
            let message = format!(
                "`{}()` reads the first cell of the arguments, which holds the routine itself",
                names::spoken_name(call.name)
            );
            let draft = Draft::new(Fault::ExternalFirstCell, certainty, call.site, message)
                .related(self.place(site), "the cell is read here");
            let draft = draft.related(start.and_then(|start| self.place_at(start)), "this loop starts at that cell");
            if !self.has(Fault::ExternalFirstCell) {
                self.report(draft);
            }
        }
        None
    }

    fn is_first_cell(&self, value: &Value) -> bool {
        let origin = |id| self.cx.origin(id);
        matches!(value, Value::One(leaf) if leaf.object().map(origin).is_some_and(|origin| matches!(origin, Origin::Foreign(path, _) if self.op(path) == Some(Op::Cell(0)))))
    }

    /// If the cell that a call of `CAR` reads is that of a loop that starts at the first: the loop's test.
    fn walk_from_first_cell(&mut self, taken: EventIndex, used: EventIndex) -> Option<EventIndex> {
        let (site, code) = (self.site(taken), self.code.clone());
        let body = code.body(site.function)?;
        let Instruction::Call { arguments, .. } = &body[site.inst?].op else { return None };
        let Operand::Inst(phi) = *arguments.first()? else { return None };
        let Instruction::Phi(incoming) = &body[phi].op else { return None };
        let first = incoming
            .iter()
            .find_map(|entry| if let Operand::Param(position) = entry.1 { Some(position) } else { None })?;
        let is_all = match site.context {
            0 => first == if self.entry.interface == Interface::External { 0 } else { 2 },
            _ => {
                let caller = self.stack(site)[1];
                self.events[..taken].iter().rfind(|event| event.site == caller).is_some_and(|event| matches!(&event.kind, EventKind::Call { arguments, .. } if arguments.get(first as usize).is_some_and(|cell| self.is_first_cell(cell))))
            }
        };
        let (count, start) = self.cycles.iter().map(|(&count, cycle)| (count, cycle.start)).find(|&(_, start)| {
            let event = &self.events[start];
            event.site.context == site.context
                && matches!(event.kind, EventKind::LoopStart { header, .. } if body[header].insts.contains(&phi.0))
        })?;
        let (path, is_first) = (self.path(used), self.cx.algebra.is(count, 0));
        let test = (start..taken).find(|&at| matches!(self.events[at].kind, EventKind::Edge { .. }));
        (is_all && self.cx.intersects(path, is_first)).then_some(test.unwrap_or(taken))
    }
}
