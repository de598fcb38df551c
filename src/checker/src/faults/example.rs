//! Inputs for which a condition holds: lengths, extents and numbers that R objects can really have together.

use super::inputs::is_computed;

use crate::faults::judge::Judge;
use crate::faults::search::{Formula, Node, Problem, Search, Tested, Variable};
use rustc_hash::FxHashMap;
use sextant_library::attribute;
use sextant_shape::{Algebra, Cond, Op, Range, Term, Type};
use std::collections::BTreeSet;

/// How many values one search may try.
const SEARCH_TRIES: usize = 500;
/// Once a run's searches have tried this many, each gets only enough for a plain example.
const ROUTINE_TRIES: usize = 40_000;
const LATE_TRIES: usize = 25;
const MAX_VARIABLES: usize = 24;
/// An example has to be small enough for anyone to try.
const SIZES: Range = Range::new(0, 1 << 20);
const SMALL: [i64; 4] = [3, 2, 1, 0];
const SMALL_AND_LARGE: [i64; 3] = [3, 2, 60];

pub(super) struct Example {
    pub variables: Vec<Term>,
    pub values: Vec<i64>,
}

impl Example {
    pub fn get(&self, variable: Term) -> Option<i64> {
        Some(self.values[self.variables.iter().position(|&known| known == variable)?])
    }

    pub fn unset(&mut self, variable: Term) {
        if let Some(index) = self.variables.iter().position(|&known| known == variable) {
            self.variables.remove(index);
            self.values.remove(index);
        }
    }

    pub fn set(&mut self, variable: Term, value: i64) {
        self.unset(variable);
        self.variables.push(variable);
        self.values.push(value);
    }
}

#[derive(Default)]
struct Builder {
    problem: Problem,
    nodes: FxHashMap<Cond, usize>,
    tested: FxHashMap<Term, Option<usize>>,
}

