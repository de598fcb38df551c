use super::*;

fn lengths() -> (Terms, Term, Term) {
    let mut terms = Terms::with_type_range(Range::new(0, 25));
    let [a, b] = [0, 1].map(|index| {
        let param = terms.apply(Op::Param(index), &[]);
        terms.apply(Op::Length, &[param])
    });
    (terms, a, b)
}

#[test]
fn terms_that_cancel_are_one_class() {
    let (mut terms, n, _) = lengths();
    let less = terms.shift(n, -1);
    assert_eq!(terms.shift(less, 1), n);
    assert_eq!(terms.sub(n, n), terms.int(0));
}

#[test]
fn products_are_compared_expanded() {
    let (mut terms, a, b) = lengths();
    let (sum, gap) = (terms.add(a, b), terms.sub(a, b));
    let (a_squared, b_squared) = (terms.mul(a, a), terms.mul(b, b));
    assert_eq!(terms.mul(sum, gap), terms.sub(a_squared, b_squared));
}

#[test]
fn exact_division_cancels_and_inexact_division_stays() {
    let (mut terms, a, b) = lengths();
    let product = terms.mul(a, b);
    assert_eq!(terms.apply(Op::Quot, &[product, b]), a);
    let two = terms.int(2);
    let half = terms.apply(Op::Quot, &[a, two]);
    assert_ne!(terms.mul(half, two), a);
}

#[test]
fn max_ignores_order_repeats_and_losers() {
    let (mut terms, a, b) = lengths();
    let larger = terms.apply(Op::Max, &[a, b]);
    assert_eq!(terms.apply(Op::Max, &[b, larger]), larger);
    let zero = terms.int(0);
    assert_eq!(terms.apply(Op::Max, &[zero, a]), a);
}

#[test]
fn rewrites_reach_what_the_normal_form_cannot() {
    let (mut terms, a, b) = lengths();
    let (smaller, larger) = (terms.apply(Op::Min, &[a, b]), terms.apply(Op::Max, &[a, b]));
    let both = terms.add(smaller, larger);
    assert_eq!(terms.simplified(both), terms.add(a, b));
    let absorbed = terms.apply(Op::Max, &[a, smaller]);
    assert_eq!(absorbed, a);
    let [two, three, six] = [2, 3, 6].map(|value| terms.int(value));
    let half = terms.apply(Op::Quot, &[a, two]);
    let sixth = terms.apply(Op::Quot, &[half, three]);
    assert_eq!(sixth, terms.apply(Op::Quot, &[a, six]));
}

#[test]
fn a_narrowing_cast_stays_until_its_range_is_proved() {
    let (mut terms, n, _) = lengths();
    assert_ne!(terms.apply(Op::Narrow, &[n]), n);
    let ten = terms.int(10);
    let capped = terms.apply(Op::Min, &[n, ten]);
    assert_eq!(terms.apply(Op::Narrow, &[capped]), capped);
}
