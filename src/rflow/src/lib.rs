//! What a package's R code passes to its native routines.
//!
//! [`Indexed`] indexes the code. [`Border`] interprets it abstractly up to each native call, links that call to its
//! routine as R would, and says what all calls guarantee and whether one may meet a [`Condition`].
//!
//! It also looks for a [`Witness`]: a user's call that does meet one.
//!
//! - The R code is never run, and nothing here does I/O or knows a rule.
//! - A value's facts hold on every run that reaches the call. Only [`Expected`] says what does happen on some run.
//! - Code that isn't understood, or isn't entered for want of steps, loses facts. It never adds one.

mod arguments;
mod assume;
mod base;
mod border;
mod calls;
mod control;
mod effects;
mod evaluate;
mod follow;
mod forget;
mod index;
mod native;
mod numbers;
mod operators;
mod predicates;
mod probe;
mod scope;
mod state;
mod types;
mod value;
mod vectors;

pub use border::{
    Blame, Border, Break, Condition, Guarantee, Indexed, Likelihood, LinkedCall, Resolution, Routine, guarantees,
};
pub use follow::{CallSite, Called};
pub use probe::Witness;
pub use types::Types;
pub use value::{Evidence, Expected, Location};
