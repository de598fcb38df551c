//! The backward path from a routine's returns to the allocations behind its result.

use super::describe::describe_with;
use super::way_back::{ResultSource, way_back};
use super::{Run, place_of};
use crate::Step;
use itertools::Itertools;
use sextant_context::prelude::*;
use sextant_ir::{ControlFlow, FunctionId, Place, Terminator};
use sextant_library::names::spoken_name;
use sextant_shape::{Printer, notation};
use sextant_state::Edit;

/// Elements and attributes are followed this deep.
const MAX_NESTING: usize = 3;
const MAX_STEPS: usize = 400;
/// Of the branches that lead to an allocation, the nearest are shown.
const MAX_GUARDS: usize = 3;

struct Explainer<'a> {
    cx: &'a mut Context,
    run: Run<'a>,
    printer: Printer,
    steps: Vec<Step>,
}

pub(crate) fn explain(cx: &mut Context, run: Run) -> Vec<Step> {
    let (code, routine, result) = (cx.code.clone(), run.entry.function, run.result);
    let mut explainer = Explainer { cx, run, printer: Printer::new(run.params), steps: Vec::new() };
    if explainer.cx.state.path == Cond::FALSE {
        explainer.push(0, "never returns".into(), routine, code.program[routine].place);
        return explainer.steps;
    }
    for (guard, leaf) in explainer.cx.cases(result) {
        let outer = explainer.cx.narrow(guard);
        let when = {
            let path = explainer.cx.state.path;
            explainer.printer.necessary(&mut explainer.cx.algebra, guard, path)
        };
        let text =
            format!("returns {}{}", explainer.shape_of(leaf), when.map_or(String::new(), |when| format!(" if {when}")));
        let target = explainer.call_chain(leaf).first().and_then(|site| site.inst);
        let source = target.map_or_else(|| explainer.source_operand(leaf), ResultSource::Inst);
        let (place, way) = way_back(&code.program, routine, source);
        explainer.push(0, text, routine, place.or(code.program[routine].place));
        for inst in way {
            explainer.push_at(
                1,
                "which passes through here".into(),
                Site { inst: Some(inst), ..Site::start_of(routine) },
            );
        }
        explainer.origin(leaf, 1, 0);
        explainer.cx.restore(outer);
    }
    explainer.steps
}

