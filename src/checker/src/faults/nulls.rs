//! C's null pointer where an R object or a vector's data is needed.

use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use sextant_ir::{Op as Instruction, Ty};
use sextant_library::names::spoken_name;
use sextant_shape::{Cond, Op, RCode, Term};
use sextant_state::{Leaf, Value};

/// What makes a value the null pointer.
pub(super) struct Gap {
    pub certainty: Certainty,
    /// The object whose type decides.
    pub dispatched: Option<Term>,
    /// " when `x` is raw", or nothing.
    pub circumstance: String,
    pub guard: Option<EventIndex>,
    pub when: Option<RCode>,
}

impl Gap {
    pub fn verb(&self) -> &'static str {
        if self.certainty == Certainty::Always || self.dispatched.is_some() { "is" } else { "may be" }
    }
}

impl Judge<'_> {
    pub fn null_case(&mut self, value: &Value) -> Option<Cond> {
        let null = Leaf::Number(self.cx.zero);
        let cases = value.leaves().any(|leaf| leaf == null).then(|| self.cx.cases(value))?;
        cases.into_iter().find(|case| case.1 == null).map(|case| case.0)
    }

    /// How sure it is that something is missing at a moment, given the condition under which it is.
    pub fn gap(&mut self, at: EventIndex, missing: Cond) -> Option<Gap> {
        let path = self.path(at);
        let (deciding, occurs) = (self.cx.restrict(missing, path), self.and(path, missing));
        self.example_of_case(path, missing, &[])?;
        let tested = self.tested(deciding);
        let variables = self.inputs(&tested)?;
        let reach = self.reach(at, &variables);
        let code = variables
            .iter()
            .copied()
            .find(|&variable| self.op(variable) == Some(Op::TypeOf) && self.last_test(at, variable).is_some());
        let dispatched = code.map(|code| self.child(code));
        if code.is_some_and(|code| self.types_under(code, occurs).is_empty() || self.is_checked_for_each(at, code)) {
            return None;
        }
        let guard = dispatched
            .and_then(|object| self.type_guard(at, object, occurs))
            .filter(|_| code.is_some_and(|code| self.check_of(self.last(), &[code]).is_some()));
        let certainty = match () {
            _ if deciding == Cond::TRUE => Certainty::Always,
            _ if guard.is_some() => Certainty::Expected,
            _ => Certainty::Assumed,
        };
        let circumstance = dispatched.map(|object| format!(" {}", self.for_types(object, occurs))).unwrap_or_default();
        Some(Gap {
            certainty: reach.allows(certainty)?,
            dispatched,
            circumstance,
            guard,
            when: self.when(at, deciding, reach),
        })
    }

    pub fn gap_draft(&mut self, at: EventIndex, fault: Fault, gap: Gap, message: String) -> Draft {
        let fault = if gap.dispatched.is_some() { Fault::TypeSwitchGap } else { fault };
        let mut draft = Draft::new(fault, gap.certainty, self.site(at), message + &gap.circumstance);
        let switch = gap.dispatched.and_then(|object| {
            let code = self.cx.apply(Op::TypeOf, &[object]);
            self.last_test(at, code)
        });
        draft = draft.related(switch.and_then(|switch| self.place_at(switch)), "no branch here takes it");
        Draft {
            when: gap.when,
            ..draft.related(gap.guard.and_then(|guard| self.place_at(guard)), "this test lets it through")
        }
    }

    pub fn null_arguments(&mut self, call: Call) {
        let code = self.code.clone();
        let params = &code.program[call.function].params;
        for (position, (argument, param)) in call.arguments.iter().zip(params).enumerate() {
            if param.ty != Ty::Ptr
                || !argument.leaves().any(|leaf| self.cx.constant_of(leaf) == Some(0))
                || !call.facts.needs_object(position)
            {
                continue;
            }
            self.go_to(call.at);
            let Some(missing) = self.null_case(argument) else { continue };
            let function = spoken_name(call.name);
            if missing == Cond::TRUE && call.facts.operation.is_on_handles() && position > 0 {
                let message = format!("`{function}()` is given C's `NULL` where it needs an R object");
                self.report(Draft::new(Fault::CNullTag, Certainty::Always, call.site, message));
            } else if let Some(gap) = self.gap(call.at, missing) {
                let name =
                    self.operand_name(call.site, position).map_or("its argument".into(), |name| format!("`{name}`"));
                let verb = gap.verb();
                let draft = self.gap_draft(
                    call.at,
                    Fault::CNullObject,
                    gap,
                    format!("`{function}()` needs an R object, but {name} {verb} C's `NULL`"),
                );
                self.report(draft);
            }
        }
    }

    /// Only a gap in a dispatch on types: the null pointer in general is the C compiler's business.
    pub fn null_access(&mut self, at: EventIndex) {
        let is_access = matches!(self.op_at(self.site(at)), Some(Instruction::Load { .. } | Instruction::Store { .. }));
        let (guard, path) = (self.events[at].guard, self.events[at].path);
        if !is_access || self.cx.implies(path, guard) || self.control(at) == Reach::Blind {
            return;
        }
        // The moment's own path already holds the case.
        let block = (0..at)
            .rev()
            .find(|&earlier| self.events[earlier].guard == Cond::TRUE && self.events[earlier].path == path);
        if let Some(gap) = block.and_then(|block| self.gap(block, guard)).filter(|gap| gap.dispatched.is_some()) {
            let draft = self.gap_draft(at, Fault::CNullObject, gap, "a null pointer is followed".into());
            self.report(draft);
        }
    }
}
