//! Follows one object through a function.

use super::calls::Calls;
use super::operands;
use super::record::{Entry, Exit, Misuse, Record};
use super::summary::Need;
use crate::flow::{Base, Bond, Case, Cell, Code, Domain, Guard, Holder, Holders, Known, Passage, Slot, Value};
use itertools::Itertools;
use sextant_ir::{BlockId, InstId, Op, Operand};
use sextant_library::{Operation, Risk};
use smallvec::SmallVec;

/// One that is preserved more often than this is taken to be so for good.
const MAX_PRESERVED: i8 = 3;

pub struct Trail<'a> {
    calls: &'a Calls<'a>,
    code: &'a Code<'a>,
    /// It is an argument, whose caller still has it when no variable here has.
    is_given: bool,
    reordered: Vec<(InstId, InstId)>,
    pub exits: Vec<Exit>,
    /// On some path another object takes it in.
    pub is_kept: bool,
    /// A store of it to lasting memory, before an object took it in that may not last.
    pub lent_out: Option<InstId>,
    /// Something that was made for it has been put into it.
    pub has_own_parts: bool,
    /// An `UNPROTECT_PTR` of it that comes after this other call has taken it off the stack.
    pub stray: Option<(InstId, InstId)>,
    pub gravest: Option<Misuse>,
}

impl<'a> Trail<'a> {
    pub fn new(calls: &'a Calls<'a>, maker: Option<InstId>) -> Self {
        let reordered = maker.map(|maker| operands::earlier_collectors(calls, maker)).unwrap_or_default();
        Self {
            calls,
            code: calls.code,
            is_given: maker.is_none(),
            reordered,
            exits: Vec::new(),
            is_kept: false,
            lent_out: None,
            has_own_parts: false,
            stray: None,
            gravest: None,
        }
    }

    fn note(&mut self, misuse: Misuse) {
        match &mut self.gravest {
            // What is as good as safe matters only for rchk's sake, and that follows no data.
            _ if misuse.risk != Risk::Real && misuse.bond != Bond::Itself => {}
            Some(known) if known.risk == misuse.risk => known.guard.join(&misuse.guard),
            Some(known) if known.risk == Risk::Real || misuse.risk != Risk::Real => {}
            _ => self.gravest = Some(misuse),
        }
    }

    fn misuse(&self, case: &Case<Record>, risk: Risk, collector: InstId, user: Option<InstId>, bond: Bond) -> Misuse {
        let guard = Guard::of(self.code, &case.known, None);
        let value = case.state.holders.iter().find_map(|holder| match holder {
            (Holder::Value(value), Bond::Itself) => Some(value),
            _ => None,
        });
        Misuse {
            value,
            risk,
            collector,
            exposer: case.state.exposer.0,
            user,
            exit: case.exit,
            within: None,
            bond,
            guard,
        }
    }

    fn use_as(&mut self, bond: Option<Bond>, user: Option<InstId>, case: &Case<Record>) {
        let bond = bond.filter(|&bond| bond != Bond::Token && case.state.collected != Risk::Never);
        if let Some((bond, collector)) = bond.zip(case.state.collector.0) {
            self.note(self.misuse(case, case.state.collected, collector, user, bond));
        }
    }

    /// Always false, as nothing more can happen to it.
    fn keep(&mut self) -> bool {
        self.is_kept = true;
        false
    }

    fn access(&mut self, step: InstId, address: Operand, case: &mut Case<Record>) -> bool {
        let code = self.code;
        self.use_as(case.state.holders.bond(code, address), Some(step), case);
        case.state.holders.follow(code, step).is_none_or(|cell| self.store(step, address, cell, case))
    }

