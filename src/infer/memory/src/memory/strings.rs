//! C strings.

use crate::{memory, numbers};
use sextant_context::prelude::*;
use sextant_ir::Piece;

/// A string that is put together in memory is read up to this length.
const MAX_BUILT_LENGTH: i64 = 256;
/// And only while it is one of at most this many.
const MAX_BUILT_TEXTS: usize = 40;

fn terminated(bytes: &[u8]) -> Option<Text> {
    Some(Text::Known(std::ffi::CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?.into()))
}

/// The strings that a `const char *` may point at. A null pointer is left out.
pub fn texts(cx: &mut Context, pointer: &Value) -> Vec<(Cond, Text)> {
    let mut cases = cx.cases(pointer);
    if cases.len() > 1 {
        cases.retain(|case| case.1 != Leaf::Number(cx.zero));
    }
    let mut found = Vec::new();
    for (guard, leaf) in cases {
        let texts =
            if let Leaf::Pointer(id, offset) = leaf { cx.under(guard, |cx| texts_at(cx, id, offset)) } else { None };
        let texts = texts.unwrap_or(vec![(Cond::TRUE, Text::Unknown)]);
        found.extend(texts.into_iter().map(|(inner, text)| (cx.and(guard, inner), text)));
    }
    found
}

pub fn map_texts(cx: &mut Context, pointer: &Value, work: impl FnMut(&mut Context, Text) -> Value) -> Value {
    let texts = self::texts(cx, pointer);
    cx.each(texts, work)
}

fn texts_at(cx: &mut Context, id: ObjectId, offset: Term) -> Option<Vec<(Cond, Text)>> {
    cx.footprint.note(id, Touch::Read, Facets::INTEGERS);
    let start = cx.literal(offset)?;
    let text = match cx.origin(id) {
        Origin::Constant(Constant::String(text)) => {
            Text::Known(text.as_str().get(usize::try_from(start - layout::DATA).ok()?..)?.into())
        }
        Origin::Foreign(path, role @ (Role::String | Role::Translation)) if start == layout::DATA => {
            Text::Of(path, role == Role::String)
        }
        Origin::Global(global) if cx.code.program[global].constant && start >= 0 => {
            match cx.code.program[global].initializer.as_ref()?.pieces[..] {
                [(0, Piece::Bytes(ref bytes))] if bytes.ends_with(&[0]) => terminated(bytes.get(start as usize..)?)?,
                _ => return built_texts(cx, id, start),
            }
        }
        Origin::Heap { .. } if start == 0 && cx.spellings.contains_key(&id) => {
            let cells = &cx.object(id).cells;
            (cells.known.is_empty() && cells.spoiled.is_none()).then(|| cx.spellings[&id])?
        }
        Origin::Stack | Origin::Heap { .. } | Origin::Global(_) => return built_texts(cx, id, start),
        _ => return None,
    };
    Some(vec![(Cond::TRUE, text)])
}

/// Reads byte by byte, splitting where a byte is one of several.
fn built_texts(cx: &mut Context, id: ObjectId, start: i64) -> Option<Vec<(Cond, Text)>> {
    let (mut open, mut found) = (vec![(Cond::TRUE, Vec::new())], Vec::new());
    for index in 0..MAX_BUILT_LENGTH {
        let at = cx.algebra.terms.int(start + index);
        let byte = memory::read(cx, id, Some(at), Ty::Int(8), None);
        for (cond, prefix) in std::mem::take(&mut open) {
            let cases = cx.under(cond, |cx| cx.cases(&byte));
            for &(guard, leaf) in cases.first().map(|_| &cases)? {
                let (cond, bytes) = (cx.and(cond, guard), [&prefix[..], &[cx.constant_of(leaf)? as u8]].concat());
                if bytes.ends_with(&[0]) { found.push((cond, terminated(&bytes)?)) } else { open.push((cond, bytes)) }
            }
        }
        if open.is_empty() || open.len() + found.len() > MAX_BUILT_TEXTS {
            break;
        }
    }
    open.is_empty().then_some(found)
}

/// What `strcmp` gives.
pub fn compare_texts(cx: &mut Context, left: &Value, right: &Value) -> Value {
    map_texts(cx, left, |cx, a| {
        map_texts(cx, right, |cx, b| match (a, b) {
            (Text::Known(a), Text::Known(b)) => cx.int(a.as_str().cmp(b.as_str()) as i64),
            (Text::Of(path, _), Text::Known(text)) | (Text::Known(text), Text::Of(path, _)) => {
                let (same, zero) = (numbers::spells(cx, path, text), cx.int(0));
                cx.choose(
                    same,
                    |_| zero,
                    |cx| {
                        let (lower, why) = (cx.choice(), cx.why(Cause::Data, "it depends on a string"));
                        let distance = cx.symbol(Range::new(1, Range::INT.high), why);
                        let negated = cx.algebra.terms.scale(distance, -1);
                        cx.pick(lower, Value::number(negated), Value::number(distance))
                    },
                )
            }
            _ => cx.data_dependent(),
        })
    })
}
