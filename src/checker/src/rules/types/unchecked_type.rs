use crate::evidence::{Draft, RunView, TypeMismatch, TypeSource, require};
use crate::{Hook, Rule, Set, Severity};

pub const RULE: Rule = Rule {
    name: "unchecked-type",
    set: Set::Types,
    summary: "an argument that is read as a type that nothing checks",
    docs: "\
The routine leaves it to its callers to pass the right type, and R raises an error in the accessor if they don't.

It is a note. It is dropped where all the calls in the package's R code make sure of the type, and becomes a warning
where a user's argument can give it another.",
    faulty: "\
SEXP is_set(SEXP flag)
{
    return ScalarLogical(XLENGTH(flag) == 1 && LOGICAL(flag)[0] == TRUE); //~ note: `flag`
}",
    mended: "\
SEXP is_set(SEXP flag)
{
    return ScalarLogical(XLENGTH(flag) == 1 && asLogical(flag) == TRUE);
}",
    tests: &[r#"SEXP checked_beforehand(SEXP list)
{
    if (TYPEOF(list) != VECSXP) error("no list");
    for (R_xlen_t i = 0; i < XLENGTH(list); i++)
        if (!isReal(VECTOR_ELT(list, i))) error("no doubles");
    R_xlen_t found = 0;
    for (R_xlen_t i = 0; i < XLENGTH(list); i++) found += REAL(VECTOR_ELT(list, i)) != NULL;
    return ScalarReal(found);
}
SEXP unchecked(SEXP list)
{
    if (TYPEOF(list) != VECSXP || XLENGTH(list) < 1) error("no list");
    return ScalarReal(REAL(VECTOR_ELT(list, 0))[0]); //~ note: `list[[1]]`
}"#],
    help: Some("test the type in C, or convert the argument in R"),
    hooks: &[Hook::Type(check)],
};

fn check(run: &mut RunView, mismatch: &TypeMismatch) -> Option<Draft> {
    require(mismatch.comes_from == TypeSource::Argument && mismatch.guard.is_none())?;
    mismatch.draft(run, RULE.name, Severity::Note, format!("and nothing here checks the type of {}", mismatch.name))
}
