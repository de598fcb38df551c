//! Functions, globals and source places.

use crate::{Demangled, Inst, Operand, Terminator, TranslationUnit, Ty};
use serde::{Deserialize, Serialize};
use std::ops::{Index, Range};
use std::path::{Path, PathBuf};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident in $owner:ident.$field:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for $owner {
            type Output = $item;
            fn index(&self, id: $name) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

ids! {
    FunctionId in Program.functions: Function;
    GlobalId in Program.globals: Global;
    FileId in Program.files: PathBuf;
    /// Block 0 is the entry.
    BlockId in Body.blocks: Block;
    /// An instruction, and the value that it defines.
    InstId in Body.insts: Inst;
}

/// One translation unit, or several linked. After linking, only internal symbols can share a name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// Source files, with the compilation's folder joined on.
    #[serde(with = "any_bytes")]
    pub files: Vec<PathBuf>,
    /// The symbols that are not exported from the library, or that nothing outside it can replace.
    pub hidden: Vec<String>,
    /// Whose each file is. It is filled in after linking; until then every file is the user's.
    pub roles: Vec<FileRole>,
    /// In the order in which they were linked.
    pub units: Vec<TranslationUnit>,
}

/// Serde refuses a path that isn't UTF-8, but takes any `OsString`.
mod any_bytes {
    use serde::{Deserialize, Deserializer, Serializer};
    use std::ffi::OsString;
    use std::path::PathBuf;

    pub fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<OsString>::deserialize(deserializer)?.into_iter().map(PathBuf::from).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileRole {
    User,
    /// Wrappers that a tool wrote around the user's functions.
    Generated,
    /// A header of the system or of another library.
    Library,
}

impl Program {
    /// A file's number, which is new unless the program has it.
    pub fn add_file(&mut self, path: &Path) -> FileId {
        let known = self.files.iter().position(|known| known.as_os_str() == path.as_os_str());
        FileId(known.unwrap_or_else(|| {
            self.files.push(path.into());
            self.files.len() - 1
        }) as u32)
    }

    pub fn role(&self, file: FileId) -> FileRole {
        self.roles.get(file.index()).copied().unwrap_or(FileRole::User)
    }

    /// The string that an operand points at, if it is in a constant that holds nothing else.
    pub fn literal(&self, operand: Operand) -> Option<&[u8]> {
        let Operand::Global(global, offset) = operand else { return None };
        let is_text = self[global].constant && self[global].initializer.as_ref()?.pieces.len() == 1;
        self[global].string_at(offset).filter(|_| is_text)
    }

    pub fn is_users(&self, file: FileId) -> bool {
        self.role(file) == FileRole::User
    }

    pub fn is_generated(&self, file: FileId) -> bool {
        self.role(file) == FileRole::Generated
    }

