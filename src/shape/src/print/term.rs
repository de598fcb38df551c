//! Terms as R expressions. They print from the normal form, so equal terms print alike.

use super::{Binding, Code, Printer};
use crate::notation::quoted;
use crate::{Algebra, Cond, Op, Range, Term};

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
    pub(super) fn polynomial(&mut self, algebra: &mut Algebra, term: Term, given: Cond) -> Code {
        let monomials = algebra.terms.monomials(term);
        self.factored(algebra, monomials, given)
    }

    /// Pulls out the atoms that every monomial has: `n * (n - 1)`.
    pub(super) fn factored(&mut self, algebra: &mut Algebra, mut monomials: Monomials, given: Cond) -> Code {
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
        let factor = self.product(algebra, &common, 1, given).at(Binding::Product);
        let rest = self.sum(algebra, monomials, given).at(Binding::Modulo);
        Code { text: format!("{factor} * {rest}"), binding: Binding::Product }
    }

    fn sum(&mut self, algebra: &mut Algebra, monomials: Monomials, given: Cond) -> Code {
        let mut parts: Vec<_> = monomials
            .into_iter()
            .map(|(atoms, coefficient)| {
                let code = self.product(algebra, &atoms, coefficient.unsigned_abs(), given);
                let mut ranks: Vec<_> = atoms.iter().map(|&atom| rank(algebra, atom)).collect();
                ranks.sort();
                ((coefficient < 0, std::cmp::Reverse(atoms.len()), ranks), code)
            })
            .collect();
        parts.sort_by(|a, b| (&a.0, &a.1.text).cmp(&(&b.0, &b.1.text)));
        let mut parts = parts.into_iter().map(|((negative, ..), code)| (negative, code));
        let first = match parts.next() {
            None => Code::atom("0".into()),
            Some((false, code)) => code,
            Some((true, code)) => Code { text: format!("-{}", code.at(Binding::Atom)), binding: Binding::Sum },
        };
        parts.fold(first, |sum, (negative, code)| Code {
            text: format!("{} {} {}", sum.text, if negative { '-' } else { '+' }, code.at(Binding::Product)),
            binding: Binding::Sum,
        })
    }

    fn product(&mut self, algebra: &mut Algebra, atoms: &[Term], coefficient: u64, given: Cond) -> Code {
        let mut factors = self.in_order(algebra, atoms, given, Self::atom);
        if coefficient != 1 || factors.is_empty() {
            factors.insert(0, Code::atom(coefficient.to_string()));
        }
        if factors.len() == 1 {
            return factors.remove(0);
        }
        let factors: Vec<String> = factors.into_iter().map(|factor| factor.at(Binding::Atom)).collect();
        Code { text: factors.join(" * "), binding: Binding::Product }
    }

    fn in_order(
        &mut self,
        algebra: &mut Algebra,
        operands: &[Term],
        given: Cond,
        print: fn(&mut Self, &mut Algebra, Term, Cond) -> Code,
    ) -> Vec<Code> {
        let mut ranked: Vec<_> =
            operands.iter().map(|&term| (rank(algebra, term), print(self, algebra, term, given))).collect();
        ranked.sort_by(|a, b| (&a.0, &a.1.text).cmp(&(&b.0, &b.1.text)));
        ranked.into_iter().map(|entry| entry.1).collect()
    }

    fn number(&mut self, atom: Term) -> Code {
        if !self.numbered.contains(&atom) {
            self.numbered.push(atom);
        }
        Code::atom(self.name_of(atom).unwrap_or_default())
    }

    fn atom(&mut self, algebra: &mut Algebra, atom: Term, given: Cond) -> Code {
        let Some(op) = algebra.terms.op(atom) else { return self.polynomial(algebra, atom, given) };
        let arithmetic = matches!(op, Op::Add | Op::Mul | Op::Quot | Op::Rem | Op::Min | Op::Max | Op::Abs);
        if !arithmetic && !Self::is_stated(algebra, atom) {
            return self.number(atom);
        }
        if matches!(op, Op::Min | Op::Max) {
            let operands = algebra.terms.flattened(op, atom);
            let operands = self.in_order(algebra, &operands, given, Self::polynomial);
            let operands: Vec<String> = operands.into_iter().map(|code| code.text).collect();
            // To C, `NA` is the lowest number.
            let skips_na = op == Op::Max
                && algebra.terms.flattened(op, atom).into_iter().any(|operand| may_hold_na(algebra, operand, given));
            let (function, option) =
                (if op == Op::Min { "min" } else { "max" }, if skips_na { ", na.rm = TRUE" } else { "" });
            return Code::atom(format!("{function}({}{option})", operands.join(", ")));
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
        let mut operands = children.iter().map(|&child| self.polynomial(algebra, child, given));
        let mut next = || operands.next().unwrap_or_else(|| Code::atom(String::new()));
        let (a, b) = (next(), next());
        let call = |function: &str| Code::atom(format!("{function}({})", a.text));
        let element = |function: &str| Code::atom(format!("{function}({}[[{}]])", a.text, b.text));
        match op {
            Op::Int(value) => Code::atom(value.to_string()),
            Op::Real(bits) => real(f64::from_bits(bits)),
            Op::Text(text) => Code::atom(quoted(text.as_str())),
            Op::Param(index) => {
                Code::atom(self.params.get(index as usize).cloned().unwrap_or_else(|| format!("arg{}", index + 1)))
            }
            Op::Symbol(..) | Op::Cell(_) | Op::Min | Op::Max => self.number(atom),
            Op::Add | Op::RealAdd => infix(a, "+", b, Binding::Sum),
            Op::RealSub => infix(a, "-", b, Binding::Sum),
            Op::Mul | Op::RealMul => infix(a, "*", b, Binding::Product),
            Op::RealDiv => infix(a, "/", b, Binding::Product),
            Op::FloorQuot => infix(a, "%/%", b, Binding::Modulo),
            Op::Modulo => infix(a, "%%", b, Binding::Modulo),
            Op::PowerOfTwo => Code { text: format!("2^{}", a.at(Binding::Atom)), binding: Binding::Atom },
            Op::Trunc if is_whole => a,
            Op::Quot if natural => infix(a, "%/%", b, Binding::Modulo),
            Op::Rem if natural => infix(a, "%%", b, Binding::Modulo),
            Op::Quot => Code::atom(format!("trunc({})", infix(a, "/", b, Binding::Product).text)),
            Op::Rem => {
                let (a, b) = (a.at(Binding::Atom), b.at(Binding::Atom));
                Code { text: format!("{a} - {b} * trunc({a} / {b})"), binding: Binding::Sum }
            }
            Op::Abs => call("abs"),
            Op::Narrow => call("as.integer"),
            Op::Sqrt => call("sqrt"),
            Op::Floor => call("floor"),
            Op::Ceiling => call("ceiling"),
            Op::Trunc => call("trunc"),
            Op::Element | Op::Named => Code::atom(format!("{}[[{}]]", a.text, b.text)),
            Op::Attribute if b.text == "\"dim\"" => call("dim"),
            Op::Attribute if b.text == "\"names\"" => call("names"),
            Op::Attribute => Code::atom(format!("attr({}, {})", a.text, b.text)),
            Op::Length => call("length"),
            Op::TypeOf => call("typeof"),
            Op::TypeNamed => a,
            Op::AnyIndex => Code::atom("i".into()),
            Op::Product => call("prod"),
            Op::Rows => call("NROW"),
            Op::Columns => call("NCOL"),
            Op::IntegerAt if a.text.starts_with("dim(") => Code::atom(format!("{}[[{}]]", a.text, b.text)),
            Op::IntegerAt => element("as.integer"),
            Op::LogicalAt => element("as.logical"),
            Op::DoubleAt => element("as.double"),
            Op::Bytes => Code::atom(format!("nchar({}, \"bytes\", keepNA = FALSE)", a.text)),
            Op::IsS4 => call("isS4"),
            Op::IsNaN => call("is.na"),
            Op::Inherits => Code::atom(format!("inherits({}, {})", a.text, b.text)),
            Op::Spells => Code::atom(format!("identical({}, {})", a.text, b.text)),
            Op::RealLess if is_mirrored => Code::atom(format!("isTRUE({} > {})", b.text, a.text)),
            Op::RealLess => Code::atom(format!("isTRUE({} < {})", a.text, b.text)),
            Op::RealEqual => Code::atom(format!("isTRUE({} == {})", a.text, b.text)),
        }
    }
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

fn infix(left: Code, operator: &str, right: Code, binding: Binding) -> Code {
    let tighter = if binding == Binding::Sum { Binding::Product } else { Binding::Atom };
    Code { text: format!("{} {operator} {}", left.at(binding), right.at(tighter)), binding }
}

fn real(value: f64) -> Code {
    let text = match value {
        _ if value.is_nan() => "(0 / 0)".into(),
        f64::INFINITY => "(1 / 0)".into(),
        f64::NEG_INFINITY => "(-1 / 0)".into(),
        _ => format!("{value:?}"),
    };
    Code { text, binding: if value < 0.0 { Binding::Sum } else { Binding::Atom } }
}
