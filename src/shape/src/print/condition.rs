//! Conditions as R expressions.

use super::Printer;
use super::missing::{Wanted, allowing_na, is_read, may_be_na_under, stays_in_bounds};
use super::term::rank;
use crate::condition::{Cube, Literal};
use crate::notation::quoted;
use crate::{Algebra, Cond, Op, Range, Term, Type};

/// Longer conditions give way to weaker ones.
const MAX_LITERALS: usize = 9;
const MAX_CLAUSE_LITERALS: usize = 3;
/// Larger diagrams aren't worth the search for a short form.
const MAX_TESTS: usize = 300;

/// Expressions of which one holds, or of which all hold.
struct Junction {
    parts: Vec<String>,
    any: bool,
}

impl Junction {
    fn of(any: bool, members: impl IntoIterator<Item = Junction>) -> Junction {
        let members: Vec<Junction> = members.into_iter().collect();
        let alone = members.len() == 1;
        let mut joined = Junction { parts: Vec::new(), any };
        for member in members {
            match member {
                _ if alone => return member,
                _ if member.any == any || member.parts.len() == 1 => joined.parts.extend(member.parts),
                _ => joined.parts.push(format!("({})", member.text())),
            }
        }
        joined
    }

    fn single(text: String) -> Junction {
        Junction { parts: vec![text], any: true }
    }

