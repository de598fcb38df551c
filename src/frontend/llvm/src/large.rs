//! Keeps LLVM quick on functions that are far longer than anyone writes.

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionOpcode, InstructionValue};

/// Turning variables into values costs up to their number times that of the blocks.
const MOST_WORK: usize = 100_000_000;

pub fn instructions(function: FunctionValue) -> impl Iterator<Item = InstructionValue> {
    function.get_basic_block_iter().flat_map(|block| block.get_instructions())
}

/// Leaves the variables of such a function in memory, which changes nothing about what it does.
pub fn spare(module: &Module) {
    for function in module.get_functions().filter(|function| function.count_basic_blocks() > 1000) {
        let variables = instructions(function).filter(|inst| inst.get_opcode() == InstructionOpcode::Alloca).count();
        if variables * function.count_basic_blocks() as usize > MOST_WORK {
            // Only loads and stores take the mark, and the owned IR doesn't keep it.
            instructions(function).for_each(|inst| drop(inst.set_volatile(true)));
        }
    }
}
