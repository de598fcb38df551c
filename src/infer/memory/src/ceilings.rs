//! Upper limits for numbers that depend on the data.

use sextant_context::prelude::*;

/// How many symbols deep an upper limit is sought.
const MAX_CEILING_DEPTH: u32 = 6;

/// An upper limit for a term, over the parameters.
pub fn of(cx: &mut Context, term: Term) -> Option<Term> {
    within(cx, term, MAX_CEILING_DEPTH)
}

fn within(cx: &mut Context, term: Term, depth: u32) -> Option<Term> {
    let mut sum = cx.zero;
    for (atoms, coefficient) in cx.algebra.terms.monomials(term) {
        let is_stated = atoms.iter().all(|&atom| !cx.is_opaque(atom));
        let highest = match atoms[..] {
            _ if is_stated => {
                let one = cx.algebra.terms.int(1);
                atoms.iter().fold(one, |product, &atom| cx.algebra.terms.mul(product, atom))
            }
            [atom] if coefficient > 0 && depth > 0 => {
                let limits = cx.symbols.limits(atom)?.clone().into_iter().map(|limit| within(cx, limit, depth - 1));
                let limits: Vec<Term> = limits.collect::<Option<_>>()?;
                limits.into_iter().reduce(|a, b| cx.apply(Op::Max, &[a, b]))?
            }
            _ => return None,
        };
        let part = cx.algebra.terms.scale(highest, coefficient);
        sum = cx.algebra.terms.add(sum, part);
    }
    Some(sum)
}
