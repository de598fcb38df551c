//! How sure it is that a place is reached by the inputs that its path's condition allows.

use super::{BlockInContext, EventIndex, Reachability, RunView, SymbolicLoop, calls, inputs};
use sextant_context::join;
use sextant_infer::RunKind;
use sextant_ir::{BlockId, FunctionId, Op as Instruction, Operand, Terminator, Ty};
use sextant_library::Operation::{self, IsAltrep, Print, ProtectWithIndex, Release, Reprotect, UnprotectObject};
use sextant_shape::{Cause, Cond, Op, Term, Type};
use sextant_state::{EventKind, Explanation, Leaf, Origin, Value};

/// These look at an object without judging it.
const HARMLESS: &[Operation] = &[ProtectWithIndex, Reprotect, UnprotectObject, Release, IsAltrep, Print];

/// The blocks whose branches decide whether one runs, at any remove.
fn controllers(run: &mut RunView, function: FunctionId, block: BlockId) -> Vec<BlockId> {
    let code = run.code;
    let Some(body) = code.body(function) else { return Vec::new() };
    let find = || {
        let flow = &code.plan(function, body, true).flow;
        let mut direct = flow.controllers(body);
        // On the way to an error, every branch before has a say.
        let written = code.own_body(function).map(|body| &code.stretch_plan(function, body).flow.predecessors);
        for (index, ways) in written.into_iter().flatten().enumerate() {
            if !flow.is_live(BlockId(index as u32)) {
                direct[index].clone_from(ways);
            }
        }
        direct
    };
    let direct = run.memo.controllers.entry(function).or_insert_with(find);
    let direct = |block: BlockId| direct[block.index()].iter().copied();
    sextant_ir::reach(direct(block), direct).collect()
}

/// The blocks whose branches decide whether a moment comes, in every call on the stack.
pub fn deciding_blocks(run: &mut RunView, at: EventIndex) -> Vec<BlockInContext> {
    let mut blocks = Vec::new();
    for (depth, site) in run.cx.calls.stack(run.site(at)).enumerate().collect::<Vec<_>>() {
        let own = match run.events.get(at).map(|event| &event.kind).filter(|_| depth == 0) {
            Some(&EventKind::Block(block)) => Some(block),
            Some(&EventKind::Edge { from, .. }) => {
                blocks.push((site.context, site.function, from));
                Some(from)
            }
            _ => run.block_of(site),
        };
        let controllers = own.map(|block| self::controllers(run, site.function, block)).unwrap_or_default();
        blocks.extend(controllers.into_iter().map(|block| (site.context, site.function, block)));
    }
    blocks
}

/// The edges that left a block on the visit that a moment belongs to, or else on the next.
fn edges_of(run: &RunView, branch: BlockInContext, at: EventIndex) -> std::ops::Range<EventIndex> {
    let visits = run.visits.get(&branch).map_or(&[][..], Vec::as_slice);
    let Some(&visit) = visits.get(visits.partition_point(|&visit| visit <= at).saturating_sub(1)) else {
        return 0..0;
    };
    let leaves = |at: &EventIndex| {
        let event = &run.events[*at];
        matches!(event.kind, EventKind::Edge { from, .. } if (event.site.context, event.site.function, from) == branch)
    };
    let first = (visit..run.last()).find(leaves).unwrap_or(run.last());
    let is_part = |at: &EventIndex| {
        leaves(at) || matches!(run.events[*at].kind, EventKind::Weakened(_) | EventKind::ErrorPath(_))
    };
    first..(first..run.last()).find(|at| !is_part(at)).unwrap_or(run.last())
}

