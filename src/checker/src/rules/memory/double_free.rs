use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_resources::Reuse;

pub const RULE: Rule = Rule {
    name: "double-free",
    set: Set::Memory,
    summary: "memory or a file that is released twice",
    docs: "\
The second release corrupts the allocator, which may stop R at once or much later. It is found through copies of the
pointer, fields of structs, and helpers that always release what they are given.

It is a warning if every way on from the first release comes to it, and otherwise a note.",
    faulty: "\
typedef struct { double *cells; } table;
static void close_table(table *t) { free(t->cells); }

SEXP touch(SEXP x)
{
    table t = { calloc(8, sizeof(double)) };
    if (isNull(x)) free(t.cells);
    close_table(&t); //~ warning: close_table()
    return x;
}",
    mended: "\
typedef struct { double *cells; } table;
static void close_table(table *t) { free(t->cells); }

SEXP touch(SEXP x)
{
    table t = { calloc(8, sizeof(double)) };
    close_table(&t);
    return x;
}",
    tests: &["\
void cleared(int early) { int *work = R_Calloc(1, int); if (early) R_Free(work); R_Free(work); }
void by_flag(int early) { int *work = malloc(4); if (early) free(work); puts(\"\"); if (!early) free(work); }
void each_round(int n) { for (int i = 0; i < n; i++) free(malloc(4)); }
void outside_the_loop(int n) { int *work = malloc(4); for (int i = 0; i < n; i++) free(work); } //~ note
void closed(FILE *log) { fclose(log); fclose(log); } //~ warning: `log`"],
    help: Some("release it in one place, or set the pointer to NULL after the first"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |reuse: &Reuse| {
        let name = reuse.variable.as_ref().map_or("memory".into(), |name| format!("`{name}`"));
        let message = format!("{} releases {name} a second time", subject.call_at(&reuse.user));
        let finding = Finding::at(Severity::warning_if(reuse.is_sure), subject.spot_of(&reuse.user), message);
        (reuse.user.function, finding.related(subject.spot_of(&reuse.release), "it is first released here"))
    };
    subject.with_ways(
        subject
            .resources
            .memory
            .reuses
            .iter()
            .filter(|it| it.is_release && subject.is_own_release(&it.release))
            .map(finding),
    )
}
