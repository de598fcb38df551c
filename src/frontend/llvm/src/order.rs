//! Marks the operands whose order of evaluation the language leaves open, before the passes hide them.
//!
//! Clang goes from left to right, and GCC mostly from right to left. Until a pass has run, a value gets from one
//! statement to the next only through memory, so an operand's code is all that its value is computed from.

use crate::raw::{self, Opcode::*, ValueKind, ValueRef};
use inkwell::module::Module;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{Mangled, source_name};
use sextant_library::cxx;

/// It takes a group's number, an operand's or -1 for the end, and the variables that have to stay in memory.
pub const MARK: &str = "sextant.order";

/// How clang's names for temporaries start.
const TEMPORARIES: [&str; 4] = ["ref.tmp", "agg.tmp", "coerce", ".compoundliteral"];
/// How the names start of the members of library classes that change their object.
const MUTATORS: [&str; 14] = [
    "operator++",
    "operator--",
    "operator+=",
    "operator-=",
    "operator*=",
    "push",
    "pop",
    "emplace",
    "insert",
    "erase",
    "resize",
    "clear",
    "assign",
    "swap",
];

/// What an instruction may do to memory that another operand can reach.
#[derive(Clone, Copy, Default)]
struct Effect {
    reads: bool,
    writes: bool,
    /// The variable that it changes, which the passes would otherwise move to a register.
    assigns: Option<ValueRef>,
}

struct Layout {
    insts: Vec<ValueRef>,
    positions: FxHashMap<ValueRef, usize>,
    /// For each instruction, its block's index.
    blocks: Vec<usize>,
    /// For each block, the position of the first branch that leads there.
    entries: Vec<usize>,
    /// For each instruction, where the code that computes it starts.
    starts: Vec<usize>,
    /// And where that of each of its operands does.
    operands: Vec<Vec<usize>>,
    /// Where the code starts that has filled each temporary so far.
    temporaries: FxHashMap<ValueRef, usize>,
}

/// The module must be as clang has just made it, with the names of its values.
pub fn mark(module: &Module) {
    let mut mutators = FxHashMap::default();
    let is_wanted = |it: &ValueRef| !it.global_is_declaration() && !Mangled(&it.name()).is_of_library();
    for function in raw::functions(module).filter(is_wanted).collect_vec() {
        let code = Layout::of(function);
        let effects = code.effects(&mut mutators);
        let groups: Vec<_> = (0..code.insts.len()).filter_map(|parent| code.group(parent, &effects)).collect();
        for ((bounds, pinned), group) in groups.into_iter().zip(0..) {
            for (index, &position) in bounds.iter().enumerate() {
                let operand = if index + 1 == bounds.len() { -1 } else { index as i32 };
                raw::insert_mark(module, MARK, code.insts[position], [group, operand], &pinned);
            }
        }
    }
}

fn opcode_of(value: ValueRef) -> Option<raw::Opcode> {
    (value.kind() == ValueKind::LLVMInstructionValueKind).then(|| value.inst_opcode())
}

/// The variable or temporary that an address lies in.
fn variable(mut address: ValueRef) -> Option<ValueRef> {
    while opcode_of(address)? == LLVMGetElementPtr {
        address = address.operand(0);
    }
    (address.inst_opcode() == LLVMAlloca).then_some(address)
}

impl Layout {
    fn of(function: ValueRef) -> Layout {
        let indices: FxHashMap<raw::BlockRef, usize> = function.function_blocks().zip(0..).collect();
        let (mut insts, mut blocks, mut entries) = (Vec::new(), Vec::new(), vec![usize::MAX; indices.len()]);
        for (index, block) in function.function_blocks().enumerate() {
            insts.extend(block.insts());
            blocks.resize(insts.len(), index);
            // The handler of an exception is no part of an expression.
            let count = if block.terminator().inst_opcode() == LLVMInvoke { 1 } else { usize::MAX };
            for next in block.terminator().terminator_successors().take(count) {
                entries[indices[&next]] = entries[indices[&next]].min(insts.len() - 1);
            }
        }
        let is_temporary = |alloca: &&ValueRef| TEMPORARIES.iter().any(|start| alloca.name().starts_with(start));
        let temporaries =
            insts.iter().filter(|inst| inst.is_alloca()).filter(is_temporary).map(|&inst| (inst, usize::MAX)).collect();
        let positions = insts.iter().copied().zip(0..).collect();
        let mut code =
            Layout { insts, positions, blocks, entries, starts: Vec::new(), operands: Vec::new(), temporaries };
        for position in 0..code.insts.len() {
            let inst = code.insts[position];
            let operands: Vec<usize> = inst.operands().filter_map(|operand| code.start_of(operand)).collect();
            let mut start = operands.iter().copied().min().unwrap_or(position);
            if inst.inst_opcode() == LLVMPHI {
                let branch = code.starts.get(code.entries[code.blocks[position]]);
                start = start.min(branch.copied().unwrap_or(position));
            }
            start = code.before_branches(start, position);
            code.starts.push(start);
            code.operands.push(operands);
            for used in inst.operands().filter_map(variable) {
                code.temporaries.entry(used).and_modify(|first| *first = start.min(*first));
            }
        }
        code
    }

