//! Operands whose order the language leaves open.
//!
//! They are evaluated in clang's order, with a note of what each reads and writes. If none touches what another writes,
//! every order gives the same. Otherwise their values are unknown, and so is all that they may change.

use super::Machine;
use super::accesses::{Access, Touch};
use super::frame::Frame;
use crate::domain::{Facets, ObjectId, Origin, Role, State, Value, Why};
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, Body, InstId, Op, Operand, Ty};
use sextant_shape::{Cause, Cond};

const ORDER: &str = "it depends on the order in which the compiler evaluates operands";

/// A group whose first operand has begun.
pub(super) struct OpenGroup {
    number: u32,
    before: State,
    /// How many objects existed.
    objects: u32,
    /// Where each operand's accesses start in the log.
    starts: Vec<usize>,
}

impl OpenGroup {
    /// The accesses to what was there before the group, each with its operand.
    fn accesses(&self, machine: &Machine) -> Vec<(usize, Access)> {
        let matters = |access: &Access| {
            access.object.is_none_or(|id| match machine.identity(id).origin {
                Origin::Constant(_) => false,
                Origin::Foreign(..) | Origin::Global(_) => true,
                _ => id.0 < self.objects && (access.touch != Touch::Stray || self.before.is_exposed(id)),
            })
        };
        let log = machine.accesses.log.iter().enumerate().skip(self.starts[0]).filter(|entry| matters(entry.1));
        log.map(|(at, access)| (self.starts.partition_point(|&start| start <= at), *access)).collect()
    }

