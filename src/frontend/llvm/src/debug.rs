//! Source places, names and types, from debug info.

use crate::raw::{MetadataRef, NodeKind, Nodes, ValueRef};
use crate::version::*;
use inkwell::module::Module;
use path_clean::PathClean;
use rustc_hash::FxHashMap;
use sextant_ir::{FileId, Place, SourceType, Variable};
use std::ffi::OsString;
use std::iter::successors;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// Valid debug info may still hold a type that is its own base.
const DEEPEST_TYPE: usize = 64;

pub struct DebugInfo {
    pub nodes: Nodes,
    pub files: Vec<PathBuf>,
    file_ids: FxHashMap<MetadataRef, FileId>,
    types: FxHashMap<Option<MetadataRef>, SourceType>,
}

impl DebugInfo {
    pub fn new(module: &Module) -> DebugInfo {
        DebugInfo { nodes: Nodes::new(module), files: Vec::new(), file_ids: <_>::default(), types: <_>::default() }
    }

    fn place(&mut self, file: Option<MetadataRef>, line: u32, column: u32) -> Option<Place> {
        let file = file.filter(|_| line > 0)?;
        let id = self.file_ids.entry(file).or_insert_with(|| {
            let path = file.file_path().map(OsString::from_vec).iter().collect::<PathBuf>().clean();
            let known = self.files.iter().position(|known| *known == path);
            FileId(known.unwrap_or_else(|| {
                self.files.push(path);
                self.files.len() - 1
            }) as u32)
        });
        Some(Place { file: *id, line, column })
    }

    pub fn function_place(&mut self, subprogram: MetadataRef) -> Option<Place> {
        self.place(subprogram.scope_file(), subprogram.subprogram_line(), 0)
    }

    pub fn variable<V>(&mut self, variable: MetadataRef, value: V) -> Option<Variable<V>> {
        let name = self.variable_name(variable)?;
        let source_type = self.nodes.field(variable, VARIABLE_TYPE).map(|ty| self.source_type(Some(ty)));
        Some(Variable { name, value, source_type, place: self.variable_place(variable) })
    }

    pub fn variable_place(&mut self, variable: MetadataRef) -> Option<Place> {
        self.place(variable.variable_file(), variable.variable_line(), 0)
    }

    pub fn global_place(&mut self, global: ValueRef) -> Option<Place> {
        self.variable_place(global.global_variable()?)
    }

    pub fn location_place(&mut self, at: MetadataRef) -> Option<Place> {
        self.place(at.location_scope().scope_file(), at.location_line(), at.location_column())
    }

    /// The innermost place in the file `home`, else the outermost one, with its scope if that was inlined.
    pub fn inst_place(&mut self, inst: ValueRef, home: Option<FileId>) -> (Option<Place>, Option<MetadataRef>) {
        let mut found = (None, None);
        for at in successors(inst.inst_location(), |at| at.location_inlined_at()) {
            found = (self.location_place(at), at.location_inlined_at().map(|_| at.location_scope()));
            if found.0.is_some_and(|place| Some(place.file) == home) {
                break;
            }
        }
        found
    }

    /// The symbol of the function that a scope is in.
    pub fn scope_symbol(&self, scope: MetadataRef) -> Option<String> {
        let mut outward = successors(Some(scope), |&scope| self.nodes.field(scope, BLOCK_SCOPE));
        let function = outward.find(|scope| matches!(scope.kind(), NodeKind::LLVMDISubprogramMetadataKind))?;
        self.nodes.text(function, SUBPROGRAM_SYMBOL).or_else(|| self.nodes.text(function, SUBPROGRAM_NAME))
    }

    pub fn variable_name(&self, variable: MetadataRef) -> Option<String> {
        self.nodes.text(variable, VARIABLE_NAME)
    }

    pub fn variable_type(&mut self, variable: MetadataRef) -> SourceType {
        self.source_type(self.nodes.field(variable, VARIABLE_TYPE))
    }

    /// The variables that an optimised function keeps even where they are unused.
    pub fn retained_variables(&self, subprogram: MetadataRef) -> Vec<MetadataRef> {
        let retained = self.nodes.field(subprogram, SUBPROGRAM_VARIABLES).map(|list| self.nodes.fields(list));
        let is_variable = |node: &MetadataRef| matches!(node.kind(), NodeKind::LLVMDILocalVariableMetadataKind);
        retained.into_iter().flatten().flatten().filter(is_variable).collect()
    }

