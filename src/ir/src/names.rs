//! Functions by name.

use crate::{Function, Mangled, Ty};
use cpp_demangle::{DemangleNodeType, DemangleOptions, DemangleWrite, ParseOptions, Symbol};
use itertools::Itertools;
use std::fmt;
use std::sync::OnceLock;

/// Expression templates nest deeper than the demangler allows by default.
const DEEPEST_NAME: u32 = 256;

/// A function's source name, once something has asked for it.
#[derive(Clone, Debug, Default)]
pub struct Demangled(OnceLock<String>);

impl Function {
    /// Whether C++ has changed its name, so that R can't look it up.
    pub fn is_mangled(&self) -> bool {
        // Most such functions are the libraries', and demangling is slow.
        Mangled(&self.name).is_of_library() || self.source_name() != self.name
    }

    pub fn is_const_member(&self) -> bool {
        self.name.starts_with("_ZNK")
    }

    /// See [`source_name`].
    pub fn source_name(&self) -> &str {
        if self.name.starts_with("_Z") { self.demangled.0.get_or_init(|| source_name(&self.name)) } else { &self.name }
    }

    /// A function of which only the name and the result's type are known.
    pub fn declaration(name: String, returns: Ty) -> Function {
        Function { name, returns, variadic: true, ..Function::default() }
    }
}

/// A symbol's name with its scope, such as `Rcpp::Vector::size`: without template arguments, parameters or ABI tags.
pub fn source_name(symbol: &str) -> String {
    let demangle = || {
        let parsed = Symbol::new_with_options(symbol, &ParseOptions::default().recursion_limit(DEEPEST_NAME)).ok()?;
        let options = DemangleOptions::new().no_params().no_return_type().recursion_limit(DEEPEST_NAME);
        let mut plain = Plain::default();
        parsed.structured_demangle(&mut plain, &options).ok()?;
        Some(without_signatures(&plain.text.replace("[abi:cxx11]", "").replace("__cxx11::", "")))
    };
    symbol.starts_with("_Z").then(demangle).flatten().unwrap_or_else(|| symbol.to_owned())
}

/// The name of something local to a function has that one's parameters in it, and a lambda's has its own.
fn without_signatures(name: &str) -> String {
    let (mut parts, mut depth) = (vec![String::new()], 0);
    for piece in name.split_inclusive("::") {
        parts.last_mut().expect("it starts with one").push_str(piece);
        depth += piece.matches('(').count() as isize - piece.matches(')').count() as isize;
        parts.extend((depth == 0).then(String::new));
    }
    let plain = parts.iter().filter(|part| !part.is_empty()).map(|part| without_signature(part)).join("::");
    plain.replace("(lambda)::operator()", "(lambda)")
}

fn without_signature(part: &str) -> &str {
    match part.trim_end_matches("::") {
        part if part.starts_with("$_") || part.starts_with("{lambda") => "(lambda)",
        part if part.starts_with("operator()") => "operator()",
        part => part.split_once('(').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(part).trim(),
    }
}

#[derive(Default)]
struct Plain {
    text: String,
    /// For each open node, whether it is left out.
    hidden: Vec<bool>,
}

impl DemangleWrite for Plain {
    fn push_demangle_node(&mut self, node: DemangleNodeType) {
        let hides = matches!(node, DemangleNodeType::TemplateArgs | DemangleNodeType::CloneSuffix);
        self.hidden.push(hides || self.hidden.last() == Some(&true));
    }

    fn write_string(&mut self, text: &str) -> fmt::Result {
        // The brackets are written outside the node of the arguments.
        let is_bracket = matches!(text, "<" | ">") && !self.text.ends_with("operator");
        if self.hidden.last() != Some(&true) && !is_bracket {
            self.text.push_str(text);
        }
        Ok(())
    }

    fn pop_demangle_node(&mut self) {
        self.hidden.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::source_name;

    #[test]
    fn a_source_name_keeps_only_its_scope() {
        let names = [
            ("Rf_error", "Rf_error"),
            ("_Z5scaleid", "scale"),
            ("_Z5labelB5cxx11i", "label"),
            ("_ZNK4Rcpp6VectorILi14ENS_15PreserveStorageEE4sizeEv", "Rcpp::Vector::size"),
            ("_ZN4Rcpp4wrapISt6vectorIdSaIdEEEEP7SEXPRECRKT_", "Rcpp::wrap"),
            ("_ZNSt6vectorIdSaIdEED2Ev", "std::vector::~vector"),
            ("_ZNSt6vectorIdSaIdEEixEm", "std::vector::operator[]"),
            ("_ZN3geoltIiEEbT_S1_", "geo::operator<"),
            ("_ZN3geogtIiEEbT_S1_", "geo::operator>"),
            ("_ZZ4sortSt6vectorIdSaIdEEENK3$_0clEdd", "sort::(lambda)"),
            ("_ZZN3geo4areaEdE5count", "geo::area::count"),
            ("_ZN12_GLOBAL__N_14helpEv", "(anonymous namespace)::help"),
            ("_Zelig_fit", "_Zelig_fit"),
        ];
        names.iter().for_each(|(symbol, name)| assert_eq!(source_name(symbol), *name));
    }
}
