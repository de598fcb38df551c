//! Takes a path to a report: loads the code, finds its routines, infers each, and words the results.
//!
//! The command line and the R package are thin fronts over this crate. Nothing here prints, and a fault in one
//! routine or one package costs only that one.

mod batch;
mod calls;
mod contract_text;
mod doctor;
mod effects;
mod error;
mod example;
mod explain;
mod findings;
mod handles;
mod inputs_text;
mod journal;
mod messages;
mod module;
mod options;
mod output;
mod report;
mod routines;
mod running;
mod summary;
mod task;
mod text;

pub use batch::Batch;
pub use calls::{CallGraph, CallNode, ErrorMessage};
pub use contract_text::{contract_lines, effect_lines, handle_kind_lines, handle_line, length_group_line, usage_lines};
pub use doctor::Diagnosis;
pub use effects::Effects;
pub use error::Error;
pub use explain::{ExplainedStep, NamedValue};
pub use findings::{BadExclusion, Baseline, BaselineError, Coverage, Exclusion, Grade, Style, Unchecked};
pub use findings::{Observed, ScriptFailure, WrongClaim};
pub use findings::{findings_summary, findings_text, github_lines, sarif};
pub use handles::HandleKind;
pub use inputs_text::inputs_lines;
pub use journal::Journal;
pub use module::inputs::{DecisionReport, InputReport, InputsReport, RoutineInputs};
pub use module::{LoadedCode, Module, read_constants};
pub use options::Options;
pub use output::replace_file;
pub use report::{LocalReport, Problem, Report, ReportStatus, RoutineReport, RoutineStatus};
pub use routines::{Routine, suggestion};
pub use running::{ATTEMPT, Runs};
pub use summary::{CauseCount, Tally};
pub use task::{Cancel, Task};
pub use text::{explanation_lines, plain, signature_line, type_lines, unknown_text};

/// Inference makes and drops small values all the time, and each routine starts afresh. Both fronts get it from here.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
