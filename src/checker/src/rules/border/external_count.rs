use crate::border::most_local;
use crate::{Finding, Hook, Routine, Rule, Set, Severity, Subject, counted};
use sextant_infer::Interface;
use sextant_ir::{Function, InstId, Operand, Place};
use sextant_library::{Library, Link, Operation};
use sextant_shape::{Handling, Type};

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
    help: None,
    hooks: &[Hook::Package(check)],
};

const HELP: &str = "count the CDR()s: the first cell holds the routine, and each argument has one after it";

fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, routine) in subject.routines.iter().enumerate().filter(|(_, routine)| routine.interface.takes_list()) {
        let Some(walk) =
            routine.function.and_then(|id| Walk::of(&subject.library, &subject.program[id], routine.interface))
        else {
            continue;
        };
        let spot = |place: Option<Place>| place.map_or_else(|| subject.definition(routine), |_| subject.spot(place));
        if let Some(arity) = routine.arity {
            findings.extend(walk.fault(routine, arity as usize, "is registered with").map(
                |(severity, message, place)| {
                    let finding = Finding::new(severity, routine.name, spot(place), message).help(HELP);
                    finding.related(subject.registration(routine), "it is registered here")
                },
            ));
            continue;
        }
        let judged = subject.border.sites_of(at).filter(|site| !site.is_open_ended).filter_map(|site| {
            let (severity, message, place) = walk.fault(routine, site.arguments.len(), "this call passes")?;
            let finding = subject.finding_at(site, None, severity, message).help(HELP);
            Some((site, finding.related(spot(place), "the routine reads its list here")))
        });
        findings.extend(most_local(judged));
    }
    findings
}

/// How a routine's own body takes its list apart.
struct Walk {
    /// The argument that each `CAR()` or the like reads, counted from 1.
    reads: Vec<(usize, Option<Place>)>,
    /// It does more with the list, such as to test for its end or to hand it on.
    does_more: bool,
    /// The furthest argument that is read before any branch.
    surely_read: usize,
}

impl Walk {
    fn of(library: &Library, function: &Function, interface: Interface) -> Option<Self> {
        let body = function.body.as_ref()?;
        let mut cells = vec![(Operand::Param(if interface == Interface::External2 { 2 } else { 0 }), 0)];
        let mut walk = Walk { reads: Vec::new(), does_more: false, surely_read: 0 };
        for (id, inst) in (0..).map(InstId).zip(&body.insts) {
            let depth = inst.op.operands().find_map(|operand| Some(cells.iter().find(|it| it.0 == operand)?.1));
            let Some(depth) = depth else { continue };
            match library.called(body, id) {
                Operation::Follow(skipped, Link::Tail) => cells.push((Operand::Inst(id), depth + skipped + 1)),
                Operation::Follow(steps, Link::Head) => {
                    walk.reads.push((depth + steps, inst.place));
                    if body.blocks[0].insts.contains(&id.0) {
                        walk.surely_read = walk.surely_read.max(depth + steps);
                    }
                }
                operation => walk.does_more |= operation != Operation::Follow(0, Link::Tag),
            }
        }
        Some(walk)
    }

    fn fault(&self, routine: &Routine, given: usize, source: &str) -> Option<(Severity, String, Option<Place>)> {
        let (name, count) = (routine.name, counted(given, "argument"));
        if let Some(&(number, place)) = self.reads.iter().find(|read| read.0 > given) {
            let param = routine.params.get(number - 1)?;
            let takes_null = param.handling == Some(Handling::Tests) || param.types.contains(&Type::Null);
            let is_needed = param.handling.is_some() && !takes_null && (!self.does_more || number <= self.surely_read);
            let message = format!("`{name}` reads `{}`, argument {number}, but {source} {count}", param.name);
            return Some((if is_needed { Severity::Warning } else { Severity::Note }, message, place));
        }
        let &(last, place) = self.reads.iter().max_by_key(|read| read.0)?;
        let message = format!("`{name}` never reads past argument {last}, but {source} {count}");
        (last < given && !self.does_more).then_some((Severity::Note, message, place))
    }
}
