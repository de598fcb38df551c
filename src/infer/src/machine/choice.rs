//! Working through the cases of guarded values.

use super::Machine;
use crate::domain::{Cases, Leaf, Object, ObjectId, Origin, Role, Value};
use sextant_ir::Ty;
use sextant_shape::{Cause, Cond, Range, Term};

/// Enough for one case for each of R's types.
const MAX_LEAVES: usize = 40;
/// Numbers that aren't constants multiply in arithmetic, so fewer are kept.
const MAX_TERMS: usize = 8;
/// So do objects among which the data chooses.
const MAX_TANGLED: usize = 15;
/// Past this many pairs of data-dependent guards, a value does without them.
const MAX_PRODUCTS: usize = 40;
/// A guard with more tests than this is weakened, which bounds the cost of every operation on conditions.
const MAX_GUARD_TESTS: usize = 32;

impl Machine {
    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.algebra.conds.and(a, b)
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        self.algebra.conds.or(a, b)
    }

    pub fn not(&mut self, cond: Cond) -> Cond {
        self.algebra.conds.not(cond)
    }

    /// All that holds in the case being handled.
    pub fn here(&mut self) -> Cond {
        self.and(self.state.path, self.guard)
    }

    pub fn possible(&mut self, cond: Cond) -> bool {
        let cond = self.and(self.guard, cond);
        self.algebra.conds.intersects(self.state.path, cond)
    }

    pub fn certain(&mut self, cond: Cond) -> bool {
        let opposite = self.not(cond);
        !self.possible(opposite)
    }

    /// Whether `term` must lie in `range` here.
    pub fn proves(&mut self, term: Term, range: Range) -> bool {
        let here = self.here();
        self.algebra.proves(here, term, range)
    }

    /// Goes on only where `cond` holds, as R does by raising an error elsewhere.
    pub fn assume(&mut self, cond: Cond) {
        if !self.certain(cond) {
            let violated = self.algebra.conds.without(self.guard, cond);
            let path = self.algebra.conds.without(self.state.path, violated);
            self.state.path = self.weakened(path);
        }
    }

    pub fn under<T>(&mut self, cond: Cond, work: impl FnOnce(&mut Machine) -> T) -> T {
        let outer = self.narrow(cond);
        let result = work(self);
        self.restore(outer);
        result
    }

    /// Starts on a case, and gives what `restore` needs to leave it.
    pub fn narrow(&mut self, cond: Cond) -> Cond {
        let narrower = self.and(self.guard, cond);
        std::mem::replace(&mut self.guard, narrower)
    }

    /// The condition of the case being handled.
    pub fn case_guard(&self) -> Cond {
        self.guard
    }

    pub fn restore(&mut self, outer: Cond) {
        self.guard = outer;
    }

    /// Works on something that the case being handled has no bearing on, such as an object just made.
    pub fn unguarded<T>(&mut self, work: impl FnOnce(&mut Machine) -> T) -> T {
        let outer = std::mem::replace(&mut self.guard, Cond::TRUE);
        let result = work(self);
        self.guard = outer;
        result
    }

    /// The cases that can occur here, made to exclude each other.
    pub fn cases(&mut self, value: &Value) -> Cases {
        let mut cases = value.cases();
        if cases.len() > 1 || value.is_loose() {
            cases.retain(|case| self.possible(case.0));
        }
        if let [only] = &mut cases[..] {
            only.0 = Cond::TRUE;
        } else if value.is_loose() && !cases.is_empty() {
            self.separate(&mut cases);
        }
        cases
    }

    /// Lets a new choice decide wherever several cases apply.
    fn separate(&mut self, cases: &mut Cases) {
        let mut later = vec![Cond::FALSE; cases.len() + 1];
        for index in (0..cases.len()).rev() {
            let any = self.or(later[index + 1], cases[index].0);
            later[index] = self.bounded(any).0;
        }
        let selector = self.algebra.terms.symbol(Range::new(0, cases.len() as i64 - 1));
        let (mut left, mut separate) = (Cond::TRUE, Cases::new());
        for (index, &(guard, leaf)) in cases.iter().enumerate() {
            let mut taken = self.and(left, guard);
            let contested = self.and(taken, later[index + 1]);
            if self.possible(contested) {
                let passed_on = self.algebra.within(selector, Range::at_least(index as i64 + 1));
                let lost = self.and(contested, passed_on);
                taken = self.algebra.conds.without(taken, lost);
            }
            separate.push((taken, leaf));
            left = self.algebra.conds.without(left, taken);
            if self.algebra.conds.is_larger_than(left, MAX_GUARD_TESTS) {
                // The selector alone decides, whatever the guards said.
                return cases.iter_mut().zip(0..).for_each(|(case, index)| case.0 = self.algebra.is(selector, index));
            }
        }
        *cases = separate;
    }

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

    /// Makes a value from values whose conditions exclude each other.
    pub fn select(&mut self, mut parts: Vec<(Cond, Value)>) -> Value {
        if parts.len() == 1 {
            return parts.remove(0).1;
        }
        let loose = parts.iter().any(|part| part.1.is_loose());
        let mut cases = Cases::new();
        // Conditions that the data decides aren't worth multiplying out.
        let is_data = |guard: Cond| self.algebra.conds.newest_symbol(guard) > 0;
        let products: usize = parts
            .iter()
            .filter(|part| is_data(part.0))
            .map(|part| part.1.cases().iter().filter(|case| is_data(case.0)).count())
            .sum();
        if products > MAX_PRODUCTS {
            let any = parts.iter().flat_map(|part| part.1.leaves()).map(|leaf| (Cond::TRUE, leaf));
            return self.gather(any.collect::<Cases>(), true);
        }
        for (guard, value) in parts {
            cases.extend(value.cases().into_iter().map(|(inner, leaf)| (self.and(guard, inner), leaf)));
        }
        self.gather(cases, loose)
    }

    /// A value that may be either.
    pub fn either(&mut self, a: &Value, b: &Value) -> Value {
        match (a, b) {
            (Value::Nothing, only) | (only, Value::Nothing) => only.clone(),
            _ if a == b => a.clone(),
            _ => self.gather(a.cases().into_iter().chain(b.cases()), true),
        }
    }

    /// Handles each of some cases under its condition, and gathers the results.
    pub fn each<T>(
        &mut self,
        cases: impl IntoIterator<Item = (Cond, T)>,
        mut work: impl FnMut(&mut Machine, T) -> Value,
    ) -> Value {
        let mut parts = Vec::new();
        for (guard, item) in cases {
            if guard == Cond::TRUE {
                return work(self, item);
            }
            if self.possible(guard) && !self.algebra.conds.has_overflowed() {
                parts.push((guard, self.under(guard, |machine| work(machine, item))));
            }
        }
        self.select(parts)
    }

    pub fn map(&mut self, value: &Value, mut work: impl FnMut(&mut Machine, Leaf) -> Value) -> Value {
        if let Value::One(leaf) = value {
            return work(self, *leaf);
        }
        let cases = self.cases(value);
        self.each(cases, work)
    }

    /// As `map`, for numbers: any other leaf gives an unknown.
    pub fn map_numbers(&mut self, value: &Value, mut work: impl FnMut(&mut Machine, Term) -> Value) -> Value {
        self.map(value, |machine, leaf| match leaf {
            Leaf::Number(term) => work(machine, term),
            Leaf::Unknown(_) => Value::One(leaf),
            _ => machine.lose(leaf),
        })
    }

    /// The unknown that comes of using an address as a number.
    pub fn lose(&mut self, leaf: Leaf) -> Value {
        self.escape(&Value::One(leaf));
        self.unknown(Cause::NotModelled, "it is computed from an address")
    }

    /// The condition under which a value passes a test that is given for each leaf.
    pub fn test(&mut self, value: &Value, mut passes: impl FnMut(&mut Machine, Leaf) -> Cond) -> Cond {
        self.cases(value).into_iter().fold(Cond::FALSE, |so_far, (guard, leaf)| {
            let passed = self.under(guard, |machine| passes(machine, leaf));
            let passed = self.and(guard, passed);
            let any = self.or(so_far, passed);
            self.manageable(any)
        })
    }

    /// The condition itself, or if that is too large, one that leaves to a new choice what it doesn't settle.
    pub(super) fn manageable(&mut self, cond: Cond) -> Cond {
        let (upper, exact) = self.bounded(cond);
        if exact {
            return upper;
        }
        let choice = self.algebra.choice();
        self.and(upper, choice)
    }

    /// The condition under which a number lies in a range.
    pub fn within(&mut self, value: &Value, range: Range) -> Cond {
        self.test(value, |machine, leaf| match leaf {
            Leaf::Number(term) => machine.algebra.within(term, range),
            _ => machine.algebra.choice(),
        })
    }

    pub fn choose(
        &mut self,
        cond: Cond,
        then: impl FnOnce(&mut Machine) -> Value,
        otherwise: impl FnOnce(&mut Machine) -> Value,
    ) -> Value {
        let opposite = self.not(cond);
        match (self.possible(cond), self.possible(opposite)) {
            (true, true) => {
                let parts = vec![(cond, self.under(cond, then)), (opposite, self.under(opposite, otherwise))];
                self.select(parts)
            }
            (true, false) => then(self),
            (false, _) => otherwise(self),
        }
    }

    /// `choose`, between values that are at hand.
    pub fn pick(&mut self, cond: Cond, then: Value, otherwise: Value) -> Value {
        self.choose(cond, |_| then, |_| otherwise)
    }

    /// 1 where `cond` holds, and else 0.
    pub fn truth(&mut self, cond: Cond) -> Value {
        if cond == Cond::TRUE || cond == Cond::FALSE {
            return self.int((cond == Cond::TRUE).into());
        }
        let (one, opposite) = (self.algebra.terms.int(1), self.not(cond));
        Value::of(&[(cond, Leaf::Number(one)), (opposite, Leaf::Number(self.zero))], false)
    }

    /// Makes a value fit for a register: its cases exclude each other, and its unknowns have an identity, so that
    /// tests on them agree. Single bits and floating-point numbers are left unknown, which keeps conditions small.
    pub fn settle(&mut self, value: Value, ty: Ty) -> Value {
        if !value.is_loose() && value != Value::Nothing && !value.leaves().any(|leaf| matches!(leaf, Leaf::Unknown(_)))
        {
            return value;
        }
        let mut cases = self.cases(&value);
        if cases.is_empty() {
            cases.push((Cond::TRUE, Leaf::Unknown(self.why(Cause::Data, "it is read before it is assigned"))));
        }
        for (_, leaf) in &mut cases {
            *leaf = match (*leaf, ty) {
                (Leaf::Unknown(why), Ty::Int(bits @ 2..)) => Leaf::Number(self.symbol(Range::signed(bits), why)),
                (Leaf::Unknown(why), Ty::Ptr) => Leaf::Pointer(self.outsider(why, Role::Raw), self.zero),
                (leaf, _) => leaf,
            };
        }
        Value::of(&cases, false)
    }

    /// The objects that a `SEXP` may be. A null pointer is left out, since to use one is undefined.
    pub fn objects(&mut self, value: &Value) -> Vec<(Cond, ObjectId)> {
        let mut found = Vec::new();
        for (guard, leaf) in self.cases(value) {
            match leaf {
                Leaf::Pointer(id, offset) if offset == self.zero => found.push((guard, id)),
                Leaf::Number(term) if term == self.zero => {}
                Leaf::Unknown(why) => found.push((guard, self.outsider(why, Role::Object))),
                _ => {
                    let lost = self.lose(leaf);
                    found.extend(self.objects(&lost).into_iter().map(|(_, id)| (guard, id)));
                }
            }
        }
        if found.is_empty() {
            let why = self.why(Cause::Data, "a null or unassigned pointer is used as an object");
            found.push((Cond::TRUE, self.outsider(why, Role::Object)));
        }
        found
    }

    pub fn map_objects(&mut self, value: &Value, work: impl FnMut(&mut Machine, ObjectId) -> Value) -> Value {
        let objects = self.objects(value);
        self.each(objects, work)
    }

    pub fn for_objects(&mut self, value: &Value, mut work: impl FnMut(&mut Machine, ObjectId)) {
        self.map_objects(value, |machine, id| {
            work(machine, id);
            Value::Nothing
        });
    }

    pub fn test_objects(&mut self, value: &Value, mut passes: impl FnMut(&mut Machine, ObjectId) -> Cond) -> Cond {
        let verdict = self.map_objects(value, |machine, id| {
            let passed = passes(machine, id);
            machine.truth(passed)
        });
        self.within(&verdict, Range::point(1))
    }
}
