//! What a call may do to its caller, beyond giving it a value.

use crate::index::{Index, Statement, interface_called};
use rustc_hash::FxHashMap;
use sextant_frontend::is_base_package;
use sextant_frontend::rcode::ast::{Argument, Callee, Kind, Node};
use sextant_library::Interface;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Effects: u8 {
        /// It assigns to the caller's variables.
        const ASSIGNS = 1;
        /// It changes an object in place, for every variable that holds it.
        const MUTATES = 1 << 1;
        /// It assigns in an environment that it has got hold of.
        const WRITES = 1 << 2;
        /// It takes the caller's environment, which it may hand on.
        const LEAKS = 1 << 3;
        /// It makes a binding that runs code when it is read.
        const BINDS = 1 << 4;
        /// It evaluates an argument after it has returned.
        const KEEPS = 1 << 5;
        /// It takes an environment further up than the caller's.
        const CLIMBS = 1 << 6;
        /// It gives an object another type, in place.
        const RETYPES = 1 << 7;
        /// What a function that can't be seen may do.
        const UNSEEN = Self::ASSIGNS.bits() | Self::LEAKS.bits() | (Self::REMOTE.bits() & !Self::RETYPES.bits());
        /// What it does whoever calls it.
        const REMOTE = Self::MUTATES.bits() | Self::WRITES.bits() | Self::KEEPS.bits() | Self::RETYPES.bits();
    }
}

/// They evaluate code that isn't in sight, in the caller's environment unless they are given another.
const EVALUATORS: [&str; 7] = ["eval", "eval.parent", "eval_bare", "eval_tidy", "evalq", "source", "sys.source"];
/// Likewise, they assign or remove variables.
const ASSIGNERS: [&str; 9] = ["=", "assign", "data", "env_bind", "env_poke", "list2env", "load", "remove", "rm"];
const BINDERS: [&str; 4] = ["delayedAssign", "env_bind_active", "env_bind_lazy", "makeActiveBinding"];
/// They give a caller's environment.
const REACHERS: [&str; 7] =
    ["as.environment", "caller_env", "eval.parent", "parent.frame", "pos.to.env", "sys.frame", "sys.frames"];
/// They only look into an environment.
const READERS: [&str; 6] = ["exists", "get", "get0", "identical", "ls", "mget"];
/// How the names start of other packages' functions that only test their arguments or raise conditions.
const CHECKERS: [(&str, &[&str]); 3] = [
    ("assertthat", &["assert_that", "is."]),
    ("cli", &["cli_abort", "cli_inform", "cli_warn"]),
    ("rlang", &["%||%", "abort", "arg_match", "caller_", "check_", "current_", "inform", "is_", "warn"]),
];

/// What the package's native routines do, under each name by which R code may call them.
#[derive(Default)]
pub struct NativeEffects(FxHashMap<String, Effects>);

impl NativeEffects {
    pub fn add(&mut self, name: String, effects: Effects) {
        *self.0.entry(name).or_default() |= effects;
    }

    /// Of a call of one of them, or of one that isn't known.
    pub fn of(&self, interface: Interface, name: Option<&str>) -> Effects {
        let effects = name.and_then(|name| self.0.get(name).copied()).unwrap_or(Effects::MUTATES | Effects::WRITES);
        match interface {
            // They get copies.
            Interface::C | Interface::Fortran => Effects::empty(),
            // It gets the caller's environment.
            Interface::External2 if effects.contains(Effects::WRITES) => effects | Effects::ASSIGNS,
            _ => effects,
        }
    }
}

/// For a function such as `lapply`, the position of the function that it calls.
fn functional_position(name: &str) -> Option<usize> {
    Some(match name {
        "Filter" | "Find" | "Map" | "Position" | "Reduce" | "mapply" => 0,
        "eapply" | "lapply" | "rapply" | "sapply" | "vapply" => 1,
        "apply" | "by" | "outer" | "tapply" => 2,
        "sweep" => 3,
        _ => return None,
    })
}

pub fn is_meddler(name: &str) -> bool {
    EVALUATORS.contains(&name) || ASSIGNERS.contains(&name)
}

pub fn is_constant(node: &Node) -> bool {
    !matches!(node.kind, Kind::Symbol(_) | Kind::Call(..) | Kind::Function(..) | Kind::Dots | Kind::Piped)
}

