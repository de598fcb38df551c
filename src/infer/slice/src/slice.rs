//! The backward slice: from the returns, and the writes and branches that may reach them, to what must be evaluated.
//!
//! It holds no R semantics. Floating-point work drops out of it, and with it whole numerical loops.

use super::induction;
use super::order::Order;
use super::{Code, Target, accesses};
use sextant_ir::{BlockId, Body, ControlFlow, Counter, FunctionId, InstId, Loop, Op, Operand, Terminator, Ty, reach};
use sextant_library::Evaluation;

/// How many operations deep a test of a size in doubles is recognised.
const MAX_SIZE_DEPTH: u32 = 4;

/// In a body this short, even the accesses that the data decides are followed, for the faults that they may show.
const MAX_WHOLE_BODY: usize = 120;

/// What a slice is for. Each level holds the one before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Shapes,
    /// Those that can lead to a requirement.
    Accesses,
    /// And all others that a rule may judge.
    Targets,
    /// Even the blocks that lead to no return, but no loop as such.
    Everything,
}

pub struct Plan {
    pub flow: ControlFlow,
    pub loops: Vec<LoopPlan>,
    pub order: Order,
    detail: Detail,
    /// For each block: whether its accesses are followed.
    regular: Vec<bool>,
    needed: Vec<bool>,
    deciding: Vec<bool>,
    returned: Vec<bool>,
}

#[derive(Default)]
pub struct LoopPlan {
    /// For a loop that needn't be evaluated: the pointers through which it stores floating-point numbers.
    pub only_fills: Option<Vec<Operand>>,
    pub counters: Vec<Counter>,
    /// The likeliest R code that its calls may run.
    pub r_code: Option<Evaluation>,
    /// The header's other phis that arithmetic changes.
    pub computed: Vec<InstId>,
    /// The header's phis that step to the next cell of a pairlist.
    pub walkers: Vec<InstId>,
    /// The blocks whose branch may leave the loop, depending on its own variables. They decide if it can be unrolled.
    pub tests: Vec<BlockId>,
    /// The counter and the limit that the header compares, if only the data can end the loop otherwise.
    pub bound: Option<[Operand; 2]>,
    /// Values that are used outside it without passing through a phi, as can happen in a loop with several entries.
    pub leaked: Vec<InstId>,
}

impl Plan {
    pub(super) fn new(code: &Code, function: FunctionId, body: &Body, detail: Detail) -> Plan {
        let (flow, with_accesses) = (ControlFlow::of(body), detail != Detail::Shapes);
        if detail == Detail::Everything {
            let (needed, deciding) = (vec![true; body.insts.len()], vec![true; body.blocks.len()]);
            let (loops, regular) = (Vec::new(), deciding.clone());
            return Plan {
                order: Order::new(code, body, &flow),
                flow,
                loops,
                detail,
                regular,
                needed,
                deciding,
                returned: returned(body),
            };
        }
        let controllers = flow.controllers(body);
        let mut regular = match with_accesses && body.insts.len() > MAX_WHOLE_BODY {
            true => accesses::regular_blocks(body, &flow, &controllers),
            false => vec![with_accesses; body.blocks.len()],
        };
        if let Some(targets) = (detail == Detail::Targets).then(|| code.targets(function)).flatten() {
            let accessing = targets.blocks().filter(|&block| targets.in_block(block) == Target::Access);
            accessing.for_each(|block| regular[block.index()] = true);
        }
        let has_accesses = |block: &BlockId| {
            regular[block.index()] && body[*block].inst_ids().any(|inst| accesses::address(body, inst).is_some())
        };
        let loops = flow.loops.iter().map(|cycle| {
            let (counters, tests) = (induction::counters(body, cycle), induction::tests(body, cycle));
            let insts = cycle.blocks.iter().flat_map(|&block| body[block].inst_ids());
            LoopPlan {
                r_code: insts.filter_map(|inst| r_code(code, body[inst].op.callee()?)).max(),
                only_fills: filled_pointers(code, body, cycle).filter(|_| !cycle.blocks.iter().any(has_accesses)),
                computed: induction::computed(body, cycle, &counters),
                bound: induction::bound(body, cycle, &counters, &tests),
                counters,
                walkers: induction::walkers(code, body, cycle),
                tests,
                leaked: leaked(body, &flow, cycle),
            }
        });
        let (loops, needed, deciding) = (loops.collect(), Vec::new(), Vec::new());
        let mut plan = Plan {
            order: Order::new(code, body, &flow),
            flow,
            loops,
            detail,
            regular: Vec::new(),
            needed,
            deciding,
            returned: returned(body),
        };

        // A loop has to be evaluated after all once a value of its own turns out to be needed.
        loop {
            plan.walk_back(code, body, &controllers, &regular);
            let mut settled = true;
            for (cycle, about) in plan.flow.loops.iter().zip(&mut plan.loops) {
                let mut insts = cycle.blocks.iter().flat_map(|&block| body[block].inst_ids());
                if about.only_fills.is_some() && insts.any(|inst| plan.needed[inst.index()] && !is_float(body, inst)) {
                    (about.only_fills, settled) = (None, false);
                }
            }
            if settled {
                return Plan { regular, ..plan };
            }
        }
    }