    fn store(&mut self, step: InstId, address: Operand, cell: Cell, case: &mut Case<Record>) -> bool {
        let (code, bond) = (self.code, case.state.holders.get(Holder::Cell(cell)));
        let data = code.source(code.body.base_of(code.source(address))).inst();
        let is_element = data.is_some_and(|data| matches!(code.operation(data), Operation::Data(_)));
        // An object that is stored into its own data is protected through that.
        let is_in_itself = case.state.holders.bond(code, address).is_some();
        if is_element || is_in_itself || self.calls.is_lent(cell) {
            self.use_as(bond.filter(|_| is_element), Some(step), case);
            case.state.holders.set(Holder::Cell(cell), None);
            return bond != Some(Bond::Itself) || self.keep();
        }
        if matches!(code.values.base(cell), Base::Global(_) | Base::Other) && bond == Some(Bond::Itself) {
            case.state.store.0 = Some(step);
        }
        true
    }

    /// A call of one of R's own functions for protection, or `None`.
    fn protect(&mut self, call: InstId, case: &mut Case<Record>) -> Option<bool> {
        let (code, arguments) = (self.code, self.code.arguments(call));
        let bond_at = |position: usize| case.state.holders.bond(code, *arguments.get(position)?);
        let (operation, first) = (code.operation(call), bond_at(0));
        let bond = match operation {
            Operation::Protect | Operation::ProtectWithIndex | Operation::Reprotect | Operation::UnprotectObject => {
                first
            }
            Operation::Preserve(position) => bond_at(position),
            Operation::Release => (0..arguments.len()).find_map(bond_at),
            _ => return None,
        };
        if !matches!(operation, Operation::Release | Operation::UnprotectObject) {
            self.use_as(bond, Some(call), case);
        }
        let (record, is_itself) = (&mut case.state, bond == Some(Bond::Itself));
        if bond == Some(Bond::Part) {
            record.forget_parts();
        }
        let entry = |index| self.calls.entry_after(call, Entry { above: Some(0), index, depth: None });
        match operation {
            Operation::Protect | Operation::ProtectWithIndex => {
                self.shift(call, record);
                is_itself.then(|| record.push(entry(arguments.get(1).map(|&index| code.values.cell(index)))));
            }
            Operation::Reprotect => return Some(self.reprotect(call, is_itself, record)),
            Operation::UnprotectObject => self.unprotect_object(call, is_itself, record),
            Operation::Preserve(_) if is_itself => {
                record.preserved += 1;
                record.holders.set(Holder::Value(Value::Inst(call)), Some(Bond::Token));
                return Some(record.preserved <= MAX_PRESERVED || self.keep());
            }
            Operation::Preserve(_) => record.expose_to(self.calls.collects(call), call),
            _ if is_itself || bond == Some(Bond::Token) => record.release(call, 1),
            _ => {}
        }
        Some(true)
    }

    fn unprotect_object(&mut self, call: InstId, is_itself: bool, record: &mut Record) {
        if is_itself {
            self.stray =
                self.stray.or(record.exposer.0.filter(|_| record.entries.is_empty()).map(|earlier| (call, earlier)));
            return record.remove_entries(call, |_| true);
        }
        let code = self.code;
        let object = |call: InstId| code.values.root(*code.arguments(call).first()?);
        let pushes = code.calls().filter(|&it| code.operation(it) == Operation::Protect && object(it) == object(call));
        let taken = pushes.exactly_one().ok().and_then(|push| self.calls.shifts.get(&push)?.depth);
        for entry in &mut record.entries {
            (entry.depth, entry.above) = match taken.zip(entry.depth) {
                Some((taken, own)) if taken <= own => (Some(own - 1), entry.above),
                Some((_, own)) => (Some(own), entry.above.map(|above| above - 1)),
                None => (None, None),
            };
        }
    }

    fn reprotect(&mut self, call: InstId, is_itself: bool, record: &mut Record) -> bool {
        let code = self.code;
        let index = code.arguments(call).get(1).and_then(|&index| match *code.body.definition(code.source(index))? {
            Op::Load { address } => Some(code.values.cell(address)),
            _ => None,
        });
        match index.and_then(|index| self.indexer(index)) {
            Some(indexer) if is_itself => {
                let depth = self.calls.shifts.get(&indexer).and_then(|shift| shift.depth);
                record.push(Entry { depth, above: None, index });
            }
            Some(_) => record.remove_entries(call, |entry| entry.index == index),
            // The index is a caller's.
            None => return !is_itself || self.keep(),
        }
        true
    }