fn decision(run: &mut RunView, branch: BlockInContext, at: EventIndex) -> Reachability {
    let (edges, code) = (edges_of(run, branch, at), run.code);
    let is_general = run.supposed.values.is_empty();
    if let Some(&known) = run.memo.decisions.get(&edges.start).filter(|_| is_general && !edges.is_empty()) {
        return known;
    }
    let written = code.program[branch.1].body.as_ref();
    let Some(body) = written.filter(|body| body[branch.2].terminator.operand().is_some()) else {
        return Reachability::Sure;
    };
    let (mut reach, mut earlier, mut ways) = (Reachability::Sure, Cond::FALSE, 0);
    for event in &run.events[edges.clone()] {
        let EventKind::Edge { cond, .. } = event.kind else { continue };
        let cond = run.as_supposed(cond);
        let taken = run.cx.and(event.path, cond);
        ways += usize::from(taken != Cond::FALSE);
        let tested = without_bindings(run, cond);
        if is_scanned(run, tested, edges.start) {
            reach = Reachability::Blind;
        } else if run.cx.intersects(taken, earlier) || !inputs::is_chosen(run, tested, event.path) {
            reach = reach.max(if is_lost(run, cond) { Reachability::Blind } else { Reachability::Doubtful });
        }
        earlier = run.cx.or(earlier, cond);
    }
    let is_on_floats = matches!(body[branch.2].terminator.operand(), Some(Operand::Inst(test))
        if matches!(body[test].op, Instruction::Compare { ty: Ty::Float(_), .. }));
    // A dispatch on something unknown is on a type or an option more often than on the data.
    let is_dispatch = reach != Reachability::Sure && matches!(body[branch.2].terminator, Terminator::Switch { .. });
    let reach = if (is_in_slice(run, branch) || is_on_floats) && !is_dispatch { reach } else { Reachability::Blind };
    let reach = if ways < 2 { Reachability::Sure } else { reach };
    if is_general { *run.memo.decisions.entry(edges.start).or_insert(reach) } else { reach }
}

/// Whether a condition tests an element of a vector whose elements have ended a loop, and so may be settled already.
fn is_scanned(run: &mut RunView, cond: Cond, at: EventIndex) -> bool {
    let vector = |run: &RunView, term: Term| match run.cx.op(term) {
        Some(Op::IntegerAt) => run.object_at(run.owner(term)?),
        _ => run.datum(term).map(|datum| datum.0),
    };
    let vectors: Vec<_> = run.tested(cond).iter().filter_map(|&term| vector(run, term)).collect();
    let ended: Vec<_> = run.loops.values().filter(|own| own.end <= at && !vectors.is_empty()).copied().collect();
    ended.into_iter().any(|SymbolicLoop { header, start, end, .. }| {
        let (site, events) = (run.site(start), run.events);
        let Some(plan) = run.plan(site.function) else { return false };
        let cycle = plan.flow.loops.iter().find(|own| own.header == header);
        let leaves = |to| plan.flow.is_live(to) && cycle.is_some_and(|cycle| !cycle.contains(to));
        events[start..end].iter().filter(|event| event.site.context == site.context).any(|event| match event.kind {
            EventKind::Edge { to, cond, .. } if leaves(to) => {
                run.tested(cond).iter().any(|&term| vector(run, term).is_some_and(|own| vectors.contains(&own)))
            }
            _ => false,
        })
    })
}

/// A test of an object's length is no less plain because R code may change that of an environment.
fn without_bindings(run: &mut RunView, cond: Cond) -> Cond {
    let tested = run.tested(cond);
    let cx = &*run.cx;
    let is_bindings =
        |atom| cx.symbols.why(atom).is_some_and(|why| matches!(cx.reason(why).explanation, Explanation::Bindings));
    let counts: Vec<Term> =
        tested.iter().copied().filter(|&term| cx.algebra.terms.mentions(term, is_bindings)).collect();
    if counts.is_empty() { cond } else { run.cx.algebra.conds.without_terms(cond, |it| counts.contains(&it)) }
}

/// Whether a block's branch was evaluated.
fn is_in_slice(run: &RunView, (context, function, block): BlockInContext) -> bool {
    run.code.body(function).is_none_or(|body| match run.kind {
        _ if run.is_fatal(function, block) => true,
        RunKind::Stretch if context == 0 => true,
        RunKind::Function(_) if context == 0 => run.code.lone_plan(function, body).decides(block),
        _ => run.code.plan(function, body, true).decides(block),
    })
}

/// Whether a condition tests the type of an object that the analysis lost sight of.
fn is_lost(run: &mut RunView, cond: Cond) -> bool {
    run.tested(cond).iter().any(|&term| run.cx.op(term) == Some(Op::TypeOf) && inputs::variables(run, term).is_none())
}

/// Whether the elements of an argument have a say in a branch.
pub fn is_on_data(run: &mut RunView, branch: BlockInContext, at: EventIndex) -> bool {
    decision(run, branch, at) != Reachability::Sure
        || edges_of(run, branch, at).any(|edge| match run.events[edge].kind {
            EventKind::Edge { cond, .. } => {
                inputs::deciding(run, cond).is_some_and(|inputs| inputs.iter().any(|&input| run.is_datum(input)))
            }
            _ => false,
        })
}

