//! Puts requirements in an order in which R can test them.

/// Each condition comes after those on the types and lengths of the objects that it subscripts. Nothing else moves.
pub(super) fn in_testable_order(conditions: &[String]) -> Vec<String> {
    let gated: Vec<Vec<&str>> = conditions.iter().map(|condition| gated_objects(condition)).collect();
    let mut order = Order { conditions, gated, is_seen: vec![false; conditions.len()], placed: Vec::new() };
    (0..conditions.len()).for_each(|at| order.place(at));
    order.placed
}

struct Order<'a> {
    conditions: &'a [String],
    gated: Vec<Vec<&'a str>>,
    is_seen: Vec<bool>,
    placed: Vec<String>,
}

impl Order<'_> {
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
fn gated_objects(condition: &str) -> Vec<&str> {
    let starts = ["typeof(", "length("].into_iter().flat_map(|call| condition.match_indices(call));
    let objects = starts.filter_map(|(at, call)| {
        let (rest, mut depth) = (&condition[at + call.len()..], 1);
        let closes = |next: char| {
            depth += i32::from(next == '(') - i32::from(next == ')');
            depth == 0
        };
        Some(&rest[..rest.find(closes)?])
    });
    objects.filter(|object| !subscripts(condition, object)).collect()
}

fn subscripts(condition: &str, object: &str) -> bool {
    let is_in_name = |last: char| last.is_alphanumeric() || "._".contains(last);
    let mut uses = condition.match_indices(object);
    uses.any(|(at, _)| condition[at + object.len()..].starts_with("[[") && !condition[..at].ends_with(is_in_name))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_length_is_tested_before_the_element_is_read() {
        let given = ["x[[5]][[1]] > 0", "ax[[1]] > 0", "length(x[[5]]) >= 1", "length(y) > 0", "length(x) >= 5"];
        let ordered = super::in_testable_order(&given.map(String::from));
        assert_eq!(ordered, [given[4], given[2], given[0], given[1], given[3]]);
    }
}
