use crate::evidence::{
    Draft, Overrun, Reachability, RunView, Subscript, SymbolicLoop, examples, guards, inputs, naming, reach, report,
    require,
};
use crate::{Hook, Rule, Set, Severity};
use sextant_infer::RunKind;
use sextant_ir::{Op as Instruction, Operand, Terminator, Ty};
use sextant_shape::{Cond, Op, Range, Term};

pub const RULE: Rule = Rule {
    name: "index-out-of-range",
    set: Set::Sizes,
    summary: "an index outside its vector",
    docs: "\
`SET_VECTOR_ELT()` and `SET_STRING_ELT()` raise an error. A pointer from `REAL()` or `INTEGER()` reads garbage or
corrupts the heap, and so do `memcpy()`, `memset()` and BLAS. Arrays on the stack, global ones, blocks from
`R_alloc()`, `malloc()` and `new[]`, and a `std::vector` that doesn't grow are checked too.

It is an error where the index is always outside, and a warning where a loop takes it outside for every ordinary input,
or a check is off by one. An index that comes from the data with no check at all is a note. Of an index that a loop moves in
a way that isn't known, only the first value is checked. A cursor that the data moves is taken to move every time, for a note.",
    faulty: r#"SEXP steps(SEXP x)
{
    if (!isReal(x) || XLENGTH(x) < 1) error("'x' must have a double");
    R_xlen_t n = XLENGTH(x);
    SEXP out = allocVector(REALSXP, n - 1);
    for (R_xlen_t i = 1; i < n; i++)
        REAL(out)[i] = REAL(x)[i] - REAL(x)[i - 1]; //~ warning: reaches length(x) - 1, but the length is length(x) - 1
    return out;
}"#,
    mended: r#"SEXP steps(SEXP x)
{
    if (!isReal(x) || XLENGTH(x) < 1) error("'x' must have a double");
    R_xlen_t n = XLENGTH(x);
    SEXP out = allocVector(REALSXP, n - 1);
    for (R_xlen_t i = 1; i < n; i++)
        REAL(out)[i - 1] = REAL(x)[i] - REAL(x)[i - 1];
    return out;
}"#,
    tests: &[
        r#"static const double weights[] = {0.5, 0.3, 0.2};
static const int coins[] = {50, 20, 10, 5, 2, 1};
SEXP on_stack(SEXP x)
{
    int counts[4], sum = 0;
    for (int i = 0; i <= 4; i++) counts[i] = LENGTH(x) / (i + 1); //~ error: reaches 4, but the length is 4
    for (int i = 0; i < 4; i++) sum += counts[i];
    return ScalarInteger(sum);
}
SEXP of_variable_length(SEXP x)
{
    int n = LENGTH(x), starts[n];
    starts[n] = 0; //~ error: `starts`
    return ScalarInteger(starts[0]);
}
SEXP global(SEXP at)
{
    int i = asInteger(at);
    if (i < 0 || i > 3) error("out of range");
    return ScalarReal(weights[i]); //~ warning: `weights`
}
SEXP largest_coin(SEXP x)
{
    int k = 0;
    while (coins[k] > LENGTH(x)) k++; //~ warning: as when `length(x)` is 0
    return ScalarInteger(k);
}
SEXP padded(SEXP x) { char word[8]; strncpy(word, CHAR(asChar(x)), 16); return mkString(word); } //~ error
SEXP first_hop(SEXP next)
{
    SEXP out = allocVector(REALSXP, LENGTH(next));
    for (int at = 0; at >= 0; at = INTEGER(next)[at]) REAL(out)[at - 1] = at; //~ error: before its start
    return out;
}
SEXP stale(SEXP x, SEXP width, SEXP times)
{
    int n = LENGTH(x), step = asInteger(width), rounds = asInteger(times);
    if (step < 1 || rounds < 3 || n <= (R_xlen_t) step * rounds) error("too short");
    int *rest = (int *) R_alloc(n - step, sizeof(int));
    for (int i = 0; i < n - step; i++) rest[i] = INTEGER(x)[i + step];
    for (int i = 0; i < n - step; i++) rest[i] = rest[i + step]; //~ warning: `rest`
    return ScalarInteger(rest[0]);
}"#,
        r#"SEXP constant(void)
{
    const char *fields[] = {"a", "b", ""};
    SEXP out = mkNamed(VECSXP, fields);
    SET_VECTOR_ELT(out, 2, R_NilValue); //~ error: reaches 2, but the length is 2
    return out;
}
SEXP last(SEXP x) { return ScalarInteger(INTEGER_ELT(x, XLENGTH(x))); } //~ error
SEXP backwards(SEXP x)
{
    int i = LENGTH(x), sum = 0;
    while (i > 0) sum += INTEGER(x)[i--]; //~ warning: past its end
    return ScalarInteger(sum);
}
SEXP backwards_mended(SEXP x)
{
    int i = LENGTH(x), sum = 0;
    while (i > 0) sum += INTEGER(x)[--i];
    return ScalarInteger(sum);
}
SEXP lagged(SEXP x)
{
    double sum = 0, *values = REAL(x);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += values[i - 1]; //~ warning: before its start
    return ScalarReal(sum);
}
SEXP walked(SEXP x)
{
    int sum = 0;
    for (const int *p = INTEGER(x), *end = p + XLENGTH(x); p <= end; p++) sum += *p; //~ warning
    return ScalarInteger(sum);
}
SEXP walked_mended(SEXP x)
{
    int sum = 0;
    for (const int *p = INTEGER(x), *end = p + XLENGTH(x); p != end; p++) sum += *p;
    return ScalarInteger(sum);
}
SEXP searched(SEXP x)
{
    int i, n = LENGTH(x);
    for (i = 0; i < n; i++) if (INTEGER(x)[i] > 0) break;
    return i == n ? R_NilValue : ScalarInteger(INTEGER(x)[i]);
}"#,
        r#"static void ramp(double *out, int n) { for (int i = 0; i <= n; i++) out[i] = i / 2.0; } //~ warning
SEXP in_numerical_code(SEXP count) { SEXP out = allocVector(REALSXP, asInteger(count)); ramp(REAL(out), LENGTH(out)); return out; }
SEXP with_room(SEXP x) { SEXP out = allocVector(REALSXP, LENGTH(x) + 1); ramp(REAL(out), LENGTH(x)); return out; }
SEXP cleared(SEXP x)
{
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    memset(INTEGER(out), 0, XLENGTH(x) * sizeof(double)); //~ error
    return out;
}
SEXP scratch(SEXP x)
{
    int n = LENGTH(x), *starts = (int *) R_alloc(n, sizeof(int));
    starts[n] = 0; //~ error: `starts`
    return R_NilValue;
}
SEXP chosen(SEXP x, SEXP at)
{
    int i = asInteger(at);
    if (i < 0 || i > LENGTH(x)) error("out of range");
    return ScalarReal(REAL(x)[i]); //~ warning
}
SEXP counted(SEXP codes, SEXP bins)
{
    int n = asInteger(bins);
    SEXP out = allocVector(INTSXP, n);
    memset(INTEGER(out), 0, n * sizeof(int));
    for (R_xlen_t i = 0; i < XLENGTH(codes); i++) {
        int code = INTEGER(codes)[i];
        if (code >= 1 && code <= n) INTEGER(out)[code]++; //~ warning
    }
    return out;
}
SEXP cells(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    double sum = 0;
    for (int j = 1; j <= columns; j++)
        for (int i = 0; i < rows; i++) sum += REAL(x)[i + j * rows]; //~ warning
    return ScalarReal(sum);
}"#,
        r#"SEXP from_below(SEXP x, SEXP at)
{
    int i = asInteger(at);
    if (i >= LENGTH(x)) error("too large");
    return ScalarReal(REAL(x)[i]); //~ warning: before its start
}
SEXP gathered(SEXP x, SEXP at)
{
    SEXP out = allocVector(STRSXP, LENGTH(at));
    for (int i = 0; i < LENGTH(at); i++) SET_STRING_ELT(out, i, STRING_ELT(x, INTEGER(at)[i] - 1)); //~ note: that `at` holds
    return out;
}
SEXP gathered_mended(SEXP x, SEXP at)
{
    SEXP out = allocVector(STRSXP, LENGTH(at));
    for (int i = 0; i < LENGTH(at); i++)
        if (INTEGER(at)[i] < 1 || INTEGER(at)[i] > LENGTH(x)) error("out of range");
    for (int i = 0; i < LENGTH(at); i++) SET_STRING_ELT(out, i, STRING_ELT(x, INTEGER(at)[i] - 1));
    return out;
}
SEXP leading(SEXP x)
{
    const double *values = REAL(x);
    int i = 0;
    while (values[i] < 0) i++; //~ note: if no element ends the loop
    return ScalarInteger(i);
}
SEXP under_a_test_of_the_data(SEXP x)
{
    SEXP out = duplicate(x);
    double *values = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (ISNAN(values[i])) values[i] = values[i + 1]; //~ note
    return out;
}"#,
    ],
    help: Some("indices run from 0 to one less than the length"),
    hooks: &[Hook::Overrun(check)],
};