impl Judge<'_> {
    /// Values for the variables of `terms`, and for all that `cond` ties to those.
    pub fn example(&mut self, cond: Cond, terms: &[Term]) -> Option<Example> {
        self.example_among(cond, terms, &SMALL)
    }

    /// Whether a search that ran to its end found no example.
    pub fn has_no_example(&mut self, cond: Cond, terms: &[Term]) -> bool {
        cond == Cond::FALSE
            || (self.example_among(cond, terms, &SMALL_AND_LARGE).is_none()
                && self.memo.hopeless.get(&cond) == Some(&false))
    }

    pub fn example_among(&mut self, cond: Cond, terms: &[Term], preferred: &[i64]) -> Option<Example> {
        if cond == Cond::FALSE || (self.memo.hopeless.contains_key(&cond) && preferred[0] >= 0) {
            return None;
        }
        let variables = self.tied_variables(cond, terms)?;
        let goal = variables.iter().fold(cond, |goal, &variable| {
            let (law, reads) = (self.law(variable, cond, &variables), self.law_of_reads(variable, cond));
            let both = self.and(law, reads);
            self.and(goal, both)
        });
        let sizes = preferred.iter().fold(SIZES, |sizes, &value| sizes.hull(Range::point(value)));
        let mut builder = Builder::default();
        builder.problem.nodes.extend([0, 1].map(|_| Node { tested: None, edges: Vec::new() }));
        builder.nodes.extend([(Cond::FALSE, 0), (Cond::TRUE, 1)]);
        builder.problem.goal = self.node(&mut builder, goal, &variables);
        for &variable in &variables {
            let goes_on = self.cycles.get(&variable).map(|cycle| cycle.goes_on);
            let goes_on = goes_on.map(|cond| self.node(&mut builder, cond, &variables));
            let algebra = &self.cx.algebra;
            let preferred = match self.op(variable) {
                Some(Op::TypeOf) => Type::ALL.iter().map(|&ty| algebra.types.code(ty)).collect(),
                _ if goes_on.is_some() => vec![0, 1, 2, 3],
                _ => preferred.to_vec(),
            };
            builder.problem.variables.push(Variable {
                range: algebra.terms.range(variable).intersect(sizes),
                preferred,
                goes_on,
            });
        }
        let tries = if self.memo.tries > ROUTINE_TRIES { LATE_TRIES } else { SEARCH_TRIES };
        let mut search = Search::new(&builder.problem, tries);
        let values = search.run();
        self.memo.tries += tries - search.tries_left + builder.problem.nodes.len() / 4;
        self.memo.hopeless.extend(values.is_none().then_some((cond, search.tries_left == 0)));
        Some(Example { variables, values: values? })
    }

    /// Those of the terms first, and each loop's count after what bounds it.
    fn tied_variables(&mut self, cond: Cond, terms: &[Term]) -> Option<Vec<Term>> {
        let mut ties: Vec<_> = self.tested(cond).iter().filter_map(|&term| self.variables(term)).collect();
        ties.retain(|tie| tie.len() > 1);
        let (mut order, mut seen) = (Vec::new(), Vec::new());
        let own: Vec<Term> = terms.iter().map(|&term| self.variables(term)).collect::<Option<Vec<_>>>()?.concat();
        let (counts, inputs): (Vec<Term>, Vec<Term>) = own.into_iter().partition(|&variable| self.is_count(variable));
        inputs.into_iter().chain(counts).for_each(|variable| self.enlist(variable, cond, &mut order, &mut seen));
        let mut next = 0;
        while let Some(&variable) = order.get(next).filter(|_| order.len() <= MAX_VARIABLES) {
            next += 1;
            for &other in ties.iter().filter(|tie| tie.contains(&variable)).flat_map(|tie| tie.iter()) {
                self.enlist(other, cond, &mut order, &mut seen);
            }
        }
        (order.len() <= MAX_VARIABLES).then_some(order)
    }

    fn enlist(&mut self, variable: Term, cond: Cond, order: &mut Vec<Term>, seen: &mut Vec<Term>) {
        if seen.contains(&variable) {
            return;
        }
        seen.push(variable);
        let mut first = Vec::new();
        let mut then = Vec::new();
        if let Some(cycle) = self.cycles.get(&variable).copied() {
            let bounds = self.tested(cycle.goes_on).iter().filter_map(|&term| self.variables(term)).collect::<Vec<_>>();
            first = bounds.into_iter().filter(|bound| bound.contains(&variable)).collect::<Vec<_>>().concat();
        } else if let Some(op @ (Op::Length | Op::Rows | Op::Columns)) = self.op(variable) {
            let object = self.child(variable);
            let [rows, columns, length] = [Op::Rows, Op::Columns, Op::Length].map(|op| self.cx.apply(op, &[object]));
            let mut tests =
                self.tested(cond).iter().filter_map(|&term| self.variables(term)).collect::<Vec<_>>().into_iter();
            if op != Op::Length || tests.any(|tie| tie.contains(&rows) || tie.contains(&columns)) {
                (first, then) = if op == Op::Length {
                    (vec![rows, columns], vec![])
                } else {
                    (vec![], vec![rows, columns, length])
                };
            }
        }
        first.extend(
            self.owner(variable)
                .filter(|_| self.op(variable) == Some(Op::Length))
                .and_then(|owner| self.labelled_extent(owner)),
        );
        first.into_iter().for_each(|other| self.enlist(other, cond, order, seen));
        order.push(variable);
        then.into_iter().for_each(|other| self.enlist(other, cond, order, seen));
    }

    /// What R sees to, of a variable and those beside it.
    fn law(&mut self, variable: Term, cond: Cond, variables: &[Term]) -> Cond {
        if self.is_count(variable) {
            return self.law_of_loop(variable);
        }
        let (Some(op), Some(object)) = (self.op(variable), self.owner(variable)) else {
            return self.same_datum(variable, variables);
        };
        let (tested, labelled) = (self.tested(cond), self.labelled_extent(object));
        let algebra = &mut self.cx.algebra;
        let [length, code] = [Op::Length, Op::TypeOf].map(|op| algebra.terms.apply(op, &[object]));
        match op {
            Op::Length => {
                let extent =
                    labelled.filter(|extent| variables.contains(extent)).map(|extent| algebra.equal(length, extent));
                let (is_null, is_filled) =
                    (algebra.is_type(code, &[Type::Null]), algebra.within(length, Range::at_least(1)));
                let labels = extent.map_or(Cond::TRUE, |fits| {
                    let present = algebra.conds.and(fits, is_filled);
                    algebra.conds.or(present, is_null)
                });
                let is_typed = extent.is_some() || tested.contains(&code) || variables.contains(&code);
                let lengths = [
                    (&[Type::Null][..], Range::point(0)),
                    (Type::SINGLE, Range::point(1)),
                    (Type::CHAINS, Range::at_least(1)),
                ];
                lengths.into_iter().filter(|_| is_typed).fold(labels, |all, (types, range)| {
                    let (has_type, fits) = (algebra.is_type(code, types), algebra.within(length, range));
                    let broken = algebra.conds.without(has_type, fits);
                    algebra.conds.without(all, broken)
                })
            }
            Op::Rows => {
                let (columns, dim) = (algebra.terms.apply(Op::Columns, &[object]), algebra.terms.text(*attribute::DIM));
                let (cells, dim) =
                    (algebra.terms.mul(variable, columns), algebra.terms.apply(Op::Attribute, &[object, dim]));
                let rank = algebra.terms.apply(Op::Length, &[dim]);
                let (is_flat, is_column) = (algebra.within(rank, Range::at_most(1)), algebra.is(columns, 1));
                let broken =
                    if tested.contains(&rank) { algebra.conds.without(is_flat, is_column) } else { Cond::FALSE };
                let is_full = algebra.equal(length, cells);
                algebra.conds.without(is_full, broken)
            }
            _ => Cond::TRUE,
        }
    }

    /// A number that isn't `NA` was read from inside its vector.
    fn law_of_reads(&mut self, length: Term, cond: Cond) -> Cond {
        let mut law = Cond::TRUE;
        for &read in self.tested(cond).iter() {
            if self.op(length) == Some(Op::Length)
                && matches!(self.op(read), Some(Op::IntegerAt | Op::LogicalAt))
                && self.owner(read) == self.owner(length)
            {
                let algebra = &mut self.cx.algebra;
                let (is_inside, missing) =
                    (algebra.less(algebra.terms.child(read, 1), length), algebra.is(read, Algebra::NA));
                let this = algebra.conds.or(is_inside, missing);
                law = algebra.conds.and(law, this);
            }
        }
        law
    }

    /// What a completed iteration has found of the arguments still holds, though the path's condition has lost it.
    fn law_of_loop(&mut self, count: Term) -> Cond {
        let algebra = &mut self.cx.algebra;
        let (found, is_first) =
            (algebra.conds.without_symbols_after(self.cycles[&count].goes_on, 0), algebra.is(count, 0));
        let found = algebra.conds.separated(found);
        algebra.conds.or(is_first, found)
    }

    /// The extent that an element of `dimnames` labels.
    pub fn labelled_extent(&mut self, path: Term) -> Option<Term> {
        let list = (self.op(path) == Some(Op::Element)).then(|| self.child(path))?;
        let (owner, _) = self.cx.attribute_path(list).filter(|path| path.1 == *attribute::DIMNAMES)?;
        let terms = &mut self.cx.algebra.terms;
        let axis = *[Op::Rows, Op::Columns].get(usize::try_from(terms.constant(terms.child(path, 1))?).ok()?)?;
        Some(terms.apply(axis, &[owner]))
    }

    /// Two loads of one element give two symbols.
    fn same_datum(&mut self, variable: Term, variables: &[Term]) -> Cond {
        let element =
            |term: Term| if let Some(Op::Symbol(index, _)) = self.op(term) { self.data.get(&index) } else { None };
        let same = variables.iter().find(|&&other| element(other).is_some() && element(other) == element(variable));
        same.copied().map_or(Cond::TRUE, |other| self.cx.algebra.equal(variable, other))
    }

    fn node(&mut self, builder: &mut Builder, cond: Cond, variables: &[Term]) -> usize {
        if let Some(&known) = builder.nodes.get(&cond) {
            return known;
        }
        let Some((term, edges)) = self.cx.algebra.conds.first_test(cond) else { return 0 };
        let edges = edges.to_vec();
        let tested = *builder.tested.entry(term).or_insert_with(|| {
            let own = self.variables(term)?;
            let own = own.iter().map(|own| variables.iter().position(|other| other == own)).collect::<Option<_>>()?;
            builder.problem.tested.push(Tested {
                formula: self.formula(term, variables)?,
                variables: own,
                edges: Vec::new(),
            });
            Some(builder.problem.tested.len() - 1)
        });
        if let Some(tested) = tested {
            let known = &mut builder.problem.tested[tested].edges;
            edges[..edges.len() - 1].iter().for_each(|edge| known.extend((!known.contains(&edge.0)).then_some(edge.0)));
        }
        let edges = edges.into_iter().map(|(end, next)| (end, self.node(builder, next, variables))).collect();
        builder.problem.nodes.push(Node { tested, edges });
        *builder.nodes.entry(cond).or_insert(builder.problem.nodes.len() - 1)
    }

    fn formula(&mut self, term: Term, variables: &[Term]) -> Option<Formula> {
        let all = |judge: &mut Self, terms: Vec<Term>| -> Option<Vec<Formula>> {
            terms.into_iter().map(|term| judge.formula(term, variables)).collect()
        };
        match self.op(term) {
            None => {
                let monomials = self.cx.algebra.terms.monomials(term).into_iter();
                monomials
                    .map(|(atoms, scale)| Some((scale as f64, all(self, atoms)?)))
                    .collect::<Option<_>>()
                    .map(Formula::Sum)
            }
            Some(op) if is_computed(op) => Some(Formula::Apply(op, all(self, self.cx.algebra.terms.children(term))?)),
            Some(_) => {
                let variable = self.variable(term)?;
                variables.iter().position(|&other| other == variable).map(Formula::Variable)
            }
        }
    }

    /// `None` if the example doesn't settle it.
    pub fn value(&mut self, example: &Example, term: Term) -> Option<i64> {
        let value = self.formula(term, &example.variables)?.value(&example.values);
        value.is_finite().then_some(value as i64)
    }

    /// Whether a condition holds for some values of all that an example leaves open.
    pub fn allows(&mut self, example: &Example, cond: Cond) -> bool {
        let (mut pending, mut seen) = (vec![cond], Vec::new());
        while let Some(cond) = pending.pop() {
            if cond == Cond::TRUE {
                return true;
            }
            let Some((term, edges)) = self.cx.algebra.conds.first_test(cond).filter(|_| !seen.contains(&cond)) else {
                continue;
            };
            seen.push(cond);
            let edges = edges.to_vec();
            match self.value(example, term) {
                Some(value) => pending.extend(edges.iter().find(|edge| value <= edge.0).map(|edge| edge.1)),
                None => pending.extend(edges.iter().map(|edge| edge.1)),
            }
        }
        false
    }

    /// An example in which the variables of all that decides a case have values too.
    pub fn example_of_case(&mut self, path: Cond, case: Cond, terms: &[Term]) -> Option<Example> {
        let (cond, deciding) = (self.and(path, case), self.cx.restrict(case, path));
        // That a loop is under way says that there is something to go through.
        let open = self.cycles.iter().filter(|entry| (entry.1.start..entry.1.end).contains(&self.now));
        let mut terms: Vec<Term> =
            open.map(|entry| *entry.0).collect::<BTreeSet<_>>().into_iter().chain(terms.iter().copied()).collect();
        for &term in self.tested(deciding).iter() {
            // Tests of a type alone need no value, but bear on the length.
            let is_type = self.op(term) == Some(Op::TypeOf);
            let term = if is_type { self.cx.apply(Op::Length, &[self.cx.child(term, 0)]) } else { term };
            terms.extend(self.variables(term).map(|_| term));
        }
        self.example(cond, &terms)
    }
}
