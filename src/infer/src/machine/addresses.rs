//! Arithmetic on addresses.

use super::Machine;
use super::arithmetic::MAX_TERM_SIZE;
use crate::domain::{Leaf, Value};
use sextant_shape::Term;

impl Machine {
    /// A number or a pointer, plus an amount.
    pub fn advanced(&mut self, value: &Value, amount: Term) -> Value {
        let mut cases = value.cases();
        for (_, leaf) in &mut cases {
            match leaf {
                Leaf::Number(term) | Leaf::Pointer(_, term) => *term = self.algebra.terms.add(*term, amount),
                Leaf::Header { .. } | Leaf::Function(_) => return self.data_dependent(),
                _ => {}
            }
        }
        Value::of(&cases, value.is_loose())
    }

    /// The address that is some bytes on from another.
    pub fn field(&mut self, aggregate: &Value, offset: i64) -> Value {
        let offset = self.algebra.terms.int(offset);
        self.advanced(aggregate, offset)
    }

    /// `pointer + index * stride`
    pub fn indexed(&mut self, pointer: &Value, index: &Value, stride: i64) -> Value {
        let index = self.unwrapped_size(index);
        self.map(&index, |machine, leaf| match leaf {
            Leaf::Number(index) if machine.algebra.terms.size(index) <= MAX_TERM_SIZE => {
                let amount = machine.algebra.terms.scale(index, stride);
                machine.advanced(pointer, amount)
            }
            _ => {
                machine.escape(&Value::One(leaf));
                machine.somewhere_in(pointer)
            }
        })
    }

    /// The null pointer has no elements, so the index can only be 0 where an empty container's data is null.
    pub(super) fn element_of(&mut self, array: &Value, index: &Value, stride: i64) -> Value {
        let null = Leaf::Number(self.zero);
        let is_stated = |leaf| matches!(leaf, Leaf::Number(index) if self.algebra.terms.newest_symbol(index) == 0);
        if !array.leaves().any(|leaf| leaf == null) || index.leaves().all(is_stated) {
            return self.indexed(array, index, stride);
        }
        self.map(
            array,
            |machine, leaf| {
                if leaf == null { Value::One(leaf) } else { machine.indexed(&Value::One(leaf), index, stride) }
            },
        )
    }

    /// A pointer to an unknown offset in whatever this one points into.
    pub fn somewhere_in(&mut self, pointer: &Value) -> Value {
        self.map(pointer, |machine, leaf| match leaf.object() {
            Some(id) => Value::One(Leaf::Inside(id)),
            None if matches!(leaf, Leaf::Unknown(_)) || machine.constant_of(leaf) == Some(0) => Value::One(leaf),
            None => machine.data_dependent(),
        })
    }
}
