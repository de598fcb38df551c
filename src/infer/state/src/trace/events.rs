//! What the interpreter passes, in order.

use crate::{ObjectId, Site, State, Value};
use sextant_ir::{BinaryOp, BlockId, FunctionId, InstId, Ty};
use sextant_shape::{Cond, Term};
use std::sync::Arc;

#[derive(Clone)]
pub struct Event {
    pub site: Site,
    pub path: Cond,
    /// The case being handled.
    pub guard: Cond,
    /// How many symbols and objects had been made.
    pub symbols: u32,
    pub objects: u32,
    pub kind: EventKind,
}

#[derive(Clone)]
pub enum EventKind {
    Block(BlockId),
    /// It is noted even where it can't be taken, or leads to an error.
    Edge {
        from: BlockId,
        to: BlockId,
        cond: Cond,
    },
    /// An arbitrary iteration begins, after `count` others.
    LoopStart {
        count: Term,
        header: BlockId,
    },
    /// `back` is what holds where it goes on to the next.
    LoopEnd {
        count: Term,
        back: Cond,
    },
    Call {
        function: FunctionId,
        arguments: Vec<Value>,
        state: State,
    },
    /// Values go to code that isn't followed.
    Handed {
        arguments: Vec<Value>,
        state: State,
    },
    Access(Access),
    NullAccess,
    /// A division; or in 32 bits a product, or a sum of two arguments.
    Arithmetic {
        op: BinaryOp,
        left: Value,
        right: Value,
    },
    /// This path's condition is too large to keep whole.
    Weakened(Cond),
    /// The edge before leads only to an error, and isn't followed for now.
    ErrorPath(Arc<ErrorPath>),
}

impl EventKind {
    pub fn is_part_of_branch(&self) -> bool {
        matches!(self, EventKind::Edge { .. } | EventKind::Weakened(_) | EventKind::ErrorPath(_))
    }
}

pub struct ErrorPath {
    pub start: Start,
    pub state: State,
    pub open_counts: Vec<Term>,
}

#[derive(Clone)]
pub struct Access {
    pub object: ObjectId,
    pub offset: Option<Term>,
    pub width: Width,
    pub writes: bool,
    /// Only for an R object, since a kept state makes the next change copy part of the heap.
    pub state: Option<State>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    One(Ty),
    /// So many bytes, as `memcpy` or BLAS touches.
    Span(Term),
}

/// Where a stretch starts, and what is known there.
#[derive(Clone)]
pub struct Start {
    pub function: FunctionId,
    pub block: BlockId,
    /// The block that a run came from. With none, the tests on the way aren't known.
    pub from: Option<BlockId>,
    pub arguments: Vec<Value>,
    pub registers: Vec<(InstId, Value)>,
}

/// In the order of evaluation, with only the last pass of each loop.
#[derive(Clone, Default)]
pub struct Timeline(Vec<Event>);

impl Timeline {
    pub fn push(&mut self, event: Event) {
        self.0.push(event);
    }

    pub fn mark(&self) -> usize {
        self.0.len()
    }

    /// Drops what was recorded since a mark, as that evaluation counts for nothing.
    pub fn rewind(&mut self, mark: usize) {
        self.0.truncate(mark);
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.0)
    }
}