    /// A part that was made for the object, and is protected once that no longer is, goes on as an object of its own.
    fn part_by_itself(&self, call: InstId, case: &Case<Record>) -> Option<Case<Record>> {
        let is_loose =
            self.has_own_parts && !case.state.is_protected() && self.code.operation(call) == Operation::Protect;
        let part = Holder::Value(self.code.values.root(*self.code.arguments(call).first().filter(|_| is_loose)?)?.0);
        (case.state.holders.get(part)? == Bond::Part).then_some(())?;
        let mut state = Record::new(Holders::of([(part, Bond::Itself)]));
        state.push(self.calls.entry_after(call, Entry { above: Some(0), ..Entry::default() }));
        Some(Case { state, ..case.clone() })
    }

    /// The call that sets an index for `REPROTECT`.
    fn indexer(&self, index: Cell) -> Option<InstId> {
        let code = self.code;
        let sets = |call: &InstId| code.arguments(*call).get(1).is_some_and(|&it| code.values.cell(it) == index);
        code.calls().filter(|&call| code.operation(call) == Operation::ProtectWithIndex).find(sets)
    }

    fn shift(&self, call: InstId, record: &mut Record) {
        self.calls.shifts.get(&call).into_iter().for_each(|&shift| record.shift(call, shift, self.calls.reach));
    }

    fn call(&mut self, call: InstId, case: &mut Case<Record>) -> bool {
        let (code, calls) = (self.code, self.calls);
        let slots = case.state.holders.passed(code, call);
        let fates = slots.iter().filter_map(|&(slot, bond)| Some((slot, bond, calls.fate(call, slot)?)));
        let fates: SmallVec<[_; 2]> = fates.collect();
        for (slot, bond, fate) in fates.iter().filter(|it| it.1 != Bond::Token) {
            // A cell may only be filled again.
            let is_read = matches!(slot, Slot::Param(_))
                || (calls.summary(call).is_some() && (fate.need.is_some() || fate.is_kept));
            self.use_as(is_read.then_some(*bond), Some(call), case);
            let is_unmet = |need: &&Need| !case.state.is_protected() && need.guard.admits(code, call, &case.known);
            if let Some(need) = fate.need.as_ref().filter(is_unmet) {
                self.note(Misuse { within: Some(*slot), ..self.misuse(case, need.risk, call, Some(call), *bond) });
            }
        }
        let own = fates.iter().filter(|it| it.1 == Bond::Itself);
        if own.clone().any(|it| it.2.is_kept) {
            // A call or an attribute holds it only as long as R keeps its owner.
            let is_fleeting = matches!(code.operation(call), Operation::Chain(..) | Operation::SetAttribute);
            self.lent_out = self.lent_out.or(case.state.store.0.filter(|_| is_fleeting && case.state.preserved <= 0));
            return self.keep();
        }
        let record = &mut case.state;
        // It may be gone only on the paths that don't give it back, so from here on it is the result alone.
        if own.clone().any(|it| it.2.is_safe_as_result) && !record.is_protected() {
            record.holders = Holders::of([(Holder::Value(Value::Inst(call)), Bond::Itself)]);
            return true;
        }
        record.expose_to(own.map(|it| it.2.collected).min().unwrap_or(calls.collects(call)), call);
        self.shift(call, record);
        for (slot, _, _) in fates.iter().filter(|it| it.2.is_overwritten && matches!(it.0, Slot::Cell(..))) {
            slot.outside(code, call).into_iter().for_each(|cell| record.holders.set(cell, None));
        }
        // A result that may be new is followed as that.
        let is_new = |slot| {
            calls.summary(call).is_some_and(|it| it.made.iter().any(|made| made.slots.iter().any(|it| it.0 == slot)))
        };
        for (_, bond, fate) in &fates {
            for &(slot, copy) in
                fate.copies.iter().filter(|copy| !is_new(copy.0) || copy.1 == Bond::Token || fate.preserved > 0)
            {
                slot.outside(code, call)
                    .into_iter()
                    .for_each(|holder| record.holders.set(holder, Some(copy.max(*bond))));
            }
            match bond {
                Bond::Itself | Bond::Token if fate.preserved < 0 => record.release(call, -fate.preserved),
                Bond::Itself => {
                    record.preserved += fate.preserved;
                    fate.entry.into_iter().for_each(|entry| record.push(calls.entry_after(call, entry)));
                }
                Bond::Part if fate.is_kept || fate.preserved > 0 || fate.entry.is_some() => record.forget_parts(),
                Bond::Part if fate.collected < calls.collects(call) => record.forget_parts(),
                _ => {}
            }
        }
        if record.preserved > MAX_PRESERVED || record.holders.cells().any(|(cell, _)| calls.is_lent(cell)) {
            return self.keep();
        }
        self.adopt(call, &slots, record);
        true
    }

