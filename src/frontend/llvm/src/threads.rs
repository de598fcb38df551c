//! Makes unknown what OpenMP's constructs change in other ways than one thread would.
//!
//! It runs before any pass, while each variable is still in memory. Inside a construct the code mostly stays as it is,
//! so that its faults are found. A program without races can differ from its serial form only in:
//! - the variables from outside that a construct assigns, which become unknown where it ends;
//! - the copies that each thread keeps across its share of the work, which are unknown inside too;
//! - what all threads write, or write in turn, and so more than once or in any order.

use crate::debug::DebugInfo;
use crate::raw::{self, Editor, Opcode::*, TypeKind, ValueKind, ValueRef};
use inkwell::module::Module;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::protocol::{Construct, Threading};
use sextant_ir::{InstId, Mangled, Op, Place, Program};
use sextant_library::built_in;
use sextant_library::names::intrinsic;

/// What the names of both functions start with.
pub const PREFIX: &str = "sextant.threads.";
/// Gives an unknown value in place of its argument.
const BLUR: &str = "sextant.threads.blur";
/// Changes what its argument points at, or for a function, what that may.
pub const FORGET: &str = "sextant.threads.forget";

/// A variable of the source, in an `alloca` or a global.
struct Variable {
    name: String,
    /// `None` for a global.
    place: Option<Place>,
    scalar: Option<raw::TypeRef>,
    is_reference: bool,
}

/// The changes to make, which wait until the code has been read.
#[derive(Default)]
struct Changes {
    /// Loads and stores whose value becomes unknown.
    accesses: Vec<ValueRef>,
    /// The instructions that threads run in turn, for the calls among them.
    calls: Vec<ValueRef>,
    /// Each variable that becomes unknown, with its type if it is a scalar, and the instruction before which it does.
    variables: Vec<(ValueRef, Option<raw::TypeRef>, ValueRef)>,
}

pub fn apply(module: &Module, threading: &Threading) {
    if threading.constructs.is_empty() && threading.thread_private.is_empty() {
        return;
    }
    let (mut debug, mut changes) = (DebugInfo::new(module), Changes::default());
    for function in raw::functions(module).filter(|function| !function.global_is_declaration()) {
        let insts: Vec<_> = function.function_insts().collect();
        let is_thread_private = |inst: &&ValueRef| {
            let global = address_of(**inst).map(base_of).and_then(|base| global_variable(base, &debug));
            global.is_some_and(|global| threading.thread_private.contains(&global.name))
        };
        if !threading.thread_private.is_empty() {
            changes.accesses.extend(insts.iter().filter(is_thread_private));
        }
        let mut code = Threaded::new(insts, &mut debug);
        let lines: FxHashSet<_> = code.places.values().map(|place| (place.file, place.line)).collect();
        let is_here = |it: &&Construct| lines.iter().any(|&(file, line)| it.has(&debug.files[file.index()], line));
        let constructs: Vec<_> = threading.constructs.iter().filter(is_here).collect();
        if !constructs.is_empty() {
            code.find_variables(function, &mut debug);
            constructs.into_iter().for_each(|construct| code.plan(construct, &debug, &mut changes));
        }
    }
    changes.follow_calls();
    changes.make(&mut Editor::new(module));
}

pub fn note_parallel_calls(program: &mut Program, threading: &Threading) {
    if !threading.constructs.iter().any(|construct| construct.is_parallel) {
        return;
    }
    let is_parallel = |place: Place| {
        let around = || threading.constructs.iter().filter(|it| it.has(&program.files[place.file.index()], place.line));
        around().any(|it| it.is_parallel && !it.shares_lines) && !around().any(|it| it.is_exclusive || it.is_for_one)
    };
    for body in program.functions.iter_mut().filter_map(|function| function.body.as_mut()) {
        let calls = (0..).map(InstId).zip(&body.insts).filter(|(_, inst)| matches!(inst.op, Op::Call { .. }));
        body.parallel_calls = calls.filter(|(_, inst)| inst.place.is_some_and(is_parallel)).map(|it| it.0).collect();
    }
}

fn address_of(inst: ValueRef) -> Option<ValueRef> {
    match inst.inst_opcode() {
        LLVMLoad => Some(inst.operand(0)),
        LLVMStore => Some(inst.operand(1)),
        _ => None,
    }
}

