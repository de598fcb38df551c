//! The library calls in a timeline.

use super::{EventIndex, RunView};
use sextant_ir::Function;
use sextant_library::names::spoken_name;
use sextant_library::{Facts, Operation, attribute};
use sextant_shape::{Name, Op, Term};
use sextant_state::{Constant, Event, EventKind, Leaf, ObjectId, Origin, Role, Site, Value};

/// A call of a library function, or of one that is modelled as such.
#[derive(Clone, Copy)]
pub struct LibraryCall<'a> {
    pub at: EventIndex,
    pub site: Site,
    pub function: &'a Function,
    pub facts: &'a Facts,
    pub arguments: &'a [Value],
}

impl<'a> LibraryCall<'a> {
    /// `None` for another event, or for a function of which nothing is known.
    pub fn at(run: &RunView<'a>, at: EventIndex) -> Option<Self> {
        let Event { site, kind: EventKind::Call { function, ref arguments, .. }, .. } = run.events[at] else {
            return None;
        };
        Some(Self { at, site, function: &run.code.program[function], facts: run.code.model(function)?, arguments })
    }

    /// Such as "`allocVector()`".
    pub fn name(&self) -> String {
        format!("`{}()`", spoken_name(&self.function.name))
    }

    /// Whether an argument may be an object.
    pub fn has(&self, position: usize, object: ObjectId) -> bool {
        self.arguments.get(position).is_some_and(|value| value.leaves().any(|leaf| leaf.object() == Some(object)))
    }
}

/// The latest comes first.
pub fn before<'a>(run: &RunView<'a>, at: EventIndex) -> impl Iterator<Item = LibraryCall<'a>> {
    (0..at).rev().filter_map(|earlier| LibraryCall::at(run, earlier))
}

/// The last call before a moment of one of some operations, on an object.
pub fn last_on(run: &RunView, at: EventIndex, operations: &[Operation], object: ObjectId) -> Option<EventIndex> {
    before(run, at).find(|call| call.has(0, object) && operations.contains(&call.facts.operation)).map(|call| call.at)
}

/// The call that made an object.
pub fn making<'a>(run: &RunView<'a>, id: ObjectId) -> Option<LibraryCall<'a>> {
    let made = Site { ordinal: 0, ..run.cx.identity(id).site };
    let after = run.events.partition_point(|event| event.objects <= id.0);
    (0..after).rev().take_while(|&at| run.events[at].site == made).find_map(|at| LibraryCall::at(run, at))
}

/// The call of R code whose result lies at a path.
pub fn evaluation(run: &RunView, path: Term) -> Option<EventIndex> {
    let id = [Role::Object, Role::Raw].iter().find_map(|&role| run.cx.identities.find(Origin::Foreign(path, role)))?;
    let LibraryCall { at, facts, .. } = matches!(run.cx.op(path), Some(Op::Symbol(..))).then(|| making(run, id))??;
    matches!(facts.operation, Operation::Evaluate | Operation::TryEvaluate | Operation::Apply | Operation::LookUp)
        .then_some(at)
}

/// The name of the attribute that a call sets, and its value.
pub fn attribute_set<'a>(run: &RunView, call: LibraryCall<'a>) -> Option<(Name, &'a Value)> {
    let name = match call.facts.operation {
        Operation::SetNames => *attribute::NAMES,
        Operation::SetNamed(name) => name.into(),
        Operation::SetClass => *attribute::CLASS,
        Operation::SetAttribute => {
            let Value::One(Leaf::Pointer(id, _)) = call.arguments.get(1)? else { return None };
            let Origin::Constant(Constant::Symbol(name)) = run.cx.origin(*id) else { return None };
            name
        }
        _ => return None,
    };
    Some((name, call.arguments.last().filter(|_| call.arguments.len() > 1)?))
}

/// Whether the block that leads to a moment calls code that isn't followed.
pub fn ends_unseen(run: &RunView, at: EventIndex) -> bool {
    let is_start =
        |event: &&Event| event.site.context == run.site(at).context && matches!(event.kind, EventKind::Block(_));
    let model = |site| run.code.model(run.op_at(site)?.callee()?);
    let mut block = run.events[..at].iter().rev().take_while(|event| !is_start(event));
    block.any(|event| matches!(event.kind, EventKind::Handed { .. }) && model(event.site).is_none_or(Facts::runs_r))
}
