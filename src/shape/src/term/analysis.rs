//! The e-class analysis that makes equal polynomials one class.
//!
//! Rules for associativity and commutativity blow up as soon as terms cancel; a normal form doesn't.

use super::node::{Node, Op};
use super::polynomial::Polynomial;
use super::range::Range;
use egg::{Analysis, DidMerge, Id};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(crate) type Graph = egg::EGraph<Node, Normalizer>;

#[derive(Clone, Debug)]
pub(crate) struct Normalizer {
    /// Those that aren't a lone atom, which names its class itself.
    pub classes: FxHashMap<Polynomial, Id>,
    pub type_range: Range,
}

#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub polynomial: Polynomial,
    /// The class's first node.
    pub node: Node,
    pub range: Range,
    /// One more than the highest index of a symbol in it; 0 if it has none.
    pub newest_symbol: u32,
    /// The newest object that it is about, counting an attribute as its owner.
    pub subject: Option<Id>,
    /// It may have a fractional part, or be NaN.
    pub real: bool,
    /// Roughly how many nodes it takes to write it.
    pub size: u32,
}

impl Analysis<Node> for Normalizer {
    type Data = Arc<Facts>;

    fn make(graph: &mut Graph, node: &Node, id: Id) -> Arc<Facts> {
        let child = |index: usize| &graph[node.children[index]].data;
        let polynomial = match node.op {
            Op::Int(value) => Some(Polynomial::constant(value)),
            Op::Add => child(0).polynomial.plus(&child(1).polynomial),
            Op::Mul => child(0).polynomial.times(&child(1).polynomial),
            _ => None,
        };
        let mut facts = Facts {
            polynomial: Polynomial::default(),
            node: node.clone(),
            range: node_range(graph, node),
            newest_symbol: if let Op::Symbol(index, _) = node.op { index + 1 } else { 0 },
            subject: matches!(node.op, Op::Param(_) | Op::Cell(_) | Op::Element | Op::Named).then_some(id),
            real: is_real(node.op),
            size: 1,
        };
        let mut include = |part: Id| {
            facts.newest_symbol = facts.newest_symbol.max(graph[part].data.newest_symbol);
            facts.subject = facts.subject.max(graph[part].data.subject);
            facts.size = facts.size.saturating_add(graph[part].data.size);
        };
        match &polynomial {
            Some(polynomial) => {
                polynomial.atoms().for_each(&mut include);
                facts.range = facts.range.intersect(polynomial.range(|atom| graph[atom].data.range));
            }
            None => node.children.iter().copied().for_each(include),
        }
        Arc::new(Facts { polynomial: polynomial.unwrap_or_else(|| Polynomial::product(&[id])), ..facts })
    }

    fn merge(&mut self, kept: &mut Arc<Facts>, other: Arc<Facts>) -> DidMerge {
        // Conditions are built on a class's first range, so it has to stay.
        let simpler = other.size < kept.size;
        if simpler {
            *kept = Arc::new(Facts { range: kept.range, ..Facts::clone(&other) });
        }
        DidMerge(simpler, false)
    }

    fn modify(graph: &mut Graph, id: Id) {
        let polynomial = &graph[id].data.polynomial;
        let first = polynomial.as_atom().ok_or_else(|| polynomial.clone());
        let first = first.unwrap_or_else(|polynomial| *graph.analysis.classes.entry(polynomial).or_insert(id));
        if first != id {
            graph.union(first, id);
        }
    }
}

fn is_real(op: Op) -> bool {
    use Op::*;
    matches!(op, Real(_) | RealAdd | RealSub | RealMul | RealDiv | Sqrt | Floor | Ceiling | DoubleAt)
}

fn node_range(graph: &Graph, node: &Node) -> Range {
    let child = |index: usize| graph[node.children[index]].data.range;
    match node.op {
        Op::Int(value) => Range::point(value),
        Op::Symbol(_, range) => range,
        Op::Add => child(0).plus(child(1)),
        Op::Mul => child(0).times(child(1)),
        Op::Quot => match child(1).single() {
            Some(by) if by > 0 && child(0).high < i64::MAX && child(0).low > i64::MIN => {
                Range::new(child(0).low / by, child(0).high / by)
            }
            _ if child(1).low >= 0 => child(0).hull(Range::point(0)),
            _ => child(0).hull(child(0).times(Range::point(-1))),
        },
        Op::Rem => {
            let largest = (child(1).magnitude().high - 1).max(0);
            Range::new(-largest, largest).intersect(child(0).hull(Range::point(0)))
        }
        Op::FloorQuot => child(0).hull(Range::point(0)),
        Op::Modulo => Range::new(0, child(1).high - 1),
        Op::PowerOfTwo => Range::new(1, 1 << child(0).high.clamp(0, 62)),
        Op::Min => Range::new(child(0).low.min(child(1).low), child(0).high.min(child(1).high)),
        Op::Max => Range::new(child(0).low.max(child(1).low), child(0).high.max(child(1).high)),
        Op::Abs => child(0).magnitude(),
        Op::Narrow | Op::IntegerAt => Range::INT,
        Op::LogicalAt => Range::new(Range::INT.low, 1),
        Op::Length => Range::LENGTH,
        Op::Rows | Op::Columns | Op::Bytes => Range::EXTENT,
        Op::TypeOf => graph.analysis.type_range,
        Op::TypeNamed => graph.analysis.type_range.hull(Range::point(-1)),
        Op::IsS4 | Op::Inherits | Op::Spells | Op::IsNaN | Op::RealLess | Op::RealEqual => Range::BOOL,
        _ => Range::ALL,
    }
}
