//! Holds the condition under which a routine goes wrong against what one R call passes.

use super::Border;
use crate::numbers::Number;
use crate::state::Heap;
use crate::value::Id;
use crate::{CallSite, Expected, Types};
use sextant_frontend::rcode::ast::{Argument, Callee, Kind, Node, Span};
use sextant_shape::{RCode, Word};

/// R code over a routine's parameters.
pub struct Condition<'c> {
    pub(crate) code: Node,
    /// Those that it names, each with its position.
    pub(crate) params: Vec<(&'c str, usize)>,
    /// The one that it is chiefly about.
    pub(crate) culprit: Option<usize>,
    /// It names nothing else, such as `.n1`.
    is_exact: bool,
    /// It speaks of their attributes or of their named elements, which aren't followed.
    has_parts: bool,
    /// A type in it is the fault itself, and not just a condition on the way there.
    pub blames_type: bool,
    /// The positions at which a wrapper refuses all but one element.
    pub scalars: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Likelihood {
    Certain,
    /// For a kind of value that the R code shows to be expected.
    Expected,
    /// Whenever a helper comes to the call, which it may not.
    Possible,
    /// No test of a user's argument is seen.
    Unchecked,
}

#[derive(Clone, Copy)]
pub struct Blame<'a> {
    pub likelihood: Likelihood,
    /// The argument to blame.
    pub position: usize,
    /// If it is `Expected`, the kind of value for which it goes wrong.
    pub expected: Option<Expected<'a>>,
}

impl Blame<'_> {
    pub fn verb(self) -> &'static str {
        if self.likelihood == Likelihood::Certain { "passes" } else { "may pass" }
    }
}

impl<'c> Condition<'c> {
    pub fn new(code: &RCode, params: impl IntoIterator<Item = (&'c str, usize)>, culprit: Option<usize>) -> Self {
        let (all, mut params, mut is_exact) = (Vec::from_iter(params), Vec::new(), true);
        for name in code.names() {
            match all.iter().find(|param| param.0 == name) {
                Some(param) => params.extend((!params.contains(param)).then_some(*param)),
                None => is_exact = false,
            }
        }
        let culprit = culprit.filter(|culprit| params.iter().any(|param| param.1 == *culprit));
        let has_parts = code.parts().any(|part| {
            matches!(part.as_call(), Some((Word::Attr | Word::Names, _) | (Word::Index, [_, RCode::Text(_)])))
        });
        Self { code: as_source(code), params, culprit, is_exact, has_parts, blames_type: false, scalars: Vec::new() }
    }

    /// Of the parameters that it names.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.params.iter().map(|param| param.1)
    }

    /// Whether it may be true, and whether it may be false.
    fn outcomes<'h>(&'h self, heap: &mut Heap<'h>, arguments: &[Id]) -> [bool; 2] {
        let names = self.params.iter().map(|param| param.0);
        let value = crate::follow::evaluate(heap, &self.code, names.zip(arguments.iter().copied()));
        [true, false].map(|outcome| heap.state.is_dead || heap.allows(value, outcome))
    }

    /// The values of the parameters that it names.
    fn arguments(&self, heap: &mut Heap, site: &CallSite) -> Vec<Id> {
        // The list of a `.External` call ends in `NULL`, whose `CAR` is `NULL` again.
        let ends = !site.is_open_ended && site.interface.takes_list();
        let argument = |&(_, position): &(&str, usize)| match site.arguments.get(position) {
            Some(passed) => passed.value,
            None if ends => heap.null(),
            None => heap.unknown(),
        };
        self.params.iter().map(argument).collect()
    }
}

/// As if it stood in the package's R code, so that the one evaluator serves both.
fn as_source(code: &RCode) -> Node {
    let argument = |operand: &RCode| match operand {
        RCode::Named(name, value) => Argument { name: Some(name.as_str().into()), value: as_source(value) },
        _ => Argument { name: None, value: as_source(operand) },
    };
    let kind = match code {
        RCode::Null => Kind::Null,
        RCode::Logical(value) => Kind::Logical(Some(*value)),
        RCode::Whole(value) => Kind::Double(Some(*value as f64)),
        RCode::Real(bits) => Kind::Double(Some(f64::from_bits(*bits))),
        RCode::Text(text) => Kind::String(Some(text.as_str().into())),
        RCode::Name(name) => Kind::Symbol(name.as_str().into()),
        RCode::Call(word @ (Word::And | Word::Or), chain)
            if let [earlier @ .., last] = &chain[..]
                && earlier.len() > 1 =>
        {
            return as_source(&word.of([word.of(earlier.to_vec()), last.clone()]));
        }
        RCode::Call(word, operands) => {
            Kind::Call(Callee::Named(word.spelling().into()), operands.iter().map(argument).collect())
        }
        RCode::Named(..) | RCode::Opaque(_) => Kind::Broken,
    };
    Node { kind, span: Span::default() }
}

