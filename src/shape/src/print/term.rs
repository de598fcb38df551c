//! Terms as R expressions. They print from the normal form, so equal terms print alike.

use super::Printer;
use crate::code::Precedence;
use crate::{Algebra, Cond, Op, RCode, Range, Term, Word};

type Monomials = Vec<(Vec<Term>, i64)>;

/// Orders atoms by what they are, never by when they were made: by kind, then by parameter.
pub(super) fn rank(algebra: &Algebra, term: Term) -> (bool, u8, Vec<u32>) {
    let terms = &algebra.terms;
    let kind = match terms.op(term) {
        Some(Op::TypeOf) => 0,
        Some(Op::Length | Op::Rows) => 1,
        Some(Op::Columns) => 2,
        _ if terms.constant(term).is_some() => 4,
        _ => 3,
    };
    let mut params = Vec::new();
    terms.for_each_atom(term, &mut |atom| {
        if let Some(Op::Param(index) | Op::Symbol(index, _)) = terms.op(atom) {
            params.push(index);
        }
    });
    (terms.newest_symbol(term) > 0, kind, params)
}

impl Printer {
    /// Pulls out the atoms that every monomial has: `n * (n - 1)`.
    pub(super) fn factored(&mut self, algebra: &mut Algebra, mut monomials: Monomials, given: Cond) -> RCode {
        let mut common = Vec::new();
        for atom in monomials.first().filter(|_| monomials.len() > 1).map(|first| first.0.clone()).unwrap_or_default() {
            if monomials.iter().all(|(atoms, _)| atoms.contains(&atom)) {
                for (atoms, _) in &mut monomials {
                    atoms.remove(atoms.iter().position(|&other| other == atom).unwrap_or(0));
                }
                common.push(atom);
            }
        }
        if common.is_empty() {
            return self.sum(algebra, monomials, given);
        }
        let factor = self.product(algebra, &common, 1, given);
        Word::Times.between(factor, self.sum(algebra, monomials, given))
    }

    fn sum(&mut self, algebra: &mut Algebra, monomials: Monomials, given: Cond) -> RCode {
        let parts: Vec<_> = monomials
            .into_iter()
            .map(|(atoms, coefficient)| {
                let code = self.product(algebra, &atoms, coefficient.unsigned_abs(), given);
                let mut ranks: Vec<_> = atoms.iter().map(|&atom| rank(algebra, atom)).collect();
                ranks.sort();
                ((coefficient < 0, std::cmp::Reverse(atoms.len()), ranks), code)
            })
            .collect();
        let mut parts = sorted(parts).map(|((negative, ..), code)| (negative, code));
        let first = match parts.next() {
            None => RCode::Whole(0),
            Some((false, code)) => code,
            Some((true, code)) => Word::Minus.of([code.at(Precedence::Power)]),
        };
        parts.fold(first, |sum, (negative, code)| if negative { Word::Minus } else { Word::Plus }.between(sum, code))
    }

    fn product(&mut self, algebra: &mut Algebra, atoms: &[Term], coefficient: u64, given: Cond) -> RCode {
        let mut factors = self.in_order(algebra, atoms, given, Self::atom);
        if coefficient != 1 || factors.is_empty() {
            factors.insert(0, RCode::Whole(coefficient));
        }
        if factors.len() == 1 {
            return factors.remove(0);
        }
        let factors = factors.into_iter().map(|factor| factor.at(Precedence::Power));
        factors.reduce(|product, factor| Word::Times.of([product, factor])).unwrap_or_default()
    }

    fn in_order(
        &mut self,
        algebra: &mut Algebra,
        operands: &[Term],
        given: Cond,
        print: fn(&mut Self, &mut Algebra, Term, Cond) -> RCode,
    ) -> Vec<RCode> {
        let ranked = operands.iter().map(|&term| (rank(algebra, term), print(self, algebra, term, given)));
        sorted(ranked.collect()).map(|entry| entry.1).collect()
    }

    fn number(&mut self, atom: Term) -> RCode {
        if !self.numbered.contains(&atom) {
            self.numbered.push(atom);
        }
        self.name_of(atom).unwrap_or_default()
    }

