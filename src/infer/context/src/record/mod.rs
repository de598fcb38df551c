//! Writing the trace. Nothing else adds to it.

mod events;
mod handles;
mod uses;
mod writes;

pub use events::*;
pub use handles::*;
pub use uses::*;
pub use writes::*;

use crate::prelude::*;
use sextant_ir::{Body, InstId};
use sextant_state::{Assignment, Edit, Purpose};

/// Records a change to an object for explanations.
pub fn edit(cx: &mut Context, id: ObjectId, edit: Edit) {
    if cx.trace.is_for(Purpose::Explanation) {
        cx.trace.variables.edit(cx.identities[id].site, Site { ordinal: 0, ..cx.site }, edit);
    }
}

pub fn assignment(cx: &mut Context, body: &Body, inst: InstId, value: &Value) {
    let is_object = value.leaves().any(|leaf| leaf.object().is_some_and(|id| Value::One(leaf) == cx.reference(id)));
    if is_object && body.variables.iter().any(|variable| variable.value == inst) {
        let site = Site { ordinal: 0, ..cx.site };
        cx.trace.variables.assign(Assignment { site, value: value.clone(), state: cx.state.clone() });
    }
}

/// Names a `.External` parameter after the first variable that receives it, or the one number in it.
pub fn receiver(cx: &mut Context, body: &Body, inst: InstId, value: &Value) {
    let terms = &cx.algebra.terms;
    let path = |leaf: Leaf| match (leaf, cx.origin_of(leaf)) {
        (_, Some(Origin::Foreign(path, _))) => Some(path),
        (Leaf::Number(term), _) if matches!(terms.op(term), Some(Op::IntegerAt | Op::LogicalAt | Op::DoubleAt)) => {
            Some(terms.child(term, 0))
        }
        _ => None,
    };
    let Some(Op::Param(position)) = value.leaves().find_map(path).and_then(|path| terms.op(path)) else { return };
    if let name @ None = cx.trace.variables.receiver(position) {
        *name = body.variables.iter().find(|variable| variable.value == inst).map(|variable| variable.name.clone());
    }
}
