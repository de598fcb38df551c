//! The parts of Rcpp and cpp11 that are told by name, though their bodies are read.

use crate::Operation;
use sextant_ir::{FunctionId, Program};
use sextant_shape::Type;

/// The exception that cpp11 makes of an R error.
pub const CPP11_ERROR: &str = "_ZTIN5cpp1116unwind_exceptionE";

/// The handlers of `END_RCPP` and `END_CPP11`, which hand every exception on to R as an error: the type that they
/// test first, and what only their tail calls.
pub const FINAL_HANDLERS: [(&str, Operation); 2] =
    [("_ZTIN4Rcpp8internal20InterruptedExceptionE", Operation::Interrupt), (CPP11_ERROR, Operation::ContinueUnwind)];

/// How the symbols start and end of Rcpp's functions that skip work where a pointer already has some value. Without that
/// test they do the same, and no longer seem to keep an old object or to expect `NULL`.
const NEEDLESS_TESTS: [(&str, &str); 3] = [
    ("_ZN4Rcpp15PreserveStorageI", "5set__EP7SEXPREC"),
    ("_ZN4Rcpp12Rcpp_protectE", "P7SEXPREC"),
    ("_ZN4Rcpp6ShieldI", "D2Ev"),
];

/// How each class's name starts, and the types of its object. A vector of cpp11's starts out with `NULL`.
const CLASSES: &[(&str, &[Type])] = &[
    ("Rcpp::DataFrame_Impl<", &[Type::List]),
    ("Rcpp::ListOf<", &[Type::List]),
    ("Rcpp::Function_Impl<", Type::FUNCTIONS),
    ("Rcpp::XPtr<", &[Type::ExternalPtr]),
    ("r_vector<double>", &[Type::Double, Type::Null]),
    ("r_vector<int>", &[Type::Integer, Type::Null]),
    ("r_vector<cpp11::r_bool>", &[Type::Logical, Type::Null]),
    ("r_vector<cpp11::r_string>", &[Type::Character, Type::Null]),
    ("r_vector<unsigned char>", &[Type::Raw, Type::Null]),
    ("r_vector<SEXPREC *>", &[Type::List, Type::Null]),
    ("data_frame", &[Type::List, Type::Null]),
];

/// What a class promises of the R object that is its first field.
pub enum Held {
    /// It has the type of this number.
    Vector(i64),
    OneOf(&'static [Type]),
}

pub fn held_by(class: &str) -> Option<Held> {
    let name = class.strip_prefix("struct ").unwrap_or(class);
    if let Some(arguments) = name.strip_prefix("Rcpp::Vector<").or(name.strip_prefix("Rcpp::Matrix<")) {
        return Some(Held::Vector(arguments.split([',', '>']).next()?.parse().ok()?));
    }
    let name = match name.strip_prefix("cpp11::") {
        Some(own) => own.strip_prefix("writable::").unwrap_or(own),
        None => name.starts_with("Rcpp::").then_some(name)?,
    };
    CLASSES.iter().find(|known| name.starts_with(known.0)).map(|known| Held::OneOf(known.1))
}

/// Whether a type mentions one of Rcpp's or cpp11's classes.
pub fn is_wrapper_type(ty: &str) -> bool {
    ty.contains("Rcpp::") || ty.contains("cpp11::")
}

/// Likewise, a symbol.
pub fn is_of_wrappers(symbol: &str) -> bool {
    symbol.contains("4Rcpp") || symbol.contains("5cpp11")
}

pub fn starts_with_needless_test(symbol: &str) -> bool {
    NEEDLESS_TESTS.iter().any(|(start, end)| symbol.starts_with(start) && symbol.ends_with(end))
}

/// Whether it converts a C++ value into a new R object that nothing protects.
pub fn makes_bare_object(symbol: &str) -> bool {
    ["_ZN4Rcpp4wrap", "_ZN5cpp117as_sexp"].iter().any(|start| symbol.starts_with(start))
}

pub fn is_sugar(symbol: &str) -> bool {
    symbol.starts_with("_ZN4Rcpp5sugar")
}

/// Whether it is `cpp11::unwind_protect`.
pub fn is_protector(symbol: &str) -> bool {
    symbol.starts_with("_ZN5cpp1114unwind_protect")
}

/// For a static variable of that function: the value with which the function just calls its code.
pub fn protectors_static(symbol: &str) -> Option<u64> {
    let is_guard = symbol.starts_with("_ZGVZN5cpp1114unwind_protect");
    let is_flag = symbol.starts_with("_ZZN5cpp1114unwind_protect") && symbol.ends_with("21should_unwind_protect");
    (is_guard || is_flag).then_some(is_guard.into())
}

/// Whether it is one of the functions through which Rcpp's headers reach Rcpp's own library.
pub fn is_routine_of_rcpp(program: &Program, function: FunctionId) -> bool {
    let place = program[function].place.filter(|place| program.is_library(place.file));
    place.is_some_and(|place| program[place.file].ends_with("Rcpp/routines.h"))
}
