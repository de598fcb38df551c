//! What each call in a function means to the collector, whether the library or a summary says so.

use super::record::{Entry, Record};
use super::summary::{Fate, Need, Summaries, Summary};
use crate::flow::{Base, Bond, Cell, Code, Guard, Holder, Holders, Known, Slot, Solver, Value};
use crate::stack::Shift;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{FunctionId, InstId, Op, Operand, Ty};
use sextant_library::{Garbage, Operation, RGlobal, Risk, is_of_r, is_sexp, r_global};
use sextant_shape::Type;
use std::borrow::Cow;

const IF_UNBOUND: Risk = Risk::Rare("if no variable or promise holds the value");
const IF_UNKNOWN: Risk = Risk::Rare("if R's own code for it does");
const IF_UNSEEN: Risk = Risk::Rare("if the function behind the pointer does");

pub struct Calls<'a> {
    pub code: &'a Code<'a>,
    pub summaries: &'a Summaries,
    pub shifts: &'a FxHashMap<InstId, Shift>,
    /// The most that calls take off the stack by constant counts, all together.
    pub reach: i64,
    garbage: FxHashMap<InstId, Garbage>,
    /// The new objects that are put into one other, and are kept in no other way.
    pub dependants: FxHashSet<Value>,
}

impl<'a> Calls<'a> {
    pub fn of(code: &'a Code<'a>, summaries: &'a Summaries, shifts: &'a FxHashMap<InstId, Shift>) -> Self {
        let reach =
            shifts.values().filter_map(|shift| shift.by).filter(|&by| by < 0).map(|by| -by).sum::<i64>().min(64);
        let garbage = code.calls().filter_map(|call| Some((call, garbage_of(code, summaries, call)?))).collect();
        let mut calls = Self { code, summaries, shifts, reach, garbage, dependants: FxHashSet::default() };
        calls.dependants = calls.find_dependants();
        calls
    }

    pub fn summary(&self, call: InstId) -> Option<&'a Summary> {
        self.summaries.get(&self.code.callee(call)?)
    }

    pub fn garbage(&self, call: InstId) -> Option<&Garbage> {
        self.garbage.get(&call)
    }

    pub fn collects(&self, call: InstId) -> Risk {
        self.garbage(call).map(|it| it.collects).or(self.summary(call).map(|it| it.collects)).unwrap_or_default()
    }

    /// `None` if the call leaves a cell alone.
    pub fn fate(&self, call: InstId, slot: Slot) -> Option<Cow<'a, Fate>> {
        if let Some(summary) = self.summary(call) {
            let variadic = || matches!(slot, Slot::Param(_)).then(|| Fate { is_kept: true, ..Fate::default() });
            return summary.fates.get(&slot).map(Cow::Borrowed).or_else(|| variadic().map(Cow::Owned));
        }
        let is_seen = self.code.callee(call).is_some_and(|it| self.code.world.body(it).is_some())
            || self.code.facts(call).is_some();
        let (Slot::Param(position), true) = (slot, is_seen) else {
            // What code out of view is given, it may protect.
            return (!is_seen).then(|| Cow::Owned(Fate { is_kept: true, ..Fate::default() }));
        };
        let (position, garbage) = (position as usize, self.garbage(call).copied().unwrap_or_default());
        let need = Need {
            risk: garbage.needs_only.unwrap_or(garbage.collects),
            guard: Guard::always(),
            collector: None,
            user: None,
            exit: None,
            within: None,
        };
        Some(Cow::Owned(Fate {
            need: (garbage.needs.contains(position) && garbage.collects != Risk::Never).then_some(need),
            collected: if garbage.protects.contains(position) { Risk::Never } else { garbage.collects },
            is_kept: garbage.keeps.contains(position),
            copies: (garbage.gives_part && position == 0).then_some((Slot::Result, Bond::Part)).into_iter().collect(),
            ..Fate::default()
        }))
    }

    /// The objects that a call makes, each with how surely it is new, and what is known then.
    pub fn new_objects(&self, solver: &Solver, call: InstId) -> Vec<(Record, Risk, Known)> {
        let code = self.code;
        let makes = self.garbage(call).map_or(Risk::Never, |garbage| garbage.makes);
        let made = self.summary(call).map_or(&[][..], |summary| &summary.made);
        let Some(known) = (makes != Risk::Never || !made.is_empty()).then(|| solver.known_after(call)).flatten() else {
            return Vec::new();
        };
        if makes != Risk::Never {
            let record = Record::new(Holders::of([(Holder::Value(Value::Inst(call)), Bond::Itself)]));
            let is_new = code.body[call].ty == Ty::Ptr && !is_needless_conversion(code, call, &known);
            let makes = if gives_variable(code, call, &known) { IF_UNBOUND } else { makes };
            return is_new.then_some((record, makes, known)).into_iter().collect();
        }
        let seeds = made.iter().filter_map(|made| {
            let mut known = known.clone();
            made.guard.assume(code, call, &mut known).then_some(())?;
            let holders =
                Holders::of(made.slots.iter().filter_map(|&(slot, bond)| Some((slot.outside(code, call)?, bond))));
            let mut record = Record { preserved: made.preserved, ..Record::new(holders) };
            record.expose_to(made.collected, call);
            record.entries.extend(made.entry.map(|entry| self.entry_after(call, entry)));
            let is_hidden = record.holders.cells().any(|(cell, _)| self.is_lent(cell));
            (!is_hidden).then_some((record, made.risk, known))
        });
        seeds.collect()
    }

    /// For `getAttrib` of an ordinary attribute, what rchk takes it to do where it is one of several arguments.
    pub fn makes_as_operand(&self, call: InstId) -> Option<Risk> {
        let is_plain = self.code.operation(call) == Operation::GetAttribute && self.garbage(call)?.makes == Risk::Never;
        is_plain.then(|| self.code.world.traits(self.code.callee(call)?).garbage.makes.into())?
    }

    /// An entry that a call has pushed.
    pub fn entry_after(&self, call: InstId, entry: Entry) -> Entry {
        let depth = self.shifts.get(&call).and_then(|shift| shift.depth);
        Entry { depth: depth.zip(entry.above).map(|(depth, above)| depth - above), ..entry }
    }

    pub fn is_lent(&self, cell: Cell) -> bool {
        matches!(self.code.values.base(cell), Base::Local(alloca) if self.code.is_lent(alloca))
    }

    fn find_dependants(&self) -> FxHashSet<Value> {
        let (code, mut keepers) = (self.code, Vec::new());
        for step in code.all_steps() {
            let is_plain = self.garbage(step).is_some() && !is_protection(code.operation(step));
            for (operand, position) in code.body[step].op.operands().skip(1).zip(0..) {
                let Some((value, false)) = code.values.root(operand) else { continue };
                let is_kept = self.garbage(step).is_some_and(|garbage| garbage.keeps.contains(position));
                keepers.extend(std::iter::repeat_n(value, if is_plain { is_kept.into() } else { 2 }));
            }
        }
        let is_new = |value: &Value| {
            value.operand().inst().and_then(|it| self.garbage(it)).is_some_and(|it| it.makes == Risk::Real)
        };
        keepers.into_iter().filter(is_new).counts().into_iter().filter(|it| it.1 == 1).map(|it| it.0).collect()
    }
}

