//! Whether some conditions imply another. `Yes` is proved, and `No` comes from a case that breaks it.

mod sum;

pub use sum::normal;

use sextant_shape::{RCode, Type, Word};
use std::collections::{BTreeMap, BTreeSet};
use sum::{Sum, can_hold, is_extent};

/// How many cases one question may try.
const MAX_CASES: usize = 2000;

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    Unsure,
    Yes,
}

pub fn implies(premises: &[RCode], goal: &RCode) -> Answer {
    if premises.contains(goal) {
        return Answer::Yes;
    }
    let refuted = Formula::of(goal, true).not();
    // What couldn't be read may say anything.
    let is_all_read =
        premises.iter().chain([goal]).all(|term| !term.parts().any(|part| matches!(part, RCode::Opaque(_))));
    let premises = relevant(&refuted, premises.iter().map(|premise| Formula::of(premise, true)).collect());
    if premises.iter().any(|premise| premise.clone().not() == refuted) {
        return Answer::Yes;
    }
    let mut cases_left = MAX_CASES;
    match Case::default().extends(premises.iter().rev().chain([&refuted]).collect(), Vec::new(), &mut cases_left) {
        Some(false) => Answer::Yes,
        Some(true) if is_all_read && !is_entangled(&refuted, &premises) => Answer::No,
        _ => Answer::Unsure,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Formula {
    All(Vec<Formula>),
    Any(Vec<Formula>),
    /// The sum is at least 0.
    Bound(Sum),
    /// The string is among these, or with `false` is none of them.
    Among(RCode, BTreeSet<String>, bool),
    /// A test that isn't looked into has this outcome.
    Flag(RCode, bool),
}

impl Formula {
    /// The term evaluates to `wanted`, and so not to `NA`.
    fn of(term: &RCode, wanted: bool) -> Self {
        let each = |operands: &[RCode]| {
            let mut parts: Vec<_> = operands.iter().map(|operand| Self::of(operand, wanted)).collect();
            parts.sort();
            parts
        };
        let only_if = |formula: Self| if wanted { formula } else { formula.not() };
        let flag = || Self::Flag(normal(term), wanted);
        match term.as_call() {
            _ if *term == RCode::Logical(true) => only_if(Self::All(Vec::new())),
            _ if *term == RCode::Logical(false) => only_if(Self::Any(Vec::new())),
            Some((word @ (Word::And | Word::Or), [earlier @ .., last])) if earlier.len() > 1 => {
                Self::of(&word.of([word.of(earlier.to_vec()), last.clone()]), wanted)
            }
            Some((Word::Group, [inner])) => Self::of(inner, wanted),
            Some((Word::Not, [inner])) => Self::of(inner, !wanted),
            Some((Word::And | Word::EachAnd, operands)) if wanted => Self::All(each(operands)),
            Some((Word::Or | Word::EachOr, operands)) if !wanted => Self::All(each(operands)),
            Some((Word::And | Word::EachAnd | Word::Or | Word::EachOr, operands)) => Self::Any(each(operands)),
            Some((Word::IsTrue, [inner])) => only_if(Self::of(inner, true)),
            Some((Word::IsFalse, [inner])) => only_if(Self::of(inner, false)),
            Some((Word::IsNull, [object])) => Self::of(&object.clone().has_type(&[Type::Null]), wanted),
            Some((Word::AsLogical, _)) => Self::All(vec![present(&normal(term)), flag()]),
            Some((word @ (Word::Equal | Word::Unequal | Word::Identical), [subject, RCode::Text(text)])) => {
                Self::Among(normal(subject), [text.clone()].into(), wanted == (word != Word::Unequal))
            }
            Some((Word::In, [subject, RCode::Call(Word::Combine, choices)])) => {
                let equal = |choice: &RCode| Self::of(&Word::Equal.of([subject.clone(), choice.clone()]), true);
                let text = |choice: &RCode| if let RCode::Text(text) = choice { Some(text.clone()) } else { None };
                only_if(match choices.iter().map(text).collect() {
                    Some(texts) => Self::Among(normal(subject), texts, true),
                    None => Self::Any(choices.iter().map(equal).collect()),
                })
            }
            Some((Word::Unequal, operands)) => Self::of(&Word::Equal.of(operands.to_vec()), !wanted),
            Some((word @ (Word::Equal | Word::Less | Word::AtMost | Word::Greater | Word::AtLeast), [a, b])) => {
                match Self::comparison(word, a, b) {
                    Some(compared) => {
                        let sides = [Sum::of(a), Sum::of(b)];
                        let atoms: BTreeSet<&RCode> = sides.iter().flat_map(Sum::products).flatten().collect();
                        let read = atoms.into_iter().filter(|atom| is_read(atom));
                        Self::All(read.map(present).chain([only_if(compared)]).collect())
                    }
                    None if word == Word::Equal && normal(a) == normal(b) => only_if(Self::All(Vec::new())),
                    None => flag(),
                }
            }
            _ => flag(),
        }
    }

    /// Of whole numbers only.
    fn comparison(word: Word, a: &RCode, b: &RCode) -> Option<Self> {
        let excess = Sum::of(a).plus(&Sum::of(b), -1).filter(Sum::is_whole)?;
        let bound = |sign, least: i128| Sum::constant(-least).plus(&excess, sign).map(Self::Bound);
        match word {
            Word::AtLeast => bound(1, 0),
            Word::Greater => bound(1, 1),
            Word::AtMost => bound(-1, 0),
            Word::Less => bound(-1, 1),
            _ => Some(Self::All(vec![bound(1, 0)?, bound(-1, 0)?])),
        }
    }

    fn not(self) -> Self {
        match self {
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::not).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::not).collect()),
            Self::Bound(sum) => Sum::constant(-1).plus(&sum, -1).map_or(Self::All(Vec::new()), Self::Bound),
            Self::Among(subject, texts, is_among) => Self::Among(subject, texts, !is_among),
            Self::Flag(test, outcome) => Self::Flag(test, !outcome),
        }
    }

    /// What it takes as unknowns, each as a product of atoms.
    fn unknowns(&self) -> BTreeSet<Vec<RCode>> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::unknowns).collect(),
            Self::Bound(sum) => sum.products().cloned().collect(),
            Self::Among(term, ..) | Self::Flag(term, _) => [vec![term.clone()]].into(),
        }
    }
}

