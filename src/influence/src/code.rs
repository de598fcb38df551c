//! What holds for a program whichever entry runs, worked out once.

use crate::Premises;
use crate::model::Model;
use crate::outline::FullFlow;
use crate::rivals::{self, Rivals};
use sextant_ir::{
    BinaryOp, Body, CastOp, FunctionId, Global, GlobalId, InstId, Linkage, Op, Operand, Program, Terminator, Variable,
    reach,
};
use sextant_library::{Library, Operation};
use std::sync::OnceLock;

pub struct Prepared<'a> {
    pub program: &'a Program,
    pub library: &'a Library,
    pub setting: Premises,
    outlines: Vec<OnceLock<FullFlow>>,
    rivals: Vec<OnceLock<Rivals>>,
    /// `None` for a function whose body is followed.
    models: Vec<Option<Model>>,
    /// The globals that some code may assign, other than with a symbol of a fixed name.
    assigned: Vec<bool>,
}

pub fn variable_of(body: &Body, value: InstId) -> Option<&Variable> {
    body.variables.iter().find(|variable| variable.value == value)
}

/// Whether an index plainly can't be negative, as the counter of a loop that rises from 0.
pub fn is_natural(body: &Body, index: Operand) -> bool {
    fn check(body: &Body, operand: Operand, open: &mut Vec<Operand>) -> bool {
        if open.contains(&operand) {
            return true;
        }
        open.push(operand);
        match (operand, body.definition(operand)) {
            (Operand::Int(value), _) => value >= 0,
            _ if open.len() > 12 => false,
            (_, Some(Op::Cast { op: CastOp::ZeroExtend, .. })) => true,
            (_, Some(Op::Cast { op: CastOp::SignExtend, value, .. })) => check(body, *value, open),
            (_, Some(Op::Binary { op: BinaryOp::Add | BinaryOp::Mul, left, right, no_wrap: true })) => {
                check(body, *left, open) && check(body, *right, open)
            }
            (_, Some(Op::Phi(incoming))) => incoming.iter().all(|&(_, value)| check(body, value, open)),
            _ => false,
        }
    }
    check(body, index, &mut Vec::new())
}

impl<'a> Prepared<'a> {
    pub fn new(program: &'a Program, library: &'a Library, setting: Premises) -> Self {
        let models = program.function_ids().map(|id| Model::of(program, library, id));
        let (models, assigned) = (models.collect(), vec![false; program.globals.len()]);
        let outlines = program.functions.iter().map(|_| OnceLock::new()).collect();
        let rivals = program.functions.iter().map(|_| OnceLock::new()).collect();
        let mut code = Prepared { program, library, setting, outlines, rivals, models, assigned };
        program.functions.iter().filter_map(|function| function.body.as_ref()).for_each(|body| code.note_uses(body));
        for id in program.globals.iter().flat_map(Global::operands).filter_map(Operand::global) {
            code.assigned[id.index()] = true;
        }
        code
    }

    fn note_uses(&mut self, body: &Body) {
        let (program, library) = (self.program, self.library);
        let mut expose = |operand| {
            if let Operand::Global(id, _) = body.base_of(operand) {
                self.assigned[id.index()] = true;
            }
        };
        let is_fixed_symbol = |value| {
            matches!(body.definition(value), Some(Op::Call { callee: Operand::Function(id), arguments })
                if library.operation(*id) == Operation::Install
                    && matches!(arguments[..], [Operand::Global(text, _)] if program[text].constant))
        };
        for inst in &body.insts {
            match inst.op {
                Op::Load { .. } | Op::Offset { .. } | Op::Compare { .. } => {}
                Op::Store { value, .. } if is_fixed_symbol(value) => {}
                Op::Call { callee: Operand::Function(id), .. }
                    if matches!(self.models[id.index()], Some(Model::Pure | Model::ReadsText)) => {}
                ref op => op.for_each_operand(&mut expose),
            }
        }
        body.blocks.iter().map(|block| &block.terminator).filter_map(Terminator::operand).for_each(expose);
    }

    pub fn body(&self, function: FunctionId) -> &'a Body {
        self.program[function].body.as_ref().expect("only functions with a body get a frame")
    }

    pub fn outline(&self, function: FunctionId) -> &FullFlow {
        self.outlines[function.index()].get_or_init(|| FullFlow::of(self.body(function)))
    }

    /// How many instructions a function and those that it calls directly have.
    pub fn reached_size(&self, entry: FunctionId) -> usize {
        let followed = |function: &FunctionId| self.model(*function).is_none();
        let reached = reach(Some(entry).filter(followed), |caller| self.program[caller].callees().filter(followed));
        reached.map(|function| self.body(function).insts.len()).sum()
    }

    pub fn rivals(&self, function: FunctionId) -> &Rivals {
        self.rivals[function.index()]
            .get_or_init(|| rivals::find(self.program, self.body(function), self.outline(function)))
    }

    pub fn model(&self, function: FunctionId) -> Option<Model> {
        self.models[function.index()]
    }

    /// The operation, the model and the arguments of a direct call of a library function.
    pub fn library_call<'b>(&self, op: &'b Op) -> Option<(Operation, Model, &'b [Operand])> {
        let Op::Call { callee: Operand::Function(id), arguments } = op else { return None };
        Some((self.library.operation(*id), self.model(*id)?, arguments))
    }

    pub fn is_assigned(&self, global: GlobalId) -> bool {
        self.assigned[global.index()]
    }

    /// Whether a file that wasn't loaded can assign it.
    pub fn is_open(&self, global: GlobalId) -> bool {
        let global = &self.program[global];
        !self.setting.whole && !global.constant && global.linkage != Linkage::Internal && global.initializer.is_some()
    }
}
