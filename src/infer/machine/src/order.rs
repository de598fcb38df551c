//! Operands whose order the language leaves open.
//!
//! They are evaluated in clang's order, with a note of what each reads and writes. If none touches what another writes,
//! every order gives the same. Otherwise their values are unknown, and so is all that they may change.

use crate::Machine;
use crate::frame::Frame;
use rustc_hash::FxHashMap;
use sextant_context::havoc;
use sextant_context::prelude::*;
use sextant_ir::{BlockId, Body, InstId, Op, Operand};
use sextant_memory::numbers;
use sextant_models::unseen;
use sextant_state::Contact;

const ORDER: &str = "it depends on the order in which the compiler evaluates operands";

/// A group whose first operand has begun.
pub(crate) struct OpenGroup {
    number: u32,
    before: State,
    /// How many objects existed.
    objects: u32,
    /// Where each operand's accesses start in the log.
    starts: Vec<usize>,
}

impl OpenGroup {
    /// The accesses to what was there before the group, each with its operand.
    fn accesses(&self, cx: &Context) -> Vec<(usize, Contact)> {
        let matters = |access: &Contact| {
            access.object.is_none_or(|id| match cx.origin(id) {
                Origin::Constant(_) => false,
                Origin::Foreign(..) | Origin::Global(_) => true,
                _ => id.0 < self.objects && (access.touch != Touch::Stray || self.before.is_exposed(id)),
            })
        };
        let log = cx.footprint.log().iter().enumerate().skip(self.starts[0]).filter(|entry| matters(entry.1));
        log.map(|(at, access)| (self.starts.partition_point(|&start| start <= at), *access)).collect()
    }

    fn has_conflict(&self, cx: &Context) -> bool {
        // Any two arguments may be one object, and R code may change any of the globals.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        enum Place {
            One(ObjectId),
            Arguments,
            Globals,
        }
        let mut earlier: FxHashMap<Place, Vec<(usize, Contact)>> = FxHashMap::default();
        for (operand, access) in self.accesses(cx) {
            let is_definite = matches!(access.touch, Touch::Read | Touch::Write);
            let shared = match access.object.map(|id| cx.origin(id)) {
                None => Some(Place::Globals),
                Some(Origin::Global(global)) if is_definite && cx.writers.changing[global.index()] => {
                    Some(Place::Globals)
                }
                Some(Origin::Foreign(_, Role::Object | Role::Raw))
                    if is_definite
                        && !cx.aliases.are_arguments_distinct()
                        && access.object.is_some_and(|id| cx.is_r_object(id)) =>
                {
                    Some(Place::Arguments)
                }
                _ => None,
            };
            for place in access.object.map(Place::One).into_iter().chain(shared) {
                let others = earlier.entry(place).or_default();
                let is_same =
                    |other: &Contact| place != Place::Globals || other.object.is_none() || access.object.is_none();
                if others.iter().any(|(by, other)| *by != operand && is_same(other) && other.precedes(&access)) {
                    return true;
                }
                if !others.contains(&(operand, access)) {
                    others.push((operand, access));
                }
            }
        }
        false
    }
}

/// The operand from outside a group that an address lies in, unless the group itself finds that.
fn outer_base(body: &Body, group: &[InstId], mut address: Operand) -> Option<Operand> {
    while let Operand::Inst(inst) = address
        && group.binary_search(&inst).is_ok()
    {
        let Op::Offset { base, .. } = body[inst].op else { return None };
        address = base;
    }
    Some(address)
}

