//! What goes wrong with blocks, as the rules get it.

use super::block::{Life, Loss};
use super::exits::{Leaving, SkippedCleanup};
use super::members::ForgottenMember;
use super::nulls::NullUse;
use super::summary::{self, Family, Summaries};
use crate::flow::{Match, Solver, Value};
use crate::lasting::{Leftover, Shelf};
use crate::site::Site;
use sextant_ir::{InstId, Op, Operand};
use sextant_library::{Memory, Operation};

#[derive(Debug, Default)]
pub struct MemoryFaults {
    pub leaks: Vec<Leak>,
    pub forgotten: Vec<ForgottenMember>,
    pub skipped: Vec<SkippedCleanup>,
    pub reuses: Vec<Reuse>,
    pub mismatches: Vec<Mismatch>,
    pub transients: Vec<Transient>,
    pub nulls: Vec<NullUse>,
}

#[derive(Debug)]
pub struct Leak {
    pub maker: Site,
    pub variable: Option<String>,
    pub releaser: &'static str,
    /// The return; or the call that leaves, with those on the way down to the library's function.
    pub exits: Vec<Site>,
    /// `None` for a return.
    pub leaving: Option<Leaving>,
    /// It takes a failed allocation, or what the code calls impossible.
    pub is_remote: bool,
    /// Some path releases it, or hands it on.
    pub is_ever_settled: bool,
    /// One to the same return does, under a test.
    pub is_settled_here: bool,
}

#[derive(Debug)]
pub struct Reuse {
    pub variable: Option<String>,
    pub release: Site,
    pub user: Site,
    pub is_release: bool,
    /// Every way on from the release comes to such a use, or the release is a `realloc`.
    pub is_sure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// With the function that should release it.
    Heap(&'static str),
    Transient,
    Stack,
    Global,
    Object,
}

#[derive(Debug)]
pub struct Mismatch {
    pub origin: Origin,
    pub maker: Option<Site>,
    pub release: Site,
    pub releaser: &'static str,
    /// The release is given that memory on every path.
    pub is_certain: bool,
}

/// Memory that R releases when the call ends is left in a global.
#[derive(Debug)]
pub struct Transient {
    pub maker: Site,
    pub store: Site,
    pub leftover: Leftover,
}

/// Adds what a block's life has come to. `maker` is the call that made it, if that is in this function.
pub fn add(found: &mut MemoryFaults, life: &Life, maker: Option<InstId>) {
    let code = life.code;
    for &(release, user, is_release) in &life.reuses {
        let freed = code
            .arguments(release)
            .first()
            .filter(|_| code.facts(release).is_some())
            .and_then(|&it| code.values.root(it));
        let variable = freed.and_then(|root| code.variable(root.0)).map(String::from);
        let is_sure = !life.harmless.contains(&release) || code.operation(release) == Operation::Reallocate;
        let (release, user) = (Site::of(code, release), Site::of(code, user));
        if found.reuses.iter().all(|other| other.release != release || other.is_release != is_release) {
            found.reuses.push(Reuse { variable, release, user, is_release, is_sure });
        }
    }
    let (Some(maker), Some(family)) = (maker, life.family) else { return };
    let origin = if let Family::Until(releaser) = family { Origin::Heap(releaser) } else { Origin::Transient };
    for &(release, releaser) in life.releases.iter().filter(|it| origin != Origin::Heap(it.1.as_str())) {
        let is_certain = code.arguments(release).iter().any(|&it| code.source(it) == Operand::Inst(maker))
            && code.facts(maker).is_some();
        let (maker, release) = (Some(Site::of(code, maker)), Site::of(code, release));
        found.mismatches.push(Mismatch { origin, maker, release, releaser: releaser.as_str(), is_certain });
    }
    let Family::Until(releaser) = family else {
        let transient = |&store: &InstId| {
            let shelf = Shelf::at(code, code.body[store].op.operands().next()?)?;
            Some(Transient {
                maker: Site::of(code, maker),
                store: Site::of(code, store),
                leftover: shelf.leftover(code.world, code.id)?,
            })
        };
        return found.transients.extend(life.shelved.iter().find_map(transient));
    };
    for &(loss, is_remote) in life.losses.iter().filter(|it| !it.1 || !life.losses.contains(&(it.0, false))) {
        let (exits, leaving) = match loss {
            Loss::Return(place) => (vec![Site::exit(code, place)], None),
            Loss::Call(call, leaving) => (life.ways.chain(call, leaving), Some(leaving)),
        };
        let variable = code.variable(Value::Inst(maker)).map(String::from);
        let is_ever_settled =
            life.may_escape || !life.releases.is_empty() || life.exits.iter().any(|exit| !exit.slots.is_empty());
        let is_settled_here = life
            .exits
            .iter()
            .any(|exit| loss == Loss::Return(exit.place) && (!exit.is_owned || !exit.slots.is_empty()));
        found.leaks.push(Leak {
            is_ever_settled,
            is_settled_here,
            maker: Site::of(code, maker),
            variable,
            releaser,
            exits,
            leaving,
            is_remote,
        });
    }
}

/// Adds the releases of what no allocator made.
pub fn add_foreign_releases(found: &mut MemoryFaults, solver: &Solver, summaries: &Summaries) {
    let code = solver.code;
    for call in code.calls().filter(|&call| solver.is_reached(call)) {
        for (argument, releaser) in summary::released_by(code, summaries, call) {
            let frees =
                code.world.library.spoken(releaser.as_str()).is_some_and(|facts| facts.memory == Some(Memory::Frees));
            let origin = match code.source(code.body.base_of(code.source(argument))) {
                Operand::Global(..) => Origin::Global,
                Operand::Inst(it) if matches!(code.body[it].op, Op::Alloca { .. }) => Origin::Stack,
                Operand::Inst(it) if matches!(code.operation(it), Operation::Data(_)) => Origin::Object,
                _ => continue,
            };
            // A buffer that starts out on the stack is released after a test that it no longer is.
            let block = code.body.block_of(call);
            let mut edges = code.order.predecessors[block.index()].iter().flat_map(|from| &code.edges[from.index()]);
            let is_plain =
                frees && !edges.any(|edge| edge.way.matches.iter().any(|it| matches!(it.1, Match::Value(_))));
            let mismatch = Mismatch {
                origin,
                maker: None,
                release: Site::of(code, call),
                releaser: releaser.as_str(),
                is_certain: true,
            };
            found.mismatches.extend(is_plain.then_some(mismatch));
        }
    }
}
