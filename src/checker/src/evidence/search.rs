//! A search for small whole numbers that meet a condition. It knows nothing of R.
//!
//! Conditions know nothing of how different terms relate. Numbers do.

use sextant_shape::{Op, Range};

/// The most values that are tried for one variable.
const MAX_CANDIDATES: usize = 9;
/// The iterations of a loop before this one are all checked, and of the later ones only the last.
const MAX_CHECKED_ITERATIONS: i64 = 32;

pub enum Computation {
    Variable(usize),
    Sum(Vec<(f64, Vec<Computation>)>),
    Apply(Op, Vec<Computation>),
}

impl Computation {
    pub fn value(&self, values: &[i64]) -> f64 {
        let (op, operands) = match self {
            Computation::Variable(index) => return values[*index] as f64,
            Computation::Sum(parts) => {
                let product =
                    |factors: &[Computation]| factors.iter().map(|factor| factor.value(values)).product::<f64>();
                return parts.iter().map(|(scale, factors)| scale * product(factors)).sum();
            }
            Computation::Apply(op, operands) => (*op, operands),
        };
        let [a, b] = [0, 1].map(|index| operands.get(index).map_or(0.0, |operand| operand.value(values)));
        match op {
            Op::Real(bits) => f64::from_bits(bits),
            Op::Quot => (a / b).trunc(),
            Op::Rem => a % b,
            Op::FloorQuot => (a / b).floor(),
            Op::Modulo => a.rem_euclid(b),
            Op::PowerOfTwo => a.exp2(),
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            Op::Abs => a.abs(),
            Op::RealAdd => a + b,
            Op::RealSub => a - b,
            Op::RealMul => a * b,
            Op::RealDiv => a / b,
            Op::Sqrt => a.sqrt(),
            Op::Floor => a.floor(),
            Op::Ceiling => a.ceil(),
            Op::Trunc | Op::Narrow => a.trunc(),
            Op::RealLess => f64::from(a < b),
            Op::RealEqual => f64::from(a == b),
            Op::IsNaN => f64::from(a.is_nan()),
            _ => f64::NAN,
        }
    }
}

/// A term that conditions test.
pub struct TestedTerm {
    pub formula: Computation,
    pub variables: Vec<usize>,
    /// The values at which some test of it changes its outcome.
    pub edges: Vec<i64>,
}

/// The first two nodes of a problem are "false" and "true".
pub struct TestNode {
    /// `None` for a term that may have any value.
    pub tested: Option<usize>,
    pub edges: Vec<(i64, usize)>,
}

pub struct Domain {
    pub range: Range,
    pub preferred: Vec<i64>,
    /// For a loop's count: the node that every earlier iteration has to meet.
    pub goes_on: Option<usize>,
}

#[derive(Default)]
pub struct Constraints {
    /// In the order in which they get their values.
    pub variables: Vec<Domain>,
    pub tested: Vec<TestedTerm>,
    pub nodes: Vec<TestNode>,
    pub goal: usize,
}

pub struct Backtracker<'a> {
    problem: &'a Constraints,
    values: Vec<i64>,
    /// The number of the last walk that found each node to fail.
    failed: Vec<u32>,
    walk: u32,
    pub tries_left: usize,
}

impl<'a> Backtracker<'a> {
    pub fn new(problem: &'a Constraints, tries: usize) -> Self {
        Backtracker { problem, values: Vec::new(), failed: vec![0; problem.nodes.len()], walk: 0, tries_left: tries }
    }

    pub fn run(&mut self) -> Option<Vec<i64>> {
        self.extend().then(|| self.values.clone())
    }

    fn extend(&mut self) -> bool {
        let next = self.values.len();
        if next == self.problem.variables.len() {
            return (0..next).all(|index| self.is_reached(index));
        }
        self.values.push(0);
        for value in self.candidates(next) {
            let Some(left) = self.tries_left.checked_sub(1) else { break };
            (self.tries_left, self.values[next]) = (left, value);
            if self.may_hold(self.problem.goal) && self.is_reached(next) && self.extend() {
                return true;
            }
        }
        self.values.pop();
        false
    }

    /// The preferred values, and those that take a term to the edge of a test.
    fn candidates(&mut self, index: usize) -> Vec<i64> {
        let variable = &self.problem.variables[index];
        let mut edges = Vec::new();
        for tested in self.problem.tested.iter().filter(|tested| tested.variables.iter().max() == Some(&index)) {
            let [first, second] = [1, 2].map(|value| {
                self.values[index] = value;
                tested.formula.value(&self.values)
            });
            for &edge in tested.edges.iter().filter(|_| first != second) {
                let [below, above] = [0.0, 1.0].map(|step| 1.0 + (edge as f64 + step - first) / (second - first));
                edges.extend([below.min(above).floor() as i64, below.max(above).ceil() as i64]);
            }
        }
        edges.retain(|&value| variable.range.contains(value) && !variable.preferred.contains(&value));
        edges.sort_unstable();
        edges.dedup();
        edges.truncate(MAX_CANDIDATES);
        variable.preferred.iter().copied().filter(|&value| variable.range.contains(value)).chain(edges).collect()
    }

    /// Whether a loop gets as far as its count says.
    fn is_reached(&mut self, index: usize) -> bool {
        let (Some(goes_on), count) = (self.problem.variables[index].goes_on, self.values[index]) else { return true };
        let last = (count > MAX_CHECKED_ITERATIONS).then_some(count - 1);
        let reached = (0..count.min(MAX_CHECKED_ITERATIONS)).chain(last).all(|earlier| {
            self.values[index] = earlier;
            self.may_hold(goes_on)
        });
        self.values[index] = count;
        reached
    }

    fn may_hold(&mut self, node: usize) -> bool {
        self.walk += 1;
        self.descend(node)
    }

    fn descend(&mut self, index: usize) -> bool {
        if index < 2 || self.failed[index] == self.walk {
            return index == 1;
        }
        let node = &self.problem.nodes[index];
        let tested = node.tested.map(|tested| &self.problem.tested[tested]);
        let holds = match tested.filter(|tested| tested.variables.iter().all(|&variable| variable < self.values.len()))
        {
            Some(tested) => {
                let value = tested.formula.value(&self.values);
                let edge = node.edges.iter().find(|edge| value as i64 <= edge.0);
                value.is_finite() && edge.is_some_and(|edge| self.descend(edge.1))
            }
            None => node.edges.iter().any(|edge| self.descend(edge.1)),
        };
        if !holds {
            self.failed[index] = self.walk;
        }
        holds
    }
}
