//! Variables in registers that are read before they are assigned.

use crate::faults::judge::{Draft, EventIndex, Judge};
use crate::faults::nulls::Gap;
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use rustc_hash::FxHashMap;
use sextant_ir::{BlockId, Body, FunctionId, InstId, Op, Operand, Terminator, Ty};
use sextant_library::Operation;
use sextant_shape::Cond;
use sextant_state::{EventKind, Site};

const MAX_DEPTH: u32 = 4;

/// Where a value is that of a variable without one.
#[derive(Clone, Copy)]
struct Void {
    cond: Cond,
    /// The edge that passes its assignments by, and the phi there.
    edge: EventIndex,
    phi: InstId,
}

type Voids = FxHashMap<(u32, InstId), Void>;

fn has_undefined_phi(body: &Body) -> bool {
    body.insts
        .iter()
        .any(|inst| matches!(&inst.op, Op::Phi(incoming) if incoming.iter().any(|entry| entry.1 == Operand::Undefined)))
}

/// Whether all that a loop gives a variable is computed from what it held before.
fn is_accumulator(body: &Body, phi: InstId) -> bool {
    fn follows(body: &Body, phi: InstId, value: Operand, depth: u32) -> bool {
        let (Operand::Inst(inst), Some(depth)) = (value, depth.checked_sub(1)) else { return false };
        match &body[inst].op {
            _ if inst == phi => true,
            Op::Binary { left, right, .. } => [left, right].iter().any(|&&operand| follows(body, phi, operand, depth)),
            Op::Phi(incoming) => incoming.iter().all(|entry| follows(body, phi, entry.1, depth)),
            _ => false,
        }
    }
    let is_kept = |value| value == Operand::Undefined || follows(body, phi, value, MAX_DEPTH);
    matches!(&body[phi].op, Op::Phi(incoming) if incoming.iter().all(|entry| is_kept(entry.1)))
}