fn check(run: &mut RunView, access: Subscript, overrun: &Overrun) -> Option<Draft> {
    let (witness, severity) = match overrun {
        Overrun::Certain(witness) => (witness, Severity::Error),
        Overrun::Usual(witness) => (witness, Severity::Warning),
        Overrun::Slight(witness) => (witness, Severity::warning_if(witness.guard.is_some())),
        &Overrun::Negative(wrong) => return negative_position(run, access, wrong),
        &Overrun::Datum(datum, is_before) => return unchecked_index(run, access, datum, is_before),
        Overrun::Endless => return unbounded_scan(run, access),
        _ => return None,
    };
    witness.draft(run, RULE.name, severity, witness.guard.is_none())
}

/// For an index that turns on some variables, and has no witness.
fn possibly(run: &mut RunView, access: Subscript, severity: Severity, variables: &[Term], rest: &str) -> Option<Draft> {
    let Subscript { at, object, case, path, .. } = access;
    require(!report::has(run, RULE.name, object) && inputs::surely(run, case, path) == Cond::TRUE)?;
    let severity = reach::of(run, at, variables).allows(severity)?;
    let message = format!("{} may be {} {rest}", naming::object(run, object), access.verb());
    Some(RULE.draft(severity, run.site(at), message).about(object))
}

