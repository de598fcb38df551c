use crate::{Finding, Hook, Rule, Set, Severity, Subject, leaks};
use sextant_resources::Leak;

pub const RULE: Rule = Rule {
    name: "leak-on-return",
    set: Set::Memory,
    summary: "memory or a file that is neither released nor handed on before a return",
    docs: "\
A block from `malloc`, `R_Calloc` or `new`, or from a helper that returns one, is lost when the last pointer to it goes. An
open file stays open. One that is stored outside the function, or given to code that isn't in view, counts as handed on.

It is a warning if nothing releases the block, or an early return goes past the release. It is a note if the release stands
under a test that may always agree with the allocation, or if another allocation has to fail first.",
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
    let finding = |mut all: Vec<&Leak>| {
        let (exit, spot) = (all[0].exits[0].clone(), subject.spot_of_return(&all[0].exits[0]));
        let is_early = subject.is_early_return(&exit, &spot);
        let is_sure = |leak: &&Leak| !leak.is_remote && (!leak.is_ever_settled || (is_early && !leak.is_settled_here));
        let severity = Severity::warning_if(all.iter().any(is_sure));
        all.retain(|leak| is_sure(leak) || severity == Severity::Note);
        let (name, blocks) = (subject.program[exit.function].source_name(), leaks::names(subject, &all));
        let message = match severity {
            Severity::Note if all[0].is_remote => {
                format!("`{name}` returns without releasing {blocks}, after an allocation has failed")
            }
            Severity::Note => format!("`{name}` releases {blocks} on some of the paths to this return only"),
            _ => format!("`{name}` returns without releasing {blocks}"),
        };
        let finding =
            Finding::at(severity, spot, message).help(format!("add `{}` before the return", leaks::release(all[0])));
        (exit.function, leaks::with_makers(subject, finding, &all))
    };
    subject.with_ways(leaks::by_exit(subject, |leak| leak.leaving.is_none()).into_iter().map(finding))
}
