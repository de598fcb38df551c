use crate::{Algebra, Cond, Range, Term, TypeCodes};

const VALUES: std::ops::RangeInclusive<i64> = -2..=2;

fn setup() -> (Algebra, [Term; 3]) {
    let mut algebra = Algebra::new(TypeCodes::sequential());
    let variables = [0; 3].map(|_| algebra.terms.symbol(Range::new(-2, 2)));
    (algebra, variables)
}

fn points(algebra: &mut Algebra, variables: [Term; 3]) -> Vec<Cond> {
    variables.iter().fold(vec![Cond::TRUE], |points, &variable| {
        let pairs = points.into_iter().flat_map(|point| VALUES.map(move |value| (point, value)));
        let extend = |(point, value)| {
            let this = algebra.is(variable, value);
            algebra.conds.and(point, this)
        };
        pairs.map(extend).collect()
    })
}

/// A pseudo-random condition, with its truth at each of `points`.
fn random(algebra: &mut Algebra, variables: [Term; 3], seed: &mut u64, depth: u32) -> (Cond, Vec<bool>) {
    let mut draw = |bound: u64| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((*seed >> 33) % bound) as i64
    };
    if depth == 0 {
        let (which, scale, offset, low) = (draw(3) as u32, draw(7) - 3, draw(5) - 2, draw(9) - 6);
        let range = Range::new(low, low + draw(6));
        let scaled = algebra.terms.scale(variables[which as usize], scale);
        let term = algebra.terms.shift(scaled, offset);
        let truth = (0..125).map(|point: i64| range.contains(scale * (point / 5i64.pow(2 - which) % 5 - 2) + offset));
        return (algebra.within(term, range), truth.collect());
    }
    let operation = draw(3);
    let (a, left) = random(algebra, variables, seed, depth - 1);
    let (b, right) = random(algebra, variables, seed, depth - 1);
    let truth = left.iter().zip(right).map(|(&a, b)| [a && b, a || b, a && !b][operation as usize]).collect();
    ([algebra.conds.and(a, b), algebra.conds.or(a, b), algebra.conds.without(a, b)][operation as usize], truth)
}

#[test]
fn diagrams_agree_with_evaluation() {
    let (mut algebra, variables) = setup();
    let points = points(&mut algebra, variables);
    for mut seed in 0..200 {
        let (cond, truth) = random(&mut algebra, variables, &mut seed, 3);
        let found: Vec<bool> = points.iter().map(|&point| algebra.conds.intersects(cond, point)).collect();
        assert_eq!(found, truth);
    }
}

#[test]
fn restricting_and_covering_keep_the_meaning_where_it_matters() {
    let (mut algebra, variables) = setup();
    for mut seed in 0..300 {
        let (cond, _) = random(&mut algebra, variables, &mut seed, 3);
        let (care, _) = random(&mut algebra, variables, &mut seed, 2);
        let conds = &mut algebra.conds;
        let expected = conds.and(cond, care);
        let restricted = conds.restrict(cond, care);
        assert_eq!(conds.and(restricted, care), expected);
        let covered = conds.cover(cond, care, 100).unwrap().iter().fold(Cond::FALSE, |so_far, cube| {
            let cube = conds.conjunction(cube);
            conds.or(so_far, cube)
        });
        assert_eq!(conds.and(covered, care), expected);
    }
}

#[test]
fn projections_only_weaken() {
    let (mut algebra, variables) = setup();
    for mut seed in 0..200 {
        let (cond, _) = random(&mut algebra, variables, &mut seed, 3);
        let conds = &mut algebra.conds;
        let older = conds.without_symbols_after(cond, 1);
        assert_eq!(older, conds.about(cond, variables[0]));
        let separated = conds.separated(cond);
        assert!(conds.implies(cond, older) && conds.implies(cond, separated));
    }
}

#[test]
fn a_comparison_and_its_mirror_are_one_condition() {
    let (mut algebra, [a, b, _]) = setup();
    let (less, greater, equal) = (algebra.less(a, b), algebra.less(b, a), algebra.equal(b, a));
    let unequal = algebra.conds.or(less, greater);
    assert_eq!(algebra.conds.not(unequal), equal);
}
