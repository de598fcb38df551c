//! Calls of the package's own functions, and of functions that aren't known.

use crate::arguments::{is_spread, match_names};
use crate::effects::{Callees, Effects, is_constant};
use crate::evaluate::{Evaluator, Mode, RFrame, Resolved};
use crate::follow::Passed;
use crate::index::{Statement, interface_called};
use crate::state::Fork;
use crate::types::Types;
use crate::value::{Evidence, Id, RValue};
use sextant_frontend::rcode::ast::{Argument, Callee, Kind, Node};

const DEEPEST_CALL: usize = 4;
/// The size, in nodes, up to which a function is entered just for its checks and its result.
const SMALL: usize = 120;

/// How a base function evaluates its arguments, if not in the standard way.
fn special_mode(name: &str) -> Option<Mode> {
    Some(match name {
        "alist" | "bquote" | "enquote" | "expr" | "expression" | "quote" | "substitute" | "~" => Mode::Quoted,
        "aggregate" | "curve" | "delayedAssign" | "eval" | "evalq" | "glm" | "lm" | "local" | "loess"
        | "model.frame" | "nls" | "on.exit" | "plot" | "replicate" | "subset" | "transform" | "update" | "with"
        | "within" | "xtabs" | "[" | "[[" => Mode::Elsewhere,
        _ => return None,
    })
}

/// The types that a base function doesn't tell apart.
fn spared_by(name: &str) -> Types {
    match name {
        // What they say of a value depends on its numbers, not on whether these are stored as integers or as doubles.
        "all" | "any" | "anyDuplicated" | "anyNA" | "colnames" | "diff" | "dimnames" | "duplicated" | "format"
        | "is.finite" | "is.infinite" | "is.na" | "is.nan" | "is.unsorted" | "max" | "mean" | "min" | "names"
        | "order" | "paste" | "paste0" | "range" | "rownames" | "sort" | "sprintf" | "sum" | "unique" | "[" | "[[" => {
            Types::REAL
        }
        _ => Types::NONE,
    }
}

