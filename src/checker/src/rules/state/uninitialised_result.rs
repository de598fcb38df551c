use crate::evidence::{
    ByteWrite, Draft, EventIndex, Example, Reachability, Returned, RunView, SymbolicLoop, absences, calls, examples,
    inputs, naming, places, reach, report, require, values, writes,
};
use crate::rules::types::type_switch_gap;
use crate::{Hook, Rule, Set, Severity};
use sextant_ir::{BlockId, Op as Instruction, Operand, Ty};
use sextant_library::layout;
use sextant_models::objects;
use sextant_shape::{Cond, Range, Term, Type};
use sextant_state::{Access, Event, EventKind, ObjectId, Site, Width};

pub const RULE: Rule = Rule {
    name: "uninitialised-result",
    set: Set::State,
    summary: "elements of a new vector that are read or returned before they are written",
    docs: "\
`allocVector()` clears lists and character vectors, but leaves numbers as it finds them in memory. That is often zero
in a new R session, so tests pass.

It is an error where an element is read before any is written. It is a warning where an ordinary input leaves an element
of the result unwritten, and a note where that takes arguments that don't fit each other.",
    faulty: "\
SEXP roots(SEXP x)
{
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (INTEGER(x)[i] >= 0) INTEGER(out)[i] = INTEGER(x)[i] / 2; //~ warning: left unwritten
    return out;
}",
    mended: "\
SEXP roots(SEXP x)
{
    SEXP out = allocVector(INTSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        INTEGER(out)[i] = INTEGER(x)[i] >= 0 ? INTEGER(x)[i] / 2 : NA_INTEGER;
    return out;
}",
    tests: &[
        "\
static void add_rows(double *sums, const double *cells, int rows, int columns)
{
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < rows; i++) sums[i] += cells[i + j * rows]; //~ error: read before
}
SEXP row_sums(SEXP x) { SEXP out = allocVector(REALSXP, nrows(x)); add_rows(REAL(out), REAL(x), nrows(x), ncols(x)); return out; }
SEXP row_sums_mended(SEXP x)
{
    SEXP out = allocVector(REALSXP, nrows(x));
    memset(REAL(out), 0, nrows(x) * sizeof(double));
    add_rows(REAL(out), REAL(x), nrows(x), ncols(x));
    return out;
}
SEXP bytes_for_elements(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning: never written
    memset(REAL(out), 0, XLENGTH(x));
    return out;
}
SEXP from_the_second(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x)); //~ warning: index 0
    for (R_xlen_t i = 1; i < XLENGTH(x); i++) SET_REAL_ELT(out, i, REAL(x)[i - 1]);
    return out;
}
SEXP field_forgotten(void)
{
    SEXP list = PROTECT(allocVector(VECSXP, 1)), range = allocVector(INTSXP, 2); //~ warning: index 1
    SET_VECTOR_ELT(list, 0, range);
    INTEGER(range)[0] = 1;
    UNPROTECT(1);
    return list;
}
SEXP no_diagonal(SEXP x)
{
    int n = LENGTH(x);
    SEXP out = allocMatrix(REALSXP, n, n); //~ warning
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) REAL(out)[i + j * n] = REAL(out)[j + i * n] = REAL(x)[i] - REAL(x)[j];
    return out;
}
SEXP skips_missing(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    double *in = REAL(x), *halves = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
        if (ISNAN(in[i])) continue;
        halves[i] = in[i] / 2; //~ warning
    }
    return out;
}
SEXP both_ways(SEXP x)
{
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    double *in = REAL(x), *halves = REAL(out);
    for (R_xlen_t i = 0; i < XLENGTH(x); i++) {
        if (ISNAN(in[i])) { halves[i] = NA_REAL; continue; }
        halves[i] = in[i] / 2;
    }
    return out;
}",
        "\
static SEXP positives(SEXP x, int cuts)
{
    R_xlen_t kept = 0;
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (REAL(x)[i] > 0) REAL(out)[kept++] = REAL(x)[i]; //~ warning
    return cuts ? xlengthgets(out, kept) : out;
}
SEXP uncut(SEXP x) { return positives(x, 0); }
SEXP marked(SEXP at, SEXP size)
{
    SEXP out = allocVector(LGLSXP, asInteger(size));
    for (int i = 0; i < LENGTH(at); i++) LOGICAL(out)[INTEGER(at)[i]] = TRUE; //~ warning: doesn't name
    return out;
}
SEXP inverted(SEXP order)
{
    SEXP out = allocVector(INTSXP, LENGTH(order));
    for (int i = 0; i < LENGTH(order); i++) INTEGER(out)[INTEGER(order)[i]] = i;
    return out;
}
SEXP cut(SEXP x)
{
    R_xlen_t kept = 0;
    SEXP out = allocVector(REALSXP, XLENGTH(x));
    for (R_xlen_t i = 0; i < XLENGTH(x); i++)
        if (REAL(x)[i] > 0) REAL(out)[kept++] = REAL(x)[i];
    return xlengthgets(out, kept);
}",
    ],
    help: Some("clear the vector after `allocVector()`, or write every element on every path"),
    hooks: &[Hook::Access(early_read), Hook::Returned(returned)],
};

