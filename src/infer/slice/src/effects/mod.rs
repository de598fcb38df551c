//! What each function may change, in any context. This stands in for a call that isn't evaluated.

mod roots;
mod scan;

use super::Code;
use sextant_ir::{Block, FunctionId, GlobalId, Operand, Ty, postorder};
use sextant_library::{Evaluation, Facets};

use roots::Roots;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Changes to what a pointer points at, and to what can be reached from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach {
    pub direct: Facets,
    pub deep: Facets,
    /// The pointer may be stored where it outlives the call.
    pub kept: bool,
    /// What it points at may be read.
    pub read: bool,
}

impl Reach {
    const ANYTHING: Reach = Reach { direct: Facets::ALL, deep: Facets::ALL, kept: true, read: true };

    fn direct(facets: Facets) -> Reach {
        Reach { direct: facets, ..Reach::default() }
    }

    fn include(&mut self, other: Reach) {
        *self = Reach {
            direct: self.direct | other.direct,
            deep: self.deep | other.deep,
            kept: self.kept || other.kept,
            read: self.read || other.read,
        };
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub params: Vec<Reach>,
    /// Changes through pointers of unknown origin.
    pub wild: Facets,
    /// The globals that its own code changes or hands on.
    pub globals: BTreeMap<GlobalId, Reach>,
    /// It may run R code or code out of view, and so any routine.
    pub calls_out: bool,
    /// The likeliest R code that it may run.
    pub handlers: Option<Evaluation>,
    /// It may bind what it keeps to a variable of R's.
    pub binds: bool,
    pub uses_objects: bool,
    pub has_float_loop: bool,
    /// The functions that it calls or names.
    pub callees: Vec<FunctionId>,
    /// Those of them whose address it takes.
    pub addressed: Vec<FunctionId>,
    result: Roots,
    result_globals: BTreeSet<(GlobalId, bool)>,
}

impl Summary {
    /// Whether its result may be, or hold, a pointer that it was given.
    pub fn returns_pointers(&self) -> bool {
        self.result != Roots::default()
    }

    /// The globals whose address it may return.
    pub fn returned_globals(&self) -> impl Iterator<Item = GlobalId> {
        self.result_globals.iter().filter(|(_, is_below)| !is_below).map(|entry| entry.0)
    }

    /// All that it may change outside its own frame.
    pub fn facets(&self) -> Facets {
        self.params.iter().fold(self.wild, |all, reach| all | reach.direct | reach.deep)
    }
}

/// What can be said of a function without looking at its callees.
fn outline(code: &Code, function: FunctionId) -> Summary {
    let mut summary =
        Summary { params: vec![Reach::default(); code.program[function].params.len()], ..Summary::default() };
    let Some(body) = code.body(function) else { return summary };
    summary.addressed = body.data_operands().filter_map(Operand::function).collect();
    summary.callees = body.direct_calls().map(|call| call.1).chain(summary.addressed.iter().copied()).collect();
    summary.callees.sort_unstable();
    summary.callees.dedup();
    let jumps_back =
        |(index, block): (usize, &Block)| block.terminator.successors().iter().any(|next| next.index() <= index);
    summary.has_float_loop =
        body.insts.iter().any(|inst| matches!(inst.ty, Ty::Float(_))) && body.blocks.iter().enumerate().any(jumps_back);
    summary
}

/// With `with_errors`, what is done on the way to an error counts too.
pub(super) fn summarize(code: &Code, with_errors: bool) -> Vec<Summary> {
    let mut summaries: Vec<Summary> = code.functions().map(|function| outline(code, function)).collect();
    let mut callers = vec![Vec::new(); summaries.len()];
    for function in code.functions() {
        summaries[function.index()].callees.iter().for_each(|callee| callers[callee.index()].push(function));
    }
    let mut pointed_at = vec![false; summaries.len()];
    code.pointed_at(&summaries).into_iter().for_each(|function| pointed_at[function.index()] = true);
    let mut resizers = BTreeSet::new();
    let mut queue = VecDeque::from(postorder(code.functions(), |caller| summaries[caller.index()].callees.clone()));
    let mut queued = vec![true; summaries.len()];
    while let Some(function) = queue.pop_front() {
        queued[function.index()] = false;
        let Some(body) = code.body(function) else { continue };
        let summary = scan::scan(code, &summaries, &resizers, function, body, with_errors);
        let about = &code.program[function];
        let resizes = summary.params.iter().any(|reach| (reach.direct | reach.deep).overlaps(Facets::IN_VIEW));
        if pointed_at[function.index()] && resizes && resizers.insert((about.params.len(), about.returns == Ty::Ptr)) {
            let indirect = code.functions().filter(|caller| summaries[caller.index()].calls_out || *caller == function);
            queue.extend(indirect.filter(|caller| !std::mem::replace(&mut queued[caller.index()], true)));
        }
        if summary != summaries[function.index()] {
            summaries[function.index()] = summary;
            queue.extend(
                callers[function.index()].iter().filter(|caller| !std::mem::replace(&mut queued[caller.index()], true)),
            );
        }
    }
    summaries
}