impl Machine<'_> {
    /// Handles the marks before an instruction's number, or at the end of a block.
    pub(crate) fn pass_marks(&mut self, frame: &mut Frame, block: BlockId, before: u32) {
        let order = &frame.plan.order;
        for mark in order.marks(block, before) {
            let open = frame.groups.iter().position(|group| group.number == mark.group);
            match (mark.operand, open) {
                (Some(0), _) => {
                    open.into_iter().for_each(|index| _ = frame.groups.remove(index));
                    let (objects, starts) = (self.cx.identities.count(), vec![self.cx.footprint.log().len()]);
                    frame.groups.push(OpenGroup { number: mark.group, before: self.cx.state.clone(), objects, starts });
                }
                (Some(_), Some(index)) => frame.groups[index].starts.push(self.cx.footprint.log().len()),
                (None, Some(index)) => {
                    let group = frame.groups.remove(index);
                    if group.has_conflict(self.cx) {
                        match &order.group(mark.group).onlookers {
                            Some(onlookers) => self.havoc_onlookers(frame, onlookers),
                            None => self.give_up_order(frame, group),
                        }
                    }
                }
                (_, None) => {}
            }
        }
        if frame.groups.is_empty() && !frame.is_in_operand {
            self.cx.footprint.clear();
        }
        self.cx.footprint.switch(frame.is_in_operand || order.is_member(InstId(before)));
    }

    /// An operand has failed, perhaps only because a later one hasn't run yet. If so, gives the instruction to go on from.
    pub(crate) fn survive_order(&mut self, frame: &mut Frame, block: BlockId, failed: InstId) -> Option<u32> {
        let ends = || frame.body.order_marks.iter().filter(|mark| mark.block == block && mark.operand.is_none());
        let (index, end) = frame.groups.iter().enumerate().find_map(|(index, group)| {
            let end = ends().find(|mark| mark.group == group.number && mark.before > failed.0)?.before;
            let is_later = |mark: &sextant_ir::OrderMark| {
                (mark.group, mark.block) == (group.number, block) && mark.operand.is_some() && mark.before > failed.0
            };
            let reads_memory = |(_, access): &(usize, Contact)| {
                access.touch == Touch::Read && access.object.is_some_and(|id| self.is_variable(id))
            };
            (frame.body.order_marks.iter().any(is_later) && group.accesses(self.cx).iter().any(reads_memory))
                .then_some((index, end))
        })?;
        let group = frame.groups.drain(index..).next()?;
        self.give_up_order(frame, group);
        (self.cx.state.path != Cond::FALSE).then_some(end)
    }

    fn is_variable(&self, id: ObjectId) -> bool {
        match self.cx.origin(id) {
            Origin::Global(global) => self.cx.writers.changing[global.index()],
            origin => matches!(origin, Origin::Stack | Origin::Heap { .. }),
        }
    }

    fn give_up_order(&mut self, frame: &mut Frame, group: OpenGroup) {
        let (body, insts) = (frame.body, &frame.plan.order.group(group.number).insts[..]);
        let why = self.cx.why(Cause::NotModelled, ORDER);
        self.cx.state = group.before;
        insts.iter().for_each(|inst| frame.registers[inst.index()] = Value::Nothing);
        let mut outer = Vec::new();
        for operand in insts.iter().flat_map(|&inst| body[inst].op.operands()) {
            let is_inner = operand.inst().is_some_and(|inst| insts.binary_search(&inst).is_ok());
            outer.extend((!is_inner && !outer.contains(&operand)).then_some(operand));
        }
        let outer: Vec<Value> = outer.into_iter().map(|operand| self.register_value(frame, operand)).collect();
        outer.iter().for_each(|value| self.cx.escape(value));
        let strays = insts.iter().fold(Facets::NONE, |all, &inst| all | self.havoc_effect(frame, insts, inst, why));
        outer.iter().for_each(|value| havoc::through(self.cx, value, strays, strays, why));
        havoc::exposed(self.cx, strays, strays.as_seen(), why);
        self.havoc_results(frame, insts);
    }

    /// Operands that only read make no difference to the one that writes, but may see what it has changed.
    fn havoc_onlookers(&mut self, frame: &mut Frame, insts: &[InstId]) {
        for &inst in insts {
            self.cx.escape(&frame.registers[inst.index()]);
            if let (Op::Load { address }, Ty::Ptr) = (&frame.body[inst].op, frame.body[inst].ty) {
                let address = self.register_value(frame, *address);
                self.cx.escape(&address);
            }
        }
        self.havoc_results(frame, insts);
    }

    fn havoc_results(&mut self, frame: &mut Frame, insts: &[InstId]) {
        let (body, why) = (frame.body, self.cx.why(Cause::NotModelled, ORDER));
        let needed = || insts.iter().copied().filter(|&inst| frame.plan.is_needed(inst) && body[inst].ty != Ty::Void);
        let needed: Vec<InstId> = needed().collect();
        for &inst in &needed {
            frame.registers[inst.index()] = self.cx.materialize(Value::unknown(why), body[inst].ty);
        }
        for inst in needed {
            if matches!(body[inst].op, Op::Offset { .. } | Op::Binary { .. } | Op::Cast { .. } | Op::Compare { .. }) {
                frame.registers[inst.index()] = self.evaluate(frame, inst);
            }
        }
    }

    /// Havocs what an instruction may change through pointers from outside its group, and gives what it may change
    /// through others.
    fn havoc_effect(&mut self, frame: &Frame, group: &[InstId], inst: InstId, why: Why) -> Facets {
        let target = |machine: &mut Machine, address: Operand| {
            let base = outer_base(frame.body, group, address)?;
            let value = machine.register_value(frame, base);
            Some(if base == address { value } else { numbers::somewhere_in(machine.cx, &value) })
        };
        match &frame.body[inst].op {
            &Op::Store { address, ty, .. } => {
                let Some(address) = target(self, address) else { return Facets::stored(ty) };
                havoc::through(self.cx, &address, Facets::stored(ty), Facets::NONE, why);
                Facets::NONE
            }
            Op::Call { callee, arguments } => {
                let (code, mut strays, mut values) = (self.cx.code.clone(), Facets::NONE, Vec::new());
                for (index, &argument) in arguments.iter().enumerate() {
                    let value = target(self, argument);
                    if value.is_none() && matches!(argument, Operand::Inst(it) if frame.body[it].ty == Ty::Ptr) {
                        strays |= code.changes_through(*callee, index);
                    }
                    values.push(value.unwrap_or(Value::Nothing));
                }
                let callee = target(self, *callee).unwrap_or(Value::unknown(why));
                unseen::interrupt_call(self.cx, &callee, &values);
                strays
            }
            Op::Other { writes: true, .. } => Facets::CONTENTS,
            _ => Facets::NONE,
        }
    }
}
