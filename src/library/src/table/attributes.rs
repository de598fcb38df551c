//! R's API for attributes, slots and S4 objects.

use super::Table;
use crate::Operation::*;
use crate::Yields::{Any, Either, Empty, First, Given, Nothing, Part};
use crate::facts::{allocating, api, giving, pure};
use crate::{Effects, Facets};
use sextant_shape::{Cause, Type};

pub(super) fn add(table: &mut Table) {
    let setter = |operation, yields| allocating(operation, yields).writing(&[0], Facets::ATTRIBUTES);
    table.add("Rf_getAttrib", allocating(GetAttribute, Part));
    table.add("Rf_setAttrib", setter(SetAttribute, Given));
    table.add("Rf_namesgets", setter(SetNames, First));
    table.add("Rf_dimgets", setter(SetNamed("dim"), First));
    table.add("Rf_dimnamesgets", setter(SetNamed("dimnames"), First));
    table.add("Rf_classgets", setter(SetClass, Nothing));
    table.add("DUPLICATE_ATTRIB", setter(CopyAttributes { is_deep: true }, Nothing));
    table.add("SHALLOW_DUPLICATE_ATTRIB", setter(CopyAttributes { is_deep: false }, Nothing));
    let copier = |keeps_time| allocating(CopyMostAttributes { keeps_time }, Nothing).writing(&[1], Facets::ATTRIBUTES);
    table.add("Rf_copyMostAttrib", copier(true));
    table.add("Rf_copyMostAttribNoTs", copier(false));
    table.add("ATTRIB", api(AttributeList, Either));
    table.add("SET_ATTRIB", api(SetAttributeList, Nothing).writing(&[0], Facets::ATTRIBUTES));
    table.add("CLEAR_ATTRIB", api(ClearAttributes, Nothing).writing(&[0], Facets::ATTRIBUTES));
    table.add("SET_OBJECT", api(SetClassFlag, Nothing).writing(&[0], Facets::ATTRIBUTES));
    table.add("SET_S4_OBJECT UNSET_S4_OBJECT", api(SetS4Flag, Nothing).writing(&[0], Facets::ATTRIBUTES));
    table.add("SETLEVELS", pure(SetFlags));
    table.add("Rf_asS4", setter(AsS4, Any).with(Effects::EVALUATES_BASE));
    table.add("Rf_GetArrayDimnames", api(Dimnames, Part));
    table.add("Rf_GetRowNames", api(Margin(0), Part));
    table.add("Rf_GetColNames", api(Margin(1), Part));
    table.add("Rf_GetMatrixDimnames", giving(&[], Cause::Data).writing(&[1, 2, 3, 4], Facets::POINTERS));
    table.add("R_getAttribNames", giving(&[Type::Null, Type::Character], Cause::Data));
    table.add("R_getAttributes", giving(&[Type::Null, Type::List], Cause::Data));
    table.add("Rf_nlevels", api(CountLevels, Nothing));

    let by_methods = |operation, yields| allocating(operation, yields).with(Effects::EVALUATES_BASE);
    table.add("R_do_slot", by_methods(GetSlot, Part));
    table.add("R_do_slot_assign", by_methods(SetSlot, First).writing(&[0], Facets::ATTRIBUTES));
    table.add("R_do_MAKE_CLASS", by_methods(ClassDefinition { may_be_null: false }, Nothing));
    table.add("R_getClassDef", by_methods(ClassDefinition { may_be_null: true }, Nothing));
    table.add("R_check_class_etc R_check_class_and_super", by_methods(ClassIndex, Nothing));
    table.add("R_do_new_object", allocating(NewObject, Empty));
    table.add("Rf_allocS4Object R_allocObject", allocating(AllocateS4, Empty));
}
