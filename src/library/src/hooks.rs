//! The ways in which a program lets a library run its code, or write to its memory, in a later call.

use crate::{Effects, Facts, Operation, names};
use sextant_ir::{Function, Global, Mangled, Operand, Piece, Program};

/// They give a C stream the program's own memory or functions.
const FILE_HOOKS: [&str; 7] =
    ["fmemopen", "open_memstream", "open_wmemstream", "fopencookie", "funopen", "setvbuf", "setbuf"];
/// They may fill or empty a C stream's buffer, as those that read and seek do.
const FILE_OUTPUT: [&str; 10] =
    ["fprintf", "vfprintf", "__fprintf_chk", "__vfprintf_chk", "fputs", "fputc", "putc", "fwrite", "fflush", "fclose"];
/// Parts of the names of the standard classes whose virtual members a C++ stream calls.
const STREAM_BASES: [&str; 8] = ["buf", "punct", "facet", "codecvt", "ctype", "collate", "_put", "_get"];
const SIGNAL_SETTERS: [&str; 3] = ["signal", "sigaction", "__sysv_signal"];

/// Which streams may use what the program gave them.
pub(crate) struct StreamHooks {
    in_c: bool,
    in_cxx: bool,
}

impl StreamHooks {
    pub fn of(program: &Program) -> Self {
        let is_base = |(_, piece): &(u64, Piece)| {
            let Piece::Scalar(_, Operand::Global(base, _)) = piece else { return false };
            is_library_type(&program[*base]) == Some(true)
                && STREAM_BASES.iter().any(|it| program[*base].name.contains(it))
        };
        let own_types = program.globals.iter().filter(|global| is_library_type(global) == Some(false));
        let derives = own_types.flat_map(|ty| &ty.initializer).flat_map(|info| &info.pieces).any(is_base);
        let lends_buffer = |it: &Function| it.name.contains("9pubsetbuf") || it.name.contains("strstream");
        Self {
            in_c: program.functions.iter().any(|function| FILE_HOOKS.contains(&function.name.as_str())),
            in_cxx: derives || program.functions.iter().any(lends_buffer),
        }
    }

    pub fn reach(&self, function: &Function, facts: &Facts) -> bool {
        let is_on_file = || {
            FILE_OUTPUT.contains(&names::plain_name(&function.name))
                || matches!(facts.operation, Operation::Read { .. } | Operation::ReadLine { .. } | Operation::Seek(_))
        };
        let is_on_stream = || facts.has(Effects::UNLISTED) && Mangled(&function.name).is_of_library();
        (self.in_c && is_on_file()) || (self.in_cxx && is_on_stream())
    }
}

/// For the description of a C++ class, whether the class is a library's.
fn is_library_type(global: &Global) -> Option<bool> {
    Some(Mangled(&format!("_Z{}", global.name.strip_prefix("_ZTI")?)).is_of_library())
}

pub fn handles_signals(program: &Program) -> bool {
    program.functions.iter().any(|function| SIGNAL_SETTERS.contains(&function.name.as_str()))
}
