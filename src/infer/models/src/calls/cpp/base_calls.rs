//! The functions of base R that Rcpp evaluates in order to convert an object.

use crate::calls::c_library;
use crate::objects;
use sextant_context::prelude::*;
use sextant_context::record;
use sextant_memory::{memory, numbers, r_code};
use sextant_shape::identifier;
use sextant_state::Use;

/// A data frame with more columns than this isn't followed column by column.
const MAX_COLUMNS: i64 = 64;
/// `data.frame` takes these for its own arguments.
const ARGUMENTS: [&str; 5] = ["row.names", "check.rows", "check.names", "fix.empty.names", "stringsAsFactors"];

/// The result of `eval`, if a library's own code evaluates a call of a function that is understood.
pub(crate) fn evaluate_known_call(cx: &mut Context, call: &Value, why: Why) -> Option<Value> {
    let [(_, Leaf::Pointer(first, _))] = cx.cases(call)[..] else { return None };
    let cells = (cx.origin(first) == Origin::Cons).then(|| objects::chain_cells(cx, first))??;
    let parts: Vec<Value> = cells.iter().map(|&cell| objects::link(cx, &cx.reference(cell), layout::CAR)).collect();
    let head = parts[0].leaves().next().filter(|_| parts[0].cases().len() == 1)?.object()?;
    let Origin::Constant(Constant::Symbol(function)) = cx.origin(head) else { return None };
    let convert = |cx: &mut Context, ty: Type, object: &Value| {
        record::uses(cx, object, [Use::Coerced(Some(ty))]);
        converted(cx, object, ty, why)
    };
    Some(match (function.as_str(), &parts[1..]) {
        ("stop", _) => {
            cx.assume(Cond::FALSE);
            Value::Nothing
        }
        ("as.character", [object]) => convert(cx, Type::Character, object),
        ("as.list", [object]) => convert(cx, Type::List, object),
        ("as.expression", [object]) => other(cx, object, &[Type::Expression], why),
        ("as.environment", [object]) => {
            // Several positions give a list of environments.
            let are_positions = cx.has_type(object, &[Type::Integer, Type::Double]);
            let several = |cx: &mut Context| other(cx, object, &[Type::Environment, Type::List], why);
            cx.choose(are_positions, several, |cx| other(cx, object, &[Type::Environment], why))
        }
        ("as.call", [object]) => other(cx, object, &[Type::Language], why),
        ("as.pairlist", [object]) => other(cx, object, &[Type::Pairlist, Type::Null], why),
        ("as.data.frame", [object]) => data_frame(cx, object, Cond::FALSE, why),
        ("as.data.frame", [object, makes_factors]) => {
            let tag = objects::link(cx, &cx.reference(cells[2]), layout::TAG);
            (tag == cx.constant_reference(Constant::Symbol("stringsAsFactors".into()))).then_some(())?;
            let flag = objects::as_scalar(cx, makes_factors, Type::Logical);
            let keeps_strings = cx.within(&flag, Range::point(0));
            let makes_factors = cx.not(keeps_strings);
            data_frame(cx, object, makes_factors, why)
        }
        ("names<-", [object, value]) => renamed(cx, object, value, why),
        _ => return None,
    })
}

/// Whether an object is a vector of one of some types, with no class that would choose a method.
fn is_plain(cx: &mut Context, object: &Value, types: &[Type]) -> Cond {
    let (fits, has_class) = (cx.has_type(object, types), objects::has_class(cx, object));
    cx.without(fits, has_class)
}

/// What a method makes of an object, of which only the type is sure.
fn other(cx: &mut Context, object: &Value, types: &[Type], why: Why) -> Value {
    cx.escape(object);
    r_code::run(cx, Evaluation::Incidental, why);
    cx.opaque_with(types, why)
}

fn converted(cx: &mut Context, object: &Value, ty: Type, why: Why) -> Value {
    let (plain, is_null) = (is_plain(cx, object, Type::ATOMIC), cx.is_null(object));
    let plain = cx.or(plain, is_null);
    let alike = |cx: &mut Context| {
        let length = objects::length(cx, object);
        let vector = objects::computed_vector(cx, ty, &length);
        objects::fill(cx, vector, |cx, vector| {
            if ty == Type::List {
                objects::havoc_attributes(cx, vector, Cause::Data, "it may be left over from what R converted");
            }
        })
    };
    cx.choose(plain, alike, |cx| other(cx, object, &[ty], why))
}

fn renamed(cx: &mut Context, object: &Value, value: &Value, why: Why) -> Value {
    let [plain, plain_value] = [object, value].map(|part| is_plain(cx, part, Type::VECTORS));
    let removes = cx.is_null(value);
    let plain_value = cx.or(plain_value, removes);
    let plain = cx.and(plain, plain_value);
    let copy = |cx: &mut Context| {
        let copy = objects::duplicate(cx, object, false);
        objects::set_attribute(cx, &copy, *attribute::NAMES, value);
        copy
    };
    let by_method = |cx: &mut Context| {
        cx.escape(value);
        let (kind, result) = (cx.kind(object), other(cx, object, &[], why));
        restate(cx, result, |object| object.kind = kind)
    };
    cx.choose(plain, copy, by_method)
}

