//! How R calls into a package: with a routine's arguments, or as it loads.

use crate::Machine;
use sextant_context::prelude::*;
use sextant_ir::{FunctionId, Param};
use sextant_library::{Interface, is_object};
use sextant_memory::memory;
use sextant_models::objects;
use sextant_slice::Entry;

/// What each function that runs as the package loads may spend.
const LOADING_STEPS: usize = 2_000_000;

/// What R passes to a routine.
pub fn entry_arguments(cx: &mut Context, entry: &Entry) -> Vec<Value> {
    let code = cx.code.clone();
    cx.aliases.set_arguments_distinct(!entry.interface.returns_object());
    let argument = |(param, position): (&Param, u32)| match (entry.interface, position) {
        (Interface::External, 0) | (Interface::External2, 2) => cx.foreign_reference(Op::Cell(0), &[], Role::Object),
        (Interface::External2, 3) => cx.opaque_of(&[Type::Environment], Cause::RCode, "it is the caller's environment"),
        (Interface::External | Interface::External2, _) => {
            cx.opaque_of(&[], Cause::RCode, "it comes from the R code that makes the call")
        }
        (Interface::Call, _) => cx.foreign_reference(Op::Param(position), &[], Role::Object),
        (Interface::C | Interface::Fortran, _) => array_argument(cx, param, position),
    };
    code.program[entry.function].params.iter().zip(0..).map(argument).collect()
}

/// `.C` passes a vector's data. Strings and single-precision numbers are copied to arrays of another form.
fn array_argument(cx: &mut Context, param: &Param, position: u32) -> Value {
    let (vector, types) =
        (cx.foreign_reference(Op::Param(position), &[], Role::Object), sextant_library::dot_c_types(param));
    let is_single = param.source_type.as_ref().is_some_and(|source| source.resolved == "float *");
    match types {
        _ if sextant_library::is_object(param) => return vector,
        Some(types) if types != [Type::Character] && !is_single => objects::require_type(cx, &vector, types),
        None if param.source_type.is_none() && param.ty == Ty::Ptr => {}
        _ => {
            let unknown = cx.data_dependent();
            return cx.materialize(unknown, param.ty);
        }
    }
    objects::data(cx, &vector)
}

impl Machine<'_> {
    /// A routine that `.onLoad` is sure to call, perhaps after others.
    pub fn load_from_r(&mut self, loader: FunctionId) {
        self.cx.site = Site::start_of(loader);
        let why = self.cx.why(Cause::State, "it comes from a global variable that `.onLoad` may have changed");
        memory::interrupt_loading(self.cx, why);
        self.load_with(loader);
    }

    pub fn load_with(&mut self, loader: FunctionId) {
        let (before, arguments) = (self.cx.state.clone(), arbitrary_arguments(self.cx, loader));
        self.call_entry(loader, &arguments, LOADING_STEPS);
        if self.cx.state.path == Cond::FALSE {
            self.cx.state = before;
            let why = self.cx.why(Cause::NotModelled, "it is set while the package loads");
            self.skip_call(loader, &arguments, why);
        }
    }
}

pub fn arbitrary_arguments(cx: &mut Context, function: FunctionId) -> Vec<Value> {
    let why = cx.why(Cause::RCode, "it is an argument that R code passes");
    let code = cx.code.clone();
    let argument = |param: &Param| match is_object(param) {
        true => cx.opaque_with(&[], why),
        false => cx.materialize(Value::unknown(why), param.ty),
    };
    code.program[function].params.iter().map(argument).collect()
}
