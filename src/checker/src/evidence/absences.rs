//! The inputs for which something is missing: an object, an assignment, or any write.

use super::{EventIndex, LibraryCall, RunView, examples, guards, inputs, naming, reach, require, values};
use crate::Severity;
use sextant_ir::Ty;
use sextant_shape::{Cond, Op, RCode, Term};

pub struct Absence {
    pub severity: Severity,
    /// The object whose type decides, and when it has which: "when `x` is raw".
    pub dispatched: Option<(Term, String)>,
    /// The test that lets that type through.
    pub guard: Option<EventIndex>,
    pub when: Option<RCode>,
}

impl Absence {
    pub fn verb(&self) -> &'static str {
        if self.severity == Severity::Error || self.dispatched.is_some() { "is" } else { "may be" }
    }
}

/// How sure it is that something is missing at a moment, given the condition under which it is.
pub fn of(run: &mut RunView, at: EventIndex, missing: Cond) -> Option<Absence> {
    let path = run.path(at);
    let (deciding, occurs) = (run.cx.restrict(missing, path), run.cx.and(path, missing));
    examples::of_case(run, path, missing, &[])?;
    let variables = inputs::deciding(run, deciding)?;
    let reach = reach::of(run, at, &variables);
    let is_dispatch = |&code: &Term| run.cx.op(code) == Some(Op::TypeOf) && guards::last_test(run, at, code).is_some();
    let (mut dispatched, mut guard) = (None, None);
    if let Some(code) = variables.iter().copied().find(is_dispatch) {
        require(!guards::types_under(run, code, occurs).is_empty() && !guards::is_checked_for_each(run, at, code))?;
        let object = run.child(code);
        guard = guards::type_guard(run, at, object, occurs)
            .filter(|_| guards::check_of(run, run.last(), &[code]).is_some());
        dispatched = Some((object, naming::for_types(run, object, occurs)));
    }
    let severity = if deciding == Cond::TRUE { Severity::Error } else { Severity::warning_if(guard.is_some()) };
    Some(Absence { severity: reach.allows(severity)?, dispatched, guard, when: naming::when(run, at, deciding, reach) })
}

/// C's null pointer, where a call needs an R object.
#[derive(Clone, Copy)]
pub struct NullArgument {
    pub position: usize,
    pub missing: Cond,
    /// It is always null, and goes into an external pointer.
    pub is_handle_field: bool,
}

pub fn each_null(run: &mut RunView, call: LibraryCall, mut offer: impl FnMut(&mut RunView, NullArgument)) {
    for (position, (argument, param)) in call.arguments.iter().zip(&call.function.params).enumerate() {
        let may_be_null = param.ty == Ty::Ptr && argument.leaves().any(|leaf| run.cx.constant_of(leaf) == Some(0));
        if may_be_null && call.facts.needs_object(position) {
            run.look_at(call.at);
            let Some(missing) = values::null_case(run, argument) else { continue };
            let is_handle_field = missing == Cond::TRUE && call.facts.operation.is_on_handles() && position > 0;
            offer(run, NullArgument { position, missing, is_handle_field });
        }
    }
}
