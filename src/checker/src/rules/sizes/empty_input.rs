use crate::evidence::{
    Draft, LibraryCall, Overrun, RunView, Subscript, examples, guards, inputs, naming, parts, reach, require, values,
};
use crate::{Hook, Rule, Set, Severity};
use sextant_shape::Range;

pub const RULE: Rule = Rule {
    name: "empty-input",
    set: Set::Sizes,
    summary: "an element of a vector that may be empty or too short",
    docs: "\
R has vectors of length 0, and a test of the type lets them through. Their element 0 is garbage or a crash, and a
length of `n - 1` is an error.

It is a warning if the routine checks the argument's type and asks for its length, or checks for too low a length.
Otherwise it is a note, as for a scalar that the caller is trusted to pass.",
    faulty: r#"SEXP last(SEXP x)
{
    if (!isReal(x)) error("'x' must be double");
    return ScalarReal(REAL(x)[XLENGTH(x) - 1]); //~ warning: when `length(x)` is 0
}"#,
    mended: r#"SEXP last(SEXP x)
{
    if (!isReal(x)) error("'x' must be double");
    return ScalarReal(XLENGTH(x) > 0 ? REAL(x)[XLENGTH(x) - 1] : NA_REAL);
}"#,
    tests: &[r#"SEXP running(SEXP x)
{
    if (!isInteger(x)) error("no integers");
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    INTEGER(out)[0] = 0; //~ warning: `out`
    for (R_xlen_t i = 1; i < XLENGTH(x); i++) INTEGER(out)[i] = INTEGER(out)[i - 1] + INTEGER(x)[i];
    return out;
}
SEXP third(SEXP x)
{
    if (XLENGTH(x) < 2) error("too short");
    return VECTOR_ELT(x, 2); //~ warning: index reaches 2
}
SEXP gaps(SEXP x)
{
    if (!isString(x)) error("no strings");
    return allocVector(STRSXP, XLENGTH(x) - 1); //~ warning: negative size
}
SEXP at_least_once(SEXP x)
{
    if (!isInteger(x)) error("no integers");
    int i = 0, sum = 0;
    do sum += INTEGER(x)[i]; while (++i < LENGTH(x)); //~ warning
    return ScalarInteger(sum);
}
SEXP unsigned_limit(SEXP x)
{
    if (!isInteger(x)) error("no integers");
    int sum = 0;
    for (size_t i = 0, n = XLENGTH(x); i < n - 1; i++) sum += INTEGER(x)[i]; //~ warning: `length(x)` is 0
    return ScalarInteger(sum);
}
static void must_fit(double cells, double wanted) { if (cells != wanted) error("no fit"); }
SEXP checked_as_double(SEXP x, SEXP count)
{
    if (!isInteger(x) || asInteger(count) < 1) error("no integers");
    must_fit(XLENGTH(x), asInteger(count));
    return ScalarInteger(INTEGER(x)[0]); //~ note
}
SEXP scan_down(SEXP x)
{
    if (!isReal(x)) error("no doubles");
    int top = LENGTH(x) - 1;
    double sum = 0;
    while (ISNAN(REAL(x)[top]) && top != 0) top--; //~ note: before its start
    for (int k = top + 1; k--;) sum += REAL(x)[k];
    return ScalarReal(sum);
}
SEXP after_zeros(SEXP x)
{
    if (!isInteger(x) || LENGTH(x) < 1) error("no integers");
    int n = LENGTH(x), at = 0, *cells = INTEGER(x);
    while (at != n && cells[at] == 0) at++;
    if (at == n && (n > 1 || cells[n - 1] == 0)) return R_NilValue;
    return ScalarInteger(cells[at]);
}
SEXP scalar(SEXP k) { return ScalarInteger(INTEGER(k)[0]); } //~ note
SEXP scalar_mended(SEXP k) { return ScalarInteger(asInteger(k) == NA_INTEGER ? 0 : INTEGER(k)[0]); }"#],
    help: Some("test the length first"),
    hooks: &[Hook::Overrun(overrun), Hook::Size(negative_size)],
};

fn overrun(run: &mut RunView, _: Subscript, overrun: &Overrun) -> Option<Draft> {
    let Overrun::Short(witness) = overrun else { return None };
    witness.draft(run, RULE.name, Severity::warning_if(witness.guard.is_some()), false)
}

/// R refuses a negative number that it is given; one that comes of a short vector is the code's own doing.
fn negative_size(run: &mut RunView, call: LibraryCall, position: usize) -> Option<Draft> {
    require(call.facts.uses_objects && run.is_users(call.site))?;
    let [(guard, term)] = values::numbers(run, &call.arguments[position])[..] else { return None };
    let (path, negative) = (run.path(call.at), run.cx.algebra.within(term, Range::at_most(-1)));
    let inputs = inputs::of(run, &[term]).filter(|_| run.cx.certain(guard) && run.cx.possible(negative))?;
    let object = run.child(*inputs.iter().find(|&&input| run.is_size(input))?);
    let example = examples::of_case(run, path, negative, &[term]).filter(|_| !parts::is_slot(run, object))?;
    let (check, reach) = (guards::expects_short(run, call.at, &inputs, false), reach::of(run, call.at, &inputs));
    let severity = reach.allows(Severity::warning_if(check.is_some()))?;
    let message = format!("{} is given a negative size{}", call.name(), naming::instance(run, &example, &inputs));
    let draft = RULE.draft(severity, call.site, message).label(format!("size {}", naming::text(run, term)));
    Some(draft.let_through(run, check).when(run, call.at, negative, reach))
}