/// Says more about a new opaque object.
fn restate(cx: &mut Context, opaque: Value, edit: impl FnOnce(&mut Object)) -> Value {
    if let Some(id) = opaque.leaves().find_map(Leaf::object) {
        let mut object = Object::clone(&cx.object(id));
        edit(&mut object);
        cx.identities[id].initial = Some(object.into());
    }
    opaque
}

fn data_frame(cx: &mut Context, list: &Value, makes_factors: Cond, why: Why) -> Value {
    record::uses(cx, list, [Use::Coerced(Some(Type::List))]);
    cx.map_objects(list, |cx, id| {
        let list = cx.reference(id);
        let Some((columns, labels)) = columns_of(cx, id) else { return other(cx, &list, &[Type::List], why) };
        let mut plain = is_plain(cx, &list, &[Type::List]);
        for column in &columns {
            let (is_vector, has_dim) =
                (is_plain(cx, column, Type::ATOMIC), objects::has_attribute(cx, column, *attribute::DIM));
            let fits = cx.without(is_vector, has_dim);
            plain = cx.and(plain, fits);
        }
        let by_columns = |cx: &mut Context| frame_of(cx, &columns, labels, makes_factors, why);
        cx.choose(plain, by_columns, |cx| other(cx, &list, &[Type::List], why))
    })
}

/// The elements of a short list that the code made, and their names if `data.frame` keeps those.
fn columns_of(cx: &mut Context, id: ObjectId) -> Option<(Vec<Value>, Option<Vec<Name>>)> {
    let (list, length) = (cx.reference(id), objects::object_length(cx, id));
    let is_list = cx.object_has_type(id, &[Type::List]);
    let count = cx.as_constant(&length).filter(|count| (1..=MAX_COLUMNS).contains(count))?;
    (cx.origin(id) == Origin::Made && cx.certain(is_list)).then_some(())?;
    let columns = (0..count).map(|index| objects::element_at(cx, &list, index, Role::Object)).collect();
    let given = objects::peek_attribute(cx, &list, *attribute::NAMES);
    let is_named = cx.has_type(&given, &[Type::Character]);
    let mut labels = cx.certain(is_named).then(Vec::new);
    for index in 0..count {
        labels = labels.and_then(|mut labels: Vec<Name>| {
            let string = objects::element_at(cx, &given, index, Role::String);
            let bytes = objects::data(cx, &string);
            let [(_, Text::Known(label))] = memory::texts(cx, &bytes)[..] else { return None };
            (is_kept_as_label(label.as_str()) && !labels.contains(&label)).then(|| labels.push(label))?;
            Some(labels)
        });
    }
    Some((columns, labels))
}

fn is_kept_as_label(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && identifier(name) == name
        && !ARGUMENTS.contains(&name)
}

/// Shorter columns are recycled. One that isn't may be the very object that was given.
fn frame_of(cx: &mut Context, columns: &[Value], labels: Option<Vec<Name>>, makes_factors: Cond, why: Why) -> Value {
    let lengths: Vec<Value> = columns.iter().map(|column| objects::length(cx, column)).collect();
    let rows = lengths[1..]
        .iter()
        .fold(lengths[0].clone(), |most, length| c_library::extreme(cx, Op::Max, &[most, length.clone()]));
    let mut has_names = Cond::FALSE;
    let mut elements = Vec::new();
    for column in columns {
        let (is_text, is_named) =
            (cx.has_type(column, &[Type::Character]), objects::has_attribute(cx, column, *attribute::NAMES));
        has_names = cx.or(has_names, is_named);
        let (is_factor, integer, kind) = (cx.and(is_text, makes_factors), cx.type_code(Type::Integer), cx.kind(column));
        let kind = cx.pick(is_factor, integer, kind);
        cx.escape(column);
        let opaque = cx.opaque_with(&[], why);
        elements.push(restate(cx, opaque, |object| (object.kind, object.length) = (kind, rows.clone())));
    }
    let strings = |cx: &mut Context, texts: &[Name]| {
        let strings: Vec<Value> = texts.iter().map(|&text| objects::string_of(cx, Text::Known(text))).collect();
        objects::vector_of(cx, Type::Character, &strings)
    };
    let count = cx.int(columns.len() as i64);
    let labels = match labels {
        Some(labels) => strings(cx, &labels),
        None => objects::computed_vector(cx, Type::Character, &count),
    };
    let class = strings(cx, &["data.frame".into()]);
    let (zero, missing) = (cx.int(0), cx.int(Algebra::NA));
    let negated = numbers::compute(cx, BinaryOp::Sub, &zero, &rows);
    let numbered = objects::vector_of(cx, Type::Integer, &[missing, negated]);
    // A column's names are used if they are unique.
    let are_unique = cx.choice();
    let is_labelled = cx.and(has_names, are_unique);
    let row_names = cx.choose(is_labelled, |cx| objects::computed_vector(cx, Type::Character, &rows), |_| numbered);
    let frame = objects::vector_of(cx, Type::List, &elements);
    objects::fill(cx, frame, |cx, frame| {
        for (name, value) in
            [(*attribute::NAMES, labels), (*attribute::CLASS, class), (*attribute::ROW_NAMES, row_names)]
        {
            objects::set_attribute(cx, frame, name, &value);
        }
    })
}
