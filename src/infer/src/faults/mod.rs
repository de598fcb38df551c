//! What may go wrong in a routine: the machine leaves a trace, which is judged once its run is over.

mod observation;
mod trace;

pub use observation::*;
pub(crate) use trace::Trace;
