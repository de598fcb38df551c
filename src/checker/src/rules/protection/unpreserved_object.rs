use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_library::Risk;
use sextant_resources::{Leftover, Stored};

pub const RULE: Rule = Rule {
    name: "unpreserved-object",
    set: Set::Protection,
    summary: "a new object that is kept in a global or in C's heap without `R_PreserveObject`",
    docs: "\
The garbage collector doesn't look into C's memory, and a `PROTECT` ends with the call from R. A later call then finds a
pointer to whatever R has put in the object's place.

It is a warning if another routine reads the global without setting it, if the global is a cache that is filled once, or
if the memory lies behind an external pointer. A global that each routine sets before it reads it is no fault.",
    faulty: "\
static SEXP last;

SEXP remember(SEXP x)
{
    last = duplicate(x); //~ warning: `R_PreserveObject(last);`
    return R_NilValue;
}

SEXP recall(void) { return last ? last : R_NilValue; }",
    mended: "\
static SEXP last;

SEXP remember(SEXP x)
{
    if (last) R_ReleaseObject(last);
    last = duplicate(x);
    R_PreserveObject(last);
    return R_NilValue;
}

SEXP recall(void) { return last ? last : R_NilValue; }",
    tests: &["\
typedef struct { SEXP data; } box;
static SEXP scratch, symbol, later;
static double total(void) { return REAL(scratch)[0]; }
SEXP per_call(SEXP x) { scratch = PROTECT(coerceVector(x, REALSXP)); double sum = total(); UNPROTECT(1); return ScalarReal(sum); }
SEXP set_up(void) { symbol = install(\"a\"); return R_NilValue; }
SEXP get(SEXP x) { return getAttrib(x, symbol); }
static void make_later(void) { later = mkString(\"a\"); }
SEXP set_later(void) { make_later(); R_PreserveObject(later); return R_NilValue; }
SEXP get_later(void) { return later; }
SEXP cached(SEXP x)
{
    static SEXP class = NULL;
    if (class == NULL) class = mkString(\"a\"); //~ warning: `class`
    return lang2(x, class);
}
SEXP boxed(SEXP x)
{
    box *b = R_Calloc(1, box);
    SEXP handle = PROTECT(R_MakeExternalPtr(b, R_NilValue, R_NilValue));
    b->data = duplicate(x); //~ warning: C's heap
    UNPROTECT(1);
    return handle;
}
SEXP held(SEXP handle, SEXP x)
{
    box *b = R_ExternalPtrAddr(handle);
    b->data = duplicate(x);
    R_SetExternalPtrProtected(handle, b->data);
    return handle;
}"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |(stored, leftover): &(Stored, Leftover)| {
        let memory = leftover.global.as_ref().map_or("C's heap".into(), |name| format!("`{name}`"));
        let message = format!(
            "the result of {} is kept in {memory}, where the garbage collector doesn't see it",
            subject.call_at(&stored.maker)
        );
        let help = match &leftover.global {
            Some(name) => format!("add `R_PreserveObject({name});`, and release the object that it replaces"),
            None => "call R_PreserveObject on it, or make it the external pointer's protected value".into(),
        };
        let finding = Finding::at(Severity::Warning, subject.spot_of(&stored.store), message).help(help);
        let finding = finding.related(subject.spot_of(&stored.maker), "it is made here");
        let reader = leftover.reader.as_ref().map(|reader| subject.spot_of(reader)).unwrap_or_default();
        (stored.store.function, finding.related(reader, "a later call reads it here"))
    };
    subject.with_ways(subject.resources.unpreserved.iter().filter(|it| it.0.makes == Risk::Real).map(finding))
}
