//! Splits an object whose type, extents, names or class vary into alternatives, and joins those that one can state.

use sextant_context::prelude::*;
use sextant_models::objects;
use sextant_shape::Printer;

/// Past this many alternatives for one object, a facet that varies is left unstated.
const MAX_OUTLINES: usize = 24;
/// A type's number that can take more values than this is unknown.
const MAX_TYPES: usize = 12;
pub(super) const MAX_ELEMENTS: i64 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Known(Type),
    /// That of the object at this path.
    Of(Term),
    Unknown(Why),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Size {
    Term(Term),
    Unknown(Why),
}

pub(super) type Strings = Vec<Option<Name>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outline {
    pub kind: Kind,
    /// `None` for a type that has no length worth stating.
    pub length: Option<Size>,
    pub dim: Option<Vec<Size>>,
    pub names: Option<Strings>,
    pub class: Option<Strings>,
}

pub(super) type Split<T> = Vec<(Cond, T)>;

fn add<T: PartialEq>(cx: &mut Context, split: &mut Split<T>, cond: Cond, item: T) {
    match split.iter_mut().find(|entry| entry.1 == item) {
        Some(entry) => entry.0 = cx.or(entry.0, cond),
        None => split.push((cond, item)),
    }
}

/// Refines each case by a facet. If that would make too many, the facet is given up with `give_up`.
fn refine<T: Clone + PartialEq, F>(
    cx: &mut Context,
    split: Split<T>,
    mut facet: impl FnMut(&mut Context, &T) -> Split<F>,
    set: impl Fn(&mut T, F),
    mut give_up: impl FnMut(&mut Context) -> F,
) -> Split<T> {
    let (mut refined, mut room) = (Split::new(), MAX_OUTLINES.saturating_sub(split.len()));
    for (cond, item) in split {
        let mut options = cx.under(cond, |cx| facet(cx, &item));
        if options.is_empty() || options.len() > room + 1 {
            options = vec![(Cond::TRUE, give_up(cx))];
        }
        room -= options.len() - 1;
        for (guard, option) in options {
            let (mut item, cond) = (item.clone(), cx.and(cond, guard));
            set(&mut item, option);
            add(cx, &mut refined, cond, item);
        }
    }
    refined
}

/// Gathers what each of some cases splits into.
fn split_each<S, T: PartialEq>(
    cx: &mut Context,
    cases: impl IntoIterator<Item = (Cond, S)>,
    mut split: impl FnMut(&mut Context, S) -> Split<T>,
) -> Split<T> {
    let mut all = Split::new();
    for (guard, case) in cases {
        for (inner, item) in cx.under(guard, |cx| split(cx, case)) {
            let cond = cx.and(guard, inner);
            add(cx, &mut all, cond, item);
        }
    }
    all
}

pub(super) fn kinds(cx: &mut Context, kind: &Value) -> Split<Kind> {
    let cases = cx.cases(kind);
    split_each(cx, cases, |cx, leaf| {
        let code = match leaf {
            Leaf::Number(code) => code,
            Leaf::Unknown(why) => return vec![(Cond::TRUE, Kind::Unknown(why))],
            _ => return vec![(Cond::TRUE, Kind::Unknown(too_varied(cx)))],
        };
        let source = (cx.op(code) == Some(Op::TypeOf)).then(|| cx.child(code, 0));
        let source = source.filter(|&source| Printer::is_stated(&cx.algebra, source));
        let here = cx.here();
        let codes =
            cx.algebra.values_under(code, here, if source.is_some() { 1 } else { MAX_TYPES }).unwrap_or_default();
        let types =
            codes.into_iter().filter_map(|value| Some((cx.algebra.types.decode(value)?, cx.algebra.is(code, value))));
        match (types.map(|(ty, cond)| (cond, Kind::Known(ty))).collect::<Split<Kind>>(), source) {
            (types, _) if !types.is_empty() => types,
            (_, Some(source)) => vec![(Cond::TRUE, Kind::Of(source))],
            _ => vec![(Cond::TRUE, Kind::Unknown(cx.why_unstated(code)))],
        }
    })
}

fn too_varied(cx: &mut Context) -> Why {
    cx.why(Cause::Limit, "it has too many possible values")
}

fn sizes(cx: &mut Context, number: &Value) -> Split<Size> {
    let cases = cx.cases(number);
    split_each(cx, cases, |cx, leaf| {
        let size = match leaf {
            Leaf::Number(term) => Size::Term(canonical(cx, term)),
            Leaf::Unknown(why) => Size::Unknown(why),
            _ => Size::Unknown(too_varied(cx)),
        };
        vec![(Cond::TRUE, size)]
    })
}

