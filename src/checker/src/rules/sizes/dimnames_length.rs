use crate::evidence::{AttributeSet, Draft, RunView, SizePair, parts, sizes, values};
use crate::{Hook, Rule, Set};
use sextant_library::attribute;
use sextant_models::objects;
use sextant_shape::{Range, Type};
use sextant_state::Role;

pub const RULE: Rule = Rule {
    name: "dimnames-length",
    set: Set::Sizes,
    summary: "`dimnames` that don't fit the extents",
    docs: "\
R raises an error if the names of a dimension are more or fewer than its extent, if there are more dimensions in
`dimnames` than in `dim`, or if there is no `dim` yet.

It is an error where that is always so, a warning where it is for most inputs or for checked arguments, and a note where
it depends on what the caller passes.",
    faulty: "\
SEXP table(void)
{
    SEXP out = PROTECT(allocMatrix(STRSXP, 3, 2)), labels = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(labels, 0, allocVector(STRSXP, 2));
    setAttrib(out, R_DimNamesSymbol, labels); //~ error: names 2, extent 3
    UNPROTECT(2);
    return out;
}",
    mended: "\
SEXP table(void)
{
    SEXP out = PROTECT(allocMatrix(STRSXP, 3, 2)), labels = PROTECT(allocVector(VECSXP, 2));
    SET_VECTOR_ELT(labels, 1, allocVector(STRSXP, 2));
    setAttrib(out, R_DimNamesSymbol, labels);
    UNPROTECT(2);
    return out;
}",
    tests: &[r#"static SEXP labelled_like(SEXP x, int rows, int columns)
{
    if (!isReal(x) || !isMatrix(x)) error("no matrix");
    SEXP out = PROTECT(allocMatrix(STRSXP, rows, columns));
    setAttrib(out, R_DimNamesSymbol, getAttrib(x, R_DimNamesSymbol)); //~ warning: for its rows
    UNPROTECT(1);
    return out;
}
SEXP transposed(SEXP x) { return labelled_like(x, ncols(x), nrows(x)); }
SEXP upright(SEXP x) { return labelled_like(x, nrows(x), ncols(x)); }
SEXP too_early(void)
{
    SEXP out = PROTECT(allocVector(STRSXP, 4));
    setAttrib(out, R_DimNamesSymbol, allocVector(VECSXP, 2)); //~ error: no `dim`
    UNPROTECT(1);
    return out;
}"#],
    help: Some("give each dimension as many names as its extent, or `R_NilValue`, and set `dim` first"),
    hooks: &[Hook::Attribute(check)],
};

const MAX_RANK: i64 = 4;

fn check(run: &mut RunView, set: AttributeSet) -> Option<Draft> {
    let AttributeSet { target, value, sizes, .. } = Some(set).filter(|set| set.name == *attribute::DIMNAMES)?;
    let (array, list) = (run.cx.reference(target), run.cx.reference(value));
    let dim = run.cx.under(sizes.case, |cx| objects::peek_attribute(cx, &array, *attribute::DIM));
    let is_vector = run.cx.object_has_type(target, Type::VECTORS);
    if dim == run.cx.nil() && run.cx.certain(is_vector) {
        let found = sizes::mismatch(run, SizePair { wanted: run.cx.zero, ..sizes })?;
        return Some(set.draft(run, RULE.name, found, "`dimnames`, but has no `dim`", ["", ""]).label("not an array"));
    }
    let [(_, _, rank)] = values::lengths(run, &dim)[..] else { return None };
    let (dimensions, given) = (run.cx.literal(rank), run.cx.literal(sizes.given));
    if dimensions.and(given).is_some()
        && let Some(found) = sizes::mismatch(run, SizePair { wanted: rank, allowed: Range::at_most(0), ..sizes })
    {
        return Some(set.draft(
            run,
            RULE.name,
            found,
            "more `dimnames` than it has dimensions",
            ["length", "dimensions"],
        ));
    }
    let is_list = run.cx.object_has_type(value, &[Type::List]);
    for axis in 0..dimensions.or(given)?.min(given.unwrap_or(2)).min(MAX_RANK) {
        let (labels, extent) = run.cx.under(sizes.case, |cx| {
            let extent = if axis < 2 { objects::extent(cx, &array, axis) } else { objects::integer_at(cx, &dim, axis) };
            cx.certain(is_list).then(|| (objects::element_at(cx, &list, axis, Role::Object), extent))
        })?;
        let [(_, wanted)] = values::numbers(run, &extent)[..] else { continue };
        for (guard, value, given) in values::lengths(run, &labels) {
            let case = run.cx.and(sizes.case, guard);
            let given = run.argument_path(value).and_then(|path| parts::labelled_extent(run, path)).unwrap_or(given);
            let Some(found) = sizes::mismatch(run, SizePair { case, given, wanted, ..sizes }) else { continue };
            let further = format!("dimension {}", axis + 1);
            let rest =
                format!("the wrong number of names for its {}", ["rows", "columns", &further][axis.min(2) as usize]);
            return Some(AttributeSet { value, ..set }.draft(run, RULE.name, found, &rest, ["names", "extent"]));
        }
    }
    None
}
