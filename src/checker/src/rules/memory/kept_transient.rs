use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_resources::Transient;

pub const RULE: Rule = Rule {
    name: "kept-transient",
    set: Set::Memory,
    summary: "memory from `R_alloc` that is kept for a later call",
    docs: "\
R releases what `R_alloc` gave when the call from R ends. It is a warning if another routine reads the global that points
to it, if that global is filled only once, or if the pointer is left in memory behind an external pointer.",
    faulty: "\
static double *table;

SEXP set_up(void)
{
    table = (double *) R_alloc(8, sizeof(double)); //~ warning: `table`
    table[0] = 1;
    return R_NilValue;
}

SEXP look_up(void) { return ScalarReal(table ? table[0] : NA_REAL); }",
    mended: "\
static double *table;

SEXP set_up(void)
{
    table = R_Realloc(table, 8, double);
    table[0] = 1;
    return R_NilValue;
}

SEXP look_up(void) { return ScalarReal(table ? table[0] : NA_REAL); }",
    tests: &["\
static double *work;
static double first(void) { return work[0]; }
SEXP per_call(void) { work = (double *) R_alloc(1, sizeof(double)); work[0] = 1; return ScalarReal(first()); }"],
    help: Some("allocate it with R_Calloc, and release it with R_Free when it is no longer needed"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |kept: &Transient| {
        let memory = kept.leftover.global.as_ref().map_or("C's heap".into(), |name| format!("`{name}`"));
        let message = format!(
            "memory from {} is kept in {memory}, but R releases it when the call ends",
            subject.call_at(&kept.maker)
        );
        let reader = kept.leftover.reader.as_ref().map(|reader| subject.spot_of(reader)).unwrap_or_default();
        let finding = Finding::at(Severity::Warning, subject.spot_of(&kept.store), message);
        (kept.store.function, finding.related(reader, "a later call reads it here"))
    };
    subject.with_ways(subject.resources.memory.transients.iter().map(finding))
}
