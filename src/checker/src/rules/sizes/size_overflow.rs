use crate::evidence::{
    Draft, EventIndex, Example, LibraryCall, RunView, examples, guards, inputs, naming, places, reach, values,
};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_ir::{BinaryOp, Op as Instruction, Operand, Terminator, Ty};
use sextant_shape::{Cond, Op, RCode, Range, Term, Word};
use sextant_state::{Event, EventKind, Site};

pub const RULE: Rule = Rule {
    name: "size-overflow",
    set: Set::Sizes,
    summary: "a size that is multiplied in 32 bits",
    docs: "\
The product of two `int`s is an `int`, whatever it is assigned to. Two extents of 50,000 overflow it, and the allocation
fails or is too small. A product that only arguments of several gigabytes overflow isn't reported.

It is a warning for an R vector, if the routine checks both factors but not their product. Otherwise it is a note.",
    faulty: r#"SEXP pairs(SEXP x, SEXP y)
{
    if (!isString(x) || !isString(y)) error("need two character vectors");
    return allocVector(STRSXP, LENGTH(x) * LENGTH(y)); //~ warning: length(x) * length(y)
}"#,
    mended: r#"SEXP pairs(SEXP x, SEXP y)
{
    if (!isString(x) || !isString(y)) error("need two character vectors");
    return allocVector(STRSXP, XLENGTH(x) * XLENGTH(y));
}"#,
    tests: &[r#"static R_xlen_t triangle(int n) { return n * (n - 1) / 2; } //~ warning
SEXP distances(SEXP size) { int n = asInteger(size); if (n < 1) error("too few"); return allocVector(STRSXP, triangle(n)); }
SEXP limited(SEXP size) { int n = asInteger(size); if (n < 1 || n > 1000) error("out of range"); return allocVector(STRSXP, triangle(n)); }
SEXP tested_as_double(SEXP rows, SEXP columns)
{
    int m = asInteger(rows), n = asInteger(columns);
    if (m < 0 || n < 0 || (double) m * n > INT_MAX) error("out of range");
    return allocVector(STRSXP, m * n);
}
SEXP tested_by_division(SEXP rows, SEXP columns)
{
    int m = asInteger(rows), n = asInteger(columns);
    if (m < 1 || n < 1 || m > INT_MAX / n) error("out of range");
    return allocVector(STRSXP, m * n);
}
SEXP of_one_matrix(SEXP x) { return allocVector(STRSXP, nrows(x) * ncols(x)); }
SEXP scratch(SEXP size) { R_alloc(asInteger(size) * asInteger(size), 8); return R_NilValue; } //~ note"#],
    help: Some("cast one factor to `R_xlen_t` before the multiplication"),
    hooks: &[Hook::Size(check), Hook::Alone(Alone::Errors)],
};

/// Two of these multiply to more than an `int` holds, and a vector of this length is small.
const LARGE: [i64; 3] = [50_000, 2, 1];
/// A number that has to be larger than this to overflow is too rare to report.
const MAX_SCALED: i64 = 600_000_000;
/// How many instructions back a size is followed.
const MAX_SOURCES: usize = 60;

fn check(run: &mut RunView, call: LibraryCall, position: usize) -> Option<Draft> {
    for product in products_behind(run, call, position) {
        overflow(run, call, product).into_iter().for_each(|draft| draft.report(run));
    }
    None
}

/// The user's 32-bit multiplications that an argument is computed from.
fn products_behind(run: &mut RunView, call: LibraryCall, position: usize) -> Vec<EventIndex> {
    let (code, mut found) = (run.code, Vec::new());
    let argument = |site: Site, position: usize| match &code.body(site.function)?[site.inst?].op {
        Instruction::Call { arguments, .. } => Some((site, *arguments.get(position)?)),
        _ => None,
    };
    let (mut seen, mut next) = (Vec::from_iter(argument(call.site, position)), 0);
    while let Some(&(site, operand)) = seen.get(next).filter(|_| next < MAX_SOURCES) {
        next += 1;
        let (Some(body), mut sources) = (code.body(site.function), Vec::new()) else { continue };
        match operand {
            Operand::Param(position) => {
                sources.extend(run.cx.calls.stack(site).nth(1).and_then(|caller| argument(caller, position as usize)))
            }
            Operand::Inst(inst) => {
                let site = Site { inst: Some(inst), ..site };
                match body[inst].op {
                    Instruction::Call { callee: Operand::Function(function), .. } => {
                        let inner = run.cx.calls.entered(site).map(|context| Site { context, function, ..site });
                        let blocks = code.body(function).into_iter().flat_map(|body| &body.blocks);
                        let ways =
                            blocks.map(|block| &block.terminator).filter(|way| matches!(way, Terminator::Return(_)));
                        sources.extend(ways.filter_map(|way| inner.zip(way.operand())));
                    }
                    Instruction::Load { .. } | Instruction::Compare { .. } | Instruction::Call { .. } => {}
                    ref op => {
                        let is_own = |it: &Event| it.site == site && matches!(it.kind, EventKind::Arithmetic { .. });
                        let is_product = matches!(op, Instruction::Binary { op: BinaryOp::Mul, .. });
                        if is_product && body[inst].ty == Ty::Int(32) && run.is_users(site) {
                            found.extend(run.events[..call.at].iter().rposition(is_own));
                        }
                        op.for_each_operand(|operand| sources.push((site, operand)));
                    }
                }
            }
            _ => {}
        }
        sources.into_iter().for_each(|source| seen.extend((!seen.contains(&source)).then_some(source)));
    }
    found
}

/// The least value of a number that overflows a multiple of it, unless the code compares it with anything.
fn scaled_overflow(run: &mut RunView, input: Term, product: Term, wrong: Cond) -> Option<Example> {
    let is_tied = run.tested(wrong).iter().any(|&term| term != input && run.mentions(term, input));
    let least = run.cx.algebra.range_under(input, wrong).low;
    let is_plain = run.cx.algebra.terms.affine(product).base == input;
    (wrong != Cond::FALSE && is_plain && !is_tied && least < MAX_SCALED).then(|| Example(vec![(input, least)]))
}

fn overflow(run: &mut RunView, call: LibraryCall, at: EventIndex) -> Option<Draft> {
    let EventKind::Arithmetic { left, right, .. } = &run.events[at].kind else { return None };
    let (&[(_, left)], &[(_, right)]) = (&values::numbers(run, left)[..], &values::numbers(run, right)[..]) else {
        return None;
    };
    let product = run.cx.algebra.terms.mul(left, right);
    let inputs = inputs::of(run, &[product])?;
    let overflows = run.cx.algebra.within(product, Range::at_least(Range::INT.high + 1));
    let wrong = run.cx.and(run.cx.state.path, overflows);
    // The arguments themselves have to be of a size that people have.
    let is_scaled = [left, right].iter().any(|&factor| run.cx.literal(factor).is_some());
    let example = match inputs[..] {
        _ if inputs.iter().any(|&input| run.is_datum(input)) => return None,
        [input] if is_scaled => scaled_overflow(run, input, product, wrong).filter(|_| call.facts.uses_objects)?,
        _ if is_scaled => return None,
        _ => examples::among(run, wrong, &[product], &LARGE)?,
    };
    let is_checked = inputs.iter().all(|&input| match run.cx.op(input) {
        Some(Op::IntegerAt) => guards::check_of(run, call.at, &[input]).is_some(),
        _ => run.owner(input).and_then(|owner| guards::is_type_checked(run, call.at, owner)).is_some(),
    });
    let reach = reach::of(run, call.at, &inputs);
    let severity = reach.allows(Severity::warning_if(is_checked && !is_scaled && call.facts.uses_objects))?;
    let message = format!("a size is multiplied in 32 bits and overflows{}", naming::instance(run, &example, &inputs));
    let draft = RULE.draft(severity, run.site(at), message).label(naming::text(run, product));
    let mut draft = draft.related(places::of(run, call.site), format!("{} gets the result here", call.name()));
    draft.related.extend(places::calls_down_to(run, call.site));
    let when = naming::when(run, call.at, overflows, reach);
    let inexact = |when| Word::And.joining([when, Word::Greater.of([RCode::number(1), RCode::Whole(0)])]);
    let when = when.map(|when| if when.contains(&RCode::number(1)) { when } else { inexact(when) });
    Some(Draft { when, ..draft })
}
