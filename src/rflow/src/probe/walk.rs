//! Goes through an R function on samples, and notes the native calls that the varied argument gets to.

use super::amount::{Amount, Basis};
use super::builtins::{self, Given, Outcome};
use super::sample::Sample;
use crate::arguments::match_names;
use crate::index::{Index, Statement, interface_called};
use crate::scope::{assigned_variable, nodes};
use crate::value::Location;
use crate::{Types, base};
use sextant_frontend::is_base_package;
use sextant_frontend::rcode::ast::{Argument, Callee, Kind, Node};
use sextant_library::Interface;
use sextant_shape::Type;

pub const DEEPEST_CALL: usize = 5;
const MOST_STEPS: usize = 4_000;

/// A native call that gets a varied argument.
pub struct Arrival<'a> {
    pub at: Location<'a>,
    /// The calls that lead to it, the outermost first.
    pub path: Vec<Location<'a>>,
    pub arguments: Vec<(Sample<'a>, Location<'a>)>,
}

/// The variables that aren't simply usual. `None` where the call has failed, or may have.
pub type Variables<'a> = Option<Vec<(&'a str, Sample<'a>)>>;

#[derive(Default)]
pub struct Frame<'a, 'i> {
    pub unit: Option<&'i Statement<'a>>,
    pub dots: Vec<Given<'a>>,
    /// Whether each parameter is missing, where that is known.
    pub missing: Vec<(&'a str, bool)>,
    pub returns: Vec<Sample<'a>>,
    /// The variables at each `break` and `next` of the loop at hand.
    pub jumps: Vec<Variables<'a>>,
}

pub struct Walk<'a, 'i> {
    /// `None` for a finding's condition, in which every function is base R's.
    index: Option<&'i Index<'a>>,
    pub variables: Variables<'a>,
    pub frame: Frame<'a, 'i>,
    path: Vec<Location<'a>>,
    steps: usize,
    pub arrivals: Vec<Arrival<'a>>,
}

impl<'a, 'i> Walk<'a, 'i> {
    pub fn new(index: Option<&'i Index<'a>>, unit: Option<&'i Statement<'a>>) -> Self {
        let frame = Frame { unit, ..Frame::default() };
        Self { index, variables: Some(Vec::new()), frame, path: Vec::new(), steps: 0, arrivals: Vec::new() }
    }

    pub fn fail(&mut self) -> Sample<'a> {
        self.variables = None;
        Sample::USUAL
    }

