use crate::handles::{Allocator, made};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_library::{Library, Memory};
use sextant_shape::{HandleAction, Pointer};

pub const RULE: Rule = Rule {
    name: "wrong-deallocator",
    set: Set::Pointers,
    summary: "memory behind an external pointer that is released by a function that didn't allocate it",
    docs: "\
`malloc` goes with `free`, `R_Calloc` with `R_Free`, `new` with `delete` and `new[]` with `delete[]`, and `fopen` with `fclose`.
Memory from `R_alloc`,
the stack, a global or an R object mustn't be released at all.

It is an error for such memory. Mixed families are a warning, since they often work until a destructor, a debugging
allocator or another system tells them apart. A routine that releases a handle is held against those that make its kind.",
    faulty: "\
static void release(SEXP handle) { free(R_ExternalPtrAddr(handle)); }

SEXP buffer(void)
{
    SEXP handle = PROTECT(R_MakeExternalPtr(R_alloc(8, 8), R_NilValue, R_NilValue)); //~ error: `free`
    R_RegisterCFinalizer(handle, release);
    UNPROTECT(1);
    return handle;
}",
    mended: "\
static void release(SEXP handle) { free(R_ExternalPtrAddr(handle)); }

SEXP buffer(void)
{
    SEXP handle = PROTECT(R_MakeExternalPtr(calloc(8, 8), R_NilValue, R_NilValue));
    R_RegisterCFinalizer(handle, release);
    UNPROTECT(1);
    return handle;
}",
    tests: &[
        "\
--- src/code.cpp
static void one(SEXP h) { delete static_cast<double *>(R_ExternalPtrAddr(h)); }
static void many(SEXP h) { delete[] static_cast<double *>(R_ExternalPtrAddr(h)); }
static void plain(SEXP h) { free(R_ExternalPtrAddr(h)); }
static SEXP wrap(void *p, R_CFinalizer_t f) { SEXP h = R_MakeExternalPtr(p, R_NilValue, R_NilValue); R_RegisterCFinalizer(h, f); return h; }
static double shared;
extern \"C\" {
SEXP a() { return wrap(new double[4], one); } //~ warning: `new[]`
SEXP b() { return wrap(new double, plain); } //~ warning: `delete`
SEXP c() { return wrap(malloc(8), many); } //~ warning: `free`
SEXP d() { return wrap(R_Calloc(1, double), plain); } //~ warning: `R_Free`
SEXP e(SEXP x) { return wrap(REAL(x), plain); } //~ error
SEXP h() { return wrap(fopen(\"log\", \"r\"), plain); } //~ warning: `fclose`
SEXP f() { return wrap(new double[4], many); }
SEXP g() { return wrap(strdup(\"a\"), plain); }
}",
        "\
typedef struct { int n; } counter;
SEXP open_counter(void) { counter *c = R_Calloc(1, counter); return R_MakeExternalPtr(c, R_NilValue, R_NilValue); }
SEXP close_counter(SEXP h) { counter *c = R_ExternalPtrAddr(h); free(c); return h; } //~ warning: `R_Free`",
    ],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for made in made(subject) {
        let pointer = &made.handle.pointer;
        let finalizer = pointer.finalizer.as_deref().unwrap_or_default();
        findings.extend(mismatch(&subject.library, pointer, pointer.deallocator.as_deref()).map(
            |(severity, message, help)| {
                let finding = made.finding(subject, severity, format!("the finalizer `{finalizer}` {message}"));
                made.with_finalizer(subject, finding).help(help)
            },
        ));
    }
    for routine in &subject.routines {
        for handle in routine.handles.iter().filter(|handle| handle.action == HandleAction::Releases) {
            let makers = made(subject).filter(|made| made.may_be(&handle.pointer));
            let deallocator = handle.pointer.deallocator.as_deref();
            let makers = makers.filter(|made| made.allocator != Allocator::Null);
            let faults: Option<Vec<_>> = makers
                .map(|made| Some((mismatch(&subject.library, &made.handle.pointer, deallocator)?, made)))
                .collect();
            if let Some(((_, message, help), made)) = faults.into_iter().flatten().next() {
                let spot = subject.line(handle.file.as_deref(), handle.line);
                let finding =
                    Finding::new(Severity::Warning, routine.name, spot, format!("`{}` {message}", routine.name));
                findings.push(finding.related(made.allocation(subject), "the memory comes from here").help(help));
            }
        }
    }
    findings
}

fn mismatch(library: &Library, pointer: &Pointer, deallocator: Option<&str>) -> Option<(Severity, String, String)> {
    let frees = |name: &&str| library.spoken(name).is_some_and(|facts| facts.memory == Some(Memory::Frees));
    let deallocator = deallocator.filter(frees)?;
    let allocator = Allocator::of(pointer, library);
    let message = format!("hands {} to `{deallocator}`", allocator.memory(pointer));
    match allocator {
        Allocator::Heap(partner) if partner != deallocator => {
            Some((Severity::Warning, message, format!("release it with `{partner}`")))
        }
        Allocator::Transient | Allocator::Stack | Allocator::Global | Allocator::Object => Some((
            Severity::Error,
            message,
            "allocate the memory on the heap, with the function that goes with that one".into(),
        )),
        _ => None,
    }
}
