//! The functions of C++ libraries, which are told by the patterns in their symbols.

mod standard;
mod strings;
mod wrappers;

pub use standard::{Wording, ends_catch, is_bookkeeping, is_guard_of, touches_only_its_object, wording};
pub use wrappers::*;

use crate::facts::{Facts, allocating, plain, pure};
use crate::{Effects, Facets, Operation, StringMember, Yields};
use sextant_ir::{Function, Linkage, Mangled, Ty};

/// `std::string` in libstdc++, after the `_ZN` and any `K`.
const STRING: &str = "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";

/// A function that is understood by its name, though a header may give it a body.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Known<'a> {
    /// A member of `std::string`, with the rest of its symbol.
    String(&'a str),
    VectorStart,
    VectorAllocation(Option<u8>),
    VectorGrowth(Ty),
    /// cpp11 puts an object on its list of those to preserve, or takes one off.
    Preserve,
    Release,
    /// tinyformat writes to a stream or to a new string.
    Format,
}

fn known(symbol: &str) -> Option<Known<'_>> {
    Some(match Mangled(symbol).scoped() {
        _ if !symbol.starts_with("_ZN") => return None,
        name if name.starts_with(STRING) => Known::String(&name[STRING.len()..]),
        name if name.starts_with("St12_Vector_baseI") && name.ends_with("17_Vector_impl_dataC2Ev") => {
            Known::VectorStart
        }
        name if name.starts_with("St12_Vector_baseI") && name.ends_with("11_M_allocateEm") => {
            Known::VectorAllocation(element_bytes(&name["St12_Vector_baseI".len()..]))
        }
        name if name.starts_with("St6vectorI") => Known::VectorGrowth(grown_element(name)?),
        name if name.starts_with("5cpp11") && name.ends_with("6insertEP7SEXPREC") => Known::Preserve,
        name if name.starts_with("5cpp11") && name.ends_with("7releaseEP7SEXPREC") => Known::Release,
        name if name.starts_with("10tinyformat6format") => Known::Format,
        _ => return None,
    })
}

/// Whether calls of a function have to be kept, and not inlined.
pub fn is_known_by_name(symbol: &str) -> bool {
    known(symbol).is_some()
}

/// Of the type whose code comes first.
fn element_bytes(codes: &str) -> Option<u8> {
    match codes.get(..1)? {
        "a" | "c" | "h" => Some(1),
        "s" | "t" => Some(2),
        "i" | "j" | "f" => Some(4),
        "l" | "m" | "x" | "y" | "d" | "P" => Some(8),
        _ => None,
    }
}

/// The type of number that a member of `std::vector` makes room for and copies in.
fn grown_element(name: &str) -> Option<Ty> {
    let code = name.strip_prefix("St6vectorI")?.get(..1)?;
    let member = name.strip_prefix(&format!("St6vectorI{code}SaI{code}EE17_M_realloc_"))?;
    let argument = member.strip_prefix("insertIJ").or(member.strip_prefix("appendIJ"))?;
    argument.trim_start_matches(['R', 'K']).strip_prefix(code)?.starts_with("EE").then_some(())?;
    match code {
        "i" | "j" => Some(Ty::Int(32)),
        "l" | "m" | "x" | "y" => Some(Ty::Int(64)),
        "d" => Some(Ty::Float(8)),
        _ => None,
    }
}

pub(crate) fn facts(function: &Function) -> Option<Facts> {
    let has_result = function.params.first().is_some_and(|param| param.is_result);
    let changing = |operation, facets| plain(operation, Yields::Nothing).writing(&[0], facets).unlinked();
    let by_name = known(&function.name).and_then(|known| match known {
        Known::String(member) => strings::member(member, function),
        Known::VectorStart => Some(changing(Operation::StartVector, Facets::POINTERS)),
        Known::VectorAllocation(bytes) => {
            Some(plain(Operation::AllocateVectorStorage(bytes), Yields::Empty).with(Effects::THROWS))
        }
        Known::VectorGrowth(ty) => {
            Some(changing(Operation::GrowVector(ty), Facets::CONTENTS).deeply().with(Effects::THROWS))
        }
        Known::Preserve => {
            Some(allocating(Operation::Preserve(function.params.len().saturating_sub(1)), Yields::Nothing))
        }
        Known::Release => Some(pure(Operation::Release)),
        Known::Format if has_result => Some(strings::setter(StringMember::Overwrite)),
        Known::Format => Some(standard::stream_output()),
    });
    let is_in_library = function.body.is_none() || function.linkage == Linkage::InlineCopy;
    by_name.or_else(|| (is_in_library && Mangled(&function.name).is_standard()).then(|| standard::facts(function))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_member_is_known_by_the_rest_of_its_symbol() {
        assert_eq!(known(&format!("_ZNK{STRING}5c_strEv")), Some(Known::String("5c_strEv")));
        assert_eq!(known("_Z5c_strv"), None);
    }
}
