use crate::rules::observed::findings;
use crate::{Rule, Set};
use crate::faults::Fault;

const HELP: &str = "test the result's type and length, or read it with `asReal()` or its kin";

pub const RULE: Rule = Rule {
    name: "callback-result",
    set: Set::Types,
    summary: "a result of R code whose type or length isn't checked",
    docs: "\
A function that the user passes can return anything: an integer for a double, `NULL`, or a shorter vector.

It is a warning if the code tests or converts the result, but not enough. It is a note if the code trusts it wholly.",
    faulty: r#"SEXP at_zero(SEXP f, SEXP env)
{
    SEXP call = PROTECT(lang2(f, ScalarReal(0))), value = eval(call, env);
    UNPROTECT(1);
    if (!isReal(value)) error("'f' must return a double");
    return ScalarReal(REAL(value)[0]); //~ warning: past its end
}"#,
    mended: r#"SEXP at_zero(SEXP f, SEXP env)
{
    SEXP call = PROTECT(lang2(f, ScalarReal(0))), value = eval(call, env);
    UNPROTECT(1);
    if (!isReal(value) || XLENGTH(value) != 1) error("'f' must return one double");
    return ScalarReal(REAL(value)[0]);
}"#,
    tests: &[r#"SEXP count_true(SEXP list, SEXP test, SEXP env)
{
    int count = 0;
    for (R_xlen_t i = 0; i < xlength(list); i++) {
        SEXP verdict = eval(lang2(test, VECTOR_ELT(list, i)), env);
        if (xlength(verdict) == 1) count += LOGICAL(verdict)[0]; //~ warning: `verdict` comes from R code
    }
    return ScalarInteger(count);
}
SEXP copied(SEXP call, SEXP x, SEXP env)
{
    SEXP value = PROTECT(eval(call, env)), out = allocVector(REALSXP, XLENGTH(x));
    if (!isReal(value)) error("no doubles");
    memcpy(REAL(out), REAL(value), XLENGTH(x) * sizeof(double)); //~ warning: past its end
    UNPROTECT(1);
    return out;
}
SEXP clock_time(void)
{
    SEXP now = eval(lang1(install("Sys.time")), R_BaseEnv);
    return ScalarReal(xlength(now) == 1 ? REAL(now)[0] : 0); //~ note
}"#],
    check: |subject| findings(subject, Fault::CallbackResult, HELP),
};
