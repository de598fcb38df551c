//! What the analyses need to know of the whole program before they start.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Operand, Program, Terminator, Ty, reach};
use sextant_library::{Garbage, Library, Operation, Risk, is_object, is_sexp};
use sextant_shape::TypeCodes;

#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// It never returns.
    pub stops: bool,
    /// It only reads, so that two calls with the same arguments agree.
    pub is_reader: bool,
    /// It has to do with R's objects or its collector, or calls what has.
    pub touches_r: bool,
    pub is_called: bool,
    pub is_address_taken: bool,
    pub is_routine: bool,
    pub is_recursive: bool,
    pub garbage: Garbage,
    /// The library function that it only hands its arguments to.
    forwards: Option<FunctionId>,
}

/// What is given to analyse.
pub struct Subject<'a> {
    pub program: &'a Program,
    pub library: &'a Library,
    pub types: &'a TypeCodes,
    /// The functions that R can call, each with whether a table registers it.
    pub routines: Vec<(FunctionId, bool)>,
    pub is_whole: bool,
}

pub struct World<'a> {
    pub program: &'a Program,
    pub library: &'a Library,
    pub types: &'a TypeCodes,
    /// No file of the package is missing.
    pub is_whole: bool,
    /// The functions that the user's code reaches. Those of a group call each other, and callees come first.
    pub groups: Vec<Vec<FunctionId>>,
    traits: Vec<Traits>,
}

