//! The lines that a routine's page shows, with their notes: all of its function, and the places that matter in others.

use super::code::{Listing, Token};
use crate::tree::{Branch, Colours, Row};
use sextant_check::{Finding, Severity};
use sextant_driver::{ExplainedStep, RoutineReport};
use sextant_shape::notation;
use std::collections::{BTreeMap, BTreeSet};

/// How many lines are shown on each side of a note.
const CONTEXT: usize = 2;
/// A variable's further alternatives are left to its tooltip.
const MAX_ALTERNATIVES: usize = 3;

pub type Listings<'a> = BTreeMap<&'a str, Listing<'a>>;

pub struct Excerpt<'a> {
    pub file: &'a str,
    pub lines: Vec<Line<'a>>,
}

#[derive(Default)]
pub struct Line<'a> {
    pub number: usize,
    /// Some lines above it are left out.
    pub follows_gap: bool,
    pub tokens: Vec<Token<'a>>,
    /// The steps of the path, each with its number.
    pub steps: Vec<(usize, &'a ExplainedStep)>,
    pub findings: Vec<&'a Finding>,
    /// What a finding elsewhere says of this place.
    pub remarks: Vec<&'a str>,
    pub variables: Vec<Variable<'a>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub alternatives: Vec<Row>,
    pub has_more: bool,
    pub notation: String,
}

impl Line<'_> {
    pub fn severity(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).min()
    }

    pub fn has_notes(&self) -> bool {
        !(self.steps.is_empty() && self.findings.is_empty() && self.remarks.is_empty())
    }
}

/// The files in the order in which they are first met.
#[derive(Default)]
struct Notes<'a>(Vec<(&'a str, BTreeMap<usize, Line<'a>>)>);

impl<'a> Notes<'a> {
    /// `quote` is the line's text in the report, which serves where the file isn't at hand.
    fn at(&mut self, file: &'a Option<String>, line: Option<u32>, quote: &'a Option<String>) -> Option<&mut Line<'a>> {
        let (file, number) = (file.as_deref()?, line? as usize);
        let position = self.0.iter().position(|known| known.0 == file).unwrap_or_else(|| {
            self.0.push((file, BTreeMap::new()));
            self.0.len() - 1
        });
        let line = self.0[position].1.entry(number).or_default();
        quote.iter().for_each(|text| line.tokens = vec![Token { class: "", text }]);
        Some(line)
    }
}

pub fn excerpts<'a>(
    routine: Option<&'a RoutineReport>,
    steps: &'a [ExplainedStep],
    findings: &[&'a Finding],
    listings: &Listings<'a>,
    colours: &mut Colours,
) -> Vec<Excerpt<'a>> {
    let mut notes = Notes::default();
    if let Some(routine) = routine {
        notes.at(&routine.file, routine.line, &None);
    }
    for (number, step) in (1..).zip(steps) {
        notes.at(&step.file, step.line, &step.source).into_iter().for_each(|line| line.steps.push((number, step)));
    }
    for &finding in findings {
        let spot = &finding.spot;
        notes.at(&spot.file, spot.line, &spot.source).into_iter().for_each(|line| line.findings.push(finding));
        for related in &finding.related {
            let line = notes.at(&related.spot.file, related.spot.line, &related.spot.source);
            if let Some(line) = line.filter(|line| !line.remarks.contains(&related.message.as_str())) {
                line.remarks.push(&related.message);
            }
        }
    }
    // The routine's own function comes first, though its helpers often stand above it.
    let mut stretches = Vec::new();
    for (position, (file, noted)) in notes.0.iter().enumerate() {
        let start = routine.filter(|it| it.file.as_deref() == Some(file)).and_then(|it| it.line).map(|it| it as usize);
        let own: BTreeSet<usize> =
            listings.get(file).zip(start).into_iter().flat_map(|(it, start)| it.function(start)).collect();
        let others = noted.keys().filter(|number| !own.contains(number));
        let others =
            others.flat_map(|it| it.saturating_sub(CONTEXT)..=it + CONTEXT).filter(|it| !own.contains(it)).collect();
        stretches.extend([(position, own), (position, others)]);
    }
    let mut excerpts = Vec::new();
    for (position, numbers) in stretches {
        let (file, noted) = &mut notes.0[position];
        let mut lines: Vec<Line> = Vec::new();
        for number in numbers {
            let mut line = Line { number, ..noted.remove(&number).unwrap_or_default() };
            match listings.get(file).and_then(|listing| listing.line(number)) {
                Some(tokens) => line.tokens = tokens.to_vec(),
                None if line.tokens.is_empty() && !line.has_notes() => continue,
                None => {}
            }
            line.follows_gap = lines.last().is_some_and(|last| last.number + 1 < number);
            line.variables = routine.map(|routine| variables(routine, file, number, colours)).unwrap_or_default();
            lines.push(line);
        }
        excerpts.extend((!lines.is_empty()).then_some(Excerpt { file, lines }));
    }
    excerpts
}

fn variables<'a>(routine: &'a RoutineReport, file: &str, line: usize, colours: &mut Colours) -> Vec<Variable<'a>> {
    let here =
        routine.locals.iter().flatten().filter(|it| it.line == Some(line as u32) && it.file.as_deref() == Some(file));
    let mut variables: Vec<Variable> = Vec::new();
    for local in here.filter(|local| !local.shapes.is_empty()) {
        let notation = notation(&local.shapes);
        // A parameter that only ever holds its argument needs no note.
        if notation == local.variable || variables.iter().any(|it| it.name == local.variable && it.notation == notation)
        {
            continue;
        }
        colours.start_afresh();
        let mut alternatives: Vec<Row> = Vec::new();
        for row in local.shapes.iter().map(|shape| Branch::top(shape, colours)) {
            alternatives
                .extend(alternatives.iter().all(|it| (&it.head, &it.sizes) != (&row.head, &row.sizes)).then_some(row));
        }
        let has_more = alternatives.len() > MAX_ALTERNATIVES;
        alternatives.truncate(MAX_ALTERNATIVES);
        variables.push(Variable { name: &local.variable, alternatives, has_more, notation });
    }
    variables
}
