use crate::flows::FunctionView;
use crate::flows::scans::{self, Element, Scan};
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{InstId, Loop, Op, Operand, Ty};
use sextant_library::Operation;

pub const RULE: Rule = Rule {
    name: "unbounded-scan",
    set: Set::Sizes,
    summary: "a loop that runs off a vector of `NA`s, or past the end of a string",
    docs: "\
Only the elements end the loop. It may skip missing values or move its own bound for each, and then runs off a vector that
has nothing else. Or it goes on at a string's terminator, which `strchr()` finds in any set of characters.

It is a warning for missing values and for `strchr()`. It is a note if the code has looked at the same data before, and
for any other scan of one of R's strings, whose form the callers may see to.",
    faulty: r#"SEXP first_present(SEXP x)
{
    const double *values = REAL(x);
    R_xlen_t i = 0;
    while (ISNAN(values[i])) i++; //~ warning: if all its elements are `NA`
    return ScalarReal(i + 1);
}"#,
    mended: r#"SEXP first_present(SEXP x)
{
    const double *values = REAL(x);
    R_xlen_t i = 0;
    while (i < XLENGTH(x) && ISNAN(values[i])) i++;
    return ScalarReal(i + 1);
}"#,
    tests: &[r#"SEXP window(SEXP x, SEXP width)
{
    int end = asInteger(width);
    for (int i = 0; i < end; i++)
        if (INTEGER(x)[i] == NA_INTEGER) end++; //~ warning: `x` is read past its end
    return ScalarInteger(end);
}
SEXP last_present(SEXP x)
{
    int i = LENGTH(x) - 1;
    while (!R_FINITE(REAL(x)[i])) i--; //~ warning: before its start
    return ScalarInteger(i);
}
const char *after_signs(const char *p) { while (strchr("+-", *p)) p++; return p; } //~ warning: `strchr()`
const char *after_signs_mended(const char *p) { while (*p && strchr("+-", *p)) p++; return p; }
const char *after_blanks(const char *p) { while (*p == ' ' || *p == '\t') p++; return p; }
SEXP key(SEXP pair)
{
    const char *text = CHAR(asChar(pair));
    int n = 0;
    while (text[n] != '=') n++; //~ note: past its terminator
    return ScalarString(mkCharLen(text, n));
}
SEXP trimmed(SEXP word)
{
    const char *text = CHAR(asChar(word));
    int n = strlen(text);
    while (text[n - 1] == ' ') n--; //~ note: before its start
    return ScalarString(mkCharLen(text, n));
}"#],
    help: Some("end the loop at the length, or at the terminator"),
    hooks: &[Hook::Package(check)],
};

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        view.flow().loops.iter().flat_map(|cycle| in_loop(subject, view, cycle)).collect::<Vec<_>>()
    })
}

fn in_loop(subject: &Subject, view: &FunctionView, cycle: &Loop) -> Vec<Finding> {
    let insts = cycle.blocks.iter().flat_map(|&block| view.body[block].inst_ids());
    let mut reads = insts.filter(|&inst| matches!(view.body[inst].op, Op::Load { address: Operand::Inst(_) }));
    let found = reads.find_map(|read| {
        let scan = |element| scans::endless(view, cycle, read, element);
        match view.body[read].ty {
            Ty::Int(8) => {
                let forward = scan(Element::Byte(0)).filter(|scan| !scan.is_backward);
                let scan = forward.or_else(|| scan(Element::Byte(b' ')).filter(|scan| scan.is_backward))?;
                Some(vec![of_text(subject, view, &scan)?])
            }
            Ty::Int(32) | Ty::Float(8) => Some(of_missing(subject, view, cycle, &scan(Element::Missing)?)),
            _ => None,
        }
    });
    found.unwrap_or_default()
}

fn array_of(view: &FunctionView, access: InstId) -> Operand {
    view.access(access).map_or(Operand::Undefined, |(address, _)| view.body.base_of(address))
}

fn of_text(subject: &Subject, view: &FunctionView, scan: &Scan) -> Option<Finding> {
    let (flows, text) = (subject.flows(), array_of(view, scan.read));
    let is_of_r =
        || flows.sources(view.id, text).iter().any(|at| flows.view(at.0).is_some_and(|it| it.gives_text(at.1)));
    let is_searched =
        || view.insts().filter(|&inst| view.operation(inst) == Operation::Find).any(view.earlier_than(scan.read));
    let name = view.name(text, "the string");
    let (severity, message) = match scan.search {
        Some(search) => {
            let callee = view.callee_name(search);
            (Severity::Warning, format!("`{callee}()` finds the terminator too, so {name} is read past it"))
        }
        None if !is_of_r() || is_searched() => return None,
        None if scan.is_backward => (Severity::Note, format!("{name} is read before its start if it is blank")),
        None => (Severity::Note, format!("{name} is read past its terminator if no byte ends the loop")),
    };
    Some(subject.finding_in(view.at(scan.read), severity, message))
}

/// One finding for each array and each cursor into it.
fn of_missing(subject: &Subject, view: &FunctionView, cycle: &Loop, scan: &Scan) -> Vec<Finding> {
    let (data, is_earlier) = (array_of(view, scan.read), view.earlier_than(scan.read));
    let looks_before = |inst: InstId| {
        let is_look = matches!(view.body[inst].op, Op::Load { .. }) && view.same(array_of(view, inst), data);
        is_look && !cycle.defines(view.body, inst) && is_earlier(inst)
    };
    let (severity, side) =
        (Severity::warning_if(!view.insts().any(looks_before)), ["past its end", "before its start"]);
    let mut accesses = scan.accesses.clone();
    accesses.sort_unstable();
    let is_first = |&(index, &(access, cursor)): &(usize, &(InstId, InstId))| {
        !accesses[..index]
            .iter()
            .any(|other| other.1 == cursor && view.same(array_of(view, other.0), array_of(view, access)))
    };
    let finding = |(_, &(access, _)): (usize, &(InstId, InstId))| {
        let (array, is_read) = (array_of(view, access), matches!(view.body[access].op, Op::Load { .. }));
        let whose = if view.same(array, data) {
            "its elements".into()
        } else {
            format!("elements of {}", view.name(data, "the data"))
        };
        let (name, verb) = (view.name(array, "the vector"), if is_read { "read" } else { "written" });
        let message = format!("{name} is {verb} {} if all {whose} are `NA`", side[usize::from(scan.is_backward)]);
        subject.noting(
            subject.finding_in(view.at(access), severity, message),
            view.at(scan.read),
            "this element decides",
        )
    };
    accesses.iter().enumerate().filter(is_first).map(finding).collect()
}
