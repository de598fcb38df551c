//! A function as text, for those who work on the analysis. Nothing reads it back.

use crate::{BlockId, Function, Inst, Op, Operand, Place, Predicate, Program, Terminator, Ty};
use itertools::Itertools;
use std::fmt::{self, Display, Formatter};

pub struct Pretty<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
}

impl Display for Pretty<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Function { params, returns, body, .. } = self.function;
        let params = params.iter().zip(0..).map(|(it, at)| format!("{}: {}", self.operand(Operand::Param(at)), it.ty));
        let params = params.chain(self.function.variadic.then(|| "...".into()));
        line(f, format!("fn {}({}) -> {returns}", self.function.source_name(), list(params)), self.function.place, "")?;
        let Some(body) = body else { return Ok(()) };
        for block in body.block_ids() {
            writeln!(f, "{block}:")?;
            for id in body[block].inst_ids() {
                let Inst { op, ty, place } = &body[id];
                let result = if *ty == Ty::Void { String::new() } else { format!("%{}: {ty} = ", id.0) };
                let names = list(body.variables.iter().filter(|it| it.value == id).map(|it| &it.name));
                line(f, format!("  {result}{}", self.op(op)), *place, &names)?;
            }
            line(f, format!("  {}", self.terminator(&body[block].terminator)), body[block].place, "")?;
        }
        Ok(())
    }
}

impl Pretty<'_> {
    fn operand(&self, operand: Operand) -> String {
        match operand {
            _ if let Some(text) = self.program.literal(operand) => format!("\"{}\"", text.escape_ascii()),
            Operand::Inst(inst) => format!("%{}", inst.0),
            Operand::Param(at) => self.function.params[at as usize].name.clone().unwrap_or_else(|| format!("${at}")),
            Operand::Int(value) => value.to_string(),
            Operand::Float(value) => format!("{value:?}"),
            Operand::Global(global, 0) => format!("@{}", self.program[global].name),
            Operand::Global(global, offset) => format!("@{}{offset:+}", self.program[global].name),
            Operand::Function(function) => self.program[function].source_name().into(),
            Operand::Null | Operand::Undefined | Operand::Opaque => word(operand),
        }
    }

    fn op(&self, op: &Op) -> String {
        let show = |operand: &Operand| self.operand(*operand);
        let name = match op {
            Op::Call { callee, arguments } => return format!("{}({})", show(callee), list(arguments.iter().map(show))),
            Op::Phi(incoming) => {
                let incoming = incoming.iter().map(|(from, value)| format!("{from}: {}", show(value)));
                return format!("phi {}", list(incoming));
            }
            Op::Offset { base, bytes, scaled } => {
                let scaled = scaled.iter().map(|(index, stride)| format!(" + {stride} * {}", show(index)));
                return format!("{} + {bytes}{}", show(base), String::from_iter(scaled));
            }
            Op::Compare { predicate, left, right, .. } => return format!("{} {predicate} {}", show(left), show(right)),
            Op::Binary { op, no_wrap, .. } => word(op) + if *no_wrap { " nsw" } else { "" },
            Op::Cast { op, from, .. } => format!("{} {from}", word(op)),
            Op::Store { ty, .. } => format!("store {ty}"),
            Op::Extract { offset, .. } => format!("extract[{offset}]"),
            Op::Insert { offset, .. } => format!("insert[{offset}]"),
            Op::Select { .. } => "select".into(),
            Op::Alloca { bytes, .. } => format!("alloca[{bytes}]"),
            Op::Load { .. } => "load".into(),
            Op::Other { by_threads: true, .. } => "threads".into(),
            Op::Other { writes, .. } => if *writes { "other writes" } else { "other" }.into(),
        };
        format!("{name} {}", list(op.operands().map(|operand| show(&operand))))
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let value = terminator.operand().map(|value| self.operand(value)).unwrap_or_default();
        match terminator {
            Terminator::Return(_) => format!("return {value}"),
            Terminator::Branch { then, otherwise, .. } => format!("if {value} then {then} else {otherwise}"),
            Terminator::Switch { cases, default, .. } => {
                let cases = list(cases.iter().map(|(case, target)| format!("{case}: {target}")));
                format!("switch {value} [{cases}] else {default}")
            }
            Terminator::Invoke { normal, unwind } => format!("jump {normal} unwind {unwind}"),
            Terminator::Jump(_) | Terminator::AnyOf(_) => format!("jump {}", list(terminator.successors().iter())),
            Terminator::Resume | Terminator::Unreachable => word(terminator),
        }
    }
}

fn line(f: &mut Formatter, code: String, place: Option<Place>, variables: &str) -> fmt::Result {
    let place = place.map(|place| format!("{}:{} ", place.line, place.column)).unwrap_or_default();
    let mark = if place.is_empty() && variables.is_empty() { "" } else { "//" };
    writeln!(f, "{}", format!("{code:<60} {mark} {place}{variables}").trim_end())
}

fn list(mut items: impl Iterator<Item = impl Display>) -> String {
    items.join(", ")
}

fn word(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

impl Display for BlockId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Ty::Int(bits) => write!(f, "i{bits}"),
            Ty::Float(bytes) => write!(f, "f{}", u32::from(bytes) * 8),
            other => f.write_str(&word(other)),
        }
    }
}

/// The outcomes that make it true, so `<>` is C's `!=` on integers. `?` is for NaN, and `u` for unsigned order.
impl Display for Predicate {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let marks =
            [self.less, self.greater, self.equal, self.unordered, self.unsigned].into_iter().zip("<>=?u".chars());
        f.write_str(&String::from_iter(marks.filter_map(|(is_set, mark)| is_set.then_some(mark))))
    }
}
