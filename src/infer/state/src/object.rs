//! R objects and blocks of C memory.

use crate::{Cells, Value, Why};
use sextant_ir::{FunctionId, GlobalId, InstId};
use sextant_shape::{Name, Term};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

/// What an object is like in one state. C memory uses only `cells`.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Its type's number.
    pub kind: Value,
    /// `Nothing` for a cons cell whose chain has to be counted.
    pub length: Value,
    /// R's `NULL` stands for an attribute that is absent.
    pub attributes: Vec<(Name, Value)>,
    /// The value of each attribute that `attributes` leaves out: `NULL`, `Entry` or `Unknown`.
    pub other_attributes: Value,
    pub cells: Cells,
    /// Another R object may refer to it.
    pub referenced: bool,
    /// It was made from an S4 class definition.
    pub instance: bool,
}

impl Object {
    pub fn memory(contents: Value) -> Object {
        Object {
            kind: Value::Nothing,
            length: Value::Nothing,
            attributes: Vec::new(),
            other_attributes: Value::Nothing,
            cells: Cells::filled_with(contents),
            referenced: false,
            instance: false,
        }
    }

    pub fn stated_attribute(&self, name: Name) -> Option<&Value> {
        self.attributes.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }

    /// The attribute as it is stored, with its `Entry` leaves not yet followed.
    pub fn stored_attribute(&self, name: Name) -> &Value {
        self.stated_attribute(name).unwrap_or(&self.other_attributes)
    }

    pub fn put_attribute(&mut self, name: Name, value: Value) {
        match self.attributes.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => entry.1 = value,
            None => self.attributes.push((name, value)),
        }
    }

    /// The objects that it refers to.
    pub fn children(&self) -> Vec<ObjectId> {
        let mut found = Vec::new();
        for value in self.attributes.iter().map(|entry| &entry.1).chain(self.cells.values()) {
            match value {
                Value::Nothing => {}
                Value::One(leaf) => found.extend(leaf.object()),
                Value::Exact(cases) | Value::Loose(cases) => {
                    found.extend(cases.iter().filter_map(|case| case.1.object()))
                }
            }
        }
        found
    }
}

/// An instruction in a calling context. One instruction may make several objects, which `ordinal` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Its number in the `CallTree`; 0 for the routine itself.
    pub context: u32,
    pub function: FunctionId,
    pub inst: Option<InstId>,
    pub ordinal: u32,
}

impl Site {
    /// Where a run of a function begins.
    pub fn start_of(function: FunctionId) -> Site {
        Site { context: 0, function, inst: None, ordinal: 0 }
    }
}

/// What kind of thing a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Object,
    /// A `CHARSXP`.
    String,
    /// A string's bytes in another encoding.
    Translation,
    /// It may be C memory, an R object or the null pointer.
    Raw,
}

/// An object of which there is one, and that never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Nil,
    Symbol(Name),
    String(Name),
    /// One of R's own, by the name of its C variable: `R_GlobalEnv`, `R_NaString`.
    Special(Name),
    ClassDefinition(Name),
    /// A function of another package, by the `package::name` that `R_GetCCallable` was given.
    Callable(Name),
    /// Memory of R's own that code may write and never reads back, such as the protection stack.
    Sink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An R object that the code allocated.
    Made,
    /// A cons cell that the code allocated.
    Cons,
    Stack,
    /// With `may_fail`, its address may be the null pointer.
    Heap {
        may_fail: bool,
    },
    Global(GlobalId),
    /// Something that the code was given. The path starts at a parameter, or at a symbol if it comes from elsewhere.
    Foreign(Term, Role),
    Constant(Constant),
}

/// What holds for an object in every state.
#[derive(Clone, Debug)]
pub struct Identity {
    pub origin: Origin,
    pub site: Site,
    /// It stands for any number of objects at once, so a change to it may leave some as they were.
    pub many: bool,
    /// It stands for objects from earlier iterations of a loop, and so for different ones at different times.
    pub is_summary: bool,
    /// What it is like in a state that hasn't changed it; `None` if it exists only once allocated.
    pub initial: Option<Arc<Object>>,
    /// For a duplicate of something that may be of a type that R never copies: the original, which it then is.
    pub original: Option<ObjectId>,
    /// For a foreign object that no parameter leads to, where it came from.
    pub why: Option<Why>,
}

impl Identity {
    pub fn is_r_object(&self) -> bool {
        match self.origin {
            Origin::Made | Origin::Cons | Origin::Foreign(_, Role::Object | Role::String) => true,
            Origin::Constant(constant) => !matches!(constant, Constant::Sink | Constant::Callable(_)),
            _ => false,
        }
    }
}
