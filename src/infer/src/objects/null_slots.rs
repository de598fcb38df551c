//! A slot that holds `NULL`. R stores a symbol there, which `getAttrib` gives as it is, and which claims count as `NULL`.

use crate::domain::{Constant, Leaf, ObjectId, Origin, Value};
use crate::machine::Machine;
use sextant_shape::Name;

const STAND_IN: &str = "\u{1}NULL\u{1}";
/// R checks the values of these attributes, and its own code reads them without a test for that symbol.
const CHECKED: [&str; 7] = ["names", "dim", "dimnames", "class", "row.names", "tsp", "comment"];

impl Machine {
    /// What `getAttrib` gives, where the attribute of an object counts as `value`.
    pub fn unless_null_slot(&mut self, id: ObjectId, name: Name, value: Value) -> Value {
        // An outsider may be that symbol as it is.
        let is_outsider = |leaf: Leaf| leaf.object().is_none_or(|held| self.identity(held).why.is_some());
        if CHECKED.contains(&name.as_str()) || value.leaves().all(is_outsider) {
            return value;
        }
        // `slot<-` and `attributes<-` give one to any object, S4 or not.
        let stored = self.object(id).stored_attribute(name).clone();
        let is_given = self.test(&stored, |_, leaf| (!matches!(leaf, Leaf::Pointer(..))).into());
        let (is_s4, is_null) = (self.is_s4(id), self.is_null(&value));
        let may_hold_one = self.or(is_s4, is_given);
        let may_be_slot = self.and(may_hold_one, is_null);
        if !self.possible(may_be_slot) {
            return value;
        }
        let exists = self.algebra.choice();
        let (is_slot, stand_in) =
            (self.and(may_be_slot, exists), self.constant_reference(Constant::Symbol(STAND_IN.into())));
        self.pick(is_slot, stand_in, value)
    }

    /// What a value counts as once it is stored as an attribute.
    pub fn as_slot(&mut self, value: &Value) -> Value {
        let stand_in = |machine: &Machine, leaf: Leaf| {
            let origin = leaf.object().map(|id| machine.identity(id).origin);
            matches!(origin, Some(Origin::Constant(Constant::Symbol(name))) if name.as_str() == STAND_IN)
        };
        if !value.leaves().any(|leaf| stand_in(self, leaf)) {
            return value.clone();
        }
        self.map(value, |machine, leaf| if stand_in(machine, leaf) { machine.nil() } else { Value::One(leaf) })
    }
}
