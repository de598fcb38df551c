//! The libraries' global variables. R's are constants, though they are declared as mutable.

use sextant_shape::Type;

#[derive(Clone, Copy)]
pub enum RGlobal {
    Nil,
    Symbol(&'static str),
    BlankString,
    /// Some other object of R's own.
    Object(Type),
    NaInteger,
    Double(f64),
    /// The protection stack, which inlined `PROTECT`s write to.
    Sink,
    Counter,
}

const SYMBOLS: &[(&str, &str)] = &[
    ("R_AsCharacterSymbol", "as.character"),
    ("R_AtsignSymbol", "@"),
    ("R_BaseSymbol", "base"),
    ("R_baseSymbol", "base"),
    ("R_BraceSymbol", "{"),
    ("R_Bracket2Symbol", "[["),
    ("R_BracketSymbol", "["),
    ("R_ClassSymbol", "class"),
    ("R_CommentSymbol", "comment"),
    ("R_DeviceSymbol", ".Device"),
    ("R_DimNamesSymbol", "dimnames"),
    ("R_DimSymbol", "dim"),
    ("R_DollarSymbol", "$"),
    ("R_DotEnvSymbol", ".Environment"),
    ("R_DotsSymbol", "..."),
    ("R_DoubleColonSymbol", "::"),
    ("R_DropSymbol", "drop"),
    ("R_EvalSymbol", "eval"),
    ("R_FunctionSymbol", "function"),
    ("R_LastvalueSymbol", ".Last.value"),
    ("R_LevelsSymbol", "levels"),
    ("R_ModeSymbol", "mode"),
    ("R_NaRmSymbol", "na.rm"),
    ("R_NameSymbol", "name"),
    ("R_NamesSymbol", "names"),
    ("R_NamespaceEnvSymbol", ".__NAMESPACE__."),
    ("R_PackageSymbol", "package"),
    ("R_PreviousSymbol", "previous"),
    ("R_QuoteSymbol", "quote"),
    ("R_RowNamesSymbol", "row.names"),
    ("R_SeedsSymbol", ".Random.seed"),
    ("R_SortListSymbol", "sort.list"),
    ("R_SourceSymbol", "source"),
    ("R_SpecSymbol", "spec"),
    ("R_SrcfileSymbol", "srcfile"),
    ("R_SrcrefSymbol", "srcref"),
    ("R_TripleColonSymbol", ":::"),
    ("R_TspSymbol", "tsp"),
    ("R_WholeSrcrefSymbol", "wholeSrcref"),
    ("R_dot_Generic", ".Generic"),
    ("R_dot_Method", ".Method"),
    ("R_dot_defined", ".defined"),
    ("R_dot_packageName", ".packageName"),
    ("R_dot_target", ".target"),
];

pub fn r_global(name: &str) -> Option<RGlobal> {
    Some(match name {
        "R_NilValue" => RGlobal::Nil,
        "R_BlankString" => RGlobal::BlankString,
        "R_NaString" => RGlobal::Object(Type::Char),
        "R_BlankScalarString" => RGlobal::Object(Type::Character),
        "R_GlobalEnv" | "R_EmptyEnv" | "R_BaseEnv" | "R_BaseNamespace" | "R_NamespaceRegistry" => {
            RGlobal::Object(Type::Environment)
        }
        "R_UnboundValue" | "R_MissingArg" | "R_RestartToken" => RGlobal::Object(Type::Symbol),
        "R_TrueValue" | "R_FalseValue" | "R_LogicalNAValue" => RGlobal::Object(Type::Logical),
        "R_NaInt" => RGlobal::NaInteger,
        "R_NaReal" | "R_NaN" => RGlobal::Double(f64::NAN),
        "R_PosInf" => RGlobal::Double(f64::INFINITY),
        "R_NegInf" => RGlobal::Double(f64::NEG_INFINITY),
        "R_PPStack" => RGlobal::Sink,
        "R_PPStackTop" | "R_PPStackSize" => RGlobal::Counter,
        _ => RGlobal::Symbol(SYMBOLS.iter().find(|entry| entry.0 == name)?.1),
    })
}

/// Whether a variable that the program only declares is R's, and so holds nothing of the program's.
pub fn is_of_r(name: &str) -> bool {
    name.starts_with("R_")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Input,
    Output,
}

pub fn standard_stream(name: &str) -> Option<Stream> {
    match name {
        "stdin" => Some(Stream::Input),
        "stdout" | "stderr" => Some(Stream::Output),
        _ => None,
    }
}
