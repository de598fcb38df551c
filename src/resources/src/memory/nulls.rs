//! Null pointers that are followed.
//!
//! A pointer is followed from where it is null. That is a fault only if every way on from there goes through it, since a
//! test of something else may stand for a test of the pointer.

use super::exits::Exits;
use crate::flow::{Bond, Case, Code, Domain, Guard, Holder, Holders, Known, Mask, Match, Passage, Slot, Solver, Start};
use crate::flow::{TooWide, Value};
use crate::site::Site;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, FunctionId, InstId, Op, Operand, Place, Ty};
use sextant_library::{Failure, Library, Operation};

#[derive(Default)]
pub struct Summary {
    /// The parameters that it always goes through.
    followed: Vec<u32>,
    allocates: bool,
    /// When it returns the null pointer, and one place where it does.
    null_result: Option<(Guard, Site, NullCause)>,
}

pub type Summaries = FxHashMap<FunctionId, Summary>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NullCause {
    Fails(Failure),
    /// One of the user's functions returns the constant.
    Returned,
    /// The code has just found it to be null.
    Tested,
    /// It is still the constant that it was given.
    Unset,
    /// It is that constant on every path.
    Constant,
}

#[derive(Debug)]
pub struct NullUse {
    pub cause: NullCause,
    pub variable: Option<String>,
    pub source: Site,
    /// Where the function at `source` returns it.
    pub returned: Option<Site>,
    pub user: Site,
}

pub struct Nulls<'a> {
    solver: &'a Solver<'a>,
    summaries: &'a Summaries,
    exits: &'a Exits<'a>,
}

/// Follows one null pointer.
struct Null<'a> {
    code: &'a Code<'a>,
    summaries: &'a Summaries,
    user: Option<InstId>,
    /// Some path ends without going through it.
    is_avoided: bool,
    /// Where it is returned, and when.
    result: Option<(Guard, Option<Place>)>,
    /// The phi that receives it on the first edge.
    receiver: Option<InstId>,
}

impl<'a> Nulls<'a> {
    pub fn new(solver: &'a Solver<'a>, summaries: &'a Summaries, exits: &'a Exits<'a>) -> Self {
        Self { solver, summaries, exits }
    }

    fn follow(
        &self,
        start: Start,
        holders: Holders,
        mut known: Known,
        receiver: Option<InstId>,
    ) -> Result<Null<'a>, TooWide> {
        let code = self.solver.code;
        let mut null = Null { code, summaries: self.summaries, user: None, is_avoided: false, result: None, receiver };
        let is_possible = holders.iter().all(|(holder, _)| match holder {
            Holder::Value(value) => known.assume(&code.values, code.values.number(value.operand()), Mask::of(0)),
            Holder::Cell(_) => true,
        });
        if is_possible {
            self.solver.follow(&mut null, start, holders, known)?;
        }
        Ok(null)
    }

    pub fn summarise(&self, found: &mut Vec<NullUse>) -> Result<Summary, TooWide> {
        let (code, mut summary) = (self.solver.code, Summary::default());
        let alone = |value| Holders::of([(Holder::Value(value), Bond::Itself)]);
        let mut note = |null: Null, cause, value: Value, source: Site, returned: Option<Site>| {
            if let Some((guard, place)) = null.result.filter(|_| cause != NullCause::Tested) {
                let cause = if cause == NullCause::Unset { NullCause::Returned } else { cause };
                summary.null_result.get_or_insert((guard.clone(), Site::exit(code, place), cause)).0.join(&guard);
            }
            if let Some(user) = null.user.filter(|_| !null.is_avoided).map(|user| Site::of(code, user)) {
                let is_news = found.iter().all(|other| other.user != user);
                let variable = code.variable(value).map(String::from);
                found.extend(is_news.then_some(NullUse { cause, variable, source, returned, user }));
            }
        };
        for call in code.calls().filter(|&call| code.body[call].ty == Ty::Ptr) {
            let Some((cause, returned, known)) = self.null_result(call) else { continue };
            let null = self.follow(Start::After(call), alone(Value::Inst(call)), known, None)?;
            note(null, cause, Value::Inst(call), Site::of(code, call), returned);
        }
        for &from in &code.order.blocks {
            for (position, edge) in code.edges[from.index()].iter().enumerate() {
                let tested = edge.way.matches.iter().filter(|it| it.1 == Match::Null && it.2).map(|it| (it.0, None));
                let set =
                    edge.copies.iter().filter(|it| it.1 == Operand::Null).map(|it| (Value::Inst(it.0), Some(it.0)));
                let is_remote =
                    self.exits.is_after_failure(from) || edge.to.is_some_and(|to| self.exits.is_after_failure(to));
                for (value, receiver) in tested.chain(set.filter(|_| !is_remote && !shows_null(edge))) {
                    let Some(known) = self.solver.known_at_end(from) else { continue };
                    let holders = if receiver.is_some() { Holders::default() } else { alone(value) };
                    let null = self.follow(Start::Edge(from, position), holders, known, receiver)?;
                    let cause = if receiver.is_some() { NullCause::Unset } else { NullCause::Tested };
                    note(
                        null,
                        cause,
                        value,
                        Site::exit(code, code.body.return_in(from).or(code.body[from].place)),
                        None,
                    );
                }
            }
        }
        for choice in code.all_steps().filter(|it| {
            code.choices.contains_key(it) && code.body[*it].op.alternatives().any(|it| it == Operand::Null)
        }) {
            let Some(mut known) = self.solver.known_after(choice) else { continue };
            let mut sides =
                code.choices[&choice].iter().filter(|side| side.copies[0].1 == Operand::Null && !shows_null(side));
            if sides.next().is_some_and(|side| code.assume(side, &mut known)) {
                let null = self.follow(Start::After(choice), alone(Value::Inst(choice)), known, None)?;
                note(null, NullCause::Unset, Value::Inst(choice), Site::of(code, choice), None);
            }
        }
        let pointers = (0..).zip(&code.function.params).filter(|(_, param)| param.ty == Ty::Ptr);
        for (position, _) in pointers.filter(|_| code.world.traits(code.id).is_called) {
            let Ok(null) = self.follow(Start::Entry, alone(Value::Param(position)), Known::default(), None) else {
                continue;
            };
            summary.followed.extend((null.user.is_some() && !null.is_avoided).then_some(position));
        }
        for call in
            code.calls().filter(|&call| self.solver.is_reached(call) && code.arguments(call).contains(&Operand::Null))
        {
            let is_null = |position: usize| code.arguments(call).get(position) == Some(&Operand::Null);
            // R's own functions are the business of the rule on objects.
            if code.facts(call).is_none_or(|facts| !facts.uses_objects)
                && followed(code, self.summaries, call).any(is_null)
            {
                let site = Site::of(code, call);
                found.push(NullUse {
                    cause: NullCause::Constant,
                    variable: None,
                    source: site.clone(),
                    returned: None,
                    user: site,
                });
            }
        }
        // A function that makes what it returns gives null when it fails to, and mostly has raised an error by then.
        let makes = |call: InstId| {
            code.callee(call).is_some_and(|it| self.summaries.get(&it).is_some_and(|it| it.allocates))
                || code
                    .facts(call)
                    .is_some_and(|it| matches!(it.operation, Operation::Allocate { .. } | Operation::Reallocate))
                || (code.callee(call).is_none() && code.body[call].ty == Ty::Ptr)
        };
        summary.allocates = code.calls().any(makes);
        summary.null_result.take_if(|it| summary.allocates && it.2 == NullCause::Returned);
        Ok(summary)
    }

    /// If a call may give the null pointer: why, from where, and what is known then.
    fn null_result(&self, call: InstId) -> Option<(NullCause, Option<Site>, Known)> {
        let code = self.solver.code;
        if let Some(facts) = code.facts(call) {
            let failure = facts.failure().filter(|&failure| failure != Failure::OutOfMemory)?;
            return Some((NullCause::Fails(failure), None, self.solver.known_after(call)?));
        }
        let (guard, returned, cause) = self.summaries.get(&code.callee(call)?)?.null_result.as_ref()?;
        let mut known = self.solver.known_after(call)?;
        guard.assume(code, call, &mut known).then(|| (*cause, Some(returned.clone()), known))
    }
}

