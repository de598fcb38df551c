//! How inputs pass through the functions of R and of the C library.

use crate::Library;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Numbers are the positions of arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// The result depends on all that the arguments reach, and nothing is written.
    Pure,
    /// The result depends on the arguments and on the strings that they point to.
    ReadsText,
    /// As `ReadsText`, but the result may point into the first argument.
    Finds,
    /// The result is the first argument, or a pointer to its data.
    Same,
    Coerces,
    /// It reads the length, the type or the attributes of an R object.
    Measures,
    GetsAttribute,
    SetsAttribute,
    Resizes,
    /// It reads an element of this many bytes.
    Element(i64),
    SetsElement(i64),
    /// It follows this many CDRs, and then the CAR if `car`.
    Cell {
        skip: i64,
        car: bool,
    },
    NewVector,
    Duplicates,
    Allocates,
    Reallocates,
    CopiesMemory,
    SetsMemory,
    /// It writes what the others reach through one argument.
    Writes(usize),
    /// It stores the other arguments in an R object.
    Keeps(usize),
    WritesAll,
    /// A C++ method, whose object is the first argument. Its result may point into that.
    Member {
        writes: bool,
    },
    /// Nothing that the program can see depends on it.
    Inert,
    /// `strtol` and its like.
    ParsesNumber,
    /// The format is at this position. What comes before it is a stream if `reads`, or else a string.
    Scans {
        format: usize,
        reads: bool,
    },
    Opens,
    /// It takes data from a stream, which is the standard input if none is given.
    Reads {
        stream: Option<usize>,
        buffer: Option<usize>,
        size: Option<usize>,
    },
    Seeks(usize),
    /// Its result is an input.
    Delivers,
    StartsVariadic,
    LoadsRelative,
    Quits,
    /// Its result is unknown for this reason.
    Unknown(&'static str),
    /// It may do anything with what it is given.
    Unseen,
}

/// The functions of R's API that draw random numbers.
pub const GENERATORS: &str = "unif_rand norm_rand exp_rand R_unif_index Rf_rbeta Rf_rbinom Rf_rcauchy Rf_rchisq Rf_rexp \
    Rf_rf Rf_rgamma Rf_rgeom Rf_rhyper Rf_rlnorm Rf_rlogis Rf_rmultinom Rf_rnbeta Rf_rnbinom Rf_rnbinom_mu Rf_rnchisq \
    Rf_rnorm Rf_rpois Rf_rsignrank Rf_rt Rf_runif Rf_rweibull Rf_rwilcox";

const RUNS_R: Model = Model::Unknown("gives a value that R code decides");
const RANDOM: Model = Model::Unknown("gives a random number");
const STATE: Model = Model::Unknown("gives a value that depends on the state of the process");

const fn reads(stream: usize, buffer: Option<usize>, size: Option<usize>) -> Model {
    Model::Reads { stream: Some(stream), buffer, size }
}

const fn cell(skip: i64, car: bool) -> Model {
    Model::Cell { skip, car }
}