fn is_read(term: &RCode) -> bool {
    matches!(term.word(), Some(Word::AsInteger | Word::AsDouble | Word::AsLogical | Word::AsCharacter))
}

fn present(value: &RCode) -> Formula {
    Formula::Flag(Word::IsNa.of([value.clone()]), false)
}

/// The premises that are linked to the goal by the variables that they name.
fn relevant(goal: &Formula, premises: Vec<Formula>) -> Vec<Formula> {
    let names = |formula: &Formula| {
        formula.unknowns().iter().flatten().flat_map(RCode::names).map(String::from).collect::<BTreeSet<_>>()
    };
    let mut others: Vec<_> = premises.into_iter().map(|premise| (names(&premise), premise)).collect();
    let (mut linked, mut chosen) = (names(goal), Vec::new());
    while let Some(position) = others.iter().position(|(names, _)| !names.is_disjoint(&linked)) {
        let (names, premise) = others.remove(position);
        linked.extend(names);
        chosen.push(premise);
    }
    chosen
}

/// Whether a case may be one that no arguments give, as it takes `length(x)` and `NROW(x)`, or `n` and `n %/% 2`, to
/// be free of each other.
fn is_entangled(goal: &Formula, premises: &[Formula]) -> bool {
    use Word::*;
    const COMPUTED: [Word; 7] = [Min, Max, Abs, Prod, Word::Sum, Trunc, Floor];
    let computes = |word: Word| {
        COMPUTED.contains(&word)
            || matches!(word, Ceiling | Sqrt | All | Lengths)
            || !(word.is_function() || word == Index)
    };
    let is_computed = |atoms: &[RCode]| atoms.len() > 1 || atoms[0].word().is_some_and(computes);
    let is_number = |atoms: &[RCode]| is_computed(atoms) || is_extent(&atoms[0]) || is_read(&atoms[0]);
    let names = |atoms: &[RCode]| atoms.iter().flat_map(RCode::names).map(String::from).collect::<BTreeSet<_>>();
    let are_linked = |a: &[RCode], b: &[RCode]| {
        let are_extents = is_extent(&a[0]) && is_extent(&b[0]) && a[0].parts().nth(1) == b[0].parts().nth(1);
        let shares_a_number = is_number(a) && is_number(b) && !names(a).is_disjoint(&names(b));
        a != b && (are_extents || (shares_a_number && (is_computed(a) || is_computed(b))))
    };
    let (asked, given) = (goal.unknowns(), premises.iter().flat_map(Formula::unknowns).collect::<BTreeSet<_>>());
    let mut fresh = asked.iter().filter(|unknown| !given.contains(*unknown));
    fresh.any(|a| given.iter().any(|b| are_linked(a, b)))
}

