//! Evaluates R code over what is known of values.

use crate::effects::{Callees, Effects};
use crate::follow::{CallSite, Passed, Starter};
use crate::index::{Index, Statement};
use crate::numbers::Number;
use crate::scope::{RScope, assigned_variable};
use crate::state::{Heap, RState};
use crate::types::Types;
use crate::value::{Evidence, Expected, Id, Location, Meaning, RValue};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_frontend::is_base_package;
use sextant_frontend::rcode::ast::{Argument, Callee, Kind, Node, Position};
use sextant_shape::{Range, Type};
use std::rc::Rc;

/// No native routine takes more arguments.
pub const MOST_HELD: usize = 66;

pub struct Evaluator<'a, 'e> {
    /// `None` for a report's expression, in which every function is base R's.
    pub index: Option<&'e Index<'a>>,
    pub heap: &'e mut Heap<'a>,
    pub frame: RFrame<'a, 'e>,
    pub start: Starter<'a>,
    pub path: Vec<Location<'a>>,
    /// That of the first call on the path.
    pub outer_region: u32,
    /// How many of the start's first parameters have their classes chosen by dispatch.
    dispatched: usize,
    /// The nodes that have been evaluated since the start.
    pub steps: usize,
    /// How many of those may lie in the functions that are entered.
    pub allowance: usize,
    /// How often a path has left by `return`, `break` or `next`.
    pub departures: usize,
    pub sites: Vec<CallSite<'a>>,
    /// The values that the calls on the way here hold: their variables, and the arguments that are evaluated.
    pub held: Vec<Id>,
    /// How often an object may have been changed in place.
    pub mutations: usize,
    /// One of the calls on the way here may go on to change an object in place.
    pub may_be_mutated_later: bool,
    /// One of their arguments may do so whenever it is first used.
    pub is_volatile: bool,
    /// The units that must be evaluated with unknown arguments.
    pub opened: Vec<usize>,
    pub is_opened: FxHashSet<usize>,
    /// Those of the units, by their code.
    scopes: FxHashMap<*const Node, Rc<RScope<'a>>>,
}

/// One call of a function.
#[derive(Clone, Default)]
pub struct RFrame<'a, 'e> {
    pub unit: Option<&'e Statement<'a>>,
    pub parameters: &'a [Argument],
    /// Its own last, after those of the functions around it.
    pub scopes: Vec<Rc<RScope<'a>>>,
    pub dots: Option<Vec<Passed<'a>>>,
    /// The parameters for which the caller gave nothing.
    pub missing: Vec<&'a str>,
    pub returns: Vec<(RState<'a>, Id)>,
    /// Where the outermost loop around the present point starts.
    pub loop_start: Option<Position>,
    pub setting: Mode,
}

/// How the code at hand comes to be evaluated.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Mode {
    #[default]
    Standard,
    /// At another time or among other variables.
    Elsewhere,
    /// Perhaps not as it is written.
    Quoted,
}

