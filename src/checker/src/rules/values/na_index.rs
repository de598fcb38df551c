use crate::finding::Symptom;
use crate::flows::{Carried, FunctionView, Odd, Tracing, numbers, roots};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Op, Operand, Ty};
use sextant_shape::{RCode, Word};

pub const RULE: Rule = Rule {
    name: "na-index",
    set: Set::Values,
    summary: "an integer that may be `NA`, used as an index, a size or a loop's bound",
    docs: "\
`NA_INTEGER` is the lowest `int`. It passes a test against an upper limit, and one less than it is the highest. It is
followed through arithmetic, helpers and copies to scratch memory. A test against `NA` or a lower limit stops it, on any
element of the same vector, and so does a call of code that is out of view.

It is a warning for a factor's code, and where the code tests the same vector for `NA` later or for another type. Otherwise, or where
a flag says that nothing is missing, it is a note, unless the package's R code computes the argument itself.",
    faulty: r#"SEXP labels(SEXP f)
{
    SEXP levels = getAttrib(f, R_LevelsSymbol), out = allocVector(STRSXP, XLENGTH(f));
    for (R_xlen_t i = 0; i < XLENGTH(f); i++)
        SET_STRING_ELT(out, i, STRING_ELT(levels, INTEGER(f)[i] - 1)); //~ warning: an `NA` in `f` is used as an index
    return out;
}"#,
    mended: r#"SEXP labels(SEXP f)
{
    SEXP levels = getAttrib(f, R_LevelsSymbol), out = allocVector(STRSXP, XLENGTH(f));
    for (R_xlen_t i = 0; i < XLENGTH(f); i++) {
        int code = INTEGER(f)[i];
        SET_STRING_ELT(out, i, code == NA_INTEGER ? NA_STRING : STRING_ELT(levels, code - 1));
    }
    return out;
}"#,
    tests: &[r#"static double rate(const double *rates, int count, int band)
{
    if (band > count) error("no such band");
    return rates[band - 1]; //~ warning
}
SEXP upper_limit_only(SEXP bands, SEXP rates)
{
    if (!isFactor(bands)) error("no factor");
    double sum = 0;
    for (int i = 0; i < LENGTH(bands); i++) sum += rate(REAL(rates), LENGTH(rates), INTEGER(bands)[i]);
    return ScalarReal(sum);
}
SEXP one_branch_forgets(SEXP x, SEXP at)
{
    double sum = 0;
    const int *places = INTEGER(at);
    for (int i = 0; i < LENGTH(at); i++) {
        if (isReal(x)) { if (places[i] != NA_INTEGER) sum += REAL(x)[places[i]]; }
        else sum += INTEGER(x)[places[i]]; //~ warning
    }
    return ScalarReal(sum);
}
SEXP by_class(SEXP x)
{
    if (XLENGTH(x) < 1 || !inherits(x, "factor")) return ScalarLogical(XLENGTH(x) && INTEGER(x)[0] == NA_INTEGER);
    return ScalarString(STRING_ELT(getAttrib(x, R_LevelsSymbol), INTEGER(x)[0] - 1)); //~ warning
}
static int first_code(SEXP f, const int *counts, int has_na) { return has_na ? 0 : counts[INTEGER(f)[0]]; } //~ note
SEXP flagged(SEXP f, SEXP x, SEXP flag) { return ScalarInteger(nlevels(f) + first_code(f, INTEGER(x), asLogical(flag))); }
SEXP fast_path(SEXP f, SEXP any_missing)
{
    int *counts = (int *) S_alloc(nlevels(f) + 1, sizeof(int)), *codes = INTEGER(f);
    if (asLogical(any_missing)) for (int i = 0; i < LENGTH(f); i++) counts[codes[i] == NA_INTEGER ? 0 : codes[i]]++;
    else for (int i = 0; i < LENGTH(f); i++) counts[codes[i]]++; //~ note
    return ScalarInteger(counts[0]);
}
SEXP through_scratch(SEXP x, SEXP rows)
{
    int n = LENGTH(rows), *offsets = (int *) R_alloc(n, sizeof(int));
    double sum = 0;
    for (int i = 0; i < n; i++) offsets[i] = INTEGER(rows)[i] - 1;
    for (int i = 0; i < n; i++) sum += REAL(x)[offsets[i]]; //~ note: `rows`
    return ScalarReal(sum);
}
static SEXP within(SEXP at, int n)
{
    for (int i = 0; i < LENGTH(at); i++)
        if (INTEGER(at)[i] != NA_INTEGER && (INTEGER(at)[i] < 1 || INTEGER(at)[i] > n)) error("out of range");
    return at;
}
SEXP set_aside(SEXP x, SEXP at) { return ScalarReal(REAL(x)[INTEGER(within(at, LENGTH(x)))[0] - 1]); } //~ note
static SEXP complete(SEXP at)
{
    int gaps = 0;
    for (int i = 0; i < LENGTH(at); i++) if (INTEGER(at)[i] == NA_INTEGER) gaps++;
    if (gaps) error("missing");
    return at;
}
SEXP refused(SEXP x, SEXP at) { return ScalarReal(REAL(x)[INTEGER(complete(at))[0] - 1]); }
SEXP the_larger(SEXP x, SEXP at)
{
    int a = INTEGER(at)[0] - 1, b = INTEGER(at)[1] - 1;
    return a > b ? ScalarReal(REAL(x)[a]) : R_NilValue; //~ note
}
SEXP bound(SEXP count)
{
    int last = asInteger(count) - 1;
    for (int i = 0; i < last; i++) Rprintf("."); //~ note: a loop's bound
    return R_NilValue;
}
SEXP size(SEXP x, SEXP count) { memset(RAW(x), 0, asInteger(count)); return x; } //~ note: a size
static void vet(SEXP f) { for (int i = 0; i < LENGTH(f); i++) if (INTEGER(f)[i] < 1) error("missing"); }
SEXP vetted(SEXP f, SEXP x)
{
    double sum = 0;
    vet(f);
    for (int i = 0; i < LENGTH(f) && nlevels(f) > 0; i++) sum += REAL(x)[INTEGER(f)[i] - 1];
    return ScalarReal(sum);
}
SEXP no_factor(SEXP at, SEXP x)
{
    if (isFactor(at)) error("a factor");
    return ScalarReal(REAL(x)[INTEGER(at)[0]]); //~ note
}"#],
    help: Some("test it against `NA_INTEGER`, or against a lower limit"),
    hooks: &[Hook::Package(check)],
};

const MISSING: Tracing = Tracing {
    roots: |subject, view| roots::with_integers(subject, view, Odd::Lowest),
    source: |view, inst, carried| (numbers::read(view, inst, carried)? == Ty::Int(32)).then_some(Odd::Lowest),
    sink,
};

fn sink(view: &FunctionView, inst: InstId, value: Operand, carried: Carried) -> Option<&'static str> {
    let Carried::Number(odd) = carried else { return None };
    let Op::Compare { left, right, .. } = view.body[inst].op else { return numbers::reaching(view, inst, value) };
    // A loop up to `NA` itself just doesn't run.
    let cycle = view.loop_of(if left == value { right } else { left }).filter(|_| odd == Odd::Far)?;
    (view.body[cycle.header].terminator.operand() == Some(Operand::Inst(inst))).then_some("a loop's bound")
}

fn check(subject: &Subject) -> Vec<Finding> {
    let found = MISSING.findings(subject, |used, input| {
        let is_expected = used.expects_missing(subject);
        let message = format!("an `NA` in {} is used as {}", input.name, used.role);
        let is_news = is_expected || input.may_be_chosen(|it| Word::IsNa.of([Word::Index.of([it, RCode::integer(1)])]));
        is_news.then_some((used.at, Severity::warning_if(is_expected), message))
    });
    found.into_iter().map(|it| it.shown_by(Symptom::Missing)).collect()
}
