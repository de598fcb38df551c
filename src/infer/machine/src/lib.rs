//! The abstract interpreter's control flow.
//!
//! # The algorithm
//!
//! A run evaluates one function, and its callees in their calling context. Only the instructions in a function's
//! backward *slice* are evaluated. Blocks are visited in a weak topological order, so each is seen once, apart from loops.
//!
//! **One state for each point.** A state has a *path condition* and a heap. An edge adds its branch's condition to the
//! path, and waits at its target. Where edges meet, their states are *joined*: a value that differs becomes a set of
//! leaves, each *guarded* by the condition that tells the paths apart. So the work grows with the code, and not with the
//! number of paths. Conditions that grow too large are weakened, which is sound since a path's condition is only
//! necessary for the path.
//!
//! **Loops** (`loops`). One that only stores doubles is skipped. One with a small constant count is unrolled. Any other is
//! evaluated for a symbolic iteration, with its counters as functions of the iteration count. The state at its header is
//! *widened* until that iteration adds nothing to it: numbers that keep changing become unknown, and the objects of one
//! allocation site become one *summary object*. At an exit, the count is replaced by its closed form where there is one.
//!
//! **Calls** (`call`). A library function is replaced by its model. A function with a body is evaluated in a new frame, if
//! `budget` grants it steps. Otherwise, or if those run out, its *summary* says what it may change, and all that is
//! *havocked*: made unknown, with the reason and the place. `summaries` still gives the types that it can return.
//!
//! **The trace.** On its way, a run records what it passes. Nothing that it records has a bearing on a later step. Once it
//! has returned, `side_paths` can add the code that no result depends on: the ways to an error, and numerical helpers.
//!
//! The machine knows no contract and no fault. Its readers get the context and the finished trace, but not the machine.

mod attribute_search;
mod blocks;
mod budget;
mod call;
mod entry;
mod frame;
mod instructions;
mod loaded;
mod loops;
mod order;
mod side_paths;
mod stretch;
mod summaries;

pub use entry::{arbitrary_arguments, entry_arguments};
pub use loaded::into_loaded;
pub use side_paths::Events;
pub use summaries::Summaries;

use budget::{Budget, Exhausted};
use sextant_context::Context;
use sextant_ir::FunctionId;
use sextant_shape::Cond;
use summaries::Results;
use tracing::{Span, debug};

pub struct Machine<'a> {
    pub cx: &'a mut Context,
    budget: Budget,
    /// The functions that are being evaluated, innermost last.
    active: Vec<FunctionId>,
    /// While a call is evaluated whose exceptions may be caught: where it has had cause to throw one.
    raising: Option<Cond>,
    results: Results<'a>,
}

impl<'a> Machine<'a> {
    /// Without `summaries`, nothing is known of the result of a call that isn't evaluated.
    pub fn new(cx: &'a mut Context, summaries: Option<&'a Summaries>) -> Self {
        let results = summaries.map_or(Results::Unknown, Results::Of);
        Machine { cx, budget: Budget::default(), active: Vec::new(), raising: None, results }
    }

    /// Does some work in a span, and tells that what it cost.
    fn in_span<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let (_span, start) = (span.entered(), self.cx.steps());
        let result = work(self);
        debug!(steps = self.cx.steps() - start);
        result
    }

    fn name(&self, function: FunctionId) -> &str {
        self.cx.code.program[function].source_name()
    }

    /// Evaluates some of a function's code.
    fn within<T>(&mut self, function: FunctionId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.active.push(function);
        self.cx.meter.set_running(true);
        let result = work(self);
        self.cx.algebra.conds.allow_work(None);
        self.active.pop();
        self.cx.meter.set_running(!self.active.is_empty());
        result
    }
}