/// Puts older atoms in place of those that the path shows to equal them, so that equal lengths print alike.
pub(super) fn canonical(cx: &mut Context, mut term: Term) -> Term {
    if cx.literal(term).is_some() {
        return term;
    }
    let here = cx.here();
    // R has no expression for a type's number.
    let mut codes = Vec::new();
    cx.algebra
        .terms
        .for_each_atom(term, &mut |atom| codes.extend(cx.op(atom).is_some_and(Op::is_type_code).then_some(atom)));
    for code in codes {
        let range = cx.algebra.range_under(code, here);
        let why = cx.why(Cause::Data, "it is computed from a type's number");
        let number = match range.single() {
            Some(value) => cx.algebra.terms.int(value),
            None => cx.symbol(range, why),
        };
        term = cx.algebra.terms.substitute(term, &|atom| (atom == code).then_some(number));
    }
    for tested in cx.algebra.conds.terms(here).into_iter().rev() {
        let terms = &cx.algebra.terms;
        let monomials = terms.monomials(tested);
        let is_simpler = terms.newest_symbol(tested) > 0
            || (monomials.len() == 2 && monomials.iter().all(|entry| entry.0.len() == 1));
        let is_related =
            monomials.iter().any(|entry| entry.0.len() == 1 && terms.mentions(term, |atom| atom == entry.0[0]));
        if let Some((atom, equal)) = (is_simpler && is_related).then(|| solved(cx, tested, here)).flatten()
            && cx.algebra.terms.newest_symbol(equal) <= cx.algebra.terms.newest_symbol(atom)
        {
            term = cx.algebra.terms.substitute(term, &|other| (other == atom).then_some(equal));
        }
    }
    cx.algebra.terms.simplified(term)
}

/// If a tested term has one value where `given` holds: its last lone atom, and what that then equals.
pub(super) fn solved(cx: &mut Context, tested: Term, given: Cond) -> Option<(Term, Term)> {
    let lone = cx.algebra.terms.monomials(tested).into_iter().filter(|entry| entry.0.len() == 1 && entry.1.abs() == 1);
    let (atoms, sign) = lone.max_by_key(|entry| Printer::precedence(&cx.algebra, entry.0[0]))?;
    let value = cx.algebra.range_under(tested, given).single()?;
    // tested = value, so atom = atom - sign * (tested - value).
    let terms = &mut cx.algebra.terms;
    let gap = terms.shift(tested, -value);
    let correction = terms.scale(gap, -sign);
    let equal = terms.add(atoms[0], correction);
    (!terms.mentions(equal, |other| other == atoms[0])).then_some((atoms[0], equal))
}

/// The lengths that an object may have, with those that depend on the data as one.
fn lengths(cx: &mut Context, id: ObjectId) -> Split<Size> {
    let has_unknown = cx.object(id).length.leaves().any(|leaf| matches!(leaf, Leaf::Unknown(_)));
    let length = if has_unknown { objects::stored_length(cx, id) } else { objects::object_length(cx, id) };
    let mut sizes = self::sizes(cx, &length);
    absorb_equal_sizes(cx, &mut sizes);
    sizes
}

/// Where a size is known to equal another alternative's, the more general one serves for both.
fn absorb_equal_sizes(cx: &mut Context, sizes: &mut Split<Size>) {
    let is_constant = |cx: &Context, size: Size| matches!(size, Size::Term(term) if cx.literal(term).is_some());
    sizes.sort_by_key(|entry| !is_constant(cx, entry.1));
    let mut index = 0;
    while let Some(&(cond, size)) = sizes.get(index) {
        let equal = (0..sizes.len()).find(|&other| match (size, sizes[other].1) {
            (Size::Term(a), Size::Term(b)) if other != index => {
                let (gap, equal) = (cx.algebra.terms.sub(a, b), cx.algebra.surely_equal(a, b));
                cx.under(cond, |cx| cx.certain(equal) || cx.proves(gap, Range::point(0)))
            }
            _ => false,
        });
        match equal {
            Some(other) => {
                sizes[other].0 = cx.or(sizes[other].0, cond);
                sizes.remove(index);
            }
            None => index += 1,
        }
    }
}

fn dims(cx: &mut Context, id: ObjectId) -> Split<Option<Vec<Size>>> {
    let dim = objects::object_attribute(cx, id, *attribute::DIM, false);
    let vectors = cx.objects(&dim);
    split_each(cx, vectors, |cx, dim| {
        let (is_integer, dim) = (cx.object_has_type(dim, &[Type::Integer]), cx.reference(dim));
        let Some(extents) = cx.certain(is_integer).then(|| objects::extents(cx, &dim)).flatten() else {
            return vec![(Cond::TRUE, None)];
        };
        let split = extents.iter().fold(vec![(Cond::TRUE, Vec::new())], |split, extent| {
            refine(cx, split, |cx, _| sizes(cx, extent), Vec::push, |cx| Size::Unknown(too_varied(cx)))
        });
        split.into_iter().map(|(cond, extents)| (cond, Some(extents))).collect()
    })
}

