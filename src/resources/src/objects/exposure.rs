//! The story of an object that may be collected too early.

use super::calls::Calls;
use super::operands;
use super::record::Misuse;
use super::summary::{Need, Summaries};
use super::trail::Trail;
use crate::flow::{Bond, Code, Holder, Slot, Value};
use crate::lasting::Shelf;
use crate::site::{At, MAX_CHAIN, Site, callee_at, chain, sites};
use sextant_ir::{FunctionId, InstId, Operand, Program};
use sextant_library::{Operation, Risk};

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
    /// The variable that its maker's result is assigned to.
    pub variable: Option<String>,
    /// That one, or else another that holds it.
    pub name: Option<String>,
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
    /// What it holds was made with it. A container may hold what others hold too.
    has_new_parts: bool,
}

/// A new object that is left in C's memory with nothing to keep it.
#[derive(Debug)]
pub struct Stored {
    pub maker: Site,
    pub makes: Risk,
    pub store: Site,
    pub(crate) shelf: Shelf,
}

/// An `UNPROTECT_PTR` of an object that is no longer on the stack.
#[derive(Debug)]
pub struct Stray {
    pub call: Site,
    pub earlier: Site,
}

#[derive(Default)]
pub struct Found {
    pub exposures: Vec<Exposure>,
    pub stored: Vec<Stored>,
    pub strays: Vec<Stray>,
}

impl Exposure {
    pub fn is_real(&self) -> bool {
        self.makes == Risk::Real && self.collects == Risk::Real
    }
}

/// Adds what an object's trail has come to. Each call that makes objects has one finding, the gravest.
pub fn add(found: &mut Found, calls: &Calls, trail: &Trail, maker: InstId, makes: Risk) {
    let code = calls.code;
    let is_lost = |it: &Exposure| it.used != Use::Part || trail.has_own_parts || it.has_new_parts;
    if let Some(exposure) = trail.gravest.as_ref().map(|misuse| exposure(calls, misuse, maker, makes)).filter(is_lost) {
        match found.exposures.last_mut().filter(|last| last.makers[0] == exposure.makers[0]) {
            Some(last) if exposure.is_real() && !last.is_real() => *last = exposure,
            Some(_) => {}
            None => found.exposures.push(exposure),
        }
    }
    found.strays.extend(
        trail.stray.map(|(call, earlier)| Stray { call: Site::of(code, call), earlier: Site::of(code, earlier) }),
    );
    let is_routine = code.world.traits(code.id).is_routine;
    let left = trail.exits.iter().filter(|exit| exit.record.preserved <= 0 && (is_routine || exit.slots.is_empty()));
    let address = |store: InstId| code.body[store].op.operands().next();
    let still_held = left.filter_map(|exit| {
        let cell = code.values.cell(address(exit.record.store.0?)?);
        exit.record.store.0.filter(|_| exit.record.holders.get(Holder::Cell(cell)) == Some(Bond::Itself))
    });
    let preserves = || code.calls().any(|call| matches!(code.operation(call), Operation::Preserve(_)));
    let lent_out = trail.lent_out.filter(|&store| matches!(address(store), Some(Operand::Global(..))) && !preserves());
    let mut stores = still_held.chain(lent_out).filter_map(|store| Some((store, Shelf::at(code, address(store)?)?)));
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
    collectors.extend(sites(program, chain(program, at, |function| summaries.get(&function)?.collector)));
    let makers = chain(program, (code.id, maker), made_in);
    let variable = code.variable(Value::Inst(maker)).map(String::from);
    let name = variable.clone().or_else(|| code.variable(misuse.value?).map(String::from));
    Exposure {
        has_new_parts: makers
            .last()
            .and_then(|&at| callee_at(program, at))
            .is_some_and(|it| fills(code.world.library.operation(it))),
        makers: sites(program, makers),
        makes,
        collectors,
        collects: misuse.risk,
        user,
        used: match misuse.bond {
            Bond::Inside => Use::Data,
            Bond::Part => Use::Part,
            _ => Use::Itself,
        },
        name,
        is_argument: misuse.within.is_some(),
        is_sibling: misuse.within.is_none() && operands::are_siblings(code, maker, misuse.collector),
        mending: misuse
            .exposer
            .map_or_else(|| mending(code, variable.as_deref()), |it| Mending::Postpone(Site::of(code, it))),
        variable,
    }
}

fn need_at<'a>(program: &Program, summaries: &'a Summaries, at: At, slot: Slot) -> Option<(FunctionId, &'a Need)> {
    let callee = callee_at(program, at)?;
    Some((callee, summaries.get(&callee)?.fates.get(&slot)?.need.as_ref()?))
}

fn fills(operation: Operation) -> bool {
    use Operation::*;
    matches!(operation, Evaluate | TryEvaluate | Coerce | MakeString | Map(_) | Give(..) | Duplicate { is_deep: true })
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
