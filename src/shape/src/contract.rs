//! What a routine needs and does, besides what it returns.

use crate::{RCode, Type};
use serde::{Deserialize, Serialize};

/// How a routine uses a parameter, or a part of one. All of it is advice: a path that never runs uses nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Usage<Name: Default = String> {
    /// A parameter's name; for a part, R code such as `x[["qr"]]` or `attr(x, "Dim")`, with `[[i]]` for any element.
    pub name: Name,
    /// The types that the code is written for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<Type>,
    /// The code converts it itself, so other types work too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub coerced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handling: Option<Handling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
    /// The strings that it is compared with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub strings: Vec<String>,
    /// The elements, names, attributes and slots that are read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Usage<RCode>>,
    /// For a `.C` routine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// How many elements are read or written, where the code gets that far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extent: Option<RCode>,
}

impl<Name: Default> Usage<Name> {
    pub fn named<Other: Default>(self, name: Other) -> Usage<Other> {
        let Usage { types, coerced, handling, form, strings, parts, direction, extent, .. } = self;
        Usage { name, types, coerced, handling, form, strings, parts, direction, extent }
    }
}

/// What happens to another type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Handling {
    /// The code's own test raises an error.
    Checks,
    Coerces,
    /// It is read as if it had the right type.
    Assumes,
    /// The code tests the type, and has a path for the others.
    Tests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Scalar,
    Vector,
    Matrix,
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Output,
    Both,
    Unused,
}

/// Sizes that all follow from one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LengthGroup {
    /// Such as `length(x)` or `.n1`.
    pub base: RCode,
    pub members: Vec<RelatedLength>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelatedLength {
    /// R code over the parameters and `.result`, such as `length(y)` or `NROW(.result[["sigma"]])`.
    pub size: RCode,
    /// What it equals in every call that returns: the base itself, or an expression in it.
    pub equals: RCode,
}

/// Where an external pointer's memory comes from, and how it is released.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Pointer {
    /// The function that made the memory, or `global`, `stack`, `R object` or `null`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocator: Option<String>,
    /// The function that the finalizer hands the address to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deallocator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finalizer: Option<String>,
    /// The address's type in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub c_type: Option<String>,
    /// In the notation of shapes; a symbol or a string with its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected: Option<String>,
    /// Where the memory is allocated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// One thing that a routine does with an external pointer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HandleUse {
    pub action: HandleAction,
    /// For `Uses` and `Releases`: the argument, or the part of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<RCode>,
    /// For `Uses` and `Releases`, only the C type, the tag that is tested for and the deallocator can be known.
    pub pointer: Pointer,
    /// Where it happens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HandleAction {
    Makes,
    Uses,
    Releases,
}
