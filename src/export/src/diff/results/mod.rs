//! Whether all that one version may return fits what the other promises.

mod attributes;
mod sizes;

use super::version::Version;
use crate::shapes::element_name;
use sextant_shape::{Answer, Copies, RCode, Shape, Word, are_same, implies, notation, quoted};
use std::collections::BTreeMap;

/// A longer shape is cut short in a message.
const MAX_SHOWN: usize = 100;

/// Why a result may not fit.
#[derive(Clone, Debug)]
pub struct Misfit {
    pub is_certain: bool,
    pub text: String,
}

type Fit = Result<(), Misfit>;

/// The gravest way in which a result of `actual` may break the promise.
pub fn fits(actual: &Version, promised: &Version, given: &[Shape], wanted: &[Shape]) -> Fit {
    let premises = actual.requires.clone();
    let fitting =
        Fitting { actual, promised, premises, numbers: BTreeMap::new(), has_gap: false, path: "result".into() };
    let known: Vec<Shape> = wanted.iter().map(|shape| promised.canonical(shape)).collect();
    let changed: Vec<Shape> = given.iter().filter(|shape| !known.contains(&actual.canonical(shape))).cloned().collect();
    fitting.alternatives(&changed, wanted).map(drop)
}

#[derive(Clone)]
struct Fitting<'a> {
    actual: &'a Version<'a>,
    promised: &'a Version<'a>,
    /// What is true when the value at hand is returned.
    premises: Vec<RCode>,
    /// What each of the promise's data-dependent numbers has been found to be.
    numbers: BTreeMap<RCode, RCode>,
    /// The value lies in one that the analysis lost track of.
    has_gap: bool,
    /// R code for the value.
    path: String,
}

/// A certain misfit outweighs an earlier doubt.
fn gravest(fits: impl IntoIterator<Item = Fit>) -> Fit {
    fits.into_iter().filter_map(Result::err).min_by_key(|misfit| !misfit.is_certain).map_or(Ok(()), Err)
}

