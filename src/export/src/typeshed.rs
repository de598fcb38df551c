//! Stubs in the JSON form of r-typeshed, which the type checker ry reads.
//!
//! A stub's type that names no class says that there is none. So a value whose class isn't known is `opaque`.

use crate::names::Names;
use crate::shapes::{is_null, lacks_attribute};
use serde::Serialize;
use serde_json::{Value, json};
use sextant_driver::{Report, RoutineReport};
use sextant_infer::Interface;
use sextant_shape::{Answer, RCode, Shape, Type, Usage, Word, implies, notation};
use std::collections::{BTreeMap, BTreeSet};

/// ry takes every fixed length up to this, and only some beyond it.
const MAX_LENGTH: u64 = 9;

#[derive(Serialize)]
struct Stub {
    mode: &'static str,
    length: String,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    members: BTreeSet<&'static str>,
    /// Values aren't followed, so any may be `NA`.
    na: bool,
    /// Empty for no class, and absent if it isn't known.
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<Vec<String>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<String, Stub>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub fn stubs(report: &Report) -> String {
    let mut names = Names::default();
    let functions = report.routines.iter().map(|routine| {
        // The bare name is often that of an R function around the routine, which has a signature of its own.
        let name = routine.written_as.as_ref().or(routine.aliases.first()).unwrap_or(&routine.name);
        (names.fresh(name), signature(routine))
    });
    let functions: BTreeMap<String, Value> = functions.collect();
    let version = report.version.as_deref().unwrap_or("0.0.0");
    let file = json!({ "schema_version": "1", "package": report.package, "version": version, "functions": functions });
    format!("{file:#}\n")
}

fn signature(routine: &RoutineReport) -> Value {
    let is_closed = routine.interface == Interface::Call && routine.params.is_some();
    let mut names = Names::default();
    let params = routine.params.iter().flatten().map(|param| {
        let name = names.fresh(if ["", "..."].contains(&param.name.as_str()) { "arg" } else { &param.name });
        let is_required = !routine.interface.takes_list();
        let mut stub = json!({ "name": name, "required": is_required });
        if let Some(required) = required_type(param, &routine.requires) {
            stub["type"] = json!(required);
        }
        stub
    });
    let params: Vec<Value> = params.chain((!is_closed).then(|| json!("..."))).collect();
    let names = routine.param_names();
    let first = names.first().map(|&name| RCode::Name(name.into()));
    let result = match routine.returns.as_deref() {
        None if !routine.interface.returns_object() => {
            json!(Stub {
                class: Some(Vec::new()),
                note: Some("the arguments, after the call".into()),
                ..Stub::of_modes(["list"])
            })
        }
        Some(shapes @ [_, ..]) if shapes.iter().all(|shape| shape.is.is_some() && shape.is == first) => json!("arg0"),
        shapes => json!(Stub::of(shapes.unwrap_or(&[Shape::default()]), &names)),
    };
    let mut signature = json!({ "params": params, "return": result });
    if routine.returns.as_ref().is_some_and(Vec::is_empty) {
        signature["no_return"] = true.into();
    }
    signature
}

/// Only where every call that returns has one of the types.
fn required_type(param: &Usage, requires: &[RCode]) -> Option<Stub> {
    let has_type = RCode::Name(param.name.clone()).has_type(&param.types);
    let modes: Vec<_> = param.types.iter().copied().map(mode).collect::<Option<_>>()?;
    (!modes.is_empty() && implies(requires, &has_type) == Answer::Yes).then(|| Stub::of_modes(modes))
}

fn mode(ty: Type) -> Option<&'static str> {
    match ty {
        Type::Null => Some("null"),
        _ if Type::FUNCTIONS.contains(&ty) => Some("function"),
        _ => (ty == Type::List || Type::ATOMIC.contains(&ty)).then(|| ty.name()),
    }
}

/// The class, which is empty if there is none, or `None` if that isn't known.
fn class_of(shape: &Shape) -> Option<Vec<String>> {
    if let Some(class) = &shape.class {
        return class.iter().cloned().collect();
    }
    let is_absent = match shape.attributes.get("class") {
        Some(alternatives) => alternatives.iter().all(is_null),
        None => shape.is.is_none() && lacks_attribute(shape, "class"),
    };
    (is_null(shape) || (is_absent && !shape.s4)).then(Vec::new)
}

/// The value that all the alternatives give.
fn shared<T: PartialEq>(shapes: &[Shape], value: impl Fn(&Shape) -> Option<T>) -> Option<T> {
    shapes.iter().map(value).reduce(|a, b| a.filter(|a| Some(a) == b.as_ref()))?
}

impl Stub {
    fn of_modes(modes: impl IntoIterator<Item = &'static str>) -> Self {
        let mut members: BTreeSet<_> = modes.into_iter().collect();
        let mode = if members.len() > 1 { "union" } else { members.pop_first().unwrap_or("opaque") };
        let (class, columns, note) = Default::default();
        Self { mode, length: "unknown".into(), members, na: mode != "null", class, columns, note }
    }

    /// ry reads a reference to a parameter only at the top, so an element is given none.
    fn of(shapes: &[Shape], params: &[&str]) -> Self {
        let opaque = |why: &str| Self { note: Some(format!("{why}: {}", notation(shapes))), ..Self::of_modes([]) };
        let Some(class) = shared(shapes, class_of) else {
            return opaque(if shapes.is_empty() { "no result" } else { "class unknown" });
        };
        let position = |code: &RCode| params.iter().position(|&name| RCode::Name(name.into()) == *code);
        let modes: Option<Vec<_>> = shapes.iter().map(|shape| mode(shape.ty?)).collect();
        let borrowed = shared(shapes, |shape| position(shape.type_of.as_ref()?));
        let mut stub = match (modes, borrowed) {
            (Some(modes), _) => Self::of_modes(modes),
            (None, Some(0)) => Self::of_modes(["arg0"]),
            (None, Some(2)) => Self::of_modes(["arg2"]),
            _ => Self::of_modes([]),
        };
        // ry drops the class of a union.
        if stub.mode == "union" && !class.is_empty() {
            stub = Self::of_modes([]);
        }
        stub.length =
            match shared(shapes, |shape| if is_null(shape) { Some(RCode::Whole(0)) } else { shape.length.clone() }) {
                Some(RCode::Whole(length @ ..=MAX_LENGTH)) => length.to_string(),
                Some(RCode::Call(Word::Length, object))
                    if let Some(position @ ..=2) = object.first().and_then(position) =>
                {
                    format!("arg{position}")
                }
                _ => stub.length,
            };
        if stub.mode == "list" {
            stub.columns = columns(shapes).unwrap_or_default();
        }
        Self { class: Some(class), note: Some(notation(shapes)), ..stub }
    }
}

/// ry takes the columns as complete, so there are none unless all are known.
fn columns(shapes: &[Shape]) -> Option<BTreeMap<String, Stub>> {
    let names: Vec<String> = shared(shapes, |shape| shape.names.clone()?.into_iter().collect())?;
    let column = |(position, name): (usize, &String)| {
        let each = shapes.iter().map(|shape| shape.elements.as_ref()?.get(position).cloned());
        Some((name.clone(), Stub::of(&each.collect::<Option<Vec<_>>>()?.concat(), &[])))
    };
    let columns: BTreeMap<_, _> = names.iter().enumerate().map(column).collect::<Option<_>>()?;
    (columns.len() == names.len() && !columns.contains_key("")).then_some(columns)
}
