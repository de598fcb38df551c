//! The shortest way to each function from any routine, by calls and by the addresses that code and tables hold.

use sextant_ir::{FunctionId, GlobalId, Operand, Paths, Place, Program};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Function(FunctionId),
    Global(GlobalId),
}

pub struct Ways<'a> {
    program: &'a Program,
    routines: Vec<Option<Way>>,
    /// Each edge has its place, and whether it is a call.
    paths: Paths<Way, (Option<Place>, bool)>,
}

impl<'a> Ways<'a> {
    pub fn from(program: &'a Program, routines: impl Iterator<Item = Option<FunctionId>>) -> Self {
        let routines = Vec::from_iter(routines.map(|function| function.map(Way::Function)));
        let edge = |operand, place, callee| match operand {
            Operand::Function(id) => Some((Way::Function(id), (place, Some(id) == callee))),
            Operand::Global(id, _) => Some((Way::Global(id), (place, false))),
            _ => None,
        };
        let edges = |symbol| match symbol {
            Way::Function(id) => {
                let insts = program[id].body.iter().flat_map(|body| &body.insts);
                insts
                    .flat_map(|inst| inst.op.operands().filter_map(|it| edge(it, inst.place, inst.op.callee())))
                    .collect()
            }
            Way::Global(id) => program[id].operands().filter_map(|operand| edge(operand, None, None)).collect(),
        };
        let starts = Vec::from_iter(routines.iter().flatten().copied());
        Self { program, routines, paths: Paths::search(&starts, edges, |_| false) }
    }

    /// The routine's position, and the places in the user's code that lead on from it, each with what happens there.
    pub fn to(&self, mut goal: FunctionId) -> Option<(usize, Vec<(Place, String)>)> {
        let mut steps = Vec::new();
        for (before, (place, is_call)) in self.paths.back_from(Way::Function(goal))? {
            let verb = if is_call { "is called" } else { "may be called from" };
            let place = place.filter(|place| place.line > 0 && self.program.is_users(place.file));
            steps.extend(place.map(|place| (place, format!("`{}` {verb} here", self.program[goal].source_name()))));
            if let Way::Function(caller) = before {
                goal = caller;
            }
        }
        steps.reverse();
        Some((self.routines.iter().position(|&routine| routine == Some(Way::Function(goal)))?, steps))
    }
}
