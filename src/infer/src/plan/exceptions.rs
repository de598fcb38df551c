//! Bodies without the ways of handling an error that can't lead to a return.

use super::Code;
use sextant_library::{Operation, cxx};

use sextant_ir::{BlockId, Body, CastOp, ControlFlow, FunctionId, InstId, Op, Operand, Terminator};
use std::borrow::Cow;

/// For each function, its simpler body if it has one.
pub(super) fn simplified_bodies(code: &Code) -> Vec<Option<Body>> {
    let throws = throwers(code);
    let simplify = |function: FunctionId| {
        let mut body = Cow::Borrowed(code.body(function)?);
        drop_impossible_throws(&mut body, &throws);
        drop_final_handlers(code, function, &mut body);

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
    (0..body.insts.len() as u32).any(|inst| is_sought(code.library.called(body, InstId(inst))))
}

/// For each function, whether a C++ exception may leave it.
fn throwers(code: &Code) -> Vec<bool> {
    let mut callers = vec![Vec::new(); code.program.functions.len()];
    let mut pending = Vec::new();
    for function in code.functions() {
        let Some(body) = code.body(function) else {
            pending.extend(code.model(function).is_none_or(|model| code.may_throw(model)).then_some(function));
            continue;
        };
        for inst in &body.insts {
            match inst.op {
                Op::Call { callee: Operand::Function(callee), .. } => callers[callee.index()].push(function),
                Op::Call { .. } => pending.push(function),
                _ => {}
            }
        }
    }
    let mut throws = vec![false; callers.len()];
    while let Some(function) = pending.pop() {
        if !code.program[function].no_throw && !std::mem::replace(&mut throws[function.index()], true) {
            pending.extend(&callers[function.index()]);
        }
    }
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

fn drop_final_handlers(code: &Code, function: FunctionId, body: &mut Cow<Body>) {
    // What this one makes of an exception, the generated wrapper around it raises.
    let about = &code.program[function];
    let is_inner_wrapper =
        about.place.is_some_and(|place| code.program.is_generated(place.file)) && about.source_name().ends_with("_try");
    for (exception, tail) in cxx::FINAL_HANDLERS {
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
