//! The package's R functions: which of them lead to native code, and who can call each.

use crate::effects::{Callees, Effects, NativeEffects, on_caller, reach};
use crate::scope::{Changes, assigned_variable, nodes};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::rcode::ast::{Kind, Node};
use sextant_frontend::rcode::{Namespace, Scripts};
use sextant_frontend::{Provider, is_base_package};
use sextant_library::Interface;
use std::path::Path;

/// A function that is more calls than this away from native code isn't evaluated.
const FARTHEST: u8 = 2;
const GROUP_GENERICS: [&str; 5] = ["Complex", "Math", "Ops", "Summary", "matrixOps"];

/// A statement outside any function. For a plain definition, `code` is the function.
pub struct Statement<'a> {
    pub name: &'a str,
    pub file: &'a Path,
    pub code: &'a Node,
    /// In nodes.
    pub size: usize,
    pub callees: FxHashSet<&'a str>,
    /// How many calls lie between it and native code, if few do.
    pub distance: Option<u8>,
    /// Users are meant to call it.
    pub is_public: bool,
    /// For a method, how many of its first parameters may be dispatched on.
    pub dispatched: usize,
    /// It may be called other than by its name in the package's code.
    pub is_open: bool,
    /// The functions that a statement defines, as under an `if`.
    defined: Vec<&'a str>,
    /// The parameters and variables of all its functions, with whether each holds only functions that are written there.
    pub locals: FxHashMap<&'a str, bool>,
    /// What the calls in it may do to it.
    pub effects: Effects,
}

#[derive(Default)]
pub struct Index<'a> {
    pub units: Vec<Statement<'a>>,
    /// Each variable of the namespace, with its unit if it has just one definition, which is a function.
    pub variables: FxHashMap<&'a str, Option<usize>>,
    /// Those that may hold a function whose code isn't in sight.
    opaque: FxHashSet<&'a str>,
    namespace: Namespace,
    providers: &'a [Provider],
    /// It imports the whole of a package whose exports aren't known, which may hide any base function.
    pub may_be_masked: bool,
    /// A function may come from a package whose exports aren't known.
    pub has_unlisted_functions: bool,
    pub natives: NativeEffects,
    /// What a call does of each of the package's functions and generics.
    effects: FxHashMap<&'a str, Effects>,
    called: FxHashSet<&'a str>,
    /// The names of the units that have a distance.
    near: FxHashSet<&'a str>,
    /// No part of the code is nested too deep to be read.
    pub is_whole: bool,
    s4_methods: FxHashSet<&'a str>,
    /// The symbols that stand as values, and the strings, but for the targets of native calls.
    mentions: FxHashSet<&'a str>,
    /// Strings from which names may be pasted together.
    pieces: FxHashSet<&'a str>,
}

pub fn interface_called(function: &str) -> Option<Interface> {
    Some(match function {
        ".Call" | ".Call.graphics" => Interface::Call,
        ".External" | ".External.graphics" => Interface::External,
        ".External2" => Interface::External2,
        ".C" => Interface::C,
        ".Fortran" => Interface::Fortran,
        _ => return None,
    })
}

impl<'a> Index<'a> {
    pub fn of(scripts: &'a Scripts) -> Self {
        let is_unknown = |provider: &&Provider| provider.names.is_none();
        let mut unknown = scripts.providers.iter().filter(is_unknown).peekable();
        let mut index = Index {
            namespace: scripts.namespace(),
            providers: &scripts.providers,
            has_unlisted_functions: unknown.peek().is_some(),
            may_be_masked: unknown.any(|provider| provider.is_imported),
            is_whole: true,
            ..Index::default()
        };
        for (file, statements) in &scripts.files {
            statements.iter().for_each(|statement| index.add(file, statement));
        }
        index.measure_distances();
        index.find_open_units();
        index
    }

    pub fn function(&self, name: &str) -> Option<usize> {
        *self.variables.get(name)?
    }

    pub fn imports(&self, name: &str) -> bool {
        self.provider(name).is_some()
    }

    /// The package from which a name comes, if it isn't the package's own or a base function's.
    pub fn provider(&self, name: &str) -> Option<&str> {
        let provides = |it: &&Provider| {
            it.names.as_ref().is_some_and(|names| names.contains(name))
                // Base R comes before the search path.
                && (it.is_imported || !crate::base::is_known(name))
        };
        let whole = || self.providers.iter().find(provides).map(|provider| &provider.package);
        self.namespace.imported_names.get(name).or_else(whole).map(String::as_str)
    }

    pub fn effects_of(&self, function: &str) -> Effects {
        let seen = self.effects.get(function).copied().unwrap_or_default();
        if self.opaque.contains(function) { seen | Effects::UNSEEN } else { seen }
    }

