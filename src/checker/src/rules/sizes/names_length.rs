use crate::evidence::{AttributeSet, Draft, RunView, SizePair, require, sizes};
use crate::{Hook, Rule, Set, Severity};
use sextant_library::attribute;
use sextant_shape::Range;

pub const RULE: Rule = Rule {
    name: "names-length",
    set: Set::Sizes,
    summary: "names that are more or fewer than the elements",
    docs: "\
R raises an error for too many names, and pads too few with `NA`.

Too many are an error where that is always so. It is a warning where it is so for every ordinary input or for checked
arguments, and a note where it depends on what the caller passes.",
    faulty: "\
SEXP pair(void)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2)), names = allocVector(STRSXP, 3);
    setAttrib(out, R_NamesSymbol, names); //~ error: names 3, length 2
    UNPROTECT(1);
    return out;
}",
    mended: "\
SEXP pair(void)
{
    SEXP out = PROTECT(allocVector(VECSXP, 2)), names = allocVector(STRSXP, 2);
    setAttrib(out, R_NamesSymbol, names);
    UNPROTECT(1);
    return out;
}",
    tests: &["\
static SEXP named_like(SEXP x, R_xlen_t n)
{
    SEXP out = PROTECT(allocVector(VECSXP, n));
    namesgets(out, getAttrib(x, R_NamesSymbol)); //~ warning: fewer names
    UNPROTECT(1);
    return out;
}
SEXP longer(SEXP x) { return named_like(x, XLENGTH(x) + 1); }
SEXP as_long(SEXP x) { return named_like(x, XLENGTH(x)); }
SEXP filtered(SEXP x)
{
    int kept = 0;
    for (int i = 0; i < LENGTH(x); i++) kept += INTEGER(x)[i] > 0;
    SEXP out = allocVector(VECSXP, kept);
    setAttrib(out, R_NamesSymbol, getAttrib(x, R_NamesSymbol)); //~ warning: length at most length(x)
    return out;
}
SEXP per_column(SEXP x)
{
    SEXP out = allocVector(VECSXP, ncols(x)), labels = getAttrib(x, R_DimNamesSymbol);
    if (isMatrix(x) && !isNull(labels)) setAttrib(out, R_NamesSymbol, VECTOR_ELT(labels, 1));
    return out;
}
SEXP labelled(SEXP x, SEXP labels)
{
    SEXP out = duplicate(x);
    setAttrib(out, R_NamesSymbol, labels); //~ note
    return out;
}"],
    help: Some("allocate the names with the vector's own length"),
    hooks: &[Hook::Attribute(check)],
};

fn check(run: &mut RunView, set: AttributeSet) -> Option<Draft> {
    require(set.name == *attribute::NAMES)?;
    if let Some(found) = sizes::mismatch(run, SizePair { allowed: Range::at_most(0), ..set.sizes }) {
        return Some(set.draft(run, RULE.name, found, "more names than it has elements", ["names", "length"]));
    }
    let mut found = sizes::mismatch(run, SizePair { allowed: Range::at_least(0), ..set.sizes })?;
    // R pads them with `NA`, which is rarely meant.
    found.severity = found.severity.max(Severity::Warning);
    Some(set.draft(run, RULE.name, found, "fewer names than it has elements", ["names", "length"]))
}