/// A function that gives null for null only hands on its caller's.
fn shows_null(edge: &Passage) -> bool {
    edge.way.matches.iter().any(|it| matches!(it, (Value::Param(_), Match::Null, true)))
}

/// The positions of the arguments that a call always goes through.
fn followed<'a>(code: &'a Code, summaries: &'a Summaries, call: InstId) -> impl Iterator<Item = usize> + 'a {
    let own = code.callee(call).and_then(|callee| summaries.get(&callee)).into_iter().flat_map(|it| &it.followed);
    let by_facts = code.facts(call).zip(code.callee(call)).into_iter().flat_map(move |(facts, callee)| {
        let listed = facts.followed(&Library::symbol(code.world.program, callee));
        // As `sprintf` does.
        let prints_into = facts.format == Some(1) && facts.outputs.contains(0);
        (0..code.arguments(call).len()).filter(move |&position| {
            listed.contains(position) || (prints_into && position == 0) || facts.needs_object(position)
        })
    });
    own.map(|&position| position as usize).chain(by_facts)
}

impl Domain for Null<'_> {
    type State = Holders;

    fn step(&mut self, inst: InstId, case: &mut Case<Holders>, _: &mut Vec<Case<Holders>>) -> bool {
        let (code, holders) = (self.code, &mut case.state);
        let is_null = |operand: &Operand| holders.bond(code, *operand).is_some();
        let is_followed = match &code.body[inst].op {
            Op::Load { address } | Op::Store { address, .. } => is_null(address),
            Op::Call { arguments, .. } if arguments.iter().any(is_null) => {
                followed(code, self.summaries, inst).filter_map(|position| arguments.get(position)).any(is_null)
            }
            _ => false,
        };
        self.user = self.user.or(is_followed.then_some(inst));
        holders.follow(code, inst);
        if matches!(code.body[inst].op, Op::Call { .. }) {
            holders.retain(|holder, _| matches!(holder, Holder::Value(_)));
        }
        !is_followed
    }

    fn cross(&mut self, _: BlockId, passage: &Passage, holders: &mut Holders, _: &Known) -> bool {
        if passage
            .way
            .matches
            .iter()
            .any(|&(value, other, is_equal)| holders.is_itself(value) && other == Match::Null && !is_equal)
        {
            return false;
        }
        holders.cross(self.code, passage);
        self.receiver
            .take()
            .into_iter()
            .for_each(|phi| holders.set(Holder::Value(Value::Inst(phi)), Some(Bond::Itself)));
        let is_raising = passage.to.is_some_and(|to| !self.code.order.may_return[to.index()]);
        self.is_avoided |= holders.is_empty() && !is_raising;
        !holders.is_empty()
    }

    fn minds(&self, choice: InstId, holders: &Holders) -> bool {
        holders.are_chosen_from(self.code, choice)
    }

    fn leave(&mut self, result: Option<Operand>, case: &Case<Holders>) {
        self.is_avoided = true;
        if case.state.left(self.code, result).contains(&(Slot::Result, Bond::Itself)) {
            let guard = Guard::of(self.code, &case.known, None);
            self.result.get_or_insert((guard.clone(), case.exit)).0.join(&guard);
        }
    }
}
