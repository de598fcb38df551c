//! Objects, numbers and conditions in the user's own terms.

use super::{EventIndex, Example, Reachability, RunView, calls, guards, inputs};
use sextant_ir::{Block, Body, InstId, Op as Instruction, Operand, Place, SourceType, Terminator};
use sextant_library::names::spoken_name;
use sextant_library::{Operation, cxx};
use sextant_shape::{Cond, Op, Printer, RCode, Term, Type, Word};
use sextant_state::{Constant, ObjectId, Origin, Site};

/// An example with more numbers than this is no help.
const MAX_SHOWN: usize = 4;

/// As many as have a length. More aren't worth listing.
pub const FEW_TYPES: usize = Type::VECTORS.len() + 1;

/// "a, b or c"
pub fn listed(types: &[Type]) -> String {
    let name = |ty: &Type| if *ty == Type::Char { "a CHARSXP" } else { ty.name() };
    match &types.iter().map(name).collect::<Vec<_>>()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        names => names.concat(),
    }
}

pub fn few(types: &[Type]) -> String {
    if types.len() > FEW_TYPES { "of another type".into() } else { listed(types) }
}

/// "when `x` is complex or raw"
pub fn for_types(run: &mut RunView, object: Term, cond: Cond) -> String {
    let code = run.cx.apply(Op::TypeOf, &[object]);
    let types = guards::types_under(run, code, cond);
    format!("when {} is {}", path(run, object), few(&types))
}

/// The variable that receives an instruction's value, or else whether it is returned.
fn receiver(run: &RunView, body: &Body, inst: InstId) -> Result<String, bool> {
    let mut same = vec![inst];
    for (later, other) in body.insts.iter().enumerate().skip(inst.index() + 1) {
        let passes = matches!(other.op, Instruction::Phi(_) | Instruction::Select { .. })
            || run.code.library.called(body, InstId(later as u32)) == Operation::Protect;
        let uses = other.op.operands().filter_map(Operand::inst).any(|used| same.contains(&used));
        same.extend((passes && uses).then_some(InstId(later as u32)));
    }
    let is_own = |place: Option<Place>| place.is_none_or(|place| run.code.program.is_users(place.file));
    let holder = |&inst| body.variables.iter().find(|variable| variable.value == inst && is_own(variable.place));
    let returns = |block: &Block| match block.terminator {
        Terminator::Return(Some(Operand::Inst(result))) => same.contains(&result),
        _ => false,
    };
    same.iter().find_map(holder).map(|variable| variable.name.clone()).ok_or_else(|| body.blocks.iter().any(returns))
}

pub fn variable_at(run: &RunView, site: Site) -> Option<String> {
    for site in run.cx.calls.stack(site) {
        match receiver(run, run.code.body(site.function)?, site.inst?) {
            Ok(name) if run.is_users(site) => return Some(name),
            Err(false) if run.is_users(site) => return None,
            _ => {}
        }
    }
    None
}

/// The variable of a C++ class that is declared on the line that makes an object.
fn wrapper_at(run: &RunView, site: Site) -> Option<String> {
    let site = run.cx.calls.stack(site).find(|&site| run.is_users(site))?;
    let (line, body) = (run.own_place(site).map(|place| (place.file, place.line)), run.code.body(site.function)?);
    let is_wrapper = |ty: &SourceType| cxx::is_wrapper_type(&ty.resolved);
    // A variable that is returned lives in the caller's memory, which is a parameter.
    let locals = body.variables.iter().map(|variable| (&variable.name, variable.place, &variable.source_type));
    let params = &run.code.program[site.function].params;
    let results = body.param_variables.iter().filter(|variable| params[variable.value as usize].is_result);
    let all = locals.chain(results.map(|variable| (&variable.name, variable.place, &variable.source_type)));
    let mut declared = all.filter(|(_, place, ty)| {
        place.map(|place| (place.file, place.line)) == line && ty.as_ref().is_some_and(is_wrapper)
    });
    let first = declared.next()?;
    declared.all(|other| other.0 == first.0).then(|| first.0.clone())
}

/// The variable that a call passes.
pub fn operand(run: &RunView, site: Site, position: usize) -> Option<String> {
    let (body, Instruction::Call { arguments, .. }) = (run.code.body(site.function)?, run.op_at(site)?) else {
        return None;
    };
    match *arguments.get(position)? {
        Operand::Inst(inst) => receiver(run, body, inst).ok(),
        Operand::Param(index) => run.code.program[site.function].params[index as usize].name.clone(),
        _ => None,
    }
}

/// What to call an object in a sentence.
pub fn object(run: &mut RunView, id: ObjectId) -> String {
    if let Some(own) = run.argument_path(id) {
        return path(run, own);
    }
    let (program, site) = (&run.code.program, run.cx.identity(id).site);
    let is_spelled = run.is_users(site) && !program[site.function].is_mangled();
    let maker = run.op_at(site).and_then(Instruction::callee).filter(|_| is_spelled);
    match run.cx.origin(id) {
        Origin::Constant(Constant::Nil) => "`R_NilValue`".into(),
        Origin::Constant(Constant::Special(name)) => format!("`{name}`"),
        Origin::Constant(Constant::String(text)) => format!("the string {}", sextant_shape::quoted(text.as_str())),
        Origin::Constant(_) => "the value".into(),
        Origin::Global(global) if program[global].place.is_none() => "a constant".into(),
        Origin::Global(global) => format!("`{}`", crate::code::global_name(&program[global])),
        _ => match (variable_at(run, site).or_else(|| wrapper_at(run, site)), maker) {
            (Some(name), _) => format!("`{name}`"),
            (None, Some(maker)) => format!("the result of `{}()`", spoken_name(&program[maker].name)),
            _ => match run.cx.argument_behind(id).filter(|behind| !behind.1 && run.is_param(behind.0)) {
                Some((own, _)) => path(run, own),
                None => "the vector".into(),
            },
        },
    }
}

