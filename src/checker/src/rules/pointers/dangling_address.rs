use crate::code::reaches;
use crate::handles::{Allocator, Made, made};
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Subject};
use sextant_library::{Link, Operation};
use sextant_shape::{HandleAction, HandleUse};

pub const RULE: Rule = Rule {
    name: "dangling-address",
    set: Set::Pointers,
    summary: "an external pointer that outlives the memory that it points at",
    docs: "\
A local variable ends with its function, and memory from `R_alloc` with the call from R. The data of an R object ends when
the object is collected, unless the handle protects it.

It is an error if the routine returns a handle to the stack or to `R_alloc` memory. It is a warning if a routine releases a
handle's memory and leaves the address for the finalizer. It is a note if the handle isn't seen to outlive the call, or if it points into an R object and protects none.",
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
static void release(SEXP h) { free(R_ExternalPtrAddr(h)); }
SEXP begin(void) { SEXP h = R_MakeExternalPtr(malloc(4), R_NilValue, R_NilValue); R_RegisterCFinalizer(h, release); return h; }
SEXP end(SEXP h) { free(R_ExternalPtrAddr(h)); return R_NilValue; } //~ warning: again
SEXP finish(SEXP h) { free(R_ExternalPtrAddr(h)); R_ClearExternalPtr(h); return R_NilValue; }
SEXP lend(SEXP f) { eval(lang2(f, R_MakeExternalPtr(R_alloc(4, 8), R_NilValue, R_NilValue)), R_GlobalEnv); return R_NilValue; } //~ note"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let released = subject
        .routines
        .iter()
        .flat_map(|routine| routine.handles.iter().filter_map(|it| uncleared(subject, routine, it)));
    made(subject).filter_map(|made| fault(subject, &made)).chain(released).collect()
}

fn uncleared(subject: &Subject, routine: &Routine, handle: &HandleUse) -> Option<Finding> {
    let deallocator = handle.pointer.deallocator.as_ref().filter(|_| handle.action == HandleAction::Releases)?;
    let mut makers = made(subject).filter(|made| made.may_be(&handle.pointer));
    let maker = makers.find(|made| made.handle.pointer.deallocator.as_ref() == Some(deallocator))?;
    // A library's function may only count references, or close what it leaves allocated.
    let is_final = matches!(maker.allocator, Allocator::Heap(partner) if partner == deallocator);
    let replaces = |it| matches!(it, Operation::ClearHandle | Operation::SetHandleField(Link::Head));
    if !is_final || reaches(subject.program, &subject.library, routine.function?, replaces) {
        return None;
    }
    let message = format!(
        "`{}` keeps its address after `{deallocator}`, so its finalizer releases the memory again",
        handle.object.as_ref()?
    );
    let finding =
        Finding::new(Severity::Warning, routine.name, subject.line(handle.file.as_deref(), handle.line), message);
    Some(maker.with_finalizer(subject, finding).help("call R_ClearExternalPtr() afterwards"))
}

fn fault(subject: &Subject, made: &Made) -> Option<Finding> {
    let pointer = &made.handle.pointer;
    // The tag keeps an object alive too, unless it is just a symbol.
    let is_object = |tag: &String| tag.contains('[') || made.routine.params.iter().any(|param| param.name == *tag);
    let (end, help) = match made.allocator {
        Allocator::Stack | Allocator::Transient => {
            ("ends with the call", "allocate it with R_Calloc(), and release it in a finalizer")
        }
        Allocator::Object if pointer.protected.is_none() && !pointer.tag.as_ref().is_some_and(is_object) => {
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
