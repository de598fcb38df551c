use crate::{Finding, Hook, Rule, Set, Severity, Subject, leaks};
use sextant_library::Jump;
use sextant_resources::{Leak, Leaving};

pub const RULE: Rule = Rule {
    name: "leak-on-jump",
    set: Set::Memory,
    summary: "memory or a file that is lost when an R error, an interrupt or an exception leaves the function",
    docs: "\
`error()` doesn't return: it jumps back into R, past any `free()` or `fclose()`. So does an interrupt in
`R_CheckUserInterrupt()`, an error in R code that `eval()` runs, and a `warning()` that is caught or turned into an error. A
C++ exception passes a plain pointer by in the same way.

It is a warning if the function itself raises the error, or an interrupt or R code can cause it. It is a note if a helper
raises it, or warns, under tests that the arguments may rule out, or if the line is marked `nocov`. Running out of memory doesn't count, nor does an error
whose message calls it internal or impossible.",
    faulty: "\
SEXP check_positive(SEXP x)
{
    double *copy = R_Calloc(XLENGTH(x), double);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if ((copy[i] = REAL(x)[i]) < 0) error(\"negative\"); //~ warning: R_alloc
    R_Free(copy);
    return x;
}",
    mended: "\
SEXP check_positive(SEXP x)
{
    double *copy = (double *) R_alloc(XLENGTH(x), sizeof(double));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if ((copy[i] = REAL(x)[i]) < 0) error(\"negative\");
    return x;
}",
    tests: &[
        include_str!("samples/jumps.c"),
        "\
--- src/code.cpp
#include <memory>
#include <stdexcept>
extern \"C\" int plain(int n) { int *work = new int[n]; if (n > 9) throw std::range_error(\"n\"); delete[] work; return n; } //~ warning: exception
extern \"C\" int guarded(int n) { std::unique_ptr<int[]> work(new int[n]); if (n > 9) throw std::range_error(\"n\"); return n; }",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let is_own = |leak: &Leak| match leak.leaving {
        Some(Leaving::Jump(_)) => !leak.is_remote && leaks::is_unguarded(subject, &leak.exits),
        Some(Leaving::Throw) => !leak.is_remote,
        None => false,
    };
    let mut groups = leaks::by_exit(subject, is_own);
    groups.sort_by_key(|group| {
        (!leaks::is_likely(&group[0].exits, group[0].leaving), std::cmp::Reverse(group[0].leaving))
    });
    // An error of the function's own is mended where it stands. For the other ways out, one change mends all.
    let mut folded: Vec<(Vec<&Leak>, Finding)> = Vec::new();
    for group in groups {
        let is_own_error = group[0].exits.len() == 1 && group[0].leaving >= Some(Leaving::Jump(Jump::Error));
        let is_among = |known: &[&Leak]| group.iter().all(|leak| known.iter().any(|other| other.maker == leak.maker));
        match folded.iter_mut().find(|known| !is_own_error && is_among(&known.0)) {
            Some((_, finding)) => {
                *finding = finding.clone().related(subject.spot_of(&group[0].exits[0]), "and likewise here")
            }
            None => folded.push((group.clone(), finding(subject, &group))),
        }
    }
    subject.with_ways(folded.into_iter().map(|(group, finding)| (group[0].maker.function, finding)))
}

fn finding(subject: &Subject, all: &[&Leak]) -> Finding {
    let (calls, release) = (&all[0].exits, leaks::release(all[0]));
    let (what, help) = match all[0].leaving {
        Some(Leaving::Jump(jump)) if leaks::is_file(all[0]) => (
            leaks::jumping(subject, calls, jump),
            format!("call `{release}` first, or close it in the clean-up of R_UnwindProtect"),
        ),
        Some(Leaving::Jump(jump)) => (
            leaks::jumping(subject, calls, jump),
            "take the memory from R_alloc, which R releases, or release it in the clean-up of R_UnwindProtect".into(),
        ),
        _ => ("an exception leaves the function".into(), "hold it in a std::vector or a std::unique_ptr".into()),
    };
    // The mark by which covr is told that no test gets to a line.
    let is_unreached = subject.spot_of(&calls[0]).source.is_some_and(|line| line.contains("nocov"));
    let message = format!("{what} without releasing {}", leaks::names(subject, all));
    let finding = Finding::at(
        Severity::warning_if(leaks::is_likely(calls, all[0].leaving) && !is_unreached),
        subject.spot_of(&calls[0]),
        message,
    );
    subject.with_chain(leaks::with_makers(subject, finding.help(help), all), calls, "leaves")
}
