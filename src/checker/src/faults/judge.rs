//! Going through a trace, and collecting what is found in it.

use crate::faults::observation::{Certainty, Fault, Observation, Observations};
use crate::faults::reach::Reach;
use rustc_hash::{FxHashMap, FxHashSet};
use sextant_context::Context;
use sextant_infer::RunKind;
use sextant_infer::{Analyzer, Contract, Leftover, Recording};
use sextant_ir::{BlockId, FunctionId, Op, Place, Ty};
use sextant_library::{Facts, Operation};

use sextant_shape::{Cond, Printer, RCode, Term};
use sextant_slice::{Code, Entry};
use sextant_state::{Event, EventKind, Leaf, ObjectId, Origin, Role, Site, State, Trace, Value};
use std::rc::Rc;
use std::sync::Arc;

/// An index into the trace. Its length stands for the moment at which the routine returns.
pub(super) type EventIndex = usize;

/// A block in a calling context.
pub(super) type Spot = (u32, FunctionId, BlockId);

/// A loop that was evaluated for an arbitrary iteration.
#[derive(Clone, Copy)]
pub(super) struct Cycle {
    pub start: EventIndex,
    pub end: EventIndex,
    /// What holds of the count and of all that is older, where another iteration follows.
    pub goes_on: Cond,
}

pub(super) struct Judge<'a> {
    pub cx: &'a mut Context,
    pub trace: &'a Trace,
    pub code: Arc<Code>,
    pub entry: &'a Entry,
    pub scope: RunKind<'a>,
    pub printer: Printer,
    pub events: Rc<[Event]>,
    /// The state in which the routine returns.
    pub end: State,
    /// By count.
    pub cycles: FxHashMap<Term, Cycle>,
    /// When each block was begun.
    pub visits: FxHashMap<Spot, Vec<EventIndex>>,
    /// The symbols that stand for an element of an argument, by index, with the vector and the offset.
    pub data: FxHashMap<u32, (ObjectId, Term)>,
    /// The objects that the result may be or hold.
    pub returned: Vec<ObjectId>,
    /// The objects that the run itself made.
    pub own_objects: std::ops::Range<u32>,
    /// The moment that is being judged.
    pub now: EventIndex,
    /// The calls that are judged: those in which no attribute is a slot that holds `NULL`.
    ordinary: Cond,
    pub memo: Memo,
    found: Vec<(Key, Observation)>,
}

#[derive(Default)]
pub(super) struct Memo {
    pub controllers: FxHashMap<FunctionId, Rc<Vec<Vec<BlockId>>>>,
    pub tested: FxHashMap<Cond, Rc<[Term]>>,
    pub variables: FxHashMap<Term, Option<Rc<[Term]>>>,
    pub decisions: FxHashMap<EventIndex, Reach>,
    pub first_reads: FxHashSet<(ObjectId, Option<Term>)>,
    /// The conditions for which no example was found, with whether the search was cut short.
    pub hopeless: FxHashMap<Cond, bool>,
    /// How many values the searches for examples have tried.
    pub tries: usize,
}

/// A fault is reported once for each place, and an assumption once for each thing that it is about.
struct Key {
    site: Site,
    place: Option<Place>,
    subject: Option<String>,
}

/// A finding, before the places on the way are added.
pub(super) struct Draft {
    pub fault: Fault,
    pub certainty: Certainty,
    pub site: Site,
    /// Where that is no instruction's.
    pub place: Option<Place>,
    pub subject: Option<ObjectId>,
    pub message: String,
    pub label: Option<String>,
    pub help: Option<String>,
    pub when: Option<RCode>,
    pub related: Vec<(Option<Place>, String)>,
}

impl Draft {
    pub fn new(fault: Fault, certainty: Certainty, site: Site, message: String) -> Draft {
        let (place, subject, label, help, when, related) = Default::default();
        Draft { fault, certainty, site, place, subject, message, label, help, when, related }
    }

    pub fn about(self, object: ObjectId) -> Draft {
        Draft { subject: Some(object), ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Draft {
        Draft { label: Some(label.into()), ..self }
    }

    pub fn related(mut self, place: Option<Place>, message: impl Into<String>) -> Draft {
        self.related.push((place, message.into()));
        self
    }
}

/// A call of a library function, or of one that is modelled as such.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub at: EventIndex,
    pub site: Site,
    pub function: FunctionId,
    pub name: &'a str,
    pub facts: &'a Facts,
    pub arguments: &'a [Value],
}

impl<'a> Call<'a> {
    /// `None` for another step, or for a function of which nothing is known.
    pub fn at(code: &'a Code, events: &'a [Event], at: EventIndex) -> Option<Self> {
        let Event { site, kind: EventKind::Call { function, ref arguments, .. }, .. } = events[at] else { return None };
        Some(Call { at, site, function, name: &code.program[function].name, facts: code.model(function)?, arguments })
    }

