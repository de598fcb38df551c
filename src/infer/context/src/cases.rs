//! Working through the cases of guarded values.

use crate::gather::{self, MAX_GUARD_TESTS};
use crate::join;
use crate::prelude::*;
use sextant_state::Mark;

/// Past this many pairs of data-dependent guards, a value does without them.
const MAX_PRODUCTS: usize = 40;

impl Context {
    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.algebra.conds.and(a, b)
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        self.algebra.conds.or(a, b)
    }

    pub fn not(&mut self, cond: Cond) -> Cond {
        self.algebra.conds.not(cond)
    }

    pub fn without(&mut self, a: Cond, b: Cond) -> Cond {
        self.algebra.conds.without(a, b)
    }

    pub fn implies(&mut self, a: Cond, b: Cond) -> bool {
        self.algebra.conds.implies(a, b)
    }

    pub fn intersects(&mut self, a: Cond, b: Cond) -> bool {
        self.algebra.conds.intersects(a, b)
    }

    /// A simpler condition that is the same where `care` holds.
    pub fn restrict(&mut self, cond: Cond, care: Cond) -> Cond {
        self.algebra.conds.restrict(cond, care)
    }

    /// A new condition, of which nothing is known.
    pub fn choice(&mut self) -> Cond {
        self.algebra.choice()
    }

    /// All that holds in the case being handled.
    pub fn here(&mut self) -> Cond {
        self.and(self.state.path, self.guard)
    }

    pub fn possible(&mut self, cond: Cond) -> bool {
        let cond = self.and(self.guard, cond);
        self.intersects(self.state.path, cond)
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
            let violated = self.without(self.guard, cond);
            let path = self.without(self.state.path, violated);
            self.state.path = join::weakened(self, path);
        }
    }

    pub fn rule_out(&mut self, cond: Cond) {
        let opposite = self.not(cond);
        self.assume(opposite);
    }

    pub fn under<T>(&mut self, cond: Cond, work: impl FnOnce(&mut Context) -> T) -> T {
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
    pub fn unguarded<T>(&mut self, work: impl FnOnce(&mut Context) -> T) -> T {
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
            later[index] = gather::bounded(self, any).0;
        }
        let selector = self.algebra.terms.symbol(Range::new(0, cases.len() as i64 - 1));
        let (mut left, mut separate) = (Cond::TRUE, Cases::new());
        for (index, &(guard, leaf)) in cases.iter().enumerate() {
            let mut taken = self.and(left, guard);
            let contested = self.and(taken, later[index + 1]);
            if self.possible(contested) {
                let passed_on = self.algebra.within(selector, Range::at_least(index as i64 + 1));
                let lost = self.and(contested, passed_on);
                taken = self.without(taken, lost);
            }
            separate.push((taken, leaf));
            left = self.without(left, taken);
            if self.algebra.conds.is_larger_than(left, MAX_GUARD_TESTS) {
                // The selector alone decides, whatever the guards said.
                return cases.iter_mut().zip(0..).for_each(|(case, index)| case.0 = self.algebra.is(selector, index));
            }
        }
        *cases = separate;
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
        let products = parts.iter().filter(|part| is_data(part.0)).flat_map(|part| part.1.cases());
        if products.filter(|case| is_data(case.0)).count() > MAX_PRODUCTS {
            let any = parts.iter().flat_map(|part| part.1.leaves()).map(|leaf| (Cond::TRUE, leaf));
            return gather::cases(self, any.collect::<Cases>(), true);
        }
        for (guard, value) in parts {
            cases.extend(value.cases().into_iter().map(|(inner, leaf)| (self.and(guard, inner), leaf)));
        }
        gather::fold_special_cases(self, &mut cases);
        gather::cases(self, cases, loose)
    }

    /// A value that may be either.
    pub fn either(&mut self, a: &Value, b: &Value) -> Value {
        match (a, b) {
            (Value::Nothing, only) | (only, Value::Nothing) => only.clone(),
            _ if a == b => a.clone(),
            _ => gather::cases(self, a.cases().into_iter().chain(b.cases()), true),
        }
    }

    /// Handles each of some cases under its condition, and gathers the results.
    pub fn each<T>(
        &mut self,
        cases: impl IntoIterator<Item = (Cond, T)>,
        mut work: impl FnMut(&mut Context, T) -> Value,
    ) -> Value {
        let mut parts = Vec::new();
        for (guard, item) in cases {
            if guard == Cond::TRUE {
                return work(self, item);
            }
            if self.possible(guard) && !self.algebra.conds.has_overflowed() {
                parts.push((guard, self.under(guard, |cx| work(cx, item))));
            }
        }
        self.select(parts)
    }

    pub fn map(&mut self, value: &Value, mut work: impl FnMut(&mut Context, Leaf) -> Value) -> Value {
        if let Value::One(leaf) = value {
            return work(self, *leaf);
        }
        let cases = self.cases(value);
        self.each(cases, work)
    }

    /// As `map`, for numbers: any other leaf gives an unknown.
    pub fn map_numbers(&mut self, value: &Value, mut work: impl FnMut(&mut Context, Term) -> Value) -> Value {
        self.map(value, |cx, leaf| match leaf {
            Leaf::Number(term) => work(cx, term),
            Leaf::Unknown(_) => Value::One(leaf),
            _ => cx.lose(leaf),
        })
    }

    /// The unknown that comes of using an address as a number.
    pub fn lose(&mut self, leaf: Leaf) -> Value {
        self.escape(&Value::One(leaf));
        self.unknown(Cause::NotModelled, "it is computed from an address")
    }

    /// The condition under which a value passes a test that is given for each leaf.
    pub fn test(&mut self, value: &Value, mut passes: impl FnMut(&mut Context, Leaf) -> Cond) -> Cond {
        self.cases(value).into_iter().fold(Cond::FALSE, |so_far, (guard, leaf)| {
            let passed = self.under(guard, |cx| passes(cx, leaf));
            let passed = self.and(guard, passed);
            let any = self.or(so_far, passed);
            self.manageable(any)
        })
    }

    /// The condition itself, or if that is too large, one that leaves to a new choice what it doesn't settle.
    fn manageable(&mut self, cond: Cond) -> Cond {
        let (upper, exact) = gather::bounded(self, cond);
        if exact {
            return upper;
        }
        let choice = self.choice();
        self.and(upper, choice)
    }

    /// The condition under which a number lies in a range.
    pub fn within(&mut self, value: &Value, range: Range) -> Cond {
        self.test(value, |cx, leaf| match leaf {
            Leaf::Number(term) => cx.algebra.within(term, range),
            _ => cx.choice(),
        })
    }

    pub fn choose(
        &mut self,
        cond: Cond,
        then: impl FnOnce(&mut Context) -> Value,
        otherwise: impl FnOnce(&mut Context) -> Value,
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
    pub fn materialize(&mut self, value: Value, ty: Ty) -> Value {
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
                (Leaf::Unknown(why), Ty::Ptr) => Leaf::Pointer(self.opaque(why, Role::Raw), self.zero),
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
                Leaf::Pointer(id, offset) if offset == self.zero => {
                    if matches!(self.origin(id), Origin::Foreign(_, Role::Raw)) {
                        self.hidden.mark(id, Mark::UsedAsObject);
                    }
                    found.push((guard, id))
                }
                Leaf::Number(term) if term == self.zero => {}
                Leaf::Unknown(why) => found.push((guard, self.opaque(why, Role::Object))),
                _ => {
                    let lost = self.lose(leaf);
                    found.extend(self.objects(&lost).into_iter().map(|(_, id)| (guard, id)));
                }
            }
        }
        if found.is_empty() {
            let why = self.why(Cause::Data, "a null or unassigned pointer is used as an object");
            found.push((Cond::TRUE, self.opaque(why, Role::Object)));
        }
        found
    }

    pub fn map_objects(&mut self, value: &Value, work: impl FnMut(&mut Context, ObjectId) -> Value) -> Value {
        let objects = self.objects(value);
        self.each(objects, work)
    }

    pub fn for_objects(&mut self, value: &Value, mut work: impl FnMut(&mut Context, ObjectId)) {
        self.map_objects(value, |cx, id| {
            work(cx, id);
            Value::Nothing
        });
    }

    pub fn test_objects(&mut self, value: &Value, mut passes: impl FnMut(&mut Context, ObjectId) -> Cond) -> Cond {
        let verdict = self.map_objects(value, |cx, id| {
            let passed = passes(cx, id);
            cx.truth(passed)
        });
        self.within(&verdict, Range::point(1))
    }
}
