//! Which functions a routine reaches.

use crate::messages::Messages;
use crate::module::relative;
use crate::routines::{defined, users_function};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sextant_ir::{Body, FunctionId, Linkage, Op, Operand, Program, reach};
use sextant_library::{Effects, Library, cxx, names};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// The functions that have a body, by name; static ones and overloads that share a name by `name@file`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CallGraph(pub BTreeMap<String, CallNode>);

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallNode {
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub calls: BTreeSet<String>,
    /// Functions whose address it takes, itself or through a table, so that they may be called through a pointer.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub refers: BTreeSet<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<ErrorMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorMessage {
    /// The format string, untranslated. In a C++ string that is put together, `%s` stands for what isn't literal.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl CallGraph {
    /// The keys of the functions that `roots` reach, themselves included, nearest first.
    pub fn reach<'a>(&'a self, roots: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let has_body = |key: &&str| self.0.contains_key(*key);
        let used = |key: &str| self.0[key].calls.iter().chain(&self.0[key].refers).map(String::as_str).filter(has_body);
        reach(roots.into_iter().filter(has_body), used).collect()
    }
}

/// What call graphs need to know about all of a program's functions.
pub(crate) struct Functions {
    keys: Vec<String>,
    library: Arc<Library>,
    messages: Messages,
    links: Vec<OnceLock<RoutineUses>>,
}

/// What one function does itself, without those that it calls.
#[derive(Default)]
pub(crate) struct RoutineUses {
    pub calls: BTreeSet<FunctionId>,
    pub refers: BTreeSet<FunctionId>,
    pub called_pointers: Vec<Operand>,
    pub errors: Vec<ErrorMessage>,
    /// For a function that the program doesn't define.
    pub library: Option<Effects>,
}

impl RoutineUses {
    fn used(&self) -> impl Iterator<Item = FunctionId> {
        self.calls.iter().chain(&self.refers).copied()
    }
}

impl Functions {
    pub fn new(program: &Program, library: Arc<Library>, root: &Path) -> Self {
        let mut keys: Vec<String> = program.functions.iter().map(|function| function.source_name().into()).collect();
        let uses = program.functions.iter().map(|function| function.source_name()).counts();
        let mut taken: HashMap<String, usize> = HashMap::new();
        for (id, function) in defined(program).filter(|(id, _)| !program.is_cxx_library(*id)) {
            if (function.linkage == Linkage::Internal || function.is_mangled()) && uses[function.source_name()] > 1 {
                let file = function.place.map(|place| relative(root, &program[place.file])).unwrap_or_default();
                let key = format!("{}@{file}", function.source_name());
                // A header's static function has one copy in each file that includes it, and a template has many.
                let copy = *taken.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
                keys[id.index()] = if copy == 1 { key } else { format!("{key}#{copy}") };
            }
        }
        for (id, _) in defined(program) {
            keys[id.index()] = keys[users_function(program, id).index()].clone();
        }
        let links = keys.iter().map(|_| OnceLock::new()).collect();
        Self { keys, messages: Messages::new(program, &library), library, links }
    }

    pub fn key(&self, id: FunctionId) -> &str {
        &self.keys[id.index()]
    }

    pub fn links(&self, program: &Program, id: FunctionId) -> &RoutineUses {
        self.links[id.index()].get_or_init(|| {
            let function = &program[id];
            let is_elsewhere = function.body.is_none() || function.linkage == Linkage::InlineCopy;
            if is_elsewhere || cxx::is_routine_of_rcpp(program, id) {
                let facts = self.library.facts(id);
                let callbacks = facts.into_iter().flat_map(|facts| facts.callbacks.iter());
                let called_pointers = callbacks.map(|position| Operand::Param(position as u32)).collect();
                let library = Some(facts.map_or(Effects::UNLISTED, |facts| facts.effects));
                return RoutineUses { called_pointers, library, ..RoutineUses::default() };
            }
            // Such as `Rcpp::stop`, which does no more than `Rf_error`.
            if function.no_return && program.is_cxx_library(id) {
                return RoutineUses { library: Some(Effects::RAISES), ..RoutineUses::default() };
            }
            let (calls, refers) = edges(program, id);
            let callees = function.body.iter().flat_map(|body| &body.insts).filter_map(|inst| match &inst.op {
                Op::Call { callee, .. } if !matches!(callee, Operand::Function(_)) => Some(*callee),
                _ => None,
            });
            let is_own = !program.is_cxx_library(id);
            let errors = if is_own { self.messages.raised_in(program, &self.library, id) } else { Vec::new() };
            RoutineUses { calls, refers, called_pointers: callees.collect(), errors, library: None }
        })
    }

    /// The functions that `roots` reach, with or without a body, themselves included, nearest first.
    pub fn reach(&self, program: &Program, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        reach(roots, |id| self.links(program, id).used()).collect()
    }

    pub fn graph(&self, program: &Program, root: &Path, roots: impl Iterator<Item = FunctionId>) -> CallGraph {
        let keys = |ids: &BTreeSet<FunctionId>| ids.iter().map(|&id| self.key(id).to_owned()).collect();
        let reached = self.reach(program, roots.map(|root| users_function(program, root)));
        let nodes = reached.into_iter().filter(|&id| !program.is_cxx_library(id)).filter_map(|id| {
            let (links, place) = (self.links(program, id), program[id].place);
            let node = links.library.is_none().then(|| CallNode {
                file: place.map(|place| relative(root, &program[place.file])),
                line: place.map(|place| place.line),
                calls: keys(&links.calls),
                refers: keys(&self.called_back(program, links).chain(links.refers.iter().copied()).collect()),
                errors: links.errors.clone(),
            });
            Some((self.key(id).to_owned(), node?))
        });
        CallGraph(nodes.collect())
    }

    /// The user's functions that a library's templates call on a function's behalf, such as a lambda that sorts.
    fn called_back(&self, program: &Program, links: &RoutineUses) -> impl Iterator<Item = FunctionId> {
        let is_template = |id: &FunctionId| program.is_cxx_library(*id);
        let inner = move |id| self.links(program, id).used().filter(move |_| is_template(&id));
        reach(links.used().filter(is_template), inner)
            .filter(move |id| !is_template(id) && self.links(program, *id).library.is_none())
    }
}

/// The functions that one calls, and those whose address it takes.
fn edges(program: &Program, id: FunctionId) -> (BTreeSet<FunctionId>, BTreeSet<FunctionId>) {
    let calls = program[id].callees().filter(|&callee| names::intrinsic(&program[callee].name).is_none());
    let own = Vec::from_iter(program[id].body.iter().flat_map(Body::data_operands));
    let tables = reach(own.iter().copied().filter_map(Operand::global), |table| {
        program[table].operands().filter_map(Operand::global)
    });
    let operands = tables.flat_map(|table| program[table].operands()).chain(own.iter().copied());
    (calls.collect(), operands.filter_map(Operand::function).collect())
}