    /// Whether an argument may be an object.
    pub fn has(&self, position: usize, object: ObjectId) -> bool {
        self.arguments.get(position).is_some_and(|value| value.leaves().any(|leaf| leaf.object() == Some(object)))
    }
}

/// A routine's contract, and what the rules find in the same run.
pub fn examine(analyzer: &Analyzer, entry: &Entry) -> (Contract, Observations) {
    let mut all = Observations::default();
    let (contract, progress) = analyzer.examine(entry, &mut |cx, recording| all.include(judge(cx, recording)));
    (contract, Observations { progress, ..all })
}

/// What goes wrong in a function whoever calls it.
pub fn examine_alone(analyzer: &Analyzer, leftover: &Leftover) -> Observations {
    let mut all = Observations::default();
    let progress = analyzer.examine_alone(leftover, &mut |cx, recording| {
        let mut found = judge(cx, recording);
        found
            .iter_mut()
            .for_each(|seen| in_terms_of_c(seen, &cx.code.program[leftover.function].params, recording.params));
        all.include(found)
    });
    Observations { progress, ..all }
}

/// The parameters are no routine's, so nothing is said of them in R.
fn in_terms_of_c(seen: &mut Observation, params: &[sextant_ir::Param], names: &[String]) {
    (seen.when, seen.param) = (None, None);
    for (_, name) in params.iter().zip(names).filter(|entry| matches!(entry.0.ty, Ty::Int(32 | 64))) {
        for text in [&mut seen.message].into_iter().chain(&mut seen.label) {
            *text = text.replace(&format!("as.integer({name}[[1]])"), name);
        }
    }
}

fn judge(cx: &mut Context, recording: &Recording) -> Vec<Observation> {
    let Recording { kind: scope, entry, result, params, trace, .. } = *recording;
    let (code, events, end) = (cx.code.clone(), &recording.events.main[..], recording.end.clone());
    let own_objects = events.first().map_or(0, |first| first.objects)..events.last().map_or(0, |last| last.objects);
    let events: Rc<[Event]> = events.into();
    let (cycles, visits, data, memo, found) = Default::default();
    let printer = Printer::new(params);
    cx.state = end.clone();
    let mut returned: Vec<ObjectId> = result.leaves().filter_map(Leaf::object).collect();
    returned.extend(cx.below(&returned));
    let mut judge = Judge {
        cx,
        trace,
        code,
        entry,
        scope,
        printer,
        events,
        end,
        returned,
        own_objects,
        now: 0,
        ordinary: Cond::TRUE,
        cycles,
        visits,
        data,
        memo,
        found,
    };
    judge.go_through(0..judge.last());
    let has_result = scope == RunKind::Routine && entry.interface.returns_object();
    if has_result && judge.end.path != Cond::FALSE && !recording.is_cut_short {
        judge.result(result);
    }
    // They come last, so that they have no bearing on what is found in the rest.
    if let Some((events, moments)) = recording.events.with_errors.clone() {
        judge.events = events.into();
        judge.go_through(moments.into_iter().flatten());
    }
    let admitted = std::mem::take(&mut judge.found).into_iter().filter(|(key, seen)| {
        super::scope::admits(scope, seen, judge.stack(key.site).pop().and_then(|outermost| judge.block_of(outermost)))
    });
    admitted.map(|entry| entry.1).collect()
}

impl Judge<'_> {
    fn go_through(&mut self, moments: impl Iterator<Item = EventIndex>) {
        self.set_null_slots_aside();
        self.index();
        moments.for_each(|at| self.step(at));
        self.unassigned_variables();
    }

