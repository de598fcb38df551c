//! Functions whose addresses lead only to calls of another type.
//!
//! An address is followed through variables, parameters, results and globals, whatever the conditions on the way. Code
//! may keep functions of several types in one pointer and tell them apart by a flag, so one call that fits clears it.

use super::spell_function;
use rustc_hash::FxHashMap;
use sextant_ir::{Body, FunctionId, FunctionType, GlobalId, InstId, Op, Operand, Piece, Place, Program, Ty, reach};

pub struct MisfitCall {
    pub function: FunctionId,
    /// Where its address is taken.
    pub origin: Option<Place>,
    pub call: Option<Place>,
    pub own_type: String,
    pub called_type: String,
}

/// What may hold the address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(FunctionId, InstId),
    Param(FunctionId, u32),
    Result(FunctionId),
    Cell(GlobalId, i64),
    /// The callee of this call.
    Callee(FunctionId, InstId),
}

/// An address in a global: at `start`, or any multiple of `stride` from it unless that is 0.
#[derive(Clone, Copy)]
struct Cells {
    global: GlobalId,
    start: i64,
    stride: i64,
}

impl Cells {
    fn at(body: &Body, mut address: Operand) -> Option<Cells> {
        let Operand::Global(global, mut start) = body.base_of(address) else { return None };
        let mut strides = Vec::new();
        while let Some(Op::Offset { base, bytes, scaled }) = body.definition(address) {
            (address, start) = (*base, start.wrapping_add(*bytes));
            strides.extend(scaled.iter().map(|index| index.1.wrapping_abs()));
        }
        Some(Cells { global, start, stride: strides.into_iter().min().unwrap_or(0) })
    }

    fn has(self, offset: i64) -> bool {
        let distance = offset.wrapping_sub(self.start);
        distance.checked_rem(self.stride).unwrap_or(distance) == 0
    }
}

struct Flow<'a> {
    program: &'a Program,
    loads: FxHashMap<GlobalId, Vec<(Cells, Holder)>>,
    results: FxHashMap<FunctionId, Vec<Holder>>,
}

fn instructions(program: &Program, function: FunctionId) -> impl Iterator<Item = (&Body, InstId)> {
    program[function].body.iter().flat_map(|body| (0..body.insts.len() as u32).map(move |at| (body, InstId(at))))
}

impl<'a> Flow<'a> {
    fn new(program: &'a Program, own: &[FunctionId]) -> Self {
        let mut flow = Flow { program, loads: FxHashMap::default(), results: FxHashMap::default() };
        for &function in own {
            for (body, inst) in instructions(program, function).filter(|(body, inst)| body[*inst].ty == Ty::Ptr) {
                let value = Holder::Value(function, inst);
                if let Op::Load { address } = body[inst].op
                    && let Some(cells) = Cells::at(body, address)
                {
                    flow.loads.entry(cells.global).or_default().push((cells, value));
                } else if let Some(callee) = body[inst].op.callee().filter(|&callee| program[callee].body.is_some()) {
                    flow.results.entry(callee).or_default().push(value);
                }
            }
        }
        flow
    }

    /// Where an instruction puts an operand.
    fn through(&self, function: FunctionId, body: &Body, inst: InstId, held: Operand) -> Vec<Holder> {
        match &body[inst].op {
            Op::Call { callee, .. } if *callee == held => vec![Holder::Callee(function, inst)],
            Op::Call { callee: Operand::Function(callee), arguments } => {
                (0..).zip(arguments).filter(|it| *it.1 == held).map(|it| Holder::Param(*callee, it.0)).collect()
            }
            Op::Store { address, value, .. } if *value == held => {
                Cells::at(body, *address).map(|cells| Holder::Cell(cells.global, cells.start)).into_iter().collect()
            }
            op if op.alternatives().any(|it| it == held) => vec![Holder::Value(function, inst)],
            _ => Vec::new(),
        }
    }

