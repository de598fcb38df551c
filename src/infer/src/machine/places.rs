//! Where in the user's own code something happens.

use super::Machine;
use crate::domain::Site;
use sextant_ir::{FunctionId, Mangled};

impl Machine {
    /// Whether a function is a library's, and not the package's own.
    pub fn is_of_library(&self, function: FunctionId) -> bool {
        let program = &self.code.program;
        match program[function].place {
            Some(place) => program.is_library(place.file),
            None => Mangled(&program[function].name).is_of_library(),
        }
    }

    /// The innermost call in the user's code that leads to a site; for a generated wrapper, the function it wraps.
    pub fn user_site(&self, mut site: Site) -> Site {
        while self.is_of_library(site.function) && site.context > 0 {
            site = self.calls[site.context as usize - 1];
        }
        match self.code.program[site.function].wraps {
            Some(function) => Site { function, inst: None, ..site },
            None => site,
        }
    }
}
