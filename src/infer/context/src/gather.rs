//! Putting cases together into one value, and keeping that small.

use crate::prelude::*;

/// Enough for one case for each of R's types.
const MAX_LEAVES: usize = 40;
/// Numbers that aren't constants multiply in arithmetic, so fewer are kept.
const MAX_TERMS: usize = 8;
/// So do objects among which the data chooses.
const MAX_TANGLED: usize = 15;
/// A guard with more tests than this is weakened, which bounds the cost of every operation on conditions.
pub(crate) const MAX_GUARD_TESTS: usize = 32;

/// Makes a value from cases in which a leaf may recur.
pub fn cases(cx: &mut Context, cases: impl IntoIterator<Item = (Cond, Leaf)>, loose: bool) -> Value {
    let mut distinct = Cases::new();
    for (guard, leaf) in cases.into_iter().filter(|case| case.0 != Cond::FALSE) {
        match distinct.iter_mut().find(|case| case.1 == leaf) {
            Some(case) => case.0 = cx.or(case.0, guard),
            None => distinct.push((guard, leaf)),
        }
    }
    if distinct.len() > 1 {
        fold_lengths(cx, &mut distinct);
        pool_outsiders(cx, &mut distinct, loose);
    }
    let is_term = |case: &&(Cond, Leaf)| matches!(case.1, Leaf::Number(_)) && cx.constant_of(case.1).is_none();
    let is_tangled = |case: &&(Cond, Leaf)| {
        case.1.object().is_some_and(|id| !matches!(cx.origin(id), Origin::Constant(_) | Origin::Global(_)))
            && (loose || cx.algebra.conds.newest_symbol(case.0) > 0)
    };
    let most_tangled = if cx.meter.is_pressed(&cx.algebra) { MAX_TANGLED / 3 } else { MAX_TANGLED };
    if distinct.len() > MAX_LEAVES
        || (distinct.len() > most_tangled && distinct.iter().filter(is_tangled).count() > most_tangled)
        || (distinct.len() > MAX_TERMS && distinct.iter().filter(is_term).count() > MAX_TERMS)
    {
        return give_up(cx, &distinct);
    }
    let (mut loose, count) = (loose, distinct.len());
    for case in distinct.iter_mut().filter(|_| loose || count > 1).collect::<Vec<_>>() {
        let bounded = self::bounded(cx, case.0);
        loose |= std::mem::replace(&mut case.0, bounded.0) != bounded.0 && !bounded.1;
    }
    Value::of(&distinct, loose)
}

/// Turns the outcomes of an inlined `length(x)`, such as 0 for `NULL` and 1 for a function, into just `length(x)`.
fn fold_lengths(cx: &mut Context, cases: &mut Cases) {
    let terms = &cx.algebra.terms;
    let is_length = |case: &(Cond, Leaf)| matches!(case.1, Leaf::Number(term) if terms.op(term) == Some(Op::Length));
    let Some(position) = cases.iter().position(is_length) else { return };
    let Leaf::Number(length) = cases[position].1 else { return };
    let terms = &mut cx.algebra.terms;
    let (object, one, rest) = (terms.child(length, 0), terms.int(1), terms.shift(length, -1));
    let is_argument = matches!(terms.op(object), Some(Op::Param(_)));
    // This is the count of a loop that tests at its end.
    let later = terms.apply(Op::Max, &[rest, cx.zero]);
    let equals = [(cx.zero, &[Type::Null][..]), (one, Type::SINGLE), (terms.shift(later, 1), Type::CHAINS)];
    for (value, types) in equals {
        let Some(other) = cases.iter().position(|case| case.1 == Leaf::Number(value)) else { continue };
        // A `default` also takes in the numbers that no type has.
        let can_occur = |ty: &Type| !is_argument || *ty != Type::Char;
        let others: Vec<Type> = Type::ALL.iter().copied().filter(can_occur).filter(|ty| !types.contains(ty)).collect();
        let (has_other_type, guard) = (cx.algebra.has_type(object, &others), cases[other].0);
        if !cx.under(guard, |cx| cx.possible(has_other_type)) {
            cases[position].0 = cx.or(cases[position].0, guard);
            cases[other].0 = Cond::FALSE;
        }
    }
    cases.retain(|case| case.0 != Cond::FALSE);
}

