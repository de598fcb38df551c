use crate::evidence::{Draft, LibraryCall, NullArgument, RunView};
use crate::{Hook, Rule, Set, Severity};

pub const RULE: Rule = Rule {
    name: "c-null-tag",
    set: Set::Pointers,
    summary: "C's null pointer as an external pointer's tag or protected value",
    docs: "\
Both fields hold R objects, and \"none\" is `R_NilValue`. R crashes when it follows a null pointer there, as in
`object.size()` or `saveRDS()`. It is an error.",
    faulty: "\
static int count;
SEXP counter(void)
{
    return R_MakeExternalPtr(&count, NULL, R_NilValue); //~ error
}",
    mended: "\
static int count;
SEXP counter(void)
{
    return R_MakeExternalPtr(&count, R_NilValue, R_NilValue);
}",
    tests: &["\
SEXP empty(void) { return R_MakeExternalPtr(NULL, R_NilValue, R_NilValue); }
SEXP clear(SEXP handle) { R_SetExternalPtrProtected(handle, 0); return handle; } //~ error"],
    help: Some("write R_NilValue"),
    hooks: &[Hook::Null(check)],
};

fn check(_: &mut RunView, call: LibraryCall, null: NullArgument) -> Option<Draft> {
    let message = format!("{} is given C's `NULL` where it needs an R object", call.name());
    null.is_handle_field.then(|| RULE.draft(Severity::Error, call.site, message))
}
