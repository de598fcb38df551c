//! What the rules say of memory that is lost, or used after its release.

use crate::story::marked;
use crate::{Finding, Severity, Subject, counted};
use sextant_library::Jump;
use sextant_resources::{Leak, Leaving, Reuse, Site};

/// The leaks that `is_own` picks, by the place where they happen.
pub fn by_exit<'a>(subject: &Subject<'a>, is_own: impl Fn(&Leak) -> bool) -> Vec<Vec<&'a Leak>> {
    // C++'s containers allocate in code that is inlined into the user's.
    let is_users = |leak: &&Leak| {
        let is_new = matches!(leak.maker.callee.as_deref(), Some("new" | "new[]"));
        !is_new || marked(&subject.spot_of(&leak.maker)).is_some_and(|text| text == "new")
    };
    let mut groups: Vec<Vec<&Leak>> = Vec::new();
    for leak in subject.resources.memory.leaks.iter().filter(|leak| is_own(leak)).filter(is_users) {
        match groups.iter_mut().find(|group| group[0].exits[0] == leak.exits[0] && is_file(group[0]) == is_file(leak)) {
            Some(group) if group.iter().any(|other| other.maker == leak.maker) => {}
            Some(group) => group.push(leak),
            None => groups.push(vec![leak]),
        }
    }
    groups
}

pub fn is_file(leak: &Leak) -> bool {
    leak.releaser.contains("close")
}

/// Such as "`work` and 2 more blocks".
pub fn names(subject: &Subject, leaks: &[&Leak]) -> String {
    let noun = if is_file(leaks[0]) { "file" } else { "block" };
    let first = leaks[0]
        .variable
        .as_ref()
        .map_or(format!("the {noun} from {}", subject.call_at(&leaks[0].maker)), |name| format!("`{name}`"));
    match leaks.len() - 1 {
        0 => first,
        more => format!("{first} and {}", counted(more, &format!("more {noun}"))),
    }
}

/// Such as `free(work);`.
pub fn release(leak: &Leak) -> String {
    let name = leak.variable.as_deref().unwrap_or("...");
    if leak.releaser.starts_with("delete") {
        format!("{} {name};", leak.releaser)
    } else {
        format!("{}({name});", leak.releaser)
    }
}

pub fn with_makers(subject: &Subject, finding: Finding, leaks: &[&Leak]) -> Finding {
    leaks.iter().fold(finding, |finding, leak| finding.related(subject.spot_of(&leak.maker), "it is allocated here"))
}

/// Says that the first of a chain of calls jumps.
pub fn jumping(subject: &Subject, calls: &[Site], jump: Jump) -> String {
    let call = subject.call_at(&calls[0]);
    match jump {
        Jump::Error if calls.len() == 1 => format!("{call} jumps out"),
        Jump::Error => format!("{call} may raise an R error, which jumps out"),
        Jump::Evaluation => format!("an error in the R code that {call} runs jumps out"),
        Jump::Interrupt => format!("an interrupt in {call} jumps out"),
        Jump::Warning => format!("a warning from {call} that is caught, or turned into an error, jumps out"),
    }
}

/// Whether nothing in view stands between a call and its way out.
pub fn is_likely(calls: &[Site], leaving: Option<Leaving>) -> bool {
    calls.len() == 1 || (calls.len() == 2 && matches!(leaving, Some(Leaving::Jump(Jump::Interrupt | Jump::Evaluation))))
}

/// Whether a jump in C++ is the user's own. cpp11 makes the same calls, inlined, under a guard.
pub fn is_unguarded(subject: &Subject, calls: &[Site]) -> bool {
    calls.last().is_some_and(|last| !subject.program[last.function].is_mangled() || subject.is_written(last))
}

/// The second releases, or else the other uses after a release. `word` gets the pointer's name.
pub fn reuses(subject: &Subject, are_releases: bool, word: impl Fn(&Reuse, &str) -> String) -> Vec<Finding> {
    let finding = |reuse: &Reuse| {
        let name = reuse.variable.as_ref().map_or("memory".into(), |name| format!("`{name}`"));
        let finding =
            Finding::at(Severity::warning_if(reuse.is_sure), subject.spot_of(&reuse.user), word(reuse, &name));
        (reuse.user.function, finding.related(subject.spot_of(&reuse.release), "it is released here"))
    };
    let all = subject.resources.memory.reuses.iter();
    subject
        .with_ways(all.filter(|it| it.is_release == are_releases && subject.is_own_release(&it.release)).map(finding))
}
