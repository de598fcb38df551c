//! The values and cells that lead to one thing, such as an object or a block of memory.

use super::code::Code;
use super::conditions::{Match, Passage};
use super::values::{Base, Cell, Value};
use itertools::Itertools;
use sextant_ir::{InstId, Op, Operand, Ty};
use sextant_library::Operation;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Value(Value),
    Cell(Cell),
}

/// How a holder stands to the thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bond {
    Itself,
    Inside,
    /// It is another object that the thing holds.
    Part,
    /// It is what the thing is released by.
    Token,
}

/// A holder as caller and callee both see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Result,
    Param(u32),
    /// At an offset from where a parameter points.
    Cell(u32, i64),
}

/// Sorted.
#[derive(Clone, Default, PartialEq)]
pub struct Holders(SmallVec<[(Holder, Bond); 2]>);

impl Slot {
    /// What it is in the callee, where that starts.
    pub fn inside(self, code: &Code) -> Option<Holder> {
        match self {
            Slot::Result => None,
            Slot::Param(position) => Some(Holder::Value(Value::Param(position))),
            Slot::Cell(position, offset) => {
                Some(Holder::Cell(Cell { base: code.values.number(Operand::Param(position)), offset }))
            }
        }
    }

    /// What a call fills through it.
    pub fn outside(self, code: &Code, call: InstId) -> Option<Holder> {
        match self {
            Slot::Result => Some(Holder::Value(Value::Inst(call))),
            Slot::Param(_) => None,
            Slot::Cell(position, offset) => {
                let start = code.values.cell(*code.arguments(call).get(position as usize)?);
                Some(Holder::Cell(Cell { offset: start.offset.wrapping_add(offset), ..start }))
            }
        }
    }

    pub fn of_cell(code: &Code, cell: Cell) -> Option<Slot> {
        if let Base::Param(position) = code.values.base(cell) { Some(Slot::Cell(position, cell.offset)) } else { None }
    }

    /// The slots through which a function may get a pointer. `of_callee` gives those of each function that it calls.
    pub fn inputs<I: Iterator<Item = Slot>>(code: &Code, of_callee: impl Fn(InstId) -> I) -> Vec<Slot> {
        // A large struct, or a recursion along an array, would give no end of them.
        const MAX_OFFSET: i64 = 1 << 10;
        let params = (0..).zip(&code.function.params).filter(|(_, param)| param.ty == Ty::Ptr);
        let mut slots = params.map(|(position, _)| Slot::Param(position)).collect_vec();
        for step in code.all_steps() {
            match (&code.body[step].op, code.body[step].ty) {
                (&Op::Load { address }, Ty::Ptr) | (&Op::Store { address, ty: Ty::Ptr, .. }, _) => {
                    slots.extend(Slot::of_cell(code, code.values.cell(address)));
                }
                (Op::Call { .. }, _) => {
                    slots.extend(of_callee(step).filter_map(|slot| match slot.outside(code, step)? {
                        Holder::Cell(cell) => Slot::of_cell(code, cell),
                        Holder::Value(_) => None,
                    }))
                }
                _ => {}
            }
        }
        slots.retain(|slot| !matches!(slot, Slot::Cell(_, offset) if offset.abs() > MAX_OFFSET));
        slots.into_iter().sorted().dedup().collect()
    }
}

impl Holders {
    pub fn of(holders: impl IntoIterator<Item = (Holder, Bond)>) -> Self {
        let mut all = Self::default();
        holders.into_iter().for_each(|(holder, bond)| all.set(holder, Some(bond)));
        all
    }

    pub fn iter(&self) -> impl Iterator<Item = (Holder, Bond)> {
        self.0.iter().copied()
    }

    pub fn cells(&self) -> impl Iterator<Item = (Cell, Bond)> {
        self.iter().filter_map(|(holder, bond)| if let Holder::Cell(cell) = holder { Some((cell, bond)) } else { None })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, holder: Holder) -> Option<Bond> {
        self.0.iter().find(|entry| entry.0 == holder).map(|entry| entry.1)
    }

    pub fn set(&mut self, holder: Holder, bond: Option<Bond>) {
        match (self.0.binary_search_by_key(&holder, |entry| entry.0), bond) {
            (Ok(at), Some(bond)) => self.0[at].1 = bond,
            (Ok(at), None) => _ = self.0.remove(at),
            (Err(at), Some(bond)) => self.0.insert(at, (holder, bond)),
            (Err(_), None) => {}
        }
    }

    pub fn retain(&mut self, keeps: impl Fn(Holder, Bond) -> bool) {
        self.0.retain(|entry| keeps(entry.0, entry.1));
    }

