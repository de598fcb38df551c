//! A search for small whole numbers that meet a condition. It knows nothing of R.

use crate::{Algebra, Cond, Conds, Op, Range, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most values that are tried for one variable, besides the preferred ones.
const MAX_CANDIDATES: usize = 9;
/// The iterations of a loop before this one are all checked, and of the later ones only the last.
const MAX_CHECKED_ITERATIONS: i64 = 32;

/// Values for some atoms.
#[derive(Default)]
pub struct Example(pub Vec<(Term, i64)>);

/// An atom that is to get a value.
pub struct Sought {
    pub atom: Term,
    pub range: Range,
    pub preferred: Vec<i64>,
    /// For a loop's count: what every earlier iteration has to meet.
    pub goes_on: Option<Cond>,
}

impl Example {
    /// Gives the atoms their values in order. Each value that it tries costs one of `tries`.
    pub fn find(algebra: &mut Algebra, goal: Cond, sought: &[Sought], tries: &mut usize) -> Option<Example> {
        let conds = sought.iter().filter_map(|it| it.goes_on).chain([goal]);
        let mut cuts: Vec<_> = conds.flat_map(|cond| algebra.conds.cuts(cond)).collect();
        cuts.sort_unstable();
        cuts.dedup();
        // Each tested term goes with the last atom that it needs.
        let (mut example, mut open) = (Example::default(), Vec::from_iter(cuts.chunk_by(|a, b| a.0 == b.0)));
        let settled = sought.iter().map(|it| {
            example.0.push((it.atom, 0));
            open.extract_if(.., |cuts| example.real(&algebra.terms, cuts[0].0).is_some()).collect()
        });
        let (settled, (example, values, failed)) = (settled.collect(), Default::default());
        let mut search = Backtracker { algebra, goal, sought, settled, example, values, failed, tries };
        search.extend().then_some(search.example)
    }

    pub fn get(&self, atom: Term) -> Option<i64> {
        Some(self.0.iter().find(|known| known.0 == atom)?.1)
    }

    pub fn set(&mut self, atom: Term, value: i64) {
        self.unset(atom);
        self.0.push((atom, value));
    }

    pub fn unset(&mut self, atom: Term) {
        self.0.retain(|known| known.0 != atom);
    }

    /// `None` if the example doesn't settle it.
    pub fn value(&self, terms: &Terms, term: Term) -> Option<i64> {
        self.real(terms, term).filter(|value| value.is_finite()).map(|value| value as i64)
    }

    fn real(&self, terms: &Terms, term: Term) -> Option<f64> {
        let Some(op) = terms.op(term) else {
            let product =
                |atoms: &[egg::Id]| atoms.iter().map(|&atom| self.real(terms, Term(atom))).product::<Option<f64>>();
            return terms.polynomial(term).0.iter().map(|(atoms, scale)| Some(*scale as f64 * product(atoms)?)).sum();
        };
        if op == Op::DoubleAt {
            // Examples are whole numbers, so a double is read as an integer.
            let is_same = |atom| terms.op(atom) == Some(Op::IntegerAt) && terms.children(atom) == terms.children(term);
            return Some(self.0.iter().find(|known| is_same(known.0))?.1 as f64);
        }
        let Some(compute) = op.arithmetic() else { return Some(self.get(term)? as f64) };
        let operand =
            |index| if index < terms.arity(term) { self.real(terms, terms.child(term, index)) } else { Some(0.0) };
        Some(if let Op::Real(bits) = op { f64::from_bits(bits) } else { compute(operand(0)?, operand(1)?) })
    }

    /// Whether a condition holds for some values of all that the example leaves open.
    pub fn allows(&self, algebra: &Algebra, cond: Cond) -> bool {
        holds(&algebra.conds, cond, &|term| self.real(&algebra.terms, term), &mut FxHashSet::default())
    }
}

/// A term without a value may have any.
fn holds(conds: &Conds, cond: Cond, value: &impl Fn(Term) -> Option<f64>, failed: &mut FxHashSet<Cond>) -> bool {
    let Some((term, edges)) = conds.first_test(cond) else { return cond == Cond::TRUE };
    let Some(known) = value(term) else {
        return failed.insert(cond) && edges.iter().any(|edge| holds(conds, edge.1, value, failed));
    };
    let edge = edges.iter().find(|edge| known as i64 <= edge.0);
    known.is_finite() && edge.is_some_and(|edge| holds(conds, edge.1, value, failed))
}

impl Op {
    /// How an example computes it from its operands, unless it is an unknown of its own.
    pub fn arithmetic(self) -> Option<fn(f64, f64) -> f64> {
        Some(match self {
            Op::Real(_) => |constant, _| constant,
            Op::Quot => |a, b| (a / b).trunc(),
            Op::Rem => |a, b| a % b,
            Op::FloorQuot => |a, b| (a / b).floor(),
            Op::Modulo => f64::rem_euclid,
            Op::PowerOfTwo => |a, _| a.exp2(),
            Op::Min => f64::min,
            Op::Max => f64::max,
            Op::Abs => |a, _| a.abs(),
            Op::RealAdd => |a, b| a + b,
            Op::RealSub => |a, b| a - b,
            Op::RealMul => |a, b| a * b,
            Op::RealDiv => |a, b| a / b,
            Op::Sqrt => |a, _| a.sqrt(),
            Op::Floor => |a, _| a.floor(),
            Op::Ceiling => |a, _| a.ceil(),
            Op::Trunc | Op::Narrow => |a, _| a.trunc(),
            Op::RealLess => |a, b| f64::from(a < b),
            Op::RealEqual => |a, b| f64::from(a == b),
            Op::IsNaN => |a, _| f64::from(a.is_nan()),
            _ => return None,
        })
    }
}

struct Backtracker<'a> {
    algebra: &'a Algebra,
    goal: Cond,
    sought: &'a [Sought],
    /// For each atom, the terms that it settles, each with the values after which a test of it changes its outcome.
    settled: Vec<Vec<&'a [(Term, i64)]>>,
    example: Example,
    /// Those of the terms that are settled so far.
    values: FxHashMap<Term, f64>,
    failed: FxHashSet<Cond>,
    tries: &'a mut usize,
}