impl<'a> Border<'a> {
    pub fn may_meet(&self, site: &CallSite<'a>, condition: &Condition) -> bool {
        let mut heap = self.heap.at(&site.state);
        let arguments = condition.arguments(&mut heap, site);
        condition.outcomes(&mut heap, &arguments)[0]
    }

    /// How sure it is that a call meets the condition, if anything in the R code says so.
    pub fn judge(&self, site: &CallSite<'a>, condition: &Condition) -> Option<Blame<'a>> {
        // The outcomes when one argument is of a certain kind.
        let outcomes = |slot: usize, expected: Option<Expected>| {
            let mut heap = self.heap.at(&site.state);
            let arguments = condition.arguments(&mut heap, site);
            if let Some(expected) = expected {
                let value = heap.get(arguments[slot]);
                heap.narrow(arguments[slot], expected.ty.into(), false);
                expected.length.into_iter().for_each(|length| heap.learn_equal(value.length, Number::constant(length)));
                if expected.is_zero {
                    heap.learn_equal(value.first, Number::constant(0));
                    heap.refine(arguments[slot], |value| value.is_whole = true);
                }
            }
            (!heap.state.is_dead).then(|| condition.outcomes(&mut heap, &arguments))
        };
        let value = |position: usize| Some(self.heap.get_in(&site.state, site.arguments.get(position)?.value));
        let position = condition.culprit.or(condition.params.first().map(|param| param.1))?;
        match outcomes(0, None).filter(|_| condition.is_exact)? {
            _ if condition.params.iter().any(|param| value(param.1).is_some_and(|it| it.is_doubted)) => return None,
            [true, false] => {
                let likelihood = if site.is_certain { Likelihood::Certain } else { Likelihood::Possible };
                return Some(Blame { likelihood, position, expected: None });
            }
            [true, true] if site.start.is_public && !site.start.is_trial => {}
            _ => return None,
        }
        let is_chosen_by_user = |position| value(position).is_some_and(|value| value.source.is_some());
        let is_literal = |position| {
            value(position).is_some_and(|it| it.first.literal().is_some() || it.among.is_some() || it.is_zero())
        };
        // The user can choose whatever else the condition asks for.
        let is_free = condition.params.iter().all(|param| is_chosen_by_user(param.1) || is_literal(param.1));

        let suspects =
            condition.params.iter().enumerate().filter(|(_, it)| condition.culprit.is_none_or(|at| at == it.1));
        for (slot, &(_, position)) in suspects {
            for expected in value(position).iter().flat_map(|value| value.expectations(site.state.region)) {
                let decides = || self.type_decides(site, condition, slot, expected.ty.into());
                let goes_wrong = match outcomes(slot, Some(expected)) {
                    Some([true, false]) => true,
                    Some([true, true]) => is_free && condition.blames_type && decides(),
                    _ => false,
                };
                if goes_wrong {
                    return Some(Blame { likelihood: Likelihood::Expected, position, expected: Some(expected) });
                }
            }
        }
        // Its own size may be fixed, and fall short of one that the user chooses.
        let is_open = is_chosen_by_user(position) || (!condition.blames_type && condition.params.len() > 1);
        let has_choice = condition.params.iter().any(|param| is_chosen_by_user(param.1));
        let verdict = Blame { likelihood: Likelihood::Unchecked, position, expected: None };
        (is_free && is_open && has_choice && !condition.has_parts).then_some(verdict)
    }

    /// Whether another type for one argument would rule the condition out, at the same length.
    fn type_decides(&self, site: &CallSite<'a>, condition: &Condition, slot: usize, own: Types) -> bool {
        (Types::VECTOR & !own).iter().any(|ty| {
            let mut heap = self.heap.at(&site.state);
            let arguments = condition.arguments(&mut heap, site);
            heap.refine(arguments[slot], |value| value.types = ty.into());
            !condition.outcomes(&mut heap, &arguments)[0]
        })
    }
}
