//! Which functions may hand on the result of R code, of which no number of steps will tell anything.

use super::Code;
use sextant_ir::{Body, FunctionId, Op, Operand};
use sextant_library::Operation;

impl Code {
    /// Never in C++, whose libraries call R for plain conversions.
    pub fn may_return_r_code(&self, function: FunctionId) -> bool {
        !self.is_cpp && self.r_results.get_or_init(|| self.find_r_results())[function.index()]
    }

    fn find_r_results(&self) -> Vec<bool> {
        let mut handers_on = vec![Vec::new(); self.program.functions.len()];
        for (function, body) in self.functions().filter_map(|function| Some((function, self.body(function)?))) {
            self.returned_calls(body).into_iter().for_each(|callee| handers_on[callee.index()].push(function));
        }
        let mut found = vec![false; handers_on.len()];
        let mut pending: Vec<_> =
            self.functions().filter(|&function| self.library.operation(function) == Operation::Evaluate).collect();
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut found[function.index()], true) {
                pending.extend(&handers_on[function.index()]);
            }
        }
        found
    }

    /// The functions whose result a body may return as it is.
    fn returned_calls(&self, body: &Body) -> Vec<FunctionId> {
        let mut pending: Vec<Operand> = body.results().collect();
        let (mut seen, mut callees) = (vec![false; body.insts.len()], Vec::new());
        while let Some(operand) = pending.pop() {
            let Operand::Inst(inst) = operand else { continue };
            match &body[inst].op {
                _ if std::mem::replace(&mut seen[inst.index()], true) => {}
                Op::Call { arguments, .. } if self.library.called(body, inst) == Operation::Protect => {
                    pending.extend(arguments)
                }
                Op::Call { callee: Operand::Function(callee), .. } => callees.push(*callee),
                op @ (Op::Phi(_) | Op::Select { .. }) => op.for_each_operand(|operand| pending.push(operand)),
                _ => {}
            }
        }
        callees
    }
}