    fn start_of(&self, operand: ValueRef) -> Option<usize> {
        match self.temporaries.get(&operand) {
            Some(&start) => (start != usize::MAX).then_some(start),
            // `this` is loaded once for the whole body.
            None if opcode_of(operand)? == LLVMAlloca || operand.name() == "this1" => None,
            None => self.starts.get(self.positions[&operand]).copied(),
        }
    }

    /// Moves a start back until every way to `end` passes it.
    fn before_branches(&self, mut start: usize, end: usize) -> usize {
        let mut block = self.blocks[end];
        while block > self.blocks[start] {
            start = start.min(self.starts.get(self.entries[block]).copied().unwrap_or(start));
            block -= 1;
        }
        start
    }

    fn effects(&self, mutators: &mut FxHashMap<ValueRef, Option<bool>>) -> Vec<Effect> {
        let mut lent = FxHashSet::default();
        for &inst in &self.insts {
            let uses = match inst.inst_opcode() {
                LLVMLoad | LLVMGetElementPtr => 0,
                LLVMStore => 1,
                _ => usize::MAX,
            };
            lent.extend(inst.operands().take(uses).filter_map(variable));
        }
        let named = |address: ValueRef| variable(address).filter(|it| !self.temporaries.contains_key(it));
        lent.retain(|variable| !self.temporaries.contains_key(variable));
        let is_shared = |address: ValueRef| variable(address).is_none_or(|it| lent.contains(&it));
        let mut effect = |inst: ValueRef| match inst.inst_opcode() {
            LLVMLoad => Effect { reads: is_shared(inst.operand(0)), ..Effect::default() },
            LLVMStore => {
                let writes = is_shared(inst.operand(1));
                Effect { reads: writes, writes, assigns: named(inst.operand(1)) }
            }
            LLVMCall | LLVMInvoke => match *mutators.entry(inst.call_target()).or_insert_with(|| changes(inst)) {
                None => Effect { reads: true, writes: true, assigns: None },
                Some(false) => Effect { reads: true, ..Effect::default() },
                Some(true) => Effect { reads: true, writes: true, assigns: named(inst.operand(0)) },
            },
            _ => Effect::default(),
        };
        self.insts.iter().map(|&inst| effect(inst)).collect()
    }

    /// If an instruction's operands may affect each other: where each starts and the last one ends, and the variables
    /// that one changes and another uses.
    fn group(&self, parent: usize, effects: &[Effect]) -> Option<(Vec<usize>, Vec<ValueRef>)> {
        if matches!(self.insts[parent].inst_opcode(), LLVMPHI | LLVMSelect) {
            return None;
        }
        let starts = self.operands[parent].iter().map(|&it| self.before_branches(it, parent));
        // Structs are taken out of their temporaries once all arguments are there.
        let is_unpacking = |inst: ValueRef| {
            matches!(inst.inst_opcode(), LLVMLoad | LLVMGetElementPtr)
                && variable(inst.operand(0)).is_some_and(|it| self.temporaries.contains_key(&it))
        };
        let end = parent - self.insts[..parent].iter().rev().take_while(|&&inst| is_unpacking(inst)).count();
        let bounds = starts.filter(|&start| start < end).chain([end]).sorted().dedup().collect_vec();
        let is_markable = |&at: &usize| !matches!(self.insts[at].inst_opcode(), LLVMPHI | LLVMLandingPad);
        if bounds.len() < 3 || !bounds.iter().all(is_markable) {
            return None;
        }
        let operands = || bounds.windows(2).map(|pair| pair[0]..pair[1]);
        let count =
            |has: fn(&Effect) -> bool| operands().filter(|range| effects[range.clone()].iter().any(has)).count();
        let mut pinned = Vec::new();
        for own in operands() {
            let others = || self.insts[bounds[0]..own.start].iter().chain(&self.insts[own.end..end]);
            let is_used = |assigned: &ValueRef| others().any(|inst| inst.operands().contains(assigned));
            pinned.extend(effects[own.clone()].iter().filter_map(|effect| effect.assigns).filter(is_used));
        }
        let may_conflict = count(|effect| effect.reads) > 1 && count(|effect| effect.writes) > 0;
        (may_conflict || !pinned.is_empty()).then_some((bounds, pinned))
    }
}

/// Whether a call changes the object that it is given first. `None` if it may change anything.
fn changes(call: ValueRef) -> Option<bool> {
    let symbol = call.call_target().name();
    if symbol.starts_with("llvm.") && !symbol.starts_with("llvm.mem") {
        return Some(false);
    }
    // It may collect what another operand has made.
    (Mangled(&symbol).is_of_library() && !cxx::makes_bare_object(&symbol)).then(|| {
        let is_const = symbol.starts_with("_ZNK") || call.call_argument_count() == 0;
        let is_mutator = |member: &str| MUTATORS.iter().any(|start| member.starts_with(start));
        !is_const && source_name(&symbol).rsplit("::").next().is_some_and(is_mutator)
    })
}
