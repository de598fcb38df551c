//! The public functions from which trials start, and the trials of each.

use super::Witness;
use super::amount::{Amount, Basis};
use super::oddity::{ODDITIES, Oddity};
use super::sample::Sample;
use super::walk::{Arrival, DEEPEST_CALL, Walk};
use crate::index::{Index, Statement};
use crate::scope::nodes;
use crate::{Location, Types};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use sextant_frontend::rcode::ast::{Argument, Kind, Node};
use sextant_shape::identifier;
use std::rc::Rc;

/// For one routine.
const MOST_STARTS: usize = 12;
/// Of one argument.
const MOST_FIELDS: usize = 12;

/// The public units that may come to some native calls, the nearest first.
pub fn nearest(index: &Index, calls: &[Location]) -> Rc<[usize]> {
    let holds = |unit: &Statement, call: &Location| {
        unit.code.span.start <= call.span.start && call.span.end <= unit.code.span.end && unit.file == call.file
    };
    let units = || index.units.iter().enumerate();
    let mut found = Vec::from_iter(units().filter(|it| calls.iter().any(|call| holds(it.1, call))).map(|it| it.0));
    let (mut done, is_public) = (0, |at: &usize| index.units[*at].is_public);
    for _ in 0..DEEPEST_CALL {
        if found.iter().copied().filter(is_public).count() >= MOST_STARTS {
            break;
        }
        let names = Vec::from_iter(found[done..].iter().map(|&at| index.units[at].name));
        let callers =
            units().filter(|it| names.iter().any(|name| it.1.callees.contains(name)) && !found.contains(&it.0));
        let callers = Vec::from_iter(callers.map(|it| it.0));
        done = found.len();
        found.extend(callers);
    }
    found.into_iter().filter(is_public).take(MOST_STARTS).collect()
}

/// The names of the fields that the functions which make objects of a class set. Users aren't meant to choose those.
pub fn built_fields<'a>(index: &Index<'a>) -> FxHashSet<&'a str> {
    let mut fields = FxHashSet::default();
    for unit in index.units.iter().filter(|unit| ["class", "structure"].iter().any(|it| unit.callees.contains(it))) {
        for (name, arguments) in nodes(unit.code).filter_map(Node::call) {
            match (name, arguments) {
                ("list" | "c" | "data.frame", _) => fields.extend(arguments.iter().filter_map(|it| it.name.as_deref())),
                ("<-", [target, _]) => fields.extend(field_of(&target.value).map(|it| it.1)),
                _ => {}
            }
        }
    }
    fields
}

/// The list and the name in `list$name`.
fn field_of(node: &Node) -> Option<(&str, &str)> {
    match node.call()? {
        ("$", [list, name]) => list.value.symbol().zip(name.value.name()),
        ("[[", [list, name]) => list.value.symbol().zip(name.value.string()),
        _ => None,
    }
}

/// One call with one odd argument.
pub struct Trial<'a> {
    function: &'a str,
    argument: &'a str,
    field: Option<&'a str>,
    default: Sample<'a>,
    oddity: Oddity,
    /// Otherwise the other arguments are whatever gets it furthest.
    pub keeps_defaults: bool,
    pub arrivals: Vec<Arrival<'a>>,
}

impl<'a> Trial<'a> {
    pub fn witness(&self, places: Vec<Location<'a>>) -> Witness<'a> {
        let (Self { function, argument, default, oddity, .. }, name) = (self, identifier(self.argument).to_string());
        let subject = self.field.map_or(name.clone(), |field| format!("{name}${}", identifier(field)));
        let odd = oddity.code(&subject, default);
        let value = self.field.map_or(odd.clone(), |field| format!("replace({name}, {field:?}, list({odd}))"));
        Witness { function, argument, value, subject, oddity: oddity.words(default), places }
    }
}

pub struct Start<'a, 'i> {
    index: &'i Index<'a>,
    unit: &'i Statement<'a>,
    parameters: &'a [Argument],
    body: &'a Node,
    /// How many of the first parameters have a class that an odd value would lose.
    dispatched: usize,
}

impl<'a, 'i> Start<'a, 'i> {
    pub fn of(index: &'i Index<'a>, unit: &'i Statement<'a>) -> Option<Self> {
        let is_function = |node: &&Node| matches!(node.kind, Kind::Function(..));
        let (code, dispatched) = match unit.code.call() {
            None => (unit.code, if unit.name.ends_with(".default") { 0 } else { unit.dispatched }),
            Some(("setMethod", [_, signature, ..])) => {
                (unit.code.children().find(is_function)?, signature.value.children().count().max(1))
            }
            Some(_) => return None,
        };
        let Kind::Function(parameters, body) = &code.kind else { return None };
        Some(Self { index, unit, parameters, body, dispatched })
    }

    /// Those that get to native code.
    pub fn trials(&self, built_fields: &FxHashSet<&str>) -> Vec<Trial<'a>> {
        let fields = Vec::from_iter(nodes(self.body).filter_map(field_of).unique());
        let has_defaults = self.parameters.iter().any(|it| it.value.kind != Kind::Missing);
        let mut trials = Vec::new();
        for parameter in self.parameters.iter().skip(self.dispatched) {
            let Some(argument) = parameter.name.as_deref().filter(|&name| name != "...") else { continue };
            let own = fields.iter().filter(|it| it.0 == argument && !built_fields.contains(it.1)).take(MOST_FIELDS);
            let default = Walk::new(Some(self.index), Some(self.unit)).evaluate(&parameter.value);
            let parts = [(None, default)].into_iter().chain(own.map(|it| (Some(it.1), Sample::USUAL)));
            for ((field, default), oddity) in parts.cartesian_product(ODDITIES) {
                let Some(odd) = oddity.sample(&default).map(|odd| Sample { field, ..odd }) else { continue };
                for keeps_defaults in [!has_defaults, true].into_iter().dedup() {
                    let arrivals = self.walk(argument, odd, keeps_defaults);
                    if arrivals.is_empty() {
                        break;
                    }
                    let function = self.unit.name;
                    trials.push(Trial { function, argument, field, default, oddity, keeps_defaults, arrivals });
                }
            }
        }
        trials.sort_by_key(|trial| ODDITIES.iter().position(|&it| it == trial.oddity));
        trials
    }

    fn walk(&self, argument: &'a str, odd: Sample<'a>, keeps_defaults: bool) -> Vec<Arrival<'a>> {
        let mut walk = Walk::new(Some(self.index), Some(self.unit));
        walk.bind(argument, odd);
        walk.frame.missing.push((argument, false));
        for parameter in self.parameters.iter().filter(|it| it.value.kind != Kind::Missing) {
            let Some(name) = parameter.name.as_deref().filter(|&name| name != argument) else { continue };
            let default = walk.evaluate_lazily(&parameter.value);
            // A flag or a count is still one when the user chooses it, unless it is turned off.
            let is_scalar = default.length.is(1.0) && default.types.0.within(Types::ATOMIC);
            let chosen = Sample {
                first: Amount::USUAL,
                text: None,
                types: (default.types.0 | Types::NULL, Basis::Usual),
                ..default
            };
            match () {
                _ if keeps_defaults || default.is_varied() => walk.bind(name, default),
                _ if is_scalar => walk.bind(name, chosen),
                _ => {}
            }
        }
        walk.evaluate(self.body);
        walk.arrivals
    }
}
