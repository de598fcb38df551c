//! Putting cases together into one value, and keeping that small.

use super::Machine;
use crate::domain::{Cases, Leaf, Object, ObjectId, Origin, Role, Value};
use sextant_shape::{Cause, Cond, Op, Range, Term, Type};

/// Enough for one case for each of R's types.
const MAX_LEAVES: usize = 40;
/// Numbers that aren't constants multiply in arithmetic, so fewer are kept.
const MAX_TERMS: usize = 8;
/// So do objects among which the data chooses.
const MAX_TANGLED: usize = 15;
/// A guard with more tests than this is weakened, which bounds the cost of every operation on conditions.
pub(super) const MAX_GUARD_TESTS: usize = 32;

impl Machine {
    /// Makes a value from cases in which a leaf may recur.
    pub fn gather(&mut self, cases: impl IntoIterator<Item = (Cond, Leaf)>, loose: bool) -> Value {
        let mut distinct = Cases::new();
        for (guard, leaf) in cases.into_iter().filter(|case| case.0 != Cond::FALSE) {
            match distinct.iter_mut().find(|case| case.1 == leaf) {
                Some(case) => case.0 = self.or(case.0, guard),
                None => distinct.push((guard, leaf)),
            }
        }
        if distinct.len() > 1 {
            self.fold_lengths(&mut distinct);
            self.pool_outsiders(&mut distinct, loose);
        }
        let is_term = |case: &&(Cond, Leaf)| matches!(case.1, Leaf::Number(_)) && self.constant_of(case.1).is_none();
        let is_tangled = |case: &&(Cond, Leaf)| {
            case.1
                .object()
                .is_some_and(|id| !matches!(self.identity(id).origin, Origin::Constant(_) | Origin::Global(_)))
                && (loose || self.algebra.conds.newest_symbol(case.0) > 0)
        };
        let most_tangled = if self.is_pressed() { MAX_TANGLED / 3 } else { MAX_TANGLED };
        if distinct.len() > MAX_LEAVES
            || (distinct.len() > most_tangled && distinct.iter().filter(is_tangled).count() > most_tangled)
            || (distinct.len() > MAX_TERMS && distinct.iter().filter(is_term).count() > MAX_TERMS)
        {
            return self.give_up(&distinct);
        }
        let (mut loose, count) = (loose, distinct.len());
        for case in distinct.iter_mut().filter(|_| loose || count > 1).collect::<Vec<_>>() {
            let bounded = self.bounded(case.0);
            loose |= std::mem::replace(&mut case.0, bounded.0) != bounded.0 && !bounded.1;
        }
        Value::of(&distinct, loose)
    }

    /// Turns the outcomes of an inlined `length(x)`, such as 0 for `NULL` and 1 for a function, into just `length(x)`.
    fn fold_lengths(&mut self, cases: &mut Cases) {
        let terms = &self.algebra.terms;
        let is_length =
            |case: &(Cond, Leaf)| matches!(case.1, Leaf::Number(term) if terms.op(term) == Some(Op::Length));
        let Some(position) = cases.iter().position(is_length) else { return };
        let Leaf::Number(length) = cases[position].1 else { return };
        let terms = &mut self.algebra.terms;
        let (object, one, rest) = (terms.child(length, 0), terms.int(1), terms.shift(length, -1));
        let is_argument = matches!(terms.op(object), Some(Op::Param(_)));
        // This is the count of a loop that tests at its end.
        let later = terms.apply(Op::Max, &[rest, self.zero]);
        let equals = [(self.zero, &[Type::Null][..]), (one, Type::SINGLE), (terms.shift(later, 1), Type::CHAINS)];
        for (value, types) in equals {
            let Some(other) = cases.iter().position(|case| case.1 == Leaf::Number(value)) else { continue };
            // A `default` also takes in the numbers that no type has.
            let can_occur = |ty: &Type| !is_argument || *ty != Type::Char;
            let others: Vec<Type> =
                Type::ALL.iter().copied().filter(can_occur).filter(|ty| !types.contains(ty)).collect();
            let (has_other_type, guard) = (self.algebra.has_type(object, &others), cases[other].0);
            if !self.under(guard, |machine| machine.possible(has_other_type)) {
                cases[position].0 = self.or(cases[position].0, guard);
                cases[other].0 = Cond::FALSE;
            }
        }
        cases.retain(|case| case.0 != Cond::FALSE);
    }

    /// Turns "0 if `n` is 0, else `n`" into `n`.
    pub(super) fn fold_special_cases(&mut self, cases: &mut Cases) {
        let terms = &self.algebra.terms;
        let parts = |leaf: Leaf| match leaf {
            Leaf::Number(term) => Some((None, term)),
            Leaf::Pointer(id, offset) => Some((Some(id), offset)),
            _ => None,
        };
        let is_general = |term: Term| {
            terms.constant(term).is_none()
                && terms.newest_symbol(term) == 0
                && !terms.is_real(term)
                && terms.op(term) != Some(Op::TypeOf)
        };
        let general = cases.iter().find_map(|case| Some((case.1, parts(case.1).filter(|parts| is_general(parts.1))?)));
        let Some((general, (base, term))) = general.filter(|_| cases.len() <= MAX_TERMS) else { return };
        for (guard, leaf) in cases.iter_mut() {
            let special =
                parts(*leaf).filter(|parts| parts.0 == base).and_then(|parts| self.algebra.terms.constant(parts.1));
            if special
                .is_some_and(|constant| self.under(*guard, |machine| machine.proves(term, Range::point(constant))))
            {
                *leaf = general;
            }
        }
    }

