//! Names that are safe and distinct, for variables and for ids.

use std::collections::HashSet;

/// Hands out names that differ, by numbering the repeats.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn fresh(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        std::iter::once(wanted.to_owned()).chain(numbered).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// Text with `_` for all but ASCII letters, digits and dots.
pub fn slug(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii_alphanumeric() && character != '.', "_")
}
