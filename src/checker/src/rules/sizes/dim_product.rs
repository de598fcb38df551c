use crate::evidence::{AttributeSet, Draft, RunView, SizePair, require, sizes, values};
use crate::{Hook, Rule, Set};
use sextant_library::attribute;
use sextant_models::objects;
use sextant_shape::Type;
use sextant_state::Origin;

pub const RULE: Rule = Rule {
    name: "dim-product",
    set: Set::Sizes,
    summary: "a `dim` whose product isn't the length",
    docs: "\
R raises the error \"dims do not match the length of object\".

It is an error where they always differ, a warning where they do for most inputs or for checked arguments, and a note
where it depends on what the caller passes.",
    faulty: "\
SEXP grid(void)
{
    SEXP out = PROTECT(allocVector(STRSXP, 6)), dim = allocVector(INTSXP, 2);
    INTEGER(dim)[0] = INTEGER(dim)[1] = 3;
    setAttrib(out, R_DimSymbol, dim); //~ error: product 9, length 6
    UNPROTECT(1);
    return out;
}",
    mended: "\
SEXP grid(void)
{
    return allocMatrix(STRSXP, 3, 2);
}",
    tests: &[r#"static SEXP shaped_like(SEXP x, R_xlen_t n)
{
    SEXP out = PROTECT(allocVector(STRSXP, n));
    setAttrib(out, R_DimSymbol, getAttrib(x, R_DimSymbol)); //~ warning
    UNPROTECT(1);
    return out;
}
SEXP per_row(SEXP x) { if (!isReal(x)) error("no doubles"); return shaped_like(x, nrows(x)); }
SEXP per_cell(SEXP x) { return shaped_like(x, XLENGTH(x)); }
SEXP by_extents(SEXP x) { return shaped_like(x, (R_xlen_t) nrows(x) * ncols(x)); }"#],
    help: Some("allocate it with `allocMatrix()`, which sets both"),
    hooks: &[Hook::Attribute(check)],
};

fn check(run: &mut RunView, set: AttributeSet) -> Option<Draft> {
    require(set.name == *attribute::DIM)?;
    let (dim, is_integer) = (run.cx.reference(set.value), run.cx.object_has_type(set.value, &[Type::Integer]));
    let product =
        run.cx.under(set.sizes.case, |cx| match cx.certain(is_integer).then(|| objects::extents(cx, &dim))? {
            Some(extents) if cx.origin(set.value) == Origin::Made => Some(objects::product(cx, &extents)),
            _ => Some(objects::product_of(cx, &dim)),
        })?;
    let found = values::numbers(run, &product).into_iter().find_map(|(guard, given)| {
        let case = run.cx.and(set.sizes.case, guard);
        sizes::mismatch(run, SizePair { case, given, may_be_empty: false, ..set.sizes })
    })?;
    Some(set.draft(run, RULE.name, found, "a `dim` whose product isn't its length", ["product", "length"]))
}
