//! Splits an object whose type, extents, names or class vary into alternatives, and joins those that one can state.

use crate::domain::{Constant, Leaf, ObjectId, Origin, Role, Value, Why};
use crate::machine::Machine;
use crate::objects::names;
use sextant_shape::{Cause, Cond, Name, Op, Printer, Range, Term, Type};

/// Past this many alternatives for one object, a facet that varies is left unstated.
const MAX_OUTLINES: usize = 24;
/// A type's number that can take more values than this is unknown.
const MAX_TYPES: usize = 12;
pub(super) const MAX_ELEMENTS: i64 = 512;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Known(Type),
    /// That of the object at this path.
    Of(Term),
    Unknown(Why),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Size {
    Term(Term),
    Unknown(Why),
}

pub(super) type Strings = Vec<Option<Name>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outline {
    pub kind: Kind,
    /// `None` for a type that has no length worth stating.
    pub length: Option<Size>,
    pub dim: Option<Vec<Size>>,
    pub names: Option<Strings>,
    pub class: Option<Strings>,
}

pub(super) type Split<T> = Vec<(Cond, T)>;

fn add<T: PartialEq>(machine: &mut Machine, split: &mut Split<T>, cond: Cond, item: T) {
    match split.iter_mut().find(|entry| entry.1 == item) {
        Some(entry) => entry.0 = machine.or(entry.0, cond),
        None => split.push((cond, item)),
    }
}

impl Machine {
    /// Refines each case by a facet. If that would make too many, the facet is given up with `give_up`.
    fn refine<T: Clone + PartialEq, F>(
        &mut self,
        split: Split<T>,
        mut facet: impl FnMut(&mut Machine, &T) -> Split<F>,
        set: impl Fn(&mut T, F),
        mut give_up: impl FnMut(&mut Machine) -> F,
    ) -> Split<T> {
        let (mut refined, mut room) = (Split::new(), MAX_OUTLINES.saturating_sub(split.len()));
        for (cond, item) in split {
            let mut options = self.under(cond, |machine| facet(machine, &item));
            if options.is_empty() || options.len() > room + 1 {
                options = vec![(Cond::TRUE, give_up(self))];
            }
            room -= options.len() - 1;
            for (guard, option) in options {
                let (mut item, cond) = (item.clone(), self.and(cond, guard));
                set(&mut item, option);
                add(self, &mut refined, cond, item);
            }
        }
        refined
    }

    /// Gathers what each of some cases splits into.
    fn split_each<S, T: PartialEq>(
        &mut self,
        cases: impl IntoIterator<Item = (Cond, S)>,
        mut split: impl FnMut(&mut Machine, S) -> Split<T>,
    ) -> Split<T> {
        let mut all = Split::new();
        for (guard, case) in cases {
            for (inner, item) in self.under(guard, |machine| split(machine, case)) {
                let cond = self.and(guard, inner);
                add(self, &mut all, cond, item);
            }
        }
        all
    }

    pub(super) fn kinds(&mut self, kind: &Value) -> Split<Kind> {
        let cases = self.cases(kind);
        self.split_each(cases, |machine, leaf| {
            let code = match leaf {
                Leaf::Number(code) => code,
                Leaf::Unknown(why) => return vec![(Cond::TRUE, Kind::Unknown(why))],
                _ => return vec![(Cond::TRUE, Kind::Unknown(machine.too_varied()))],
            };
            let source =
                (machine.algebra.terms.op(code) == Some(Op::TypeOf)).then(|| machine.algebra.terms.child(code, 0));
            let source = source.filter(|&source| Printer::is_stated(&machine.algebra, source));
            let here = machine.here();
            let codes = machine
                .algebra
                .values_under(code, here, if source.is_some() { 1 } else { MAX_TYPES })
                .unwrap_or_default();
            let types = codes
                .into_iter()
                .filter_map(|value| Some((machine.algebra.types.decode(value)?, machine.algebra.is(code, value))));
            match (types.map(|(ty, cond)| (cond, Kind::Known(ty))).collect::<Split<Kind>>(), source) {
                (types, _) if !types.is_empty() => types,
                (_, Some(source)) => vec![(Cond::TRUE, Kind::Of(source))],
                _ => vec![(Cond::TRUE, Kind::Unknown(machine.why_unstated(code)))],
            }
        })
    }

    fn too_varied(&mut self) -> Why {
        self.why(Cause::Limit, "it has too many possible values")
    }

    fn sizes(&mut self, number: &Value) -> Split<Size> {
        let cases = self.cases(number);
        self.split_each(cases, |machine, leaf| {
            let size = match leaf {
                Leaf::Number(term) => Size::Term(machine.canonical(term)),
                Leaf::Unknown(why) => Size::Unknown(why),
                _ => Size::Unknown(machine.too_varied()),
            };
            vec![(Cond::TRUE, size)]
        })
    }

