//! What is known about one R value, as reports state it. A field that is absent claims nothing.

use crate::{Pointer, RCode, Type};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Shape {
    /// This alternative occurs only if the condition is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<RCode>,
    /// What `typeof()` gives.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Type>,
    /// It has the type of this object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_of: Option<RCode>,
    /// It has the type, length, attributes and elements that this object had on entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is: Option<RCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<RCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dim: Option<Vec<Option<RCode>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<Option<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<Vec<Option<String>>>,
    /// The strings of a short character vector, such as a factor's levels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strings: Option<Vec<Option<String>>>,
    /// Attributes or slots; a `NULL` alternative means absent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, Vec<Shape>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copies: Option<Copies>,
    /// Where the source of the other attributes varies: each copy that may have been made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub may_copy: Vec<Copies>,
    /// It has no attributes besides those that the other fields give.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
    /// It was made from an S4 class definition, so its attributes are slots.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub s4: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<Vec<Vec<Shape>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<Vec<Shape>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<Pointer>,
    /// Limits of the data-dependent numbers that this shape's own length and extents name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bounds: BTreeMap<RCode, Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<Unknown>,
}

/// It has the attributes of `from`, apart from `except` and those that the shape states itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Copies {
    pub from: RCode,
    pub except: Vec<String>,
    /// In `may_copy`: the copy is made only if this is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<RCode>,
}

/// Inclusive limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bounds {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<RCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<RCode>,
}

/// Why a type or a size is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unknown {
    pub cause: Cause,
    pub reason: String,
    /// The function in which it arose, which places it even without debug info.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// It depends on the values in the arguments.
    Data,
    /// R code makes it.
    RCode,
    /// It comes from state that outlives the call: a global, an environment or an external pointer.
    State,
    /// It passes through a function that has neither a body nor a model.
    UnknownCall,
    /// The analysis has no model of the construct.
    NotModelled,
    /// A limit on the analysis was reached.
    Limit,
}

impl Cause {
    /// Whether the gap is the analysis's own, rather than a fact about the code.
    pub fn is_gap(self) -> bool {
        matches!(self, Cause::UnknownCall | Cause::NotModelled | Cause::Limit)
    }
}

impl Shape {
    pub fn of_type(ty: Type) -> Shape {
        Shape { ty: Some(ty), ..Shape::default() }
    }

    /// Whether it says which type the value has.
    pub fn is_typed(&self) -> bool {
        self.ty.is_some() || self.type_of.is_some() || self.is.is_some()
    }

    /// Calls `visit` on this shape and on all those inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Shape)) {
        visit(self);
        let inner = self.attributes.values().chain(self.elements.iter().flatten()).chain(&self.each);
        inner.flatten().for_each(|shape| shape.walk(visit));
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Shape)) {
        visit(self);
        let inner = self.attributes.values_mut().chain(self.elements.iter_mut().flatten()).chain(&mut self.each);
        inner.flatten().for_each(|shape| shape.walk_mut(visit));
    }
}
