//! What a condition tests, and what it says about one term.

use super::{Cond, Conds};
use crate::{Range, Term};
use smallvec::{SmallVec, smallvec};

impl Conds {
    /// As `Terms::newest_symbol`.
    pub fn newest_symbol(&self, cond: Cond) -> u32 {
        self.store.test(cond).variable.age()
    }

    /// The term that is tested first, and for each of its intervals the highest value and what holds there.
    pub fn first_test(&self, cond: Cond) -> Option<(Term, &[(i64, Cond)])> {
        (!cond.is_constant()).then(|| (self.store.test(cond).variable.term(), self.store.edges(cond)))
    }

    pub(crate) fn branches(&self, cond: Cond) -> SmallVec<[(Range, Cond); 3]> {
        let mut low = i64::MIN;
        let branch =
            |&(high, next): &(i64, Cond)| (Range::new(std::mem::replace(&mut low, high.saturating_add(1)), high), next);
        self.store.edges(cond).iter().map(branch).collect()
    }

    /// Visits each test once, and those below it if `enter` says so.
    fn walk(&mut self, cond: Cond, mut enter: impl FnMut(&Self, Cond) -> bool) {
        self.visits += 1;
        let mut pending: SmallVec<[Cond; 32]> = smallvec![cond];
        while let Some(next) = pending.pop() {
            if !next.is_constant()
                && std::mem::replace(&mut self.store.test_mut(next).visit, self.visits) != self.visits
                && enter(self, next)
            {
                pending.extend(self.store.edges(next).iter().map(|edge| edge.1).filter(|next| !next.is_constant()));
            }
        }
    }

    /// The tests in `cond`, stopping once there are more than `limit`.
    pub(super) fn nodes(&mut self, cond: Cond, limit: usize) -> Vec<Cond> {
        let mut found = Vec::new();
        self.walk(cond, |_, node| {
            found.push(node);
            found.len() <= limit
        });
        found
    }

    pub fn is_larger_than(&mut self, cond: Cond, tests: usize) -> bool {
        if cond.is_constant() || self.store.test(cond).most_tests as usize <= tests {
            return false;
        }
        let mut count = 0;
        self.walk(cond, |_, _| {
            count += 1;
            count <= tests
        });
        if count <= tests {
            self.store.test_mut(cond).most_tests = count as u32;
        }
        count > tests
    }

    /// The terms that it tests, oldest first.
    pub fn terms(&mut self, cond: Cond) -> Vec<Term> {
        let mut terms: Vec<Term> =
            self.nodes(cond, usize::MAX).into_iter().map(|node| self.store.test(node).variable.term()).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// Each value of a term after which a test of it changes its outcome.
    pub(crate) fn cuts(&mut self, cond: Cond) -> Vec<(Term, i64)> {
        let nodes = self.nodes(cond, usize::MAX);
        let tests = nodes.into_iter().filter_map(|node| self.first_test(node));
        tests.flat_map(|(term, edges)| edges[..edges.len() - 1].iter().map(move |edge| (term, edge.0))).collect()
    }

    /// What `cond` says about one term alone.
    pub fn about(&mut self, cond: Cond, term: Term) -> Cond {
        let bit = super::store::bit_of(term);
        let may_be_tested = !cond.is_constant() && self.store.test(cond).tested & bit != 0;
        let Some(&variable) = may_be_tested.then(|| self.store.variables.get(&term)).flatten() else {
            return Cond::from(cond != Cond::FALSE);
        };
        let (mut tests, mut is_bypassed) = (SmallVec::<[Cond; 8]>::new(), false);
        self.walk(cond, |conds, node| {
            let own = conds.store.test(node).variable;
            tests.extend((own == variable).then_some(node));
            is_bypassed |= own < variable
                || conds.store.test(node).tested & bit == 0
                || (own > variable && conds.store.edges(node).iter().any(|edge| edge.1 == Cond::TRUE));
            own > variable && !is_bypassed
        });
        if is_bypassed {
            return Cond::TRUE;
        }
        tests.into_iter().fold(Cond::FALSE, |any, test| {
            let allowed = self.redirected(test, |_, next| Cond::from(next != Cond::FALSE));
            self.or(any, allowed)
        })
    }

    /// The intervals that a condition on at most one term allows.
    pub fn intervals(&self, cond: Cond) -> Vec<Range> {
        match cond {
            Cond::FALSE => Vec::new(),
            Cond::TRUE => vec![Range::ALL],
            _ => self.branches(cond).into_iter().filter(|part| part.1 != Cond::FALSE).map(|part| part.0).collect(),
        }
    }

    /// The conjunction of what `cond` says about each term alone.
    pub fn separated(&mut self, cond: Cond) -> Cond {
        let mut alone: Vec<Cond> = self.terms(cond).into_iter().map(|term| self.about(cond, term)).collect();
        alone.retain(|part| !part.is_constant());
        alone.sort_unstable_by_key(|&part| self.store.test(part).variable);
        alone.into_iter().fold(Cond::from(cond != Cond::FALSE), |all, part| self.and(all, part))
    }
}