impl Explainer<'_> {
    fn push(&mut self, depth: usize, text: String, function: FunctionId, place: Option<Place>) {
        self.add(Step { depth, text, function, place, cases: Vec::new() });
    }

    fn add(&mut self, step: Step) {
        if self.steps.len() < MAX_STEPS {
            self.steps.push(step);
        }
    }

    fn push_at(&mut self, depth: usize, text: String, site: Site) {
        self.push(depth, text, site.function, place_of(&self.cx.code.program, site));
    }

    fn shape_of(&mut self, leaf: Leaf) -> String {
        notation(&describe_with(self.cx, self.run, &Value::One(leaf), &mut self.printer).shapes)
    }

    fn source_operand(&self, leaf: Leaf) -> ResultSource {
        match self.cx.origin_of(leaf) {
            Some(Origin::Constant(Constant::Special(name))) => ResultSource::Global(Some(name)),
            Some(Origin::Constant(_)) => ResultSource::Global(None),
            Some(Origin::Foreign(path, _)) => match self.cx.op(path) {
                Some(sextant_shape::Op::Param(index)) => ResultSource::Param(index),
                _ => ResultSource::Other,
            },
            _ => ResultSource::Other,
        }
    }

    /// The calls from the routine down to where an object was made or fetched, that place last.
    fn call_chain(&self, leaf: Leaf) -> Vec<Site> {
        let identity = leaf.object().map(|id| self.cx.identity(id));
        let site = match (leaf, identity) {
            (Leaf::Unknown(why), _) => self.cx.reason(why).site,
            (_, Some(it)) if !matches!(it.origin, Origin::Constant(_)) && it.site.inst.is_some() => it.site,
            _ => return Vec::new(),
        };
        self.cx.calls.stack(site).collect_vec().into_iter().rev().collect()
    }

    fn origin(&mut self, leaf: Leaf, mut depth: usize, nesting: usize) {
        let (code, chain) = (self.cx.code.clone(), self.call_chain(leaf));
        let why = if let Leaf::Unknown(why) = leaf {
            Some(why)
        } else {
            leaf.object().and_then(|id| self.cx.identity(id).why)
        };
        for (index, &site) in chain.iter().enumerate() {
            let callee = site.inst.zip(code.body(site.function)).and_then(|(inst, body)| body[inst].op.callee());
            let callee = callee.map(|callee| spoken_name(code.program[callee].source_name()));
            let made = leaf.object().is_some_and(|id| matches!(self.cx.origin(id), Origin::Made | Origin::Cons));
            let text = match (chain.get(index + 1), why) {
                (Some(inner), _) => format!("from the call of {}", code.program[inner.function].source_name()),
                (None, Some(why)) => format!("unknown, as {}", self.cx.reason(why).sentence()),
                (None, None) if made => format!("allocated by {}", callee.unwrap_or("a call through a pointer")),
                (None, None) => "taken from an argument".into(),
            };
            self.push_at(depth, text, site);
            depth += 1;
            // An element's guards are mostly those of the list that holds it.
            if nesting == 0 {
                self.guards(site, depth);
            }
        }
        if let Some(id) = leaf.object().filter(|&id| !matches!(self.cx.origin(id), Origin::Constant(_))) {
            let made = self.cx.identity(id).site;
            for (at, edit) in
                self.run.trace.variables.edits_of(made).filter(|edit| edit.0 != Site { ordinal: 0, ..made })
            {
                let text = match edit {
                    Edit::CopiedAttributes => "copies attributes to it".into(),
                    Edit::Length => "resizes it".into(),
                    Edit::Type => "changes its type".into(),
                    Edit::Attribute(name) => format!("sets its {name}"),
                    Edit::Slot(name) => format!("sets its slot {name}"),
                };
                self.push_at(depth, format!("then this {text}"), at);
            }
            if nesting < MAX_NESTING {
                self.parts(id, depth, nesting);
            }
        }
    }

    /// The branches that decide whether a place is reached, where the other way returns too.
    fn guards(&mut self, site: Site, depth: usize) {
        let code = self.cx.code.clone();
        let Some((inst, body)) = site.inst.zip(code.body(site.function)) else { return };
        let flow: &ControlFlow = &code.plan(site.function, body, false).flow;
        let (mut block, mut shown) = (body.block_of(inst), 0);
        while let (Some((&from, others)), true) = (flow.predecessors[block.index()].split_first(), shown < MAX_GUARDS) {
            if others.iter().any(|&other| other != from) || from == block {
                break;
            }
            let terminator = &body[from].terminator;
            let ends_loop = flow.loops.iter().any(|cycle| cycle.header == from && !cycle.contains(block));
            if !ends_loop && terminator.successors().iter().any(|&next| next != block && flow.is_live(next)) {
                let (text, cases) = match terminator {
                    Terminator::Switch { cases, default, .. } if *default != block => (
                        "in a case of this switch",
                        cases.iter().filter(|case| case.1 == block).map(|case| case.0).collect(),
                    ),
                    Terminator::Switch { .. } => ("in the default case of this switch", Vec::new()),
                    _ => ("on one side of this test", Vec::new()),
                };
                self.add(Step { depth, text: text.into(), function: site.function, place: body[from].place, cases });
                shown += 1;
            }
            block = from;
        }
    }

    fn parts(&mut self, id: ObjectId, depth: usize, nesting: usize) {
        let (object, made) = (self.cx.object(id), self.cx.identity(id).site);
        let cells = object.cells.known.iter().filter(|cell| cell.ty == Ty::Ptr && cell.offset >= layout::DATA);
        let elements =
            cells.map(|cell| (format!("element {}", (cell.offset - layout::DATA) / layout::POINTER + 1), &cell.value));
        let attributes = object.attributes.iter().map(|(name, value)| (format!("attribute {name}"), value));
        for (label, value) in elements.chain([("an element".to_owned(), &object.cells.written)]).chain(attributes) {
            for (guard, leaf) in self.cx.cases(value) {
                let Some(part) = leaf.object() else { continue };
                let identity = self.cx.identity(part);
                let made_together = Site { ordinal: made.ordinal, ..identity.site } == made;
                let is_string = matches!(identity.origin, Origin::Foreign(_, Role::String));
                if made_together || is_string || matches!(identity.origin, Origin::Constant(_)) {
                    continue;
                }
                let outer = self.cx.narrow(guard);
                let text = format!("{label} is {}", self.shape_of(leaf));
                self.push_at(depth, text, self.call_chain(leaf).first().copied().unwrap_or(made));
                self.origin(leaf, depth + 1, nesting + 1);
                self.cx.restore(outer);
            }
        }
    }
}
