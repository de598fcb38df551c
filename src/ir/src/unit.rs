//! What holds of one translation unit, and is lost when it is simplified and linked.

use crate::{Place, Ty};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TranslationUnit {
    /// What it defines for the other units, and what it uses and doesn't define.
    pub symbols: Vec<SharedSymbol>,
    /// The symbols of the functions and globals that have the uses.
    pub users: Vec<String>,
    pub warnings: Vec<CompilerWarning>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedSymbol {
    pub name: String,
    pub ty: SymbolType,
    pub is_defined: bool,
    /// Where it is defined or declared. Debug info has the declarations only of some functions.
    pub place: Option<Place>,
    /// Of one that the unit doesn't define. Those in the C++ libraries' own functions are left out.
    pub uses: Vec<SymbolUse>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SymbolType {
    Function(FunctionType),
    Variable {
        /// It is 0 if the type is incomplete.
        bytes: u64,
        /// The number or pointer that it starts with, inside any arrays and structs.
        first: Ty,
        is_struct: bool,
    },
}

/// As the calling convention has it, so all pointers are alike and a struct may be several parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionType {
    pub returns: Ty,
    pub params: Vec<Ty>,
    pub variadic: bool,
}

impl FunctionType {
    /// Whether it says nothing of its parameters, as `int f()` does before C23.
    pub fn lacks_prototype(&self) -> bool {
        self.variadic && self.params.is_empty()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolUse {
    /// Where it is written, before any inlining.
    pub place: Option<Place>,
    /// A position in the unit's `users`.
    pub user: u32,
    /// What a call passes to a function without a prototype.
    pub arguments: Option<Vec<Ty>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompilerWarning<P = Place> {
    pub place: P,
    /// The name of the option that asks for it, such as `format`.
    pub option: String,
    pub message: String,
}

impl TranslationUnit {
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let of_symbols = self
            .symbols
            .iter_mut()
            .flat_map(|symbol| symbol.place.iter_mut().chain(symbol.uses.iter_mut().flat_map(|used| &mut used.place)));
        of_symbols.chain(self.warnings.iter_mut().map(|warning| &mut warning.place))
    }
}
