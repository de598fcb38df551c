//! The symbols that the package's library would take from others.

use super::functions_named;
use crate::{Subject, code};
use sextant_ir::{FunctionId, FunctionType, Linkage, Operand, SharedSymbol, SymbolUse, TranslationUnit, Ty};

/// Those in the package's own files. Without debug info, all are taken to be.
pub fn own_uses<'s>(subject: &'s Subject, symbol: &'s SharedSymbol) -> impl Iterator<Item = &'s SymbolUse> {
    let program = subject.program;
    symbol.uses.iter().filter(|used| used.place.map_or(program.files.is_empty(), |at| !program.is_library(at.file)))
}

/// Whether the package has a function or a variable of that name itself.
pub fn is_defined(subject: &Subject, name: &str) -> bool {
    let symbols = subject.program.units.iter().flat_map(|unit| &unit.symbols);
    let names = || symbols.filter(|symbol| symbol.is_defined).map(|symbol| symbol.name.as_str()).collect();
    subject.portability.defined.get_or_init(names).contains(name)
        || name.ends_with('_') && subject.subroutines().get(name).is_some()
}

/// Whether a use is left once the code that can't run is taken out.
pub fn is_emitted(subject: &Subject, unit: &TranslationUnit, symbol: &SharedSymbol, used: &SymbolUse) -> bool {
    let (program, user) = (subject.program, &unit.users[used.user as usize]);
    let referenced = subject.portability.referenced.get_or_init(|| code::referenced(program));
    let is_symbol = |operand| match operand {
        Operand::Function(id) => program[id].name == symbol.name,
        Operand::Global(id, _) => program[id].name == symbol.name,
        _ => false,
    };
    let keeps = |id: &FunctionId| {
        (program[*id].linkage == Linkage::External || referenced.contains(id)) && program[*id].operands().any(is_symbol)
    };
    let named = functions_named(subject, &sextant_ir::source_name(user));
    let mut functions = named.iter().filter(|&&id| program[id].name == *user).peekable();
    // The library has the C++ functions that nothing calls, though the program doesn't.
    functions.peek().is_none() || functions.any(keeps)
}

/// In C's words, as far as the calling convention keeps them apart.
pub fn spell(ty: Ty) -> String {
    match ty {
        Ty::Void => "void".into(),
        Ty::Int(1) => "bool".into(),
        Ty::Int(8) => "char".into(),
        Ty::Int(16) => "short".into(),
        Ty::Int(32) => "int".into(),
        Ty::Int(64) => "long".into(),
        Ty::Float(4) => "float".into(),
        Ty::Float(8) => "double".into(),
        Ty::Float(_) => "long double".into(),
        Ty::Ptr => "pointer".into(),
        other => format!("{} bytes", other.bytes()),
    }
}

/// Such as `int (double, pointer)`.
pub fn spell_function(ty: &FunctionType) -> String {
    let params = ty.params.iter().map(|&param| spell(param));
    let params: Vec<_> = params.chain((ty.variadic && !ty.lacks_prototype()).then(|| "...".into())).collect();
    format!("{} ({})", spell(ty.returns), params.join(", "))
}