    fn atom(&mut self, algebra: &mut Algebra, atom: Term, given: Cond) -> RCode {
        let Some(op) = algebra.terms.op(atom) else { return self.term(algebra, atom, given) };
        let arithmetic = matches!(op, Op::Add | Op::Mul | Op::Quot | Op::Rem | Op::Min | Op::Max | Op::Abs);
        if !arithmetic && !Self::is_stated(algebra, atom) {
            return self.number(atom);
        }
        if matches!(op, Op::Min | Op::Max) {
            let operands = algebra.terms.flattened(op, atom);
            let printed = self.in_order(algebra, &operands, given, Self::term);
            // To C, `NA` is the lowest number.
            let skips_na = op == Op::Max && operands.into_iter().any(|operand| may_hold_na(algebra, operand, given));
            let option = skips_na.then(|| RCode::Named("na.rm".into(), RCode::Logical(true).into()));
            return if op == Op::Min { Word::Min } else { Word::Max }.of(printed.into_iter().chain(option));
        }
        let mut children = algebra.terms.children(atom);
        if matches!(op, Op::RealAdd | Op::RealMul) {
            children.sort_by_cached_key(|&child| rank(algebra, child));
        }
        if matches!(op, Op::Element | Op::IntegerAt | Op::LogicalAt | Op::DoubleAt)
            && algebra.terms.op(children[1]) != Some(Op::AnyIndex)
        {
            children[1] = algebra.terms.shift(children[1], 1);
        }
        let natural =
            matches!(op, Op::Quot | Op::Rem) && children.iter().all(|&child| is_natural(algebra, child, given));
        let is_whole =
            children.first().is_some_and(|&child| matches!(algebra.terms.op(child), Some(Op::Floor | Op::Ceiling)));
        let is_mirrored = children.first().is_some_and(|&child| {
            matches!(algebra.terms.op(child), None | Some(Op::Real(_))) && algebra.terms.size(child) == 1
        });
        let mut operands = children.iter().map(|&child| self.term(algebra, child, given));
        let [a, b] = [(); 2].map(|()| operands.next().unwrap_or_default());
        match op {
            Op::Int(value) => RCode::integer(value),
            Op::Real(bits) => real(f64::from_bits(bits)),
            Op::Text(text) => RCode::Text(text.as_str().into()),
            Op::Param(index) => {
                RCode::Name(self.params.get(index as usize).cloned().unwrap_or_else(|| format!("arg{}", index + 1)))
            }
            Op::Symbol(..) | Op::Cell(_) | Op::Min | Op::Max => self.number(atom),
            Op::Add | Op::RealAdd => Word::Plus.between(a, b),
            Op::RealSub => Word::Minus.between(a, b),
            Op::Mul | Op::RealMul => Word::Times.between(a, b),
            Op::RealDiv => Word::Over.between(a, b),
            Op::Quot if !natural => Word::Trunc.of([Word::Over.between(a, b)]),
            Op::Rem if !natural => {
                let [a, b] = [a, b].map(|operand| operand.at(Precedence::Power));
                let quotient = Word::Trunc.of([Word::Over.of([a.clone(), b.clone()])]);
                Word::Minus.of([a, Word::Times.of([b, quotient])])
            }
            Op::FloorQuot | Op::Quot => Word::Quotient.between(a, b),
            Op::Modulo | Op::Rem => Word::Modulo.between(a, b),
            Op::PowerOfTwo => Word::Power.between(RCode::Whole(2), a),
            Op::Trunc if is_whole => a,
            Op::Abs => Word::Abs.of([a]),
            Op::Narrow => Word::AsInteger.of([a]),
            Op::Sqrt => Word::Sqrt.of([a]),
            Op::Floor => Word::Floor.of([a]),
            Op::Ceiling => Word::Ceiling.of([a]),
            Op::Trunc => Word::Trunc.of([a]),
            Op::Element | Op::Named => Word::Index.of([a, b]),
            Op::Attribute if b == RCode::Text("dim".into()) => Word::Dim.of([a]),
            Op::Attribute if b == RCode::Text("names".into()) => Word::Names.of([a]),
            Op::Attribute => Word::Attr.of([a, b]),
            Op::Length => Word::Length.of([a]),
            Op::TypeOf => Word::TypeOf.of([a]),
            Op::TypeNamed => a,
            Op::AnyIndex => RCode::any_index(),
            Op::Product => Word::Prod.of([a]),
            Op::Rows => Word::Rows.of([a]),
            Op::Columns => Word::Columns.of([a]),
            Op::IntegerAt if a.word() == Some(Word::Dim) => Word::Index.of([a, b]),
            Op::IntegerAt => Word::AsInteger.of([Word::Index.of([a, b])]),
            Op::LogicalAt => Word::AsLogical.of([Word::Index.of([a, b])]),
            Op::DoubleAt => Word::AsDouble.of([Word::Index.of([a, b])]),
            Op::Bytes => {
                let option = RCode::Named("keepNA".into(), RCode::Logical(false).into());
                Word::Nchar.of([a, RCode::Text("bytes".into()), option])
            }
            Op::IsS4 => Word::IsS4.of([a]),
            Op::IsNaN => Word::IsNa.of([a]),
            Op::Inherits => Word::Inherits.of([a, b]),
            Op::Spells => Word::Identical.of([a, b]),
            Op::RealLess if is_mirrored => Word::IsTrue.of([Word::Greater.of([b, a])]),
            Op::RealLess => Word::IsTrue.of([Word::Less.of([a, b])]),
            Op::RealEqual => Word::IsTrue.of([Word::Equal.of([a, b])]),
        }
    }
}

/// By rank, and else alphabetically.
fn sorted<Rank: Ord>(mut ranked: Vec<(Rank, RCode)>) -> impl Iterator<Item = (Rank, RCode)> {
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.to_string().cmp(&b.1.to_string())));
    ranked.into_iter()
}

fn may_hold_na(algebra: &mut Algebra, term: Term, given: Cond) -> bool {
    let atoms = algebra
        .terms
        .monomials(term)
        .into_iter()
        .filter_map(|(atoms, coefficient)| (coefficient == 1 && atoms.len() == 1).then(|| atoms[0]));
    atoms.collect::<Vec<_>>().into_iter().any(|atom| super::missing::may_be_na_under(algebra, atom, given))
}

/// Also knows that `n * (n - 1)` is never negative.
fn is_natural(algebra: &mut Algebra, term: Term, given: Cond) -> bool {
    let first = algebra.terms.monomials(term).first().and_then(|entry| entry.0.first().copied());
    let is_consecutive_product = |atom: Term| {
        let other = algebra.terms.divide_exactly(term, atom).map(|other| algebra.terms.sub(other, atom));
        other.and_then(|gap| algebra.terms.constant(gap)).is_some_and(|gap| gap.abs() == 1)
    };

    first.is_some_and(is_consecutive_product) || algebra.proves(given, term, Range::at_least(0))
}

fn real(value: f64) -> RCode {
    match value {
        _ if !value.is_finite() => Word::Group.of([Word::Over.of([value.signum() as i64, 0].map(RCode::integer))]),
        ..0.0 => Word::Minus.of([real(-value)]),
        _ => RCode::Real(value.to_bits()),
    }
}
