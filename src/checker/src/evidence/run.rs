//! A finished run with an index of its timeline, and the plainest questions about both.

use super::Reachability;
use crate::Observation;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_context::Context;
use sextant_infer::{Entry, Recording, RunKind};
use sextant_ir::{BlockId, FunctionId, Op as Instruction, Place, Ty};
use sextant_library::Operation;
use sextant_shape::{Cond, Op, Printer, Term};
use sextant_slice::{Code, Plan};
use sextant_state::{Access, Event, EventKind, Leaf, ObjectId, Origin, Role, Site, State, Trace, Value, Width};
use std::rc::Rc;

/// An index into the timeline. Its length stands for the moment at which the function returns.
pub type EventIndex = usize;

pub type BlockInContext = (u32, FunctionId, BlockId);

/// A loop that was evaluated for an arbitrary iteration.
#[derive(Clone, Copy)]
pub struct SymbolicLoop {
    pub header: BlockId,
    pub start: EventIndex,
    pub end: EventIndex,
    /// What holds of the count and of all that is older, where another iteration follows.
    pub goes_on: Cond,
}

pub struct RunView<'a> {
    /// It builds terms and conditions, and reads the objects of the state that `look_at` chose.
    pub cx: &'a mut Context,
    pub code: &'a Code,
    pub kind: RunKind<'a>,
    pub entry: &'a Entry,
    pub params: &'a [String],
    pub trace: &'a Trace,
    pub events: &'a [Event],
    /// The state in which the function returns.
    pub end: State,
    /// The calls that are judged, which `null_slots` narrows.
    pub ordinary: Cond,
    pub printer: Printer,
    /// By count.
    pub loops: FxHashMap<Term, SymbolicLoop>,
    /// When each block was begun.
    pub visits: FxHashMap<BlockInContext, Vec<EventIndex>>,
    /// The symbols that stand for an element of an argument, by index, with the vector and the offset.
    data: FxHashMap<u32, (ObjectId, Term)>,
    /// The objects that the result may be or hold.
    pub returned: Vec<ObjectId>,
    /// The objects that the run itself made.
    pub own_objects: std::ops::Range<u32>,
    pub supposed: Supposed,
    /// The moment that is being judged.
    pub now: EventIndex,
    pub memo: Memo,
    pub found: Vec<(FindingKey, Observation)>,
}

/// What some loops' variables are taken to be while an access is judged.
#[derive(Default)]
pub struct Supposed {
    pub values: Vec<(Term, Term)>,
    /// The data moves each cursor in every iteration. Otherwise it is the first iteration.
    pub is_fastest: bool,
}

impl Supposed {
    pub fn value_of(&self, atom: Term) -> Option<Term> {
        self.values.iter().find(|known| known.0 == atom).map(|known| known.1)
    }
}

#[derive(Default)]
pub struct Memo {
    pub controllers: FxHashMap<FunctionId, Vec<Vec<BlockId>>>,
    tested: FxHashMap<Cond, Rc<[Term]>>,
    pub variables: FxHashMap<Term, Option<Rc<[Term]>>>,
    pub decisions: FxHashMap<EventIndex, Reachability>,
    pub first_reads: FxHashSet<(ObjectId, Option<Term>)>,
    /// The conditions for which no example was found, with whether the search was cut short.
    pub hopeless: FxHashMap<Cond, bool>,
    /// How many values the searches for examples have tried.
    pub tries: usize,
}

/// What tells a finding from the same one found again.
pub struct FindingKey {
    pub site: Site,
    pub subject: Option<String>,
    pub variable: Option<String>,
}

