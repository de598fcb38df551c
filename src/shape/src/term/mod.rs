//! Size terms: the classes of an e-graph in which equal polynomials are one class.

mod analysis;
mod node;
mod polynomial;
mod range;
mod rewrite;

pub use node::{Name, Op};
pub use polynomial::Polynomial;
pub use range::Range;

use analysis::{Facts, Graph, Normalizer};
use egg::Id;
use node::Node;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// An e-class. Terms that are equal as polynomials have the same handle, and later terms have higher ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(crate) Id);

impl Term {
    pub(crate) fn at(index: usize) -> Term {
        Term(index.into())
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

/// What is known of a class, kept where no lookup in the e-graph is needed.
#[derive(Clone)]
struct Brief {
    constant: Option<i64>,
    /// Its operator, if it is an atom.
    atom: Option<Op>,
    facts: Arc<Facts>,
}

/// A term written as `scale * base + offset`, where `base` is the same for all its multiples and shifts.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    pub base: Term,
    pub scale: i64,
    pub offset: i64,
}

/// Only equalities that hold on every path may enter it.
#[derive(Clone)]
pub struct Terms {
    graph: Graph,
    /// By the index of each class.
    briefs: Vec<Brief>,
    integers: FxHashMap<i64, Term>,
    affine: FxHashMap<Term, Affine>,
    simplest: FxHashMap<Term, Term>,
    symbols: u32,
}

impl Terms {
    pub(crate) fn with_type_range(type_range: Range) -> Self {
        let graph = Graph::new(Normalizer { classes: FxHashMap::default(), type_range });
        let (briefs, integers, affine, simplest, symbols) = Default::default();
        Terms { graph, briefs, integers, affine, simplest, symbols }
    }

    fn facts(&self, term: Term) -> &Facts {
        &self.briefs[term.index()].facts
    }

    pub(crate) fn polynomial(&self, term: Term) -> &Polynomial {
        &self.facts(term).polynomial
    }

    fn node(&mut self, op: Op, children: &[Term]) -> Term {
        let mut ids = SmallVec::new();
        children.iter().for_each(|child| ids.push(child.0));
        let id = self.graph.add(Node { op, children: ids });
        let term = Term(self.graph.find(id));
        // Even a known class may have just got a simpler node.
        let facts = self.graph[term.0].data.clone();
        let atom = (facts.polynomial.as_atom() == Some(term.0)).then_some(facts.node.op);
        let brief = Brief { constant: facts.polynomial.as_constant(), atom, facts };
        if term.index() >= self.briefs.len() {
            self.briefs.resize(term.index() + 1, brief);
        } else {
            self.briefs[term.index()] = brief;
        }
        term
    }

    pub fn int(&mut self, value: i64) -> Term {
        if let Some(&term) = self.integers.get(&value) {
            return term;
        }
        let term = self.node(Op::Int(value), &[]);
        self.integers.insert(value, term);
        term
    }

    pub fn real(&mut self, value: f64) -> Term {
        let whole = value.fract() == 0.0 && value.abs() < 9e15;
        if whole { self.int(value as i64) } else { self.node(Op::Real(value.to_bits()), &[]) }
    }

    pub fn text(&mut self, text: Name) -> Term {
        self.node(Op::Text(text), &[])
    }

    /// A new unknown.
    pub fn symbol(&mut self, range: Range) -> Term {
        self.symbols += 1;
        self.node(Op::Symbol(self.symbols - 1, range), &[])
    }

    /// The operator of each term, oldest first.
    pub fn operators(&self) -> Vec<Op> {
        self.briefs.iter().map(|brief| brief.facts.node.op).collect()
    }

    /// How many symbols have been made: a mark for `newest_symbol`.
    pub fn symbol_count(&self) -> u32 {
        self.symbols
    }

    /// A term holds a symbol made after a mark exactly when this exceeds the mark.
    pub fn newest_symbol(&self, term: Term) -> u32 {
        self.facts(term).newest_symbol
    }

    pub(crate) fn subject(&self, term: Term) -> Option<Term> {
        self.facts(term).subject.map(Term)
    }

    pub fn constant(&self, term: Term) -> Option<i64> {
        self.briefs[term.index()].constant
    }

    /// The values that it can take on any path.
    pub fn range(&self, term: Term) -> Range {
        self.facts(term).range
    }

    /// Its range, given narrower ranges for its atoms.
    pub fn range_given(&self, term: Term, mut atom_range: impl FnMut(Term) -> Range) -> Range {
        self.polynomial(term).range(|atom| atom_range(Term(atom))).intersect(self.range(term))
    }

    pub fn is_real(&self, term: Term) -> bool {
        self.facts(term).real
    }

