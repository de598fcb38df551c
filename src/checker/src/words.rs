//! Wording that messages share, here and in the crates that print.

/// Such as `1 routine` or `2 routines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
