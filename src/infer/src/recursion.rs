//! The types that a function returns in any context, for calls that are too deep or too costly to evaluate.

use crate::domain::{Leaf, Object, Role, Value, Why};
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use sextant_ir::{FunctionId, Param, Ty};
use sextant_library::is_object;
use sextant_shape::{Cause, Cond, Range, Type};

use std::sync::{Arc, Mutex, OnceLock};

const STEPS: usize = 2_500;
/// A function that returns more types than this is as good as unknown.
const MAX_TYPES: usize = 6;

/// A type, with the length if that is constant.
type Outline = (Type, Option<i64>);

/// Worked out by the first thread that asks.
type Answer = OnceLock<Option<Vec<Outline>>>;

#[derive(Clone, Default)]
pub(crate) struct Results {
    /// The loaded package, from which each function's types are worked out afresh, so that order can't matter.
    pub loaded: Option<Arc<Machine>>,
    known: Arc<Mutex<FxHashMap<FunctionId, Arc<Answer>>>>,
    /// While a function's types are worked out: those found so far, which its recursive calls give.
    assumed: Option<(FunctionId, Vec<Outline>)>,
}

impl Results {
    pub fn is_assumed(&self, function: FunctionId) -> bool {
        self.assumed.as_ref().is_some_and(|assumed| assumed.0 == function)
    }

    fn types(&self, function: FunctionId) -> Option<Vec<Outline>> {
        if let Some((assumed, types)) = &self.assumed {
            return (*assumed == function).then(|| types.clone());
        }
        let loaded = self.loaded.as_ref().filter(|loaded| !loaded.code.may_return_r_code(function))?;
        let answer = self.known.lock().expect("nothing panics under the lock").entry(function).or_default().clone();
        answer.get_or_init(|| least_types(loaded, function)).clone()
    }
}

/// Starts from "never returns" and adds types until the function's own calls add none.
fn least_types(loaded: &Machine, function: FunctionId) -> Option<Vec<Outline>> {
    let mut types: Vec<Outline> = Vec::new();
    loop {
        let mut machine = loaded.clone();
        machine.results.assumed = Some((function, types.clone()));
        let arguments = machine.arbitrary_arguments(function);
        let result = machine.call_entry(function, &arguments, STEPS);
        let before = types.clone();
        for (guard, leaf) in
            machine.cases(&result).into_iter().filter(|_| machine.state.path != Cond::FALSE).collect::<Vec<_>>()
        {
            let id = leaf
                .object()
                .filter(|&id| Value::One(leaf) == machine.reference(id) && machine.identity(id).is_r_object())?;
            let kind = machine.object_kind(id);
            for (inner, code) in machine.under(guard, |machine| machine.cases(&kind)) {
                let (Leaf::Number(code), guard) = (code, machine.and(guard, inner)) else { return None };
                let here = machine.under(guard, Machine::here);
                let codes = machine.algebra.values_under(code, here, MAX_TYPES)?;
                let length = machine.under(guard, |machine| {
                    let length = machine.object_length(id);
                    machine.as_constant(&length)
                });
                for ty in codes.into_iter().filter_map(|code| machine.algebra.types.decode(code)) {
                    match types.iter_mut().find(|known| known.0 == ty) {
                        Some(known) => known.1 = known.1.filter(|&known| Some(known) == length),
                        None => types.push((ty, length)),
                    }
                }
            }
        }
        if machine.algebra.conds.take_overflow() {
            return None;
        }
        types.sort_unstable();

        let is_recursive =
            machine.code.reachable(machine.code.summaries[function.index()].callees.clone()).contains(&function);
        if types.len() > MAX_TYPES || types == before || !is_recursive {
            return (types.len() <= MAX_TYPES).then_some(types);
        }
    }
}

impl Machine {
    pub fn arbitrary_arguments(&mut self, function: FunctionId) -> Vec<Value> {
        let why = self.why(Cause::RCode, "it is an argument that R code passes");
        let code = self.code.clone();
        let argument = |param: &Param| match is_object(param) {
            true => self.outsider_with(&[], why),
            false => self.settle(Value::unknown(why), param.ty),
        };
        code.program[function].params.iter().map(argument).collect()
    }

    /// An outsider that has one of some outlines.
    fn outsider_among(&mut self, outlines: Vec<(Cond, Outline)>, why: Why) -> Value {
        let id = self.outsider(why, Role::Object);
        let mut object = Object::clone(&self.object(id));
        object.kind = self.each(outlines.clone(), |machine, outline| machine.type_code(outline.0));
        object.length = self
            .each(outlines, |machine, outline| outline.1.map_or(object.length.clone(), |length| machine.int(length)));
        self.identities[id.0 as usize].initial = Some(Arc::new(object));
        self.reference(id)
    }

    /// Whether a function's result has few enough types, in any context, to be worth following.
    pub fn has_few_types(&self, function: FunctionId) -> bool {
        self.results.types(function).is_some()
    }

    /// Applies a function's summary, and gives a result of the types that it can return.
    pub fn skip_with_result(&mut self, function: FunctionId, arguments: &[Value], ty: Ty, why: Why) -> Value {
        let unknown = self.skip_call(function, arguments, why);
        let returns_object = ty == Ty::Ptr && self.code.summaries[function.index()].uses_objects;
        match returns_object.then(|| self.results.types(function)).flatten() {
            Some(types) if types.is_empty() => {
                self.state.path = Cond::FALSE;
                Value::Nothing
            }
            Some(types) => {
                let selector = self.algebra.terms.symbol(Range::new(0, types.len() as i64 - 1));
                let cases: Vec<_> = types
                    .into_iter()
                    .zip(0..)
                    .map(|(outline, index)| (self.algebra.is(selector, index), outline))
                    .collect();
                self.outsider_among(cases, why)
            }
            None => unknown,
        }
    }
}
