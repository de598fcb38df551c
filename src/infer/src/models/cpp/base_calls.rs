//! The functions of base R that Rcpp evaluates in order to convert an object.

use crate::contract::Use;
use crate::domain::{Constant, Evaluation, Leaf, Object, ObjectId, Origin, Role, Value, Why};
use crate::machine::{Machine, Text, layout};
use crate::objects::names;
use sextant_ir::BinaryOp;
use sextant_shape::{Algebra, Cause, Cond, Name, Op, Range, Type, identifier};

/// A data frame with more columns than this isn't followed column by column.
const MAX_COLUMNS: i64 = 64;

/// `data.frame` takes these for its own arguments.
const ARGUMENTS: [&str; 5] = ["row.names", "check.rows", "check.names", "fix.empty.names", "stringsAsFactors"];

/// The result of `eval`, if a library's own code evaluates a call of a function that is understood.
pub(in crate::models) fn evaluate_known_call(machine: &mut Machine, call: &Value, why: Why) -> Option<Value> {
    let [(_, Leaf::Pointer(first, _))] = machine.cases(call)[..] else { return None };
    let cells = (machine.identity(first).origin == Origin::Cons).then(|| machine.chain_cells(first))??;
    let parts: Vec<Value> = cells.iter().map(|&cell| machine.link(&machine.reference(cell), layout::CAR)).collect();
    let head = parts[0].leaves().next().filter(|_| parts[0].cases().len() == 1)?.object()?;
    let Origin::Constant(Constant::Symbol(function)) = machine.identity(head).origin else { return None };
    let convert = |machine: &mut Machine, ty: Type, object: &Value| {
        machine.note_uses(object, [Use::Coerced(Some(ty))]);
        converted(machine, object, ty, why)
    };
    Some(match (function.as_str(), &parts[1..]) {
        ("stop", _) => {
            machine.assume(Cond::FALSE);
            Value::Nothing
        }
        ("as.character", [object]) => convert(machine, Type::Character, object),
        ("as.list", [object]) => convert(machine, Type::List, object),
        ("as.expression", [object]) => other(machine, object, &[Type::Expression], why),
        ("as.environment", [object]) => {
            // Several positions give a list of environments.
            let are_positions = machine.has_type(object, &[Type::Integer, Type::Double]);
            let several = |machine: &mut Machine| other(machine, object, &[Type::Environment, Type::List], why);
            machine.choose(are_positions, several, |machine| other(machine, object, &[Type::Environment], why))
        }
        ("as.call", [object]) => other(machine, object, &[Type::Language], why),
        ("as.pairlist", [object]) => other(machine, object, &[Type::Pairlist, Type::Null], why),
        ("as.data.frame", [object]) => data_frame(machine, object, Cond::FALSE, why),
        ("as.data.frame", [object, makes_factors]) => {
            let tag = machine.link(&machine.reference(cells[2]), layout::TAG);
            (tag == machine.constant_reference(Constant::Symbol("stringsAsFactors".into()))).then_some(())?;
            let flag = machine.as_scalar(makes_factors, Type::Logical);
            let keeps_strings = machine.within(&flag, Range::point(0));
            let makes_factors = machine.not(keeps_strings);
            data_frame(machine, object, makes_factors, why)
        }
        ("names<-", [object, value]) => renamed(machine, object, value, why),
        _ => return None,
    })
}

/// Whether an object is a vector of one of some types, with no class that would choose a method.
fn is_plain(machine: &mut Machine, object: &Value, types: &[Type]) -> Cond {
    let (fits, has_class) = (machine.has_type(object, types), machine.has_class(object));
    machine.algebra.conds.without(fits, has_class)
}

/// What a method makes of an object, of which only the type is sure.
fn other(machine: &mut Machine, object: &Value, types: &[Type], why: Why) -> Value {
    machine.escape(object);
    machine.run_r_code(Evaluation::Incidental, why);
    machine.outsider_with(types, why)
}

fn converted(machine: &mut Machine, object: &Value, ty: Type, why: Why) -> Value {
    let (plain, is_null) = (is_plain(machine, object, Type::ATOMIC), machine.is_null(object));
    let plain = machine.or(plain, is_null);
    let alike = |machine: &mut Machine| {
        let length = machine.length(object);
        let vector = machine.computed_vector(ty, &length);
        machine.fill(vector, |machine, vector| {
            if ty == Type::List {
                machine.forget_attributes(vector, Cause::Data, "it may be left over from what R converted");
            }
        })
    };
    machine.choose(plain, alike, |machine| other(machine, object, &[ty], why))
}

fn renamed(machine: &mut Machine, object: &Value, value: &Value, why: Why) -> Value {
    let [plain, plain_value] = [object, value].map(|part| is_plain(machine, part, Type::VECTORS));
    let removes = machine.is_null(value);
    let plain_value = machine.or(plain_value, removes);
    let plain = machine.and(plain, plain_value);
    let copy = |machine: &mut Machine| {
        let copy = machine.duplicate(object, false);
        machine.set_attribute(&copy, *names::NAMES, value);
        copy
    };
    let by_method = |machine: &mut Machine| {
        machine.escape(value);
        let (kind, result) = (machine.kind(object), other(machine, object, &[], why));
        restate(machine, result, |object| object.kind = kind)
    };
    machine.choose(plain, copy, by_method)
}

