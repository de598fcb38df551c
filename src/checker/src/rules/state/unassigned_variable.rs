use crate::evidence::{
    Absence, Draft, EventIndex, Reachability, RunView, absences, blocks, calls, examples, places, reach, require,
    writes,
};
use crate::rules::types::type_switch_gap;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use rustc_hash::FxHashMap;
use sextant_ir::{
    BinaryOp, Block, BlockId, Body, CastOp, FunctionId, InstId, Op, Operand, Place, Terminator, Ty, UnsetRead, Variable,
};
use sextant_library::Operation;
use sextant_shape::Cond;
use sextant_state::{Access, EventKind, Origin, Site, Width};

pub const RULE: Rule = Rule {
    name: "unassigned-variable",
    set: Set::State,
    summary: "a variable that is read before it is assigned",
    docs: "\
The variable holds whatever the register or the stack held. For a `SEXP` that is usually a crash. Assignments through a
pointer in another function are followed too, and so are the fields of structs and the cells of local arrays.

It is an error where it is never assigned, and a note where that depends on the arguments or the data. Where a type
decides, it is a `type-switch-gap`. A variable whose only assignment is of a constant is missed: the compiler takes it to
have that value, and its own `-Wall` reports it.",
    faulty: "\
SEXP last_length(SEXP list)
{
    int n;
    for (R_xlen_t i = 0; i < xlength(list); i++) n = length(VECTOR_ELT(list, i));
    return ScalarInteger(n); //~ note: `n` may be read
}",
    mended: "\
SEXP last_length(SEXP list)
{
    int n = 0;
    for (R_xlen_t i = 0; i < xlength(list); i++) n = length(VECTOR_ELT(list, i));
    return ScalarInteger(n);
}",
    tests: &[
        r#"typedef struct { int count, limit; double *cells; } tally;
SEXP before_its_loop(SEXP x)
{
    int i;
    SEXP first = STRING_ELT(x, i); //~ error: `i` is read
    for (i = 0; i < LENGTH(x); i++) Rprintf("%d", STRING_ELT(x, i) == first);
    return x;
}
SEXP field(SEXP x) { tally t; t.count = LENGTH(x); return ScalarInteger(t.limit); } //~ error: a part of `t`
SEXP cell(SEXP x) { int ends[2]; ends[0] = LENGTH(x); return ScalarInteger(ends[1]); } //~ error: a part of `ends`
static void count(tally *t) { if (t->count < t->limit) t->count++; } //~ error: a field of `t`
SEXP in_helper(void) { tally t; t.count = 0; count(&t); return ScalarInteger(t.count); }
SEXP on_heap(SEXP x)
{
    tally *own = malloc(sizeof *own);
    own->count = LENGTH(x);
    if (own->cells) Rprintf("filled"); //~ error: a field of `own`
    free(own);
    return x;
}
static int first_of(tally t) { return t.count; }
SEXP copied(void) { tally t, u; t.count = 1; u = t; return ScalarInteger(first_of(u)); }
SEXP flags(void) { struct { int a : 1, b : 1; } f; f.a = 0; return ScalarInteger(f.a); }"#,
        r#"static void measure(SEXP x, int *width) { if (XLENGTH(x) > 0) *width = LENGTH(STRING_ELT(x, 0)); }
SEXP through_pointer(SEXP x) { int width; measure(x, &width); return ScalarInteger(width); } //~ note: `width`
SEXP through_pointer_mended(SEXP x) { int width = 0; measure(x, &width); return ScalarInteger(width); }
static void add(int *sum, int more) { *sum += more; } //~ error: `sum`
SEXP never(SEXP x) { int sum; add(&sum, LENGTH(x)); return ScalarInteger(sum); }
SEXP by_option(SEXP method)
{
    SEXP out;
    switch (asInteger(method)) {
    case 1: out = mkString("one"); break;
    case 2: out = mkString("two"); break;
    }
    return list1(out); //~ note: `out`
}
SEXP never_cleared(SEXP x)
{
    double sum;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += REAL(x)[i];
    return ScalarReal(sum); //~ error: `sum`
}
SEXP position(SEXP x)
{
    int best;
    for (int i = 0; i < LENGTH(x); i++)
        if (REAL(x)[i] > 0) best = i;
    return ScalarInteger(best); //~ note: `best`
}
SEXP same_test(SEXP x, SEXP wanted)
{
    SEXP extra;
    int is_wanted = asLogical(wanted);
    if (is_wanted) extra = PROTECT(duplicate(x));
    SEXP out = allocVector(VECSXP, 1);
    if (is_wanted) { SET_VECTOR_ELT(out, 0, extra); UNPROTECT(1); }
    return out;
}"#,
    ],
    help: Some("give it a first value, or raise an error on the path that skips the assignment"),
    hooks: &[Hook::Access(in_memory), Hook::Run(in_registers), Hook::Package(never_written)],
};

