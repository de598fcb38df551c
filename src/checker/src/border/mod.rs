//! What the R calls of a routine make of its findings.

mod findings;
mod fold;
mod rank;
mod weigh;

pub use findings::most_local;
pub use fold::{folded, set_of};
pub use rank::{occasion, rank, trigger};
pub use weigh::weighed;
