//! What a C++ symbol tells about its function, without the cost of demangling it.

use crate::Ty;

/// `std::string` in libstdc++, after the `_ZN` and any `K`.
const STRING: &str = "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE";
const STANDARD: [&str; 8] = ["St", "Sa", "Ss", "So", "Si", "Sd", "9__gnu_cxx", "10__cxxabiv1"];
const LIBRARIES: [&str; 5] = ["4Rcpp", "5cpp11", "4arma", "5Eigen", "10tinyformat"];

/// A symbol as the Itanium ABI spells it.
#[derive(Clone, Copy)]
pub struct Mangled<'a>(pub &'a str);

/// A library function that is understood by its name, so that calls of it have to be kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known<'a> {
    /// A member of `std::string`, with the rest of its symbol.
    String {
        member: &'a str,
        is_const: bool,
    },
    /// A `std::vector` starts out empty.
    VectorStart,
    VectorAllocation,
    /// A `std::vector` has no room for one more number of this type.
    VectorGrowth(Ty),
    /// cpp11 puts an object on its list of those to preserve, or takes one off.
    Preserve,
    /// tinyformat writes to a stream or to a new string.
    Format,
}

impl<'a> Mangled<'a> {
    /// The symbol from its outermost namespace on.
    fn scoped(self) -> &'a str {
        self.0.strip_prefix("_Z").unwrap_or_default().trim_start_matches(['Z', 'N', 'V', 'K', 'R', 'O'])
    }

    pub fn is_standard(self) -> bool {
        STANDARD.iter().any(|namespace| self.scoped().starts_with(namespace))
    }

    /// Whether it is in the standard library, Rcpp, cpp11, Armadillo or Eigen.
    pub fn is_of_library(self) -> bool {
        self.is_standard() || LIBRARIES.iter().any(|namespace| self.scoped().starts_with(namespace))
    }

    pub fn known(self) -> Option<Known<'a>> {
        let is_nested = self.0.starts_with("_ZN");
        let ends = |endings: &[&str]| endings.iter().any(|ending| self.0.ends_with(ending));
        match self.scoped() {
            _ if !is_nested => None,
            name if name.starts_with(STRING) => {
                Some(Known::String { member: &name[STRING.len()..], is_const: self.0.starts_with("_ZNK") })
            }
            name if name.starts_with("St12_Vector_baseI") && ends(&["17_Vector_impl_dataC2Ev"]) => {
                Some(Known::VectorStart)
            }
            name if name.starts_with("St12_Vector_baseI") && ends(&["11_M_allocateEm"]) => {
                Some(Known::VectorAllocation)
            }
            name if name.starts_with("St6vectorI") => grown_element(name).map(Known::VectorGrowth),
            name if name.starts_with("5cpp11") && ends(&["6insertEP7SEXPREC", "7releaseEP7SEXPREC"]) => {
                Some(Known::Preserve)
            }

            name if name.starts_with("10tinyformat6format") => Some(Known::Format),
            _ => None,
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_told_from_users_code() {
        let of_library = |symbol| Mangled(symbol).is_of_library();
        assert!(of_library("_ZNK4Rcpp6VectorILi14ENS_15PreserveStorageEE4sizeEv") && of_library("_ZSt4fillIPddEvT_"));
        assert!(!of_library("_Z5totalN4Rcpp6VectorILi14ENS_15PreserveStorageEEE") && !of_library("Stretch"));
    }

    #[test]
    fn a_string_member_is_known_with_its_constness() {
        let symbol = format!("_ZNK{STRING}5c_strEv");
        assert_eq!(Mangled(&symbol).known(), Some(Known::String { member: "5c_strEv", is_const: true }));
    }
}
