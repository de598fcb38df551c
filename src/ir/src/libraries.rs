//! The functions that C++ libraries put into a program through their headers.

use crate::{FunctionId, Program};

impl Program {
    /// Whether it has a body only because a C++ library's header has, or is a helper that clang made up.
    pub fn is_cxx_library(&self, function: FunctionId) -> bool {
        let name = &self[function].name;
        (self.is_from_library(function) && name.starts_with("_Z")) || name == "__clang_call_terminate"
    }
}