impl Judge<'_> {
    pub fn unassigned_variables(&mut self) {
        let (events, code) = (self.events.clone(), self.code.clone());
        let (mut arriving, mut current) = (Voids::default(), Voids::default());
        let mut concerned: FxHashMap<FunctionId, bool> = FxHashMap::default();
        for (at, event) in events.iter().enumerate() {
            let (context, function) = (event.site.context, event.site.function);
            let Some(body) = code.body(function) else { continue };
            if !*concerned
                .entry(function)
                .or_insert_with(|| has_undefined_phi(body) && !code.program.is_from_library(function))
            {
                continue;
            }
            self.turn_to(at);
            match event.kind {
                EventKind::Edge { from, to, cond } => {
                    let taken = self.and(event.path, cond);
                    for phi in body[to].inst_ids().filter(|_| taken != Cond::FALSE) {
                        let Op::Phi(incoming) = &body[phi].op else { break };
                        let void = match incoming.iter().find(|entry| entry.0 == from).map(|entry| entry.1) {
                            Some(Operand::Undefined) => Some(Void { cond: Cond::TRUE, edge: at, phi }),
                            Some(Operand::Inst(inst)) => current.get(&(context, inst)).copied(),
                            _ => None,
                        };
                        let Some(void) = void else { continue };
                        let (cond, earlier) = (
                            self.and(void.cond, taken),
                            arriving.get(&(context, phi)).map_or(Cond::FALSE, |earlier| earlier.cond),
                        );
                        if cond != Cond::FALSE {
                            arriving.insert((context, phi), Void { cond: self.cx.or(earlier, cond), ..void });
                        }
                    }
                }
                // Only of the first iteration is it sure that no other has assigned it.
                EventKind::LoopStart { count, header } => {
                    let is_first = self.cx.algebra.is(count, 0);
                    for phi in body[header].inst_ids().filter(|&phi| !is_accumulator(body, phi)) {
                        arriving.entry((context, phi)).and_modify(|void| void.cond = self.cx.and(void.cond, is_first));
                    }
                }
                EventKind::LoopEnd { count, .. } => {
                    let header = self.cycles.get(&count).map(|cycle| &events[cycle.start].kind);
                    if let Some(&EventKind::LoopStart { header, .. }) = header {
                        body.blocks
                            .get(header.index())
                            .into_iter()
                            .flat_map(|block| block.inst_ids())
                            .for_each(|phi| _ = arriving.remove(&(context, phi)));
                    }
                }
                EventKind::Block(block) => self.read_voids(at, body, block, &mut arriving, &mut current),
                _ => {}
            }
        }
    }

    fn read_voids(&mut self, at: EventIndex, body: &Body, block: BlockId, arriving: &mut Voids, current: &mut Voids) {
        let site = self.site(at);
        let void_of = |current: &Voids, operand: Operand| current.get(&(site.context, operand.inst()?)).copied();
        for inst in body[block].inst_ids() {
            let void = body[inst].op.operands().find_map(|operand| void_of(current, operand));
            // An optimiser may compute a value ahead of the test that makes it needless, so only some uses count.
            let (passed, read) = match body[inst].op {
                Op::Phi(_) => (arriving.remove(&(site.context, inst)), None),
                Op::Binary { .. } if body[inst].ty != Ty::Int(1) => (void, None),
                Op::Cast { .. } | Op::Offset { .. } | Op::Compare { .. } => (void, None),
                Op::Load { .. } => (None, void),
                Op::Store { address, ty: Ty::Ptr, .. } => (None, void_of(current, address)),
                Op::Store { .. } => (None, void),
                Op::Call { callee: Operand::Function(callee), .. }
                    if self.code.library.operation(callee) == Operation::Arithmetic =>
                {
                    (void, None)
                }
                Op::Call { .. } => (None, void),
                _ => (None, None),
            };
            match passed {
                Some(void) => current.insert((site.context, inst), void),
                None => current.remove(&(site.context, inst)),
            };
            read.into_iter()
                .for_each(|void| _ = self.read_void(at, body, Site { inst: Some(inst), ..site }, None, void));
        }
        let is_read = !matches!(body[block].terminator, Terminator::Return(_))
            || site.context == 0
            || self.code.program[site.function].returns == Ty::Ptr;
        if let Some(void) =
            body[block].terminator.operand().and_then(|operand| void_of(current, operand)).filter(|_| is_read)
        {
            self.read_void(at, body, site, body[block].place, void);
        }
    }

    fn read_void(
        &mut self,
        at: EventIndex,
        body: &Body,
        site: Site,
        place: Option<sextant_ir::Place>,
        void: Void,
    ) -> Option<()> {
        let variable = body.variables.iter().find(|variable| variable.value == void.phi);
        let name = variable.map_or("a variable".into(), |variable| format!("`{}`", variable.name));
        if self.ends_unseen(void.edge) || self.is_reported_unassigned(&name) {
            return None;
        }
        let skipped = self.control(void.edge);
        let gap = match self.gap(at, void.cond).filter(|_| skipped == Reach::Sure) {
            Some(gap) => gap,
            // If the data decides whether it is assigned, the same data may decide whether it is read.
            None if skipped != Reach::Sure && self.deciding_spots(at).is_empty() => {
                let path = self.path(at);
                self.example_of_case(path, void.cond, &[])?;
                Gap {
                    certainty: Certainty::Assumed,
                    dispatched: None,
                    circumstance: String::new(),
                    guard: None,
                    when: None,
                }
            }
            None => return None,
        };
        let verb = gap.verb();
        let draft =
            self.gap_draft(at, Fault::UnassignedVariable, gap, format!("{name} {verb} read before it is assigned"));
        let draft = draft.related(variable.and_then(|variable| variable.place), format!("{name} is declared here"));
        let draft = draft.related(self.place_at(void.edge), "from here, no assignment is passed");
        self.report(Draft { site, place: place.filter(|place| place.line > 0), ..draft });
        None
    }
}
