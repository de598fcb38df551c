//! The values of base R's functions that make, convert and replace in vectors.

use crate::arguments::positions;
use crate::evaluate::Evaluator;
use crate::numbers::Number;
use crate::types::Types;
use crate::value::{Expected, Id, Meaning, RValue};
use sextant_frontend::rcode::ast::Argument;
use sextant_shape::{Range, Type};
use std::rc::Rc;

/// From the lowest to the highest, as `c()` and `[<-` promote them.
const PROMOTION: [Type; 5] = [Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Character];

pub fn promoted(a: Types, b: Types) -> Types {
    if !(a | b).within(Types::of(&PROMOTION) | Types::NULL) {
        return Types::ANY;
    }
    let rank = |ty: &Type| PROMOTION.iter().position(|known| known == ty);
    a.iter().flat_map(|a| b.iter().map(move |b| std::cmp::max_by_key(a, b, rank))).collect()
}

/// The meaning of a vector that repeats some data.
fn filled_with<'a>(data: &RValue) -> Meaning<'a> {
    if data.is_zero() { Meaning::Zeros } else { Meaning::Nothing }
}

/// The atomic type that `vector()` knows by this name.
pub fn atomic_mode(mode: &str) -> Option<Type> {
    Type::ATOMIC.iter().copied().find(|ty| ty.spellings().any(|spelling| spelling == mode))
}