/// How code takes its callers' environments: `LEAKS` for the nearest, and `CLIMBS` too for others.
pub fn reach(code: &Node) -> Effects {
    let (name, arguments) = match (code.call(), &code.kind) {
        (Some(call), _) => call,
        (_, Kind::Function(parameters, body)) => return reach_among("", parameters) | reach(body),
        _ => return code.children().map(reach).collect(),
    };
    let own = match name {
        _ if !REACHERS.contains(&name) => Effects::empty(),
        "as.environment" if arguments.iter().all(|it| it.value.call().is_none_or(|call| call.0 != "-")) => {
            Effects::empty()
        }
        "as.environment" => Effects::LEAKS,
        "eval.parent" if arguments.len() < 2 => Effects::LEAKS,
        "parent.frame" | "caller_env" if arguments.iter().all(|it| is_one(&it.value)) => Effects::LEAKS,
        _ => Effects::LEAKS | Effects::CLIMBS,
    };
    // The environment of a closure or of a formula that it is given may be the caller's.
    let is_writer = matches!(name, "<-" | "$" | "[[") || ASSIGNERS.contains(&name);
    let is_enclosure = |it: &Argument| matches!(it.value.call(), Some(("environment" | "parent.env", [_])));
    let own = if is_writer && arguments.iter().any(is_enclosure) { own | Effects::LEAKS } else { own };
    own | reach_among(name, arguments)
}

fn is_one(node: &Node) -> bool {
    node.kind == Kind::Integer(Some(1)) || node.kind == Kind::Double(Some(1.0))
}

fn reach_among(function: &str, arguments: &[Argument]) -> Effects {
    let is_only_read = |argument: &Argument| {
        // rlang's conditions take the environment of the call to blame.
        let is_blamed = matches!(argument.name.as_deref(), Some("call" | "error_call" | ".call" | ".error_call"));
        (is_blamed || READERS.contains(&function)) && argument.value.call().is_some_and(|it| REACHERS.contains(&it.0))
    };
    arguments.iter().filter(|argument| !is_only_read(argument)).map(|argument| reach(&argument.value)).collect()
}

/// Tells what the calls in one unit do.
#[derive(Clone, Copy)]
pub struct Callees<'a, 'i> {
    pub index: &'i Index<'a>,
    pub unit: &'i Statement<'a>,
}

impl Callees<'_, '_> {
    /// Of the call itself, without those in its arguments.
    pub fn of_call(self, call: &Node) -> Effects {
        let Kind::Call(callee, arguments) = &call.kind else { return Effects::empty() };
        let mut effects = match callee {
            Callee::Named(name) => self.named(name, arguments),
            Callee::Exported(package, name) => self.exported(package, name, arguments),
            Callee::Computed(function) => self.of_function(function, arguments),
        };
        let is_closure = matches!(callee, Callee::Named(name) if self.unit.locals.contains_key(&**name));
        if !is_closure && !matches!(callee, Callee::Computed(_)) && arguments.iter().all(|it| is_constant(&it.value)) {
            effects -= Effects::MUTATES;
        }
        effects
    }

    /// Of the replacement functions that an assignment to this target calls.
    pub fn of_setters(self, target: &Node) -> Effects {
        let Kind::Call(callee, arguments) = &target.kind else { return Effects::empty() };
        let own = match callee {
            Callee::Named(name) if matches!(&**name, "$" | "[[") => Effects::WRITES,
            Callee::Named(name) => self.named(&format!("{name}<-"), &[]),
            Callee::Exported(package, name) => self.exported(package, &format!("{name}<-"), &[]),
            Callee::Computed(_) => Effects::UNSEEN,
        };
        own | arguments.first().map(|object| self.of_setters(&object.value)).unwrap_or_default()
    }

    /// Of a call of the function that some code gives, or names.
    fn of_function(self, function: &Node, arguments: &[Argument]) -> Effects {
        match (function.name(), function.call()) {
            (Some("<-" | "<<-" | "for"), _) => Effects::ASSIGNS | Effects::WRITES,
            (Some(name), _) => self.named(name, arguments),
            (_, Some(("(" | "match.fun", [inner]))) => self.of_function(&inner.value, arguments),
            (_, Some(("::" | ":::", [package, name]))) => {
                let [package, name] = [package, name].map(|part| part.value.name().unwrap_or_default());
                self.exported(package, name, arguments)
            }
            // Its body is read where it stands.
            _ if matches!(function.kind, Kind::Function(..)) => Effects::KEEPS,
            _ => Effects::UNSEEN,
        }
    }

