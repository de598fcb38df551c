use crate::evidence::{Draft, RunView, Subscript, examples, guards, inputs, iterations, naming, reach, values};
use crate::{Hook, Rule, Set, Severity};
use sextant_models::objects;
use sextant_shape::{Op, Range, Term};

pub const RULE: Rule = Rule {
    name: "matrix-stride",
    set: Set::Sizes,
    summary: "a matrix that is indexed with another step than its number of rows",
    docs: "\
R stores a matrix column by column. With the number of columns as the step, a square matrix gives the right answer, and
any other a wrong one or an access past the end.

It is a warning. Indexing row by row, as in `i * ncol + j`, stays inside the matrix and is a note.",
    faulty: "\
SEXP ones(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    SEXP out = allocMatrix(INTSXP, rows, columns);
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) INTEGER(out)[i + j * columns] = 1; //~ warning: step NCOL(x), rows NROW(x)
    return out;
}",
    mended: "\
SEXP ones(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    SEXP out = allocMatrix(INTSXP, rows, columns);
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) INTEGER(out)[i + j * rows] = 1;
    return out;
}",
    tests: &[r#"static double sum_of(const double *cells, int rows, int columns, int step)
{
    double sum = 0;
    for (int j = 0; j < columns; j++, cells += step)
        for (int i = 0; i < rows; i++) sum += cells[i]; //~ warning
    return sum;
}
SEXP by_pointer(SEXP x) { return ScalarReal(sum_of(REAL(x), nrows(x), ncols(x), ncols(x))); }
SEXP by_pointer_mended(SEXP x) { return ScalarReal(sum_of(REAL(x), nrows(x), ncols(x), nrows(x))); }
SEXP square(SEXP x)
{
    if (nrows(x) != ncols(x)) error("not square");
    return ScalarReal(sum_of(REAL(x), nrows(x), ncols(x), ncols(x)));
}
SEXP transposed(SEXP x)
{
    int rows = nrows(x), columns = ncols(x);
    SEXP out = allocMatrix(REALSXP, columns, rows);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) REAL(out)[j + i * columns] = REAL(x)[i * columns + j]; //~ note: row by row
    return out;
}"#],
    help: Some("element `[i, j]` is at `i + j * nrow`"),
    hooks: &[Hook::Subscript(check)],
};

fn check(run: &mut RunView, access: Subscript) -> Option<Draft> {
    let Subscript { at, object, index, length, path, .. } = access;
    let (across, stride, down) =
        walk_of(run, index).filter(|_| run.cx.identity(object).is_r_object() && !access.in_bytes)?;
    let matrix = run.cx.reference(object);
    let [rows, columns] = [0, 1].map(|axis| objects::extent(run.cx, &matrix, axis)).map(|it| values::numbers(run, &it));
    let (&[(_, rows)], &[(_, columns)]) = (&rows[..], &columns[..]) else { return None };
    let is_extent = matches!(run.cx.op(stride), Some(Op::Rows | Op::Columns));
    if stride == rows || run.cx.literal(columns) == Some(1) || !(stride == columns || is_extent) {
        return None;
    }
    let inputs = inputs::of(run, &[rows, columns, stride])?;
    let (same, roomy) = (run.cx.algebra.equal(stride, rows), inputs::all_within(run, &inputs, Range::at_least(2)));
    let unlike = run.cx.without(path, same);
    let unlike = run.cx.and(unlike, roomy);
    let example = examples::find(run, unlike, &[rows, columns, stride, index, length])?;
    let mut trips =
        |count| iterations::last(run, count, path, &example).map(|last| run.cx.algebra.terms.shift(last, 1));
    let (wide, tall) = (trips(across)?, down.and_then(&mut trips));
    let is_row_major = wide == rows && stride == columns && tall == Some(columns);
    let is_column_major = wide == columns && tall.is_none_or(|tall| tall == rows);
    // Another matrix's rows are a fine step if the code takes the two to be alike.
    let is_limit = |run: &mut RunView, _, term| run.mentions(term, rows);
    let is_slip = stride == columns && (tall.is_some() || guards::first_test(run, run.last(), is_limit).is_some());
    if !(is_row_major || (is_column_major && is_slip)) {
        return None;
    }

    let reach = reach::of(run, at, &inputs);
    let (severity, name) = (reach.allows(Severity::warning_if(!is_row_major))?, naming::object(run, object));
    let message = match is_row_major {
        true => format!("{name} is indexed row by row, but R stores a matrix column by column"),
        false => format!("{name} is indexed with the wrong step from one column to the next"),
    };
    let (stride, rows_text, differs) = (naming::text(run, stride), naming::text(run, rows), run.cx.not(same));
    let draft = RULE.draft(severity, run.site(at), message).about(object);
    Some(draft.label(format!("step {stride}, rows {rows_text}")).when(run, at, differs, reach))
}

/// The count and the step of a part of an index that goes from column to column, and the count that goes down one.
fn walk_of(run: &mut RunView, index: Term) -> Option<(Term, Term, Option<Term>)> {
    let (mut across, mut down) = (None, None);
    for (atoms, scale) in run.cx.algebra.terms.monomials(index) {
        match (&atoms[..], atoms.iter().position(|&atom| run.is_count(atom))) {
            (_, None) => {}
            (&[count], _) if scale == 1 && down.is_none() => down = Some(count),
            (&[_, _], Some(position)) if scale == 1 && across.is_none() => {
                across = Some((atoms[position], atoms[1 - position]))
            }
            _ => return None,
        }
    }
    across.filter(|across| !run.is_count(across.1)).map(|(count, stride)| (count, stride, down))
}
