//! Whether some of a report's conditions imply another. `Yes` is proved, and `No` comes from a case that breaks it.

use crate::Word::*;
use crate::{Algebra, Cond, RCode, Range, Term, Type, TypeCodes, Word};

/// How many eliminations one question may take.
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
    let mut encoder = Encoder::new();
    let holds = encoder.cond(goal, true);
    let (mut broken, mut given) = (encoder.algebra.conds.not(holds), Vec::new());
    if encoder.algebra.conds.take_overflow() {
        return Answer::Unsure;
    }
    // What couldn't be read may say anything.
    let mut is_exact = !premises.iter().chain([goal]).flat_map(RCode::parts).any(|it| matches!(it, RCode::Opaque(_)));
    // Only the premises that are linked to the goal by their variables bear on it.
    let (mut names, mut others) = (Vec::from_iter(goal.names()), Vec::from_iter(premises));
    while let Some(at) = others.iter().position(|premise| premise.names().any(|name| names.contains(&name))) {
        names.extend(others[at].names());
        given.push(encoder.cond(others.remove(at), true));
        let narrower = encoder.algebra.conds.and(broken, given[given.len() - 1]);
        if encoder.algebra.conds.take_overflow() { is_exact = false } else { broken = narrower }
    }
    let [asked, given] =
        [vec![holds], given].map(|all| Vec::from_iter(all.into_iter().flat_map(|it| encoder.algebra.conds.terms(it))));
    match encoder.algebra.solve(broken, None, MAX_CASES) {
        Some(false) => Answer::Yes,
        Some(true) if is_exact && !encoder.is_entangled(&asked, &given) => Answer::No,
        _ => Answer::Unsure,
    }
}

/// Whether two expressions differ only in brackets and in the order of operands.
pub fn are_same(a: &RCode, b: &RCode) -> bool {
    a == b || {
        let mut encoder = Encoder::new();
        encoder.term(a) == encoder.term(b)
    }
}

/// Whether two sizes are equal wherever the premises hold.
pub fn are_equal(premises: &[RCode], a: &RCode, b: &RCode) -> Answer {
    let mut encoder = Encoder::new();
    let [first, second] = [a, b].map(|size| [encoder.term(size)]);
    if first == second {
        return Answer::Yes;
    }
    // A size that is `NA` claims nothing.
    match implies(premises, &Not.of([IsFalse.of([Equal.of([a.clone(), b.clone()])])])) {
        Answer::No if encoder.is_entangled(&first, &second) && encoder.is_entangled(&second, &first) => Answer::Unsure,
        answer => answer,
    }
}

/// Turns code into terms and conditions. All but sums and products becomes a symbol.
struct Encoder {
    algebra: Algebra,
    symbols: Vec<Uninterpreted>,
}

struct Uninterpreted {
    term: Term,
    code: RCode,
    operands: Vec<Term>,
}

impl Encoder {
    fn new() -> Encoder {
        Encoder { algebra: Algebra::new(TypeCodes::sequential()), symbols: Vec::new() }
    }

    fn term(&mut self, code: &RCode) -> Term {
        let (word, inner) = (code.word(), code.as_call().map_or(&[][..], |call| call.1));
        let mut operands: Vec<Term> = inner.iter().map(|operand| self.term(operand)).collect();
        let terms = &mut self.algebra.terms;
        match (word, &operands[..]) {
            _ if let RCode::Whole(value) = *code
                && let Ok(value) = value.try_into() =>
            {
                return terms.int(value);
            }
            (Some(Group), &[a]) => return a,
            // Counts that the code keeps in an `int` are assumed to fit in one.
            (Some(AsInteger), &[a]) if is_whole(&inner[0]) => return a,
            (Some(Minus), &[a]) => return terms.scale(a, -1),
            (Some(Minus), &[a, b]) => return terms.sub(a, b),
            (Some(Plus), &[a, b]) => return terms.add(a, b),
            (Some(Times), &[a, b]) => return terms.mul(a, b),
            (Some(Min | Max | Equal | Unequal | And | Or | Identical), _) => operands.sort_unstable(),
            _ => {}
        }
        let is_same = |it: &&Uninterpreted| {
            it.code.word() == word && it.operands == operands && (word.is_some() || it.code == *code)
        };
        self.symbols.iter().find(is_same).map(|known| known.term).unwrap_or_else(|| {
            let term = terms.symbol(if is_extent(code) { Range::at_least(0) } else { Range::ALL });
            self.symbols.push(Uninterpreted { term, code: code.clone(), operands });
            term
        })
    }