impl<'a> RunView<'a> {
    pub fn new(cx: &'a mut Context, code: &'a Code, recording: &Recording<'a>) -> Self {
        let Recording { kind, entry, params, trace, .. } = *recording;
        let (events, end, ordinary) = (&recording.events.main[..], recording.end.clone(), Cond::TRUE);
        cx.state = end.clone();
        let mut returned: Vec<ObjectId> = recording.result.leaves().filter_map(Leaf::object).collect();
        returned.extend(cx.below(&returned));
        let own_objects = events.first().map_or(0, |first| first.objects)..events.last().map_or(0, |last| last.objects);
        let (printer, (loops, visits, data, now, memo, found)) = (Printer::new(params), Default::default());
        RunView {
            cx,
            code,
            kind,
            entry,
            params,
            trace,
            events,
            end,
            ordinary,
            printer,
            loops,
            visits,
            data,
            returned,
            own_objects,
            supposed: Supposed::default(),
            now,
            memo,
            found,
        }
    }

    /// Turns to one of the run's timelines.
    pub fn index(&mut self, events: &'a [Event]) {
        (self.events, (self.loops, self.visits, self.memo.decisions)) = (events, Default::default());
        for (at, Event { site, kind, .. }) in events.iter().enumerate() {
            match *kind {
                EventKind::Block(block) => {
                    self.visits.entry((site.context, site.function, block)).or_default().push(at)
                }
                EventKind::LoopStart { count, header } => {
                    self.loops.insert(count, SymbolicLoop { header, start: at, end: at, goes_on: Cond::FALSE });
                }
                EventKind::LoopEnd { count, back } => {
                    let mark = self.cx.algebra.terms.newest_symbol(count);
                    let goes_on = self.cx.algebra.conds.without_symbols_after(back, mark);
                    self.loops.entry(count).and_modify(|own| (own.end, own.goes_on) = (at, goes_on));
                }
                EventKind::Access(ref access) => self.note_datum(at, access),
                _ => {}
            }
        }
    }

    /// An integer that is loaded from an argument gets a symbol at once.
    fn note_datum(&mut self, at: EventIndex, access: &Access) {
        let (Some(state), Some(offset), Width::One(Ty::Int(32)), false) =
            (&access.state, access.offset, access.width, access.writes)
        else {
            return;
        };
        let symbols = self.events[at].symbols;
        let made_one = self.events.get(at + 1).is_some_and(|next| next.symbols > symbols);
        let object = state.heap.get(access.object).or(self.cx.identity(access.object).initial.as_ref());
        let is_given = object.is_some_and(|object| {
            object.cells.spoiled.is_none() && matches!(object.cells.initial, Value::One(Leaf::Entry(..)))
        });
        if made_one && is_given && self.cx.is_opaque(offset) {
            self.data.insert(symbols, (access.object, offset));
        }
    }

    /// Starts on a moment afresh.
    pub fn turn_to(&mut self, at: EventIndex) {
        self.now = at;
        self.cx.algebra.conds.take_overflow();
    }

    pub fn last(&self) -> EventIndex {
        self.events.len()
    }

    /// Shows the context the snapshot of the state that the trace holds for a moment, and gives what holds there.
    ///
    /// The view is read-only: the context gets a copy, and can't evaluate code. Calls and accesses to R objects have a
    /// snapshot. Any other moment shows the last state, under its own condition.
    pub fn look_at(&mut self, at: EventIndex) -> Cond {
        let snapshot = self.events.get(at).and_then(|event| match &event.kind {
            EventKind::Call { state, .. } | EventKind::Handed { state, .. } => Some(state),
            EventKind::Access(access) => access.state.as_ref(),
            _ => None,
        });
        self.cx.state = snapshot.unwrap_or(&self.end).clone();
        self.cx.state.path = self.path(at);
        self.cx.state.path
    }

    /// Looks at a moment for one question, and then back.
    pub fn glance_at<T>(&mut self, at: EventIndex, ask: impl FnOnce(&mut Self) -> T) -> T {
        let shown = self.cx.state.clone();
        self.look_at(at);
        let answer = ask(self);
        self.cx.state = shown;
        answer
    }

    pub fn path(&mut self, at: EventIndex) -> Cond {
        self.events.get(at).map_or(self.end.path, |event| self.cx.algebra.conds.and(event.path, event.guard))
    }

