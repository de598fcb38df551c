//! The state of the toolchain.

use crate::Reply;
use crate::convert::{from_r, to_r};
use extendr_api::prelude::*;
use sextant_driver::{Cancel, Diagnosis};

#[extendr]
fn diagnose(options: Robj) -> Reply {
    let all = Diagnosis::all(&from_r(&options)?, &Cancel::default());
    Ok(list!(parts = to_r(&all)?, lines = all.iter().map(Diagnosis::line).collect::<Vec<_>>()).into())
}

extendr_module! {
    mod doctor;
    fn diagnose;
}