    /// Whether there is one is unknown, so it would cast doubt on every finding about an attribute.
    fn set_null_slots_aside(&mut self) {
        let conds = &mut self.cx.algebra.conds;
        conds.take_overflow();
        let none = self.cx.hidden.null_slots().iter().fold(Cond::TRUE, |none, &slot| conds.without(none, slot));
        if conds.take_overflow() || none == Cond::TRUE {
            return;
        }
        let mut events = self.events.to_vec();
        let own = events.iter_mut().flat_map(|Event { path, guard, kind, .. }| {
            let tested = match kind {
                EventKind::Edge { cond, .. } | EventKind::LoopEnd { back: cond, .. } | EventKind::Weakened(cond) => {
                    Some(cond)
                }
                _ => None,
            };
            [path, guard].into_iter().chain(tested)
        });
        for cond in own.chain([&mut self.end.path]) {
            let narrowed = conds.restrict(*cond, none);
            if !conds.take_overflow() {
                *cond = narrowed;
            }
        }
        (self.events, self.ordinary) = (events.into(), none);
    }

    fn cases(&mut self, value: &Value) -> Vec<(Cond, Leaf)> {
        let cases = self.cx.cases(value).into_iter();
        let narrowed = cases.map(|(guard, leaf)| (self.cx.algebra.conds.restrict(guard, self.ordinary), leaf));
        narrowed.filter(|case| case.0 != Cond::FALSE).collect()
    }

    fn index(&mut self) {
        (self.cycles, self.visits, self.memo.decisions) = Default::default();
        for (at, event) in self.events.clone().iter().enumerate() {
            match event.kind {
                EventKind::Block(block) => {
                    self.visits.entry((event.site.context, event.site.function, block)).or_default().push(at)
                }
                EventKind::LoopStart { count, .. } => {
                    self.cycles.insert(count, Cycle { start: at, end: at, goes_on: Cond::FALSE });
                }
                EventKind::LoopEnd { count, back } => {
                    let mark = self.cx.algebra.terms.newest_symbol(count);
                    let goes_on = self.cx.algebra.conds.without_symbols_after(back, mark);
                    self.cycles.entry(count).and_modify(|cycle| (cycle.end, cycle.goes_on) = (at, goes_on));
                }
                EventKind::Access(ref access) => self.note_datum(at, access),
                _ => {}
            }
        }
    }

    /// Starts on a moment afresh.
    pub fn turn_to(&mut self, at: EventIndex) {
        self.now = at;
        self.cx.algebra.conds.take_overflow();
    }

    fn step(&mut self, at: EventIndex) {
        self.turn_to(at);
        let (events, code) = (self.events.clone(), self.code.clone());
        let site = events[at].site;
        match &events[at].kind {
            EventKind::Call { .. } => {
                let Some(call) = Call::at(&code, &events, at) else { return };
                if self.is_users(site) {
                    self.null_arguments(call);
                    self.argument_types(call);
                    self.external_first_cell(call);
                    self.attribute_sizes(call);
                    self.name_table(call);
                    self.unused_allocation(call);
                }
                self.allocation_size(call);
                self.changes_by_call(call);
            }
            EventKind::Access(access) => {
                if self.is_users(site) || self.is_subscript(site) {
                    self.bounds(at, access);
                }
                if self.is_users(site) {
                    self.unwritten_read(at, access);
                    self.untested_address(at, access);
                }
                self.change_by_store(at, access);
            }
            EventKind::NullAccess if self.is_users(site) => self.null_access(at),
            EventKind::Arithmetic { op, right, .. } if self.is_users(site) => self.division(at, *op, right),
            _ => {}
        }
    }

    pub fn last(&self) -> EventIndex {
        self.events.len()
    }

    /// Puts the interpreter back as it was at a moment, and gives what holds there.
    pub fn go_to(&mut self, at: EventIndex) -> Cond {
        let state = match self.events.get(at).map(|event| &event.kind) {
            Some(EventKind::Call { state, .. } | EventKind::Handed { state, .. }) => Some(state),
            Some(EventKind::Access(access)) => access.state.as_ref(),
            _ => None,
        };
        self.cx.state = state.unwrap_or(&self.end).clone();
        self.cx.state.path = self.path(at);
        self.cx.state.path
    }

    pub fn path(&mut self, at: EventIndex) -> Cond {
        self.events.get(at).map_or(self.end.path, |event| self.cx.algebra.conds.and(event.path, event.guard))
    }