/// The strings of a character vector, if their number and at least one of them are known.
pub(super) fn strings(cx: &mut Context, vector: &Value) -> Split<Option<Strings>> {
    let vectors = cx.objects(vector);
    split_each(cx, vectors, |cx, id| {
        let (is_text, vector) = (cx.object_has_type(id, &[Type::Character]), cx.reference(id));
        if cx.origin(id) != Origin::Made || !cx.certain(is_text) {
            return vec![(Cond::TRUE, None)];
        }
        let length = objects::length(cx, &vector);
        let lengths = cx.cases(&length);
        split_each(cx, lengths, |cx, length| {
            let count = cx.constant_of(length).filter(|&count| count <= MAX_ELEMENTS).unwrap_or(0);
            let split = (0..count).fold(vec![(Cond::TRUE, Strings::new())], |split, index| {
                refine(cx, split, |cx, _| string_at(cx, &vector, index), Vec::push, |_| None)
            });
            split
                .into_iter()
                .map(|(cond, strings)| (cond, strings.iter().any(Option::is_some).then_some(strings)))
                .collect()
        })
    })
}

fn string_at(cx: &mut Context, vector: &Value, index: i64) -> Split<Option<Name>> {
    let string = objects::element_at(cx, vector, index, Role::String);
    let text = |id| {
        if let Origin::Constant(Constant::String(text)) = cx.origin(id) { Some(text) } else { None }
    };
    let texts: Option<Split<Option<Name>>> =
        string.cases().into_iter().map(|(guard, leaf)| Some((guard, Some(text(leaf.object()?)?)))).collect();
    // Strings that the data chooses among would multiply the alternatives for little.
    let is_decided = |texts: &Split<_>| {
        texts.len() == 1 || texts.iter().all(|entry| cx.algebra.conds.newest_symbol(entry.0) == 0) || index == 0
    };
    texts.filter(is_decided).unwrap_or(vec![(Cond::TRUE, None)])
}

pub(super) fn outlines(cx: &mut Context, id: ObjectId) -> Split<Outline> {
    let kind = cx.object_kind(id);
    let blank = |(cond, kind)| (cond, Outline { kind, length: None, dim: None, names: None, class: None });
    let mut split: Split<Outline> = kinds(cx, &kind).into_iter().map(blank).collect();
    split = refine(cx, split, |cx, _| dims(cx, id), |outline, dim| outline.dim = dim, |_| None);
    let length = |cx: &mut Context, outline: &Outline| match outline.kind {
        Kind::Known(ty) if !ty.is_sized() => vec![(Cond::TRUE, None)],
        _ => lengths(cx, id).into_iter().map(|(cond, size)| (cond, Some(size))).collect(),
    };
    split = refine(cx, split, length, |outline, size| outline.length = size, |cx| Some(Size::Unknown(too_varied(cx))));
    let strings = |name: Name| {
        move |cx: &mut Context, _: &Outline| {
            let value = objects::object_attribute(cx, id, name, false);
            self::strings(cx, &value)
        }
    };
    split = refine(cx, split, strings(*attribute::CLASS), |outline, class| outline.class = class, |_| None);
    split = refine(cx, split, strings(*attribute::NAMES), |outline, names| outline.names = names, |_| None);
    follow_types(cx, split)
}

/// Alternatives that differ only by a switch on an argument's type become one that has that argument's type.
fn follow_types(cx: &mut Context, mut split: Split<Outline>) -> Split<Outline> {
    let mut index = 0;
    while index < split.len() {
        let alike = |other: &Outline| Outline { kind: split[index].1.kind, ..other.clone() } == split[index].1;
        let group: Vec<usize> = (index..split.len()).filter(|&other| alike(&split[other].1)).collect();
        let here = cx.under(split[index].0, Context::here);
        let mut candidates = if group.len() > 1 { cx.algebra.conds.terms(here) } else { Vec::new() };
        candidates.extend(group.iter().filter_map(|&member| match split[member].1.kind {
            Kind::Of(source) if group.len() > 1 => Some(cx.apply(Op::TypeOf, &[source])),
            _ => None,
        }));
        candidates.retain(|&code| cx.op(code) == Some(Op::TypeOf) && Printer::is_stated(&cx.algebra, code));
        for code in candidates {
            let source = cx.child(code, 0);
            let mut follows = |&member: &usize| match split[member].1.kind {
                Kind::Known(ty) => {
                    let same = cx.algebra.is_type(code, &[ty]);
                    cx.under(split[member].0, |cx| cx.certain(same))
                }
                kind => kind == Kind::Of(source),
            };
            let followers: Vec<usize> = group.iter().copied().filter(&mut follows).collect();
            if followers.len() > 1 && followers[0] == index {
                for &member in followers[1..].iter().rev() {
                    let (cond, _) = split.remove(member);
                    split[index].0 = cx.or(split[index].0, cond);
                }
                split[index].1.kind = Kind::Of(source);
                break;
            }
        }
        index += 1;
    }
    split
}