/// The writes are played through for a vector of at most this length, and a loop of at most this count.
const MAX_LENGTH: i64 = 40;
const MAX_PLAYED: usize = 3_000;

/// As in `counts[i]++`, where nothing has cleared the counts.
fn early_read(run: &mut RunView, at: EventIndex, access: &Access) -> Option<Draft> {
    let (&Access { object, offset, .. }, Event { site, path, guard, .. }) = (access, &run.events[at]);
    let is_read =
        matches!(run.op_at(*site), Some(Instruction::Load { .. } | Instruction::Call { .. })) && !access.writes;
    let is_element = matches!(access.width, Width::One(Ty::Int(32) | Ty::Float(8))) && writes::is_raw(run, object);
    require(is_read && is_element && run.memo.first_reads.insert((object, None)))?;
    let start = if access.state.is_some() { layout::DATA } else { 0 };
    // Of several vectors, the one with nothing in it is the one that is empty.
    require(run.cx.constant_offset(offset).is_none_or(|offset| offset >= start) && run.cx.implies(*path, *guard))?;
    let mut writes = writes::up_to_read(run, object, at)?;
    // Within the loop, only an element that was just read is written.
    writes.retain(|write| {
        let is_same = |read: &Access| !read.writes && read.object == object && read.offset == write.offset;
        let earlier = run.events[..write.at].iter().rev().map(|event| &event.kind);
        let mut block = earlier.take_while(|kind| !matches!(kind, EventKind::Block(_)));
        write.at <= at || !block.any(|kind| matches!(kind, EventKind::Access(read) if is_same(read)))
    });
    let (path, written) = (run.path(at), writes::condition(run, &writes));
    let missing = run.cx.not(written);
    run.cx.implies(path, missing).then(|| examples::of_case(run, path, Cond::TRUE, &[]))??;
    run.look_at(at);
    let is_empty = objects::has_length(run.cx, &run.cx.reference(object), Range::point(0));
    require(access.state.is_none() || !run.cx.certain(is_empty))?;
    let severity = if reach::control(run, at) == Reachability::Blind { Severity::Note } else { Severity::Error };
    let message = format!("an element of {} is read before any is written", naming::object(run, object));
    Some(RULE.draft(severity, *site, message).about(object).label("whatever the memory held"))
}

fn returned(run: &mut RunView, part: Returned) -> Option<Draft> {
    let object = Some(part.object).filter(|&id| writes::is_raw(run, id) && !report::has(run, RULE.name, id))?;
    let (at, path) = (run.last(), run.look_at(run.last()));
    let numbers = [Type::Logical, Type::Integer, Type::Double, Type::Complex, Type::Raw];
    let (has_numbers, length) = (run.cx.object_has_type(object, &numbers), run.cx.object(object).length.clone());
    let [(_, length)] = values::numbers(run, &length)[..] else { return None };
    let (case, filled) = (run.cx.and(part.case, has_numbers), run.cx.algebra.within(length, Range::at_least(1)));
    // The condition of a case may say less than that of the allocation did.
    let made = run.path(calls::making(run, object)?.at);
    let case = [filled, run.on_arguments(made)].into_iter().fold(case, |all, cond| run.cx.and(all, cond));
    let writes = run.cx.possible(case).then(|| writes::before(run, object, at))??;
    let (name, is_chosen) = (naming::object(run, object), inputs::is_chosen(run, case, path));
    let vector = &Filling { object, name, case, length, writes };
    let mut draft = (is_chosen.then(|| skipped_by_data(run, vector, part.is_inside)).flatten())
        .or_else(|| only_marked(run, vector))
        .or_else(|| (is_chosen && !vector.writes.is_empty()).then(|| partly_written(run, vector, made))?)
        .or_else(|| never_written(run, vector, is_chosen))?;
    // Raw bytes in a list are more likely room for later calls.
    let is_bytes = run.cx.object_has_type(object, &[Type::Raw]);
    if part.is_inside && run.cx.possible(is_bytes) {
        draft.severity = Severity::Note;
    }
    for write in vector.writes.iter().take(3) {
        draft = draft.related(places::at(run, write.at), "it is written here");
        draft.related.extend(places::calls_down_to(run, run.site(write.at)));
    }
    Some(draft.about(object))
}

