//! Writes the shapes of a value.

mod parts;
mod sizes;

use super::{Run, file_and_line};
use crate::report::outline::{self, Kind, Outline, Size, Split, Strings};
use crate::report::pointers;
use sextant_context::{Context, join};
use sextant_memory::memory;
use sextant_memory::r_code::{self, ReferenceChanges};
use sextant_shape::{Cause, Cond, Op, Printer, RCode, Range, Shape, Term, Type, Unknown};
use sextant_state::{Constant, Leaf, ObjectId, Origin, Role, Value, Why};

/// Shapes nest no deeper than this.
const MAX_DEPTH: usize = 6;
/// Past this many shapes for one routine, elements and attributes are left out.
const MAX_SHAPES: usize = 1500;

struct Describer<'a> {
    cx: &'a mut Context,
    printer: &'a mut Printer,
    run: Run<'a>,
    /// The atoms of the sizes printed so far.
    atoms: Vec<Term>,
    /// Symbols made after this mark stand for nothing in the routine's own run.
    mark: u32,
    /// The symbols given to sets of lengths that depend on the data, so that equal sets get the same one.
    merged: Vec<(Split<Term>, Term)>,
    shapes: usize,
    /// The objects that hold the one being described, which may hold them in turn.
    enclosing: Vec<ObjectId>,
    references: ReferenceChanges,
}

/// Where a value sits.
#[derive(Clone, Copy)]
struct Nesting {
    depth: usize,
    /// It stands for any number of values, so it can't name a number of its own.
    repeated: bool,
}

impl Nesting {
    fn inside(self, repeated: bool) -> Nesting {
        Nesting { depth: self.depth + 1, repeated: self.repeated || repeated }
    }
}

#[derive(Default)]
pub(crate) struct DescribedValue {
    pub shapes: Vec<Shape>,
    /// The atoms of the sizes in them, as they are printed.
    pub atoms: Vec<RCode>,
}

pub(crate) fn describe(cx: &mut Context, run: Run, result: &Value) -> DescribedValue {
    describe_with(cx, run, result, &mut Printer::new(run.params))
}

/// The numbers that the printer has named already keep their names.
pub(super) fn describe_with(cx: &mut Context, run: Run, result: &Value, printer: &mut Printer) -> DescribedValue {
    let (before, hidden) = (cx.state.clone(), cx.hidden.clone());
    let attempts = if cx.algebra.conds.take_overflow() { 0 } else { 2 };
    // Without the path's condition, less can be said, but at less cost.
    for path in [before.path, Cond::TRUE].into_iter().take(attempts) {
        cx.state.path = path;
        let mut trial = printer.clone();
        let description = attempt(cx, run, result, &mut trial);
        (cx.state, cx.hidden) = (before.clone(), hidden.clone());
        if !cx.algebra.conds.take_overflow() {
            *printer = trial;
            return description;
        }
    }
    let why = cx.why(Cause::Limit, "its conditions are too involved to follow");
    DescribedValue { shapes: vec![Shape { unknown: Some(explained(cx, why)), ..Shape::default() }], atoms: Vec::new() }
}

fn attempt(cx: &mut Context, run: Run, result: &Value, printer: &mut Printer) -> DescribedValue {
    if cx.state.path == Cond::FALSE {
        return DescribedValue::default();
    }
    let references = r_code::take_reference_changes(cx);
    // R turns a null pointer into NULL, with a warning.
    let result = cx.map(result, |cx, leaf| if leaf == Leaf::Number(cx.zero) { cx.nil() } else { Value::One(leaf) });
    let mark = cx.algebra.terms.symbol_count();
    let mut describer = Describer {
        cx,
        printer,
        run,
        atoms: Vec::new(),
        mark,
        merged: Vec::new(),
        shapes: 0,
        enclosing: Vec::new(),
        references,
    };
    let shapes = describer.alternatives(&result, Nesting { depth: 0, repeated: false });
    let atoms = std::mem::take(&mut describer.atoms).into_iter().map(|atom| describer.code(atom)).collect();
    DescribedValue { shapes, atoms }
}

