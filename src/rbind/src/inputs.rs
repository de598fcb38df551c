//! The inputs that decide a module's loops, branches and indirect calls.

use crate::Reply;
use crate::convert::to_r;
use crate::module::live;
use extendr_api::prelude::*;
use sextant_driver::Cancel;

#[extendr]
fn influential_inputs(module: Robj, names: Vec<String>) -> Reply {
    to_r(&live(&module)?.inputs(&names, &Cancel::default())?)
}

#[extendr]
fn routine_names(module: Robj) -> Reply<Vec<String>> {
    Ok(live(&module)?.routines().iter().map(|routine| routine.name.clone()).collect())
}

extendr_module! {
    mod inputs;
    fn influential_inputs;
    fn routine_names;
}
