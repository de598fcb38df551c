//! All that is known at one point of the code, over every path that leads there.

use crate::table::Heap;
use crate::{ObjectId, Why};
use sextant_library::{Evaluation, Facets};
use sextant_shape::{Cond, Name, Term};
use std::sync::Arc;

/// What an access that is sure to have happened shows of a vector: `length >= least`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Need {
    pub length: Term,
    pub least: Term,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// Any foreign object may be the one that changed.
    Aliases,
    /// It was one of the code's own objects, which only something that came from elsewhere can be.
    Opaque,
    /// Anything inside the object may have changed.
    Below,
    /// Only the object changed, which matters to claims about what holds it.
    Itself,
    /// A cons cell that isn't followed one by one got another tail or tag, so no pairlist's length or names are sure.
    Chains,
    /// An environment or an external pointer may have other attributes. With no path, R code has run, and an
    /// environment may have other bindings too. It has no facets, as it shows only where the type allows.
    References(Evaluation),
}

/// A change that may show in foreign objects that the state has no entry for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mutation {
    /// The object that changed, if it is known.
    pub path: Option<Term>,
    pub facets: Facets,
    /// If only one attribute changed, which.
    pub attribute: Option<Name>,
    pub spread: Spread,
    pub why: Why,
}

impl Mutation {
    pub fn by_r(r_code: Evaluation, why: Why) -> Mutation {
        Mutation::anywhere(Facets::NONE, Spread::References(r_code), why)
    }

    /// A change to an object that isn't known.
    pub fn anywhere(facets: Facets, spread: Spread, why: Why) -> Mutation {
        Mutation { path: None, facets, attribute: None, spread, why }
    }
}

#[derive(Clone)]
pub struct State {
    /// What holds on these paths.
    pub path: Cond,
    pub heap: Heap,
    /// Sorted: the objects in `heap` that a pointer of unknown origin may lead to.
    pub exposed: Arc<Vec<ObjectId>>,
    pub mutations: Arc<Vec<Mutation>>,
    /// Each with a condition under which its access is sure to have happened.
    pub needs: Arc<Vec<(Need, Cond)>>,
}

impl Default for State {
    fn default() -> State {
        State {
            path: Cond::TRUE,
            heap: Heap::default(),
            exposed: Arc::default(),
            mutations: Arc::default(),
            needs: Arc::default(),
        }
    }
}

impl State {
    pub fn is_exposed(&self, id: ObjectId) -> bool {
        self.exposed.binary_search(&id).is_ok()
    }

    /// Returns whether that is news.
    pub fn expose(&mut self, id: ObjectId) -> bool {
        let position = self.exposed.binary_search(&id).err();
        position.inspect(|&position| Arc::make_mut(&mut self.exposed).insert(position, id)).is_some()
    }

    /// Returns whether that is news.
    pub fn record(&mut self, mutation: Mutation) -> bool {
        let is_new = !self.mutations.contains(&mutation);
        if is_new {
            Arc::make_mut(&mut self.mutations).push(mutation);
        }
        is_new
    }
}
