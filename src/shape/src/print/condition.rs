//! Conditions as R expressions.

use super::Printer;
use super::missing::{Wanted, allowing_na, is_read, may_be_na_under, stays_in_bounds};
use super::term::rank;
use crate::condition::{Cube, Literal};
use crate::{Algebra, Cond, Op, RCode, Range, Term, Type, Word};

/// Longer conditions give way to weaker ones.
const MAX_LITERALS: usize = 9;
const MAX_CLAUSE_LITERALS: usize = 3;
/// Larger diagrams aren't worth the search for a short form.
const MAX_TESTS: usize = 300;

/// Expressions of which one holds, or of which all hold. A chain of the other kind reads better in brackets.
fn junction(any: bool, members: impl IntoIterator<Item = RCode>) -> RCode {
    let (word, other) = if any { (Word::Or, Word::And) } else { (Word::And, Word::Or) };
    let members = Vec::from_iter(members);
    let other = (members.len() > 1).then_some(other);
    word.joining(
        members.into_iter().map(|it| if other.is_some() && it.word() == other { Word::Group.of([it]) } else { it }),
    )
}

/// The test, or its negation.
fn signed(holds: bool, test: RCode) -> RCode {
    if holds { test } else { Word::Not.of([test]) }
}

fn stated_part(algebra: &mut Algebra, cond: Cond) -> Cond {
    let cond = algebra.conds.without_symbols_after(cond, 0);
    let terms = algebra.conds.terms(cond);
    let is_type = |term: Term| algebra.terms.op(term).is_some_and(Op::is_type_code);
    // R has no expression for a type's number.
    let hidden =
        |&term: &Term| !Printer::is_stated(algebra, term) || (!is_type(term) && algebra.terms.mentions(term, is_type));
    let hidden: Vec<Term> = terms.into_iter().filter(hidden).collect();
    if hidden.is_empty() { cond } else { algebra.conds.without_terms(cond, |term| hidden.contains(&term)) }
}

impl Printer {
    /// An expression that is true wherever `cond` and `care` hold; `None` if that would say nothing.
    pub fn necessary(&mut self, algebra: &mut Algebra, cond: Cond, care: Cond) -> Option<RCode> {
        if algebra.conds.implies(care, cond) {
            return None;
        }
        let occurs = algebra.conds.and(cond, care);
        let (mut cond, mut care) = (stated_part(algebra, occurs), stated_part(algebra, care));
        if algebra.conds.is_larger_than(cond, MAX_TESTS) || algebra.conds.is_larger_than(care, MAX_TESTS) {
            (cond, care) = (algebra.conds.separated(cond), algebra.conds.separated(care));
        }
        let exact = allowing_na(algebra, cond, care, occurs);
        self.shortest(algebra, exact).or_else(|| {
            let weaker = algebra.conds.separated(cond);
            let weaker = allowing_na(algebra, weaker, care, occurs);
            self.shortest(algebra, weaker)
        })
    }

    /// A simple test as it stands, for a caller that has seen to it that its operands can be evaluated.
    pub fn literally(&mut self, algebra: &mut Algebra, cond: Cond) -> Option<RCode> {
        (stated_part(algebra, cond) == cond)
            .then(|| self.shortest(algebra, Wanted::plain(cond, Cond::TRUE, Cond::TRUE)))?
    }

    /// An expression that is `TRUE` or `FALSE` just as `cond` is, wherever `care` holds.
    pub fn exact(&mut self, algebra: &mut Algebra, cond: Cond, care: Cond) -> Option<RCode> {
        let [yes, no] =
            [algebra.conds.and(care, cond), algebra.conds.without(care, cond)].map(|side| stated_part(algebra, side));
        let care = algebra.conds.or(yes, no);
        if algebra.conds.intersects(yes, no) || algebra.conds.is_larger_than(care, MAX_TESTS) {
            return None;
        }
        let cond = algebra.conds.restrict(yes, care);
        let tested = algebra.conds.terms(cond);
        let never_na = algebra.terms.atoms(&tested).into_iter().all(|atom| !may_be_na_under(algebra, atom, care));
        never_na.then(|| self.shortest(algebra, Wanted::plain(cond, care, yes)))?
    }

    /// Conditions on several sizes at once, each of which is true wherever `cond` is. `care` must be, too.
    pub fn clauses(&mut self, algebra: &mut Algebra, cond: Cond, care: Cond) -> Vec<RCode> {
        let terms = &algebra.terms;
        let is_size = |atom: Term| matches!(terms.op(atom), Some(Op::Length | Op::Rows | Op::Columns | Op::Param(_)));
        let mut others = algebra.conds.terms(cond);
        others.retain(|&term| terms.mentions(term, |atom| !is_size(atom)));
        let [cond, care] = [cond, care].map(|cond| algebra.conds.without_terms(cond, |term| others.contains(&term)));
        let excluded = algebra.conds.not(cond);
        let cubes = algebra.conds.cover(excluded, care, 3 * MAX_LITERALS).unwrap_or_default();
        let short = cubes.into_iter().filter(|cube| (1..=MAX_CLAUSE_LITERALS).contains(&cube.len()));
        short.map(|cube| self.cube(algebra, &cube, false, care)).collect()
    }

