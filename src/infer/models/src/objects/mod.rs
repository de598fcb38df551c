//! What R's objects are and how they behave. The models are written in these terms.

mod attribute_copies;
mod attribute_lists;
mod attributes;
mod chains;
mod coerce;
mod create;
mod duplicate;
mod hidden;
mod null_slots;
mod setters;
mod vectors;

pub(crate) use attribute_copies::*;
pub use attribute_lists::*;
pub use attributes::*;
pub use chains::*;
pub(crate) use coerce::*;
pub use create::*;
pub(crate) use duplicate::*;
pub use hidden::*;
pub(crate) use null_slots::*;
pub(crate) use setters::*;
pub use vectors::*;
