//! How inputs pass through the compiled parts of the C++ runtime and of Rcpp.

use crate::library::Model;
use sextant_ir::{Function, FunctionId, Program};

/// Classes of `std` whose members touch only their own object, and run none of the program's code.
const PLAIN_CLASSES: &str = "basic_string string allocator locale ctype exception bad_alloc bad_cast logic_error \
    runtime_error invalid_argument domain_error length_error out_of_range range_error overflow_error underflow_error";
/// These hand their text on, and give back nothing but their own state.
const OUTPUT_CLASSES: &str =
    "ostream basic_ostream basic_ostringstream basic_stringbuf basic_ios ios_base __ostream_insert";
const CONTAINER_HELPERS: [&str; 4] =
    ["std::_Rb_tree_", "std::__detail::_List_node_base", "std::__detail::_Prime", "std::_Hash_"];
const RUNTIME: &str = "__cxa_throw __cxa_rethrow __cxa_free_exception __cxa_end_catch __cxa_guard_acquire \
    __cxa_guard_release __cxa_guard_abort __cxa_atexit __clang_call_terminate __gxx_personality_v0";

fn among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

fn class_of(name: &str) -> &str {
    name.strip_prefix("std::").and_then(|rest| rest.split("::").next()).unwrap_or_default()
}

/// Whether a function, by its source name, is one that at most throws.
pub fn is_plain_cxx(name: &str) -> bool {
    among(PLAIN_CLASSES, class_of(name))
        || among(RUNTIME, name)
        || CONTAINER_HELPERS.iter().chain(&["std::__throw_", "std::terminate"]).any(|start| name.starts_with(start))
        || ["operator new", "operator delete", "__cxa_allocate_", "__cxa_begin_"].iter().any(|it| name.starts_with(it))
}

/// The name of a function of Rcpp's own library, which its header reaches through a pointer.
pub fn rcpp_routine(program: &Program, function: FunctionId) -> Option<&str> {
    let place = program[function].place.filter(|place| program.is_library(place.file))?;
    program[place.file].ends_with("Rcpp/routines.h").then(|| program[function].source_name().rsplit("::").next())?
}

pub fn model(program: &Program, id: FunctionId) -> Option<Model> {
    let function = &program[id];
    match rcpp_routine(program, id) {
        Some("dataptr" | "get_string_ptr" | "get_vector_ptr" | "char_nocheck") => Some(Model::Same),
        Some("get_string_elt" | "char_get_string_elt" | "get_vector_elt") => Some(Model::Element(8)),
        Some("set_string_elt" | "char_set_string_elt" | "set_vector_elt") => Some(Model::SetsElement(8)),
        Some("get_cache" | "get_string_buffer") => Some(Model::Allocates),
        // The others keep objects alive, or serve exceptions.
        Some(_) => Some(Model::Inert),
        None if function.body.is_none() || program.is_cxx_library(id) => of_library(function),
        None => None,
    }
}

fn of_library(function: &Function) -> Option<Model> {
    let name = function.source_name();
    Some(match name {
        "__cxa_allocate_exception" => Model::Allocates,
        // What is thrown isn't followed to its handler.
        "__cxa_begin_catch" => Model::Unknown("gives an exception"),
        _ if among(RUNTIME, name) || name.starts_with("operator delete") => Model::Inert,
        _ if function.no_return && function.is_mangled() => Model::Inert,
        "std::basic_string::swap" | "std::basic_string::copy" => Model::WritesAll,
        _ if CONTAINER_HELPERS.iter().any(|start| name.starts_with(start)) => Model::WritesAll,
        _ if !among(PLAIN_CLASSES, class_of(name)) && !among(OUTPUT_CLASSES, class_of(name)) => return None,
        _ if function.body.is_some() && function.linkage != sextant_ir::Linkage::InlineCopy => return None,
        _ if name.contains("::~") => Model::Inert,
        _ => {
            let has_result = function.params.first().is_some_and(|param| param.is_result);
            Model::Member { writes: has_result || !function.name.starts_with("_ZNK") }
        }
    })
}

/// Whether a global is a table that the compiler makes, or what a library keeps for itself.
pub fn is_bookkeeping(program: &Program, global: &sextant_ir::Global) -> bool {
    let is_librarys = global.name.starts_with("_Z") && global.place.is_some_and(|place| program.is_library(place.file));
    is_librarys
        || ["_ZGV", "_ZTI", "_ZTVSt", "_ZTVNSt", "_ZTVN10__cxxabi", "_ZTT", "__dso_handle"]
            .iter()
            .any(|it| global.name.starts_with(it))
}