    /// Whether a path goes on once it comes to a block.
    pub fn enters(&self, block: BlockId) -> bool {
        self.detail == Detail::Everything || self.flow.is_live(block)
    }

    pub fn follows_accesses(&self, block: BlockId) -> bool {
        self.regular[block.index()]
    }

    pub fn is_needed(&self, inst: InstId) -> bool {
        self.needed[inst.index()]
    }

    /// Whether an instruction's result may be what the function returns, or what that is made from.
    pub fn is_returned(&self, inst: InstId) -> bool {
        self.returned[inst.index()]
    }

    /// Whether it matters which way a block's branch goes. If not, it goes every way.
    pub fn decides(&self, block: BlockId) -> bool {
        self.deciding[block.index()]
    }

    fn walk_back(&mut self, code: &Code, body: &Body, controllers: &[Vec<BlockId>], regular: &[bool]) {
        let (mut skipped, mut looped) = (vec![false; body.blocks.len()], vec![false; body.blocks.len()]);
        let mut pending: Vec<Demand> = Vec::new();
        for (cycle, about) in self.flow.loops.iter().zip(&self.loops).rev() {
            cycle.blocks.iter().for_each(|block| looped[block.index()] = true);
            if let Some(filled) = about.only_fills.as_ref().filter(|_| !skipped[cycle.header.index()]) {
                cycle.blocks.iter().for_each(|block| skipped[block.index()] = true);
                pending.extend(filled.iter().map(|&pointer| Demand::Target(pointer)));
            }
        }
        for id in body.block_ids().filter(|&id| self.flow.is_live(id) && !skipped[id.index()]) {
            let terminator = &body[id].terminator;
            let on_floats = matches!(terminator.operand(), Some(Operand::Inst(test)) if matches!(body[test].op, Op::Compare { ty: Ty::Float(_), .. }) && !is_of_integers(body, Operand::Inst(test), MAX_SIZE_DEPTH));
            // A check that raises an error tells what holds from there on.
            if matches!(terminator, Terminator::Return(_))
                || (!on_floats && terminator.successors().iter().any(|&next| !self.flow.is_live(next)))
            {
                pending.push(Demand::Branch(id));
                pending.extend((!looped[id.index()]).then_some(Demand::Reached(id)));
            }
            for inst in body[id].inst_ids().filter(|&inst| has_effect(code, &body[inst].op)) {
                pending.push(Demand::Effect(inst));
                pending.extend((!is_quiet(code, body, inst)).then_some(Demand::Reached(id)));
            }
            for inst in body[id].inst_ids().filter(|_| regular[id.index()]) {
                match (accesses::address(body, inst), &body[inst].op) {
                    (Some(address), _) => {
                        pending.extend([Demand::Effect(inst), Demand::Value(address), Demand::Reached(id)])
                    }
                    _ if accesses::compares_strings(code, body, inst) => {
                        pending.extend([Demand::Value(Operand::Inst(inst)), Demand::Reached(id)])
                    }
                    (_, op @ Op::Call { arguments, .. }) if has_effect(code, op) => {
                        let sizes = arguments
                            .iter()
                            .filter(|argument| !matches!(argument, Operand::Inst(value) if is_float(body, *value)));
                        pending.extend(sizes.map(|&argument| Demand::Value(argument)).chain([Demand::Reached(id)]));
                    }
                    _ => {}
                }
            }
        }
        let mut wholly = vec![false; body.insts.len()];
        let mut reached = vec![false; body.blocks.len()];
        (self.needed, self.deciding) = (wholly.clone(), reached.clone());
        while let Some(demand) = pending.pop() {
            match demand {
                Demand::Reached(block) if !std::mem::replace(&mut reached[block.index()], true) => {
                    pending.extend(controllers[block.index()].iter().copied().flat_map(Demand::way_through));
                }
                Demand::Branch(block)
                    if !skipped[block.index()] && !std::mem::replace(&mut self.deciding[block.index()], true) =>
                {
                    pending.extend(body[block].terminator.operand().map(Demand::Value));
                }
                Demand::Value(Operand::Inst(inst)) if !std::mem::replace(&mut wholly[inst.index()], true) => {
                    self.needed[inst.index()] = true;
                    if !skipped[body.block_of(inst).index()] {
                        body[inst].op.for_each_operand(|operand| pending.push(Demand::Value(operand)));
                    }
                    if let Op::Phi(incoming) = &body[inst].op {
                        pending.extend(incoming.iter().flat_map(|entry| Demand::way_through(entry.0)));
                    }
                }
                Demand::Target(Operand::Inst(inst)) if !self.needed[inst.index()] => {
                    self.needed[inst.index()] = true;
                    match &body[inst].op {
                        _ if skipped[body.block_of(inst).index()] => {}
                        Op::Offset { base, .. } => pending.push(Demand::Target(*base)),
                        Op::Phi(incoming) => pending.extend(incoming.iter().map(|entry| Demand::Target(entry.1))),
                        _ => pending.push(Demand::Value(Operand::Inst(inst))),
                    }
                }
                Demand::Effect(inst) => {
                    self.needed[inst.index()] = true;
                    demand_operands(code, body, inst, &mut pending);
                }
                _ => {}
            }
        }
    }
}

