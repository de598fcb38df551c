use crate::handles::{Allocator, Made, made};
use crate::{Finding, Rule, Set, Severity, Subject};

pub const RULE: Rule = Rule {
    name: "dangling-address",
    set: Set::Pointers,
    summary: "an external pointer that outlives the memory that it points at",
    docs: "\
A local variable ends with its function, and memory from `R_alloc` with the call from R. The data of an R object ends when
the object is collected, unless the handle protects it.

It is an error if the routine returns a handle to the stack or to `R_alloc` memory. It is a note if the handle isn't seen
to outlive the call, or if it points into an R object and protects none.",
    faulty: "\
SEXP counter(void)
{
    int count = 0;
    return R_MakeExternalPtr(&count, R_NilValue, R_NilValue); //~ error: on the stack
}",
    mended: "\
SEXP counter(void)
{
    SEXP count = PROTECT(ScalarInteger(0));
    SEXP handle = R_MakeExternalPtr(INTEGER(count), R_NilValue, count);
    UNPROTECT(1);
    return handle;
}",
    tests: &["\
SEXP scratch(void) { return list1(R_MakeExternalPtr(R_alloc(4, 8), R_NilValue, R_NilValue)); } //~ error: R_alloc
SEXP view(SEXP x) { return R_MakeExternalPtr(RAW(x), R_NilValue, R_NilValue); } //~ note: R object
SEXP fill(SEXP h) { R_SetExternalPtrAddr(h, R_alloc(4, 8)); return R_NilValue; } //~ warning: R_alloc
SEXP lend(SEXP f) { eval(lang2(f, R_MakeExternalPtr(R_alloc(4, 8), R_NilValue, R_NilValue)), R_GlobalEnv); return R_NilValue; } //~ note"],
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    made(subject).filter_map(|made| fault(subject, &made)).collect()
}

fn fault(subject: &Subject, made: &Made) -> Option<Finding> {
    let pointer = &made.handle.pointer;
    let (end, help) = match made.allocator {
        Allocator::Stack | Allocator::Transient => {
            ("ends with the call", "allocate it with R_Calloc(), and release it in a finalizer")
        }
        Allocator::Object if pointer.protected.is_none() && pointer.tag.is_none() => {
            ("it doesn't protect", "give the object to R_MakeExternalPtr() as its third argument")
        }
        _ => return None,
    };
    let severity = match made.allocator {
        Allocator::Object => Severity::Note,
        _ if made.is_returned() => Severity::Error,
        _ if made.handle.object.is_some() => Severity::Warning,
        _ => Severity::Note,
    };
    let message = format!("an external pointer holds {}, which {end}", made.allocator.memory(pointer));
    Some(made.finding(subject, severity, message).help(help))
}