    pub fn leads_to_native(&self, code: &Node) -> bool {
        nodes(code).filter_map(Node::call).any(|(name, _)| self.near.contains(name) || interface_called(name).is_some())
    }

    pub fn imports_from(&self, package: &str) -> bool {
        is_base_package(package) || self.namespace.sources.contains(package)
    }

    pub fn has_method(&self, generic: &str) -> bool {
        self.s4_methods.contains(generic) || self.namespace.generics.contains(generic)
    }

    /// Whether the code may put this name together.
    pub fn may_paste(&self, name: &str) -> bool {
        let parts = name.char_indices().flat_map(|(at, _)| [&name[..at], &name[at..]]);
        parts.into_iter().any(|part| self.pieces.contains(part))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.mentions.contains(name)
    }

    pub fn calls(&self, name: &str) -> bool {
        self.called.contains(name)
    }

    fn define(&mut self, name: &'a str, unit: Option<usize>) {
        self.variables.entry(name).and_modify(|known| *known = None).or_insert(unit);
    }

    fn define_opaque(&mut self, name: &'a str) {
        self.define(name, None);
        self.opaque.insert(name);
    }

    fn add(&mut self, file: &'a Path, statement: &'a Node) {
        let (name, code) = match statement.call() {
            Some(("<-", [target, value])) => match (target.value.name(), &value.value.kind) {
                (Some(name), Kind::Function(..)) => (name, &value.value),
                _ => (assigned_variable(&target.value).unwrap_or_default(), statement),
            },
            Some((_, [first, ..])) => (first.value.string().unwrap_or_default(), statement),
            _ => ("", statement),
        };
        let is_definition = !std::ptr::eq(code, statement);
        let mut defined = Vec::new();
        if is_definition {
            self.define(name, Some(self.units.len()));
        } else {
            code.walk(&mut |node| {
                if let Some(("<-" | "for", [target, value, ..])) = node.call() {
                    match (target.value.name(), &value.value.kind) {
                        (Some(name), Kind::Function(..)) => {
                            self.define(name, None);
                            defined.push(name);
                        }
                        _ => assigned_variable(&target.value).into_iter().for_each(|name| self.define_opaque(name)),
                    }
                }
                !matches!(node.kind, Kind::Function(..))
            });
        }
        let is_method = matches!(statement.call(), Some(("setMethod" | "setReplaceMethod", _)));
        let mut unit = Statement {
            name,
            file,
            code,
            size: 0,
            callees: FxHashSet::default(),
            distance: None,
            is_public: is_method || self.namespace.is_public(name),
            dispatched: if is_method { usize::MAX } else { self.namespace.is_method(name).into() },
            is_open: !is_definition,
            defined,
            locals: FxHashMap::default(),
            effects: Effects::empty(),
        };
        self.s4_methods.extend(is_method.then_some(name));
        let mut target: Option<&Node> = None;
        code.walk(&mut |node| {
            self.mentions.extend(node.name().filter(|_| !target.is_some_and(|target| std::ptr::eq(target, node))));
            if node.call().is_some_and(|call| interface_called(call.0).is_some()) {
                target = node.children().next();
            }
            self.note(node, &mut unit);
            true
        });
        self.units.push(unit);
    }

    fn note(&mut self, node: &'a Node, unit: &mut Statement<'a>) {
        unit.size += 1;
        self.is_whole &= node.kind != Kind::Broken;
        if let Kind::Function(parameters, _) = &node.kind {
            unit.locals.extend(parameters.iter().filter_map(|it| Some((it.name.as_deref()?, false))));
        }
        let Some((callee, arguments)) = node.call() else { return };
        unit.callees.insert(callee);
        self.called.insert(callee);
        if let ("<-" | "for", [target, value, ..]) = (callee, arguments)
            && let Some(name) = target.value.name()
        {
            *unit.locals.entry(name).or_insert(true) &= matches!(value.value.kind, Kind::Function(..));
        }
        let first = arguments.first().map(|argument| &argument.value);
        match callee {
            "do.call" => unit.callees.extend(first.and_then(Node::name).filter(|it| interface_called(it).is_some())),
            "paste" | "paste0" | "sprintf" | "gettextf" => {
                let pieces = node.children().filter_map(Node::string).flat_map(|text| text.split("%s"));
                self.pieces.extend(pieces.filter(|piece| piece.len() > 1));
            }
            // It may reach the namespace, where it could hide a base function.
            "assign" | "delayedAssign" | "makeActiveBinding" => {
                first.and_then(Node::string).into_iter().for_each(|name| self.define_opaque(name));
            }
            "<<-" if arguments.last().is_some_and(|value| matches!(value.value.kind, Kind::Function(..))) => {
                first.and_then(assigned_variable).into_iter().for_each(|name| self.define_opaque(name));
            }
            "library" | "require" => {
                self.has_unlisted_functions |= !first.and_then(Node::name).is_some_and(is_base_package)
            }
            _ => {}
        }
    }

