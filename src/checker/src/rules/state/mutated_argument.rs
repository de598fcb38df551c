use crate::evidence::{
    Draft, EventIndex, InPlaceChange, Reachability, Repeats, RunView, calls, naming, places, report, require,
};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_context::references::BY_REFERENCE;
use sextant_ir::{Op as Instruction, Operand};
use sextant_library::Operation;
use sextant_shape::{Op, Type};
use sextant_state::{Access, Event, EventKind, ObjectId};

pub const RULE: Rule = Rule {
    name: "mutated-argument",
    set: Set::State,
    summary: "an argument that is changed in place",
    docs: "\
`.Call` passes the caller's own object, which other variables and even the constants in R code may share.
`coerceVector()` gives its argument back if that has the type already, and `shallow_duplicate()` shares the elements.

It is a warning where the code takes the object for a copy, and returns it. Otherwise it is a note, since some routines are meant to
change their argument. Code that asks `MAYBE_SHARED()` or its kin isn't reported.",
    faulty: "\
SEXP zero_first(SEXP x)
{
    SEXP out = coerceVector(x, REALSXP);
    if (XLENGTH(out) > 0) REAL(out)[0] = 0; //~ warning: the argument `x`
    return out;
}",
    mended: "\
SEXP zero_first(SEXP x)
{
    SEXP out = isReal(x) ? duplicate(x) : coerceVector(x, REALSXP);
    if (XLENGTH(out) > 0) REAL(out)[0] = 0;
    return out;
}",
    tests: &[
        "\
SEXP classed(SEXP x) { setAttrib(x, R_ClassSymbol, mkString(\"thing\")); return x; } //~ note: attributes
SEXP sorted(SEXP x) { R_rsort(REAL(x), LENGTH(x)); return x; } //~ note: elements
SEXP cleared(SEXP x) { memset(RAW(x), 0, XLENGTH(x)); return x; } //~ note
SEXP unless_shared(SEXP x)
{
    if (MAYBE_SHARED(x)) x = duplicate(x);
    SET_STRING_ELT(x, 0, NA_STRING);
    return x;
}
SEXP one_level_down(SEXP list)
{
    SEXP out = shallow_duplicate(list);
    INTEGER(VECTOR_ELT(out, 0))[0] = 1; //~ warning: `list[[1]]`
    return out;
}
SEXP one_level_down_mended(SEXP list)
{
    SEXP out = duplicate(list);
    INTEGER(VECTOR_ELT(out, 0))[0] = 1;
    return out;
}",
    ],
    help: Some("change a `duplicate()` of it"),
    hooks: &[Hook::Change(check), Hook::Alone(Alone::Nothing)],
};

/// Code that asks these knows that it may be changing what others see.
const SHARING_TESTS: &[Operation] = &[Operation::CountReferences, Operation::IsShared, Operation::IsUnreferenced];
/// These give their argument itself where it needs no conversion.
const CONVERTERS: &[Operation] = &[Operation::Coerce, Operation::WithLength, Operation::LazyDuplicate];

fn check(run: &mut RunView, change: InPlaceChange) -> Option<Draft> {
    let InPlaceChange { at, object, .. } = change;
    let path = run.argument_path(object).filter(|_| run.entry.interface.returns_object())?;
    require(!report::has(run, RULE.name, object) && calls::last_on(run, run.last(), SHARING_TESTS, object).is_none())?;
    let (deciding, reach) = change.occurrence(run)?;
    // Environments and their kin are meant to be changed in place.
    let is_exempt = run.cx.object_has_type(object, &[BY_REFERENCE, &[Type::Null]].concat());
    require(!run.cx.certain(is_exempt) && !reads_flags(run, object))?;
    let (conversion, name) = (calls::last_on(run, at, CONVERTERS, object), naming::object(run, object));
    let holder = (!run.is_param(path)).then(|| run.object_at(run.child(path))).flatten();
    let shallow = holder.and_then(|holder| calls::last_on(run, at, &[Operation::Duplicate { is_deep: false }], holder));
    // With `flag ? x : duplicate(x)`, it is the caller who asks for it.
    let is_asked = run.tested(deciding).iter().any(|&it| matches!(run.cx.op(it), Some(Op::LogicalAt | Op::IntegerAt)));
    let is_meant_as_copy = shallow.is_some() || (conversion.is_some() && run.returned.contains(&object));
    let severity = reach.allows(Severity::warning_if(is_meant_as_copy && !is_asked))?;
    let draft = RULE
        .draft(severity, run.site(at), change.described(&format!("the argument {name}")) + " in place")
        .about(object)
        .label("the caller sees this change")
        .related(places::at(run, conversion), format!("this gives {name} itself if it needs no conversion"))
        .related(places::at(run, shallow), "this copy shares its elements with the original")
        .when(run, at, deciding, Reachability::Doubtful);
    Some(Draft { place: places::at(run, skipped_loop(run, at)), repeats: Repeats::OnSameObject, ..draft })
}

/// If a store stands for a loop of doubles that isn't evaluated: the edge that leaves that loop.
fn skipped_loop(run: &RunView, at: EventIndex) -> Option<EventIndex> {
    let is_store = matches!(run.op_at(run.site(at)), Some(Instruction::Store { .. }));
    let is_edge = |at: EventIndex| run.events.get(at).is_some_and(|event| matches!(event.kind, EventKind::Edge { .. }));
    (!is_store && is_edge(at.checked_sub(1)?)).then(|| (at..run.last()).find(|&later| is_edge(later)))?
}

/// Inlined, a test for sharing reads the object's header.
fn reads_flags(run: &RunView, object: ObjectId) -> bool {
    let is_header = |access: &Access| access.object == object && access.offset == Some(run.cx.zero) && !access.writes;
    let mut reads = run.events.iter().filter(|event| matches!(&event.kind, EventKind::Access(it) if is_header(it)));
    reads.any(|&Event { site, .. }| {
        run.code.body(site.function).into_iter().flat_map(|body| &body.insts).any(|inst| match inst.op {
            Instruction::Binary { left: Operand::Inst(left), right: Operand::Int(bits), .. } => {
                Some(left) == site.inst && (bits == 32 || bits >> 32 != 0)
            }
            _ => false,
        })
    })
}
