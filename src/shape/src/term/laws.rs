//! Terms against plain arithmetic: the normal form, the ranges and each rewrite.

use super::rewrite::RULES;
use super::*;
use crate::{Algebra, TypeCodes};
use egg::{ENodeOrVar, Runner};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, unless `PROPTEST_RNG_SEED` asks for others.
pub(crate) fn config(cases: u32) -> Config {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    if matches!(config.rng_seed, RngSeed::Random) { Config { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}

/// The lengths of two arguments, then the first integers of two more.
pub(crate) type Point = [i64; 4];

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Input(u32),
    Apply(Op, Vec<Expression>),
}

/// `None` where C's result is undefined.
fn compute(op: Op, operands: &[i128]) -> Option<i128> {
    match (op, operands) {
        (Op::Int(value), _) => Some(value.into()),
        (Op::Add, &[a, b]) => a.checked_add(b),
        (Op::Mul, &[a, b]) => a.checked_mul(b),
        (Op::Quot, &[a, b]) => a.checked_div(b),
        (Op::Rem, &[a, b]) => a.checked_rem(b),
        (Op::FloorQuot, &[a, b]) => a.checked_div_euclid(b),
        (Op::Modulo, &[a, b]) => a.checked_rem_euclid(b),
        (Op::Min, &[a, b]) => Some(a.min(b)),
        (Op::Max, &[a, b]) => Some(a.max(b)),
        (Op::Abs, &[a]) => a.checked_abs(),
        (Op::Narrow, &[a]) => Some((a as i32).into()),
        _ => panic!("{op:?} isn't generated"),
    }
}

impl Expression {
    pub fn int(value: i64) -> Expression {
        Expression::Apply(Op::Int(value), Vec::new())
    }

    /// `None` if a step divides by zero or leaves `limit`.
    pub fn value_within(&self, point: Point, limit: Range) -> Option<i64> {
        let value = match self {
            Expression::Input(index) => point[*index as usize],
            Expression::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| operand.value_within(point, limit).map(i128::from));
                compute(*op, &operands.collect::<Option<Vec<_>>>()?)?.try_into().ok()?
            }
        };
        limit.contains(value).then_some(value)
    }

    pub fn value(&self, point: Point) -> Option<i64> {
        self.value_within(point, Range::ALL)
    }

    pub fn term(&self, terms: &mut Terms) -> Term {
        match self {
            Expression::Input(index) => {
                let (param, first) = (terms.apply(Op::Param(*index), &[]), terms.int(0));
                if *index < 2 { terms.apply(Op::Length, &[param]) } else { terms.apply(Op::IntegerAt, &[param, first]) }
            }
            Expression::Apply(op, operands) => {
                let operands: Vec<Term> = operands.iter().map(|operand| operand.term(terms)).collect();
                terms.apply(*op, &operands)
            }
        }
    }
}

/// The value of a term's normal form.
pub(crate) fn evaluate(terms: &Terms, term: Term, point: Point) -> Option<i128> {
    let atom = |atom: Term| match terms.op(atom)? {
        Op::Length | Op::IntegerAt => {
            let Some(Op::Param(index)) = terms.op(terms.child(atom, 0)) else { panic!("an input is no parameter") };
            Some(point[index as usize].into())
        }
        op => {
            let operands = terms.children(atom).into_iter().map(|child| evaluate(terms, child, point));
            compute(op, &operands.collect::<Option<Vec<_>>>()?)
        }
    };
    terms.monomials(term).into_iter().try_fold(0i128, |sum, (atoms, coefficient)| {
        let product =
            atoms.into_iter().try_fold(coefficient.into(), |so_far: i128, next| so_far.checked_mul(atom(next)?));
        sum.checked_add(product?)
    })
}

pub(crate) fn expressions(constants: BoxedStrategy<i64>, with_narrowing: bool) -> BoxedStrategy<Expression> {
    use Op::*;
    let leaf = prop_oneof![3 => (0..4u32).prop_map(Expression::Input), 2 => constants.prop_map(Expression::int)];
    let unary = if with_narrowing { vec![Abs, Narrow] } else { vec![Abs] };
    let branches = move |inner: BoxedStrategy<Expression>| {
        prop_oneof![
            8 => (select(vec![Add, Add, Add, Mul, Mul, Quot, Rem, Min, Max]), inner.clone(), inner.clone())
                .prop_map(|(op, a, b)| Expression::Apply(op, vec![a, b])),
            1 => (select(vec![FloorQuot, Modulo]), inner.clone(), 1..9i64)
                .prop_map(|(op, a, by)| Expression::Apply(op, vec![a, Expression::int(by)])),
            1 => (select(unary.clone()), inner).prop_map(|(op, a)| Expression::Apply(op, vec![a])),
        ]
    };
    leaf.prop_recursive(4, 16, 2, branches).boxed()
}

fn any_expression() -> BoxedStrategy<Expression> {
    let large = vec![i32::MIN.into(), i32::MAX.into(), 1 << 32, 1 << 62, -(1 << 62), i64::MAX - 1, i64::MIN + 1];
    expressions(prop_oneof![6 => -3..5i64, 1 => select(large)].boxed(), true)
}

fn points() -> impl Strategy<Value = Vec<Point>> {
    let length = || prop_oneof![5 => 0..6i64, 1 => select(vec![i32::MAX.into(), Range::LENGTH.high])];
    let integer = || prop_oneof![5 => -5..6i64, 1 => select(vec![Range::INT.low, Range::INT.high])];
    prop::collection::vec((length(), length(), integer(), integer()).prop_map(Point::from), 12)
}

fn terms() -> Terms {
    Algebra::new(TypeCodes::sequential()).terms
}