/// As far as the branches around a moment go.
pub fn control(run: &mut RunView, at: EventIndex) -> Reachability {
    deciding_blocks(run, at).into_iter().map(|branch| decision(run, branch, at)).max().unwrap_or(Reachability::Sure)
}

/// For a fault that turns on some variables.
pub fn of(run: &mut RunView, at: EventIndex, variables: &[Term]) -> Reachability {
    let (mut reach, events) = (control(run, at), run.events);
    let positions: Vec<u32> = variables.iter().filter_map(|&variable| run.position(variable)).collect();
    for (earlier, event) in events[..at].iter().enumerate() {
        let this = match &event.kind {
            _ if reach == Reachability::Blind => break,
            EventKind::Weakened(path) => after_weakening(run, *path, variables),
            EventKind::Handed { arguments, .. } if may_check(run, earlier, arguments, variables, &positions) => {
                Reachability::Doubtful
            }
            &EventKind::Edge { from, to, .. } if !variables.is_empty() && run.is_fatal(event.site.function, to) => {
                let checked = after_check(run, (event.site.context, event.site.function, from), earlier, variables);
                if is_forgotten(run, earlier, at, variables) { Reachability::Shaky } else { checked }
            }
            _ => Reachability::Sure,
        };
        if this > reach && comes_before(run, earlier, at) {
            reach = this;
        }
    }
    let path = run.path(at);
    let tested = run.tested(path);
    // A class may stand for any promise.
    let is_class = |term: &Term| matches!(run.cx.op(*term), Some(Op::Inherits | Op::IsS4));
    let classes: Vec<Term> = tested.iter().copied().filter(is_class).collect();
    let is_vouched = classes.into_iter().any(|fact| {
        let holds = run.cx.algebra.is(fact, 1);
        run.position(fact).is_some_and(|position| positions.contains(&position)) && run.cx.implies(path, holds)
    });
    if is_vouched { reach.max(Reachability::Shaky) } else { reach }
}

/// Whether one call can pass both moments, as far as their conditions tell.
pub fn comes_before(run: &mut RunView, earlier: EventIndex, later: EventIndex) -> bool {
    let (first, second) = (run.path(earlier), run.path(later));
    // A loop that has ended since has moved on its count.
    let ended = run.loops.iter().filter(|(_, own)| own.start < earlier && (earlier..later).contains(&own.end));
    let mark =
        ended.map(|entry| *entry.0).min().map_or(u32::MAX, |count| run.cx.algebra.terms.newest_symbol(count) - 1);
    let first = run.cx.algebra.conds.without_symbols_after(first, mark);
    run.cx.intersects(first, second)
}

/// Whether a path's condition no longer has what a check on the way asked of some sizes.
fn is_forgotten(run: &mut RunView, check: EventIndex, later: EventIndex, variables: &[Term]) -> bool {
    let (EventKind::Edge { cond, .. }, path) = (&run.events[check].kind, run.path(later)) else { return false };
    let kept = run.tested(path);
    run.tested(*cond).iter().filter(|term| !kept.contains(term)).any(|&term| {
        let own = inputs::variables(run, term).unwrap_or_default();
        own.iter().all(|&it| run.is_size(it)) && own.iter().any(|it| variables.contains(it))
    })
}

fn after_weakening(run: &mut RunView, path: Cond, variables: &[Term]) -> Reachability {
    let weaker = join::weakened(run.cx, path);
    let (kept, tested) = (run.tested(weaker), run.tested(path));
    let lost = tested.iter().filter(|term| !kept.contains(term));
    let lost: Vec<_> = lost.filter_map(|&term| inputs::variables(run, term)).collect();
    let matters = lost.iter().any(|lost| lost.iter().any(|variable| variables.contains(variable)));
    // What is lost of sizes and numbers says nothing against a type that a check lets through.
    let is_type = |&variable: &Term| {
        matches!(run.cx.op(variable), Some(Op::TypeOf | Op::Inherits)) && run.is_param(run.child(variable))
    };
    match matters {
        true => Reachability::Blind,
        false if !variables.is_empty() && variables.iter().all(is_type) => Reachability::Sure,
        false => Reachability::Shaky,
    }
}

