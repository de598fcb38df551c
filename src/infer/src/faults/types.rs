//! Objects of a type that the function that gets them can't take.

use super::judge::{Call, Draft, Judge, Moment};
use super::naming::listed;
use super::reach::Reach;
use super::{Certainty, Fault};
use crate::domain::{Constant, Leaf, ObjectId, Origin};
use crate::models::spoken_name;
use crate::objects::names;
use sextant_shape::Type::{self, *};
use sextant_shape::{Cond, Op, Term};

const INTEGERS: &[Type] = &[Integer, Logical];
const LISTS: &[Type] = &[List, Expression, WeakRef];
const SIZED: &[Type] = &[Logical, Integer, Double, Complex, Character, Raw, List, Expression, Char];
const SIZED_OR_NULL: &[Type] = &[Null, Logical, Integer, Double, Complex, Character, Raw, List, Expression, Char];
/// R's own packages read all that has three pointers as they read a cons cell.
const NODES: &[Type] =
    &[Null, Pairlist, Language, Dots, Symbol, Closure, Promise, Environment, ExternalPtr, Bytecode, S4];

/// The types that a function takes, by the position of the argument.
pub(super) fn expectations(function: &str) -> &'static [(usize, &'static [Type])] {
    match function {
        "INTEGER" | "INTEGER_RO" | "INTEGER_ELT" | "SET_INTEGER_ELT" => &[(0, INTEGERS)],
        "LOGICAL" | "LOGICAL_RO" => &[(0, &[Logical])],
        // These check nothing, and both types are stored alike.
        "LOGICAL_ELT" | "SET_LOGICAL_ELT" => &[(0, INTEGERS)],
        "REAL" | "REAL_RO" | "REAL_ELT" | "SET_REAL_ELT" => &[(0, &[Double])],
        "COMPLEX" | "COMPLEX_RO" | "COMPLEX_ELT" | "SET_COMPLEX_ELT" => &[(0, &[Complex])],
        "RAW" | "RAW_RO" | "RAW_ELT" | "SET_RAW_ELT" => &[(0, &[Raw])],
        "STRING_ELT" | "STRING_PTR" | "STRING_PTR_RO" => &[(0, &[Character])],
        "SET_STRING_ELT" => &[(0, &[Character]), (2, &[Char])],
        "VECTOR_ELT" | "SET_VECTOR_ELT" => &[(0, LISTS)],
        "R_CHAR" | "Rf_translateChar" | "Rf_translateCharUTF8" | "Rf_ScalarString" | "Rf_getCharCE" => &[(0, &[Char])],
        "Rf_installChar" | "Rf_installTrChar" => &[(0, &[Char])],
        "LENGTH" => &[(0, SIZED_OR_NULL)],
        "XLENGTH" => &[(0, SIZED)],
        "CAR" | "CDR" | "TAG" | "CADR" | "CADDR" | "CDDR" | "SETCAR" | "SETCDR" | "SETCADR" | "SET_TAG" => {
            &[(0, NODES)]
        }
        "PRINTNAME" => &[(0, &[Symbol])],
        "R_ExternalPtrAddr" | "R_ExternalPtrTag" | "R_ClearExternalPtr" | "R_SetExternalPtrAddr" => {
            &[(0, &[ExternalPtr])]
        }
        "Rf_defineVar" => &[(0, &[Symbol]), (2, &[Environment, S4])],
        "Rf_findVar" => &[(0, &[Symbol]), (1, &[Environment, S4])],
        "Rf_eval" => &[(1, &[Environment, S4])],
        _ => &[],
    }
}

/// The argument that becomes visible to R code, which has no use for a `CHARSXP`.
fn stored_argument(function: &str) -> Option<usize> {
    match function {
        "SET_VECTOR_ELT" | "Rf_setAttrib" | "R_do_slot_assign" => Some(2),
        "Rf_defineVar" | "Rf_namesgets" | "Rf_classgets" => Some(1),
        _ => None,
    }
}

/// An object that a function may refuse.
struct Misfit<'a> {
    call: Call<'a>,
    object: ObjectId,
    wanted: &'static [Type],
    /// Where it is this object, and has a wrong type.
    wrong: Cond,
    /// What the path leaves for it to be is wrong.
    is_certain: bool,
}

