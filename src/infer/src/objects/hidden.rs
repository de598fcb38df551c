//! What R keeps out of the model of an object: its class flag, its list of attributes, an environment's bindings.
//!
//! Few routines touch these, so a routine is taken to do so from the first such call on, on every path.

use super::names;
use crate::domain::{Facets, Leaf, ObjectId, Value};
use crate::machine::Machine;
use rustc_hash::FxHashSet;
use sextant_shape::{Cause, Cond, Type};

#[derive(Clone, Default)]
pub(crate) struct Hidden {
    /// The attributes that R may build anew for each read, so that a change to one may not last.
    pub rebuilt: FxHashSet<ObjectId>,
    /// The pointers of unknown origin that the code has used as R objects.
    pub raw_objects: FxHashSet<ObjectId>,
    /// A class and its flag were set apart from each other.
    pub(super) has_loose_flags: bool,
    /// The objects that were given a pairlist of the code's own choosing as their attributes.
    pub(super) raw_holders: Vec<ObjectId>,
    /// The code has made or removed a binding, in what may be any environment.
    pub(super) has_rebound: bool,
    /// What R code can reach and change, with the facets that it may change in R objects.
    pub(super) given_to_r: Vec<(ObjectId, Facets)>,
}

impl Machine {
    pub(super) fn note_rebuilt(&mut self, attribute: &Value) {
        self.hidden.rebuilt.extend(attribute.leaves().filter_map(Leaf::object));
    }

    pub(super) fn has_loose_flag(&self, id: ObjectId) -> bool {
        let may_be_same = matches!(self.identity(id).origin, crate::domain::Origin::Foreign(..));
        self.hidden.has_loose_flags && (may_be_same || self.state.heap.get(id).is_some())
    }

    /// `SET_OBJECT`
    pub fn set_class_flag(&mut self, object: &Value) {
        self.hidden.has_loose_flags = true;
        self.for_objects(object, |machine, id| {
            let unchanged = machine.object(id);
            machine.state.heap.set(id, Some(unchanged));
        });
    }

    /// `OBJECT`
    pub fn has_class(&mut self, object: &Value) -> Cond {
        if object.leaves().filter_map(Leaf::object).any(|id| self.has_loose_flag(id)) {
            return self.algebra.choice();
        }
        self.has_attribute(object, *names::CLASS)
    }

    pub fn note_bindings_changed(&mut self) {
        self.hidden.has_rebound = true;
    }

    fn is_rebound(&mut self, id: ObjectId) -> Cond {
        if self.hidden.has_rebound { self.object_has_type(id, &[Type::Environment]) } else { self.is_rebound_by_r(id) }
    }

    /// `LENGTH`, which refuses an environment.
    pub fn vector_length(&mut self, vector: &Value) -> Value {
        self.map_objects(vector, |machine, id| {
            let is_environment = machine.is_rebound(id);
            let is_other = machine.not(is_environment);
            machine.under(is_other, |machine| machine.object_length(id))
        })
    }

    /// A stored length, which for an environment holds only until a binding is made.
    pub(super) fn unless_rebound(&mut self, id: ObjectId, stored: Value) -> Value {
        let is_environment = self.is_rebound(id);
        if is_environment == Cond::FALSE {
            return stored;
        }
        let counted = |machine: &mut Machine| machine.unknown(Cause::State, "it depends on what an environment holds");
        self.choose(is_environment, counted, |_| stored)
    }
}
