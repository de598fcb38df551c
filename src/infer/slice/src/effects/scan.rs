//! One pass over a function's body, which follows where each pointer may come from.

use super::roots::{LAST_BIT, Roots, bit, members};
use super::{Reach, Summary};
use crate::Code;
use rustc_hash::FxHashMap;
use sextant_ir::{Body, FunctionId, GlobalId, Op, Operand, Piece, Terminator, Ty};
use sextant_library::{Effects, Facts, Link, Operation, Yields, is_of_r};
use sextant_library::{Evaluation, Facets};
use std::collections::BTreeSet;

/// A function's number of parameters, and whether it returns a pointer.
pub(super) type Prototype = (usize, bool);

struct Scan<'a> {
    code: &'a Code,
    summaries: &'a [Summary],
    /// The prototypes of the functions whose address is taken and that resize or retype what they are given.
    resizers: &'a BTreeSet<Prototype>,
    summary: Summary,
    roots: Vec<Roots>,
    /// All that may be stored in the function's own memory and objects.
    stash: Roots,
    /// The globals that each bit stands for, and what is done to them.
    globals: Vec<(Vec<GlobalId>, Reach)>,
    global_bits: FxHashMap<(GlobalId, bool), u64>,
    /// The summaries at hand are of calls that return, but this function goes on after errors too.
    needs_errors: bool,
    /// The static that the instruction at hand helps to give its one value.
    initialising: Option<GlobalId>,
}

/// A function's summary, given those found so far.
pub(super) fn scan(
    code: &Code,
    summaries: &[Summary],
    resizers: &BTreeSet<Prototype>,
    function: FunctionId,
    body: &Body,
    with_errors: bool,
) -> Summary {
    let catches = code.catches_errors[function.index()];
    let scan = Scan {
        code,
        summaries,
        resizers,
        summary: summaries[function.index()].clone(),
        roots: vec![Roots::default(); body.insts.len()],
        stash: Roots::default(),
        globals: Vec::new(),
        global_bits: FxHashMap::default(),
        needs_errors: catches && !with_errors,
        initialising: None,
    };
    scan.run(function, body, catches || with_errors)
}

/// What a call through a pointer may do to each argument.
fn indirect(may_resize: bool) -> Reach {
    let facets = if may_resize { Facets::ALL } else { Facets::CONTENTS | Facets::ATTRIBUTES };
    Reach { direct: facets, deep: facets, kept: true, read: true }
}

