use crate::story::{marked, rewritten};
use crate::{Hook, Rule, Set, Subject, exposure};
use sextant_resources::{Exposure, Mending};

pub const RULE: Rule = Rule {
    name: "unprotected-object",
    set: Set::Protection,
    summary: "a new object that is unprotected while a call allocates, and is used afterwards",
    docs: "\
Any allocation may start R's garbage collector, which frees every object that isn't protected or held by one that is. The
use may be of the object, of a pointer into it such as `REAL(x)`, or of an element that nothing else holds. It may also lie
inside the call that allocates, if that is given the object and doesn't protect it.

It is a warning if the collector can really take the object. It is a note if that takes a rare case, which the message
names, but CRAN's rchk would report it. [Protection](protection.md) says what counts as safe.",
    faulty: "\
SEXP labelled(SEXP x)
{
    SEXP out = duplicate(x);
    SEXP names = PROTECT(mkString(\"a\")); //~ warning: `SEXP out = PROTECT(duplicate(x));`
    setAttrib(out, R_NamesSymbol, names);
    UNPROTECT(1);
    return out;
}",
    mended: "\
SEXP labelled(SEXP x)
{
    SEXP out = PROTECT(duplicate(x));
    SEXP names = PROTECT(mkString(\"a\"));
    setAttrib(out, R_NamesSymbol, names);
    UNPROTECT(2);
    return out;
}",
    tests: &[
        include_str!("samples/exposed.c"),
        include_str!("samples/exposed_through_helpers.c"),
        include_str!("samples/safe.c"),
        concat!("--- src/code.cpp\n", include_str!("samples/guards.cpp")),
    ],
    help: None,
    hooks: &[Hook::Package(|subject| exposure::findings(subject, |exposure| !exposure.is_sibling, word))],
};

fn word(subject: &Subject, exposure: &Exposure) -> (String, String) {
    let (name, collector) = (exposure::name(subject, exposure), subject.call_at(&exposure.collectors[0]));
    let message = match exposure.is_argument {
        true => format!("{name} is passed unprotected to {collector}, which allocates before it has done with it"),
        false => format!("{name} is unprotected while {collector} allocates, and is used afterwards"),
    };
    (message, help(subject, exposure).unwrap_or_else(|| exposure::protection(subject, exposure)))
}

fn help(subject: &Subject, exposure: &Exposure) -> Option<String> {
    let maker = &exposure.makers[0];
    let line =
        |index: &str| {
            let (spot, variable) = (subject.spot_of(maker), exposure.variable.as_ref()?);
            let statement = rewritten(&spot, &exposure::making(subject, maker)?)?;
            let assignment = statement.strip_suffix(';').filter(|it| it.starts_with(variable) && !it.contains(';'));
            Some(assignment.map_or(format!("{statement} REPROTECT({variable}, {index});"), |it| {
                format!("REPROTECT({it}, {index});")
            }))
        };
    match &exposure.mending {
        Mending::Protect => None,
        Mending::Reprotect(index) => Some(format!("write `{}`", line(index)?)),
        Mending::ProtectAgain => Some(format!(
            "a PROTECT holds an object and not its variable: protect the first with PROTECT_WITH_INDEX, and write `{}`",
            line("index")?
        )),
        Mending::Postpone(release) => {
            let is_guard = !marked(&subject.spot_of(release))?.contains('(') || release.callee.as_ref()?.contains('~');
            let (release, last) = (subject.spot_of(release), subject.spot_of(&exposure.collectors[0]));
            if is_guard {
                return Some(format!(
                    "its guard is destroyed on line {}: keep that alive past line {}",
                    release.line?, last.line?
                ));
            }
            let code = rewritten(&release, &marked(&release)?)?;
            Some(format!("line {} (`{code}`) ends its protection: move that after line {}", release.line?, last.line?))
        }
    }
}
