//! Bodies without the ways of handling an error that can't lead to a return.

use super::Code;
use sextant_library::{Operation, cxx};

use sextant_ir::{BlockId, Body, CastOp, ControlFlow, FunctionId, InstId, Mangled, Op, Operand, Terminator, reach};
use std::borrow::Cow;

/// How many strings deep the text of a message is sought.
const MAX_TEXT_DEPTH: u32 = 2;

/// For each function, its simpler body if it has one.
pub(super) fn simplified_bodies(code: &Code) -> Vec<Option<Body>> {
    let (throws, may_be_silent) = (throwers(code), silent_throwers(code));
    let simplify = |function: FunctionId| {
        let mut body = Cow::Borrowed(code.body(function)?);
        drop_impossible_throws(&mut body, &throws);
        drop_final_handlers(code, function, &mut body, may_be_silent[function.index()]);

        if matches!(body, Cow::Owned(_))
            || body.blocks.iter().any(is_invoke)
            || calls(code, &body, |it| it == Operation::SetJump)
        {
            drop_dead_ends(code, &mut body);
        }
        if let Cow::Owned(body) = body { Some(body) } else { None }
    };
    code.functions().map(simplify).collect()
}

/// Whether a simplified body may go on after an error in a call.
pub(super) fn catches(code: &Code, body: &Body) -> bool {
    body.blocks.iter().any(is_invoke) || calls(code, body, Operation::resumes)
}

fn is_invoke(block: &sextant_ir::Block) -> bool {
    matches!(block.terminator, Terminator::Invoke { .. })
}

fn calls(code: &Code, body: &Body, is_sought: impl Fn(Operation) -> bool) -> bool {
    body.direct_calls().any(|(_, callee, _)| is_sought(code.library.operation(callee)))
}

/// For each function, whether a C++ exception may leave it.
fn throwers(code: &Code) -> Vec<bool> {
    let is_source = |&function: &FunctionId| {
        code.body(function).is_none() && code.model(function).is_none_or(|model| code.may_throw(model))
    };
    passing_on(code, code.functions().filter(is_source).collect(), true)
}

/// Likewise, one of the user's own whose message may be empty.
fn silent_throwers(code: &Code) -> Vec<bool> {
    let is_source = |&function: &FunctionId| {
        let Some(body) = code.body(function).filter(|_| !code.program.is_from_library(function)) else { return false };
        let mut throws = body.direct_calls().filter(|call| code.library.operation(call.1) == Operation::Throw);
        throws.any(|(.., given)| given.first().is_some_and(|&thrown| !has_text(code, body, thrown, MAX_TEXT_DEPTH)))
    };
    let sources: Vec<FunctionId> = code.functions().filter(|_| code.features.throws_errors).filter(is_source).collect();
    if sources.is_empty() {
        return vec![false; code.program.functions.len()];
    }
    // A call through a pointer counts only if there is a pointer to such a function, as there is to a virtual one.
    let directly = passing_on(code, sources.clone(), false);
    let is_silent = |it: FunctionId| directly[it.index()] && code.program[it].is_mangled();
    if code.functions_in_data().any(is_silent) { passing_on(code, sources, true) } else { directly }
}

/// Whether a library makes an exception or a string from a literal that isn't empty.
fn has_text(code: &Code, body: &Body, object: Operand, depth: u32) -> bool {
    let is_text = |&source: &Operand| match code.program.literal(source) {
        Some(text) => !text.is_empty(),
        None => depth > 0 && matches!(source, Operand::Inst(_)) && has_text(code, body, source, depth - 1),
    };
    let mut makers = body.direct_calls().filter(|(.., given)| given.first() == Some(&object));
    makers.any(|(_, maker, given)| Mangled(&code.program[maker].name).is_standard() && given[1..].iter().any(is_text))
}

/// For each function, whether an exception from one of `sources` may leave it.
fn passing_on(code: &Code, mut sources: Vec<FunctionId>, through_pointers: bool) -> Vec<bool> {
    let mut callers = vec![Vec::new(); code.program.functions.len()];
    for function in code.functions() {
        for inst in code.body(function).iter().flat_map(|body| &body.insts) {
            // Whoever names a function may have it called.
            let named = inst.op.operands().filter_map(Operand::function).filter(|_| !through_pointers);
            inst.op.callee().into_iter().chain(named).for_each(|callee| callers[callee.index()].push(function));
            let is_indirect = matches!(inst.op, Op::Call { .. }) && inst.op.callee().is_none();
            sources.extend((is_indirect && through_pointers).then_some(function));
        }
    }
    let mut throws = vec![false; callers.len()];
    let may_throw = |function: &FunctionId| !code.program[*function].no_throw;
    let callers = |callee: FunctionId| callers[callee.index()].iter().copied().filter(may_throw);
    reach(sources.into_iter().filter(may_throw), callers).for_each(|function| throws[function.index()] = true);
    throws
}

