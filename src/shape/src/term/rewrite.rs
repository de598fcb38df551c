//! Equality saturation for the operators that polynomials treat as atoms.
//!
//! What constants and ranges decide is part of the normal form, in `Terms::folded`, and no rule repeats it.

use super::analysis::{Graph, Normalizer};
use super::node::{Node, Op};

use super::{Term, Terms};
use egg::{AstSize, Extractor, Id, Rewrite, Runner, Subst, Var, rewrite};
use std::time::Duration;

const MAX_ITERATIONS: usize = 6;
const MAX_NODES: usize = 400;

thread_local! {
    pub(super) static RULES: Vec<Rewrite<Node, Normalizer>> = vec![
        rewrite!("max-swap"; "(max ?a ?b)" => "(max ?b ?a)"),
        rewrite!("min-swap"; "(min ?a ?b)" => "(min ?b ?a)"),
        rewrite!("max-absorbs-min"; "(max ?a (min ?a ?b))" => "?a"),
        rewrite!("min-absorbs-max"; "(min ?a (max ?a ?b))" => "?a"),
        rewrite!("max-over-min"; "(max (max ?a ?b) (min ?a ?c))" => "(max ?a ?b)"),
        rewrite!("min-plus-max"; "(+ (min ?a ?b) (max ?a ?b))" => "(+ ?a ?b)"),
        rewrite!("max-plus-min"; "(+ (max ?a ?b) (min ?a ?b))" => "(+ ?a ?b)"),
        rewrite!("quot-twice"; "(quot (quot ?a ?b) ?c)" => "(quot ?a (* ?b ?c))"
            if is_positive("?b") if is_positive("?c")),
        rewrite!("rem-twice"; "(rem (rem ?a ?b) ?b)" => "(rem ?a ?b)"),
        rewrite!("quot-of-rem"; "(quot (rem ?a ?b) ?b)" => "0"),
        rewrite!("quot-plus-rem"; "(+ (* ?b (quot ?a ?b)) (rem ?a ?b))" => "?a"),
        rewrite!("rem-plus-quot"; "(+ (rem ?a ?b) (* ?b (quot ?a ?b)))" => "?a"),
    ];
}

fn is_positive(name: &str) -> impl Fn(&mut Graph, Id, &Subst) -> bool + use<> {
    let name: Var = name.parse().expect("a pattern variable");
    move |graph, _, found| graph[found[name]].data.range.low > 0
}

impl Terms {
    /// Applies an operator. Where it meets one of its own family, the rules may have a smaller term.
    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        let term = self.folded(op, operands);
        let family: &[Op] = match op {
            Op::Min => &[Op::Max],
            Op::Max => &[Op::Min],
            Op::Quot | Op::Rem => &[Op::Quot, Op::Rem],
            _ => return term,
        };
        let is_nested = operands.iter().any(|&operand| self.op(operand).is_some_and(|inner| family.contains(&inner)));
        if is_nested { self.simplified(term) } else { term }
    }

    /// The smallest equal term that the rules reach.
    ///
    /// They run in an e-graph of their own, so the handles in use stay canonical.
    pub fn simplified(&mut self, term: Term) -> Term {
        let mut rewritable = 0;
        self.for_each_atom(term, &mut |atom| {
            rewritable += usize::from(matches!(self.op(atom), Some(Op::Quot | Op::Rem | Op::Min | Op::Max)));
        });
        if rewritable < 2 {
            return term;
        }
        if let Some(&known) = self.simplest.get(&term) {
            return known;
        }
        let mut scratch = Terms::with_type_range(self.graph.analysis.type_range);
        let root = scratch.import(self, term);
        let runner: Runner<Node, Normalizer> = Runner::new(scratch.graph.analysis.clone())
            .with_egraph(scratch.graph)
            .with_iter_limit(MAX_ITERATIONS)
            .with_node_limit(MAX_NODES)
            .with_time_limit(Duration::MAX);
        // Egg times its work, and its real clock takes tens of milliseconds to calibrate.
        let runner = quanta::with_clock(&quanta::Clock::mock().0, || RULES.with(|rules| runner.run(rules)));
        let (_, best) = Extractor::new(&runner.egraph, AstSize).find_best(root.0);
        let mut built: Vec<Term> = Vec::new();
        for node in best.as_ref() {
            let children: Vec<Term> = node.children.iter().map(|&child| built[usize::from(child)]).collect();
            built.push(self.folded(node.op, &children));
        }
        let best = built.last().copied().filter(|&best| self.size(best) < self.size(term));
        *self.simplest.entry(term).or_insert(best.unwrap_or(term))
    }

    fn import(&mut self, source: &Terms, term: Term) -> Term {
        let polynomial = source.facts(term).polynomial.clone();
        self.evaluate(&polynomial, &mut |terms, atom| {
            let node = &source.facts(atom).node;
            let children: Vec<Term> = node.children.iter().map(|&child| terms.import(source, Term(child))).collect();
            terms.folded(node.op, &children)
        })
    }
}
