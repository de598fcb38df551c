//! Accesses outside a vector or a block of memory.

use super::example::Example;
use super::judge::{Draft, Judge, Moment};
use super::reach::Reach;
use super::trace::{Access, Step, Width};
use super::{Certainty, Fault};
use crate::contract::ELEMENT_BYTES;
use crate::domain::{ObjectId, Origin, Role, Value};
use crate::machine::layout;
use sextant_ir::{BinaryOp, Ty};
use sextant_shape::{Cond, Op, Range, Term, Type};

/// Inputs of this size are neither empty nor scalars.
const ROOMY: Range = Range::at_least(2);
/// A check that lets an index get this far past the end isn't just off by a little.
const FAR: i64 = 4;

/// An access, in elements.
#[derive(Clone, Copy)]
pub(super) struct Reaching {
    pub at: Moment,
    pub object: ObjectId,
    /// For a span, that of its last element.
    pub index: Term,
    pub length: Term,
    /// Where the object has that length.
    pub path: Cond,
    /// Among the things that the pointer may lead to.
    pub case: Cond,
    pub writes: bool,
    pub is_span: bool,
    /// The index and the length count bytes.
    pub in_bytes: bool,
}

/// An access that leaves its vector.
struct Overrun {
    access: Reaching,
    is_before: bool,
    /// The index with each loop at the iteration that takes it furthest.
    furthest: Term,
    /// Where those iterations take place.
    runs: Cond,
    wrong: Cond,
}

