//! When a part of a function's summary applies.

use super::code::Code;
use super::known::Known;
use super::mask::Mask;
use super::values::Number;
use sextant_ir::{InstId, Operand, Ty};
use smallvec::SmallVec;

/// What a value may be, and what its type may be if it is an object.
type Masks = [Mask; 2];

const FREE: Masks = [Mask::ANY; 2];

/// What some paths through a function show of its parameters and its result.
#[derive(Clone, PartialEq)]
pub struct Guard {
    params: SmallVec<[(u32, Masks); 2]>,
    result: Masks,
}

fn aspects(code: &Code, operand: Operand) -> [Option<Number>; 2] {
    let number = code.values.number(operand);
    [Some(number), code.values.type_of(number)]
}

impl Guard {
    pub fn always() -> Self {
        Self { params: SmallVec::new(), result: FREE }
    }

    pub fn of(code: &Code, known: &Known, result: Option<Operand>) -> Self {
        let masks = |operand| aspects(code, operand).map(|it| it.map_or(Mask::ANY, |it| known.get(&code.values, it)));
        let params = (0..code.function.params.len() as u32).map(|position| (position, masks(Operand::Param(position))));
        Self { params: params.filter(|param| param.1 != FREE).collect(), result: result.map_or(FREE, masks) }
    }

    pub fn join(&mut self, other: &Self) {
        let either = |one: Masks, other: Masks| [one[0] | other[0], one[1] | other[1]];
        self.params.retain(|(position, masks)| {
            *masks = other.params.iter().find(|it| it.0 == *position).map_or(FREE, |it| either(*masks, it.1));
            *masks != FREE
        });
        self.result = either(self.result, other.result);
    }

    /// Takes it to hold of a call. False if it can't.
    pub fn assume(&self, code: &Code, call: InstId, known: &mut Known) -> bool {
        let argument = |&(position, masks): &(u32, Masks)| Some((*code.arguments(call).get(position as usize)?, masks));
        let mut all = self.params.iter().filter_map(argument).chain([(Operand::Inst(call), self.result)]);
        all.all(|(operand, masks)| {
            let mut told = aspects(code, operand).into_iter().zip(masks);
            told.all(|(number, mask)| number.is_none_or(|number| known.assume(&code.values, number, mask)))
        })
    }

    /// Whether it holds only for a null argument, and the call doesn't plainly pass one.
    pub fn wants_null(&self, code: &Code, call: InstId) -> bool {
        let is_other = |position: u32| {
            code.arguments(call)
                .get(position as usize)
                .is_some_and(|&it| it != Operand::Null && it.inst().is_none_or(|it| code.body[it].ty == Ty::Ptr))
        };
        self.params.iter().any(|&(position, masks)| masks[0] == Mask::of(0) && is_other(position))
    }

    pub fn admits(&self, code: &Code, call: InstId, known: &Known) -> bool {
        self.assume(code, call, &mut known.clone())
    }
}
