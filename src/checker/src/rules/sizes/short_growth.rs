use crate::flows::FunctionView;
use crate::{Finding, Hook, Rule, Set, Severity, Subject};
use sextant_ir::{BinaryOp, BlockId, InstId, Op, Operand, Terminator, Ty, reach};
use sextant_library::Operation;

pub const RULE: Rule = Rule {
    name: "short-growth",
    set: Set::Sizes,
    summary: "a buffer that is found too small, and grows to a size that may still be",
    docs: "\
The code compares a capacity with what it needs and allocates anew, but the new size ignores the need, and nothing
compares them again.

It is a warning if one way to the new size uses the need and another is a constant. It is a note if the capacity grows
by a fixed step or factor, while the need grows by any amount.",
    faulty: r#"static double *work;
static R_xlen_t room;
double *reserve(R_xlen_t need)
{
    if (room < need) {
        room = room == 0 ? 100 : need + 100;
        work = R_Realloc(work, room, double); //~ warning: may be 100
    }
    return work;
}"#,
    mended: r#"static double *work;
static R_xlen_t room;
double *reserve(R_xlen_t need)
{
    if (room < need) {
        room = need + 100;
        work = R_Realloc(work, room, double);
    }
    return work;
}"#,
    tests: &[r#"typedef struct { char *bytes; size_t used, size; } buffer;
void by_branches(buffer *b, size_t need)
{
    if (need <= b->size) return;
    if (b->bytes) { b->size = 2 * need; Rprintf("again"); } else b->size = 64;
    b->bytes = realloc(b->bytes, b->size); //~ warning: may be 64
}
void doubled_once(buffer *b, const char *text, size_t n)
{
    if (b->used + n > b->size) b->bytes = realloc(b->bytes, b->size *= 2); //~ note
    memcpy(b->bytes + b->used, text, n);
}
void doubled_enough(buffer *b, size_t n) { while (b->used + n > b->size) b->bytes = realloc(b->bytes, b->size *= 2); }
void one_more(buffer *b) { if (b->used + 1 > b->size) b->bytes = realloc(b->bytes, b->size = b->size ? 2 * b->size : 8); }
void at_least(buffer *b, size_t need) { if (need > b->size) b->bytes = realloc(b->bytes, b->size = need < 64 ? 64 : need); }"#],
    help: Some("take the larger of the new size and the need"),
    hooks: &[Hook::Package(check)],
};

/// A test that has found a capacity too small.
struct Shortage {
    test: InstId,
    capacity: Operand,
    need: Operand,
    /// The block that only this outcome leads to.
    start: BlockId,
}

fn check(subject: &Subject) -> Vec<Finding> {
    subject.in_each_function(|view| {
        let allocations =
            view.insts().filter(|&it| matches!(view.operation(it), Operation::Allocate { .. } | Operation::Reallocate));
        let found = allocations.filter_map(|call| {
            view.body
                .block_ids()
                .filter_map(|block| shortage(view, block, call))
                .find_map(|it| judge(subject, view, call, &it))
        });
        found.collect::<Vec<_>>()
    })
}

fn shortage(view: &FunctionView, block: BlockId, call: InstId) -> Option<Shortage> {
    let Terminator::Branch { condition: Operand::Inst(test), then, otherwise } = view.body[block].terminator else {
        return None;
    };
    let Op::Compare { predicate, left, right, ty: Ty::Int(_) } = view.body[test].op else { return None };
    let is_variable = |value: Operand| matches!(value, Operand::Inst(_) | Operand::Param(_));
    (predicate.less != predicate.greater && is_variable(left) && is_variable(right)).then_some(())?;
    let start = [then, otherwise].into_iter().find(|&way| view.is_only_way_to(way, view.body.block_of(call)))?;
    let (capacity, need) = if predicate.less == (start == then) { (left, right) } else { (right, left) };
    let is_repeated =
        view.flow().loops.iter().any(|it| it.contains(block) && it.contains(then) != it.contains(otherwise));
    (!is_repeated).then(|| Shortage { test, capacity: view.plain(capacity), need: view.plain(need), start })
}

fn judge(subject: &Subject, view: &FunctionView, call: InstId, shortage: &Shortage) -> Option<Finding> {
    let &Shortage { test, capacity, need, start } = shortage;
    let Op::Load { address: field } = *view.body.definition(capacity)? else { return None };
    let inside = || view.insts().filter(|&inst| view.dominates(start, view.body.block_of(inst)));
    let is_earlier = view.earlier_than(call);
    let stored = inside().filter(|&inst| is_earlier(inst)).filter_map(|inst| match view.body[inst].op {
        Op::Store { address, value, .. } if view.same(address, field) => Some(value),
        _ => None,
    });
    let sizes = alternatives(view, stored.collect());
    let addends = match view.body.definition(need) {
        Some(&Op::Binary { op: BinaryOp::Add, left, right, .. }) => addends(view, left, right),
        _ => vec![need],
    };
    let uses_need =
        |value: Operand| view.mentions(value, &|part| addends.iter().any(|&addend| view.same(part, addend)));
    let compares_again = |inst: InstId| {
        let is_test =
            matches!(view.body[inst].op, Op::Compare { .. }) || matches!(view.operation(inst), Operation::Extreme(_));
        is_test && inst < call && view.body[inst].op.operands().any(uses_need)
    };
    let constant = sizes.iter().find_map(|&size| if let Operand::Int(size @ 1..) = size { Some(size) } else { None });
    let (severity, rest) = match (sizes.iter().copied().any(uses_need), constant) {
        _ if sizes.is_empty() || inside().any(compares_again) => return None,
        (true, Some(size)) => (Severity::Warning, format!("may be {size}, whatever is needed")),
        (false, _) if addends.len() > 1 && sizes.iter().all(|&size| is_fixed_growth(view, size, capacity)) => {
            (Severity::Note, "doesn't depend on how much is needed".into())
        }
        _ => return None,
    };
    let finding = subject.finding_in(view.at(call), severity, format!("the new capacity {rest}"));
    Some(subject.noting(finding, view.at(test), "the old one is found too small here"))
}

fn alternatives(view: &FunctionView, values: Vec<Operand>) -> Vec<Operand> {
    let choices = |inst: InstId| view.body[inst].op.alternatives().map(|it| view.plain(it));
    let values: Vec<Operand> = values.into_iter().map(|value| view.plain(value)).collect();
    let choosers: Vec<InstId> =
        reach(values.iter().filter_map(|it| it.inst()), |it| choices(it).filter_map(Operand::inst)).collect();
    let all = values.into_iter().chain(choosers.into_iter().flat_map(choices));
    all.filter(|value| value.inst().is_none_or(|inst| choices(inst).next().is_none())).collect()
}

/// Those of a sum that aren't constants.
fn addends(view: &FunctionView, left: Operand, right: Operand) -> Vec<Operand> {
    let inner = match view.body.definition(view.plain(left)) {
        Some(&Op::Binary { op: BinaryOp::Add, left, right, .. }) => vec![left, right],
        _ => vec![left],
    };
    inner.into_iter().chain([right]).filter(|addend| !matches!(addend, Operand::Int(_))).collect()
}

fn is_fixed_growth(view: &FunctionView, size: Operand, capacity: Operand) -> bool {
    match view.body.definition(size) {
        Some(&Op::Binary { left, right, .. }) => [(left, right), (right, left)]
            .iter()
            .any(|&(old, by)| view.same(old, capacity) && matches!(by, Operand::Int(_))),
        _ => matches!(size, Operand::Int(_)),
    }
}
