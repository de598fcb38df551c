use crate::border::most_local;
use crate::code::arguments;
use crate::{Finding, Routine, Rule, Set, Severity, Subject};
use sextant_infer::Interface;
use sextant_ir::{Function, Op, Operand, Program};
use sextant_shape::{Handling, Usage};

pub const RULE: Rule = Rule {
    name: "external-count",
    set: Set::Border,
    summary: "a `.External` routine that reads more arguments than it is given, or passes one over",
    docs: "\
Past the end of its list a routine finds `NULL`, which `asReal()` turns into `NA` and `REAL()` refuses. The cause is an
argument that R doesn't pass, or a `CDR()` too many. With a `CDR()` too few, one argument is read twice and the last never.

It is a warning if the routine needs an argument beyond those that are registered or passed. It is a note if it may only
be looking for an optional one, or if it never gets to the last argument.",
    faulty: "\
--- src/code.c
SEXP shift(SEXP args)
{
    double x = asReal(CADR(args)), by = asReal(CADDR(args));
    return ScalarReal(x + by);
}
--- R/code.R
shift <- function(x) .External(\"shift\", x) #~ warning: reads `by`",
    mended: "\
--- src/code.c
SEXP shift(SEXP args)
{
    double x = asReal(CADR(args)), by = asReal(CADDR(args));
    return ScalarReal(x + by);
}
--- R/code.R
shift <- function(x, by) .External(\"shift\", x, by)",
    tests: &["\
SEXP skips(SEXP args) { args = CDR(args); return ScalarReal(asReal(CADR(args))); } //~ warning: registered with 1
SEXP stays(SEXP args) { args = CDR(args); return ScalarReal(asReal(CAR(args)) / asReal(CAR(args))); } //~ note: never
SEXP fits(SEXP args) { return ScalarReal(asReal(CADR(args))); }
static const R_ExternalMethodDef externals[] =
    {{\"skips\", (DL_FUNC) skips, 1}, {\"stays\", (DL_FUNC) stays, 2}, {\"fits\", (DL_FUNC) fits, 1}, {0}};
void R_init_sample(DllInfo *dll) { R_registerRoutines(dll, NULL, NULL, NULL, externals); }"],
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let is_external = |routine: &Routine| matches!(routine.interface, Interface::External | Interface::External2);
    let mut findings = Vec::new();
    for (at, routine) in subject.routines.iter().enumerate().filter(|(_, routine)| is_external(routine)) {
        if let Some(arity) = routine.arity {
            let fault = fault(subject, routine, arity as usize, "is registered with");
            let finding =
                |(severity, message)| Finding::new(severity, routine.name, subject.definition(routine), message);
            findings.extend(
                fault
                    .map(finding)
                    .map(|it| it.related(subject.registration(routine), "it is registered here").help(HELP)),
            );
            continue;
        }
        let judged = subject.border.sites_of(at).filter(|site| !site.is_open_ended).filter_map(|site| {
            let (severity, message) = fault(subject, routine, site.arguments.len(), "this call passes")?;
            let finding = subject.finding_at(site, None, severity, message).help(HELP);
            Some((site, severity, finding.related(subject.definition(routine), "it is defined here")))
        });
        findings.extend(most_local(judged.collect()).into_iter().map(|(_, _, finding)| finding));
    }
    findings
}

const HELP: &str = "count the CDR()s: the first cell holds the routine, and each argument has one after it";

fn fault(subject: &Subject, routine: &Routine, given: usize, source: &str) -> Option<(Severity, String)> {
    let is_read = |param: &Usage| *param != Usage { name: param.name.clone(), ..Usage::default() };
    let may_count =
        routine.function.is_none_or(|id| looks_for_end(subject.program, &subject.program[id], routine.interface));
    let (name, count) = (routine.name, arguments(given));
    if let Some((at, param)) = routine.params.iter().enumerate().skip(given).find(|(_, param)| is_read(param)) {
        let takes_null = param.handling == Some(Handling::Tests) || param.types.iter().any(|ty| ty == "NULL");
        let is_needed = param.handling.is_some() && !takes_null && !may_count;
        let message = format!("`{name}` reads `{}`, argument {}, but {source} {count}", param.name, at + 1);
        return Some((if is_needed { Severity::Warning } else { Severity::Note }, message));
    }
    let last = routine.params.iter().rposition(|param| is_read(param) || !param.name.starts_with("arg"))?;
    let is_whole = routine.observations.cut_short.is_none() && !may_count;
    (last + 1 < given && is_whole)
        .then(|| (Severity::Note, format!("`{name}` never reads past argument {}, but {source} {count}", last + 1)))
}

/// Whether it does more with its list than to take it apart, such as to test for its end or to hand it on.
fn looks_for_end(program: &Program, function: &Function, interface: Interface) -> bool {
    let Some(body) = &function.body else { return true };
    let mut cells = vec![Operand::Param(if interface == Interface::External2 { 2 } else { 0 })];
    for (id, inst) in (0..).map(sextant_ir::InstId).zip(&body.insts) {
        let mut takes_cell = false;
        inst.op.for_each_operand(|operand| takes_cell |= cells.contains(&operand));
        match &inst.op {
            _ if !takes_cell => {}
            Op::Call { callee: Operand::Function(callee), .. } => match program[*callee].name.as_str() {
                "CDR" | "CDDR" | "CDDDR" => cells.push(Operand::Inst(id)),
                "CAR" | "CADR" | "CADDR" | "CADDDR" | "CAD4R" | "CAD5R" | "TAG" => {}
                _ => return true,
            },
            _ => return true,
        }
    }
    false
}
