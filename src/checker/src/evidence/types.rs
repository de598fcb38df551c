//! Objects of a type that the function that gets them can't take.

use super::{
    Draft, EventIndex, FEW_TYPES, LibraryCall, Reachability, RunView, calls, examples, guards, inputs, naming, parts,
    places, reach, report, values,
};
use crate::Severity;
use sextant_library::{Operation, attribute};
use sextant_shape::{Cond, Op, Term, Type};
use sextant_state::{Constant, EventKind, Leaf, ObjectId, Origin};

/// An object that a function may refuse.
#[derive(Clone, Copy)]
pub struct Suspect<'a> {
    pub call: LibraryCall<'a>,
    pub object: ObjectId,
    pub wanted: &'static [Type],
    /// The number of its type.
    code: Term,
    /// What R code gave, if it has that one's type.
    source: Option<Term>,
    /// Where it is this object, and has a wrong type.
    wrong: Cond,
    /// All that the path leaves for it to be is wrong.
    is_certain: bool,
}

/// Where a wrong type comes from. The first that fits counts.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeSource {
    /// No other is possible.
    Certain,
    /// This evaluation of R code.
    Callback(EventIndex),
    /// An attribute of this object is absent; with `true`, one that R's own objects often lack.
    Attribute(Term, bool),
    Argument,
    /// It is `R_NilValue` for some types of this object.
    Dispatch(Term),
    /// The code makes it so on some paths.
    Paths,
}

/// A suspect for which there is an example.
#[derive(Clone)]
pub struct TypeMismatch<'a> {
    pub suspect: Suspect<'a>,
    pub name: String,
    pub found: Vec<Type>,
    pub comes_from: TypeSource,
    /// A `CHARSXP` is wanted, or found.
    pub is_of_strings: bool,
    /// The test that lets the wrong type through, and the object that it tests.
    pub guard: Option<(EventIndex, Term)>,
    /// It is only known to have another object's type, which is taken on trust.
    pub is_compared: bool,
    reach: Reachability,
    /// The inputs have no say.
    is_plain: bool,
}

pub fn each_mismatch(run: &mut RunView, call: LibraryCall, mut offer: impl FnMut(&mut RunView, &TypeMismatch)) {
    for &(position, wanted) in call.facts.takes {
        let (Some(argument), path) = (call.arguments.get(position), run.look_at(call.at)) else { continue };
        let mut cases = Vec::new();
        for (guard, object) in values::objects(run, argument) {
            let kind = run.cx.object(object).kind.clone();
            for (inner, code) in run.cx.under(guard, |cx| cx.cases(&kind)) {
                let (Leaf::Number(code), case) = (code, run.cx.and(guard, inner)) else { continue };
                let fits = run.cx.algebra.is_type(code, wanted);
                let wrong = run.cx.without(case, fits);
                cases.extend(run.cx.possible(wrong).then_some((object, code, case, wrong)));
            }
        }
        let any = cases.iter().fold(Cond::FALSE, |any, case| run.cx.or(any, case.3));
        let is_certain = run.cx.certain(any);
        for (object, code, case, wrong) in cases.into_iter().take(if is_certain { 1 } else { usize::MAX }) {
            if is_certain || inputs::is_chosen(run, case, path) {
                run.look_at(call.at);
                let source = (run.cx.op(code) == Some(Op::TypeOf)).then(|| run.child(code));
                let suspect = Suspect { call, object, wanted, code, source, wrong, is_certain };
                diagnose(run, path, suspect).inspect(|mismatch| offer(run, mismatch));
            }
        }
    }
}

fn diagnose<'a>(run: &mut RunView, path: Cond, mut suspect: Suspect<'a>) -> Option<TypeMismatch<'a>> {
    let Suspect { call: LibraryCall { at, .. }, object, wanted, code, source, wrong, .. } = suspect;
    if source.is_some() {
        // What fits may be only a type that R code never passes.
        let fits = run.cx.without(path, wrong);
        suspect.is_certain |= guards::types_under(run, code, fits).is_empty();
    }
    let found = wrong_types(run, path, suspect).filter(|found| !found.is_empty())?;
    let deciding = run.cx.restrict(wrong, path);
    let variables = inputs::deciding(run, deciding).unwrap_or_default();
    let is_of_strings = wanted == [Type::Char] || found == [Type::Char];
    let is_local = source.is_none() && values::is_local(run, object, at);
    let is_plain =
        suspect.is_certain && (is_local || (is_of_strings && reach::control(run, at) != Reachability::Blind));
    let reach = if is_plain { Reachability::Sure } else { reach::of(run, at, &variables) };

    let dispatched = variables.iter().find(|&&variable| run.cx.op(variable) == Some(Op::TypeOf));
    let (decisive, occurs) = (source.or(dispatched.map(|&code| run.child(code))), run.cx.and(path, wrong));
    let is_compared = run.tested(path).iter().any(|&term| term != code && run.mentions(term, code));
    let guard = decisive.filter(|_| !is_compared).and_then(|object| guards::type_guard(run, at, object, occurs));
    let guard = guard.filter(|&guard| !is_test_of_shape(run, guard)).zip(decisive);

    let name = naming::object(run, object);
    let nullable = run.cx.argument_behind(object).filter(|_| found.contains(&Type::Null));
    let is_nil = run.cx.origin(object) == Origin::Constant(Constant::Nil);
    let comes_from = (suspect.is_certain.then_some(TypeSource::Certain))
        .or_else(|| calls::evaluation(run, source?).map(TypeSource::Callback))
        .or_else(|| optional_attribute(run, nullable?.0))
        .or(source.map(|_| TypeSource::Argument))
        .unwrap_or(decisive.filter(|_| is_nil).map_or(TypeSource::Paths, TypeSource::Dispatch));
    Some(TypeMismatch { suspect, name, found, comes_from, is_of_strings, guard, is_compared, reach, is_plain })
}

