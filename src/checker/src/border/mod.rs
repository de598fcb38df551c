//! Findings at the R calls of a routine.

mod findings;
mod weigh;

pub use findings::most_local;
pub use weigh::weighed;
