//! What a C++ symbol tells about its function, without the cost of demangling it.

const STANDARD: [&str; 8] = ["St", "Sa", "Ss", "So", "Si", "Sd", "9__gnu_cxx", "10__cxxabiv1"];
const LIBRARIES: [&str; 5] = ["4Rcpp", "5cpp11", "4arma", "5Eigen", "10tinyformat"];

/// A symbol as the Itanium ABI spells it.
#[derive(Clone, Copy)]
pub struct Mangled<'a>(pub &'a str);

impl<'a> Mangled<'a> {
    /// The symbol from its outermost namespace on.
    pub fn scoped(self) -> &'a str {
        self.0.strip_prefix("_Z").unwrap_or_default().trim_start_matches(['Z', 'N', 'V', 'K', 'R', 'O'])
    }

    pub fn is_standard(self) -> bool {
        STANDARD.iter().any(|namespace| self.scoped().starts_with(namespace))
    }

    /// Whether it is in the standard library, Rcpp, cpp11, Armadillo or Eigen.
    pub fn is_of_library(self) -> bool {
        self.is_standard() || LIBRARIES.iter().any(|namespace| self.scoped().starts_with(namespace))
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
}