impl Scan<'_> {
    /// Once the bits run out, one serves for all further globals whose address is taken, and one for the rest.
    fn global(&mut self, global: GlobalId, is_addressed: bool) -> u64 {
        *self.global_bits.entry((global, is_addressed)).or_insert_with(|| {
            let index = if self.globals.len() < LAST_BIT - 1 {
                self.globals.len()
            } else {
                LAST_BIT - usize::from(is_addressed)
            };
            self.globals.resize(self.globals.len().max(index + 1), Default::default());
            self.globals[index].0.push(global);
            bit(index)
        })
    }

    fn is_own(&self, global: GlobalId) -> bool {
        self.code.program[global].initializer.is_some()
    }

    fn of(&mut self, operand: Operand) -> Roots {
        match operand {
            Operand::Inst(inst) => self.roots[inst.index()],
            Operand::Param(index) => Roots { params: bit(index as usize), ..Roots::default() },
            Operand::Global(global, _) => {
                let about = &self.code.program[global];
                let is_text = |piece: &(u64, Piece)| matches!(piece.1, Piece::Bytes(_));
                match &about.initializer {
                    Some(contents) if !about.constant || !contents.pieces.iter().all(is_text) => {
                        Roots { globals: self.global(global, true), ..Roots::default() }
                    }
                    None if !is_of_r(&about.name) => Roots::WILD,
                    _ => Roots::default(),
                }
            }
            _ => Roots::default(),
        }
    }

    /// What may be loaded through a pointer with these roots.
    fn below(&self, roots: Roots) -> Roots {
        let roots = if roots.own { roots.or(self.stash) } else { roots };
        let (below_params, below_globals) = (roots.params | roots.below_params, roots.globals | roots.below_globals);
        let kept = if roots.own { self.stash } else { Roots::default() };
        Roots { params: 0, globals: 0, below_params, below_globals, ..roots }.or(kept)
    }

    fn change(&mut self, roots: Roots, reach: Reach) {
        if reach.deep != Facets::NONE || reach.kept {
            self.change_shallowly(self.below(roots), Reach { kept: reach.kept, ..Reach::direct(reach.deep) });
        }
        self.change_shallowly(roots, Reach { deep: Facets::NONE, ..reach });
    }

    fn change_shallowly(&mut self, roots: Roots, mut reach: Reach) {
        let anywhere = reach.direct.as_seen().without(Facets::IN_VIEW);
        if roots.wild {
            reach.direct = reach.direct.without(Facets::IN_VIEW);
        }
        let deep = Reach { deep: reach.direct, ..Reach::default() };
        for (params, globals, reach) in
            [(roots.params, roots.globals, reach), (roots.below_params, roots.below_globals, deep)]
        {
            members(params, self.summary.params.len()).for_each(|index| self.summary.params[index].include(reach));
            for index in members(globals, self.globals.len()) {
                let (globals, known) = &mut self.globals[index];
                let is_set_up = self.initialising.as_slice() == globals;
                known.include(if is_set_up {
                    Reach { kept: reach.kept, ..Reach::default() }
                } else {
                    Reach { read: false, ..reach }
                });
            }
        }
        // What a global holds is out of the caller's sight, like any pointer of unknown origin.
        if roots.wild || roots.below_globals != 0 {
            self.summary.wild |= anywhere;
        }
    }

    fn store(&mut self, target: Roots, value: Roots) {
        if target.own {
            self.stash = self.stash.or(value);
        }
        if target.is_shared() {
            self.change(value, Reach { kept: true, ..Reach::default() });
        }
    }

    fn call_unseen(&mut self, arguments: &[Roots], reach: Reach) -> Roots {
        self.summary.calls_out = true;
        self.summary.handlers = Some(Evaluation::Intended);
        self.summary.uses_objects = true;
        arguments.iter().for_each(|&argument| self.change(argument, reach));
        self.summary.wild |= reach.deep & Facets::CONTENTS;
        self.stash = self.stash.or(Roots::WILD);
        arguments.iter().fold(Roots::WILD, |all, &argument| all.or(argument).or(self.below(argument)))
    }

    fn call_model(&mut self, function: FunctionId, model: &Facts, arguments: &[Roots]) -> Roots {
        let first = arguments.first().copied().unwrap_or_default();
        let all = arguments.iter().fold(Roots::default(), |all, &argument| all.or(argument).or(self.below(argument)));
        self.summary.uses_objects |= model.uses_objects;
        self.summary.calls_out |= model.runs_r() || model.has(Effects::CALLS_OUT);
        self.summary.handlers = self.summary.handlers.max(model.evaluation(&self.code.program[function]));
        if let (Operation::Bind(2), Some(&value)) = (model.operation, arguments.get(1)) {
            self.summary.binds = true;
            self.change(value, Reach { kept: true, ..Reach::default() });
        }
        // Whoever gets an external pointer may write through its address, at any later time.
        let address = match model.operation {
            Operation::MakeHandle => arguments.first(),
            Operation::SetHandleField(Link::Head) => arguments.get(1),
            _ => None,
        };
        if let Some(&address) = address {
            self.change(address, Reach { kept: true, ..Reach::default() });
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let facets = model.changes(&self.code.program[function], index);
            let deep = if model.deep { facets } else { Facets::NONE };
            self.change(argument, Reach { direct: facets, deep, kept: false, read: !model.only_writes(index) });
            if facets.overlaps(Facets::POINTERS | Facets::ATTRIBUTES) {
                let others = arguments.iter().enumerate().filter(|other| other.0 != index && model.links);
                let stored = others.fold(Roots::default(), |all, (_, &other)| all.or(self.below(other)));
                let objects = match model.operation {
                    _ if model.uses_objects => Roots { globals: 0, ..all },
                    operation if operation.stores_only_new_blocks() => Roots::OWN,
                    _ => Roots::WILD,
                };
                self.store(argument, stored.or(objects));
            }
        }
        match model.yields {
            Yields::Nothing => Roots::default(),
            Yields::New => {
                self.stash = self.stash.or(Roots { globals: 0, ..all });
                Roots::OWN
            }
            Yields::Copy => {
                self.stash = self.stash.or(self.below(first));
                Roots::OWN
            }
            Yields::Empty => Roots::OWN,
            Yields::First => first,
            Yields::Either => {
                self.stash = self.stash.or(self.below(first));
                first.or(Roots::OWN)
            }
            Yields::Given => all,
            Yields::Part => self.below(first),
            Yields::Any => all.or(Roots::WILD).or(Roots::OWN),
        }
    }

    fn call_summarized(&mut self, function: FunctionId, arguments: &[Roots]) -> Roots {
        let callee =
            if self.needs_errors { self.code.summary_with_errors(function) } else { &self.summaries[function.index()] };
        self.summary.calls_out |= callee.calls_out;
        self.summary.handlers = self.summary.handlers.max(callee.handlers);
        self.summary.binds |= callee.binds;
        self.summary.uses_objects |= callee.uses_objects;
        self.summary.has_float_loop |= callee.has_float_loop;
        self.summary.wild |= callee.wild;
        let mut result = Roots { own: callee.result.own, wild: callee.result.wild, ..Roots::default() };
        for &(global, below) in &callee.result_globals {
            *if below { &mut result.below_globals } else { &mut result.globals } |= self.global(global, !below);
        }
        let links = callee.result.own || callee.facets().overlaps(Facets::POINTERS | Facets::ATTRIBUTES);
        for (index, &argument) in arguments.iter().enumerate() {
            // A variadic function's extra arguments come back to it as pointers of unknown origin.
            let extra = Reach { direct: callee.wild, deep: callee.wild, kept: false, read: true };
            self.change(argument, callee.params.get(index).copied().unwrap_or(extra));
            if links {
                self.stash = self.stash.or(argument).or(Roots::WILD);
            }
            if callee.result.params & bit(index) != 0 {
                result = result.or(argument);
            }
            if callee.result.below_params & bit(index) != 0 {
                result = result.or(self.below(argument));
            }
        }
        result
    }

    fn call(&mut self, callee: Operand, operands: &[Operand], ty: Ty) -> Roots {
        let arguments: Vec<Roots> = operands.iter().map(|&operand| self.of(operand)).collect();
        let Operand::Function(function) = callee else {
            return self.call_unseen(&arguments, indirect(self.resizers.contains(&(arguments.len(), ty == Ty::Ptr))));
        };
        match self.code.model(function) {
            Some(model) if model.stops() => Roots::default(),
            Some(model) => {
                if model.calls_back() {
                    let mut callbacks = operands.iter().filter_map(|it| Some(&self.summaries[it.function()?.index()]));
                    let may_resize =
                        callbacks.any(|callback| callback.facets().overlaps(Facets::LENGTH | Facets::TYPE));
                    self.call_unseen(&arguments, indirect(may_resize));
                }
                self.call_model(function, model, &arguments)
            }
            None if self.code.body(function).is_some() => self.call_summarized(function, &arguments),
            None => self.call_unseen(&arguments, Reach::ANYTHING),
        }
    }

    fn instruction(&mut self, op: &Op, ty: Ty) -> Roots {
        let may_hold_pointer = |ty: Ty| matches!(ty, Ty::Ptr | Ty::Int(64) | Ty::Aggregate(_) | Ty::Other(_));
        if let Op::Load { address: address @ (Operand::Inst(_) | Operand::Param(_)) } = *op {
            members(self.of(address).params, self.summary.params.len())
                .for_each(|index| self.summary.params[index].read = true);
        }
        let roots = match *op {
            Op::Alloca { .. } => Roots::OWN,
            Op::Offset { base, .. } => self.of(base),
            Op::Load { address: Operand::Global(global, _) } if may_hold_pointer(ty) && self.is_own(global) => {
                Roots { below_globals: self.global(global, false), ..Roots::default() }
            }
            Op::Load { .. } if !may_hold_pointer(ty) => Roots::default(),
            Op::Store { address: Operand::Global(global, _), value, ty } if self.is_own(global) => {
                let facets = if self.initialising == Some(global) { Facets::NONE } else { Facets::stored(ty) };
                self.summary.globals.entry(global).or_default().include(Reach::direct(facets));
                let value = self.of(value);
                self.store(Roots::WILD, value);
                Roots::default()
            }
            Op::Load { address } => {
                let address = self.of(address);
                self.below(address)
            }
            Op::Store { address, value, ty } => {
                let (target, value) = (self.of(address), self.of(value));
                self.change(target, Reach::direct(Facets::stored(ty)));
                if may_hold_pointer(ty) {
                    self.store(target, value);
                }
                Roots::default()
            }
            Op::Call { callee, ref arguments } => self.call(callee, arguments, ty),
            _ if !may_hold_pointer(ty) && !matches!(op, Op::Other { .. }) => Roots::default(),
            _ => {
                let mut all = op.operands().fold(Roots::default(), |all, operand| all.or(self.of(operand)));
                if let Op::Other { writes, by_threads, .. } = *op {
                    // Threads only race to set variables.
                    let direct = if by_threads { Facets::CONTENTS } else { Facets::ALL };
                    self.change(
                        all,
                        if writes { Reach { direct, deep: Facets::NONE, ..Reach::ANYTHING } } else { Reach::default() },
                    );
                    all = all.or(Roots::WILD);
                }
                all
            }
        };
        if may_hold_pointer(ty) { roots } else { Roots::default() }
    }

    /// Whether it is a call that only raises an error or prepares its message, and so changes nothing that is seen again.
    fn is_futile(&mut self, op: &Op) -> bool {
        let Op::Call { callee, arguments } = op else { return false };
        let is_of_c = |function: FunctionId| !self.code.program[function].is_mangled();
        let is_api =
            matches!(*callee, Operand::Function(callee) if self.code.model(callee).is_some() && is_of_c(callee));
        let is_constant =
            |code: &Code, operand| matches!(operand, Operand::Global(global, _) if code.program[global].constant);
        !is_api && arguments.iter().all(|&argument| is_constant(self.code, argument) || self.of(argument).globals == 0)
    }

    fn run(mut self, function: FunctionId, body: &Body, with_errors: bool) -> Summary {
        let statics = self.code.statics[function.index()].iter().filter_map(|local| local.fixed.as_ref());
        let mut initialising = vec![None; body.blocks.len()];
        statics.for_each(|(variable, blocks)| {
            blocks.iter().for_each(|block| initialising[block.index()] = Some(*variable))
        });
        loop {
            let (mut changed, stash) = (false, self.stash);
            let insts = body
                .blocks
                .iter()
                .zip(&initialising)
                .flat_map(|place| place.0.inst_ids().map(move |inst| (place, inst)));
            for ((block, &variable), id) in insts {
                let (index, inst) = (id.index(), &body[id]);
                if !with_errors && matches!(block.terminator, Terminator::Unreachable) && self.is_futile(&inst.op) {
                    continue;
                }
                self.initialising = variable;
                let roots = self.instruction(&inst.op, inst.ty).or(self.roots[index]);
                changed |= std::mem::replace(&mut self.roots[index], roots) != roots;
            }
            if !changed && stash == self.stash {
                break;
            }
        }
        let result = body.results().fold(Roots::default(), |all, value| all.or(self.of(value)));
        for (mask, below) in [(result.globals, false), (result.below_globals, true)] {
            let globals = members(mask, self.globals.len()).flat_map(|index| &self.globals[index].0);
            self.summary.result_globals.extend(globals.map(|&global| (global, below)));
        }
        self.summary.result = self.summary.result.or(Roots { globals: 0, below_globals: 0, ..result });
        for (globals, reach) in self.globals.iter().filter(|entry| entry.1 != Reach::default()) {
            globals.iter().for_each(|&global| self.summary.globals.entry(global).or_default().include(*reach));
        }
        self.summary
    }
}
