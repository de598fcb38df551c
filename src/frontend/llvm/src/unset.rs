//! Finds the reads of variables that no write can come before, which the passes would replace by any value.

use crate::constant::Constants;
use crate::debug::DebugInfo;
use crate::raw::{self, BlockRef, Opcode::*, TypeRef, ValueRef};
use crate::{body, prepare};
use inkwell::module::Module;
use rustc_hash::FxHashMap;
use sextant_ir::{Mangled, Program, UnsetRead, reach};
use sextant_library::{Operation, built_in};
use std::ops::Range;

const WHOLE: Range<i64> = i64::MIN..i64::MAX;

/// By the function's symbol.
pub type UnsetReads = FxHashMap<String, Vec<UnsetRead>>;

/// An address in a variable.
#[derive(Clone, Copy)]
struct Part {
    local: ValueRef,
    offset: Option<i64>,
    /// What the source has there. `None` once it is taken as another type, as a struct is to be passed in registers.
    ty: Option<TypeRef>,
}

/// A read, or whatever may write.
struct Touch {
    inst: ValueRef,
    block: BlockRef,
    /// Its place in the function's order.
    position: usize,
    bytes: Range<i64>,
}

#[derive(Default)]
struct Local {
    variable: Option<raw::MetadataRef>,
    reads: Vec<Touch>,
    writes: Vec<Touch>,
}

pub fn find(module: &Module) -> UnsetReads {
    raw::expose_variables(module);
    let constants = Constants { target: prepare::target_data(module), symbols: <_>::default() };
    let mut debug = DebugInfo::new(module);
    let own = raw::functions(module).filter(|it| !it.global_is_declaration() && !Mangled(&it.name()).is_of_library());
    own.filter_map(|function| Some((function.name(), in_function(function, &constants, &mut debug)?))).collect()
}

pub fn note(program: &mut Program, mut found: UnsetReads) {
    for function in &mut program.functions {
        if let Some(body) = &mut function.body {
            body.unset_reads = found.remove(&function.name).unwrap_or_default();
        }
    }
}

fn in_function(function: ValueRef, constants: &Constants, debug: &mut DebugInfo) -> Option<Vec<UnsetRead>> {
    let home = debug.function_place(function.function_subprogram()?)?.file;
    let mut predecessors = FxHashMap::<BlockRef, Vec<BlockRef>>::default();
    for block in reach(function.function_blocks().take(1), |block| block.terminator().terminator_successors()) {
        predecessors.entry(block).or_default();
        block.terminator().terminator_successors().for_each(|next| predecessors.entry(next).or_default().push(block));
    }
    let before = |block: BlockRef| predecessors[&block].iter().copied();
    let mut found = Vec::new();
    for (local, Local { variable, reads, writes }) in locals(function, constants, debug)? {
        let is_unset = |read: &&Touch| {
            let overlaps = |write: &&Touch| write.bytes.start < read.bytes.end && read.bytes.start < write.bytes.end;
            let writes = || writes.iter().filter(overlaps);
            predecessors.contains_key(&read.block)
                && !writes().any(|write| write.position < read.position && is_ahead(function, write, read))
                && !reach(before(read.block), before).any(|block| writes().any(|write| write.block == block))
        };
        let unset = reads.iter().filter(is_unset).find(|read| is_used(function, read.inst, local));
        let Some((read, variable)) = unset.zip(variable.and_then(|variable| debug.variable_name(variable))) else {
            continue;
        };
        let place = debug.inst_place(read.inst, None).0.filter(|place| place.file == home);
        let is_part = read.inst.operand(0) != local;
        found.extend(place.map(|place| UnsetRead { variable, is_part, line: place.line, column: place.column }));
    }
    found.sort_by_key(|read| (read.line, read.column));
    Some(found)
}

/// Most writes are seen to come first without a search.
fn is_ahead(function: ValueRef, write: &Touch, read: &Touch) -> bool {
    write.block == read.block || function.function_blocks().next() == Some(write.block)
}

/// `None` if control may come back to an earlier point unseen.
fn locals(function: ValueRef, constants: &Constants, debug: &DebugInfo) -> Option<FxHashMap<ValueRef, Local>> {
    let (mut parts, mut locals) = (FxHashMap::<ValueRef, Part>::default(), FxHashMap::<ValueRef, Local>::default());
    let insts = function.function_blocks().flat_map(|block| block.insts().map(move |inst| (block, inst)));
    for (position, (block, inst)) in insts.enumerate() {
        let callee = (inst.inst_opcode() == LLVMCall).then(|| inst.call_target().name());
        let marker = callee.as_deref().filter(|name| body::is_marker(name));
        for mention in raw::mentions(inst, marker, &debug.nodes) {
            mention.holder.into_iter().for_each(|it| locals.entry(it).or_default().variable = Some(mention.variable));
        }
        if callee.as_deref().and_then(built_in).is_some_and(|facts| facts.operation == Operation::SetJump) {
            return None;
        }
        let touch = |part: Part, ty: Option<TypeRef>| {
            let span = part.offset.zip(ty).map(|(start, ty)| start..start + ty.stored_bytes(&constants.target) as i64);
            Touch { inst, block, position, bytes: span.unwrap_or(WHOLE) }
        };
        if inst.is_alloca() {
            parts.insert(inst, Part { local: inst, offset: Some(0), ty: Some(inst.alloca_type()) });
        }
        for (index, operand) in inst.operands().enumerate().filter(|_| marker.is_none()) {
            let Some(&part) = parts.get(&operand) else { continue };
            let local = locals.entry(part.local).or_default();
            match (inst.inst_opcode(), index) {
                (LLVMGetElementPtr, 0) => _ = parts.insert(inst, inner_part(part, inst, constants)),
                (LLVMLoad, _) => local.reads.extend((part.ty == Some(inst.ty())).then(|| touch(part, part.ty))),
                (LLVMStore, 1) => local.writes.push(touch(part, Some(inst.operand(0).ty()))),
                _ => local.writes.push(touch(part, None)),
            }
        }
    }
    Some(locals)
}

fn inner_part(outer: Part, gep: ValueRef, constants: &Constants) -> Part {
    let (bytes, scaled) = constants.offset(gep);
    let member = |ty: TypeRef, index: ValueRef| match ty.kind() {
        raw::TypeKind::LLVMStructTypeKind => ty.struct_field(index.int_signed() as u32),
        _ => ty.sequence_element(),
    };
    let ty = outer.ty.filter(|&ty| ty == gep.gep_source_type()).map(|ty| gep.operands().skip(2).fold(ty, member));
    Part { local: outer.local, offset: outer.offset.filter(|_| scaled.is_empty()).map(|start| start + bytes), ty }
}

/// `int x = x` is meant to silence compilers, a bit field is set by masking its word, and a small struct is passed as
/// its only field.
fn is_used(function: ValueRef, read: ValueRef, local: ValueRef) -> bool {
    let is_part = read.operand(0) != local;
    let mut users = function.function_insts().filter(|inst| inst.operands().any(|operand| operand == read));
    users.any(|user| match user.inst_opcode() {
        LLVMStore => user.operand(1) != local,
        LLVMAnd => !is_part,
        _ => !read.operand(0).name().starts_with("coerce"),
    })
}
