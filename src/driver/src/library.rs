//! What a call of a function without a body means for a routine's effects.

use sextant_infer::{is_modelled, may_call_out};
use sextant_influence::{GENERATORS, is_plain_cxx};

const EVALUATORS: &str = "Rf_eval Rf_applyClosure R_forceAndCall R_ParseEvalString R_tryEval R_tryEvalSilent \
    R_execMethod R_execClosure Rf_eval_with_gd R_tryCatch R_tryCatchError R_FindNamespace R_FindPackageEnv";

/// They run R code for some arguments only: for S4 objects, promises or active bindings.
const OCCASIONAL_EVALUATORS: &str = "R_do_MAKE_CLASS R_getClassDef R_do_slot R_do_slot_assign R_extends \
    R_isVirtualClass R_check_class_etc R_check_class_and_super Rf_isBasicClass Rf_asS4 Rf_match \
    Rf_defineVar Rf_setVar Rf_gsetVar R_MakeActiveBinding R_gc R_ProcessEvents R_maphash R_WriteConnection \
    R_ReadConnection R_GetCCallable";

const GENERATOR_STATE: &str = "GetRNGstate PutRNGstate";

/// The part of R's API that raises no error while there is memory.
const INFALLIBLE: &str = "TYPEOF Rf_length Rf_xlength Rf_protect Rf_unprotect R_ProtectWithIndex R_Reprotect \
    Rf_ScalarInteger Rf_ScalarLogical Rf_ScalarReal Rf_ScalarComplex Rf_ScalarRaw Rf_isNull Rf_isSymbol Rf_isLogical \
    Rf_isInteger Rf_isReal Rf_isComplex Rf_isString Rf_isExpression Rf_isEnvironment Rf_isList Rf_isNewList \
    Rf_isPairList Rf_isLanguage Rf_isFunction Rf_isVector Rf_isVectorAtomic Rf_isVectorList Rf_isMatrix Rf_isArray \
    Rf_isObject Rf_isS4 R_IsNA R_IsNaN R_finite R_pow R_pow_di Rf_imax2 Rf_imin2 Rf_fmax2 Rf_fmin2 R_chk_free";

/// Each also with the `f` or `l` of its other precisions.
const MATHEMATICS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 \
    fabs fdim floor fma fmax fmin fmod hypot ldexp lgamma log log10 log1p log2 logb nearbyint nextafter pow remainder \
    rint round scalbn sin sinh sqrt tan tanh tgamma trunc";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LibraryCall {
    /// It has none of the effects.
    Harmless,
    /// It may raise an error, and no more.
    Fallible,
    Draws,
    Evaluates,
    /// It may do anything.
    Unseen,
}

/// The argument that a function calls, if it has no other effect.
pub(crate) fn callback_of(symbol: &str) -> Option<u32> {
    match symbol {
        "qsort" => Some(3),
        "bsearch" => Some(4),
        _ => None,
    }
}

impl LibraryCall {
    /// For a routine of Rcpp's own library. Those that keep state look its namespace up through R.
    pub fn of_rcpp(routine: &str) -> Self {
        match routine {
            _ if routine.ends_with("RNGScope") => Self::Draws,
            "dataptr" | "char_nocheck" | "type2name" | "demangle" => Self::Fallible,
            _ if routine.starts_with("Rcpp_precious") || routine.ends_with("_elt") || routine.ends_with("_ptr") => {
                Self::Fallible
            }
            _ => Self::Unseen,
        }
    }

    pub fn of(symbol: &str) -> Self {
        let among = |names: &str, name: &str| names.split_whitespace().any(|known| known == name);
        let is_mathematics =
            among(MATHEMATICS, symbol) || symbol.strip_suffix(['f', 'l']).is_some_and(|name| among(MATHEMATICS, name));
        match symbol {
            _ if among(EVALUATORS, symbol) => Self::Evaluates,
            _ if among(GENERATORS, symbol) || among(GENERATOR_STATE, symbol) => Self::Draws,
            _ if is_plain_cxx(&sextant_ir::source_name(symbol)) => Self::Fallible,
            _ if among(INFALLIBLE, symbol) || is_mathematics || callback_of(symbol).is_some() => Self::Harmless,
            _ if !is_modelled(symbol) || may_call_out(symbol) || among(OCCASIONAL_EVALUATORS, symbol) => Self::Unseen,
            // Whatever of R's API can fail has a capital in its symbol, unlike the C library. BLAS fails in xerbla.
            _ if symbol.contains(char::is_uppercase) || symbol.ends_with('_') => Self::Fallible,
            _ => Self::Harmless,
        }
    }
}
