//! Elements of new vectors, and variables in memory, that are read or returned before anything is written to them.
//!
//! A write's condition is necessary for it, so where none holds, nothing has been written.

use super::example::Example;
use super::judge::{Draft, Judge, Moment};
use super::reach::Reach;
use super::trace::{Access, Step, Width};
use super::{Certainty, Fault};
use crate::domain::{Facets, Leaf, ObjectId, Origin, Site, Value};
use crate::machine::layout;
use crate::models::spoken_name;
use sextant_ir::{BlockId, Op as Instruction, Operand, Ty};
use sextant_shape::{Cond, Range, Term, Type};

/// These leave numbers as they find them in memory.
const MAKERS: &[&str] =
    &["Rf_allocVector", "Rf_allocMatrix", "Rf_alloc3DArray", "Rf_allocArray", "Rf_mkNamed", "R_alloc", "malloc"];
/// The writes are played through for a vector of at most this length, and a loop of at most this count.
const MAX_LENGTH: i64 = 40;
const MAX_WRITES: usize = 400;
const MAX_PLAYED: usize = 3_000;

#[derive(Clone, Copy)]
struct Write {
    at: Moment,
    /// `None` if it isn't known.
    offset: Option<Term>,
    bytes: Term,
}

impl Judge<'_> {
    /// All that may write to an object before a moment; `None` if code out of view may.
    fn writes(&mut self, object: ObjectId, before: Moment) -> Option<Vec<Write>> {
        let (events, code, mut found) = (self.events.clone(), self.code.clone(), Vec::new());
        let born = events.partition_point(|event| event.objects <= object.0);
        let mut copying = None;
        for (at, event) in events.iter().enumerate().take(before).skip(born) {
            match &event.step {
                Step::Access(Access { object: target, offset, width: Width::One(ty), writes: true, .. })
                    if *target == object && copying != Some(event.site) =>
                {
                    found.push(Write { at, offset: *offset, bytes: self.machine.algebra.terms.int(ty.bytes().into()) })
                }
                Step::Call { function, arguments, .. } => {
                    let (about, Some(model)) = (&code.program[*function], code.model(*function)) else { continue };
                    let is_target = |value: &Value| value.leaves().any(|leaf| leaf.object() == Some(object));
                    if !(0..arguments.len()).any(|index| {
                        is_target(&arguments[index]) && model.changes(about, index).overlaps(Facets::CONTENTS)
                    }) || about.name.ends_with("_ELT")
                        && !about.name.contains("RAW")
                        && !about.name.contains("COMPLEX")
                    {
                        continue;
                    }
                    let is_copy = ["memset", "memcpy", "memmove"].contains(&spoken_name(&about.name));
                    let [Value::One(Leaf::Pointer(_, offset)), _, Value::One(Leaf::Number(bytes)), ..] = arguments[..]
                    else {
                        return None;
                    };
                    found.push(is_copy.then_some(Write { at, offset: Some(offset), bytes })?);
                    copying = Some(event.site);
                }
                Step::Block(_) | Step::Edge { .. } => copying = None,
                Step::Handed { arguments, state } => {
                    let roots: Vec<ObjectId> =
                        arguments.iter().flat_map(Value::leaves).filter_map(Leaf::object).collect();
                    let outer = std::mem::replace(&mut self.machine.state, state.clone());
                    let is_reached = roots.contains(&object) || self.machine.below(&roots).contains(&object);
                    self.machine.state = outer;
                    (!is_reached).then_some(())?
                }
                _ => {}
            }
        }
        let next_state = events[before.min(events.len())..].iter().find_map(|event| match &event.step {
            Step::Call { state, .. } | Step::Handed { state, .. } => Some(state),
            _ => None,
        });
        (!next_state.unwrap_or(&self.end).is_exposed(object) && found.len() <= MAX_WRITES).then_some(found)
    }

    fn is_raw(&self, object: ObjectId) -> bool {
        let identity = self.machine.identity(object);
        let maker = self.op_at(identity.site).and_then(|op| self.callee_name(op));
        // An array's `dim` is made by the same call, and before it.
        let is_dim = identity.site.ordinal == 0
            && maker.is_some_and(|maker| maker.ends_with("Matrix") || maker.ends_with("Array"));
        let is_new = self.own_objects.contains(&object.0) && !is_dim;
        is_new && !identity.many && !identity.is_summary && maker.is_some_and(|maker| MAKERS.contains(&maker))
    }

    /// Where any of some writes may have happened, whatever the loops and the data did.
    fn where_written(&mut self, writes: &[Write]) -> Cond {
        writes.iter().fold(Cond::FALSE, |any, write| {
            let path = self.path(write.at);
            let path = self.machine.algebra.conds.without_symbols_after(path, 0);
            self.machine.or(any, path)
        })
    }

    /// The loops that are open at a moment, and began after an object was made.
    fn loops_around(&self, at: Moment, object: ObjectId) -> Vec<Term> {
        let around = self
            .cycles
            .iter()
            .filter(|(_, cycle)| (cycle.start..cycle.end).contains(&at) && self.events[cycle.start].objects > object.0);
        let mut counts: Vec<Term> = around.map(|entry| *entry.0).collect();
        counts.sort_unstable();
        counts
    }

    pub fn unwritten_read(&mut self, at: Moment, access: &Access) -> Option<()> {
        let (Width::One(ty), false, object) = (access.width, access.writes, access.object) else { return None };
        let identity = self.machine.identity(object).clone();
        let Some(&Instruction::Load { .. } | &Instruction::Call { .. }) = self.op_at(self.site(at)) else {
            return None;
        };
        let is_variable = identity.origin == Origin::Stack
            && self.own_objects.contains(&object.0)
            && matches!(self.op_at(identity.site), Some(Instruction::Alloca));
        let is_element = matches!(ty, Ty::Int(32) | Ty::Float(8)) && self.is_raw(object);
        if !(is_variable || is_element)
            || !self.memo.first_reads.insert((object, access.offset.filter(|_| is_variable)))
        {
            return None;
        }
        if is_variable {
            self.unwritten_variable(at, object, access.offset?, ty)
        } else {
            self.unwritten_element(at, access)
        }
    }

    fn unwritten_variable(&mut self, at: Moment, object: ObjectId, offset: Term, ty: Ty) -> Option<()> {
        let (start, made) = (self.machine.algebra.terms.constant(offset)?, self.machine.identity(object).site);
        let variable =
            self.code.body(made.function)?.variables.iter().find(|variable| Some(variable.value) == made.inst)?.clone();
        // Structs are copied with their padding and their unused fields.
        let is_plain = variable.source_type.as_ref().is_some_and(|ty| {
            ty.resolved.ends_with('*')
                || !["struct", "union", "class", "::", "<"].iter().any(|word| ty.resolved.contains(word))
        });
        if !is_plain || !self.is_users(made) || !matches!(self.op_at(self.site(at)), Some(Instruction::Load { .. })) {
            return None;
        }
        let until = self.loops_around(at, object).first().map_or(at, |count| self.cycles[count].end);
        let mut writes = self.writes(object, until)?;
        let terms = &self.machine.algebra.terms;
        writes.retain(|write| {
            match (write.offset.and_then(|offset| terms.constant(offset)), terms.constant(write.bytes)) {
                (Some(from), Some(bytes)) => from < start + i64::from(ty.bytes()) && start < from + bytes,
                _ => true,
            }
        });
        let written = self.where_written(&writes);
        let missing = self.machine.not(written);
        let gap = self.gap(at, missing)?;
        let verb = if gap.certainty == Certainty::Always || gap.dispatched.is_some() { "is" } else { "may be" };
        let draft = self.gap_draft(
            at,
            Fault::UnassignedVariable,
            gap,
            format!("`{}` {verb} read before it is assigned", variable.name),
        );
        self.report(draft.related(variable.place, format!("`{}` is declared here", variable.name)));
        None
    }

    /// As in `counts[i]++`, where nothing has cleared the counts.
    fn unwritten_element(&mut self, at: Moment, access: &Access) -> Option<()> {
        let (object, start) = (access.object, if access.state.is_some() { layout::DATA } else { 0 });
        if access
            .offset
            .and_then(|offset| self.machine.algebra.terms.constant(offset))
            .is_some_and(|offset| offset < start)
        {
            return None;
        }
        let until = self.loops_around(at, object).first().map_or(at, |count| self.cycles[count].end);
        let writes = self.writes(object, until)?;
        // Within the loop, only an element that was just read is written.
        let follows_read = |write: &Write| {
            let read = self.events[..write.at].iter().rev().take_while(|event| !matches!(event.step, Step::Block(_)));
            write.at > at && read.into_iter().any(|event| matches!(&event.step, Step::Access(read) if !read.writes && read.object == object && read.offset == write.offset))
        };
        let others: Vec<Write> = writes.iter().copied().filter(|write| !follows_read(write)).collect();
        let (path, written) = (self.path(at), self.where_written(&others));
        let missing = self.machine.not(written);
        if !self.machine.algebra.conds.implies(path, missing) || self.example_of_case(path, Cond::TRUE, &[]).is_none() {
            return None;
        }
        let certainty = if self.control(at) == Reach::Blind { Certainty::Expected } else { Certainty::Always };
        let message = format!("an element of {} is read before any is written", self.name(object));
        self.report(
            Draft::new(Fault::UninitialisedResult, certainty, self.site(at), message)
                .about(object)
                .label("whatever the memory held"),
        );
        None
    }

    /// Judges an object that the routine returns, as it is then.
    pub fn unwritten_result(&mut self, object: ObjectId, case: Cond, is_part: bool) -> Option<()> {
        if !self.is_raw(object) || self.is_reported(Fault::UninitialisedResult, object) {
            return None;
        }
        let (at, path) = (self.last(), self.go_to(self.last()));
        let (has_numbers, length) = (
            self.machine
                .object_has_type(object, &[Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Raw]),
            self.machine.object(object).length.clone(),
        );
        let [(_, length)] = self.numbers(&length)[..] else { return None };
        let (case, filled) = (self.and(case, has_numbers), self.machine.algebra.within(length, Range::at_least(1)));
        // The condition of a case may say less than that of the allocation did.
        let made = self.path(self.making(object)?.0);
        let case = [filled, self.machine.algebra.conds.without_symbols_after(made, 0)]
            .into_iter()
            .fold(case, |all, cond| self.and(all, cond));
        let writes = self.machine.possible(case).then(|| self.writes(object, at))??;
        let (name, site) = (self.name(object), self.machine.identity(object).site);
        let draft = self
            .is_chosen(case, path)
            .then(|| self.skipped_by_data(&writes, object, length, is_part, &name))
            .flatten()
            .or_else(|| self.only_marked(&writes, &name))
            .or_else(|| {
                let outer = self.machine.narrow(case);
                let unit = self.element_bytes(object, Width::Span(length));
                self.machine.restore(outer);
                let case = self.is_chosen(case, path).then_some(case)?;
                self.partly_written(&writes, object, case, (length, unit?), &name).filter(|_| !writes.is_empty())
            });
        let mut draft = draft.or_else(|| self.never_written(&writes, case, length, site, &name))?;
        // Raw bytes in a list are more likely room for later calls.
        let is_bytes = self.machine.object_has_type(object, &[Type::Raw]);
        if is_part && self.machine.possible(is_bytes) {
            draft.certainty = Certainty::Assumed;
        }
        let draft = writes.iter().take(3).fold(draft, |draft, write| {
            let calls = self.calls_down_to(self.site(write.at)).into_iter();
            calls.fold(draft.related(self.place_at(write.at), "it is written here"), |draft, (place, text)| {
                draft.related(place, text)
            })
        });
        self.report(draft.about(object));
        None
    }

    fn never_written(&mut self, writes: &[Write], case: Cond, length: Term, site: Site, name: &str) -> Option<Draft> {
        let (at, written) = (self.last(), self.where_written(writes));
        let missing = self.without(case, written);
        if writes.is_empty() {
            let example = self.example_of_case(self.end.path, case, &[]);
            let is_clear = self.is_chosen(case, self.end.path) && self.variables(length).is_some();
            let certainty = example.map(|_| if is_clear { Certainty::Expected } else { Certainty::Assumed })?;
            return Some(Draft::new(
                Fault::UninitialisedResult,
                certainty,
                site,
                format!("{name} is returned, but nothing is written to it"),
            ));
        }

        let mut gap = self.example_of_case(self.end.path, missing, &[length]).and_then(|_| self.gap(at, missing))?;
        if gap.dispatched.is_none() {
            gap.certainty = Certainty::Assumed;
        }
        let draft = self.gap_draft(
            at,
            Fault::UninitialisedResult,
            gap,
            format!("{name} may be returned with nothing written to it"),
        );
        Some(Draft { site, ..draft })
    }

    /// One loop writes element after element, and a branch on the data can pass all its writes by.
    fn skipped_by_data(
        &mut self,
        writes: &[Write],
        object: ObjectId,
        length: Term,
        is_part: bool,
        name: &str,
    ) -> Option<Draft> {
        let (first, code) = (writes.first()?, self.code.clone());
        let counts = self.loops_around(first.at, object);
        let start = self.cycles[counts.last()?].start;
        let (Step::LoopStart { header, .. }, site) = (self.events[start].step.clone(), self.site(start)) else {
            return None;
        };
        // The elements that pass a test may be put one after another, in a vector that has room for all.
        let atoms = self.machine.algebra.terms.atoms(&[first.offset?]);
        let is_packed = counts.len() == 1 && matches!(atoms[..], [tally] if self.tally_limit(tally) == Some(length));
        let variables = if is_packed { counts.clone().into() } else { self.variables(first.offset?)? };
        let is_alike = |write: &Write| write.offset == first.offset && self.loops_around(write.at, object) == counts;
        if !counts.iter().all(|count| variables.contains(count)) || !writes.iter().all(is_alike) {
            return None;
        }
        let body = code.body(site.function)?;
        let own = |write: &Write| {
            self.block_of(*self.stack(self.site(write.at)).iter().find(|inner| inner.context == site.context)?)
        };
        let writing: Vec<BlockId> = writes.iter().map(own).collect::<Option<_>>()?;
        let (mut reached, mut branch) = (vec![header], None);
        let (mut closes, mut breaks) = (false, false);
        let own_loop = code.plan(site.function, body, true).flow.loops.iter().find(|own| own.header == header)?;
        for at in start..self.cycles[counts.last()?].end {
            let event = self.events[at].clone();
            let Step::Edge { from, to, cond } = event.step else { continue };
            if event.site.context != site.context
                || !reached.contains(&from)
                || writing.contains(&from)
                || self.and(event.path, cond) == Cond::FALSE
            {
                continue;
            }
            let is_on_data = self.is_on_data((site.context, site.function, from), at);
            // What is left after a chain of tests of the data may be nothing.
            if from != header
                && body[from].terminator.operand().is_some()
                && (!is_on_data || branch.is_some_and(|(block, _)| block != from))
            {
                return None;
            }
            branch = branch.or(is_on_data.then_some((from, at)));
            closes |= to == header;
            breaks |= is_on_data && !own_loop.contains(to) && !self.is_fatal(site.function, to);
            reached.push(to);
        }
        let (_, branch) =
            branch.filter(|_| closes || (breaks && self.returned.len() == self.machine.below(&[object]).len() + 1))?;
        // A list may say beside it how many of the elements count.
        let is_slip = closes && !(is_packed && is_part);
        let certainty = self.control(start).allows(if is_slip { Certainty::Expected } else { Certainty::Assumed })?;
        let message = format!("elements of {name} are left unwritten, depending on the data");
        Some(
            Draft::new(Fault::UninitialisedResult, certainty, self.site(first.at), message)
                .related(self.place_at(branch), "one way from here writes nothing"),
        )
    }

    /// All that is written is a constant, at the places that the data names.
    fn only_marked(&mut self, writes: &[Write], name: &str) -> Option<Draft> {
        let &[Write { at, offset: Some(offset), .. }] = writes else { return None };
        let is_constant = matches!(
            self.op_at(self.site(at)),
            Some(Instruction::Store { value: Operand::Int(_) | Operand::Float(_), .. })
        );
        (is_constant && self.inputs(&[offset])?.iter().any(|&input| self.is_datum(input))).then_some(())?;
        let message = format!("the elements of {name} that the data doesn't name are left unwritten");
        Some(Draft::new(Fault::UninitialisedResult, Certainty::Expected, self.site(at), message))
    }

    /// Plays all the writes through for a small input.
    fn partly_written(
        &mut self,
        writes: &[Write],
        object: ObjectId,
        case: Cond,
        (length, unit): (Term, i64),
        name: &str,
    ) -> Option<Draft> {
        let mut terms = vec![length];
        for write in writes {
            let mut own = vec![write.offset?, write.bytes];
            for count in self.loops_around(write.at, object) {
                let limits = self.tested(self.cycles[&count].goes_on);
                let is_limit = |term: &&Term| {
                    self.machine.algebra.terms.monomials(**term).iter().any(|entry| entry.0.contains(&count))
                };
                own.extend(limits.iter().filter(is_limit));
            }
            terms.extend(self.inputs(&own)?);
        }
        let inputs = self.inputs(&terms).filter(|inputs| !inputs.iter().any(|&input| self.is_datum(input)))?;
        let small = self.machine.algebra.within(length, Range::at_most(MAX_LENGTH));
        let case = self.and(case, small);
        let found = self.example_of_case(self.end.path, case, &inputs)?;
        let mut example = Example { variables: Vec::new(), values: Vec::new() };
        found
            .variables
            .iter()
            .zip(found.values)
            .filter(|entry| !self.is_count(*entry.0))
            .for_each(|(&variable, value)| example.set(variable, value));
        let made = self.path(self.making(object)?.0);
        self.allows(&example, made).then_some(())?;
        let mut bytes = vec![false; usize::try_from(self.value(&example, length)? * unit).ok()?];
        let mut played = 0;
        for write in writes {
            let counts = self.loops_around(write.at, object);
            self.play(write, &counts, &mut example, &mut bytes, &mut played)?;
        }
        let first = bytes.iter().position(|written| !written)? as i64 / unit;
        let own = self.inputs(&[length])?;
        let is_self_contained = inputs.iter().all(|input| own.contains(input));
        let reach = self.reach(self.last(), &inputs);
        let certainty = reach.allows(if is_self_contained { Certainty::Expected } else { Certainty::Assumed })?;
        let message =
            format!("{name} is returned with elements that are never written{}", self.instance(&example, &inputs));
        let label = format!("index {first} of length {}", bytes.len() as i64 / unit);
        Some(
            Draft::new(Fault::UninitialisedResult, certainty, self.machine.identity(object).site, message).label(label),
        )
    }

    fn play(
        &mut self,
        write: &Write,
        counts: &[Term],
        example: &mut Example,
        bytes: &mut [bool],
        played: &mut usize,
    ) -> Option<()> {
        let Some((&count, inner)) = counts.split_first() else {
            let path = self.path(write.at);
            if self.allows(example, path) {
                let (start, size) =
                    (self.value(example, write.offset?)? - layout::DATA, self.value(example, write.bytes)?);
                let [start, end] =
                    [start, start + size.max(0)].map(|offset| offset.clamp(0, bytes.len() as i64) as usize);
                bytes[start..end].fill(true);
            }
            return Some(());
        };
        for iteration in 0.. {
            *played += 1;
            (*played < MAX_PLAYED && iteration <= 2 * MAX_LENGTH).then_some(())?;
            example.set(count, iteration);
            self.play(write, inner, example, bytes, played)?;
            if bytes.iter().all(|&written| written) || !self.allows(example, self.cycles[&count].goes_on) {
                break;
            }
        }
        example.unset(count);
        Some(())
    }
}