/// A new vector that is returned where `case` holds, with all that may write to it.
struct Filling {
    object: ObjectId,
    name: String,
    case: Cond,
    length: Term,
    writes: Vec<ByteWrite>,
}

fn never_written(run: &mut RunView, vector: &Filling, is_chosen: bool) -> Option<Draft> {
    let &Filling { object, ref name, case, length, ref writes } = vector;
    let (site, written) = (run.cx.identity(object).site, writes::condition(run, writes));
    if writes.is_empty() {
        examples::of_case(run, run.end.path, case, &[])?;
        let severity = Severity::warning_if(is_chosen && inputs::variables(run, length).is_some());
        return Some(RULE.draft(severity, site, format!("{name} is returned, but nothing is written to it")));
    }
    let missing = run.cx.without(case, written);
    examples::of_case(run, run.end.path, missing, &[length])?;
    let mut absence = absences::of(run, run.last(), missing)?;
    if absence.dispatched.is_none() {
        absence.severity = Severity::Note;
    }
    let message = format!("{name} may be returned with nothing written to it");
    Some(Draft { site, ..type_switch_gap::or_else(&RULE, run, run.last(), absence, message) })
}

/// One loop writes element after element, and a branch on the data can pass all its writes by.
fn skipped_by_data(run: &mut RunView, vector: &Filling, is_part: bool) -> Option<Draft> {
    let &Filling { object, ref name, length, ref writes, .. } = vector;
    let first = writes.first()?;
    let counts = writes::loops_around(run, first.at, object);
    let SymbolicLoop { header, start, end, .. } = run.loops[counts.last()?];
    // The elements that pass a test may be put one after another, in a vector that has room for all.
    let atoms = run.cx.algebra.terms.atoms(&[first.offset?]);
    let is_packed =
        counts.len() == 1 && matches!(atoms[..], [tally] if inputs::tally_limit(run, tally) == Some(length));
    let variables = if is_packed { counts.clone().into() } else { inputs::variables(run, first.offset?)? };
    let is_alike =
        |write: &ByteWrite| write.offset == first.offset && writes::loops_around(run, write.at, object) == counts;
    if !counts.iter().all(|count| variables.contains(count)) || !writes.iter().all(is_alike) {
        return None;
    }
    let Site { context, function, .. } = run.site(start);
    let own =
        |write: &ByteWrite| run.block_of(run.cx.calls.stack(run.site(write.at)).find(|it| it.context == context)?);
    let writing: Vec<BlockId> = writes.iter().map(own).collect::<Option<_>>()?;
    let (mut reached, mut branch, mut closes, mut breaks) = (vec![header], None, false, false);
    let own_loop = run.plan(function)?.flow.loops.iter().find(|own| own.header == header)?;
    for at in start..end {
        let Event { site, path, kind: EventKind::Edge { from, to, cond }, .. } = run.events[at] else { continue };
        let is_unwritten = site.context == context && reached.contains(&from) && !writing.contains(&from);
        if !is_unwritten || run.cx.and(path, cond) == Cond::FALSE {
            continue;
        }
        let is_on_data = reach::is_on_data(run, (context, function, from), at);
        // What is left after a chain of tests of the data may be nothing.
        let is_branch = from != header && run.code.body(function)?[from].terminator.operand().is_some();
        if is_branch && (!is_on_data || branch.is_some_and(|(block, _)| block != from)) {
            return None;
        }
        branch = branch.or(is_on_data.then_some((from, at)));
        closes |= to == header;
        breaks |= is_on_data && !own_loop.contains(to) && !run.is_fatal(function, to);
        reached.push(to);
    }
    let (_, branch) =
        branch.filter(|_| closes || (breaks && run.returned.len() == run.cx.below(&[object]).len() + 1))?;
    // A list may say beside it how many of the elements count.
    let is_slip = closes && !(is_packed && is_part);
    let severity = reach::control(run, start).allows(Severity::warning_if(is_slip))?;
    let message = format!("elements of {name} are left unwritten, depending on the data");
    let draft = RULE.draft(severity, run.site(first.at), message);
    Some(draft.related(places::at(run, branch), "one way from here writes nothing"))
}

