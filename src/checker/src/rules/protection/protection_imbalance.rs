use crate::{Finding, Hook, Rule, Set, Severity, Subject, counted};
use sextant_resources::{Amount, Imbalance, ImbalanceKind, Stray};

pub const RULE: Rule = Rule {
    name: "protection-imbalance",
    set: Set::Protection,
    summary: "a return with more or fewer objects protected than on entry",
    docs: "\
An object that stays protected makes R warn of a stack imbalance, and in a loop fills the stack. An `UNPROTECT` too many
takes the protection off an object of the caller's. Paths that end in an R error don't count, as R restores the stack.

A helper may leave objects protected on purpose, and its callers are then held to that. It is a warning if the imbalance
gets back to R. It is a note if the callers make up for it, since CRAN's rchk reports that too, and if a count can't be
followed, so that the balance is unchecked. So it is where the `PROTECT` and the `UNPROTECT` stand under tests that may agree.",
    faulty: "\
SEXP first(SEXP x)
{
    SEXP numbers = PROTECT(coerceVector(x, REALSXP));
    if (XLENGTH(numbers) == 0) return R_NilValue; //~ warning: `UNPROTECT(1);`
    double value = REAL(numbers)[0];
    UNPROTECT(1);
    return ScalarReal(value);
}",
    mended: "\
SEXP first(SEXP x)
{
    SEXP numbers = PROTECT(coerceVector(x, REALSXP));
    if (XLENGTH(numbers) == 0) {
        UNPROTECT(1);
        return R_NilValue;
    }
    double value = REAL(numbers)[0];
    UNPROTECT(1);
    return ScalarReal(value);
}",
    tests: &[include_str!("samples/counters.c"), include_str!("samples/leaving_helpers.c")],
    help: None,
    hooks: &[Hook::Package(check), Hook::Package(strays)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    // rchk makes little of C++, where guards leave objects protected as a matter of course.
    let is_shown = |it: &&Imbalance| {
        it.is_fault() || it.amount == Amount::Unknown || !subject.program[it.exit.function].is_mangled()
    };
    subject.with_ways(
        subject.resources.imbalances.iter().filter(is_shown).map(|it| (it.exit.function, finding(subject, it))),
    )
}

fn strays(subject: &Subject) -> Vec<Finding> {
    let finding = |stray: &Stray| {
        let message = "this object is no longer on the protection stack, so R raises an error".into();
        let finding = Finding::at(Severity::Warning, subject.spot_of(&stray.call), message).help("unprotect it once");
        (stray.call.function, finding.related(subject.spot_of(&stray.earlier), "it is taken off here"))
    };
    subject.with_ways(subject.resources.strays.iter().map(finding))
}

fn finding(subject: &Subject, imbalance: &Imbalance) -> Finding {
    let (name, exit) =
        (subject.program[imbalance.exit.function].source_name(), subject.spot_of_return(&imbalance.exit));
    let uncounted = if imbalance.is_beyond_counter { " beyond what it counts" } else { "" };
    let objects = |count: i64| counted(count.unsigned_abs() as usize, "object");
    let (what, help) = match imbalance.amount {
        Amount::Exactly(0) => ("unprotects more than it has protected so far".into(), "lower the count".into()),
        Amount::Exactly(count @ 1..) if imbalance.is_beyond_counter => {
            (format!("leaves {} protected{uncounted}", objects(count)), format!("add {count} to the counter"))
        }
        Amount::Exactly(count @ 1..) => (
            format!("returns with {} still protected", objects(count)),
            format!("add `UNPROTECT({count});` before the return"),
        ),
        Amount::Exactly(count) => (
            format!("unprotects {} more than it has protected", objects(count)),
            format!("lower the count by {}, or add the PROTECT that is missing", -count),
        ),
        Amount::More => (
            format!("may return with objects still protected{uncounted}"),
            "UNPROTECT all of them before the return".into(),
        ),
        Amount::Fewer => {
            ("unprotects more objects than it has protected".into(), "unprotect only what each round protects".into())
        }
        Amount::Unknown => {
            let message = format!(
                "the balance of `{name}` is unchecked: its counts of protections can't be followed to this return"
            );
            return Finding::at(Severity::Note, exit, message)
                .help("count each PROTECT in one variable, and UNPROTECT that");
        }
    };
    let (ending, help, of_caller) = match imbalance.kind {
        ImbalanceKind::Leaks | ImbalanceKind::Dips => ("", help, "this call doesn't make up for it"),
        ImbalanceKind::MadeUpFor => (
            "; its callers allow for that, but CRAN's rchk reports it",
            "let each function unprotect what it protects".into(),
            "this caller makes up for it",
        ),
        ImbalanceKind::Uncalled => ("; no call of it is in view, and CRAN's rchk reports it", help, ""),
    };
    let (severity, message) =
        (if imbalance.is_fault() { Severity::Warning } else { Severity::Note }, format!("`{name}` {what}{ending}"));
    let pop =
        imbalance.underflow.as_ref().filter(|_| matches!(imbalance.amount, Amount::Exactly(..=0) | Amount::Fewer));
    let finding = match pop {
        Some(pop) => Finding::at(severity, subject.spot_of(pop), message).related(exit, "it returns here"),
        None => Finding::at(severity, exit, message),
    };
    let pushes = imbalance.pushes.iter().map(|push| (push, "this stays protected"));
    let others = pushes.chain(imbalance.callers.iter().map(|call| (call, of_caller)));
    others.fold(finding.help(help), |finding, (site, text)| finding.related(subject.spot_of(site), text))
}
