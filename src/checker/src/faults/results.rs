//! What a routine returns.

use super::naming::listed;

use crate::faults::judge::{Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use sextant_ir::{Op as Instruction, Operand, Place, Terminator};
use sextant_shape::{Cause, Cond, Op, Term, Type};
use sextant_state::{Constant, EventKind, Explanation, Leaf, ObjectId, Origin, Value};

/// How many of the objects in a result are looked at.
const MAX_PARTS: usize = 60;

impl Judge<'_> {
    pub fn result(&mut self, result: &Value) {
        self.turn_to(self.last());
        self.go_to(self.last());
        if let Some(missing) = self.null_case(result) {
            self.returned_null(missing);
        }
        self.go_to(self.last());
        let objects = self.objects(result);
        self.returned_string(&objects);
        self.unhandled_type(&objects);
        self.unstable_type(&objects);
        let (whole, mut parts, mut next) = (objects.len(), objects, 0);
        while let Some(&(case, id)) = parts.get(next).filter(|_| next < MAX_PARTS) {
            next += 1;
            self.go_to(self.last());
            let identity = self.cx.identity(id);
            if identity.origin != Origin::Made || identity.many || identity.is_summary {
                continue;
            }
            // What an external pointer protects is room for later calls.
            if self.fixed_type(id) == Some(Type::ExternalPtr) {
                continue;
            }
            let object = self.cx.object(id);
            let held =
                object.cells.known.iter().map(|cell| &cell.value).chain(object.attributes.iter().map(|entry| &entry.1));
            for (guard, part) in held.flat_map(|value| self.objects(value)).collect::<Vec<_>>() {
                let case = self.and(case, guard);
                parts.extend(parts.iter().all(|known| known.1 != part).then_some((case, part)));
            }
            self.data_frame(id, case);
            self.unwritten_result(id, case, next > whole);
        }
    }

    /// The edge by which the routine's own body comes to return, where a condition holds.
    fn way_out(&mut self, cond: Cond, is_wanted: impl Fn(Operand) -> bool) -> Option<EventIndex> {
        let code = self.code.clone();
        (0..self.last()).rev().find(|&at| {
            let (site, path) = (self.events[at].site, self.events[at].path);
            let (EventKind::Edge { from, to, cond: own }, Some(body)) = (&self.events[at].kind, code.body(site.function)) else { return false };
            let (own, plan) = (*own, code.plan(site.function, body, true));
            let is_passed_up = self.stack(site)[1..].iter().all(|caller| code.body(caller.function).zip(caller.inst).is_some_and(|(body, inst)| code.plan(caller.function, body, true).is_returned(inst)));
            let gives = body[*to].inst_ids().filter(|&inst| is_passed_up && plan.is_returned(inst)).any(|inst| matches!(&body[inst].op, Instruction::Phi(incoming) if incoming.iter().any(|entry| entry.0 == *from && is_wanted(entry.1))));
            gives && {
                let taken = self.and(path, own);
                self.cx.intersects(taken, cond)
            }
        })
    }

    /// The `return` statement by which the user's function gives a case of the result.
    fn returning(&mut self, case: Cond) -> Option<Place> {
        let (code, cond) = (self.code.clone(), self.and(self.end.path, case));
        let function = code.program[self.entry.function].wraps.unwrap_or(self.entry.function);
        let body = code.body(function)?;
        let statement = (0..self.last()).rev().find_map(|at| {
            let EventKind::Block(block) = self.events[at].kind else { return None };
            let place = (self.events[at].site.function == function).then(|| body.return_in(block))??;
            self.cx.intersects(self.events[at].path, cond).then_some(place)
        });
        statement.or(body.blocks.iter().find(|block| matches!(block.terminator, Terminator::Return(_)))?.place)
    }

    fn returned_null(&mut self, missing: Cond) -> Option<()> {
        let (at, message) = (self.last(), "C's `NULL` is returned in place of an R object".to_owned());
        let cond = self.and(self.end.path, missing);
        let edge = self.way_out(cond, |operand| operand == Operand::Null);
        // Code after a call that raises an error out of view is never reached.
        if edge.map_or(self.ends_unseen(at), |edge| self.ends_unseen(edge)) {
            return None;
        }
        let reach = edge.map_or(Reach::Sure, |edge| self.control(edge));
        let mut draft = match self.gap(at, missing) {
            Some(gap) if gap.dispatched.is_some() && edge.is_some_and(|edge| self.skips_assignment(edge)) => {
                self.gap_draft(at, Fault::ReturnedCNull, gap, message)
            }
            gap => {
                self.example_of_case(self.end.path, missing, &[])?;
                let is_own = edge.is_some_and(|edge| self.site(edge).context == 0);
                let certainty = match (&gap, edge) {
                    (Some(gap), _) if gap.certainty == Certainty::Always => Certainty::Always,
                    (Some(_), Some(_)) if reach == Reach::Sure && !self.skips_assignment(edge?) && is_own => {
                        Certainty::Always
                    }
                    (_, Some(_)) if is_own && reach != Reach::Blind && !self.skips_assignment(edge?) => {
                        Certainty::Expected
                    }
                    (Some(_), Some(_)) if reach == Reach::Sure && !self.skips_assignment(edge?) => Certainty::Expected,
                    (_, Some(_)) if is_own || reach == Reach::Sure => Certainty::Assumed,
                    _ => return None,
                };
                let site = edge.map_or(self.site(at), |edge| self.site(edge));
                Draft {
                    when: gap.and_then(|gap| gap.when),
                    ..Draft::new(Fault::ReturnedCNull, certainty, site, message)
                }
            }
        };
        let statement = self.returning(missing);
        draft.place =
            edge.filter(|_| draft.fault == Fault::ReturnedCNull).and_then(|edge| self.place_at(edge)).or(statement);
        self.report(draft.related(statement, "the routine returns here"));
        None
    }

    /// Whether the null pointer on an edge is a variable's first value, and not that of a `return NULL`.
    fn skips_assignment(&self, edge: EventIndex) -> bool {
        let (EventKind::Edge { to, .. }, Some(body)) =
            (&self.events[edge].kind, self.code.body(self.site(edge).function))
        else {
            return false;
        };
        body.variables.iter().any(|variable| {
            body[*to].insts.contains(&variable.value.0) && matches!(body[variable.value].op, Instruction::Phi(_))
        })
    }

    /// Whether the block that leads to a moment calls code that isn't followed.
    pub fn ends_unseen(&self, at: EventIndex) -> bool {
        let site = self.site(at);
        let is_start = |event: &&sextant_state::Event| {
            event.site.context == site.context && matches!(event.kind, EventKind::Block(_))
        };
        self.events[..at].iter().rev().take_while(|event| !is_start(event)).any(|event| {
            let is_modelled = matches!(self.op_at(event.site), Some(&Instruction::Call { callee: Operand::Function(callee), .. })
                if self.code.model(callee).is_some_and(|model| !model.runs_r()));
            matches!(event.kind, EventKind::Handed { .. }) && !is_modelled
        })
    }

    fn fixed_type(&mut self, id: ObjectId) -> Option<Type> {
        let Value::One(code) = self.cx.object(id).kind else { return None };
        self.cx.algebra.types.decode(self.cx.constant_of(code)?)
    }

    fn returned_string(&mut self, objects: &[(Cond, ObjectId)]) {
        for &(case, id) in objects {
            if self.fixed_type(id) != Some(Type::Char) || self.example_of_case(self.end.path, case, &[]).is_none() {
                continue;
            }
            let made = self.cx.identity(id).site;
            // An inlined accessor reads a string where the argument isn't the list that it is taken for.
            if matches!(self.op_at(made), Some(Instruction::Load { .. }))
                && matches!(self.cx.origin(id), Origin::Foreign(..))
            {
                continue;
            }
            let is_sure = self.is_chosen(case, self.end.path) || made.context == 0;
            let certainty = if is_sure { Certainty::Always } else { Certainty::Assumed };
            let draft = Draft::new(
                Fault::ReturnedCharsxp,
                certainty,
                self.site(self.last()),
                "a CHARSXP is returned to R".into(),
            );
            let is_of_this_call = id.0 >= self.own_objects.start;
            let draft = draft
                .related(self.place(made).filter(|_| is_of_this_call), "it comes from here")
                .label("not a character vector");
            let place = self.returning(case);
            self.report(Draft { place, ..draft });
        }
    }

    /// A dispatch that leaves the result `R_NilValue` for a type that a guard lets through.
    fn unhandled_type(&mut self, objects: &[(Cond, ObjectId)]) -> Option<()> {
        let &(case, _) = objects.iter().find(|case| self.cx.origin(case.1) == Origin::Constant(Constant::Nil))?;
        let cond = self.and(self.end.path, case);
        let edge = self.way_out(cond, |_| true).filter(|&edge| objects.len() > 1 && self.skips_assignment(edge))?;
        let (EventKind::Edge { from, .. }, Some(body)) =
            (&self.events[edge].kind, self.code.body(self.site(edge).function))
        else {
            return None;
        };
        matches!(body[*from].terminator, Terminator::Switch { .. }).then_some(())?;
        let gap = self.gap(self.last(), case).filter(|gap| gap.guard.is_some())?;
        let code = self.cx.apply(Op::TypeOf, &[gap.dispatched?]);
        (self.types_under(code, cond) != [Type::Null]).then_some(())?;
        let draft = self.gap_draft(self.last(), Fault::TypeSwitchGap, gap, "the result is left `NULL`".into());
        let statement = self.returning(case);
        self.report(Draft { place: self.place_at(edge), ..draft.related(statement, "the routine returns here") });
        None
    }

    /// What a condition says of the types and options that a caller chooses, if the rest is sizes and data.
    fn by_options(&mut self, cond: Cond) -> Cond {
        let mut data = self.tested(cond).to_vec();
        data.retain(|&term| self.is_data(term));
        self.cx.algebra.conds.without_terms(cond, |term| data.contains(&term))
    }

    fn is_data(&mut self, term: Term) -> bool {
        let atoms =
            self.cx.algebra.terms.monomials(term).into_iter().flat_map(|monomial| monomial.0).collect::<Vec<_>>();
        atoms.into_iter().any(|atom| match self.op(atom) {
            Some(Op::Symbol(..)) => {
                let why = self.cx.why_unstated(atom);
                let reason = self.cx.reason(why);
                reason.cause == Cause::Data
                    && reason.subject.is_none()
                    && matches!(reason.explanation, Explanation::Iterations | Explanation::Other(_))
            }
            Some(Op::Length | Op::Rows | Op::Columns) => self.is_param(self.child(atom)),
            Some(Op::RealLess | Op::RealEqual | Op::IsNaN) => true,
            _ => false,
        })
    }

    fn unstable_type(&mut self, objects: &[(Cond, ObjectId)]) -> Option<()> {
        let mut typed = Vec::new();
        for &(case, id) in objects.iter().filter(|case| self.cx.origin(case.1) == Origin::Made).collect::<Vec<_>>() {
            let (object, cond) = (self.cx.object(id), self.and(self.end.path, case));
            for (inner, code) in self.numbers(&object.kind) {
                let ty = self.cx.literal(code).and_then(|code| self.cx.algebra.types.decode(code));
                let is_empty = object.length == Value::One(Leaf::Number(self.cx.zero));
                let cond = self.and(cond, inner);
                typed.extend(ty.filter(|ty| Type::VECTORS.contains(ty)).map(|ty| (ty, is_empty, id, cond)));
            }
        }
        // The shortcut for an empty result is the likelier slip.
        typed.sort_by_key(|entry| !entry.1);
        for (index, &(ty, is_empty, id, cond)) in typed.iter().enumerate() {
            for &(other_type, other_is_empty, other, other_cond) in
                typed[index + 1..].iter().filter(|other| other.0 != ty)
            {
                let [first, second] = [cond, other_cond].map(|cond| self.by_options(cond));
                let both = self.and(first, second);
                let are_sized = [cond, other_cond].map(|cond| self.and(cond, both));
                if are_sized.into_iter().any(|cond| self.example_of_case(self.end.path, cond, &[]).is_none()) {
                    continue;
                }
                let is_alone = typed.iter().all(|entry| entry.0 != ty || entry.2 == id);
                let is_slip = is_empty
                    && !other_is_empty
                    && is_alone
                    && Type::ATOMIC.contains(&ty)
                    && Type::ATOMIC.contains(&other_type);
                let site = self.cx.identity(id).site;
                let message = format!("the result is {} or {}, depending on the data", ty.name(), other_type.name());
                let draft = Draft::new(Fault::UnstableType, Certainty::expected_if(is_slip), site, message);
                let draft = draft
                    .related(self.place(self.cx.identity(other).site), format!("here it is {}", other_type.name()));
                let draft = draft.related(self.returning(cond), "it is returned here");
                self.report(draft.label(format!("here it is {}", listed(&[ty]))));
                return None;
            }
        }
        None
    }
}
