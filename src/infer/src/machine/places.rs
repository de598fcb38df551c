//! Where in the user's own code something happens.

use super::Machine;
use crate::domain::Site;

impl Machine {
    /// The innermost call in the user's code that leads to a site; for a generated wrapper, the function it wraps.
    pub fn user_site(&self, mut site: Site) -> Site {
        while self.code.program.is_from_library(site.function) && site.context > 0 {
            site = self.calls[site.context as usize - 1];
        }
        match self.code.program[site.function].wraps {
            Some(function) => Site { function, inst: None, ..site },
            None => site,
        }
    }
}
