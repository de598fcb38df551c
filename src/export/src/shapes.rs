//! Questions that several outputs ask of a report's shapes and parameters.

use sextant_shape::{Copies, Handling, Shape, Type, Usage, quoted};
use std::collections::BTreeSet;

pub fn is_null(shape: &Shape) -> bool {
    shape.ty == Some(Type::Null)
}

/// Whether its type has a length worth giving, if the type is known.
pub fn is_sized(shape: &Shape) -> Option<bool> {
    shape.ty.map(Type::is_sized)
}

/// `None` if the name is unknown or empty.
pub fn element_name(shape: &Shape, position: usize) -> Option<&str> {
    shape.names.as_ref()?.get(position)?.as_deref().filter(|name| !name.is_empty())
}

/// Such as `"a", ?, "c"`.
pub fn listed_strings(texts: &[Option<String>]) -> String {
    texts.iter().map(|text| text.as_deref().map_or("?".into(), quoted)).collect::<Vec<_>>().join(", ")
}

/// The objects whose attributes it has or may have.
pub fn copy_sources(shape: &Shape) -> impl Iterator<Item = &Copies> {
    shape.copies.iter().chain(&shape.may_copy)
}

/// The names of the attributes that a shape speaks of.
pub fn stated_attributes(shape: &Shape) -> BTreeSet<&str> {
    let own = [("names", shape.names.is_some()), ("class", shape.class.is_some()), ("dim", shape.dim.is_some())];
    own.into_iter().filter(|it| it.1).map(|it| it.0).chain(shape.attributes.keys().map(String::as_str)).collect()
}

/// Whether an attribute that isn't stated is known to be absent.
pub fn lacks_attribute(shape: &Shape, name: &str) -> bool {
    shape.closed
        && !stated_attributes(shape).contains(name)
        && copy_sources(shape).all(|it| it.except.iter().any(|it| it == name))
}

pub fn takes_any_type(usage: &Usage<impl Default>) -> bool {
    usage.types.is_empty() || usage.coerced || usage.handling == Some(Handling::Tests)
}
