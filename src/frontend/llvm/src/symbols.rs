//! The symbols that a module shares with others, read before anything in it is dropped or inlined.

use crate::constant::Constants;
use crate::debug::DebugInfo;
use crate::prepare;
use crate::raw::{self, Linkage::*, Opcode, TypeKind, TypeRef, ValueKind::*, ValueRef};
use inkwell::module::Module;
use rustc_hash::FxHashMap;
use sextant_ir::{FunctionType, Mangled, Program, SharedSymbol, SymbolType, SymbolUse, TranslationUnit};
use sextant_library::built_in;
use sextant_library::names::intrinsic;
use std::iter::successors;

pub struct Symbols {
    constants: Constants,
    debug: DebugInfo,
    unit: TranslationUnit,
    /// Each one's position in the unit's users, unless it is a C++ library's.
    users: FxHashMap<ValueRef, Option<u32>>,
}

impl Symbols {
    pub fn of(module: &Module) -> Symbols {
        let constants = Constants { target: prepare::target_data(module), symbols: <_>::default() };
        let mut read =
            Symbols { constants, debug: DebugInfo::new(module), unit: <_>::default(), users: <_>::default() };
        read.unit.symbols =
            raw::functions(module).chain(raw::globals(module)).filter_map(|it| read.symbol(it)).collect();
        read
    }

    /// Makes them the unit of the program that their module became.
    pub fn add_to(mut self, program: &mut Program) {
        let ids: Vec<_> = self.debug.files.iter().map(|file| program.add_file(file)).collect();
        self.unit.places_mut().for_each(|place| place.file = ids[place.file.index()]);
        program.units.push(self.unit);
    }

    fn symbol(&mut self, symbol: ValueRef) -> Option<SharedSymbol> {
        let linkage = symbol.global_linkage();
        let is_defined = !symbol.global_is_declaration() && linkage != LLVMAvailableExternallyLinkage;
        if is_defined && !matches!(linkage, LLVMExternalLinkage | LLVMCommonLinkage) {
            return None;
        }
        let name = Some(symbol.name()).filter(|name| intrinsic(name).is_none())?;
        let (ty, place) = match symbol.kind() {
            LLVMFunctionValueKind => {
                // The headers of the known libraries would only lengthen the list of files.
                let subprogram = symbol.function_subprogram().filter(|_| is_defined || built_in(&name).is_none());
                let place = subprogram.and_then(|subprogram| self.debug.function_place(subprogram));
                (SymbolType::Function(self.function_type(symbol)), place)
            }
            _ => (self.variable_type(symbol.global_type()), self.debug.global_place(symbol)),
        };
        let lacks_prototype = matches!(&ty, SymbolType::Function(ty) if ty.lacks_prototype());
        let uses = if is_defined { Vec::new() } else { self.uses(symbol, lacks_prototype) };
        (is_defined || !uses.is_empty()).then_some(SharedSymbol { name, ty, is_defined, place, uses })
    }

    fn function_type(&self, function: ValueRef) -> FunctionType {
        FunctionType {
            returns: self.constants.ty(function.global_type().function_result()),
            params: function.function_params().map(|param| self.constants.ty(param.ty())).collect(),
            variadic: function.global_type().function_is_variadic(),
        }
    }

    fn variable_type(&self, ty: TypeRef) -> SymbolType {
        let inner = |ty: &TypeRef| match ty.kind() {
            TypeKind::LLVMArrayTypeKind => Some(ty.sequence_element()),
            TypeKind::LLVMStructTypeKind => (ty.struct_field_count() > 0).then(|| ty.struct_field(0)),
            _ => None,
        };
        let layers = || successors(Some(ty), inner);
        SymbolType::Variable {
            bytes: ty.stride(&self.constants.target),
            first: self.constants.ty(layers().last().unwrap_or(ty)),
            is_struct: layers().any(|ty| ty.kind() == TypeKind::LLVMStructTypeKind),
        }
    }

    fn uses(&mut self, symbol: ValueRef, lacks_prototype: bool) -> Vec<SymbolUse> {
        let through_constants =
            |value: ValueRef| value.users().take_while(move |_| value == symbol || value.is_compound());
        let users = sextant_ir::reach([symbol], through_constants).skip(1);
        let mut uses: Vec<_> = users.filter_map(|user| self.use_by(user, lacks_prototype.then_some(symbol))).collect();
        uses.sort_by_key(|used| used.place.map(|place| (place.file, place.line, place.column)));
        uses
    }

    fn use_by(&mut self, user: ValueRef, unprototyped: Option<ValueRef>) -> Option<SymbolUse> {
        if user.kind() == LLVMGlobalVariableValueKind {
            return Some(SymbolUse { user: self.user(user)?, place: self.debug.global_place(user), arguments: None });
        }
        let inst = Some(user).filter(|user| user.is_instruction())?;
        let user = self.user(inst.inst_function())?;
        let is_call = matches!(inst.inst_opcode(), Opcode::LLVMCall | Opcode::LLVMInvoke);
        let arguments = (is_call && unprototyped == Some(inst.call_target()))
            .then(|| (0..inst.call_argument_count()).map(|at| self.constants.ty(inst.operand(at).ty())).collect());
        Some(SymbolUse { user, place: inst.inst_location().and_then(|at| self.debug.location_place(at)), arguments })
    }

    fn user(&mut self, symbol: ValueRef) -> Option<u32> {
        *self.users.entry(symbol).or_insert_with(|| {
            let name = Some(symbol.name()).filter(|name| !Mangled(name).is_of_library())?;
            self.unit.users.push(name);
            Some(self.unit.users.len() as u32 - 1)
        })
    }
}
