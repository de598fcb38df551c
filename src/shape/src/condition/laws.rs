//! Conditions against truth tables.

use crate::term::laws::{Expression, Point, config, evaluate, expressions};
use crate::{Algebra, Cond, Op, Range, TypeCodes};
use proptest::prelude::*;

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Within(Expression, Range),
    And(Box<[Formula; 2]>),
    Or(Box<[Formula; 2]>),
    Not(Box<Formula>),
}

impl Formula {
    /// `None` where a term in it is undefined.
    pub fn truth(&self, point: Point, limit: Range) -> Option<bool> {
        Some(match self {
            Formula::Within(term, range) => range.contains(term.value_within(point, limit)?),
            Formula::And(parts) => parts[0].truth(point, limit)? & parts[1].truth(point, limit)?,
            Formula::Or(parts) => parts[0].truth(point, limit)? | parts[1].truth(point, limit)?,
            Formula::Not(inner) => !inner.truth(point, limit)?,
        })
    }

    pub fn cond(&self, algebra: &mut Algebra) -> Cond {
        match self {
            Formula::Within(term, range) => {
                let term = term.term(&mut algebra.terms);
                algebra.within(term, *range)
            }
            Formula::And(parts) | Formula::Or(parts) => {
                let [a, b] = parts.each_ref().map(|part| part.cond(algebra));
                if matches!(self, Formula::And(_)) { algebra.conds.and(a, b) } else { algebra.conds.or(a, b) }
            }
            Formula::Not(inner) => {
                let inner = inner.cond(algebra);
                algebra.conds.not(inner)
            }
        }
    }
}

pub(crate) fn formulas(terms: BoxedStrategy<Expression>, depth: u32) -> BoxedStrategy<Formula> {
    let range = prop_oneof![
        (-4..5i64).prop_map(Range::at_least),
        (-4..5i64).prop_map(Range::at_most),
        (-4..5i64, 0..3i64).prop_map(|(low, width)| Range::new(low, low + width)),
    ];
    let branches = |inner: BoxedStrategy<Formula>| {
        prop_oneof![
            [inner.clone(), inner.clone()].prop_map(|parts| Formula::And(parts.into())),
            [inner.clone(), inner.clone()].prop_map(|parts| Formula::Or(parts.into())),
            inner.prop_map(|inner| Formula::Not(inner.into())),
        ]
    };
    (terms, range).prop_map(|(term, range)| Formula::Within(term, range)).prop_recursive(depth, 12, 2, branches).boxed()
}

/// A multiple of one input, shifted.
fn linear() -> BoxedStrategy<Expression> {
    let line = |(input, scale, offset)| {
        let scaled = Expression::Apply(Op::Mul, vec![Expression::int(scale), Expression::Input(input)]);
        Expression::Apply(Op::Add, vec![scaled, Expression::int(offset)])
    };
    (1..4u32, -3..4i64, -2..3i64).prop_map(line).boxed()
}

fn any_formula() -> BoxedStrategy<Formula> {
    formulas(prop_oneof![2 => linear(), 1 => expressions((-3..5i64).boxed(), true)].boxed(), 3)
}

/// Every point with the first input at 1, and the others in `values` as far as they can be.
fn grid(values: std::ops::RangeInclusive<i64>) -> Vec<Point> {
    let pairs: Vec<_> = values.clone().flat_map(|a| values.clone().map(move |b| (a, b))).collect();
    (0..=*values.end()).flat_map(|length| pairs.iter().map(move |&(a, b)| [1, length, a, b])).collect()
}

/// Follows a diagram down.
fn holds(algebra: &Algebra, mut cond: Cond, point: Point) -> Option<bool> {
    while let Some((term, edges)) = algebra.conds.first_test(cond) {
        let value = evaluate(&algebra.terms, term, point)?;
        cond = edges.iter().find(|edge| value <= edge.0.into())?.1;
    }
    Some(cond == Cond::TRUE)
}

