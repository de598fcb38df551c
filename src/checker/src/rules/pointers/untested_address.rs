use crate::evidence::{Draft, EventIndex, RunView, guards, naming, places, reach, report};
use crate::flows::FunctionView;
use crate::handles::made;
use crate::{Alone, Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Operand};
use sextant_library::{Link, Operation};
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
SEXP release(SEXP h) { free(unchecked(h)); R_ClearExternalPtr(h); return R_NilValue; }
SEXP cached(SEXP x, SEXP name)
{
    SEXP handle = getAttrib(x, installChar(asChar(name)));
    return handle == R_NilValue ? handle : ScalarReal(((meter *) R_ExternalPtrAddr(handle))->total); //~ warning
}"],
    help: Some("raise an error if the address is null"),
    hooks: &[Hook::Access(check), Hook::Package(in_attributes), Hook::Alone(Alone::Nothing), Hook::Excuse(stays_inside)],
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

/// An attribute is saved with its object, even where no run can tell which object or which name that is.
fn in_attributes(subject: &Subject) -> Vec<Finding> {
    let seen = subject.observations.iter().flat_map(|all| &all.faults).filter(|seen| seen.rule == RULE.name);
    let lines: Vec<_> = seen.filter_map(|seen| seen.place).map(|place| (place.file, place.line)).collect();
    subject.in_each_function(|view| {
        let is_new =
            |&access: &InstId| subject.place_of(view.at(access)).is_none_or(|it| !lines.contains(&(it.file, it.line)));
        let finding = |access| {
            let message = "the address in an attribute is used without a test for the null pointer".into();
            subject.finding_in(view.at(access), Severity::Warning, message)
        };
        view.insts().filter_map(|inst| untested_use(view, inst)).filter(is_new).map(finding).collect::<Vec<_>>()
    })
}

/// An access through the address that a call takes out of an attribute, before any branch.
fn untested_use(view: &FunctionView, call: InstId) -> Option<InstId> {
    let is_address = |inst| view.operation(inst) == Operation::HandleField(Link::Head);
    let handle = view.arguments(call).first().filter(|_| is_address(call))?.inst()?;
    let is_read_here =
        |&user: &InstId| !is_address(user) && view.body[user].op.callee().is_none_or(|_| view.facts(user).is_some());
    let is_earlier = view.earlier_than(call);
    let mut earlier = view.users(Operand::Inst(handle)).insts.iter().filter(|&&user| is_earlier(user));
    (view.operation(handle) == Operation::GetAttribute && earlier.all(is_read_here)).then_some(())?;
    let is_through =
        |&inst: &InstId| view.access(inst).is_some_and(|it| view.body.base_of(it.0) == Operand::Inst(call));
    view.body[view.body.block_of(call)].inst_ids().find(is_through)
}

fn stays_inside(subject: &Subject, _: Severity) -> bool {
    subject.whole && made(subject).next().is_some() && made(subject).all(|made| made.is_lent())
}
