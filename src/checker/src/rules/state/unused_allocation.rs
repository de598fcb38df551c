use crate::evidence::{Draft, LibraryCall, RunView, naming, require};
use crate::{Alone, Hook, Rule, Set, Severity};
use sextant_ir::{Body, FunctionId, InstId, Op, Operand, Ty};
use sextant_library::Operation::*;
use sextant_library::{Cell, Facets};

pub const RULE: Rule = Rule {
    name: "unused-allocation",
    set: Set::State,
    summary: "an object that is made but never read, stored or returned",
    docs: "\
Usually a line is missing: the names are never set, or the argument is returned in place of its copy. `coerceVector()`
and `lengthgets()` leave their argument as it is, so their result has to be kept.

It is a warning if the object is filled in, or is such a result. Otherwise it is a note.",
    faulty: r#"SEXP labelled(void)
{
    SEXP out = PROTECT(ScalarReal(1)), names = PROTECT(allocVector(STRSXP, 1)); //~ warning: `names` is filled in
    SET_STRING_ELT(names, 0, mkChar("one"));
    UNPROTECT(2);
    return out;
}"#,
    mended: r#"SEXP labelled(void)
{
    SEXP out = PROTECT(ScalarReal(1)), names = PROTECT(allocVector(STRSXP, 1));
    SET_STRING_ELT(names, 0, mkChar("one"));
    setAttrib(out, R_NamesSymbol, names);
    UNPROTECT(2);
    return out;
}"#,
    tests: &["\
SEXP wrong_one(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning
    double *doubled = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) doubled[i] = 2 * REAL(x)[i];
    return x;
}
SEXP dropped(SEXP x) { PROTECT(coerceVector(x, REALSXP)); UNPROTECT(1); return x; } //~ warning: is dropped
SEXP replaced(SEXP x)
{
    SEXP out = allocVector(VECSXP, 1); //~ note: never used
    out = duplicate(x);
    return out;
}
static void fill(double *into, R_xlen_t n) { while (n--) into[n] = 1; }
SEXP through_helper(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning
    fill(REAL(out), XLENGTH(x));
    return x;
}
SEXP scratch(SEXP x)
{
    double *work = REAL(allocVector(REALSXP, 1));
    fill(work, 1);
    return ScalarReal(work[0]);
}"],
    help: Some("return it or attach it to the result, or else remove it"),
    hooks: &[Hook::Call(check), Hook::Alone(Alone::Everything)],
};

fn check(run: &mut RunView, call: LibraryCall) -> Option<Draft> {
    // A conversion's result is all that it gives, which is easily taken for a change in place.
    let (operation, is_converter) = (call.facts.operation, call.facts.operation.converts());
    require(is_converter || operation.makes_unset_vector() || matches!(operation, MakeString | Duplicate { .. }))?;
    let is_filled = only_writes(run, run.code.body(call.site.function)?, call.site.inst?)?;
    let variable = naming::variable_at(run, call.site);
    let name = variable.as_ref().map_or(format!("the result of {}", call.name()), |name| format!("`{name}`"));
    let (is_slip, what) = match is_filled {
        // What a conversion gives may be its argument, which is then changed.
        Some(_) if is_converter => return None,
        Some(may_protect) => (!may_protect, "is filled in, but never read, stored or returned"),
        None if is_converter && variable.is_none() => (true, "is dropped, and its argument stays as it was"),
        None => (false, "is never used"),
    };
    Some(RULE.draft(Severity::warning_if(is_slip), call.site, format!("{name} {what}")))
}

/// Whether a function that knows nothing of R objects only writes through a pointer.
fn only_fills(run: &RunView, function: FunctionId, arguments: &[Operand], pointer: Operand) -> bool {
    let summary = &run.code.summaries[function.index()];
    let reach = arguments.iter().position(|&argument| argument == pointer).and_then(|at| summary.params.get(at));
    let is_plain =
        run.code.body(function).is_some() && !summary.uses_objects && run.code.program[function].returns == Ty::Void;
    is_plain && reach.is_some_and(|reach| !reach.read && !reach.kept && reach.direct != Facets::NONE)
}

/// `None` if an object is used. Otherwise, if anything is put in it, whether that may be just to protect it.
fn only_writes(run: &RunView, body: &Body, made: InstId) -> Option<Option<bool>> {
    let (mut aliases, mut next, mut filled) = (vec![made], 0, None);
    while let Some(&alias) = aliases.get(next) {
        next += 1;
        let own = Operand::Inst(alias);
        if body.blocks.iter().any(|block| block.terminator.operand() == Some(own)) {
            return None;
        }
        for (user, inst) in body.insts.iter().enumerate() {
            let uses = inst.op.operands().filter(|&operand| operand == own).count();
            let operation = run.code.library.called(body, InstId(user as u32));
            let fills = matches!(operation, SetElement(_) | SetAttribute | FillMemory | CopyMemory);
            match &inst.op {
                _ if uses == 0 => continue,
                Op::Phi(_) | Op::Offset { .. } | Op::Select { .. } => {}
                Op::Call { .. } if matches!(operation, Protect | Data(_)) => {}
                Op::Store { address, .. } if *address == own && uses == 1 => filled = Some(false),
                Op::Call { arguments, .. } if fills && arguments[0] == own && uses == 1 => {
                    filled = Some(filled.unwrap_or(true) && operation == SetElement(Cell::Object));
                    continue;
                }
                &Op::Call { callee: Operand::Function(callee), ref arguments }
                    if uses == 1 && only_fills(run, callee, arguments, own) =>
                {
                    filled = Some(false);
                    continue;
                }
                _ => return None,
            }
            aliases.extend((!aliases.contains(&InstId(user as u32))).then_some(InstId(user as u32)));
        }
    }
    Some(filled)
}
