//! The compiled part of C++'s standard library.

use crate::facts::{Facts, inert, plain, stopping};
use crate::{Effects, Facets, Operation, Yields};
use sextant_ir::{Function, Global, Program};

/// Parts of the symbols of functions that run code of the program's.
const CALLING_BACK: [&str; 5] = ["thread", "future", "once", "rethrow", "terminate"];

/// Classes whose members run none of the program's code.
const PLAIN_CLASSES: &str = "basic_string string allocator locale ctype exception bad_alloc bad_cast logic_error \
    runtime_error invalid_argument domain_error length_error out_of_range range_error overflow_error underflow_error";
/// These hand their text on, and give back nothing but their own state.
const OUTPUT_CLASSES: &str =
    "ostream basic_ostream basic_ostringstream basic_stringbuf basic_ios ios_base __ostream_insert";
/// They link the nodes of containers.
const CONTAINER_HELPERS: [&str; 4] =
    ["std::_Rb_tree_", "std::__detail::_List_node_base", "std::__detail::_Prime", "std::_Hash_"];

fn is_member_of(classes: &str, function: &Function) -> bool {
    let class = function.source_name().strip_prefix("std::").and_then(|rest| rest.split("::").next());
    classes.split_whitespace().any(|known| Some(known) == class)
}

/// Whether it is a member that reads and writes no other object than its own and its result.
pub fn touches_only_its_object(function: &Function) -> bool {
    let is_exchange = ["std::basic_string::swap", "std::basic_string::copy"].contains(&function.source_name());
    !is_exchange && (is_member_of(PLAIN_CLASSES, function) || is_member_of(OUTPUT_CLASSES, function))
}

/// A stream may hand its text to a buffer of the program's, or to R.
pub(super) fn stream_output() -> Facts {
    let effects = Effects::THROWS | Effects::UNLISTED;
    plain(Operation::WriteStream, Yields::First).writing(&[0], Facets::NUMBERS).with(effects)
}

/// The standard library knows nothing of R objects, but may link and change the memory that it is given.
pub(super) fn facts(function: &Function) -> Option<Facts> {
    let name = function.name.as_str();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let facts = match () {
        _ if CALLING_BACK.iter().any(|word| name.contains(word)) => return None,
        _ if function.no_return => return Some(stopping(Operation::Other).with(Effects::THROWS)),
        _ if starts(&["_ZNSa", "_ZSt11_Hash_bytes", "_ZNKSt8__detail20_Prime_rehash_policy"]) => inert(),
        _ if name.ends_with("D1Ev") || name.ends_with("D2Ev") => inert(),
        _ if starts(&["_ZSt18_Rb_tree_increment", "_ZSt18_Rb_tree_decrement"]) => inert().yielding(Yields::Any),
        _ if starts(&["_ZNSols", "_ZNSo9_M_insert", "_ZNSo3put", "_ZNSo5flush", "_ZNSo5write", "_ZSt4endl"])
            || starts(&["_ZSt16__ostream_insert", "_ZStlsI", "_ZSt5flush"]) =>
        {
            stream_output()
        }
        _ => inert().writing_any(Facets::CONTENTS).deeply().yielding(Yields::Any).with(Effects::THROWS),
    };
    let is_helper = CONTAINER_HELPERS.iter().any(|start| function.source_name().starts_with(start));
    Some(if is_helper || is_member_of(PLAIN_CLASSES, function) { facts } else { facts.with(Effects::UNLISTED) })
}

/// Whether a global is a table that the compiler makes, or what a library keeps for itself.
pub fn is_bookkeeping(program: &Program, global: &Global) -> bool {
    let is_librarys = global.name.starts_with("_Z") && global.place.is_some_and(|place| program.is_library(place.file));
    let tables = ["_ZGV", "_ZTI", "_ZTVSt", "_ZTVNSt", "_ZTVN10__cxxabi", "_ZTT", "__dso_handle"];
    is_librarys || tables.iter().any(|start| global.name.starts_with(start))
}

/// Whether it destroys the exception that a handler has caught.
pub fn ends_catch(function: &Function) -> bool {
    function.name == "__cxa_end_catch"
}

/// Whether one global says if another, a function's static variable, has been initialised.
pub fn is_guard_of(guard: &Global, variable: &Global) -> bool {
    guard.name.strip_prefix("_ZGV").is_some_and(|name| variable.name.strip_prefix("_Z") == Some(name))
}

/// A C++ function's part in the making of an error's message.
#[derive(Clone, Copy, PartialEq)]
pub enum Wording {
    /// Its first argument is the message.
    Raises,
    /// It gives the bytes of its first argument.
    Bytes,
    /// It makes its first argument from the text that is its second.
    Constructs,
    /// Likewise, from a format.
    Formats,
    /// Likewise, from the second and the third.
    Concatenates,
    Appends,
    /// It inserts its third argument at a position.
    Inserts,
}

pub fn wording(function: &Function) -> Option<Wording> {
    Some(match function.source_name() {
        "Rcpp::stop" | "cpp11::stop" => Wording::Raises,
        "std::basic_string::c_str" => Wording::Bytes,
        "std::basic_string::basic_string" => Wording::Constructs,
        "tinyformat::format" => Wording::Formats,
        "std::operator+" => Wording::Concatenates,
        "std::basic_string::append" => Wording::Appends,
        "std::basic_string::insert" => Wording::Inserts,
        _ => return None,
    })
}
