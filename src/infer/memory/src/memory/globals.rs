//! Global variables: R's own, which are constants, and the program's, which are known only if nothing changes them.

use crate::memory;
use sextant_context::prelude::*;
use sextant_context::{cells, havoc, references};
use sextant_ir::{GlobalId, Initializer, Operand, Piece};
use sextant_library::{Operation, RGlobal, r_global};
use sextant_state::Cell;

/// A load at an unknown index of a larger table is just unknown.
const MAX_TABLE_ENTRIES: usize = 64;

fn piece_end((start, piece): &(u64, Piece)) -> i64 {
    let bytes = match piece {
        Piece::Bytes(bytes) => bytes.len() as u64,
        Piece::Scalar(ty, _) => ty.bytes().into(),
        Piece::Relative(_) => 4,
        Piece::Opaque(bytes) => *bytes,
    };
    (start + bytes) as i64
}

/// As a registration table is, which has to stay readable even where missing code could name it.
fn is_table_of_functions(contents: &Initializer) -> bool {
    contents.pieces.len() > 1
        && contents.pieces.iter().any(|piece| matches!(piece.1, Piece::Scalar(_, Operand::Function(_))))
}

pub fn constant_operand(cx: &mut Context, operand: Operand) -> Value {
    match operand {
        Operand::Int(value) => cx.int(value),
        Operand::Null => cx.int(0),
        Operand::Float(value) => Value::number(cx.algebra.terms.real(value)),
        Operand::Function(function) => Value::One(Leaf::Function(function)),
        Operand::Global(global, offset) => {
            Value::One(Leaf::Pointer(self::global(cx, global), cx.algebra.terms.int(offset)))
        }
        Operand::Undefined => Value::Nothing,
        Operand::Opaque | Operand::Inst(_) | Operand::Param(_) => {
            cx.unknown(Cause::NotModelled, "it is a constant that isn't modelled")
        }
    }
}

pub fn global(cx: &mut Context, global: GlobalId) -> ObjectId {
    if let Some(id) = cx.identities.find(Origin::Global(global)) {
        return id;
    }
    let code = cx.code.clone();
    let about = &code.program[global];
    let mut object = Object::memory(Value::One(Leaf::Initializer(global)));
    let own = r_global(&about.name).filter(|_| about.initializer.is_none());
    if let Some(own) = own {
        let (ty, value) = r_global_value(cx, own, about.name.as_str().into());
        object.cells.known.push(Cell { offset: 0, ty, value });
    } else if about.initializer.is_none() || (!cx.is_loading() && cx.writers.changing[global.index()]) {
        object = changing_global(cx, global, None);
    }
    let origin = if own.is_some() { Origin::Constant(Constant::Sink) } else { Origin::Global(global) };
    let id = cx.register(origin, Some(object), None);
    cx.identities.intern(Origin::Global(global), id);
    if own.is_none() && !about.constant {
        cx.identities.add_variable(global, id);
    }
    id
}

fn r_global_value(cx: &mut Context, global: RGlobal, name: Name) -> (Ty, Value) {
    let constant = match global {
        RGlobal::NaInteger => return (Ty::Int(32), cx.int(Algebra::NA)),
        RGlobal::Double(value) => return (Ty::Float(8), Value::number(cx.algebra.terms.real(value))),
        RGlobal::Counter => return (Ty::Int(32), cx.data_dependent()),
        RGlobal::Nil => Constant::Nil,
        RGlobal::Symbol(text) => Constant::Symbol(text.into()),
        RGlobal::BlankString => Constant::String("".into()),
        RGlobal::Object(_) => Constant::Special(name),
        RGlobal::Sink => Constant::Sink,
    };
    let id = cx.constant(constant);
    (Ty::Ptr, cx.reference(id))
}

pub fn why_changing(cx: &mut Context, global: GlobalId) -> Why {
    // A static local is named after its function too.
    let symbol = sextant_ir::source_name(&cx.code.program[global].name);
    let name = symbol.split(['.', ':']).rfind(|part| part.parse::<u32>().is_err()).unwrap_or_default().into();
    cx.why_about(Cause::State, "it comes from the global variable {}, which other calls can change", Some(name))
}

/// What can be said at any time of a global that changes. `first` is what it held once the package was loaded.
pub fn changing_global(cx: &mut Context, global: GlobalId, first: Option<ObjectId>) -> Object {
    let mut object = Object::memory(Value::unknown(why_changing(cx, global)));
    // What is looked up on first use is either still unset or what the lookup finds.
    let code = cx.code.clone();
    if let Some((lookup, names)) = cx.writers.cached[global.index()].then(|| code.cached_lookup(global)).flatten() {
        let names: Vec<Value> = names.iter().map(|&name| constant_operand(cx, name)).collect();
        let found = match code.library.operation(lookup) {
            Operation::Install => memory::install(cx, &names[0]),
            _ => memory::callable(cx, &names),
        };
        let unset = match first {
            Some(id) => memory::read(cx, id, Some(cx.zero), Ty::Ptr, None),
            None => initial_contents(cx, global, Some(cx.zero), Ty::Ptr),
        };
        object.cells.known.push(Cell { offset: 0, ty: Ty::Ptr, value: cx.either(&unset, &found) });
    }
    object
}

