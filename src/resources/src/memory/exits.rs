//! The ways out of a function other than a return: R's jumps, and C++'s exceptions.

use crate::flow::{Code, Guard, Known, Match, Passage, Solver, Value};
use crate::site::{Site, chain, sites};
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, FunctionId, InstId, Op, Operand, Terminator, reach};
use sextant_library::{Failure, Jump, Library, Memory, Operation, cxx};

/// Words of the errors that their authors hold to be out of reach, or that tell of a failed allocation.
const REMOTE: [&str; 12] = [
    "internal",
    "impossible",
    "unreachable",
    "should n",
    "shouldn't",
    "never",
    "bug",
    "please report",
    "programming error",
    "assert",
    "memory",
    "alloc",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leaving {
    Jump(Jump),
    Throw,
}

#[derive(Clone)]
pub struct Way {
    pub leaving: Leaving,
    /// It takes a failed allocation, or what the code calls impossible.
    pub is_remote: bool,
    guard: Guard,
    call: InstId,
}

/// The likeliest jump and the likeliest throw of each function.
pub type Summaries = FxHashMap<FunctionId, Vec<Way>>;

/// R jumps out of a C++ function that has objects to destroy.
#[derive(Debug)]
pub struct SkippedCleanup {
    pub jump: Jump,
    /// The call, and those on the way down to R's function.
    pub calls: Vec<Site>,
    pub variable: Option<String>,
    /// One of them is an exception that the function has caught.
    pub is_in_handler: bool,
}

pub struct Exits<'a> {
    solver: &'a Solver<'a>,
    summaries: &'a Summaries,
    /// For each block, whether only a failed allocation leads to it.
    after_failure: Vec<bool>,
    ways: FxHashMap<InstId, Way>,
}

impl<'a> Exits<'a> {
    pub fn of(solver: &'a Solver<'a>, summaries: &'a Summaries) -> Self {
        let code = solver.code;
        let mut after_failure = vec![false; code.body.blocks.len()];
        for &block in code.order.blocks.iter().skip(1) {
            let fails = |from: &BlockId| {
                let mut edges = code.edges[from.index()].iter().filter(|edge| edge.to == Some(block)).peekable();
                after_failure[from.index()] || (edges.peek().is_some() && edges.all(|edge| shows_failure(code, edge)))
            };
            let is_forward = |from: &&BlockId| code.order.ranks[from.index()] < code.order.ranks[block.index()];
            after_failure[block.index()] = code.order.predecessors[block.index()].iter().filter(is_forward).all(fails);
        }
        let mut exits = Self { solver, summaries, after_failure, ways: FxHashMap::default() };
        exits.ways = code.calls().filter_map(|call| Some((call, exits.find_way(call)?))).collect();
        exits
    }

    pub fn is_after_failure(&self, block: BlockId) -> bool {
        self.after_failure[block.index()]
    }

    /// How a call may leave on the paths of a case.
    pub fn way(&self, call: InstId, known: &Known) -> Option<&Way> {
        self.ways.get(&call).filter(|way| way.guard.admits(self.solver.code, call, known))
    }

    /// A call that leaves, and those on the way down to the library's function.
    pub fn chain(&self, call: InstId, leaving: Leaving) -> Vec<Site> {
        let (code, program) = (self.solver.code, self.solver.code.world.program);
        let next =
            |function| self.summaries.get(&function)?.iter().find(|way| way.leaving == leaving).map(|way| way.call);
        sites(program, chain(program, (code.id, call), next))
    }

    fn find_way(&self, call: InstId) -> Option<Way> {
        let (code, callee) = (self.solver.code, self.solver.code.callee(call)?);
        let (program, is_remote) = (code.world.program, self.is_after_failure(code.body.block_of(call)));
        let direct = |leaving| Way {
            leaving,
            is_remote: is_remote || is_called_remote(code, call),
            guard: Guard::always(),
            call,
        };
        match code.facts(call) {
            Some(facts) if facts.operation == Operation::Throw => Some(direct(Leaving::Throw)),
            Some(facts) => facts.jump(&Library::symbol(program, callee)).map(Leaving::Jump).map(direct),
            None if code.world.traits(callee).stops && cxx::wording(&program[callee]) == Some(cxx::Wording::Raises) => {
                Some(direct(Leaving::Throw))
            }
            None => {
                let known = self.solver.known_after(call).filter(|_| self.summaries.contains_key(&callee))?;
                let ways = self.summaries[&callee].iter().filter(|way| way.guard.admits(code, call, &known));
                let way = ways.max_by_key(|way| (!way.is_remote, way.leaving))?;
                Some(Way { is_remote: is_remote || way.is_remote, call, ..way.clone() })
            }
        }
    }

    pub fn summary(&self) -> Vec<Way> {
        let (code, mut all) = (self.solver.code, Vec::<Way>::new());
        // A lambda is mostly run under a library's guard against jumps.
        for call in code.calls().filter(|_| !code.function.source_name().ends_with("(lambda)")) {
            let (Some(way), Some(known)) = (self.ways.get(&call), self.solver.known_after(call)) else { continue };
            let guard = Guard::of(code, &known, None);
            match all.iter_mut().find(|other| (other.leaving, other.is_remote) == (way.leaving, way.is_remote)) {
                _ if way.leaving == Leaving::Throw
                    && self.cleanup(call).any(|it| code.operation(it) == Operation::BeginCatch) => {}
                Some(other) => other.guard.join(&guard),
                None => all.push(Way { guard, ..way.clone() }),
            }
        }
        all.sort_by_key(|way| way.is_remote);
        all
    }