/// Says more about a new outsider.
fn restate(machine: &mut Machine, outsider: Value, edit: impl FnOnce(&mut Object)) -> Value {
    if let Some(id) = outsider.leaves().find_map(Leaf::object) {
        let mut object = Object::clone(&machine.object(id));
        edit(&mut object);
        machine.identities[id.0 as usize].initial = Some(object.into());
    }
    outsider
}

fn data_frame(machine: &mut Machine, list: &Value, makes_factors: Cond, why: Why) -> Value {
    machine.note_uses(list, [Use::Coerced(Some(Type::List))]);
    machine.map_objects(list, |machine, id| {
        let list = machine.reference(id);
        let Some((columns, labels)) = columns_of(machine, id) else { return other(machine, &list, &[Type::List], why) };
        let mut plain = is_plain(machine, &list, &[Type::List]);
        for column in &columns {
            let (is_vector, has_dim) =
                (is_plain(machine, column, Type::ATOMIC), machine.has_attribute(column, *names::DIM));
            let fits = machine.algebra.conds.without(is_vector, has_dim);
            plain = machine.and(plain, fits);
        }
        let by_columns = |machine: &mut Machine| frame_of(machine, &columns, labels, makes_factors, why);
        machine.choose(plain, by_columns, |machine| other(machine, &list, &[Type::List], why))
    })
}

/// The elements of a short list that the code made, and their names if `data.frame` keeps those.
fn columns_of(machine: &mut Machine, id: ObjectId) -> Option<(Vec<Value>, Option<Vec<Name>>)> {
    let (list, length) = (machine.reference(id), machine.object_length(id));
    let is_list = machine.object_has_type(id, &[Type::List]);
    let count = machine.as_constant(&length).filter(|count| (1..=MAX_COLUMNS).contains(count))?;
    (machine.identity(id).origin == Origin::Made && machine.certain(is_list)).then_some(())?;
    let columns = (0..count).map(|index| machine.element_at(&list, index, Role::Object)).collect();
    let given = machine.peek_attribute(&list, *names::NAMES);
    let is_named = machine.has_type(&given, &[Type::Character]);
    let mut labels = machine.certain(is_named).then(Vec::new);
    for index in 0..count {
        labels = labels.and_then(|mut labels: Vec<Name>| {
            let string = machine.element_at(&given, index, Role::String);
            let bytes = machine.data(&string);
            let [(_, Text::Known(label))] = machine.texts(&bytes)[..] else { return None };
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
fn frame_of(
    machine: &mut Machine,
    columns: &[Value],
    labels: Option<Vec<Name>>,
    makes_factors: Cond,
    why: Why,
) -> Value {
    let lengths: Vec<Value> = columns.iter().map(|column| machine.length(column)).collect();
    let rows = lengths[1..].iter().fold(lengths[0].clone(), |most, length| {
        super::super::c_library::extreme(machine, Op::Max, &[most, length.clone()])
    });
    let mut has_names = Cond::FALSE;
    let mut elements = Vec::new();
    for column in columns {
        let (is_text, is_named) =
            (machine.has_type(column, &[Type::Character]), machine.has_attribute(column, *names::NAMES));
        has_names = machine.or(has_names, is_named);
        let (is_factor, integer, kind) =
            (machine.and(is_text, makes_factors), machine.type_code(Type::Integer), machine.kind(column));
        let kind = machine.pick(is_factor, integer, kind);
        machine.escape(column);
        let outsider = machine.outsider_with(&[], why);
        elements.push(restate(machine, outsider, |object| (object.kind, object.length) = (kind, rows.clone())));
    }
    let strings = |machine: &mut Machine, texts: &[Name]| {
        let strings: Vec<Value> = texts.iter().map(|&text| machine.string_of(Text::Known(text))).collect();
        machine.vector_of(Type::Character, &strings)
    };
    let count = machine.int(columns.len() as i64);
    let labels = match labels {
        Some(labels) => strings(machine, &labels),
        None => machine.computed_vector(Type::Character, &count),
    };
    let class = strings(machine, &["data.frame".into()]);
    let (zero, missing) = (machine.int(0), machine.int(Algebra::NA));
    let negated = machine.compute(BinaryOp::Sub, &zero, &rows);
    let numbered = machine.vector_of(Type::Integer, &[missing, negated]);
    // A column's names are used if they are unique.
    let are_unique = machine.algebra.choice();
    let is_labelled = machine.and(has_names, are_unique);
    let row_names =
        machine.choose(is_labelled, |machine| machine.computed_vector(Type::Character, &rows), |_| numbered);
    let frame = machine.vector_of(Type::List, &elements);
    machine.fill(frame, |machine, frame| {
        for (name, value) in [(*names::NAMES, labels), (*names::CLASS, class), (*names::ROW_NAMES, row_names)] {
            machine.set_attribute(frame, name, &value);
        }
    })
}
