use crate::evidence::{Draft, EventIndex, RunView, examples, guards, inputs, naming, reach, values};
use crate::{Hook, Rule, Set, Severity};
use sextant_ir::BinaryOp;
use sextant_shape::{Cond, Term};
use sextant_state::Value;

pub const RULE: Rule = Rule {
    name: "division-by-zero",
    set: Set::Sizes,
    summary: "a size or an index that is divided by what may be zero",
    docs: "\
Integer division by zero kills the R process on x86, and so does `%`. The usual causes are a count that may be 0, and
the recycling of an empty vector.

It is a warning if the routine checks the divisor, or the type of the vector whose length it is, and lets 0 through.
Otherwise it is a note.",
    faulty: r#"SEXP chunks(SEXP x, SEXP size)
{
    int width = asInteger(size);
    if (width < 0) error("'size' can't be negative");
    return allocVector(VECSXP, XLENGTH(x) / width); //~ warning: divided by zero
}"#,
    mended: r#"SEXP chunks(SEXP x, SEXP size)
{
    int width = asInteger(size);
    if (width < 1) error("'size' must be positive");
    return allocVector(VECSXP, XLENGTH(x) / width);
}"#,
    tests: &[r#"static SEXP recycle(SEXP x, R_xlen_t n)
{
    SEXP out = allocVector(STRSXP, n);
    for (R_xlen_t i = 0; i < n; i++) SET_STRING_ELT(out, i, STRING_ELT(x, i % XLENGTH(x))); //~ warning: `length(x)` is 0
    return out;
}
SEXP to_fit(SEXP x, SEXP y) { if (!isString(x)) error("no strings"); return recycle(x, XLENGTH(y)); }
SEXP twice(SEXP x) { if (!isString(x)) error("no strings"); return recycle(x, 2 * XLENGTH(x)); }
SEXP unchecked(SEXP x, SEXP by) { return allocVector(VECSXP, LENGTH(x) / asInteger(by)); } //~ note"#],
    help: Some("test the divisor first"),
    hooks: &[Hook::Arithmetic(check)],
};

fn check(run: &mut RunView, at: EventIndex, op: BinaryOp, divisor: &Value) -> Option<Draft> {
    let path = (!matches!(op, BinaryOp::Mul | BinaryOp::Add)).then(|| run.look_at(at))?;
    for (guard, term) in values::numbers(run, divisor) {
        by_term(run, at, path, guard, term).into_iter().for_each(|draft| draft.report(run));
    }
    None
}

fn by_term(run: &mut RunView, at: EventIndex, path: Cond, guard: Cond, term: Term) -> Option<Draft> {
    let is_zero = run.cx.algebra.is(term, 0);
    let wrong = run.cx.and(guard, is_zero);
    let inputs = inputs::of(run, &[term]).filter(|_| run.cx.possible(wrong) && inputs::is_chosen(run, guard, path))?;
    let example = (!guards::are_vetted(run, at, &inputs)).then(|| examples::of_case(run, path, wrong, &[term]))??;
    let check = guards::expects_short(run, at, &inputs, false);
    let severity = if run.cx.certain(wrong) { Severity::Error } else { Severity::warning_if(check.is_some()) };
    let turning = inputs::variables(run, term)?;
    let reach = reach::of(run, at, &turning);
    let severity = reach.allows(severity)?;
    let message = format!("an integer is divided by zero{}", naming::instance(run, &example, &inputs));
    let draft = RULE.draft(severity, run.site(at), message).label(format!("divisor {}", naming::text(run, term)));
    Some(draft.let_through(run, check).when(run, at, wrong, reach))
}
