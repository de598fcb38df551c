//! What the package's `R_init_` function tells R, beyond the names and the arities of its routines.

use crate::Routine;
use sextant_ir::{Body, FunctionId, GlobalId, Operand, Piece, Place, Program};
use sextant_library::{Interface, Library, Operation};

const TABLES: [(Interface, u64); 4] =
    [(Interface::C, 32), (Interface::Call, 24), (Interface::Fortran, 32), (Interface::External, 24)];
/// Of an entry's fields.
const FUNCTION_OFFSET: u64 = 8;
const TYPES_OFFSET: u64 = 24;

#[derive(Default)]
pub struct Tables {
    /// `R_useDynamicSymbols(dll, FALSE)` is called.
    pub hides_unregistered: bool,
    /// `R_forceSymbols(dll, TRUE)` is called.
    pub refuses_names: bool,
    /// Where each of those is.
    pub hiding: Option<Place>,
    pub refusal: Option<Place>,
    /// The tables that are constants, with the size of an entry.
    tables: Vec<(Interface, GlobalId, u64)>,
}

fn pieces(program: &Program, global: GlobalId) -> &[(u64, Piece)] {
    program[global].initializer.as_ref().map_or(&[], |initializer| &initializer.pieces)
}

fn operand_at(program: &Program, global: GlobalId, offset: u64) -> Option<Operand> {
    match pieces(program, global).iter().find(|piece| piece.0 == offset)? {
        (_, Piece::Scalar(_, operand)) => Some(*operand),
        _ => None,
    }
}

impl Tables {
    pub fn of(program: &Program, library: &Library) -> Self {
        let mut found = Self::default();
        let (mut dynamic, mut forced) = (Vec::new(), Vec::new());
        for (inst, callee, arguments) in program.functions.iter().flat_map(|it| &it.body).flat_map(Body::direct_calls) {
            match (library.operation(callee), arguments) {
                (Operation::UseDynamicSymbols, [_, flag]) => dynamic.push((*flag, inst.place)),
                (Operation::ForceSymbols, [_, flag]) => forced.push((*flag, inst.place)),
                (Operation::RegisterRoutines, [_, tables @ ..]) => {
                    for ((interface, stride), table) in TABLES.into_iter().zip(tables) {
                        if let Operand::Global(table, 0) = table {
                            found.tables.push((interface, *table, stride));
                        }
                    }
                }
                _ => {}
            }
        }
        let always = |calls: &[(Operand, Option<Place>)], flag| {
            calls.first().filter(|_| calls.iter().all(|call| call.0 == Operand::Int(flag))).map(|call| call.1)
        };
        let (hiding, refusal) = (always(&dynamic, 0), always(&forced, 1));
        (found.hides_unregistered, found.refuses_names) = (hiding.is_some(), refusal.is_some());
        Self { hiding: hiding.flatten(), refusal: refusal.flatten(), ..found }
    }

    /// The table that registers a function for an interface, and the offset of its entry.
    fn entry(&self, program: &Program, function: FunctionId, interface: Interface) -> Option<(GlobalId, u64)> {
        let mut tables = self.tables.iter().filter(|table| super::share_table(table.0, interface));
        tables.find_map(|&(_, table, stride)| {
            let holds = |piece: &Piece| matches!(piece, Piece::Scalar(_, Operand::Function(id)) if *id == function);
            let found =
                pieces(program, table).iter().find(|(at, piece)| at % stride == FUNCTION_OFFSET && holds(piece));
            Some((table, found?.0 - FUNCTION_OFFSET))
        })
    }

    /// The interface of the table that lists a routine, if that is another than its own.
    pub fn listing(&self, program: &Program, routine: &Routine) -> Option<Interface> {
        let function = routine.function.filter(|_| !routine.registered)?;
        let others = self.tables.iter().map(|table| table.0).filter(|&it| !super::share_table(it, routine.interface));
        others.into_iter().find(|&interface| self.entry(program, function, interface).is_some())
    }

    /// The number of the type that the table demands for an argument of a `.C` or `.Fortran` routine.
    pub fn demanded_type(&self, program: &Program, routine: &Routine, position: usize) -> Option<i64> {
        let (table, entry) = self.entry(program, routine.function?, routine.interface)?;
        let Operand::Global(types, 0) = operand_at(program, table, entry + TYPES_OFFSET)? else { return None };
        let Operand::Int(code) = operand_at(program, types, 4 * position as u64)? else { return None };
        Some(code)
    }

    /// Where the table that lists a routine starts.
    pub fn place_of(&self, program: &Program, routine: &Routine) -> Option<Place> {
        let interface = self.listing(program, routine).or(routine.registered.then_some(routine.interface))?;
        program[self.entry(program, routine.function?, interface)?.0].place
    }

    /// Where the table for an interface starts.
    pub fn place(&self, program: &Program, interface: Interface) -> Option<Place> {
        self.tables.iter().find(|table| super::share_table(table.0, interface)).and_then(|table| program[table.1].place)
    }
}
