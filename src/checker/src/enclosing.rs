//! The function that a place lies in.

use rustc_hash::FxHashMap;
use sextant_frontend::rcode::Scripts;
use sextant_frontend::rcode::ast::{Kind, Node, Position, Span};
use sextant_ir::{FileId, FunctionId, Place, Program};
use std::path::Path;

/// Code that a function has at one column of a line.
#[derive(Clone, Copy, PartialEq)]
pub struct Holder<'a> {
    column: u32,
    pub function: FunctionId,
    /// That of a function that was inlined there, or else its own.
    symbol: &'a str,
}

impl Holder<'_> {
    pub fn name(&self) -> String {
        sextant_ir::source_name(self.symbol)
    }
}

/// The functions that have code on each line of the user's C and C++.
pub struct NativeFunctions<'a>(FxHashMap<(FileId, u32), Vec<Holder<'a>>>);

impl<'a> NativeFunctions<'a> {
    pub fn of(program: &'a Program) -> Self {
        let mut lines = FxHashMap::<_, Vec<Holder>>::default();
        for (function, about) in (0..).map(FunctionId).zip(&program.functions) {
            let Some(body) = about.body.as_ref().filter(|_| !program.is_from_library(function)) else { continue };
            let inlined =
                body.inlined.iter().flat_map(|(symbol, places)| places.iter().map(move |&it| (it, &**symbol)));
            let inlined: FxHashMap<Place, &str> = inlined.collect();
            let code = body.insts.iter().map(|it| it.place).chain(body.blocks.iter().map(|it| it.place));
            let declarations = body.variables.iter().map(|it| it.place).chain([about.place]);
            for place in code.chain(declarations).flatten().chain(body.returns.iter().map(|it| it.1)) {
                let symbol = inlined.get(&place).copied().unwrap_or(&about.name);
                let (holder, line) = (Holder { column: place.column, function, symbol }, (place.file, place.line));
                let holders = lines.entry(line).or_default();
                holders.extend((holders.last() != Some(&holder)).then_some(holder));
            }
        }
        Self(lines)
    }

    /// Those with code at a place. A macro, a template or a file that is included twice can make several.
    pub fn at(&self, place: Place) -> Vec<Holder<'a>> {
        let on_line = self.0.get(&(place.file, place.line)).map_or(&[][..], Vec::as_slice);
        let is_exact = on_line.iter().any(|holder| holder.column == place.column);
        on_line.iter().filter(|holder| !is_exact || holder.column == place.column).copied().collect()
    }
}

struct Named<'a> {
    name: &'a str,
    span: Span,
    /// The position of the one around it.
    outer: Option<usize>,
}

/// The functions of each R file that have a name, by where they start.
pub struct RFunctions<'a>(FxHashMap<&'a Path, Vec<Named<'a>>>);

impl<'a> RFunctions<'a> {
    pub fn of(scripts: &'a Scripts) -> Self {
        let of_file = |statements: &'a [Node]| {
            let mut found = Vec::new();
            statements.iter().for_each(|statement| collect(statement, None, None, &mut found));
            found
        };
        Self(scripts.files.iter().map(|(file, statements)| (file.as_path(), of_file(statements))).collect())
    }

    pub fn at(&self, file: &Path, position: Position) -> Option<&'a str> {
        let all = self.0.get(file)?;
        let last = all.partition_point(|function| function.span.start <= position).checked_sub(1);
        let mut outward = std::iter::successors(last, |&at| all[at].outer).map(|at| &all[at]);
        outward.find(|function| position < function.span.end).map(|function| function.name)
    }
}

/// `name` is what a function at `node` would be called.
fn collect<'a>(node: &'a Node, name: Option<&'a str>, mut outer: Option<usize>, found: &mut Vec<Named<'a>>) {
    let mut parts: Vec<(&Node, Option<&str>)> = node.children().map(|part| (part, None)).collect();
    match (&node.kind, node.call()) {
        (Kind::Function(..), _) => {
            if let Some(name) = name {
                found.push(Named { name, span: node.span, outer });
                outer = Some(found.len() - 1);
            }
        }
        (_, Some(("<-" | "<<-" | "assign" | "setMethod" | "setReplaceMethod" | "setGeneric", [target, ..]))) => {
            let member = target.value.call().filter(|call| matches!(call.0, "$" | "@" | "[["));
            let own = target.value.name().or_else(|| member?.1.last()?.value.name());
            parts.iter_mut().for_each(|part| part.1 = own);
        }
        // As the methods of a class are given.
        (_, Some(("list", arguments))) => {
            parts.iter_mut().zip(arguments).for_each(|(part, argument)| part.1 = argument.name.as_deref().or(name));
        }
        // As in `f <- local(function() ...)`. Inside a function, such a call mostly takes a callback.
        _ if outer.is_none() => parts.iter_mut().for_each(|part| part.1 = name),
        _ => {}
    }
    parts.sort_by_key(|part| part.0.span.start);
    parts.into_iter().for_each(|(part, name)| collect(part, name, outer, found));
}
