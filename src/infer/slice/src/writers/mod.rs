//! Which globals can still change once the package is loaded.

mod entries;

use super::{Code, Summary};
use sextant_ir::{Body, FunctionId, Global, GlobalId, InstId, Linkage, Op, Operand, reach};
use sextant_library::Facets;
use sextant_library::Operation;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Writers {
    /// For each global: its own bytes may change.
    pub changing: Vec<bool>,
    /// For each global: they may do so at any moment.
    pub volatile: Vec<bool>,
    /// For each global: all that changes it is one lookup, such as `install("x")`.
    pub cached: Vec<bool>,
    /// For each global: its address is in memory, so a write through any unknown pointer may reach it.
    pub addressed: Vec<bool>,
    /// For each global: what may change in the objects that it holds.
    pub below: Vec<Facets>,
    /// What a library may do to R objects by calling back into the program.
    pub callbacks: Facets,
    /// What a finalizer may change in the objects that its external pointer holds.
    pub finalizers: Facets,
}

impl Code {
    /// The functions that may run once these do, in no set order.
    pub fn reachable(&self, from: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        reach(from, |caller| self.summaries[caller.index()].callees.iter().copied()).collect()
    }

    /// The globals that a function or its callees may write.
    pub fn written_globals(&self, function: FunctionId) -> &BTreeSet<GlobalId> {
        self.memos[function.index()].written.get_or_init(|| {
            let changed =
                self.reachable([function]).into_iter().flat_map(|callee| &self.summaries[callee.index()].globals);
            changed.filter(|entry| entry.1.direct != Facets::NONE).map(|entry| *entry.0).collect()
        })
    }

    /// The functions whose address is taken, by code or by a global's initializer.
    pub(super) fn pointed_at(&self, summaries: &[Summary]) -> Vec<FunctionId> {
        summaries.iter().flat_map(|summary| summary.addressed.iter().copied()).chain(self.functions_in_data()).collect()
    }

    pub(super) fn functions_in_data(&self) -> impl Iterator<Item = FunctionId> {
        self.program.globals.iter().flat_map(Global::operands).filter_map(Operand::function)
    }

    /// The one lookup by constant names, such as `install("x")`, whose result is all that is ever stored in a global.
    pub fn cached_lookup(&self, global: GlobalId) -> Option<(FunctionId, &[Operand])> {
        let mut lookup = None;
        for function in
            self.functions().filter(|function| self.summaries[function.index()].globals.contains_key(&global))
        {
            let body = self.body(function)?;
            for inst in &body.insts {
                let mentioned = inst.op.operands().any(|operand| operand.global() == Some(global));
                match inst.op {
                    Op::Store { address: Operand::Global(_, 0), value: Operand::Inst(value), .. } if mentioned => {
                        let Op::Call { callee: Operand::Function(callee), ref arguments } = body[value].op else {
                            return None;
                        };
                        let is_lookup =
                            matches!(self.library.operation(callee), Operation::Install | Operation::GetCallable);
                        let is_fixed = arguments
                            .iter()
                            .all(|name| matches!(name, Operand::Global(text, _) if self.program[*text].constant));
                        if !is_lookup
                            || !is_fixed
                            || lookup
                                .replace((callee, &arguments[..]))
                                .is_some_and(|other| other != (callee, arguments))
                        {
                            return None;
                        }
                    }
                    Op::Load { .. } => {}
                    _ if mentioned => return None,
                    _ => {}
                }
            }
        }
        lookup
    }
}

