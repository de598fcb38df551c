use crate::handles::{Allocator, Made, made};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_library::Operation;
use sextant_shape::HandleAction;

pub const RULE: Rule = Rule {
    name: "missing-finalizer",
    set: Set::Pointers,
    summary: "an external pointer to new memory that nothing releases",
    docs: "\
R collects the handle, but not what it points at. It is a warning if the routine returns the handle and the package has no
way to release it. It is a note if a routine releases handles on request, if R code calls `reg.finalizer()`, if the handle
protects another object that may own the memory, or if a library made the memory.",
    faulty: "\
SEXP counter(void)
{
    return R_MakeExternalPtr(calloc(1, sizeof(int)), R_NilValue, R_NilValue); //~ warning: no finalizer
}",
    mended: "\
static void release(SEXP handle) { free(R_ExternalPtrAddr(handle)); }

SEXP counter(void)
{
    SEXP handle = PROTECT(R_MakeExternalPtr(calloc(1, sizeof(int)), R_NilValue, R_NilValue));
    R_RegisterCFinalizer(handle, release);
    UNPROTECT(1);
    return handle;
}",
    tests: &[
        "\
static int shared;
SEXP constant(void) { return R_MakeExternalPtr(&shared, R_NilValue, R_NilValue); }
SEXP begin(void) { return R_MakeExternalPtr(malloc(4), R_NilValue, R_NilValue); } //~ note
SEXP end(SEXP handle) { free(R_ExternalPtrAddr(handle)); R_ClearExternalPtr(handle); return R_NilValue; }",
        "\
static void forget(SEXP handle) { R_ClearExternalPtr(handle); }
SEXP counter(void)
{
    SEXP handle = R_MakeExternalPtr(malloc(4), R_NilValue, R_NilValue); //~ warning: doesn't release
    R_RegisterCFinalizer(handle, forget);
    return handle;
}",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    made(subject).filter_map(|made| fault(subject, &made)).collect()
}

fn fault(subject: &Subject, made: &Made) -> Option<Finding> {
    let pointer = &made.handle.pointer;
    if !matches!(made.allocator, Allocator::Heap(_) | Allocator::Library) || made.handle.object.is_some() {
        return None;
    }
    let memory = made.allocator.memory(pointer);
    let message = match (&pointer.finalizer, made.finalizer(subject)) {
        (None, _) => format!("this external pointer to {memory} gets no finalizer"),
        (Some(name), Some(finalizer)) if only_clears(subject, finalizer) => {
            format!("the finalizer `{name}` doesn't release the {memory}")
        }
        _ => return None,
    };
    let mut handles = subject.routines.iter().flat_map(|routine| routine.handles);
    let is_released = handles.any(|handle| handle.action == HandleAction::Releases && made.may_be(&handle.pointer));
    let in_r = subject.border.index.as_ref().is_some_and(|index| index.calls("reg.finalizer"));
    // The engine sees a finalizer only if it knows which function that is.
    let may_have_one = pointer.finalizer.is_none() && made.may_register_finalizer(subject);
    let may_be_owned = pointer.protected.is_some() || made.allocator == Allocator::Library;
    let is_sure = made.is_returned() && !(is_released || in_r || may_have_one || may_be_owned);
    let finding = made.finding(subject, if is_sure { Severity::Warning } else { Severity::Note }, message);
    Some(
        made.with_finalizer(subject, finding)
            .help("release the memory in a function given to R_RegisterCFinalizerEx()"),
    )
}

/// Whether it calls nothing that could release memory.
fn only_clears(subject: &Subject, finalizer: &sextant_ir::Function) -> bool {
    let is_harmless = |it: Operation| it.is_on_handles() || matches!(it, Operation::Print | Operation::TypeOf);
    finalizer.calls().all(|(callee, _)| callee.is_some_and(|id| is_harmless(subject.library.operation(id))))
}
