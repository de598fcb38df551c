//! What to say of the types that a function of R's API takes.

use super::naming::listed;

use sextant_shape::Type;

/// As many as have a length. More aren't worth listing.
pub(super) const FEW_TYPES: usize = Type::VECTORS.len() + 1;

/// What to call them.
pub(super) fn described(wanted: &[Type]) -> String {
    match wanted {
        [Type::Integer, Type::Logical] => listed(wanted),
        _ if is_lax(wanted) && wanted.contains(&Type::Pairlist) => "a pairlist or a call".into(),
        _ if is_lax(wanted) => "a vector".into(),
        _ => listed(&wanted[..1]),
    }
}

/// Nearly anything has a length and a `CAR`, so it is no news that an unchecked argument may have none.
pub(super) fn is_lax(wanted: &[Type]) -> bool {
    wanted.len() >= FEW_TYPES
}