fn r_code(code: &Code, callee: FunctionId) -> Option<Evaluation> {
    match code.model(callee) {
        Some(model) => model.evaluation(&code.program[callee]),
        None => code.summaries[callee.index()].handlers,
    }
}

fn returned(body: &Body) -> Vec<bool> {
    let mut found = vec![false; body.insts.len()];
    let pointer = |operand: Operand| operand.inst().filter(|&inst| body[inst].ty == Ty::Ptr);
    let sources = |inst: InstId| match &body[inst].op {
        Op::Call { arguments, .. } => Vec::from_iter(arguments.first().copied().and_then(pointer)),
        op => op.operands().filter_map(pointer).collect(),
    };
    reach(body.results().filter_map(pointer), sources).for_each(|inst| found[inst.index()] = true);
    found
}

enum Demand {
    Value(Operand),
    /// Of a pointer, only what it points into.
    Target(Operand),
    /// What an instruction does, as opposed to its result.
    Effect(InstId),
    /// Which way a block's branch goes.
    Branch(BlockId),
    /// Whether a block runs.
    Reached(BlockId),
}

impl Demand {
    fn way_through(block: BlockId) -> [Demand; 2] {
        [Demand::Branch(block), Demand::Reached(block)]
    }
}

fn demand_operands(code: &Code, body: &Body, inst: InstId, pending: &mut Vec<Demand>) {
    let is_float = |operand: &Operand| matches!(operand, Operand::Inst(inst) if is_float(body, *inst));
    let may_be_pointer = |operand: &Operand| {
        matches!(operand, Operand::Inst(inst) if body[*inst].ty == Ty::Ptr) || matches!(operand, Operand::Global(..))
    };
    match &body[inst].op {
        Op::Store { address, ty: Ty::Float(_), .. } => pending.push(Demand::Target(*address)),
        Op::Call { callee: Operand::Function(function), arguments } if code.is_numerical(*function) => {
            let is_pointer =
                |index: usize| code.program[*function].params.get(index).is_none_or(|param| param.ty == Ty::Ptr);
            pending.extend(
                arguments.iter().enumerate().filter(|entry| is_pointer(entry.0)).map(|entry| Demand::Target(*entry.1)),
            );
        }
        Op::Call { callee, arguments }
            if matches!(body[inst].ty, Ty::Float(_)) && !arguments.iter().any(may_be_pointer) =>
        {
            let others = arguments.iter().filter(|argument| !is_float(argument));
            pending.extend(others.chain([callee]).copied().map(Demand::Value));
        }
        op => op.for_each_operand(|operand| pending.push(Demand::Value(operand))),
    }
}

