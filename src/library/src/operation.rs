//! What a function does to shapes and to memory, as a key that analyses match on.

use sextant_ir::Ty;
use sextant_shape::{Cause, Op, Type};

/// Numbers of type `usize` are the positions of arguments, from 0. Unless one is given, the object is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Operation {
    /// It does only what the other facts say, and its result isn't followed.
    #[default]
    Other,
    /// It gives an R object from elsewhere, of one of these types, or of any if there are none.
    Give(&'static [Type], Cause),
    /// It gives back this argument.
    GiveBack(usize),
    /// What a user's model says of the result.
    Described(Description),

    // Reading and writing vectors
    TypeOf,
    Length,
    /// The number of rows or of columns.
    Extent(i64),
    /// The same, but a class may have its own.
    ExtentByClass(i64),
    AsScalar(Type),
    AsBool,
    AsString,
    /// The address of a vector's data. It must have one of these types, if there are any.
    Data(&'static [Type]),
    DataOrNull,
    /// A string's bytes in another encoding.
    Translate,
    TypeName,
    TypeCode,
    Element(Cell),
    SetElement(Cell),
    /// It sets the only element.
    SetScalar,
    /// The bytes of an element of a character vector.
    ElementText,
    SetElementText,
    /// It fills the first vector from the second.
    CopyElements,

    // Making, copying and converting vectors
    AllocateVector,
    /// With this many extents.
    AllocateArray(usize),
    AllocateWithDim,
    MakeNamed,
    /// A vector of length one that holds the argument.
    Scalar(Type),
    /// One that is computed from it.
    ComputedScalar(Type),
    ConstantLogical(bool),
    MakeString,
    /// A `CHARSXP`, in the session's encoding or in a given one.
    MakeChar {
        is_encoded: bool,
    },
    MakeCharPrefix,
    Install,
    InstallChar,
    Duplicate {
        is_deep: bool,
    },
    /// The argument itself, marked so that R copies it before a change.
    LazyDuplicate,
    /// The argument, or a shallow copy.
    Wrap,
    Coerce,
    WithLength,
    PairlistToList,
    SetLength,
    /// It sets the length, and mends the attributes that depend on it.
    Resize,
    SetType,
    /// A new vector of this type that is as long as the argument.
    Map(Type),
    Match,
    Range,

    // Protection and references
    Protect,
    ProtectWithIndex,
    Reprotect,
    Unprotect,
    UnprotectObject,
    /// It keeps this argument from the garbage collector.
    Preserve(usize),
    Release,
    MarkShared,
    CountReferences,
    IsUnreferenced,
    IsShared,
    IsAltrep,

    // Attributes and slots
    GetAttribute,
    SetAttribute,
    /// It sets the attribute of this name, and gives the object.
    SetNamed(&'static str),
    SetNames,
    SetClass,
    CopyAttributes {
        is_deep: bool,
    },
    /// From the first argument to the second, but for names and extents.
    CopyMostAttributes {
        keeps_time: bool,
    },
    AttributeList,
    SetAttributeList,
    ClearAttributes,
    SetClassFlag,
    SetS4Flag,
    /// It sets all the bits that the S4 flag is among.
    SetFlags,
    /// It sets the flag in the argument, or in a copy.
    AsS4,
    Dimnames,
    /// One element of some `dimnames`.
    Margin(i64),
    CountLevels,
    GetSlot,
    SetSlot,
    ClassDefinition {
        may_be_null: bool,
    },
    /// It looks for an object's class in a table of names.
    ClassIndex,
    NewObject,
    AllocateS4,

    // Tests
    HasType(&'static [Type]),
    /// It has one of the types, and is no factor.
    HasPlainType(&'static [Type]),
    IsIntegerOfClass(&'static str),
    IsOfClass(&'static str),
    Inherits,
    HasClass,
    /// It gives the flag's own bit.
    S4Bit,
    IsMatrix,
    IsArray,
    IsTimeSeries,
    IsScalarString,
    IsScalar,

    // Pairlists, closures and external pointers
    Cons(Type),
    /// A chain of this many arguments.
    Chain(Type, usize),
    AllocateChain(Type),
    AllocateNode,
    /// It skips this many cells, and reads a field.
    Follow(usize, Link),
    /// It reads a field of the first cell's head.
    FollowHead(Link),
    SetLink(usize, Link),
    SkipCells,
    LastCell,
    CellAt,
    Append,
    PrintName,
    MakeClosure,
    /// It sets a part of a closure, a promise, an environment or an ALTREP object.
    SetPart,
    MakeHandle,
    HandleField(Link),
    SetHandleField(Link),
    ClearHandle,
    /// With the finalizer's position, if that is a C function.
    RegisterFinalizer(Option<usize>),
    /// It makes a function a method of an ALTREP class.
    RegisterMethod,
    /// A weak reference, with its finalizer's position if that is a C function.
    MakeWeakReference(Option<usize>),

    // R code and environments
    Evaluate,
    /// It gives the null pointer after an error.
    TryEvaluate,
    /// It gives what a function returns.
    Apply,
    /// It gives what a variable or an option holds.
    LookUp,
    /// It calls its first argument, and goes on after an error in that.
    Catch,
    /// It calls the first function and then the second, and gives the first one's result.
    CallWithCleanup,
    /// It takes up an error that was held back.
    ContinueUnwind,
    Interrupt,
    NewEnvironment,
    /// It binds the symbol in the environment at this position.
    Bind(usize),
    Unbind,
    /// It sets a flag that no shape shows, such as the lock on an environment or a binding.
    Lock,
    /// It keeps its arguments where R code or a later call can find them.
    Keep,
    Print,

    // Loading
    RegisterRoutines,
    UseDynamicSymbols,
    ForceSymbols,
    RegisterCallable,
    GetCallable,

    // C's memory and strings
    Allocate {
        is_zeroed: bool,
        may_fail: bool,
    },
    /// It stores the new block's address through its first argument.
    AllocateInto,
    Reallocate,
    /// To the first argument from the second, as many bytes as the third says.
    CopyMemory,
    /// Likewise, with the second argument's byte.
    FillMemory,
    CompareStrings,
    /// It compares at most as many bytes as the third argument says.
    CompareBytes,
    StringLength,
    CopyString,
    AppendString,
    /// It writes as many bytes as the third argument says, with no terminator if the string fills them.
    CopyPrefix,
    /// Its result depends on nothing but the strings that it is given.
    ReadText,
    /// The same, but it gives an address in the first, or the null pointer.
    Find,
    /// It stores where the number ends through its second argument.
    ParseNumber,
    /// It gives one of these texts, or its translation.
    Gettext(&'static [usize]),
    /// It rearranges the elements of its first argument.
    Sort,
    /// It gives the same table in every call.
    ConstantTable,
    ErrorNumber,
    SetJump,
    /// It raises an error unless the stack has room for so many bytes.
    CheckStack,
    /// It ends the process, or jumps.
    Quit,
    /// It draws from the C library's generator, which isn't R's.
    CRandom,
    StartVariadic,
    /// It gives its first argument.
    Identity,
    LoadRelative,

    // Streams
    Open,
    /// It takes data from a stream, or from the standard input. `sizes` multiply to the most bytes that it stores.
    Read {
        stream: Option<usize>,
        buffer: Option<usize>,
        sizes: &'static [usize],
    },
    /// It reads into a block of its own, and stores its address and size through the first two arguments.
    ReadLine {
        stream: usize,
    },
    /// What comes before the format is a stream if `is_stream`, and else a string.
    Scan {
        format: usize,
        is_stream: bool,
    },
    Seek(usize),
    GetEnvironmentVariable,

    // Arithmetic
    /// `Op::Min` or `Op::Max`.
    Extreme(Op),
    UnsignedExtreme(Op),
    Magnitude,
    Rounding(Op),
    SaturatingDifference,
    FloatClass,
    /// It gives true for `NA`, and false for any number.
    IsMissing,
    IsFinite,
    /// It reads the state of R's random number generator from R, or writes it back. One that does both draws in between.
    Seed {
        loads: bool,
        saves: bool,
    },
    /// It tells which of OpenMP's threads calls it, or whether there are several.
    ThreadQuery,
    /// It computes with doubles, in a way that isn't followed.
    Arithmetic,

    // C++
    AllocateException,
    Throw,
    BeginCatch,
    /// It gives the number of an exception's type.
    ExceptionType,
    AcquireGuard,
    ReleaseGuard,
    /// It writes to the stream that it is given first, and gives that.
    WriteStream,
    String(StringMember),
    /// A `std::vector` starts out empty.
    StartVector,
    /// With the bytes of an element, if that is a number or a pointer. Its second argument counts them.
    AllocateVectorStorage(Option<u8>),
    /// A `std::vector` has no room for one more number of this type.
    GrowVector(Ty),
    /// It gives memory of the library's own.
    Scratch,
}

/// What the elements of a vector are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Object,
    String,
    Integer,
    Double,
    Complex,
    Byte,
}

impl Cell {
    pub fn ty(self) -> Ty {
        match self {
            Cell::Object | Cell::String => Ty::Ptr,
            Cell::Integer => Ty::Int(32),
            Cell::Double => Ty::Float(8),
            Cell::Complex => Ty::Other(16),
            Cell::Byte => Ty::Int(8),
        }
    }
}

/// A field of a cons cell. An external pointer has its address, its protected value and its tag there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Head,
    Tail,
    Tag,
}

/// What a member of `std::string` does to the string, which is its first argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StringMember {
    SetBytes,
    Copy,
    Move,
    Clear,
    Bytes,
    Length,
    IsEmpty,
    CompareWithBytes,
    Compare,
    /// It makes a block, and stores its capacity through the second argument.
    CreateBlock,
    Swap,
    /// It gives an address among the bytes.
    Access,
    /// It leaves any text.
    Overwrite,
    OverwriteAndAccess,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Description {
    Unknown,
    Argument(usize),
    /// With the position of its length.
    New(Type, Option<usize>),
}

impl Operation {
    /// Whether it makes a vector whose numbers are as it finds them in memory.
    pub fn makes_unset_vector(self) -> bool {
        matches!(self, Self::AllocateVector | Self::AllocateArray(_) | Self::AllocateWithDim | Self::MakeNamed)
    }

    /// Whether it gives its argument itself where that needs no conversion.
    pub fn converts(self) -> bool {
        matches!(self, Self::Coerce | Self::WithLength)
    }

    /// Whether the program goes on from it after an error, or a jump, in what it calls or what follows.
    pub fn resumes(self) -> bool {
        matches!(self, Self::Catch | Self::SetJump)
    }

    /// Whether the pointers that it stores are new, unless they are among its arguments.
    pub fn stores_only_new_blocks(self) -> bool {
        use Operation::*;
        matches!(self, CopyMemory | FillMemory | AllocateInto | String(_) | StartVector | GrowVector(_))
    }

    /// Whether it has to do with external pointers.
    pub fn is_on_handles(self) -> bool {
        matches!(self, Self::MakeHandle | Self::HandleField(_) | Self::SetHandleField(_) | Self::ClearHandle)
    }

    /// Whether it is a test of an object's type, class or extents.
    pub fn is_test(self) -> bool {
        use Operation::*;
        let of_class = matches!(self, IsIntegerOfClass(_) | IsOfClass(_) | Inherits | HasClass | S4Bit);
        of_class || matches!(self, HasType(_) | HasPlainType(_) | IsMatrix | IsArray | IsTimeSeries | IsScalarString)
    }

    /// The argument that it puts where R code can see it.
    pub fn stored_argument(self) -> Option<usize> {
        match self {
            Self::SetElement(Cell::Object) | Self::SetAttribute | Self::SetSlot => Some(2),
            Self::Bind(2) | Self::SetNames | Self::SetClass => Some(1),
            _ => None,
        }
    }
}
