use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_resources::{Mismatch, Origin};

pub const RULE: Rule = Rule {
    name: "mismatched-release",
    set: Set::Memory,
    summary: "memory that is released by a function that didn't allocate it",
    docs: "\
`malloc` goes with `free`, `R_Calloc` with `R_Free`, `new` with `delete` and `new[]` with `delete[]`. Memory from `R_alloc`,
the stack, a global or an R object mustn't be released at all. `wrong-deallocator` does the same for external pointers.

It is an error for memory that mustn't be released. Mixed families are a warning, since they often work until a destructor,
a debugging allocator or another system tells them apart.",
    faulty: "\
SEXP scratch(SEXP x)
{
    char *work = R_alloc(8, 1);
    work[0] = 0;
    free(work); //~ error: R_alloc()
    return x;
}",
    mended: "\
SEXP scratch(SEXP x)
{
    char *work = R_alloc(8, 1);
    work[0] = 0;
    return x;
}",
    tests: &["\
--- src/code.cpp
static void drop(void *block) { free(block); }
extern \"C\" void one(int n) { double *work = new double[n]; delete work; } //~ warning: `delete[]`
extern \"C\" void mixed(int n) { drop(R_Calloc(n, double)); } //~ warning: `R_Free`
extern \"C\" void of_r(SEXP x) { free(REAL(x)); } //~ error: an R object
extern \"C\" void on_stack() { char text[8]; drop(text); } //~ error: the stack
extern \"C\" void right(int n) { delete[] new double[n]; drop(malloc(n)); }"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |mismatch: &Mismatch| {
        let maker = mismatch.maker.as_ref().map(|maker| subject.call_at(maker)).unwrap_or_default();
        let (memory, partner) = match mismatch.origin {
            Origin::Heap(partner) => (format!("memory from {maker}"), Some(partner)),
            Origin::Transient => (format!("memory from {maker}, which R releases,"), None),
            Origin::Stack => ("memory on the stack".into(), None),
            Origin::Global => ("a global or a literal".into(), None),
            Origin::Object => ("the data of an R object".into(), None),
        };
        // A block may be R's on some paths only, which a flag that isn't followed tells apart.
        let severity = if partner.is_some() || !mismatch.is_certain { Severity::Warning } else { Severity::Error };
        let finding = Finding::at(
            severity,
            subject.spot_of(&mismatch.release),
            format!("{memory} is handed to `{}`", mismatch.releaser),
        );
        let finding =
            finding.help(partner.map_or("don't release it".into(), |partner| format!("release it with `{partner}`")));
        let made = mismatch.maker.as_ref().map(|maker| subject.spot_of(maker)).unwrap_or_default();
        (mismatch.release.function, finding.related(made, "it is allocated here"))
    };
    subject.with_ways(
        subject.resources.memory.mismatches.iter().filter(|it| subject.is_own_release(&it.release)).map(finding),
    )
}
