//! What a function does with C's pointers, and how it may leave its caller other than by returning.

use crate::Operation::*;
use crate::{Effects, Facets, Facts, Link, Memory, Positions, names};

/// A way out of a function that runs none of the C code after the call, and no destructor. The greater is the likelier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    /// A handler or `options(warn = 2)` may turn a warning into an error.
    Warning,
    Interrupt,
    /// An error in the R code that it evaluates.
    Evaluation,
    Error,
}

/// When a function gives the null pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    OutOfMemory,
    NotFound,
    /// A file can't be opened, or an environment variable isn't set.
    Outside,
}

/// Functions that take a stream, by its position, though their operation doesn't say so.
const STREAMS: [(&str, usize); 2] =
    [("fprintf vfprintf __fprintf_chk feof ferror ftell fileno", 0), ("fputs fputc putc", 1)];

impl Facts {
    pub fn jump(&self, symbol: &str) -> Option<Jump> {
        match self.operation {
            TryEvaluate | Catch | ContinueUnwind => None,
            _ if self.stops() => self.has(Effects::RAISES).then_some(Jump::Error),
            _ if self.has(Effects::EVALUATES) => Some(Jump::Evaluation),
            _ if symbol == "R_CheckUserInterrupt" => Some(Jump::Interrupt),
            _ => (self.has(Effects::RUNS_HANDLERS) && self.format.is_some()).then_some(Jump::Warning),
        }
    }

    pub fn failure(&self) -> Option<Failure> {
        match self.operation {
            Allocate { may_fail: true, .. } | Reallocate if !self.has(Effects::RAISES) => Some(Failure::OutOfMemory),
            Open if self.memory.is_some() => Some(Failure::Outside),
            GetEnvironmentVariable => Some(Failure::Outside),
            Find => Some(Failure::NotFound),
            _ => None,
        }
    }

    /// The pointers that it reads or writes through whatever its other arguments are, so that none may be null.
    pub fn followed(&self, symbol: &str) -> Positions {
        let name = names::plain_name(symbol);
        let stream = STREAMS.iter().find(|entry| entry.0.split(' ').any(|listed| listed == name));
        match self.operation {
            StringLength | MakeString | MakeChar { .. } | Install | ParseNumber | ReadText | Open => {
                Positions::of(&[0])
            }
            Find if name.starts_with("str") => Positions::of(&[0]),
            CompareStrings | CopyString | AppendString => Positions::of(&[0, 1]),
            Read { stream: Some(stream), .. } | ReadLine { stream } | Seek(stream) => Positions::of(&[stream]),
            Scan { format: 1, .. } => Positions::of(&[0]),
            _ if name == "fwrite" => Positions::of(&[3]),
            _ if ["fclose", "pclose", "strdup"].contains(&name) => Positions::of(&[0]),
            _ => stream.map_or_else(Positions::default, |entry| Positions::of(&[entry.1])),
        }
    }

    /// Whether it may keep a pointer that it is given, or hand it to code that releases it.
    pub fn may_take_over(&self) -> bool {
        let stores_pointers = self.links && self.may_change(Facets::POINTERS) && self.operation != ParseNumber;
        match self.operation {
            MakeHandle | SetHandleField(Link::Head) | Catch | CallWithCleanup | Described(_) | Throw => true,
            CopyMemory | FillMemory | Sort | Reallocate => false,
            _ => stores_pointers || self.has(Effects::CALLS_OUT),
        }
    }

    /// The spoken name of the function that releases what it gives.
    pub fn releaser(&self) -> Option<&'static str> {
        if let Some(Memory::Until(releaser)) = self.memory { Some(releaser) } else { None }
    }
}