/// Runs one rule on its own left side, with these terms for its variables. Gives whether it found another form.
fn check_rule(index: usize, operands: &[Expression], points: &[Point]) -> Result<bool, TestCaseError> {
    RULES.with(|rules| {
        let (rule, mut terms, mut built) = (&rules[index], terms(), Vec::<(Term, Expression)>::new());
        for part in rule.searcher.get_pattern_ast().expect("a rule has a pattern").as_ref() {
            let next = match part {
                ENodeOrVar::Var(name) => {
                    let operand = &operands[usize::from(name.to_string().as_bytes()[1] - b'a')];
                    (operand.term(&mut terms), operand.clone())
                }
                // `apply` would fold the pattern away.
                ENodeOrVar::ENode(node) => {
                    let (children, operands): (Vec<_>, Vec<_>) =
                        node.children.iter().map(|&child| built[usize::from(child)].clone()).unzip();
                    (terms.node(node.op, &children), Expression::Apply(node.op, operands))
                }
            };
            built.push(next);
        }
        let (root, left) = built.pop().expect("a pattern isn't empty");
        let before = terms.clone();
        let runner: Runner<Node, Normalizer> = Runner::new(terms.graph.analysis.clone());
        let runner = runner.with_egraph(terms.graph).with_iter_limit(1).run([rule]);
        let (graph, applied) = (&runner.egraph, runner.iterations.iter().any(|round| !round.applied.is_empty()));
        // Each node that the rule has put in the root's class must have the left side's value.
        let old = |id: Id| before.graph.classes().find(|class| graph.find(class.id) == id).map(|class| Term(class.id));
        fn node_value(graph: &Graph, node: &Node, of_old: &dyn Fn(Id) -> Option<Option<i128>>) -> Option<i128> {
            let operand = |&id: &Id| of_old(id).unwrap_or_else(|| node_value(graph, &graph[id].nodes[0], of_old));
            compute(node.op, &node.children.iter().map(operand).collect::<Option<Vec<_>>>()?)
        }
        for &point in points {
            let Some(expected) = left.value(point).map(i128::from) else { continue };
            let of_old = |id: Id| old(id).map(|term| evaluate(&before, term, point));
            let merged = before.graph.classes().filter(|class| graph.find(class.id) == graph.find(root.0));
            let olds = merged.map(|class| evaluate(&before, Term(class.id), point));
            let nodes = graph[root.0].nodes.iter().filter(|node| !matches!(node.op, Op::Length | Op::IntegerAt));
            for found in olds.chain(nodes.map(|node| node_value(graph, node, &of_old))).flatten() {
                prop_assert_eq!(found, expected, "{} at {:?}", rule.name, point);
            }
        }
        Ok(applied)
    })
}

#[test]
fn each_rewrite_keeps_the_value() {
    let operand =
        || prop_oneof![(-2..4i64).prop_map(Expression::int), (0..4u32).prop_map(Expression::Input), any_expression()];
    for index in 0..RULES.with(Vec::len) {
        let uses = std::cell::Cell::new(0);
        proptest!(config(300), |(operands in [operand(), operand(), operand()], points in points())| {
            uses.set(uses.get() + u32::from(check_rule(index, &operands, &points)?));
        });
        assert!(uses.get() >= 5, "{} was hardly tried", RULES.with(|rules| rules[index].name));
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn the_normal_form_keeps_the_value_and_the_range_holds_it(expression in any_expression(), points in points()) {
        let mut terms = terms();
        let term = expression.term(&mut terms);
        let simplified = terms.simplified(term);
        for point in points {
            let Some(expected) = expression.value(point) else { continue };
            for term in [term, simplified] {
                prop_assert!(evaluate(&terms, term, point).is_none_or(|found| found == expected.into()), "at {point:?}");
                prop_assert!(terms.range(term).contains(expected), "{:?} at {point:?}", terms.range(term));
            }
        }
    }

    #[test]
    fn equal_polynomials_are_one_term(parts in [(); 3].map(|()| expressions((-3..5i64).boxed(), true))) {
        let mut terms = terms();
        let [a, b, c] = parts.map(|part| part.term(&mut terms));
        // Past its limits a polynomial is left as it is written.
        let is_small = |term| terms.monomials(term).len() <= 3 && terms.monomials(term).iter().all(|part| part.0.len() <= 3);
        if [a, b, c].into_iter().all(is_small) {
            let (sum, ab, ac) = (terms.add(b, c), terms.mul(b, a), terms.mul(a, c));
            prop_assert_eq!(terms.mul(a, sum), terms.add(ac, ab));
            prop_assert_eq!(terms.sub(sum, c), b);
        }
    }

    #[test]
    fn the_affine_form_and_substitution_keep_the_value(
        expression in any_expression(),
        replacement in any_expression(),
        points in points(),
    ) {
        let mut terms = terms();
        let (term, input) = (expression.term(&mut terms), Expression::Input(2).term(&mut terms));
        let new = Expression::Apply(Op::Narrow, vec![replacement]);
        let new_term = new.term(&mut terms);
        let replaced = terms.substitute(term, &|atom| (atom == input).then_some(new_term));
        let affine = terms.constant(term).is_none().then(|| terms.affine(term));
        for point in points {
            if let (Some(expected), Some(Affine { base, scale, offset })) = (expression.value(point), affine) {
                let found = evaluate(&terms, base, point).map(|base| base * i128::from(scale) + i128::from(offset));
                prop_assert!(found.is_none_or(|found| found == expected.into()), "at {point:?}");
            }
            let Some(expected) = new.value(point).and_then(|new| expression.value([point[0], point[1], new, point[3]])) else {
                continue;
            };
            prop_assert!(evaluate(&terms, replaced, point).is_none_or(|found| found == expected.into()), "at {point:?}");
        }
    }
}
