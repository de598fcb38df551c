//! The abstract interpreter.
//!
//! It keeps one state for each point of the code. Where paths meet, values that differ become sets of leaves guarded
//! by the conditions that tell the paths apart, so the work grows with the code and not with the number of paths.

mod accesses;
mod addresses;
mod arithmetic;
mod attribute_search;
mod budget;
mod call;
mod choice;
mod compare;
mod copying;
mod fingerprint;
mod floats;
mod forget;
mod frame;
mod gather;
mod globals;
mod header;
mod heap;
mod instructions;
mod join;
#[cfg(test)]
mod laws;
mod loaded;
mod loop_facts;
mod loops;
mod memory;
mod order;
mod places;
mod stepping;
mod stretch;
mod strings;
mod unseen;
mod widen;
mod wrapping;

pub(crate) use accesses::Touch;
pub use fingerprint::Fingerprint;
pub(crate) use fingerprint::Fingerprints;
pub(crate) use sextant_library::layout;
pub(crate) use stretch::Start;
pub(crate) use strings::Text;

use crate::contract::{Changes, Handles, Use};
use crate::domain::{Constant, Identity, Leaf, ObjectId, Role, Site, State, Value, Why};
use crate::report::Assignment;
use crate::{Entry, objects};
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_ir::{FunctionId, GlobalId};
use sextant_shape::{Algebra, Cause, Cond, Name, Range, Term, Type, TypeCodes};
use sextant_slice::{Code, Writers};
use std::sync::Arc;

/// Why something is unknown. A `{}` in the text stands for the subject.
#[derive(Clone, Copy)]
pub(crate) struct Reason {
    pub cause: Cause,
    pub text: &'static str,
    pub subject: Option<Name>,
    pub site: Site,
}

impl Reason {
    // The rules tell these from other data.
    pub const LOOP: &str = "it depends on how a loop runs";
    pub const FLAGS: &str = "it depends on an object's flags";
    pub const CLASS: &str = "it depends on an object's class";
    pub const CHOSEN_PROTOTYPE: &str = "it comes from the prototype of an S4 class that is chosen at run time";
    pub fn sentence(&self) -> String {
        self.text.replace("{}", self.subject.map_or("", |subject| subject.as_str()))
    }
}

/// The step count of a call or a loop ran out.
pub(crate) struct Exhausted;

/// What is noted on the way for reports, and has no bearing on the analysis.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    /// Shared, since each routine starts from a copy of the machine.
    pub registered: Arc<Vec<Entry>>,
    /// A registration table has an entry that can't be read.
    pub unread_table: bool,
    /// For each parameter of a `.External` routine that is read, the first variable that receives it.
    pub received: Vec<Option<String>>,
    /// A symbol is at most the largest of these.
    pub ceilings: FxHashMap<Term, Vec<Term>>,
    /// Where each object was changed, by its site; kept only for explanations.
    pub edits: Option<Vec<(Site, Site, String)>>,
    /// In order, and as a set.
    pub uses: Vec<(Term, Use)>,
    pub used: FxHashSet<(Term, Use)>,
    /// The foreign objects that are read as pairlists.
    pub walked: FxHashSet<Term>,
    /// The atomic vectors that are searched by name.
    pub searched_vectors: FxHashSet<Term>,
    pub handles: Handles,
    pub changes: Changes,
    /// Kept only when faults are sought.
    pub trace: Option<crate::faults::Trace>,
    /// A handle's tag or protected value is being described.
    pub is_labelling: bool,
    /// Kept only for the table of variables.
    pub assignments: Option<Vec<Assignment>>,
}

#[derive(Clone)]
pub(crate) struct Machine {
    pub code: Arc<Code>,
    pub writers: Arc<Writers>,
    pub algebra: Algebra,
    pub state: State,
    /// Narrows `state.path` while one case of a value is handled. Changes to the heap hold only under it.
    guard: Cond,
    pub site: Site,
    /// The call that opened each context but the first.
    pub calls: Vec<Site>,
    contexts: FxHashMap<Site, u32>,
    pub identities: Vec<Identity>,
    constants: FxHashMap<Constant, ObjectId>,
    pub foreign: FxHashMap<(Term, Role), ObjectId>,
    globals: Vec<(GlobalId, ObjectId)>,
    global_objects: FxHashMap<GlobalId, ObjectId>,
    reasons: Vec<Reason>,
    symbol_reasons: FxHashMap<Term, Why>,
    /// Whether two objects are the same one, so that repeated tests agree.
    sameness: FxHashMap<(ObjectId, ObjectId), Cond>,
    /// The results of unsigned arithmetic that may be too large for their register.
    wrapping: FxHashSet<Term>,
    pub accesses: accesses::Accesses,
    /// The duplicates that have an `Identity::original`.
    pub uncopied: Vec<ObjectId>,
    /// The copies of elements that were looked up by name, with those elements' paths.
    pub found_copies: FxHashMap<ObjectId, Term>,
    /// What the program offers to other packages, by package and name.
    pub callables: FxHashMap<(Name, Name), Value>,
    /// What each block of a C++ string spelled when it was made.
    pub spellings: FxHashMap<ObjectId, Text>,
    pub shared_attributes: Vec<[ObjectId; 2]>,
    pub hidden: objects::Hidden,
    pub lookups: Vec<objects::Lookup>,
    pub attribute_lists: Vec<objects::AttributeList>,
    /// How many objects existed once the package was loaded; `None` while it loads.
    loaded_objects: Option<u32>,
    /// The iteration count of each loop that is being evaluated for an arbitrary iteration, innermost last.
    pub open_counts: Vec<Term>,
    /// Accesses are followed as well as shapes.
    pub with_contracts: bool,
    /// No two arguments are the same object, as with `.C`, which copies them.
    pub has_distinct_arguments: bool,
    /// While a call is evaluated whose exceptions may be caught: where it has had cause to throw one.
    raising: Option<Cond>,
    instructions: usize,
    budget: budget::Budget,
    active: Vec<FunctionId>,
    spent: FxHashMap<FunctionId, budget::Spent>,
    pub results: crate::recursion::Results,
    pub notes: Notes,
    pub zero: Term,
}

