use crate::evidence::{Draft, EventIndex, RunView, guards, naming, places, reach, report};
use crate::handles::made;
use crate::{Alone, Hook, Rule, Set, Severity, Subject};
use sextant_memory::numbers;
use sextant_shape::Op;
use sextant_state::{Access, ObjectId, Origin, Role};

pub const RULE: Rule = Rule {
    name: "untested-address",
    set: Set::Pointers,
    summary: "the address in an external pointer, used with no test for the null pointer",
    docs: "\
R sets the address to null when a handle is saved and loaded, or sent to another process, as `R_ClearExternalPtr()` does.
The next use crashes R.

It is a warning. It is a note if the use depends on conditions that may rule the null pointer out, or if the package's
handles never outlive a call.",
    faulty: "\
SEXP tick(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP) error(\"not a counter\");
    int *count = R_ExternalPtrAddr(handle);
    return ScalarInteger(++*count); //~ warning
}",
    mended: "\
SEXP tick(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP) error(\"not a counter\");
    int *count = R_ExternalPtrAddr(handle);
    if (!count) error(\"this counter is no longer valid\");
    return ScalarInteger(++*count);
}",
    tests: &["\
typedef struct { double total; int count; } meter;
static meter *unchecked(SEXP h) { if (TYPEOF(h) != EXTPTRSXP) error(\"no\"); return R_ExternalPtrAddr(h); }
static meter *checked(SEXP h) { if (!R_ExternalPtrAddr(h)) error(\"gone\"); return unchecked(h); }
SEXP total(SEXP h) { return ScalarReal(unchecked(h)->total); } //~ warning
SEXP count(SEXP h) { return ScalarInteger(checked(h)->count); }
SEXP release(SEXP h) { free(unchecked(h)); R_ClearExternalPtr(h); return R_NilValue; }"],
    help: Some("raise an error if the address is null"),
    hooks: &[Hook::Access(check), Hook::Alone(Alone::Nothing), Hook::Excuse(stays_inside)],
};

fn check(run: &mut RunView, at: EventIndex, access: &Access) -> Option<Draft> {
    let Origin::Foreign(_, Role::Raw) = run.cx.origin(access.object) else { return None };
    let given = run.trace.handles.given().iter().find(|given| given.addresses.contains(&access.object))?;
    let is_tested = given.addresses.iter().any(|&address| is_compared_before(run, address, at));
    let handle = run.object_at(given.path)?;
    if is_tested || given.filled.is_some() || report::has(run, RULE.name, handle) {
        return None;
    }
    let length = run.cx.apply(Op::Length, &[given.path]);
    let severity = reach::of(run, at, &[length]).allows(Severity::Warning)?;
    let message = format!("the address in {} is used without a test for the null pointer", naming::object(run, handle));
    let draft = RULE.draft(severity, run.site(at), message).about(handle);
    Some(draft.related(places::of_making(run, access.object), "the address is taken here"))
}

fn is_compared_before(run: &mut RunView, address: ObjectId, at: EventIndex) -> bool {
    let (zero, pointer) = (run.cx.int(0), run.cx.reference(address));
    // At the start, no test has settled it yet.
    let is_null = run.glance_at(0, |run| numbers::equal(run.cx, &pointer, &zero));
    let choice = run.tested(is_null);
    guards::first_test(run, at, |_, _, term| choice.contains(&term)).is_some()
}

fn stays_inside(subject: &Subject, _: Severity) -> bool {
    subject.whole && made(subject).next().is_some() && made(subject).all(|made| made.is_lent())
}
