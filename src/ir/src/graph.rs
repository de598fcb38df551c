//! Walks over a graph that a function gives edge by edge, so that only what is reached need be worked out.

use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::hash::Hash;

/// The nodes that `starts` lead to, themselves included, each once and the nearest first.
pub fn reach<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    mut successors: impl FnMut(N) -> I,
) -> impl Iterator<Item = N> {
    let mut seen = FxHashSet::default();
    let mut queue: VecDeque<N> = starts.into_iter().filter(|&node| seen.insert(node)).collect();
    std::iter::from_fn(move || {
        let node = queue.pop_front()?;
        queue.extend(successors(node).into_iter().filter(|&next| seen.insert(next)));
        Some(node)
    })
}

/// The same nodes, each after its successors as far as cycles allow. The last start or successor is entered first.
pub fn postorder<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Vec<N> {
    let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
    let mut stack: Vec<(N, bool)> = starts.into_iter().map(|node| (node, false)).collect();
    while let Some((node, is_finished)) = stack.pop() {
        if is_finished {
            order.push(node);
        } else if seen.insert(node) {
            stack.push((node, true));
            stack.extend(successors(node).into_iter().map(|next| (next, false)));
        }
    }
    order
}

/// The shortest paths from some nodes, along edges that carry an `E`.
pub struct Paths<N, E> {
    /// The last edge on the way to each node, and where it starts.
    last_edges: FxHashMap<N, Option<(N, E)>>,
    /// The nearest node that was sought. The search ends there.
    pub goal: Option<N>,
}

impl<N: Copy + Eq + Hash, E: Copy> Paths<N, E> {
    pub fn search(starts: &[N], edges: impl Fn(N) -> Vec<(N, E)>, is_sought: impl Fn(N) -> bool) -> Self {
        let mut last_edges: FxHashMap<_, _> = starts.iter().map(|&start| (start, None)).collect();
        let successors = |node| {
            let edges = edges(node);
            edges.iter().for_each(|&(next, edge)| _ = last_edges.entry(next).or_insert(Some((node, edge))));
            edges.into_iter().map(|(next, _)| next)
        };
        let goal = reach(starts.iter().copied(), successors).find(|&node| is_sought(node));
        Self { last_edges, goal }
    }

    /// The edges on the way to a node, the last first, each with where it starts. `None` if it wasn't reached.
    pub fn back_from(&self, node: N) -> Option<Vec<(N, E)>> {
        Some(std::iter::successors(*self.last_edges.get(&node)?, |(before, _)| self.last_edges[before]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [&[usize]; 5] = [&[1, 2], &[3], &[1, 3], &[0], &[3]];

    fn successors(node: usize) -> Vec<usize> {
        EDGES[node].to_vec()
    }

    #[test]
    fn walks_end_on_a_cycle_and_keep_their_order() {
        assert_eq!(Vec::from_iter(reach([0, 0], successors)), [0, 1, 2, 3]);
        assert_eq!(postorder([0], successors), [3, 1, 2, 0]);
    }

    #[test]
    fn a_path_is_the_first_of_the_shortest() {
        let paths = Paths::search(&[0], |node| successors(node).into_iter().zip(0..).collect(), |_| false);
        assert_eq!(paths.back_from(3), Some(vec![(1, 0), (0, 0)]));
        assert_eq!((paths.back_from(0), paths.back_from(4)), (Some(vec![]), None));
    }
}
