//! The package's R functions: which of them lead to native code, and who can call each.

use super::scope::{MEDDLERS, assigned_variable};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::rcode::ast::{Kind, Node};
use sextant_frontend::rcode::{Namespace, Scripts};
use sextant_infer::Interface;
use std::path::Path;

/// A function that is more calls than this away from native code isn't evaluated.
const FARTHEST: u8 = 2;
/// They give a caller's environment.
const REACHERS: [&str; 7] =
    ["as.environment", "caller_env", "eval.parent", "parent.frame", "pos.to.env", "sys.frame", "sys.frames"];
/// Their own functions evaluate arguments as base R's do, and hide none of those.
const BASE_PACKAGES: [&str; 10] =
    ["base", "grDevices", "graphics", "grid", "methods", "parallel", "splines", "stats", "tools", "utils"];
const GROUP_GENERICS: [&str; 5] = ["Complex", "Math", "Ops", "Summary", "matrixOps"];

/// A statement outside any function. For a plain definition, `code` is the function.
pub struct Unit<'a> {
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
    /// A call of it may change the caller's variables.
    pub meddles: bool,
    /// It takes the environment of its caller's caller, or of one further up.
    reaches_far: bool,
}

pub struct Index<'a> {
    pub units: Vec<Unit<'a>>,
    /// Each variable of the namespace, with its unit if it has just one definition, which is a function.
    pub variables: FxHashMap<&'a str, Option<usize>>,
    namespace: Namespace,
    /// It imports the whole of a package that isn't R's own.
    pub has_foreign_imports: bool,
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

pub fn is_base_package(package: &str) -> bool {
    BASE_PACKAGES.contains(&package)
}

impl<'a> Index<'a> {
    pub fn of(scripts: &'a Scripts) -> Self {
        let namespace = scripts.namespace();
        let has_foreign_imports = !namespace.imported_packages.iter().all(|package| is_base_package(package));
        let (units, variables, s4_methods, mentions, pieces) = Default::default();
        let mut index =
            Index { units, variables, namespace, has_foreign_imports, is_whole: true, s4_methods, mentions, pieces };
        for (file, statements) in &scripts.files {
            statements.iter().for_each(|statement| index.add(file, statement));
        }
        index.measure_distances();
        index.find_meddlers();
        index.find_open_units();
        index
    }

    pub fn function(&self, name: &str) -> Option<usize> {
        *self.variables.get(name)?
    }

    pub fn imports(&self, name: &str) -> bool {
        self.namespace.imported_names.contains(name)
    }

    pub fn imports_from(&self, package: &str) -> bool {
        is_base_package(package) || self.namespace.sources.contains(package)
    }

    pub fn has_method(&self, generic: &str) -> bool {
        self.s4_methods.contains(generic) || self.namespace.generics.contains(generic)
    }

    /// Whether the code may put this name together.
    pub fn may_paste(&self, name: &str) -> bool {
        self.pieces.iter().any(|piece| name.starts_with(piece) || name.ends_with(piece))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.mentions.contains(name)
    }

    pub fn calls(&self, name: &str) -> bool {
        self.units.iter().any(|unit| unit.callees.contains(name))
    }

