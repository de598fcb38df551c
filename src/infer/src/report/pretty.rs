//! The state in which a routine returns, as text for those who work on the engine. Nothing reads it back.

use super::{Run, place_of};
use sextant_context::prelude::*;
use sextant_ir::reach;
use sextant_shape::Printer;

/// A larger condition would fill pages.
const MAX_TESTS: usize = 12;

/// Its path, its result, and each object that the run has changed or that one of those leads to.
pub(crate) fn state(cx: &mut Context, run: Run, before: &State) -> String {
    let starts = run.result.leaves().filter_map(Leaf::object).chain(cx.state.heap.differences(&before.heap));
    let children = |id| cx.object_in(&cx.state, id).map(|object| object.children()).unwrap_or_default();
    let objects = Vec::from_iter(reach(starts, children).filter(|&id| !matches!(cx.origin(id), Origin::Constant(_))));
    let (path, mut out) = (cx.state.path, Writer { cx, printer: Printer::new(run.params) });
    let mut text = format!("path: {}\nresult: {}\n", out.condition(path), out.value(run.result, false));
    text.extend(objects.into_iter().filter_map(|id| out.object(id)));
    text
}

struct Writer<'a> {
    cx: &'a mut Context,
    printer: Printer,
}

impl Writer<'_> {
    fn object(&mut self, id: ObjectId) -> Option<String> {
        let (object, identity) = (self.cx.object_in(&self.cx.state, id)?, self.cx.identity(id).clone());
        let program = &self.cx.code.program;
        let (maker, place) = (program[identity.site.function].source_name(), place_of(program, identity.site));
        let mut text = match identity.origin {
            Origin::Foreign(path, _) => format!("#{} given as {}", id.0, self.term(path)),
            Origin::Global(global) => format!("#{} global {}", id.0, program[global].name),
            origin => format!("#{} {origin:?} in {maker}:{}", id.0, place.map_or(0, |place| place.line)),
        };
        text += if identity.many { ", one of many\n" } else { "\n" };
        let mut fields = vec![("type".to_owned(), &object.kind), ("length".into(), &object.length)];
        fields.extend(object.attributes.iter().map(|(name, value)| (format!("attribute {}", name.as_str()), value)));
        fields.push(("other attributes".into(), &object.other_attributes));
        fields.extend(object.cells.known.iter().map(|cell| (format!("{} at {}", cell.ty, cell.offset), &cell.value)));
        fields.extend([("at first".into(), &object.cells.initial), ("stored anywhere".into(), &object.cells.written)]);
        let spoiled = object.cells.spoiled.map(|(_, why)| Value::unknown(why));
        fields.extend(spoiled.iter().map(|unknown| ("other numbers".into(), unknown)));
        for (name, value) in fields.into_iter().filter(|field| *field.1 != Value::Nothing) {
            text += &format!("  {name}: {}\n", self.value(value, name == "type"));
        }
        Some(text)
    }

    fn value(&mut self, value: &Value, is_type: bool) -> String {
        let case = |(guard, leaf)| match (guard, self.leaf(leaf, is_type)) {
            (Cond::TRUE, leaf) => leaf,
            (_, leaf) => format!("{leaf} if {}", self.condition(guard)),
        };
        Vec::from_iter(value.cases().into_iter().map(case)).join(" | ")
    }

    fn leaf(&mut self, leaf: Leaf, is_type: bool) -> String {
        match (leaf, self.cx.origin_of(leaf)) {
            (_, Some(Origin::Constant(constant))) => format!("{constant:?}"),
            (Leaf::Number(term), _) => {
                self.cx.literal(term).map(|number| self.number(number, is_type)).unwrap_or_else(|| self.term(term))
            }
            (Leaf::Pointer(id, offset), _) if offset == self.cx.zero => format!("#{}", id.0),
            (Leaf::Pointer(id, offset), _) => format!("#{} + {}", id.0, self.term(offset)),
            (Leaf::Inside(id), _) => format!("inside #{}", id.0),
            (Leaf::Function(function), _) => self.cx.code.program[function].source_name().into(),
            (Leaf::Header { object, shift, .. }, _) => format!("header of #{} >> {shift}", object.0),
            (Leaf::Unknown(why), _) => format!("unknown ({})", self.cx.reason(why).sentence()),
            (Leaf::Entry(source, _), _) => format!("as in {} on entry", self.term(source)),
            (Leaf::Initializer(_), _) => "as in the initializer".into(),
        }
    }

    /// Its decision diagram, test by test.
    fn condition(&mut self, cond: Cond) -> String {
        let is_large = self.cx.algebra.conds.is_larger_than(cond, MAX_TESTS);
        let Some((term, edges)) = self.cx.algebra.conds.first_test(cond).filter(|_| !is_large) else {
            return if is_large { "many tests".into() } else { (cond == Cond::TRUE).to_string() };
        };
        let (edges, is_type) = (edges.to_vec(), self.cx.algebra.terms.op(term) == Some(Op::TypeOf));
        let lows = [i64::MIN].into_iter().chain(edges.iter().map(|edge| edge.0.saturating_add(1)));
        let branches = lows.zip(&edges).filter(|(_, edge)| edge.1 != Cond::FALSE).map(|(low, &(high, next))| {
            let test = match (low, high) {
                _ if low == high => format!("{} == {}", self.term(term), self.number(low, is_type)),
                (i64::MIN, _) => format!("{} <= {high}", self.term(term)),
                (_, i64::MAX) => format!("{} >= {low}", self.term(term)),
                _ => format!("{low} <= {} <= {high}", self.term(term)),
            };
            if next == Cond::TRUE { test } else { format!("{test} && {}", self.condition(next)) }
        });
        match &Vec::from_iter(branches)[..] {
            [only] => only.clone(),
            all => format!("({})", all.join(" || ")),
        }
    }

    fn number(&self, number: i64, is_type: bool) -> String {
        self.cx.algebra.types.decode(number).filter(|_| is_type).map_or(number.to_string(), |ty| ty.name().into())
    }

    fn term(&mut self, term: Term) -> String {
        self.printer.term(&mut self.cx.algebra, term, Cond::TRUE).to_string()
    }
}