/// What a called name stands for.
pub enum Resolved<'a> {
    Base(&'a str),
    Own(usize),
    /// Another package's.
    Imported(&'a str),
    Unknown,
}

impl<'a, 'e> Evaluator<'a, 'e> {
    pub fn new(index: Option<&'e Index<'a>>, heap: &'e mut Heap<'a>) -> Self {
        let (frame, start, path, sites, held, opened, is_opened) = Default::default();
        Self {
            index,
            heap,
            frame,
            start,
            path,
            outer_region: 0,
            dispatched: 0,
            steps: 0,
            departures: 0,
            sites,
            allowance: 0,
            held,
            mutations: 0,
            may_be_mutated_later: false,
            is_volatile: false,
            opened,
            is_opened,
            scopes: FxHashMap::default(),
        }
    }

    pub fn start_at(&mut self, unit: &'e Statement<'a>, is_trial: bool) {
        (self.start, self.steps) = (Starter { name: unit.name, is_public: unit.is_public, is_trial }, 0);
        self.dispatched = unit.dispatched;
        self.frame = RFrame { unit: Some(unit), ..RFrame::default() };
        if !matches!(unit.code.kind, Kind::Function(..)) {
            self.frame.scopes = Vec::from_iter(self.index.map(|index| self.scope_of(Callees { index, unit })));
        }
        self.evaluate(unit.code);
        self.heap.clear();
    }

    pub fn scope_of(&mut self, callees: Callees<'a, '_>) -> Rc<RScope<'a>> {
        let code = callees.unit.code;
        self.scopes.entry(code).or_insert_with(|| Rc::new(RScope::of(code, callees))).clone()
    }

    pub fn locate(&self, node: &Node) -> Option<Location<'a>> {
        Some(Location { file: self.frame.unit?.file, span: node.span })
    }

    pub fn make(&mut self, node: &Node, value: RValue<'a>) -> Id {
        let made_at = self.locate(node);
        self.heap.add(RValue { made_at, ..value })
    }

    pub fn evaluate(&mut self, node: &'a Node) -> Id {
        self.steps += 1;
        let value = match &node.kind {
            _ if self.heap.state.is_dead => return self.heap.unknown(),
            Kind::Symbol(name) => return self.variable(node, name),
            Kind::Call(callee, arguments) => {
                self.tidy(node);
                return self.call(node, callee, arguments);
            }
            Kind::Null => self.heap.vector(Type::Null, Number::constant(0)),
            Kind::Logical(truth) => self.literal(Type::Logical, truth.map(i64::from)),
            Kind::Integer(whole) => self.literal(Type::Integer, *whole),
            Kind::Double(number) => {
                self.literal(Type::Double, number.filter(|number| number.fract() == 0.0).map(|whole| whole as i64))
            }
            Kind::Complex => self.heap.scalar(Type::Complex),
            Kind::String(None) => self.heap.scalar(Type::Character),
            Kind::String(Some(text)) => self.strings([&**text].into()),
            Kind::Function(parameters, body) => {
                self.closure(node, parameters, body);
                RValue { is_plain: true, types: Type::Closure.into(), ..self.heap.blank() }
            }
            Kind::Dots | Kind::Missing | Kind::Piped | Kind::Broken => return self.heap.unknown(),
        };
        self.make(node, value)
    }

    pub fn literal(&mut self, ty: Type, whole: Option<i64>) -> RValue<'a> {
        let value = self.heap.scalar(ty);
        match whole.filter(|&whole| Range::INT.contains(whole)) {
            Some(whole) => RValue { first: Number::constant(whole), is_whole: true, ..value },
            None => value,
        }
    }

    pub fn strings(&mut self, strings: Rc<[&'a str]>) -> RValue<'a> {
        let value = self.heap.vector(Type::Character, Number::constant(strings.len() as i64));
        RValue { among: Some(strings.clone()), meaning: Meaning::Strings(strings), ..value }
    }

    fn is_local(&self, name: &str) -> bool {
        self.frame.scopes.iter().any(|scope| scope.locals.contains_key(name))
    }

    fn variable(&mut self, node: &'a Node, name: &'a str) -> Id {
        self.heap.state.perishable.retain(|other| *other != name);
        if let Some(&id) = self.heap.state.variables.get(name) {
            return id;
        }
        if self.is_local(name) {
            let id = self.heap.unknown();
            self.bind(name, id);
            return id;
        }
        let value = match self.function_named(name) {
            Resolved::Base("T" | "F") => self.literal(Type::Logical, Some((name == "T").into())),
            Resolved::Base("pi") => self.heap.scalar(Type::Double),
            _ => RValue { meaning: Meaning::Global(name), ..self.heap.blank() },
        };
        self.make(node, value)
    }

    pub fn bind(&mut self, name: &'a str, id: Id) {
        self.heap.state.perishable.retain(|other| *other != name);
        let is_tracked = self.frame.scopes.last().is_some_and(|scope| scope.tracks(name));
        if is_tracked && self.frame.setting == Mode::Standard {
            self.heap.state.variables.insert(name, id);
        }
    }

    pub fn function_named(&self, name: &'a str) -> Resolved<'a> {
        let Some(index) = self.index else { return Resolved::Base(name) };
        match index.variables.get(name) {
            // R passes over a variable that holds no function.
            _ if self.is_local(name) && !self.holds_no_function(name) => Resolved::Unknown,
            Some(&Some(unit)) => Resolved::Own(unit),
            Some(None) => Resolved::Unknown,
            None if index.imports(name) => Resolved::Imported(name),
            None => Resolved::Base(name),
        }
    }

    fn holds_no_function(&self, name: &str) -> bool {
        let is_outer = self.frame.scopes.iter().rev().skip(1).any(|scope| scope.locals.contains_key(name));
        let value = self.heap.state.variables.get(name).map(|&id| self.heap.get(id));
        !is_outer && value.is_some_and(|value| value.types.within(!Types::of(Type::FUNCTIONS)))
    }

    pub fn function_called(&mut self, callee: &'a Callee) -> Resolved<'a> {
        match callee {
            Callee::Named(name) => self.function_named(name),
            Callee::Exported(package, name) if is_base_package(package) => Resolved::Base(name),
            Callee::Exported(_, name) => Resolved::Imported(name),
            Callee::Computed(function) => {
                self.evaluate(function);
                Resolved::Unknown
            }
        }
    }

    /// Evaluates the arguments of a function that takes them all from left to right.
    pub fn evaluate_in_turn(&mut self, arguments: &'a [Argument]) -> Vec<Id> {
        let (start, mut ids) = (self.held.len(), Vec::new());
        for argument in arguments {
            ids.push(self.evaluate(&argument.value));
            self.held.extend(ids.last().filter(|_| ids.len() <= MOST_HELD));
        }
        self.held.truncate(start);
        ids
    }

    /// Evaluates code that may never run, so that nothing is learnt from its coming to an end.
    pub fn evaluate_lazily(&mut self, node: &'a Node) -> Id {
        if !matches!(node.kind, Kind::Call(..)) {
            let perishable = self.heap.state.perishable.clone();
            let id = self.evaluate(node);
            self.heap.state.perishable = perishable;
            return id;
        }
        let before = self.heap.state.clone();
        let id = self.evaluate(node);
        let after = std::mem::replace(&mut self.heap.state, before);
        self.heap.keep_exposure(&after);
        if after.is_dead {
            return self.heap.unknown();
        }
        let value = self.heap.get_in(&after, id);
        self.heap.add(RValue { trusts_methods: value.trusts_methods || after.trusts_methods, ..RValue::clone(&value) })
    }

    /// Looks for native calls in code whose variables may not be the function's.
    pub fn evaluate_in(&mut self, setting: Mode, node: &'a Node) {
        let (before, outer) = (self.heap.state.clone(), self.frame.setting);
        self.heap.state.variables.clear();
        self.frame.setting = if setting > outer { setting } else { outer };
        self.evaluate(node);
        (self.heap.state, self.frame.setting) = (before, outer);
    }

    /// Evaluates a function where it is defined, for any arguments.
    fn closure(&mut self, node: &'a Node, parameters: &'a [Argument], body: &'a Node) {
        let before = self.heap.state.clone();
        let is_outermost = !self.frame.scopes.iter().any(|scope| scope.is_function);
        let Some(callees) = self.callees() else { return };
        let is_whole_unit = std::ptr::eq(node, callees.unit.code);
        let scope = if is_whole_unit { self.scope_of(callees) } else { Rc::new(RScope::of(node, callees)) };
        // It may be called at any later time.
        self.keep_settled(node);
        self.heap.state.variables.retain(|name, _| !scope.locals.contains_key(name) && !scope.is_exposed);
        self.heap.state.perishable.clear();
        self.heap.state.region = self.heap.serial();
        let scopes = self.frame.scopes.iter().cloned().chain([scope]).collect();
        let setting = if self.frame.setting == Mode::Quoted { Mode::Quoted } else { Mode::Standard };
        let inner = RFrame { unit: self.frame.unit, parameters, scopes, setting, ..RFrame::default() };
        let (outer_frame, departures) = (std::mem::replace(&mut self.frame, inner), self.departures);
        for (at, parameter) in parameters.iter().enumerate() {
            let Some(name) = parameter.name.as_deref() else { continue };
            let is_users = is_outermost && self.start.is_public && at >= self.dispatched;
            let id = self.free_argument(name, &parameter.value, is_users);
            self.bind(name, id);
        }
        self.evaluate(body);
        (self.frame, self.heap.state, self.departures) = (outer_frame, before, departures);
    }

    /// A parameter for which any value may be given. Its default shows one that is expected.
    fn free_argument(&mut self, name: &'a str, default: &'a Node, is_users: bool) -> Id {
        let before = self.heap.state.clone();
        self.heap.state.variables.clear();
        let id = self.evaluate(default);
        let default_value = self.heap.get(id);
        self.heap.state = before;
        let mut value = self.heap.blank();
        if let Some(at) = self.locate(default).filter(|_| is_users) {
            let region = self.heap.state.region;
            // `NULL` mostly stands for an argument that only some paths need.
            let only_in = |ty| (ty == Type::Null).then_some(region);
            let expect = |it: Expected<'a>| Expected { reason: Evidence::Default, at, region: only_in(it.ty), ..it };
            value.expected = default_value.expectations(region).into_iter().map(expect).collect();
            (value.source, value.has_free_type) = (Some(name), true);
        }
        self.heap.add(value)
    }

    pub fn assign(&mut self, node: &'a Node, target: &'a Node, value: &'a Node) -> Id {
        let id = self.evaluate(value);
        if let Some(name) = target.name() {
            self.bind(name, id);
            return id;
        }
        let mut effects = self.callees().map(|callees| callees.of_setters(target)).unwrap_or_default();
        let whole = target.call().and_then(|call| self.heap.state.variables.get(call.1.first()?.value.symbol()?));
        if whole.is_some_and(|&whole| self.heap.get(whole).types.within(Types::VECTOR | Types::NULL)) {
            effects -= Effects::WRITES;
        }
        self.suffer(effects, node);
        let (mut setter, mut is_direct) = (target, true);
        while let Kind::Call(callee, arguments) = &setter.kind
            && let [object, rest @ ..] = &arguments[..]
        {
            if !matches!(setter.call(), Some(("$" | "@", _))) {
                rest.iter().for_each(|index| self.forget_changes(&index.value));
                rest.iter().for_each(|index| _ = self.evaluate_lazily(&index.value));
            }
            let (Callee::Named(name) | Callee::Exported(_, name)) = callee else { break };
            let replacer = format!("{name}<-");
            let is_base = self.index.is_none_or(|it| !it.variables.contains_key(&*replacer) && !it.imports(&replacer));
            let is_base = is_base && !self.is_local(&replacer) && matches!(callee, Callee::Named(_));
            // The getters on the way down are called too, but not through `call`.
            self.open_named(name);
            self.open_named(&replacer);
            if let Some(variable) = object.value.symbol().filter(|_| is_base) {
                let old = self.evaluate(&object.value);
                let new = self.replaced(name, old, rest, is_direct.then_some(id));
                let new = new.map(|new| self.make(node, new)).unwrap_or_else(|| self.heap.unknown());
                self.bind(variable, new);
                return id;
            }
            (setter, is_direct) = (&object.value, false);
        }
        assigned_variable(target).into_iter().for_each(|name| _ = self.heap.state.variables.remove(name));
        id
    }
}