    pub fn variable(&self, name: &str) -> Sample<'a> {
        self.variables.iter().flatten().find(|it| it.0 == name).map_or(Sample::USUAL, |it| it.1)
    }

    pub fn bind(&mut self, name: &'a str, sample: Sample<'a>) {
        if let Some(variables) = &mut self.variables {
            variables.retain(|it| it.0 != name);
            variables.extend((sample != Sample::USUAL).then_some((name, Sample { is_verdict: false, ..sample })));
        }
    }

    pub fn evaluate(&mut self, node: &'a Node) -> Sample<'a> {
        self.steps += 1;
        let number = |ty, value: Option<f64>| {
            Sample::scalar(ty, value.map_or(Amount::missing(Basis::Fixed), |it| Amount::exactly(it, Basis::Fixed)))
        };
        match &node.kind {
            _ if self.variables.is_none() || self.steps > MOST_STEPS => self.fail(),
            Kind::Null => Sample::null(Basis::Fixed),
            Kind::Logical(truth) => number(Type::Logical, truth.map(f64::from)),
            Kind::Integer(whole) => number(Type::Integer, whole.map(|it| it as f64)),
            Kind::Double(value) => number(Type::Double, *value),
            Kind::String(text) => Sample { text: text.as_deref(), ..Sample::scalar(Type::Character, Amount::USUAL) },
            Kind::Symbol(name) => match (self.variable(name), &**name) {
                (Sample::USUAL, "T" | "F") if !self.is_local(name) => Sample::flag(Some(&**name == "T"), Basis::Fixed),
                (sample, _) => sample,
            },
            Kind::Call(callee, arguments) => self.call(node, callee, arguments),
            Kind::Function(..) if self.mentions_varied(node) => Sample::LOST,
            Kind::Broken => self.fail(),
            _ => Sample::USUAL,
        }
    }

    /// Code that R may never evaluate, such as a default.
    pub fn evaluate_lazily(&mut self, node: &'a Node) -> Sample<'a> {
        if !matches!(node.kind, Kind::Call(..)) {
            return self.evaluate(node);
        }
        let before = self.variables.clone();
        let sample = self.evaluate(node);
        let has_failed = std::mem::replace(&mut self.variables, before).is_none();
        if has_failed && self.mentions_varied(node) { Sample::LOST } else { sample }
    }

    pub fn mentions_varied(&self, code: &Node) -> bool {
        nodes(code).filter_map(Node::symbol).any(|name| self.variable(name).is_varied())
    }

    fn is_local(&self, name: &str) -> bool {
        self.frame.unit.is_some_and(|unit| unit.locals.contains_key(name))
    }

    fn locate(&self, node: &Node) -> Option<Location<'a>> {
        Some(Location { file: self.frame.unit?.file, span: node.span })
    }

    fn is_base(&self, name: &str) -> bool {
        self.index.is_none_or(|index| {
            let is_open = index.has_unlisted_functions || self.is_local(name);
            let is_known = base::is_known(name) || interface_called(name).is_some();
            !index.variables.contains_key(name) && !index.imports(name) && (is_known || !is_open)
        })
    }

    fn given(&mut self, arguments: &'a [Argument]) -> Vec<Given<'a>> {
        let mut given = Vec::new();
        for argument in arguments {
            match argument.value.kind {
                Kind::Dots => given.extend_from_slice(&self.frame.dots),
                _ => given.push((argument.name.as_deref(), self.evaluate(&argument.value))),
            }
        }
        given
    }

    fn call(&mut self, node: &'a Node, callee: &'a Callee, arguments: &'a [Argument]) -> Sample<'a> {
        let (name, is_base) = match callee {
            Callee::Named(name) => (&**name, self.is_base(name)),
            Callee::Exported(package, name) => (&**name, is_base_package(package)),
            Callee::Computed(_) => ("", false),
        };
        if is_base && let Some(interface) = interface_called(name) {
            return self.native(node, interface, arguments);
        }
        let control = if matches!(name, "abort" | "cli_abort") { Some("stop") } else { is_base.then_some(name) };
        if let Some(sample) = control.and_then(|name| self.control(name, arguments)) {
            return sample;
        }
        let given = self.given(arguments);
        let own = self.index.filter(|_| matches!(callee, Callee::Named(_)) && !self.is_local(name));
        match own.and_then(|index| Some(&index.units[index.function(name)?])) {
            _ if is_base => self.builtin(name, given),
            // A closure may look at the variable itself.
            _ if !given.iter().any(|it| it.1.is_varied()) && !self.variable(name).is_varied() => Sample::USUAL,
            Some(unit) => self.enter(node, unit, &given).unwrap_or_else(|| self.fail()),
            // It may be a check.
            None => self.fail(),
        }
    }

    pub fn builtin(&mut self, name: &str, mut given: Vec<Given<'a>>) -> Sample<'a> {
        given.iter_mut().for_each(|it| it.1 = it.1.whole());
        let is_varied = given.iter().any(|it| it.1.is_varied());
        let is_mistyped = |it: &Given| it.1.is_no_number() || it.1.types == (Types::NULL, Basis::Varied);
        match builtins::call(name, &given) {
            Outcome::Gives(sample) => sample,
            _ if !is_varied => Sample::USUAL,
            Outcome::Fails => self.fail(),
            Outcome::Unmodelled if matches!(name, "cat" | "message" | "print" | "warning") => Sample::USUAL,
            Outcome::Unmodelled if given.iter().any(is_mistyped) && name != "list" => self.fail(),
            Outcome::Unmodelled => Sample { is_verdict: true, ..Sample::LOST },
        }
    }

    fn enter(&mut self, call: &Node, unit: &'i Statement<'a>, given: &[Given<'a>]) -> Option<Sample<'a>> {
        let Kind::Function(parameters, body) = &unit.code.kind else { return None };
        let at = self.locate(call).filter(|at| self.path.len() < DEEPEST_CALL && !self.path.contains(at))?;
        let formals = Vec::from_iter(parameters.iter().map(|it| it.name.as_deref().unwrap_or_default()));
        let (taken, rest) = match_names(&formals, &Vec::from_iter(given.iter().map(|it| it.0)))?;
        let missing = formals.iter().zip(&taken).filter(|it| it.1.is_none_or(|at| given[at].1.is_varied()));
        let missing = missing.map(|(&name, at)| (name, at.is_none())).collect();
        let frame =
            Frame { unit: Some(unit), dots: rest.iter().map(|&at| given[at]).collect(), missing, ..Frame::default() };
        let outer = self.variables.take()?;
        let caller = std::mem::replace(&mut self.frame, frame);
        self.variables =
            Some(formals.iter().zip(&taken).filter_map(|(&name, &at)| Some((name, given[at?].1))).collect());
        self.path.push(at);
        for ((name, parameter), _) in formals.into_iter().zip(parameters).zip(taken).filter(|it| it.1.is_none()) {
            let default = self.evaluate_lazily(&parameter.value);
            self.bind(name, default);
        }
        let last = self.evaluate(body);
        self.path.pop();
        let mut results = std::mem::replace(&mut self.frame, caller).returns;
        results.extend(self.variables.replace(outer).map(|_| last));
        results.into_iter().reduce(super::control::clearer)
    }

    fn native(&mut self, node: &'a Node, interface: Interface, arguments: &'a [Argument]) -> Sample<'a> {
        let (mut passed, mut takes_missing) = (Vec::new(), interface.returns_object());
        for argument in arguments.iter().skip(1) {
            let (given, at) = (self.given(std::slice::from_ref(argument)), self.locate(&argument.value));
            for (name, sample) in given {
                match name {
                    Some("NAOK") => takes_missing |= sample.first.truth() != Some(false),
                    Some("PACKAGE" | "DUP" | "ENCODING") => {}
                    _ => passed.extend(at.map(|at| (sample, at))),
                }
            }
        }
        let is_refused = |it: &Sample| it.first.is_missing || it.first.single().is_some_and(f64::is_infinite);
        if !takes_missing && passed.iter().any(|it| it.0.is_varied() && is_refused(&it.0)) {
            return self.fail();
        }
        let is_varied = self.variables.is_some() && passed.iter().any(|it| it.0.is_varied());
        let Some(at) = self.locate(node).filter(|_| is_varied) else { return Sample::USUAL };
        self.arrivals.push(Arrival { at, path: self.path.clone(), arguments: passed });
        Sample { is_verdict: true, ..Sample::LOST }
    }

    pub fn assign(&mut self, target: &'a Node, value: &'a Node) -> Sample<'a> {
        let value = Sample { is_verdict: false, ..self.evaluate(value) };
        let Some(variable) = assigned_variable(target) else { return value };
        let (old, new) = (self.variable(variable), value);
        let new = match target.call() {
            None => new,
            Some(("$", [object, field])) if object.value.name().is_some() && old.field.is_some() => {
                let is_same = field.value.name() == old.field;
                if is_same { Sample { field: old.field.filter(|_| new.is_varied()), ..new } } else { old }
            }
            Some((setter, [object, rest @ ..])) if object.value.name().is_some() && self.is_base(setter) => {
                let given = [vec![(None, old)], self.given(rest), vec![(None, new)]].concat();
                self.builtin(&format!("{setter}<-"), given)
            }
            Some(_) if new.is_varied() || self.mentions_varied(target) => Sample::LOST,
            Some(_) => Sample::USUAL,
        };
        self.bind(variable, new);
        value
    }
}
