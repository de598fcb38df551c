use crate::{Finding, Hook, Rule, Set, Subject, leaks};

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
    leaks::reuses(subject, true, |reuse, name| {
        format!("{} releases {name} a second time", subject.call_at(&reuse.user))
    })
}
