//! Which functions may hand on the result of R code, of which no number of steps will tell anything.

use super::Code;
use sextant_ir::{Body, FunctionId, InstId, Op, Operand, reach};
use sextant_library::Operation;

impl Code {
    /// Never in C++, whose libraries call R for plain conversions.
    pub fn may_return_r_code(&self, function: FunctionId) -> bool {
        !self.features.is_cpp && self.r_results.get_or_init(|| self.find_r_results())[function.index()]
    }

    fn find_r_results(&self) -> Vec<bool> {
        let mut handers_on = vec![Vec::new(); self.program.functions.len()];
        for (function, body) in self.functions().filter_map(|function| Some((function, self.body(function)?))) {
            self.returned_calls(body).into_iter().for_each(|callee| handers_on[callee.index()].push(function));
        }
        let mut found = vec![false; handers_on.len()];
        let evaluators = self.functions().filter(|&function| self.library.operation(function) == Operation::Evaluate);
        reach(evaluators, |callee| handers_on[callee.index()].clone()).for_each(|it| found[it.index()] = true);
        found
    }

    /// The functions whose result a body may return as it is.
    fn returned_calls(&self, body: &Body) -> Vec<FunctionId> {
        let protects = |inst: InstId| self.library.called(body, inst) == Operation::Protect;
        let sources = |inst: InstId| match &body[inst].op {
            op @ (Op::Phi(_) | Op::Select { .. }) => op.operands().filter_map(Operand::inst).collect(),
            op => Vec::from_iter(op.operands().filter(|_| protects(inst)).filter_map(Operand::inst)),
        };
        let returned = reach(body.results().filter_map(Operand::inst), sources);
        returned.filter(|&inst| !protects(inst)).filter_map(|inst| body[inst].op.callee()).collect()
    }
}
