//! The shortest way to each function from any routine, by calls and by the addresses that code and tables hold.

use sextant_ir::{FunctionId, GlobalId, Operand, Piece, Place, Program};
use std::collections::VecDeque;
use std::collections::hash_map::{Entry, HashMap};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Function(FunctionId),
    Global(GlobalId),
}

/// How a node is first reached.
#[derive(Clone, Copy)]
enum Way {
    /// It is the routine at this position.
    Start(usize),
    Through {
        before: Node,
        place: Option<Place>,
        is_call: bool,
    },
}

pub(super) struct Ways<'a> {
    program: &'a Program,
    ways: HashMap<Node, Way>,
}

impl<'a> Ways<'a> {
    pub fn from(program: &'a Program, routines: impl Iterator<Item = Option<FunctionId>>) -> Self {
        let starts =
            routines.enumerate().filter_map(|(at, function)| Some((Node::Function(function?), Way::Start(at))));
        let (mut ways, mut queue) = (HashMap::new(), VecDeque::from_iter(starts));
        while let Some((before, way)) = queue.pop_front() {
            let Entry::Vacant(entry) = ways.entry(before) else { continue };
            entry.insert(way);
            let mut note = |operand, place, is_call| match operand {
                Operand::Function(id) => queue.push_back((Node::Function(id), Way::Through { before, place, is_call })),
                Operand::Global(id, _) => queue.push_back((Node::Global(id), Way::Through { before, place, is_call })),
                _ => {}
            };
            match before {
                Node::Function(id) => {
                    for inst in program[id].body.iter().flat_map(|body| &body.insts) {
                        let callee = inst.op.callee().map(Operand::Function);
                        inst.op.for_each_operand(|operand| note(operand, inst.place, Some(operand) == callee));
                    }
                }
                Node::Global(id) => {
                    for (_, piece) in program[id].initializer.iter().flat_map(|contents| &contents.pieces) {
                        if let Piece::Scalar(_, operand) | Piece::Relative(operand) = *piece {
                            note(operand, None, false);
                        }
                    }
                }
            }
        }
        Self { program, ways }
    }

    /// The routine's position, and the places in the user's code that lead on from it, each with what happens there.
    pub fn to(&self, function: FunctionId) -> Option<(usize, Vec<(Place, String)>)> {
        let (mut node, mut goal, mut steps) = (Node::Function(function), function, Vec::new());
        loop {
            match *self.ways.get(&node)? {
                Way::Start(routine) => return Some((routine, steps.into_iter().rev().collect())),
                Way::Through { before, place, is_call } => {
                    let verb = if is_call { "is called" } else { "may be called from" };
                    let place = place.filter(|place| place.line > 0 && self.program.is_users(place.file));
                    steps.extend(
                        place.map(|place| (place, format!("`{}` {verb} here", self.program[goal].source_name()))),
                    );
                    node = before;
                    if let Node::Function(caller) = before {
                        goal = caller;
                    }
                }
            }
        }
    }
}
