//! Whether a result's length and extents fit the promise, and what its data-dependent numbers then stand for.

use super::{Fit, Fitting, gravest, limits};
use crate::shapes::{is_sized, lacks_attribute};
use sextant_shape::{Answer, RCode, Shape, Word, are_equal, are_same, implies};

impl Fitting<'_> {
    pub(super) fn sizes(&mut self, given: &Shape, wanted: &Shape) -> Fit {
        if is_sized(given) == Some(false) && given.length.is_none() {
            return Ok(());
        }
        let mut fits = Vec::new();
        match (&given.dim, &wanted.dim) {
            (_, None) => {}
            (None, _) if lacks_attribute(given, "dim") => return self.judge(Answer::No, || "has lost its dim".into()),
            (None, _) => fits.push(self.unstated(given, "dim")),
            (Some(a), Some(b)) if a.len() != b.len() => {
                return self.judge(Answer::No, || format!("has {} dimensions, and had {}", a.len(), b.len()));
            }
            (Some(a), Some(b)) => {
                for (axis, (a, b)) in (1..).zip(a.iter().zip(b)) {
                    fits.push(self.size(given, &format!("extent {axis}"), a.as_ref(), b.as_ref()));
                }
            }
        }
        let counted = given.elements.as_ref().map(|elements| RCode::Whole(elements.len() as u64));
        fits.push(self.size(given, "length", given.length.as_ref().or(counted.as_ref()), wanted.length.as_ref()));
        gravest(fits)
    }

    fn size(&mut self, shape: &Shape, what: &str, given: Option<&RCode>, wanted: Option<&RCode>) -> Fit {
        let Some(wanted_code) = wanted else { return Ok(()) };
        let wanted = self.promise(wanted_code);
        let open = self.promised.numbers(&wanted);
        let size = given.map(|code| self.actual.term(code));
        if let (RCode::Name(_), [number]) = (&wanted, &open[..]) {
            let any = RCode::Name(format!("{what} of {}", self.path));
            self.numbers.insert(number.clone(), size.unwrap_or(any));
            return Ok(());
        }
        let (Some(size), Some(given_code)) = (size, given) else { return self.unstated(shape, what) };
        let mut fresh = self.actual.numbers(&size);
        fresh.retain(|number| !self.numbers.values().any(|value| value == number));
        let before = self.numbers.clone();
        // The numbers may stand in another order.
        for turn in 0..2 * fresh.len() {
            if turn == fresh.len() {
                fresh.reverse()
            } else {
                fresh.rotate_left(1)
            }
            self.numbers.extend(open.iter().cloned().zip(fresh.iter().cloned()));
            if are_same(&self.promise(wanted_code), &size) {
                return Ok(());
            }
            self.numbers.clone_from(&before);
        }
        let premises = [&self.premises[..], &self.promised.requires].concat();
        let answer = match are_equal(&premises, &size, &wanted) {
            Answer::No if !open.is_empty() || self.has_gap => Answer::Unsure,
            answer => answer,
        };
        let is_tied = open.is_empty() && !self.promised.numbers(&self.promised.term(wanted_code)).is_empty();
        self.judge(answer, || match is_tied {
            true => format!("has {what} {given_code}, which no longer follows from another size in the result"),
            false => format!("has {what} {given_code}, and had {wanted_code}"),
        })
    }

    pub(super) fn bounds(&self, wanted: &Shape) -> Fit {
        // The number stands for a size, so it needs no proof of `>= 0`.
        let needs_proof = |limit: &RCode| !matches!(limit.as_call(), Some((Word::AtLeast, [_, RCode::Whole(0)])));
        gravest(limits(wanted).filter(needs_proof).map(|limit| {
            let holds = self.promise(&limit);
            let premises = [&self.premises[..], &self.promised.requires].concat();
            let is_kept = self.premises.contains(&holds)
                || implies(&premises, &Word::Not.of([Word::IsFalse.of([holds])])) == Answer::Yes;
            // Bounds needn't be tight, so a looser one proves nothing.
            let answer = if is_kept { Answer::Yes } else { Answer::Unsure };
            self.judge(answer, || format!("isn't known to keep {limit}"))
        }))
    }
}
