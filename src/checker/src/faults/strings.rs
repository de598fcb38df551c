//! A `CHARSXP` that is put where R code will find it.

use crate::faults::judge::{Call, Draft, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use sextant_library::names::spoken_name;
use sextant_library::{Cell, Operation};
use sextant_shape::Type::*;

impl Judge<'_> {
    pub fn stored_string(&mut self, call: Call) {
        let is_element = call.facts.operation == Operation::SetElement(Cell::Object);
        let Some(value) = call.facts.operation.stored_argument().and_then(|position| call.arguments.get(position))
        else {
            return;
        };
        self.go_to(call.at);
        let (string, objects) = (self.cx.type_code(Char), self.objects(value));
        if let Some(&(_, object)) = objects.first()
            && objects.len() == self.cx.cases(value).len()
            && objects.iter().all(|case| self.cx.object(case.1).kind == string)
            && (!is_element || self.is_list(call))
            && (call.site.context == 0 || self.control(call.at) != Reach::Blind)
        {
            // A list that C code keeps to itself may hold anything.
            let certainty = if is_element { self.certainty_if_returned(call) } else { Certainty::Always };
            let message = format!("`{}()` is given a CHARSXP, which R code can't use", spoken_name(call.name));
            let help = Some("make a character vector with `mkString()` or `ScalarString()`".into());
            let draft =
                Draft::new(Fault::StringKind, certainty, call.site, message).label("a CHARSXP, not a character vector");
            self.report(Draft { help, ..draft.about(object) });
        }
    }

    fn is_list(&mut self, call: Call) -> bool {
        let is_list = self.cx.has_type(&call.arguments[0], &[List, Expression, WeakRef]);
        self.cx.possible(is_list)
    }

    fn certainty_if_returned(&mut self, call: Call) -> Certainty {
        let lists = self.objects(&call.arguments[0]);
        if lists.iter().any(|list| self.returned.contains(&list.1)) { Certainty::Always } else { Certainty::Assumed }
    }
}
