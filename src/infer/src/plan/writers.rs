//! Which globals can still change once the package is loaded.

use super::Code;
use crate::domain::Facets;
use sextant_ir::{FunctionId, GlobalId, Linkage, Op, Operand, Piece};

#[derive(Clone, Default)]
pub(crate) struct Writers {
    /// For each global: its own bytes may change.
    pub changing: Vec<bool>,
    /// For each global: its address is in memory, so a write through any unknown pointer may reach it.
    pub addressed: Vec<bool>,
    /// For each global: all the code that can name it is in the program.
    pub in_view: Vec<bool>,
    /// For each global: what may change in the objects that it holds.
    pub below: Vec<Facets>,
    /// What a library may do to R objects by calling back into the program.
    pub callbacks: Facets,
}

impl Code {
    /// The functions that may run once these do, in no set order.
    pub fn reachable(&self, from: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        let mut seen = vec![false; self.summaries.len()];
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(from));
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut seen[function.index()], true) {
                found.push(function);
                pending.extend(&self.summaries[function.index()].callees);
            }
        }
        found
    }

    pub fn may_write(&self, function: FunctionId, global: GlobalId) -> bool {
        let written = self.written[function.index()].get_or_init(|| {
            let changed =
                self.reachable([function]).into_iter().flat_map(|callee| &self.summaries[callee.index()].globals);
            changed.filter(|entry| entry.1.direct != Facets::NONE).map(|entry| *entry.0).collect()
        });
        written.contains(&global)
    }

    fn initial_addresses(&self) -> impl Iterator<Item = Operand> {
        let pieces =
            self.program.globals.iter().flat_map(|global| &global.initializer).flat_map(|contents| &contents.pieces);
        pieces.filter_map(|piece| match piece.1 {
            Piece::Scalar(_, operand) | Piece::Relative(operand) => Some(operand),
            _ => None,
        })
    }

    /// The string of the one `install("...")` whose result is all that is ever stored in this global.
    pub fn cached_symbol(&self, global: GlobalId) -> Option<Operand> {
        let mut text = None;
        for function in
            self.functions().filter(|function| self.summaries[function.index()].globals.contains_key(&global))
        {
            let body = self.body(function)?;
            for inst in &body.insts {
                let mut mentioned = false;
                inst.op.for_each_operand(|operand| {
                    mentioned |= matches!(operand, Operand::Global(other, _) if other == global)
                });
                match inst.op {
                    Op::Store { address: Operand::Global(_, 0), value: Operand::Inst(value), .. } if mentioned => {
                        let Op::Call { callee: Operand::Function(callee), arguments } = &body[value].op else {
                            return None;
                        };
                        let name = arguments.first().filter(|_| self.program[*callee].name == "Rf_install")?;
                        if !matches!(name, Operand::Global(..))
                            || text.replace(*name).is_some_and(|other| other != *name)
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
        text
    }
}

impl Writers {
    /// `loaders` run only while the package loads; `routines` are registered, and may run at any time otherwise.
    pub fn find(code: &Code, loaders: &[FunctionId], routines: &[FunctionId]) -> Writers {
        let globals = &code.program.globals;
        let mut addressed = vec![false; globals.len()];
        let mut pointed_at: Vec<FunctionId> =
            code.summaries.iter().flat_map(|summary| summary.addressed.clone()).collect();
        for operand in code.initial_addresses() {
            match operand {
                Operand::Function(function) => pointed_at.push(function),
                Operand::Global(global, _) => addressed[global.index()] = true,
                _ => {}
            }
        }
        let mut called = vec![false; code.summaries.len()];
        for (caller, summary) in code.functions().zip(&code.summaries) {
            summary.callees.iter().filter(|&&callee| callee != caller).for_each(|callee| called[callee.index()] = true);
            summary.globals.iter().for_each(|(global, reach)| addressed[global.index()] |= reach.kept);
        }
        // With no table, or with a file missing, any exported function may be called.
        let open = !code.setting.whole || routines.is_empty();
        let exported = code.functions().filter(|&function| {
            let about = &code.program[function];
            about.linkage != Linkage::Internal
                && (open || !called[function.index()])
                && !about.name.starts_with("R_unload_")
        });
        let entries = exported.chain(pointed_at.iter().copied()).filter(|function| !loaders.contains(function));
        let in_view: Vec<bool> =
            globals.iter().map(|global| code.setting.whole || global.linkage == Linkage::Internal).collect();
        let mut changing: Vec<bool> = (0..globals.len()).map(|index| addressed[index] || !in_view[index]).collect();
        let mut below = vec![Facets::NONE; globals.len()];
        for function in code.reachable(entries) {
            for (global, reach) in &code.summaries[function.index()].globals {
                changing[global.index()] |= reach.direct != Facets::NONE;
                below[global.index()] = below[global.index()] | reach.deep;
            }
        }
        changing.iter_mut().zip(globals).for_each(|(changing, global)| *changing &= !global.constant);
        pointed_at.retain(|function| !routines.contains(function));
        let callbacks =
            pointed_at.iter().fold(Facets::NONE, |all, function| all | code.summaries[function.index()].facets());
        Writers { changing, addressed, in_view, below, callbacks }
    }
}