/// The function that an instruction calls, unless that is a library's.
fn callee_of(inst: ValueRef) -> Option<ValueRef> {
    let callee = matches!(inst.inst_opcode(), LLVMCall | LLVMInvoke).then(|| inst.call_target())?;
    let name = (callee.kind() == ValueKind::LLVMFunctionValueKind).then(|| callee.name())?;
    let is_known = callee.global_is_declaration() && (built_in(&name).is_some() || intrinsic(&name).is_some());
    (!is_known && !Mangled(&name).is_of_library()).then_some(callee)
}

/// The address that this one is an element or a field of.
fn base_of(mut address: ValueRef) -> ValueRef {
    loop {
        match address.kind() {
            ValueKind::LLVMInstructionValueKind if address.inst_opcode() == LLVMGetElementPtr => {}
            ValueKind::LLVMConstantExprValueKind if address.constant_opcode() == LLVMGetElementPtr => {}
            _ => return address,
        }
        address = address.operand(0);
    }
}

fn scalar(ty: raw::TypeRef) -> Option<raw::TypeRef> {
    (!matches!(ty.kind(), TypeKind::LLVMStructTypeKind | TypeKind::LLVMArrayTypeKind)).then_some(ty)
}

fn global_variable(value: ValueRef, debug: &DebugInfo) -> Option<Variable> {
    (value.kind() == ValueKind::LLVMGlobalVariableValueKind && !value.global_is_constant()).then(|| {
        let described = value.global_variable().and_then(|variable| debug.variable_name(variable));
        let name = described.unwrap_or_else(|| sextant_ir::source_name(&value.name()).rsplit("::").take(1).collect());
        Variable { name, place: None, scalar: scalar(value.global_type()), is_reference: false }
    })
}

/// One function.
struct Threaded {
    insts: Vec<ValueRef>,
    /// Of the instructions before which others can go.
    places: FxHashMap<ValueRef, Place>,
    /// Every `alloca` of a fixed size. One with no variable is the compiler's own.
    locals: FxHashSet<ValueRef>,
    variables: FxHashMap<ValueRef, Variable>,
}

impl Threaded {
    fn new(insts: Vec<ValueRef>, debug: &mut DebugInfo) -> Threaded {
        let plain = insts.iter().filter(|inst| !matches!(inst.inst_opcode(), LLVMPHI | LLVMLandingPad | LLVMAlloca));
        let places = plain.filter_map(|&inst| Some((inst, debug.inst_place(inst, None).0?))).collect();
        Threaded { insts, places, locals: <_>::default(), variables: <_>::default() }
    }

    fn find_variables(&mut self, function: ValueRef, debug: &mut DebugInfo) {
        let first = function.function_blocks().take(1).flat_map(raw::BlockRef::insts);
        self.locals = first.take_while(|inst| inst.inst_opcode() != LLVMStore).filter(|it| it.is_alloca()).collect();
        for &inst in &self.insts {
            let callee = (inst.inst_opcode() == LLVMCall).then(|| inst.call_target().name());
            let marker = callee.as_deref().filter(|name| crate::body::is_marker(name));
            if marker.is_some() {
                self.places.remove(&inst);
            }
            for mention in raw::mentions(inst, marker, &debug.nodes).collect::<Vec<_>>() {
                let Some(local) = mention.holder.filter(|holder| self.locals.contains(holder)) else { continue };
                let name = debug.variable_name(mention.variable).unwrap_or_default();
                let place = debug.variable_place(mention.variable);
                let is_reference = debug.variable_type(mention.variable).resolved.ends_with('&');
                let variable = Variable { name, place, scalar: scalar(local.alloca_type()), is_reference };
                self.variables.insert(local, variable);
            }
            self.variables
                .extend(inst.operands().map(base_of).filter_map(|it| Some((it, global_variable(it, debug)?))));
        }
    }

