//! The conditions that hold in every call that returns: what the code checks, and what its accesses need.

use crate::contract::Need;
use crate::machine::Machine;
use sextant_shape::{Algebra, Cond, Op, Printer, Range, Term, Type};

/// That a type is one of more than this many is no news.
const MAX_TYPES: usize = 8;

#[derive(Default)]
pub(crate) struct Requirements {
    pub plain: Vec<String>,
    pub for_each: Vec<String>,
}

pub(crate) fn requirements(machine: &mut Machine, params: &[String], with_types: bool) -> Requirements {
    let (mut found, mut printer) = (Requirements::default(), Printer::new(params));
    if machine.state.path == Cond::FALSE {
        return found;
    }
    found.plain = checks(machine, &mut printer, with_types);
    for (need, guard) in strongest_needs(machine) {
        let path = machine.state.path;
        let (spared, applies) = (machine.not(guard), machine.and(path, guard));
        let unless = match machine.possible(spared) {
            true => printer.necessary(&mut machine.algebra, spared, path).map(|text| format!("{text} || ")),
            false => Some(String::new()),
        };
        let Some(unless) = unless else { continue };
        let terms = &machine.algebra.terms;
        let is_general = |term: Term| terms.mentions(term, |atom| terms.op(atom) == Some(Op::AnyIndex));
        let (each, list) = (is_general(need.length), terms.op(need.length).map(|_| terms.children(need.length)));
        let list = list
            .and_then(|children| children.first().copied())
            .filter(|&element| terms.op(element) == Some(Op::Element))
            .map(|element| terms.child(element, 0));
        if is_general(need.least) || unless.contains("[[i]]") || (each && list.is_none_or(is_general)) {
            continue;
        }
        let least = printer.term(&mut machine.algebra, need.least, applies);
        match list.filter(|_| each) {
            Some(list) => found.for_each.push(format!(
                "{unless}all(lengths({}) >= {least})",
                printer.term(&mut machine.algebra, list, applies)
            )),
            None => found
                .plain
                .push(format!("{unless}{} >= {least}", printer.term(&mut machine.algebra, need.length, applies))),
        }
    }
    if machine.algebra.conds.take_overflow() { Requirements::default() } else { found }
}

/// The needs over the parameters that no other one covers.
pub(super) fn strongest_needs(machine: &mut Machine) -> Vec<(Need, Cond)> {
    let is_stated =
        |need: &Need| [need.length, need.least].iter().all(|&term| Printer::is_writable(&machine.algebra, term));
    let mut needs: Vec<(Need, Cond)> =
        machine.state.needs.iter().copied().filter(|entry| is_stated(&entry.0)).collect();
    for index in (0..needs.len()).rev() {
        let (need, guard) = needs.remove(index);
        let is_implied = machine.under(guard, |machine| {
            let mut exceeds = |bound: Term| {
                let gap = machine.algebra.terms.sub(bound, need.least);
                machine.proves(gap, Range::at_least(0))
            };
            let covering: Vec<Cond> = needs
                .iter()
                .filter(|other| other.0.length == need.length && exceeds(other.0.least))
                .map(|other| other.1)
                .collect();
            exceeds(need.length)
                || !machine.possible(Cond::TRUE)
                || covering.into_iter().any(|other| machine.certain(other))
        });
        if !is_implied {
            needs.insert(index, (need, guard));
        }
    }
    needs
}

fn checks(machine: &mut Machine, printer: &mut Printer, with_types: bool) -> Vec<String> {
    let algebra = &mut machine.algebra;
    let known = algebra.conds.without_symbols_after(machine.state.path, 0);
    let mut tested = algebra.conds.terms(known);
    tested.sort_by_cached_key(|&term| Printer::precedence(algebra, term));
    let mut found = Vec::new();
    for term in tested {
        let is_type = algebra.terms.op(term) == Some(Op::TypeOf);
        let is_not_null = |algebra: &mut Algebra| {
            algebra.values_under(term, known, usize::MAX).is_some_and(|codes| codes.len() + 1 == Type::ALL.len())
        };
        if !is_type || (with_types && (algebra.values_under(term, known, MAX_TYPES).is_some() || is_not_null(algebra)))
        {
            let alone = algebra.conds.about(known, term);
            found.extend(printer.necessary(algebra, alone, Cond::TRUE));
        }
    }
    // What is left ties several terms together, as a check for one of two lengths does.
    let separately = algebra.conds.separated(known);
    found.extend(printer.clauses(algebra, known, separately));
    found
}
