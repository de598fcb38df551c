use crate::{Finding, Hook, Rule, Set, Severity, Subject, leaks};
use sextant_resources::{Leaving, SkippedCleanup};

pub const RULE: Rule = Rule {
    name: "skipped-destructor",
    set: Set::Memory,
    summary: "an R error or an interrupt that jumps over live C++ objects",
    docs: "\
R's jumps run no destructor. A `std::vector` or a `std::string` loses its memory, and an object of Rcpp's or cpp11's stays
preserved for the rest of the session. Inside a `catch` block, the exception is lost. C++ calls the jump undefined.

The severity is that of `leak-on-jump`. Each function has one finding.",
    faulty: "\
--- src/code.cpp
#include <vector>

extern \"C\" SEXP total(SEXP x)
{
    std::vector<double> copy(REAL(x), REAL(x) + XLENGTH(x));
    if (copy.size() < 2) Rf_error(\"too short\"); //~ warning: error() jumps out
    return Rf_ScalarReal(copy[0] + copy[1]);
}",
    mended: "\
--- src/code.cpp
#include <vector>

extern \"C\" SEXP total(SEXP x)
{
    if (XLENGTH(x) < 2) Rf_error(\"too short\");
    std::vector<double> copy(REAL(x), REAL(x) + XLENGTH(x));
    return Rf_ScalarReal(copy[0] + copy[1]);
}",
    tests: &["\
--- src/code.cpp
#include <string>
struct Guard { explicit Guard(SEXP x) { PROTECT(x); } ~Guard() { UNPROTECT(1); } };
extern \"C\" void only_protects(SEXP x) { Guard guard(x); R_CheckUserInterrupt(); }
extern \"C\" void in_scope(const char *name) { std::string text(name); R_CheckUserInterrupt(); } //~ warning: `text`
extern \"C\" void in_a_handler(void (*work)()) { try { work(); } catch (...) { Rf_error(\"failed\"); } } //~ warning: the exception
extern \"C\" void out_of_scope(const char *name) { { std::string text(name); } R_CheckUserInterrupt(); }"],
    help: Some("throw an exception instead, as Rcpp::stop, Rcpp::checkUserInterrupt and cpp11::safe do, or use R_UnwindProtect"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let all = subject.resources.memory.skipped.iter().filter(|it| leaks::is_unguarded(subject, &it.calls));
    let all: Vec<&SkippedCleanup> = all.collect();
    let finding = |in_function: &[&SkippedCleanup]| {
        let first = in_function.iter().min_by_key(|it| (it.calls.len(), std::cmp::Reverse(it.jump)))?;
        let unnamed = if first.is_in_handler { "the exception that is caught here" } else { "the function's objects" };
        let name = first.variable.as_ref().map_or(unnamed.into(), |name| format!("`{name}`"));
        let message = format!("{} without destroying {name}", leaks::jumping(subject, &first.calls, first.jump));
        let finding = Finding::at(
            Severity::warning_if(leaks::is_likely(&first.calls, Some(Leaving::Jump(first.jump)))),
            subject.spot_of(&first.calls[0]),
            message,
        );
        let others = in_function.iter().filter(|other| other.calls[0].place != first.calls[0].place);
        let finding = subject.with_chain(finding, &first.calls, "leaves");
        Some((
            first.calls[0].function,
            others.fold(finding, |it, other| it.related(subject.spot_of(&other.calls[0]), "and likewise here")),
        ))
    };
    subject.with_ways(all.chunk_by(|one, other| one.calls[0].function == other.calls[0].function).filter_map(finding))
}