    /// What is kept of too many cases: the types, if they are objects of a few.
    fn give_up(&mut self, cases: &Cases) -> Value {
        self.escape(&Value::of(cases, true));
        let why = self.why(Cause::Limit, "it has too many possible values");
        let mut kinds = Cases::new();
        for &(_, leaf) in cases {
            let id =
                leaf.object().filter(|&id| leaf == Leaf::Pointer(id, self.zero) && self.identity(id).is_r_object());
            let codes = id
                .map(|id| self.object(id).kind.cases())
                .filter(|codes| codes.iter().all(|code| self.constant_of(code.1).is_some()));
            let Some(codes) = codes else { return Value::unknown(why) };
            for (_, code) in codes {
                kinds.extend((!kinds.contains(&(Cond::TRUE, code))).then_some((Cond::TRUE, code)));
            }
        }
        let (any, unknown) = (self.outsider(why, Role::Object), Value::unknown(why));
        let object = Object {
            kind: Value::of(&kinds, true),
            length: unknown.clone(),
            other_attributes: unknown.clone(),
            ..Object::memory(unknown)
        };
        let identity = &mut self.identities[any.0 as usize];
        (identity.many, identity.initial) = (true, Some(object.into()));
        self.reference(any)
    }

    /// Makes one outsider of several of which nothing is known, and of the arguments that the data chooses among with
    /// them. It may be any of them, and tests on it don't multiply.
    fn pool_outsiders(&mut self, cases: &mut Cases, loose: bool) {
        let foreign = |machine: &Machine, leaf: Leaf| match (leaf, leaf.object().map(|id| machine.identity(id).origin))
        {
            (Leaf::Pointer(id, offset), Some(Origin::Foreign(path, role @ (Role::Object | Role::Raw))))
                if offset == machine.zero =>
            {
                Some((id, path, role))
            }
            _ => None,
        };
        let is_unknown = |leaf: Leaf| matches!(leaf, Leaf::Unknown(_));
        if cases.iter().filter(|case| is_unknown(case.1) || foreign(self, case.1).is_some()).count() < 2 {
            return;
        }
        let (mut pooled, mut why, mut role) = (Vec::new(), None, Role::Object);
        for (index, &(guard, leaf)) in cases.iter().enumerate() {
            match (leaf, foreign(self, leaf)) {
                (Leaf::Unknown(reason), _) => (why, role) = (Some(reason), Role::Raw),
                (_, Some((id, _, own_role))) if self.identity(id).why.is_some() && !self.has_known_type(id, guard) => {
                    why = self.weightier(why, self.identity(id).why);
                    role = if own_role == Role::Raw { own_role } else { role };
                }
                (_, Some((id, path, _)))
                    if self.algebra.terms.newest_symbol(path) == 0
                        && self.algebra.conds.newest_symbol(guard) > 0
                        && self.state.heap.get(id).is_none() => {}
                _ => continue,
            }
            pooled.push(index);
        }
        let arguments = pooled
            .iter()
            .filter(|&&index| cases[index].1.object().is_some_and(|id| self.identity(id).why.is_none()))
            .count();
        let Some(why) = why.filter(|_| pooled.len() > if arguments > 0 { 2 } else { 1 }) else { return };
        let guard = pooled.iter().rev().fold(Cond::FALSE, |any, &index| self.or(any, cases.remove(index).0));
        let stays_unknown = loose || role == Role::Raw;
        cases.push((
            guard,
            if stays_unknown { Leaf::Unknown(why) } else { Leaf::Pointer(self.outsider(why, role), self.zero) },
        ));
    }

    /// Whether an object has one of a few types where a guard holds.
    pub fn has_known_type(&mut self, id: ObjectId, guard: Cond) -> bool {
        let (kind, path) = (self.object(id).kind.clone(), self.state.path);
        kind.leaves().all(|leaf| match leaf {
            Leaf::Number(code) if self.algebra.terms.constant(code).is_none() => {
                [guard, path].into_iter().any(|given| self.algebra.values_under(code, given, 2).is_some())
            }
            leaf => !matches!(leaf, Leaf::Unknown(_)),
        })
    }

    /// A small condition that holds wherever a guard does on these paths, and whether it holds only there.
    pub(super) fn bounded(&mut self, guard: Cond) -> (Cond, bool) {
        let conds = &mut self.algebra.conds;
        if !conds.is_larger_than(guard, MAX_GUARD_TESTS) {
            return (guard, true);
        }
        let guard = conds.restrict(guard, self.state.path);
        if !conds.is_larger_than(guard, MAX_GUARD_TESTS) {
            return (guard, true);
        }
        let stated = conds.without_symbols_after(guard, 0);
        let weaker = if conds.is_larger_than(stated, MAX_GUARD_TESTS / 2) { conds.separated(stated) } else { stated };
        (if conds.is_larger_than(weaker, MAX_GUARD_TESTS / 2) { Cond::TRUE } else { weaker }, false)
    }
}
