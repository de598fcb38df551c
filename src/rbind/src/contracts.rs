//! Wording the parts of contracts that R holds as lists.

use crate::Reply;
use crate::convert::{from_r, to_r};
use extendr_api::prelude::*;
use serde::de::DeserializeOwned;
use sextant_driver::{self as driver, HandleKind, RoutineReport};

fn lines_of_each<T: DeserializeOwned, Lines: IntoIterator<Item = String>>(
    items: &Robj,
    word: impl Fn(&T) -> Lines,
) -> Reply<Vec<String>> {
    Ok(from_r::<Vec<T>>(items)?.iter().flat_map(word).collect())
}

#[extendr]
fn contract_lines(routine: Robj, details: bool) -> Reply<Vec<String>> {
    Ok(driver::contract_lines(&from_r(&routine)?, details))
}

#[extendr]
fn usage_lines(usages: Robj) -> Reply<Vec<String>> {
    lines_of_each::<sextant_shape::Usage, _>(&usages, driver::usage_lines)
}

#[extendr]
fn length_group_lines(groups: Robj) -> Reply<Vec<String>> {
    lines_of_each(&groups, |group| [driver::length_group_line(group)])
}

#[extendr]
fn handle_lines(handles: Robj) -> Reply<Vec<String>> {
    lines_of_each(&handles, |handle| [driver::handle_line(handle)])
}

#[extendr]
fn handle_kind_lines(kinds: Robj) -> Reply<Vec<String>> {
    lines_of_each(&kinds, driver::handle_kind_lines)
}

#[extendr]
fn effect_lines(effects: Robj) -> Reply<Vec<String>> {
    Ok(driver::effect_lines(&from_r(&effects)?))
}

#[extendr]
fn handle_kinds(routines: Robj) -> Reply {
    to_r(&HandleKind::all_in(&from_r::<Vec<RoutineReport>>(&routines)?))
}

extendr_module! {
    mod contracts;
    fn contract_lines;
    fn usage_lines;
    fn length_group_lines;
    fn handle_lines;
    fn handle_kind_lines;
    fn effect_lines;
    fn handle_kinds;
}