impl Judge<'_> {
    /// The size of an element, by the object's type or else by how it is read.
    pub fn element_bytes(&mut self, object: ObjectId, width: Width) -> Option<i64> {
        let machine = &mut *self.machine;
        let by_type = ELEMENT_BYTES.iter().find(|entry| {
            let fits = machine.object_has_type(object, entry.0);
            machine.certain(fits)
        });
        let is_complex = machine.object_has_type(object, &[Type::Complex]);
        by_type.map(|entry| entry.1).or(match width {
            Width::One(Ty::Int(32)) => Some(4),
            Width::One(Ty::Float(8)) if !machine.possible(is_complex) || self.argument_path(object).is_some() => {
                Some(8)
            }
            _ => None,
        })
    }

    /// How many bytes a block of C memory has.
    fn block_size(&mut self, object: ObjectId) -> Option<Value> {
        let (_, maker, arguments) = self.making(object)?;
        let factors = match maker {
            "malloc" | "_Znam" => arguments.get(..1)?,
            "calloc" | "R_alloc" | "S_alloc" | "R_chk_calloc" => arguments.get(..2)?,
            _ => return None,
        };
        let (factors, one) = (factors.to_vec(), self.machine.int(1));
        Some(factors.iter().fold(one, |product, factor| self.machine.compute(BinaryOp::Mul, &product, factor)))
    }

    pub fn bounds(&mut self, at: Moment, access: &Access) -> Option<()> {
        let (identity, offset) = (self.machine.identity(access.object), access.offset?);
        let is_memory = matches!(identity.origin, Origin::Heap { .. });
        if identity.many || !(is_memory || access.state.is_some()) {
            return None;
        }
        let start = if is_memory { 0 } else { layout::DATA };
        let is_number = matches!(access.width, Width::One(Ty::Int(32) | Ty::Float(8)));
        let is_header = |offset: i64| offset < start && !(is_number && offset >= start - layout::POINTER);
        if self.machine.algebra.terms.constant(offset).is_some_and(is_header) {
            return None;
        }
        self.variables(offset)?;
        let path = self.go_to(at);
        let (sizes, mut unit) = match is_memory {
            true => (self.block_size(access.object)?, 1),
            false => {
                (self.machine.object(access.object).length.clone(), self.element_bytes(access.object, access.width)?)
            }
        };
        // To read numbers of another width is a fault of types.
        (is_memory || !matches!(access.width, Width::One(ty) if i64::from(ty.bytes()) > unit && unit > 1))
            .then_some(())?;
        for (guard, mut length) in self.numbers(&sizes) {
            let terms = &mut self.machine.algebra.terms;
            let (first, own) = (
                terms.shift(offset, -start),
                match access.width {
                    Width::One(ty) => terms.int(ty.bytes().into()),
                    Width::Span(bytes) => bytes,
                },
            );
            if let (true, Width::One(ty), Some(count)) = (is_memory, access.width, terms.divide_exactly(length, own))
                && terms.divide_exactly(first, own).is_some()
            {
                (length, unit) = (count, ty.bytes().into());
            } else if is_memory {
                unit = 1;
            }
            let (end, size) = (terms.add(first, own), terms.int(unit));
            let (index, in_bytes) = match terms.divide_exactly(end, size) {
                Some(count) => (terms.shift(count, -1), is_memory && unit == 1),
                None if matches!(access.width, Width::One(_)) => (terms.divide_exactly(first, size)?, false),
                None => {
                    length = terms.scale(length, unit);
                    (terms.shift(end, -1), true)
                }
            };
            // A span's own case is that it isn't empty.
            let case = if let Width::Span(_) = access.width { guard } else { self.and(self.events[at].guard, guard) };
            let case = self.machine.algebra.conds.restrict(case, self.events[at].path);
            if self.is_clear(case) && self.inputs(&[length, index]).is_some() {
                let (path, is_span) = (self.and(path, guard), matches!(access.width, Width::Span(_)));
                self.check_index(Reaching {
                    at,
                    object: access.object,
                    index,
                    length,
                    path,
                    case,
                    writes: access.writes,
                    is_span,
                    in_bytes,
                });
            }
        }
        None
    }

    fn check_index(&mut self, access: Reaching) {
        if self.argument_path(access.object).is_some_and(|path| self.is_slot(path)) || self.wrong_stride(access) {
            return;
        }
        let algebra = &mut self.machine.algebra;
        let past = algebra.differ_by(access.index, access.length, Range::at_least(0));
        let is_natural = access.is_span || algebra.proves(access.path, access.index, Range::at_least(0));
        let before = if is_natural { Cond::FALSE } else { algebra.within(access.index, Range::at_most(-1)) };
        for (outside, is_before) in [(past, false), (before, true)] {
            let wrong = self.and(access.path, outside);
            let Some(example) = self.example(wrong, &[access.index, access.length]) else {
                is_before.then(|| self.negative_position(access, wrong));
                continue;
            };
            let Some((furthest, runs)) = self.furthest(access.index, access.path, &example, is_before) else {
                self.unbounded_scan(access);
                continue;
            };
            return self.report_overrun(Overrun { access, is_before, furthest, runs, wrong }, example).unwrap_or(());
        }
    }

    /// The highest value of a loop's count where a condition holds: of several limits, the one that an example meets.
    pub fn last_iteration(&mut self, count: Term, cond: Cond, example: &Example) -> Option<Term> {
        let goes_on = self.cycles.get(&count)?.goes_on;
        let mut limits = Vec::new();
        for (cond, more) in [(cond, 0), (goes_on, 1)] {
            for &term in self.tested(cond).iter() {
                let algebra = &mut self.machine.algebra;
                let is_newest = algebra.terms.newest_symbol(term) == algebra.terms.newest_symbol(count);
                let own = is_newest.then(|| algebra.terms.monomials(term).into_iter().find(|entry| entry.0 == [count]));
                let Some((_, step)) = own.flatten() else { continue };
                let (moving, alone) = (algebra.terms.scale(count, step), algebra.conds.about(cond, term));
                let rest = algebra.terms.sub(term, moving);
                let mut ranges: Vec<Range> = algebra
                    .conds
                    .intervals(alone)
                    .into_iter()
                    .map(|range| range.times(Range::point(step.signum())))
                    .collect();
                ranges.sort_unstable();
                // A loop that runs until it meets a value never gets beyond it.
                let highest = if more == 1 && ranges.len() == 2 && ranges[1].high == i64::MAX {
                    ranges[0].high
                } else {
                    ranges.last()?.high
                };
                if highest < i64::from(i32::MAX) && !algebra.terms.mentions(rest, |atom| atom == count) {
                    let (lowered, stride) = (algebra.terms.scale(rest, -step.signum()), algebra.terms.int(step.abs()));
                    let room = algebra.terms.shift(lowered, highest);
                    let limit = algebra.terms.apply(Op::Quot, &[room, stride]);
                    limits.push(algebra.terms.shift(limit, more));
                }
            }
        }
        limits
            .into_iter()
            .filter_map(|limit| Some((self.value(example, limit)?, limit)))
            .min_by_key(|entry| entry.0)
            .map(|entry| entry.1)
    }

    /// An index with each loop at the iteration that makes it highest or lowest, and the condition that those run.
    fn furthest(&mut self, mut index: Term, path: Cond, example: &Example, lowest: bool) -> Option<(Term, Cond)> {
        let mut runs = Cond::TRUE;
        loop {
            let counts =
                self.variables(index)?.iter().copied().filter(|&variable| self.is_count(variable)).collect::<Vec<_>>();
            let Some(count) = counts.into_iter().max() else { return Some((index, runs)) };
            let terms = &mut self.machine.algebra.terms;
            let next = terms.shift(count, 1);
            let later = terms.substitute(index, &|atom| (atom == count).then_some(next));
            let growth = terms.sub(later, index);
            let last = self.last_iteration(count, path, example);
            let ends_there = (self.value(example, growth)? < 0) == lowest;
            let iteration = if ends_there { last? } else { self.machine.zero };
            let algebra = &mut self.machine.algebra;
            if let Some(last) = last {
                let ran = algebra.within(last, Range::at_least(0));
                runs = algebra.conds.and(runs, ran);
            }
            let replace = |atom: Term| (atom == count).then_some(iteration);
            (index, runs) = (algebra.terms.substitute(index, &replace), algebra.substitute(runs, &replace));
        }
    }

    pub fn all_within(&mut self, variables: &[Term], range: Range) -> Cond {
        let sizes: Vec<Term> = variables
            .iter()
            .copied()
            .filter(|&variable| matches!(self.op(variable), Some(Op::Length | Op::Rows | Op::Columns | Op::IntegerAt)))
            .collect();
        sizes.into_iter().fold(Cond::TRUE, |all, variable| {
            let this = self.machine.algebra.within(variable, range);
            self.and(all, this)
        })
    }

    fn report_overrun(&mut self, overrun: Overrun, mut example: Example) -> Option<()> {
        let Overrun { access, is_before, furthest, runs, wrong } = overrun;
        let Reaching { at, object, index, length, path, .. } = access;
        let inputs = self.inputs(&[furthest, if is_before { self.machine.zero } else { length }])?;
        if inputs.iter().any(|&input| {
            self.owner(input).is_some_and(|owner| self.is_slot(owner)) || self.is_checked_for_each(at, input)
        }) {
            return None;
        }
        let algebra = &mut self.machine.algebra;
        let excess = if is_before { algebra.terms.scale(furthest, -1) } else { algebra.terms.sub(furthest, length) };
        let excess = algebra.terms.shift(excess, i64::from(!is_before));
        let (exceeds, far) = (algebra.within(excess, Range::at_least(1)), algebra.within(excess, Range::at_least(FAR)));
        let (roomy, terms) = (self.all_within(&inputs, ROOMY), [index, length, furthest]);
        let (roomy_wrong, on_inputs) =
            (self.and(wrong, roomy), self.machine.algebra.conds.without_symbols_after(path, 0));
        let roomy_path = [roomy, runs].into_iter().fold(on_inputs, |all, cond| self.and(all, cond));
        let is_fixed = self.machine.algebra.terms.constant(furthest).is_some();
        let usual = if is_fixed && !inputs.is_empty() && !is_before { None } else { self.example(roomy_wrong, &terms) };
        let (safe, far) = (self.without(roomy_path, exceeds), self.and(roomy_path, far));
        let mut guard = None;
        let (fault, certainty) = if self.machine.algebra.conds.implies(path, wrong) && (is_fixed || usual.is_some()) {
            (Fault::IndexOutOfRange, Certainty::Always)
        } else if inputs.iter().any(|&input| self.is_datum(input)) {
            // An index from the data may have been checked by any earlier loop, but a check that is one off is a slip.
            let datum = inputs.iter().copied().find(|&input| self.is_datum(input))?;
            guard = self.first_test(at, |judge, _, term| judge.variables(term).is_some_and(|own| own.contains(&datum)));

            let limited = self.machine.algebra.range_under(excess, path).high == 1;
            match guard {
                Some(_) if limited => (Fault::IndexOutOfRange, Certainty::Expected),
                _ => return self.unchecked_index(access, datum, is_before),
            }
        } else if usual.is_none() {
            guard =
                self.expects_short(at, &inputs, is_fixed && self.machine.algebra.terms.constant(furthest) != Some(0));
            (Fault::ShortInput, if guard.is_some() { Certainty::Expected } else { Certainty::Assumed })
        } else if self.are_tied(on_inputs, furthest, length) && self.has_no_example(safe, &[furthest, length]) {
            (Fault::IndexOutOfRange, Certainty::Expected)
        } else if self.are_tied(on_inputs, furthest, length) && self.has_no_example(far, &[length, furthest]) {
            guard = self.check_of(at, &inputs);
            (Fault::IndexOutOfRange, if guard.is_some() { Certainty::Expected } else { Certainty::Assumed })
        } else {
            let guards: Option<Vec<Moment>> = inputs
                .iter()
                .map(|&input| {
                    let is_size = matches!(self.op(input), Some(Op::Length | Op::Rows | Op::Columns));
                    is_size.then(|| self.is_type_checked(at, self.child(input)))?
                })
                .collect();
            guard = guards.and_then(|guards| guards.into_iter().max());
            (Fault::LengthRelation, if guard.is_some() { Certainty::Expected } else { Certainty::Assumed })
        };
        example = usual.unwrap_or(example);
        let source =
            self.machine.algebra.terms.atoms(&[length]).into_iter().find(|&atom| self.evaluation(atom).is_some());
        let (fault, certainty, mut related) = match source.and_then(|source| self.evaluation(source)) {
            Some(call) if fault != Fault::IndexOutOfRange => {
                let certainty =
                    if self.is_distrusted(at, object, call) { Certainty::Expected } else { Certainty::Assumed };
                (Fault::CallbackResult, certainty, vec![(self.place_at(call), "R code gives it here".into())])
            }
            _ => (fault, certainty, Vec::new()),
        };
        let of_case = self.certainty_of_case(access.case, path)?;
        let certainty = certainty.max(of_case);
        if certainty == Certainty::Assumed && self.is_reported(fault, object) {
            return None;
        }
        let is_plain = certainty == Certainty::Always && inputs.is_empty() && self.is_local(object, at);
        let turning: Vec<Term> = inputs.iter().chain(self.variables(index)?.iter()).copied().collect();
        let reach = if is_plain { Reach::Sure } else { self.reach(at, &turning) };
        let certainty = reach.allows(certainty).filter(|_| reach == Reach::Sure || of_case != Certainty::Assumed)?;
        let exceeds = self.and(exceeds, runs);
        let when = if fault == Fault::IndexOutOfRange && guard.is_none() && certainty != Certainty::Assumed {
            None
        } else {
            self.when(at, exceeds, reach)
        };
        related.extend(guard.map(|guard| (self.place_at(guard), "this check lets it through".into())));
        let (name, unit) = (self.name(object), if access.in_bytes { "byte" } else { "index" });
        let verb = if access.is_span {
            "accessed"
        } else if access.writes {
            "written"
        } else {
            "read"
        };
        let side = if is_before { "before its start" } else { "past its end" };
        let message = match fault {
            Fault::IndexOutOfRange if certainty != Certainty::Assumed && guard.is_none() => {
                format!("{name} is {verb} {side}")
            }
            _ => format!("{name} may be {verb} {side}{}", self.instance(&example, &inputs)),
        };
        let label = format!(
            "{unit} {}, {} {}",
            self.text(furthest),
            if access.in_bytes { "size" } else { "length" },
            self.text(length)
        );
        self.report(Draft {
            when,
            related,
            ..Draft::new(fault, certainty, self.site(at), message).about(object).label(label)
        });
        None
    }

    /// Whether all that a length rests on also decides an index, or is compared with what does.
    fn are_tied(&mut self, path: Cond, index: Term, length: Term) -> bool {
        let [Some(driving), Some(own)] = [index, length].map(|term| self.inputs(&[term])) else { return false };
        let ties: Vec<_> =
            self.tested(path).iter().filter_map(|&term| self.variables(term)).filter(|tie| tie.len() > 1).collect();
        let is_size = |variable: Term| matches!(self.op(variable), Some(Op::Length | Op::Rows | Op::Columns));
        let is_kin = |a: Term, b: Term| a == b || (is_size(a) && is_size(b) && self.owner(a) == self.owner(b));
        let is_tied = |variable: Term, others: &[Term]| {
            others.iter().any(|&other| {
                is_kin(variable, other) || ties.iter().any(|tie| tie.contains(&variable) && tie.contains(&other))
            })
        };
        driving.iter().all(|&variable| is_tied(variable, &own))
            && (driving.is_empty() || own.iter().all(|&variable| is_tied(variable, &driving)))
    }

    /// The most that can be said of a fault in one case of several: an option or an ordinary type has to choose it.
    fn certainty_of_case(&mut self, case: Cond, path: Cond) -> Option<Certainty> {
        let mut certainty = if case == Cond::TRUE { Certainty::Always } else { Certainty::Expected };
        for &term in self.tested(case).iter() {
            match self.op(term) {
                Some(Op::TypeOf) if self.is_far_fetched(term, path) => return None,
                Some(Op::TypeOf | Op::LogicalAt) if self.is_param(self.child(term)) => {}
                _ => certainty = Certainty::Assumed,
            }
        }
        Some(certainty)
    }

    /// Whether a case is only that of an odd argument that is converted, as a list is that thereby loses its `dim`.
    fn is_far_fetched(&mut self, code: Term, path: Cond) -> bool {
        let (object, types) = (self.machine.foreign(self.child(code), Role::Object), self.types_under(code, path));
        let is_converted = self.call_with(self.last(), &["Rf_coerceVector"], object).is_some();
        !types.iter().any(|ty| if is_converted { Type::ATOMIC } else { Type::VECTORS }.contains(ty))
    }

    /// The check that shows a size to be any that it lets through.
    pub fn expects_short(&mut self, at: Moment, inputs: &[Term], needs_several: bool) -> Option<Moment> {
        let &[input] = inputs else { return None };
        let object = self.owner(input).filter(|&object| self.is_param(object))?;
        let is_size = matches!(self.op(input), Some(Op::Length | Op::Rows | Op::Columns));
        let own_check = self.first_test(at, |judge, edge, term| term == input && judge.rules_out_small(edge, input));
        own_check.or_else(|| {
            (is_size && !needs_several && self.is_measured(object)).then(|| self.is_type_checked(at, object))?
        })
    }

    /// Whether an edge leads to an error for the values of a variable below some limit.
    fn rules_out_small(&mut self, edge: Moment, variable: Term) -> bool {
        let Step::Edge { to, cond, .. } = self.events[edge].step else { return false };
        let least = self.machine.algebra.terms.range(variable).low.max(-1);
        let is_least = self.machine.algebra.is(variable, least);
        self.is_fatal(self.site(edge).function, to) && self.machine.algebra.conds.implies(is_least, cond)
    }

    /// Whether the code asks for an argument's size, and so takes it for a vector of any.
    fn is_measured(&self, object: Term) -> bool {
        const MEASURES: &[&str] = &["LENGTH", "XLENGTH", "Rf_length", "Rf_xlength", "Rf_nrows", "Rf_ncols"];
        self.events.iter().any(|event| match &event.step {
            Step::Call { function, arguments, .. }
                if MEASURES.contains(&self.code.program[*function].name.as_str()) =>
            {
                let objects = arguments.iter().flat_map(Value::leaves).filter_map(|leaf| leaf.object());
                objects.into_iter().any(|id| self.argument_path(id) == Some(object))
            }
            _ => false,
        })
    }
}
