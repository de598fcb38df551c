//! Reading a module, refusing what can't be analysed, and running the passes.

use crate::{inline, raw, returns, version};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::{ByteOrdering, TargetData};
use inkwell::values::FunctionValue;
use sextant_frontend::protocol::Threading;
use std::ffi::CStr;
use std::path::Path;

/// For hand-written IR that names none.
const DEFAULT_LAYOUT: &str = "e-i64:64-i128:128-f80:128-n8:16:32:64-S128";

pub fn read<'c>(context: &'c Context, path: &Path, fresh: bool) -> Result<Module<'c>, String> {
    raw::set_options(&version::OPTIONS);
    let bytes = std::fs::read(path).map_err(|error| format!("it can't be read: {error}"))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, "");
    let module = context.create_module_from_ir(buffer).map_err(|error| unreadable(bytes, error.to_bytes()))?;
    if module.get_data_layout().as_str().is_empty() {
        module.set_data_layout(&TargetData::create(DEFAULT_LAYOUT).get_data_layout());
    }
    let target = target_data(&module);
    if target.get_pointer_byte_size(None) != 8 || target.get_byte_ordering() != ByteOrdering::LittleEndian {
        return Err(format!(
            "it is compiled for {}, which is not a 64-bit little-endian target; compile it for x86-64 or arm64",
            module.get_triple().as_str().to_string_lossy()
        ));
    }
    if !fresh {
        check(&module)?;
    }
    Ok(module)
}

pub fn target_data(module: &Module) -> TargetData {
    TargetData::create(&module.get_data_layout().as_str().to_string_lossy())
}

fn remedy() -> String {
    let major = inkwell::support::get_llvm_version().0;
    format!("give Sextant the C source, or make the IR with `clang-{major} -g -S -emit-llvm`")
}

fn first_line(message: &[u8]) -> String {
    String::from_utf8_lossy(message).lines().next().unwrap_or_default().chars().take(200).collect()
}

fn unreadable(contents: &[u8], error: &[u8]) -> String {
    let ours = inkwell::support::get_llvm_version().0;
    let major_after = |text: &[u8], marker: &str| -> Option<u32> {
        String::from_utf8_lossy(text).split_once(marker)?.1.trim_start().split('.').next()?.parse().ok()
    };
    let producer = major_after(error, "Producer: 'LLVM").or_else(|| major_after(contents, "clang version "));
    let cause = match producer {
        Some(theirs) if theirs > ours => {
            format!("it comes from LLVM {theirs}, which is newer than the LLVM {ours} that Sextant is built with")
        }
        _ if contents.starts_with(b"BC\xc0\xde") => "its bitcode is corrupt or cut short".into(),
        _ => format!("it is not LLVM IR, or it comes from an LLVM newer than {ours}"),
    };
    format!("{cause} ({}); {}", first_line(error).trim_start_matches([':', ' ']), remedy())
}

fn check(module: &Module) -> Result<(), String> {
    if module.get_first_function().is_none() && module.get_first_global().is_none() {
        return Err(format!("it is empty: it holds no function and no variable; {}", remedy()));
    }
    let current = inkwell::debug_info::debug_metadata_version();
    if module.get_debug_metadata_version() == current && module.verify().is_ok() {
        return Ok(());
    }
    // Code with outdated or broken debug info is still good without it.
    module.strip_debug_info();
    module.verify().map_err(|error| format!("its IR is invalid ({}); {}", first_line(error.to_bytes()), remedy()))
}

pub fn clean(module: &Module, threading: &Threading) -> Result<(), String> {
    let optnone = Attribute::get_named_enum_kind_id("optnone");
    for function in module.get_functions() {
        function.remove_enum_attribute(AttributeLoc::Function, optnone);
    }
    raw::hoist_declarations(module);
    crate::threads::apply(module, threading);
    returns::mark(module);
    let run =
        |passes: &CStr| raw::run_passes(module, passes).map_err(|error| format!("LLVM's passes failed on it: {error}"));
    if inline::choose(module) {
        run(inline::PIPELINE)?;
    }
    let spared: Vec<FunctionValue> = module.get_functions().filter(has_throwing_vector_call).collect();
    for function in &spared {
        function.add_attribute(AttributeLoc::Function, module.get_context().create_enum_attribute(optnone, 0));
    }
    run(&version::pipeline(true))?;
    if !spared.is_empty() {
        spared.iter().for_each(|function| function.remove_enum_attribute(AttributeLoc::Function, optnone));
        run(&version::pipeline(false))?;
    }
    raw::expose_variables(module);
    Ok(())
}

/// The scalarizer takes such a result apart after the end of its block, which crashes the next pass.
fn has_throwing_vector_call(function: &FunctionValue) -> bool {
    let mut blocks = function.get_basic_block_iter();
    blocks.any(|block| block.get_terminator().is_some_and(|last| last.get_type().is_vector_type()))
}
