//! Runs the findings' examples, and decides whether what happens is the fault that each one states.

use super::session::{Ending, Job, Round, Session};
use super::stack::{Frame, innermost, place, valgrind_errors};
use crate::example::{Examples, set_of};
use crate::{Error, Report};
use itertools::{Itertools, chain};
use nix::sys::signal::Signal;
use serde_json::json;
use sextant_check::{Confirmation, Finding, Set, Severity, Spot, Tool};
use std::process::Command;

/// The R function `attempt`, which runs one example.
pub const ATTEMPT: &str = include_str!("../../../../inst/running/attempt.R");
/// What that prints between the set-up and the call.
const CALL_MARK: &str = "\n-- the call --\n";
/// The parts of the time limit that one example gets, by itself and under a tool.
const SHARES: (u32, u32) = (30, 5);
/// How many of a finding's examples are tried under a tool, which is slow.
const MOST_WATCHED: usize = 2;

/// How much a run says of a finding, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Weight {
    Nothing,
    /// R refused the call, or died of another fault.
    Stopped,
    TimedOut,
    Returned,
    /// R objected to what the native code asked of it.
    Complaint,
    /// Harm that isn't traced to the finding's own place.
    Harm,
    HarmHere,
}

struct Case<'a> {
    position: usize,
    finding: &'a Finding,
    examples: Vec<String>,
    /// The weight, the example and the outcome of the run that said the most.
    best: Option<(Weight, String, Confirmation)>,
}

impl Case<'_> {
    fn weight(&self) -> Option<Weight> {
        self.best.as_ref().map(|best| best.0)
    }

    /// The example to run in a round, if any.
    fn next(&self, tool: Option<Tool>, round: usize) -> Option<&String> {
        let (finding, weight) = (self.finding, self.weight());
        let is_open = !matches!(weight, Some(Weight::TimedOut | Weight::Complaint | Weight::HarmHere));
        match (tool, set_of(finding)) {
            (Some(Tool::Gctorture), Some(Set::Protection)) | (Some(Tool::Valgrind), Some(Set::Memory)) => {
                self.examples.get(round).filter(|_| is_open && weight < Some(Weight::Harm) && round < MOST_WATCHED)
            }
            // An access out of bounds often passes in silence, whatever the call does afterwards.
            (Some(Tool::Fence), Some(Set::Sizes | Set::Values)) if finding.trigger.is_some() => {
                self.examples.get(round).filter(|_| matches!(weight, Some(Weight::Stopped | Weight::Returned)))
            }
            (Some(Tool::Valgrind), Some(Set::Sizes | Set::Values)) if finding.severity < Severity::Note => {
                self.best.as_ref().filter(|best| best.0 == Weight::Returned && round == 0).map(|best| &best.1)
            }
            (None, _) if finding.trigger.is_some() => self.examples.get(round).filter(|_| is_open),
            _ => None,
        }
    }
}

pub fn confirm(report: &mut Report, session: &Session) -> Result<(), Error> {
    let installed = &session.installed;
    let examples = Examples::new(&installed.package, installed.own());
    let with_example = report.findings().iter().enumerate().filter(|(_, finding)| finding.example.is_some());
    let case = |(position, finding)| Case { position, finding, examples: examples.of(finding), best: None };
    let mut cases = with_example.map(case).collect_vec();
    let has_valgrind = installed.output_of(Command::new("valgrind").arg("--version")).is_some();
    for tool in chain!([None, Some(Tool::Fence), Some(Tool::Gctorture)], has_valgrind.then_some(Some(Tool::Valgrind))) {
        let mut round = 0;
        while run_round(&mut cases, (tool, round), report, session)? {
            round += 1;
        }
    }

    let results = cases.into_iter().map(|case| (case.position, case.best)).collect_vec();
    let findings = report.diagnostics.get_or_insert_default();
    for (position, best) in results {
        let finding = &mut findings[position];
        let Some((weight, example, confirmation)) = best else {
            let outcome = "it needs valgrind, which isn't installed".into();
            finding.confirmation = (!has_valgrind).then_some(Confirmation { confirmed: false, under: None, outcome });
            continue;
        };
        if weight >= Weight::Harm {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        (finding.example, finding.confirmation) = (Some(example), Some(confirmation));
    }
    Ok(())
}

/// Whether there was anything to run.
fn run_round(
    cases: &mut [Case],
    (tool, round): (Option<Tool>, usize),
    report: &Report,
    session: &Session,
) -> Result<bool, Error> {
    let due = cases.iter().map(|case| case.next(tool, round).cloned()).collect_vec();
    let codes = due.iter().flatten().map(String::as_str).unique().collect_vec();
    let mut due_sets = cases.iter().zip(&due).filter(|(_, code)| code.is_some()).map(|(case, _)| set_of(case.finding));
    let valgrind = match due_sets.contains(&Some(Set::Memory)) {
        true => "--leak-check=full --show-leak-kinds=definite",
        false => "--leak-check=no",
    };
    let round = Round {
        definitions: &[ATTEMPT],
        work: "function(file) attempt(file, task$tortured)",
        task: json!({"tortured": tool == Some(Tool::Gctorture), "fenced": tool == Some(Tool::Fence)}),
        valgrind: (tool == Some(Tool::Valgrind)).then_some(valgrind),
        limit: session.installed.time_limit() / if tool.is_some() { SHARES.1 } else { SHARES.0 },
    };
    for (&code, job) in codes.iter().zip(session.run(round, &codes)?) {
        let errors = valgrind_errors(&job.valgrind_log, session.installed.sources());
        let is_own = |position: usize| due[position].as_deref() == Some(code);
        let owners = cases.iter().enumerate().filter(|(position, _)| is_own(*position)).map(|(_, case)| case.finding);
        let stray = stray_death(&job, owners, report).filter(|_| tool.is_none());
        for (position, case) in cases.iter_mut().enumerate() {
            let is_hit = stray.is_some_and(|frame| case.finding.trigger.is_some() && is_at(&case.finding.spot, frame));
            if !is_own(position) && !is_hit {
                continue;
            }
            let (weight, outcome) = Judge { finding: case.finding, report }.weigh(&job, &errors);
            // A fence changes what the routine is given, so only a death at the very place counts.
            let counts = weight == Weight::HarmHere || (is_own(position) && tool != Some(Tool::Fence));
            if counts && case.weight().is_none_or(|best| weight > best) {
                let confirmed = weight >= Weight::Complaint;
                case.best = Some((weight, code.into(), Confirmation { confirmed, under: tool, outcome }));
            }
        }
    }
    Ok(!codes.is_empty())
}

/// Where R died, if the example was meant for other places, and what users can trigger there is all of one rule.
fn stray_death<'a, 'b>(job: &'a Job, owners: impl Iterator<Item = &'b Finding>, report: &Report) -> Option<&'a Frame> {
    let frame = innermost(&job.stack)?;
    let mut rules =
        report.findings().iter().filter(|it| it.trigger.is_some() && is_at(&it.spot, frame)).map(|it| &it.rule);
    (rules.all_equal() && !owners.flat_map(spots).any(|spot| is_at(spot, frame))).then_some(frame)
}