impl<'a> Evaluator<'a, '_> {
    /// The length that a value asks for.
    fn length_from(&mut self, id: Option<Id>, default: i64) -> Number {
        let Some(value) = id.map(|id| self.heap.get(id)) else { return Number::constant(default) };
        let is_known =
            value.holds_whole_numbers() && self.heap.is_scalar(&value) && self.heap.range(value.first).low >= 0;
        if is_known { value.first } else { self.heap.blank().length }
    }

    /// `None` if the function, or this use of it, isn't modelled.
    pub fn made(&mut self, name: &str, arguments: &[Argument], ids: &[Id]) -> Option<RValue<'a>> {
        fn taken<const N: usize>(names: [&str; N], arguments: &[Argument], ids: &[Id]) -> Option<[Option<Id>; N]> {
            Some(positions(names, arguments)?.map(|at| Some(ids[at?])))
        }
        let values: Vec<_> = ids.iter().map(|&id| self.heap.get(id)).collect();
        let trusts_methods = values.iter().any(|value| value.may_dispatch());
        let blank = RValue { trusts_methods, ..self.heap.blank() };
        let only = if let [only] = &values[..] { Some(&**only) } else { None };
        let zeros = |this: &mut Self, ty, length: Option<Id>| {
            if let Some(size) = length.map(|id| this.heap.get(id)).filter(|size| size.holds_whole_numbers()) {
                // Anything else is an error.
                this.heap.learn(Number::constant(0), size.first);
                this.heap.learn_equal(size.length, Number::constant(1));
            }
            let source = length.and_then(|id| this.heap.get(id).source);
            let length = this.length_from(length, 0);
            // Only a literal length depends on nothing that a method could have told.
            let trusts_methods = trusts_methods && length.literal().is_some();
            RValue { meaning: Meaning::Zeros, trusts_methods, source, ..this.heap.vector(ty, length) }
        };
        if let Some(ty) = atomic_mode(name).filter(|_| {
            ids.len() <= 1 && arguments.iter().all(|it| it.name.as_deref().is_none_or(|name| name.starts_with('l')))
        }) {
            return Some(zeros(self, ty, ids.first().copied()));
        }
        if let Some(ty) = name.strip_prefix("as.").and_then(atomic_mode) {
            return Some(self.converted(only?, ty));
        }
        Some(match name {
            "vector" => {
                let [mode, length] = taken(["mode", "length"], arguments, ids)?;
                let mode = self.string_in(mode?)?;
                zeros(self, atomic_mode(mode).or((mode == "list").then_some(Type::List))?, length)
            }
            "as.vector" => match taken(["x", "mode"], arguments, ids)?.map(|id| id.map(|id| (id, self.heap.get(id)))) {
                [Some((_, value)), Some((mode, _))]
                    if value.types.within(Types::ATOMIC) || self.string_in(mode) != Some("character") =>
                {
                    self.converted(&value, atomic_mode(self.string_in(mode)?)?)
                }
                [Some((_, value)), None] if value.types.within(Types::ATOMIC) => {
                    Self::stripped(&value, blank).flat(value.length)
                }
                _ => return None,
            },
            "as.list" => RValue { types: Type::List.into(), trusts_methods: true, ..blank },
            "list" => {
                ids.iter().for_each(|&id| self.heap.expose(id, Types::NONE));
                self.heap.vector(Type::List, Number::constant(ids.len() as i64))
            }
            "new.env" => RValue { types: Type::Environment.into(), trusts_methods: false, ..blank },
            "paste" | "paste0" | "path.expand" => {
                RValue { types: Type::Character.into(), trusts_methods: false, ..blank }
            }
            "enc2utf8" | "enc2native" => {
                RValue { types: Type::Character.into(), trusts_methods: only?.trusts_methods, ..blank.shaped_as(only?) }
            }
            "c" if arguments.iter().all(|it| !matches!(it.name.as_deref(), Some("recursive" | "use.names"))) => {
                self.combined(ids, &values, blank)
            }
            "seq_along" => RValue { trusts_methods: true, ..self.heap.vector(Type::Integer, only?.length) },
            "seq_len" => {
                let length = self.length_from(ids.first().copied(), 0);
                RValue { trusts_methods: true, ..self.heap.vector(Type::Integer, length) }
            }
            "unname" => Self::like(only?, blank).shaped_as(only?),
            "abs" if only?.types.within(Types::NUMERIC) => Self::like(only?, blank).shaped_as(only?),
            "sqrt" | "exp" | "log" => {
                let types = Types::one(Type::Double) | (only?.types & Type::Complex.into());
                RValue { types, is_plain: only?.is_plain, ..blank.shaped_as(only?) }
            }
            // From R 4.4 on they may keep an integer as it is.
            "floor" | "ceiling" | "round" | "trunc"
                if only?.types.within(Types::of(&[Type::Double, Type::Complex])) =>
            {
                Self::like(only?, blank).shaped_as(only?)
            }
            "max" | "min" if arguments.iter().all(|it| it.name.is_none()) => {
                self.extreme(name == "max", &values, blank)?
            }
            "t" if only?.types.within(Types::ATOMIC) => {
                RValue { length: only?.length, rank: Number::constant(2), ..Self::like(only?, blank) }
            }
            "as.matrix" => {
                let value = only?;
                let like = if value.types.within(Types::ATOMIC) { Self::stripped(value, blank) } else { blank };
                let is_matrix = self.heap.state.orders.are_equal(value.rank, Number::constant(2));
                let like = if is_matrix { like.shaped_as(value) } else { like };
                let RValue { source, has_free_type, .. } = *value;
                RValue { rank: Number::constant(2), trusts_methods: true, source, has_free_type, ..like }
            }
            "matrix" => {
                let [data, rows, columns, ..] = taken(["data", "nrow", "ncol", "byrow", "dimnames"], arguments, ids)?;
                let data = self.heap.get(data?);
                let mut result = if data.types.within(Types::ATOMIC) { Self::stripped(&data, blank) } else { blank };
                for (extent, given) in result.extents.iter_mut().zip([rows, columns]) {
                    *extent = if given.is_some() { self.length_from(given, 1) } else { *extent };
                }
                RValue { rank: Number::constant(2), meaning: filled_with(&data), ..result }
            }
            "rep" | "rep.int" | "rep_len" => {
                let [data, times, length, each] = match name {
                    "rep_len" => {
                        taken(["x", "length.out"], arguments, ids).map(|[data, length]| [data, None, length, None])
                    }
                    _ => taken(["x", "times", "length.out", "each"], arguments, ids),
                }?;
                let data = Some(self.heap.get(data?)).filter(|data| data.types.within(Types::VECTOR))?;
                let is_times = self.heap.is_scalar(&data) && each.is_none() && length.is_none();
                let is_filled = self.heap.range(data.length).low > 0 || name == "rep_len";
                let length = match length.filter(|_| is_filled).or(times.filter(|_| is_times)) {
                    Some(length) => self.length_from(Some(length), 1),
                    None => blank.length,
                };
                RValue { meaning: filled_with(&data), ..Self::like(&data, blank).flat(length) }
            }
            _ => return None,
        })
    }

    /// As `made`, for the functions that may not evaluate all their arguments.
    pub fn derived(&mut self, name: &str, arguments: &[Argument], ids: &[Id]) -> Option<RValue<'a>> {
        positions(["..."], arguments)?;
        let first = self.heap.get(*ids.first().filter(|_| arguments[0].name.is_none())?);
        let (blank, one) = (RValue { trusts_methods: true, ..self.heap.blank() }, Number::constant(1));
        let is_atomic = first.types.within(Types::ATOMIC);
        let typed = |types: Types, length| RValue { types, ..blank.clone() }.flat(length);
        Some(match name {
            "[" if is_atomic => RValue { types: first.types, ..blank },
            "[" if !first.types.has(Type::Null) => RValue { types: !Types::NULL, ..blank },
            "match" if arguments.iter().all(|it| it.name.as_deref() != Some("x")) => {
                typed(Type::Integer.into(), first.length)
            }
            "order" if is_atomic && ids.len() == 1 => typed(Type::Integer.into(), first.length),
            "rev" if is_atomic && ids.len() == 1 => RValue { types: first.types, length: first.length, ..blank },
            "any" | "anyNA" => typed(Type::Logical.into(), one),
            "inherits" if ids.len() == 2 => typed(Type::Logical.into(), one),
            "nlevels" => typed(Type::Integer.into(), one),
            "sum" | "prod" => typed(Types::NUMERIC | Type::Complex.into(), one),
            _ => return None,
        })
    }

    /// A new value with the type of another.
    fn like(old: &RValue<'a>, new: RValue<'a>) -> RValue<'a> {
        let expected = old.expected.iter().map(|&it| Expected { length: None, ..it }).collect();
        RValue { types: old.types, is_plain: old.is_plain, has_free_type: old.has_free_type, expected, ..new }
    }

    /// As `like`, for what goes through `as.vector()`, which turns a factor into its labels.
    fn stripped(old: &RValue<'a>, new: RValue<'a>) -> RValue<'a> {
        let may_be_factor = old.types.has(Type::Integer) && !old.is_plain && !old.is_no_factor;
        let types = if may_be_factor { old.types | Type::Character.into() } else { old.types };
        RValue { types, ..Self::like(old, new) }
    }

    fn converted(&mut self, old: &RValue<'a>, ty: Type) -> RValue<'a> {
        let mut new =
            RValue { trusts_methods: old.may_dispatch(), source: old.source, ..self.heap.vector(ty, old.length) };
        let sized = old.expected.iter().filter(|it| it.length.is_some());
        new.expected = sized.map(|&it| Expected { ty, ..it }).collect();
        if (old.types.within(Types::REAL | Types::NULL) && Types::NUMERIC.has(ty)) || old.types.within(ty) {
            (new.first, new.is_whole) = (old.first, old.holds_whole_numbers());
        }
        new.is_doubted = old.is_doubted;
        if old.types.within(ty) || old.meaning == Meaning::Zeros {
            (new.among, new.meaning) = (old.among.clone(), old.meaning.clone());
        }
        new
    }

    fn combined(&mut self, ids: &[Id], values: &[Rc<RValue<'a>>], blank: RValue<'a>) -> RValue<'a> {
        let strings: Option<Vec<&str>> = ids.iter().map(|&id| self.string_in(id)).collect();
        if let Some(strings) = strings.filter(|strings| !strings.is_empty()) {
            return self.strings(strings.into());
        }
        ids.iter().for_each(|&id| self.heap.expose(id, if values.len() == 1 { Types::REAL } else { Types::NONE }));
        let types = values.iter().fold(Types::NULL, |types, value| promoted(types, value.types));
        if types == Types::ANY {
            return blank;
        }
        let range = values.iter().fold(Range::point(0), |range, value| range.plus(self.heap.range(value.length)));
        let length = match (values, values.iter().map(|value| value.length.literal()).sum()) {
            ([only], _) => only.length,
            (_, Some(length)) => Number::constant(length),
            _ => self.heap.count(range),
        };
        RValue { types, is_plain: true, ..blank }.flat(length)
    }

    fn extreme(&mut self, is_max: bool, values: &[Rc<RValue<'a>>], blank: RValue<'a>) -> Option<RValue<'a>> {
        let is_number = |value: &RValue| value.types.within(Types::NUMERIC) && self.heap.is_scalar(value);
        if values.is_empty() || !values.iter().all(|it| is_number(it)) {
            return None;
        }
        let types = values.iter().fold(Types::NULL, |types, value| promoted(types, value.types));
        let is_whole = values.iter().all(|value| value.holds_whole_numbers());
        let result =
            RValue { types, is_whole, is_plain: true, trusts_methods: true, ..blank }.flat(Number::constant(1));
        // An operand without limits may be `NA`.
        if is_whole && values.iter().all(|value| self.heap.range(value.first) != Range::ALL) {
            for value in values {
                let (lesser, greater) = if is_max { (value.first, result.first) } else { (result.first, value.first) };
                self.heap.learn(lesser, greater);
            }
        }
        Some(result)
    }

    /// What a replacement function makes of a value. `given` is the right side, unless that goes to a part of a part.
    pub fn replaced(&mut self, setter: &str, old: Id, indices: &[Argument], given: Option<Id>) -> Option<RValue<'a>> {
        let old = self.heap.get(old);
        let blank = RValue { trusts_methods: old.may_dispatch(), source: old.source, ..self.heap.blank() };
        let is_vector = old.types.within(Types::VECTOR);
        Some(match setter {
            "storage.mode" | "mode" => {
                let ty = atomic_mode(self.string_in(given?)?)?;
                let new = self.converted(&old, ty).shaped_as(&old);
                // Unlike `mode<-`, it calls no generic. It does turn a symbol into `NULL`.
                let is_sure = setter == "storage.mode" && new.length.literal().is_none();
                let is_symbol = old.types.has(Type::Symbol) || old.trusts_methods;
                let trusts_methods = if is_sure { is_symbol } else { new.trusts_methods };
                RValue { is_plain: !old.may_dispatch(), trusts_methods, meaning: Meaning::Nothing, among: None, ..new }
            }
            "names" | "dimnames" | "rownames" | "colnames" => Self::like(&old, blank).shaped_as(&old),
            "dim" if is_vector => RValue { length: old.length, ..Self::like(&old, blank) },
            "attr" | "attributes" if is_vector => {
                RValue { length: old.length, is_plain: false, ..Self::like(&old, blank) }
            }
            "[" if old.types.within(Types::ATOMIC) => {
                let new = self.heap.get(given?);
                let (types, trusts_methods) =
                    (promoted(old.types, new.types), blank.trusts_methods || new.trusts_methods);
                let result = RValue { types, trusts_methods, is_plain: old.is_plain, source: None, ..blank };
                // With one index, the vector may grow.
                if indices.len() > 1 && types != Types::ANY { result.shaped_as(&old) } else { result }
            }
            _ => return None,
        })
    }
}
