//! Objects of a type that the function that gets them can't take.

use super::expectations::{described, is_lax};
use super::naming::listed;

use crate::faults::expectations::FEW_TYPES;
use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::reach::Reach;
use sextant_library::names::spoken_name;
use sextant_library::{Operation, attribute};
use sextant_shape::Type::{self, *};
use sextant_shape::{Cond, Op, Term};
use sextant_state::{Constant, EventKind, Leaf, ObjectId, Origin};

/// An object that a function may refuse.
struct Misfit<'a> {
    call: Call<'a>,
    object: ObjectId,
    wanted: &'static [Type],
    /// The number of its type.
    code: Term,
    /// What R code gave, if it has that one's type.
    source: Option<Term>,
    /// Where it is this object, and has a wrong type.
    wrong: Cond,
    /// All that the path leaves for it to be is wrong.
    is_certain: bool,
}

/// What the code's tests say of a wrong type.
struct Tests {
    /// The object whose type decides, and the test that lets the wrong one through.
    decisive: Option<Term>,
    guard: Option<EventIndex>,
    /// It is only known to have another object's type, which is taken on trust.
    is_compared: bool,
}

impl Judge<'_> {
    pub fn argument_types(&mut self, call: Call) {
        for &(position, wanted) in call.facts.takes {
            let (Some(argument), path) = (call.arguments.get(position), self.go_to(call.at)) else { continue };
            let mut misfits = Vec::new();
            for (guard, object) in self.objects(argument) {
                let kind = self.cx.object(object).kind.clone();
                for (inner, code) in self.cx.under(guard, |cx| cx.cases(&kind)) {
                    let (Leaf::Number(code), case) = (code, self.and(guard, inner)) else { continue };
                    let fits = self.cx.algebra.is_type(code, wanted);
                    let wrong = self.without(case, fits);
                    misfits.extend(self.cx.possible(wrong).then_some((object, code, case, wrong)));
                }
            }
            let any = misfits.iter().fold(Cond::FALSE, |any, misfit| self.cx.or(any, misfit.3));
            let is_certain = self.cx.certain(any);
            for (object, code, case, wrong) in misfits.into_iter().take(if is_certain { 1 } else { usize::MAX }) {
                if is_certain || self.is_chosen(case, path) {
                    self.go_to(call.at);
                    let source = (self.op(code) == Some(Op::TypeOf)).then(|| self.child(code));
                    self.misfit(Misfit { call, object, wanted, code, source, wrong, is_certain });
                }
            }
        }
        self.stored_string(call);
    }

    fn misfit(&mut self, mut misfit: Misfit) -> Option<()> {
        let Misfit { call, object, wanted, code, source, wrong, .. } = misfit;
        let path = self.cx.state.path;
        if source.is_some() {
            // What fits may be only a type that R code never passes.
            let fits = self.without(path, wrong);
            misfit.is_certain |= self.types_under(code, fits).is_empty();
        }
        let found = self.wrong_types(&misfit).filter(|found| !found.is_empty())?;
        let deciding = self.cx.restrict(wrong, path);
        let tested = self.tested(deciding);
        let variables = self.inputs(&tested).unwrap_or_default();
        let is_of_strings = wanted == [Char] || found == [Char];
        let is_local = source.is_none() && self.is_local(object, call.at);
        let is_plain = misfit.is_certain && (is_local || (is_of_strings && self.control(call.at) != Reach::Blind));
        let reach = if is_plain { Reach::Sure } else { self.reach(call.at, &variables) };
        let tests = self.tests_of(&misfit, &variables);
        let mut draft = self.classified(&misfit, &found, &tests).about(object);
        draft.certainty = reach.allows(draft.certainty)?;
        if draft.certainty == Certainty::Assumed && self.is_reported(draft.fault, object) {
            return None;
        }
        if let Some((decisive, guard)) = tests.decisive.zip(tests.guard) {
            let occurs = self.and(path, wrong);
            draft = draft.related(
                self.place_at(guard),
                format!("this test lets it through {}", self.for_types(decisive, occurs)),
            );
        }
        let shown = if draft.fault == Fault::NullAttribute { &[Null] } else { &found[..] };
        let is_few = shown.len() <= FEW_TYPES;
        let own = if is_few && source.is_some() { self.cx.algebra.is_type(code, shown) } else { Cond::TRUE };
        let failing = self.and(own, deciding);
        draft.when = (!is_plain).then(|| self.when(call.at, failing, reach)).flatten();
        draft.label = is_few.then(|| format!("{}{}", if misfit.is_certain { "" } else { "may be " }, listed(shown)));
        self.report(draft);
        None
    }

    /// The wrong types for which there is an example.
    fn wrong_types(
        &mut self,
        &Misfit { call, wanted, code, source, wrong, is_certain, .. }: &Misfit,
    ) -> Option<Vec<Type>> {
        let path = self.cx.state.path;
        let occurs = self.and(path, wrong);
        let mut found = match source {
            Some(source)
                if !self.is_given(source) || self.is_slot(source) || self.is_checked_for_each(call.at, code) =>
            {
                return None;
            }
            Some(_) => self.types_under(code, occurs),
            None => vec![self.cx.algebra.types.decode(self.cx.literal(code)?)?],
        };
        if source.and_then(|source| self.labelled_extent(source)).is_some() {
            found.retain(|ty| [Null, Character].contains(ty));
        }
        if is_lax(wanted) && !is_certain && found.len() > FEW_TYPES / 2 {
            return None;
        } else if found.len() > FEW_TYPES {
            return self.has_example(path, wrong, source).then_some(found);
        }
        found.retain(|&ty| {
            let this = self.cx.algebra.is_type(code, &[ty]);
            let this = self.and(wrong, this);
            self.has_example(path, this, source)
        });
        Some(found)
    }

    fn tests_of(&mut self, &Misfit { call, code, source, wrong, .. }: &Misfit, variables: &[Term]) -> Tests {
        let path = self.cx.state.path;
        let dispatched = variables.iter().find(|&&variable| self.op(variable) == Some(Op::TypeOf));
        let decisive = source.or(dispatched.map(|&code| self.child(code)));
        let (occurs, tested) = (self.and(path, wrong), self.tested(path));
        let is_compared =
            tested.iter().any(|&term| term != code && self.cx.algebra.terms.mentions(term, |atom| atom == code));
        let guard = decisive.filter(|_| !is_compared).and_then(|object| self.type_guard(call.at, object, occurs));
        // `isMatrix()` leaves only vectors, but is no test of the type.
        let is_of_shape = |guard: &EventIndex| {
            let call = self.events[..*guard].iter().rev().find_map(|event| {
                if let EventKind::Call { function, .. } = event.kind { Some(function) } else { None }
            });
            call.is_some_and(|function| {
                matches!(
                    self.code.library.operation(function),
                    Operation::IsMatrix | Operation::IsArray | Operation::IsTimeSeries
                )
            })
        };
        let guard = guard.filter(|guard| !is_of_shape(guard));
        Tests { decisive, guard, is_compared }
    }

    fn classified(&mut self, misfit: &Misfit, found: &[Type], tests: &Tests) -> Draft {
        let &Misfit { call, object, wanted, source, wrong, is_certain, .. } = misfit;
        let (name, types) = (self.name(object), few(found));
        let draft = |fault, certainty, rest: String| {
            let message = format!("`{}()` needs {}, {rest}", spoken_name(call.name), described(wanted));
            Draft::new(fault, certainty, call.site, message)
        };
        let own_fault = if wanted == [Char] || found == [Char] { Fault::StringKind } else { Fault::WrongType };
        let is_nil = self.cx.origin(object) == Origin::Constant(Constant::Nil);
        let nullable = self.cx.argument_behind(object).filter(|_| found.contains(&Null));
        let if_guarded = Certainty::expected_if(tests.guard.is_some());
        if is_certain && wanted == [Char] && found.len() > FEW_TYPES {
            // Only another routine that returns a `CHARSXP` could hand one to R code.
            draft(own_fault, Certainty::Expected, format!("but {name} is an argument from R"))
        } else if is_certain {
            draft(own_fault, Certainty::Always, format!("but {name} is {types}"))
        } else if let Some(evaluation) = source.and_then(|source| self.evaluation(source)) {
            let is_distrusted = !tests.is_compared && self.is_distrusted(call.at, object, evaluation);
            let certainty = if_guarded.min(Certainty::expected_if(is_distrusted));
            draft(Fault::CallbackResult, certainty, format!("but {name} comes from R code and may be {types}"))
                .related(self.place_at(evaluation), "R code gives it here")
        } else if let Some((owner, is_standard)) = nullable.and_then(|behind| self.optional_attribute(behind.0)) {
            let certainty = Certainty::expected_if(is_standard && self.is_type_checked(call.at, owner).is_some());
            draft(Fault::NullAttribute, certainty, format!("but {name} may be NULL"))
        } else if source.is_some() && tests.guard.is_some() {
            // That `XLENGTH()` refuses `NULL` is as good as a check.
            draft(
                Fault::LooseGuard,
                Certainty::expected_if(!is_lax(wanted) || found != [Null]),
                format!("but {name} may be {types}"),
            )
        } else if source.is_some() {
            draft(Fault::UncheckedType, Certainty::Assumed, format!("and nothing here checks the type of {name}"))
        } else if let Some(dispatched) = tests.decisive.filter(|_| is_nil) {
            let occurs = self.and(self.cx.state.path, wrong);
            draft(
                Fault::TypeSwitchGap,
                if_guarded,
                format!("but gets `R_NilValue` {}", self.for_types(dispatched, occurs)),
            )
        } else {
            draft(own_fault, if_guarded, format!("but {name} is {types} on some paths"))
        }
    }

    /// Types are tied to lengths, and by comparisons to each other.
    fn has_example(&mut self, path: Cond, wrong: Cond, source: Option<Term>) -> bool {
        let terms = &mut self.cx.algebra.terms;
        let own: Vec<Term> =
            source.iter().flat_map(|&source| [Op::TypeOf, Op::Length].map(|op| terms.apply(op, &[source]))).collect();
        self.example_of_case(path, wrong, &own).is_some()
    }

    /// Whether it is the very function that makes an object of a fixed type that misuses it.
    pub fn is_local(&self, object: ObjectId, at: EventIndex) -> bool {
        let (made, site) = (self.cx.identity(object), self.site(at));
        made.origin == Origin::Made && (made.site.context, made.site.function) == (site.context, site.function)
    }

    /// "when `x` is complex or raw"
    pub fn for_types(&mut self, object: Term, cond: Cond) -> String {
        let code = self.cx.apply(Op::TypeOf, &[object]);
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
        let (owner, name) = self.cx.attribute_path(path)?;
        Some((owner, [*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES, *attribute::CLASS].contains(&name)))
    }
}

fn few(types: &[Type]) -> String {
    if types.len() > FEW_TYPES { "of another type".into() } else { listed(types) }
}
