//! Turns the state in which a routine returns into what reports say.

mod describe;
mod excuses;
mod explain;
mod locals;
mod order;
mod outline;
mod params;
mod pointers;
mod related;
mod requires;
mod usage;
mod way_back;

pub(crate) use describe::describe;
pub(crate) use explain::explain;
pub(crate) use locals::{Assignment, locals};
pub(crate) use params::parameter_names;
pub(crate) use pointers::handle_uses;
pub(crate) use related::related_lengths;
pub(crate) use requires::{requirements, strongest_needs};
pub(crate) use usage::{add_directions, mutated, returned, usages};

use crate::domain::Site;
use sextant_ir::{Place, Program};

fn place_of(program: &Program, site: Site) -> Option<Place> {
    let function = &program[site.function];
    let own = site.inst.zip(function.body.as_ref()).and_then(|(inst, body)| body[inst].place);
    own.or(function.place)
}

fn file_and_line(program: &Program, site: Site) -> (Option<String>, Option<u32>) {
    place_of(program, site).map(|place| (program[place.file].to_string_lossy().into_owned(), place.line)).unzip()
}
