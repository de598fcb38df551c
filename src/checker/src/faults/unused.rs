//! Objects that are made, and perhaps filled in, but never read, stored or returned.

use crate::faults::judge::{Call, Draft, Judge};
use crate::faults::observation::{Certainty, Fault};
use sextant_ir::{Body, FunctionId, InstId, Op, Operand, Ty};
use sextant_library::Operation::*;
use sextant_library::names::spoken_name;
use sextant_library::{Cell, Facets};

impl Judge<'_> {
    pub fn unused_allocation(&mut self, call: Call) -> Option<()> {
        let (operation, code) = (call.facts.operation, self.code.clone());
        // A conversion's result is all that it gives, which is easily taken for a change in place.
        let is_converter = operation.converts();
        if !is_converter && !operation.makes_unset_vector() && !matches!(operation, MakeString | Duplicate { .. }) {
            return None;
        }
        let is_filled = self.only_writes(code.body(call.site.function)?, call.site.inst?)?;
        let variable = self.variable_at(call.site);
        let (name, function) = (variable.as_ref().map(|name| format!("`{name}`")), spoken_name(call.name));
        let name = name.unwrap_or(format!("the result of `{function}()`"));
        let (certainty, message) = match is_filled {
            // What a conversion gives may be its argument, which is then changed.
            Some(_) if is_converter => return None,
            Some(true) => (Certainty::Assumed, format!("{name} is filled in, but never read, stored or returned")),
            Some(false) => (Certainty::Expected, format!("{name} is filled in, but never read, stored or returned")),
            None if is_converter && variable.is_none() => {
                (Certainty::Expected, format!("{name} is dropped, and its argument stays as it was"))
            }
            None => (Certainty::Assumed, format!("{name} is never used")),
        };
        self.report(Draft::new(Fault::UnusedAllocation, certainty, call.site, message));
        None
    }

    /// Whether a function that knows nothing of R objects only writes through a pointer.
    fn only_fills(&self, function: FunctionId, arguments: &[Operand], pointer: Operand) -> bool {
        let summary = &self.code.summaries[function.index()];
        let reach = arguments
            .iter()
            .position(|&argument| argument == pointer)
            .and_then(|position| summary.params.get(position));
        let is_plain = self.code.body(function).is_some()
            && !summary.uses_objects
            && self.code.program[function].returns == Ty::Void;
        is_plain && reach.is_some_and(|reach| !reach.read && !reach.kept && reach.direct != Facets::NONE)
    }

    /// `None` if an object is used. Otherwise, if anything is put in it, whether that may be just to protect it.
    fn only_writes(&self, body: &Body, made: InstId) -> Option<Option<bool>> {
        let (mut aliases, mut next, mut filled) = (vec![made], 0, None);
        while let Some(&alias) = aliases.get(next) {
            next += 1;
            let own = Operand::Inst(alias);
            if body.blocks.iter().any(|block| block.terminator.operand() == Some(own)) {
                return None;
            }
            for (user, inst) in body.insts.iter().enumerate() {
                let uses = inst.op.operands().filter(|&operand| operand == own).count();
                let operation = self.code.library.called(body, InstId(user as u32));
                let fills = matches!(operation, SetElement(_) | SetAttribute | FillMemory | CopyMemory);
                match &inst.op {
                    _ if uses == 0 => continue,
                    Op::Phi(_) | Op::Offset { .. } | Op::Select { .. } => {}
                    Op::Call { .. } if matches!(operation, Protect | Data(_)) => {}
                    Op::Store { address, .. } if *address == own && uses == 1 => filled = Some(false),
                    Op::Call { arguments, .. } if fills && arguments[0] == own && uses == 1 => {
                        filled = Some(filled.unwrap_or(true) && operation == SetElement(Cell::Object));
                        continue;
                    }
                    &Op::Call { callee: Operand::Function(callee), ref arguments }
                        if uses == 1 && self.only_fills(callee, arguments, own) =>
                    {
                        filled = Some(false);
                        continue;
                    }
                    _ => return None,
                }
                aliases.extend((!aliases.contains(&InstId(user as u32))).then_some(InstId(user as u32)));
            }
        }
        Some(filled)
    }
}
