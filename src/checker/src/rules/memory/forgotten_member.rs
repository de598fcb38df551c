use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_resources::{ForgottenMember, Site};

pub const RULE: Rule = Rule {
    name: "forgotten-member",
    set: Set::Memory,
    summary: "a member of a struct that its constructor allocates and its destructor doesn't release",
    docs: "\
A function that returns a new struct is its constructor, and one that frees the struct and some of its members is its
destructor. It is a warning if the constructor gives a member a block of its own, and nothing in the package releases that
member or moves it elsewhere.",
    faulty: "\
typedef struct { double *x, *y; } points;

points *new_points(int n)
{
    points *all = R_Calloc(1, points);
    all->x = R_Calloc(n, double);
    all->y = R_Calloc(n, double);
    return all;
}

void drop_points(points *all) { R_Free(all->x); R_Free(all); } //~ warning: on line 7",
    mended: "\
typedef struct { double *x, *y; } points;

points *new_points(int n)
{
    points *all = R_Calloc(1, points);
    all->x = R_Calloc(n, double);
    all->y = R_Calloc(n, double);
    return all;
}

void drop_points(points *all) { R_Free(all->x); R_Free(all->y); R_Free(all); }",
    tests: &["\
typedef struct { double *x, *y; } points;
points *new_points(int n) { points *all = malloc(16); all->x = malloc(n); all->y = malloc(n); return all; }
void drop_early(points *all) { free(all->y); }
void drop_points(points *all) { free(all->x); free(all); }"],
    help: Some("release that member too"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |member: &ForgottenMember| {
        let name = |site: &Site| subject.program[site.function].source_name();
        let store = subject.spot_of(&member.store);
        let line = store.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        let message = format!(
            "`{}` doesn't release the member that `{}` allocates{line}",
            name(&member.destructor),
            name(&member.store)
        );
        let finding = Finding::at(Severity::Warning, subject.spot_of(&member.destructor), message);
        (member.destructor.function, finding.related(store, "the member is allocated here"))
    };
    subject.with_ways(subject.resources.memory.forgotten.iter().map(finding))
}
