use super::Answer::{No, Unsure, Yes};
use super::*;
use crate::condition::laws::formulas;
use crate::term::laws::{Point, config, expressions};
use crate::{Algebra, Cond, Polynomial, RCode, Range, TypeCodes};
use proptest::prelude::*;

fn term(code: &str) -> RCode {
    RCode::parse(&code.replace('N', "as.integer(n[[1]])").replace("rows", "NROW"))
}

#[test]
fn tells_what_follows_from_what() {
    for (premises, goal, answer) in [
        (&["length(x) > 2"][..], "length(x) >= 3", Yes),
        (&["length(x) >= 2"], "length(x) >= 3", No),
        (&[], "length(x) >= 0", Yes),
        (&["length(x) != 0"], "length(x) >= 1", Yes),
        (&["N >= 0"], "!is.na(N)", Yes),
        (&["is.na(N) || N >= 0"], "N >= 0", No),
        (&["N <= 0 || length(x) >= 2 * N"], "N <= 0 || length(x) >= N", Yes),
        (&["N <= 0 || length(x) >= N"], "N <= 0 || length(x) >= 2 * N", No),
        (&["length(x) == length(y)", "length(y) >= 2"], "length(x) > 1", Yes),
        (&["typeof(x) == \"double\""], "typeof(x) %in% c(\"integer\", \"double\")", Yes),
        (&["typeof(x) %in% c(\"integer\", \"double\")"], "typeof(x) == \"double\"", No),
        (&["typeof(x) == \"list\""], "!is.null(x)", Yes),
        (&["N %in% c(1, 2)"], "N > 0 && N <= 2", Yes),
        (&["length(x) >= length(a) * length(b)"], "length(b) * length(a) <= length(x)", Yes),
        (&["isTRUE(as.double(p[[1]]) > 0)"], "isTRUE(as.double(p[[1]]) >= 1)", Unsure),
        (&["rows(x) >= 2"], "length(x) >= 2", Unsure),
        (&["length(x) >= 4"], "length(x) %/% 2 >= 1", Unsure),
    ] {
        let parsed: Vec<RCode> = premises.iter().map(|code| term(code)).collect();
        assert_eq!(implies(&parsed, &term(goal)), answer, "{premises:?} => {goal}");
    }
}

#[test]
fn compares_sizes() {
    let equal = |premises: &[RCode], a, b| are_equal(premises, &term(a), &term(b));
    assert_eq!(equal(&[], "2 * (length(x) + 1)", "2 + length(x) * 2"), Yes);
    assert_eq!(equal(&[], "max(N, length(x))", "max(length(x), N)"), Yes);
    assert_eq!(equal(&[term("length(x) == length(y)")], "length(x)", "length(y)"), Yes);
    assert_eq!(equal(&[], "length(x)", "length(y)"), No);
    assert_eq!(equal(&[], "length(x) %/% 2", "length(x) %/% 2 + 1"), No);
    assert_eq!(equal(&[], "length(x)", "rows(x)"), Unsure);
}

/// As R has it, with `None` for `NA`. The values are those of `length(x)`, `length(y)` and `N`.
fn evaluate(term: &RCode, values: [Option<i128>; 3]) -> Option<i128> {
    let (word, operands) = term.as_call().map_or(("", &[][..]), |(word, operands)| (word.spelling(), operands));
    let value = |position: usize| evaluate(&operands[position], values);
    let either = |decisive| [value(0), value(1)].contains(&Some(decisive)).then_some(decisive);
    Some(match (term, word) {
        (RCode::Whole(number), _) => (*number).into(),
        (_, "length") => values[usize::from(term.names().eq(["y"]))]?,
        (_, "as.integer") => values[2]?,
        (_, "is.na") => value(0).is_none().into(),
        (_, "isTRUE") => (value(0) == Some(1)).into(),
        (_, "(") => value(0)?,
        (_, "!") => 1 - value(0)?,
        (_, "&&") => either(0).or(value(0).and(value(1)))?,
        (_, "||") => either(1).or(value(0).and(value(1)))?,
        (_, "+") => value(0)? + value(1)?,
        (_, "*") => value(0)? * value(1)?,
        (_, "<") => (value(0)? < value(1)?).into(),
        (_, ">=") => (value(0)? >= value(1)?).into(),
        (_, "==") => (value(0)? == value(1)?).into(),
        _ => (value(0)? != value(1)?).into(),
    })
}

