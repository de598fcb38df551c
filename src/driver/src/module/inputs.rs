//! Which inputs decide each loop, branch and indirect call: the report of `sextant inputs`.

use super::{Module, with_room};
use crate::error::contained;
use crate::library::LibraryCall;
use crate::routines::defined;
use crate::{Cancel, Error, Problem, ReportStatus, Routine};
use serde::Serialize;
use sextant_infer::{Interface, SettingError, is_modelled, may_call_out};
use sextant_influence::{
    Analysis, Decision, DecisionKind, Entry, EntryKind, Influence, Input, Library, Setting, Trips,
};
use sextant_ir::Linkage;
use sextant_shape::TypeCodes;

#[derive(Clone, Debug, Serialize)]
pub struct InputsReport {
    pub format: u32,
    pub package: String,
    pub status: ReportStatus,
    pub problems: Vec<Problem>,
    pub routines: Vec<RoutineInputs>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RoutineInputs {
    pub name: String,
    pub inputs: Vec<InputReport>,
    pub decisions: Vec<DecisionReport>,
}

#[derive(Clone, Debug, Serialize)]
pub struct InputReport {
    pub name: String,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct DecisionReport {
    pub kind: DecisionKind,
    pub function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Indices into the routine's `inputs`.
    pub inputs: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trips: Option<Trips>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
}

impl InputsReport {
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self).expect("a report holds only strings and numbers")
    }
}

fn classify(symbol: &str) -> Library {
    match is_modelled(symbol) {
        true if may_call_out(symbol) => Library::CallsOut,
        false if LibraryCall::of(symbol) != LibraryCall::Harmless => Library::Foreign,
        _ => Library::Plain,
    }
}

impl Module {
    /// Reports on the named functions, or on all the code's entries if none is named.
    pub fn inputs(&self, names: &[String], cancel: &Cancel) -> Result<InputsReport, Error> {
        let chosen: Vec<Routine> = match names {
            [] => self.entries(),
            _ => names.iter().map(|name| self.find(name)).collect::<Result<_, _>>()?,
        };
        let setting = &self.code.setting;
        let types = TypeCodes::from_constants(&setting.constants).map_err(SettingError::MissingConstant)?;
        let analysis = Analysis::new(&self.program, Setting { whole: setting.whole, types, classify });
        let (mut problems, mut routines) = (self.problems(), Vec::new());
        let mut is_complete = !self.code.loaded.problems.iter().any(|problem| problem.kind.loses_code());
        for routine in &chosen {
            cancel.check()?;
            let problem = match self.influence(&analysis, routine) {
                Ok(influence) => {
                    let message = format!("`{}` reaches too much code to follow to the end", routine.name);
                    let problem = influence.is_cut_short.then(|| Problem::new("cut-short", message));
                    routines.push(self.routine_inputs(routine, influence));
                    problem
                }
                Err(error) if !names.is_empty() => return Err(error),
                Err(_) if self.is_fortran(routine) => None,
                Err(error) => Some(Problem::new("routine-failed", format!("{}: {error}", routine.name))),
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
        if self.code.loaded.package.is_some() || self.routines.iter().any(|routine| routine.registered) {
            return self.routines.clone();
        }
        let exported = || defined(&self.program).filter(|(_, function)| function.linkage == Linkage::External);
        let has_main = exported().any(|(_, function)| function.name == "main");
        let entries = exported().filter(|(_, function)| !has_main || function.name == "main");
        entries.filter_map(|(_, function)| self.find(&function.name).ok()).collect()
    }

    fn influence(&self, analysis: &Analysis, routine: &Routine) -> Result<Influence, Error> {
        let Some(function) = self.body_of(routine) else {
            // A table may register a function of R's API itself.
            let undefined = Error::Undefined { name: routine.symbol.clone() };
            return is_modelled(&routine.symbol)
                .then(Influence::default)
                .filter(|_| routine.has_result())
                .ok_or(undefined);
        };
        let kind = match routine.interface {
            _ if routine.symbol == "main" => EntryKind::Main,
            Interface::External => EntryKind::External(0),
            Interface::External2 => EntryKind::External(2),
            _ => EntryKind::Routine,
        };
        with_room(|| contained(|| analysis.influence(Entry { function, kind })))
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
            inputs: influence.inputs.into_iter().map(input).collect(),
            decisions: influence.decisions.into_iter().map(decision).collect(),
        }
    }
}