impl<'a> World<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        let &Subject { program, library, types, is_whole, .. } = subject;
        let traits = vec![Traits::default(); program.functions.len()];
        let mut world = Self { program, library, types, is_whole, groups: Vec::new(), traits };
        let in_tables = program.globals.iter().flat_map(|global| global.operands()).filter_map(Operand::function);
        in_tables.for_each(|id| world.traits[id.index()].is_address_taken = true);
        world.groups = world.call_groups();
        for id in program.function_ids() {
            if world.body(id).is_none() {
                world.describe_declared(id);
            }
        }
        for group in world.groups.clone() {
            let is_recursive = group.len() > 1 || program[group[0]].callees().contains(&group[0]);
            group.iter().for_each(|id| world.traits[id.index()].is_recursive = is_recursive);
            // The second round hands on what the first found to the callers within the group.
            for _ in 0..group.len().min(2) {
                group.iter().for_each(|&id| world.describe_defined(id));
            }
            let touches_r = group.iter().any(|&id| world.traits(id).touches_r);
            group.iter().for_each(|id| world.traits[id.index()].touches_r = touches_r);
        }
        // Without a table, any function that returns an object could be a routine, but one that C calls is a helper.
        for &(routine, is_registered) in &subject.routines {
            let traits = &mut world.traits[routine.index()];
            traits.is_routine |= is_registered || !traits.is_called;
        }
        world
    }

    /// The function that an instruction calls by name, or the library's that this is a mere wrapper of.
    pub fn callee(&self, body: &Body, inst: InstId) -> Option<FunctionId> {
        body[inst].op.callee().map(|callee| self.traits(callee).forwards.unwrap_or(callee))
    }

    pub fn operation(&self, body: &Body, inst: InstId) -> Operation {
        self.callee(body, inst).map_or(Operation::Other, |callee| self.library.operation(callee))
    }

    /// Whether all that it does is to evaluate a call, and its name says that this is one of `stop()`.
    fn raises_through_r(&self, id: FunctionId, body: &Body) -> bool {
        let is_straight = body
            .blocks
            .iter()
            .all(|block| !matches!(block.terminator, Terminator::Branch { .. } | Terminator::Switch { .. }));
        let evaluates = || body.direct_calls().any(|call| self.library.operation(call.1) == Operation::Evaluate);
        let name = || self.program[id].source_name().to_lowercase();
        let sounds_so = || name().split(['_', ':']).any(|word| ["stop", "abort", "error", "throw"].contains(&word));
        self.program[id].returns == Ty::Void && is_straight && evaluates() && sounds_so()
    }

    fn forwarded(&self, id: FunctionId, body: &Body) -> Option<FunctionId> {
        let [inst] = &body.insts[..] else { return None };
        let Op::Call { arguments, .. } = &inst.op else { return None };
        let passes_all = arguments.iter().copied().eq((0..self.program[id].params.len() as u32).map(Operand::Param));
        let gives_result =
            self.program[id].returns == inst.ty && body.results().all(|it| it == Operand::Inst(InstId(0)));
        self.callee(body, InstId(0))
            .filter(|&callee| passes_all && gives_result && self.library.facts(callee).is_some())
    }

    pub fn traits(&self, function: FunctionId) -> &Traits {
        &self.traits[function.index()]
    }

    /// `None` where the library's facts say what the function does.
    pub fn body(&self, function: FunctionId) -> Option<&'a Body> {
        self.program[function].body.as_ref().filter(|_| self.library.facts(function).is_none())
    }

    /// Whether the user wrote the function, so that it may have findings.
    pub fn is_own(&self, function: FunctionId) -> bool {
        let is_written = self.program[function].place.is_none_or(|place| self.program.is_users(place.file));
        is_written && self.body(function).is_some() && !self.program.is_from_library(function)
    }

    /// The call at which a block stops, as an index into the instructions.
    pub fn stop_in(&self, body: &Body, block: BlockId) -> Option<u32> {
        let stops = |at: &u32| body.insts[*at as usize].op.callee().is_some_and(|callee| self.traits(callee).stops);
        body[block].insts.clone().find(stops)
    }

    fn call_groups(&self) -> Vec<Vec<FunctionId>> {
        let defined = |id: &FunctionId| self.body(*id).is_some();
        let starts = self.program.function_ids().filter(defined).filter(|&id| !self.program.is_from_library(id));
        let callees = |id: FunctionId| self.program[id].callees().filter(defined);
        let reached: FxHashSet<FunctionId> = reach(starts, callees).collect();
        let ids = self.program.function_ids().filter(|id| reached.contains(id));
        let edges = ids.flat_map(|id| callees(id).chain([id]).map(move |callee| (id.0, callee.0)));
        let groups = kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).into_iter();
        let groups = groups.map(|group| group.iter().map(|node| FunctionId(node.index() as u32)).collect_vec());
        groups.filter(|group| reached.contains(&group[0])).collect()
    }

    fn describe_declared(&mut self, id: FunctionId) {
        let traits = &mut self.traits[id.index()];
        traits.stops = self.program[id].no_return;
        let Some(facts) = self.library.facts(id) else { return };
        traits.garbage = Garbage::of(&Library::symbol(self.program, id), facts);
        traits.stops |= facts.stops();
        traits.is_reader = only_reads(facts.operation);
        let is_on_stack = matches!(facts.operation, Operation::Unprotect | Operation::UnprotectObject);
        let is_on_objects = matches!(facts.operation, Operation::ProtectWithIndex | Operation::Reprotect);
        traits.touches_r = facts.uses_objects
            || (traits.garbage.collects != Risk::Never && !traits.stops)
            || (is_on_stack || is_on_objects || facts.operation == Operation::Release);
    }

    fn describe_defined(&mut self, id: FunctionId) {
        let (function, Some(body)) = (&self.program[id], self.body(id)) else { return };
        let next = |block| successors(body, block, self.stop_in(body, block).is_some());
        let returns = |block: BlockId| {
            matches!(body[block].terminator, Terminator::Return(_)) && self.stop_in(body, block).is_none()
        };
        let stops = function.no_return || self.raises_through_r(id, body) || !reach([BlockId(0)], next).any(returns);
        let has_objects = function.params.iter().any(is_object) || function.source_type.as_ref().is_some_and(is_sexp);
        let is_own = !self.program.is_from_library(id);
        let (mut is_reader, mut touches_r) = (!function.params.is_empty(), has_objects);
        for inst in &body.insts {
            match (&inst.op, inst.op.callee()) {
                (_, Some(callee)) => {
                    is_reader &= self.traits(callee).is_reader || self.traits(callee).stops;
                    touches_r |= self.traits(callee).touches_r;
                    self.traits[callee.index()].is_called |= callee != id;
                }
                (Op::Call { .. }, None) => (is_reader, touches_r) = (false, touches_r || is_own),
                (Op::Store { .. } | Op::Other { writes: true, .. }, _) => is_reader = false,
                _ => {}
            }
        }
        body.data_operands()
            .filter_map(Operand::function)
            .for_each(|it| self.traits[it.index()].is_address_taken = true);
        let forwards = self.forwarded(id, body);
        let traits = &mut self.traits[id.index()];
        *traits = Traits { stops, is_reader, touches_r, forwards, ..*traits };
    }
}

/// The blocks that may follow one. After a call that stops, that is only where an exception goes.
pub fn successors(body: &Body, block: BlockId, stops: bool) -> Vec<BlockId> {
    match &body[block].terminator {
        Terminator::Invoke { unwind, .. } if stops => vec![*unwind],
        _ if stops => Vec::new(),
        terminator => terminator.successors(),
    }
}

fn only_reads(operation: Operation) -> bool {
    use Operation::*;
    let of_vectors = matches!(operation, TypeOf | Length | Extent(_) | AsScalar(_) | AsBool | Data(_) | Element(_));
    let of_parts = matches!(operation, GetAttribute | GetSlot | Follow(..) | FollowHead(_) | Install | PrintName);
    let of_values = matches!(operation, CompareStrings | CompareBytes | StringLength | IsMissing | IsFinite);
    of_vectors || of_parts || of_values || operation.is_test() || matches!(operation, IsShared | IsAltrep)
}
