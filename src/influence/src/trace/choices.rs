//! A branch that chooses between calls decides an argument, but only as seen from inside the callee. The argument
//! carries a stand-in for the branch's inputs, which counts for nothing once it comes back out.

use super::{InputId, InputSet, Point, Taint, Tracer};
use sextant_ir::InstId;

impl Tracer<'_> {
    pub(super) fn with_choice(&mut self, site: Point, index: usize, argument: Taint) -> Taint {
        let tests = self.code.rivals(self.frames[site.frame].function).get(&(site.inst, index));
        let chosen = tests.map_or(InputSet::default(), |tests| self.conditions(site.frame, tests));
        if chosen.is_empty() || self.frames[site.frame].merged {
            return self.join(argument, chosen.into());
        }
        let name = format!("{} {} {index}", site.frame, site.inst.0);
        let stand_in = self.unknown(&name, String::new(), None);
        self.choices.insert(self.input_sets.members(stand_in)[0], (site, chosen));
        self.join(argument, stand_in.into())
    }

    /// The real inputs in these sets, for a decision that these frames make.
    pub fn resolve(&self, sets: &[InputSet], frames: &[usize]) -> Vec<InputId> {
        let (mut pending, mut opened, mut found) = (sets.to_vec(), Vec::new(), Vec::new());
        let is_inside = |call: Point, frame: usize| {
            let outer = self.seen_from(Point { frame, inst: InstId(u32::MAX) }, call.frame);
            outer == Some(call) || self.frames[frame].merged
        };
        while let Some(set) = pending.pop() {
            for &input in self.input_sets.members(set).iter() {
                match self.choices.get(&input) {
                    None => found.push(input),
                    Some(_) if opened.contains(&input) => {}
                    Some(&(call, chosen)) => {
                        opened.push(input);
                        pending.extend(frames.iter().any(|&frame| is_inside(call, frame)).then_some(chosen));
                    }
                }
            }
        }
        found
    }
}
