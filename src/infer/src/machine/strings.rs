//! C strings.

use super::{Machine, layout};
use crate::domain::{Constant, Leaf, ObjectId, Origin, Role, Value};
use sextant_ir::{Piece, Ty};
use sextant_shape::{Cond, Name, Op, Term};

/// A string that is put together in memory is read up to this length.
const MAX_BUILT_LENGTH: i64 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Text {
    Known(Name),
    /// That of the foreign `CHARSXP` at this path; with `true`, its very bytes rather than a translation.
    Of(Term, bool),
    Unknown,
}

impl Machine {
    /// The strings that a `const char *` may point at. A null pointer is left out.
    pub fn texts(&mut self, pointer: &Value) -> Vec<(Cond, Text)> {
        let mut cases = self.cases(pointer);
        if cases.len() > 1 {
            cases.retain(|case| case.1 != Leaf::Number(self.zero));
        }
        let read = |(guard, leaf)| match leaf {
            Leaf::Pointer(id, offset) => {
                (guard, self.under(guard, |machine| machine.text_at(id, offset)).unwrap_or(Text::Unknown))
            }
            _ => (guard, Text::Unknown),
        };
        cases.into_iter().map(read).collect()
    }

    pub fn map_texts(&mut self, pointer: &Value, work: impl FnMut(&mut Machine, Text) -> Value) -> Value {
        let texts = self.texts(pointer);
        self.each(texts, work)
    }

    fn text_at(&mut self, id: ObjectId, offset: Term) -> Option<Text> {
        let start = self.algebra.terms.constant(offset)?;
        let known =
            |bytes: &[u8]| Some(Text::Known(std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?.into()));
        match self.identity(id).origin {
            Origin::Constant(Constant::String(text)) => {
                Some(Text::Known(text.as_str().get(usize::try_from(start - layout::DATA).ok()?..)?.into()))
            }
            Origin::Foreign(path, role @ (Role::String | Role::Translation)) => {
                (start == layout::DATA).then_some(Text::Of(path, role == Role::String))
            }
            Origin::Global(global) if self.code.program[global].constant && start >= 0 => {
                match self.code.program[global].initializer.as_ref()?.pieces[..] {
                    [(0, Piece::Bytes(ref bytes))] if bytes.ends_with(&[0]) => known(bytes.get(start as usize..)?),
                    _ => known(&self.bytes_at(id, start)?),
                }
            }
            Origin::Stack | Origin::Heap { .. } | Origin::Global(_) => known(&self.bytes_at(id, start)?),
            _ => None,
        }
    }

    fn bytes_at(&mut self, id: ObjectId, start: i64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.last() != Some(&0) && (bytes.len() as i64) < MAX_BUILT_LENGTH {
            let at = self.algebra.terms.int(start + bytes.len() as i64);
            let byte = self.read(id, Some(at), Ty::Int(8), None);
            bytes.push(self.as_constant(&byte)? as u8);
        }
        Some(bytes)
    }

    /// The condition under which a foreign string has some text.
    pub fn spells(&mut self, path: Term, text: Name) -> Cond {
        // `NA` spells "NA" in C alone, and other than ASCII compares differently in each encoding.
        if text.as_str() == "NA" || !text.as_str().is_ascii() {
            return self.algebra.choice();
        }
        let text = self.algebra.terms.text(text);
        self.algebra.fact(Op::Spells, &[path, text])
    }

    /// What `strcmp` gives.
    pub fn compare_texts(&mut self, left: &Value, right: &Value) -> Value {
        self.map_texts(left, |machine, a| {
            machine.map_texts(right, |machine, b| match (a, b) {
                (Text::Known(a), Text::Known(b)) => machine.int(a.as_str().cmp(b.as_str()) as i64),
                (Text::Of(path, _), Text::Known(text)) | (Text::Known(text), Text::Of(path, _)) => {
                    let (same, zero) = (machine.spells(path, text), machine.int(0));
                    machine.choose(
                        same,
                        |_| zero,
                        |machine| {
                            let (lower, below, above) = (machine.algebra.choice(), machine.int(-1), machine.int(1));
                            machine.pick(lower, below, above)
                        },
                    )
                }
                _ => machine.data_dependent(),
            })
        })
    }
}