fn texts(strings: &Option<Strings>) -> Option<Vec<Option<String>>> {
    strings.as_ref().map(|strings| strings.iter().map(|text| text.map(|text| text.as_str().to_owned())).collect())
}

impl Describer<'_> {
    fn under<T>(&mut self, cond: Cond, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cx.narrow(cond);
        let result = work(self);
        self.cx.restore(outer);
        result
    }

    fn code(&mut self, term: Term) -> RCode {
        if self.cx.trace.follows_accesses() {
            let (terms, atoms) = (&self.cx.algebra.terms, &mut self.atoms);
            let is_number = |atom: Term| {
                matches!(terms.op(atom), Some(Op::Length | Op::Rows | Op::Columns | Op::IntegerAt | Op::DoubleAt))
                    || (terms.op(atom).is_some_and(|op| matches!(op, Op::Symbol(..)))
                        && terms.monomials(term).iter().any(|entry| entry.0.contains(&atom)))
            };
            terms.for_each_atom(term, &mut |atom| {
                atoms.extend((is_number(atom) && !atoms.contains(&atom)).then_some(atom))
            });
        }
        let here = self.cx.here();
        self.printer.term(&mut self.cx.algebra, term, here)
    }

    fn when(&mut self, cond: Cond) -> Option<RCode> {
        let here = self.cx.here();
        let [cond, here] = [self.cx.and(cond, here), here].map(|cond| memory::without_atomic_lookups(self.cx, cond));
        self.printer.necessary(&mut self.cx.algebra, cond, here)
    }

    fn unknown_shape(&self, why: Why) -> Shape {
        Shape { unknown: Some(explained(self.cx, why)), ..Shape::default() }
    }

    fn alternatives(&mut self, value: &Value, position: Nesting) -> Vec<Shape> {
        let (mut found, mut objects): (Split<Shape>, Split<ObjectId>) = (Vec::new(), Vec::new());
        for (guard, leaf) in self.cx.cases(value) {
            match leaf {
                Leaf::Pointer(id, offset) if offset == self.cx.zero && self.cx.object(id).kind != Value::Nothing => {
                    objects.push((guard, id))
                }
                Leaf::Unknown(why) => found.push((guard, self.unknown_shape(why))),
                Leaf::Number(term) if term != self.cx.zero => {
                    let why = self.cx.why_unstated(term);
                    found.push((guard, self.unknown_shape(why)));
                }
                _ => {
                    let why = self.cx.why(Cause::Data, "it isn't an R object");
                    found.push((guard, self.unknown_shape(why)));
                }
            }
        }
        self.fold_null(&mut objects);
        self.split_changed_references(&mut objects, &mut found);
        let (mut unchanged, mut others) = (Vec::new(), Vec::new());
        for (guard, id) in objects {
            let object = self.cx.object(id);
            let is_string = matches!(self.cx.origin(id), Origin::Foreign(_, Role::String | Role::Translation));
            let source = self.cx.under(guard, |cx| memory::unchanged_source(cx, &object));
            match source.filter(|&source| !is_string && Printer::is_stated(&self.cx.algebra, source)) {
                Some(source) => unchanged.push((guard, id, source)),
                None => others.push((guard, id)),
            }
        }
        for (guard, id, source) in unchanged {
            if others.iter().any(|&other| self.has_same_outline((guard, id), other)) {
                others.push((guard, id));
            } else {
                let past_end = self.cx.under(guard, |cx| is_past_last_cell(cx, source));
                let (absent, present) = (self.cx.and(guard, past_end), self.cx.without(guard, past_end));
                found.push((present, self.under(present, |describer| describer.unchanged(id, source))));
                found.extend(self.cx.possible(absent).then(|| (absent, Shape::of_type(Type::Null))));
            }
        }
        found.extend(self.objects(&others, position));
        if found.is_empty() {
            let reason = if others.is_empty() { "it is read before it is assigned" } else { "its size is negative" };
            let why = self.cx.why(Cause::Data, reason);
            found.push((Cond::TRUE, self.unknown_shape(why)));
        }
        self.finish(found)
    }

    fn is_refuted(&mut self, cond: Cond) -> bool {
        let here = self.cx.here();
        let occurs = self.cx.and(cond, here);
        self.cx.algebra.refutes(occurs)
    }

    /// Gives each distinct shape its condition.
    fn finish(&mut self, found: Split<Shape>) -> Vec<Shape> {
        let mut distinct: Split<Shape> = Vec::new();
        let is_blank = |shape: &Shape| *shape == Shape { unknown: shape.unknown.clone(), ..Shape::default() };
        for (cond, shape) in found {
            match distinct.iter_mut().find(|known| known.1 == shape || (is_blank(&known.1) && is_blank(&shape))) {
                Some(known) => {
                    known.0 = self.cx.or(known.0, cond);
                    if shape.unknown.as_ref().is_some_and(|unknown| unknown.cause.is_gap()) {
                        known.1 = shape;
                    }
                }
                None => distinct.push((cond, shape)),
            }
        }
        // The run follows branches that only a chain of bounds rules out, as asking at each would cost too much.
        for index in (0..distinct.len()).rev() {
            if distinct.len() > 1 && self.is_refuted(distinct[index].0) {
                distinct.remove(index);
            }
        }
        let alone = distinct.len() == 1;
        let with_condition = |(cond, shape)| Shape { when: if alone { None } else { self.when(cond) }, ..shape };
        let mut shapes: Vec<Shape> = distinct.into_iter().map(with_condition).collect();
        // The order mustn't depend on how the compiler arranged the branches.
        shapes.sort_by_cached_key(|shape| {
            let rank = shape.ty.map_or(usize::MAX, |ty| ty as usize);
            (
                shape.when.as_ref().map_or(usize::MAX, RCode::width),
                rank,
                sextant_shape::notation(std::slice::from_ref(shape)),
            )
        });
        self.shapes += shapes.len();
        shapes
    }

    /// Of an environment or an external pointer that may have changed, only the type is left to say.
    fn split_changed_references(&mut self, objects: &mut Split<ObjectId>, found: &mut Split<Shape>) {
        let references = self.references;
        objects.retain_mut(|(guard, id)| {
            let changed = self.cx.under(*guard, |cx| r_code::changed_references(cx, *id, references));
            for &(has_type, ty) in &changed {
                let shape = Shape::of_type(ty);
                found.push((self.cx.and(*guard, has_type), shape));
                *guard = self.cx.without(*guard, has_type);
            }
            changed.is_empty() || self.cx.possible(*guard)
        });
    }

    /// Turns "`NULL` if `x` is `NULL`, else `x`" into `x`.
    fn fold_null(&mut self, objects: &mut Split<ObjectId>) {
        let nil = self.cx.constant(Constant::Nil);
        let Some(index) = objects.iter().position(|entry| entry.1 == nil) else { return };
        let absent = objects[index].0;
        let is_null_too = |entry: &(Cond, ObjectId)| {
            matches!(self.cx.origin(entry.1), Origin::Foreign(..))
                && self.cx.under(absent, |cx| {
                    let is_null = cx.object_has_type(entry.1, &[Type::Null]);
                    cx.certain(is_null)
                })
        };
        if let Some(other) = objects.iter().position(is_null_too) {
            objects[other].0 = self.cx.or(objects[other].0, absent);
            objects.remove(index);
        }
    }

    /// Whether an unchanged argument is just one case of another object, as it is of its own coercion.
    fn has_same_outline(&mut self, this: (Cond, ObjectId), other: (Cond, ObjectId)) -> bool {
        let [this, other] = [this, other].map(|(guard, id)| {
            self.cx.under(guard, |cx| {
                let object = cx.object(id);
                (
                    outline::kinds(cx, &object.kind).into_iter().map(|entry| entry.1).collect::<Vec<Kind>>(),
                    cx.cases(&object.length),
                )
            })
        });
        this == other && matches!(this.0[..], [Kind::Known(ty)] if Type::ATOMIC.contains(&ty))
    }

    fn unchanged(&mut self, id: ObjectId, source: Term) -> Shape {
        let kind = self.cx.object_kind(id);
        let mut shape = Shape { is: Some(self.code(source)), ..Shape::default() };
        match outline::kinds(self.cx, &kind)[..] {
            [(_, Kind::Known(Type::Null))] => return Shape::of_type(Type::Null),
            [(_, Kind::Known(ty))] => {
                let length = self.cx.apply(Op::Length, &[source]);
                (shape.ty, shape.length) = (Some(ty), ty.is_sized().then(|| self.code(length)));
            }
            _ => {}
        }
        shape
    }

    /// Describes several objects as one whose fields vary, so that what they share is said once.
    fn objects(&mut self, objects: &[(Cond, ObjectId)], position: Nesting) -> Split<Shape> {
        let mut groups: Vec<(Cond, ObjectId, bool)> = Vec::new();
        for &(guard, id) in objects {
            let object = self.cx.object(id);
            let is_vector = self.cx.under(guard, |cx| {
                let is_vector = cx.is_among(&object.kind, Type::VECTORS);
                cx.certain(is_vector)
            });
            let many = self.cx.identity(id).many;
            let joinable = is_vector && !object.instance;
            match groups.iter_mut().find(|group| joinable && group.2) {
                Some(group) => {
                    group.1 = stand_in(self.cx, guard, id, group.1, many);
                    group.0 = self.cx.or(group.0, guard);
                }
                None => groups.push((guard, id, joinable)),
            }
        }
        let mut found = Vec::new();
        for (guard, id, _) in groups {
            let shapes = self.under(guard, |describer| describer.object(id, position));
            found.extend(shapes.into_iter().map(|(cond, shape)| (self.cx.and(guard, cond), shape)));
        }
        found
    }

    fn object(&mut self, id: ObjectId, position: Nesting) -> Split<Shape> {
        let mut outlines = outline::outlines(self.cx, id);
        // R would have refused to make it.
        outlines.retain(|(cond, outline)| !outline.length.is_some_and(|length| self.is_negative(length, *cond)));
        let mut found = Vec::new();
        while !outlines.is_empty() {
            let (mut cond, mut outline) = outlines.remove(0);
            let mut lengths = vec![(cond, outline.length)];
            let has_elements = |outline: &Outline| {
                matches!(outline.kind, Kind::Known(ty) if !Type::ATOMIC.contains(&ty))
                    && matches!(outline.length, Some(Size::Term(length)) if self.cx.literal(length).is_some_and(|length| length > 0))
            };
            let is_alike = |other: &Outline| {
                outline.dim.is_none()
                    && !has_elements(&outline)
                    && !has_elements(other)
                    && Outline { length: outline.length, ..other.clone() } == outline
            };
            let mut alike: Vec<usize> = (0..outlines.len()).filter(|&index| is_alike(&outlines[index].1)).collect();
            let others: Split<Option<Size>> =
                alike.iter().map(|&index| (outlines[index].0, outlines[index].1.length)).collect();
            let mut belongs = self.belong_with(lengths[0], &others).into_iter();
            alike.retain(|_| belongs.next() == Some(true));
            lengths.extend(alike.iter().map(|&index| (outlines[index].0, outlines[index].1.length)));
            let mut text = None;
            if let Some((all, size, code)) = self.one_length(&lengths, position) {
                (cond, outline.length, text) = (all, size, code);
                alike.into_iter().rev().for_each(|index| _ = outlines.remove(index));
            }
            found.push((cond, self.under(cond, |describer| describer.shape(id, &outline, text, position))));
        }
        found
    }

    fn shape(&mut self, id: ObjectId, outline: &Outline, length: Option<RCode>, position: Nesting) -> Shape {
        let object = self.cx.object(id);
        let mut shape = Shape {
            length,
            names: texts(&outline.names),
            class: texts(&outline.class),
            s4: object.instance,
            ..Shape::default()
        };
        match outline.kind {
            Kind::Known(Type::Null) => return Shape::of_type(Type::Null),
            Kind::Known(ty) => shape.ty = Some(ty),
            Kind::Of(source) => shape.type_of = Some(self.code(source)),
            Kind::Unknown(why) => shape.unknown = Some(explained(self.cx, why)),
        }
        if outline.kind == Kind::Known(Type::ExternalPtr) {
            shape.pointer = pointers::pointer_origin(self.cx, self.run, self.cx.identity(id).site, Some(id));
        }
        if let Some(dim) = &outline.dim {
            shape.dim = Some(dim.iter().map(|&extent| self.size(extent, &mut shape, position)).collect());
        }
        let is_worth_stating = |size: &Size| {
            !matches!(outline.kind, Kind::Unknown(_))
                || matches!(size, Size::Term(term) if Printer::is_stated(&self.cx.algebra, *term))
        };
        if let Some(size) = outline.length.filter(is_worth_stating) {
            shape.length = self.size(size, &mut shape, position);
        }
        if position.depth < MAX_DEPTH && self.shapes < MAX_SHAPES && !self.enclosing.contains(&id) {
            self.enclosing.push(id);
            self.attributes(id, &object, &mut shape, position);
            self.contents(id, outline, &mut shape, position);
            self.enclosing.pop();
        }
        shape
    }
}

