//! The functions that Rcpp's headers look up in Rcpp's own library.

use super::super::Yields::Nothing;
use super::super::{Table, action, api, inert, opaque};
use crate::domain::Facets;
use sextant_ir::{Function, Op, Operand, Program, Ty};
use sextant_shape::{Cause, Type};

/// Each of these is a function of R's API under another name.
const ALIASES: [(&str, &str); 8] = [
    ("Rcpp::dataptr", "DATAPTR"),
    ("Rcpp::get_vector_ptr", "DATAPTR"),
    ("Rcpp::get_string_ptr", "STRING_PTR"),
    ("Rcpp::get_string_elt", "STRING_ELT"),
    ("Rcpp::set_string_elt", "SET_STRING_ELT"),
    ("Rcpp::get_vector_elt", "VECTOR_ELT"),
    ("Rcpp::set_vector_elt", "SET_VECTOR_ELT"),
    ("Rcpp::char_nocheck", "R_CHAR"),
];

pub(super) fn add(table: &mut Table) {
    for (name, original) in ALIASES {
        table.add(name, table.0[original].clone());
    }
    table.add(
        "Rcpp::char_get_string_elt",
        api(Nothing, |m, a| {
            let string = m.call_api("STRING_ELT", a);
            m.data(&string)
        }),
    );
    table.add(
        "Rcpp::char_set_string_elt",
        action(|m, a| {
            let string = m.make_string(&a[2]);
            m.call_api("SET_STRING_ELT", &[a[0].clone(), a[1].clone(), string]);
        })
        .changing(0, Facets::POINTERS),
    );
    table.add("Rcpp::Rcpp_precious_preserve", super::preserver(1));
    table.add(
        "Rcpp::Rcpp_precious_remove Rcpp::enterRNGScope Rcpp::exitRNGScope Rcpp::beginSuspendRNGSynchronization \
         Rcpp::endSuspendRNGSynchronization Rcpp::type2name Rcpp::short_file_name Rcpp::get_string_buffer \
         Rcpp::Rcpp_cout_get Rcpp::Rcpp_cerr_get Rcpp::mktime00 Rcpp::error_occured Rcpp::reset_current_error",
        inert(),
    );
    table.add("Rcpp::gmtime_", inert().changing(1, Facets::NUMBERS).yielding(super::Yields::Any));
    table.add("Rcpp::getCurrentScope", inert().yielding(super::Yields::Any));
    table.add("Rcpp::setCurrentScope", action(|m, a| m.escape(&a[0])));
    table.add("Rcpp::get_Rcpp_namespace", opaque(&[Type::Environment], Cause::State));
    table.add(
        "Rcpp::get_cache",
        api(Nothing, |m, _| {
            let unknown = m.data_dependent();
            m.settle(unknown, Ty::Ptr)
        })
        .yielding(super::Yields::Any),
    );
}

/// `package::name`, if all that a function does is to look that up once and to pass its arguments on to it.
pub(in crate::models) fn forwarded_callable(program: &Program, function: &Function) -> Option<String> {
    let text = |operand: &Operand| std::str::from_utf8(program.literal(*operand)?).ok();
    let (mut name, mut forwards) = (None, false);
    for inst in &function.body.as_ref()?.insts {
        match &inst.op {
            Op::Call { callee: Operand::Function(callee), arguments } => match program[*callee].name.as_str() {
                "R_GetCCallable" if name.is_none() => {
                    name = Some(format!("{}::{}", text(arguments.first()?)?, text(arguments.get(1)?)?))
                }
                other if other.starts_with("__cxa_guard_") => {}
                _ => return None,
            },
            Op::Call { arguments, .. } => {
                let passes_all = arguments.iter().copied().eq((0..function.params.len() as u32).map(Operand::Param));
                (passes_all && !std::mem::replace(&mut forwards, true)).then_some(())?
            }
            Op::Store { address: Operand::Global(..), .. } => {}
            Op::Store { .. } => return None,
            _ => {}
        }
    }
    name.filter(|_| forwards)
}
