//! How R calls into a package: with a routine's arguments, or as it loads.

use crate::domain::{Role, Site, Value};
use crate::machine::Machine;
use crate::{Entry, Interface};
use sextant_ir::{FunctionId, Param, Ty};
use sextant_shape::{Cause, Cond, Op, Type};

/// What each function that runs as the package loads may spend.
const LOADING_STEPS: usize = 2_000_000;

impl Machine {
    /// What R passes to a routine.
    pub fn entry_arguments(&mut self, entry: &Entry) -> Vec<Value> {
        let code = self.code.clone();
        self.has_distinct_arguments = !entry.interface.returns_object();
        let argument = |(param, position): (&Param, u32)| match (entry.interface, position) {
            (Interface::External, 0) | (Interface::External2, 2) => {
                self.foreign_reference(Op::Cell(0), &[], Role::Object)
            }
            (Interface::External2, 3) => {
                self.outsider_of(&[Type::Environment], Cause::RCode, "it is the caller's environment")
            }
            (Interface::External | Interface::External2, _) => {
                self.outsider_of(&[], Cause::RCode, "it comes from the R code that makes the call")
            }
            (Interface::Call, _) => self.foreign_reference(Op::Param(position), &[], Role::Object),
            (Interface::C | Interface::Fortran, _) => self.array_argument(param, position),
        };
        code.program[entry.function].params.iter().zip(0..).map(argument).collect()
    }

    /// `.C` passes a vector's data. Strings and single-precision numbers are copied to arrays of another form.
    fn array_argument(&mut self, param: &Param, position: u32) -> Value {
        let (vector, types) =
            (self.foreign_reference(Op::Param(position), &[], Role::Object), sextant_library::dot_c_types(param));
        let is_single = param.source_type.as_ref().is_some_and(|source| source.resolved == "float *");
        match types {
            _ if sextant_library::is_object(param) => return vector,
            Some(types) if types != [Type::Character] && !is_single => self.require_type(&vector, types),
            None if param.source_type.is_none() && param.ty == Ty::Ptr => {}
            _ => {
                let unknown = self.data_dependent();
                return self.settle(unknown, param.ty);
            }
        }
        self.data(&vector)
    }

    /// A routine that `.onLoad` is sure to call, perhaps after others.
    pub fn load_from_r(&mut self, loader: FunctionId) {
        self.site = Site { context: 0, function: loader, inst: None, ordinal: 0 };
        let why = self.why(Cause::State, "it comes from a global variable that `.onLoad` may have changed");
        self.interrupt_loading(why);
        self.load_with(loader);
    }

    pub fn load_with(&mut self, loader: FunctionId) {
        let (before, arguments) = (self.state.clone(), self.arbitrary_arguments(loader));
        self.call_entry(loader, &arguments, LOADING_STEPS);
        if self.state.path == Cond::FALSE {
            self.state = before;
            let why = self.why(Cause::NotModelled, "it is set while the package loads");
            self.skip_call(loader, &arguments, why);
        }
    }
}
