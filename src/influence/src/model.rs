//! How inputs pass through a library function, by its facts.

use sextant_ir::{Function, FunctionId, Linkage, Program, Ty};
use sextant_library::{Effects, Facts, Library, Link, Memory, Operation, cxx};
use sextant_shape::Cause;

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
    /// It takes data from a stream.
    Reads,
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

const RUNS_R: Model = Model::Unknown("gives a value that R code decides");
const RANDOM: Model = Model::Unknown("gives a random number");
const STATE: Model = Model::Unknown("gives a value that depends on the state of the process");

impl Model {
    /// `None` for a function whose body is followed.
    pub fn of(program: &Program, library: &Library, id: FunctionId) -> Option<Model> {
        let (function, facts) = (&program[id], library.facts(id));
        let is_elsewhere = function.body.is_none() || function.linkage == Linkage::InlineCopy;
        if function.is_mangled() && function.no_return && (is_elsewhere || program.is_cxx_library(id)) {
            return Some(Model::Inert);
        }
        if is_elsewhere && function.is_mangled() && cxx::touches_only_its_object(function) {
            return Some(of_member(function));
        }
        let model = facts.map(|facts| of_operation(facts).unwrap_or_else(|| of_effects(facts, function)));
        match function.body {
            None => model.or(Some(Model::Unseen)),
            Some(_) if is_elsewhere => model.filter(|&model| model != Model::Unseen),
            // What Rcpp keeps for itself holds no input.
            Some(_) if cxx::is_routine_of_rcpp(program, id) => facts.and_then(of_operation).or(Some(Model::Inert)),
            Some(_) => None,
        }
    }
}

fn of_member(function: &Function) -> Model {
    let has_result = function.params.first().is_some_and(|param| param.is_result);
    match function.source_name().contains("::~") {
        true => Model::Inert,
        false => Model::Member { writes: has_result || !function.is_const_member() },
    }
}

fn of_operation(facts: &Facts) -> Option<Model> {
    use Operation::*;
    Some(match facts.operation {
        Protect | Wrap | Identity | Data(_) | DataOrNull => Model::Same,
        Coerce => Model::Coerces,
        TypeOf | Length | Extent(_) | CountLevels => Model::Measures,
        operation if operation.is_test() => Model::Measures,
        GetAttribute | GetSlot | AttributeList => Model::GetsAttribute,
        SetAttribute | SetSlot | SetAttributeList | SetNamed(_) | SetNames | SetClass => Model::SetsAttribute,
        CopyAttributes { .. } | ClearAttributes => Model::SetsAttribute,
        SetLength | SetType | Resize => Model::Resizes,
        Element(cell) => Model::Element(cell.ty().bytes().into()),
        SetElement(cell) => Model::SetsElement(cell.ty().bytes().into()),
        ElementText => Model::Element(8),
        SetElementText => Model::SetsElement(8),
        HandleField(Link::Head) => Model::Cell { skip: 0, car: true },
        Follow(skipped, Link::Head) => Model::Cell { skip: skipped as i64, car: true },
        Follow(skipped, Link::Tail) => Model::Cell { skip: skipped as i64 + 1, car: false },
        AllocateVector | AllocateArray(_) | AllocateChain(_) => Model::NewVector,
        Duplicate { .. } => Model::Duplicates,
        Bind(environment) => Model::Keeps(environment),
        Keep => Model::Keeps(0),
        ConstantLogical(_) | ConstantTable | ClassIndex | Match => Model::Pure,
        Evaluate | Apply | LookUp | Give(_, Cause::RCode) | ClassDefinition { .. } | GetCallable => RUNS_R,
        TryEvaluate => Model::Unseen,

        Allocate { .. } | AllocateException | Scratch => Model::Allocates,
        Reallocate => Model::Reallocates,
        CopyMemory => Model::CopiesMemory,
        FillMemory => Model::SetsMemory,
        StringLength | CompareStrings | CompareBytes | ReadText => Model::ReadsText,
        Find => Model::Finds,
        ParseNumber => Model::ParsesNumber,
        StartVariadic => Model::StartsVariadic,
        LoadRelative => Model::LoadsRelative,
        Quit => Model::Quits,
        CRandom => RANDOM,
        Open => Model::Opens,
        Read { .. } | ReadLine { .. } => Model::Reads,
        Scan { format, is_stream } => Model::Scans { format, reads: is_stream },
        Seek(stream) => Model::Seeks(stream),
        GetEnvironmentVariable => Model::Delivers,
        // What is thrown isn't followed to its handler.
        BeginCatch => Model::Unknown("gives an exception"),
        Throw | AcquireGuard | ReleaseGuard | Preserve(_) | Release => Model::Inert,
        _ => return None,
    })
}

fn of_effects(facts: &Facts, function: &Function) -> Model {
    let outputs: Vec<usize> = facts.outputs.iter().collect();
    let is_described = matches!(facts.operation, Operation::Described(_));
    match outputs[..] {
        _ if facts.has(Effects::UNLISTED) && !is_described => Model::Unseen,
        _ if facts.memory == Some(Memory::Frees) => Model::Inert,
        _ if facts.has(Effects::DRAWS) && !facts.calls_back() => RANDOM,
        _ if facts.has(Effects::READS_STATE) => STATE,
        _ if facts.runs_r() && facts.writes() => Model::Unseen,
        _ if facts.runs_r() => RUNS_R,
        _ if is_described => Model::Unknown("gives a value that its model doesn't describe"),
        [only] if facts.uses_objects && !facts.may_write_any => Model::Keeps(only),
        [only] if !facts.may_write_any => Model::Writes(only),
        _ if facts.writes() => Model::WritesAll,
        _ if facts.extents.is_some() => Model::ReadsText,
        _ if function.params.is_empty() && function.returns != Ty::Void => STATE,
        _ => Model::Pure,
    }
}
