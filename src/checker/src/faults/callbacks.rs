//! How far a routine trusts the results of R code.

use crate::faults::judge::{EventIndex, Judge};
use sextant_library::{Operation, layout};
use sextant_models::objects;
use sextant_shape::Op;
use sextant_state::{EventKind, ObjectId, Origin, Role};

impl Judge<'_> {
    /// Whether the result of a function that the caller chooses is checked or converted, though not enough.
    pub fn is_distrusted(&mut self, at: EventIndex, object: ObjectId, evaluation: EventIndex) -> bool {
        let Some((path, _)) = self.cx.argument_behind(object) else { return false };
        let [code, length] = [Op::TypeOf, Op::Length].map(|op| self.cx.apply(op, &[path]));
        let result = self.cx.foreign(path, Role::Object);
        let is_converted = self.call_with(at, &[Operation::Coerce], result).is_some();
        let is_tested = self.first_test(at, |_, _, term| term == code || term == length).is_some();
        (is_converted || is_tested) && self.calls_users_function(evaluation)
    }

    /// Whether what is evaluated is an argument, or a call of one.
    fn calls_users_function(&mut self, evaluation: EventIndex) -> bool {
        let (state, events) = (self.cx.state.clone(), self.events.clone());
        let EventKind::Call { arguments, .. } = &events[evaluation].kind else { return false };
        self.go_to(evaluation);
        let head = self.cx.map_objects(&arguments[0], |cx, id| match cx.origin(id) {
            Origin::Cons => objects::link(cx, &cx.reference(id), layout::CAR),
            _ => cx.reference(id),
        });
        let is_given =
            self.objects(&head).iter().any(|case| self.argument_path(case.1).is_some_and(|path| self.is_param(path)));
        self.cx.state = state;
        is_given
    }
}
