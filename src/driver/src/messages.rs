//! The messages with which functions raise R errors.

use crate::ErrorMessage;
use itertools::Itertools;
use sextant_ir::{Body, FunctionId, Op, Operand, Program};
use sextant_library::cxx::{Wording, wording};
use sextant_library::{Library, Operation};
use std::collections::{BTreeSet, HashMap};

/// How many steps in the making of a C++ string are followed back.
const MOST_PIECES: usize = 16;

/// The functions of a program, with what they do to a message.
#[derive(Clone, Copy)]
struct Wordings<'a> {
    program: &'a Program,
    library: &'a Library,
}

impl Wordings<'_> {
    /// The position of the message that a function raises.
    fn raised(self, function: FunctionId) -> Option<usize> {
        let in_c = self.library.facts(function).filter(|facts| facts.stops()).and_then(|facts| facts.format);
        in_c.or((wording(&self.program[function]) == Some(Wording::Raises)).then_some(0))
    }

    /// The positions of the texts that it gives back, perhaps translated.
    fn passed_on(self, function: FunctionId) -> &'static [usize] {
        match (self.library.operation(function), wording(&self.program[function])) {
            (Operation::Gettext(texts), _) => texts,
            (_, Some(Wording::Bytes)) => &[0],
            _ => &[],
        }
    }

    /// The position of the text from which it fills its first argument.
    fn formatted(self, function: FunctionId) -> Option<usize> {
        let in_c = self.library.facts(function).filter(|facts| facts.outputs.contains(0)).and_then(|it| it.format);
        let in_cxx = matches!(wording(&self.program[function]), Some(Wording::Constructs | Wording::Formats));
        in_c.or(in_cxx.then_some(1))
    }
}

/// The parameters that become an error's message: those of R's own functions and of the package's wrappers.
pub(crate) struct Messages(HashMap<FunctionId, BTreeSet<usize>>);

enum Part {
    Text(String),
    Param(usize),
}

impl Messages {
    pub fn new(program: &Program, library: &Library) -> Self {
        let code = Wordings { program, library };
        let calls = program.function_ids().flat_map(|id| program[id].callees().map(move |callee| (callee, id)));
        let callers = calls.into_grouping_map().collect::<BTreeSet<_>>();
        let raisers = program.function_ids().filter_map(|id| Some((id, BTreeSet::from([code.raised(id)?]))));
        let mut messages = Self(raisers.collect());
        let throws = callers.keys().copied().filter(|&id| library.operation(id) == Operation::Throw);
        let mut pending: Vec<FunctionId> = messages.0.keys().copied().chain(throws).collect();
        while let Some(raiser) = pending.pop() {
            for &caller in callers.get(&raiser).into_iter().flatten() {
                for (source, _) in messages.sources_in(code, caller) {
                    if matches!(source, Part::Param(index) if messages.0.entry(caller).or_default().insert(index)) {
                        pending.push(caller);
                    }
                }
            }
        }
        messages
    }

    /// The messages that are written in this function, in order of line.
    pub fn raised_in(&self, program: &Program, library: &Library, id: FunctionId) -> Vec<ErrorMessage> {
        let texts =
            self.sources_in(Wordings { program, library }, id).into_iter().filter_map(|(source, line)| match source {
                Part::Text(message) => Some((line, message)),
                Part::Param(_) => None,
            });
        texts.sorted().dedup().map(|(line, message)| ErrorMessage { message, line }).collect()
    }

    fn sources_in(&self, code: Wordings, id: FunctionId) -> Vec<(Part, Option<u32>)> {
        let Some(body) = &code.program[id].body else { return Vec::new() };
        let mut found = Vec::new();
        for (inst, callee, arguments) in body.direct_calls() {
            let line = inst.place.map(|place| place.line).filter(|&line| line > 0);
            if let (Operation::Throw, [exception, ..]) = (code.library.operation(callee), arguments) {
                found.extend(thrown(code, body, *exception).into_iter().map(|source| (source, line)));
            }
            for &position in self.0.get(&callee).into_iter().flatten() {
                let mut sources = trace(code, body, arguments.get(position));
                // `error("%s", text)` is the usual way to pass a message on.
                if matches!(&sources[..], [Part::Text(format)] if format.trim_end() == "%s") {
                    sources = trace(code, body, arguments.get(position + 1));
                }
                found.extend(sources.into_iter().map(|source| (source, line)));
            }
        }
        found
    }
}

