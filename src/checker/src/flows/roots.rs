//! The inputs of a function from which trails start.

use super::{Carried, FunctionView, Odd};
use crate::Subject;
use sextant_ir::{FunctionId, InstId, Operand, Ty};
use sextant_library::cxx::{self, Held};
use sextant_library::{Cell, Link, Operation, is_object, is_sexp};
use sextant_rflow::Condition;
use sextant_shape::RCode;

/// Values that stand for one input, or for all the elements of one list.
pub struct Root {
    pub values: Vec<Operand>,
    pub carried: Carried,
}

/// The position of the routine that a function is, or that wraps it.
fn routine_of(subject: &Subject, view: &FunctionView) -> Option<usize> {
    let is_it = |function: FunctionId| function == view.id || subject.program[function].wraps == Some(view.id);
    subject.routines.iter().position(|routine| routine.function.is_some_and(is_it))
}

/// Those of `inputs`, and the integers that a generated wrapper passes, which are taken to be odd already.
pub fn with_integers(subject: &Subject, view: &FunctionView, odd: Odd) -> Vec<Root> {
    let is_wrapped = routine_of(subject, view).is_some_and(|at| subject.routines[at].function != Some(view.id));
    let integers = subject.program[view.id].params.iter().zip(0..).filter(|it| is_wrapped && it.0.ty == Ty::Int(32));
    let root = |(_, position)| Root { values: vec![Operand::Param(position)], carried: Carried::Number(odd) };
    integers.map(root).chain(inputs(subject, view)).collect()
}

/// The parameters count only where R passes them. A helper's are reached from its callers, which may have tested them.
pub fn inputs(subject: &Subject, view: &FunctionView) -> Vec<Root> {
    let (routine, mut roots) = (routine_of(subject, view).map(|at| &subject.routines[at]), Vec::new());
    for (param, position) in subject.program[view.id].params.iter().zip(0..).filter(|it| !it.0.is_result) {
        let Some(routine) = routine.filter(|_| param.ty == Ty::Ptr) else { continue };
        let declared = param.source_type.as_ref().map_or("", |ty| &ty.resolved);
        let carried = match cxx::held_by(declared) {
            Some(Held::Vector(_)) => Carried::Wrapper(false),
            _ if !routine.interface.returns_object() && ["int *", "double *"].contains(&declared) => Carried::Elements,
            _ if is_object(param) => Carried::Object,
            _ => continue,
        };
        roots.push(Root { values: vec![Operand::Param(position)], carried });
    }
    let first_part = roots.len();
    for part in view.insts().filter(|&inst| is_part(subject, view, inst)) {
        let is_alike = |root: &&mut Root| root.values[0].inst().is_some_and(|other| are_alike(view, part, other));
        match roots[first_part..].iter_mut().find(is_alike) {
            Some(root) => root.values.push(Operand::Inst(part)),
            None => roots.push(Root { values: vec![Operand::Inst(part)], carried: Carried::Object }),
        }
    }
    roots
}

/// The bytes of any of R's strings, wherever those come from.
pub fn texts(_: &Subject, view: &FunctionView) -> Vec<Root> {
    let root = |call| Root { values: vec![Operand::Inst(call)], carried: Carried::Text };
    view.insts().filter(|&inst| view.gives_text(inst)).map(root).collect()
}

/// Whether a call takes an object out of a list, as a helper is taken to that gets an object and a name.
fn is_part(subject: &Subject, view: &FunctionView, inst: InstId) -> bool {
    let helper = view.body[inst].op.callee().filter(|&callee| subject.flows().own_view(callee).is_some());
    let looks_up = helper.map(|id| &subject.program[id]).is_some_and(|helper| {
        let has_name = matches!(view.arguments(inst), [_, name] if subject.program.literal(*name).is_some());
        has_name && helper.source_type.as_ref().is_some_and(is_sexp) && helper.params.first().is_some_and(is_object)
    });
    looks_up || matches!(view.operation(inst), Operation::Element(Cell::Object) | Operation::Follow(_, Link::Head))
}

/// An index that isn't a constant may be any.
fn are_alike(view: &FunctionView, a: InstId, b: InstId) -> bool {
    let is_part = |inst| matches!(view.operation(inst), Operation::Element(Cell::Object));
    let is_fixed = |index: Operand| matches!(index, Operand::Int(_) | Operand::Global(..));
    let alike = |(position, (&x, &y)): (usize, (&Operand, &Operand))| match (position, x.inst().zip(y.inst())) {
        (0, Some((x, y))) if x < a && is_part(x) => are_alike(view, x, y),
        (0, _) => view.same(x, y),
        _ => x == y || (!is_fixed(x) && !is_fixed(y)),
    };
    view.body[a].op.callee() == view.body[b].op.callee()
        && view.arguments(a).iter().zip(view.arguments(b)).enumerate().all(alike)
}

/// A root, as a rule speaks of it.
pub struct Input<'s, 'a> {
    subject: &'s Subject<'a>,
    pub name: String,
    /// It is an argument, and no part of one.
    pub is_argument: bool,
    /// The positions of the routine and of its parameter.
    param: Option<(usize, usize)>,
}

impl<'s, 'a> Input<'s, 'a> {
    pub fn of(subject: &'s Subject<'a>, view: &FunctionView, value: Operand) -> Self {
        let name = view.name(value, "a list's element");
        let param = routine_of(subject, view).filter(|_| value.inst().is_none()).and_then(|at| {
            Some((at, subject.routines[at].params.iter().position(|param| param.name == name.trim_matches('`'))?))
        });
        let is_argument = value.inst().is_none_or(|inst| matches!(view.operation(inst), Operation::Follow(..)));
        Input { subject, name, is_argument, param }
    }

    pub fn position(&self) -> Option<u32> {
        self.param.map(|param| param.1 as u32)
    }

    /// Whether users can pass a value of their own for which some R code is true, as far as the R calls tell.
    pub fn may_be_chosen(&self, is_odd: impl Fn(RCode) -> RCode) -> bool {
        let border = &self.subject.border;
        let Some(((at, position), sites)) = self.param.and_then(|it| Some((it, border.all_sites_of(it.0)?))) else {
            return true;
        };
        let params = self.subject.routines[at].params;
        let code = is_odd(RCode::Name(params[position].name.clone()));
        let condition = Condition::new(&code, params.iter().map(|param| param.name.as_str()).zip(0..), Some(position));
        let is_open = sites.iter().any(|site| {
            let passed = site.arguments.get(position).map(|passed| border.heap.get_in(&site.state, passed.value));
            passed.is_none_or(|value| value.source.is_some()) && border.may_meet(site, &condition)
        });
        is_open || border.witness(at, &condition).is_some()
    }
}
