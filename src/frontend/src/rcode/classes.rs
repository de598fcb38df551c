//! The type of a new object of each S4 class that the code defines.

use super::syntax::Expr;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const PLAIN: &str = "S4";
const CLASS_PARAMETERS: [&str; 4] = ["Class", "representation", "prototype", "contains"];
const DEEPEST_ANCESTRY: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Class {
    name: String,
    /// The definition is certain to be evaluated.
    certain: bool,
    /// `None` where it is computed.
    makeup: Option<Makeup>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Makeup {
    parents: Vec<String>,
    is_virtual: bool,
    /// The type of the prototype's data part, if it gives one.
    data: Option<String>,
}

impl Class {
    pub fn of(call: Expr, certain: bool) -> Option<Class> {
        let (name, makeup) = match call.callee()? {
            "setClass" => (call.matched(CLASS_PARAMETERS)[0], class_makeup(call)),
            "setRefClass" => {
                let [name, _, contains] = call.matched(["Class", "fields", "contains"]);
                let parents = contains.map_or(Some(Vec::new()), Expr::strings);
                (name, parents.map(|parents| Makeup::new(parents, true, Some(PLAIN))))
            }
            "setClassUnion" => (call.matched(["name"])[0], None),
            _ => return None,
        };
        let is_plain = call.arguments().iter().all(|argument| argument.value.kind() != "dots");
        Some(Class { name: name?.string()?.into(), certain, makeup: makeup.filter(|_| is_plain) })
    }
}

impl Makeup {
    fn new(parents: Vec<&str>, has_slots: bool, data: Option<&str>) -> Makeup {
        let is_virtual = parents.contains(&"VIRTUAL") || parents.is_empty() && !has_slots;
        let parents = parents.into_iter().filter(|&parent| parent != "VIRTUAL").map(String::from).collect();
        Makeup { parents, is_virtual, data: data.map(String::from) }
    }
}

fn class_makeup(call: Expr) -> Option<Makeup> {
    let [_, representation, prototype, contains] = call.matched(CLASS_PARAMETERS);
    let slots = call.arguments().into_iter().find(|argument| argument.name.is_some_and(|name| name.starts_with("sl")));
    let mut parents = contains.map_or(Some(Vec::new()), Expr::strings)?;
    let mut slot_names = Vec::new();
    // An unnamed entry is a parent in a representation, and a slot among the slots.
    for (list, is_representation) in [(representation, true), (slots.map(|slots| slots.value), false)] {
        let Some(list) = list else { continue };
        let entries = match list.callee() {
            Some("representation" | "list" | "c") => list.arguments().iter().map(|it| (it.name, it.value)).collect(),
            _ => vec![(None, list)],
        };
        for (name, value) in entries {
            match name {
                Some(name) => slot_names.push(name),
                None => if is_representation { &mut parents } else { &mut slot_names }.push(value.string()?),
            }
        }
    }
    let has_parts = !slot_names.is_empty() || !parents.is_empty();
    let data = match prototype.map(|prototype| (prototype, prototype.callee())) {
        None => None,
        Some((prototype, Some("prototype"))) => {
            let is_data = |name: Option<&str>| name.is_none_or(|name| name == ".Data");
            match prototype.arguments().iter().find(|argument| is_data(argument.name)) {
                Some(argument) => Some(literal_type(argument.value)?),
                None => None,
            }
        }
        Some((list, Some("list"))) if has_parts && !list.arguments().is_empty() => {
            list.arguments().iter().all(|argument| argument.name.is_some_and(|name| name != ".Data")).then_some(None)?
        }
        Some((value, _)) => Some(literal_type(value)?),
    };
    (!slot_names.contains(&".Data")).then(|| Makeup::new(parents, !slot_names.is_empty(), data))
}

fn literal_type(value: Expr) -> Option<&'static str> {
    match value.kind() {
        "float" => Some("double"),
        "integer" => Some("integer"),
        "string" => Some("character"),
        "true" | "false" => Some("logical"),
        "function_definition" => Some("closure"),
        _ => basic_type(value.callee().filter(|&name| name != "name")?).filter(|&ty| ty != PLAIN),
    }
}

/// The type that a class gets by containing one of R's own.
fn basic_type(class: &str) -> Option<&'static str> {
    Some(match class {
        "numeric" => "double",
        "integer" | "factor" => "integer",
        "logical" => "logical",
        "character" => "character",
        "complex" => "complex",
        "raw" => "raw",
        "list" | "data.frame" => "list",
        "expression" => "expression",
        "function" => "closure",
        // R keeps these in a slot, since they can't take attributes of their own.
        "environment" | "externalptr" | "name" | "envRefClass" => PLAIN,
        _ => return None,
    })
}

pub fn types<'a>(classes: impl Iterator<Item = &'a Class>) -> BTreeMap<String, String> {
    let definitions = BTreeMap::from_iter(classes.into_group_map_by(|class| &*class.name));
    let mut ancestry = Ancestry { definitions: &definitions, known: BTreeMap::new() };
    let is_concrete = |class: &&Class| class.makeup.as_ref().is_some_and(|makeup| !makeup.is_virtual);
    let concrete = definitions.iter().filter(|(_, classes)| classes.iter().all(is_concrete));
    concrete.filter_map(|(&name, _)| Some((name.into(), ancestry.type_of(name, 0)?.into()))).collect()
}

struct Ancestry<'a> {
    definitions: &'a BTreeMap<&'a str, Vec<&'a Class>>,
    known: BTreeMap<&'a str, Option<&'a str>>,
}

impl<'a> Ancestry<'a> {
    fn type_of(&mut self, name: &'a str, depth: usize) -> Option<&'a str> {
        let Some(classes) = self.definitions.get(name) else { return basic_type(name) };
        if self.known.contains_key(name) || depth > DEEPEST_ANCESTRY {
            return *self.known.get(name)?;
        }
        // A class that is its own ancestor finds this.
        self.known.insert(name, None);
        let types: Vec<_> = classes.iter().map(|class| self.made_by(class.makeup.as_ref()?, depth)).collect();
        let is_sure = classes.iter().any(|class| class.certain) && types.iter().all_equal();
        let ty = types[0].filter(|_| is_sure);
        self.known.insert(name, ty);
        ty
    }

    fn made_by(&mut self, makeup: &'a Makeup, depth: usize) -> Option<&'a str> {
        let mut inherited = PLAIN;
        for parent in &makeup.parents {
            match self.type_of(parent, depth + 1)? {
                PLAIN => {}
                ty if inherited == PLAIN || inherited == ty => inherited = ty,
                _ => return None,
            }
        }
        match makeup.data.as_deref() {
            Some("integer") if makeup.parents == ["numeric"] => Some("integer"),
            data => data.is_none_or(|ty| ty == inherited).then_some(inherited),
        }
    }
}
