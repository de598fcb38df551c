//! Turns a decision diagram into a short "or" of "and"s, for people to read.

use super::{Cond, Conds};
use crate::Term;

/// A condition on one term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Literal {
    pub term: Term,
    pub holds: Cond,
}

/// Literals that all hold, oldest term first.
pub(crate) type Cube = Vec<Literal>;

impl Conds {
    /// Cubes whose union agrees with `cond` wherever `care` holds; `None` if that takes over `limit` literals.
    pub(crate) fn cover(&mut self, cond: Cond, care: Cond, limit: usize) -> Option<Vec<Cube>> {
        let forbidden = self.without(care, cond);
        let wanted = self.and(cond, care);
        let mut remaining = wanted;
        let mut cubes: Vec<Cube> = Vec::new();
        while remaining != Cond::FALSE {
            let mut cube = self.some_path(remaining);
            self.enlarge(&mut cube, forbidden, wanted);
            let covered = self.conjunction(&cube);
            remaining = self.without(remaining, covered);
            cubes.push(cube);
            if self.overflowed || cubes.iter().map(Vec::len).sum::<usize>() > 2 * limit {
                return None;
            }
        }
        for index in (0..cubes.len()).rev() {
            let cube = cubes.remove(index);
            let others = cubes.iter().fold(Cond::FALSE, |so_far, other| {
                let other = self.conjunction(other);
                self.or(so_far, other)
            });
            if !self.implies(wanted, others) {
                cubes.insert(index, cube);
            }
        }
        (cubes.iter().map(Vec::len).sum::<usize>() <= limit).then_some(cubes)
    }

    pub(crate) fn conjunction(&mut self, literals: &[Literal]) -> Cond {
        literals.iter().fold(Cond::TRUE, |so_far, literal| self.and(so_far, literal.holds))
    }

    fn some_path(&mut self, mut cond: Cond) -> Cube {
        let mut cube = Cube::new();
        while !cond.is_constant() {
            let open = self.store.edges(cond).iter().map(|edge| edge.1).filter(|&next| next != Cond::FALSE);
            let next = open.min().unwrap_or(Cond::TRUE);
            let holds = self.redirected(cond, |_, other| Cond::from(other == next));
            cube.insert(0, Literal { term: self.store.test(cond).variable.term(), holds });
            cond = next;
        }
        cube
    }

    /// Drops or widens each literal as far as the cube stays clear of `forbidden`.
    fn enlarge(&mut self, cube: &mut Cube, forbidden: Cond, wanted: Cond) {
        for index in (0..cube.len()).rev() {
            let literal = cube.remove(index);
            let others = self.conjunction(cube);
            if self.intersects(others, forbidden) {
                cube.insert(index, literal);
            }
        }
        for index in 0..cube.len() {
            let Literal { term, holds } = cube.remove(index);
            let others = self.conjunction(cube);
            let [bad, good] = [forbidden, wanted].map(|region| {
                let reached = self.and(others, region);
                self.about(reached, term)
            });
            let gained = self.without(good, bad);
            cube.insert(index, Literal { term, holds: self.or(holds, gained) });
        }
    }
}
