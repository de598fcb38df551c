//! Follows a domain's states through a function until nothing new comes.

use super::code::Code;
use super::conditions::Passage;
use super::deciders::Deciders;
use super::known::Known;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, InstId, Operand, Place, Terminator, Ty};
use std::collections::BTreeSet;

/// The most states at one block. There is no other limit, and real code has a few dozen at most.
const MAX_CASES: usize = 512;

pub struct TooWide;

/// What a message needs of one of the paths to a state. It tells no states apart.
#[derive(Clone, Copy, Default)]
pub struct Witness<T>(pub T);

impl<T> PartialEq for Witness<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone)]
pub struct Case<S> {
    pub state: S,
    pub known: Known,
    /// The `return` that it is on the way from, or the branch that led to one.
    pub exit: Option<Place>,
}

/// Each method that gives a `bool` says whether the case goes on.
pub trait Domain {
    type State: Clone + PartialEq;

    /// A load, a store or a call. Other cases that come of it go into `forks`.
    fn step(&mut self, inst: InstId, case: &mut Case<Self::State>, forks: &mut Vec<Case<Self::State>>) -> bool;

    /// `known` has the passage's facts, but not yet its copies.
    fn cross(&mut self, from: BlockId, passage: &Passage, state: &mut Self::State, known: &Known) -> bool;

    /// Whether it matters to the state which side a choice takes.
    fn minds(&self, choice: InstId, state: &Self::State) -> bool;

    fn leave(&mut self, result: Option<Operand>, case: &Case<Self::State>);

    /// The state in which a handler or a clean-up is entered if the call throws.
    fn unwind(&mut self, _call: InstId, _state: &Self::State) -> Option<Self::State> {
        None
    }

    /// An exception goes on to the caller.
    fn resume(&mut self, _state: &Self::State) {}

    /// Adds to a state what an equal one has gathered. True if that is anything.
    fn absorb(_state: &mut Self::State, _other: &Self::State) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub enum Start {
    Entry,
    After(InstId),
    /// Along one of a block's edges, by its position.
    Edge(BlockId, usize),
}

/// The cases where each block starts, with whether they have yet to be followed.
type Cases<S> = FxHashMap<BlockId, Vec<(Case<S>, bool)>>;

pub struct Solver<'a> {
    pub code: &'a Code<'a>,
    /// What holds on all paths to each block that can be reached.
    on_entry: FxHashMap<BlockId, Known>,
}

impl<'a> Solver<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let mut run = Run::new(code, &mut Paths, &Deciders::default())
            .finish(Start::Entry, (), Known::default())
            .ok()
            .expect("one state is never too many");
        let joined = |cases: Vec<(Case<()>, bool)>| {
            cases
                .into_iter()
                .map(|it| it.0.known)
                .reduce(|mut all, other| (all.join(&other), all).1)
                .unwrap_or_default()
        };
        Self { code, on_entry: run.drain().map(|(block, cases)| (block, joined(cases))).collect() }
    }

    /// What holds on all paths just after an instruction, if there are any.
    pub fn known_after(&self, inst: InstId) -> Option<Known> {
        let block = self.code.body.block_of(inst);
        let mut known = self.on_entry.get(&block)?.clone();
        let steps = self.code.steps[block.index()].iter().take_while(|&&step| step <= inst);
        steps.for_each(|&step| self.code.overwrite(step, &mut known));
        Some(known)
    }

    pub fn known_at_end(&self, block: BlockId) -> Option<Known> {
        let last = self.code.steps[block.index()].last();
        last.map_or_else(|| self.on_entry.get(&block).cloned(), |&last| self.known_after(last))
    }

    pub fn is_reached(&self, inst: InstId) -> bool {
        self.on_entry.contains_key(&self.code.body.block_of(inst))
    }

    pub fn follow<D: Domain>(
        &self,
        domain: &mut D,
        start: Start,
        state: D::State,
        known: Known,
    ) -> Result<(), TooWide> {
        self.follow_apart(domain, &Deciders::default(), (start, state, known))
    }

    pub fn follow_apart<D: Domain>(
        &self,
        domain: &mut D,
        deciders: &Deciders,
        (start, state, known): (Start, D::State, Known),
    ) -> Result<(), TooWide> {
        Run::new(self.code, domain, deciders).finish(start, state, known).map(drop)
    }
}

/// The domain with one state, which only gathers what is known.
struct Paths;

impl Domain for Paths {
    type State = ();

    fn step(&mut self, _: InstId, _: &mut Case<()>, _: &mut Vec<Case<()>>) -> bool {
        true
    }

    fn cross(&mut self, _: BlockId, _: &Passage, _: &mut (), _: &Known) -> bool {
        true
    }

    fn minds(&self, _: InstId, _: &()) -> bool {
        false
    }

    fn leave(&mut self, _: Option<Operand>, _: &Case<()>) {}

    fn unwind(&mut self, _: InstId, _: &()) -> Option<()> {
        Some(())
    }
}

fn are_alike<S: PartialEq>(code: &Code, deciders: &Deciders, block: BlockId, one: &Case<S>, other: &Case<S>) -> bool {
    one.state == other.state && one.exit == other.exit && !deciders.tell_apart(code, block, &one.known, &other.known)
}

struct Run<'a, D: Domain> {
    code: &'a Code<'a>,
    domain: &'a mut D,
    deciders: &'a Deciders,
    cases: Cases<D::State>,
    /// The ranks of the blocks that have cases to follow.
    pending: BTreeSet<u32>,
    is_too_wide: bool,
}

