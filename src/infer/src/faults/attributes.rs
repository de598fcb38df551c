//! Names, `dim` and `dimnames` that don't fit their object, and tables of names without an end.

use super::judge::{Call, Draft, Judge, Moment};
use super::reach::Reach;
use super::{Certainty, Fault};
use crate::domain::{Constant, Leaf, ObjectId, Origin, Role, Value};
use crate::machine::{Text, layout};
use crate::models::spoken_name;
use crate::objects::names;
use sextant_ir::Ty;
use sextant_shape::{Cond, Name, Range, Term, Type};

const MAX_RANK: i64 = 4;
const MAX_TABLE_NAMES: i64 = 512;

/// Two sizes that have to agree.
pub(super) struct Mismatch {
    pub at: Moment,
    /// Where they are these.
    pub case: Cond,
    pub given: Term,
    pub wanted: Term,
    /// The values of `given - wanted` that are fine.
    pub allowed: Range,
    /// R takes an empty value for none.
    pub may_be_empty: bool,
}

/// What is known of a mismatch that some input shows.
pub(super) struct Verdict {
    pub certainty: Certainty,
    pub given: String,
    pub wanted: String,
    pub instance: String,
    pub when: Option<String>,
}

impl Judge<'_> {
    pub fn verdict(&mut self, mismatch: Mismatch) -> Option<Verdict> {
        let Mismatch { at, case, given, wanted, allowed, may_be_empty } = mismatch;
        let (path, algebra) = (self.path(at), &mut self.machine.algebra);
        let (fits, is_empty) = (algebra.differ_by(given, wanted, allowed), algebra.is(given, 0));
        let fits = algebra.conds.or(fits, if may_be_empty { is_empty } else { Cond::FALSE });
        let (case, terms) = (self.surely(case, path), [given, wanted]);
        let Some(inputs) = self.inputs(&terms) else { return self.tally_verdict(Mismatch { case, ..mismatch }) };
        if fits == Cond::TRUE || inputs.iter().any(|&input| self.is_datum(input) || self.is_checked_for_each(at, input))
        {
            return None;
        }
        let (wrong, roomy) = (self.without(case, fits), self.all_within(&inputs, Range::at_least(3)));
        let (usual, fine) = (self.and(wrong, roomy), self.and(case, fits));
        let (example, is_usual) = match self.example_of_case(path, usual, &terms) {
            Some(example) => (example, true),
            None => (self.example_of_case(path, wrong, &terms)?, false),
        };
        let fine = self.and(fine, roomy);
        let is_guarded = inputs
            .iter()
            .all(|&input| self.owner(input).is_some_and(|owner| self.is_type_checked(at, owner).is_some()));
        let certainty = match () {
            _ if self.machine.algebra.conds.implies(path, wrong) => Certainty::Always,
            _ if is_usual && (is_guarded || self.example_of_case(path, fine, &terms).is_none()) => Certainty::Expected,
            _ => Certainty::Assumed,
        };
        let reach = if inputs.is_empty() && case == Cond::TRUE && self.site(at).context == 0 {
            Reach::Sure
        } else {
            self.reach(at, &inputs)
        };
        let certainty = reach.allows(certainty)?;
        let wrong = self.machine.algebra.conds.restrict(wrong, path);
        let instance = if certainty == Certainty::Always { String::new() } else { self.instance(&example, &inputs) };
        Some(Verdict {
            certainty,
            given: self.text(given),
            wanted: self.text(wanted),
            instance,
            when: self.when(at, wrong, reach),
        })
    }

    /// One size is that of a whole vector, and the other counts only the elements that pass a test.
    fn tally_verdict(&mut self, Mismatch { at, case, given, wanted, allowed, .. }: Mismatch) -> Option<Verdict> {
        let (tally, whole) = match [given, wanted].map(|size| self.tally_limit(size)) {
            [Some(limit), None] if limit == wanted && !allowed.contains(-1) => (given, wanted),
            [None, Some(limit)] if limit == given && !allowed.contains(1) => (wanted, given),
            _ => return None,
        };
        let (path, inputs) = (self.path(at), self.inputs(&[whole])?);
        let is_compared = |judge: &mut Self, _, term| {
            term != tally && judge.machine.algebra.terms.mentions(term, |atom| atom == tally)
        };
        let roomy = self.all_within(&inputs, Range::at_least(2));
        let case = self.and(case, roomy);
        self.example_of_case(path, case, &[whole]).filter(|_| self.first_test(at, is_compared).is_none())?;
        let certainty = self.reach(at, &inputs).allows(Certainty::Expected)?;
        let [given, wanted] =
            [given, wanted].map(|size| format!("{}{}", if size == tally { "at most " } else { "" }, self.text(whole)));
        Some(Verdict { certainty, given, wanted, instance: String::new(), when: None })
    }

    /// Each object that a value may be, with each length that it may have. `NULL` is left out.
    pub fn lengths(&mut self, value: &Value) -> Vec<(Cond, ObjectId, Term)> {
        let mut found = Vec::new();
        for (guard, id) in
            self.objects(value).into_iter().filter(|case| !self.machine.identity(case.1).many).collect::<Vec<_>>()
        {
            let (length, is_null) =
                (self.machine.object(id).length.clone(), self.machine.object_has_type(id, &[Type::Null]));
            let guard = self.without(guard, is_null);
            for (inner, length) in self.numbers(&length) {
                let case = self.and(guard, inner);
                found.extend(self.machine.possible(case).then_some((case, id, length)));
            }
        }
        found
    }

    /// The name of the attribute that a call sets, and its value.
    pub fn attribute_set<'a>(&mut self, call: Call<'a>) -> Option<(Name, &'a Value)> {
        let name = match call.name {
            "Rf_namesgets" => *names::NAMES,
            "Rf_dimgets" => *names::DIM,
            "Rf_dimnamesgets" => *names::DIMNAMES,
            "Rf_classgets" => *names::CLASS,
            "Rf_setAttrib" => {
                let Value::One(Leaf::Pointer(id, _)) = call.arguments.get(1)? else { return None };
                let Origin::Constant(Constant::Symbol(name)) = self.machine.identity(*id).origin else { return None };
                name
            }
            _ => return None,
        };
        Some((name, call.arguments.last().filter(|_| call.arguments.len() > 1)?))
    }

    pub fn attribute_sizes(&mut self, call: Call) {
        let Some((name, value)) =
            self.attribute_set(call).filter(|set| [*names::NAMES, *names::DIM, *names::DIMNAMES].contains(&set.0))
        else {
            return;
        };
        self.go_to(call.at);
        for (on_target, target, length) in self.lengths(&call.arguments[0]) {
            for (on_value, value, count) in self.lengths(value) {
                let case = self.and(on_target, on_value);
                let sizes = Mismatch {
                    at: call.at,
                    case,
                    given: count,
                    wanted: length,
                    allowed: Range::point(0),
                    may_be_empty: true,
                };
                let draft = match name.as_str() {
                    _ if !self.machine.possible(case) => None,
                    "names" => self.names(sizes, target, value),
                    "dim" => self.dim(sizes, target, value),
                    _ => self.dimnames(sizes, target, value),
                };
                draft.into_iter().for_each(|draft| self.report(draft.about(target)));
            }
        }
    }

    fn draft_of(&mut self, fault: Fault, at: Moment, verdict: Verdict, message: String, value: ObjectId) -> Draft {
        let made = (self.machine.identity(value).origin == Origin::Made)
            .then(|| self.place(self.machine.identity(value).site));
        let draft = Draft::new(fault, verdict.certainty, self.site(at), message + &verdict.instance);
        Draft { when: verdict.when, ..draft.related(made.flatten(), format!("{} is made here", self.name(value))) }
    }

    fn names(&mut self, sizes: Mismatch, target: ObjectId, value: ObjectId) -> Option<Draft> {
        let (at, too_few) = (sizes.at, Mismatch { allowed: Range::at_least(0), ..sizes });
        let (verdict, problem) = match self.verdict(Mismatch { allowed: Range::at_most(0), ..sizes }) {
            Some(verdict) => (verdict, "more names than it has elements"),
            None => {
                // R pads them with `NA`, which is rarely meant.
                let verdict = self.verdict(too_few)?;
                (
                    Verdict { certainty: verdict.certainty.max(Certainty::Expected), ..verdict },
                    "fewer names than it has elements",
                )
            }
        };
        let (label, message) = (
            format!("names {}, length {}", verdict.given, verdict.wanted),
            format!("{} gets {problem}", self.name(target)),
        );
        Some(self.draft_of(Fault::NamesLength, at, verdict, message, value).label(label))
    }

    fn dim(&mut self, sizes: Mismatch, target: ObjectId, value: ObjectId) -> Option<Draft> {
        let (dim, is_integer) = (self.machine.reference(value), self.machine.object_has_type(value, &[Type::Integer]));
        let product = self.machine.under(sizes.case, |machine| {
            match machine.certain(is_integer).then(|| machine.extents(&dim))? {
                Some(extents) if machine.identity(value).origin == Origin::Made => Some(machine.product(&extents)),
                _ => Some(machine.product_of(&dim)),
            }
        })?;
        let verdict = self.numbers(&product).into_iter().find_map(|(guard, given)| {
            let case = self.and(sizes.case, guard);
            self.verdict(Mismatch { case, given, may_be_empty: false, ..sizes })
        })?;
        let label = format!("product {}, length {}", verdict.given, verdict.wanted);
        let message = format!("{} gets a `dim` whose product isn't its length", self.name(target));
        Some(self.draft_of(Fault::DimProduct, sizes.at, verdict, message, value).label(label))
    }

    fn dimnames(&mut self, sizes: Mismatch, target: ObjectId, value: ObjectId) -> Option<Draft> {
        let (array, list, name) = (self.machine.reference(target), self.machine.reference(value), self.name(target));
        let dim = self.machine.under(sizes.case, |machine| machine.peek_attribute(&array, *names::DIM));
        let is_vector = self.machine.object_has_type(target, Type::VECTORS);
        if dim == self.machine.nil() && self.machine.certain(is_vector) {
            let verdict = self.verdict(Mismatch { wanted: self.machine.zero, ..sizes })?;
            let message = format!("{name} gets `dimnames`, but has no `dim`");
            return Some(self.draft_of(Fault::DimnamesLength, sizes.at, verdict, message, value).label("not an array"));
        }
        let [(_, _, rank)] = self.lengths(&dim)[..] else { return None };
        let rank_of = |judge: &Self, term| judge.machine.algebra.terms.constant(term);
        if rank_of(self, rank).and(rank_of(self, sizes.given)).is_some()
            && let Some(verdict) = self.verdict(Mismatch { wanted: rank, allowed: Range::at_most(0), ..sizes })
        {
            let (label, message) = (
                format!("length {}, dimensions {}", verdict.given, verdict.wanted),
                format!("{name} gets more `dimnames` than it has dimensions"),
            );
            return Some(self.draft_of(Fault::DimnamesLength, sizes.at, verdict, message, value).label(label));
        }
        let axes = rank_of(self, rank)
            .or(rank_of(self, sizes.given))?
            .min(rank_of(self, sizes.given).unwrap_or(2))
            .min(MAX_RANK);
        let is_list = self.machine.object_has_type(value, &[Type::List]);
        for axis in 0..axes {
            let Some((labels, extent)) = self.machine.under(sizes.case, |machine| {
                let extent = if axis < 2 { machine.extent(&array, axis) } else { machine.integer_at(&dim, axis) };
                machine.certain(is_list).then(|| (machine.element_at(&list, axis, Role::Object), extent))
            }) else {
                break;
            };
            let [(_, wanted)] = self.numbers(&extent)[..] else { continue };
            for (guard, labels, given) in self.lengths(&labels) {
                let (case, given) = (
                    self.and(sizes.case, guard),
                    self.argument_path(labels).and_then(|path| self.labelled_extent(path)).unwrap_or(given),
                );
                let Some(verdict) = self.verdict(Mismatch { case, given, wanted, ..sizes }) else { continue };
                let side = ["rows".into(), "columns".into()]
                    .get(axis as usize)
                    .cloned()
                    .unwrap_or(format!("dimension {}", axis + 1));
                let (label, message) = (
                    format!("names {}, extent {}", verdict.given, verdict.wanted),
                    format!("{name} gets the wrong number of names for its {side}"),
                );
                return Some(self.draft_of(Fault::DimnamesLength, sizes.at, verdict, message, labels).label(label));
            }
        }
        None
    }

    pub fn name_table(&mut self, call: Call) -> Option<()> {
        if !["Rf_mkNamed", "R_check_class_etc", "R_check_class_and_super"].contains(&call.name) {
            return None;
        }
        self.go_to(call.at);
        let [(_, Leaf::Pointer(table, start))] = self.machine.cases(call.arguments.get(1)?)[..] else { return None };
        let size = match self.machine.identity(table).origin {
            Origin::Global(global) => self.code.program[global].initializer.as_ref()?.size as i64,
            Origin::Stack | Origin::Heap { .. } => i64::MAX,
            _ => return None,
        };
        let start = self.machine.algebra.terms.constant(start)?;
        for count in 0..MAX_TABLE_NAMES {
            let offset = start + count * layout::POINTER;
            let at = self.machine.algebra.terms.int(offset);
            let name = if offset < size { self.machine.read(table, Some(at), Ty::Ptr, None) } else { Value::Nothing };
            let label = match name {
                Value::Nothing if count > 0 => format!("{count} names, and nothing after them"),
                _ if name == self.machine.int(0) => format!("{count} names, and then a null pointer"),
                _ if self
                    .machine
                    .texts(&name)
                    .iter()
                    .all(|text| matches!(text.1, Text::Known(text) if !text.as_str().is_empty())) =>
                {
                    continue;
                }
                _ => return None,
            };
            let message = format!("the names that `{}()` is given don't end with \"\"", spoken_name(call.name));
            self.report(Draft::new(Fault::NamesTerminator, Certainty::Always, call.site, message).label(label));
            break;
        }
        None
    }
}
