//! Byte offsets in a `SEXPREC` on 64-bit platforms.

pub const POINTER: i64 = 8;
pub const ATTRIBUTES: i64 = 8;
pub const LENGTH: i64 = 32;
pub const DATA: i64 = 48;
/// A closure's formals, a symbol's name and an external pointer's address lie here too.
pub const CAR: i64 = 32;
pub const CDR: i64 = 40;
pub const TAG: i64 = 48;
