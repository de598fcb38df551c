use crate::handles::{Allocator, made};
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Subject};
use sextant_ir::{Function, Op, Operand, Place};
use sextant_library::{Library, Link, Operation};
use sextant_shape::{HandleAction, HandleUse, Pointer, RCode};

pub const RULE: Rule = Rule {
    name: "wrong-handle",
    set: Set::Pointers,
    summary: "a routine that takes any external pointer for its own kind, where the package makes several",
    docs: "\
All external pointers look alike from R, so a routine that tests no tag reads another kind's memory as its own.

It is a warning if the routine checks that it has an external pointer but not which, and R code doesn't stand in the way.
Otherwise it is a note. A routine that looks at the handle's class is left alone.",
    faulty: "\
static int count;
static const char *text = \"none\";
SEXP counter(void) { return R_MakeExternalPtr(&count, install(\"counter\"), R_NilValue); }
SEXP label(void) { return R_MakeExternalPtr(&text, install(\"label\"), R_NilValue); }

SEXP label_text(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP) error(\"not a label\");
    const char **text = R_ExternalPtrAddr(handle); //~ warning: without testing its tag
    return text ? mkString(*text) : R_NilValue;
}",
    mended: "\
static int count;
static const char *text = \"none\";
SEXP counter(void) { return R_MakeExternalPtr(&count, install(\"counter\"), R_NilValue); }
SEXP label(void) { return R_MakeExternalPtr(&text, install(\"label\"), R_NilValue); }

SEXP label_text(SEXP handle)
{
    if (TYPEOF(handle) != EXTPTRSXP || R_ExternalPtrTag(handle) != install(\"label\")) error(\"not a label\");
    const char **text = R_ExternalPtrAddr(handle);
    return text ? mkString(*text) : R_NilValue;
}",
    tests: &["\
typedef struct { int n; } counter;
typedef struct { char *text; } label;
SEXP new_counter(void) { counter *c = calloc(1, sizeof *c); return R_MakeExternalPtr(c, install(\"counter\"), R_NilValue); }
SEXP new_label(void) { label *l = calloc(1, sizeof *l); return R_MakeExternalPtr(l, install(\"label\"), R_NilValue); }
SEXP unchecked(SEXP h) { counter *c = R_ExternalPtrAddr(h); return ScalarInteger(c->n); } //~ note
SEXP by_class(SEXP h) { if (!inherits(h, \"counter\")) error(\"no\"); counter *c = R_ExternalPtrAddr(h); return ScalarInteger(c->n); }
SEXP cast(SEXP h) { return ScalarInteger(((counter *) R_ExternalPtrAddr(h))->n); } //~ note
SEXP is_null(SEXP h) { return ScalarLogical(!R_ExternalPtrAddr(h)); }
SEXP mixed(SEXP h) {
    if (R_ExternalPtrTag(h) != install(\"counter\")) error(\"no\"); //~ warning: `label *`
    label *l = R_ExternalPtrAddr(h);
    return mkString(l->text);
}"],
    help: None,
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    let uses = subject.routines.iter().flat_map(|routine| routine.handles.iter().map(move |handle| (routine, handle)));
    uses.filter(|(_, handle)| handle.action != HandleAction::Makes)
        .filter_map(|(routine, handle)| fault(subject, routine, handle))
        .collect()
}

fn c_type(pointer: &Pointer) -> Option<&str> {
    let written = pointer.c_type.as_deref()?.trim_start_matches("const ").trim_start_matches("struct ");
    Some(written.trim_end_matches("const")).filter(|&written| written != "void *")
}

fn fault(subject: &Subject, routine: &Routine, handle: &HandleUse) -> Option<Finding> {
    let (own, object) = (c_type(&handle.pointer), handle.object.as_ref()?);
    let spot = || subject.line(handle.file.as_deref(), handle.line);
    let makers = || made(subject).filter(|made| made.allocator != Allocator::Null || made.handle.pointer.tag.is_some());
    if let Some(tag) = &handle.pointer.tag {
        let own = own?;
        let tagged: Vec<_> = makers().filter(|made| made.handle.pointer.tag.as_ref() == Some(tag)).collect();
        let (first, other) = (tagged.first()?, c_type(&tagged.first()?.handle.pointer)?);
        // Two spellings may be one type, unless the package makes both under different tags.
        let is_other_kind = makers().any(|made| c_type(&made.handle.pointer) == Some(own));
        let is_mixed =
            is_other_kind && tagged.iter().all(|made| c_type(&made.handle.pointer).is_some_and(|ty| ty != own));
        let message = format!("`{object}` is read as `{own}`, but a handle with the tag `{tag}` holds `{other}`");
        let finding = is_mixed.then(|| Finding::new(Severity::Warning, routine.name, spot(), message))?;
        return Some(
            finding.related(first.allocation(subject), "that kind is made here").help("test for the right tag"),
        );
    }
    let kinds = makers().filter(|made| !matches!(made.allocator, Allocator::Object));
    let differ = |a: &Pointer, b: &Pointer| match (c_type(a), c_type(b)) {
        (Some(a), Some(b)) => a != b,
        _ => a.tag.is_some() && b.tag.is_some() && a.tag != b.tag,
    };
    let mut others = kinds.filter(|made| own.is_none() || c_type(&made.handle.pointer) != own);
    let other = others.find(|made| makers().any(|another| differ(&made.handle.pointer, &another.handle.pointer)))?;
    let tells_kind = |it| matches!(it, Operation::HandleField(Link::Tag) | Operation::Inherits | Operation::ClassIndex);
    if crate::code::reaches(subject.program, &subject.library, routine.function?, tells_kind) {
        return None;
    }
    let function = &subject.program[routine.function?];
    let (reading, place) = match own {
        Some(own) => (format!("read as `{own}`"), None),
        None => ("read".into(), Some(dereference(&subject.library, function)?)),
    };
    let usage = routine.params.iter().find(|param| RCode::Name(param.name.clone()) == *object);
    if usage.is_some_and(|usage| usage.parts.iter().any(|part| part.name.contains(&RCode::Text("class".into())))) {
        return None;
    }
    let is_checked = usage.is_some_and(|usage| usage.handling == Some(sextant_shape::Handling::Checks));
    let position = routine.params.iter().position(|param| RCode::Name(param.name.clone()) == *object);
    let is_open = position.is_some_and(|position| subject.lets_any_through(routine, position));
    let severity = if is_checked && is_open { Severity::Warning } else { Severity::Note };
    let message = format!("`{object}` is {reading} without testing its tag, though the package makes other kinds");
    let finding = Finding::new(severity, routine.name, place.map_or_else(spot, |_| subject.spot(place)), message);
    let calls = subject.calls_towards(routine.function?, &finding.spot).into_iter();
    let finding = calls.fold(finding, |finding, call| finding.related(call, "through this call"));
    let finding =
        finding.related(other.allocation(subject), format!("`{}` makes another kind here", other.routine.name));
    Some(finding.help("give each kind a tag, and compare R_ExternalPtrTag() with it"))
}

/// Where a function goes through the address of an external pointer that it keeps in no variable.
fn dereference(library: &Library, function: &Function) -> Option<Place> {
    let body = function.body.as_ref()?;
    body.insts.iter().find_map(|inst| {
        let (Op::Load { address } | Op::Store { address, .. } | Op::Offset { base: address, .. }) = inst.op else {
            return None;
        };
        let Operand::Inst(source) = address else { return None };
        inst.place.filter(|_| library.called(body, source) == Operation::HandleField(Link::Head))
    })
}
