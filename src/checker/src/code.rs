//! Plain facts about the C code, which need no evaluation.

use rustc_hash::FxHashSet;
use sextant_ir::{Function, FunctionId, Operand, Piece, Program, SourceType};
use sextant_library::{Library, Operation};

/// Whether a pointer of this type may be meant for a `SEXP`. Without debug info, any may.
pub fn is_sexp(ty: Option<&SourceType>) -> bool {
    ty.is_none_or(|ty| ty.resolved.ends_with("SEXPREC *") || ty.resolved == "void *")
}

fn for_each_operand(function: &Function, mut visit: impl FnMut(Operand)) {
    if let Some(body) = &function.body {
        body.insts.iter().for_each(|inst| inst.op.for_each_operand(&mut visit));
        body.blocks.iter().filter_map(|block| block.terminator.operand()).for_each(&mut visit);
    }
}

pub fn is_used(function: &Function, param: u32) -> bool {
    let mut is_used = false;
    for_each_operand(function, |operand| is_used |= operand == Operand::Param(param));
    is_used
}

/// The functions that other code calls or takes the address of.
pub fn referenced(program: &Program) -> FxHashSet<FunctionId> {
    let mut found = FxHashSet::default();
    for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
        for_each_operand(function, |operand| match operand {
            Operand::Function(other) if other != id => _ = found.insert(other),
            _ => {}
        });
    }
    for (_, piece) in program.globals.iter().flat_map(|global| &global.initializer).flat_map(|it| &it.pieces) {
        if let Piece::Scalar(_, Operand::Function(id)) = piece {
            found.insert(*id);
        }
    }
    found
}

pub fn reaches(program: &Program, library: &Library, from: FunctionId, is_sought: fn(Operation) -> bool) -> bool {
    program.call_path(from, |function| is_sought(library.operation(function))).is_some()
}