impl<'a, D: Domain> Run<'a, D> {
    fn new(code: &'a Code<'a>, domain: &'a mut D, deciders: &'a Deciders) -> Self {
        Self { code, domain, deciders, cases: Cases::default(), pending: BTreeSet::new(), is_too_wide: false }
    }

    fn finish(mut self, start: Start, state: D::State, known: Known) -> Result<Cases<D::State>, TooWide> {
        let case = Case { state, known, exit: None };
        match start {
            Start::Entry => self.arrive(BlockId(0), case),
            Start::Edge(from, edge) => self.take(from, &self.code.edges[from.index()][edge], case),
            Start::After(inst) => self.run_block(self.code.body.block_of(inst), Some(inst), vec![case]),
        }
        while let Some(rank) = self.pending.pop_first().filter(|_| !self.is_too_wide) {
            let block = self.code.order.blocks[rank as usize];
            let waiting = self.cases.get_mut(&block).into_iter().flatten();
            let cases = waiting.filter_map(|(case, is_new)| std::mem::take(is_new).then(|| case.clone())).collect();
            self.run_block(block, None, cases);
        }
        if self.is_too_wide { Err(TooWide) } else { Ok(self.cases) }
    }

    fn arrive(&mut self, block: BlockId, case: Case<D::State>) {
        let cases = self.cases.entry(block).or_default();
        match cases.iter_mut().find(|(other, _)| are_alike(self.code, self.deciders, block, other, &case)) {
            Some((other, is_new)) => {
                if !(other.known.join(&case.known) | D::absorb(&mut other.state, &case.state)) {
                    return;
                }
                *is_new = true;
            }
            None => {
                self.is_too_wide |= cases.iter().filter(|other| other.0.exit == case.exit).count() >= MAX_CASES;
                cases.push((case, true));
            }
        }
        self.pending.insert(self.code.order.ranks[block.index()]);
    }

    fn run_block(&mut self, block: BlockId, after: Option<InstId>, mut cases: Vec<Case<D::State>>) {
        let (code, mut forks, most) = (self.code, Vec::new(), cases.len() + MAX_CASES);
        let steps = &code.steps[block.index()];
        for &step in &steps[steps.partition_point(|&step| Some(step) <= after)..] {
            if let Some(passage) = code.unwinding.get(&block).filter(|_| Some(&step) == steps.last()) {
                for case in &cases {
                    let Some(state) = self.domain.unwind(step, &case.state) else { continue };
                    self.take(block, passage, Case { state, known: case.known.clone(), exit: None });
                }
            }
            match code.choices.get(&step) {
                Some(sides) => cases.retain(|case| !self.choose(block, step, sides, case, &mut forks)),
                None => cases.retain_mut(|case| {
                    code.overwrite(step, &mut case.known);
                    self.domain.step(step, case, &mut forks)
                }),
            }
            for fork in forks.drain(..) {
                match cases.iter_mut().find(|other| are_alike(code, self.deciders, block, other, &fork)) {
                    Some(other) => _ = (other.known.join(&fork.known), D::absorb(&mut other.state, &fork.state)),
                    None => cases.push(fork),
                }
            }
            self.is_too_wide |= cases.len() > most;
            if cases.is_empty() || self.is_too_wide {
                return;
            }
        }
        for mut case in cases.into_iter().filter(|_| !code.order.stops[block.index()]) {
            case.exit = case.exit.or(code.body.return_in(block));
            match code.body[block].terminator {
                Terminator::Return(result) => {
                    case.exit = case.exit.or(code.body[block].place);
                    self.domain.leave(result, &case);
                }
                Terminator::Resume => self.domain.resume(&case.state),
                _ => code.edges[block.index()].iter().for_each(|edge| self.take(block, edge, case.clone())),
            }
        }
    }

    /// False if the case goes on as it is.
    fn choose(
        &mut self,
        block: BlockId,
        choice: InstId,
        sides: &[Passage],
        case: &Case<D::State>,
        forks: &mut Vec<Case<D::State>>,
    ) -> bool {
        let is_asked = self.code.sources(choice, Operand::Opaque).iter().any(|it| self.code.is_needed(it.0));
        let matters = is_asked || self.domain.minds(choice, &case.state);
        forks.extend(sides.iter().filter(|_| matters).filter_map(|side| self.pass(block, side, case.clone())));
        matters
    }

    fn pass(&mut self, from: BlockId, passage: &Passage, mut case: Case<D::State>) -> Option<Case<D::State>> {
        let is_open = self.code.assume(passage, &mut case.known)
            && self.domain.cross(from, passage, &mut case.state, &case.known);
        is_open.then(|| self.code.carry(passage, &mut case.known))?;
        Some(case)
    }

    fn take(&mut self, from: BlockId, edge: &Passage, case: Case<D::State>) {
        let (Some(to), Some(mut case)) = (edge.to, self.pass(from, edge, case)) else { return };
        let body = self.code.body;
        // Only the returns of a pointer are marked. The others share a block that does nothing else.
        let is_exit = matches!(body[to].terminator, Terminator::Return(_)) && self.code.steps[to.index()].is_empty();
        if is_exit && self.code.function.returns != Ty::Ptr {
            case.exit = case.exit.or(body[from].place);
        }
        self.arrive(to, case);
    }
}
