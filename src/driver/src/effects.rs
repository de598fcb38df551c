//! What a routine may do besides returning, from the functions that it reaches.

use crate::calls::Functions;
use crate::routines::users_function;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sextant_ir::{Body, FunctionId, Operand, Program};
use sextant_library::Effects as Listed;
use sextant_shape::RCode;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

/// In some packages each routine reaches hundreds of messages. The call graph has them all, once.
const MAX_MESSAGES: usize = 20;
const MAX_UNSEEN: usize = 10;

#[serde_with::skip_serializing_none]
#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Effects {
    /// The arguments, or parts of them, in which a write is seen.
    pub mutates: Vec<RCode>,
    /// All the others that it may change. `None` promises nothing.
    pub may_mutate: Option<Vec<RCode>>,
    /// The arguments, or parts of them, that it may return themselves.
    pub returns_arguments: Vec<RCode>,
    /// True if its code has such a call, false if it never does, and `None` if code out of view may.
    pub evaluates_r: Option<bool>,
    #[serde(rename = "usesRNG")]
    pub uses_rng: Option<bool>,
    pub may_error: Option<bool>,
    /// Those of the package's own errors, nearest first.
    pub messages: Vec<String>,
    /// How many `messages` leaves out.
    pub more_messages: Option<usize>,
    /// The nearest of the calls that may do anything.
    pub unseen: Vec<String>,
}

impl Effects {
    /// All that it may change in place, whether or not a write is seen.
    pub fn changed(&self) -> impl Iterator<Item = &RCode> {
        self.mutates.iter().chain(self.may_mutate.iter().flatten())
    }

    /// Those that the calls alone tell.
    pub(crate) fn of_calls(functions: &Functions, program: &Program, root: FunctionId) -> Self {
        let (mut evaluates, mut draws, mut fails) = (false, false, false);
        let mut unseen = Vec::new();
        let reached = functions.reach(program, [users_function(program, root)]);
        let pointers = Pointers { functions, program, reached: &reached, users: OnceCell::new() };
        for &id in &reached {
            if unseen.len() < MAX_UNSEEN && !pointers.are_named(id) {
                note(&mut unseen, format!("a pointer in {}", functions.key(id)));
            }
            let listed = functions.links(program, id).library.unwrap_or(Listed::empty());
            evaluates |= listed.contains(Listed::EVALUATES);
            draws |= listed.contains(Listed::DRAWS);
            fails |= listed.intersects(Listed::RAISES | Listed::THROWS);
            if listed.intersects(Listed::MAY_EVALUATE | Listed::EVALUATES_BASE | Listed::UNLISTED) {
                note(&mut unseen, functions.key(id).into());
            }
        }
        // It converts the arguments, may save the generator's state, and calls R to raise an error.
        if program[root].wraps.is_some() {
            note(&mut unseen, "the generated wrapper".into());
        }
        let errors = reached.iter().flat_map(|&id| &functions.links(program, id).errors);
        let messages = errors.map(|error| &error.message).unique().collect_vec();
        let all_in_view = unseen.is_empty() && !evaluates;
        let verdict = |found: bool| (found || all_in_view).then_some(found);
        Self {
            evaluates_r: verdict(evaluates),
            uses_rng: verdict(draws),
            may_error: Some(fails || draws || !all_in_view),
            more_messages: messages.len().checked_sub(MAX_MESSAGES).filter(|&more| more > 0),
            messages: messages.into_iter().take(MAX_MESSAGES).cloned().collect(),
            unseen,
            ..Self::default()
        }
    }
}

/// The copies of a template share a name.
fn note(unseen: &mut Vec<String>, what: String) {
    if unseen.len() < MAX_UNSEEN && !unseen.contains(&what) {
        unseen.push(what);
    }
}

/// The function pointers in the code that one routine reaches.
struct Pointers<'a> {
    functions: &'a Functions,
    program: &'a Program,
    reached: &'a [FunctionId],
    /// Each function's callers, with `None` for each function that takes its address.
    users: OnceCell<HashMap<FunctionId, Vec<Option<FunctionId>>>>,
}

impl Pointers<'_> {
    fn users(&self, id: FunctionId) -> &[Option<FunctionId>] {
        let users = self.users.get_or_init(|| {
            let mut users: HashMap<_, Vec<_>> = HashMap::new();
            for &user in self.reached {
                let links = self.functions.links(self.program, user);
                links.calls.iter().for_each(|&used| users.entry(used).or_default().push(Some(user)));
                links.refers.iter().for_each(|&used| users.entry(used).or_default().push(None));
            }
            users
        });
        users.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Whether each pointer that a function calls is handed down by callers that name it, and so is among `reached`.
    fn are_named(&self, id: FunctionId) -> bool {
        let called = &self.functions.links(self.program, id).called_pointers;
        let (mut pending, mut seen): (Vec<_>, _) = (called.iter().map(|&it| (id, it)).collect(), HashSet::new());
        while let Some((holder, pointer)) = pending.pop() {
            let position = match pointer {
                Operand::Function(_) | Operand::Null => continue,
                Operand::Param(position) if !seen.insert((holder, position)) => continue,
                Operand::Param(position) if holder != self.reached[0] => position as usize,
                _ => return false,
            };
            for &user in self.users(holder) {
                let Some(caller) = user else { return false };
                let calls =
                    self.program[caller].body.iter().flat_map(Body::direct_calls).filter(|call| call.1 == holder);
                pending.extend(calls.map(|(.., given)| (caller, *given.get(position).unwrap_or(&Operand::Opaque))));
            }
        }
        true
    }
}