const MAX_DEPTH: u32 = 4;
const NUMBER_WORDS: [&str; 8] = ["char", "short", "int", "long", "signed", "unsigned", "float", "double"];

/// Where a value is that of a variable without one.
#[derive(Clone, Copy)]
struct Void {
    cond: Cond,
    /// The edge that passes its assignments by, and the phi there.
    edge: EventIndex,
    phi: InstId,
}

type Voids = FxHashMap<(u32, InstId), Void>;

/// The front end has found these, before the code was simplified.
fn never_written(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        let finding = |UnsetRead { variable, is_part, line, column }: &UnsetRead| {
            let place = view.program[view.id].place.map(|place| Place { line: *line, column: *column, ..place });
            let message =
                format!("{}`{variable}` is read before it is assigned", if *is_part { "a part of " } else { "" });
            subject.finding_from(view.id, place, Severity::Error, message)
        };
        view.body.unset_reads.iter().map(finding).collect::<Vec<_>>()
    })
}

fn has_undefined_phi(body: &Body) -> bool {
    let is_undefined = |entry: &(BlockId, Operand)| entry.1 == Operand::Undefined;
    body.insts.iter().any(|inst| matches!(&inst.op, Op::Phi(incoming) if incoming.iter().any(is_undefined)))
}

/// Whether all that a loop gives a variable is computed from what it held before.
fn is_accumulator(body: &Body, phi: InstId) -> bool {
    fn follows(body: &Body, phi: InstId, value: Operand, depth: u32) -> bool {
        let (Operand::Inst(inst), Some(depth)) = (value, depth.checked_sub(1)) else { return false };
        match &body[inst].op {
            _ if inst == phi => true,
            Op::Binary { left, right, .. } => [left, right].iter().any(|&&operand| follows(body, phi, operand, depth)),
            Op::Phi(incoming) => incoming.iter().all(|entry| follows(body, phi, entry.1, depth)),
            _ => false,
        }
    }
    let is_kept = |value| value == Operand::Undefined || follows(body, phi, value, MAX_DEPTH);
    matches!(&body[phi].op, Op::Phi(incoming) if incoming.iter().all(|entry| is_kept(entry.1)))
}

