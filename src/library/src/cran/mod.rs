//! What CRAN's checks make of the names that compiled code uses.

mod entry_points;
mod forbidden;

pub use entry_points::*;
pub use forbidden::{Forbidden, forbidden, is_copied_instead};
