//! How sure it is that a place is reached by the inputs that its path's condition allows.

use crate::faults::judge::{EventIndex, Judge, Spot};
use crate::faults::observation::Certainty;
use sextant_context::join;
use sextant_infer::RunKind;
use sextant_ir::{BlockId, FunctionId, Op as Instruction, Operand, Terminator, Ty};
use sextant_library::Operation::{self, IsAltrep, Print, ProtectWithIndex, Release, Reprotect, UnprotectObject};
use sextant_shape::{Cause, Cond, Op, Term};
use sextant_state::{EventKind, Explanation, Leaf, Origin, Role, Site, Value};
use std::rc::Rc;

/// These look at an object without judging it.
const HARMLESS: &[Operation] = &[ProtectWithIndex, Reprotect, UnprotectObject, Release, IsAltrep, Print];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Sure,
    /// The data has a say, or a check that wasn't followed may have.
    Doubtful,
    /// A decision on the way wasn't evaluated, and may be the very guard that is missed.
    Blind,
}

impl Reach {
    /// What is left of a certainty.
    pub fn allows(self, certainty: Certainty) -> Option<Certainty> {
        match self {
            Reach::Sure => Some(certainty),
            Reach::Doubtful => Some(Certainty::Assumed),
            Reach::Blind => None,
        }
    }
}