    /// The calls that would run if a call threw, as far as a handler.
    fn cleanup(&self, call: InstId) -> impl Iterator<Item = InstId> {
        let (code, block) = (self.solver.code, self.solver.code.body.block_of(call));
        let start = match code.body[block].terminator {
            Terminator::Invoke { unwind, .. } if code.steps[block.index()].last() == Some(&call) => Some(unwind),
            _ => None,
        };
        let calls = move |block: BlockId| {
            code.steps[block.index()].iter().copied().filter(move |&it| code.callee(it).is_some())
        };
        let catches = move |block| calls(block).any(|call| code.operation(call) == Operation::BeginCatch);
        let next = move |block| if catches(block) { Vec::new() } else { code.body.normal_successors(block) };
        let until_caught = move |block| {
            calls(block).scan(false, move |is_caught, call| {
                (!std::mem::replace(is_caught, code.operation(call) == Operation::BeginCatch)).then_some(call)
            })
        };
        reach(start, next).flat_map(until_caught)
    }

    pub fn skipped_cleanups(&self) -> Vec<SkippedCleanup> {
        let code = self.solver.code;
        let ends_catch = |call: &InstId| code.callee(*call).is_some_and(|it| cxx::ends_catch(&code.world.program[it]));
        let releases = |call: &InstId| match code.facts(*call) {
            Some(facts) if facts.memory == Some(Memory::Frees) || facts.operation == Operation::Release => true,
            _ => ends_catch(call) || code.callee(*call).is_some_and(|it| destroys_storage(code, it)),
        };
        let skipped = |call: InstId| {
            let way = self.ways.get(&call).filter(|way| !way.is_remote && self.solver.is_reached(call))?;
            let Leaving::Jump(jump) = way.leaving else { return None };
            let all: Vec<InstId> = self.cleanup(call).filter(releases).collect();
            let variable = all.iter().find_map(|&release| owner(code, *code.arguments(release).first()?));
            (!all.is_empty()).then(|| SkippedCleanup {
                jump,
                calls: self.chain(call, way.leaving),
                variable,
                is_in_handler: all.iter().any(ends_catch),
            })
        };
        code.calls().filter(|_| !code.unwinding.is_empty()).filter_map(skipped).collect()
    }
}

/// Whether it is a destructor that gives anything back. R itself restores the protection stack.
fn destroys_storage(code: &Code, function: FunctionId) -> bool {
    let (world, program) = (code.world, code.world.program);
    let releases = |id: FunctionId| match world.library.facts(id) {
        Some(facts) if matches!(facts.memory, Some(Memory::Frees | Memory::Closes)) => true,
        Some(facts) if facts.operation == Operation::Release => true,
        _ => {
            world.body(id).is_none()
                && program[id].source_name().contains('~')
                && !program[id].source_name().contains("allocator")
        }
    };
    program[function].source_name().contains('~') && reach([function], |id| program[id].callees()).any(releases)
}

/// The variable that is destroyed, given its address or a pointer that is read from it.
fn owner(code: &Code, operand: Operand) -> Option<String> {
    let address = match code.body.definition(code.source(operand)) {
        Some(&Op::Load { address }) => address,
        _ => operand,
    };
    let value = code.values.root(address)?.0;
    code.variable(value)
        .filter(|_| matches!(value, Value::Inst(it) if matches!(code.body[it].op, Op::Alloca { .. })))
        .map(String::from)
}

pub fn shows_failure(code: &Code, edge: &Passage) -> bool {
    let allocates = |inst: InstId| {
        let is_own_maker = |callee: FunctionId| code.world.library.allocates(callee, &code.world.program[callee]);
        code.facts(inst).map_or_else(
            || code.callee(inst).is_some_and(is_own_maker),
            |it| it.releaser().is_some() && it.failure() != Some(Failure::Outside),
        )
    };
    let is_new = |inst: InstId| match code.body[inst].op {
        Op::Load { address } => code.all_steps().any(|step| {
            let Op::Store { address: to, value, .. } = code.body[step].op else { return false };
            code.values.cell(to) == code.values.cell(address) && code.source(value).inst().is_some_and(allocates)
        }),
        _ => allocates(inst),
    };
    edge.way.matches.iter().any(|it| matches!(*it, (Value::Inst(inst), Match::Null, true) if is_new(inst)))
}

fn is_called_remote(code: &Code, call: InstId) -> bool {
    let translated = |operand: Operand| {
        let inst = operand.inst().filter(|&it| matches!(code.operation(it), Operation::Gettext(_)));
        inst.map_or(&[][..], |it| code.arguments(it)).iter().copied().chain([operand])
    };
    let mut texts =
        code.arguments(call).iter().copied().flat_map(translated).filter_map(|it| code.world.program.literal(it));
    texts.any(|text| {
        let text = String::from_utf8_lossy(text).to_lowercase();
        REMOTE.iter().any(|words| text.contains(words))
    })
}
