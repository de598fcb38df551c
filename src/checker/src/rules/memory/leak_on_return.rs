use crate::{Finding, Hook, Rule, Set, Severity, Subject, leaks};
use sextant_resources::Leak;

pub const RULE: Rule = Rule {
    name: "leak-on-return",
    set: Set::Memory,
    summary: "memory or a file that is neither released nor handed on before a return",
    docs: "\
A block from `malloc`, `R_Calloc` or `new`, or from a helper that returns one, is lost when the last pointer to it goes. An
open file stays open. One that is stored outside the function, or given to code that isn't in view, counts as handed on.

It is a warning, or a note if it happens only after another allocation has failed.",
    faulty: "\
SEXP any_negative(SEXP x)
{
    double *copy = R_Calloc(XLENGTH(x), double);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if ((copy[i] = REAL(x)[i]) < 0) return ScalarLogical(1); //~ warning: `R_Free(copy);`
    R_Free(copy);
    return ScalarLogical(0);
}",
    mended: "\
SEXP any_negative(SEXP x)
{
    double *copy = (double *) R_alloc(XLENGTH(x), sizeof(double));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if ((copy[i] = REAL(x)[i]) < 0) return ScalarLogical(1);
    return ScalarLogical(0);
}",
    tests: &[include_str!("samples/leaks.c")],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |all: Vec<&Leak>| {
        let (exit, is_remote) = (&all[0].exits[0], all.iter().all(|leak| leak.is_remote));
        let when = if is_remote { ", after an allocation has failed" } else { "" };
        let name = subject.program[exit.function].source_name();
        let message = format!("`{name}` returns without releasing {}{when}", leaks::names(subject, &all));
        let finding = Finding::at(Severity::warning_if(!is_remote), subject.spot_of_return(exit), message);
        let finding = finding.help(format!("add `{}` before the return", leaks::release(all[0])));
        (exit.function, leaks::with_makers(subject, finding, &all))
    };
    subject.with_ways(leaks::by_exit(subject, |leak| leak.leaving.is_none()).into_iter().map(finding))
}
