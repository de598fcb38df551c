//! The list of rules. Each module has a `RULE`.

use crate::Rule;

macro_rules! rules {
    ($($folder:ident { $($rule:ident,)* })*) => {
        $(mod $folder { $(pub mod $rule;)* })*

        /// In the order of the reference page.
        pub const RULES: &[&Rule] = &[$($(&$folder::$rule::RULE,)*)*];
    };
}

rules! {
    types {}
    sizes {}
    state {}
    pointers {}
    border {
        routine_signature,
    }
}
