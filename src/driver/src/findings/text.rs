//! Findings in the manner of rustc's.

use crate::text::{bracketed_place, plain};
use crate::{Problem, Report, RoutineStatus};
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;
use sextant_check::{Finding, Severity, Spot, counted};

/// How many routines a list names.
const NAMES_SHOWN: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Coloured,
}

/// A block of text for each finding from the severity `least` up.
pub fn findings_text(report: &Report, least: Severity, style: Style) -> Vec<String> {
    let renderer = if style == Style::Coloured { Renderer::styled() } else { Renderer::plain() };
    let groups = report.grouped(least);
    groups.iter().map(|(finding, routines)| renderer.render(&[block(report, finding, routines)])).collect()
}

fn block<'a>(report: &Report, finding: &Finding, routines: &[&str]) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut marks = vec![(&finding.spot, AnnotationKind::Primary, finding.label.as_deref())];
    marks.extend(finding.related.iter().map(|it| (&it.spot, AnnotationKind::Context, Some(it.message.as_str()))));
    let mut group = Group::with_title(level.primary_title(plain(&finding.message)).id(plain(&finding.rule)));
    while let Some(&(first, ..)) = marks.first() {
        let same_line: Vec<_> =
            marks.extract_if(.., |mark| (&mark.0.file, mark.0.line) == (&first.file, first.line)).collect();
        group = group.elements(excerpt(report, first, &same_line));
    }
    let unreached = || {
        let function = finding.spot.function.as_deref().filter(|_| finding.routine.is_none())?;
        Some(Level::NOTE.message(format!("in `{}`", plain(function))))
    };
    let notes = [
        (!routines.is_empty()).then(|| Level::NOTE.message(format!("in {}", listed(routines)))).or_else(unreached),
        finding.help.as_deref().map(|help| Level::HELP.message(plain(help))),
    ];
    let remarks = super::example_remarks(finding).filter_map(|remark| {
        let (name, text) = remark.split_once(": ")?;
        Some(Level::NOTE.with_name(name.to_owned()).message(text.lines().map(plain).join("\n")))
    });
    group.elements(notes.into_iter().flatten().chain(remarks))
}

/// One line of the source with its marks, or just its place and their labels if the source is gone.
fn excerpt<'a>(report: &Report, spot: &Spot, marks: &[(&Spot, AnnotationKind, Option<&str>)]) -> Vec<Element<'a>> {
    let path = spot.file.as_deref().map(|file| plain(&report.locate(file)));
    let line = spot.line.unwrap_or(1) as usize;
    let Some(source) = spot.source.as_deref().map(plain).filter(|source| !source.is_empty()) else {
        let labels = marks.iter().filter_map(|mark| Some(Level::NOTE.message(plain(mark.2?)).into()));
        return path.map(|path| Origin::path(path).line(line).into()).into_iter().chain(labels).collect();
    };
    let byte = |column: Option<u32>| {
        let at = column.unwrap_or(1).saturating_sub(1) as usize;
        source.char_indices().nth(at).map_or(source.len(), |(byte, _)| byte)
    };
    let annotations = marks.iter().map(|&(spot, kind, label)| {
        let start = byte(spot.column);
        kind.span(start..byte(spot.end_column).max(start)).label(label.map(plain))
    });
    let annotations: Vec<_> = annotations.collect();
    vec![Snippet::source(source).line_start(line).path(path).annotations(annotations).into()]
}

fn listed(names: &[&str]) -> String {
    let shown: Vec<String> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{}`", plain(name))).collect();
    let more = names.len() - shown.len();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// What couldn't be checked, and then a line with the counts.
pub fn findings_summary(report: &Report, least: Severity) -> Vec<String> {
    let mut lines: Vec<String> = report.problems.iter().map(|problem| problem.line(report.status)).collect();
    let place = |spot: &Spot| bracketed_place(spot.file.as_deref(), spot.line);
    for it in report.unchecked() {
        let name = report.unchecked_name(it);
        lines.push(plain(&format!("not checked in full: `{name}`{}: {}", place(&it.spot), it.reason)));
    }
    lines.extend(report.unused_notices().map(|(spot, title, text)| plain(&format!("{title}{}: {text}", place(spot)))));
    let package = &report.package;
    let Some(coverage) = &report.check else {
        lines.push(plain(&format!("{package}: not checked")));
        return lines;
    };
    lines.extend(coverage.observed.iter().flat_map(|observed| observed.lines(package)));
    let groups = report.grouped(Severity::Note);
    let count = |severity: Severity| {
        let count = groups.iter().filter(|group| group.0.severity == severity).count();
        counted(count, &severity.to_string()) + if severity > least && count > 0 { " (hidden)" } else { "" }
    };
    let in_fortran =
        report.routines.iter().filter(|it| it.params.is_none() && it.status == RoutineStatus::Analysed).count();
    let partly_known =
        report.routines.iter().filter(|it| it.params.is_some() && it.status == RoutineStatus::Partial).count();
    let extras = [
        (groups.iter().filter(|group| group.0.is_confirmed()).count(), "confirmed"),
        (coverage.suppressed, "turned off by comments"),
        (coverage.excluded, "in excluded files"),
        (coverage.baselined, "in the baseline"),
        (in_fortran, "in Fortran, checked only at the border"),
        (partly_known, "with a result that is partly unknown"),
        (coverage.unchecked.iter().filter(|it| it.routine.is_some()).count(), "not checked in full"),
    ];
    let phrases = extras.map(|(count, what)| if count > 0 { format!(", {count} {what}") } else { String::new() });
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);
    let (left_out, routines) =
        (phrases[..4].concat(), counted(report.routines.len(), "routine") + &phrases[4..].concat());
    let missing = match () {
        _ if report.problems.iter().any(|problem| problem.kind == Problem::NOT_RUNNABLE) => "; it could not be run",
        _ if coverage.complete || !coverage.unchecked.is_empty() => "",
        _ => "; some code is missing",
    };
    let share = coverage.share().map(|share| format!("; {share}")).unwrap_or_default();
    lines.push(plain(&format!("{package}: {errors}, {warnings}, {notes}{left_out}; {routines}{share}{missing}")));
    lines
}