    fn define(&mut self, name: &'a str, unit: Option<usize>) {
        self.variables.entry(name).and_modify(|known| *known = None).or_insert(unit);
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
        if is_definition {
            self.define(name, Some(self.units.len()));
        } else {
            code.walk(&mut |node| {
                if let Some(("<-" | "for", [target, ..])) = node.call() {
                    assigned_variable(&target.value).into_iter().for_each(|name| self.define(name, None));
                }
                !matches!(node.kind, Kind::Function(..))
            });
        }
        let is_method = matches!(statement.call(), Some(("setMethod" | "setReplaceMethod", _)));
        let mut unit = Unit {
            name,
            file,
            code,
            size: 0,
            callees: FxHashSet::default(),
            distance: None,
            is_public: is_method || self.namespace.is_public(name),
            dispatched: if is_method { usize::MAX } else { self.namespace.is_method(name).into() },
            is_open: !is_definition,
            meddles: false,
            reaches_far: false,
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

    fn note(&mut self, node: &'a Node, unit: &mut Unit<'a>) {
        unit.size += 1;
        self.is_whole &= node.kind != Kind::Broken;
        let Some((callee, arguments)) = node.call() else { return };
        unit.callees.insert(callee);
        let first = arguments.first().map(|argument| &argument.value);
        match callee {
            "do.call" => unit.callees.extend(first.and_then(Node::name).filter(|it| interface_called(it).is_some())),
            "paste" | "paste0" | "sprintf" | "gettextf" => {
                let pieces = node.children().filter_map(Node::string).flat_map(|text| text.split("%s"));
                self.pieces.extend(pieces.filter(|piece| piece.len() > 1));
            }
            // It may reach the namespace, where it could hide a base function.
            "assign" | "delayedAssign" | "makeActiveBinding" => {
                first.and_then(Node::string).into_iter().for_each(|name| self.define(name, None));
            }
            "<<-" if arguments.last().is_some_and(|value| matches!(value.value.kind, Kind::Function(..))) => {
                first.and_then(assigned_variable).into_iter().for_each(|name| self.define(name, None));
            }
            _ => unit.reaches_far |= first.is_some() && callee != "eval.parent" && REACHERS[1..].contains(&callee),
        }
    }

    fn measure_distances(&mut self) {
        for distance in 0..=FARTHEST {
            let near: FxHashSet<&str> =
                self.units.iter().filter(|it| it.distance.is_some()).map(|it| it.name).collect();
            let leads = |callee: &&str| near.contains(callee) || interface_called(callee).is_some();
            for unit in self.units.iter_mut().filter(|unit| unit.distance.is_none()) {
                unit.distance = unit.callees.iter().any(leads).then_some(distance);
            }
        }
    }

    fn find_meddlers(&mut self) {
        let calls_any = |unit: &Unit, names: &[&str]| names.iter().any(|name| unit.callees.contains(name));
        let names_of = |units: &[Unit<'a>], test: &dyn Fn(&Unit) -> bool| -> FxHashSet<&'a str> {
            units.iter().filter(|unit| test(unit)).map(|unit| unit.name).collect()
        };
        let assigning = names_of(&self.units, &|unit| calls_any(unit, &MEDDLERS));
        for unit in self.units.iter_mut().filter(|unit| calls_any(unit, &REACHERS)) {
            let mut sets_element = false;
            unit.code.walk(&mut |node| {
                let target = node.call().filter(|call| call.0 == "<-").and_then(|call| call.1.first()?.value.call());
                sets_element |= matches!(target, Some(("$" | "[[", _)));
                !sets_element
            });
            unit.meddles = sets_element || assigning.contains(unit.name) || !unit.callees.is_disjoint(&assigning);
        }
        let far = names_of(&self.units, &|unit| unit.meddles && unit.reaches_far);
        self.units.iter_mut().for_each(|unit| unit.meddles |= !unit.callees.is_disjoint(&far));
    }

    /// Whether a call of this name may change the caller's variables.
    pub fn meddles(&self, callee: &str) -> bool {
        match self.variables.get(callee) {
            Some(&Some(unit)) => self.units[unit].meddles,
            Some(None) => self.units.iter().any(|unit| unit.name == callee && unit.meddles),
            None => MEDDLERS.contains(&callee),
        }
    }

    fn find_open_units(&mut self) {
        let (mut called, mut called_from_afar) = (FxHashSet::default(), FxHashSet::default());
        for unit in &self.units {
            let others = unit.callees.iter().copied().filter(|&callee| callee != unit.name);
            called.extend(others.clone());
            called_from_afar.extend(others.filter(|_| unit.distance.is_none()));
        }
        for at in 0..self.units.len() {
            let Some(unit @ &Unit { name, distance: Some(_), .. }) = self.units.get(at) else { continue };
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
