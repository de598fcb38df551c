//! How many bytes a block of C memory has.

use super::{LibraryCall, RunView, calls};
use sextant_ir::{BinaryOp, Op as Instruction, Operand};
use sextant_library::Operation;
use sextant_memory::numbers;
use sextant_state::{EventKind, Leaf, ObjectId, Origin, Value};

/// Of a variable that is declared with its size.
pub fn fixed_size(run: &RunView, object: ObjectId) -> Option<i64> {
    let identity = run.cx.identity(object);
    let bytes = match (identity.origin, run.op_at(identity.site)) {
        (Origin::Global(global), _) => run.code.program[global].initializer.as_ref()?.size,
        (Origin::Stack, Some(&Instruction::Alloca { bytes, count: Operand::Int(count) })) => {
            bytes.checked_mul(count.try_into().ok()?)?
        }
        _ => return None,
    };
    bytes.try_into().ok()
}

pub fn size(run: &mut RunView, object: ObjectId) -> Option<Value> {
    let factors = match (fixed_size(run, object), run.op_at(run.cx.identity(object).site)) {
        (Some(bytes), _) => return (!is_class(run, object)).then(|| run.cx.int(bytes)),
        (_, Some(&Instruction::Alloca { bytes, .. })) => {
            vec![run.cx.array_lengths.get(&object)?.clone(), run.cx.int(bytes as i64)]
        }
        _ if matches!(run.cx.origin(object), Origin::Heap { .. }) => allocated(run, object)?,
        _ => return None,
    };
    let one = run.cx.int(1);
    Some(factors.iter().fold(one, |product, factor| numbers::compute(run.cx, BinaryOp::Mul, &product, factor)))
}

/// A container may keep a few elements inside itself, among its other fields.
fn is_class(run: &RunView, object: ObjectId) -> bool {
    let site = run.cx.identity(object).site;
    let body = run.code.body(site.function).filter(|_| run.cx.origin(object) == Origin::Stack);
    body.filter(|_| run.code.program[site.function].is_mangled()).is_some_and(|body| {
        let variable = body.variables.iter().find(|variable| Some(variable.value) == site.inst);
        let declared = variable.and_then(|variable| variable.source_type.as_ref());
        declared.is_none_or(|ty| ty.resolved.contains('<') && !ty.resolved.contains("std::array<"))
    })
}

/// The factors of a size that a call was given.
fn allocated(run: &mut RunView, object: ObjectId) -> Option<Vec<Value>> {
    let LibraryCall { facts: maker, arguments, at, .. } = calls::making(run, object)?;
    if let Operation::AllocateVectorStorage(Some(bytes)) = maker.operation {
        return (!grows(run, object, at)).then(|| Some(vec![arguments.get(1)?.clone(), run.cx.int(bytes.into())]))?;
    }
    // Other containers have their blocks from `new`, and may be taken to keep them as they grow.
    let is_sized = !maker.sizes.is_empty() && !maker.is_single_new();
    maker.sizes.iter().map(|&position| arguments.get(position).cloned()).collect::<Option<_>>().filter(|_| is_sized)
}

/// A `std::vector` that grows is taken to keep its block, which then has no size.
fn grows(run: &RunView, block: ObjectId, made: usize) -> bool {
    (made..run.last()).any(|at| {
        let EventKind::Call { function, arguments, state } = &run.events[at].kind else { return false };
        let holds_block = |vector| state.heap.get(vector).is_none_or(|it| it.children().contains(&block));
        matches!(run.code.library.operation(*function), Operation::GrowVector(_))
            && arguments[0].leaves().filter_map(Leaf::object).any(holds_block)
    })
}
