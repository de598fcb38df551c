use crate::evidence::{Draft, LibraryCall, NullArgument, RunView, absences, naming};
use crate::rules::types::type_switch_gap;
use crate::{Hook, Rule, Set};

pub const RULE: Rule = Rule {
    name: "c-null-object",
    set: Set::Types,
    summary: "C's `NULL` where a function of R's API needs an object",
    docs: "\
A `SEXP` is never the null pointer. R follows it and crashes, at once or when the object that holds it is next used.

It is an error where it is always null, and a note where it is null for some arguments.",
    faulty: "\
SEXP empty_slot(void)
{
    SEXP out = allocVector(VECSXP, 1);
    SET_VECTOR_ELT(out, 0, NULL); //~ error
    return out;
}",
    mended: "\
SEXP empty_slot(void)
{
    SEXP out = allocVector(VECSXP, 1);
    SET_VECTOR_ELT(out, 0, R_NilValue);
    return out;
}",
    tests: &["\
SEXP optional(SEXP wanted)
{
    SEXP extra = NULL;
    if (asLogical(wanted) == TRUE) extra = ScalarReal(1);
    return list1(extra); //~ note: `extra`
}
SEXP optional_mended(SEXP wanted)
{
    SEXP extra = NULL;
    int is_wanted = asLogical(wanted) == TRUE;
    if (is_wanted) extra = ScalarReal(1);
    R_CheckUserInterrupt();
    return is_wanted ? list1(extra) : R_NilValue;
}"],
    help: Some("R's `NULL` is `R_NilValue`"),
    hooks: &[Hook::Null(check)],
};

fn check(run: &mut RunView, call: LibraryCall, null: NullArgument) -> Option<Draft> {
    let absence = (!null.is_handle_field).then(|| absences::of(run, call.at, null.missing))??;
    let name = naming::operand(run, call.site, null.position).map_or("its argument".into(), |name| format!("`{name}`"));
    let message = format!("{} needs an R object, but {name} {} C's `NULL`", call.name(), absence.verb());
    Some(type_switch_gap::or_else(&RULE, run, call.at, absence, message))
}
