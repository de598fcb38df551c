//! Where values go in the code as it is written. Nothing here knows a rule.
//!
//! The interpreter drops doubles, and the branches on elements, since no shape depends on them. Faults in those are
//! found along the definitions and uses of values, in every function and at a cost that grows with the code alone.

mod branches;
mod calls;
mod carried;
mod function;
pub mod numbers;
mod passage;
pub mod roots;
pub mod scans;
mod trail;

pub use calls::CallGraph;
pub use carried::{Carried, Odd};
pub use function::FunctionView;
pub use trail::Tracing;

use crate::{Finding, Severity, Subject, Ways};
use sextant_ir::{FunctionId, InstId, Linkage, Operand, Place, reach};

/// An instruction of some function.
pub type At = (FunctionId, InstId);

pub struct Flows<'a> {
    /// For each function that has a body and no model.
    views: Vec<Option<FunctionView<'a>>>,
    own: Vec<FunctionId>,
    pub calls: CallGraph,
    ways: Ways<'a>,
}

impl<'a> Flows<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        let program = subject.program;
        let views: Vec<_> = program.function_ids().map(|id| FunctionView::new(program, &subject.library, id)).collect();
        let is_own = |&id: &FunctionId| {
            let is_users = program[id].place.is_none_or(|place| program.is_users(place.file));
            let is_copy = program[id].linkage == Linkage::InlineCopy || program.is_from_library(id);
            views[id.index()].is_some() && is_users && !is_copy
        };
        let own = program.function_ids().filter(is_own).collect();
        let ways = Ways::from(program, subject.routines.iter().map(|routine| routine.function));
        Flows { calls: CallGraph::of(program), views, own, ways }
    }

    pub fn view(&self, function: FunctionId) -> Option<&FunctionView<'a>> {
        self.views[function.index()].as_ref()
    }

    /// The package's own functions.
    pub fn own(&self) -> impl Iterator<Item = &FunctionView<'a>> {
        self.own.iter().filter_map(|&function| self.view(function))
    }

    pub fn own_view(&self, function: FunctionId) -> Option<&FunctionView<'a>> {
        self.own.binary_search(&function).ok().and_then(|_| self.view(function))
    }

    /// What a pointer is an offset from, in its function or in the callers that pass it.
    pub fn sources(&self, function: FunctionId, pointer: Operand) -> Vec<At> {
        // An operand can't be hashed, so a parameter is `Err`.
        let node = |function: FunctionId, operand: Operand| match self.view(function)?.body.base_of(operand) {
            Operand::Inst(inst) => Some((function, Ok(inst))),
            Operand::Param(position) => Some((function, Err(position as usize))),
            _ => None,
        };
        let earlier = |(function, value): (FunctionId, Result<InstId, usize>)| -> Vec<_> {
            let passed = |&(caller, call): &At| node(caller, *self.view(caller)?.arguments(call).get(value.err()?)?);
            match (value, self.view(function)) {
                (Ok(inst), Some(view)) => {
                    view.body[inst].op.alternatives().filter_map(|it| node(function, it)).collect()
                }
                _ => self.calls.of_function(function).iter().filter_map(passed).collect(),
            }
        };
        reach(node(function, pointer), earlier).filter_map(|(function, value)| Some((function, value.ok()?))).collect()
    }
}

impl Subject<'_> {
    pub(crate) fn place_of(&self, (function, inst): At) -> Option<Place> {
        let own = self.program[function].body.as_ref().and_then(|body| body[inst].place);
        own.filter(|place| place.line > 0).or(self.program[function].place)
    }

    /// A finding that goes to the nearest routine that reaches the function `from`, with the calls down to that.
    pub(crate) fn finding_from(
        &self,
        from: FunctionId,
        place: Option<Place>,
        severity: Severity,
        text: String,
    ) -> Finding {
        let (routine, steps) = self.flows().ways.to(from).unzip();
        let finding = Finding::new(severity, "", self.spot_from(Some(from), place), text);
        let finding = Finding { routine: routine.map(|at| self.routines[at].name.into()), ..finding };
        steps
            .into_iter()
            .flatten()
            .fold(finding, |finding, (place, text)| finding.related(self.spot(Some(place)), text))
    }

    pub(crate) fn finding_in(&self, at: At, severity: Severity, message: String) -> Finding {
        self.finding_from(at.0, self.place_of(at), severity, message)
    }

    /// Adds a note at an instruction, unless that is on the finding's own line or outside the user's code.
    pub(crate) fn noting(&self, finding: Finding, at: impl Into<Option<At>>, note: impl Into<String>) -> Finding {
        let spot = self.spot(at.into().and_then(|at| self.place_of(at)).filter(|it| self.program.is_users(it.file)));
        let is_apart = (&spot.file, spot.line) != (&finding.spot.file, finding.spot.line);
        if is_apart { finding.related(spot, note) } else { finding }
    }

    pub(crate) fn noting_calls(&self, finding: Finding, calls: &[At]) -> Finding {
        calls.iter().fold(finding, |finding, &call| {
            let name = self.flows().view(call.0).map(|view| view.callee_name(call.1)).unwrap_or_default();
            self.noting(finding, call, format!("`{name}` is called here"))
        })
    }

    /// What `look` finds in the package's own functions.
    pub(crate) fn in_each_function<I>(&self, look: impl Fn(&FunctionView) -> I) -> Vec<Finding>
    where
        I: IntoIterator<Item = Finding>,
    {
        one_per_line(self.flows().own().flat_map(look).collect())
    }
}

/// Keeps the gravest, as each file has its own copy of a header's function, and many values may come to one use.
pub fn one_per_line(mut found: Vec<Finding>) -> Vec<Finding> {
    found.sort_by(|a, b| (&a.spot.file, a.spot.line, a.severity).cmp(&(&b.spot.file, b.spot.line, b.severity)));
    found.dedup_by(|a, b| a.spot.line.is_some() && (&a.spot.file, a.spot.line) == (&b.spot.file, b.spot.line));
    found
}

/// Whether the user wrote the missing or infinite value that a finding is about. Rcpp's inlined code has its own, and a
/// template may have one for a type that never comes to it.
pub fn is_spelt_out(finding: &Finding) -> bool {
    let names_one = |line: &String| ["NA_", "R_Na", "Inf"].iter().any(|word| line.contains(word));
    finding.spot.file.as_ref().is_none_or(|file| file.ends_with(".c"))
        || finding.spot.source.as_ref().is_some_and(names_one)
}
