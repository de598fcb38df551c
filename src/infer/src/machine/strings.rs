//! C strings.

use super::{Machine, Touch, layout};
use crate::contract::Use;
use crate::domain::{Constant, Facets, Leaf, ObjectId, Origin, Role, Value};
use sextant_ir::{Piece, Ty};
use sextant_shape::{Cause, Cond, Name, Op, Range, Term};

/// A string that is put together in memory is read up to this length.
const MAX_BUILT_LENGTH: i64 = 256;
/// And only while it is one of at most this many.
const MAX_BUILT_TEXTS: usize = 40;
const MAX_TABLE_NAMES: i64 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Text {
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

fn terminated(bytes: &[u8]) -> Option<Text> {
    Some(Text::Known(std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?.into()))
}

impl Machine {
    /// The strings that a `const char *` may point at. A null pointer is left out.
    pub fn texts(&mut self, pointer: &Value) -> Vec<(Cond, Text)> {
        let mut cases = self.cases(pointer);
        if cases.len() > 1 {
            cases.retain(|case| case.1 != Leaf::Number(self.zero));
        }
        let mut found = Vec::new();
        for (guard, leaf) in cases {
            let texts = if let Leaf::Pointer(id, offset) = leaf {
                self.under(guard, |machine| machine.texts_at(id, offset))
            } else {
                None
            };
            let texts = texts.unwrap_or(vec![(Cond::TRUE, Text::Unknown)]);
            found.extend(texts.into_iter().map(|(inner, text)| (self.and(guard, inner), text)));
        }
        found
    }

    /// The strings of an array that ends with `""`, if it is sure where that is.
    pub fn name_table(&mut self, array: Leaf) -> Option<Vec<Value>> {
        let mut names = Vec::new();
        for index in 0..MAX_TABLE_NAMES {
            let address = self.field(&Value::One(array), index * layout::POINTER);
            let name = self.load(&address, Ty::Ptr);
            let is_end =
                |text: &(_, Text)| if let Text::Known(text) = text.1 { Some(text.as_str().is_empty()) } else { None };
            match self.texts(&name).iter().map(is_end).collect::<Option<Vec<bool>>>()?[..] {
                [true] => return Some(names),
                ref ends @ [_, ..] if !ends.contains(&true) => names.push(name),
                _ => return None,
            }
        }
        None
    }

    pub fn map_texts(&mut self, pointer: &Value, work: impl FnMut(&mut Machine, Text) -> Value) -> Value {
        let texts = self.texts(pointer);
        self.each(texts, work)
    }

    fn texts_at(&mut self, id: ObjectId, offset: Term) -> Option<Vec<(Cond, Text)>> {
        self.accesses.note(id, Touch::Read, Facets::INTEGERS);
        let start = self.algebra.terms.constant(offset)?;
        let text = match self.identity(id).origin {
            Origin::Constant(Constant::String(text)) => {
                Text::Known(text.as_str().get(usize::try_from(start - layout::DATA).ok()?..)?.into())
            }
            Origin::Foreign(path, role @ (Role::String | Role::Translation)) if start == layout::DATA => {
                Text::Of(path, role == Role::String)
            }
            Origin::Global(global) if self.code.program[global].constant && start >= 0 => {
                match self.code.program[global].initializer.as_ref()?.pieces[..] {
                    [(0, Piece::Bytes(ref bytes))] if bytes.ends_with(&[0]) => {
                        terminated(bytes.get(start as usize..)?)?
                    }
                    _ => return self.built_texts(id, start),
                }
            }
            Origin::Heap { .. } if start == 0 && self.spellings.contains_key(&id) => {
                let cells = &self.object(id).cells;
                (cells.known.is_empty() && cells.spoiled.is_none()).then(|| self.spellings[&id])?
            }
            Origin::Stack | Origin::Heap { .. } | Origin::Global(_) => return self.built_texts(id, start),
            _ => return None,
        };
        Some(vec![(Cond::TRUE, text)])
    }

    /// Reads byte by byte, splitting where a byte is one of several.
    fn built_texts(&mut self, id: ObjectId, start: i64) -> Option<Vec<(Cond, Text)>> {
        let (mut open, mut found) = (vec![(Cond::TRUE, Vec::new())], Vec::new());
        for index in 0..MAX_BUILT_LENGTH {
            let at = self.algebra.terms.int(start + index);
            let byte = self.read(id, Some(at), Ty::Int(8), None);
            for (cond, prefix) in std::mem::take(&mut open) {
                let cases = self.under(cond, |machine| machine.cases(&byte));
                for &(guard, leaf) in cases.first().map(|_| &cases)? {
                    let (cond, bytes) =
                        (self.and(cond, guard), [&prefix[..], &[self.constant_of(leaf)? as u8]].concat());
                    if bytes.ends_with(&[0]) {
                        found.push((cond, terminated(&bytes)?))
                    } else {
                        open.push((cond, bytes))
                    }
                }
            }
            if open.is_empty() || open.len() + found.len() > MAX_BUILT_TEXTS {
                break;
            }
        }
        open.is_empty().then_some(found)
    }

    /// The condition under which a foreign string has some text.
    pub fn spells(&mut self, path: Term, text: Name) -> Cond {
        if self.algebra.terms.op(path) == Some(Op::Element) {
            self.note_use(self.algebra.terms.child(path, 0), Use::ComparedWith(text));
        }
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
                            let (lower, why) =
                                (machine.algebra.choice(), machine.why(Cause::Data, "it depends on a string"));
                            let distance = machine.symbol(Range::new(1, Range::INT.high), why);
                            let negated = machine.algebra.terms.scale(distance, -1);
                            machine.pick(lower, Value::number(negated), Value::number(distance))
                        },
                    )
                }
                _ => machine.data_dependent(),
            })
        })
    }
}
