//! The types that a function returns in any context, for calls that are too deep or too costly to evaluate.

use crate::{Machine, entry};
use sextant_context::prelude::*;
use sextant_ir::FunctionId;
use sextant_models::objects;
use std::sync::{Arc, OnceLock};

const STEPS: usize = 2_500;
/// A function that returns more types than this is as good as unknown.
const MAX_TYPES: usize = 6;

/// A type, with the length if that is constant.
type ResultType = (Type, Option<i64>);

/// Those of one program, which threads may share.
pub struct Summaries {
    /// Each function's types are worked out afresh from the loaded package, so that order can't matter.
    loaded: Arc<Context>,
    types: Vec<OnceLock<Option<Vec<ResultType>>>>,
}

impl Summaries {
    pub fn new(loaded: Arc<Context>) -> Self {
        Summaries { types: vec![OnceLock::new(); loaded.code.program.functions.len()], loaded }
    }
}

pub(crate) enum Results<'a> {
    Unknown,
    Of(&'a Summaries),
    /// While a function's types are worked out: those found so far, which its recursive calls give.
    Assumed(FunctionId, Vec<ResultType>),
}

impl Results<'_> {
    pub fn is_assumed(&self, function: FunctionId) -> bool {
        matches!(self, Results::Assumed(assumed, _) if *assumed == function)
    }

    /// `None` unless they are few.
    pub fn types(&self, function: FunctionId) -> Option<Vec<ResultType>> {
        match self {
            Results::Of(Summaries { loaded, types }) if !loaded.code.may_return_r_code(function) => {
                types[function.index()].get_or_init(|| least_types(loaded, function)).clone()
            }
            Results::Assumed(assumed, types) if *assumed == function => Some(types.clone()),
            _ => None,
        }
    }
}

/// Starts from "never returns" and adds types until the function's own calls add none.
fn least_types(loaded: &Context, function: FunctionId) -> Option<Vec<ResultType>> {
    let mut types: Vec<ResultType> = Vec::new();
    loop {
        let cx = &mut loaded.clone();
        let arguments = entry::arbitrary_arguments(cx, function);
        let result = Machine { results: Results::Assumed(function, types.clone()), ..Machine::new(cx, None) }
            .call_entry(function, &arguments, STEPS);
        let before = types.clone();
        for (guard, leaf) in cx.cases(&result).into_iter().filter(|_| cx.state.path != Cond::FALSE).collect::<Vec<_>>()
        {
            let id =
                leaf.object().filter(|&id| Value::One(leaf) == cx.reference(id) && cx.identity(id).is_r_object())?;
            let kind = cx.object_kind(id);
            for (inner, code) in cx.under(guard, |cx| cx.cases(&kind)) {
                let (Leaf::Number(code), guard) = (code, cx.and(guard, inner)) else { return None };
                let here = cx.under(guard, Context::here);
                let codes = cx.algebra.values_under(code, here, MAX_TYPES)?;
                let length = cx.under(guard, |cx| {
                    let length = objects::object_length(cx, id);
                    cx.as_constant(&length)
                });
                for ty in codes.into_iter().filter_map(|code| cx.algebra.types.decode(code)) {
                    match types.iter_mut().find(|known| known.0 == ty) {
                        Some(known) => known.1 = known.1.filter(|&known| Some(known) == length),
                        None => types.push((ty, length)),
                    }
                }
            }
        }
        if cx.algebra.conds.take_overflow() {
            return None;
        }
        types.sort_unstable();

        let is_recursive = cx.code.reachable(cx.code.summaries[function.index()].callees.clone()).contains(&function);
        if types.len() > MAX_TYPES || types == before || !is_recursive {
            return (types.len() <= MAX_TYPES).then_some(types);
        }
    }
}

/// An opaque object that has one of some outlines.
pub(crate) fn opaque_among(cx: &mut Context, outlines: Vec<(Cond, ResultType)>, why: Why) -> Value {
    let id = cx.opaque(why, Role::Object);
    let mut object = Object::clone(&cx.object(id));
    object.kind = cx.each(outlines.clone(), |cx, outline| cx.type_code(outline.0));
    object.length = cx.each(outlines, |cx, outline| outline.1.map_or(object.length.clone(), |length| cx.int(length)));
    cx.identities[id].initial = Some(Arc::new(object));
    cx.reference(id)
}
