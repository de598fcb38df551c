use crate::portability::{self, EntryUse, Fate};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "non-api",
    set: Set::Cran,
    summary: "an entry point that `R CMD check` of R 4.6 reports as no part of the API",
    docs: "\
The package still builds, since R's headers or its own code declare the name, but CRAN asks for the use to go. The help
gives the replacement where there is one, and the first release that has it.

Only a use that stays in the library counts, and the code is read as R 4.6 would preprocess it. It is a warning. It is a
note if the file can't be preprocessed so, or if a file that is missing may define the name.",
    faulty: "\
SEXP Rf_mkFalse(void);
SEXP no(void) { return Rf_mkFalse(); } //~ warning: `Rf_ScalarLogical`",
    mended: "SEXP no(void) { return Rf_ScalarLogical(FALSE); }",
    tests: &["\
--- src/code.c
#include <Rversion.h>
extern char *R_TempDir, *OutDec;
SEXP (PRENV)(SEXP);
int getRUser(int);
inline int Rf_envlength(SEXP x) { return length(x); }
int size(SEXP x) { return Rf_envlength(x); }
static inline SEXP unused(SEXP x) { return PRENV(x); }
SEXP folder(void) { return mkString(R_TempDir); } //~ warning: `R_TempDir`
SEXP mark(void) {
#if R_VERSION < R_Version(4, 6, 0)
    return mkString(OutDec);
#else
    return PRENV(R_NilValue); //~ warning: (R 4.6.0 and later)
#endif
}
int kind(int parseError) { return getRUser(parseError); }
--- src/legacy.c
int getRUser(int x) { return x; }"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |used: &EntryUse| {
        let severity = if used.is_sure { Severity::Warning } else { Severity::Note };
        let message = format!("`{}` is no part of R's API, and `R CMD check` reports it", used.written());
        portability::finding(subject, severity, used.spot.clone(), message).help(portability::advice(&used.name))
    };
    portability::entry_uses(subject).iter().filter(|used| used.fate == Fate::Reported).map(finding).collect()
}
