use crate::portability::{self, EntryUse, Fate};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_library::cran::NEWEST_R;

pub const RULE: Rule = Rule {
    name: "removed-api",
    set: Set::Cran,
    summary: "an entry point, a macro or a type that R 4.6 no longer has",
    docs: "\
The package won't compile or won't load on R 4.6, whichever R is at hand. That includes a short name such as `length` in
C++, which R compiles with `R_NO_REMAP` since 4.5.0. The help gives the replacement, and the first release that has it.

The code is read as R 4.6 would preprocess it, so a fallback under `#if R_VERSION <` is no finding, and code under `>=`
is judged even where the headers at hand skip it. It is an error. It is a note if the file can't be preprocessed so, as
with IR.",
    faulty: "\
SEXP code_of(SEXP f) { return BODY(f); } //~ error: use `R_ClosureBody` (R 4.5.0 and later) in its place",
    mended: "\
#include <Rversion.h>
#if R_VERSION < R_Version(4, 5, 0)
#define R_ClosureBody(f) BODY(f)
#endif
SEXP code_of(SEXP f) { return R_ClosureBody(f); }",
    tests: &[
        "\
--- src/code.c
#include <Rversion.h>
#include \"old.h\"
void (SETLENGTH)(SEXP, R_xlen_t);
struct turn { double (*Free)(void); int MARK; };
SEXP fine(SEXP x) { return ScalarLogical(MAYBE_SHARED(x)); }
double member(struct turn *t) { return (*t->Free)() + t->MARK; }
SEXP look(SEXP s, SEXP e) {
#ifdef IS_NEW
    if (s == e) return ENCLOS(e); //~ error: R_ParentEnv
#else
    if (s == e) return CLOENV(e);
#endif
    SETLENGTH(s, 0); //~ error: doesn't export `SETLENGTH`
    return list2(s,
        findVar(s, e)); //~ error: `findVar`
}
--- src/old.h
#if R_VERSION >= R_Version(4, 6, 0)
#define IS_NEW
#endif
static inline SEXP unused(SEXP x) { return ATTRIB(x); } //~ error: `ATTRIB`
--- src/macros.c
#ifndef DOUBLE_EPS
#define DOUBLE_EPS 1e-16
#endif
#define NEW(n) Calloc(n, Sint)
double turn(void) { return 2 * PI + DOUBLE_EPS; } //~ error: `M_PI`
void *make(void) { return NEW(1); } //~ error: doesn't declare
/* Free software */",
        "\
--- src/code.cpp
#define isNull(x) Rf_isNull(x)
extern \"C\" SEXP size(SEXP x) {
    int rows = Rf_nrows(x);
    if (isNull(x)) return x;
    return Rf_ScalarInteger(length(x) + rows); //~ error: `Rf_length`
}",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    portability::entry_uses(subject).iter().filter_map(|used| fault(subject, used)).collect()
}

fn fault(subject: &Subject, used: &EntryUse) -> Option<Finding> {
    let (name, release) = (used.written(), format!("R {}.{}", NEWEST_R[0], NEWEST_R[1]));
    let (message, help) = match used.fate {
        Fate::Undeclared => (format!("{release} doesn't declare `{name}`, so this won't compile"), None),
        Fate::Hidden => (format!("{release} doesn't export `{name}`, so the package won't load"), None),
        Fate::Unprefixed => (
            format!("{release} doesn't declare `{name}` in C++, so this won't compile"),
            Some(format!("use `{}` in its place", used.name)),
        ),
        Fate::Reported => return None,
    };
    let severity = if used.is_sure { Severity::Error } else { Severity::Note };
    let help = help.unwrap_or_else(|| portability::advice(&used.name));
    Some(portability::finding(subject, severity, used.spot.clone(), message).help(help))
}