/// Turns "0 if `n` is 0, else `n`" into `n`.
pub(crate) fn fold_special_cases(cx: &mut Context, cases: &mut Cases) {
    let terms = &cx.algebra.terms;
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
        let special = parts(*leaf).filter(|parts| parts.0 == base).and_then(|parts| cx.literal(parts.1));
        if special.is_some_and(|constant| cx.under(*guard, |cx| cx.proves(term, Range::point(constant)))) {
            *leaf = general;
        }
    }
}

/// What is kept of too many cases: the types, if they are objects of a few.
fn give_up(cx: &mut Context, cases: &Cases) -> Value {
    cx.escape(&Value::of(cases, true));
    let why = cx.why(Cause::Limit, "it has too many possible values");
    let mut kinds = Cases::new();
    for &(_, leaf) in cases {
        let id = leaf.object().filter(|&id| leaf == Leaf::Pointer(id, cx.zero) && cx.identity(id).is_r_object());
        let codes = id
            .map(|id| cx.object(id).kind.cases())
            .filter(|codes| codes.iter().all(|code| cx.constant_of(code.1).is_some()));
        let Some(codes) = codes else { return Value::unknown(why) };
        for (_, code) in codes {
            kinds.extend((!kinds.contains(&(Cond::TRUE, code))).then_some((Cond::TRUE, code)));
        }
    }
    let (any, unknown) = (cx.opaque(why, Role::Object), Value::unknown(why));
    let object = Object {
        kind: Value::of(&kinds, true),
        length: unknown.clone(),
        other_attributes: unknown.clone(),
        ..Object::memory(unknown)
    };
    let identity = &mut cx.identities[any];
    (identity.many, identity.initial) = (true, Some(object.into()));
    cx.reference(any)
}

/// Makes one opaque object of several of which nothing is known, and of the arguments that the data chooses among with
/// them. It may be any of them, and tests on it don't multiply.
fn pool_outsiders(cx: &mut Context, cases: &mut Cases, loose: bool) {
    let foreign = |cx: &Context, leaf: Leaf| match (leaf, cx.origin_of(leaf)) {
        (Leaf::Pointer(id, offset), Some(Origin::Foreign(path, role @ (Role::Object | Role::Raw))))
            if offset == cx.zero =>
        {
            Some((id, path, role))
        }
        _ => None,
    };
    let is_unknown = |leaf: Leaf| matches!(leaf, Leaf::Unknown(_));
    if cases.iter().filter(|case| is_unknown(case.1) || foreign(cx, case.1).is_some()).count() < 2 {
        return;
    }
    let (mut pooled, mut why, mut role) = (Vec::new(), None, Role::Object);
    for (index, &(guard, leaf)) in cases.iter().enumerate() {
        match (leaf, foreign(cx, leaf)) {
            (Leaf::Unknown(reason), _) => (why, role) = (Some(reason), Role::Raw),
            (_, Some((id, _, own_role))) if cx.identity(id).why.is_some() && !has_known_type(cx, id, guard) => {
                why = cx.weightier(why, cx.identity(id).why);
                role = if own_role == Role::Raw { own_role } else { role };
            }
            (_, Some((id, path, _)))
                if !cx.is_opaque(path)
                    && cx.algebra.conds.newest_symbol(guard) > 0
                    && cx.state.heap.get(id).is_none() => {}
            _ => continue,
        }
        pooled.push(index);
    }
    let arguments =
        pooled.iter().filter(|&&index| cases[index].1.object().is_some_and(|id| cx.identity(id).why.is_none())).count();
    let Some(why) = why.filter(|_| pooled.len() > if arguments > 0 { 2 } else { 1 }) else { return };
    let guard = pooled.iter().rev().fold(Cond::FALSE, |any, &index| cx.or(any, cases.remove(index).0));
    let stays_unknown = loose || role == Role::Raw;
    cases.push((guard, if stays_unknown { Leaf::Unknown(why) } else { Leaf::Pointer(cx.opaque(why, role), cx.zero) }));
}

