use crate::evidence::{Draft, EventIndex, LibraryCall, RunView, SymbolicLoop, calls, places, reach, require, values};
use crate::{Hook, Rule, Set, Severity};
use sextant_ir::{Op as Instruction, Operand};
use sextant_library::Operation::{AsScalar, Coerce, HasPlainType, HasType};
use sextant_library::{Interface, Link, Operation};
use sextant_shape::{Op, Type};
use sextant_state::{EventKind, Origin, Value};

pub const RULE: Rule = Rule {
    name: "external-first-cell",
    set: Set::Border,
    summary: "a `.External` routine that takes the first cell of its list for an argument",
    docs: "The first cell holds the routine's own name or address, and the arguments follow it. It is an error.",
    faulty: "\
SEXP twice(SEXP args)
{
    return ScalarReal(2 * asReal(CAR(args))); //~ error
}
static const R_ExternalMethodDef externals[] = {{\"twice\", (DL_FUNC) &twice, 1}, {NULL, NULL, 0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }",
    mended: "\
SEXP twice(SEXP args)
{
    return ScalarReal(2 * asReal(CADR(args)));
}
static const R_ExternalMethodDef externals[] = {{\"twice\", (DL_FUNC) &twice, 1}, {NULL, NULL, 0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }",
    tests: &["\
--- src/code.c
SEXP total(SEXP args)
{
    double sum = 0;
    for (; args != R_NilValue; args = CDR(args)) sum += asReal(CAR(args)); //~ error
    return ScalarReal(sum);
}
SEXP count(SEXP args) { return ScalarInteger(length(args) - 1); }
--- R/code.R
total <- function(...) .External(\"total\", ...) / .External(\"count\", ...)"],
    help: Some("start at CDR(args)"),
    hooks: &[Hook::Call(check)],
};

fn check(run: &mut RunView, call: LibraryCall) -> Option<Draft> {
    (run.entry.interface.takes_list() && reads_numbers(call.facts.operation)).then(|| run.look_at(call.at))?;
    require(run.found.iter().all(|(_, seen)| seen.rule != RULE.name))?;
    values::objects(run, call.arguments.first()?).into_iter().find_map(|(_, object)| {
        let head =
            calls::making(run, object).filter(|head| head.facts.operation == Operation::Follow(0, Link::Head))?;
        let [cell] = head.arguments else { return None };
        let walk = if is_first_cell(run, cell) { None } else { Some(walk_from_first_cell(run, head.at, call.at)?) };
        let message = format!("{} reads the first cell of the arguments, which holds the routine itself", call.name());
        let draft = RULE.draft(reach::control(run, call.at).allows(Severity::Error)?, call.site, message);
        let draft = draft.related(places::of(run, head.site), "the cell is read here");
        Some(draft.related(places::at(run, walk), "this loop starts at that cell"))
    })
}

/// Whether it takes the routine's name or address for numbers.
fn reads_numbers(operation: Operation) -> bool {
    match operation {
        Operation::Data([first, ..]) => *first != Type::Character && Type::ATOMIC.contains(first),
        operation => matches!(operation, AsScalar(_) | Coerce | HasType([Type::Double]) | HasPlainType(_)),
    }
}

fn is_first_cell(run: &RunView, value: &Value) -> bool {
    let &Value::One(leaf) = value else { return false };
    matches!(run.cx.origin_of(leaf), Some(Origin::Foreign(path, _)) if run.cx.op(path) == Some(Op::Cell(0)))
}

/// If the cell that a call of `CAR` reads is that of a loop that starts at the first: the loop's test.
fn walk_from_first_cell(run: &mut RunView, taken: EventIndex, used: EventIndex) -> Option<EventIndex> {
    let (site, body) = (run.site(taken), run.code.body(run.site(taken).function)?);
    let Instruction::Call { arguments, .. } = run.op_at(site)? else { return None };
    let Operand::Inst(phi) = *arguments.first()? else { return None };
    let Instruction::Phi(incoming) = &body[phi].op else { return None };
    let first = incoming.iter().find_map(|entry| if let Operand::Param(at) = entry.1 { Some(at) } else { None })?;
    let is_all = match run.cx.calls.stack(site).nth(1) {
        None => first == if run.entry.interface == Interface::External { 0 } else { 2 },
        Some(caller) => match &run.events[..taken].iter().rfind(|event| event.site == caller)?.kind {
            EventKind::Call { arguments, .. } => is_first_cell(run, arguments.get(first as usize)?),
            _ => false,
        },
    };
    let is_own =
        |own: &SymbolicLoop| run.site(own.start).context == site.context && body[own.header].insts.contains(&phi.0);
    let (&count, &SymbolicLoop { start, .. }) = run.loops.iter().find(|entry| is_own(entry.1))?;
    let (path, is_first) = (run.path(used), run.cx.algebra.is(count, 0));
    let test = (start..taken).find(|&at| matches!(run.events[at].kind, EventKind::Edge { .. }));
    (is_all && run.cx.intersects(path, is_first)).then_some(test.unwrap_or(taken))
}