pub fn path(run: &mut RunView, path: Term) -> String {
    let general = run.cx.general_path(path).unwrap_or(path);
    format!("`{}`", text(run, general))
}

/// A term as R code, but with the names of C's variables for what R has no name for.
pub fn text(run: &mut RunView, term: Term) -> String {
    let mut code = run.printer.term(&mut run.cx.algebra, term, Cond::TRUE);
    for atom in run.cx.algebra.terms.atoms(&[term]) {
        if let Some(numbered) = run.printer.name_of(atom).filter(|name| code.contains(name)) {
            let name = RCode::Opaque(unstated_name(run, atom).unwrap_or("?".into()));
            code = code.replace(&mut |part| (*part == numbered).then(|| name.clone()));
        }
    }
    // A parameter's name stands for the integer that is read out of it.
    for name in run.params {
        let read = Word::AsInteger.of([Word::Index.of([RCode::Name(name.clone()), RCode::integer(1)])]);
        code = code.replace(&mut |part| (*part == read).then(|| RCode::Name(name.clone())));
    }
    code.to_string().replace('`', "")
}

fn unstated_name(run: &mut RunView, atom: Term) -> Option<String> {
    if run.is_count(atom) {
        return Some("iteration".into());
    }
    let Some(owner) = run.owner(atom) else {
        let why = run.cx.why_unstated(atom);
        return variable_at(run, run.cx.reason(why).site);
    };
    let owner = match run.cx.general_path(owner) {
        Some(general) => text(run, general),
        None => variable_at(run, run.site(calls::evaluation(run, owner)?)).unwrap_or("result".into()),
    };
    match run.cx.op(atom)? {
        Op::Length => Some(format!("length({owner})")),
        Op::Rows => Some(format!("NROW({owner})")),
        Op::Columns => Some(format!("NCOL({owner})")),
        _ => None,
    }
}

/// ", as when `length(x)` is 3", or nothing.
pub fn instance(run: &mut RunView, example: &Example, inputs: &[Term]) -> String {
    let show = |&input| Some(format!("`{}` is {}", text(run, input), example.get(input)?));
    let shown: Vec<_> = inputs.iter().filter_map(show).collect();
    if shown.is_empty() || shown.len() > MAX_SHOWN {
        String::new()
    } else {
        format!(", as when {}", shown.join(" and "))
    }
}

/// R code for a fault that happens at a moment where `wrong` holds, which is a condition on the arguments.
pub fn when(run: &mut RunView, at: EventIndex, wrong: Cond, reach: Reachability) -> Option<RCode> {
    // Other cases of what is used here may go wrong too, and are reported as one.
    let (path, own) = (run.events.get(at).map_or(run.end.path, |event| event.path), inputs::deciding(run, wrong)?);
    if own.iter().any(|&input| !Printer::is_stated(&run.cx.algebra, input)) {
        return None;
    }
    let [path, returning] = [path, run.end.path].map(|cond| run.on_arguments(cond));
    let (mut inside, mut touching) = (Vec::new(), Vec::new());
    for &term in [run.tested(path), run.tested(returning)].concat().iter() {
        let Some(variables) = inputs::variables(run, term) else { continue };
        inside.extend(variables.iter().all(|variable| own.contains(variable)).then_some(term));
        touching.extend(variables.iter().any(|variable| own.contains(variable)).then_some(term));
    }
    let (algebra, printer) = (&mut run.cx.algebra, &mut run.printer);
    let allowed = algebra.conds.without_terms(path, |term| !inside.contains(&term));
    // What every call that returns has to meet says nothing of the way to this place.
    let [way, usual] = [path, returning].map(|cond| algebra.conds.without_terms(cond, |term| touching.contains(&term)));
    let (wrong, way) = (algebra.conds.and(wrong, allowed), algebra.conds.restrict(way, usual));
    let [first, second] = [wrong, way].map(|cond| printer.necessary(algebra, cond, Cond::TRUE));
    let is_exact =
        reach == Reachability::Sure && (way == Cond::TRUE || second.is_some()) && (first.is_some() || own.is_empty());
    let parts: Vec<RCode> = first.into_iter().chain(second).collect();
    let several = parts.len() + usize::from(!is_exact) > 1;
    let has_choice = |part: &RCode| part.parts().any(|inner| inner.word() == Some(Word::Or));
    let wrapped =
        parts.iter().cloned().map(|part| if several && has_choice(&part) { Word::Group.of([part]) } else { part });
    let unknown = (!is_exact).then(|| Word::Greater.of([RCode::number(1), RCode::Whole(0)]));
    (!parts.is_empty()).then(|| Word::And.joining(wrapped.chain(unknown)))
}