/// Where a path leads past a pairlist's last cell, which gives `NULL` in C but an error in R.
fn is_past_last_cell(cx: &mut Context, path: Term) -> Cond {
    let terms = &mut cx.algebra.terms;
    let index = (terms.op(path) == Some(Op::Element)).then(|| terms.constant(terms.child(path, 1))).flatten();
    let Some(index @ 1..) = index else { return Cond::FALSE };
    let chain = terms.child(path, 0);
    if !cx.lookups.is_walked(chain) {
        return Cond::FALSE;
    }
    let length = terms.apply(Op::Length, &[chain]);
    let (is_chain, is_short) =
        (cx.algebra.has_type(chain, Type::CHAINS), cx.algebra.within(length, Range::at_most(index)));
    let past_end = cx.and(is_chain, is_short);
    let feasible = cx.algebra.with_least_lengths(past_end, length);
    if cx.possible(feasible) { past_end } else { Cond::FALSE }
}

fn explained(cx: &Context, why: Why) -> Unknown {
    let (reason, program) = (cx.reason(why), &cx.code.program);
    let site = cx.user_site(reason.site);
    let (file, line) = file_and_line(program, site);
    Unknown {
        cause: reason.cause,
        reason: reason.sentence(),
        function: Some(program[site.function].source_name().into()),
        file,
        line,
    }
}

/// An object that is `first` where `cond` holds, and else `second`.
fn stand_in(cx: &mut Context, cond: Cond, first: ObjectId, second: ObjectId, many: bool) -> ObjectId {
    let (a, b) = (cx.object(first), cx.object(second));
    let opposite = cx.not(cond);
    let object = join::objects(cx, &a, &b, &mut |cx, a, b| match a == b {
        true => a.clone(),
        false => cx.select(vec![(cond, a.clone()), (opposite, b.clone())]),
    });
    let id = cx.allocate(Origin::Made, object);
    cx.identities[id].many = many || cx.identity(second).many;
    id
}
