//! Joining translation units into one program.

use crate::{Body, FileId, FunctionId, GlobalId, Linkage, Operand, Place, Program};
use rustc_hash::FxHashMap;

#[derive(Debug)]
pub struct Linked {
    pub program: Program,
    pub conflicts: Vec<Conflict>,
}

/// A name with several strong definitions. It is left a declaration, since choosing could be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub name: String,
    /// The positions of the units that define it.
    pub units: Vec<usize>,
}

/// Links the units. Symbols keep the order in which they first appear.
pub fn link(units: Vec<Program>) -> Linked {
    let mut functions = LinkedSymbols::default();
    let mut globals = LinkedSymbols::default();
    let mut file_ids = FxHashMap::default();
    let mut program = Program::default();
    let mut renumberings = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        let file_id = |path| {
            *file_ids.entry(path).or_insert_with(|| {
                program.files.push(Clone::clone(path));
                FileId(program.files.len() as u32 - 1)
            })
        };
        renumberings.push(Renumbering {
            functions: functions.add(index, unit.functions.iter().map(|f| (&*f.name, f.linkage, f.body.is_some()))),
            globals: globals.add(index, unit.globals.iter().map(|g| (&*g.name, g.linkage, g.initializer.is_some()))),
            files: unit.files.iter().map(file_id).collect(),
        });
    }
    program.hidden = units.iter().flat_map(|unit| unit.hidden.clone()).collect();
    let conflicts = functions.conflicts().chain(globals.conflicts()).collect();
    let (functions, globals) = (functions.choices, globals.choices);

    let mut no_return = vec![false; functions.len()];
    let (mut kept_functions, mut kept_globals) = (Vec::new(), Vec::new());
    for (index, (unit, renumbering)) in units.into_iter().zip(&renumberings).enumerate() {
        for mut own in unit.units {
            renumbering.place(own.places_mut());
            program.units.push(own);
        }
        for (position, (mut function, &id)) in unit.functions.into_iter().zip(&renumbering.functions).enumerate() {
            let choice = &functions[id as usize];
            // A definition that loses says nothing about the one that wins.
            let chosen = choice.source == (index, position);
            no_return[id as usize] |=
                function.no_return && (function.body.is_none() || chosen && !choice.is_disputed());
            if chosen {
                function.body.take_if(|_| choice.is_disputed());
                renumbering.place(&mut function.place);
                function.body.iter_mut().for_each(|body| renumbering.places(body));
                function.for_each_operand_mut(|operand| renumbering.operand(operand));
                kept_functions.push((id, function));
            }
        }
        for (position, (mut global, &id)) in unit.globals.into_iter().zip(&renumbering.globals).enumerate() {
            let choice = &globals[id as usize];
            if choice.source == (index, position) {
                global.initializer.take_if(|_| choice.is_disputed());
                renumbering.place(&mut global.place);
                global.for_each_operand_mut(|operand| renumbering.operand(operand));
                kept_globals.push((id, global));
            }
        }
    }
    program.functions = in_order(kept_functions);
    program.globals = in_order(kept_globals);
    program.functions.iter_mut().zip(no_return).for_each(|(function, marked)| function.no_return = marked);
    Linked { program, conflicts }
}

fn in_order<T>(mut items: Vec<(u32, T)>) -> Vec<T> {
    items.sort_by_cached_key(|&(id, _)| id);
    items.into_iter().map(|(_, item)| item).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declaration,
    InlineCopy,
    Mergeable,
    Strong,
}

/// The best candidate so far for one symbol of the linked program.
struct Choice {
    /// The unit, and the position in it.
    source: (usize, usize),
    strength: Strength,
    strong_units: Vec<usize>,
}

impl Choice {
    fn is_disputed(&self) -> bool {
        self.strong_units.len() > 1
    }
}

#[derive(Default)]
struct LinkedSymbols<'a> {
    choices: Vec<Choice>,
    names: Vec<&'a str>,
    external: FxHashMap<&'a str, u32>,
}

impl<'a> LinkedSymbols<'a> {
    /// Takes each symbol's name, linkage and whether it is defined, and gives its new number.
    fn add(&mut self, unit: usize, symbols: impl Iterator<Item = (&'a str, Linkage, bool)>) -> Vec<u32> {
        let add = |(position, (name, linkage, defined)): (usize, (&'a str, Linkage, bool))| {
            let strength = match linkage {
                _ if !defined => Strength::Declaration,
                Linkage::InlineCopy => Strength::InlineCopy,
                Linkage::Mergeable => Strength::Mergeable,
                Linkage::External | Linkage::Internal => Strength::Strong,
            };
            let (next, source) = (self.choices.len() as u32, (unit, position));
            let id = if linkage == Linkage::Internal { next } else { *self.external.entry(name).or_insert(next) };
            if id == next {
                self.choices.push(Choice { source, strength, strong_units: Vec::new() });
                self.names.push(name);
            }
            let choice = &mut self.choices[id as usize];
            if strength > choice.strength {
                (choice.source, choice.strength) = (source, strength);
            }
            if strength == Strength::Strong {
                choice.strong_units.push(unit);
            }
            id
        };
        symbols.enumerate().map(add).collect()
    }

    fn conflicts(&self) -> impl Iterator<Item = Conflict> {
        let disputed = self.choices.iter().zip(&self.names).filter(|(choice, _)| choice.is_disputed());
        disputed.map(|(choice, &name)| Conflict { name: name.into(), units: choice.strong_units.clone() })
    }
}

/// From one unit's numbers to the linked program's.
struct Renumbering {
    functions: Vec<u32>,
    globals: Vec<u32>,
    files: Vec<FileId>,
}

impl Renumbering {
    fn place<'a>(&self, places: impl IntoIterator<Item = &'a mut Place>) {
        places.into_iter().for_each(|place| place.file = self.files[place.file.index()]);
    }

    fn operand(&self, operand: &mut Operand) {
        match operand {
            Operand::Function(id) => *id = FunctionId(self.functions[id.index()]),
            Operand::Global(id, _) => *id = GlobalId(self.globals[id.index()]),
            _ => {}
        }
    }

    fn places(&self, body: &mut Body) {
        body.insts.iter_mut().for_each(|inst| self.place(&mut inst.place));
        body.blocks.iter_mut().for_each(|block| self.place(&mut block.place));
        self.place(body.returns.iter_mut().map(|statement| &mut statement.1));
        self.place(body.inlined.iter_mut().flat_map(|function| &mut function.1));
        body.variables.iter_mut().for_each(|variable| self.place(&mut variable.place));
        body.param_variables.iter_mut().for_each(|variable| self.place(&mut variable.place));
    }
}