    /// What is put into the object, and has no other keeper, is lost with it.
    fn adopt(&mut self, call: InstId, slots: &[(Slot, Bond)], record: &mut Record) {
        let is_setter = matches!(self.code.operation(call), Operation::SetElement(_) | Operation::SetLink(..));
        let is_new = |child: &Operand| {
            self.code
                .source(*child)
                .inst()
                .and_then(|it| self.calls.garbage(it))
                .is_some_and(|it| it.makes == Risk::Real)
        };
        self.has_own_parts |= is_setter
            && slots.contains(&(Slot::Param(0), Bond::Part))
            && self.code.arguments(call).last().is_some_and(is_new);
        let child =
            self.code.arguments(call).last().filter(|_| is_setter && slots.contains(&(Slot::Param(0), Bond::Itself)));
        if let Some((child, false)) = child.and_then(|&child| self.code.values.root(child))
            && self.calls.dependants.contains(&child)
        {
            record.holders.set(Holder::Value(child), Some(Bond::Part));
            self.has_own_parts = true;
        }
    }
}

impl Domain for Trail<'_> {
    type State = Record;

    fn step(&mut self, inst: InstId, case: &mut Case<Record>, forks: &mut Vec<Case<Record>>) -> bool {
        forks.extend(self.part_by_itself(inst, case));
        for &(_, collector) in self.reordered.iter().filter(|it| it.0 == inst) {
            case.state.expose_to(self.calls.collects(collector), collector);
        }
        match (&self.code.body[inst].op, self.code.operation(inst)) {
            (&Op::Load { address } | &Op::Store { address, .. }, _) => self.access(inst, address, case),
            (Op::Call { arguments, .. }, Operation::CopyMemory | Operation::FillMemory) if arguments.len() > 1 => {
                self.use_as(case.state.holders.bond(self.code, arguments[1]), Some(inst), case);
                self.access(inst, arguments[0], case)
            }
            _ => self.protect(inst, case).unwrap_or_else(|| self.call(inst, case)),
        }
    }

    fn cross(&mut self, _: BlockId, passage: &Passage, record: &mut Record, _: &Known) -> bool {
        let is_refuted = record.holders.are_refuted(passage);
        record.holders.cross(self.code, passage);
        !is_refuted && (self.is_given || record.holders.iter().any(|holder| holder.1 != Bond::Token))
    }

    fn minds(&self, choice: InstId, record: &Record) -> bool {
        record.holders.are_chosen_from(self.code, choice)
    }

    fn leave(&mut self, result: Option<Operand>, case: &Case<Record>) {
        self.use_as(result.and_then(|result| case.state.holders.bond(self.code, result)), None, case);
        let mut record = case.state.clone();
        let slots = record.holders.left(self.code, result);
        // That has been reported here, and isn't again in the caller.
        if !self.is_given && slots.iter().any(|slot| slot.0 == Slot::Result) {
            record.collected = Risk::Never;
        }
        self.exits.push(Exit { record, slots, guard: Guard::of(self.code, &case.known, result) });
    }
}
