//! The report of `sextant inputs` as text.

use crate::{DecisionReport, InputReport, RoutineInputs};
use sextant_influence::{DecisionKind, Vocabulary};

/// A heading, a line for each decision, and a line for each input that says where it comes from.
pub fn inputs_lines(routine: &RoutineInputs) -> Vec<String> {
    let name = routine.written_as.as_ref().unwrap_or(&routine.name);
    if routine.decisions.is_empty() {
        return vec![format!("{name}: no loops, branches or indirect calls")];
    }
    let inputs = routine.inputs.iter().map(input_line);
    let decisions = routine.decisions.iter().map(|decision| decision_line(routine, decision));
    [name.clone()].into_iter().chain(inputs.chain(decisions).map(|line| format!("  {line}"))).collect()
}

fn place(file: &Option<String>, line: Option<u32>) -> String {
    file.as_ref().zip(line).map_or(String::new(), |(file, line)| format!("{file}:{line}: "))
}

fn input_line(input: &InputReport) -> String {
    let place = place(&input.file, input.line);
    match (&input.reason, input.source.as_str()) {
        (Some(reason), _) => format!("{place}unknown {}: {reason}", input.name),
        (None, "parameter") => format!("{place}input {}, a parameter", input.name),
        (None, "argv") => format!("{place}input {}, from the command line", input.name),
        (None, "stdin") => format!("{place}input {}, the standard input", input.name),
        (None, source) => format!("{place}input {}, from {source}", input.name),
    }
}

fn decision_line(routine: &RoutineInputs, decision: &DecisionReport) -> String {
    let kind = match decision.kind {
        DecisionKind::Loop => "loop",
        DecisionKind::Branch => "branch",
        DecisionKind::Call => "indirect call",
    };
    let name = |&index: &usize| match &routine.inputs[index] {
        InputReport { name, reason: Some(_), .. } => format!("unknown {name}"),
        InputReport { name, line: Some(line), source, .. } if source != "parameter" => format!("{name} (line {line})"),
        input => input.name.clone(),
    };
    let names: Vec<String> = decision.inputs.iter().map(name).collect();
    let names = if names.is_empty() { "no input".into() } else { names.join(", ") };
    let mut line =
        format!("{}{kind} in {} depends on {names}", place(&decision.file, decision.line), decision.function);
    if let Some(trips) = &decision.trips {
        line += &format!("; runs {}{} times", if trips.exact { "" } else { "at most " }, trips.count);
        line.extend(trips.provided.iter().map(|condition| format!(" if {condition}")));
        if trips.over == Vocabulary::Variables {
            line += ", in C variables";
        }
    }
    if !decision.targets.is_empty() {
        line += &format!("; may call {}", decision.targets.join(", "));
    }
    line
}
