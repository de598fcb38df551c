//! Puts requirements in an order in which R can test them.

use sextant_shape::{RCode, Word};

/// Each condition comes after those on the types and lengths of the objects that it subscripts. Nothing else moves.
pub(super) fn in_testable_order(conditions: &[RCode]) -> Vec<RCode> {
    let gated: Vec<Vec<&RCode>> = conditions.iter().map(|condition| gated_objects(condition)).collect();
    let mut order = TestOrder { conditions, gated, is_seen: vec![false; conditions.len()], placed: Vec::new() };
    (0..conditions.len()).for_each(|at| order.place(at));
    order.placed
}

struct TestOrder<'a> {
    conditions: &'a [RCode],
    gated: Vec<Vec<&'a RCode>>,
    is_seen: Vec<bool>,
    placed: Vec<RCode>,
}

impl TestOrder<'_> {
    fn place(&mut self, at: usize) {
        if std::mem::replace(&mut self.is_seen[at], true) {
            return;
        }
        for other in 0..self.conditions.len() {
            if self.gated[other].iter().any(|object| subscripts(&self.conditions[at], object)) {
                self.place(other);
            }
        }
        self.placed.push(self.conditions[at].clone());
    }
}

/// The objects whose type or length a condition tests, without subscripting them itself.
fn gated_objects(condition: &RCode) -> Vec<&RCode> {
    let tests =
        condition.parts().filter_map(RCode::as_call).filter(|call| matches!(call.0, Word::TypeOf | Word::Length));
    tests.flat_map(|call| call.1).filter(|object| !subscripts(condition, object)).collect()
}

fn subscripts(condition: &RCode, object: &RCode) -> bool {
    condition.parts().any(|part| matches!(part.as_call(), Some((Word::Index, [own, _])) if own == object))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_length_is_tested_before_the_element_is_read() {
        let given = ["x[[5]][[1]] > 0", "ax[[1]] > 0", "length(x[[5]]) >= 1", "length(y) > 0", "length(x) >= 5"];
        let given = given.map(super::RCode::parse);
        assert_eq!(super::in_testable_order(&given), [4, 2, 0, 1, 3].map(|at| given[at].clone()));
    }
}