    fn shortest(&mut self, algebra: &mut Algebra, Wanted { cond, care, source, hazards }: Wanted) -> Option<RCode> {
        if algebra.conds.implies(care, cond) || !algebra.conds.intersects(care, cond) {
            return None;
        }
        let opposite = algebra.conds.not(cond);
        // The two forms of a test of one term are the same.
        let (mut forms, count) = (Vec::new(), if algebra.conds.terms(cond).len() == 1 { 1 } else { 2 });
        for (any, covered) in [(true, cond), (false, opposite)].into_iter().take(count) {
            let Some(mut cubes) = algebra.conds.cover(covered, care, MAX_LITERALS) else { continue };
            // Tests of types and lengths go first, as they guard the reads of elements.
            cubes.iter_mut().for_each(|cube| cube.sort_by_cached_key(|literal| rank(algebra, literal.term)));
            cubes.sort_by_cached_key(|cube| {
                let reads =
                    cube.iter().any(|literal| algebra.terms.mentions(literal.term, |atom| is_read(algebra, atom)));
                (reads, cube.iter().map(|literal| rank(algebra, literal.term)).collect::<Vec<_>>())
            });
            if !stays_in_bounds(algebra, &cubes, care, source) {
                continue;
            }
            let met = hazards.iter().filter(|hazard| hazard.is_met(algebra, &cubes)).collect::<Vec<_>>();
            let excused = met.into_iter().fold(Cond::FALSE, |any, hazard| algebra.conds.or(any, hazard.unreadable));
            if algebra.conds.implies(care, excused) {
                continue;
            }
            let excuses = algebra.conds.cover(excused, care, MAX_LITERALS)?;
            cubes.retain(|cube| {
                let covered = algebra.conds.conjunction(cube);
                !any || !algebra.conds.implies(covered, excused)
            });
            let mut parts: Vec<RCode> = excuses.iter().map(|cube| self.cube(algebra, cube, true, care)).collect();
            let groups: Vec<RCode> = cubes.iter().map(|cube| self.cube(algebra, cube, any, care)).collect();
            parts.push(junction(any, groups));
            forms.push(junction(true, parts));
        }
        forms.into_iter().min_by_key(RCode::width)
    }

    /// The cube, or its negation.
    fn cube(&mut self, algebra: &mut Algebra, cube: &Cube, positive: bool, care: Cond) -> RCode {
        let literals = cube.iter().map(|&Literal { term, holds }| {
            let holds = if positive { holds } else { algebra.conds.not(holds) };
            self.literal(algebra, term, holds, care)
        });
        junction(!positive, literals.collect::<Vec<_>>())
    }

    fn literal(&mut self, algebra: &mut Algebra, term: Term, holds: Cond, care: Cond) -> RCode {
        let possible = algebra.conds.about(care, term);
        let [yes, no] = [algebra.conds.and(possible, holds), algebra.conds.without(possible, holds)].map(|side| {
            let clipped =
                algebra.conds.intervals(side).into_iter().map(|range| range.intersect(algebra.terms.range(term)));
            clipped.collect::<Vec<Range>>()
        });
        let has = |ranges: &[Range], value: i64| ranges.iter().any(|range| range.contains(value));
        let code = self.term(algebra, term, care);
        match algebra.terms.op(term) {
            Some(Op::TypeOf) => {
                let types = |ranges: &[Range]| -> Vec<Type> {
                    Type::ALL.iter().copied().filter(|&ty| has(ranges, algebra.types.code(ty))).collect()
                };
                let (yes, no) = (types(&yes), types(&no));
                type_test(self.term(algebra, algebra.terms.child(term, 0), care), &yes, &no)
            }
            Some(Op::TypeNamed) => {
                let (holds, listed) = if has(&yes, -1) { (false, &no) } else { (true, &yes) };
                let types = Type::ALL.iter().filter(|&&ty| has(listed, algebra.types.code(ty)));
                let names: Vec<_> = types.flat_map(|ty| ty.spellings()).map(|name| RCode::Text(name.into())).collect();
                match &names[..] {
                    [only] => signed(holds, Word::Identical.of([code, only.clone()])),
                    _ => signed(holds, Word::In.of([code, Word::Combine.of(names)])),
                }
            }
            Some(Op::LogicalAt) => match (has(&yes, Algebra::NA), has(&yes, 0), has(&yes, 1)) {
                (na @ true, false, false) | (na @ false, true, true) => signed(na, Word::IsNa.of([code])),
                (na, zero, one) if zero != one => {
                    signed(!na, if one != na { Word::IsTrue } else { Word::IsFalse }.of([code]))
                }
                (all, ..) => RCode::Logical(all),
            },
            Some(Op::IsS4 | Op::Inherits | Op::Spells | Op::IsNaN | Op::RealLess | Op::RealEqual) => {
                signed(has(&yes, 1), code)
            }
            Some(Op::IntegerAt) => {
                let numbers = |ranges: &[Range]| -> Vec<Range> {
                    let clipped = ranges.iter().map(|range| range.intersect(Range::at_least(Algebra::NA + 1)));
                    clipped.filter(|range| !range.is_empty()).collect()
                };
                let (is_na, allows_na) = (Word::IsNa.of([code]), has(&yes, Algebra::NA));
                let (yes, no) = (numbers(&yes), numbers(&no));
                if !allows_na && no.is_empty() {
                    return Word::Not.of([is_na]);
                }
                let number = (!yes.is_empty()).then(|| self.comparison(algebra, term, &yes, &no, care));
                junction(true, allows_na.then_some(is_na).into_iter().chain(number))
            }
            _ => self
                .attribute_test(algebra, term, &yes, &no, care)
                .unwrap_or_else(|| self.comparison(algebra, term, &yes, &no, care)),
        }
    }

