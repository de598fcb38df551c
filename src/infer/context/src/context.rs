//! The context: its parts, and the making of numbers and unknowns.

use crate::prelude::*;
use crate::{Meter, Registry};
use rustc_hash::FxHashMap;
use sextant_ir::FunctionId;
use sextant_shape::TypeCodes;
use sextant_slice::{Code, Writers};
use sextant_state::{
    Aliases, AttributeLists, CallTree, Explanation, Footprint, Hidden, Identities, Identity, Lookups, Purpose, Reason,
    Reasons, Symbols, Trace,
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Context {
    pub code: Arc<Code>,
    pub writers: Arc<Writers>,
    /// Shared, since each routine starts from a copy of the context.
    pub registry: Arc<Registry>,
    pub algebra: Algebra,
    pub zero: Term,
    pub meter: Meter,
    pub trace: Trace,

    // Where the run is.
    pub site: Site,
    pub state: State,
    /// Narrows `state.path` while one case of a value is handled. Changes to the heap hold only under it.
    pub(crate) guard: Cond,
    pub footprint: Footprint,

    // What holds on every path.
    pub calls: CallTree,
    pub identities: Identities,
    pub reasons: Reasons,
    pub symbols: Symbols,
    pub aliases: Aliases,
    pub hidden: Hidden,
    pub attribute_lists: AttributeLists,
    pub lookups: Lookups,
    /// What each block of a C++ string spelled when it was made.
    pub spellings: FxHashMap<ObjectId, Text>,
    /// Of the arrays on the stack whose length isn't a constant.
    pub array_lengths: FxHashMap<ObjectId, Value>,
}

impl Context {
    pub fn new(code: Arc<Code>, writers: Writers, types: TypeCodes) -> Context {
        let mut algebra = Algebra::new(types);
        let (registry, meter, trace, state, footprint, calls, identities) = Default::default();
        let (reasons, symbols, aliases, hidden, attribute_lists, lookups, spellings) = Default::default();
        Context {
            code,
            writers: Arc::new(writers),
            registry,
            zero: algebra.terms.int(0),
            algebra,
            meter,
            trace,
            site: Site::start_of(FunctionId(0)),
            state,
            guard: Cond::TRUE,
            footprint,
            calls,
            identities,
            reasons,
            symbols,
            aliases,
            hidden,
            attribute_lists,
            lookups,
            spellings,
            array_lengths: FxHashMap::default(),
        }
    }

    /// Ends the recording. Whatever is asked of the context afterwards leaves no mark on the trace that this gives.
    pub fn finish_trace(&mut self) -> Trace {
        let purpose = if self.trace.follows_accesses() { Purpose::Contract } else { Purpose::Types };
        std::mem::replace(&mut self.trace, Trace::new(purpose))
    }

    pub fn steps(&self) -> usize {
        self.meter.steps(&self.algebra)
    }

    pub fn op(&self, term: Term) -> Option<Op> {
        self.algebra.terms.op(term)
    }

    pub fn child(&self, term: Term, index: usize) -> Term {
        self.algebra.terms.child(term, index)
    }

    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        self.algebra.terms.apply(op, operands)
    }

    pub fn literal(&self, term: Term) -> Option<i64> {
        self.algebra.terms.constant(term)
    }

    /// Whether a term rests on a symbol, and so isn't over the parameters alone.
    pub fn is_opaque(&self, term: Term) -> bool {
        self.algebra.terms.newest_symbol(term) > 0
    }

    pub fn origin(&self, id: ObjectId) -> Origin {
        self.identities[id].origin
    }

    pub fn origin_of(&self, leaf: Leaf) -> Option<Origin> {
        leaf.object().map(|id| self.origin(id))
    }

    pub fn is_loading(&self) -> bool {
        self.identities.is_loading()
    }

    pub fn constant_offset(&self, offset: Option<Term>) -> Option<i64> {
        self.literal(offset?)
    }

    pub fn why(&mut self, cause: Cause, explanation: impl Into<Explanation>) -> Why {
        self.reasons.add(Reason { cause, explanation: explanation.into(), subject: None, site: self.site })
    }

    pub fn why_about(&mut self, cause: Cause, text: &'static str, subject: Option<Name>) -> Why {
        self.reasons.add(Reason { cause, explanation: text.into(), subject, site: self.site })
    }

    pub fn reason(&self, why: Why) -> Reason {
        self.reasons.get(why)
    }

    pub fn unknown(&mut self, cause: Cause, text: impl Into<Explanation>) -> Value {
        Value::unknown(self.why(cause, text))
    }

    pub fn data_dependent(&mut self) -> Value {
        self.unknown(Cause::Data, "it depends on the data")
    }

    pub fn symbol(&mut self, range: Range, why: Why) -> Term {
        let symbol = self.algebra.terms.symbol(range);
        self.symbols.explain(symbol, why);
        symbol
    }

    pub fn some_number(&mut self, range: Range, cause: Cause, explanation: impl Into<Explanation>) -> Value {
        let why = self.why(cause, explanation);
        Value::number(self.symbol(range, why))
    }

    /// Why a term isn't over the parameters alone.
    pub fn why_unstated(&mut self, term: Term) -> Why {
        let mut why = None;
        self.algebra.terms.for_each_atom(term, &mut |atom| why = self.weightier(why, self.symbols.why(atom)));
        why.unwrap_or_else(|| self.why(Cause::Data, "it depends on the data"))
    }

    /// Of two reasons, the one to report: a gap in the analysis, or else the first.
    pub(crate) fn weightier(&self, first: Option<Why>, second: Option<Why>) -> Option<Why> {
        let is_gap = |why: &Why| self.reason(*why).cause.is_gap();
        first.filter(is_gap).or(second.filter(is_gap)).or(first).or(second)
    }

    pub fn int(&mut self, value: i64) -> Value {
        Value::number(self.algebra.terms.int(value))
    }

    pub fn type_code(&mut self, ty: Type) -> Value {
        self.int(self.algebra.types.code(ty))
    }

    pub fn constant_of(&self, leaf: Leaf) -> Option<i64> {
        if let Leaf::Number(term) = leaf { self.literal(term) } else { None }
    }

    /// The value, if it is one constant on every path that leads here.
    pub fn as_constant(&mut self, value: &Value) -> Option<i64> {
        let [(_, Leaf::Number(term))] = self.cases(value)[..] else { return None };
        self.literal(term).or_else(|| {
            let here = self.here();
            self.algebra.range_under(term, here).single()
        })
    }

    pub fn reference(&self, id: ObjectId) -> Value {
        Value::One(Leaf::Pointer(id, self.zero))
    }

    pub fn identity(&self, id: ObjectId) -> &Identity {
        &self.identities[id]
    }

    /// The innermost call in the user's code that leads to a site; for a generated wrapper, the function it wraps.
    pub fn user_site(&self, site: Site) -> Site {
        let is_outermost = |site: &Site| site.context == 0 || !self.code.program.is_from_library(site.function);
        let site = self.calls.stack(site).find(is_outermost).unwrap_or(site);
        match self.code.program[site.function].wraps {
            Some(function) => Site { function, inst: None, ..site },
            None => site,
        }
    }
}