    fn has_conflict(&self, machine: &Machine) -> bool {
        // Any two arguments may be one object, and R code may change any of the globals.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        enum Place {
            One(ObjectId),
            Arguments,
            Globals,
        }
        let mut earlier: FxHashMap<Place, Vec<(usize, Access)>> = FxHashMap::default();
        for (operand, access) in self.accesses(machine) {
            let is_definite = matches!(access.touch, Touch::Read | Touch::Write);
            let shared = match access.object.map(|id| machine.identity(id).origin) {
                None => Some(Place::Globals),
                Some(Origin::Global(global)) if is_definite && machine.writers.changing[global.index()] => {
                    Some(Place::Globals)
                }
                Some(Origin::Foreign(_, Role::Object | Role::Raw))
                    if is_definite
                        && !machine.has_distinct_arguments
                        && access.object.is_some_and(|id| machine.is_r_object(id)) =>
                {
                    Some(Place::Arguments)
                }
                _ => None,
            };
            for place in access.object.map(Place::One).into_iter().chain(shared) {
                let others = earlier.entry(place).or_default();
                let is_same =
                    |other: &Access| place != Place::Globals || other.object.is_none() || access.object.is_none();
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

impl Machine {
    /// Handles the marks before an instruction's number, or at the end of a block.
    pub(super) fn pass_marks(&mut self, frame: &mut Frame, block: BlockId, before: u32) {
        let order = &frame.plan.order;
        for mark in order.marks(block, before) {
            let open = frame.groups.iter().position(|group| group.number == mark.group);
            match (mark.operand, open) {
                (Some(0), _) => {
                    open.into_iter().for_each(|index| _ = frame.groups.remove(index));
                    let (objects, starts) = (self.identities.len() as u32, vec![self.accesses.log.len()]);
                    frame.groups.push(OpenGroup { number: mark.group, before: self.state.clone(), objects, starts });
                }
                (Some(_), Some(index)) => frame.groups[index].starts.push(self.accesses.log.len()),
                (None, Some(index)) => {
                    let group = frame.groups.remove(index);
                    if group.has_conflict(self) {
                        match &order.group(mark.group).onlookers {
                            Some(onlookers) => self.forget_onlookers(frame, onlookers),
                            None => self.give_up_order(frame, group),
                        }
                    }
                }
                (_, None) => {}
            }
        }
        if frame.groups.is_empty() && !frame.is_in_operand {
            self.accesses.log.clear();
        }
        self.accesses.is_on = frame.is_in_operand || order.is_member(InstId(before));
    }

    /// An operand has failed, perhaps only because a later one hasn't run yet. If so, gives the instruction to go on from.
    pub(super) fn survive_order(&mut self, frame: &mut Frame, block: BlockId, failed: InstId) -> Option<u32> {
        let ends = || frame.body.order_marks.iter().filter(|mark| mark.block == block && mark.operand.is_none());
        let (index, end) = frame.groups.iter().enumerate().find_map(|(index, group)| {
            let end = ends().find(|mark| mark.group == group.number && mark.before > failed.0)?.before;
            let is_later = |mark: &sextant_ir::OrderMark| {
                (mark.group, mark.block) == (group.number, block) && mark.operand.is_some() && mark.before > failed.0
            };
            let reads_memory = |(_, access): &(usize, Access)| {
                access.touch == Touch::Read && access.object.is_some_and(|id| self.is_variable(id))
            };
            (frame.body.order_marks.iter().any(is_later) && group.accesses(self).iter().any(reads_memory))
                .then_some((index, end))
        })?;
        let group = frame.groups.drain(index..).next()?;
        self.give_up_order(frame, group);
        (self.state.path != Cond::FALSE).then_some(end)
    }

    fn is_variable(&self, id: ObjectId) -> bool {
        match self.identity(id).origin {
            Origin::Global(global) => self.writers.changing[global.index()],
            origin => matches!(origin, Origin::Stack | Origin::Heap { .. }),
        }
    }

    fn give_up_order(&mut self, frame: &mut Frame, group: OpenGroup) {
        let (body, insts) = (frame.body, &frame.plan.order.group(group.number).insts[..]);
        let why = self.why(Cause::NotModelled, ORDER);
        self.state = group.before;
        insts.iter().for_each(|inst| frame.registers[inst.index()] = Value::Nothing);
        let mut outer = Vec::new();
        for &inst in insts {
            body[inst].op.for_each_operand(|operand| {
                let is_inner = matches!(operand, Operand::Inst(inst) if insts.binary_search(&inst).is_ok());
                outer.extend((!is_inner && !outer.contains(&operand)).then_some(operand));
            });
        }
        let outer: Vec<Value> = outer.into_iter().map(|operand| self.register_value(frame, operand)).collect();
        outer.iter().for_each(|value| self.escape(value));
        let strays = insts.iter().fold(Facets::NONE, |all, &inst| all | self.forget_effect(frame, insts, inst, why));
        outer.iter().for_each(|value| self.forget_through(value, strays, strays, why));
        self.forget_exposed(strays, strays.as_seen(), why);
        self.forget_results(frame, insts);
    }

    /// Operands that only read make no difference to the one that writes, but may see what it has changed.
    fn forget_onlookers(&mut self, frame: &mut Frame, insts: &[InstId]) {
        for &inst in insts {
            self.escape(&frame.registers[inst.index()]);
            if let (Op::Load { address }, Ty::Ptr) = (&frame.body[inst].op, frame.body[inst].ty) {
                let address = self.register_value(frame, *address);
                self.escape(&address);
            }
        }
        self.forget_results(frame, insts);
    }

    fn forget_results(&mut self, frame: &mut Frame, insts: &[InstId]) {
        let (body, why) = (frame.body, self.why(Cause::NotModelled, ORDER));
        let needed = || insts.iter().copied().filter(|&inst| frame.plan.is_needed(inst) && body[inst].ty != Ty::Void);
        let needed: Vec<InstId> = needed().collect();
        for &inst in &needed {
            frame.registers[inst.index()] = self.settle(Value::unknown(why), body[inst].ty);
        }
        for inst in needed {
            if matches!(body[inst].op, Op::Offset { .. } | Op::Binary { .. } | Op::Cast { .. } | Op::Compare { .. }) {
                frame.registers[inst.index()] = self.evaluate(frame, inst);
            }
        }
    }

    /// Forgets what an instruction may change through pointers from outside its group, and gives what it may change
    /// through others.
    fn forget_effect(&mut self, frame: &Frame, group: &[InstId], inst: InstId, why: Why) -> Facets {
        let target = |machine: &mut Machine, address: Operand| {
            let base = outer_base(frame.body, group, address)?;
            let value = machine.register_value(frame, base);
            Some(if base == address { value } else { machine.somewhere_in(&value) })
        };
        match &frame.body[inst].op {
            &Op::Store { address, ty, .. } => {
                let Some(address) = target(self, address) else { return Facets::stored(ty) };
                self.forget_through(&address, Facets::stored(ty), Facets::NONE, why);
                Facets::NONE
            }
            Op::Call { callee, arguments } => {
                let (code, mut strays, mut values) = (self.code.clone(), Facets::NONE, Vec::new());
                for (index, &argument) in arguments.iter().enumerate() {
                    let value = target(self, argument);
                    if value.is_none() && matches!(argument, Operand::Inst(it) if frame.body[it].ty == Ty::Ptr) {
                        strays = strays | code.changes_through(*callee, index);
                    }
                    values.push(value.unwrap_or(Value::Nothing));
                }
                let callee = target(self, *callee).unwrap_or(Value::unknown(why));
                self.interrupt_call(&callee, &values);
                strays
            }
            Op::Other { writes: true, .. } => Facets::CONTENTS,
            _ => Facets::NONE,
        }
    }
}
