//! What the machine passes on its way, kept so that it can be judged once the run is over.
//!
//! Nothing here builds a term or a condition, so it costs no steps and can't change a result.

use crate::domain::{ObjectId, Origin, Role, Site, State, Value};
use crate::machine::{Machine, Start};
use sextant_ir::{BinaryOp, BlockId, FunctionId, Ty};
use sextant_shape::{Cond, Term};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Trace {
    /// In the order of evaluation, with only the last pass of each loop.
    pub events: Vec<Event>,
    /// Code that the run skipped is being followed for its faults.
    pub is_second_look: bool,
}

#[derive(Clone)]
pub(crate) struct Event {
    pub site: Site,
    pub path: Cond,
    /// The case being handled.
    pub guard: Cond,
    /// How many symbols and objects had been made.
    pub symbols: u32,
    pub objects: u32,
    pub step: Step,
}

#[derive(Clone)]
pub(crate) enum Step {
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
    /// A product in 32 bits, or a division.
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

impl Step {
    pub fn is_part_of_branch(&self) -> bool {
        matches!(self, Step::Edge { .. } | Step::Weakened(_) | Step::ErrorPath(_))
    }
}

pub(crate) struct ErrorPath {
    pub start: Start,
    pub state: State,
    pub open_counts: Vec<Term>,
}

#[derive(Clone)]
pub(crate) struct Access {
    pub object: ObjectId,
    pub offset: Option<Term>,
    pub width: Width,
    pub writes: bool,
    /// Only for an R object, since a kept state makes the next change copy part of the heap.
    pub state: Option<State>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Width {
    One(Ty),
    /// So many bytes, as `memcpy` or BLAS touches.
    Span(Term),
}

impl Machine {
    fn observe(&mut self, step: impl FnOnce(&Machine) -> Step) {
        // After an overflow, conditions mean nothing until the call is given up.
        if self.notes.trace.is_some() && !self.algebra.conds.has_overflowed() {
            let (symbols, objects) = (self.algebra.terms.symbol_count(), self.identities.len() as u32);
            let (site, path, guard) = (Site { ordinal: 0, ..self.site }, self.state.path, self.case_guard());
            let event = Event { site, path, guard, symbols, objects, step: step(self) };
            self.notes.trace.get_or_insert_default().events.push(event);
        }
    }

    fn observe_in(&mut self, function: FunctionId, step: Step) {
        let site = self.site;
        self.site = Site { function, inst: None, ..site };
        self.observe(|_| step);
        self.site = site;
    }

    pub fn trace_mark(&self) -> usize {
        self.notes.trace.as_ref().map_or(0, |trace| trace.events.len())
    }

    /// Drops what was noted since a mark, as that evaluation counts for nothing.
    pub fn rewind_trace(&mut self, mark: usize) {
        self.notes.trace.iter_mut().for_each(|trace| trace.events.truncate(mark));
    }

    pub fn is_second_look(&self) -> bool {
        self.notes.trace.as_ref().is_some_and(|trace| trace.is_second_look)
    }

    pub fn observe_block(&mut self, function: FunctionId, block: BlockId) {
        self.observe_in(function, Step::Block(block));
    }

    pub fn observe_edge(&mut self, function: FunctionId, from: BlockId, to: BlockId, cond: Cond) {
        self.observe_in(function, Step::Edge { from, to, cond });
    }

    pub fn observe_error_path(&mut self, start: Start, path: Cond) {
        let (function, mut state, open_counts) = (start.function, self.state.clone(), self.open_counts.clone());
        state.path = path;
        self.observe_in(function, Step::ErrorPath(Arc::new(ErrorPath { start, state, open_counts })));
    }

    pub fn observe_loop_start(&mut self, function: FunctionId, header: BlockId, count: Term) {
        self.observe_in(function, Step::LoopStart { count, header });
    }

    pub fn observe_loop_end(&mut self, count: Term, back: Cond) {
        self.observe(|_| Step::LoopEnd { count, back });
    }

    pub fn observe_call(&mut self, function: FunctionId, arguments: &[Value]) {
        self.observe(|machine| Step::Call { function, arguments: arguments.to_vec(), state: machine.state.clone() });
    }

    pub fn observe_handed(&mut self, arguments: &[Value]) {
        self.observe(|machine| Step::Handed { arguments: arguments.to_vec(), state: machine.state.clone() });
    }

    fn observe_access(&mut self, object: ObjectId, offset: Option<Term>, width: Width, writes: bool) {
        let origin = self.identity(object).origin;
        let is_object = matches!(origin, Origin::Made | Origin::Foreign(_, Role::Object));
        if writes || !matches!(origin, Origin::Constant(_) | Origin::Global(_)) {
            self.observe(|machine| {
                Step::Access(Access { object, offset, width, writes, state: is_object.then(|| machine.state.clone()) })
            });
        }
    }

    pub fn observe_load(&mut self, object: ObjectId, offset: Option<Term>, ty: Ty) {
        self.observe_access(object, offset, Width::One(ty), false);
    }

    pub fn observe_store(&mut self, object: ObjectId, offset: Option<Term>, ty: Ty) {
        self.observe_access(object, offset, Width::One(ty), true);
    }

    pub fn observe_span(&mut self, object: ObjectId, offset: Option<Term>, bytes: Term) {
        self.observe_access(object, offset, Width::Span(bytes), false);
    }

    pub fn observe_null_access(&mut self) {
        self.observe(|_| Step::NullAccess);
    }

    pub fn observe_arithmetic(&mut self, op: BinaryOp, left: &Value, right: &Value, ty: Ty) {
        let is_constant =
            |value: &Value| matches!(value, Value::One(leaf) if self.constant_of(*leaf).is_some_and(|n| n != 0));
        let matters = match (op, ty) {
            (BinaryOp::Mul, Ty::Int(32)) => !is_constant(left) || !is_constant(right),
            (BinaryOp::Div | BinaryOp::Rem | BinaryOp::UnsignedDiv | BinaryOp::UnsignedRem, Ty::Int(_)) => {
                !is_constant(right)
            }
            _ => false,
        };
        if matters {
            self.observe(|_| Step::Arithmetic { op, left: left.clone(), right: right.clone() });
        }
    }

    pub fn observe_weakening(&mut self, path: Cond) {
        self.observe(|_| Step::Weakened(path));
    }
}
