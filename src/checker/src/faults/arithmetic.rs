//! Sizes that overflow, are negative, or are divided by zero.

use crate::faults::example::Example;
use crate::faults::judge::{Call, Draft, EventIndex, Judge};
use crate::faults::observation::{Certainty, Fault};
use sextant_ir::{BinaryOp, Op as Instruction, Operand, Terminator, Ty};
use sextant_library::names::spoken_name;
use sextant_shape::{Cond, Op, RCode, Range, Term};
use sextant_state::{EventKind, Site, Value};

/// Two of these multiply to more than an `int` holds, and a vector of this length is small.
const LARGE: [i64; 3] = [50_000, 2, 1];
/// A number that has to be larger than this to overflow is too rare to report.
const MAX_SCALED: i64 = 600_000_000;
/// How many instructions back a size is followed.
const MAX_SOURCES: usize = 60;

impl Judge<'_> {
    pub fn division(&mut self, at: EventIndex, op: BinaryOp, divisor: &Value) {
        if op == BinaryOp::Mul {
            return;
        }
        let path = self.go_to(at);
        for (guard, term) in self.numbers(divisor) {
            let is_zero = self.cx.algebra.is(term, 0);
            let wrong = self.and(guard, is_zero);
            let Some(inputs) = self.inputs(&[term]).filter(|_| self.cx.possible(wrong) && self.is_chosen(guard, path))
            else {
                continue;
            };
            if inputs.iter().any(|&input| self.is_datum(input) || self.is_checked_for_each(at, input)) {
                continue;
            }
            let Some(example) = self.example_of_case(path, wrong, &[term]) else { continue };
            let check = self.expects_short(at, &inputs, false);
            let certainty = if self.cx.certain(wrong) {
                Certainty::Always
            } else if check.is_some() {
                Certainty::Expected
            } else {
                Certainty::Assumed
            };
            let turning = self.variables(term).unwrap_or_default();
            let reach = self.reach(at, &turning);
            let Some(certainty) = reach.allows(certainty) else { continue };
            let message = format!("an integer is divided by zero{}", self.instance(&example, &inputs));
            let draft = Draft::new(Fault::DivisionByZero, certainty, self.site(at), message)
                .label(format!("divisor {}", self.text(term)));
            let draft = draft.related(check.and_then(|check| self.place_at(check)), "this check lets it through");
            let when = self.when(at, wrong, reach);
            self.report(Draft { when, ..draft });
        }
    }

    pub fn allocation_size(&mut self, call: Call) {
        for &position in call.facts.sizes.iter().filter(|&&position| position < call.arguments.len()) {
            self.go_to(call.at);
            if call.facts.uses_objects && self.is_users(call.site) {
                self.negative_size(call, &call.arguments[position]);
            }
            for product in self
                .products_behind(call, position)
                .into_iter()
                .filter(|&at| self.is_users(self.site(at)))
                .collect::<Vec<_>>()
            {
                self.overflow(call, product);
            }
        }
    }

    /// R refuses a negative number that it is given; one that comes of a short vector is the code's own doing.
    fn negative_size(&mut self, call: Call, size: &Value) -> Option<()> {
        let [(guard, term)] = self.numbers(size)[..] else { return None };
        let (path, negative) = (self.cx.state.path, self.cx.algebra.within(term, Range::at_most(-1)));
        let inputs = self.inputs(&[term]).filter(|_| self.cx.certain(guard) && self.cx.possible(negative))?;
        let size = inputs.iter().find(|&&input| self.is_size(input))?;
        let object = self.child(*size);
        let example = self.example_of_case(path, negative, &[term]).filter(|_| !self.is_slot(object))?;
        let (check, reach) = (self.expects_short(call.at, &inputs, false), self.reach(call.at, &inputs));
        let certainty = reach.allows(Certainty::expected_if(check.is_some()))?;
        let message =
            format!("`{}()` is given a negative size{}", spoken_name(call.name), self.instance(&example, &inputs));
        let draft =
            Draft::new(Fault::EmptyInput, certainty, call.site, message).label(format!("size {}", self.text(term)));
        let draft = draft.related(check.and_then(|check| self.place_at(check)), "this check lets it through");
        let when = self.when(call.at, negative, reach);
        self.report(Draft { when, ..draft });
        None
    }

    /// The 32-bit multiplications that an argument is computed from.
    fn products_behind(&mut self, call: Call, position: usize) -> Vec<EventIndex> {
        let (code, mut found) = (self.code.clone(), Vec::new());
        let argument = |site: Site, position: usize| match &code.body(site.function)?[site.inst?].op {
            Instruction::Call { arguments, .. } => Some((site, *arguments.get(position)?)),
            _ => None,
        };
        let (mut seen, mut next) = (Vec::from_iter(argument(call.site, position)), 0);
        while let Some(&(site, operand)) = seen.get(next).filter(|_| next < MAX_SOURCES) {
            next += 1;
            let (Some(body), mut sources) = (code.body(site.function), Vec::new()) else { continue };
            match operand {
                Operand::Param(position) => {
                    sources.extend(self.stack(site).get(1).and_then(|&caller| argument(caller, position as usize)))
                }
                Operand::Inst(inst) => {
                    let site = Site { inst: Some(inst), ..site };
                    match body[inst].op {
                        Instruction::Call { callee: Operand::Function(function), .. } => {
                            let context = self.cx.calls.entered(site);
                            let blocks = code.body(function).into_iter().flat_map(|body| &body.blocks);
                            let results = blocks.filter_map(|block| {
                                if let Terminator::Return(result) = block.terminator { result } else { None }
                            });
                            sources.extend(
                                results
                                    .filter_map(|result| Some((Site { context: context?, function, ..site }, result))),
                            );
                        }
                        Instruction::Load { .. } | Instruction::Compare { .. } | Instruction::Call { .. } => {}
                        ref op => {
                            let is_product = |at: &EventIndex| {
                                self.events[*at].site == site
                                    && matches!(self.events[*at].kind, EventKind::Arithmetic { op: BinaryOp::Mul, .. })
                            };
                            let is_narrow = body[inst].ty == Ty::Int(32)
                                && matches!(op, Instruction::Binary { op: BinaryOp::Mul, .. });
                            found.extend(is_narrow.then(|| (0..call.at).rfind(is_product)).flatten());
                            op.for_each_operand(|operand| sources.push((site, operand)));
                        }
                    }
                }
                _ => {}
            }
            sources.into_iter().for_each(|source| seen.extend((!seen.contains(&source)).then_some(source)));
        }
        found
    }

    /// The least value of a number that overflows a multiple of it, unless the code compares it with anything.
    fn scaled_overflow(&mut self, input: Term, product: Term, wrong: Cond) -> Option<Example> {
        let is_tied = self
            .tested(wrong)
            .iter()
            .any(|&term| term != input && self.cx.algebra.terms.mentions(term, |atom| atom == input));
        let least = self.cx.algebra.range_under(input, wrong).low;
        let is_plain = self.cx.algebra.terms.affine(product).base == input;
        (wrong != Cond::FALSE && is_plain && !is_tied && least < MAX_SCALED)
            .then(|| Example { variables: vec![input], values: vec![least] })
    }

    fn overflow(&mut self, call: Call, at: EventIndex) -> Option<()> {
        let events = self.events.clone();
        let EventKind::Arithmetic { left, right, .. } = &events[at].kind else { return None };
        let (&[(_, left)], &[(_, right)]) = (&self.numbers(left)[..], &self.numbers(right)[..]) else { return None };
        let product = self.cx.algebra.terms.mul(left, right);
        let inputs = self.inputs(&[product])?;
        let (overflows, mut wrong) =
            (self.cx.algebra.within(product, Range::at_least(Range::INT.high + 1)), self.cx.state.path);
        wrong = self.and(wrong, overflows);
        // The arguments themselves have to be of a size that people have.
        let is_scaled = [left, right].iter().any(|&factor| self.cx.literal(factor).is_some());
        let example = match inputs[..] {
            _ if inputs.iter().any(|&input| self.is_datum(input)) => return None,
            [input] if is_scaled => self.scaled_overflow(input, product, wrong).filter(|_| call.facts.uses_objects)?,
            _ if is_scaled => return None,
            _ => self.example_among(wrong, &[product], &LARGE)?,
        };
        let checks: Option<Vec<EventIndex>> = inputs
            .iter()
            .map(|&input| match self.op(input) {
                Some(Op::IntegerAt) => self.check_of(call.at, &[input]),
                _ => self.is_type_checked(call.at, self.owner(input)?),
            })
            .collect();
        let reach = self.reach(call.at, &inputs);
        let certainty =
            reach.allows(Certainty::expected_if(checks.is_some() && !is_scaled && call.facts.uses_objects))?;
        let message = format!("a size is multiplied in 32 bits and overflows{}", self.instance(&example, &inputs));
        let draft = Draft::new(Fault::SizeOverflow, certainty, self.site(at), message).label(self.text(product));
        let draft =
            draft.related(self.place(call.site), format!("`{}()` gets the result here", spoken_name(call.name)));
        let draft =
            self.calls_down_to(call.site).into_iter().fold(draft, |draft, (place, text)| draft.related(place, text));
        let when = self.when(call.at, overflows, reach).map(|when| {
            if when.contains(&RCode::number(1)) { when } else { RCode::parse(&format!("{when} && .n1 > 0")) }
        });
        self.report(Draft { when, ..draft });
        None
    }
}
