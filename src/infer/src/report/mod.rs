//! Turns the state in which a routine returns into what reports say.

mod describe;
mod explain;
mod outline;
mod params;

pub(crate) use describe::describe;
pub(crate) use explain::explain;
pub(crate) use params::parameter_names;

use crate::domain::Site;
use sextant_ir::{Place, Program};

fn place_of(program: &Program, site: Site) -> Option<Place> {
    let function = &program[site.function];
    let own = site.inst.zip(function.body.as_ref()).and_then(|(inst, body)| body[inst].place);
    own.or(function.place)
}
