//! The rules. Each set's folder lists its own, and each rule's module has a `RULE`.

use crate::Rule;
use std::sync::LazyLock;

macro_rules! rules {
    ($($rule:ident,)*) => {
        $(pub mod $rule;)*

        pub const RULES: &[&crate::Rule] = &[$(&$rule::RULE,)*];
    };
}

mod border;
mod cran;
mod memory;
mod pointers;
mod protection;
mod sizes;
mod state;
mod types;
mod values;

/// In the order of the reference page.
pub static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let of_objects = [protection::RULES, types::RULES, sizes::RULES, values::RULES, state::RULES];
    [of_objects.concat(), [memory::RULES, pointers::RULES, border::RULES, cran::RULES].concat()].concat()
});
