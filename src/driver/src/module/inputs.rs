//! Which inputs decide each loop, branch and indirect call: the report of `sextant inputs`.

use super::{Module, STACK_BYTES, thread_pool};
use crate::error::contained;
use crate::routines::{defined, users_function};
use crate::{Cancel, Error, Problem, ReportStatus, Routine, Task};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sextant_infer::{Interface, SettingError};
use sextant_influence::{Analysis, Decision, DecisionKind, EntryKind, EntryPoint, Influence, Input, Premises, Trips};
use sextant_ir::Linkage;
use sextant_shape::TypeCodes;
use std::task::Poll;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputsReport {
    pub format: u32,
    pub package: String,
    pub status: ReportStatus,
    pub problems: Vec<Problem>,
    pub routines: Vec<RoutineInputs>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RoutineInputs {
    pub name: String,
    #[serde(rename = "writtenAs", skip_serializing_if = "Option::is_none")]
    pub written_as: Option<String>,
    pub inputs: Vec<InputReport>,
    pub decisions: Vec<DecisionReport>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputReport {
    pub name: String,
    pub source: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub reason: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DecisionReport {
    pub kind: DecisionKind,
    pub function: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Indices into the routine's `inputs`.
    pub inputs: Vec<usize>,
    pub trips: Option<Trips>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
}

impl InputsReport {
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self).expect("a report holds only strings and numbers")
    }
}

fn without_body(routine: &Routine) -> Result<Influence, Error> {
    let undefined = Error::Undefined { name: routine.written_as.as_ref().unwrap_or(&routine.symbol).clone() };
    routine.is_in_r_api().then(Influence::default).ok_or(undefined)
}

/// One for each routine, which is `None` if that has no body.
type Influences = Vec<Option<Result<Influence, Error>>>;

/// An analysis under way on other threads. Dropping it stops them.
pub struct InputsJob {
    chosen: Vec<Routine>,
    is_named: bool,
    task: Task<Influences>,
}

impl Module {
    /// Reports on the named functions, or on all the code's entries if none is named.
    pub fn inputs(&self, names: &[String], cancel: &Cancel) -> Result<InputsReport, Error> {
        let job = self.start_inputs(names)?;
        self.inputs_report(&job, job.task.wait(cancel, || ())?.ok_or(Error::Cancelled)?)
    }

    pub fn start_inputs(&self, names: &[String]) -> Result<InputsJob, Error> {
        let chosen: Vec<Routine> = match names {
            [] => self.entries(),
            _ => names.iter().map(|name| self.find(name)).collect::<Result<_, _>>()?,
        };
        let types = TypeCodes::from_constants(&self.code.setting.constants).map_err(SettingError::MissingConstant)?;
        let setting = Premises { whole: self.code.setting.whole, types };
        let entries: Vec<_> = chosen.iter().map(|routine| self.influence_entry(routine)).collect();
        let (program, library, threads) = (self.program.clone(), self.analyzer.library(), self.code.loaded.threads);
        let task = Task::start(move |cancel| {
            let (pool, analysis) = (thread_pool(threads, STACK_BYTES)?, Analysis::new(&program, &library, setting));
            let follow = |entry: Option<EntryPoint>| entry.map(|entry| contained(|| analysis.influence(entry)));
            pool.install(|| {
                entries.into_par_iter().with_max_len(1).map(|it| cancel.check().map(|()| follow(it))).collect()
            })
        });
        Ok(InputsJob { chosen, is_named: !names.is_empty(), task })
    }

    /// Waits a moment for the report of a job that this module started.
    pub fn poll_inputs(&self, job: &InputsJob) -> Poll<Result<InputsReport, Error>> {
        job.task.poll().map(|results| self.inputs_report(job, results.ok_or(Error::Cancelled)??))
    }

    fn inputs_report(&self, job: &InputsJob, results: Influences) -> Result<InputsReport, Error> {
        let InputsJob { chosen, is_named, .. } = job;
        let (mut problems, mut routines) = (self.problems(), Vec::new());
        let mut is_complete = !self.code.loaded.problems.iter().any(|problem| problem.kind.loses_code());
        for (routine, result) in chosen.iter().zip(results) {
            let problem = match result.unwrap_or_else(|| without_body(routine)) {
                Ok(influence) => {
                    let message = format!("`{}` reaches too much code to follow to the end", routine.label);
                    let problem = influence.is_cut_short.then(|| Problem::new("cut-short", message));
                    routines.push(self.routine_inputs(routine, influence));
                    problem
                }
                Err(error) if *is_named => return Err(error),
                Err(_) if self.is_fortran(routine) => None,
                Err(error) => Some(Problem::new("routine-failed", format!("{}: {error}", routine.label))),
            };
            is_complete &= problem.is_none();
            problems.extend(problem);
        }
        if chosen.is_empty() {
            let message = "found no routine and no `main`; to analyse another function, name it";
            problems.push(Problem::new("no-routines", message));
        }
        let has_failed = chosen.is_empty() || (routines.is_empty() && !is_complete);
        let status = if has_failed { ReportStatus::Failed } else { ReportStatus::of(is_complete, false) };
        Ok(InputsReport { format: 1, package: self.code.name.clone(), status, problems, routines })
    }

    /// A package's routines, a program's `main`, or else every function that a lone file exports.
    fn entries(&self) -> Vec<Routine> {
        let is_exported = |routine: &Routine| {
            routine.registered || routine.function.is_some_and(|id| self.program[id].wraps.is_some())
        };
        if self.code.loaded.package.is_some() || self.routines.iter().any(is_exported) {
            return self.routines.clone();
        }
        let exported = || defined(&self.program).filter(|(_, function)| function.linkage == Linkage::External);
        let has_main = exported().any(|(_, function)| function.name == "main");
        let entries = exported().filter(|(_, function)| !has_main || function.name == "main");
        entries.filter_map(|(_, function)| self.find(&function.name).ok()).collect()
    }

    /// A wrapper only converts, so the function that it wraps is where to start.
    fn influence_entry(&self, routine: &Routine) -> Option<EntryPoint> {
        let function = users_function(&self.program, routine.function?);
        self.program[function].body.as_ref()?;
        let kind = match routine.interface {
            _ if routine.symbol == "main" => EntryKind::Main,
            Interface::External => EntryKind::External(0),
            Interface::External2 => EntryKind::External(2),
            _ => EntryKind::Routine,
        };
        Some(EntryPoint { function, kind })
    }

    fn routine_inputs(&self, routine: &Routine, influence: Influence) -> RoutineInputs {
        let input = |Input { name, source, place, reason }| {
            let (file, line) = self.spot(place);
            InputReport { name, source, file, line, reason }
        };
        let decision = |Decision { kind, function, place, inputs, trips, targets }| {
            let (file, line) = self.spot(place);
            let name = |function| self.functions().key(function).to_owned();
            let targets = targets.into_iter().map(name).collect();
            DecisionReport { kind, function: name(function), file, line, inputs, trips, targets }
        };
        RoutineInputs {
            name: routine.name.clone(),
            written_as: routine.written_as.clone(),
            inputs: influence.inputs.into_iter().map(input).collect(),
            decisions: influence.decisions.into_iter().map(decision).collect(),
        }
    }
}