    /// The code evaluates to `wanted`, and so not to `NA`.
    fn cond(&mut self, code: &RCode, wanted: bool) -> Cond {
        let holds = match code.as_call() {
            _ if let RCode::Logical(value) = *code => value.into(),
            Some((word @ (Group | Not), [inner])) => return self.cond(inner, wanted == (word == Group)),
            Some((word @ (And | EachAnd | Or | EachOr), operands)) => {
                let needs_all = wanted == matches!(word, And | EachAnd);
                return operands.iter().fold(needs_all.into(), |so_far, operand| {
                    let (next, conds) = (self.cond(operand, wanted), &mut self.algebra.conds);
                    if needs_all { conds.and(so_far, next) } else { conds.or(so_far, next) }
                });
            }
            Some((Unequal, operands)) => return self.cond(&Equal.of(operands.to_vec()), !wanted),
            Some((word @ (IsTrue | IsFalse), [inner])) => self.cond(inner, word == IsTrue),
            Some((IsNull, [object])) => self.cond(&object.clone().has_type(&[Type::Null]), true),
            Some((In, [subject, RCode::Call(Combine, choices)])) => {
                self.cond(&Or.of(choices.iter().map(|choice| Equal.of([subject.clone(), choice.clone()]))), true)
            }
            Some((Equal | Identical, [subject, text @ RCode::Text(_)])) => {
                // Any numbers will do for strings, as long as they differ.
                let [subject, text] = [&Combine.of([subject.clone()]), text].map(|side| self.term(side));
                self.algebra.is(subject, text.index() as i64)
            }
            Some((word @ (Equal | Less | AtMost | Greater | AtLeast), [a, b])) => {
                let [a, b] = [a, b].map(|side| self.term(side));
                let (gap, limit) = (self.algebra.terms.sub(a, b), i64::from(word == Greater) - i64::from(word == Less));
                let low = if matches!(word, Less | AtMost) { i64::MIN } else { limit };
                let high = if matches!(word, Greater | AtLeast) { i64::MAX } else { limit };
                let (term, range) = match self.unknowns(&[gap]).concat().into_iter().all(is_whole) {
                    true => (gap, Range::new(low, high)),
                    false => (self.term(code), Range::point(1)),
                };
                let holds = self.algebra.within(term, range);
                return self.outcome(holds, wanted, &[a, b]);
            }
            _ => {
                let test = self.term(code);
                let holds = self.algebra.is(test, 1);
                return self.outcome(holds, wanted, &[test]);
            }
        };
        self.outcome(holds, wanted, &[])
    }

    /// A test has an outcome only if none of the numbers that its operands read is `NA`.
    fn outcome(&mut self, holds: Cond, wanted: bool, operands: &[Term]) -> Cond {
        let reads = self.unknowns(operands).concat().into_iter().filter(|unknown| is_read(unknown));
        let is_missing = Or.of(reads.map(|read| IsNa.of([read.clone()])));
        let is_present = if operands.is_empty() { Cond::TRUE } else { self.cond(&is_missing, false) };
        if wanted { self.algebra.conds.and(is_present, holds) } else { self.algebra.conds.without(is_present, holds) }
    }

    /// What the solver takes as the unknowns of some terms, each as a product.
    fn unknowns(&self, terms: &[Term]) -> Vec<Vec<&RCode>> {
        let code = |atom: Term| self.symbols.iter().find(|symbol| symbol.term == atom).map(|symbol| &symbol.code);
        let products = terms.iter().flat_map(|&term| self.algebra.terms.monomials(term));
        products.map(|it| Vec::from_iter(it.0.into_iter().filter_map(code))).filter(|it| !it.is_empty()).collect()
    }

    /// Whether a case may be one that no arguments give, as it takes `length(x)` and `NROW(x)`, or `n` and `n %/% 2`,
    /// to be free of each other.
    fn is_entangled(&self, asked: &[Term], given: &[Term]) -> bool {
        let computes = |word: Word| {
            matches!(word, Min | Max | Abs | Prod | Sum | Trunc | Floor | Ceiling | Sqrt | All | Lengths)
                || !(word.is_function() || word == Index)
        };
        let is_computed = |atoms: &[&RCode]| atoms.len() > 1 || atoms[0].word().is_some_and(computes);
        let is_number = |atoms: &[&RCode]| is_computed(atoms) || is_extent(atoms[0]) || is_read(atoms[0]);
        let are_linked = |a: &[&RCode], b: &[&RCode]| {
            let are_extents = is_extent(a[0]) && is_extent(b[0]) && a[0].parts().nth(1) == b[0].parts().nth(1);
            let shares_a_name =
                a.iter().flat_map(|it| it.names()).any(|name| b.iter().any(|it| it.names().any(|own| own == name)));
            are_extents || (shares_a_name && is_number(a) && is_number(b) && (is_computed(a) || is_computed(b)))
        };
        let given = self.unknowns(given);
        self.unknowns(asked).iter().any(|a| !given.contains(a) && given.iter().any(|b| are_linked(a, b)))
    }
}

fn is_read(code: &RCode) -> bool {
    matches!(code.word(), Some(AsInteger | AsDouble | AsLogical))
}

fn is_extent(code: &RCode) -> bool {
    matches!(
        code.as_call(),
        Some((Length | Rows | Columns | Nrow | Ncol | Nchar, _) | (Index, [RCode::Call(Dim, _), _]))
    )
}

fn is_whole(code: &RCode) -> bool {
    match code.as_call() {
        Some((AsInteger | AsLogical | Trunc | Floor | Ceiling | Quotient, _)) => true,
        Some((Group | Plus | Minus | Times | Modulo | Min | Max | Abs, operands)) => operands.iter().all(is_whole),
        _ => is_extent(code) || matches!(code, RCode::Whole(_) | RCode::Name(_)),
    }
}