/// The wrong types for which there is an example.
fn wrong_types(run: &mut RunView, path: Cond, suspect: Suspect) -> Option<Vec<Type>> {
    let Suspect { call, wanted, code, source, wrong, is_certain, .. } = suspect;
    let occurs = run.cx.and(path, wrong);
    let mut found = match source {
        Some(source) if !parts::is_given(run, source) || parts::is_slot(run, source) => return None,
        Some(_) if guards::is_checked_for_each(run, call.at, code) => return None,
        Some(_) => guards::types_under(run, code, occurs),
        None => vec![run.cx.algebra.types.decode(run.cx.literal(code)?)?],
    };
    if source.and_then(|source| parts::labelled_extent(run, source)).is_some() {
        found.retain(|ty| [Type::Null, Type::Character].contains(ty));
    }
    if is_lax(wanted) && !is_certain && found.len() > FEW_TYPES / 2 {
        return None;
    } else if found.len() > FEW_TYPES {
        return has_example(run, path, wrong, source).then_some(found);
    }
    found.retain(|&ty| {
        let this = run.cx.algebra.is_type(code, &[ty]);
        let this = run.cx.and(wrong, this);
        has_example(run, path, this, source)
    });
    Some(found)
}

/// Types are tied to lengths, and by comparisons to each other.
fn has_example(run: &mut RunView, path: Cond, wrong: Cond, source: Option<Term>) -> bool {
    let terms = &mut run.cx.algebra.terms;
    let own: Vec<Term> =
        source.iter().flat_map(|&source| [Op::TypeOf, Op::Length].map(|op| terms.apply(op, &[source]))).collect();
    examples::of_case(run, path, wrong, &own).is_some()
}

/// `isMatrix()` leaves only vectors, but is no test of the type.
fn is_test_of_shape(run: &RunView, edge: EventIndex) -> bool {
    let last = run.events[..edge].iter().rposition(|event| matches!(event.kind, EventKind::Call { .. }));
    let shapes = [Operation::IsMatrix, Operation::IsArray, Operation::IsTimeSeries];
    last.and_then(|at| LibraryCall::at(run, at)).is_some_and(|call| shapes.contains(&call.facts.operation))
}

/// If a path is that of an attribute, or of an element of `dimnames`.
fn optional_attribute(run: &mut RunView, path: Term) -> Option<TypeSource> {
    let is_element = run.cx.op(path) == Some(Op::Element);
    let path = if is_element { parts::labelled_extent(run, path).map(|_| run.child(path))? } else { path };
    let (owner, name) = run.cx.attribute_path(path)?;
    let standard = [*attribute::NAMES, *attribute::DIM, *attribute::DIMNAMES, *attribute::CLASS];
    Some(TypeSource::Attribute(owner, standard.contains(&name)))
}

/// Nearly anything has a length and a `CAR`, so it is no news that an unchecked argument may have none.
pub fn is_lax(wanted: &[Type]) -> bool {
    wanted.len() >= FEW_TYPES
}

/// What to call the types that a function takes.
fn described(wanted: &[Type]) -> String {
    match wanted {
        [Type::Integer, Type::Logical] => naming::listed(wanted),
        _ if is_lax(wanted) && wanted.contains(&Type::Pairlist) => "a pairlist or a call".into(),
        _ if is_lax(wanted) => "a vector".into(),
        _ => naming::listed(&wanted[..1]),
    }
}

impl TypeMismatch<'_> {
    /// Such as "logical or integer".
    pub fn types(&self) -> String {
        naming::few(&self.found)
    }

    /// "when `x` is complex or raw": the types of an object for which it goes wrong.
    pub fn for_types_of(&self, run: &mut RunView, object: Term) -> String {
        let occurs = run.cx.and(run.cx.state.path, self.suspect.wrong);
        naming::for_types(run, object, occurs)
    }

    /// The message is "`REAL()` needs double, " and the rest. `None` if the place is out of reach, or it is no news.
    pub fn draft(&self, run: &mut RunView, rule: &'static str, severity: Severity, rest: String) -> Option<Draft> {
        let Suspect { call, object, wanted, code, source, wrong, is_certain } = self.suspect;
        let severity =
            self.reach.allows(severity).filter(|&it| it != Severity::Note || !report::has(run, rule, object))?;
        let message = format!("{} needs {}, {rest}", call.name(), described(wanted));
        let mut draft = Draft::new(rule, severity, call.site, message).about(object);
        if let Some((guard, tested)) = self.guard {
            let note = format!("this test lets it through {}", self.for_types_of(run, tested));
            draft = draft.related(places::at(run, guard), note);
        }
        let is_few = self.found.len() <= FEW_TYPES;
        draft.label = is_few.then(|| format!("{}{}", if is_certain { "" } else { "may be " }, self.types()));
        let own = if is_few && source.is_some() { run.cx.algebra.is_type(code, &self.found) } else { Cond::TRUE };
        let deciding = run.cx.restrict(wrong, run.cx.state.path);
        let failing = run.cx.and(own, deciding);
        Some(if self.is_plain { draft } else { draft.when(run, call.at, failing, self.reach) })
    }
}
