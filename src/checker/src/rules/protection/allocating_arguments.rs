use crate::{Hook, Rule, Set, Subject, exposure};
use sextant_resources::Exposure;

pub const RULE: Rule = Rule {
    name: "allocating-arguments",
    set: Set::Protection,
    summary: "a call with a new object as one argument, and another argument that allocates",
    docs: "\
C doesn't say in which order arguments are evaluated: GCC mostly goes from right to left, and clang from left to right.
Whichever comes first is unprotected while the other allocates, even if the function protects what it is given. Both
orders are checked.

It is a warning if the collector can really take the object. With `install()` as the other argument it is a note, as that
allocates only the first time that a session meets a name. CRAN's rchk reports both.",
    faulty: "\
SEXP call_of(SEXP f)
{
    return lang3(f, ScalarInteger(1), mkString(\"a\")); //~ warning: `SEXP held = PROTECT(
}",
    mended: "\
SEXP call_of(SEXP f)
{
    SEXP one = PROTECT(ScalarInteger(1));
    SEXP call = lang3(f, one, mkString(\"a\"));
    UNPROTECT(1);
    return call;
}",
    tests: &["\
static int counted(SEXP x) { return LENGTH(coerceVector(x, INTSXP)); }
SEXP marked(SEXP x) { setAttrib(x, install(\"mark\"), ScalarReal(1)); return x; } //~ note: hasn't met
SEXP reversed(SEXP x) { SET_VECTOR_ELT(x, counted(x), ScalarReal(1)); return x; } //~ warning: counted()
SEXP one_new(SEXP x) { setAttrib(x, R_ClassSymbol, mkString(\"a\")); return x; }
SEXP nested(SEXP x) { return cons(x, cons(ScalarReal(1), R_NilValue)); }
SEXP symbols(SEXP x) { return lang3(install(\"a\"), install(\"b\"), ScalarLogical(1)); }
SEXP both_held(SEXP f) { SEXP call = lang3(f, PROTECT(mkString(\"a\")), PROTECT(mkString(\"b\"))); UNPROTECT(2); return call; }"],
    help: None,
    hooks: &[Hook::Package(|subject| exposure::findings(subject, |exposure| exposure.is_sibling, word))],
};

fn word(subject: &Subject, exposure: &Exposure) -> (String, String) {
    let (name, collector) = (exposure::name(subject, exposure), subject.call_at(&exposure.collectors[0]));
    (
        format!("{name} is unprotected while {collector} allocates for another argument"),
        exposure::protection(subject, exposure),
    )
}