    fn text(&self) -> String {
        self.parts.join(if self.any { " || " } else { " && " })
    }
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
    pub fn necessary(&mut self, algebra: &mut Algebra, cond: Cond, care: Cond) -> Option<String> {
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
    pub fn literally(&mut self, algebra: &mut Algebra, cond: Cond) -> Option<String> {
        (stated_part(algebra, cond) == cond)
            .then(|| self.shortest(algebra, Wanted::plain(cond, Cond::TRUE, Cond::TRUE)))?
    }

    /// An expression that is `TRUE` or `FALSE` just as `cond` is, wherever `care` holds.
    pub fn exact(&mut self, algebra: &mut Algebra, cond: Cond, care: Cond) -> Option<String> {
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
    pub fn clauses(&mut self, algebra: &mut Algebra, cond: Cond, care: Cond) -> Vec<String> {
        let terms = &algebra.terms;
        let is_size = |atom: Term| matches!(terms.op(atom), Some(Op::Length | Op::Rows | Op::Columns | Op::Param(_)));
        let mut others = algebra.conds.terms(cond);
        others.retain(|&term| terms.mentions(term, |atom| !is_size(atom)));
        let [cond, care] = [cond, care].map(|cond| algebra.conds.without_terms(cond, |term| others.contains(&term)));
        let excluded = algebra.conds.not(cond);
        let cubes = algebra.conds.cover(excluded, care, 3 * MAX_LITERALS).unwrap_or_default();
        let short = cubes.into_iter().filter(|cube| (1..=MAX_CLAUSE_LITERALS).contains(&cube.len()));
        short.map(|cube| self.cube(algebra, &cube, false, care).text()).collect()
    }

    fn shortest(&mut self, algebra: &mut Algebra, Wanted { cond, care, source, hazards }: Wanted) -> Option<String> {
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
            let mut parts: Vec<Junction> = excuses.iter().map(|cube| self.cube(algebra, cube, true, care)).collect();
            let groups: Vec<Junction> = cubes.iter().map(|cube| self.cube(algebra, cube, any, care)).collect();
            parts.push(Junction::of(any, groups));
            forms.push(Junction::of(true, parts).text());
        }
        forms.into_iter().min_by_key(String::len)
    }

    /// The cube, or its negation.
    fn cube(&mut self, algebra: &mut Algebra, cube: &Cube, positive: bool, care: Cond) -> Junction {
        let literals = cube.iter().map(|&Literal { term, holds }| {
            let holds = if positive { holds } else { algebra.conds.not(holds) };
            self.literal(algebra, term, holds, care)
        });
        Junction::of(!positive, literals.collect::<Vec<_>>())
    }

    fn literal(&mut self, algebra: &mut Algebra, term: Term, holds: Cond, care: Cond) -> Junction {
        let possible = algebra.conds.about(care, term);
        let [yes, no] = [algebra.conds.and(possible, holds), algebra.conds.without(possible, holds)].map(|side| {
            let clipped =
                algebra.conds.intervals(side).into_iter().map(|range| range.intersect(algebra.terms.range(term)));
            clipped.collect::<Vec<Range>>()
        });
        let has = |ranges: &[Range], value: i64| ranges.iter().any(|range| range.contains(value));
        let text = self.term(algebra, term, care);
        Junction::single(match algebra.terms.op(term) {
            Some(Op::TypeOf) => {
                let types = |ranges: &[Range]| -> Vec<Type> {
                    Type::ALL.iter().copied().filter(|&ty| has(ranges, algebra.types.code(ty))).collect()
                };
                let (yes, no) = (types(&yes), types(&no));
                type_test(&self.term(algebra, algebra.terms.child(term, 0), care), &yes, &no)
            }
            Some(Op::TypeNamed) => {
                let (negated, listed) = if has(&yes, -1) { ("!", &no) } else { ("", &yes) };
                let types = Type::ALL.iter().filter(|&&ty| has(listed, algebra.types.code(ty)));
                let names: Vec<String> = types.flat_map(|ty| ty.spellings()).map(quoted).collect();
                match &names[..] {
                    [only] => format!("{negated}identical({text}, {only})"),
                    _ => format!("{negated}{text} %in% c({})", names.join(", ")),
                }
            }
            Some(Op::LogicalAt) => match (has(&yes, Algebra::NA), has(&yes, 0), has(&yes, 1)) {
                (true, false, false) => format!("is.na({text})"),
                (false, true, true) => format!("!is.na({text})"),
                (na, false, true) | (na, true, false) => {
                    format!(
                        "{}is{}({text})",
                        if na { "!" } else { "" },
                        if has(&yes, 1) != na { "TRUE" } else { "FALSE" }
                    )
                }
                (all, ..) => all.to_string().to_uppercase(),
            },
            Some(Op::IsS4 | Op::Inherits | Op::Spells | Op::IsNaN | Op::RealLess | Op::RealEqual) => {
                format!("{}{text}", if has(&yes, 1) { "" } else { "!" })
            }
            Some(Op::IntegerAt) => {
                let numbers = |ranges: &[Range]| -> Vec<Range> {
                    let clipped = ranges.iter().map(|range| range.intersect(Range::at_least(Algebra::NA + 1)));
                    clipped.filter(|range| !range.is_empty()).collect()
                };
                let is_na = has(&yes, Algebra::NA).then(|| Junction::single(format!("is.na({text})")));
                let (yes, no) = (numbers(&yes), numbers(&no));
                if is_na.is_some() || !no.is_empty() {
                    let number = (!yes.is_empty()).then(|| self.comparison(algebra, term, &yes, &no, care));
                    return Junction::of(true, is_na.into_iter().chain(number));
                }
                format!("!is.na({text})")
            }
            _ => match self.attribute_test(algebra, term, &yes, &no, care) {
                Some(test) => test,
                None => return self.comparison(algebra, term, &yes, &no, care),
            },
        })
    }

    /// The usual words for a test on the length of `dim` or `class`.
    fn attribute_test(
        &mut self,
        algebra: &mut Algebra,
        term: Term,
        yes: &[Range],
        no: &[Range],
        care: Cond,
    ) -> Option<String> {
        let terms = &algebra.terms;
        let attribute = (terms.op(term) == Some(Op::Length)).then(|| terms.child(term, 0))?;
        let name = (terms.op(attribute) == Some(Op::Attribute)).then(|| terms.op(terms.child(attribute, 1)))??;
        let object = terms.child(attribute, 0);
        let predicates =
            [("dim", 2, "is.matrix", true), ("dim", 0, "is.array", false), ("class", 0, "is.object", false)];
        predicates.into_iter().find_map(|(attribute, length, predicate, meaning)| {
            let holds = [(yes, meaning), (no, !meaning)].into_iter().find(|side| side.0 == [Range::point(length)])?.1;
            (name == Op::Text(attribute.into()))
                .then(|| format!("{}{predicate}({})", if holds { "" } else { "!" }, self.term(algebra, object, care)))
        })
    }

    /// `term` is in one of `yes` and in none of `no`; other values can't occur.
    fn comparison(&mut self, algebra: &mut Algebra, term: Term, yes: &[Range], no: &[Range], care: Cond) -> Junction {
        let (mut left, mut right): (Vec<_>, Vec<_>) =
            algebra.terms.monomials(term).into_iter().partition(|entry| entry.1 > 0);
        right.iter_mut().for_each(|entry| entry.1 = entry.1.saturating_neg());
        let side_rank =
            |side: &[(Vec<Term>, i64)]| side.iter().flat_map(|entry| &entry.0).map(|&atom| rank(algebra, atom)).min();
        let mirrored = !right.is_empty() && side_rank(&right) < side_rank(&left);
        if mirrored {
            std::mem::swap(&mut left, &mut right);
        }
        let left = self.factored(algebra, left, care).text;
        let mut compare = |operator: &str, bound: i64| {
            let (operator, bound) = match (operator, bound) {
                ("<=", -1) => ("<", 0),
                (">=", 1) => (">", 0),
                other => other,
            };
            let flip = |character| match character {
                '<' if mirrored => '>',
                '>' if mirrored => '<',
                other => other,
            };
            let constant = (bound != 0).then(|| (Vec::new(), if mirrored { bound.saturating_neg() } else { bound }));
            let right = self.factored(algebra, right.iter().cloned().chain(constant).collect(), care).text;
            Junction::single(format!("{left} {} {right}", operator.chars().map(flip).collect::<String>()))
        };
        if let ([only], 2..) = (no, yes.len())
            && let Some(value) = only.single()
        {
            return compare("!=", value);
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
            Some(value) => compare("==", value),
            None => {
                let low = no.iter().any(|gap| gap.high < run.low).then(|| compare(">=", run.low));
                let high = no.iter().any(|gap| gap.low > run.high).then(|| compare("<=", run.high));
                let anything = (low.is_none() && high.is_none()).then(|| Junction::single("TRUE".into()));
                Junction::of(false, low.into_iter().chain(high).chain(anything))
            }
        });
        let runs: Vec<Junction> = runs.collect();
        if runs.is_empty() { Junction::single("FALSE".into()) } else { Junction::of(true, runs) }
    }
}

fn type_test(object: &str, yes: &[Type], no: &[Type]) -> String {
    let negated = no.len() < yes.len();
    let not = if negated { "!" } else { "" };
    match if negated { no } else { yes } {
        [] => negated.to_string().to_uppercase(),
        [Type::Null] => format!("{not}is.null({object})"),
        [only] => format!("typeof({object}) {} {}", if negated { "!=" } else { "==" }, quoted(only.name())),
        several => {
            let names: Vec<String> = several.iter().map(|ty| quoted(ty.name())).collect();
            format!("{not}typeof({object}) %in% c({})", names.join(", "))
        }
    }
}
