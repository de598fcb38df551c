//! Which numbers a caller of the routine is free to choose.

use crate::faults::judge::{EventIndex, Judge};
use sextant_ir::Ty;
use sextant_library::{Operation, attribute, built_in};
use sextant_memory::ceilings;
use sextant_shape::{Cond, Op, Term};
use sextant_state::{Access, EventKind, Explanation, Leaf, ObjectId, Origin, Role, Site, Value, Width};
use std::rc::Rc;

/// Whether a search for an example computes it from its operands.
pub(super) fn is_computed(op: Op) -> bool {
    use Op::*;
    let is_whole = matches!(op, Quot | Rem | FloorQuot | Modulo | PowerOfTwo | Min | Max | Abs | Narrow);
    let is_real = matches!(op, Real(_) | RealAdd | RealSub | RealMul | RealDiv | Sqrt | Floor | Ceiling | Trunc);
    is_whole || is_real || matches!(op, RealLess | RealEqual | IsNaN)
}

impl Judge<'_> {
    pub fn op(&self, term: Term) -> Option<Op> {
        self.cx.op(term)
    }

    pub fn child(&self, term: Term) -> Term {
        self.cx.child(term, 0)
    }

    /// Whether it is an object's length or one of its extents.
    pub fn is_size(&self, term: Term) -> bool {
        matches!(self.op(term), Some(Op::Length | Op::Rows | Op::Columns))
    }

    pub fn is_count(&self, term: Term) -> bool {
        self.cycles.contains_key(&term)
    }

    /// An integer that is loaded from an argument gets a symbol at once.
    pub fn note_datum(&mut self, at: EventIndex, access: &Access) {
        let (Some(state), Some(offset), Width::One(Ty::Int(32)), false) =
            (&access.state, access.offset, access.width, access.writes)
        else {
            return;
        };
        let symbols = self.events[at].symbols;
        let made_one = self.events.get(at + 1).is_some_and(|next| next.symbols > symbols);
        let object = state.heap.get(access.object).or(self.cx.identity(access.object).initial.as_ref());
        let is_given = object.is_some_and(|object| {
            object.cells.spoiled.is_none() && matches!(object.cells.initial, Value::One(Leaf::Entry(..)))
        });
        if made_one && is_given && self.cx.is_opaque(offset) {
            self.data.insert(symbols, (access.object, offset));
        }
    }

    pub fn is_datum(&self, term: Term) -> bool {
        matches!(self.op(term), Some(Op::Symbol(index, _)) if self.data.contains_key(&index))
    }

    /// Any vector may come in an alternative representation, or not.
    fn is_altrep_test(&mut self, symbol: Term) -> bool {
        let why = self.cx.why_unstated(symbol);
        let source = self.cx.reason(why).subject.and_then(|function| built_in(function.as_str()));
        source.is_some_and(|facts| facts.operation == Operation::IsAltrep)
    }

    /// The most that a count of some of a loop's iterations can be.
    pub fn tally_limit(&mut self, term: Term) -> Option<Term> {
        let why = matches!(self.op(term), Some(Op::Symbol(..))).then(|| self.cx.why_unstated(term))?;
        let is_tally = !self.is_count(term) && matches!(self.cx.reason(why).explanation, Explanation::Iterations);
        is_tally.then(|| ceilings::of(self.cx, term))?
    }

    /// The part of a case that holds whatever the analysis lost sight of.
    pub fn surely(&mut self, case: Cond, path: Cond) -> Cond {
        let case = self.cx.restrict(case, path);
        let mut lost = self.tested(case).to_vec();
        lost.retain(|&term| self.variables(term).is_none());
        let other = self.cx.not(case);
        let other = self.cx.algebra.conds.without_terms(other, |term| lost.contains(&term));
        self.cx.not(other)
    }

    /// The call of R code whose result lies at a path.
    pub fn evaluation(&self, path: Term) -> Option<EventIndex> {
        let id =
            [Role::Object, Role::Raw].iter().find_map(|&role| self.cx.identities.find(Origin::Foreign(path, role)))?;
        let (at, facts, _) = matches!(self.op(path), Some(Op::Symbol(..))).then(|| self.making(id))??;
        matches!(facts.operation, Operation::Evaluate | Operation::TryEvaluate | Operation::Apply | Operation::LookUp)
            .then_some(at)
    }

    /// Whether a path leads into an argument, or into what R code gave.
    pub fn is_given(&self, path: Term) -> bool {
        let terms = &self.cx.algebra.terms;
        match self.op(path) {
            Some(Op::Param(_) | Op::Cell(0)) => true,
            Some(Op::Attribute | Op::Named) => self.is_given(self.child(path)),
            Some(Op::Element) => {
                let is_opaque = |atom| matches!(self.op(atom), Some(Op::Symbol(..))) && !self.is_count(atom);
                !terms.mentions(terms.child(path, 1), is_opaque) && self.is_given(self.child(path))
            }
            _ => self.evaluation(path).is_some(),
        }
    }

    /// The free variables of a term; `None` if it also rests on something that the analysis lost sight of.
    pub fn variables(&mut self, term: Term) -> Option<Rc<[Term]>> {
        if let Some(known) = self.memo.variables.get(&term) {
            return known.clone();
        }
        let mut found = Vec::new();
        let is_clear = self.collect_variables(term, &mut found).is_some();
        found.sort_unstable();
        found.dedup();
        self.memo.variables.entry(term).or_insert(is_clear.then(|| found.into())).clone()
    }

    fn collect_variables(&mut self, term: Term, found: &mut Vec<Term>) -> Option<()> {
        for atom in self.cx.algebra.terms.monomials(term).into_iter().flat_map(|monomial| monomial.0) {
            match self.op(atom)? {
                op if is_computed(op) => {
                    let children = self.cx.algebra.terms.children(atom);
                    children.into_iter().try_for_each(|child| self.collect_variables(child, found))?
                }
                _ => found.push(self.variable(atom)?),
            }
        }
        Some(())
    }

    /// The variable that an atom reads. Examples are whole numbers, so a double is read as an integer.
    pub fn variable(&mut self, atom: Term) -> Option<Term> {
        let is_free = match self.op(atom)? {
            Op::Symbol(..) => self.is_count(atom) || self.is_datum(atom) || self.is_altrep_test(atom),
            Op::DoubleAt => {
                let children = self.cx.algebra.terms.children(atom);
                let whole = self.cx.apply(Op::IntegerAt, &children);
                return self.variable(whole);
            }
            // The further extents of an array are tied to its length in a way that isn't followed.
            Op::IntegerAt if self.cx.attribute_path(self.child(atom)).is_some_and(|path| path.1 == *attribute::DIM) => {
                false
            }
            Op::Length
                if self.cx.attribute_path(self.child(atom)).is_some_and(|path| path.1 == *attribute::DIMNAMES) =>
            {
                false
            }
            Op::Length | Op::TypeOf | Op::Rows | Op::Columns | Op::IntegerAt | Op::LogicalAt | Op::Bytes => {
                self.is_given(self.child(atom))
            }
            Op::IsS4 | Op::Inherits | Op::Spells => self.is_given(self.child(atom)),
            _ => false,
        };
        is_free.then_some(atom)
    }

    /// The variables of some terms that aren't the counts of loops.
    pub fn inputs(&mut self, terms: &[Term]) -> Option<Vec<Term>> {
        let mut all = Vec::new();
        for &term in terms {
            let variables = self.variables(term)?;
            variables.iter().filter(|&&variable| !self.is_count(variable)).for_each(|variable| {
                all.extend((!all.contains(variable)).then_some(*variable));
            });
        }
        Some(all)
    }

    pub fn tested(&mut self, cond: Cond) -> Rc<[Term]> {
        self.memo.tested.entry(cond).or_insert_with(|| self.cx.algebra.conds.terms(cond).into()).clone()
    }

    /// Whether a condition tests only what a caller can choose.
    pub fn is_clear(&mut self, cond: Cond) -> bool {
        self.tested(cond).iter().all(|&term| self.variables(term).is_some())
    }

    /// Whether a caller can choose a case of a value, among those that a path leaves.
    pub fn is_chosen(&mut self, case: Cond, path: Cond) -> bool {
        let case = self.cx.restrict(case, path);
        self.is_clear(case)
    }

    /// The path of an argument, or of a part of one.
    pub fn argument_path(&self, id: ObjectId) -> Option<Term> {
        let Origin::Foreign(path, Role::Object) = self.cx.origin(id) else { return None };
        self.position(path).map(|_| path)
    }

    /// The argument that a path or a variable leads into.
    pub fn position(&self, term: Term) -> Option<u32> {
        match self.op(term)? {
            Op::Param(position) => Some(position),
            _ => self.position(*self.cx.algebra.terms.children(term).first()?),
        }
    }

    pub fn is_param(&self, path: Term) -> bool {
        matches!(self.op(path), Some(Op::Param(_)))
    }

    /// The object that a variable measures or reads.
    pub fn owner(&self, variable: Term) -> Option<Term> {
        self.cx.algebra.terms.children(variable).first().copied()
    }

    /// Whether a path goes through a slot, whose class vouches for it.
    pub fn is_slot(&self, path: Term) -> bool {
        let id = self.cx.identities.find(Origin::Foreign(path, Role::Object));
        let from_slot = |site: Site| {
            let call = |event: &&sextant_state::Event| event.site == Site { ordinal: 0, ..site };
            self.events.iter().find(call).is_some_and(|event| matches!(event.kind, EventKind::Call { function, .. } if self.code.library.operation(function) == Operation::GetSlot))
        };
        match self.op(path) {
            Some(Op::Attribute) if id.is_some_and(|id| from_slot(self.cx.identity(id).site)) => true,
            Some(Op::Attribute | Op::Element | Op::Named) => self.is_slot(self.child(path)),
            _ => false,
        }
    }
}
