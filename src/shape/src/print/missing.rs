//! Where R reads a condition otherwise than C does.
//!
//! C sees `NA` as the lowest `int`, where R's comparisons give `NA`, so a condition that `NA` meets says so itself. And
//! C reads `NA` from an empty vector, where R fails.

use crate::condition::Cube;
use crate::{Algebra, Cond, Op, Range, Term, Type};

fn may_be_na(algebra: &Algebra, atom: Term) -> bool {
    matches!(algebra.terms.op(atom), Some(Op::IntegerAt | Op::LogicalAt))
}

pub(super) fn is_read(algebra: &Algebra, atom: Term) -> bool {
    algebra.terms.op(atom).is_some_and(is_indexed)
}

fn is_indexed(op: Op) -> bool {
    matches!(op, Op::IntegerAt | Op::LogicalAt | Op::DoubleAt | Op::Element)
}

pub(super) fn may_be_na_under(algebra: &mut Algebra, atom: Term, given: Cond) -> bool {
    may_be_na(algebra, atom) && !algebra.proves(given, atom, Range::at_least(Algebra::NA + 1))
}

/// A condition to be printed.
pub(super) struct Wanted {
    pub cond: Cond,
    pub care: Cond,
    /// The condition as the code tests it.
    pub source: Cond,
    pub hazards: Vec<Hazard>,
}

impl Wanted {
    pub fn plain(cond: Cond, care: Cond, source: Cond) -> Wanted {
        Wanted { cond, care, source, hazards: Vec::new() }
    }
}

/// A read of a first element that fails in R, in calls where the condition has to be true.
pub(super) struct Hazard {
    read: Term,
    pub unreadable: Cond,
    occurs: Cond,
}

impl Hazard {
    /// Whether R, going from left to right, may come to the read. A test that reads may give `NA`, which stops nothing.
    pub fn is_met(&self, algebra: &mut Algebra, cubes: &[Cube]) -> bool {
        let mut open = self.occurs;
        for cube in cubes {
            let (mut reached, mut is_sure) = (open, true);
            for literal in cube {
                if algebra.terms.mentions(literal.term, |atom| atom == self.read) && reached != Cond::FALSE {
                    return true;
                }
                match algebra.terms.mentions(literal.term, |atom| is_read(algebra, atom)) {
                    true => is_sure = false,
                    false => reached = algebra.conds.and(reached, literal.holds),
                }
            }
            open = if is_sure { algebra.conds.without(open, reached) } else { open };
        }
        false
    }
}

/// Adds the calls in which a number is `NA` and R's reading of `cond` would differ from C's.
pub(super) fn allowing_na(algebra: &mut Algebra, cond: Cond, mut care: Cond, source: Cond) -> Wanted {
    let mut hazards = Vec::new();
    let (occurs, mut cond) = (algebra.conds.and(cond, care), algebra.conds.restrict(cond, care));
    let tested = algebra.conds.terms(cond);
    let mut atoms = algebra.terms.atoms(&tested);
    atoms.retain(|&atom| may_be_na(algebra, atom) || algebra.terms.op(atom) == Some(Op::DoubleAt));
    atoms.sort_unstable();
    atoms.dedup();
    // With several, one's tests would come after reads of another, so each is allowed for in full.
    let are_several = atoms
        .iter()
        .filter(|&&atom| algebra.terms.op(atom) == Some(Op::IntegerAt) && may_be_na_under(algebra, atom, occurs))
        .count()
        > 1;
    for atom in atoms {
        let is_na = if may_be_na(algebra, atom) { algebra.is(atom, Algebra::NA) } else { Cond::FALSE };
        let given_na = given_missing(algebra, cond, atom);
        // `asInteger` and its kin also give `NA` where `x[[1]]` fails, or is something else.
        let mut unreadable = Cond::FALSE;
        if algebra.terms.constant(algebra.terms.child(atom, 1)) == Some(0) {
            let object = algebra.terms.child(atom, 0);
            let (length, atomic) = (algebra.terms.apply(Op::Length, &[object]), algebra.has_type(object, Type::ATOMIC));
            let empty = algebra.is(length, 0);
            let readable = algebra.conds.without(atomic, empty);
            unreadable = algebra.conds.not(readable);
        }
        let is_possible = if is_na == Cond::FALSE {
            given_missing(algebra, occurs, atom) != Cond::FALSE
        } else {
            algebra.conds.intersects(occurs, is_na)
        };
        if is_possible {
            let missing = algebra.conds.or(is_na, unreadable);
            let extra = if are_several { missing } else { algebra.conds.and(missing, given_na) };
            cond = algebra.conds.or(cond, extra);
            // R's comparisons then differ from C's, so what `care` says of those is no help.
            let occurs_so = given_missing(algebra, occurs, atom);
            let uncovered = algebra.conds.and(missing, occurs_so);
            care = algebra.conds.or(care, uncovered);
            hazards.push(Hazard { read: atom, unreadable, occurs: algebra.conds.and(unreadable, occurs_so) });
        }
    }
    Wanted { cond, care, source, hazards }
}

/// What is left of `cond` where a number is `NA` or NaN.
fn given_missing(algebra: &mut Algebra, cond: Cond, atom: Term) -> Cond {
    if may_be_na(algebra, atom) {
        let na = algebra.terms.int(Algebra::NA);
        let (cond, terms) = (algebra.substitute(cond, &|other| (other == atom).then_some(na)), &algebra.terms);
        // R can't read with `NA` as the index.
        let is_outside =
            |read: Term| terms.op(read).is_some_and(is_indexed) && terms.range(terms.child(read, 1)).high < 0;
        return algebra.conds.without_terms(cond, |term| terms.mentions(term, is_outside));
    }
    let [zero, one] = [0, 1].map(|value| algebra.terms.int(value));
    let mut facts = algebra.conds.terms(cond);
    facts.retain(|&fact| algebra.terms.mentions(fact, |other| other == atom));
    let outcome = |&fact: &Term| match algebra.terms.op(fact) {
        Some(Op::IsNaN) => Some((fact, one)),
        Some(Op::RealLess | Op::RealEqual) => Some((fact, zero)),
        _ => None,
    };
    let outcomes: Vec<(Term, Term)> = facts.iter().filter_map(outcome).collect();
    algebra.substitute(cond, &|fact| outcomes.iter().find(|entry| entry.0 == fact).map(|entry| entry.1))
}

/// Whether R, going from left to right, reads no element that the code reads only after a test of the length.
pub(super) fn stays_in_bounds(algebra: &mut Algebra, cubes: &[Cube], care: Cond, source: Cond) -> bool {
    let (tested, mut open) = (algebra.conds.terms(source), care);
    for cube in cubes {
        let mut reached = open;
        for literal in cube {
            let mut reads = algebra.terms.atoms(&[literal.term]);
            reads.retain(|&atom| is_read(algebra, atom));
            for read in reads {
                let [object, index] = [0, 1].map(|child| algebra.terms.child(read, child));
                let length = algebra.terms.apply(Op::Length, &[object]);
                let is_read = may_be_na(algebra, read) && !may_be_na_under(algebra, read, reached);
                if tested.contains(&length) && algebra.terms.constant(index).is_some() && !is_read {
                    let is_inside = algebra.differ_by(length, index, Range::at_least(1));
                    if !algebra.conds.implies(reached, is_inside) {
                        return false;
                    }
                }
            }
            reached = algebra.conds.and(reached, literal.holds);
        }
        open = algebra.conds.without(open, reached);
    }
    true
}
