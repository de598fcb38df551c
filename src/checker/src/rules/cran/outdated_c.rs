use crate::portability;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_frontend::SourceUnit;
use sextant_ir::CompilerWarning;
use std::path::Path;

pub const RULE: Rule = Rule {
    name: "outdated-c",
    set: Set::Cran,
    summary: "C that older compilers let pass and CRAN's refuse",
    docs: "\
GCC 14 refuses a missing type, an integer used as a pointer, and a pointer to another type without a cast. These are
errors. C23, which R prefers since 4.5.0, has no parameters without a prototype, and takes `bool`, `true` and other
names as keywords. These are warnings. The findings are clang's own. They are notes if flags from a `configure` script
that wasn't run may change the code.",
    faulty: "\
SEXP first(SEXP x) {
    if (!isReal(x) || XLENGTH(x) == 0) return x;
    int *values = REAL(x); //~ error: incompatible pointer types
    return ScalarReal(values[0]);
}",
    mended: "\
SEXP first(SEXP x) {
    if (!isReal(x) || XLENGTH(x) == 0) return x;
    double *values = REAL(x);
    return ScalarReal(values[0]);
}",
    tests: &[
        "\
static count; //~ error: type specifier missing
int twice(n) int n; { return 2 * n + count; } //~ warning: without a prototype
char *name(const char *given) { return given; }
int address(char *p) { return p; } //~ error: pointer to integer",
        "\
--- src/code.c
typedef int bool; //~ warning: keyword in C23
--- src/guarded.c
#if __STDC_VERSION__ < 202311L
typedef int bool;
#endif",
        "SEXP made(void) { return never_declared(); }",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

/// Clang's options, each with its severity and its remedy.
const KINDS: [(&str, Severity, &str); 5] = [
    ("implicit-int", Severity::Error, "write the type"),
    ("int-conversion", Severity::Error, "mend the type, or take the value or the address that is meant"),
    ("incompatible-pointer-types", Severity::Error, "make the two types agree"),
    ("deprecated-non-prototype", Severity::Warning, "give the parameters' types between the parentheses"),
    ("c23-compat", Severity::Warning, "include <stdbool.h> or rename it; or put USE_C17 among the SystemRequirements"),
];

fn check(subject: &Subject) -> Vec<Finding> {
    portability::warnings(subject, |_| true).filter_map(|(unit, warning)| fault(subject, unit, warning)).collect()
}

fn fault(subject: &Subject, unit: SourceUnit, warning: &CompilerWarning) -> Option<Finding> {
    let &(option, severity, help) = KINDS.iter().find(|kind| kind.0 == warning.option)?;
    // The `int` of an undeclared function goes on to fit nothing.
    if option == "int-conversion" && portability::undeclared_in(unit).next().is_some() {
        return None;
    }
    if option == "c23-compat" && (!warning.message.contains("keyword") || minds_standard(subject, unit, warning)) {
        return None;
    }
    let severity = if unit.lacks_flags() { Severity::Note } else { severity };
    Some(portability::of_warning(subject, severity, warning).help(help))
}

/// Whether the package chooses its standard, or the file asks which it is.
fn minds_standard(subject: &Subject, unit: SourceUnit, warning: &CompilerWarning) -> bool {
    let has = |file: &Path, word: &str| subject.sources.find_word(file, word, 1).is_some();
    unit.has_standard_flag()
        || has(&subject.program[warning.place.file], "__STDC_VERSION__")
        || ["USE_C90", "USE_C99", "USE_C17"].iter().any(|word| has("DESCRIPTION".as_ref(), word))
}