fn in_registers(run: &mut RunView) {
    let (events, code) = (run.events, run.code);
    let (mut arriving, mut current) = (Voids::default(), Voids::default());
    let mut concerned: FxHashMap<FunctionId, bool> = FxHashMap::default();
    for (at, event) in events.iter().enumerate() {
        let (context, function) = (event.site.context, event.site.function);
        let Some(body) = code.body(function) else { continue };
        let is_concerned = || has_undefined_phi(body) && !code.program.is_from_library(function);
        if !*concerned.entry(function).or_insert_with(is_concerned) {
            continue;
        }
        run.turn_to(at);
        match event.kind {
            EventKind::Edge { from, to, cond } => {
                let taken = run.cx.and(event.path, cond);
                for phi in body[to].inst_ids().filter(|_| taken != Cond::FALSE) {
                    let Op::Phi(incoming) = &body[phi].op else { break };
                    let void = match incoming.iter().find(|entry| entry.0 == from).map(|entry| entry.1) {
                        Some(Operand::Undefined) => Some(Void { cond: Cond::TRUE, edge: at, phi }),
                        Some(Operand::Inst(inst)) => current.get(&(context, inst)).copied(),
                        _ => None,
                    };
                    let Some(void) = void else { continue };
                    let cond = run.cx.and(void.cond, taken);
                    let earlier = arriving.get(&(context, phi)).map_or(Cond::FALSE, |earlier| earlier.cond);
                    if cond != Cond::FALSE {
                        arriving.insert((context, phi), Void { cond: run.cx.or(earlier, cond), ..void });
                    }
                }
            }
            // Only of the first iteration is it sure that no other has assigned it.
            EventKind::LoopStart { count, header } => {
                let is_first = run.cx.algebra.is(count, 0);
                for phi in body[header].inst_ids().filter(|&phi| !is_accumulator(body, phi)) {
                    arriving.entry((context, phi)).and_modify(|void| void.cond = run.cx.and(void.cond, is_first));
                }
            }
            EventKind::LoopEnd { count, .. } => {
                let header = run.loops.get(&count).and_then(|own| body.blocks.get(own.header.index()));
                header.into_iter().flat_map(Block::inst_ids).for_each(|phi| _ = arriving.remove(&(context, phi)));
            }
            EventKind::Block(block) => read_voids(run, at, body, block, &mut arriving, &mut current),
            _ => {}
        }
    }
}

fn read_voids(
    run: &mut RunView,
    at: EventIndex,
    body: &Body,
    block: BlockId,
    arriving: &mut Voids,
    current: &mut Voids,
) {
    let site = run.site(at);
    let void_of = |current: &Voids, operand: Operand| current.get(&(site.context, operand.inst()?)).copied();
    for inst in body[block].inst_ids() {
        let void = body[inst].op.operands().find_map(|operand| void_of(current, operand));
        // An optimiser may compute a value ahead of the test that makes it needless, so only some uses count.
        let (passed, read) = match body[inst].op {
            Op::Phi(_) => (arriving.remove(&(site.context, inst)), None),
            Op::Binary { .. } if body[inst].ty != Ty::Int(1) => (void, None),
            Op::Cast { .. } | Op::Offset { .. } | Op::Compare { .. } => (void, None),
            Op::Call { .. } if run.code.library.called(body, inst) == Operation::Arithmetic => (void, None),
            Op::Store { address, ty: Ty::Ptr, .. } => (None, void_of(current, address)),
            Op::Load { .. } | Op::Store { .. } | Op::Call { .. } => (None, void),
            _ => (None, None),
        };
        match passed {
            Some(void) => current.insert((site.context, inst), void),
            None => current.remove(&(site.context, inst)),
        };
        read.and_then(|void| read_void(run, at, Site { inst: Some(inst), ..site }, None, void));
    }
    let is_read = !matches!(body[block].terminator, Terminator::Return(_))
        || site.context == 0
        || run.code.program[site.function].returns == Ty::Ptr;
    let void = body[block].terminator.operand().and_then(|operand| void_of(current, operand)).filter(|_| is_read);
    void.and_then(|void| read_void(run, at, site, body[block].place, void));
}

fn read_void(run: &mut RunView, at: EventIndex, site: Site, place: Option<Place>, void: Void) -> Option<()> {
    let variable = run.code.body(site.function)?.variables.iter().find(|variable| variable.value == void.phi);

    let is_known = run.found.iter().any(|(key, _)| key.variable == Some(name(variable)));
    require(!is_known && !calls::ends_unseen(run, void.edge))?;
    let is_sure = reach::control(run, void.edge) == Reachability::Sure;
    let absence = absences::of(run, at, void.cond).filter(|_| is_sure).or_else(|| {
        // If the data decides whether it is assigned, the same data may decide whether it is read.
        let path = (!is_sure && reach::deciding_blocks(run, at).is_empty()).then(|| run.path(at))?;
        examples::of_case(run, path, void.cond, &[])?;
        Some(Absence { severity: Severity::Note, dispatched: None, guard: None, when: None })
    })?;
    let draft =
        draft(run, at, absence, variable, "").related(places::at(run, void.edge), "from here, no assignment is passed");
    Draft { site, place: place.filter(|place| place.line > 0), ..draft }.report(run);
    Some(())
}

