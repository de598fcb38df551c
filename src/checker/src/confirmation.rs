//! What running a finding's example has shown.

use serde::{Deserialize, Serialize};
use std::fmt;

/// What watches a call for faults that don't kill R by themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    /// The routine gets copies of its vectors, each of which ends where unreadable memory starts.
    Fence,
    Gctorture,
    Valgrind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmation {
    pub confirmed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under: Option<Tool>,
    /// What happened, in words.
    pub outcome: String,
}

impl fmt::Display for Confirmation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let under = match self.under {
            Some(Tool::Fence) => " with fenced arguments",
            Some(Tool::Gctorture) => " under gctorture",
            Some(Tool::Valgrind) => " under valgrind",
            None => "",
        };
        write!(out, "{}confirmed{under}: {}", if self.confirmed { "" } else { "not " }, self.outcome)
    }
}