struct Judge<'a> {
    finding: &'a Finding,
    report: &'a Report,
}

fn spots(finding: &Finding) -> impl Iterator<Item = &Spot> {
    chain!([&finding.spot], finding.related.iter().map(|related| &related.spot))
}

fn is_at(spot: &Spot, frame: &Frame) -> bool {
    frame.place.as_ref().is_some_and(|(file, line)| spot.file.as_ref() == Some(file) && spot.line == Some(*line))
}

impl Judge<'_> {
    fn weigh(&self, job: &Job, errors: &[(String, Vec<Frame>)]) -> (Weight, String) {
        let (ending, set) = (&job.ending, set_of(self.finding));
        let Some((_, printed)) = job.log.split_once(CALL_MARK) else {
            let weight = if matches!(ending, Ending::TimedOut(_)) { Weight::TimedOut } else { Weight::Nothing };
            return (weight, format!("before the call, {ending}"));
        };
        // Valgrind sees a fault as it happens, so only one at the finding counts.
        if let Some((title, stack)) = errors.iter().find(|(title, stack)| self.is_objection(title, stack)) {
            return (Weight::HarmHere, format!("\"{title}\"{}", place(stack)));
        }
        let imbalance = printed.lines().find(|line| line.contains("stack imbalance in"));
        match ending {
            // A limit or another process did that.
            Ending::Killed(None | Some(Signal::SIGKILL | Signal::SIGXFSZ | Signal::SIGTERM)) => {
                (Weight::Nothing, ending.to_string())
            }
            Ending::Killed(_) => match self.weigh_death(&job.stack) {
                Weight::Stopped => (Weight::Stopped, job.outcome() + ", which is another place"),
                weight => (weight, job.outcome()),
            },
            Ending::TimedOut(_) => (Weight::TimedOut, ending.to_string()),
            Ending::Quit => (Weight::Stopped, ending.to_string()),
            _ if let Some(line) = imbalance.filter(|_| self.finding.rule == "protection-imbalance") => {
                (Weight::Harm, format!("R printed \"{}\"", line.trim()))
            }
            Ending::Finished(word, message) => match (word.as_str(), set) {
                ("differs", _) if message.is_empty() => (Weight::Harm, "the call gave another result".into()),
                ("differs", _) => (Weight::Harm, ending.to_string()),
                ("type", Some(Set::Types)) | ("size", Some(Set::Sizes)) => (Weight::Complaint, ending.to_string()),
                ("returned", _) => (Weight::Returned, ending.to_string()),
                _ => (Weight::Stopped, ending.to_string()),
            },
        }
    }

    fn is_objection(&self, title: &str, stack: &[Frame]) -> bool {
        let is_named = |frame| spots(self.finding).any(|spot| is_at(spot, frame));
        let is_leak = title.contains("definitely lost");
        is_leak == self.finding.rule.contains("leak") && innermost(stack).is_some_and(is_named)
    }

    /// Damage often kills R later, so a death counts unless it belongs to another finding or to another routine.
    fn weigh_death(&self, stack: &[Frame]) -> Weight {
        let Some(inner) = innermost(stack) else { return Weight::Harm };
        let functions = || spots(self.finding).filter_map(|spot| spot.function.as_deref());
        if spots(self.finding).any(|spot| is_at(spot, inner)) {
            return Weight::HarmHere;
        }
        let is_anothers = self.report.findings().iter().flat_map(spots).any(|spot| is_at(spot, inner));
        let routines = self.report.routines.iter().filter(|it| self.finding.routine.as_ref() == Some(&it.name));
        let mut around = functions().chain(routines.flat_map(|it| [it.symbol.as_str(), it.label()]));
        let is_around = around.any(|function| stack.iter().any(|frame| frame.is_in(function)));
        if is_around && !is_anothers { Weight::Harm } else { Weight::Stopped }
    }
}
