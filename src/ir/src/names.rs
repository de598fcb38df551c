//! Functions by name.

use crate::{Function, Linkage, Ty};

impl Function {
    /// A function of which only the name and the result's type are known.
    pub fn declaration(name: String, returns: Ty) -> Function {
        Function {
            name,
            linkage: Linkage::External,
            params: Vec::new(),
            variadic: true,
            returns,
            source_type: None,
            no_return: false,
            place: None,
            body: None,
        }
    }
}
