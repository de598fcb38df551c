//! The external pointers that the routines make, as the rules on pointers see them.

use crate::{Finding, Routine, Severity, Spot, Subject};
use sextant_ir::Function;
use sextant_library::{Library, Memory, Operation};
use sextant_shape::{HandleAction, HandleUse, Pointer};

#[derive(Clone, Copy, PartialEq)]
pub enum Allocator {
    /// With the function that releases its memory.
    Heap(&'static str),
    /// `R_alloc` and its kin.
    Transient,
    Stack,
    Global,
    Object,
    Library,
    Null,
    Unknown,
}

impl Allocator {
    pub fn of(pointer: &Pointer, library: &Library) -> Self {
        match pointer.allocator.as_deref() {
            Some("stack") => Self::Stack,
            Some("global") => Self::Global,
            Some("R object") => Self::Object,
            Some("null") => Self::Null,
            Some("caller") | None => Self::Unknown,
            Some(name) => match library.spoken(name).and_then(|facts| facts.memory) {
                Some(Memory::Until(releaser)) => Self::Heap(releaser),
                Some(Memory::Transient) => Self::Transient,
                _ => Self::Library,
            },
        }
    }

    /// Such as "memory from `malloc`".
    pub fn memory(self, pointer: &Pointer) -> String {
        match self {
            Self::Stack => "memory on the stack".into(),
            Self::Global => "the address of a global".into(),
            Self::Object => "memory in an R object".into(),
            _ => format!("memory from `{}`", pointer.allocator.as_deref().unwrap_or_default()),
        }
    }
}

pub struct Made<'a> {
    pub routine: &'a Routine<'a>,
    pub handle: &'a HandleUse,
    pub allocator: Allocator,
}

pub fn made<'a>(subject: &'a Subject) -> impl Iterator<Item = Made<'a>> {
    subject.routines.iter().flat_map(move |routine| {
        let made = routine.handles.iter().filter(|handle| handle.action == HandleAction::Makes);
        made.map(move |handle| Made { routine, handle, allocator: Allocator::of(&handle.pointer, &subject.library) })
    })
}

impl Made<'_> {
    pub fn allocation(&self, subject: &Subject) -> Spot {
        subject.line(self.handle.pointer.file.as_deref(), self.handle.pointer.line)
    }

    /// A finding where the memory is allocated, since many routines may share the code that wraps it.
    pub fn finding(&self, subject: &Subject, severity: Severity, message: String) -> Finding {
        let (allocation, wrapping) =
            (self.allocation(subject), subject.line(self.handle.file.as_deref(), self.handle.line));
        // Of a local variable, only its function is known.
        let spot =
            if self.allocator == Allocator::Stack || allocation.line.is_none() { wrapping.clone() } else { allocation };
        let mut finding = Finding::new(severity, self.routine.name, spot, message);
        if finding.spot != wrapping {
            finding = finding
                .label("the memory comes from here")
                .related(wrapping.clone(), "it goes into the external pointer here");
        }
        let calls = self.routine.function.map(|routine| subject.calls_towards(routine, &wrapping)).unwrap_or_default();
        let calls: Vec<Spot> = calls.into_iter().filter(|call| call.line != finding.spot.line).collect();
        calls.into_iter().fold(finding, |finding, call| finding.related(call, "through this call"))
    }

    pub fn finalizer<'s>(&self, subject: &Subject<'s>) -> Option<&'s Function> {
        let name = self.handle.pointer.finalizer.as_deref()?;
        let mut named = subject.program.functions.iter().filter(|it| it.body.is_some() && it.source_name() == name);
        named.next().filter(|_| named.next().is_none())
    }

    pub fn with_finalizer(&self, subject: &Subject, finding: Finding) -> Finding {
        let Some(finalizer) = self.finalizer(subject) else { return finding };
        let finding = finding.related(subject.start_of(finalizer), "this is the finalizer");
        let releases = |id| subject.library.facts(id).is_some_and(|facts| facts.memory == Some(Memory::Frees));
        let release = finalizer.calls().find(|(callee, _)| callee.is_some_and(releases));
        finding.related(subject.spot(release.and_then(|call| call.1)), "it releases the memory here")
    }

    pub fn may_register_finalizer(&self, subject: &Subject) -> bool {
        let registers = |it| matches!(it, Operation::RegisterFinalizer(_) | Operation::MakeWeakReference(_));
        self.routine
            .function
            .is_some_and(|routine| crate::code::reaches(subject.program, &subject.library, routine, registers))
    }

    /// Whether a handle that a routine is given may be of this kind.
    pub fn may_be(&self, given: &Pointer) -> bool {
        let own = &self.handle.pointer;
        match (&given.tag, &given.c_type, &own.c_type) {
            (Some(_), ..) => own.tag == given.tag,
            (None, Some(a), Some(b)) => a == b,
            _ => true,
        }
    }

    /// Whether it only serves during the call, as for a callback.
    pub fn is_lent(&self) -> bool {
        matches!(self.allocator, Allocator::Stack | Allocator::Transient) && !self.is_returned()
    }

    /// Whether the routine's result may hold it.
    pub fn is_returned(&self) -> bool {
        let (own, mut is_found) = (&self.handle.pointer, false);
        let is_it = |it: &Pointer| (&it.allocator, &it.file, it.line) == (&own.allocator, &own.file, own.line);
        for shape in self.routine.returns.unwrap_or_default() {
            shape.walk(&mut |part| is_found |= part.pointer.as_ref().is_some_and(is_it));
        }
        is_found
    }
}