fn drop_impossible_throws(body: &mut Cow<Body>, throws: &[bool]) {
    for index in 0..body.blocks.len() {
        if let Terminator::Invoke { normal, .. } = body.blocks[index].terminator
            && let Some(call) = body.blocks[index].inst_ids().last()
            && body[call].op.callee().is_some_and(|callee| !throws[callee.index()])
        {
            body.to_mut().blocks[index].terminator = Terminator::Jump(normal);
        }
    }
}

fn drop_final_handlers(code: &Code, function: FunctionId, body: &mut Cow<Body>, may_be_silent: bool) {
    // What this one makes of an exception, the generated wrapper around it raises.
    let about = &code.program[function];
    let is_inner_wrapper =
        about.place.is_some_and(|place| code.program.is_generated(place.file)) && about.source_name().ends_with("_try");
    // cpp11 raises no error for an empty message, and returns `NULL`.
    for (exception, tail) in cxx::FINAL_HANDLERS.into_iter().filter(|it| !may_be_silent || it.0 != cxx::CPP11_ERROR) {
        let is_test = |inst: InstId| match &body[inst].op {
            Op::Call { arguments, .. } if code.library.called(body, inst) == Operation::ExceptionType => {
                matches!(arguments[..], [Operand::Global(ty, _)] if code.program[ty].name == exception)
            }
            _ => false,
        };
        let tests: Vec<usize> = (0..body.blocks.len()).filter(|&id| body.blocks[id].inst_ids().any(is_test)).collect();
        // With two, one is the user's own.
        if let [test] = tests[..]
            && (is_inner_wrapper || calls(code, body, |it| it == tail))
        {
            body.to_mut().blocks[test].terminator = Terminator::Unreachable;
        }
    }
}

/// The instruction that a block's branch compares with zero, and where it leads for zero and for any other value.
fn zero_test(body: &Body, block: usize) -> Option<(InstId, BlockId, BlockId)> {
    let Terminator::Branch { condition: Operand::Inst(test), then, otherwise } = body.blocks[block].terminator else {
        return None;
    };
    match body[test].op {
        Op::Compare { predicate, left: Operand::Inst(tested), right: Operand::Int(0), .. }
            if predicate.less == predicate.greater =>
        {
            Some(if predicate.equal { (tested, then, otherwise) } else { (tested, otherwise, then) })
        }
        _ => None,
    }
}

fn replace_by_zero(body: &mut Cow<Body>, inst: InstId) {
    let inst = &mut body.to_mut().insts[inst.index()];
    inst.op = Op::Cast { op: CastOp::Reinterpret, value: Operand::Int(0), from: inst.ty };
}

/// Ends each block from which no return can be reached, and drops the edges that errors take to such blocks.
fn drop_dead_ends(code: &Code, body: &mut Cow<Body>) {
    let flow = ControlFlow::of(body);
    for block in 0..body.blocks.len() {
        let simpler = match (&body.blocks[block].terminator, zero_test(body, block)) {
            (Terminator::Unreachable, _) => continue,
            _ if !flow.is_live(BlockId(block as u32)) => Terminator::Unreachable,
            (&Terminator::Invoke { normal, unwind }, _) if !flow.is_live(unwind) => Terminator::Jump(normal),
            (_, Some((call, first, again)))
                if code.library.called(body, call) == Operation::SetJump && !flow.is_live(again) =>
            {
                replace_by_zero(body, call);
                Terminator::Jump(first)
            }
            _ => continue,
        };
        body.to_mut().blocks[block].terminator = simpler;
    }
    // One that can't be reached catches nothing.
    for block in (0..body.blocks.len()).filter(|&block| !flow.is_live(BlockId(block as u32))) {
        for inst in body.blocks[block].inst_ids() {
            if code.library.called(body, inst) == Operation::SetJump {
                replace_by_zero(body, inst);
            }
        }
    }
}