    fn plan(&self, construct: &Construct, debug: &DebugInfo, changes: &mut Changes) {
        let is_inside = |place: &Place| construct.has(&debug.files[place.file.index()], place.line);
        let is_from_outside = |variable: &&Variable| {
            let may_come_before = construct.shares_lines && !construct.counters.contains(&variable.name);
            may_come_before || !variable.place.as_ref().is_some_and(is_inside)
        };
        let is_repeated = construct.is_exclusive || construct.is_replicated;
        let inside = self.insts.iter().copied().filter(|it| self.places.get(it).is_some_and(is_inside)).collect_vec();
        let is_listed = |it: &Variable| construct.copied.iter().chain(&construct.private).contains(&it.name);
        let is_listed_referent = |base: ValueRef| {
            base.is_load() && self.variables.get(&base.operand(0)).is_some_and(|it| it.is_reference && is_listed(it))
        };
        changes.calls.extend(inside.iter().filter(|_| construct.is_exclusive));
        let mut changed = Vec::new();
        for &inst in &inside {
            let is_store = inst.inst_opcode() == LLVMStore;
            let addresses = match inst.inst_opcode() {
                LLVMStore => vec![inst.operand(1), inst.operand(0)],
                LLVMCall | LLVMInvoke => (0..inst.call_argument_count()).map(|index| inst.operand(index)).collect(),
                _ => Vec::new(),
            };
            for (index, base) in addresses.into_iter().map(base_of).enumerate() {
                let (is_written, variable) = (is_store && index == 0, self.variables.get(&base));
                let Some(variable) = variable.filter(is_from_outside) else {
                    let is_shared = variable.is_none() && !self.locals.contains(&base);
                    let is_unknown = is_written && (is_shared && is_repeated || is_listed_referent(base));
                    changes.accesses.extend(is_unknown.then_some(inst));
                    continue;
                };
                let is_copied = construct.copied.contains(&variable.name);
                let is_assigned = is_written && (variable.scalar.is_some() || is_repeated);
                if is_listed(variable) || construct.is_exclusive || is_assigned {
                    // Where its end can't be told from what follows, it is unknown from each write on.
                    changes.accesses.extend((is_written && (is_copied || construct.shares_lines)).then_some(inst));
                    let next = inst.inst_next().filter(|_| !is_written && construct.shares_lines);
                    changes.variables.extend(next.map(|next| (base, variable.scalar, next)));
                    changed.extend((!changed.contains(&base)).then_some(base));
                }
            }
        }
        for exit in self.exits(inside) {
            changes.variables.extend(changed.iter().map(|&base| (base, self.variables[&base].scalar, exit)));
        }
    }

    /// The first instructions that come after these.
    fn exits(&self, inside: Vec<ValueRef>) -> Vec<ValueRef> {
        let (mut seen, mut pending, mut exits) = (FxHashSet::from_iter(inside.iter().copied()), inside, Vec::new());
        while let Some(inst) = pending.pop() {
            let following = match inst.inst_next() {
                Some(next) => vec![next],
                None => inst.terminator_successors().filter_map(|block| block.insts().next()).collect(),
            };
            for next in following.into_iter().filter(|&next| seen.insert(next)) {
                if self.places.contains_key(&next) { &mut exits } else { &mut pending }.push(next);
            }
        }
        exits
    }
}

impl Changes {
    /// What a callee writes beyond its own frame is written in turn too.
    fn follow_calls(&mut self) {
        let writes_beyond = |inst: &ValueRef| inst.inst_opcode() == LLVMStore && !base_of(inst.operand(1)).is_alloca();
        let mut seen = FxHashSet::default();
        while let Some(call) = self.calls.pop() {
            let Some(callee) = callee_of(call) else { continue };
            if callee.global_is_declaration() {
                self.forget_after(call, callee);
            } else if seen.insert(callee) {
                self.calls.extend(callee.function_insts());
                self.accesses.extend(callee.function_insts().filter(writes_beyond));
            }
        }
    }

    /// For a function of another file, which stands for all that it may write.
    fn forget_after(&mut self, call: ValueRef, callee: ValueRef) {
        let Some(next) = call.inst_next().or_else(|| call.terminator_successors().next()?.insts().next()) else {
            return;
        };
        let arguments = (0..call.call_argument_count()).map(|index| call.operand(index));
        let pointers = arguments.filter(|argument| argument.ty().kind() == TypeKind::LLVMPointerTypeKind);
        self.variables.extend(pointers.chain([callee]).map(|pointer| (pointer, None, next)));
    }

    fn make(self, editor: &mut Editor) {
        for inst in self.accesses.into_iter().unique() {
            if inst.inst_opcode() == LLVMStore {
                inst.set_operand(0, editor.call_before(inst, BLUR, inst.operand(0), true));
            } else {
                let again = editor.load_before(inst, inst.ty(), inst.operand(0));
                inst.replace_uses(editor.call_before(inst, BLUR, again, true));
            }
        }
        for (address, scalar, before) in self.variables {
            match scalar {
                Some(ty) => {
                    let old = editor.load_before(before, ty, address);
                    let new = editor.call_before(before, BLUR, old, true);
                    editor.store_before(before, new, address);
                }
                None => drop(editor.call_before(before, FORGET, address, false)),
            }
        }
    }
}