fn shown(shape: &Shape) -> String {
    let text = notation(&[Shape { when: None, ..shape.clone() }]);
    text.char_indices().nth(MAX_SHOWN).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

/// What a shape's bounds say, such as `.n1 <= length(x)`.
fn limits(shape: &Shape) -> impl Iterator<Item = RCode> {
    let each = shape
        .bounds
        .iter()
        .flat_map(|(number, it)| [(Word::AtLeast, number, &it.min), (Word::AtMost, number, &it.max)]);
    each.filter_map(|(word, number, limit)| Some(word.of([number.clone(), limit.clone()?])))
}

impl Fitting<'_> {
    fn judge(&self, answer: Answer, text: impl FnOnce() -> String) -> Fit {
        match answer {
            Answer::Yes => Ok(()),
            _ => Err(Misfit { is_certain: answer == Answer::No, text: format!("{} {}", self.path, text()) }),
        }
    }

    /// For something that was promised and isn't stated. That is certain only if the code itself leaves it open.
    fn unstated(&self, given: &Shape, what: &str) -> Fit {
        let answer = if given.unknown.is_some() && !self.has_gap { Answer::No } else { Answer::Unsure };
        let reason = given.unknown.as_ref().map(|unknown| format!(" ({})", unknown.reason)).unwrap_or_default();
        self.judge(answer, || format!("has no known {what} any more{reason}"))
    }

    /// Gives the numbers that were found.
    fn alternatives(&self, given: &[Shape], wanted: &[Shape]) -> Result<BTreeMap<RCode, RCode>, Misfit> {
        let found: Vec<_> = given.iter().map(|shape| self.alternative(shape, wanted)).collect();
        gravest(found.iter().map(|found| found.clone().map(drop)))?;
        let mut numbers = BTreeMap::new();
        for (number, value) in found.into_iter().flatten().flatten() {
            let earlier = numbers.entry(number.clone()).or_insert(value.clone());
            if !are_same(earlier, &value) {
                *earlier = RCode::Opaque(number.to_string());
            }
        }
        Ok(numbers)
    }

    fn alternative(&self, given: &Shape, wanted: &[Shape]) -> Result<BTreeMap<RCode, RCode>, Misfit> {
        let mut here = self.clone();
        here.premises.extend(given.when.iter().map(|when| self.actual.term(when)));
        here.has_gap |= given.unknown.as_ref().is_some_and(|unknown| unknown.cause.is_gap());
        let (mut fitting, mut misfits) = (Vec::new(), Vec::new());
        for shape in wanted {
            let mut trial = here.clone();
            match trial.shape(given, shape) {
                Ok(()) => fitting.push((shape, trial)),
                Err(misfit) => misfits.push((shape, misfit)),
            }
        }
        let doubt = misfits.iter().find(|(_, misfit)| !misfit.is_certain);
        let Some((_, first)) = fitting.first() else {
            let mut alike = misfits.iter().filter(|(shape, _)| shape.ty == given.ty || given.ty.is_none());
            let text = format!("{} may now be {}", self.path, shown(given));
            let other = Misfit { is_certain: !here.has_gap || given.ty.is_some(), text };
            return Err(doubt.or(alike.next()).map_or(other, |(_, misfit)| misfit.clone()));
        };
        let is_same_case = |(shape, trial): &&(&Shape, Self)| {
            given.when.as_ref().zip(shape.when.as_ref()).is_some_and(|(a, b)| trial.is_same(a, b))
        };
        if let Some((_, trial)) = fitting.iter().find(is_same_case) {
            return Ok(trial.numbers.clone());
        }
        let conditions = fitting.iter().map(|(shape, trial)| Some(trial.promise(shape.when.as_ref()?)));
        let allowed = conditions.reduce(|a, b| Some(Word::Or.of([a?, b?]))).flatten();
        if let Some(allowed) = allowed {
            // Nothing was promised about a call that broke the promiser's requirements.
            let premises = [&here.premises[..], &self.promised.requires].concat();
            let answer = match implies(&premises, &allowed) {
                // A condition is only necessary, so a missing one proves nothing.
                Answer::No if given.when.is_none() && wanted.len() == 1 => Answer::Unsure,
                Answer::No if doubt.is_some() || here.has_gap || !self.promised.numbers(&allowed).is_empty() => {
                    Answer::Unsure
                }
                answer => answer,
            };
            let when = given.when.as_ref().filter(|when| when.width() <= MAX_SHOWN);
            let when = when.map(|when| format!(": if {when}")).unwrap_or_default();
            self.judge(answer, || format!("may be {} for other arguments than before{when}", shown(given)))?;
        }
        Ok(first.numbers.clone())
    }

    /// An expression of the promise, with the numbers that have been found.
    fn promise(&self, code: &RCode) -> RCode {
        self.promised.term(code).replace(&mut |part| self.numbers.get(part).cloned())
    }

    fn is_same(&self, given: &RCode, wanted: &RCode) -> bool {
        are_same(&self.actual.term(given), &self.promise(wanted))
    }

    fn shape(&mut self, given: &Shape, wanted: &Shape) -> Fit {
        if let Some(object) = &wanted.is {
            if given.is.as_ref().is_some_and(|other| self.is_same(other, object)) {
                return Ok(());
            }
            let answer = if self.has_gap { Answer::Unsure } else { Answer::No };
            return self.judge(answer, || format!("is {}, and was {object}", shown(given)));
        }
        let spelt_out = given.is.as_ref().map(|object| Shape {
            type_of: Some(object.clone()),
            length: Some(Word::Length.of([object.clone()])),
            copies: Some(Copies { from: object.clone(), except: Vec::new(), when: None }),
            closed: true,
            ..Shape::default()
        });
        let given = spelt_out.as_ref().unwrap_or(given);
        self.type_of(given, wanted)?;
        self.premises.extend(limits(given).map(|limit| self.actual.term(&limit)));
        gravest([
            self.sizes(given, wanted),
            self.strings(given, "names", &given.names, &wanted.names),
            self.strings(given, "class", &given.class, &wanted.class),
            self.strings(given, "strings", &given.strings, &wanted.strings),
            self.elements(given, wanted),
            self.attributes(given, wanted),
            self.other_attributes(given, wanted),
            self.bounds(wanted),
        ])
    }

    fn type_of(&self, given: &Shape, wanted: &Shape) -> Fit {
        let of = |shape: &Shape, version: &Version| {
            let borrowed = shape.type_of.as_ref().map(|object| Word::TypeOf.of([version.term(object)]));
            shape.ty.map(|ty| RCode::Text(ty.name().into())).or(borrowed)
        };
        let answer = match (of(given, self.actual), of(wanted, self.promised)) {
            (_, None) if wanted.s4 && !given.s4 => return self.unstated(given, "S4 class"),
            (_, None) => Answer::Yes,
            (None, _) => return self.unstated(given, "type"),
            (Some(a), Some(b)) if a == b => Answer::Yes,
            (Some(RCode::Text(_)), Some(RCode::Text(_))) => Answer::No,
            (Some(text @ RCode::Text(_)), Some(other)) | (Some(other), Some(text)) => {
                implies(&[&self.premises[..], &self.promised.requires].concat(), &Word::Equal.of([other, text]))
            }
        };
        self.judge(answer, || format!("is {}, and was {}", shown(given), shown(wanted)))
    }

    fn part(&mut self, path: String, given: &[Shape], wanted: &[Shape]) -> Fit {
        self.numbers.extend(Self { path, ..self.clone() }.alternatives(given, wanted)?);
        Ok(())
    }

    fn elements(&mut self, given: &Shape, wanted: &Shape) -> Fit {
        let count = wanted.elements.as_ref().or(given.elements.as_ref()).map(Vec::len);
        let mut fits = Vec::new();
        for position in count.map_or(vec![None], |count| (0..count).map(Some).collect()) {
            let at = |shape: &Shape| {
                position.and_then(|at| shape.elements.as_ref()?.get(at)).or(shape.each.as_ref()).cloned()
            };
            let name = position.and_then(|at| element_name(wanted, at));
            let index = name.map(quoted).or(position.map(|at| (at + 1).to_string())).unwrap_or("i".into());
            fits.push(match (at(given), at(wanted)) {
                (_, None) => Ok(()),
                (Some(a), Some(b)) => self.part(format!("{}[[{index}]]", self.path), &a, &b),
                (None, _) if given.length == Some(RCode::Whole(0)) => Ok(()),
                (None, _) => self.unstated(given, "elements"),
            });
        }
        gravest(fits)
    }
}