    /// Puts older atoms in place of those that the path shows to equal them, so that equal lengths print alike.
    pub(super) fn canonical(&mut self, mut term: Term) -> Term {
        if self.algebra.terms.constant(term).is_some() {
            return term;
        }
        let here = self.here();
        // R has no expression for a type's number.
        let mut codes = Vec::new();
        self.algebra.terms.for_each_atom(term, &mut |atom| {
            codes.extend(self.algebra.terms.op(atom).is_some_and(Op::is_type_code).then_some(atom))
        });
        for code in codes {
            let range = self.algebra.range_under(code, here);
            let why = self.why(Cause::Data, "it is computed from a type's number");
            let number = match range.single() {
                Some(value) => self.algebra.terms.int(value),
                None => self.symbol(range, why),
            };
            term = self.algebra.terms.substitute(term, &|atom| (atom == code).then_some(number));
        }
        for tested in self.algebra.conds.terms(here).into_iter().rev() {
            let terms = &self.algebra.terms;
            let monomials = terms.monomials(tested);
            let is_simpler = terms.newest_symbol(tested) > 0
                || (monomials.len() == 2 && monomials.iter().all(|entry| entry.0.len() == 1));
            let is_related =
                monomials.iter().any(|entry| entry.0.len() == 1 && terms.mentions(term, |atom| atom == entry.0[0]));
            if let Some((atom, equal)) = (is_simpler && is_related).then(|| self.solved(tested, here)).flatten()
                && self.algebra.terms.newest_symbol(equal) <= self.algebra.terms.newest_symbol(atom)
            {
                term = self.algebra.terms.substitute(term, &|other| (other == atom).then_some(equal));
            }
        }
        self.algebra.terms.simplified(term)
    }

    /// If a tested term has one value where `given` holds: its last lone atom, and what that then equals.
    pub(super) fn solved(&mut self, tested: Term, given: Cond) -> Option<(Term, Term)> {
        let lone =
            self.algebra.terms.monomials(tested).into_iter().filter(|entry| entry.0.len() == 1 && entry.1.abs() == 1);
        let (atoms, sign) = lone.max_by_key(|entry| Printer::precedence(&self.algebra, entry.0[0]))?;
        let value = self.algebra.range_under(tested, given).single()?;
        // tested = value, so atom = atom - sign * (tested - value).
        let terms = &mut self.algebra.terms;
        let gap = terms.shift(tested, -value);
        let correction = terms.scale(gap, -sign);
        let equal = terms.add(atoms[0], correction);
        (!terms.mentions(equal, |other| other == atoms[0])).then_some((atoms[0], equal))
    }

    /// The lengths that an object may have, with those that depend on the data as one.
    fn lengths(&mut self, id: ObjectId) -> Split<Size> {
        let has_unknown = self.object(id).length.leaves().any(|leaf| matches!(leaf, Leaf::Unknown(_)));
        let length = if has_unknown { self.stored_length(id) } else { self.object_length(id) };
        let mut sizes = self.sizes(&length);
        self.absorb_equal_sizes(&mut sizes);
        sizes
    }

    /// Where a size is known to equal another alternative's, the more general one serves for both.
    fn absorb_equal_sizes(&mut self, sizes: &mut Split<Size>) {
        let is_constant = |machine: &Machine, size: Size| matches!(size, Size::Term(term) if machine.algebra.terms.constant(term).is_some());
        sizes.sort_by_key(|entry| !is_constant(self, entry.1));
        let mut index = 0;
        while let Some(&(cond, size)) = sizes.get(index) {
            let equal = (0..sizes.len()).find(|&other| match (size, sizes[other].1) {
                (Size::Term(a), Size::Term(b)) if other != index => {
                    let (gap, equal) = (self.algebra.terms.sub(a, b), self.algebra.surely_equal(a, b));
                    self.under(cond, |machine| machine.certain(equal) || machine.proves(gap, Range::point(0)))
                }
                _ => false,
            });
            match equal {
                Some(other) => {
                    sizes[other].0 = self.or(sizes[other].0, cond);
                    sizes.remove(index);
                }
                None => index += 1,
            }
        }
    }

    fn dims(&mut self, id: ObjectId) -> Split<Option<Vec<Size>>> {
        let dim = self.object_attribute(id, *names::DIM, false);
        let vectors = self.objects(&dim);
        self.split_each(vectors, |machine, dim| {
            let (is_integer, dim) = (machine.object_has_type(dim, &[Type::Integer]), machine.reference(dim));
            let Some(extents) = machine.certain(is_integer).then(|| machine.extents(&dim)).flatten() else {
                return vec![(Cond::TRUE, None)];
            };
            let split = extents.iter().fold(vec![(Cond::TRUE, Vec::new())], |split, extent| {
                machine.refine(
                    split,
                    |machine, _| machine.sizes(extent),
                    Vec::push,
                    |machine| Size::Unknown(machine.too_varied()),
                )
            });
            split.into_iter().map(|(cond, extents)| (cond, Some(extents))).collect()
        })
    }

