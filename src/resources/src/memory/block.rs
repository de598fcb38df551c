//! Follows one block of memory, or one open file, through a function.

use super::exits::{Exits, Leaving, shows_failure};
use super::summary::{self, Family, Fate, Freeing, Summaries};
use crate::flow::{Base, Bond, Case, Code, Domain, Guard, Holder, Holders, Known, Mask, Passage, Slot, Witness};
use itertools::Itertools;
use sextant_ir::{BlockId, InstId, Op, Operand, Place, Ty};
use sextant_library::Operation;
use sextant_shape::Name;
use smallvec::SmallVec;

#[derive(Clone, PartialEq)]
pub struct Block {
    holders: Holders,
    /// Nothing but this function can release it.
    is_owned: bool,
    /// The call that has released it.
    freer: Option<InstId>,
    /// Another allocation has failed on the way.
    is_after_failure: bool,
    /// The call whose exception is on its way out.
    thrower: Witness<Option<InstId>>,
    store: Witness<Option<InstId>>,
}

impl Block {
    pub fn new(holders: Holders, is_owned: bool) -> Self {
        let (freer, thrower, store) = Default::default();
        Self { holders, is_owned, freer, is_after_failure: false, thrower, store }
    }
}

pub struct Exit {
    pub place: Option<Place>,
    pub is_freed: bool,
    pub is_owned: bool,
    pub slots: SmallVec<[(Slot, Bond); 2]>,
    pub guard: Guard,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    Return(Option<Place>),
    Call(InstId, Leaving),
}

pub struct Life<'a> {
    pub code: &'a Code<'a>,
    summaries: &'a Summaries,
    pub ways: &'a Exits<'a>,
    pub family: Option<Family>,
    pub exits: Vec<Exit>,
    /// Each with whether it takes a remote case.
    pub losses: Vec<(Loss, bool)>,
    /// A release, a later use, and whether that is a release too.
    pub reuses: Vec<(InstId, InstId, bool)>,
    /// The calls that release it, each with the function that does.
    pub releases: Vec<(InstId, Name)>,
    /// The stores that leave it in lasting memory at a return.
    pub shelved: Vec<InstId>,
    /// The releases after which some path leaves it alone.
    pub harmless: Vec<InstId>,
    /// The stores that put it where others can find it.
    pub stores: Vec<InstId>,
    pub is_read: bool,
    /// On some path, something else may come to own it.
    pub may_escape: bool,
}

fn add<T: PartialEq>(all: &mut Vec<T>, item: T) {
    if !all.contains(&item) {
        all.push(item);
    }
}

impl<'a> Life<'a> {
    pub fn new(code: &'a Code<'a>, summaries: &'a Summaries, ways: &'a Exits<'a>, family: Option<Family>) -> Self {
        let (exits, losses, reuses, releases, shelved, harmless, stores) = Default::default();
        Self {
            code,
            summaries,
            ways,
            family,
            exits,
            losses,
            reuses,
            releases,
            shelved,
            harmless,
            stores,
            is_read: false,
            may_escape: false,
        }
    }

    /// What has become of it, if it came through a slot.
    pub fn fate(&self, slot: Slot) -> Fate {
        let is_always = !self.exits.is_empty() && self.exits.iter().all(|exit| exit.is_freed) && !self.may_escape;
        let copies = self.exits.iter().flat_map(|exit| exit.slots.iter().copied()).filter(|copy| copy.0 != slot);
        let moves = self.releases.iter().any(|release| self.code.operation(release.0) == Operation::Reallocate);
        let is_overwritten = self.exits.iter().any(|exit| exit.slots.iter().all(|copy| copy.0 != slot));
        // A buffer that grows in its cell is the same buffer to its owner.
        let only_moves = self.releases.iter().all(|release| self.code.operation(release.0) == Operation::Reallocate);
        let is_regrown = matches!(slot, Slot::Cell(..)) && moves && only_moves;
        Fate {
            freeing: match self.releases.first().filter(|_| !is_regrown) {
                None => Freeing::Never,
                // What moves a block may fail, and leave it where it was.
                Some(release) if is_always && !moves => Freeing::Always(release.1),
                Some(_) => Freeing::Sometimes,
            },
            is_read: self.is_read,
            may_escape: self.may_escape,
            copies: copies.sorted().dedup().collect(),
            is_overwritten: is_overwritten && !is_regrown,
        }
    }

    /// When it is returned for the caller to own. One that is left in a struct of the caller's is that struct's business.
    pub fn returns(&self) -> impl Iterator<Item = &Guard> {
        let is_callers = |exit: &&Exit| exit.is_owned || self.family == Some(Family::Transient);
        self.exits
            .iter()
            .filter(|exit| exit.slots[..] == [(Slot::Result, Bond::Itself)])
            .filter(is_callers)
            .map(|exit| &exit.guard)
    }