impl Backtracker<'_> {
    fn assign(&mut self, index: usize, value: i64) {
        self.example.0[index].1 = value;
        let terms = self.settled[index..self.example.0.len()].iter().flatten().map(|cuts| cuts[0].0);
        self.values.extend(terms.filter_map(|term| Some((term, self.example.real(&self.algebra.terms, term)?))));
    }

    fn allows(&mut self, cond: Cond) -> bool {
        self.failed.clear();
        holds(&self.algebra.conds, cond, &|term| self.values.get(&term).copied(), &mut self.failed)
    }

    fn extend(&mut self) -> bool {
        let next = self.example.0.len();
        let Some(sought) = self.sought.get(next) else { return (0..next).all(|index| self.is_reached(index)) };
        self.example.0.push((sought.atom, 0));
        for value in self.candidates(next) {
            let Some(left) = self.tries.checked_sub(1) else { break };
            *self.tries = left;
            self.assign(next, value);
            if self.allows(self.goal) && self.is_reached(next) && self.extend() {
                return true;
            }
        }
        self.settled[next].iter().for_each(|cuts| _ = self.values.remove(&cuts[0].0));
        self.example.0.pop();
        false
    }

    /// The preferred values, and those that take a term to the edge of a test.
    fn candidates(&mut self, index: usize) -> Vec<i64> {
        let (Sought { range, preferred, .. }, mut edges) = (&self.sought[index], Vec::new());
        for cuts in &self.settled[index] {
            let mut at = |value| {
                self.example.0[index].1 = value;
                self.example.real(&self.algebra.terms, cuts[0].0)
            };
            let Some((first, second)) = at(1).and_then(|first| Some((first, at(2)?))) else { continue };
            for &(_, cut) in cuts.iter().filter(|_| first != second) {
                let [below, above] = [0.0, 1.0].map(|step| 1.0 + (cut as f64 + step - first) / (second - first));
                edges.extend([below.min(above).floor() as i64, below.max(above).ceil() as i64]);
            }
        }
        edges.retain(|&value| range.contains(value) && !preferred.contains(&value));
        edges.sort_unstable();
        edges.dedup();
        edges.truncate(MAX_CANDIDATES);
        preferred.iter().copied().filter(|&value| range.contains(value)).chain(edges).collect()
    }

    /// Whether a loop gets as far as its count says.
    fn is_reached(&mut self, index: usize) -> bool {
        let (Some(goes_on), count) = (self.sought[index].goes_on, self.example.0[index].1) else { return true };
        let last = (count > MAX_CHECKED_ITERATIONS).then_some(count - 1);
        let reached = (0..count.min(MAX_CHECKED_ITERATIONS)).chain(last).all(|earlier| {
            self.assign(index, earlier);
            self.allows(goes_on)
        });
        self.assign(index, count);
        reached
    }
}