impl Writers {
    /// `loaders` run as the package loads, and R calls them at no other time. `routines` are registered.
    pub fn find(code: &Code, loaders: &[FunctionId], routines: &[FunctionId]) -> Writers {
        let globals = &code.program.globals;
        let mut pointed_at = code.pointed_at(&code.summaries);
        let entries = entries::after_loading(code, loaders, &pointed_at);
        let mut addressed = vec![false; globals.len()];
        for global in globals.iter().flat_map(Global::operands).filter_map(Operand::global) {
            addressed[global.index()] = true;
        }
        for (global, reach) in code.summaries.iter().flat_map(|summary| &summary.globals) {
            addressed[global.index()] |= reach.kept;
        }
        // No summary follows what a caller out of view, or one through a pointer, does with a result.
        let lenders = entries.iter().filter(|&&entry| !code.program[entry].is_mangled() || pointed_at.contains(&entry));
        for global in lenders.flat_map(|lender| code.summaries[lender.index()].returned_globals()) {
            addressed[global.index()] = true;
        }
        let is_closed = code.setting.whole && !code.setting.has_fortran;
        let is_in_view =
            |global: &Global| global.initializer.is_some() && (is_closed || global.linkage == Linkage::Internal);
        let in_view: Vec<bool> = globals.iter().map(is_in_view).collect();
        let mut changing: Vec<bool> = (0..globals.len()).map(|index| addressed[index] || !in_view[index]).collect();
        let mut below = vec![Facets::NONE; globals.len()];
        for function in code.reachable(entries) {
            for (global, reach) in &code.summaries[function.index()].globals {
                changing[global.index()] |= reach.direct != Facets::NONE;
                below[global.index()] = below[global.index()] | reach.deep;
            }
        }
        // `.onLoad` runs again when a namespace is unloaded and loaded, while the library stays.
        let repeated = code.reachable(loaders.iter().copied().filter(|loader| routines.contains(loader)));
        for global in repeated.into_iter().filter_map(|function| code.body(function)).flat_map(counted_globals) {
            changing[global.index()] = true;
        }
        for local in code.statics.iter().flatten() {
            let variable = local.fixed.as_ref().map(|fixed| fixed.0.index());
            let is_fixed = variable.is_some_and(|variable| !changing[variable] && below[variable] == Facets::NONE);
            variable.into_iter().chain([local.guard.index()]).for_each(|global| changing[global] = !is_fixed);
        }
        changing.iter_mut().zip(globals).for_each(|(changing, global)| *changing &= !global.constant);
        let mut volatile = vec![false; globals.len()];
        for function in code.reachable(entries::unannounced(code, &pointed_at)) {
            for (global, reach) in &code.summaries[function.index()].globals {
                volatile[global.index()] |= changing[global.index()] && reach.direct != Facets::NONE;
            }
        }
        pointed_at.retain(|function| !routines.contains(function));
        let callbacks = pointed_at
            .iter()
            .fold(Facets::NONE, |all, function| all | code.summary_with_errors(*function).facets().as_seen());
        let is_cached = |index: usize| {
            changing[index]
                && in_view[index]
                && !addressed[index]
                && code.cached_lookup(GlobalId(index as u32)).is_some()
        };
        let cached = (0..globals.len()).map(is_cached).collect();
        let finalizers = entries::finalizers(code, &pointed_at).into_iter().fold(Facets::NONE, |all, function| {
            let summary = code.summary_with_errors(function);
            all | summary.params.iter().fold(summary.wild, |all, reach| all | reach.deep).as_seen()
        });
        Writers { changing, volatile, cached, addressed, below, callbacks, finalizers }
    }
}

/// The globals that a body computes from their own old values.
fn counted_globals(body: &Body) -> impl Iterator<Item = GlobalId> {
    body.insts.iter().filter_map(|inst| {
        let Op::Store { address: own @ Operand::Global(global, _), value, .. } = inst.op else { return None };
        let is_arithmetic = |op: &&Op| matches!(op, Op::Binary { .. } | Op::Cast { .. });
        let inputs = |inst: InstId| Some(&body[inst].op).filter(is_arithmetic).into_iter().flat_map(Op::operands);
        let mut sources = reach(value.inst(), |inst| inputs(inst).filter_map(Operand::inst));
        sources.any(|source| matches!(body[source].op, Op::Load { address } if address == own)).then_some(global)
    })
}
