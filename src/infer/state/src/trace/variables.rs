//! What happens to the source's variables and to each object, for those who read the code beside the report.

use crate::{Site, State, Value};
use sextant_shape::Name;

/// What a variable was given, the last time that an assignment was evaluated.
#[derive(Clone)]
pub struct Assignment {
    pub site: Site,
    pub value: Value,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    CopiedAttributes,
    Length,
    Type,
    Attribute(Name),
    Slot(Name),
}

#[derive(Clone, Default)]
pub struct Variables {
    assignments: Vec<Assignment>,
    /// By the site that made the object.
    edits: Vec<(Site, Site, Edit)>,
    receivers: Vec<Option<String>>,
}

impl Variables {
    pub fn assign(&mut self, assignment: Assignment) {
        self.assignments.retain(|earlier| earlier.site != assignment.site);
        self.assignments.push(assignment);
    }

    pub fn assignments(&self) -> &[Assignment] {
        &self.assignments
    }

    pub fn edit(&mut self, made: Site, at: Site, edit: Edit) {
        self.edits.extend((!self.edits.contains(&(made, at, edit))).then_some((made, at, edit)));
    }

    pub fn edits_of(&self, made: Site) -> impl Iterator<Item = (Site, Edit)> {
        self.edits.iter().filter(move |entry| entry.0 == made).map(|entry| (entry.1, entry.2))
    }

    /// The name of the first variable that receives a parameter of a `.External` routine.
    pub fn receiver(&mut self, position: u32) -> &mut Option<String> {
        self.receivers.resize(self.receivers.len().max(position as usize + 1), None);
        &mut self.receivers[position as usize]
    }

    /// Those names, up to the last parameter that is read.
    pub fn receivers(&self) -> &[Option<String>] {
        &self.receivers
    }
}
