//! What base R's functions make of samples.

use super::amount::{Amount, Basis};
use super::sample::{Layout, Sample};
use crate::Types;
use crate::arguments::match_names;
use crate::predicates::type_predicate;
use crate::vectors::{atomic_mode, promoted};
use sextant_shape::Type;

pub type Given<'a> = (Option<&'a str>, Sample<'a>);

/// No one has the memory for a longer vector.
const LONGEST: f64 = 1e9;

/// Users fill objects of these classes themselves. Those of any other come from a constructor, so they aren't odd.
const OPEN_CLASSES: [&str; 9] = ["Date", "POSIXct", "POSIXt", "array", "dist", "factor", "ordered", "table", "ts"];

pub enum Outcome<'a> {
    Gives(Sample<'a>),
    Fails,
    Unmodelled,
}

fn taken<'a, const N: usize>(names: [&str; N], given: &[Given<'a>]) -> Option<[Option<Sample<'a>>; N]> {
    let (slots, _) = match_names(&names, &Vec::from_iter(given.iter().map(|it| it.0)))?;
    Some(std::array::from_fn(|slot| Some(given[slots[slot]?].1)))
}

pub fn call<'a>(name: &str, given: &[Given<'a>]) -> Outcome<'a> {
    let mut fails = false;
    let result = match given {
        [(_, x), rest @ ..] if let Some(result) = inspected(name, *x, rest) => Some(result),
        [(_, x), rest @ ..] if let Some(result) = converted(name, *x, rest) => Some(result),
        [(_, x), rest @ ..] if let Some(result) = computed(name, *x, rest, &mut fails) => Some(result),
        _ => made(name, given, &mut fails),
    };
    if fails { Outcome::Fails } else { result.map_or(Outcome::Unmodelled, Outcome::Gives) }
}

/// Whether a value is sure to have one of some types, or sure not to.
pub fn has_type<'a>(x: Sample, types: Types) -> Sample<'a> {
    let (holds, fails) = (x.types.0.within(types), x.types.0 & types == Types::NONE);
    Sample::flag((holds || fails).then_some(holds), x.types.1)
}

/// The type of the objects that a test of a class is true for.
fn storage_of(test: &str, class: Option<&str>) -> Option<Type> {
    match test.strip_prefix("is.").or(class.filter(|_| test == "inherits"))? {
        "factor" => Some(Type::Integer),
        "data.frame" => Some(Type::List),
        _ => None,
    }
}