    /// The usual words for a test on the length of `dim` or `class`.
    fn attribute_test(
        &mut self,
        algebra: &mut Algebra,
        term: Term,
        yes: &[Range],
        no: &[Range],
        care: Cond,
    ) -> Option<RCode> {
        let terms = &algebra.terms;
        let attribute = (terms.op(term) == Some(Op::Length)).then(|| terms.child(term, 0))?;
        let name = (terms.op(attribute) == Some(Op::Attribute)).then(|| terms.op(terms.child(attribute, 1)))??;
        let object = terms.child(attribute, 0);
        let predicates =
            [("dim", 2, Word::IsMatrix, true), ("dim", 0, Word::IsArray, false), ("class", 0, Word::IsObject, false)];
        predicates.into_iter().find_map(|(attribute, length, predicate, meaning)| {
            let holds = [(yes, meaning), (no, !meaning)].into_iter().find(|side| side.0 == [Range::point(length)])?.1;
            (name == Op::Text(attribute.into()))
                .then(|| signed(holds, predicate.of([self.term(algebra, object, care)])))
        })
    }

    /// `term` is in one of `yes` and in none of `no`; other values can't occur.
    fn comparison(&mut self, algebra: &mut Algebra, term: Term, yes: &[Range], no: &[Range], care: Cond) -> RCode {
        let (mut left, mut right): (Vec<_>, Vec<_>) =
            algebra.terms.monomials(term).into_iter().partition(|entry| entry.1 > 0);
        right.iter_mut().for_each(|entry| entry.1 = entry.1.saturating_neg());
        let side_rank =
            |side: &[(Vec<Term>, i64)]| side.iter().flat_map(|entry| &entry.0).map(|&atom| rank(algebra, atom)).min();
        let mirrored = !right.is_empty() && side_rank(&right) < side_rank(&left);
        if mirrored {
            std::mem::swap(&mut left, &mut right);
        }
        let left = self.factored(algebra, left, care);
        let mut compare = |operator: Word, bound: i64| {
            let (operator, mirror, bound) = match (operator, bound) {
                (Word::AtMost, -1) => (Word::Less, Word::Greater, 0),
                (Word::AtLeast, 1) => (Word::Greater, Word::Less, 0),
                (Word::AtMost, _) => (operator, Word::AtLeast, bound),
                (Word::AtLeast, _) => (operator, Word::AtMost, bound),
                _ => (operator, operator, bound),
            };
            let constant = (bound != 0).then(|| (Vec::new(), if mirrored { bound.saturating_neg() } else { bound }));
            let right = self.factored(algebra, right.iter().cloned().chain(constant).collect(), care);
            if mirrored { mirror } else { operator }.of([left.clone(), right])
        };
        if let ([only], 2..) = (no, yes.len())
            && let Some(value) = only.single()
        {
            return compare(Word::Unequal, value);
        }
        let mut runs: Vec<Range> = Vec::new();
        for &range in yes {
            match runs.last_mut() {
                Some(last) if !no.iter().any(|gap| last.high < gap.low && gap.high < range.low) => {
                    last.high = range.high
                }
                _ => runs.push(range),
            }
        }
        let runs = runs.into_iter().map(|run| match run.single() {
            Some(value) => compare(Word::Equal, value),
            None => {
                let low = no.iter().any(|gap| gap.high < run.low).then(|| compare(Word::AtLeast, run.low));
                let high = no.iter().any(|gap| gap.low > run.high).then(|| compare(Word::AtMost, run.high));
                let anything = (low.is_none() && high.is_none()).then_some(RCode::Logical(true));
                junction(false, low.into_iter().chain(high).chain(anything))
            }
        });
        let runs: Vec<RCode> = runs.collect();
        if runs.is_empty() { RCode::Logical(false) } else { junction(true, runs) }
    }
}

fn type_test(object: RCode, yes: &[Type], no: &[Type]) -> RCode {
    let holds = no.len() >= yes.len();
    match if holds { yes } else { no } {
        [] => RCode::Logical(!holds),
        [Type::Null] => signed(holds, Word::IsNull.of([object])),
        [only] if !holds => Word::Unequal.of([Word::TypeOf.of([object]), RCode::Text(only.name().into())]),
        types => signed(holds, object.has_type(types)),
    }
}