    pub fn size(&self, term: Term) -> u32 {
        self.facts(term).size
    }

    /// The operator of an atom; `None` for a constant, a sum or a product.
    pub fn op(&self, term: Term) -> Option<Op> {
        self.briefs[term.index()].atom
    }

    /// An operand of an atom.
    pub fn child(&self, term: Term, index: usize) -> Term {
        Term(self.facts(term).node.children[index])
    }

    pub fn arity(&self, term: Term) -> usize {
        self.facts(term).node.children.len()
    }

    pub fn children(&self, term: Term) -> Vec<Term> {
        self.facts(term).node.children.iter().map(|&child| Term(child)).collect()
    }

    /// The products that it sums, each with its coefficient.
    pub fn monomials(&self, term: Term) -> Vec<(Vec<Term>, i64)> {
        let entries = self.polynomial(term).0.iter();
        entries
            .map(|(monomial, coefficient)| (monomial.iter().map(|&atom| Term(atom)).collect(), *coefficient))
            .collect()
    }

    /// Visits its atoms, and those inside them.
    pub fn for_each_atom(&self, term: Term, visit: &mut impl FnMut(Term)) {
        for atom in self.polynomial(term).atoms() {
            visit(Term(atom));
            self.facts(Term(atom)).node.children.iter().for_each(|&child| self.for_each_atom(Term(child), visit));
        }
    }

    /// The atoms of some terms at any depth, each before those inside it, with repeats.
    pub fn atoms(&self, terms: &[Term]) -> Vec<Term> {
        let mut atoms = Vec::new();
        terms.iter().for_each(|&term| self.for_each_atom(term, &mut |atom| atoms.push(atom)));
        atoms
    }