    /// Which parameter of `subprogram` the variable is, counted from 0.
    pub fn parameter_position(&self, subprogram: MetadataRef, variable: MetadataRef) -> Option<usize> {
        if self.nodes.field(variable, VARIABLE_SCOPE) != Some(subprogram) {
            return None;
        }
        // The C API has no getter for this field.
        let printed = self.nodes.printed(variable);
        printed.split_once("arg: ")?.1.split([',', ')']).next()?.parse::<usize>().ok()?.checked_sub(1)
    }

    /// The result's type and the number of parameters. Line tables alone give neither.
    pub fn signature(&mut self, subprogram: MetadataRef) -> Option<(SourceType, usize)> {
        let signature = self.nodes.field(subprogram, SUBPROGRAM_TYPE)?;
        let types = self.nodes.fields(self.nodes.field(signature, SIGNATURE_TYPES)?);
        let (result, params) = types.split_first()?;
        Some((self.source_type(*result), params.iter().flatten().count()))
    }

    fn source_type(&mut self, ty: Option<MetadataRef>) -> SourceType {
        let nodes = &self.nodes;
        let spelled = || SourceType { written: spell(nodes, ty, false, 0), resolved: spell(nodes, ty, true, 0) };
        self.types.entry(ty).or_insert_with(spelled).clone()
    }
}

fn spell(nodes: &Nodes, ty: Option<MetadataRef>, resolve: bool, depth: usize) -> String {
    // DWARF's tags.
    const ARRAY: u16 = 0x01;
    const ENUM: u16 = 0x04;
    const POINTER: u16 = 0x0f;
    const REFERENCE: u16 = 0x10;
    const STRUCT: u16 = 0x13;
    const FUNCTION: u16 = 0x15;
    const TYPEDEF: u16 = 0x16;
    const UNION: u16 = 0x17;
    const CONST: u16 = 0x26;
    const VOLATILE: u16 = 0x35;
    const RESTRICT: u16 = 0x37;
    const RVALUE_REFERENCE: u16 = 0x42;
    const ATOMIC: u16 = 0x47;

    let Some(ty) = ty else { return "void".into() };
    if depth > DEEPEST_TYPE {
        return "...".into();
    }
    let name = || {
        let scopes = successors(nodes.field(ty, TYPE_SCOPE), |&scope| nodes.field(scope, TYPE_SCOPE));
        let is_named = |scope: &MetadataRef| {
            matches!(scope.kind(), NodeKind::LLVMDINamespaceMetadataKind | NodeKind::LLVMDICompositeTypeMetadataKind)
        };
        let scopes = scopes.take(if resolve { DEEPEST_TYPE } else { 0 }).take_while(is_named);
        let own = nodes.text(ty, TYPE_NAME).unwrap_or_else(|| "(unnamed)".into());
        scopes.filter_map(|scope| nodes.text(scope, TYPE_NAME)).fold(own, |name, scope| format!("{scope}::{name}"))
    };
    let base = || spell(nodes, nodes.field(ty, TYPE_BASE), resolve, depth + 1);
    let suffixed = |suffix: &str| match base() {
        base if base.ends_with('*') => format!("{base}{suffix}"),
        base => format!("{base} {suffix}"),
    };
    let qualified = |qualifier: &str| match base() {
        base if base.ends_with('*') => format!("{base}{qualifier}"),
        base => format!("{qualifier} {base}"),
    };
    let is_untagged = |ty: MetadataRef| [STRUCT, UNION].contains(&ty.type_tag()) && nodes.text(ty, TYPE_NAME).is_none();
    match ty.type_tag() {
        TYPEDEF if nodes.field(ty, TYPE_BASE).is_some_and(is_untagged) => name(),
        TYPEDEF | CONST | VOLATILE | RESTRICT | ATOMIC if resolve => base(),
        CONST => qualified("const"),
        VOLATILE => qualified("volatile"),
        RESTRICT => qualified("restrict"),
        ATOMIC => qualified("_Atomic"),
        POINTER => suffixed("*"),
        REFERENCE => suffixed("&"),
        RVALUE_REFERENCE => suffixed("&&"),
        ARRAY => suffixed("[]"),
        STRUCT => format!("struct {}", name()),
        UNION => format!("union {}", name()),
        ENUM => format!("enum {}", name()),
        FUNCTION => "function".into(),
        _ => name(),
    }
}
