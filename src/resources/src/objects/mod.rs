//! Which objects the garbage collector may take while they are still needed.
//!
//! Each new object is followed by itself from the call that makes it. So is each pointer that a function is given, as if it
//! were an unprotected object: what becomes of it is the function's summary.

mod calls;
mod exposure;
mod operands;
mod record;
mod summary;
mod trail;

pub use exposure::{Exposure, Found, Mending, Stored, Stray, Use};

use crate::flow::{Bond, Deciders, Holder, Holders, Known, Slot, Solver, Start, TooWide, Value};
use crate::stack::Shift;
use calls::Calls;
use record::Record;
use rustc_hash::FxHashMap;
use sextant_ir::InstId;
use sextant_library::Risk;
use std::cell::OnceCell;
use summary::{Fate, Made, Summaries, Summary};
use trail::Trail;

#[derive(Default)]
pub struct Objects {
    summaries: Summaries,
}

impl Objects {
    pub fn follow(&mut self, solver: &Solver, shifts: &FxHashMap<InstId, Shift>) -> Result<Found, TooWide> {
        let code = solver.code;
        let calls = Calls::of(code, &self.summaries, shifts);
        let mut summary = Summary::default();
        for call in code.calls().filter(|&call| code.may_return_after(call) && solver.is_reached(call)) {
            if calls.collects(call) > summary.collects {
                (summary.collects, summary.collector) = (calls.collects(call), Some(call));
            }
        }
        let (mut found, traits, deciders) = (Found::default(), code.world.traits(code.id), OnceCell::new());
        for call in code.calls() {
            for (record, risk, known) in calls.new_objects(solver, call) {
                let mut trail = Trail::new(&calls, Some(call));
                solver.follow(&mut trail, Start::After(call), record.clone(), known.clone())?;
                if trail.gravest.as_ref().is_some_and(|misuse| misuse.risk == Risk::Real && risk == Risk::Real) {
                    let deciders = deciders.get_or_init(|| Deciders::of(code, |step| shifts.contains_key(&step)));
                    let mut again = Trail::new(&calls, Some(call));
                    if solver.follow_apart(&mut again, deciders, (Start::After(call), record, known)).is_ok() {
                        trail = again;
                    }
                }
                trail.exits.iter().for_each(|exit| Made::add(&mut summary.made, exit, risk, call));
                if code.world.is_own(code.id) {
                    exposure::add(&mut found, &calls, &trail, call, risk);
                }
            }
        }
        for call in code.calls().filter(|_| code.world.is_own(code.id)) {
            let Some(risk) = calls.makes_as_operand(call).filter(|_| operands::is_operand(code, call)) else {
                continue;
            };
            let (mut trail, mut own) = (Trail::new(&calls, Some(call)), Found::default());
            let record = Record::new(Holders::of([(Holder::Value(Value::Inst(call)), Bond::Itself)]));
            solver.follow(&mut trail, Start::After(call), record, solver.known_after(call).unwrap_or_default())?;
            exposure::add(&mut own, &calls, &trail, call, risk);
            found.exposures.extend(own.exposures.into_iter().filter(|exposure| exposure.is_sibling));
        }
        let inputs = Slot::inputs(code, |call| calls.summary(call).into_iter().flat_map(|it| it.fates.keys().copied()));
        for (slot, holder) in
            inputs.into_iter().filter(|_| traits.is_called).filter_map(|it| Some((it, it.inside(code)?)))
        {
            let mut trail = Trail::new(&calls, None);
            let record = Record::new(Holders::of([(holder, Bond::Itself)]));
            // An argument that takes too many forms is left to the function, which is itself still checked.
            trail.is_kept |= solver.follow(&mut trail, Start::Entry, record, Known::default()).is_err();
            summary.fates.insert(slot, Fate::of(slot, &trail.exits, trail.is_kept, trail.gravest.as_ref()));
        }
        self.summaries.insert(code.id, summary);
        Ok(found)
    }
}