impl Judge<'_> {
    /// A site, and the calls that lead to it from the inside out.
    pub fn stack(&self, site: Site) -> Vec<Site> {
        self.cx.calls.stack(site).collect()
    }

    pub fn block_of(&self, site: Site) -> Option<BlockId> {
        Some(self.code.body(site.function)?.block_of(site.inst?))
    }

    /// The blocks whose branches decide whether one runs, at any remove.
    pub fn controllers(&mut self, function: FunctionId, block: BlockId) -> Vec<BlockId> {
        let code = self.code.clone();
        let Some(body) = code.body(function) else { return Vec::new() };
        let find = || {
            let flow = &code.plan(function, body, true).flow;
            let mut direct = flow.controllers(body);
            // On the way to an error, every branch before has a say.
            let written = code.own_body(function).map(|body| &code.stretch_plan(function, body).flow.predecessors);
            for (index, ways) in written.into_iter().flatten().enumerate() {
                if !flow.is_live(BlockId(index as u32)) {
                    direct[index].clone_from(ways);
                }
            }
            Rc::new(direct)
        };
        let direct = self.memo.controllers.entry(function).or_insert_with(find);
        let direct = |block: BlockId| direct[block.index()].iter().copied();
        sextant_ir::reach(direct(block), direct).collect()
    }

    /// The blocks whose branches decide whether a moment comes, in every call on the stack.
    pub fn deciding_spots(&mut self, at: EventIndex) -> Vec<Spot> {
        let mut spots = Vec::new();
        for (depth, site) in self.stack(self.site(at)).into_iter().enumerate() {
            let own = match self.events.get(at).map(|event| &event.kind).filter(|_| depth == 0) {
                Some(&EventKind::Block(block)) => Some(block),
                Some(&EventKind::Edge { from, .. }) => {
                    spots.push((site.context, site.function, from));
                    Some(from)
                }
                _ => self.block_of(site),
            };
            let controllers = own.map(|block| self.controllers(site.function, block)).unwrap_or_default();
            spots.extend(controllers.into_iter().map(|block| (site.context, site.function, block)));
        }
        spots
    }

    /// The edges that left a block on the visit that a moment belongs to, or else on the next.
    pub fn edges_of(&self, spot: Spot, at: EventIndex) -> std::ops::Range<EventIndex> {
        let visits = self.visits.get(&spot).map_or(&[][..], Vec::as_slice);
        let Some(&visit) = visits.get(visits.partition_point(|&visit| visit <= at).saturating_sub(1)) else {
            return 0..0;
        };
        let leaves = |at: &EventIndex| {
            let event = &self.events[*at];
            matches!(event.kind, EventKind::Edge { from, .. } if (event.site.context, event.site.function, from) == spot)
        };
        let first = (visit..self.last()).find(leaves).unwrap_or(self.last());
        let is_part = |at: &EventIndex| {
            leaves(at) || matches!(self.events[*at].kind, EventKind::Weakened(_) | EventKind::ErrorPath(_))
        };
        first..(first..self.last()).find(|at| !is_part(at)).unwrap_or(self.last())
    }

    fn decision(&mut self, spot: Spot, at: EventIndex) -> Reach {
        let (edges, code) = (self.edges_of(spot, at), self.code.clone());
        if let Some(&known) = self.memo.decisions.get(&edges.start).filter(|_| !edges.is_empty()) {
            return known;
        }
        let written = code.program[spot.1].body.as_ref();
        let Some(body) = written.filter(|body| body[spot.2].terminator.operand().is_some()) else { return Reach::Sure };
        let (mut reach, mut earlier, mut ways) = (Reach::Sure, Cond::FALSE, 0);
        for event in &self.events.clone()[edges.clone()] {
            let EventKind::Edge { cond, .. } = event.kind else { continue };
            let taken = self.and(event.path, cond);
            ways += usize::from(taken != Cond::FALSE);
            let tested = self.without_bindings(cond);
            if self.cx.intersects(taken, earlier) || !self.is_chosen(tested, event.path) {
                reach = reach.max(if self.is_lost(cond) { Reach::Blind } else { Reach::Doubtful });
            }
            earlier = self.cx.or(earlier, cond);
        }
        let is_on_floats = matches!(body[spot.2].terminator.operand(), Some(Operand::Inst(test))
            if matches!(body[test].op, Instruction::Compare { ty: Ty::Float(_), .. }));
        let is_decided = self.is_in_slice(spot) || is_on_floats;
        // A dispatch on something unknown is on a type or an option more often than on the data.
        let is_dispatch = reach != Reach::Sure && matches!(body[spot.2].terminator, Terminator::Switch { .. });
        let is_decided = is_decided && !is_dispatch;
        let reach = if ways < 2 {
            Reach::Sure
        } else if is_decided {
            reach
        } else {
            Reach::Blind
        };
        *self.memo.decisions.entry(edges.start).or_insert(reach)
    }

    /// A test of an object's length is no less plain because R code may change that of an environment.
    fn without_bindings(&mut self, cond: Cond) -> Cond {
        let tested = self.tested(cond);
        let cx = &*self.cx;
        let is_bindings =
            |atom| cx.symbols.why(atom).is_some_and(|why| matches!(cx.reason(why).explanation, Explanation::Bindings));
        let counts: Vec<Term> =
            tested.iter().copied().filter(|&term| cx.algebra.terms.mentions(term, is_bindings)).collect();
        if counts.is_empty() { cond } else { self.cx.algebra.conds.without_terms(cond, |it| counts.contains(&it)) }
    }

    /// Whether a block's branch was evaluated.
    fn is_in_slice(&self, (context, function, block): Spot) -> bool {
        self.code.body(function).is_none_or(|body| match self.scope {
            _ if self.is_fatal(function, block) => true,
            RunKind::Stretch if context == 0 => true,
            RunKind::Function(_) if context == 0 => self.code.lone_plan(function, body).decides(block),
            _ => self.code.plan(function, body, true).decides(block),
        })
    }

    /// Whether a condition tests the type of an object that the analysis lost sight of.
    fn is_lost(&mut self, cond: Cond) -> bool {
        self.tested(cond).iter().any(|&term| self.op(term) == Some(Op::TypeOf) && self.variables(term).is_none())
    }

    /// Whether the elements of an argument have a say in a branch.
    pub fn is_on_data(&mut self, spot: Spot, at: EventIndex) -> bool {
        self.decision(spot, at) != Reach::Sure
            || self.edges_of(spot, at).any(|edge| match self.events[edge].kind {
                EventKind::Edge { cond, .. } => {
                    let tested = self.tested(cond);
                    self.inputs(&tested).is_some_and(|inputs| inputs.iter().any(|&input| self.is_datum(input)))
                }
                _ => false,
            })
    }

    /// As far as the branches around a moment go.
    pub fn control(&mut self, at: EventIndex) -> Reach {
        self.deciding_spots(at).into_iter().map(|spot| self.decision(spot, at)).max().unwrap_or(Reach::Sure)
    }

    /// For a fault that turns on some variables.
    pub fn reach(&mut self, at: EventIndex, variables: &[Term]) -> Reach {
        let (mut reach, events) = (self.control(at), self.events.clone());
        let positions: Vec<u32> = variables.iter().filter_map(|&variable| self.position(variable)).collect();
        for (earlier, event) in events[..at].iter().enumerate() {
            let this = match &event.kind {
                _ if reach == Reach::Blind => break,
                EventKind::Weakened(path) => self.after_weakening(*path, variables),
                EventKind::Handed { arguments, .. } if self.may_check(earlier, arguments, variables, &positions) => {
                    Reach::Doubtful
                }
                &EventKind::Edge { from, to, .. }
                    if !variables.is_empty() && self.is_fatal(event.site.function, to) =>
                {
                    self.after_check((event.site.context, event.site.function, from), earlier, variables)
                }
                _ => Reach::Sure,
            };
            if this > reach && self.comes_before(earlier, at) {
                reach = this;
            }
        }
        let path = self.path(at);
        let tested = self.tested(path);
        // A class may stand for any promise.
        let is_class = |term: &Term| matches!(self.op(*term), Some(Op::Inherits | Op::IsS4));
        let classes: Vec<Term> = tested.iter().copied().filter(is_class).collect();
        let is_vouched = classes.into_iter().any(|fact| {
            let holds = self.cx.algebra.is(fact, 1);
            self.position(fact).is_some_and(|position| positions.contains(&position)) && self.cx.implies(path, holds)
        });
        if is_vouched { reach.max(Reach::Doubtful) } else { reach }
    }

    /// Whether one call can pass both moments, as far as their conditions tell.
    pub fn comes_before(&mut self, earlier: EventIndex, later: EventIndex) -> bool {
        let (first, second) = (self.path(earlier), self.path(later));
        // A loop that has ended since has moved on its count.
        let ended = self
            .cycles
            .iter()
            .filter(|entry| entry.1.start < earlier && (earlier..later).contains(&entry.1.end))
            .map(|entry| *entry.0)
            .min();
        let mark = ended.map_or(u32::MAX, |count| self.cx.algebra.terms.newest_symbol(count) - 1);
        let first = self.cx.algebra.conds.without_symbols_after(first, mark);
        self.cx.intersects(first, second)
    }

    pub fn is_fatal(&self, function: FunctionId, block: BlockId) -> bool {
        self.code.body(function).is_some_and(|body| !self.code.plan(function, body, true).flow.is_live(block))
    }

    fn after_weakening(&mut self, path: Cond, variables: &[Term]) -> Reach {
        let weaker = join::weakened(self.cx, path);
        let kept = self.tested(weaker);
        let lost: Vec<_> = self
            .tested(path)
            .iter()
            .filter(|term| !kept.contains(term))
            .filter_map(|&term| self.variables(term))
            .collect();
        let matters = lost.iter().any(|lost| lost.iter().any(|variable| variables.contains(variable)));
        if matters { Reach::Blind } else { Reach::Doubtful }
    }

    /// Whether code that isn't followed is shown what a fault turns on.
    fn may_check(&mut self, at: EventIndex, arguments: &[Value], variables: &[Term], positions: &[u32]) -> bool {
        let callee = match self.op_at(self.site(at)) {
            Some(&Instruction::Call { callee: Operand::Function(callee), .. }) => Some(callee),
            _ => None,
        };
        if callee.is_some_and(|callee| HARMLESS.contains(&self.code.library.operation(callee))) {
            return false;
        }
        let is_library = callee.is_some_and(|callee| self.code.model(callee).is_some());
        arguments.iter().flat_map(Value::leaves).any(|leaf| match leaf {
            Leaf::Pointer(id, offset) if offset == self.cx.zero => {
                let path = self.argument_path(id);
                let is_struct = !is_library && !self.cx.identity(id).is_r_object() && !positions.is_empty();
                let is_owner = |variable: &Term| {
                    self.owner(*variable)
                        .is_some_and(|owner| self.cx.identities.find(Origin::Foreign(owner, Role::Object)) == Some(id))
                };
                (is_struct && self.cx.origin(id) == Origin::Stack)
                    || variables.iter().any(is_owner)
                    || path.and_then(|path| self.position(path)).is_some_and(|position| positions.contains(&position))
            }
            Leaf::Number(term) if !is_library => {
                self.variables(term).is_some_and(|own| own.iter().any(|own| variables.contains(own)))
            }
            _ => false,
        })
    }

    fn is_read_as_double(&self, variable: Term, before: EventIndex) -> bool {
        let owner = self.owner(variable).filter(|_| self.op(variable) == Some(Op::IntegerAt));
        let object = owner.and_then(|owner| self.cx.identities.find(Origin::Foreign(owner, Role::Object)));
        object.is_some_and(|object| {
            self.call_with(before, &[Operation::AsScalar(sextant_shape::Type::Double)], object).is_some()
        })
    }

    fn shares_owner(&self, atom: Term, variables: &[Term]) -> bool {
        self.owner(atom).is_some() && variables.iter().any(|&variable| self.owner(variable) == self.owner(atom))
    }

    /// A check whose outcome the analysis lost may have been about anything.
    fn after_check(&mut self, spot: Spot, at: EventIndex, variables: &[Term]) -> Reach {
        let EventKind::Edge { cond, .. } = self.events[at].kind else { return Reach::Sure };
        // Checks of doubles are left out of the slice.
        if cond == Cond::TRUE && variables.iter().any(|&variable| self.is_read_as_double(variable, at)) {
            return Reach::Blind;
        }
        let is_over = self.cycles.values().any(|cycle| (cycle.start..cycle.end).contains(&at) && cycle.end < self.now);
        let is_lost = match self.decision(spot, at) {
            // What a loop has found of every element isn't kept.
            Reach::Sure => {
                is_over
                    && self.tested(cond).iter().any(|&term| {
                        let own = self.variables(term).unwrap_or_default();
                        own.iter().any(|&own| self.is_datum(own))
                            && own.iter().any(|&own| self.shares_owner(own, variables))
                    })
            }
            _ if cond == Cond::TRUE => variables.iter().any(|&variable| self.op(variable) == Some(Op::IntegerAt)),
            _ => self.tested(cond).iter().any(|&term| {
                let is_shared = self.cx.algebra.terms.mentions(term, |atom| self.shares_owner(atom, variables));
                let why = self.cx.why_unstated(term);
                let cause = self.cx.reason(why).cause;
                self.variables(term).is_none() && (is_shared || cause != Cause::Data)
            }),
        };
        if is_lost { Reach::Doubtful } else { Reach::Sure }
    }
}