impl Judge<'_> {
    pub fn argument_types(&mut self, call: Call) {
        for &(position, wanted) in expectations(call.name) {
            let (Some(argument), path) = (call.arguments.get(position), self.go_to(call.at)) else { continue };
            let mut misfits = Vec::new();
            for (guard, object) in self.objects(argument) {
                let kind = self.machine.object(object).kind.clone();
                for (inner, code) in self.machine.under(guard, |machine| machine.cases(&kind)) {
                    let (Leaf::Number(code), case) = (code, self.and(guard, inner)) else { continue };
                    let fits = self.machine.algebra.is_type(code, wanted);
                    let wrong = self.without(case, fits);
                    misfits.extend(self.machine.possible(wrong).then_some((object, code, case, wrong)));
                }
            }
            let any = misfits.iter().fold(Cond::FALSE, |any, misfit| self.machine.or(any, misfit.3));
            let is_certain = self.machine.certain(any);
            for (object, code, case, wrong) in misfits.into_iter().take(if is_certain { 1 } else { usize::MAX }) {
                if is_certain || self.is_chosen(case, path) {
                    self.go_to(call.at);
                    self.misfit(Misfit { call, object, wanted, wrong, is_certain }, code);
                }
            }
        }
        self.stored_string(call);
    }

    fn stored_string(&mut self, call: Call) {
        let Some(value) = stored_argument(call.name).and_then(|position| call.arguments.get(position)) else { return };
        self.go_to(call.at);
        let (string, objects) = (self.machine.type_code(Char), self.objects(value));
        if let Some(&(_, object)) = objects.first()
            && objects.len() == self.machine.cases(value).len()
            && objects.iter().all(|case| self.machine.object(case.1).kind == string)
            && (call.name != "SET_VECTOR_ELT" || self.is_list(call))
        {
            // A list that C code keeps to itself may hold anything.
            let certainty =
                if call.name == "SET_VECTOR_ELT" { self.certainty_if_returned(call) } else { Certainty::Always };
            let message = format!("`{}()` is given a CHARSXP, which R code can't use", spoken_name(call.name));
            let help = Some("make a character vector with `mkString()` or `ScalarString()`".into());
            let draft =
                Draft::new(Fault::StringKind, certainty, call.site, message).label("a CHARSXP, not a character vector");
            self.report(Draft { help, ..draft.about(object) });
        }
    }

    fn is_list(&mut self, call: Call) -> bool {
        let is_list = self.machine.has_type(&call.arguments[0], LISTS);
        self.machine.possible(is_list)
    }

    fn certainty_if_returned(&mut self, call: Call) -> Certainty {
        let lists = self.objects(&call.arguments[0]);
        if lists.iter().any(|list| self.returned.contains(&list.1)) { Certainty::Always } else { Certainty::Assumed }
    }

    fn misfit(&mut self, mut misfit: Misfit, code: Term) {
        let path = self.machine.state.path;
        let occurs = self.and(path, misfit.wrong);
        let source = (self.op(code) == Some(Op::TypeOf)).then(|| self.child(code));
        let mut found = match (source, self.machine.algebra.terms.constant(code)) {
            (Some(source), _) if self.is_given(source) && !self.is_slot(source) => self.types_under(code, occurs),
            (_, Some(code)) => self.machine.algebra.types.decode(code).into_iter().collect(),
            _ => return,
        };
        let can_fit = source.is_some() && self.types_under(code, path).iter().any(|ty| misfit.wanted.contains(ty));
        misfit.is_certain |= !can_fit && self.is_only(&misfit) && source.is_some();
        // Nearly anything has a length and a `CAR`, so it is no news that an argument may have none.
        let is_trite = misfit.wanted.len() > LISTS.len() && found.len() > SIZED.len() / 2;
        if found.is_empty()
            || (is_trite && !misfit.is_certain)
            || (source.is_some() && self.is_checked_for_each(misfit.call.at, code))
        {
            return;
        }
        if found.len() <= SIZED.len() {
            found.retain(|&ty| {
                let this = self.machine.algebra.is_type(code, &[ty]);
                let this = self.and(misfit.wrong, this);
                self.has_example(path, this, source)
            });
        } else if !self.has_example(path, misfit.wrong, source) {
            return;
        }
        if !found.is_empty() {
            self.report_misfit(misfit, code, source, &found);
        }
    }

    fn is_only(&mut self, misfit: &Misfit) -> bool {
        let position =
            expectations(misfit.call.name).iter().find(|entry| entry.1 == misfit.wanted).map_or(0, |entry| entry.0);
        self.machine.cases(&misfit.call.arguments[position]).len() == 1
    }

    /// Types are tied to lengths, and by comparisons to each other.
    fn has_example(&mut self, path: Cond, wrong: Cond, source: Option<Term>) -> bool {
        let terms = &mut self.machine.algebra.terms;
        let own: Vec<Term> =
            source.iter().flat_map(|&source| [Op::TypeOf, Op::Length].map(|op| terms.apply(op, &[source]))).collect();
        self.example_of_case(path, wrong, &own).is_some()
    }

    /// Whether it is the very function that makes an object of a fixed type that misuses it.
    pub fn is_local(&self, object: ObjectId, at: Moment) -> bool {
        let (made, site) = (self.machine.identity(object), self.site(at));
        made.origin == Origin::Made && (made.site.context, made.site.function) == (site.context, site.function)
    }

    fn report_misfit(&mut self, misfit: Misfit, code: Term, source: Option<Term>, found: &[Type]) {
        let Misfit { call, object, wanted, wrong, is_certain } = misfit;
        let path = self.machine.state.path;
        let deciding = self.machine.algebra.conds.restrict(wrong, path);
        let tested = self.tested(deciding);
        let variables = self.inputs(&tested).unwrap_or_default();
        let is_plain =
            is_certain && (wanted == [Char] || found == [Char] || (source.is_none() && self.is_local(object, call.at)));
        let reach = if is_plain { Reach::Sure } else { self.reach(call.at, &variables) };
        let dispatched =
            variables.iter().find(|&&variable| self.op(variable) == Some(Op::TypeOf)).map(|&code| self.child(code));
        let occurs = self.and(path, wrong);
        // With "the same type as that one", it is the other object's type that is taken on trust.
        let is_compared = self
            .tested(path)
            .iter()
            .any(|&term| term != code && self.machine.algebra.terms.mentions(term, |atom| atom == code));
        let guard =
            source.or(dispatched).and_then(|source| self.type_guard(call.at, source, occurs)).filter(|_| !is_compared);
        let if_guarded = if guard.is_some() { Certainty::Expected } else { Certainty::Assumed };
        let (name, function) = (self.name(object), spoken_name(call.name));
        let needs = format!(
            "`{function}()` needs {}",
            if wanted.len() > LISTS.len() {
                described(wanted).into()
            } else {
                listed(&wanted[..wanted.len().min(if wanted == INTEGERS { 2 } else { 1 })])
            }
        );
        let is_nil = self.machine.identity(object).origin == Origin::Constant(Constant::Nil);
        let attribute = self
            .machine
            .argument_behind(object)
            .map(|behind| behind.0)
            .filter(|_| found.contains(&Null))
            .and_then(|source| self.optional_attribute(source));
        let mut related = Vec::from_iter(guard.map(|guard| {
            (
                self.place_at(guard),
                format!("this test lets {} through", listed(&self.guarded_types(dispatched, source, code, occurs))),
            )
        }));
        let (fault, certainty, message) = if is_certain && (wanted == [Char] || found == [Char]) {
            let is = if found.len() == 1 { listed(found) } else { "an argument from R".into() };
            // Only another routine that returns a `CHARSXP` could hand one to R code.
            let certainty = if found.len() > SIZED.len() { Certainty::Expected } else { Certainty::Always };
            (Fault::StringKind, certainty, format!("{needs}, but {name} is {is}"))
        } else if is_certain {
            (Fault::WrongType, Certainty::Always, format!("{needs}, but {name} is {}", few(found)))
        } else if let Some(evaluation) = source.and_then(|source| self.evaluation(source)) {
            related.push((self.place_at(evaluation), "R code gives it here".into()));
            let certainty = if guard.is_some() || (!is_compared && self.is_distrusted(call.at, object, evaluation)) {
                Certainty::Expected
            } else {
                Certainty::Assumed
            };
            (
                Fault::CallbackResult,
                certainty,
                format!("{needs}, but {name} comes from R code and may be {}", few(found)),
            )
        } else if let Some((owner, is_standard)) = attribute {
            let is_expected = is_standard && self.is_type_checked(call.at, owner).is_some();
            let certainty = if is_expected { Certainty::Expected } else { Certainty::Assumed };
            (Fault::NullAttribute, certainty, format!("{needs}, but {name} may be NULL"))
        } else if source.is_some() && guard.is_some() {
            (Fault::LooseGuard, Certainty::Expected, format!("{needs}, but {name} may be {}", few(found)))
        } else if source.is_some() {
            (Fault::UncheckedType, Certainty::Assumed, format!("{needs}, and nothing here makes sure that {name} is"))
        } else if let Some(dispatched) = dispatched.filter(|_| is_nil) {
            (
                Fault::TypeSwitchGap,
                if_guarded,
                format!("{needs}, but gets `R_NilValue` {}", self.for_types(dispatched, occurs)),
            )
        } else {
            let fault = if wanted == [Char] || found == [Char] { Fault::StringKind } else { Fault::WrongType };
            (
                fault,
                if is_nil { Certainty::Assumed } else { if_guarded },
                format!("{needs}, but {name} is {} on some paths", few(found)),
            )
        };
        let Some(certainty) = reach.allows(certainty) else { return };
        if certainty == Certainty::Assumed && self.is_reported(fault, object) {
            return;
        }
        let when = self
            .failing(source, code, found, deciding, attribute.is_some())
            .filter(|_| !is_plain)
            .and_then(|wrong| self.when(call.at, wrong, reach));
        let label = (found.len() <= SIZED.len())
            .then(|| if is_certain { listed(found) } else { format!("may be {}", listed(found)) });
        self.report(Draft { when, label, related, ..Draft::new(fault, certainty, call.site, message).about(object) });
    }

    fn guarded_types(&mut self, dispatched: Option<Term>, source: Option<Term>, code: Term, occurs: Cond) -> Vec<Type> {
        let code = dispatched
            .filter(|_| source.is_none())
            .map_or(code, |object| self.machine.algebra.terms.apply(Op::TypeOf, &[object]));
        self.types_under(code, occurs)
    }

    /// The condition on the arguments under which the type is wrong.
    fn failing(
        &mut self,
        source: Option<Term>,
        code: Term,
        found: &[Type],
        deciding: Cond,
        is_attribute: bool,
    ) -> Option<Cond> {
        let own = match source {
            Some(_) if is_attribute => self.machine.algebra.is_type(code, &[Null]),
            Some(_) if found.len() <= SIZED.len() => self.machine.algebra.is_type(code, found),
            _ => Cond::TRUE,
        };
        Some(self.and(own, deciding))
    }

    /// "when `x` is complex or raw"
    pub fn for_types(&mut self, object: Term, cond: Cond) -> String {
        let code = self.machine.algebra.terms.apply(Op::TypeOf, &[object]);
        let types = self.types_under(code, cond);
        format!("when {} is {}", self.path_name(object), few(&types))
    }

    /// The owner of an attribute or of an element of `dimnames`, and whether R's own objects often lack it.
    pub fn optional_attribute(&mut self, path: Term) -> Option<(Term, bool)> {
        let path = if self.op(path) == Some(Op::Element) {
            self.labelled_extent(path).map(|_| self.child(path))?
        } else {
            path
        };
        let (owner, name) = self.machine.attribute_path(path)?;
        Some((owner, [*names::NAMES, *names::DIM, *names::DIMNAMES, *names::CLASS].contains(&name)))
    }

    /// Whether the result of a function that the caller chooses is checked or converted, though not enough.
    pub fn is_distrusted(&mut self, at: Moment, object: ObjectId, evaluation: Moment) -> bool {
        let Some((path, _)) = self.machine.argument_behind(object) else { return false };
        let [code, length] = [Op::TypeOf, Op::Length].map(|op| self.machine.algebra.terms.apply(op, &[path]));
        let result = self.machine.foreign(path, crate::domain::Role::Object);
        let is_converted = self.call_with(at, &["Rf_coerceVector"], result).is_some();
        let is_tested = self.first_test(at, |_, _, term| term == code || term == length).is_some();
        (is_converted || is_tested) && self.calls_users_function(evaluation)
    }

    /// Whether what is evaluated is an argument, or a call of one.
    fn calls_users_function(&mut self, evaluation: Moment) -> bool {
        let (state, events) = (self.machine.state.clone(), self.events.clone());
        let super::trace::Step::Call { arguments, .. } = &events[evaluation].step else { return false };
        self.go_to(evaluation);
        let head = self.machine.map_objects(&arguments[0], |machine, id| match machine.identity(id).origin {
            Origin::Cons => machine.link(&machine.reference(id), crate::machine::layout::CAR),
            _ => machine.reference(id),
        });
        let is_given =
            self.objects(&head).iter().any(|case| self.argument_path(case.1).is_some_and(|path| self.is_param(path)));
        self.machine.state = state;
        is_given
    }
}

fn described(wanted: &[Type]) -> &'static str {
    if wanted == NODES { "a pairlist or a call" } else { "a vector" }
}

fn few(types: &[Type]) -> String {
    if types.len() > SIZED.len() { "of another type".into() } else { listed(types) }
}
