//! The instructions that read a number out of an input, and those that reach memory by one.

use super::{Carried, FunctionView};
use sextant_ir::{InstId, Op, Operand, Ty};
use sextant_library::{Memory, Operation};
use sextant_shape::Type;

/// The type of the element or the scalar that an instruction reads from an input.
pub fn read(view: &FunctionView, inst: InstId, carried: Carried) -> Option<Ty> {
    let is_read = match (carried, view.operation(inst)) {
        (Carried::Elements, _) => matches!(view.body[inst].op, Op::Load { .. }),
        (Carried::Object, operation) => {
            matches!(operation, Operation::Element(_) | Operation::AsScalar(Type::Integer | Type::Double))
        }
        _ => false,
    };
    is_read.then_some(view.body[inst].ty)
}

/// Whether a read is of one element among many.
pub fn is_element(view: &FunctionView, read: InstId) -> bool {
    match (view.body[read].op.operands().last().and_then(|it| view.body.definition(it)), view.operation(read)) {
        (_, Operation::AsScalar(_)) => false,
        (_, Operation::Element(_)) => !matches!(view.arguments(read), [_, Operand::Int(_)]),
        (Some(Op::Offset { scaled, .. }), _) => !scaled.is_empty(),
        (address, _) => matches!(address, Some(Op::Phi(_))),
    }
}

/// What an integer is used as, where one that is far out of range damages memory. R's allocators refuse such a size.
pub fn reaching(view: &FunctionView, inst: InstId, value: Operand) -> Option<&'static str> {
    let is_at = |position: usize| view.arguments(inst).get(position) == Some(&value);
    let is_accessed = || view.users(Operand::Inst(inst)).insts.iter().any(|&user| view.access(user).is_some());
    match (&view.body[inst].op, view.operation(inst)) {
        (Op::Offset { scaled, .. }, _) if scaled.iter().any(|part| part.0 == value) && is_accessed() => {
            Some("an index")
        }
        (_, Operation::Element(_) | Operation::SetElement(_)) if is_at(1) => Some("an index"),
        (_, Operation::CopyMemory | Operation::FillMemory) if is_at(2) => Some("a size"),
        (Op::Alloca { .. }, _) => Some("a size"),
        (_, Operation::Allocate { .. } | Operation::Reallocate) => {
            let facts = view.facts(inst).filter(|facts| facts.memory != Some(Memory::Transient))?;
            facts.sizes.iter().copied().any(is_at).then_some("a size")
        }
        _ => None,
    }
}

/// Whether an address lies in a vector's data.
pub fn is_in_vector(view: &FunctionView, address: Operand) -> bool {
    view.body.base_of(address).inst().is_some_and(|base| matches!(view.operation(base), Operation::Data(_)))
}

/// Whether a value is read straight from an R object.
pub fn is_from_r(view: &FunctionView, value: Operand) -> bool {
    value.inst().is_some_and(|inst| match view.body[inst].op {
        Op::Load { address } => is_in_vector(view, address),
        _ => matches!(view.operation(inst), Operation::AsScalar(_) | Operation::Element(_)),
    })
}
