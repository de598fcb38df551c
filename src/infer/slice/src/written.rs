//! The writes that a function plainly makes through its parameters.
//!
//! A summary says what a call may change. This says what it is seen to, for a call that isn't evaluated.

use super::Code;
use rustc_hash::FxHashSet;
use sextant_ir::{Body, FunctionId, InstId, Op, Operand, Ty};
use sextant_library::{Cell, Operation};

/// How many calls deep writes are looked for.
pub(super) const DEPTH: usize = 4;
const MAX_HOPS: usize = 3;

/// A way from a parameter to some memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub param: usize,
    pub hops: Vec<Hop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hop {
    /// To the pointer that lies at this offset.
    Field(i64),
    /// To a part of an R object.
    Part,
}

impl Code {
    pub fn written_routes(&self, function: FunctionId) -> &[Route] {
        self.routes_within(function, DEPTH - 1)
    }

    fn routes_within(&self, function: FunctionId, depth: usize) -> &[Route] {
        self.memos[function.index()].routes[depth].get_or_init(|| {
            let Some(body) = self.body(function) else { return Vec::new() };
            let mut search = RouteSearch { code: self, body, seen: FxHashSet::default(), found: Vec::new() };
            for inst in &body.insts {
                match inst.op {
                    Op::Store { address, .. } => search.back_from(address, Vec::new()),
                    Op::Call { callee: Operand::Function(callee), ref arguments } => {
                        search.call(callee, arguments, depth)
                    }
                    _ => {}
                }
            }
            search.found
        })
    }

    /// Whether any function may put the address of a vector's data where a later call finds it.
    pub fn keeps_vector_data(&self) -> bool {
        *self
            .keeps_data
            .get_or_init(|| self.functions().filter_map(|it| self.body(it)).any(|body| self.keeps_data(body)))
    }

    fn keeps_data(&self, body: &Body) -> bool {
        let is_data = |operand: Operand| match body.base_of(operand) {
            Operand::Inst(inst) => matches!(self.library.called(body, inst), Operation::Data([_, ..])),
            _ => false,
        };
        let is_local = |address| matches!(body.definition(body.base_of(address)), Some(Op::Alloca { .. }));
        let stores =
            |op: &Op| matches!(*op, Op::Store { address, value, ty: Ty::Ptr } if is_data(value) && !is_local(address));
        let calls = body.direct_calls().filter(|call| self.body(call.1).is_some());
        let mut given = calls.flat_map(|(_, callee, given)| given.iter().zip(&self.summaries[callee.index()].params));
        body.insts.iter().any(|inst| stores(&inst.op)) || given.any(|(&it, reach)| reach.kept && is_data(it))
    }
}

struct RouteSearch<'a> {
    code: &'a Code,
    body: &'a Body,
    seen: FxHashSet<(InstId, Vec<Hop>)>,
    found: Vec<Route>,
}

impl RouteSearch<'_> {
    fn call(&mut self, callee: FunctionId, arguments: &[Operand], depth: usize) {
        let outputs = self.code.model(callee).into_iter().flat_map(|facts| facts.seen_outputs());
        let direct: Vec<Route> = outputs.map(|param| Route { param, hops: Vec::new() }).collect();
        let inner = depth.checked_sub(1).map_or(&[][..], |depth| self.code.routes_within(callee, depth));
        for Route { param, hops } in direct.iter().chain(inner) {
            arguments.get(*param).into_iter().for_each(|&argument| self.back_from(argument, hops.clone()));
        }
    }

    /// Follows a pointer back to the parameters, given the hops from it to what is written.
    fn back_from(&mut self, pointer: Operand, hops: Vec<Hop>) {
        let mut pending = vec![(pointer, hops)];
        while let Some((pointer, mut hops)) = pending.pop() {
            let inst = match pointer {
                _ if hops.len() > MAX_HOPS => continue,
                Operand::Param(param) => {
                    let route = Route { param: param as usize, hops };
                    self.found.extend((!self.found.contains(&route)).then_some(route));
                    continue;
                }
                Operand::Inst(inst) if self.seen.insert((inst, hops.clone())) => inst,
                _ => continue,
            };
            let mut before = |hop: Hop| {
                hops.insert(0, hop);
                hops.clone()
            };
            match (&self.body[inst].op, self.code.library.called(self.body, inst)) {
                (&Op::Load { address }, _) => pending.push((address, before(Hop::Field(0)))),
                (
                    Op::Call { arguments, .. },
                    Operation::Element(Cell::Object) | Operation::GetAttribute | Operation::GetSlot,
                ) => pending.extend(arguments.first().map(|&object| (object, before(Hop::Part)))),
                (Op::Call { arguments, .. }, Operation::Data(_) | Operation::Protect) => {
                    pending.extend(arguments.first().map(|&object| (object, hops)))
                }
                (&Op::Offset { base, bytes, ref scaled }, _) => {
                    if let Some(Hop::Field(offset)) = hops.first_mut() {
                        // A cursor that moves in a loop would give a new offset each time round.
                        let is_fixed = scaled.is_empty()
                            && !matches!(base, Operand::Inst(it) if matches!(self.body[it].op, Op::Phi(_)));
                        *offset = if is_fixed { offset.saturating_add(bytes) } else { continue };
                    }
                    pending.push((base, hops));
                }
                (op, _) => pending.extend(op.alternatives().map(|value| (value, hops.clone()))),
            }
        }
    }
}