    pub fn bond(&self, code: &Code, operand: Operand) -> Option<Bond> {
        let (value, is_inside) = code.values.root(operand)?;
        Some(self.get(Holder::Value(value))?.max(if is_inside { Bond::Inside } else { Bond::Itself }))
    }

    pub fn is_itself(&self, value: Value) -> bool {
        self.get(Holder::Value(value)) == Some(Bond::Itself)
    }

    pub fn are_chosen_from(&self, code: &Code, choice: InstId) -> bool {
        code.body[choice].op.alternatives().any(|side| self.bond(code, side).is_some())
    }

    /// Whether a passage shows that the thing is something else, or is not itself.
    pub fn are_refuted(&self, passage: &Passage) -> bool {
        let is_same = |other| matches!(other, Match::Value(other) if self.is_itself(other));
        passage.way.matches.iter().any(|&(value, other, is_equal)| self.is_itself(value) && is_same(other) != is_equal)
    }

    /// Makes the copies of a passage, and drops what is never read again.
    pub fn cross(&mut self, code: &Code, passage: &Passage) {
        let pointers = passage.copies.iter().filter(|copy| code.body[copy.0].ty == Ty::Ptr);
        let copies: SmallVec<[_; 4]> = pointers.map(|&(to, from)| (to, self.bond(code, from))).collect();
        copies.into_iter().for_each(|(to, bond)| self.set(Holder::Value(Value::Inst(to)), bond));
        let Some(block) = passage.to else { return };
        self.retain(|holder, _| match holder {
            Holder::Value(value) => code.is_live(value, block),
            Holder::Cell(cell) => !code.values.about(cell.base).blocks.contains(&block),
        });
    }

    /// Follows a load, a store, or a copy or fill of memory. Gives the cell that the thing is put in, if any.
    pub fn follow(&mut self, code: &Code, step: InstId) -> Option<Cell> {
        match (&code.body[step].op, code.operation(step)) {
            (&Op::Load { address }, _) if code.body[step].ty == Ty::Ptr => {
                self.set(Holder::Value(Value::Inst(step)), self.get(Holder::Cell(code.values.cell(address))));
                None
            }
            (&Op::Store { address, value, .. }, _) => {
                let (cell, bond) = (code.values.cell(address), self.bond(code, value));
                self.set(Holder::Cell(cell), bond);
                bond.map(|_| cell)
            }
            (Op::Call { arguments, .. }, Operation::CopyMemory | Operation::FillMemory) => {
                let &[to, from, bytes, ..] = &arguments[..] else { return None };
                let bytes = code.values.constant(code.values.number(bytes)).unwrap_or(i64::MAX);
                let (to, from) = (code.values.cell(to), code.values.cell(from));
                let within = |cell: Cell, start: Cell| {
                    Some(cell.offset - start.offset)
                        .filter(|offset| cell.base == start.base && (0..bytes).contains(offset))
                };
                let moved = |(cell, bond)| Some((Cell { offset: to.offset + within(cell, from)?, ..to }, bond));
                let copies = self.cells().filter_map(moved).collect_vec();
                self.retain(|holder, _| !matches!(holder, Holder::Cell(cell) if within(cell, to).is_some()));
                copies.iter().for_each(|&(cell, bond)| self.set(Holder::Cell(cell), Some(bond)));
                copies.first().map(|copy| copy.0)
            }
            _ => None,
        }
    }

    /// The slots through which a call gets at the thing.
    pub fn passed(&self, code: &Code, call: InstId) -> SmallVec<[(Slot, Bond); 2]> {
        let mut slots = SmallVec::new();
        let has_cells = self.cells().next().is_some();
        for (&argument, position) in code.arguments(call).iter().zip(0..) {
            slots.extend(self.bond(code, argument).map(|bond| (Slot::Param(position), bond)));
            let Some(start) = has_cells.then(|| code.values.cell(argument)) else { continue };
            let behind = self.cells().filter(|(cell, _)| cell.base == start.base && cell.offset >= start.offset);
            slots.extend(behind.map(|(cell, bond)| (Slot::Cell(position, cell.offset - start.offset), bond)));
        }
        slots
    }

    /// The slots through which the caller gets at it after a return.
    pub fn left(&self, code: &Code, result: Option<Operand>) -> SmallVec<[(Slot, Bond); 2]> {
        let cells = self.cells().filter_map(|(cell, bond)| Some((Slot::of_cell(code, cell)?, bond)));
        result
            .and_then(|result| self.bond(code, result))
            .map(|bond| (Slot::Result, bond))
            .into_iter()
            .chain(cells)
            .collect()
    }
}
