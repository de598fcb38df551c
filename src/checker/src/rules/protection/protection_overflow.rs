use crate::{Finding, Hook, Rule, Set, Severity, Subject, counted};
use sextant_resources::{Bound, Growth};

pub const RULE: Rule = Rule {
    name: "protection-overflow",
    set: Set::Protection,
    summary: "a loop that leaves more objects protected with each round, for as many rounds as the input says",
    docs: "\
R's protection stack has room for 50,000 objects by default. Past that, the call ends in the error \"protection stack
overflow\", though the count may be right.

It is a warning if every round adds to the stack and the loop runs over the length of a vector. Otherwise it is a note.",
    faulty: "\
SEXP each_copied(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, length(x)));
    for (int i = 0; i < length(x); i++)
        SET_VECTOR_ELT(out, i, PROTECT(duplicate(x))); //~ warning: 50000 rounds
    UNPROTECT(length(x) + 1);
    return out;
}",
    mended: "\
SEXP each_copied(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, length(x)));
    for (int i = 0; i < length(x); i++)
        SET_VECTOR_ELT(out, i, duplicate(x));
    UNPROTECT(1);
    return out;
}",
    tests: &["\
SEXP few(SEXP x) { for (int i = 0; i < 3; i++) PROTECT(duplicate(x)); UNPROTECT(3); return x; }
SEXP margins(SEXP x) { int n = length(getAttrib(x, R_DimSymbol)); for (int i = 0; i < n; i++) PROTECT(duplicate(x)); UNPROTECT(n); return x; }
SEXP level(SEXP x) { for (int i = 0; i < length(x); i++) { PROTECT(duplicate(x)); UNPROTECT(1); } return x; }
SEXP told(SEXP x, SEXP times)
{
    int n = asInteger(times), held = 0;
    for (int i = 0; i < n; i++) { PROTECT(duplicate(x)); PROTECT(duplicate(x)); held += 2; } //~ note: 25000 rounds
    UNPROTECT(held);
    return x;
}"],
    help: Some("UNPROTECT at the end of each round, or put the objects into one protected list"),
    hooks: &[Hook::Package(check)],
};

/// R's default for `--max-ppsize`.
const ROOM: i64 = 50_000;

fn check(subject: &Subject) -> Vec<Finding> {
    let finding = |growth: &Growth| {
        let is_sure = growth.bound == Bound::Length && growth.each_round.is_some();
        let message = match growth.each_round {
            Some(count) => {
                let objects = counted(count as usize, "more object");
                format!(
                    "each round of this loop leaves {objects} protected, so the stack overflows after {} rounds",
                    ROOM / count
                )
            }
            None => "rounds of this loop leave more objects protected, so a long input overflows the stack".into(),
        };
        let finding = Finding::at(
            if is_sure { Severity::Warning } else { Severity::Note },
            subject.spot_of(&growth.push),
            message,
        );
        (
            growth.push.function,
            finding.related(subject.spot_of(&growth.test), "the input decides how many rounds there are"),
        )
    };
    subject.with_ways(subject.resources.growths.iter().map(finding))
}
