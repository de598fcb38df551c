//! A value is a set of leaves, each with the condition under which it is the one.

use crate::ObjectId;
use sextant_ir::{FunctionId, GlobalId};
use sextant_shape::{Cond, Name, Term};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// The reason for an unknown. Reasons never tell two values apart, so all of them compare equal.
#[derive(Clone, Copy, Debug)]
pub struct Why(pub u32);

impl PartialEq for Why {
    fn eq(&self, _: &Why) -> bool {
        true
    }
}

/// How an object came by the contents or attributes of an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    /// It refers to the same objects.
    Shared,
    /// It has copies of its own.
    Copied,
    /// Its elements were coerced to its own type.
    Converted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf {
    /// An integer or a double. The null pointer is 0.
    Number(Term),
    /// An address in an object, by byte offset. A `SEXP` has offset 0, and its data starts where R puts it.
    Pointer(ObjectId, Term),
    /// An address somewhere in an object's data.
    Inside(ObjectId),
    Function(FunctionId),
    /// Bits of an R object's header from bit `shift` up, of which those in `intact` are unchanged.
    /// `retyped` is what the type's bits are, if they were replaced by a constant.
    Header {
        object: ObjectId,
        shift: u8,
        intact: u64,
        retyped: Option<u8>,
    },
    Unknown(Why),
    /// Only in the heap: whatever the object at this path had in the same place on entry.
    Entry(Term, Sharing),
    /// Only in the heap: whatever this global's initializer has in the same place.
    Initializer(GlobalId),
}

impl Leaf {
    /// The foreign object whose contents it stands for.
    pub fn source(self) -> Option<Term> {
        if let Leaf::Entry(source, _) = self { Some(source) } else { None }
    }

    /// The object that it points at or into.
    pub fn object(self) -> Option<ObjectId> {
        match self {
            Leaf::Pointer(object, _) | Leaf::Inside(object) => Some(object),
            _ => None,
        }
    }
}

pub type Cases = SmallVec<[(Cond, Leaf); 2]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Never assigned, so any use is undefined; or, in a set of possibilities, none.
    Nothing,
    One(Leaf),
    /// On any path exactly one condition holds.
    Exact(Arc<[(Cond, Leaf)]>),
    /// Only in the heap and at loop headers: it is one of the leaves whose condition holds.
    Loose(Arc<[(Cond, Leaf)]>),
}

impl Value {
    /// From cases with distinct leaves.
    pub fn of(cases: &[(Cond, Leaf)], loose: bool) -> Value {
        match *cases {
            [] => Value::Nothing,
            [(guard, leaf)] if !loose || guard == Cond::TRUE => Value::One(leaf),
            _ if loose => Value::Loose(cases.into()),
            _ => Value::Exact(cases.into()),
        }
    }

    pub fn cases(&self) -> Cases {
        match self {
            Value::Nothing => Cases::new(),
            Value::One(leaf) => smallvec![(Cond::TRUE, *leaf)],
            Value::Exact(cases) | Value::Loose(cases) => Cases::from_slice(cases),
        }
    }

    pub fn leaves(&self) -> impl Iterator<Item = Leaf> + use<> {
        self.cases().into_iter().map(|case| case.1)
    }

    /// Those that it may point at or into, on any path.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + use<> {
        self.leaves().filter_map(Leaf::object)
    }

    pub fn is_loose(&self) -> bool {
        matches!(self, Value::Loose(_))
    }

    pub fn number(term: Term) -> Value {
        Value::One(Leaf::Number(term))
    }

    pub fn unknown(why: Why) -> Value {
        Value::One(Leaf::Unknown(why))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Text {
    Known(Name),
    /// That of the foreign `CHARSXP` at this path; with `true`, its very bytes rather than a translation.
    Of(Term, bool),
    Unknown,
}

impl Text {
    /// What can be said of a string with these bytes, whichever encoding it is marked with.
    pub fn in_any_encoding(self) -> Text {
        match self {
            Text::Known(text) if !text.as_str().is_ascii() => Text::Unknown,
            text => text,
        }
    }
}
