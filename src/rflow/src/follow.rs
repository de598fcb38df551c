//! Evaluation starts at each function that can be called from outside, with unknown arguments, and enters the helpers
//! on the way to native code. A helper that isn't entered from every call becomes such a start itself.

use crate::evaluate::Evaluator;
use crate::index::Index;
use crate::state::{Heap, RState};
use crate::value::{Id, Location};
use sextant_frontend::rcode::ast::Node;
use sextant_library::Interface;

/// No more functions are entered once a start has cost so many nodes.
const MOST_STEPS: usize = 6_000;
/// The starts of a large package share this many, down to the least for each.
const SHARED_STEPS: usize = 1_500_000;
const LEAST_STEPS: usize = 200;

/// A call of native code, as one way of reaching it finds it.
pub struct CallSite<'a> {
    pub interface: Interface,
    pub target: Called<'a>,
    /// The `PACKAGE` argument, or the package before `:::`.
    pub package: Option<&'a str>,
    pub at: Location<'a>,
    /// Those that reach the routine, as far as they are known.
    pub arguments: Vec<Passed<'a>>,
    /// More may follow, as from `...`.
    pub is_open_ended: bool,
    pub start: Starter<'a>,
    /// The calls that lead here from the start, the outermost first.
    pub path: Vec<Location<'a>>,
    /// The first of those leads here under no further condition.
    pub is_certain: bool,
    /// A later call may change a variable's object in place. If that is a constant of the code, the change lasts.
    pub may_lose_constants: bool,
    pub state: RState<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Called<'a> {
    Name(&'a str),
    Variable(&'a str),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Passed<'a> {
    pub name: Option<&'a str>,
    pub value: Id,
    pub at: Location<'a>,
}

/// The R function at which an evaluation started.
#[derive(Clone, Copy, Default)]
pub struct Starter<'a> {
    pub name: &'a str,
    pub is_public: bool,
    /// All its calls are seen elsewhere, so this only shows what is wrong whatever they pass.
    pub is_trial: bool,
}

/// All the calls of native code, and the values that they speak of.
pub fn follow<'a>(index: &Index<'a>) -> (Vec<CallSite<'a>>, Heap<'a>) {
    let mut heap = Heap::default();
    let mut evaluator = Evaluator::new(Some(index), &mut heap);
    let near = || (0..index.units.len()).filter(|&unit| index.units[unit].distance.is_some());
    evaluator.opened = near().filter(|&unit| index.units[unit].is_open).collect();
    evaluator.is_opened = evaluator.opened.iter().copied().collect();
    evaluator.allowance = (SHARED_STEPS / near().count().max(1)).clamp(LEAST_STEPS, MOST_STEPS);
    let mut done = 0;
    while let Some(&unit) = evaluator.opened.get(done) {
        evaluator.start_at(&index.units[unit], false);
        done += 1;
    }
    let is_opened = evaluator.is_opened.clone();
    near().filter(|unit| !is_opened.contains(unit)).for_each(|unit| evaluator.start_at(&index.units[unit], true));
    (evaluator.sites, heap)
}

/// The value of a report's expression over some variables, in the heap's present state.
pub fn evaluate<'a>(heap: &mut Heap<'a>, code: &'a Node, variables: impl IntoIterator<Item = (&'a str, Id)>) -> Id {
    heap.state.variables = variables.into_iter().collect();
    Evaluator::new(None, heap).evaluate(code)
}