    pub fn site(&self, at: EventIndex) -> Site {
        let own = Site { context: 0, function: self.entry.function, inst: None, ordinal: 0 };
        self.events.get(at).map_or(own, |event| event.site)
    }

    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.cx.and(a, b)
    }

    pub fn without(&mut self, a: Cond, b: Cond) -> Cond {
        self.cx.without(a, b)
    }

    /// The objects that a `SEXP` is known to be, each with the condition under which it is.
    pub fn objects(&mut self, value: &Value) -> Vec<(Cond, ObjectId)> {
        let cases = self.cases(value).into_iter();
        let whole = cases.filter_map(|(guard, leaf)| match leaf {
            Leaf::Pointer(id, offset) if offset == self.cx.zero => Some((guard, id)),
            _ => None,
        });
        let is_object = |id| match self.cx.origin(id) {
            Origin::Foreign(path, Role::Raw) => self.evaluation(path).is_some(),
            _ => self.cx.identity(id).is_r_object(),
        };
        whole.filter(|case| is_object(case.1)).collect()
    }

    pub fn numbers(&mut self, value: &Value) -> Vec<(Cond, Term)> {
        let number = |(guard, leaf)| if let Leaf::Number(term) = leaf { Some((guard, term)) } else { None };
        self.cases(value).into_iter().filter_map(number).collect()
    }

    pub fn op_at(&self, site: Site) -> Option<&Op> {
        Some(&self.code.body(site.function)?[site.inst?].op)
    }

    /// That of the library function which is called at a site.
    pub fn operation_at(&self, site: Site) -> Operation {
        self.op_at(site).and_then(Op::callee).map_or(Operation::Other, |callee| self.code.library.operation(callee))
    }

    /// The library call that made an object.
    pub fn making(&self, id: ObjectId) -> Option<(EventIndex, &Facts, &[Value])> {
        let made = Site { ordinal: 0, ..self.cx.identity(id).site };
        let after = self.events.partition_point(|event| event.objects <= id.0);
        self.events[..after].iter().enumerate().rev().take_while(|entry| entry.1.site == made).find_map(
            |(at, event)| {
                let EventKind::Call { function, arguments, .. } = &event.kind else { return None };
                Some((at, self.code.model(*function)?, &arguments[..]))
            },
        )
    }

    /// Whether another finding on this object could still be news.
    pub fn is_reported(&mut self, fault: Fault, object: ObjectId) -> bool {
        let name = Some(self.name(object));
        self.found.iter().any(|(key, found)| found.fault == fault && key.subject == name)
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.found.iter().any(|entry| entry.1.fault == fault)
    }

    pub fn is_reported_unassigned(&self, variable: &str) -> bool {
        self.found.iter().any(|entry| entry.1.message.starts_with(variable) && entry.1.message.contains("assigned"))
    }

    pub fn report(&mut self, draft: Draft) {
        // Nothing that rests on a condition that overflowed is kept.
        if self.cx.algebra.conds.has_overflowed() {
            return;
        }
        let Draft { fault, certainty, site, subject, message, label, help, when, .. } = draft;
        let place = draft.place.or_else(|| self.place(site));
        let key = Key { site, place, subject: subject.map(|id| self.name(id)) };
        let is_same = |(other, found): &(Key, Observation)| {
            let repeats = key.subject.is_some() && other.subject == key.subject;
            let is_assumed = [found.certainty, certainty].contains(&Certainty::Assumed);
            let is_same_gap = fault == Fault::TypeSwitchGap && when.is_some() && found.when == when;
            found.fault == fault
                && ((other.place == key.place && (place.is_some() || other.subject == key.subject))
                    || is_same_gap
                    || (repeats && (is_assumed || matches!(fault, Fault::MutatedArgument | Fault::LooseGuard))))
        };
        if self.found.iter().any(|entry| is_same(entry) && entry.1.certainty <= certainty) {
            return;
        }
        self.found.retain(|entry| !is_same(entry));
        let made = subject.filter(|&id| matches!(self.cx.origin(id), Origin::Made | Origin::Heap { .. }));
        let allocation =
            made.map(|id| (self.place(self.cx.identity(id).site), format!("{} is made here", self.name(id))));
        let mut related: Vec<(Place, String)> = Vec::new();
        for (other, text) in allocation.into_iter().chain(draft.related).chain(self.calls_down_to(site)) {
            let is_new = |other: &Place| Some(*other) != place && related.iter().all(|known| known.0 != *other);
            related.extend(other.filter(is_new).map(|other| (other, text)));
        }
        let param = subject.and_then(|id| self.argument_path(id)).and_then(|path| self.position(path));
        self.found.push((key, Observation { fault, certainty, place, message, label, help, when, param, related }));
    }
}