/// Whether code that isn't followed is shown what a fault turns on.
fn may_check(run: &mut RunView, at: EventIndex, arguments: &[Value], variables: &[Term], positions: &[u32]) -> bool {
    let callee = run.op_at(run.site(at)).and_then(Instruction::callee);
    if callee.is_some_and(|callee| HARMLESS.contains(&run.code.library.operation(callee))) {
        return false;
    }
    let is_library = callee.is_some_and(|callee| run.code.model(callee).is_some());
    arguments.iter().flat_map(Value::leaves).any(|leaf| match leaf {
        Leaf::Pointer(id, offset) if offset == run.cx.zero => {
            let path = run.argument_path(id);
            let is_struct = !is_library && !run.cx.identity(id).is_r_object() && !positions.is_empty();
            let is_owner = |&variable: &Term| run.owner(variable).and_then(|owner| run.object_at(owner)) == Some(id);
            (is_struct && run.cx.origin(id) == Origin::Stack)
                || variables.iter().any(is_owner)
                || path.and_then(|path| run.position(path)).is_some_and(|position| positions.contains(&position))
        }
        Leaf::Number(term) if !is_library => {
            inputs::variables(run, term).is_some_and(|own| own.iter().any(|own| variables.contains(own)))
        }
        _ => false,
    })
}

fn is_read_as_double(run: &RunView, variable: Term, before: EventIndex) -> bool {
    let owner = run.owner(variable).filter(|_| run.cx.op(variable) == Some(Op::IntegerAt));
    let object = owner.and_then(|owner| run.object_at(owner));
    object.and_then(|object| calls::last_on(run, before, &[Operation::AsScalar(Type::Double)], object)).is_some()
}

fn shares_owner(run: &RunView, atom: Term, variables: &[Term]) -> bool {
    run.owner(atom).is_some() && variables.iter().any(|&variable| run.owner(variable) == run.owner(atom))
}

/// Whether the function that a moment lies in was given a double that rests on one of some variables.
fn is_passed_as_double(run: &RunView, at: EventIndex, variables: &[Term]) -> bool {
    let (site, is_given) = (run.site(at), |term| variables.iter().any(|&variable| run.mentions(term, variable)));
    let caller = run.cx.calls.stack(site).nth(1);
    let call = run.events[..at].iter().rfind(|event| Some(event.site) == caller).map(|event| &event.kind);
    let Some(EventKind::Call { arguments, .. }) = call else { return false };
    let doubles = arguments.iter().zip(&run.code.program[site.function].params).filter(|it| it.1.ty == Ty::Float(8));
    doubles.flat_map(|it| it.0.leaves()).any(|leaf| matches!(leaf, Leaf::Number(term) if is_given(term)))
}

/// A check whose outcome the analysis lost may have been about anything.
fn after_check(run: &mut RunView, branch: BlockInContext, at: EventIndex, variables: &[Term]) -> Reachability {
    let EventKind::Edge { cond, .. } = run.events[at].kind else { return Reachability::Sure };
    // Checks of doubles are left out of the slice.
    if cond == Cond::TRUE && variables.iter().any(|&variable| is_read_as_double(run, variable, at)) {
        return Reachability::Blind;
    }
    let is_over = run.loops.values().any(|looped| (looped.start..looped.end).contains(&at) && looped.end < run.now);
    let is_lost = match decision(run, branch, at) {
        // What a loop has found of every element isn't kept.
        Reachability::Sure => {
            is_over
                && run.tested(cond).iter().any(|&term| {
                    let own = inputs::variables(run, term).unwrap_or_default();
                    own.iter().any(|&own| run.is_datum(own)) && own.iter().any(|&own| shares_owner(run, own, variables))
                })
        }
        _ if cond == Cond::TRUE => {
            variables.iter().any(|&variable| run.cx.op(variable) == Some(Op::IntegerAt))
                || is_passed_as_double(run, at, variables)
        }
        _ => run.tested(cond).iter().any(|&term| {
            let is_shared = run.cx.algebra.terms.mentions(term, |atom| shares_owner(run, atom, variables));
            let why = run.cx.why_unstated(term);
            let cause = run.cx.reason(why).cause;
            inputs::variables(run, term).is_none() && (is_shared || cause != Cause::Data)
        }),
    };
    if is_lost { Reachability::Doubtful } else { Reachability::Sure }
}