/// Whether two sizes are equal wherever the premises hold.
pub fn are_equal(premises: &[RCode], a: &RCode, b: &RCode) -> Answer {
    if normal(a) == normal(b) {
        return Answer::Yes;
    }
    let equal = Word::Equal.of([a.clone(), b.clone()]);
    // A size that is `NA` claims nothing.
    match implies(premises, &Word::Not.of([Word::IsFalse.of([equal])])) {
        Answer::No => {
            let [a, b] = [a, b].map(|size| Formula::Bound(Sum::of(size)));
            if is_entangled(&a, std::slice::from_ref(&b)) && is_entangled(&b, &[a]) {
                Answer::Unsure
            } else {
                Answer::No
            }
        }
        answer => answer,
    }
}

/// What has been taken as true so far.
#[derive(Clone, Default)]
struct Case<'a> {
    bounds: BTreeSet<Sum>,
    flags: BTreeMap<&'a RCode, bool>,
    strings: Vec<(&'a RCode, &'a BTreeSet<String>, bool)>,
}

impl<'a> Case<'a> {
    /// Whether the formulas, and one part of each choice, can hold too. `None` if that takes too long to tell.
    fn extends(
        mut self,
        mut formulas: Vec<&'a Formula>,
        mut choices: Vec<&'a [Formula]>,
        left: &mut usize,
    ) -> Option<bool> {
        *left = left.checked_sub(1)?;
        let known_bounds = self.bounds.len();
        while let Some(formula) = formulas.pop() {
            match formula {
                Formula::All(parts) => formulas.extend(parts),
                Formula::Any(parts) => choices.push(parts),
                Formula::Bound(sum) => drop(self.bounds.insert(sum.clone())),
                Formula::Flag(test, outcome) if self.flags.entry(test).or_insert(*outcome) == outcome => {}
                Formula::Among(subject, texts, is_among) if self.admits(subject, texts, *is_among) => {}
                _ => return Some(false),
            }
        }
        if self.bounds.len() > known_bounds && !can_hold(self.bounds.clone())? {
            return Some(false);
        }
        if choices.is_empty() {
            return Some(true);
        }
        // The goal's choices come first, then those of the premises that are nearest to it.
        for part in choices.remove(0) {
            if self.clone().extends(vec![part], choices.clone(), left)? {
                return Some(true);
            }
        }
        Some(false)
    }

    fn admits(&mut self, subject: &'a RCode, texts: &'a BTreeSet<String>, is_among: bool) -> bool {
        self.strings.push((subject, texts, is_among));
        let known = || self.strings.iter().filter(|known| known.0 == subject);
        let fits = |text: &String| known().all(|(_, texts, is_among)| texts.contains(text) == *is_among);
        known().find(|known| known.2).is_none_or(|known| known.1.iter().any(fits))
    }
}

#[cfg(test)]
mod tests {
    use super::Answer::{No, Unsure, Yes};
    use super::*;

    fn term(code: &str) -> RCode {
        RCode::parse(&code.replace('N', "as.integer(n[[1]])").replace("rows", "NROW"))
    }

    #[test]
    fn tells_what_follows_from_what() {
        for (premises, goal, answer) in [
            (&["length(x) > 2"][..], "length(x) >= 3", Yes),
            (&["length(x) >= 2"], "length(x) >= 3", No),
            (&[], "length(x) >= 0", Yes),
            (&["length(x) != 0"], "length(x) >= 1", Yes),
            (&["N >= 0"], "!is.na(N)", Yes),
            (&["is.na(N) || N >= 0"], "N >= 0", No),
            (&["N <= 0 || length(x) >= 2 * N"], "N <= 0 || length(x) >= N", Yes),
            (&["N <= 0 || length(x) >= N"], "N <= 0 || length(x) >= 2 * N", No),
            (&["length(x) == length(y)", "length(y) >= 2"], "length(x) > 1", Yes),
            (&["typeof(x) == \"double\""], "typeof(x) %in% c(\"integer\", \"double\")", Yes),
            (&["typeof(x) %in% c(\"integer\", \"double\")"], "typeof(x) == \"double\"", No),
            (&["typeof(x) == \"list\""], "!is.null(x)", Yes),
            (&["N %in% c(1, 2)"], "N > 0 && N <= 2", Yes),
            (&["length(x) >= length(a) * length(b)"], "length(b) * length(a) <= length(x)", Yes),
            (&["isTRUE(as.double(p[[1]]) > 0)"], "isTRUE(as.double(p[[1]]) >= 1)", Unsure),
            (&["rows(x) >= 2"], "length(x) >= 2", Unsure),
            (&["length(x) >= 4"], "length(x) %/% 2 >= 1", Unsure),
        ] {
            let parsed: Vec<RCode> = premises.iter().map(|code| term(code)).collect();
            assert_eq!(implies(&parsed, &term(goal)), answer, "{premises:?} => {goal}");
        }
    }