    pub fn mentions(&self, term: Term, wanted: impl Fn(Term) -> bool) -> bool {
        let mut found = false;
        self.for_each_atom(term, &mut |atom| found |= wanted(atom));
        found
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        match (self.constant(a), self.constant(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            (Some(a), Some(b)) if a.checked_add(b).is_some() => self.int(a + b),
            _ => self.known(self.polynomial(a).plus(self.polynomial(b))).unwrap_or_else(|| self.node(Op::Add, &[a, b])),
        }
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        match (self.constant(a), self.constant(b)) {
            (Some(1), _) => b,
            (_, Some(1)) => a,
            (Some(a), Some(b)) if a.checked_mul(b).is_some() => self.int(a * b),
            _ => self.node(Op::Mul, &[a, b]),
        }
    }

    pub fn shift(&mut self, term: Term, by: i64) -> Term {
        let by = self.int(by);
        self.add(term, by)
    }

    pub fn scale(&mut self, term: Term, by: i64) -> Term {
        let by = self.int(by);
        self.mul(by, term)
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        self.known(self.polynomial(a).minus(self.polynomial(b))).unwrap_or_else(|| {
            let negated = self.scale(b, -1);
            self.add(a, negated)
        })
    }

    /// `a / b`, if it is plain that nothing remains.
    pub fn divide_exactly(&mut self, a: Term, b: Term) -> Option<Term> {
        let quotient = self.polynomial(a).divided_exactly(self.polynomial(b))?;
        Some(self.intern(&quotient))
    }

    /// An operator's normal form: what constants and ranges decide is decided.
    fn folded(&mut self, op: Op, operands: &[Term]) -> Term {
        match (op, operands) {
            (Op::Int(value), _) => self.int(value),
            (Op::Add, &[a, b]) => self.add(a, b),
            (Op::Mul, &[a, b]) => self.mul(a, b),
            (Op::Quot | Op::Rem, &[a, b]) => self.division(op, a, b),
            (Op::FloorQuot | Op::Modulo, &[a, b]) => match (self.constant(a), self.constant(b)) {
                (Some(a), Some(b @ 1..)) => self.int(if op == Op::Modulo { a.rem_euclid(b) } else { a.div_euclid(b) }),
                _ => self.node(op, operands),
            },
            (Op::RealAdd | Op::RealMul, &[a, b]) => self.node(op, &[a.min(b), a.max(b)]),
            (Op::Min | Op::Max, &[a, b]) => self.extreme(op, a, b),
            (Op::Abs, &[a]) if self.range(a).low >= 0 => a,
            (Op::Abs, &[a]) if self.range(a).high <= 0 => self.scale(a, -1),
            (Op::Abs, &[a]) if self.polynomial(a).0.iter().all(|entry| entry.1 < 0) => {
                let negated = self.scale(a, -1);
                self.node(op, &[negated])
            }
            (Op::Narrow, &[a]) if Range::INT.covers(self.range(a)) => a,
            (Op::Narrow, &[a]) if self.op(a) == Some(Op::Trunc) => self.folded(op, &[self.child(a, 0)]),
            (Op::Narrow, &[a]) if self.op(a) == Some(Op::DoubleAt) => self.node(Op::IntegerAt, &self.children(a)),
            (Op::Floor | Op::Ceiling | Op::Trunc, &[a]) if !self.is_real(a) => a,
            _ => self.node(op, operands),
        }
    }

    fn division(&mut self, op: Op, a: Term, b: Term) -> Term {
        if let (Some(a), Some(b)) = (self.constant(a), self.constant(b))
            && let Some(value) = if op == Op::Quot { a.checked_div(b) } else { a.checked_rem(b) }
        {
            return self.int(value);
        }
        let (quotient, remainder) = match self.divide_exactly(a, b) {
            Some(quotient) => (quotient, self.int(0)),
            None if a == b => (self.int(1), self.int(0)),
            None if self.range(a).magnitude().high < self.range(b).magnitude().low => (self.int(0), a),
            None => return self.node(op, &[a, b]),
        };
        if op == Op::Quot { quotient } else { remainder }
    }

    /// The operands of nested uses of `op`.
    pub(crate) fn flattened(&self, op: Op, term: Term) -> Vec<Term> {
        if self.op(term) != Some(op) {
            return vec![term];
        }
        self.children(term).into_iter().flat_map(|child| self.flattened(op, child)).collect()
    }

    fn extreme(&mut self, op: Op, a: Term, b: Term) -> Term {
        let mut kept: Vec<Term> = Vec::new();
        for operand in [self.flattened(op, a), self.flattened(op, b)].concat() {
            let mut beats = |winner: Term, loser: Term| {
                let gap = if op == Op::Max { self.sub(winner, loser) } else { self.sub(loser, winner) };
                self.range(gap).low >= 0
            };
            if !kept.iter().any(|&other| beats(other, operand)) {
                kept.retain(|&other| !beats(operand, other));
                kept.push(operand);
            }
        }
        kept.sort_unstable();
        kept.into_iter().reduce(|left, right| self.node(op, &[left, right])).unwrap_or(a)
    }

    /// Replaces the atoms for which `replace` has a term, at any depth.
    pub fn substitute(&mut self, term: Term, replace: &impl Fn(Term) -> Option<Term>) -> Term {
        if !self.mentions(term, |atom| replace(atom).is_some()) {
            return term;
        }
        let polynomial = self.polynomial(term).clone();
        self.evaluate(&polynomial, &mut |terms, atom| {
            replace(atom).unwrap_or_else(|| {
                let children = terms.children(atom).into_iter().map(|child| terms.substitute(child, replace));
                let children: Vec<Term> = children.collect();
                terms.apply(terms.facts(atom).node.op, &children)
            })
        })
    }

    fn evaluate(&mut self, polynomial: &Polynomial, atom_value: &mut dyn FnMut(&mut Terms, Term) -> Term) -> Term {
        let mut sum = self.int(0);
        for (monomial, coefficient) in &polynomial.0 {
            let mut product = self.int(*coefficient);
            for &atom in monomial {
                let factor = atom_value(self, Term(atom));
                product = self.mul(product, factor);
            }
            sum = self.add(sum, product);
        }
        sum
    }

    fn intern(&mut self, polynomial: &Polynomial) -> Term {
        self.class_of(polynomial).unwrap_or_else(|| self.evaluate(polynomial, &mut |_, atom| atom))
    }

    fn class_of(&self, polynomial: &Polynomial) -> Option<Term> {
        polynomial.as_atom().or_else(|| self.graph.analysis.classes.get(polynomial).copied()).map(Term)
    }

    /// The term for a result that needs no new node. The e-graph would make a class, only to merge it away.
    fn known(&mut self, result: Option<Polynomial>) -> Option<Term> {
        let result = result?;
        result.as_constant().map(|value| self.int(value)).or_else(|| self.class_of(&result))
    }

    /// For a term that isn't constant.
    pub fn affine(&mut self, term: Term) -> Affine {
        if let Some(&known) = self.affine.get(&term) {
            return known;
        }
        let polynomial = self.polynomial(term).clone();
        let sign = polynomial.variable_terms().next().map_or(1, |entry| entry.1.signum());
        let scale = sign * polynomial.content();
        let variable = Polynomial(polynomial.variable_terms().cloned().collect());
        let affine = match variable.divided_exactly(&Polynomial::constant(scale)) {
            Some(base) => Affine { base: self.intern(&base), scale, offset: polynomial.constant_term() },
            None => Affine { base: term, scale: 1, offset: 0 },
        };
        self.affine.insert(term, affine);
        affine
    }
}

#[cfg(test)]
pub(crate) mod laws;
#[cfg(test)]
mod tests;