/// Whether an object has one of a few types where a guard holds.
pub fn has_known_type(cx: &mut Context, id: ObjectId, guard: Cond) -> bool {
    let (kind, path) = (cx.object(id).kind.clone(), cx.state.path);
    kind.leaves().all(|leaf| match leaf {
        Leaf::Number(code) if cx.literal(code).is_none() => {
            [guard, path].into_iter().any(|given| cx.algebra.values_under(code, given, 2).is_some())
        }
        leaf => !matches!(leaf, Leaf::Unknown(_)),
    })
}

/// A small condition that holds wherever a guard does on these paths, and whether it holds only there.
pub fn bounded(cx: &mut Context, guard: Cond) -> (Cond, bool) {
    let conds = &mut cx.algebra.conds;
    if !conds.is_larger_than(guard, MAX_GUARD_TESTS) {
        return (guard, true);
    }
    let guard = conds.restrict(guard, cx.state.path);
    if !conds.is_larger_than(guard, MAX_GUARD_TESTS) {
        return (guard, true);
    }
    let stated = conds.without_symbols_after(guard, 0);
    let weaker = if conds.is_larger_than(stated, MAX_GUARD_TESTS / 2) { conds.separated(stated) } else { stated };
    (if conds.is_larger_than(weaker, MAX_GUARD_TESTS / 2) { Cond::TRUE } else { weaker }, false)
}

/// A symbol for a number that is one of these.
pub fn symbol_among(cx: &mut Context, numbers: &[Term], range: Range) -> Term {
    let reasons: Vec<_> = numbers.iter().filter(|&&number| cx.is_opaque(number)).copied().collect();
    let why = reasons.into_iter().fold(None, |why, number| {
        let this = cx.why_unstated(number);
        cx.weightier(why, Some(this))
    });
    let why = why.unwrap_or_else(|| cx.why(Cause::Data, "it depends on the data"));
    let symbol = cx.symbol(range, why);
    cx.symbols.limit(symbol, numbers.to_vec());
    symbol
}

/// Turns "`x[["a"]]` if it is found, else `NULL`" into just `x[["a"]]`.
pub(crate) fn fold_missed_lookups(cx: &mut Context, cases: &mut Cases, path: Cond) {
    let origin = |leaf: Leaf| cx.origin_of(leaf);
    let named = cases.iter().find_map(|case| match origin(case.1)? {
        Origin::Foreign(named, Role::Object) if cx.op(named) == Some(Op::Named) => Some((case.1, named)),
        _ => None,
    });
    let Some((element, named)) = named else { return };
    let nulls: Vec<usize> =
        (0..cases.len()).filter(|&index| origin(cases[index].1) == Some(Origin::Constant(Constant::Nil))).collect();
    let list = cx.child(named, 0);
    let (names, algebra) = (cx.names_of(list), &mut cx.algebra);
    let length = algebra.terms.apply(Op::Length, &[list]);
    let is_empty = algebra.is(length, 0);
    let reasons = [is_empty].into_iter().chain([names, list, named].map(|it| algebra.has_type(it, &[Type::Null])));
    let absent = reasons.fold(Cond::FALSE, |any, reason| algebra.conds.or(any, reason));
    for index in nulls {
        let occurs = algebra.conds.and(path, cases[index].0);
        if algebra.conds.implies(occurs, absent) {
            cases[index].1 = element;
        }
    }
}