    #[test]
    fn compares_sizes() {
        let equal = |premises: &[RCode], a, b| are_equal(premises, &term(a), &term(b));
        assert_eq!(equal(&[], "2 * (length(x) + 1)", "2 + length(x) * 2"), Yes);
        assert_eq!(equal(&[], "max(N, length(x))", "max(length(x), N)"), Yes);
        assert_eq!(equal(&[term("length(x) == length(y)")], "length(x)", "length(y)"), Yes);
        assert_eq!(equal(&[], "length(x)", "length(y)"), No);
        assert_eq!(equal(&[], "length(x) %/% 2", "length(x) %/% 2 + 1"), No);
        assert_eq!(equal(&[], "length(x)", "rows(x)"), Unsure);
    }

    /// As R has it, with `None` for `NA`. The values are those of `length(x)`, `length(y)` and `N`.
    fn evaluate(term: &RCode, values: [Option<i128>; 3]) -> Option<i128> {
        let (word, operands) = term.as_call().map_or(("", &[][..]), |(word, operands)| (word.spelling(), operands));
        let value = |position: usize| evaluate(&operands[position], values);
        let either = |decisive| [value(0), value(1)].contains(&Some(decisive)).then_some(decisive);
        Some(match (term, word) {
            (RCode::Whole(number), _) => (*number).into(),
            (_, "length") => values[usize::from(term.names().eq(["y"]))]?,
            (_, "as.integer") => values[2]?,
            (_, "is.na") => value(0).is_none().into(),
            (_, "isTRUE") => (value(0) == Some(1)).into(),
            (_, "(") => value(0)?,
            (_, "!") => 1 - value(0)?,
            (_, "&&") => either(0).or(value(0).and(value(1)))?,
            (_, "||") => either(1).or(value(0).and(value(1)))?,
            (_, "+") => value(0)? + value(1)?,
            (_, "*") => value(0)? * value(1)?,
            (_, "<") => (value(0)? < value(1)?).into(),
            (_, ">=") => (value(0)? >= value(1)?).into(),
            (_, "==") => (value(0)? == value(1)?).into(),
            _ => (value(0)? != value(1)?).into(),
        })
    }

    #[test]
    fn no_arguments_break_what_is_proved() {
        let mut state = 1_u64;
        let mut pick = |choices: &[&str]| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            choices[(state >> 33) as usize % choices.len()].to_owned()
        };
        let sizes = ["length(x)", "length(y)", "N", "2 * N", "length(x) + 1", "N * length(y)", "0", "1", "2"];
        let mut condition = || {
            let [a, b] = [(); 2].map(|()| {
                let test = format!("{} {} {}", pick(&sizes), pick(&["<", ">=", "==", "!="]), pick(&sizes));
                pick(&[&test, &test, &format!("!({test})"), &format!("!isTRUE({test})"), "is.na(N)"])
            });
            term(&format!("{a} {} {b}", pick(&["&&", "||"])))
        };
        let mut proved = 0;
        for _ in 0..500 {
            let (premise, goal) = (condition(), condition());
            if implies(std::slice::from_ref(&premise), &goal) != Yes {
                continue;
            }
            proved += 1;
            for case in 0..200 {
                let values = [Some(case % 5), Some(case / 5 % 5), Some(case / 25 - 3).filter(|&n| n < 4)];
                let holds = |term| evaluate(term, values) == Some(1);
                assert!(!holds(&premise) || holds(&goal), "{premise} => {goal} at {values:?}");
            }
        }
        assert!(proved > 50, "{proved}");
    }
}