const MODELS: &[(Model, &str)] = &[
    (Model::Scans { format: 0, reads: true }, "scanf"),
    (Model::Scans { format: 1, reads: true }, "fscanf"),
    (Model::Scans { format: 1, reads: false }, "sscanf"),
    (Model::Opens, "fopen fopen64 freopen fdopen popen open open64 opendir gzopen R_fopen RC_fopen R_popen"),
    (Model::Reads { stream: None, buffer: None, size: None }, "getchar getwchar"),
    (Model::Reads { stream: None, buffer: Some(0), size: None }, "gets"),
    (reads(0, None, None), "getc fgetc _IO_getc getwc fgetwc getw readdir gzgetc"),
    (reads(2, Some(0), Some(1)), "fgets"),
    (reads(3, Some(0), None), "fread"),
    (reads(0, Some(1), Some(2)), "read pread recv gzread gzgets"),
    (reads(2, Some(0), None), "getline"),
    (reads(3, Some(0), None), "getdelim"),
    (Model::Seeks(0), "fseek fseeko fsetpos rewind lseek"),
    (Model::Seeks(1), "ungetc"),
    (Model::Delivers, "getenv"),
    (Model::Quits, "exit _exit _Exit quick_exit longjmp _longjmp siglongjmp"),
    (Model::Allocates, "malloc calloc aligned_alloc R_alloc R_allocLD S_alloc R_chk_calloc _Znwm _Znam"),
    (Model::Allocates, "R_malloc_gc R_calloc_gc"),
    (Model::Reallocates, "realloc R_chk_realloc R_realloc_gc S_realloc"),
    (Model::CopiesMemory, "memcpy memmove R_chk_memcpy llvm.memcpy llvm.memmove"),
    (Model::SetsMemory, "memset R_chk_memset llvm.memset"),
    (Model::ReadsText, "strlen strcmp strncmp strcasecmp memcmp bcmp atoi atol atoll atof"),
    (Model::Writes(0), "strcpy llvm.va_copy"),
    (Model::ParsesNumber, "strtol strtoul strtoll strtoull strtod strtof strtold strtoimax strtoumax R_strtod"),
    (Model::ReadsText, "ddot_ dnrm2_ dasum_ idamax_"),
    (Model::Writes(2), "dscal_"),
    (Model::Writes(3), "dcopy_"),
    (Model::Writes(4), "daxpy_"),
    (Model::Writes(6), "dtrsv_ dtrmv_ ztrsv_"),
    (Model::Writes(7), "dger_"),
    (Model::Writes(8), "dsyrk_ dsymv_ zherk_"),
    (Model::Writes(9), "dgemv_ dtrsm_ dtrmm_ zgemv_ ztrsm_"),
    (Model::Writes(10), "dsymm_"),
    (Model::Writes(11), "dgemm_ zgemm_"),
    (Model::StartsVariadic, "llvm.va_start"),
    (Model::LoadsRelative, "llvm.load.relative"),
    (Model::Pure, "__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc R_check_class_etc"),
    (Model::Same, "llvm.threadlocal llvm.launder llvm.strip llvm.ptrmask Rf_protect R_tryWrap R_CHAR"),
    (Model::Same, "INTEGER LOGICAL REAL COMPLEX RAW STRING_PTR DATAPTR INTEGER0 LOGICAL0 REAL0 COMPLEX0 RAW0"),
    (Model::Same, "INTEGER_RO LOGICAL_RO REAL_RO COMPLEX_RO RAW_RO STRING_PTR_RO VECTOR_PTR_RO DATAPTR_RO DATAPTR_RW"),
    (Model::Same, "DATAPTR_OR_NULL LOGICAL_OR_NULL INTEGER_OR_NULL REAL_OR_NULL STDVEC_DATAPTR"),
    (Model::Coerces, "Rf_coerceVector"),
    (Model::Measures, "LENGTH XLENGTH Rf_length Rf_xlength TYPEOF Rf_nrows Rf_ncols Rf_inherits Rf_nlevels OBJECT"),
    (Model::Measures, "Rf_isNull Rf_isReal Rf_isInteger Rf_isLogical Rf_isString Rf_isNumeric Rf_isMatrix"),
    (Model::Measures, "Rf_isNewList Rf_isVector Rf_isFactor Rf_isComplex Rf_isArray Rf_isObject"),
    (Model::GetsAttribute, "Rf_getAttrib R_do_slot ATTRIB"),
    (Model::SetsAttribute, "Rf_setAttrib R_do_slot_assign SET_ATTRIB Rf_namesgets Rf_dimgets Rf_dimnamesgets"),
    (Model::SetsAttribute, "Rf_classgets DUPLICATE_ATTRIB SHALLOW_DUPLICATE_ATTRIB"),
    (Model::Resizes, "SETLENGTH SET_TYPEOF R_resizeVector"),
    (Model::Element(8), "VECTOR_ELT STRING_ELT REAL_ELT"),
    (Model::Element(4), "INTEGER_ELT LOGICAL_ELT"),
    (Model::SetsElement(8), "SET_VECTOR_ELT SET_STRING_ELT SET_REAL_ELT"),
    (Model::SetsElement(4), "SET_INTEGER_ELT SET_LOGICAL_ELT"),
    (cell(0, true), "CAR R_ExternalPtrAddr R_ExternalPtrAddrFn EXTPTR_PTR"),
    (cell(1, true), "CADR"),
    (cell(2, true), "CADDR"),
    (cell(3, true), "CADDDR"),
    (cell(4, true), "CAD4R"),
    (cell(5, true), "CAD5R"),
    (cell(1, false), "CDR"),
    (cell(2, false), "CDDR"),
    (cell(3, false), "CDDDR"),
    (Model::NewVector, "Rf_allocVector Rf_allocMatrix Rf_alloc3DArray Rf_allocList R_allocResizableVector"),
    (Model::Duplicates, "Rf_duplicate Rf_shallow_duplicate"),
    (Model::Keeps(0), "Rf_copyVector Rf_copyMatrix Rf_copyListMatrix Rf_listAppend R_SetExternalPtrAddr"),
    (Model::Keeps(0), "R_SetExternalPtrTag R_SetExternalPtrProtected R_set_altrep_data1 R_set_altrep_data2 R_sethash"),
    (Model::Keeps(1), "Rf_copyMostAttrib Rf_copyMostAttribNoTs"),
    (Model::Keeps(2), "Rf_defineVar Rf_setVar"),
    (Model::WritesAll, "Rf_GetMatrixDimnames R_ParseVector"),
    (Model::Unseen, "R_tryEval R_tryEvalSilent R_Serialize R_Unserialize strtok"),
    (RUNS_R, "Rf_eval Rf_applyClosure R_forceAndCall R_ParseEvalString R_execMethod R_execClosure R_DotsElt"),
    (RUNS_R, "Rf_findVar Rf_findVarInFrame Rf_findVarInFrame3 Rf_findFun R_getVar R_getVarEx SYMVALUE"),
    (RUNS_R, "Rf_GetOption Rf_GetOption1 R_FindNamespace R_do_MAKE_CLASS R_getClassDef R_GetCCallable"),
    (STATE, "setjmp _setjmp sigsetjmp __sigsetjmp time clock gettimeofday clock_gettime access stat isatty setlocale"),
    (STATE, "R_FileExists R_ToplevelExec lrand48 drand48 __errno_location"),
    (RANDOM, GENERATORS),
    (RANDOM, "rand random"),
];