impl Machine {
    pub fn new(code: Arc<Code>, writers: Writers, types: TypeCodes) -> Machine {
        let mut algebra = Algebra::new(types);
        Machine {
            code,
            writers: Arc::new(writers),
            zero: algebra.terms.int(0),
            algebra,
            state: State::new(),
            guard: Cond::TRUE,
            site: Site { context: 0, function: FunctionId(0), inst: None, ordinal: 0 },
            calls: Vec::new(),
            contexts: FxHashMap::default(),
            identities: Vec::new(),
            constants: FxHashMap::default(),
            foreign: FxHashMap::default(),
            globals: Vec::new(),
            global_objects: FxHashMap::default(),
            reasons: Vec::new(),
            symbol_reasons: FxHashMap::default(),
            sameness: FxHashMap::default(),
            wrapping: FxHashSet::default(),
            accesses: accesses::Accesses::default(),
            uncopied: Vec::new(),
            found_copies: FxHashMap::default(),
            callables: FxHashMap::default(),
            spellings: FxHashMap::default(),
            shared_attributes: Vec::new(),
            hidden: objects::Hidden::default(),
            lookups: Vec::new(),
            attribute_lists: Vec::new(),
            loaded_objects: None,
            open_counts: Vec::new(),
            with_contracts: false,
            has_distinct_arguments: false,
            raising: None,
            instructions: 0,
            budget: budget::Budget::default(),
            active: Vec::new(),
            spent: FxHashMap::default(),

            results: crate::recursion::Results::default(),
            notes: Notes::default(),
        }
    }

    pub fn why(&mut self, cause: Cause, text: &'static str) -> Why {
        self.why_about(cause, text, None)
    }

    pub fn why_about(&mut self, cause: Cause, text: &'static str, subject: Option<Name>) -> Why {
        self.reasons.push(Reason { cause, text, subject, site: self.site });
        Why(self.reasons.len() as u32 - 1)
    }

    pub fn reason(&self, why: Why) -> Reason {
        self.reasons[why.0 as usize]
    }

    pub fn unknown(&mut self, cause: Cause, text: &'static str) -> Value {
        Value::unknown(self.why(cause, text))
    }

    pub fn data_dependent(&mut self) -> Value {
        self.unknown(Cause::Data, "it depends on the data")
    }

    pub fn symbol(&mut self, range: Range, why: Why) -> Term {
        let symbol = self.algebra.terms.symbol(range);
        self.symbol_reasons.insert(symbol, why);
        symbol
    }

    /// Why a term isn't over the parameters alone.
    pub fn why_unstated(&mut self, term: Term) -> Why {
        let mut why = None;
        self.algebra
            .terms
            .for_each_atom(term, &mut |atom| why = self.weightier(why, self.symbol_reasons.get(&atom).copied()));
        why.unwrap_or_else(|| self.why(Cause::Data, "it depends on the data"))
    }

    /// Of two reasons, the one to report: a gap in the analysis, or else the first.
    pub fn weightier(&self, first: Option<Why>, second: Option<Why>) -> Option<Why> {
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
        if let Leaf::Number(term) = leaf { self.algebra.terms.constant(term) } else { None }
    }

    /// The value, if it is one constant on every path that leads here.
    pub fn as_constant(&mut self, value: &Value) -> Option<i64> {
        let [(_, Leaf::Number(term))] = self.cases(value)[..] else { return None };
        self.algebra.terms.constant(term).or_else(|| {
            let here = self.here();
            self.algebra.range_under(term, here).single()
        })
    }

    pub fn reference(&self, id: ObjectId) -> Value {
        Value::One(Leaf::Pointer(id, self.zero))
    }

    pub fn identity(&self, id: ObjectId) -> &Identity {
        &self.identities[id.0 as usize]
    }
}