    /// A condition with the supposed values put in.
    pub fn as_supposed(&mut self, cond: Cond) -> Cond {
        let value = |atom| self.supposed.value_of(atom);
        if self.supposed.values.is_empty() { cond } else { self.cx.algebra.substitute(cond, &value) }
    }

    pub fn site(&self, at: EventIndex) -> Site {
        self.events.get(at).map_or(Site::start_of(self.entry.function), |event| event.site)
    }

    pub fn block_of(&self, site: Site) -> Option<BlockId> {
        Some(self.code.body(site.function)?.block_of(site.inst?))
    }

    pub fn op_at(&self, site: Site) -> Option<&'a Instruction> {
        Some(&self.code.body(site.function)?[site.inst?].op)
    }

    /// That of the library function which is called at a site.
    pub fn operation_at(&self, site: Site) -> Operation {
        let callee = self.op_at(site).and_then(Instruction::callee);
        callee.map_or(Operation::Other, |callee| self.code.library.operation(callee))
    }

    pub fn own_place(&self, site: Site) -> Option<Place> {
        self.code.program[site.function].place_of(site.inst)
    }

    pub fn is_users(&self, site: Site) -> bool {
        // Beside code with debug info, a function that has none was made up by the compiler.
        let program = &self.code.program;
        self.own_place(site).map_or(program[self.entry.function].place.is_none(), |place| program.is_users(place.file))
    }

    pub fn plan(&self, function: FunctionId) -> Option<&'a Plan> {
        self.code.body(function).map(|body| self.code.plan(function, body, true))
    }

    /// Whether a block leads only to an error.
    pub fn is_fatal(&self, function: FunctionId, block: BlockId) -> bool {
        self.plan(function).is_some_and(|plan| !plan.flow.is_live(block))
    }

    pub fn tested(&mut self, cond: Cond) -> Rc<[Term]> {
        self.memo.tested.entry(cond).or_insert_with(|| self.cx.algebra.conds.terms(cond).into()).clone()
    }

    /// What a condition says of the arguments alone.
    pub fn on_arguments(&mut self, cond: Cond) -> Cond {
        self.cx.algebra.conds.without_symbols_after(cond, 0)
    }

    pub fn mentions(&self, term: Term, wanted: Term) -> bool {
        self.cx.algebra.terms.mentions(term, |atom| atom == wanted)
    }

    pub fn child(&self, term: Term) -> Term {
        self.cx.child(term, 0)
    }

    /// The object that a variable measures or reads.
    pub fn owner(&self, variable: Term) -> Option<Term> {
        self.cx.algebra.terms.children(variable).first().copied()
    }

    /// Whether it is an object's length or one of its extents.
    pub fn is_size(&self, term: Term) -> bool {
        matches!(self.cx.op(term), Some(Op::Length | Op::Rows | Op::Columns))
    }

    pub fn is_count(&self, term: Term) -> bool {
        self.loops.contains_key(&term)
    }

    /// The vector and the offset of the element that a symbol stands for.
    pub fn datum(&self, term: Term) -> Option<(ObjectId, Term)> {
        let Op::Symbol(index, _) = self.cx.op(term)? else { return None };
        self.data.get(&index).copied()
    }

    pub fn is_datum(&self, term: Term) -> bool {
        self.datum(term).is_some()
    }

    pub fn is_param(&self, path: Term) -> bool {
        matches!(self.cx.op(path), Some(Op::Param(_)))
    }

    /// The argument that a path or a variable leads into.
    pub fn position(&self, term: Term) -> Option<u32> {
        match self.cx.op(term)? {
            Op::Param(position) => Some(position),
            _ => self.position(*self.cx.algebra.terms.children(term).first()?),
        }
    }

    /// The path of an argument, or of a part of one.
    pub fn argument_path(&self, id: ObjectId) -> Option<Term> {
        let Origin::Foreign(path, Role::Object) = self.cx.origin(id) else { return None };
        self.position(path).map(|_| path)
    }

    /// The object at a path, if the run has come across it.
    pub fn object_at(&self, path: Term) -> Option<ObjectId> {
        self.cx.identities.find(Origin::Foreign(path, Role::Object))
    }
}