/// The type inference groups functions by what they write.
fn of_group(heading: &str) -> Model {
    match heading {
        "inert" => Model::Pure,
        "finds" => Model::Finds,
        "writes-first" | "writes-first-and-finds" | "sorts" => Model::Writes(0),
        "writes-numbers" | "writes-anything" | "calls-back" => Model::WritesAll,
        _ => Model::Unseen,
    }
}

static TABLE: LazyLock<FxHashMap<&str, Model>> = LazyLock::new(|| {
    let grouped = sextant_infer::neutral_functions().map(|(heading, name)| (name, of_group(heading)));
    let own = MODELS.iter().flat_map(|&(model, names)| names.split_whitespace().map(move |name| (name, model)));
    grouped.chain(own).collect()
});

/// The name as the source has it, before the C library's headers rename it.
pub fn plain_name(symbol: &str) -> &str {
    let name = ["__isoc99_", "__isoc23_"].iter().find_map(|prefix| symbol.strip_prefix(prefix)).unwrap_or(symbol);
    name.strip_suffix("_unlocked").unwrap_or(name)
}

pub fn model(symbol: &str, takes_nothing: bool, classify: fn(&str) -> Library) -> Model {
    let name = plain_name(symbol);
    if name.starts_with("llvm.") {
        let stems = name.match_indices('.').map(|(end, _)| &name[..end]).chain([name]);
        return stems.filter_map(|stem| TABLE.get(stem).copied()).next().unwrap_or(Model::Pure);
    }
    match TABLE.get(name) {
        Some(Model::Pure) if takes_nothing && !name.starts_with("__ctype") => STATE,
        Some(&model) => model,
        None if classify(name) == Library::Foreign || name.ends_with('_') || name.ends_with("_chk") => Model::Unseen,
        None if name.starts_with("SET") || name.contains("_SET_") => Model::Keeps(0),
        None if classify(name) == Library::CallsOut => RUNS_R,
        None if takes_nothing && !name.starts_with("Rf_mk") => STATE,
        None => Model::Pure,
    }
}

/// How many bytes each conversion of a `scanf` format writes, where that is fixed.
pub fn scanned_sizes(format: &[u8]) -> Vec<Option<i64>> {
    let format = String::from_utf8_lossy(format).replace("%%", "");
    let conversions = format.split('%').skip(1).filter(|conversion| !conversion.starts_with('*'));
    let size = |conversion: &str| {
        let rest = conversion.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let (length, letter) = rest.split_at(rest.find(|letter| !"hlLzjt".contains(letter))?);
        match (length, letter.chars().next()?) {
            ("", 'c') if rest == conversion => Some(1),
            (_, letter) if !"diuoxXnfFeEgGaA".contains(letter) => None,
            ("hh", _) => Some(1),
            ("h", _) => Some(2),
            ("", _) => Some(4),
            ("L", _) => Some(16),
            _ => Some(8),
        }
    };
    // A set of characters may hold a `%` of its own, and a `$` reorders the arguments.
    let is_plain =
        |conversion: &&str| !conversion.contains('$') && conversion.contains('[') == conversion.contains(']');
    conversions.take_while(is_plain).map(size).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_gives_the_size_of_each_target() {
        assert_eq!(scanned_sizes(b"%d%% %*d %3lf %9s %c %hhu"), [Some(4), Some(8), None, Some(1), Some(1)]);
    }
}
