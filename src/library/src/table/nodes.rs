//! R's API for objects that are made of pointers: pairlists, calls, closures and external pointers.

use super::Table;
use crate::Facets;
use crate::Link::{Head, Tag, Tail};
use crate::Operation::*;
use crate::Yields::{Any, Empty, First, Given, New, Nothing, Part};
use crate::facts::{allocating, api, giving};
use sextant_shape::Cause;
use sextant_shape::Type::{self, *};

/// R's own packages read all that has three pointers as they read a cons cell.
const NODE: &[(usize, &[Type])] =
    &[(0, &[Null, Pairlist, Language, Dots, Symbol, Closure, Promise, Environment, ExternalPtr, Bytecode, S4])];
const HANDLE: &[(usize, &[Type])] = &[(0, &[ExternalPtr])];

pub(super) fn add(table: &mut Table) {
    chains(table);
    closures(table);
    handles(table);
}

fn chains(table: &mut Table) {
    table.add("Rf_cons CONS_NR", allocating(Cons(Pairlist), New));
    table.add("Rf_lcons", allocating(Cons(Language), New));
    for (ty, symbols) in [
        (Pairlist, "Rf_list1 Rf_list2 Rf_list3 Rf_list4 Rf_list5 Rf_list6"),
        (Language, "Rf_lang1 Rf_lang2 Rf_lang3 Rf_lang4 Rf_lang5 Rf_lang6"),
    ] {
        symbols.split(' ').zip(1..).for_each(|(symbol, count)| table.add(symbol, allocating(Chain(ty, count), New)));
    }
    table.add("Rf_allocList", allocating(AllocateChain(Pairlist), Empty));
    table.add("Rf_allocLang", allocating(AllocateChain(Language), Empty));
    table.add("Rf_allocSExp", allocating(AllocateNode, Empty));
    table.add("Rf_VectorToPairList", giving(&[Null, Pairlist], Cause::NotModelled));

    for (link, symbols) in [(Head, "CAR CADR CADDR CADDDR CAD4R CAD5R"), (Tail, "CDR CDDR CDDDR"), (Tag, "TAG")] {
        for (skipped, symbol) in symbols.split(' ').enumerate() {
            table.add(symbol, api(Follow(skipped, link), Part).taking(NODE));
        }
    }
    table.add("CAAR", api(FollowHead(Head), Part));
    table.add("CDAR", api(FollowHead(Tail), Part));
    table.add("Rf_nthcdr", api(SkipCells, Given));
    table.add("Rf_lastElt", api(LastCell, Given));
    table.add("Rf_elt", api(CellAt, Part));

    let relinking = Facets::POINTERS | Facets::LINKS;
    table.add("SETCAR", api(SetLink(0, Head), Given).writing(&[0], Facets::POINTERS).taking(NODE));
    table.add("SETCDR", api(SetLink(0, Tail), Given).writing(&[0], relinking).taking(NODE));
    table.add("SET_TAG", api(SetLink(0, Tag), Given).writing(&[0], relinking).taking(NODE));
    for (symbol, skipped) in "SETCADR SETCADDR SETCADDDR SETCAD4R".split(' ').zip(1..) {
        table.add(symbol, api(SetLink(skipped, Head), Given).writing(&[0], Facets::POINTERS).deeply().taking(NODE));
    }
    table.add("Rf_listAppend", api(Append, Given).writing(&[0], relinking).deeply());
    table.add("PRINTNAME", api(PrintName, Nothing).taking(&[(0, &[Symbol])]));
}

fn closures(table: &mut Table) {
    table.add("R_mkClosure Rf_mkCLOSXP", allocating(MakeClosure, New));
    table.add("FORMALS R_ClosureFormals", giving(&[Null, Pairlist], Cause::Data));
    table.add(
        "BODY R_ClosureBody R_ClosureExpr R_body_no_src R_BytecodeExpr R_PromiseExpr PRCODE PRVALUE",
        giving(&[], Cause::Data),
    );
    table.add("CLOENV R_ClosureEnv", giving(&[Environment], Cause::Data));
    table.add(
        "SET_FORMALS SET_BODY SET_CLOENV SET_PRCODE SET_PRENV SET_PRVALUE SET_FRAME SET_ENCLOS SET_HASHTAB",
        api(SetPart, Nothing).writing(&[0], Facets::POINTERS),
    );
}

fn handles(table: &mut Table) {
    table.add("R_MakeExternalPtr R_MakeExternalPtrFn", allocating(MakeHandle, New));
    table.add("R_RegisterCFinalizer R_RegisterCFinalizerEx", allocating(RegisterFinalizer(Some(1)), Nothing));
    table.add("R_RegisterFinalizer R_RegisterFinalizerEx", allocating(RegisterFinalizer(None), Nothing));
    table.add("R_MakeWeakRef", allocating(MakeWeakReference(None), Any));
    table.add("R_MakeWeakRefC", allocating(MakeWeakReference(Some(2)), Any));
    table.add("R_ExternalPtrAddr", api(HandleField(Head), Part).taking(HANDLE));
    table.add("R_ExternalPtrAddrFn EXTPTR_PTR", api(HandleField(Head), Part));
    table.add("R_ExternalPtrProtected EXTPTR_PROT", api(HandleField(Tail), Part));
    table.add("R_ExternalPtrTag", api(HandleField(Tag), Part).taking(HANDLE));
    table.add("EXTPTR_TAG", api(HandleField(Tag), Part));
    let setter = |operation, yields| api(operation, yields).writing(&[0], Facets::POINTERS);
    table.add("R_SetExternalPtrAddr", setter(SetHandleField(Head), First).taking(HANDLE));
    table.add("R_SetExternalPtrProtected", setter(SetHandleField(Tail), Given));
    table.add("R_SetExternalPtrTag", setter(SetHandleField(Tag), Given));
    table.add("R_ClearExternalPtr", setter(ClearHandle, Given).taking(HANDLE));
}