    /// The strings of a character vector, if their number and at least one of them are known.
    pub(super) fn strings(&mut self, vector: &Value) -> Split<Option<Strings>> {
        let vectors = self.objects(vector);
        self.split_each(vectors, |machine, id| {
            let (is_text, vector) = (machine.object_has_type(id, &[Type::Character]), machine.reference(id));
            if machine.identity(id).origin != Origin::Made || !machine.certain(is_text) {
                return vec![(Cond::TRUE, None)];
            }
            let length = machine.length(&vector);
            let lengths = machine.cases(&length);
            machine.split_each(lengths, |machine, length| {
                let count = machine.constant_of(length).filter(|&count| count <= MAX_ELEMENTS).unwrap_or(0);
                let split = (0..count).fold(vec![(Cond::TRUE, Strings::new())], |split, index| {
                    machine.refine(split, |machine, _| machine.string_at(&vector, index), Vec::push, |_| None)
                });
                split
                    .into_iter()
                    .map(|(cond, strings)| (cond, strings.iter().any(Option::is_some).then_some(strings)))
                    .collect()
            })
        })
    }

    fn string_at(&mut self, vector: &Value, index: i64) -> Split<Option<Name>> {
        let string = self.element_at(vector, index, Role::String);
        let text = |id| {
            if let Origin::Constant(Constant::String(text)) = self.identity(id).origin { Some(text) } else { None }
        };
        let texts: Option<Split<Option<Name>>> =
            string.cases().into_iter().map(|(guard, leaf)| Some((guard, Some(text(leaf.object()?)?)))).collect();
        // Strings that the data chooses among would multiply the alternatives for little.
        let is_decided = |texts: &Split<_>| {
            texts.len() == 1 || texts.iter().all(|entry| self.algebra.conds.newest_symbol(entry.0) == 0) || index == 0
        };
        texts.filter(is_decided).unwrap_or(vec![(Cond::TRUE, None)])
    }

    pub(super) fn outlines(&mut self, id: ObjectId) -> Split<Outline> {
        let kind = self.object_kind(id);
        let blank = |(cond, kind)| (cond, Outline { kind, length: None, dim: None, names: None, class: None });
        let mut split: Split<Outline> = self.kinds(&kind).into_iter().map(blank).collect();
        split = self.refine(split, |machine, _| machine.dims(id), |outline, dim| outline.dim = dim, |_| None);
        let length = |machine: &mut Machine, outline: &Outline| match outline.kind {
            Kind::Known(ty) if !ty.is_sized() => vec![(Cond::TRUE, None)],
            _ => machine.lengths(id).into_iter().map(|(cond, size)| (cond, Some(size))).collect(),
        };
        split = self.refine(
            split,
            length,
            |outline, size| outline.length = size,
            |machine| Some(Size::Unknown(machine.too_varied())),
        );
        let strings = |name: Name| {
            move |machine: &mut Machine, _: &Outline| {
                let value = machine.object_attribute(id, name, false);
                machine.strings(&value)
            }
        };
        split = self.refine(split, strings(*names::CLASS), |outline, class| outline.class = class, |_| None);
        split = self.refine(split, strings(*names::NAMES), |outline, names| outline.names = names, |_| None);
        self.follow_types(split)
    }

    /// Alternatives that differ only by a switch on an argument's type become one that has that argument's type.
    fn follow_types(&mut self, mut split: Split<Outline>) -> Split<Outline> {
        let mut index = 0;
        while index < split.len() {
            let alike = |other: &Outline| Outline { kind: split[index].1.kind, ..other.clone() } == split[index].1;
            let group: Vec<usize> = (index..split.len()).filter(|&other| alike(&split[other].1)).collect();
            let here = self.under(split[index].0, Machine::here);
            let mut candidates = if group.len() > 1 { self.algebra.conds.terms(here) } else { Vec::new() };
            candidates.extend(group.iter().filter_map(|&member| match split[member].1.kind {
                Kind::Of(source) if group.len() > 1 => Some(self.algebra.terms.apply(Op::TypeOf, &[source])),
                _ => None,
            }));
            candidates.retain(|&code| {
                self.algebra.terms.op(code) == Some(Op::TypeOf) && Printer::is_stated(&self.algebra, code)
            });
            for code in candidates {
                let source = self.algebra.terms.child(code, 0);
                let mut follows = |&member: &usize| match split[member].1.kind {
                    Kind::Known(ty) => {
                        let same = self.algebra.is_type(code, &[ty]);
                        self.under(split[member].0, |machine| machine.certain(same))
                    }
                    kind => kind == Kind::Of(source),
                };
                let followers: Vec<usize> = group.iter().copied().filter(&mut follows).collect();
                if followers.len() > 1 && followers[0] == index {
                    for &member in followers[1..].iter().rev() {
                        let (cond, _) = split.remove(member);
                        split[index].0 = self.or(split[index].0, cond);
                    }
                    split[index].1.kind = Kind::Of(source);
                    break;
                }
            }
            index += 1;
        }
        split
    }
}
