//! What the rules say of an object that may be collected too early.

use crate::story::{marked, rewritten};
use crate::{Finding, Severity, Subject};
use sextant_library::Risk;
use sextant_resources::{Exposure, Site, Use};

/// Those that `is_own` picks, each with the message and the help that `word` gives it.
pub fn findings(
    subject: &Subject,
    is_own: fn(&Exposure) -> bool,
    word: fn(&Subject, &Exposure) -> (String, String),
) -> Vec<Finding> {
    // What is safe today is worth a note only for rchk's sake. That follows no data, and no library's inlined code.
    let is_shown = |exposure: &&Exposure| {
        let (maker, collector) = (&exposure.makers[0], &exposure.collectors[0]);
        let is_plain = || {
            !subject.program[maker.function].is_mangled()
                || (subject.is_written(maker) && subject.is_written(collector))
        };
        exposure.is_real() || (exposure.used == Use::Itself && is_plain())
    };
    let finding = |exposure: &Exposure| {
        let (maker, collector) = (&exposure.makers[0], &exposure.collectors[0]);
        let (message, help) = word(subject, exposure);
        let (severity, message) = match excuse(subject, exposure) {
            Some(excuse) => (Severity::Note, format!("{message}; {excuse}, but CRAN's rchk reports it")),
            None => (Severity::Warning, message),
        };
        let used = match exposure.used {
            Use::Itself => "it is used here",
            Use::Data => "a pointer into it is used here",
            Use::Part => "an object that only it holds is used here",
        };
        let finding =
            Finding::at(severity, subject.spot_of(collector), message).label("the garbage collector may run here");
        let finding = finding.help(help).related(subject.spot_of(maker), "it is made here");
        let user = subject.spot_of(&exposure.user);
        (maker.function, subject.with_chain(finding, &exposure.collectors, "allocates").related(user, used))
    };
    subject.with_ways(subject.resources.exposures.iter().filter(|it| is_own(it)).filter(is_shown).map(finding))
}

/// Why the object is as good as safe.
fn excuse(subject: &Subject, exposure: &Exposure) -> Option<String> {
    let last = |chain: &[Site]| chain.last().map(|site| subject.call_at(site)).unwrap_or_default();
    match (exposure.makes, exposure.collects) {
        (Risk::Rare(case), _) => Some(format!("{} makes a new object only {case}", last(&exposure.makers))),
        (_, Risk::Rare(case)) => Some(format!(
            "{} {} only {case}",
            last(&exposure.collectors),
            if exposure.is_argument { "does so" } else { "allocates" }
        )),
        _ => None,
    }
}

pub fn name(subject: &Subject, exposure: &Exposure) -> String {
    let result = || format!("the result of {}", subject.call_at(&exposure.makers[0]));
    exposure.name.as_ref().map_or_else(result, |name| format!("`{name}`"))
}

/// The call that makes the object, if it stands whole on its line.
pub fn making(subject: &Subject, maker: &Site) -> Option<String> {
    marked(&subject.spot_of(maker))
        .filter(|call| call.ends_with(')') && call.matches('(').count() == call.matches(')').count())
}

/// How to protect an object where it is made.
pub fn protection(subject: &Subject, exposure: &Exposure) -> String {
    let maker = &exposure.makers[0];
    let is_cxx = subject.program[maker.function].is_mangled();
    let release = if is_cxx {
        "UNPROTECT it after its last use, or hold it in a guard"
    } else {
        "UNPROTECT it after its last use"
    };
    let lines = making(subject, maker).and_then(|call| match exposure.variable {
        Some(_) => Some(format!("`{}`", rewritten(&subject.spot_of(maker), &format!("PROTECT({call})"))?)),
        None => {
            Some(format!("`SEXP held = PROTECT({call});` and then `{}`", rewritten(&subject.spot_of(maker), "held")?))
        }
    });
    lines.map_or(format!("PROTECT it as soon as it is made, and {release}"), |lines| {
        format!("write {lines}, and {release}")
    })
}
