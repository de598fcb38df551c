//! The functions that libraries put into a program through their headers.

use crate::{FunctionId, Mangled, Program};

impl Program {
    /// Whether a library's header defines the function. Without debug info, only a C++ name can tell.
    pub fn is_from_library(&self, function: FunctionId) -> bool {
        let function = &self[function];
        let by_name = || function.body.is_some() && Mangled(&function.name).is_of_library();
        function.place.map_or_else(by_name, |place| self.is_library(place.file))
    }

    /// Whether it has a body only because a C++ library's header has, or is a helper that clang made up.
    pub fn is_cxx_library(&self, function: FunctionId) -> bool {
        (self.is_from_library(function) && self[function].is_mangled())
            || self[function].name == "__clang_call_terminate"
    }
}
