use crate::evidence::{Draft, Returned, RunView, SizePair, calls, naming, places, report, sizes, values};
use crate::{Hook, Rule, Set};
use sextant_library::{Cell, Operation, attribute};
use sextant_models::objects;
use sextant_shape::{Cond, Range, Term, Type};
use sextant_state::{Constant, ObjectId, Role, Value};

pub const RULE: Rule = Rule {
    name: "ragged-data-frame",
    set: Set::Sizes,
    summary: "a data frame whose columns or row names differ in length",
    docs: "\
R checks nothing when C code sets the class. Printing or subsetting the result then warns of a corrupt data frame, or
gives wrong rows.

It is an error where the lengths always differ, a warning where they do for most inputs or for checked arguments, and a
note where it depends on what the caller passes.",
    faulty: r#"SEXP with_gaps(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(out, 0, allocVector(STRSXP, XLENGTH(x) + 1));
    SET_VECTOR_ELT(out, 1, allocVector(STRSXP, XLENGTH(x))); //~ error: differ in length
    setAttrib(out, R_ClassSymbol, mkString("data.frame"));
    UNPROTECT(1);
    return out;
}"#,
    mended: r#"SEXP with_gaps(SEXP x)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(out, 0, allocVector(STRSXP, XLENGTH(x)));
    SET_VECTOR_ELT(out, 1, allocVector(STRSXP, XLENGTH(x)));
    setAttrib(out, R_ClassSymbol, mkString("data.frame"));
    UNPROTECT(1);
    return out;
}"#,
    tests: &[r#"static SEXP frame(SEXP first, SEXP second, int rows)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2)), numbers = PROTECT(allocVector(INTSXP, 2));
    SET_VECTOR_ELT(out, 0, first);
    SET_VECTOR_ELT(out, 1, second); //~ warning: `x` and `y`
    INTEGER(numbers)[0] = NA_INTEGER;
    INTEGER(numbers)[1] = -rows;
    setAttrib(out, R_RowNamesSymbol, numbers); //~ warning: row names
    classgets(out, mkString("data.frame"));
    UNPROTECT(2);
    return out;
}
SEXP unchecked(SEXP x, SEXP y) { if (!isReal(x) || !isReal(y)) error("no doubles"); return frame(x, y, LENGTH(x)); }
SEXP checked(SEXP x, SEXP y) { if (LENGTH(x) != LENGTH(y)) error("unlike"); return frame(x, y, LENGTH(y)); }
SEXP rows_by_columns(SEXP x) { return frame(x, x, 2); }"#],
    help: Some("give every column, and the row names, one length"),
    hooks: &[Hook::Returned(check)],
};

const MAX_COLUMNS: i64 = 64;

fn check(run: &mut RunView, Returned { object: frame, case, .. }: Returned) -> Option<Draft> {
    let (list, object) = (run.cx.reference(frame), run.cx.object(frame));
    object.stated_attribute(*attribute::CLASS)?;
    let is_frame = has_frame_class(run, &list)?;
    let (case, is_list) = (run.cx.and(case, is_frame), run.cx.object_has_type(frame, &[Type::List]));
    let count = run.cx.as_constant(&object.length).filter(|_| run.cx.certain(is_list))?;
    // Each with its column, or `None` for the row names.
    let mut lengths: Vec<(Cond, ObjectId, Term, Option<i64>)> = Vec::new();
    for index in 0..count.min(MAX_COLUMNS) {
        let column = objects::element_at(run.cx, &list, index, Role::Object);
        for (guard, id, length) in values::lengths(run, &column) {
            // A matrix or a list may be a column by its rows.
            let (column, is_list) = (run.cx.reference(id), run.cx.object_has_type(id, &[Type::List]));
            let has_dim = objects::has_attribute(run.cx, &column, *attribute::DIM);
            let has_class = objects::has_class(run.cx, &column);
            let is_nested = run.cx.and(is_list, has_class);
            let is_wide = run.cx.or(is_nested, has_dim);
            lengths.push((run.cx.without(guard, is_wide), id, length, Some(index)));
        }
    }
    let rows = objects::peek_attribute(run.cx, &list, *attribute::ROW_NAMES);
    lengths.extend(values::lengths(run, &rows).into_iter().map(|(guard, id, length)| (guard, id, length, None)));
    let &(on_first, first, wanted, first_index) = lengths.first()?;
    let (found, column) =
        lengths.iter().filter(|it| it.3 != first_index).find_map(|&(guard, other, given, index)| {
            let both = run.cx.and(on_first, guard);
            let (at, case, allowed) = (run.last(), run.cx.and(case, both), Range::point(0));
            let found = sizes::mismatch(run, SizePair { at, case, given, wanted, allowed, may_be_empty: false })?;
            Some((found, index.map(|_| other)))
        })?;
    let (name, first_name) = (naming::object(run, frame), naming::object(run, first));
    let (message, word) = match column.map(|column| naming::object(run, column)) {
        Some(other) => {
            (format!("the columns {first_name} and {other} of the data frame {name} differ in length"), "length")
        }
        None => {
            (format!("the data frame {name} has another number of row names than {first_name} has elements"), "rows")
        }
    };
    let changes = || calls::before(run, run.last()).filter(|call| call.has(0, frame));
    let setting = |name| changes().find(|&call| calls::attribute_set(run, call).is_some_and(|set| set.0 == name));
    let storing = |column| {
        changes().find(|call| call.facts.operation == Operation::SetElement(Cell::Object) && call.has(2, column))
    };
    let classed = setting(*attribute::CLASS);
    let site = column.map_or_else(|| setting(*attribute::ROW_NAMES), storing).or(classed)?.site;
    let mut draft = found.draft(RULE.name, site, message, [word, "first column"]);
    draft.related.extend(column.into_iter().chain([first]).filter_map(|id| report::made_here(run, id)));
    Some(draft.related(places::at(run, classed.map(|call| call.at)), "it becomes a data frame here"))
}

fn has_frame_class(run: &mut RunView, object: &Value) -> Option<Cond> {
    let class = objects::peek_attribute(run.cx, object, *attribute::CLASS);
    let wanted = run.cx.constant(Constant::String("data.frame".into()));
    let classes = values::objects(run, &class);
    classes.into_iter().find(|class| run.cx.object(class.1).children().contains(&wanted)).map(|class| class.0)
}