/// All that is written is a constant, at the places that the data names.
fn only_marked(run: &mut RunView, Filling { writes, name, .. }: &Filling) -> Option<Draft> {
    let [ByteWrite { at, offset: Some(offset), .. }] = writes[..] else { return None };
    let Instruction::Store { value: Operand::Int(_) | Operand::Float(_), .. } = run.op_at(run.site(at))? else {
        return None;
    };
    require(inputs::of(run, &[offset])?.iter().any(|&input| run.is_datum(input)))?;
    let message = format!("the elements of {name} that the data doesn't name are left unwritten");
    Some(RULE.draft(Severity::Warning, run.site(at), message))
}

/// Plays all the writes through for a small input.
fn partly_written(run: &mut RunView, vector: &Filling, made: Cond) -> Option<Draft> {
    let &Filling { object, ref name, case, length, ref writes } = vector;
    let outer = run.cx.narrow(case);
    let unit = values::element_bytes(run, object, Width::Span(length));
    run.cx.restore(outer);
    let (unit, mut terms) = (unit?, vec![length]);
    for write in writes {
        let mut own = vec![write.offset?, write.bytes];
        for count in writes::loops_around(run, write.at, object) {
            let limits = run.tested(run.loops[&count].goes_on);
            let is_limit =
                |term: &&Term| run.cx.algebra.terms.monomials(**term).iter().any(|entry| entry.0.contains(&count));
            own.extend(limits.iter().filter(is_limit));
        }
        terms.extend(inputs::of(run, &own)?);
    }
    let inputs = inputs::of(run, &terms).filter(|inputs| !inputs.iter().any(|&input| run.is_datum(input)))?;
    let small = run.cx.algebra.within(length, Range::at_most(MAX_LENGTH));
    let case = run.cx.and(case, small);
    let mut example = examples::of_case(run, run.end.path, case, &inputs)?;
    run.loops.keys().for_each(|&count| example.unset(count));
    require(example.allows(&run.cx.algebra, made))?;
    let mut bytes = vec![false; usize::try_from(examples::value(run, &example, length)? * unit).ok()?];
    let mut played = 0;
    for write in writes {
        let counts = writes::loops_around(run, write.at, object);
        play(run, write, &counts, &mut example, &mut bytes, &mut played)?;
    }
    let first = bytes.iter().position(|written| !written)? as i64 / unit;
    let own = inputs::of(run, &[length])?;
    let is_self_contained = inputs.iter().all(|input| own.contains(input));
    let reach = reach::of(run, run.last(), &inputs);
    let severity = reach.allows(Severity::warning_if(is_self_contained))?;
    let message =
        format!("{name} is returned with elements that are never written{}", naming::instance(run, &example, &inputs));
    let label = format!("index {first} of length {}", bytes.len() as i64 / unit);
    Some(RULE.draft(severity, run.cx.identity(object).site, message).label(label))
}

fn play(
    run: &mut RunView,
    write: &ByteWrite,
    counts: &[Term],
    example: &mut Example,
    bytes: &mut [bool],
    played: &mut usize,
) -> Option<()> {
    let Some((&count, inner)) = counts.split_first() else {
        let path = run.path(write.at);
        if example.allows(&run.cx.algebra, path) {
            let start = examples::value(run, example, write.offset?)? - layout::DATA;
            let size = examples::value(run, example, write.bytes)?;
            let [start, end] = [start, start + size.max(0)].map(|offset| offset.clamp(0, bytes.len() as i64) as usize);
            bytes[start..end].fill(true);
        }
        return Some(());
    };
    for iteration in 0.. {
        *played += 1;
        require(*played < MAX_PLAYED && iteration <= 2 * MAX_LENGTH)?;
        example.set(count, iteration);
        play(run, write, inner, example, bytes, played)?;
        if bytes.iter().all(|&written| written) || !example.allows(&run.cx.algebra, run.loops[&count].goes_on) {
            break;
        }
    }
    example.unset(count);
    Some(())
}