    fn named(self, name: &str, arguments: &[Argument]) -> Effects {
        let is_known = || crate::base::is_known(name) || self.index.function(name).is_some();
        match self.unit.locals.get(name) {
            Some(true) => return (self.unit.effects & Effects::REMOTE) | Effects::KEEPS,
            // R passes over a variable such as `names`, which holds no function.
            Some(false) if !is_known() => return Effects::UNSEEN,
            _ => {}
        }
        match (self.index.variables.get(name), self.index.provider(name)) {
            (Some(Some(_)), _) => self.index.effects_of(name),
            // A definition under an `if` may leave the name to base R.
            (Some(None), _) => self.index.effects_of(name) | self.base(name, arguments),
            (None, Some(package)) => self.exported(package, name, arguments),
            (None, None) if crate::base::is_known(name) || interface_called(name).is_some() => {
                self.base(name, arguments)
            }
            (None, None) if self.index.has_unlisted_functions => self.base(name, arguments) | Effects::UNSEEN,
            // It may be one of the package's S4 generics.
            (None, None) => self.base(name, arguments) | self.index.effects_of(name),
        }
    }

    fn exported(self, package: &str, name: &str, arguments: &[Argument]) -> Effects {
        let only_checks =
            |(owner, starts): &(&str, &[&str])| *owner == package && starts.iter().any(|it| name.starts_with(it));
        match () {
            _ if is_base_package(package) => self.base(name, arguments),
            _ if CHECKERS.iter().any(only_checks) => Effects::empty(),
            _ => self.base(name, arguments) | Effects::UNSEEN,
        }
    }

    fn base(self, name: &str, arguments: &[Argument]) -> Effects {
        let function_at = |position: usize, names: &[&str]| {
            let named = arguments.iter().find(|it| it.name.as_deref().is_some_and(|name| names.contains(&name)));
            let unnamed = || arguments.iter().filter(|it| it.name.is_none()).take(position + 1).last();
            named.or_else(unnamed).map(|argument| &argument.value)
        };
        if let Some(interface) = interface_called(name) {
            let target = function_at(0, &[".NAME"]).and_then(Node::name);
            return self.index.natives.of(interface, target.filter(|it| !self.unit.locals.contains_key(it)));
        }
        if let Some(position) = functional_position(name) {
            let effects = function_at(position, &["FUN", "f"]).map(|it| self.of_function(it, &[])).unwrap_or_default();
            // The function's caller is this one, and ours is further up.
            let climbs = effects.contains(Effects::CLIMBS);
            return if climbs { effects } else { effects & (Effects::REMOTE - Effects::KEEPS) };
        }
        match name {
            "do.call" => {
                let listed = function_at(1, &["args"]).and_then(Node::call).filter(|call| call.0 == "list");
                let given = listed.map_or(&[][..], |call| call.1);
                function_at(0, &["what"]).map_or(Effects::UNSEEN, |function| self.of_function(function, given))
            }
            ":=" => Effects::MUTATES,
            _ if EVALUATORS.contains(&name) => Effects::ASSIGNS | Effects::MUTATES | Effects::WRITES,
            _ if ASSIGNERS.contains(&name) => Effects::ASSIGNS | Effects::WRITES,
            _ if BINDERS.contains(&name) => Effects::ASSIGNS | Effects::WRITES | Effects::BINDS | Effects::KEEPS,
            "environment" | "~" => Effects::KEEPS,
            _ => Effects::empty(),
        }
    }
}

/// What a call of a function does, given how it reaches up the stack and what its own calls do to it.
pub fn on_caller(reach: Effects, inside: Effects) -> Effects {
    let mut effects = (inside & Effects::REMOTE) | ((reach | inside) & Effects::CLIMBS);
    if reach.contains(Effects::LEAKS) || inside.contains(Effects::CLIMBS) {
        effects |= Effects::LEAKS | (inside & Effects::BINDS);
        effects.set(Effects::ASSIGNS, inside.contains(Effects::WRITES));
    }
    effects
}
