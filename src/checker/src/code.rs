//! Plain facts about the C code, which need no evaluation.

use rustc_hash::FxHashSet;
use sextant_ir::{Function, FunctionId, Op, Operand, Piece, Place, Program, SourceType};
use sextant_library::{Library, Operation};
use std::collections::VecDeque;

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

/// Each call that a function makes, with the callee unless that is computed.
pub fn calls(function: &Function) -> impl Iterator<Item = (Option<FunctionId>, Option<Place>)> {
    function.body.iter().flat_map(|body| &body.insts).filter_map(|inst| match inst.op {
        Op::Call { callee: Operand::Function(callee), .. } => Some((Some(callee), inst.place)),
        Op::Call { .. } => Some((None, inst.place)),
        _ => None,
    })
}

/// The places of the fewest direct calls that lead from one function to one that is sought.
pub fn path(program: &Program, from: FunctionId, is_sought: impl Fn(FunctionId) -> bool) -> Option<Vec<Option<Place>>> {
    let mut seen = FxHashSet::from_iter([from]);
    let mut queue = VecDeque::from([(from, Vec::new())]);
    while let Some((function, path)) = queue.pop_front() {
        if is_sought(function) {
            return Some(path);
        }
        for (callee, place) in calls(&program[function]) {
            queue.extend(
                callee.filter(|&callee| seen.insert(callee)).map(|callee| (callee, [&path[..], &[place]].concat())),
            );
        }
    }
    None
}

pub fn reaches(program: &Program, library: &Library, from: FunctionId, is_sought: fn(Operation) -> bool) -> bool {
    path(program, from, |function| is_sought(library.operation(function))).is_some()
}
