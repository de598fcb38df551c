use crate::evidence::{Draft, Overrun, RunView, Subscript};
use crate::{Hook, Rule, Set, Severity};

pub const RULE: Rule = Rule {
    name: "length-relation",
    set: Set::Sizes,
    summary: "a vector that is read as far as another's length or a number says, without a check",
    docs: "\
One argument's length, extent or value decides how far another is read or written, and nothing makes sure that it is
long enough.

It is a warning if the routine checks the types of both, and so doesn't leave its checks to R. It is also one where a block
is sized by one product and filled to another that differs in one factor. Otherwise it is a note.",
    faulty: r#"SEXP dot(SEXP x, SEXP y)
{
    if (!isReal(x) || !isReal(y)) error("need two double vectors");
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += REAL(x)[i] * REAL(y)[i]; //~ warning: `y` may be read
    return ScalarReal(sum);
}"#,
    mended: r#"SEXP dot(SEXP x, SEXP y)
{
    if (!isReal(x) || !isReal(y) || XLENGTH(x) != XLENGTH(y)) error("need two double vectors of one length");
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += REAL(x)[i] * REAL(y)[i];
    return ScalarReal(sum);
}"#,
    tests: &[r#"static double weighted(SEXP x, SEXP w)
{
    double sum = 0, *cells = REAL(x), *weights = REAL(w);
    for (int j = 0; j < ncols(x); j++)
        for (int i = 0; i < nrows(x); i++) sum += cells[i + j * nrows(x)] * weights[j]; //~ warning: `w`
    return sum;
}
SEXP wrong_extent(SEXP x, SEXP w)
{
    if (!isReal(x) || !isReal(w) || LENGTH(w) != nrows(x)) error("no fit");
    return ScalarReal(weighted(x, w));
}
SEXP right_extent(SEXP x, SEXP w)
{
    if (!isReal(x) || !isReal(w) || LENGTH(w) != ncols(x)) error("no fit");
    return ScalarReal(weighted(x, w));
}
SEXP head(SEXP x, SEXP count)
{
    SEXP out = allocVector(RAWSXP, asInteger(count));
    memcpy(RAW(out), RAW(x), XLENGTH(out)); //~ note
    return out;
}
SEXP wrong_factor(SEXP rows, SEXP columns, SEXP layers)
{
    int n = asInteger(rows), k = asInteger(layers), *cells = (int *) R_alloc((size_t) n * asInteger(columns), sizeof(int));
    for (int j = 0; j < k; j++)
        for (int i = 0; i < n; i++) cells[i + j * n] = i; //~ warning: `cells`
    return R_NilValue;
}
SEXP into_fixed_array(SEXP x)
{
    int copy[8] = {0};
    if (!isInteger(x)) error("no integers");
    for (int i = 0; i < LENGTH(x); i++) copy[i] = INTEGER(x)[i]; //~ warning: `copy`
    return ScalarInteger(copy[0]);
}
SEXP packed(SEXP x)
{
    int found[8], count = 0;
    for (int i = 0; i < LENGTH(x); i++)
        if (INTEGER(x)[i] > 0) found[count++] = i; //~ note: `found`
    return ScalarInteger(count ? found[0] : 0);
}
SEXP packed_mended(SEXP x)
{
    int found[8], count = 0;
    for (int i = 0; i < LENGTH(x) && count < 8; i++)
        if (INTEGER(x)[i] > 0) found[count++] = i;
    return ScalarInteger(count ? found[0] : 0);
}
SEXP recycled(SEXP x, SEXP y)
{
    if (!isReal(x) || !isReal(y) || XLENGTH(y) == 0) error("no doubles");
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += REAL(x)[i] * REAL(y)[i % XLENGTH(y)];
    return ScalarReal(sum);
}
SEXP checked_as_double(SEXP x, SEXP at)
{
    double position = asReal(at);
    if (!(position >= 1 && position <= XLENGTH(x))) error("out of range");
    return VECTOR_ELT(x, (R_xlen_t) position - 1);
}
SEXP by_way_of_a_third(SEXP x, SEXP y, SEXP z)
{
    if (!isReal(x) || !isReal(z) || XLENGTH(x) > XLENGTH(y) || XLENGTH(y) != XLENGTH(z)) error("no fit");
    double sum = 0;
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) sum += REAL(z)[i];
    return ScalarReal(sum);
}"#],
    help: Some("compare the two before the loop"),
    hooks: &[Hook::Overrun(check)],
};

fn check(run: &mut RunView, _: Subscript, overrun: &Overrun) -> Option<Draft> {
    let Overrun::Unrelated(witness) = overrun else { return None };
    let is_slip = witness.guard.is_some() || witness.mixes_counts(run);
    witness.draft(run, RULE.name, Severity::warning_if(is_slip), false)
}