#[test]
fn no_arguments_break_what_is_proved() {
    let mut state = 1_u64;
    let mut pick = |choices: &[&str]| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(state >> 33) as usize % choices.len()].to_owned()
    };
    let sizes = ["length(x)", "length(y)", "N", "2 * N", "length(x) + 1", "N * length(y)", "0", "1", "2"];
    let mut condition = || {
        let [a, b] = [(); 2].map(|()| {
            let test = format!("{} {} {}", pick(&sizes), pick(&["<", ">=", "==", "!="]), pick(&sizes));
            pick(&[&test, &test, &format!("!({test})"), &format!("!isTRUE({test})"), "is.na(N)"])
        });
        term(&format!("{a} {} {b}", pick(&["&&", "||"])))
    };
    let mut proved = 0;
    for _ in 0..500 {
        let (premise, goal) = (condition(), condition());
        if implies(std::slice::from_ref(&premise), &goal) != Yes {
            continue;
        }
        proved += 1;
        for case in 0..200 {
            let values = [Some(case % 5), Some(case / 5 % 5), Some(case / 25 - 3).filter(|&n| n < 4)];
            let holds = |term| evaluate(term, values) == Some(1);
            assert!(!holds(&premise) || holds(&goal), "{premise} => {goal} at {values:?}");
        }
    }
    assert!(proved > 50, "{proved}");
}

#[test]
fn chains_two_bounds_and_no_more() {
    let mut algebra = Algebra::new(TypeCodes::sequential());
    let [i, n, m] = [(); 3].map(|()| algebra.terms.symbol(Range::INT));
    let (below, within) = (algebra.less(i, n), algebra.differ_by(m, n, Range::at_least(0)));
    let (both, either, gap) =
        (algebra.conds.and(below, within), algebra.conds.or(below, within), algebra.terms.sub(m, i));
    assert!(algebra.range_under(gap, both).low < 0);
    assert!(algebra.proves(both, gap, Range::at_least(1)));
    assert!(!algebra.proves(both, gap, Range::at_least(2)) && !algebra.proves(either, gap, Range::at_least(1)));
}

#[test]
fn finds_the_greatest_value_through_a_chain() {
    let gap = |a, b, by| Polynomial::product(&[a]).minus(&Polynomial::product(&[b]))?.plus(&Polynomial::constant(by));
    let facts = Vec::from_iter([gap('n', 'i', -1), gap('m', 'n', 0)].into_iter().flatten());
    let range = |atom| Range::new(0, if atom == 'm' { 5 } else { i64::MAX });
    assert_eq!(greatest(Polynomial::product(&['i']), facts.clone(), range), 4);
    assert_eq!(greatest(gap('i', 'm', 0).unwrap(), facts.clone(), range), -1);
    assert_eq!(greatest(Polynomial::product(&['k']), facts, range), i64::MAX);
}

#[test]
fn no_numbers_meet_what_is_refuted_and_each_example_meets_its_goal() {
    use crate::term::laws::Expression;
    let terms = expressions((-3..5i64).boxed(), true);
    let sum =
        (terms.clone(), 0..4u32).prop_map(|(a, b)| Expression::Apply(crate::Op::Add, vec![a, Expression::Input(b)]));
    let [refuted, found] = [0, 0].map(std::cell::Cell::new);
    proptest!(config(1500), |(parts in prop::collection::vec(formulas(sum.boxed(), 1), 3))| {
        let mut algebra = Algebra::new(TypeCodes::sequential());
        let conds: Vec<Cond> = parts.iter().map(|part| part.cond(&mut algebra)).collect();
        let cond = conds.into_iter().fold(Cond::TRUE, |all, part| algebra.conds.and(all, part));
        let truths = |point: Point| parts.iter().map(move |part| part.truth(point, Range::INT));
        if cond != Cond::FALSE && algebra.refutes(cond) {
            refuted.set(refuted.get() + 1);
            for point in (0..2025).map(|case| [case % 5, case / 5 % 5, case / 25 % 9 - 4, case / 225 - 4]) {
                prop_assert!(!truths(point).all(|truth| truth == Some(true)), "at {point:?}");
            }
        }
        let sought = [0, 1, 2, 3].map(|input| {
            let atom = Expression::Input(input).term(&mut algebra.terms);
            Sought { atom, range: Range::new(0, 99), preferred: vec![1, 0], goes_on: None }
        });
        if let Some(example) = Example::find(&mut algebra, cond, &sought, &mut 100) {
            found.set(found.get() + 1);
            prop_assert!(truths([0, 1, 2, 3].map(|at| example.0[at].1)).all(|truth| truth != Some(false)));
        }
    });
    assert!(refuted.get() > 50 && found.get() > 50, "{refuted:?} {found:?}");
}