/// Whether an effect is at most on floating-point numbers, as far as its looks go.
fn is_quiet(code: &Code, body: &Body, inst: InstId) -> bool {
    match body[inst].op {
        Op::Store { ty, .. } => matches!(ty, Ty::Float(_)),
        Op::Call { callee: Operand::Function(function), .. } => match code.model(function) {
            Some(model) => model.is_quiet(),
            None => code.is_numerical(function) || is_float(body, inst),
        },
        _ => is_float(body, inst),
    }
}

/// Whether a double is computed from integers alone, as a size is that is tested for overflow.
fn is_of_integers(body: &Body, operand: Operand, depth: u32) -> bool {
    let Operand::Inst(inst) = operand else { return matches!(operand, Operand::Float(_)) };
    match body[inst].op {
        Op::Cast { from: Ty::Int(_), .. } => true,
        Op::Binary { left, right, .. } | Op::Compare { left, right, .. } => {
            depth > 0 && [left, right].iter().all(|&operand| is_of_integers(body, operand, depth - 1))
        }
        _ => false,
    }
}

fn is_float(body: &Body, inst: InstId) -> bool {
    matches!(body[inst].ty, Ty::Float(_))
}

fn has_effect(code: &Code, op: &Op) -> bool {
    match op {
        Op::Store { .. } | Op::Other { writes: true, .. } => true,
        Op::Call { .. } => !op.callee().and_then(|callee| code.model(callee)).is_some_and(|model| model.is_pure()),
        _ => false,
    }
}

/// The pointers made before a loop through which it stores, if storing floating-point numbers is all that it does.
fn filled_pointers(code: &Code, body: &Body, cycle: &Loop) -> Option<Vec<Operand>> {
    let mut pending = Vec::new();
    for inst in cycle.blocks.iter().flat_map(|&block| body[block].inst_ids()) {
        match &body[inst].op {
            Op::Store { address, ty: Ty::Float(_), .. } => pending.push(*address),
            op if has_effect(code, op) => return None,
            _ => {}
        }
    }
    let (mut seen, mut bases) = (Vec::new(), Vec::new());
    while let Some(pointer) = pending.pop() {
        if seen.contains(&pointer) {
            continue;
        }
        seen.push(pointer);
        match pointer {
            Operand::Inst(inst) if cycle.defines(body, inst) => match &body[inst].op {
                Op::Offset { base, .. } => pending.push(*base),
                Op::Phi(incoming) => pending.extend(incoming.iter().map(|entry| entry.1)),
                _ => return None,
            },
            outside => bases.push(outside),
        }
    }
    Some(bases)
}

fn leaked(body: &Body, flow: &ControlFlow, cycle: &Loop) -> Vec<InstId> {
    let side_entry = |block: &BlockId| {
        *block != cycle.header && flow.predecessors[block.index()].iter().any(|&from| !cycle.contains(from))
    };
    // Loop-closed form covers every loop with one entry.
    if !cycle.blocks.iter().any(side_entry) {
        return Vec::new();
    }
    let mut used = Vec::new();
    for block in body.block_ids().filter(|&block| !cycle.contains(block)) {
        used.extend(body[block].terminator.operand());
        for inst in body[block].inst_ids() {
            match &body[inst].op {
                Op::Phi(incoming) => used.extend(incoming.iter().filter(|it| !cycle.contains(it.0)).map(|it| it.1)),
                op => used.extend(op.operands()),
            }
        }
    }
    used.into_iter().filter_map(Operand::inst).filter(|&inst| cycle.defines(body, inst)).collect()
}
