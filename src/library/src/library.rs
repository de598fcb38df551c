//! The facts that hold for the functions of one program.

use crate::facts::{Facts, inert};
use crate::formats::counts_output;
use crate::hooks::StreamHooks;
use crate::{BadModel, Effects, Facets, Memory, Operation, UserModel, built_in, cxx, is_object, names, table};
use sextant_ir::{Body, Function, FunctionId, InstId, Linkage, Op, Operand, Piece, Program, Ty};
use std::borrow::Cow;
use std::collections::BTreeMap;

pub struct Library {
    /// For each function; `None` where its body says what it does, or nothing does.
    facts: Vec<Option<Facts>>,
    users: BTreeMap<String, Facts>,
}

impl Library {
    pub fn new(program: &Program, models: &BTreeMap<String, UserModel>) -> Result<Self, BadModel> {
        let checked = |(name, model): (&String, &UserModel)| match model.facts() {
            Ok(facts) => Ok((name.clone(), facts)),
            Err(problem) => Err(BadModel { function: name.clone(), problem }),
        };
        let mut library = Self { facts: Vec::new(), users: models.iter().map(checked).collect::<Result<_, _>>()? };
        library.facts = program.functions.iter().map(|function| library.find(program, function)).collect();
        if has_counting_format(program) {
            for facts in library.facts.iter_mut().flatten().filter(|facts| facts.format.is_some()) {
                *facts = facts.writing_any(Facets::NUMBERS).deeply();
            }
        }
        let hooks = StreamHooks::of(program);
        for (function, facts) in program.functions.iter().zip(&mut library.facts) {
            *facts =
                facts.map(|facts| if hooks.reach(function, &facts) { facts.with(Effects::CALLS_OUT) } else { facts });
        }
        Ok(library)
    }

    pub fn facts(&self, function: FunctionId) -> Option<&Facts> {
        self.facts[function.index()].as_ref()
    }

    /// The name under which the table has a function, or would have.
    pub fn symbol(program: &Program, function: FunctionId) -> Cow<'_, str> {
        let function = &program[function];
        forwarded_callable(program, function).map_or(Cow::Borrowed(&function.name), Cow::Owned)
    }

    /// `Operation::Other` for a function without facts.
    pub fn operation(&self, function: FunctionId) -> Operation {
        self.facts(function).map_or(Operation::Other, |facts| facts.operation)
    }

    /// That of the function which an instruction calls by name, if it calls one.
    pub fn called(&self, body: &Body, inst: InstId) -> Operation {
        body[inst].op.callee().map_or(Operation::Other, |callee| self.operation(callee))
    }

    /// Whether the program has a function with such an operation.
    pub fn has(&self, is_sought: impl Fn(Operation) -> bool) -> bool {
        self.facts.iter().flatten().any(|facts| is_sought(facts.operation))
    }

    /// Whether a function makes the memory that it returns. Where the facts don't say, it is taken to if its name
    /// says so, or it is given nothing.
    pub fn allocates(&self, id: FunctionId, function: &Function) -> bool {
        match self.facts(id) {
            Some(Facts { memory: Some(memory), .. }) => matches!(memory, Memory::Until(_) | Memory::Transient),
            Some(facts) if facts.operation.is_on_handles() => false,
            _ => function.params.is_empty() || names::sounds_like_making(&function.name),
        }
    }

    /// Likewise, whether it releases its first argument.
    pub fn releases(&self, id: FunctionId, name: &str) -> bool {
        match self.facts(id) {
            Some(Facts { memory: Some(memory), .. }) => matches!(memory, Memory::Frees | Memory::Closes),
            Some(facts) if facts.operation == Operation::Release => false,
            _ => names::sounds_like_releasing(name),
        }
    }

    /// Of a function that `R_GetCCallable` finds, by its `package::name`.
    pub fn callable(&self, name: &str) -> Option<Facts> {
        let own_name = name.split_once("::").map_or(name, |parts| parts.1);
        self.users.get(own_name).copied().or_else(|| built_in(name))
    }

    /// Of a function by the name that reports give it.
    pub fn spoken(&self, name: &str) -> Option<Facts> {
        names::symbols(name).find_map(|symbol| self.users.get(&symbol).copied().or_else(|| built_in(&symbol)))
    }

    fn find(&self, program: &Program, function: &Function) -> Option<Facts> {
        if function.is_mangled() {
            let forwarded = || self.callable(&forwarded_callable(program, function)?);
            if let Some(facts) = cxx::facts(function).or_else(forwarded) {
                return Some(facts);
            }
        }
        // The program's own definition is what runs, whatever its name.
        if function.body.is_some() && function.linkage != Linkage::InlineCopy {
            return None;
        }
        if let Some(facts) = self.users.get(&function.name) {
            return Some(*facts);
        }
        if let Some(name) = names::intrinsic(&function.name) {
            return Some(table::intrinsic(name, function));
        }
        // A name that ends as Fortran's do is C after all if it takes R objects.
        let is_c = function.name.ends_with('_')
            && !function.is_mangled()
            && (function.params.iter().any(is_object) || function.returns == Ty::Ptr);
        let only_numbers = || is_numerical(function).then(|| inert().with(Effects::UNLISTED));
        built_in(&function.name).filter(|facts| !is_c && !facts.has(Effects::CALLS_OUT)).or_else(only_numbers)
    }
}

/// Whether an undefined function takes numbers, and gives a floating-point one: it has no way to an object.
fn is_numerical(function: &Function) -> bool {
    let is_number = |ty| matches!(ty, Ty::Float(_) | Ty::Int(1..=32));
    function.body.is_none()
        && matches!(function.returns, Ty::Float(_))
        && !function.variadic
        && function.params.iter().all(|param| is_number(param.ty))
}

/// Formats are handed on too freely to follow each, so one `%n` counts for all of `printf`'s kin.
fn has_counting_format(program: &Program) -> bool {
    let mut pieces = program.globals.iter().flat_map(|global| &global.initializer).flat_map(|it| &it.pieces);
    pieces.any(|piece| matches!(&piece.1, Piece::Bytes(bytes) if bytes.ends_with(&[0]) && counts_output(bytes)))
}

/// `package::name`, if all that a function does is to look that up once and to pass its arguments on to it.
fn forwarded_callable(program: &Program, function: &Function) -> Option<String> {
    let text = |operand: &Operand| std::str::from_utf8(program.literal(*operand)?).ok();
    let (mut name, mut forwards) = (None, false);
    for inst in &function.body.as_ref()?.insts {
        match &inst.op {
            Op::Call { callee: Operand::Function(callee), arguments } => match program[*callee].name.as_str() {
                "R_GetCCallable" if name.is_none() => {
                    name = Some(format!("{}::{}", text(arguments.first()?)?, text(arguments.get(1)?)?))
                }
                other if other.starts_with("__cxa_guard_") => {}
                _ => return None,
            },
            Op::Call { arguments, .. } => {
                let passes_all = arguments.iter().copied().eq((0..function.params.len() as u32).map(Operand::Param));
                (passes_all && !std::mem::replace(&mut forwards, true)).then_some(())?
            }
            Op::Store { address: Operand::Global(..), .. } => {}
            Op::Store { .. } => return None,
            _ => {}
        }
    }
    name.filter(|_| forwards)
}
