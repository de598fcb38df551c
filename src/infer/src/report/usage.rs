//! What a routine expects of each parameter, from the uses that were noted and the checks that its paths pass.

use super::Run;
use sextant_context::prelude::*;
use sextant_ir::FunctionId;
use sextant_shape::{Direction, Form, Handling, Printer, RCode, Usage};
use sextant_state::{Need, Use, Uses};

/// A check that lets more types through than this doesn't say what the code is written for.
const MAX_TYPES: usize = 8;
/// `NULL` is named as an option only beside fewer types than this.
const FEW_TYPES: usize = 4;

struct Reporter<'a> {
    cx: &'a mut Context,
    uses: &'a Uses,
    printer: Printer,
    needs: Vec<(Need, Cond)>,
}

pub(crate) fn usages(cx: &mut Context, run: Run, needs: Vec<(Need, Cond)>) -> Vec<Usage> {
    let mut reporter = Reporter { cx, uses: &run.trace.uses, printer: Printer::new(run.params), needs };
    let usage = |(name, position): (&String, u32)| {
        let path = reporter.cx.apply(Op::Param(position), &[]);
        reporter.usage(path).named(name.clone())
    };
    run.params.iter().zip(0..).map(usage).collect()
}

/// Adds what only a `.C` routine's arguments have: a direction, and the type that the C declaration asks for.
pub(crate) fn add_directions(cx: &Context, function: FunctionId, usages: &mut [Usage]) {
    let (about, summary) = (&cx.code.program[function], &cx.code.summaries[function.index()]);
    for ((usage, param), reach) in
        usages.iter_mut().zip(&about.params).zip(&summary.params).filter(|_| about.body.is_some())
    {
        let is_written = (reach.direct | reach.deep) != Facets::NONE || reach.kept;
        usage.direction = Some(match (reach.read || reach.kept, is_written) {
            (true, true) => Direction::Both,
            (true, false) => Direction::Input,
            (false, true) => Direction::Output,
            (false, false) => Direction::Unused,
        });
        if let Some(types) = sextant_library::dot_c_types(param) {
            (usage.types, usage.handling) = (types.to_vec(), Some(Handling::Assumes));
        }
    }
}

impl Reporter<'_> {
    fn code(&mut self, term: Term) -> RCode {
        self.printer.term(&mut self.cx.algebra, term, self.cx.state.path)
    }

    /// The types that every call that returns has, if they are few.
    fn allowed(&mut self, path: Term) -> Option<Vec<Type>> {
        let (algebra, returning) = (&mut self.cx.algebra, self.cx.state.path);
        let code = algebra.terms.apply(Op::TypeOf, &[path]);
        let codes = algebra.values_under(code, returning, MAX_TYPES).filter(|codes| !codes.is_empty())?;
        Some(codes.into_iter().filter_map(|code| algebra.types.decode(code)).collect())
    }

    fn usage(&mut self, path: Term) -> Usage<RCode> {
        let uses: Vec<Use> = self.uses.in_order().iter().filter(|entry| entry.0 == path).map(|entry| entry.1).collect();
        let pick = |of: fn(Use) -> Option<Type>| uses.iter().copied().filter_map(of).collect::<Vec<Type>>();
        let read = pick(|used| if let Use::As(ty, _) = used { Some(ty) } else { None });
        let assumed = pick(|used| if let Use::As(ty, false) = used { Some(ty) } else { None });
        let targets = pick(|used| if let Use::Coerced(ty) = used { ty } else { None });
        let tested = pick(|used| if let Use::Tested(ty) = used { Some(ty) } else { None });
        let coerced = uses.iter().any(|used| matches!(used, Use::Coerced(_)));
        let (mut types, handling) = match self.allowed(path) {
            Some(allowed) if assumed.is_empty() && (!coerced || allowed.len() <= FEW_TYPES) => {
                (allowed, Handling::Checks)
            }
            Some(allowed) if !assumed.is_empty() && !coerced => (allowed, Handling::Assumes),
            _ if coerced => ([targets, read].concat(), Handling::Coerces),
            _ if !assumed.is_empty() => (read, Handling::Assumes),
            _ => ([read, tested.clone()].concat(), Handling::Tests),
        };
        // R code can't pass a `CHARSXP`, though C++ libraries allow for one.
        types.retain(|&ty| ty != Type::Null && ty != Type::Char);
        types.sort_unstable();
        types.dedup();
        let is_null = self.cx.algebra.has_type(path, &[Type::Null]);
        if (1..FEW_TYPES).contains(&types.len()) && tested.contains(&Type::Null) && self.cx.possible(is_null) {
            types.push(Type::Null);
        }
        let mut strings: Vec<String> = Vec::new();
        strings.extend(
            uses.iter().filter_map(|used| {
                if let Use::ComparedWith(text) = used { Some(text.as_str().to_owned()) } else { None }
            }),
        );
        let has_form = types.is_empty() || types.iter().any(|ty| Type::ATOMIC.contains(ty));
        let form = uses.iter().filter_map(|used| if let Use::Form(form) = used { Some(*form) } else { None }).max();
        Usage {
            name: self.code(path),
            handling: (coerced || !types.is_empty()).then_some(handling),
            types,
            coerced,
            form: form.map(|form| if has_form { form } else { form.max(Form::Vector) }),
            strings,
            parts: self.parts(path),
            direction: None,
            extent: self.extent(path),
        }
    }

    fn parts(&mut self, owner: Term) -> Vec<Usage<RCode>> {
        let terms = &self.cx.algebra.terms;
        let mut parts: Vec<Term> = Vec::new();
        for &(mut path, _) in self.uses.in_order() {
            while !matches!(terms.op(path), Some(Op::Param(_))) {
                parts.extend((terms.child(path, 0) == owner && !parts.contains(&path)).then_some(path));
                path = terms.child(path, 0);
            }
        }
        let is_reached = |part: &Term| self.uses.has(*part, Use::Reached);
        parts.retain(is_reached);
        parts.into_iter().map(|part| self.usage(part)).collect()
    }

    fn extent(&mut self, path: Term) -> Option<RCode> {
        let terms = &mut self.cx.algebra.terms;
        let length = terms.apply(Op::Length, &[path]);
        let needed = self.needs.iter().filter(|entry| entry.0.length == length).map(|entry| entry.0.least);
        let furthest = needed.collect::<Vec<_>>().into_iter().reduce(|a, b| terms.apply(Op::Max, &[a, b]))?;
        // A vector whose first element is needed on some paths is read further on others.
        let is_partial = terms.constant(furthest) == Some(1) && self.uses.has(path, Use::Form(Form::Vector));
        (!is_partial).then(|| self.code(furthest))
    }
}