    /// False after a fault, as what follows one is no news.
    fn read(&mut self, user: InstId, block: &Block) -> bool {
        self.is_read = true;
        block.freer.into_iter().for_each(|freer| add(&mut self.reuses, (freer, user, false)));
        block.freer.is_none()
    }

    fn release(&mut self, call: InstId, releaser: Name, block: &mut Block) -> bool {
        if let Some(freer) = block.freer {
            add(&mut self.reuses, (freer, call, true));
            return false;
        }
        add(&mut self.releases, (call, releaser));
        (block.is_owned, block.freer) = (false, Some(call));
        true
    }

    fn escape(&mut self, block: &mut Block) {
        (self.may_escape, block.is_owned) = (true, false);
    }

    fn access(&mut self, step: InstId, addresses: &[Operand], block: &mut Block) -> bool {
        let code = self.code;
        if addresses.iter().any(|&address| block.holders.bond(code, address).is_some()) && !self.read(step, block) {
            return false;
        }
        // Part of a struct may be copied in a way that isn't followed.
        let is_copied = |from: &Operand| block.holders.cells().any(|it| it.0.base == code.values.cell(*from).base);
        let is_copy = addresses.get(1).is_some_and(is_copied);
        match block.holders.follow(code, step).map(|cell| code.values.base(cell)) {
            Some(Base::Local(alloca)) if !code.is_lent(alloca) => {}
            Some(_) => {
                self.escape(block);
                block.store.0 = Some(step);
                add(&mut self.stores, step);
            }
            None if is_copy => self.escape(block),
            None => {}
        }
        true
    }

    fn call_library(&mut self, call: InstId, slots: &[(Slot, Bond)], case: &mut Case<Block>) -> bool {
        let (code, block) = (self.code, &mut case.state);
        let Some(facts) = code.facts(call) else { return true };
        let is_first = slots.contains(&(Slot::Param(0), Bond::Itself));
        match summary::releaser_of(code, call) {
            Some(releaser) if is_first => {
                // A failed `realloc` leaves the old block as it was.
                let is_moved = facts.operation != Operation::Reallocate
                    || case.known.assume(&code.values, code.values.number(Operand::Inst(call)), !Mask::of(0));
                return is_moved && self.release(call, releaser, block);
            }
            Some(_) if !slots.is_empty() => self.escape(block),
            _ if slots.iter().any(|slot| matches!(slot.0, Slot::Cell(..))) => self.lose_cells(call, slots, block),
            _ if slots.is_empty() => {}
            _ if facts.may_take_over() => self.escape(block),
            // `printf` may only show the address.
            _ if facts.format.is_some() && block.freer.is_some() && !prints_text(code, call) => {}
            _ => return self.read(call, block),
        }
        true
    }

    /// The callee may do anything with the cells that it is given.
    fn lose_cells(&mut self, call: InstId, slots: &[(Slot, Bond)], block: &mut Block) {
        self.escape(block);
        slots.iter().filter_map(|slot| slot.0.outside(self.code, call)).for_each(|cell| block.holders.set(cell, None));
    }

    fn call_other(&mut self, call: InstId, slots: &[(Slot, Bond)], block: &mut Block) -> bool {
        let (code, summaries) = (self.code, self.summaries);
        let summary = code.callee(call).and_then(|callee| summaries.get(&callee));
        for &(slot, bond) in slots {
            let Some(fate) = summary.and_then(|summary| summary.fates.get(&slot)) else {
                self.lose_cells(call, &[(slot, bond)], block);
                continue;
            };
            let goes_on = match fate.freeing {
                Freeing::Always(releaser) if bond == Bond::Itself && block.freer != Some(call) => {
                    self.release(call, releaser, block)
                }
                _ if fate.is_read && matches!(slot, Slot::Param(_)) && block.freer != Some(call) => {
                    self.read(call, block)
                }
                _ => true,
            };
            if !goes_on {
                return false;
            }
            if fate.may_escape || (fate.freeing != Freeing::Never && block.freer.is_none()) {
                self.escape(block);
            }
            slot.outside(code, call)
                .filter(|_| fate.is_overwritten)
                .into_iter()
                .for_each(|cell| block.holders.set(cell, None));
            for (holder, copy) in fate.copies.iter().filter_map(|&(slot, copy)| Some((slot.outside(code, call)?, copy)))
            {
                // It may be the result on some paths only, so nothing more can be said of who frees it.
                block.holders.set(holder, Some(copy.max(bond).max(Bond::Inside)).filter(|_| block.freer.is_none()));
                self.escape(block);
            }
        }
        let is_shared = |holder| match holder {
            Holder::Cell(cell) => matches!(code.values.base(cell), Base::Global(_) | Base::Other),
            Holder::Value(_) => false,
        };
        let is_transient = self.family == Some(Family::Transient);
        block.holders.retain(|holder, _| is_transient || !is_shared(holder));
        true
    }
}