/// The first string that goes into the making of an exception.
fn thrown(code: Wordings, body: &Body, exception: Operand) -> Vec<Part> {
    let is_part = |operand: Operand| {
        body.definition(operand)
            .is_some_and(|op| operand == exception || matches!(*op, Op::Offset { base, .. } if base == exception))
    };
    let makers = body.direct_calls().filter(|(_, callee, arguments)| {
        code.library.operation(*callee) != Operation::Throw && arguments.first().copied().is_some_and(is_part)
    });
    let mut given = makers.flat_map(|(.., arguments)| &arguments[1..]).map(|it| trace(code, body, Some(it)));
    given.find(|sources| !sources.is_empty()).unwrap_or_default()
}

/// The literal parts of a C++ string that `+` puts together, in order.
fn pieces(program: &Program, body: &Body, string: Operand, depth: usize) -> Vec<Option<String>> {
    let string = start_of(body, string);
    if let Operand::Global(global, offset) = string {
        let text = program[global].string_at(offset).filter(|_| program[global].constant);
        return vec![text.map(sextant_frontend::decode)];
    }
    let piece = |part: &Operand| pieces(program, body, *part, depth + 1);
    let own_call = match body.definition(string) {
        Some(Op::Call { callee: Operand::Function(callee), arguments }) => Some((*callee, &arguments[..])),
        _ => None,
    };
    let maker = || body.direct_calls().find(|call| call.2.first() == Some(&string)).map(|call| (call.1, call.2));
    let call = own_call.or_else(maker).filter(|_| depth < MOST_PIECES);
    match call.map(|(callee, arguments)| (wording(&program[callee]), arguments)) {
        Some((Some(Wording::Concatenates), [_, left, right])) => [piece(left), piece(right)].concat(),
        // What `+` comes to for a temporary.
        Some((Some(Wording::Appends), [left, right])) if own_call.is_some() => [piece(left), piece(right)].concat(),
        Some((Some(Wording::Inserts), [right, Operand::Int(0), left])) if own_call.is_some() => {
            [piece(left), piece(right)].concat()
        }
        Some((Some(Wording::Constructs), [_, text, ..])) => piece(text),
        _ => vec![None],
    }
}

/// Follows a string back through choices, translation and formatting into a buffer.
fn trace(code: Wordings, body: &Body, start: Option<&Operand>) -> Vec<Part> {
    let program = code.program;
    let formats_into = |buffer: Operand| -> Vec<Operand> {
        let writers =
            body.direct_calls().filter(|call| call.2.first().is_some_and(|&first| start_of(body, first) == buffer));
        writers.filter_map(|(_, callee, arguments)| arguments.get(code.formatted(callee)?).copied()).collect()
    };
    let (mut sources, mut seen) = (Vec::new(), Vec::new());
    let mut pending: Vec<Operand> = start.copied().into_iter().collect();
    while let Some(operand) = pending.pop().map(|operand| start_of(body, operand)) {
        if seen.contains(&operand) {
            continue;
        }
        seen.push(operand);
        match operand {
            Operand::Param(index) => sources.push(Part::Param(index as usize)),
            Operand::Global(global, offset) if program[global].constant => {
                sources.extend(program[global].string_at(offset).map(sextant_frontend::decode).map(Part::Text));
            }
            Operand::Global(..) => pending.extend(formats_into(operand)),
            Operand::Inst(id) => match &body[id].op {
                op @ (Op::Phi(_) | Op::Select { .. }) => pending.extend(op.alternatives()),
                Op::Call { callee: Operand::Function(callee), arguments } => {
                    pending.extend(code.passed_on(*callee).iter().filter_map(|&position| arguments.get(position)));
                }
                Op::Alloca { .. } => match pieces(program, body, operand, 0) {
                    pieces if pieces.len() > 1 && pieces.iter().any(Option::is_some) => {
                        sources.push(Part::Text(pieces.iter().map(|it| it.as_deref().unwrap_or("%s")).collect()));
                    }
                    _ => pending.extend(formats_into(operand)),
                },
                _ => {}
            },
            _ => {}
        }
    }
    sources
}

/// Sees through the zero offset by which an array decays to a pointer.
fn start_of(body: &Body, operand: Operand) -> Operand {
    match body.definition(operand) {
        Some(Op::Offset { base, bytes: 0, scaled }) if scaled.is_empty() => *base,
        _ => operand,
    }
}