fn is_protection(operation: Operation) -> bool {
    matches!(
        operation,
        Operation::Protect | Operation::ProtectWithIndex | Operation::Reprotect | Operation::Preserve(_)
    )
}

/// Whether `coerceVector` is given what already has the type.
fn is_needless_conversion(code: &Code, call: InstId, known: &Known) -> bool {
    let (Operation::Coerce, &[object, ty]) = (code.operation(call), code.arguments(call)) else { return false };
    let own = code.values.type_of(code.values.number(object)).and_then(|it| known.get(&code.values, it).only());
    own.is_some() && own == code.values.constant(code.values.number(ty))
}

/// Whether `eval` is given a symbol or a promise, which holds the value.
fn gives_variable(code: &Code, call: InstId, known: &Known) -> bool {
    let (Operation::Evaluate, Some(&first)) = (code.operation(call), code.arguments(call).first()) else {
        return false;
    };
    let own = code.values.type_of(code.values.number(first)).and_then(|it| known.get(&code.values, it).only());
    let is_symbol = code.source(first).inst().is_some_and(|it| {
        matches!(code.operation(it), Operation::Install | Operation::InstallChar | Operation::LookUp)
    });
    is_symbol || matches!(own.and_then(|own| code.world.types.decode(own)), Some(Type::Promise | Type::Symbol))
}

/// For a library function, or one that is out of view.
fn garbage_of(code: &Code, summaries: &Summaries, call: InstId) -> Option<Garbage> {
    let is_object = || {
        let mut variables = code.body.variables.iter().filter(|variable| variable.value == call);
        variables.any(|variable| variable.source_type.as_ref().is_some_and(is_sexp))
    };
    let Some(callee) = code.callee(call) else {
        // C++'s virtual calls seldom lead to R.
        let makes = if code.body[call].ty == Ty::Ptr && is_object() { IF_UNSEEN } else { Risk::Never };
        return (!code.function.is_mangled()).then(|| Garbage { collects: IF_UNSEEN, makes, ..Garbage::default() });
    };
    if code.facts(call).is_none() && code.world.body(callee).is_none() && is_of_r(&code.world.program[callee].name) {
        return Some(Garbage { collects: IF_UNKNOWN, ..Garbage::default() });
    }
    let (facts, mut garbage) = (code.facts(call)?, code.world.traits(callee).garbage);
    if facts.operation == Operation::GetAttribute {
        let symbol = *code.arguments(call).get(1)?;
        garbage = attribute_name(code, symbol).map_or(garbage, |name| Garbage::of_attribute(&name));
    }
    let callbacks = facts.callbacks.iter().filter_map(|position| code.arguments(call).get(position)?.function());
    let of_callbacks = callbacks.filter_map(|id: FunctionId| summaries.get(&id)).map(|summary| summary.collects);
    Some(Garbage { collects: of_callbacks.fold(garbage.collects, Risk::max), ..garbage })
}

fn attribute_name(code: &Code, symbol: Operand) -> Option<String> {
    let program = code.world.program;
    let inst = code.source(symbol).inst()?;
    match &code.body[inst].op {
        Op::Load { address } => match r_global(&program[address.global()?].name)? {
            RGlobal::Symbol(name) => Some(name.into()),
            _ => None,
        },
        Op::Call { arguments, .. } if code.operation(inst) == Operation::Install => {
            Some(String::from_utf8_lossy(program.literal(*arguments.first()?)?).into())
        }
        _ => None,
    }
}
