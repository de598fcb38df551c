//! Looks for a user's call that brings a fault about.
//!
//! The rest of the crate says what holds in every call. This asks whether there is one: it goes through a public function
//! with one argument odd and the others usual, and gives up wherever code that isn't understood may refuse the odd one.

mod amount;
mod builtins;
mod cause;
mod control;
mod oddity;
mod sample;
mod starts;
mod walk;

use crate::index::Index;
use crate::{Condition, Location};
use rustc_hash::{FxHashMap, FxHashSet};
use starts::{Start, Trial};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// A call of a public function for which a routine goes wrong.
pub struct Witness<'a> {
    pub function: &'a str,
    pub argument: &'a str,
    /// R code for the argument, in which its name stands for its usual value.
    pub value: String,
    /// The argument, or the field of it, that is odd.
    pub subject: String,
    /// Such as "is empty".
    pub oddity: String,
    /// The calls that lead to the native one, the outermost first, and then the value that it is passed.
    pub places: Vec<Location<'a>>,
}

/// The trials that have been made, since many findings ask about the same calls.
#[derive(Default)]
pub struct Probes<'a> {
    trials: RefCell<FxHashMap<usize, Rc<[Trial<'a>]>>>,
    starts: RefCell<FxHashMap<Vec<Location<'a>>, Rc<[usize]>>>,
    built_fields: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> Probes<'a> {
    /// The trials of the public functions that may come to some native calls, the nearest function first.
    fn trials(&self, index: &Index<'a>, calls: &[Location<'a>]) -> impl Iterator<Item = Rc<[Trial<'a>]>> {
        let starts =
            self.starts.borrow_mut().entry(calls.to_vec()).or_insert_with(|| starts::nearest(index, calls)).clone();
        (0..starts.len()).map(move |at| {
            let built = self.built_fields.get_or_init(|| starts::built_fields(index));
            let run =
                || Start::of(index, &index.units[starts[at]]).map(|it| it.trials(built)).unwrap_or_default().into();
            self.trials.borrow_mut().entry(starts[at]).or_insert_with(run).clone()
        })
    }

    /// One that needs no other argument changed is preferred.
    pub fn witness(&self, index: &Index<'a>, calls: &[Location<'a>], condition: &Condition) -> Option<Witness<'a>> {
        [true, false].into_iter().find_map(|keeps_defaults| {
            self.trials(index, calls).find_map(|trials| {
                trials.iter().filter(|it| it.keeps_defaults == keeps_defaults).find_map(|trial| {
                    let mut arrivals = trial.arrivals.iter().filter(|it| calls.contains(&it.at));
                    arrivals.find_map(|arrival| {
                        let passed = arrival.arguments[cause::position(condition, arrival)?].1;
                        Some(trial.witness([&arrival.path[..], &[passed]].concat()))
                    })
                })
            })
        })
    }

    /// Whether some user's argument is seen to have a say in what the calls pass at a position.
    pub fn is_chosen(&self, index: &Index<'a>, calls: &[Location<'a>], position: usize) -> bool {
        self.trials(index, calls).any(|trials| {
            let mut arrivals = trials.iter().flat_map(|it| &it.arrivals).filter(|it| calls.contains(&it.at));
            arrivals.any(|it| it.arguments.get(position).is_some_and(|passed| passed.0.clarity() > 0))
        })
    }
}