fn prints_text(code: &Code, call: InstId) -> bool {
    let mut texts = code.arguments(call).iter().filter_map(|&argument| code.world.program.literal(argument));
    !texts.any(|text| text.windows(2).any(|pair| pair == b"%p"))
}

impl Domain for Life<'_> {
    type State = Block;

    fn step(&mut self, inst: InstId, case: &mut Case<Block>, _: &mut Vec<Case<Block>>) -> bool {
        let code = self.code;
        let goes_on = match (&code.body[inst].op, code.operation(inst)) {
            (&Op::Load { address } | &Op::Store { address, .. }, _) => {
                return self.access(inst, &[address], &mut case.state);
            }
            (Op::Call { arguments, .. }, Operation::CopyMemory | Operation::FillMemory) if arguments.len() > 1 => {
                return self.access(inst, &arguments[..2], &mut case.state);
            }
            (_, Operation::BeginCatch) => return false,
            _ if code.facts(inst).is_some() => self.call_library(inst, &case.state.holders.passed(code, inst), case),
            _ => self.call_other(inst, &case.state.holders.passed(code, inst), &mut case.state),
        };
        let way = self.ways.way(inst, &case.known).filter(|_| goes_on && case.state.is_owned);
        let has_cleanup = || code.unwinding.contains_key(&code.body.block_of(inst));
        if let Some(way) = way.filter(|way| way.leaving != Leaving::Throw || !has_cleanup()) {
            add(&mut self.losses, (Loss::Call(inst, way.leaving), way.is_remote || case.state.is_after_failure));
        }
        goes_on
    }

    fn cross(&mut self, _: BlockId, passage: &Passage, block: &mut Block, _: &Known) -> bool {
        let is_refuted = block.holders.are_refuted(passage);
        block.holders.cross(self.code, passage);
        let has_failed =
            || passage.to.is_some_and(|to| self.ways.is_after_failure(to)) || shows_failure(self.code, passage);
        block.is_after_failure |= block.is_owned && has_failed();
        let is_over = block.holders.is_empty() && block.freer.is_some();
        if let Some(freer) = block.freer.filter(|_| is_over && !is_refuted) {
            add(&mut self.harmless, freer);
        }
        // With no holder left, it matters only that it has been released, and no longer where.
        block.freer = if is_over { self.releases.first().map(|release| release.0) } else { block.freer };
        !is_refuted
    }

    fn minds(&self, choice: InstId, block: &Block) -> bool {
        block.holders.are_chosen_from(self.code, choice)
    }

    fn leave(&mut self, result: Option<Operand>, case: &Case<Block>) {
        let (code, block) = (self.code, &case.state);
        let mut slots = block.holders.left(code, result);
        // A struct that is returned in registers isn't followed.
        let is_packed = result
            .and_then(|it| code.body.definition(it))
            .is_some_and(|op| matches!(op, Op::Insert { .. } | Op::Load { .. }))
            && matches!(code.function.returns, Ty::Aggregate(_));
        self.may_escape |= is_packed;
        block.freer.filter(|_| !block.holders.is_empty()).into_iter().for_each(|freer| add(&mut self.harmless, freer));
        if block.is_owned && slots.is_empty() && !is_packed {
            add(&mut self.losses, (Loss::Return(case.exit), block.is_after_failure));
        }
        let address = |store: InstId| {
            code.body[store].op.operands().next().map(|address| Holder::Cell(code.values.cell(address)))
        };
        let store = block.store.0.filter(|&store| address(store).is_some_and(|cell| block.holders.get(cell).is_some()));
        store.into_iter().for_each(|store| add(&mut self.shelved, store));
        slots.retain(|slot| block.freer.is_none() || slot.0 != Slot::Result);
        self.exits.push(Exit {
            place: case.exit,
            is_freed: block.freer.is_some(),
            is_owned: block.is_owned,
            slots,
            guard: Guard::of(code, &case.known, result),
        });
    }

    fn unwind(&mut self, call: InstId, block: &Block) -> Option<Block> {
        let way = self.ways.way(call, &Known::default()).filter(|way| way.leaving == Leaving::Throw && !way.is_remote);
        let is_passed = !block.holders.passed(self.code, call).is_empty()
            && self.code.callee(call).is_some_and(|it| self.code.world.is_own(it));
        way.filter(|_| block.is_owned && !is_passed).map(|_| Block { thrower: Witness(Some(call)), ..block.clone() })
    }

    fn resume(&mut self, block: &Block) {
        let thrower = block.thrower.0.filter(|_| block.is_owned);
        thrower
            .into_iter()
            .for_each(|call| add(&mut self.losses, (Loss::Call(call, Leaving::Throw), block.is_after_failure)));
    }
}
