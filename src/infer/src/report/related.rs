//! The sizes of parameters and of the result that follow from one another.
//!
//! Equal terms are one class of the e-graph and so give equal code, which is what is compared here.

use crate::report::outline;
use rustc_hash::FxHashSet;
use sextant_context::prelude::*;
use sextant_shape::{LengthGroup, Printer, RCode, RelatedLength, Shape, Word};

/// `atoms` are the printed atoms of the sizes in `returns`.
pub(crate) fn related_lengths(
    cx: &mut Context,
    returns: &[Shape],
    mut atoms: Vec<RCode>,
    params: &[String],
) -> Vec<LengthGroup> {
    let mut members = checked_equalities(cx, &mut atoms, params);
    of_result(returns, &RCode::Name(".result".into()), &mut members);
    let mut seen = FxHashSet::default();
    members.retain(|member| member.size != member.equals && seen.insert((member.size.clone(), member.equals.clone())));
    // A number that depends on the data relates sizes only if two of them have it.
    let users = |base: &RCode| members.iter().filter(|member| member.equals.contains(base)).count();
    atoms.retain(|base| !base.is_number() || users(base) > 1);
    let mut groups: Vec<LengthGroup> =
        atoms.into_iter().map(|base| LengthGroup { base, members: Vec::new() }).collect();
    // An equation that names several bases goes with the first.
    for member in members {
        let own = groups.iter().position(|group| group.base == member.equals);
        if let Some(at) = own.or_else(|| groups.iter().position(|group| member.equals.contains(&group.base))) {
            groups[at].members.push(member);
        }
    }
    groups.retain(|group| !group.members.is_empty());
    groups
}

fn is_size(cx: &Context, atom: Term) -> bool {
    matches!(cx.op(atom), Some(Op::Length | Op::Rows | Op::Columns))
}

/// The sizes of parameters that every path that returns has found equal to something else.
fn checked_equalities(cx: &mut Context, atoms: &mut Vec<RCode>, params: &[String]) -> Vec<RelatedLength> {
    let (path, mut printer, mut found) = (cx.state.path, Printer::new(params), Vec::new());
    for tested in cx.algebra.conds.terms(path) {
        if !Printer::is_writable(&cx.algebra, tested) || cx.op(tested).is_some() {
            continue;
        }
        let Some((size, equal)) = outline::solved(cx, tested, path).filter(|solved| is_size(cx, solved.0)) else {
            continue;
        };
        let equal = outline::canonical(cx, equal);
        let mut code = |cx: &mut Context, term| printer.term(&mut cx.algebra, term, Cond::TRUE);
        found.push(RelatedLength { size: code(cx, size), equals: code(cx, equal) });
        for atom in cx.algebra.terms.monomials(equal).into_iter().flat_map(|entry| entry.0) {
            atoms.push(code(cx, atom));
        }
    }
    found
}

/// Adds the sizes on which all the alternatives agree.
fn of_result(alternatives: &[Shape], object: &RCode, members: &mut Vec<RelatedLength>) {
    let agreed = |size: &dyn Fn(&Shape) -> Option<RCode>| {
        let first = size(alternatives.first()?)?;
        alternatives.iter().all(|shape| size(shape).as_ref() == Some(&first)).then_some(first)
    };
    let mut add =
        |size: RCode, equals: Option<RCode>| members.extend(equals.map(|equals| RelatedLength { size, equals }));
    let rank = alternatives.iter().map(|shape| shape.dim.as_ref().map_or(0, Vec::len)).min().unwrap_or(0);
    for axis in 0..rank {
        add(
            Word::Index.of([Word::Dim.of([object.clone()]), RCode::Whole(axis as u64 + 1)]),
            agreed(&|shape| shape.dim.as_ref()?[axis].clone()),
        );
    }
    if rank == 0 {
        add(
            Word::Length.of([object.clone()]),
            agreed(&|shape| shape.length.clone().or(shape.is.clone().map(|source| Word::Length.of([source])))),
        );
    }
    let count = alternatives.iter().map(|shape| shape.elements.as_ref().map_or(0, Vec::len)).min().unwrap_or(0);
    for index in 0..count {
        let name = agreed(&|shape| {
            let names = shape.names.as_ref()?;
            let is_first =
                |name: &String| names[..index].iter().all(|other| other.as_ref().is_some_and(|other| other != name));
            names.get(index)?.clone().filter(|name| !name.is_empty() && is_first(name)).map(RCode::Text)
        });
        let key = name.unwrap_or(RCode::Whole(index as u64 + 1));
        let elements: Vec<Shape> = alternatives
            .iter()
            .flat_map(|shape| shape.elements.iter().flat_map(|elements| elements[index].clone()))
            .collect();
        of_result(&elements, &Word::Index.of([object.clone(), key]), members);
    }
    if let [only] = alternatives {
        only.each
            .iter()
            .for_each(|each| of_result(each, &Word::Index.of([object.clone(), RCode::any_index()]), members));
        only.attributes.iter().for_each(|(name, value)| {
            of_result(value, &Word::Attr.of([object.clone(), RCode::Text(name.clone())]), members)
        });
    }
}
