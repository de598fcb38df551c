//! Which functions may hand on the result of R code, of which no number of steps will tell anything.

use super::Code;
use sextant_ir::{Body, FunctionId, Op, Operand};

impl Code {
    /// Never in C++, whose libraries call R for plain conversions.
    pub fn may_return_r_code(&self, function: FunctionId) -> bool {
        !self.is_cpp
            && *self.r_results[function.index()].get_or_init(|| {
                let (mut seen, mut pending) = (vec![function], vec![function]);
                while let Some(next) = pending.pop() {
                    if self.program[next].name == "Rf_eval" {
                        return true;
                    }
                    for callee in self.body(next).map(|body| self.returned_calls(body)).unwrap_or_default() {
                        if !seen.contains(&callee) {
                            seen.push(callee);
                            pending.push(callee);
                        }
                    }
                }
                false
            })
    }

    /// The functions whose result a body may return as it is.
    fn returned_calls(&self, body: &Body) -> Vec<FunctionId> {
        let mut pending: Vec<Operand> = body.results().collect();
        let (mut seen, mut callees) = (vec![false; body.insts.len()], Vec::new());
        while let Some(operand) = pending.pop() {
            let Operand::Inst(inst) = operand else { continue };
            match &body[inst].op {
                _ if std::mem::replace(&mut seen[inst.index()], true) => {}
                Op::Call { arguments, .. } if self.callee_name(body, inst) == "Rf_protect" => pending.extend(arguments),
                Op::Call { callee: Operand::Function(callee), .. } => callees.push(*callee),
                op @ (Op::Phi(_) | Op::Select { .. }) => op.for_each_operand(|operand| pending.push(operand)),
                _ => {}
            }
        }
        callees
    }
}