impl<'a> Evaluator<'a, '_> {
    pub fn call(&mut self, node: &'a Node, callee: &'a Callee, arguments: &'a [Argument]) -> Id {
        let function = self.function_called(callee);
        let name = node.call().map(|call| call.0);
        let known = match function {
            Resolved::Base(name) => match interface_called(name) {
                Some(interface) => self.native_call(node, interface, arguments),
                None if name == "do.call" => self.native_do_call(node, arguments),
                None if self.frame.setting == Mode::Quoted => None,
                None => self.control(node, name, arguments).or_else(|| self.base_call(node, name, arguments)),
            },
            Resolved::Imported("abort" | "cli_abort") => Some(self.stop(node)),
            Resolved::Imported("assert_that") => Some(self.stop_if_not(arguments)),
            Resolved::Own(unit) => self.enter(node, unit, arguments),
            Resolved::Imported(_) | Resolved::Unknown => None,
        };
        known.unwrap_or_else(|| {
            name.into_iter().for_each(|name| self.open_named(name));
            self.unknown_call(node, function, arguments)
        })
    }

    /// Has the package's function of this name evaluated for any arguments.
    pub fn open_named(&mut self, name: &str) {
        let Some((index, unit)) = self.index.and_then(|index| Some((index, index.function(name)?))) else { return };
        if index.units[unit].distance.is_some() && !self.start.is_trial && self.is_opened.insert(unit) {
            self.opened.push(unit);
        }
    }

    fn unknown_call(&mut self, node: &'a Node, function: Resolved, arguments: &'a [Argument]) -> Id {
        let is_foreign = self.index.is_some_and(|index| index.has_unlisted_functions);
        let setting = match function {
            Resolved::Base(name) | Resolved::Imported(name) if special_mode(name) == Some(Mode::Quoted) => Mode::Quoted,
            Resolved::Base("[" | "[[") if arguments.len() <= 2 && !is_foreign => Mode::Standard,
            Resolved::Base(name) if special_mode(name) == Some(Mode::Elsewhere) => Mode::Elsewhere,
            Resolved::Base(name) if !is_foreign || crate::base::is_standard(name) => Mode::Standard,
            Resolved::Own(unit) if self.index.is_some_and(|it| is_standard(&it.units[unit])) => Mode::Standard,
            _ => Mode::Elsewhere,
        };
        let base = if let Resolved::Base(name) = function { Some(name) } else { None };
        let spared = base.map_or(Types::NONE, spared_by);
        let own = self.callees().map(|callees| callees.of_call(node)).unwrap_or_default();
        if setting == Mode::Standard {
            let ids = self.evaluate_promises(node, arguments, own);
            ids.iter().for_each(|&id| self.heap.expose(id, spared));
            self.suffer(own, node);
            if let Some(value) = base.and_then(|name| self.derived(name, arguments, &ids)) {
                return self.make(node, value);
            }
        } else {
            for argument in arguments.iter().map(|argument| &argument.value) {
                self.evaluate_in(setting, argument);
                if setting != Mode::Quoted {
                    self.values_named_in(argument).into_iter().for_each(|id| self.heap.expose(id, spared));
                }
            }
            self.forget_changes(node);
        }
        let Some(ty) = base.and_then(crate::base::result_type) else { return self.heap.unknown() };
        let value = RValue { types: ty.into(), trusts_methods: true, ..self.heap.blank() };
        self.make(node, value)
    }

    /// The arguments with `...` spelt out, up to the first that can't be, and whether there is such a one.
    pub fn spread(&self, arguments: &'a [Argument], values: &[Id]) -> (Vec<Passed<'a>>, bool) {
        let (mut passed, mut known) = (Vec::new(), None);
        for (argument, &value) in arguments.iter().zip(values) {
            match (&argument.value.kind, &self.frame.dots, self.locate(&argument.value)) {
                (Kind::Dots, Some(dots), _) => passed.extend(dots.iter().copied()),
                (_, _, Some(at)) => {
                    known = known.or(is_spread(argument).then_some(passed.len()));
                    passed.push(Passed { name: argument.name.as_deref(), value, at });
                }
                _ => {}
            }
        }
        // `PACKAGE` may come last.
        let position = |at: usize, one: &Passed| known.is_none_or(|known| at < known) || one.name == Some("PACKAGE");
        let kept = passed.into_iter().enumerate().filter(|(at, one)| position(*at, one));
        (kept.map(|(_, one)| one).collect(), known.is_some())
    }

    /// How many arguments one stands for.
    fn width(&self, argument: &Argument) -> usize {
        self.frame.dots.as_ref().filter(|_| argument.value.kind == Kind::Dots).map_or(1, Vec::len)
    }

    /// Evaluates a call of one of the package's functions, if that is worth it and can be done exactly.
    fn enter(&mut self, node: &'a Node, unit: usize, arguments: &'a [Argument]) -> Option<Id> {
        let (index, at) = (self.index?, self.locate(node)?);
        let unit = &index.units[unit];
        let Kind::Function(parameters, body) = &unit.code.kind else { return None };
        let is_worth = unit.size <= SMALL || (unit.distance.is_some() && !unit.is_open);
        let has_room = self.path.len() < DEEPEST_CALL && self.steps < self.allowance && !self.path.contains(&at);
        let is_known = |it: &Argument| !is_spread(it) || (it.value.kind == Kind::Dots && self.frame.dots.is_some());
        let effects = self.callees()?.of_call(node);
        let is_exact = is_standard(unit) && !effects.contains(Effects::ASSIGNS) && self.frame.setting != Mode::Quoted;
        let are_given = arguments.iter().all(|it| is_known(it) && it.value.kind != Kind::Missing);
        if !(is_worth && has_room && is_exact && are_given) {
            return None;
        }
        let dots = self.frame.dots.iter().flatten().map(|passed| passed.name);
        let names = arguments.iter().flat_map(|argument| match argument.value.kind {
            Kind::Dots => dots.clone().collect(),
            _ => vec![argument.name.as_deref()],
        });
        let formals: Vec<&str> = parameters.iter().map(|it| it.name.as_deref().unwrap_or_default()).collect();
        let (taken, rest) = match_names(&formals, &names.collect::<Vec<_>>())?;

        // An argument that changes another in place may do so at any point of the function.
        let mut variable = arguments.iter().map(|argument| &argument.value).filter(|part| !is_constant(part));
        let is_volatile =
            variable.clone().count() > 1 && variable.any(|it| self.changes_in(it).effects.contains(Effects::MUTATES));
        let perishes = |argument: &Argument| self.may_perish(&argument.value, node);
        let perishing: Vec<bool> = arguments.iter().flat_map(|it| vec![perishes(it); self.width(it)]).collect();
        let values = self.evaluate_promises(node, arguments, effects & Effects::KEEPS);
        let (passed, _) = self.spread(arguments, &values);
        let (scope, held, outer_mutations) =
            (self.scope_of(Callees { index, unit }), self.held.len(), self.may_be_mutated_later);
        self.held = self.held.iter().copied().chain(self.live_values()).collect();
        self.may_be_mutated_later |= self.frame.scopes.last().is_some_and(|it| it.last_mutation > node.span.end);
        let frame = RFrame {
            unit: Some(unit),
            parameters,
            scopes: vec![scope.clone()],
            dots: Some(rest.iter().map(|&at| passed[at]).collect()),
            missing: formals.iter().zip(&taken).filter(|(_, at)| at.is_none()).map(|(&name, _)| name).collect(),
            ..RFrame::default()
        };
        let (caller, departures) = (std::mem::replace(&mut self.frame, frame), self.departures);
        let (variables, region) = (std::mem::take(&mut self.heap.state.variables), self.heap.state.region);
        let perishable = std::mem::take(&mut self.heap.state.perishable);
        if self.path.is_empty() {
            self.outer_region = region;
        }
        self.path.push(at);
        self.heap.is_in_helper = true;
        let given = formals.iter().zip(&taken).filter_map(|(&name, &at)| Some((name, passed[at?].value)));
        // A default is evaluated at its first use, by which time the other parameters may have changed.
        let (settled, changing): (Vec<_>, Vec<_>) =
            given.partition(|it| scope.locals[it.0] == (0, 0) && scope.last_assignment == (0, 0));
        settled.into_iter().for_each(|(name, id)| self.bind(name, id));
        let absent = formals.iter().zip(parameters).zip(&taken).filter(|(_, at)| at.is_none());
        let defaults: Vec<_> = absent.map(|((&name, it), _)| (name, self.evaluate_lazily(&it.value))).collect();
        changing.into_iter().chain(defaults).for_each(|(name, id)| self.bind(name, id));
        // So is any argument, which a closure may put off until the caller has gone on.
        let is_late = |at: &Option<usize>| at.map_or(perishing.contains(&true), |at| perishing[at]);
        self.heap.state.perishable = formals.iter().zip(&taken).filter(|it| is_late(it.1)).map(|it| *it.0).collect();

        let was_volatile = self.is_volatile;
        self.is_volatile |= is_volatile;
        let mut result = self.evaluate(body);
        self.is_volatile = was_volatile;
        self.held.truncate(held);
        self.path.pop();
        self.heap.is_in_helper = !self.path.is_empty();
        let callee = std::mem::replace(&mut self.frame, caller);
        self.heap.state.variables.clear();
        for way_out in callee.returns {
            result = self.heap.join_with(way_out, result, Fork { region, subject: None });
        }
        (self.heap.state.variables, self.heap.state.region, self.departures) = (variables, region, departures);
        (self.heap.state.perishable, self.may_be_mutated_later) = (perishable, outer_mutations);
        self.suffer(effects & Effects::WRITES, node);
        if is_volatile {
            self.spoil(node, false);
            self.heap.spoil(result);
        }
        // The caller may know which of the helper's branches is taken.
        self.heap
            .refine(result, |value| value.expected.retain(|it| it.reason != Evidence::Made || it.region.is_none()));
        Some(result)
    }
}

/// Whether a function evaluates its arguments where they are written, and returns what its body gives.
fn is_standard(unit: &Statement) -> bool {
    let calls = |names: &[&str]| names.iter().any(|name| unit.callees.contains(name));
    let evaluates = calls(&["eval", "eval.parent", "eval_bare", "eval_tidy"]);
    let moves_arguments = evaluates && calls(&["substitute", "match.call", "sys.call"]);
    !(moves_arguments || calls(&["enquo", "enquos", "enexpr", "enexprs"]))
}
