//! Elements of a result that nothing has written.

use crate::faults::example::Example;
use crate::faults::judge::{Draft, Judge};
use crate::faults::observation::{Certainty, Fault};
use crate::faults::writes::Write;
use sextant_ir::{BlockId, Op as Instruction, Operand};
use sextant_library::layout;
use sextant_shape::{Cond, Range, Term, Type};
use sextant_state::{EventKind, ObjectId, Site, Width};

/// The writes are played through for a vector of at most this length, and a loop of at most this count.
const MAX_LENGTH: i64 = 40;
const MAX_PLAYED: usize = 3_000;

impl Judge<'_> {
    /// Judges an object that the routine returns, as it is then.
    pub fn unwritten_result(&mut self, object: ObjectId, case: Cond, is_part: bool) -> Option<()> {
        if !self.is_raw(object) || self.is_reported(Fault::UninitialisedResult, object) {
            return None;
        }
        let (at, path) = (self.last(), self.go_to(self.last()));
        let (has_numbers, length) = (
            self.cx.object_has_type(object, &[Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Raw]),
            self.cx.object(object).length.clone(),
        );
        let [(_, length)] = self.numbers(&length)[..] else { return None };
        let (case, filled) = (self.and(case, has_numbers), self.cx.algebra.within(length, Range::at_least(1)));
        // The condition of a case may say less than that of the allocation did.
        let made = self.path(self.making(object)?.0);
        let case = [filled, self.cx.algebra.conds.without_symbols_after(made, 0)]
            .into_iter()
            .fold(case, |all, cond| self.and(all, cond));
        let writes = self.cx.possible(case).then(|| self.writes(object, at))??;
        let (name, site) = (self.name(object), self.cx.identity(object).site);
        let draft = self
            .is_chosen(case, path)
            .then(|| self.skipped_by_data(&writes, object, length, is_part, &name))
            .flatten()
            .or_else(|| self.only_marked(&writes, &name))
            .or_else(|| {
                let outer = self.cx.narrow(case);
                let unit = self.element_bytes(object, Width::Span(length));
                self.cx.restore(outer);
                let case = self.is_chosen(case, path).then_some(case)?;
                self.partly_written(&writes, object, case, (length, unit?), &name).filter(|_| !writes.is_empty())
            });
        let mut draft = draft.or_else(|| self.never_written(&writes, case, length, site, &name))?;
        // Raw bytes in a list are more likely room for later calls.
        let is_bytes = self.cx.object_has_type(object, &[Type::Raw]);
        if is_part && self.cx.possible(is_bytes) {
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
            let certainty = example.map(|_| Certainty::expected_if(is_clear))?;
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
        let (EventKind::LoopStart { header, .. }, site) = (self.events[start].kind.clone(), self.site(start)) else {
            return None;
        };
        // The elements that pass a test may be put one after another, in a vector that has room for all.
        let atoms = self.cx.algebra.terms.atoms(&[first.offset?]);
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
            let EventKind::Edge { from, to, cond } = event.kind else { continue };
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
            branch.filter(|_| closes || (breaks && self.returned.len() == self.cx.below(&[object]).len() + 1))?;
        // A list may say beside it how many of the elements count.
        let is_slip = closes && !(is_packed && is_part);
        let certainty = self.control(start).allows(Certainty::expected_if(is_slip))?;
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
                let is_limit =
                    |term: &&Term| self.cx.algebra.terms.monomials(**term).iter().any(|entry| entry.0.contains(&count));
                own.extend(limits.iter().filter(is_limit));
            }
            terms.extend(self.inputs(&own)?);
        }
        let inputs = self.inputs(&terms).filter(|inputs| !inputs.iter().any(|&input| self.is_datum(input)))?;
        let small = self.cx.algebra.within(length, Range::at_most(MAX_LENGTH));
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
        let certainty = reach.allows(Certainty::expected_if(is_self_contained))?;
        let message =
            format!("{name} is returned with elements that are never written{}", self.instance(&example, &inputs));
        let label = format!("index {first} of length {}", bytes.len() as i64 / unit);
        Some(Draft::new(Fault::UninitialisedResult, certainty, self.cx.identity(object).site, message).label(label))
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
