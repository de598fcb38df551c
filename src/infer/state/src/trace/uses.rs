//! The ways in which parameters and their parts are used.

use rustc_hash::FxHashSet;
use sextant_shape::{Form, Name, Term, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// It is taken out of what holds it.
    Reached,
    /// It is used as this type; with `true`, after a test had made sure of that.
    As(Type, bool),
    /// To this type, if that is known.
    Coerced(Option<Type>),
    Tested(Type),
    Form(Form),
    ComparedWith(Name),
}

#[derive(Clone, Default)]
pub struct Uses {
    in_order: Vec<(Term, Use)>,
    all: FxHashSet<(Term, Use)>,
}

impl Uses {
    pub fn add(&mut self, path: Term, used: Use) {
        self.in_order.extend(self.all.insert((path, used)).then_some((path, used)));
    }

    pub fn has(&self, path: Term, used: Use) -> bool {
        self.all.contains(&(path, used))
    }

    pub fn in_order(&self) -> &[(Term, Use)] {
        &self.in_order
    }
}
