//! How far a routine trusts the results of R code.

use super::judge::{Judge, Moment};
use super::trace::Step;
use crate::domain::{ObjectId, Origin, Role};
use crate::machine::layout;
use sextant_library::Operation;
use sextant_shape::Op;

impl Judge<'_> {
    /// Whether the result of a function that the caller chooses is checked or converted, though not enough.
    pub fn is_distrusted(&mut self, at: Moment, object: ObjectId, evaluation: Moment) -> bool {
        let Some((path, _)) = self.machine.argument_behind(object) else { return false };
        let [code, length] = [Op::TypeOf, Op::Length].map(|op| self.machine.algebra.terms.apply(op, &[path]));
        let result = self.machine.foreign(path, Role::Object);
        let is_converted = self.call_with(at, &[Operation::Coerce], result).is_some();
        let is_tested = self.first_test(at, |_, _, term| term == code || term == length).is_some();
        (is_converted || is_tested) && self.calls_users_function(evaluation)
    }

    /// Whether what is evaluated is an argument, or a call of one.
    fn calls_users_function(&mut self, evaluation: Moment) -> bool {
        let (state, events) = (self.machine.state.clone(), self.events.clone());
        let Step::Call { arguments, .. } = &events[evaluation].step else { return false };
        self.go_to(evaluation);
        let head = self.machine.map_objects(&arguments[0], |machine, id| match machine.identity(id).origin {
            Origin::Cons => machine.link(&machine.reference(id), layout::CAR),
            _ => machine.reference(id),
        });
        let is_given =
            self.objects(&head).iter().any(|case| self.argument_path(case.1).is_some_and(|path| self.is_param(path)));
        self.machine.state = state;
        is_given
    }
}