fn algebra() -> Algebra {
    Algebra::new(TypeCodes::sequential())
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn a_diagram_has_its_formula_s_truth_table(formula in any_formula(), tested in expressions((-3..5i64).boxed(), true)) {
        let mut algebra = algebra();
        let (cond, term) = (formula.cond(&mut algebra), tested.term(&mut algebra.terms));
        let range = algebra.range_under(term, cond);
        for point in grid(-3..=3) {
            let Some(expected) = formula.truth(point, Range::ALL) else { continue };
            prop_assert_eq!(holds(&algebra, cond, point), Some(expected), "at {:?}", point);
            prop_assert!(!expected || tested.value(point).is_none_or(|value| range.contains(value)), "at {point:?}");
        }
    }

    /// The grid reaches past every end of an interval, so it decides all there is to these formulas.
    #[test]
    fn on_separate_inputs_the_reasoning_is_exact(a in formulas(linear(), 2), b in formulas(linear(), 2)) {
        let mut algebra = algebra();
        let [first, second] = [&a, &b].map(|formula| formula.cond(&mut algebra));
        let table: Vec<_> = grid(-9..=9).into_iter().map(|point| [&a, &b].map(|side| side.truth(point, Range::ALL) == Some(true))).collect();
        prop_assert_eq!(algebra.conds.intersects(first, second), table.contains(&[true, true]));
        prop_assert_eq!(algebra.conds.implies(first, second), !table.contains(&[true, false]));
        prop_assert_eq!(first == second, table.iter().all(|row| row[0] == row[1]));
    }

    #[test]
    fn restricting_and_covering_keep_the_meaning_where_it_matters(formula in any_formula(), care in any_formula()) {
        let mut algebra = algebra();
        let (cond, care) = (formula.cond(&mut algebra), care.cond(&mut algebra));
        let conds = &mut algebra.conds;
        let (expected, restricted) = (conds.and(cond, care), conds.restrict(cond, care));
        prop_assert_eq!(conds.and(restricted, care), expected);
        let covered = conds.cover(cond, care, 1000).unwrap().iter().fold(Cond::FALSE, |so_far, cube| {
            let cube = conds.conjunction(cube);
            conds.or(so_far, cube)
        });
        prop_assert_eq!(conds.and(covered, care), expected);
    }

    #[test]
    fn projections_only_weaken(formula in any_formula(), other in any_formula()) {
        let mut algebra = algebra();
        let (cond, other, choice) = (formula.cond(&mut algebra), other.cond(&mut algebra), algebra.choice());
        let conds = &mut algebra.conds;
        let (chosen, passed_over) = (conds.and(cond, choice), conds.without(other, choice));
        let either = conds.or(chosen, passed_over);
        prop_assert_eq!(conds.without_symbols_after(either, 0), conds.or(cond, other));
        let separated = conds.separated(cond);
        prop_assert!(conds.implies(cond, separated));
        for term in conds.terms(cond) {
            let alone = conds.about(cond, term);
            prop_assert_eq!(alone, conds.without_terms(cond, |other| other != term));
            prop_assert!(conds.implies(separated, alone));
        }
    }
}

#[test]
fn a_comparison_and_its_mirror_are_one_condition() {
    let mut algebra = algebra();
    let [a, b] = [2, 3].map(|input| Expression::Input(input).term(&mut algebra.terms));
    let (less, greater, equal) = (algebra.less(a, b), algebra.less(b, a), algebra.equal(b, a));
    let unequal = algebra.conds.or(less, greater);
    assert_eq!(algebra.conds.not(unequal), equal);
}

#[test]
fn past_the_work_allowed_operations_overflow_and_leave_no_trace() {
    let mut algebra = algebra();
    let [oldest, newer @ ..] = [(); 20].map(|()| algebra.choice());
    let conds = &mut algebra.conds;
    let all = newer.into_iter().fold(Cond::TRUE, |all, choice| conds.and(all, choice));
    conds.allow_work(Some(10));
    conds.and(all, oldest);
    assert!(conds.take_overflow());
    conds.allow_work(None);
    let both = conds.and(all, oldest);
    assert!(conds.terms(both).len() == 20 && !conds.take_overflow());
}
