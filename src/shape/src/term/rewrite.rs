//! Equality saturation for the operators that polynomials treat as atoms.

use super::analysis::{Graph, Normalizer};
use super::node::{Node, Op};

use super::{Range, Term, Terms};
use egg::{AstSize, Extractor, Id, Rewrite, Runner, Subst, Var, rewrite};
use std::time::Duration;

const MAX_ITERATIONS: usize = 6;
const MAX_NODES: usize = 400;

thread_local! {
    pub(super) static RULES: Vec<Rewrite<Node, Normalizer>> = vec![
        rewrite!("max-swap"; "(max ?a ?b)" => "(max ?b ?a)"),
        rewrite!("min-swap"; "(min ?a ?b)" => "(min ?b ?a)"),
        rewrite!("max-decided"; "(max ?a ?b)" => "?a" if at_least("?a", "?b")),
        rewrite!("min-decided"; "(min ?a ?b)" => "?b" if at_least("?a", "?b")),
        rewrite!("max-absorbs-min"; "(max ?a (min ?a ?b))" => "?a"),
        rewrite!("min-absorbs-max"; "(min ?a (max ?a ?b))" => "?a"),
        rewrite!("max-over-min"; "(max (max ?a ?b) (min ?a ?c))" => "(max ?a ?b)"),
        rewrite!("min-plus-max"; "(+ (min ?a ?b) (max ?a ?b))" => "(+ ?a ?b)"),
        rewrite!("max-plus-min"; "(+ (max ?a ?b) (min ?a ?b))" => "(+ ?a ?b)"),
        rewrite!("abs-decided"; "(abs ?a)" => "?a" if within("?a", Range::at_least(0))),
        rewrite!("quot-twice"; "(quot (quot ?a ?b) ?c)" => "(quot ?a (* ?b ?c))"
            if within("?b", Range::at_least(1)) if within("?c", Range::at_least(1))),
        rewrite!("rem-twice"; "(rem (rem ?a ?b) ?b)" => "(rem ?a ?b)"),
        rewrite!("quot-of-rem"; "(quot (rem ?a ?b) ?b)" => "0"),
        rewrite!("quot-plus-rem"; "(+ (* ?b (quot ?a ?b)) (rem ?a ?b))" => "?a"),
        rewrite!("rem-plus-quot"; "(+ (rem ?a ?b) (* ?b (quot ?a ?b)))" => "?a"),
    ];
}

fn variable(name: &str) -> Var {
    name.parse().expect("a pattern variable")
}

fn within(name: &str, range: Range) -> impl Fn(&mut Graph, Id, &Subst) -> bool + use<> {
    let name = variable(name);
    move |graph, _, found| range.covers(graph[found[name]].data.range)
}

fn at_least(larger: &str, smaller: &str) -> impl Fn(&mut Graph, Id, &Subst) -> bool + use<> {
    let (larger, smaller) = (variable(larger), variable(smaller));
    move |graph, _, found| {
        let gap = graph[found[larger]].data.polynomial.minus(&graph[found[smaller]].data.polynomial);
        gap.is_some_and(|gap| gap.range(|atom| graph[atom].data.range).low >= 0)
    }
}

impl Terms {
    /// The smallest equal term that the rules reach.
    ///
    /// They run in an e-graph of their own, so the handles in use stay canonical.
    pub fn simplified(&mut self, term: Term) -> Term {
        let mut rewritable = 0;
        self.for_each_atom(term, &mut |atom| {
            rewritable += usize::from(matches!(self.op(atom), Some(Op::Quot | Op::Rem | Op::Min | Op::Max | Op::Abs)));
        });
        if rewritable < 2 {
            return term;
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
            built.push(self.apply(node.op, &children));
        }
        built.last().copied().filter(|&best| self.size(best) < self.size(term)).unwrap_or(term)
    }

    fn import(&mut self, source: &Terms, term: Term) -> Term {
        let polynomial = source.facts(term).polynomial.clone();
        self.evaluate(&polynomial, &mut |terms, atom| {
            let node = &source.facts(atom).node;
            let children: Vec<Term> = node.children.iter().map(|&child| terms.import(source, Term(child))).collect();
            terms.apply(node.op, &children)
        })
    }
}