/// Havocs the globals that code out of view may have changed: all that can change, or those that `which` allows.
pub fn havoc_globals(cx: &mut Context, why: Why, which: impl Fn(&Context, GlobalId) -> bool) {
    cx.footprint.note_globals();
    for (global, id) in cx.identities.variables().to_vec() {
        if cx.writers.changing[global.index()] && cx.state.heap.get(id).is_some() && which(cx, global) {
            let (old, initial) = (cx.object(id), cx.identity(id).initial.clone());
            references::give_to_r(cx, old.children(), cx.writers.below[global.index()].as_seen());
            match initial.filter(|_| !cx.is_loading()) {
                Some(initial) => cx.put(id, &old, Object::clone(&initial)),
                None => havoc::facets(cx, id, Facets::CONTENTS, why),
            }
        }
    }
}

/// Lets any routine run between two steps of the loading.
pub fn interrupt_loading(cx: &mut Context, why: Why) {
    let (code, writers) = (cx.code.clone(), cx.writers.clone());
    for global in (0..).map(GlobalId).take(writers.changing.len()) {
        let is_set = code.program[global].initializer.as_ref().is_some_and(|it| !is_table_of_functions(it));
        if is_set && writers.changing[global.index()] && !writers.cached[global.index()] {
            havoc_global_while_loading(cx, global, Facets::CONTENTS, Facets::NONE, why);
        }
    }
}

/// While the package loads, even a global that is later fixed can be set by a call that isn't followed.
pub fn havoc_global_while_loading(cx: &mut Context, global: GlobalId, direct: Facets, deep: Facets, why: Why) {
    let id = self::global(cx, global);
    havoc::through(cx, &cx.reference(id), direct, deep, why);
}

/// What a global's initializer has at an offset.
pub(crate) fn initial_contents(cx: &mut Context, global: GlobalId, offset: Option<Term>, ty: Ty) -> Value {
    let code = cx.code.clone();
    let (Some(contents), Some(offset)) = (&code.program[global].initializer, offset) else {
        return cx.data_dependent();
    };
    if let Some(offset) = cx.literal(offset) {
        return initial_at(cx, contents, offset, ty);
    }
    if matches!(ty, Ty::Float(_)) {
        return cx.data_dependent();
    }
    // Going by entry keeps the link between an index and what it finds.
    let affine = cx.algebra.terms.affine(offset);
    let stride = affine.scale.unsigned_abs().max(1);
    if contents.size / stride > MAX_TABLE_ENTRIES as u64 || stride < ty.bytes().into() {
        return cx.data_dependent();
    }
    let places = (affine.offset.rem_euclid(stride as i64)..contents.size as i64).step_by(stride as usize);
    let places: Vec<(Cond, i64)> = places.map(|at| (cx.algebra.is(offset, at), at)).collect();
    cx.each(places, |cx, at| initial_at(cx, contents, at, ty))
}

fn initial_at(cx: &mut Context, contents: &Initializer, offset: i64, ty: Ty) -> Value {
    let end = offset.saturating_add(ty.bytes().into());
    let pieces = &contents.pieces[contents.pieces.partition_point(|piece| piece_end(piece) <= offset)..];
    match pieces.first() {
        _ if offset < 0 || offset >= contents.size as i64 => cx.data_dependent(),
        Some((start, Piece::Relative(target))) if *start as i64 == offset && ty == Ty::Ptr => {
            constant_operand(cx, *target)
        }
        Some((start, Piece::Scalar(stored, value))) if *start as i64 == offset && *stored == ty => {
            constant_operand(cx, *value)
        }
        Some(piece) if (piece.0 as i64) < end => {
            let byte = |at: i64| match pieces.iter().take(8).find(|piece| piece.0 as i64 <= at && at < piece_end(piece))
            {
                Some((start, Piece::Bytes(bytes))) => Some(bytes[(at - *start as i64) as usize]),
                Some((start, Piece::Scalar(_, Operand::Int(value)))) => {
                    Some(value.to_le_bytes()[(at - *start as i64) as usize])
                }
                Some(_) => None,
                None => Some(0),
            };
            match matches!(ty, Ty::Int(_)).then(|| (offset..end).map(byte).collect::<Option<Vec<u8>>>()).flatten() {
                Some(bytes) => cx.int(cells::little_endian(&bytes)),
                None => cx.data_dependent(),
            }
        }
        _ => cx.int(0),
    }
}
