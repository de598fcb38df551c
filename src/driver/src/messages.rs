//! The messages with which functions raise R errors.

use crate::ErrorMessage;
use sextant_ir::{Body, FunctionId, GlobalId, Inst, Op, Operand, Piece, Program};
use std::collections::{BTreeSet, HashMap};

/// Functions with the position of their message, format or untranslated text.
type Positions = &'static [(&'static str, usize)];
const RAISERS: Positions = &[("Rf_error", 0), ("Rf_errorcall", 1)];
const TRANSLATORS: Positions = &[
    ("gettext", 0),
    ("dgettext", 1),
    ("dcgettext", 1),
    ("ngettext", 0),
    ("ngettext", 1),
    ("dngettext", 1),
    ("dngettext", 2),
    ("dcngettext", 1),
    ("dcngettext", 2),
];
const FORMATTERS: Positions = &[
    ("sprintf", 1),
    ("snprintf", 2),
    ("vsprintf", 1),
    ("vsnprintf", 2),
    ("__sprintf_chk", 3),
    ("__snprintf_chk", 4),
    ("__vsprintf_chk", 3),
    ("__vsnprintf_chk", 4),
];

fn positions(table: Positions, name: &str) -> impl Iterator<Item = usize> {
    let name = name.trim_start_matches("libintl_");
    table.iter().filter(move |(known, _)| *known == name).map(|&(_, position)| position)
}

/// The parameters that become an error's message: those of R's own functions and of the package's wrappers.
pub(crate) struct Messages(HashMap<FunctionId, BTreeSet<usize>>);

enum Source {
    Text(String),
    Param(usize),
}

impl Messages {
    pub fn new(program: &Program) -> Self {
        let mut callers: HashMap<FunctionId, BTreeSet<FunctionId>> = HashMap::new();
        let mut messages = Self(HashMap::new());
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            for position in positions(RAISERS, &function.name) {
                messages.0.entry(id).or_default().insert(position);
            }
            for (_, callee, _) in function.body.iter().flat_map(direct_calls) {
                callers.entry(callee).or_default().insert(id);
            }
        }
        let mut pending: Vec<FunctionId> = messages.0.keys().copied().collect();
        while let Some(raiser) = pending.pop() {
            for &caller in callers.get(&raiser).into_iter().flatten() {
                for (source, _) in messages.sources_in(program, caller) {
                    if matches!(source, Source::Param(index) if messages.0.entry(caller).or_default().insert(index)) {
                        pending.push(caller);
                    }
                }
            }
        }
        messages
    }

    /// The messages that are written in this function, in order of line.
    pub fn raised_in(&self, program: &Program, id: FunctionId) -> Vec<ErrorMessage> {
        let texts = self.sources_in(program, id).into_iter().filter_map(|(source, line)| match source {
            Source::Text(message) => Some((line, message)),
            Source::Param(_) => None,
        });
        texts.collect::<BTreeSet<_>>().into_iter().map(|(line, message)| ErrorMessage { message, line }).collect()
    }

    fn sources_in(&self, program: &Program, id: FunctionId) -> Vec<(Source, Option<u32>)> {
        let Some(body) = &program[id].body else { return Vec::new() };
        let mut found = Vec::new();
        for (inst, callee, arguments) in direct_calls(body) {
            for &position in self.0.get(&callee).into_iter().flatten() {
                let line = inst.place.map(|place| place.line).filter(|&line| line > 0);
                let mut sources = trace(program, body, arguments.get(position));
                // `error("%s", text)` is the usual way to pass a message on.
                if matches!(&sources[..], [Source::Text(format)] if format.trim_end() == "%s") {
                    sources = trace(program, body, arguments.get(position + 1));
                }
                found.extend(sources.into_iter().map(|source| (source, line)));
            }
        }
        found
    }
}

pub(crate) fn direct_calls(body: &Body) -> impl Iterator<Item = (&Inst, FunctionId, &[Operand])> {
    body.insts.iter().filter_map(|inst| match &inst.op {
        Op::Call { callee: Operand::Function(callee), arguments } => Some((inst, *callee, &arguments[..])),
        _ => None,
    })
}

/// Follows a string back through choices, translation and formatting into a buffer.
fn trace(program: &Program, body: &Body, start: Option<&Operand>) -> Vec<Source> {
    let passed = |table, callee: FunctionId, arguments: &[Operand]| -> Vec<Operand> {
        positions(table, &program[callee].name).filter_map(|position| arguments.get(position).copied()).collect()
    };
    let formats_into = |buffer: Operand| -> Vec<Operand> {
        let writers =
            direct_calls(body).filter(|call| call.2.first().is_some_and(|&first| start_of(body, first) == buffer));
        writers.flat_map(|(_, callee, arguments)| passed(FORMATTERS, callee, arguments)).collect()
    };
    let (mut sources, mut seen) = (Vec::new(), Vec::new());
    let mut pending: Vec<Operand> = start.copied().into_iter().collect();
    while let Some(operand) = pending.pop().map(|operand| start_of(body, operand)) {
        if seen.contains(&operand) {
            continue;
        }
        seen.push(operand);
        match operand {
            Operand::Param(index) => sources.push(Source::Param(index as usize)),
            Operand::Global(global, offset) if program[global].constant => {
                sources.extend(string_at(program, global, offset).map(Source::Text));
            }
            Operand::Global(..) => pending.extend(formats_into(operand)),
            Operand::Inst(id) => match &body[id].op {
                Op::Phi(incoming) => pending.extend(incoming.iter().map(|&(_, value)| value)),
                Op::Select { then, otherwise, .. } => pending.extend([then, otherwise]),
                Op::Call { callee: Operand::Function(callee), arguments } => {
                    pending.extend(passed(TRANSLATORS, *callee, arguments));
                }
                Op::Alloca => pending.extend(formats_into(operand)),
                _ => {}
            },
            _ => {}
        }
    }
    sources
}

/// Sees through the zero offset by which an array decays to a pointer.
fn start_of(body: &Body, operand: Operand) -> Operand {
    match operand {
        Operand::Inst(id) => match &body[id].op {
            Op::Offset { base, bytes: 0, scaled } if scaled.is_empty() => *base,
            _ => operand,
        },
        _ => operand,
    }
}

fn string_at(program: &Program, global: GlobalId, offset: i64) -> Option<String> {
    let offset = u64::try_from(offset).ok()?;
    let (start, piece) = program[global].initializer.as_ref()?.pieces.iter().rfind(|(start, _)| *start <= offset)?;
    let Piece::Bytes(bytes) = piece else { return None };
    let text = bytes.get(usize::try_from(offset - start).ok()?..)?.split(|&byte| byte == 0).next()?;
    Some(String::from_utf8_lossy(text).into())
}