    pub fn is_library(&self, file: FileId) -> bool {
        self.role(file) == FileRole::Library
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    /// `static`: no other file can name it.
    Internal,
    #[default]
    External,
    /// One of several definitions (weak, common, linkonce); any of them serves.
    Mergeable,
    /// A header's inline copy of something that a library defines (`available_externally`).
    InlineCopy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub params: Vec<Param>,
    pub variadic: bool,
    pub returns: Ty,
    /// The result's type as the source spells it; needs debug info.
    pub source_type: Option<SourceType>,
    pub no_return: bool,
    /// No C++ exception leaves it (`nounwind`). A `longjmp` still may.
    pub no_throw: bool,
    /// For a generated wrapper, the user's function that it calls. Its parameters then have that one's names.
    pub wraps: Option<FunctionId>,
    #[serde(skip)]
    pub demangled: Demangled,
    pub place: Option<Place>,
    /// `None` for a declaration.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceType {
    /// As written, such as `SEXP` or `const char *`.
    pub written: String,
    /// With typedefs and qualifiers removed, such as `struct SEXPREC *`. A struct with no tag keeps its typedef's name.
    /// A class has its scope and its template arguments, as in `Rcpp::Vector<14, Rcpp::PreserveStorage>`.
    pub resolved: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: Option<String>,
    pub ty: Ty,
    pub source_type: Option<SourceType>,
    /// The callee gets its own copy of this many bytes (`byval`).
    pub copied_bytes: Option<u64>,
    /// It is where the caller wants the result (`sret`), and no parameter in the source.
    pub is_result: bool,
}

/// Code in loop-closed SSA form: a value leaves a natural loop only through a phi.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    /// Source variables and the instructions whose values they receive, in program order.
    pub variables: Vec<Variable>,
    /// Likewise those that receive a parameter, by its index: the parameter's own variable, and any copy of it.
    pub param_variables: Vec<Variable<u32>>,
    pub order_marks: Vec<OrderMark>,
    /// The `return` statements that share its exit, each with the block that runs it. Optimised code has none.
    pub returns: Vec<(BlockId, Place)>,
    /// The symbols of the functions that were inlined into it from its own file, with the places of their code.
    pub inlined: Vec<(String, Vec<Place>)>,
    /// The calls that several of OpenMP's threads may make at once.
    pub parallel_calls: Vec<InstId>,
    pub unset_reads: Vec<UnsetRead>,
}

/// A read of a variable, or of a part of one, that no write can come before. Simplified code no longer has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnsetRead {
    pub variable: String,
    pub is_part: bool,
    /// In the function's own file.
    pub line: u32,
    pub column: u32,
}

impl Body {
    /// The place of the `return` statement that a block runs.
    pub fn return_in(&self, block: BlockId) -> Option<Place> {
        self.returns.iter().find(|statement| statement.0 == block).map(|statement| statement.1)
    }
}

/// Where the code starts of one of a group of operands that another compiler may evaluate in another order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OrderMark {
    pub group: u32,
    /// Counted from 0. `None` marks the end of the last.
    pub operand: Option<u32>,
    pub block: BlockId,
    /// The number of the next instruction, which is the end of the block's if there is none.
    pub before: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable<Value = InstId> {
    pub name: String,
    /// For a variable that lives in memory, its `Alloca`.
    pub value: Value,
    pub source_type: Option<SourceType>,
    /// Where it is declared.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// Indices into `Body::insts`, phis first.
    pub insts: Range<u32>,
    pub terminator: Terminator,
    /// The terminator's place.
    pub place: Option<Place>,
}

impl Block {
    pub fn inst_ids(&self) -> impl DoubleEndedIterator<Item = InstId> + use<> {
        self.insts.clone().map(InstId)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Global {
    pub name: String,
    pub linkage: Linkage,
    pub constant: bool,
    pub place: Option<Place>,
    /// `None` for a declaration.
    pub initializer: Option<Initializer>,
}

impl Global {
    /// The C string that its initializer has at an offset, without the terminator.
    pub fn string_at(&self, offset: i64) -> Option<&[u8]> {
        let offset = u64::try_from(offset).ok()?;
        let (start, piece) = self.initializer.as_ref()?.pieces.iter().rfind(|(start, _)| *start <= offset)?;
        let Piece::Bytes(bytes) = piece else { return None };
        bytes.get(usize::try_from(offset - start).ok()?..)?.split(|&byte| byte == 0).next()
    }
}

/// A global's first contents. Bytes that no piece covers are zero.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Initializer {
    pub size: u64,
    /// By rising byte offset, without overlap.
    pub pieces: Vec<(u64, Piece)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Piece {
    /// An array of `i8`, such as a string with its terminator.
    Bytes(Vec<u8>),
    Scalar(Ty, Operand),
    /// A 32-bit entry of a table that `llvm.load.relative` reads, given as the address that it leads to.
    Relative(Operand),
    /// This many bytes that aren't kept, such as a large numerical table.
    Opaque(u64),
}