/// A position that is checked against the length, but not against 0.
fn negative_position(run: &mut RunView, access: Subscript, wrong: Cond) -> Option<Draft> {
    // C code, unlike a user, doesn't pass a negative one.
    require(run.kind == RunKind::Routine)?;
    let [position] = inputs::variables(run, access.index).filter(|_| wrong != Cond::FALSE)?[..] else { return None };
    let sizes = inputs::of(run, &[access.length, position])?;
    require(run.cx.op(position) == Some(Op::IntegerAt) && sizes.len() > 1)?;
    let check = guards::check_of(run, access.at, &sizes)?;
    let example = examples::among(run, wrong, &[access.index, access.length], &[-1, 3])?;
    let rest = format!("before its start{}", naming::instance(run, &example, &[position]));
    let is_negative = run.cx.algebra.within(access.index, Range::at_most(-1));
    let draft = possibly(run, access, Severity::Warning, &sizes, &rest)?.let_through(run, Some(check));
    Some(draft.when(run, access.at, is_negative, Reachability::Doubtful))
}

/// An element of one argument that is an index into a vector, with no test of that argument's elements before.
fn unchecked_index(run: &mut RunView, access: Subscript, datum: Term, is_before: bool) -> Option<Draft> {
    let (vector, _) = run.datum(datum).filter(|_| !report::has(run, RULE.name, access.object))?;
    let (path, _) = run.cx.argument_behind(vector).filter(|behind| run.is_param(behind.0))?;
    let is_element = |run: &mut RunView, _, term| {
        let has_limit = !is_before && run.is_datum(term);
        !has_limit && run.cx.algebra.terms.mentions(term, |atom| run.datum(atom).is_some_and(|it| it.0 == vector))
    };
    let is_limited = run.cx.algebra.range_under(datum, access.path).high < i64::from(i32::MAX);
    require(!is_limited && inputs::variables(run, access.index)?.contains(&datum))?;
    require(guards::first_test(run, access.at, is_element).is_none())?;
    let rest = format!("at any index that {} holds", naming::path(run, path));
    Some(
        possibly(run, access, Severity::Note, &[], &rest)?
            .label(format!("its length is {}", naming::text(run, access.length))),
    )
}

/// A loop that only the values that it reads can end.
fn unbounded_scan(run: &mut RunView, access: Subscript) -> Option<Draft> {
    let [count] = inputs::variables(run, access.index)?[..] else { return None };
    let SymbolicLoop { header, start, goes_on, .. } = *run.loops.get(&count)?;
    let (body, plan) = (run.code.body(run.site(start).function)?, run.plan(run.site(start).function)?);
    let own = plan.flow.loops.iter().find(|own| own.header == header)?;
    let is_counted = run.tested(goes_on).iter().any(|&term| run.mentions(term, count));
    let is_on_element = |way: &Terminator| {
        let Some(Operand::Inst(test)) = way.operand() else { return false };
        let Instruction::Compare { left: Operand::Inst(left), ty, .. } = body[test].op else { return false };
        matches!((ty, &body[left].op), (Ty::Float(8) | Ty::Int(32), Instruction::Load { .. }))
    };
    let ways = own.blocks.iter().map(|&block| &body[block].terminator);
    let is_scan = ways.filter(|way| way.successors().iter().any(|next| !own.contains(*next))).all(is_on_element);
    // The scans of a C++ library, which are inlined, have their sentinels.
    require(is_scan && !is_counted && !run.code.features.is_cpp && run.argument_path(access.object).is_some())?;
    possibly(run, access, Severity::Note, &[], "past its end, if no element ends the loop")
}
