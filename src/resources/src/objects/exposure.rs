//! The story of an object that may be collected too early.

use super::calls::Calls;
use super::operands;
use super::record::Misuse;
use super::summary::{Need, Summaries};
use super::trail::Trail;
use crate::flow::{Bond, Code, Slot, Value};
use crate::lasting::Shelf;
use crate::site::{At, Site};
use sextant_ir::{FunctionId, InstId, Op, Program};
use sextant_library::{Operation, Risk};

/// Recursion has no end of calls.
const MAX_CHAIN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    Itself,
    /// Through a pointer to its data.
    Data,
    /// What it holds.
    Part,
}

/// What would keep the object.
#[derive(Clone, Debug, PartialEq)]
pub enum Mending {
    Protect,
    /// Its variable has a place on the stack, under the index of this name.
    Reprotect(String),
    /// The `PROTECT` of an earlier object in its variable doesn't hold this one.
    ProtectAgain,
    /// This call takes its protection away too early.
    Postpone(Site),
}

#[derive(Debug)]
pub struct Exposure {
    pub variable: Option<String>,
    /// The call that makes it, and those on the way down to the allocation.
    pub makers: Vec<Site>,
    pub makes: Risk,
    /// Likewise for the call that may collect it.
    pub collectors: Vec<Site>,
    pub collects: Risk,
    pub user: Site,
    pub used: Use,
    /// It is an argument of the call that may collect it, and the use lies in there.
    pub is_argument: bool,
    /// Its maker and the collector are operands of one expression.
    pub is_sibling: bool,
    pub mending: Mending,
}

/// A new object that is left in C's memory with nothing to keep it.
#[derive(Debug)]
pub struct Stored {
    pub maker: Site,
    pub makes: Risk,
    pub store: Site,
    pub(crate) shelf: Shelf,
}

#[derive(Default)]
pub struct Found {
    pub exposures: Vec<Exposure>,
    pub stored: Vec<Stored>,
}

impl Exposure {
    pub fn is_real(&self) -> bool {
        self.makes == Risk::Real && self.collects == Risk::Real
    }
}

/// Adds what an object's trail has come to. Each call that makes objects has one finding, the gravest.
pub fn add(found: &mut Found, calls: &Calls, trail: &Trail, maker: InstId, makes: Risk) {
    let code = calls.code;
    if let Some(exposure) = trail.gravest.as_ref().map(|misuse| exposure(calls, misuse, maker, makes)) {
        match found.exposures.last_mut().filter(|last| last.makers[0] == exposure.makers[0]) {
            Some(last) if exposure.is_real() && !last.is_real() => *last = exposure,
            Some(_) => {}
            None => found.exposures.push(exposure),
        }
    }
    let is_routine = code.world.traits(code.id).is_routine;
    let left = trail.exits.iter().filter(|exit| exit.record.preserved <= 0 && (is_routine || exit.slots.is_empty()));
    let mut stores = left.filter_map(|exit| {
        let store = exit.record.store.0?;
        let Op::Store { address, .. } = code.body[store].op else { return None };
        exit.record.holders.cells().find(|it| *it == (code.values.cell(address), Bond::Itself))?;
        Some((store, Shelf::at(code, address)?))
    });
    let stored = |(store, shelf)| Stored { maker: Site::of(code, maker), makes, store: Site::of(code, store), shelf };
    found.stored.extend(stores.next().map(stored));
}

fn exposure(calls: &Calls, misuse: &Misuse, maker: InstId, makes: Risk) -> Exposure {
    let (code, summaries, program) = (calls.code, calls.summaries, calls.code.world.program);
    let made_in = |function: FunctionId| {
        let made = &summaries.get(&function)?.made;
        made.iter().find(|made| made.risk == makes && made.entry.is_none()).or(made.first()).map(|made| made.maker)
    };
    let (mut collectors, mut at) = (Vec::new(), (code.id, misuse.collector));
    let mut user = misuse.user.map_or(Site::exit(code, misuse.exit), |user| Site::of(code, user));
    let mut within = misuse.within;
    while let Some((callee, need)) =
        within.and_then(|slot| need_at(program, summaries, at, slot)).filter(|_| collectors.len() < MAX_CHAIN)
    {
        collectors.push(Site::at(program, at));
        if code.world.is_own(callee) {
            user = need.user.map_or(Site { function: callee, place: need.exit, callee: None }, |it| {
                Site::at(program, (callee, it))
            });
        }
        (at, within) = ((callee, need.collector.unwrap_or(InstId(0))), need.within);
    }
    collectors.extend(chain(program, at, |function| summaries.get(&function)?.collector));
    let variable = code.variable(Value::Inst(maker)).map(String::from);
    Exposure {
        makers: chain(program, (code.id, maker), made_in),
        makes,
        collectors,
        collects: misuse.risk,
        user,
        used: match misuse.bond {
            Bond::Inside => Use::Data,
            Bond::Part => Use::Part,
            _ => Use::Itself,
        },
        is_argument: misuse.within.is_some(),
        is_sibling: misuse.within.is_none() && operands::are_siblings(code, maker, misuse.collector),
        mending: misuse
            .exposer
            .map_or_else(|| mending(code, variable.as_deref()), |it| Mending::Postpone(Site::of(code, it))),
        variable,
    }
}

fn callee_at(program: &Program, (function, call): At) -> Option<FunctionId> {
    program[function].body.as_ref()?[call].op.callee()
}

fn need_at<'a>(program: &Program, summaries: &'a Summaries, at: At, slot: Slot) -> Option<(FunctionId, &'a Need)> {
    let callee = callee_at(program, at)?;
    Some((callee, summaries.get(&callee)?.fates.get(&slot)?.need.as_ref()?))
}

/// A call, and in each callee the one that `next` gives.
fn chain(program: &Program, start: At, next: impl Fn(FunctionId) -> Option<InstId>) -> Vec<Site> {
    let down = |&at: &At| callee_at(program, at).and_then(|callee| Some((callee, next(callee)?)));
    std::iter::successors(Some(start), down).take(MAX_CHAIN).map(|at| Site::at(program, at)).collect()
}

fn mending(code: &Code, variable: Option<&str>) -> Mending {
    let name = |operand| code.variable(code.values.root(operand)?.0);
    let of_variable = code
        .calls()
        .filter(|&call| variable.is_some() && code.arguments(call).first().and_then(|&it| name(it)) == variable);
    let by_call = |call: InstId| match code.operation(call) {
        Operation::ProtectWithIndex => Some(Mending::Reprotect(name(*code.arguments(call).get(1)?)?.into())),
        Operation::Protect => Some(Mending::ProtectAgain),
        _ => None,
    };
    of_variable.filter_map(by_call).max_by_key(|it| matches!(it, Mending::Reprotect(_))).unwrap_or(Mending::Protect)
}
