//! The code that a run leaves out because no result depends on it.
//!
//! The run defers it, with the state in which it would start. It is followed last and on budgets of its own, so it has
//! no bearing on types or contracts.

mod errors;
mod numerical;

use crate::Machine;
use sextant_state::{Event, Purpose, Trace};
use std::ops::Range;

/// A finished timeline.
pub struct Events {
    pub main: Vec<Event>,
    /// The same with the paths that lead only to an error, if it has any, and where those lie in it.
    pub with_errors: Option<(Vec<Event>, Vec<Range<usize>>)>,
}

impl Machine<'_> {
    pub fn follow_side_paths(&mut self, events: Vec<Event>) -> Events {
        let main = numerical::with_numerical_code(self, events);
        let site = self.cx.site;
        let with_errors = errors::with_error_paths(self, &main);
        self.cx.site = site;
        Events { main, with_errors }
    }

    fn side_path(&mut self, run: impl FnOnce(&mut Self)) -> Vec<Event> {
        self.cx.trace = Trace::new(Purpose::SidePaths);
        run(self);
        self.cx.finish_trace().timeline.take()
    }
}
