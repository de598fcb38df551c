//! The changes between the signatures of two versions, and whether they can break a caller.

mod contracts;
mod results;
mod text;
mod version;

use crate::Error;
use results::{Misfit, fits};
use serde::{Deserialize, Serialize};
use sextant_check::counted;
use sextant_driver::{Report, ReportStatus, RoutineReport, RoutineStatus, signature_line};
use version::Version;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diff {
    pub format: u32,
    pub old: Side,
    pub new: Side,
    /// The gravest of the changes'.
    pub impact: Impact,
    /// A routine's are together, and the routines with the gravest come first.
    pub changes: Vec<Change>,
    /// How many routines have no change.
    pub unchanged: usize,
    /// What the comparison couldn't see.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    pub package: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Breaking,
    /// It can't be told, so it may break a caller.
    Unsure,
    Compatible,
    None,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub routine: String,
    pub kind: Kind,
    pub impact: Impact,
    pub message: String,
    /// The signatures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<String>,
    /// Where the routine is, in the new version unless it is gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Added,
    Removed,
    Interface,
    Arity,
    ResultWidened,
    ResultNarrowed,
    ContractTightened,
    ContractLoosened,
    NotAnalysed,
}

type Found = (Kind, Impact, String);

impl Diff {
    pub fn between(old: &Report, new: &Report) -> Result<Self, Error> {
        for (side, report) in [("old", old), ("new", new)] {
            let is_emptied = report.routines.is_empty() && report.problems.iter().all(|it| it.kind == "no-routines");
            if report.status == ReportStatus::Failed && !is_emptied {
                let reasons = report.routines.iter().filter_map(|routine| routine.reason.clone());
                let reason = report.problems.iter().map(ToString::to_string).chain(reasons).next().unwrap_or_default();
                return Err(Error::NothingToCompare { side, reason });
            }
        }
        let pairs = paired(&old.routines, &new.routines);
        let may_hide = new.problems.iter().any(|problem| problem.may_hide_routines());
        let mut groups: Vec<Vec<Change>> = pairs.iter().map(|&(old, new)| changes(old, new, may_hide)).collect();
        let unchanged = groups.iter().filter(|group| group.is_empty()).count();
        groups.sort_by_key(|group| group.first().map(|change| change.impact));
        let changes = groups.concat();
        let side = |report: &Report| Side { package: report.package.clone(), version: report.version.clone() };
        Ok(Self {
            format: Report::FORMAT,
            old: side(old),
            new: side(new),
            impact: changes.first().map_or(Impact::None, |change| change.impact),
            changes,
            unchanged,
            notes: notes(old, new, &pairs),
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a diff has only string keys")
    }
}

type Pair<'a> = (Option<&'a RoutineReport>, Option<&'a RoutineReport>);

/// Two tables may use one name, and a generated wrapper's name may change while its function's doesn't.
fn paired<'a>(old: &'a [RoutineReport], new: &'a [RoutineReport]) -> Vec<Pair<'a>> {
    let tests: [fn(&RoutineReport, &RoutineReport) -> bool; 3] = [
        |a, b| a.name == b.name && a.interface == b.interface,
        |a, b| a.name == b.name,
        |a, b| a.written_as.is_some() && a.written_as == b.written_as && a.name != a.label() && b.name != b.label(),
    ];
    let mut pairs: Vec<Pair> = old.iter().map(|routine| (Some(routine), None)).collect();
    let mut unpaired: Vec<&RoutineReport> = new.iter().collect();
    for is_same in tests {
        for (old, (_, new)) in old.iter().zip(&mut pairs).filter(|(_, pair)| pair.1.is_none()) {
            *new = unpaired.iter().position(|new| is_same(old, new)).map(|position| unpaired.remove(position));
        }
    }
    pairs.extend(unpaired.into_iter().map(|routine| (None, Some(routine))));
    pairs
}

fn changes(old: Option<&RoutineReport>, new: Option<&RoutineReport>, may_hide: bool) -> Vec<Change> {
    let mut found = match (old, new) {
        (Some(old), Some(new)) => compare(old, new),
        (Some(_), None) if may_hide => {
            vec![(Kind::Removed, Impact::Unsure, "it isn't found, but part of the new code couldn't be read".into())]
        }
        (Some(_), None) => vec![(Kind::Removed, Impact::Breaking, "it is removed".into())],
        (None, _) => vec![(Kind::Added, Impact::Compatible, "it is new".into())],
    };
    found.sort_by_key(|(_, impact, _)| *impact);
    let Some(routine) = new.or(old) else { return Vec::new() };
    let change = |(kind, impact, message)| Change {
        routine: routine.label().into(),
        kind,
        impact,
        message,
        old: old.map(signature_line),
        new: new.map(signature_line),
        file: routine.file.clone(),
        line: routine.line,
    };
    found.into_iter().map(change).collect()
}

fn compare(old: &RoutineReport, new: &RoutineReport) -> Vec<Found> {
    if old.interface != new.interface {
        let message = format!("it is called through .{:?}, and was through .{:?}", new.interface, old.interface);
        return vec![(Kind::Interface, Impact::Breaking, message)];
    }
    let mut found = Vec::new();
    // A `.External` routine's parameters are only the cells that it is seen to read.
    let is_open = old.interface.takes_list();
    let declared = |routine: &RoutineReport| routine.arity.map(|arity| arity as usize);
    let listed = |routine: &RoutineReport| routine.params.as_ref().map(Vec::len);
    let counts = if is_open { declared(old).zip(declared(new)) } else { None };
    match counts.or(listed(old).zip(listed(new))).or(declared(old).zip(declared(new))) {
        Some((before, after)) if before != after && !(is_open && counts.is_none() && after < before) => {
            let message = format!("it takes {}, and took {before}", counted(after, "argument"));
            return vec![(Kind::Arity, Impact::Breaking, message)];
        }
        _ => {}
    }
    let is_read = |routine: &RoutineReport| routine.params.is_some() && routine.status != RoutineStatus::Failed;
    if is_read(old) != is_read(new) {
        let (side, unread) = if is_read(old) { ("new", new) } else { ("old", old) };
        let reason = unread.reason.as_deref().unwrap_or("its code wasn't read");
        return vec![(Kind::NotAnalysed, Impact::Unsure, format!("the {side} version has no signature: {reason}"))];
    }
    let (before, after) = (Version::new(old, "#old"), Version::new(new, "#new"));
    found.extend(compare_results(&before, &after));
    found.extend(compare_contracts(&before, &after));
    found
}

fn impact_of(misfit: &Misfit) -> Impact {
    if misfit.is_certain { Impact::Breaking } else { Impact::Unsure }
}

fn compare_results(before: &Version, after: &Version) -> Option<Found> {
    let (old, new) = (before.routine.returns.as_deref()?, after.routine.returns.as_deref()?);
    if new.is_empty() && !old.is_empty() {
        return Some((Kind::ContractTightened, Impact::Breaking, "it now always raises an error".into()));
    }
    match (fits(after, before, new, old), fits(before, after, old, new)) {
        (Err(misfit), _) => Some((Kind::ResultWidened, impact_of(&misfit), misfit.text)),
        (Ok(()), Err(_)) => Some((Kind::ResultNarrowed, Impact::Compatible, "the result is narrower".into())),
        (Ok(()), Ok(())) => None,
    }
}

fn compare_contracts(before: &Version, after: &Version) -> Vec<Found> {
    let tighter = |impact, text: String| (Kind::ContractTightened, impact, text);
    let looser = |text: String| (Kind::ContractLoosened, Impact::Compatible, text);
    // A report that lists no effects claims nothing about them.
    let mutating = if before.routine.effects.is_some() { Impact::Breaking } else { Impact::Unsure };
    let mut found = Vec::new();
    found.extend(
        contracts::demands(after, before).iter().map(|it| tighter(impact_of(it), format!("it now {}", it.text))),
    );
    found.extend(contracts::mutations(after, before).iter().map(|it| tighter(mutating, format!("it now {it}"))));
    found.extend(
        contracts::lost_strings(before, after).iter().map(|it| tighter(Impact::Unsure, format!("it no longer {it}"))),
    );
    let dropped = contracts::demands(before, after).into_iter().filter(|it| it.is_certain).map(|it| it.text);
    found.extend(dropped.chain(contracts::mutations(before, after)).map(|it| looser(format!("it no longer {it}"))));
    found.extend(contracts::lost_strings(after, before).iter().map(|it| looser(format!("it now {it}"))));
    found
}

fn notes(old: &Report, new: &Report, pairs: &[Pair]) -> Vec<String> {
    let mut notes = Vec::new();
    for (side, report) in [("old", old), ("new", new)] {
        let hiding = report.problems.iter().filter(|problem| problem.may_hide_routines());
        let first_line = |text: String| text.lines().next().unwrap_or_default().to_owned();
        notes.extend(hiding.map(|it| format!("the {side} version wasn't read whole: {}", first_line(it.to_string()))));
    }
    let is_vague = |routine: Option<&RoutineReport>| {
        let mut is_vague = routine.is_some_and(|routine| routine.params.is_none());
        for shape in routine.iter().flat_map(|routine| routine.returns.iter().flatten()) {
            shape.walk(&mut |shape| is_vague |= shape.unknown.is_some());
        }
        is_vague
    };
    let vague = pairs.iter().filter(|(old, new)| is_vague(*old) && is_vague(*new)).count();
    if vague > 0 {
        notes.push(format!(
            "part of {} is unknown in both versions, and a change there doesn't show",
            counted(vague, "routine")
        ));
    }
    notes
}
