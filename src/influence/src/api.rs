//! What callers give to the analysis and get from it.

use serde::{Deserialize, Serialize};
use sextant_ir::{FunctionId, Place};
use sextant_shape::TypeCodes;

pub struct Premises {
    /// No file is missing, so nothing out of view writes to the globals.
    pub whole: bool,
    pub types: TypeCodes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntryPoint {
    pub function: FunctionId,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    /// It runs once, so the globals hold their first values.
    Main,
    /// Each parameter is an input, and earlier calls may have changed the globals.
    Routine,
    /// A routine whose parameter at this position is the pairlist of its arguments.
    External(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Influence {
    pub inputs: Vec<Input>,
    pub decisions: Vec<Decision>,
    /// The analysis gave up, so every decision also has an unknown input that says so.
    pub is_cut_short: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The variable; for an unknown, the function or the global that delivers it.
    pub name: String,
    /// `parameter`, `argv`, `unknown`, or the function that reads it, such as `scanf`.
    pub source: String,
    /// Where the variable is declared, or else where the value first arrives.
    pub place: Option<Place>,
    /// Why it is unknown.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DecisionKind {
    Loop,
    Branch,
    Call,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub kind: DecisionKind,
    pub function: FunctionId,
    pub place: Option<Place>,
    /// Rising indices into `Influence::inputs`.
    pub inputs: Vec<usize>,
    pub trips: Option<Trips>,
    /// The known functions that an indirect call may reach.
    pub targets: Vec<FunctionId>,
}

/// How many rounds a loop makes each time that it is entered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trips {
    /// An R expression.
    pub count: String,
    /// Otherwise the loop has a further way out, and the count is an upper bound.
    pub exact: bool,
    pub over: Vocabulary,
    /// An R condition that the count needs, such as that nothing wraps around.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provided: Option<String>,
}

/// What the names in a trip count stand for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Vocabulary {
    /// The entry's inputs, as they arrive.
    Inputs,
    /// The C variables of the function that holds the loop.
    Variables,
}