fn inspected<'a>(name: &str, x: Sample<'a>, rest: &[Given<'a>]) -> Option<Sample<'a>> {
    let (layout, basis) = x.layout;
    let laid_out =
        |layouts: &[Layout]| Sample::flag((layout != Layout::Unknown).then(|| layouts.contains(&layout)), basis);
    let count = |amount| Sample::scalar(Type::Integer, amount);
    let which = rest.first().and_then(|it| it.1.text);
    Some(match name {
        "is.vector" if layout != Layout::Unknown || basis == Basis::Varied => laid_out(&[Layout::Bare, Layout::Flat]),
        "is.vector" => Sample::flag(None, basis),
        _ if let Some((types, _)) = type_predicate(name) => has_type(x, types),
        "length" => count(x.length),
        "NROW" | "NCOL" => count(x.extents[usize::from(name == "NCOL")]),
        "nrow" | "ncol" | "dim" if x.is_flat() => Sample::null(basis),
        "nrow" | "ncol" => count(x.extents[usize::from(name == "ncol")]),
        "dim" => {
            let rank =
                if layout == Layout::Unknown { Amount::at_least(0.0, basis) } else { Amount::exactly(2.0, basis) };
            // `any(dim(x) == 0)` has to see the extent that is varied.
            let first = if x.extents[1].is_varied() { Amount::LOST } else { x.extents[0] };
            Sample {
                types: (Types::one(Type::Integer) | Types::NULL, basis),
                ..Sample::vector(Type::Integer, rank, first)
            }
        }
        "attr" if which == Some("dim") => return inspected("dim", x, &[]),
        "is.matrix" | "is.array" => laid_out(&[Layout::Matrix]),
        _ if let Some(ty) = storage_of(name, which).filter(|&ty| x.types.1 == Basis::Varied && !x.types.0.has(ty)) => {
            has_type(x, ty.into())
        }
        "is.data.frame" => laid_out(&[Layout::Frame]),
        "inherits" | "is" if which == Some("data.frame") => laid_out(&[Layout::Frame]),
        "inherits" | "is" if which == Some("matrix") => laid_out(&[Layout::Matrix]),
        "inherits" | "is" if which.is_none_or(|it| atomic_mode(it).is_some()) && x.types.1 == Basis::Varied => {
            Sample::flag(None, Basis::Varied)
        }
        "inherits" | "is" if which.is_none_or(|it| atomic_mode(it).is_some()) => Sample::flag(None, basis),
        "inherits" | "is" if x.is_varied() && which.is_some_and(|it| !OPEN_CLASSES.contains(&it)) => {
            Sample::flag(Some(false), Basis::Varied)
        }
        "inherits" | "is" | "is.factor" | "is.ts" | "isS4" => laid_out(&[]),
        "is.object" => laid_out(&[Layout::Frame]),
        "names" if layout == Layout::Bare => Sample::null(basis),
        "attr" | "colnames" | "dimnames" | "levels" | "rownames" if x.is_flat() => Sample::null(basis),
        "names" | "colnames" | "rownames" => {
            let along = if name == "names" { x.length } else { x.extents[usize::from(name == "colnames")] };
            if along.is_varied() { Sample { length: along, ..Sample::USUAL } } else { Sample::USUAL }
        }
        "attr" | "attributes" | "dimnames" | "levels" | "nlevels" => Sample::any(basis.max(Basis::Usual)),
        "class" | "mode" | "storage.mode" | "typeof" => {
            let basis = if name == "class" { x.types.1.max(basis) } else { x.types.1 };
            let text = x.types.0.single().filter(|_| matches!(name, "typeof" | "storage.mode")).map(Type::name);
            Sample { text, ..Sample::scalar(Type::Character, Amount::any(basis.max(Basis::Usual))) }
        }
        "isTRUE" | "isFALSE" if x.first.is_missing || x.is_empty() => {
            Sample::flag(Some(false), x.first.basis.max(x.length.basis))
        }
        "isTRUE" | "isFALSE" => {
            let truth = if name == "isTRUE" { x.first } else { x.first.negated() };
            let is_flag = has_type(x, Type::Logical.into()).first;
            Sample::scalar(Type::Logical, truth.connect(true, is_flag))
        }
        _ => return None,
    })
}

fn retyped(x: Sample, ty: Type) -> Sample {
    let first = if ty == Type::Integer { x.first.map(f64::trunc) } else { x.first };
    Sample { types: (ty.into(), Basis::Fixed), first, text: x.text.filter(|_| ty == Type::Character), ..x }
}

fn converted<'a>(name: &str, x: Sample<'a>, rest: &[Given<'a>]) -> Option<Sample<'a>> {
    let stripped = |x: Sample<'a>| x.flat((Layout::Bare, Basis::Fixed), x.length);
    let is_frame = x.layout.0 == Layout::Frame;
    Some(match (name, rest) {
        ("(" | "force" | "invisible" | "unname" | "unclass" | "enc2utf8" | "enc2native" | "path.expand", []) => x,
        ("names<-" | "colnames<-" | "rownames<-" | "dimnames<-", [(_, names)])
            if !x.is_reshaped() && !names.is_varied() =>
        {
            x
        }
        ("storage.mode<-" | "mode<-", [(_, mode)]) if !is_frame => retyped(x, atomic_mode(mode.text?)?),
        ("attr<-" | "class<-" | "structure", _)
            if rest.iter().all(|it| !it.1.is_varied() && it.1.text != Some("dim")) =>
        {
            if x.is_flat() {
                Sample { layout: Sample::USUAL.layout, ..x }
            } else {
                x
            }
        }
        (_, []) if let Some(ty) = name.strip_prefix("as.").and_then(atomic_mode).filter(|_| !is_frame) => {
            stripped(retyped(x, ty))
        }
        ("as.vector" | "c", []) if !is_frame => stripped(x),
        ("as.matrix" | "data.matrix", []) if !x.types.0.within(Types::NULL) => {
            let types = if is_frame { (Types::NUMERIC, Basis::Usual) } else { x.types };
            let matrix = Sample { types, ..x }.table((Layout::Matrix, Basis::Fixed), x.extents);
            if is_frame { matrix } else { Sample { length: x.length, ..matrix } }
        }
        ("t", []) if !is_frame && !x.types.0.within(Types::NULL) => {
            Sample { layout: (Layout::Matrix, Basis::Fixed), extents: [x.extents[1], x.extents[0]], ..x }
        }
        _ => return None,
    })
}

/// The shape that recycling gives.
fn recycled<'a>(a: Sample<'a>, b: Sample<'a>) -> Sample<'a> {
    let shape = match () {
        _ if a.is_empty() || b.length.is(1.0) => a,
        _ if b.is_empty() || a.length.is(1.0) => b,
        _ if a.is_reshaped() || b.is_reshaped() => Sample::LOST,
        _ => Sample::USUAL,
    };
    Sample { text: None, is_verdict: false, ..shape }
}

fn computed<'a>(name: &str, x: Sample<'a>, rest: &[Given<'a>], fails: &mut bool) -> Option<Sample<'a>> {
    let each = |ty: Type, first| Sample { types: (ty.into(), Basis::Fixed), first, text: None, ..x };
    let is_known = !x.first.is_lost() && x.first.is_varied() || x.first.single().is_some() || x.first.is_missing;
    let tested = |truth: bool| each(Type::Logical, Amount::of_truth(is_known.then_some(truth), x.first.basis));
    let drops_missing = rest.iter().any(|it| it.0 == Some("na.rm") && it.1.first.truth() != Some(false));
    let others = Vec::from_iter(rest.iter().filter(|it| it.0 != Some("na.rm")).map(|it| it.1));
    let mut number = |result| {
        *fails |= x.is_no_number() || others.iter().any(Sample::is_no_number);
        result
    };
    Some(match (name, &others[..]) {
        ("is.na", []) => tested(x.first.is_missing),
        ("is.nan" | "is.infinite", []) => {
            tested(name == "is.infinite" && x.first.low.is_infinite() && !x.first.is_missing)
        }
        ("is.finite", []) if x.is_no_number() => each(Type::Logical, Amount::of_truth(Some(false), Basis::Varied)),
        ("is.finite", []) => tested(x.first.low.is_finite() && x.first.high.is_finite()),
        ("anyNA", _) => return computed("any", tested(x.first.is_missing), &[], fails),
        ("!", []) => number(each(Type::Logical, x.first.negated())),
        ("-", []) => number(Sample { first: Amount::exactly(0.0, Basis::Fixed).apply("-", x.first), ..x }),
        ("abs", []) => {
            let opposite = Amount::exactly(0.0, Basis::Fixed).apply("-", x.first);
            number(Sample { first: x.first.apply("max", opposite), ..x })
        }
        ("floor", []) => number(each(Type::Double, x.first.map(f64::floor))),
        ("ceiling", []) => number(each(Type::Double, x.first.map(f64::ceil))),
        ("trunc", []) => number(each(Type::Double, x.first.map(f64::trunc))),
        ("round", []) => number(Sample { first: x.first.map(f64::round), ..x }),
        ("sqrt", []) => number(each(Type::Double, x.first.map(f64::sqrt))),
        ("exp", []) => number(each(Type::Double, x.first.map(f64::exp))),
        ("log", []) => number(each(Type::Double, x.first.map(f64::ln))),
        ("all" | "any", _) => {
            let is_all = name == "all";
            let whole = |it: &Sample| match () {
                _ if it.is_empty() => Amount::of_truth(Some(is_all), it.length.basis),
                _ if it.first.is_missing && drops_missing => Amount::of_truth(None, Basis::Usual),
                _ if it.length.is_lost() => Amount::LOST,
                _ if it.length.is(1.0) => it.first,
                _ => it.first.connect(is_all, Amount::of_truth(None, Basis::Usual)),
            };
            Sample::scalar(Type::Logical, others.iter().fold(whole(&x), |all, it| all.connect(is_all, whole(it))))
        }
        ("min" | "max", _) if !x.is_no_number() => {
            let whole = |it: &Sample| match () {
                _ if it.is_empty() || (it.first.is_missing && drops_missing) => {
                    let basis = it.length.basis.max(it.first.basis);
                    Amount::exactly(if name == "min" { f64::INFINITY } else { f64::NEG_INFINITY }, basis)
                }
                _ if it.length.is_lost() => Amount::LOST,
                _ if it.length.is(1.0) => it.first,
                _ => it.first.apply(name, Amount::USUAL),
            };
            let first = others.iter().fold(whole(&x), |all, it| all.apply(name, whole(it)));
            Sample { types: (Types::NUMERIC, x.types.1.max(Basis::Usual)), ..Sample::scalar(Type::Double, first) }
        }
        ("==" | "!=" | "<" | "<=" | ">" | ">=" | "&" | "|", &[y]) => {
            let first = match x.text.zip(y.text).filter(|_| name.ends_with('=') && !name.starts_with(['<', '>'])) {
                Some((a, b)) => Amount::of_truth(Some((a == b) == (name == "==")), x.first.basis.max(y.first.basis)),
                None => x.first.apply(name, y.first),
            };
            Sample { types: (Type::Logical.into(), Basis::Fixed), first, ..recycled(x, y) }
        }
        ("+" | "-" | "*" | "/" | "^" | "%%" | "%/%", &[y]) => {
            let is_double = |it: &Sample| it.types.0.within(Type::Double);
            let types = match [x, y].into_iter().find(is_double) {
                _ if matches!(name, "/" | "^") => (Type::Double.into(), Basis::Fixed),
                Some(double) => double.types,
                None if (x.types.0 | y.types.0).within(Types::WHOLE) => {
                    (Type::Integer.into(), x.types.1.max(y.types.1))
                }
                None => (Types::NUMERIC, x.types.1.max(y.types.1)),
            };
            number(Sample { types, first: x.first.apply(name, y.first), ..recycled(x, y) })
        }
        ("[" | "[[", &[index]) => element(name == "[[", x, index, fails)?,
        ("[<-", [indices @ .., new]) if !x.is_varied() && !indices.iter().any(Sample::is_varied) => {
            *fails |= new.is_empty();
            let types = (promoted(x.types.0, new.types.0), x.types.1.max(new.types.1));
            let first = Amount::any(new.first.basis.max(Basis::Usual));
            Sample { types, first, text: None, ..x }
        }
        _ => return None,
    })
}

fn element<'a>(is_single: bool, x: Sample<'a>, index: Sample<'a>, fails: &mut bool) -> Option<Sample<'a>> {
    if x.layout.0 == Layout::Frame && is_single && !index.is_varied() {
        return Some(Sample::USUAL.flat(Sample::USUAL.layout, x.extents[0]));
    }
    let position = index.first.single().filter(|&at| at >= 1.0 && index.length.is(1.0) && !index.is_varied())?;
    let first = match position {
        _ if x.length.is_lost() => return None,
        _ if position > x.length.high => {
            *fails |= is_single;
            Amount::missing(x.length.basis)
        }
        1.0 => x.first,
        _ if x.first.is_lost() => x.first,
        _ => Amount::USUAL,
    };
    let text = x.text.filter(|_| position == 1.0);
    let scalar = Sample { types: x.types, text, ..Sample::scalar(Type::Null, first) };
    Some(if x.types.0.within(Types::ATOMIC) {
        scalar
    } else {
        Sample { first, ..Sample::any(x.types.1.max(Basis::Usual)) }
    })
}

fn made<'a>(name: &str, given: &[Given<'a>], fails: &mut bool) -> Option<Sample<'a>> {
    let fixed = |value| Amount::exactly(value, Basis::Fixed);
    let mut size = |asked: Sample| {
        let Amount { low, high, is_missing, basis } = asked.first;
        *fails |= asked.is_varied() && (asked.is_empty() || is_missing || high < 0.0 || low > LONGEST);
        *fails |= asked.length.is_varied() && !asked.length.is(1.0);
        Amount::between(low.max(0.0).trunc(), high.max(0.0).trunc(), basis)
    };
    let result = match (name, given) {
        (_, [] | [_]) if let Some(ty) = atomic_mode(name) => {
            Sample::vector(ty, given.first().map_or(fixed(0.0), |it| size(it.1)), fixed(0.0))
        }
        ("vector", _) => {
            let [mode, length] = taken(["mode", "length"], given)?;
            let ty = mode?.text.and_then(|it| atomic_mode(it).or(Type::named(it)))?;
            Sample::vector(ty, length.map_or(fixed(0.0), size), fixed(0.0))
        }
        ("seq_len", [(_, count)]) => Sample::vector(Type::Integer, size(*count), fixed(1.0)),
        ("seq_along", [(_, along)]) => Sample::vector(Type::Integer, along.length, fixed(1.0)),
        (":", [(_, from), (_, to)]) => {
            *fails |= [from, to].iter().any(|it| it.is_varied() && (it.is_empty() || it.first.is_missing));
            let [up, down] = [(to, from), (from, to)].map(|(a, b)| a.first.apply("-", b.first));
            let steps = up.apply("max", down);
            let length = Amount { low: steps.low.max(0.0), ..steps }.apply("+", fixed(1.0));
            Sample::vector(Type::Integer, length, from.first)
        }
        ("c", [(_, head), ..]) if given.iter().all(|it| it.1.types.0.within(Types::ATOMIC)) => {
            let parts = || given.iter().map(|it| it.1);
            let types = parts()
                .fold((Types::NULL, Basis::Fixed), |all, it| (promoted(all.0, it.types.0), all.1.max(it.types.1)));
            let length = parts().fold(fixed(0.0), |all, it| all.apply("+", it.length));
            let is_hidden = parts().skip(1).any(|it| it.first.is_varied()) || head.length.is_varied();
            let first = if is_hidden { Amount::LOST } else { head.first };
            Sample { types, first, ..Sample::USUAL }.flat((Layout::Flat, Basis::Fixed), length)
        }
        ("rep" | "rep.int" | "rep_len", _) => {
            let names = if name == "rep_len" { ["x", "length.out", "times"] } else { ["x", "times", "length.out"] };
            let [x, second, third] = taken(names, given)?;
            let (x, [times, length]) = (x?, if name == "rep_len" { [third, second] } else { [second, third] });
            let length = length.map(&mut size).or_else(|| Some(x.length.apply("*", size(times?))))?;
            *fails |= x.is_empty() && name == "rep_len";
            let first = if x.is_empty() { Amount::missing(x.length.basis) } else { x.first };
            Sample { first, ..x }.flat((Layout::Flat, Basis::Fixed), length)
        }
        ("matrix", _) => {
            let [data, rows, columns, ..] = taken(["data", "nrow", "ncol", "byrow", "dimnames"], given)?;
            let data = data.filter(|it| !it.is_reshaped())?;
            data.table((Layout::Matrix, Basis::Fixed), [size(rows?), size(columns?)])
        }
        _ => return None,
    };
    *fails |= result.length.low > LONGEST;
    Some(result)
}
