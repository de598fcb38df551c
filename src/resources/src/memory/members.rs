//! Structs that own blocks: what their constructors allocate, their destructors must release.

use super::block::Life;
use super::summary::{self, Family, Freeing, Summaries, Summary};
use crate::flow::{Code, Slot, Value};
use crate::site::Site;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use sextant_ir::{InstId, Op, Operand, SourceType};

/// A destructor releases a struct and some of its members, but not this one.
#[derive(Debug)]
pub struct ForgottenMember {
    pub store: Site,
    pub destructor: Site,
}

/// A struct's type, and an offset in it.
type Member = (String, i64);

#[derive(Default)]
pub struct Members {
    /// Each with the store that gives it a new block.
    owned: Vec<(Member, Site)>,
    /// Those that anything releases, hands to a function or moves. With no type, of a struct whose type isn't known.
    settled: FxHashSet<(Option<String>, i64)>,
    /// The functions that release a struct, each with the offsets of the members that it releases.
    destructors: Vec<(String, Vec<i64>, Site)>,
}

fn type_of(code: &Code, value: Value) -> Option<String> {
    let ty: Option<&SourceType> = match value {
        Value::Param(position) => code.function.params[position as usize].source_type.as_ref(),
        Value::Inst(inst) => {
            code.body.variables.iter().find(|variable| variable.value == inst).and_then(|it| it.source_type.as_ref())
        }
    };
    ty.map(|ty| ty.resolved.clone()).filter(|name| !name.starts_with("void") && name.matches('*').count() == 1)
}

fn member_at(code: &Code, address: Operand) -> Option<(Value, Option<String>, i64)> {
    let (value, cell) = (code.values.root(address)?.0, code.values.cell(address));
    (code.values.number(value.operand()) == cell.base).then(|| (value, type_of(code, value), cell.offset))
}

impl Members {
    /// Notes a new block that is stored only into the struct that its function returns.
    pub fn add_block(&mut self, life: &Life) {
        let code = life.code;
        let (&[store], Some(Family::Until(_))) = (&life.stores[..], life.family) else { return };
        let Some((owner, Some(ty), offset)) = code.body[store].op.operands().next().and_then(|it| member_at(code, it))
        else {
            return;
        };
        let is_returned =
            matches!(owner, Value::Inst(_)) && code.function.source_type.as_ref().is_some_and(|it| it.resolved == ty);
        self.owned.extend(is_returned.then(|| ((ty, offset), Site::of(code, store))));
    }

    pub fn add_function(&mut self, code: &Code, summary: &Summary, summaries: &Summaries) {
        let member = |operand: Operand| match *code.body.definition(code.source(operand))? {
            Op::Load { address } => member_at(code, address),
            _ => None,
        };
        for step in code.all_steps() {
            let handed = match &code.body[step].op {
                Op::Store { value, .. } => vec![*value],
                Op::Call { .. } if code.facts(step).is_some() => {
                    summary::released_by(code, summaries, step).iter().map(|it| it.0).collect()
                }
                Op::Call { arguments, .. } => {
                    (0..).zip(arguments).filter(|it| may_release(code, summaries, step, it.0)).map(|it| *it.1).collect()
                }
                _ => continue,
            };
            self.settled.extend(handed.into_iter().filter_map(member).map(|(_, ty, offset)| (ty, offset)));
        }
        for (&slot, _) in summary.fates.iter().filter(|it| matches!(it.1.freeing, Freeing::Always(_))) {
            let Slot::Param(position) = slot else { continue };
            let released = summary.fates.iter().filter_map(|(slot, fate)| match *slot {
                Slot::Cell(of, offset) if of == position && fate.freeing != Freeing::Never => Some(offset),
                _ => None,
            });
            self.destructors.extend(
                type_of(code, Value::Param(position)).map(|ty| (ty, released.collect(), Site::exit(code, None))),
            );
        }
    }

    pub fn forgotten(&self) -> Vec<ForgottenMember> {
        let forgotten = |((ty, offset), store): &(Member, Site)| {
            let is_settled = [Some(ty.clone()), None].into_iter().any(|ty| self.settled.contains(&(ty, *offset)));
            let own = || self.destructors.iter().filter(|destructor| destructor.0 == *ty);
            let destructor =
                own().find(|it| !it.1.is_empty()).filter(|_| !is_settled && own().all(|it| !it.1.contains(offset)))?;
            Some(ForgottenMember { store: store.clone(), destructor: destructor.2.clone() })
        };
        self.owned.iter().unique_by(|owned| &owned.0).filter_map(forgotten).collect()
    }
}

fn may_release(code: &Code, summaries: &Summaries, call: InstId, position: u32) -> bool {
    let fate = code.callee(call).and_then(|callee| summaries.get(&callee)?.fates.get(&Slot::Param(position)));
    fate.is_none_or(|fate| fate.freeing != Freeing::Never || fate.may_escape)
}
