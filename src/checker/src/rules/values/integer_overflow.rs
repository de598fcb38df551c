use crate::evidence::{
    Draft, EventIndex, RunView, Subscript, examples, guards, inputs, naming, reach, require, values,
};
use crate::flows::{FunctionView, numbers};
use crate::{Alone, Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{BinaryOp, Body, InstId, Op as Instruction, Operand, Ty};
use sextant_shape::{Op, Range};
use sextant_state::{EventKind, Origin, Value};

pub const RULE: Rule = Rule {
    name: "integer-overflow",
    set: Set::Values,
    summary: "signed arithmetic that overflows in a check, an index or the width of a range",
    docs: "\
A sum or a product of two `int`s is an `int`. If it wraps round in a check, arguments that are far too large pass. If it
does in an index, a vector with more than 2^31 elements is accessed before its start.

It is a warning in a check of two arguments that are each checked from below only, and for a difference of two arguments
that goes to an unsigned variable because it may not fit. It is a note in other checks, and in an index into a vector
whose length was computed in 64 bits.",
    faulty: r#"SEXP slice(SEXP x, SEXP from, SEXP count)
{
    int start = asInteger(from), n = asInteger(count);
    if (start < 0 || n < 0) error("negative");
    if (start + n > LENGTH(x)) error("too far"); //~ warning: a sum
    return mkCharLen((const char *) RAW(x) + start, n) == NA_STRING ? x : R_NilValue;
}"#,
    mended: r#"SEXP slice(SEXP x, SEXP from, SEXP count)
{
    int start = asInteger(from), n = asInteger(count);
    if (start < 0 || n < 0) error("negative");
    if (n > LENGTH(x) - start) error("too far");
    return mkCharLen((const char *) RAW(x) + start, n) == NA_STRING ? x : R_NilValue;
}"#,
    tests: &[r#"SEXP grid(SEXP x, SEXP rows, SEXP columns)
{
    int m = asInteger(rows), n = asInteger(columns);
    if (m < 1 || n < 1) error("empty");
    if (m * n != LENGTH(x)) error("no fit"); //~ warning: a product
    return x;
}
SEXP small_grid(SEXP x, SEXP size)
{
    int n = asInteger(size);
    if (n < 1 || n > 1000) error("out of range");
    if (n * n != LENGTH(x)) error("no fit");
    return x;
}
SEXP unchecked(SEXP x, SEXP size) { int n = asInteger(size); if (n * n > LENGTH(x)) error("no fit"); return x; } //~ note
SEXP width(SEXP low, SEXP high)
{
    unsigned span = asInteger(high) - asInteger(low); //~ warning: `span`
    return ScalarReal(span);
}
SEXP width_mended(SEXP low, SEXP high) { unsigned span = (unsigned) asInteger(high) - asInteger(low); return ScalarReal(span); }
SEXP table(SEXP size)
{
    int n = asInteger(size);
    SEXP out = allocVector(RAWSXP, (R_xlen_t) n * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) RAW(out)[i * n + j] = i == j; //~ note: an index
    return out;
}"#],
    help: Some("cast one operand to a wider or an unsigned type first"),
    hooks: &[Hook::Arithmetic(in_check), Hook::Subscript(in_index), Hook::Package(widths), Hook::Alone(Alone::Errors)],
};

/// Two of these multiply to more than an `int` holds.
const FACTORS: [i64; 3] = [65_536, 2, 1];
/// How many operations may lie between the arithmetic and its use.
const MAX_DEPTH: u32 = 4;

/// Whether a value is computed from a sought instruction by sums and casts.
fn rests_on(body: &Body, value: Operand, is_sought: &impl Fn(InstId) -> bool, depth: u32) -> bool {
    value.inst().is_some_and(|inst| {
        let op = &body[inst].op;
        let passes = !matches!(op, Instruction::Load { .. } | Instruction::Call { .. } | Instruction::Phi(_));
        is_sought(inst) || (passes && depth > 0 && op.operands().any(|it| rests_on(body, it, is_sought, depth - 1)))
    })
}

fn is_signed(body: &Body, inst: InstId) -> bool {
    body[inst].ty == Ty::Int(32) && matches!(body[inst].op, Instruction::Binary { no_wrap: true, .. })
}

fn in_check(run: &mut RunView, at: EventIndex, op: BinaryOp, _: &Value) -> Option<Draft> {
    let (site, EventKind::Arithmetic { left, right, .. }) = (run.site(at), &run.events[at].kind) else { return None };
    let (&Value::One(left), &Value::One(right)) = (left, right) else { return None };
    let (body, block, inst) = (run.code.body(site.function)?, run.block_of(site)?, site.inst?);
    let way = &body[block].terminator;
    require(is_signed(body, inst) && way.successors().iter().any(|&next| run.is_fatal(site.function, next)))?;
    require(!run.is_fatal(site.function, block) && rests_on(body, way.operand()?, &|it| it == inst, MAX_DEPTH))?;
    let path = run.look_at(at);
    let [left, right] = [left, right].map(|leaf| values::numbers(run, &Value::One(leaf)).first().map(|case| case.1));
    let (what, result, large) = match op {
        BinaryOp::Mul => ("product", run.cx.algebra.terms.mul(left?, right?), FACTORS),
        BinaryOp::Add => ("sum", run.cx.algebra.terms.add(left?, right?), [Range::INT.high, 2, 1]),
        _ => return None,
    };
    let is_scaled = [left?, right?].iter().any(|&operand| run.cx.literal(operand).is_some());
    let inputs = inputs::of(run, &[result]).filter(|_| !is_scaled)?;
    require(inputs.iter().all(|&input| run.cx.op(input) == Some(Op::IntegerAt)))?;
    let overflows = run.cx.algebra.within(result, Range::at_least(Range::INT.high + 1));
    let wrong = run.cx.and(path, overflows);
    let example = examples::among(run, wrong, &[result], &large)?;
    // An example would meet a comparison with a length by a vector of gigabytes.
    require(example.0.iter().all(|&(atom, value)| !run.is_size(atom) || value <= FACTORS[0]))?;
    let is_checked = inputs.iter().all(|&input| guards::check_of(run, at, &[input]).is_some());
    let reach = reach::of(run, at, &inputs);
    let message = format!("a {what} in a check overflows 32 bits{}", naming::instance(run, &example, &inputs));
    let draft = RULE.draft(reach.allows(Severity::warning_if(is_checked))?, site, message);
    Some(draft.label(naming::text(run, result)).when(run, at, overflows, reach))
}

/// It explains no overrun, so it reports by itself.
fn in_index(run: &mut RunView, access: Subscript) -> Option<Draft> {
    let (site, made) = (run.site(access.at), run.cx.identity(access.object).site);
    require(run.cx.origin(access.object) == Origin::Made && !run.cx.algebra.terms.is_real(access.length))?;
    let is_product = |(atoms, _): &(Vec<_>, i64)| atoms.len() > 1;
    require([access.length, access.index].iter().all(|&it| run.cx.algebra.terms.monomials(it).iter().any(is_product)))?;
    let has_product = |site: sextant_state::Site, ty: Ty| {
        let body = run.code.body(site.function)?;
        let is_sought =
            |it: InstId| body[it].ty == ty && matches!(body[it].op, Instruction::Binary { op: BinaryOp::Mul, .. });
        require(body[site.inst?].op.operands().any(|operand| rests_on(body, operand, &is_sought, MAX_DEPTH)))
    };
    has_product(made, Ty::Int(64)).and(has_product(site, Ty::Int(32)))?;
    let is_long = run.cx.algebra.within(access.length, Range::at_least(Range::INT.high + 1));
    let long = run.cx.and(access.path, is_long);
    examples::among(run, long, &[access.length], &FACTORS)?;
    let message = format!(
        "an index into {} is multiplied in 32 bits, though its length isn't",
        naming::object(run, access.object)
    );
    RULE.draft(Severity::Note, site, message).about(access.object).report(run);
    None
}

fn widths(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        let unsigned = view
            .body
            .variables
            .iter()
            .filter(|it| it.source_type.as_ref().is_some_and(|ty| ty.resolved.starts_with("unsigned")));
        let finding = |(name, difference)| {
            let message = format!("this difference may overflow before it goes to the unsigned `{name}`");
            subject.finding_in(view.at(difference), Severity::Warning, message)
        };
        unsigned.filter_map(|it| Some((&it.name, free_difference(view, it.value)?))).map(finding).collect::<Vec<_>>()
    })
}

/// The signed difference of two arguments that nothing compares, which a value is give or take a constant.
fn free_difference(view: &FunctionView, inst: InstId) -> Option<InstId> {
    let is_free = |value: Operand| {
        let is_test = |&user: &InstId| matches!(view.body[user].op, Instruction::Compare { .. });
        numbers::is_from_r(view, value) && !view.users(value).insts.iter().any(is_test)
    };
    match view.body[inst].op {
        Instruction::Binary { op: BinaryOp::Add, left: Operand::Inst(left), right: Operand::Int(_), .. }
            if left < inst =>
        {
            free_difference(view, left)
        }
        Instruction::Binary { op: BinaryOp::Sub, left, right, no_wrap: true } => {
            (is_free(left) && is_free(right)).then_some(inst)
        }
        _ => None,
    }
}
