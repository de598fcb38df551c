//! What a function does to the blocks that it is given, and which new ones it leaves.

use crate::flow::{Bond, Code, Guard, Holder, Holders, Known, Mask, Slot, Solver, Value};
use rustc_hash::FxHashMap;
use sextant_ir::{FunctionId, InstId, Operand, Ty};
use sextant_library::{Memory, Operation, names};
use sextant_shape::Name;
use smallvec::SmallVec;
use std::collections::BTreeMap;

pub type Summaries = FxHashMap<FunctionId, Summary>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// It lasts until it is handed to the function of this name.
    Until(&'static str),
    /// R releases it when the call from R ends.
    Transient,
}

#[derive(Default)]
pub struct Summary {
    pub fates: BTreeMap<Slot, Fate>,
    made: Vec<Made>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Freeing {
    Never,
    Sometimes,
    /// On every path that returns, with this function.
    Always(Name),
}

pub struct Fate {
    pub freeing: Freeing,
    pub is_read: bool,
    pub may_escape: bool,
    pub copies: SmallVec<[(Slot, Bond); 1]>,
    /// The cell that held it holds something else.
    pub is_overwritten: bool,
}

/// A new block that a function returns.
struct Made {
    family: Family,
    guard: Guard,
}

impl Summary {
    pub fn add_made(&mut self, family: Family, guard: &Guard) {
        match self.made.iter_mut().find(|made| made.family == family) {
            Some(made) => made.guard.join(guard),
            None => self.made.push(Made { family, guard: guard.clone() }),
        }
    }
}

/// The blocks that a call makes, each with what is known then.
pub fn new_blocks(solver: &Solver, summaries: &Summaries, call: InstId) -> Vec<(Holders, Family, Known)> {
    let code = solver.code;
    let own = code.facts(call).filter(|_| code.body[call].ty == Ty::Ptr).and_then(|facts| match facts.memory? {
        Memory::Until(releaser) => Some(Family::Until(releaser)),
        Memory::Transient => Some(Family::Transient),
        Memory::Frees | Memory::Closes => None,
    });
    let made = code.callee(call).and_then(|callee| summaries.get(&callee)).map_or(&[][..], |summary| &summary.made);
    let all = own
        .map(|family| (family, Guard::always()))
        .into_iter()
        .chain(made.iter().map(|it| (it.family, it.guard.clone())));
    let seed = |(family, guard): (Family, Guard)| {
        let mut known = solver.known_after(call)?;
        let exists = known.assume(&code.values, code.values.number(Operand::Inst(call)), !Mask::of(0));
        let holders = Holders::of([(Holder::Value(Value::Inst(call)), Bond::Itself)]);
        (exists && !guard.wants_null(code, call) && guard.assume(code, call, &mut known))
            .then_some((holders, family, known))
    };
    all.filter_map(seed).collect()
}

/// For a library function that releases its first argument, the name of the function that goes with its kind of block.
pub fn releaser_of(code: &Code, call: InstId) -> Option<Name> {
    let facts = code.facts(call)?;
    match facts.memory? {
        Memory::Frees | Memory::Closes => Some(names::spoken_name(&code.world.program[code.callee(call)?].name).into()),
        Memory::Until(releaser) if facts.operation == Operation::Reallocate => Some(releaser.into()),
        _ => None,
    }
}

/// The arguments that a call surely releases.
pub fn released_by(code: &Code, summaries: &Summaries, call: InstId) -> Vec<(Operand, Name)> {
    let fates =
        code.callee(call).and_then(|callee| summaries.get(&callee)).into_iter().flat_map(|summary| &summary.fates);
    let by_summary = fates.filter_map(|(slot, fate)| match (slot, fate.freeing) {
        (Slot::Param(position), Freeing::Always(releaser)) => Some((*position as usize, releaser)),
        _ => None,
    });
    let all = releaser_of(code, call).map(|releaser| (0, releaser)).into_iter().chain(by_summary);
    all.filter_map(|(position, releaser)| Some((*code.arguments(call).get(position)?, releaser))).collect()
}
