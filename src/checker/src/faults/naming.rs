//! Places, names and conditions in the user's own terms.

use crate::faults::example::Example;
use crate::faults::judge::{EventIndex, Judge};
use crate::faults::reach::Reach;
use sextant_ir::{Body, InstId, Op, Operand, Place, SourceType, Terminator};
use sextant_library::names::spoken_name;
use sextant_library::{Operation, cxx};
use sextant_shape::{Cond, Printer, RCode, Term, Type, Word};
use sextant_state::{Constant, EventKind, ObjectId, Origin, Site};

/// An example with more numbers than this is no help.
const MAX_SHOWN: usize = 4;

/// "a, b or c"
pub(super) fn listed(types: &[Type]) -> String {
    let name = |ty: &Type| if *ty == Type::Char { "a CHARSXP" } else { ty.name() };
    match &types.iter().map(name).collect::<Vec<_>>()[..] {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        names => names.concat(),
    }
}

impl Judge<'_> {
    fn own_place(&self, site: Site) -> Option<Place> {
        self.code.program[site.function].place_of(site.inst)
    }

    pub fn is_users(&self, site: Site) -> bool {
        // Beside code with debug info, a function that has none was made up by the compiler.
        let program = &self.code.program;
        self.own_place(site).map_or(program[self.entry.function].place.is_none(), |place| program.is_users(place.file))
    }

    /// Whether a library does no more here than reach the element that the user's code names.
    pub fn is_subscript(&self, site: Site) -> bool {
        let outermost = self.stack(site).into_iter().take_while(|&site| !self.is_users(site)).last();
        let name = outermost.map_or("", |site| self.code.program[site.function].source_name());
        name.contains("proxy::") || name.ends_with("operator[]") || name.ends_with("Matrix::operator()")
    }

    /// The nearest place in the user's code.
    pub fn place(&self, site: Site) -> Option<Place> {
        let program = &self.code.program;
        let own = self.stack(site).into_iter().find(|&site| self.is_users(site));
        own.map_or(program[program[self.entry.function].wraps.unwrap_or(self.entry.function)].place, |site| {
            self.own_place(site)
        })
    }

    pub fn place_at(&self, at: EventIndex) -> Option<Place> {
        let site = self.site(at);
        let branch = match self.events.get(at).map(|event| &event.kind) {
            Some(&EventKind::Edge { from, .. }) => {
                self.code.body(site.function).and_then(|body| body.return_in(from).or(body[from].place))
            }
            _ => None,
        };
        branch.filter(|place| place.line > 0 && self.code.program.is_users(place.file)).or_else(|| self.place(site))
    }

    pub fn calls_down_to(&self, site: Site) -> Vec<(Option<Place>, String)> {
        let stack = self.stack(site);
        let calls = stack.windows(2).rev().filter(|pair| self.is_users(pair[1]));
        calls
            .map(|pair| {
                (
                    self.own_place(pair[1]),
                    format!("`{}` is called here", self.code.program[pair[0].function].source_name()),
                )
            })
            .collect()
    }

    pub fn callee_name(&self, op: &Op) -> Option<&str> {
        Some(&self.code.program[op.callee()?].name)
    }

    /// The variable that receives an instruction's value, or else whether it is returned.
    fn receiver(&self, body: &Body, inst: InstId) -> Result<String, bool> {
        let mut same = vec![inst];
        for (later, other) in body.insts.iter().enumerate().skip(inst.index() + 1) {
            let passes = matches!(other.op, Op::Phi(_) | Op::Select { .. })
                || self.code.library.called(body, InstId(later as u32)) == Operation::Protect;
            let uses = other.op.operands().filter_map(Operand::inst).any(|used| same.contains(&used));
            same.extend((passes && uses).then_some(InstId(later as u32)));
        }
        let is_own = |place: Option<Place>| place.is_none_or(|place| self.code.program.is_users(place.file));
        let variable = same
            .iter()
            .find_map(|&inst| body.variables.iter().find(|variable| variable.value == inst && is_own(variable.place)));
        let returns = |block: &sextant_ir::Block| matches!(block.terminator, Terminator::Return(Some(Operand::Inst(result))) if same.contains(&result));
        variable.map(|variable| variable.name.clone()).ok_or_else(|| body.blocks.iter().any(returns))
    }

    pub fn variable_at(&self, site: Site) -> Option<String> {
        for site in self.stack(site) {
            match self.receiver(self.code.body(site.function)?, site.inst?) {
                Ok(name) if self.is_users(site) => return Some(name),
                Err(false) if self.is_users(site) => return None,
                _ => {}
            }
        }
        None
    }

    /// The variable of a C++ class that is declared on the line that makes an object.
    fn wrapper_at(&self, site: Site) -> Option<String> {
        let site = self.stack(site).into_iter().find(|&site| self.is_users(site))?;
        let (line, body) = (self.own_place(site).map(|place| (place.file, place.line)), self.code.body(site.function)?);
        let is_wrapper = |ty: &SourceType| cxx::is_wrapper_type(&ty.resolved);
        // A variable that is returned lives in the caller's memory, which is a parameter.
        let locals = body.variables.iter().map(|variable| (&variable.name, variable.place, &variable.source_type));
        let results = body
            .param_variables
            .iter()
            .filter(|variable| self.code.program[site.function].params[variable.value as usize].is_result);
        let all = locals.chain(results.map(|variable| (&variable.name, variable.place, &variable.source_type)));
        let mut declared = all.filter(|(_, place, ty)| {
            place.map(|place| (place.file, place.line)) == line && ty.as_ref().is_some_and(is_wrapper)
        });
        let first = declared.next()?;
        declared.all(|other| other.0 == first.0).then(|| first.0.clone())
    }

    /// The variable that a call passes.
    pub fn operand_name(&self, site: Site, position: usize) -> Option<String> {
        let (body, Op::Call { arguments, .. }) = (self.code.body(site.function)?, self.op_at(site)?) else {
            return None;
        };
        match *arguments.get(position)? {
            Operand::Inst(inst) => self.receiver(body, inst).ok(),
            Operand::Param(index) => self.code.program[site.function].params[index as usize].name.clone(),
            _ => None,
        }
    }

    /// What to call an object in a sentence.
    pub fn name(&mut self, id: ObjectId) -> String {
        let identity = self.cx.identity(id).clone();
        if let Some(path) = self.argument_path(id) {
            return self.path_name(path);
        }
        match identity.origin {
            Origin::Constant(Constant::Nil) => "`R_NilValue`".into(),
            Origin::Constant(Constant::Special(name)) => format!("`{name}`"),
            Origin::Constant(Constant::String(text)) => format!("the string {}", sextant_shape::quoted(text.as_str())),
            Origin::Constant(_) => "the value".into(),
            _ => match (
                self.variable_at(identity.site).or_else(|| self.wrapper_at(identity.site)),
                self.op_at(identity.site).and_then(|op| self.callee_name(op)),
            ) {
                (Some(name), _) => format!("`{name}`"),
                (None, Some(maker))
                    if self.is_users(identity.site) && !self.code.program[identity.site.function].is_mangled() =>
                {
                    format!("the result of `{}()`", spoken_name(maker))
                }
                _ => match self.cx.argument_behind(id).filter(|behind| !behind.1 && self.is_param(behind.0)) {
                    Some((path, _)) => self.path_name(path),
                    None => "the vector".into(),
                },
            },
        }
    }

    pub fn path_name(&mut self, path: Term) -> String {
        let general = self.cx.general_path(path).unwrap_or(path);
        format!("`{}`", self.text(general))
    }

    /// A term as R code, but with the names of C's variables for what R has no name for.
    pub fn text(&mut self, term: Term) -> String {
        let mut code = self.printer.term(&mut self.cx.algebra, term, Cond::TRUE);
        for atom in self.cx.algebra.terms.atoms(&[term]) {
            if let Some(numbered) = self.printer.name_of(atom).filter(|name| code.contains(name)) {
                let name = RCode::Opaque(self.unstated_name(atom).unwrap_or("?".into()));
                code = code.replace(&mut |part| (*part == numbered).then(|| name.clone()));
            }
        }
        code.to_string().replace('`', "")
    }

    fn unstated_name(&mut self, atom: Term) -> Option<String> {
        if self.is_count(atom) {
            return Some("iteration".into());
        }
        let Some(owner) = self.owner(atom) else {
            let why = self.cx.why_unstated(atom);
            return self.variable_at(self.cx.reason(why).site);
        };
        let owner = match self.cx.general_path(owner) {
            Some(general) => self.text(general),
            None => self.variable_at(self.site(self.evaluation(owner)?)).unwrap_or("result".into()),
        };
        match self.op(atom)? {
            sextant_shape::Op::Length => Some(format!("length({owner})")),
            sextant_shape::Op::Rows => Some(format!("NROW({owner})")),
            sextant_shape::Op::Columns => Some(format!("NCOL({owner})")),
            _ => None,
        }
    }

    /// ", as when `length(x)` is 3", or nothing.
    pub fn instance(&mut self, example: &Example, inputs: &[Term]) -> String {
        let shown: Vec<_> = inputs
            .iter()
            .filter_map(|&input| Some(format!("`{}` is {}", self.text(input), example.get(input)?)))
            .collect();
        if shown.is_empty() || shown.len() > MAX_SHOWN {
            String::new()
        } else {
            format!(", as when {}", shown.join(" and "))
        }
    }

    /// R code for a fault that happens at a moment where `wrong` holds, which is a condition on the arguments.
    pub fn when(&mut self, at: EventIndex, wrong: Cond, reach: Reach) -> Option<RCode> {
        // Other cases of what is used here may go wrong too, and are reported as one.
        let (path, tested) = (self.events.get(at).map_or(self.end.path, |event| event.path), self.tested(wrong));
        let own = self.inputs(&tested)?;
        if own.iter().any(|&input| !Printer::is_stated(&self.cx.algebra, input)) {
            return None;
        }
        let algebra = &mut self.cx.algebra;
        let [path, returning] = [path, self.end.path].map(|cond| algebra.conds.without_symbols_after(cond, 0));
        let (mut inside, mut touching) = (Vec::new(), Vec::new());
        for &term in [self.tested(path), self.tested(returning)].concat().iter() {
            let Some(variables) = self.variables(term) else { continue };
            inside.extend(variables.iter().all(|variable| own.contains(variable)).then_some(term));
            touching.extend(variables.iter().any(|variable| own.contains(variable)).then_some(term));
        }
        let (algebra, printer) = (&mut self.cx.algebra, &mut self.printer);
        let allowed = algebra.conds.without_terms(path, |term| !inside.contains(&term));
        // What every call that returns has to meet says nothing of the way to this place.
        let [way, usual] =
            [path, returning].map(|cond| algebra.conds.without_terms(cond, |term| touching.contains(&term)));
        let (wrong, way) = (algebra.conds.and(wrong, allowed), algebra.conds.restrict(way, usual));
        let [first, second] = [wrong, way].map(|cond| printer.necessary(algebra, cond, Cond::TRUE));
        let is_exact =
            reach == Reach::Sure && (way == Cond::TRUE || second.is_some()) && (first.is_some() || own.is_empty());
        let parts: Vec<RCode> = first.into_iter().chain(second).collect();
        let unknown = (!is_exact && !parts.is_empty()).then(|| Word::Greater.of([RCode::number(1), RCode::Whole(0)]));
        let several = parts.len() + usize::from(unknown.is_some()) > 1;
        let has_choice = |part: &RCode| part.parts().any(|inner| inner.word() == Some(Word::Or));
        let wrapped =
            parts.iter().cloned().map(|part| if several && has_choice(&part) { Word::Group.of([part]) } else { part });
        (!parts.is_empty()).then(|| Word::And.joining(wrapped.chain(unknown)))
    }
}