    fn after(&self, holder: Holder) -> Vec<Holder> {
        let (function, held) = match holder {
            Holder::Value(function, inst) => (function, Operand::Inst(inst)),
            Holder::Param(function, param) => (function, Operand::Param(param)),
            Holder::Result(function) => return self.results.get(&function).cloned().unwrap_or_default(),
            Holder::Cell(global, offset) => {
                let loads = self.loads.get(&global).into_iter().flatten();
                return loads.filter(|load| load.0.has(offset)).map(|load| load.1).collect();
            }
            Holder::Callee(..) => return Vec::new(),
        };
        let is_returned = self.program[function].body.iter().flat_map(Body::results).any(|result| result == held);
        let uses =
            instructions(self.program, function).flat_map(|(body, inst)| self.through(function, body, inst, held));
        uses.chain(is_returned.then_some(Holder::Result(function))).collect()
    }

    fn misfit(&self, function: FunctionId, origin: Option<Place>, starts: Vec<Holder>) -> Option<MisfitCall> {
        let callee = &self.program[function];
        let params = callee.params.iter().map(|param| param.ty).collect();
        let own = FunctionType { returns: callee.returns, params, variadic: callee.variadic };
        let mut first = None;
        for holder in reach(starts, |holder| self.after(holder)) {
            let Holder::Callee(caller, call) = holder else { continue };
            let called = self.called_type(caller, call, &own)?;
            let has_rest = own.variadic && called.params.starts_with(&own.params);
            if own.lacks_prototype() || called.returns == own.returns && (called.params == own.params || has_rest) {
                return None;
            }
            first = first.or(Some((self.program[caller].place_of(Some(call)), called)));
        }
        let (call, called) = first?;
        Some(MisfitCall {
            function,
            origin,
            call,
            own_type: spell_function(&own),
            called_type: spell_function(&called),
        })
    }

    /// A constant has lost its width, so it is taken to have the one that is wanted.
    fn called_type(&self, caller: FunctionId, call: InstId, wanted: &FunctionType) -> Option<FunctionType> {
        let (caller, body) = (&self.program[caller], self.program[caller].body.as_ref()?);
        let Op::Call { arguments, .. } = &body[call].op else { return None };
        let ty = |(position, argument): (usize, &Operand)| match (*argument, wanted.params.get(position).copied()) {
            (Operand::Inst(inst), _) => body[inst].ty,
            (Operand::Param(param), _) => caller.params[param as usize].ty,
            (Operand::Int(_), Some(ty @ (Ty::Int(_) | Ty::Ptr))) | (Operand::Float(_), Some(ty @ Ty::Float(_))) => ty,
            (Operand::Undefined | Operand::Opaque, Some(ty)) => ty,
            (Operand::Int(_), _) => Ty::Int(32),
            (Operand::Float(_), _) => Ty::Float(8),
            _ => Ty::Ptr,
        };
        let params = arguments.iter().enumerate().map(ty).collect();
        Some(FunctionType { returns: body[call].ty, params, variadic: false })
    }
}

pub fn misfit_calls(program: &Program) -> Vec<MisfitCall> {
    let own: Vec<_> = program.function_ids().filter(|&id| !program.is_from_library(id)).collect();
    let (flow, mut found) = (Flow::new(program, &own), Vec::new());
    for &user in &own {
        for (body, inst) in instructions(program, user) {
            // The passes turn a call through a local pointer into a direct one.
            let is_plain_call = |function: &FunctionId| {
                let callee = &program[*function];
                body[inst].op.callee() == Some(*function) && (callee.body.is_none() || callee.name.starts_with("_Z"))
            };
            for function in body[inst].op.operands().filter_map(Operand::function).filter(|it| !is_plain_call(it)) {
                let starts = flow.through(user, body, inst, Operand::Function(function));
                found.extend(flow.misfit(function, program[user].place_of(Some(inst)), starts));
            }
        }
    }
    for (id, global) in (0..).map(GlobalId).zip(&program.globals).filter(|(id, _)| flow.loads.contains_key(id)) {
        for (offset, piece) in global.initializer.iter().flat_map(|initializer| &initializer.pieces) {
            if let Piece::Scalar(_, Operand::Function(function)) = *piece {
                found.extend(flow.misfit(function, global.place, vec![Holder::Cell(id, *offset as i64)]));
            }
        }
    }
    found
}