    fn measure_distances(&mut self) {
        for distance in 0..=FARTHEST {
            let leads = |callee: &&str| self.near.contains(callee) || interface_called(callee).is_some();
            for unit in self.units.iter_mut().filter(|unit| unit.distance.is_none()) {
                unit.distance = unit.callees.iter().any(leads).then_some(distance);
            }
            self.near = self.units.iter().filter(|it| it.distance.is_some()).map(|it| it.name).collect();
        }
    }

    /// Works out what a call of each function may do, given what the native routines do.
    pub fn learn_effects(&mut self, natives: NativeEffects) {
        self.natives = natives;
        let own = |unit: &Statement<'a>| {
            let parts =
                if let Kind::Function(..) = unit.code.kind { unit.code.children().collect() } else { vec![unit.code] };
            parts.into_iter().map(|part| Changes::in_code(part, Callees { index: self, unit }).effects).collect()
        };
        let inside: Vec<Effects> = self.units.iter().map(own).collect();
        let reaches: Vec<Effects> = self.units.iter().map(|unit| reach(unit.code)).collect();
        let names: Vec<Vec<&str>> = self.units.iter().map(|unit| self.names_of(unit)).collect();
        let mut users: FxHashMap<&str, Vec<usize>> = names.iter().flatten().map(|&name| (name, Vec::new())).collect();
        for (at, unit) in self.units.iter_mut().enumerate() {
            unit.effects = inside[at];
            unit.code.walk(&mut |node| {
                let used = node.call().map(|call| call.0).or(node.name().filter(|it| !unit.locals.contains_key(it)));
                let users = used.and_then(|name| users.get_mut(name));
                users.filter(|users| users.last() != Some(&at)).into_iter().for_each(|users| users.push(at));
                true
            });
        }
        let mut pending = Vec::from_iter(0..self.units.len());
        while let Some(at) = pending.pop() {
            let effects = on_caller(reaches[at], self.units[at].effects);
            for &name in &names[at] {
                let known = self.effects.entry(name).or_default();
                if known.contains(effects) {
                    continue;
                }
                *known |= effects;
                for &user in &users[name] {
                    pending.extend((!self.units[user].effects.contains(effects)).then_some(user));
                    self.units[user].effects |= effects;
                }
            }
        }
    }

    /// Those by which a call may reach a unit: its own, its generic's, and for a replacement function its getter's.
    fn names_of(&self, unit: &Statement<'a>) -> Vec<&'a str> {
        let name = unit.name;
        let is_generic = |it: &&str| self.function(it).is_some_and(|at| self.units[at].callees.contains("UseMethod"));
        let generics = name.match_indices('.').map(|(dot, _)| &name[..dot]).filter(is_generic);
        let own = [name].into_iter().chain(generics).flat_map(|name| [Some(name), name.strip_suffix("<-")]).flatten();
        // Other statements are named after their first string, and a method of a base function is no function's body.
        let is_own = |it: &&str| self.variables.contains_key(it) || !crate::base::is_known(it);
        let own = own.filter(|_| self.variables.contains_key(name) || self.s4_methods.contains(name)).filter(is_own);
        own.chain(unit.defined.iter().copied()).collect()
    }

    fn find_open_units(&mut self) {
        let (mut called, mut called_from_afar) = (FxHashSet::default(), FxHashSet::default());
        for unit in &self.units {
            let others = unit.callees.iter().copied().filter(|&callee| callee != unit.name);
            called.extend(others.clone());
            called_from_afar.extend(others.filter(|_| unit.distance.is_none()));
        }
        for at in 0..self.units.len() {
            let Some(unit @ &Statement { name, distance: Some(_), .. }) = self.units.get(at) else { continue };
            let is_generic =
                |it: &str| called.contains(it) || self.mentions.contains(it) || GROUP_GENERICS.contains(&it);
            let may_be_method = name.match_indices('.').any(|(dot, _)| dot > 0 && is_generic(&name[..dot]));
            let calls_itself = ["Recall", "sys.function"].iter().any(|callee| unit.callees.contains(callee));
            let is_named_only = self.variables.get(name) == Some(&Some(at)) && !self.mentions.contains(name);
            let is_open = unit.is_public || may_be_method || self.may_paste(name) || calls_itself || !is_named_only;
            self.units[at].is_open |=
                is_open || !called.contains(name) || called_from_afar.contains(name) || name.starts_with(".on");
        }
    }
}
