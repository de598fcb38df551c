//! Runs the package's own examples or tests, with each native call held against its contract.

use super::session::{Ending, Round, Session, literal, read};
use crate::findings::{Observed, ScriptFailure, WrongClaim};
use crate::{Error, Report, RoutineReport, Runs};
use itertools::Itertools;
use serde_json::{Value, json};
use sextant_check::{Finding, Severity, Spot};
use sextant_frontend::{HelpPage, Installed, decode_file};

/// No rule finds this, so it can't be selected or ignored.
const MISSED_REQUIREMENT: &str = "missed-requirement";

/// The R package's own code for holding a value against a claim, then the recorder.
const DEFINITIONS: [&str; 8] = [
    include_str!("../../../../R/arguments.R"),
    include_str!("../../../../R/conforms.R"),
    include_str!("../../../../R/expressions.R"),
    include_str!("../../../../R/native.R"),
    include_str!("../../../../R/predict.R"),
    include_str!("../../../../R/records.R"),
    include_str!("../../../../R/types.R"),
    include_str!("../../../../inst/running/recorder.R"),
];

/// A line of the recorder's journal.
struct Fact {
    script: String,
    routine: String,
    /// A word and its details.
    fields: Vec<String>,
}

/// Each file's name in the package, with its code.
type Scripts = Vec<(String, String)>;

fn examples(installed: &Installed) -> Scripts {
    let pages = HelpPage::all(installed.own()).into_iter().filter(|page| !page.examples.trim().is_empty());
    pages.map(|page| (page.file, page.examples)).collect()
}

fn tests(installed: &Installed) -> Scripts {
    let files = installed.sources().join("tests").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let scripts = files.filter(|file| file.extension().is_some_and(|it| it == "R" || it == "r")).filter_map(|file| {
        Some((format!("tests/{}", file.file_name()?.to_string_lossy()), decode_file(&std::fs::read(&file).ok()?)))
    });
    scripts.sorted().collect()
}

/// It stays text until the routine is called.
fn contract(routine: &RoutineReport) -> Value {
    let effects = routine.effects.as_ref().filter(|effects| effects.may_mutate.is_some());
    let contract = json!({
        "interface": routine.interface,
        "params": routine.param_names(),
        "conditions": routine.conditions().collect_vec(),
        "returns": routine.returns,
        "hasResult": routine.interface.returns_object(),
        "mutates": routine.interface.returns_object() && effects.is_none_or(|it| it.changed().next().is_some()),
    });
    json!([routine.name, literal(&contract)])
}

pub fn record(report: &mut Report, runs: Runs, session: &Session) -> Result<(), Error> {
    let installed = &session.installed;
    let contracts: Value = report.routines.iter().map(contract).collect();
    let (mut observed, mut facts) = (Observed::default(), Vec::new());
    let of_tests = runs.tests.then(|| (tests(installed), Some(installed.sources().join("tests"))));
    for (scripts, folder) in [runs.examples.then(|| (examples(installed), None)), of_tests].into_iter().flatten() {
        let journal = installed.scratch.new_path();
        let folder = folder.as_ref().map(|folder| folder.to_string_lossy());
        let round = Round {
            definitions: &DEFINITIONS,
            work: "as_recorder(task, stand_in, run_script)",
            task: json!({"contracts": contracts, "journal": journal.to_string_lossy(), "folder": folder}),
            valgrind: None,
            limit: installed.time_limit(),
        };
        let jobs = session.run(round, &scripts.iter().map(|(_, code)| code.as_str()).collect_vec())?;
        observed.scripts += scripts.len();
        for ((script, _), job) in scripts.iter().zip(jobs) {
            if !matches!(&job.ending, Ending::Finished(word, _) if word == "returned") {
                observed.failed.push(ScriptFailure { script: script.clone(), reason: job.outcome() });
            }
        }
        for line in read(&journal).lines() {
            let mut fields = line.split('\t').map(String::from);
            let Some((position, routine)) = fields.next_tuple() else { continue };
            let script = position.parse().ok().and_then(|position: usize| scripts.get(position));
            let script = script.map_or(".onLoad", |(name, _)| name).into();
            facts.push(Fact { script, routine, fields: fields.collect() });
        }
    }
    let mut missed = Vec::new();
    for (name, facts) in facts.iter().into_group_map_by(|fact| &fact.routine).into_iter().sorted_by_key(|it| it.0) {
        tally(&facts, &mut observed);
        let routine = report.routines.iter().find(|routine| routine.name == *name);
        let breaches = details(&facts, "missed").unique_by(|(_, details)| details.first());
        missed.extend(breaches.filter_map(|(script, details)| missed_requirement(routine?, script, details)));
    }
    report.diagnostics.get_or_insert_default().extend(missed);
    report.check.get_or_insert_default().observed = Some(observed);
    Ok(())
}

/// The script and the details of each fact with this word.
fn details<'a>(facts: &'a [&'a Fact], word: &'a str) -> impl Iterator<Item = (&'a str, &'a [String])> {
    facts.iter().filter_map(move |fact| {
        fact.fields.split_first().filter(|(first, _)| *first == word).map(|(_, rest)| (fact.script.as_str(), rest))
    })
}

/// Adds the facts about one routine to the figures.
fn tally(facts: &[&Fact], observed: &mut Observed) {
    let number = |details: &[String], at: usize| details.get(at).and_then(|it| it.parse().ok()).unwrap_or(0usize);
    let routine = &facts[0].routine;
    observed.calls += details(facts, "calls").map(|(_, count)| number(count, 0)).sum::<usize>();
    if let Some((script, why)) = details(facts, "unheld").next() {
        let reason = format!("a call of `{routine}` could not be held against its contract: {}", why.concat());
        observed.failed.push(ScriptFailure { script: script.into(), reason });
    }
    let misfit = details(facts, "misfit").next();
    let claim = |(script, why): (&str, &[String])| WrongClaim {
        routine: routine.clone(),
        script: script.into(),
        reason: why.concat(),
    };
    observed.misfits.extend(misfit.map(claim));
    let types = details(facts, "type").map(|(_, name)| name).unique().count();
    if types == 0 {
        return;
    }
    let is_wrong = misfit.is_some() || details(facts, "missed").next().is_some();
    let claims = || details(facts, "claim").map(|(_, claim)| (number(claim, 0), number(claim, 1) == 1));
    let is_typed = !is_wrong && claims().count() > 0 && claims().all(|(count, _)| (1..=types.max(2)).contains(&count));
    observed.routines += 1;
    observed.wrong += usize::from(is_wrong);
    observed.typed += usize::from(is_typed);
    observed.sized += usize::from(is_typed && claims().all(|(_, is_sized)| is_sized));
}

fn missed_requirement(routine: &RoutineReport, script: &str, details: &[String]) -> Option<Finding> {
    let [requirement, arguments, caller] = details else { return None };
    let (name, function) = (routine.label(), routine.written_as.as_ref().unwrap_or(&routine.symbol));
    let spot =
        Spot { file: routine.file.clone(), line: routine.line, function: Some(function.clone()), ..<_>::default() };
    let message = format!("`{name}` returned from a call that misses its requirement `{requirement}`");
    let caller = if caller.is_empty() { "R".into() } else { format!("`{caller}`") };
    let finding = Finding::new(Severity::Warning, &routine.name, spot, message);
    let mut finding = finding
        .label(format!("while {script} ran, {caller} passed `{arguments}`"))
        .help("such a call goes out of bounds in silence; pass what the routine needs, or test for it in the routine");
    finding.rule = MISSED_REQUIREMENT.into();
    Some(finding)
}
