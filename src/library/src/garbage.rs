//! What a function means to R's garbage collector, as R's sources have it.
//!
//! `tests/trials/collector.R` holds these facts against R under `gctorture()`.

use crate::Operation::*;
use crate::{Cell, Description, Effects, Facts, Link, Operation, Positions};

/// Whether something can happen. The greater is the graver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    #[default]
    Never,
    /// Only in the case that these words give, but rchk always reckons with it.
    Rare(&'static str),
    Real,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Garbage {
    /// It allocates, and so collects what isn't protected.
    pub collects: Risk,
    /// Nothing holds its result.
    pub makes: Risk,
    /// The arguments that it protects while it runs.
    pub protects: Positions,
    /// Those that it still reads after it has allocated, without protecting them.
    pub needs: Positions,
    /// It mostly protects those too, and leaves them unprotected only in this case.
    pub needs_only: Option<Risk>,
    /// Those that it puts into another object, which keeps them from then on.
    pub keeps: Positions,
    /// Its result may be held by its first argument alone.
    pub gives_part: bool,
}

const IF_WARNS: Risk = Risk::Rare("if it warns");
const IF_NEW_SYMBOL: Risk = Risk::Rare("for a name that the session hasn't met");
const IF_ACTIVE: Risk = Risk::Rare("for an active binding");
const IF_PAIRLIST: Risk = Risk::Rare("for the names of a pairlist");
const IF_SPECIAL: Risk = Risk::Rare("for row names, or the names of a pairlist");
const IF_DATA_SLOT: Risk = Risk::Rare("for the slots .Data and .S3Class");
const IF_S4: Risk = Risk::Rare("for an S4 object");
const IF_CONVERTS: Risk = Risk::Rare("if it has to convert the string");
const IF_NO_STRING: Risk = Risk::Rare("for an argument that is no string");
const IF_DIVERTED: Risk = Risk::Rare("while output is captured");
const IF_EVENTS: Risk = Risk::Rare("if a handler of events runs");
const IF_UNSEEDED: Risk = Risk::Rare("for a broken seed, or a user's own generator");
const IF_UNREGISTERED: Risk = Risk::Rare("for what R hasn't registered");
const IF_NEW_VARIABLE: Risk = Risk::Rare("if no environment has the variable yet");
const IF_SHARED: Risk = Risk::Rare("if it has to copy a shared object");
const IF_CALLBACK: Risk = Risk::Rare("if the function that it runs does, or is interrupted");
const IF_ODD: Risk = Risk::Rare("in rare cases");

/// These are R's, but allocate nothing on a path that returns.
const HARMLESS: &str = "SET_NAMED SET_TRUELENGTH SET_GROWABLE_BIT SET_MISSING ENSURE_NAMEDMAX MARK LEVELS TRUELENGTH \
    XTRUELENGTH IS_LONG_VEC IS_GROWABLE MISSING RDEBUG RSTEP RTRACE DDVAL ENVFLAGS PRSEEN R_isResizable R_maxLength \
    INTEGER_IS_SORTED INTEGER_NO_NA REAL_IS_SORTED REAL_NO_NA LOGICAL_IS_SORTED LOGICAL_NO_NA STRING_IS_SORTED \
    STRING_NO_NA Rf_isValidString Rf_isValidStringF Rf_isVectorizable Rf_conformable Rf_StringBlank Rf_charIsASCII \
    Rf_charIsLatin1 Rf_charIsUTF8 R_altrep_inherits ANY_ATTRIB Rf_streql R_CheckStack R_CheckStack2 vmaxget vmaxset \
    R_gc_running R_atof R_strtod Rf_strchr Rf_strrchr Rf_StringFalse Rf_StringTrue Rf_isBlankString ENC_KNOWN IS_ASCII \
    IS_UTF8 Rf_strIsASCII R_FlushConsole R_ExpandFileName R_useDynamicSymbols R_forceSymbols R_registerRoutines \
    Rf_type2str Rf_type2str_nowarn Rf_type2rstr SET_ENVFLAGS SET_RDEBUG SET_RSTEP SET_RTRACE R_LockEnvironment \
    R_EnvironmentIsLocked R_GetCurrentEnv Rf_topenv R_ParentEnv ALTREP_CLASS Rcpp::type2name Rcpp::short_file_name";

/// These give what their argument holds, and allocate nothing.
const FIELDS: &str = "FORMALS R_ClosureFormals BODY R_ClosureBody R_ClosureExpr R_BytecodeExpr R_PromiseExpr PRCODE \
    PRVALUE PRENV CLOENV R_ClosureEnv ENCLOS FRAME HASHTAB INTERNAL R_WeakRefKey R_WeakRefValue R_altrep_data1 \
    R_altrep_data2 R_HashtabSEXP R_asHashtable";

/// These allocate in every call, or in a common one, though their operation doesn't say so.
const ALLOCATING: &str = "PutRNGstate Rcpp::exitRNGScope R_gc Rf_warning Rf_warningcall Rf_warningcall_immediate \
    Rf_PrintValue Rf_acopy_string Rf_any_duplicated Rf_any_duplicated3 R_RunPendingFinalizers Rf_wtransChar \
    R_Serialize R_Unserialize Rf_bessel_i Rf_bessel_j Rf_bessel_k Rf_bessel_y";

/// These give a new object, though their operation doesn't say so.
const MAKING: &str = "Rf_VectorToPairList R_lsInternal R_lsInternal3 R_envSymbols R_ParseVector R_ParseString \
    Rf_substitute R_new_altrep R_MakeUnwindCont R_NewPreciousMSet R_mkhashtab R_data_class R_class Rf_deparse1 \
    Rf_deparse1line Rf_deparse1s R_getAttribNames R_getAttributes R_DotsNames R_Unserialize Rf_CreateAtVector \
    GE_LENDget GE_LJOINget GE_LTYget GEXspline GECap GEcontourLines GEcreateSnapshot R_withCallingErrorHandler";

fn is_among(symbols: &str, symbol: &str) -> bool {
    symbols.split_whitespace().any(|listed| listed == symbol)
}

impl Garbage {
    pub fn of(symbol: &str, facts: &Facts) -> Self {
        let all = Positions::ALL;
        let at = Positions::of;
        let harmless = Self::default();
        let allocating = Self { collects: Risk::Real, needs: all, ..harmless };
        let making = Self { makes: Risk::Real, ..allocating };
        let rarely = |collects| Self { collects, ..harmless };
        let looking_up = |risk| Self { collects: risk, makes: risk, needs: all, ..harmless };
        let storing = |position| Self { keeps: at(&[position]), ..harmless };
        let field = Self { gives_part: true, ..harmless };
        let guarding = |garbage: Self, protects: Positions| Self { protects, needs: all.without(protects), ..garbage };
        match (symbol, facts.operation) {
            _ if is_among(HARMLESS, symbol) => harmless,
            _ if is_among(FIELDS, symbol) => field,
            ("R_new_altrep", _) => Self { keeps: all, ..guarding(making, all) },
            ("Rf_VectorToPairList", _) => guarding(making, at(&[0])),
            ("R_sethash", _) => Self { keeps: at(&[1, 2]), ..guarding(allocating, all) },
            ("R_PreserveInMSet", _) => Self { keeps: at(&[0]), ..guarding(allocating, at(&[0])) },
            ("Rf_PrintValue", _) => guarding(allocating, all),
            // It boxes the size of a hashed environment before it protects the parent.
            ("R_NewEnv", _) => Self { keeps: all, ..making },
            ("Rf_setVar", _) => Self { keeps: at(&[1]), protects: at(&[1]), ..rarely(IF_NEW_VARIABLE) },
            ("R_ToplevelExec", _) => rarely(IF_CALLBACK),
            _ if is_among(MAKING, symbol) => making,
            // What a warning is given is formatted first.
            _ if is_among(ALLOCATING, symbol) && facts.format.is_some() => rarely(Risk::Real),
            _ if is_among(ALLOCATING, symbol) => allocating,
            ("R_CheckUserInterrupt" | "R_ProcessEvents", _) => rarely(IF_EVENTS),
            ("R_FindNamespace" | "R_FindPackageEnv", _) => Self { makes: IF_UNREGISTERED, ..guarding(making, all) },
            ("Rf_findFun" | "R_getVar" | "R_getVarEx", _) => looking_up(IF_ACTIVE),
            ("Rf_asLogical" | "Rf_asReal", _) => Self { needs: all, ..rarely(IF_WARNS) },

            (_, Protect | ProtectWithIndex | Reprotect | Unprotect | UnprotectObject | Release) => harmless,
            (_, Preserve(_)) => guarding(allocating, all),
            (_, Element(Cell::Object | Cell::String) | Follow(..) | FollowHead(_) | CellAt | SkipCells) => field,
            (_, LastCell | AttributeList | Dimnames | Margin(_) | HandleField(Link::Tail | Link::Tag)) => field,
            (_, SetElement(Cell::Object | Cell::String)) => storing(2),
            (_, SetLink(..) | SetPart | SetAttributeList | Append | SetHandleField(Link::Tail | Link::Tag)) => {
                storing(1)
            }
            (_, GetAttribute) => Self { gives_part: true, ..looking_up(IF_SPECIAL) },
            (_, GetSlot) => Self { gives_part: true, ..looking_up(IF_DATA_SLOT) },
            (_, LookUp) if facts.has(Effects::ALLOCATES) => looking_up(IF_ACTIVE),
            (_, Inherits) => Self { needs: all, ..rarely(IF_S4) },
            (_, IsOfClass(_) | IsIntegerOfClass(_)) => rarely(IF_S4),
            (_, AsScalar(_)) if facts.has(Effects::ALLOCATES) => rarely(IF_WARNS),
            (_, AsString) => Self { gives_part: true, ..looking_up(IF_NO_STRING) },
            (_, Translate) => rarely(IF_CONVERTS),
            (_, Install) => rarely(IF_NEW_SYMBOL),
            // The string is the name of the symbol.
            (_, InstallChar) => Self { keeps: at(&[0]), ..rarely(IF_NEW_SYMBOL) },
            (_, Print) => rarely(IF_DIVERTED),
            (_, Seed { saves: false, .. }) => rarely(IF_UNSEEDED),
            (_, ClassDefinition { .. }) => Self { makes: IF_UNREGISTERED, ..making },
            (_, ClassIndex) => Self { needs: all, ..rarely(IF_S4) },

            (_, SetAttribute | SetSlot) => Self { keeps: at(&[2]), ..guarding(allocating, all) },
            (_, SetNames | SetNamed(_) | SetClass) => Self { keeps: at(&[1]), ..guarding(allocating, all) },
            (_, CopyMostAttributes { .. }) => guarding(allocating, all),
            (_, AsS4) => Self { makes: IF_SHARED, protects: all, ..rarely(IF_SHARED) },
            (_, Bind(environment)) => {
                let values = all.without(at(&[environment]));
                Self { keeps: values, ..guarding(allocating, values) }
            }
            (_, Keep) => Self { keeps: all, ..harmless },
            (_, RegisterFinalizer(_)) => Self { keeps: at(&[1]), ..guarding(allocating, all) },
            (_, Cons(_) | Chain(..) | Scalar(_) | MakeClosure | NewEnvironment) if facts.has(Effects::ALLOCATES) => {
                Self { keeps: all, ..guarding(making, all) }
            }
            // R's own list of weak references holds it.
            (_, MakeWeakReference(_)) => Self { keeps: at(&[1, 2]), ..guarding(allocating, all) },
            (_, MakeHandle) => Self { keeps: at(&[1, 2]), needs: at(&[1, 2]), ..making },
            (_, Coerce) => Self { needs: all, needs_only: Some(IF_S4), ..guarding(making, all) },
            (_, Duplicate { .. } | PairlistToList | Wrap) => guarding(making, all),
            (_, TryEvaluate | Evaluate | Apply) => making,
            (_, Catch | CallWithCleanup) if facts.has(Effects::ALLOCATES) => Self { needs: at(&[]), ..making },
            (_, CopyAttributes { .. } | Resize | SetElementText) => allocating,
            (_, Allocate { .. } | Reallocate) if facts.has(Effects::ALLOCATES) => allocating,
            (_, Described(Description::New(..))) => Self { needs: at(&[]), ..making },
            (_, Described(_)) if facts.has(Effects::ALLOCATES) => rarely(Risk::Real),
            (_, operation) if makes_vector(operation) && facts.has(Effects::ALLOCATES) => making,
            (_, Give(..)) => Self { makes: IF_ODD, ..rarely(IF_ODD) },
            _ if facts.has(Effects::ALLOCATES) && facts.has(Effects::RUNS_HANDLERS) => rarely(IF_WARNS),
            _ if facts.has(Effects::ALLOCATES) && !facts.stops() => Self { needs: all, ..rarely(IF_ODD) },
            _ => harmless,
        }
    }

    /// For a call of `getAttrib` with an attribute whose name is known.
    pub fn of_attribute(name: &str) -> Self {
        let risk = match name {
            "row.names" => Risk::Real,
            "names" => IF_PAIRLIST,
            _ => Risk::Never,
        };
        // The compact row names are read before the long ones are made.
        let needs = if risk == IF_PAIRLIST { Positions::ALL } else { Positions::default() };
        Self { collects: risk, makes: risk, needs, gives_part: true, ..Self::default() }
    }
}

fn makes_vector(operation: Operation) -> bool {
    let is_string = matches!(operation, MakeString | MakeChar { .. } | MakeCharPrefix);
    let is_node = matches!(operation, AllocateChain(_) | AllocateNode | NewObject | AllocateS4);
    let is_computed = matches!(operation, WithLength | Map(_) | Match | Range | ConstantLogical(_));
    is_string || is_node || is_computed || operation.makes_unset_vector()
}
