use crate::portability;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_frontend::SourceUnit;
use sextant_ir::CompilerWarning;
use sextant_library::cran::{Standing, replacement, standing};

pub const RULE: Rule = Rule {
    name: "undeclared-function",
    set: Set::Cran,
    summary: "a call of a function that has no declaration",
    docs: "\
Older compilers take the function to return `int`, which cuts a pointer short and garbles a double. GCC 14 and clang 16
refuse the file. The finding is clang's own.

It is an error. It is a note if R 4.6 declares the function, so that only the R at hand is too old, or if flags from a
`configure` script that wasn't run may bring the declaration in.",
    faulty: "\
SEXP is_letter(SEXP x) { return ScalarLogical(isalpha(asInteger(x) & 127)); } //~ error: 'isalpha'",
    mended: "\
#include <ctype.h>
SEXP is_letter(SEXP x) { return ScalarLogical(isalpha(asInteger(x) & 127)); }",
    tests: &[],
    help: Some("include the header that declares it"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let of_unit = |unit| portability::undeclared_in(unit).filter_map(move |(name, it)| fault(subject, unit, name, it));
    subject.loaded.units(subject.program).flat_map(of_unit).collect()
}

fn fault(subject: &Subject, unit: SourceUnit, name: &str, warning: &CompilerWarning) -> Option<Finding> {
    let is_added = standing(name).intersects(Standing::ADDED | Standing::ADDED_MACRO);
    let severity = if is_added || unit.lacks_flags() { Severity::Note } else { Severity::Error };
    let finding = portability::of_warning(subject, severity, warning);
    let mut removed = portability::entry_uses(subject).iter().filter(|used| used.name == name);
    match () {
        _ if removed.any(|used| used.spot.file == finding.spot.file) => None,
        _ if is_added => Some(finding.help("a newer R declares it; ask for that release in DESCRIPTION")),
        _ if replacement(name).is_some() => Some(finding.help(portability::advice(name))),
        _ => Some(finding),
    }
}