/// A variable whose address is taken, or a field of a block from `malloc()`.
fn in_memory(run: &mut RunView, at: EventIndex, access: &Access) -> Option<Draft> {
    let &Access { object, width: Width::One(ty), writes: false, offset, .. } = access else { return None };
    let (made, site, start) = (run.cx.identity(object).site, run.site(at), run.cx.constant_offset(offset)?);
    let is_variable = run.cx.origin(object) == Origin::Stack && matches!(run.op_at(made), Some(Op::Alloca { .. }));
    let is_block = matches!(run.cx.origin(object), Origin::Heap { .. }) && writes::is_raw(run, object);
    require((is_variable || is_block) && matches!(run.op_at(site), Some(Op::Load { .. })) && run.is_users(made))?;
    require(run.own_objects.contains(&object.0) && run.memo.first_reads.insert((object, offset)))?;
    let variable = run.code.body(made.function)?.variables.iter().find(|variable| Some(variable.value) == made.inst)?;
    let declared = &variable.source_type.as_ref()?.resolved;
    let is_numbers = declared.split([' ', '[', '*']).next().is_some_and(|word| NUMBER_WORDS.contains(&word));
    let is_whole = blocks::fixed_size(run, object) == Some(ty.bytes().into());
    let is_field = !is_numbers && !is_whole && declared.matches('*').count() == usize::from(is_block);
    // Structs are copied with their padding and their unused fields, and a library's classes see to their own.
    let is_own = !declared.contains(['<', ':']) && is_examined(run.code.body(site.function)?, site.inst?);
    require(if is_field {
        is_own
    } else {
        is_variable && (declared.ends_with('*') || !declared.contains(['<', ':']))
    })?;
    let mut writes = writes::up_to_read(run, object, at)?;
    writes.retain(|write| {
        let span = run.cx.constant_offset(write.offset).zip(run.cx.literal(write.bytes));
        span.is_none_or(|(from, bytes)| from < start + i64::from(ty.bytes()) && start < from + bytes)
    });
    let written = writes::condition(run, &writes);
    let missing = run.cx.not(written);
    let absence = absences::of(run, at, missing)?;
    Some(draft(run, at, absence, Some(variable), if is_field { "a field of " } else { "" }))
}

/// Whether a value is compared, computed with or followed, and not just handed on.
fn is_examined(body: &Body, value: InstId) -> bool {
    let mut users = body.insts.iter().filter(|inst| inst.op.operands().any(|operand| operand == Operand::Inst(value)));
    users.any(|user| match user.op {
        Op::Binary { op, .. } => matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div),
        Op::Cast { op, .. } => op == CastOp::SignExtend,
        _ => matches!(user.op, Op::Compare { .. } | Op::Offset { .. } | Op::Load { .. }),
    })
}

fn draft(run: &mut RunView, at: EventIndex, absence: Absence, variable: Option<&Variable>, part: &str) -> Draft {
    let name = name(variable);
    let message = format!("{part}{name} {} read before it is assigned", absence.verb());
    let draft = type_switch_gap::or_else(&RULE, run, at, absence, message);
    let draft = draft.related(variable.and_then(|variable| variable.place), format!("{name} is declared here"));
    Draft { variable: Some(name), ..draft }
}

fn name(variable: Option<&Variable>) -> String {
    variable.map_or("a variable".into(), |variable| format!("`{}`", variable.name))
}
