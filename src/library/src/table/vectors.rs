//! R's API for reading, writing, making and converting vectors, and for testing objects.

use super::Table;
use crate::Cell;
use crate::Operation::*;
use crate::Yields::{Any, Copy, Either, Empty, First, Given, New, Nothing, Part};
use crate::facts::{allocating, api, inert, pure};
use crate::{Effects, Facets};
use sextant_shape::Type::{self, Char, Character, Complex, Double, Expression, Integer, List, Logical, Null, Raw};

const INTEGERS: &[Type] = &[Integer, Logical];
const WITH_DATA: &[Type] = &[Logical, Integer, Double, Complex, Character, Raw, List, Expression, Char, Null];
const SIZED: &[Type] = WITH_DATA.split_at(WITH_DATA.len() - 1).0;
const LISTS: &[Type] = &[List, Expression, Type::WeakRef];
const STRING: &[(usize, &[Type])] = &[(0, &[Char])];

pub(super) fn add(table: &mut Table) {
    readers(table);
    elements(table);
    makers(table);
    converters(table);
    tests(table);
}

fn readers(table: &mut Table) {
    table.add("TYPEOF", api(TypeOf, Nothing).infallible());
    table.add("Rf_length Rf_xlength", api(Length, Nothing).infallible());
    table.add("LENGTH", api(Length, Nothing).taking(&[(0, WITH_DATA)]));
    table.add("XLENGTH", api(Length, Nothing).taking(&[(0, SIZED)]));
    table.add("LENGTH_EX XLENGTH_EX ALTREP_LENGTH Rf_envlength Rf_envxlength", api(Length, Nothing));
    table.add("Rf_nrows", api(Extent(0), Nothing));
    table.add("Rf_ncols", api(Extent(1), Nothing));
    table.add("R_nrow", allocating(ExtentByClass(0), Nothing).with(Effects::MAY_EVALUATE));
    table.add("R_ncol", allocating(ExtentByClass(1), Nothing).with(Effects::MAY_EVALUATE));
    let scalar = |operation| allocating(operation, Nothing).with(Effects::RUNS_HANDLERS);
    table.add("Rf_asInteger", scalar(AsScalar(Integer)));
    table.add("Rf_asReal", scalar(AsScalar(Double)));
    table.add("Rf_asLogical Rf_asRboolean", api(AsScalar(Logical), Nothing));
    table.add("Rf_asBool", api(AsBool, Nothing));
    table.add("Rf_asChar", allocating(AsString, Nothing));

    table.add("INTEGER INTEGER_RO", api(Data(INTEGERS), First).taking(&[(0, INTEGERS)]));
    table.add("LOGICAL LOGICAL_RO", api(Data(&[Logical]), First).taking(&[(0, &[Logical])]));
    table.add("REAL REAL_RO", api(Data(&[Double]), First).taking(&[(0, &[Double])]));
    table.add("COMPLEX COMPLEX_RO", api(Data(&[Complex]), First).taking(&[(0, &[Complex])]));
    table.add("RAW RAW_RO", api(Data(&[Raw]), First).taking(&[(0, &[Raw])]));
    table.add("STRING_PTR STRING_PTR_RO", api(Data(&[Character]), First).taking(&[(0, &[Character])]));
    table.add("Rcpp::get_string_ptr", api(Data(&[Character]), First));
    table.add("VECTOR_PTR_RO", api(Data(Type::LISTS), First));
    table.add(
        "DATAPTR DATAPTR_RO DATAPTR_RW ALTVEC_DATAPTR ALTVEC_DATAPTR_RO STDVEC_DATAPTR Rcpp::dataptr \
         Rcpp::get_vector_ptr",
        api(Data(WITH_DATA), First),
    );
    table.add("INTEGER0 LOGICAL0 REAL0 COMPLEX0 RAW0 Rcpp::char_nocheck", api(Data(&[]), First));
    table.add("R_CHAR", api(Data(&[]), First).taking(STRING));
    table.add(
        "DATAPTR_OR_NULL LOGICAL_OR_NULL INTEGER_OR_NULL REAL_OR_NULL COMPLEX_OR_NULL RAW_OR_NULL \
         ALTVEC_DATAPTR_OR_NULL",
        api(DataOrNull, First),
    );
    table.add("Rf_translateChar Rf_translateCharUTF8", allocating(Translate, Nothing).taking(STRING));
    table.add("Rf_translateChar0 Rf_translateCharFP Rf_translateCharFP2", allocating(Translate, Nothing));
    table.add("Rf_getCharCE", inert().with(Effects::RAISES).taking(STRING));
    table.add("Rf_type2char", api(TypeName, Nothing));
    table.add("Rf_str2type", api(TypeCode, Nothing));
}

fn elements(table: &mut Table) {
    let get = |cell| api(Element(cell), if cell == Cell::Object { Part } else { Nothing });
    table.add("VECTOR_ELT", get(Cell::Object).taking(&[(0, LISTS)]));
    table.add("Rcpp::get_vector_elt", get(Cell::Object));
    table.add("STRING_ELT", get(Cell::String).taking(&[(0, &[Character])]));
    table.add("ALTSTRING_ELT Rcpp::get_string_elt", get(Cell::String));
    // Those for logicals check nothing, and both types are stored alike.
    table.add("INTEGER_ELT LOGICAL_ELT", get(Cell::Integer).taking(&[(0, INTEGERS)]));
    table.add("ALTINTEGER_ELT ALTLOGICAL_ELT", get(Cell::Integer));
    table.add("REAL_ELT", get(Cell::Double).taking(&[(0, &[Double])]));
    table.add("ALTREAL_ELT", get(Cell::Double));
    let unfollowed = |cell| pure(Element(cell)).with(Effects::RAISES);
    table.add("COMPLEX_ELT", unfollowed(Cell::Complex).taking(&[(0, &[Complex])]));
    table.add("ALTCOMPLEX_ELT", unfollowed(Cell::Complex));
    table.add("RAW_ELT", unfollowed(Cell::Byte).taking(&[(0, &[Raw])]));
    table.add("ALTRAW_ELT", unfollowed(Cell::Byte));
    table.add("Rcpp::char_get_string_elt", api(ElementText, Nothing));

    let set = |cell, facets| api(SetElement(cell), Nothing).writing(&[0], facets);
    table.add("SET_VECTOR_ELT", set(Cell::Object, Facets::POINTERS).yielding(Given).taking(&[(0, LISTS)]));
    table.add("Rcpp::set_vector_elt", set(Cell::Object, Facets::POINTERS).yielding(Given));
    table.add("SET_STRING_ELT", set(Cell::String, Facets::POINTERS).taking(&[(0, &[Character]), (2, &[Char])]));
    table.add("Rcpp::set_string_elt", set(Cell::String, Facets::POINTERS));
    table.add("SET_INTEGER_ELT SET_LOGICAL_ELT", set(Cell::Integer, Facets::INTEGERS).taking(&[(0, INTEGERS)]));
    table.add("ALTINTEGER_SET_ELT ALTLOGICAL_SET_ELT", set(Cell::Integer, Facets::INTEGERS));
    table.add("SET_REAL_ELT", set(Cell::Double, Facets::FLOATS).taking(&[(0, &[Double])]));
    table.add("ALTREAL_SET_ELT", set(Cell::Double, Facets::FLOATS));
    table.add("SET_COMPLEX_ELT", set(Cell::Complex, Facets::NUMBERS).taking(&[(0, &[Complex])]));
    table.add("ALTCOMPLEX_SET_ELT", set(Cell::Complex, Facets::NUMBERS));
    table.add("SET_RAW_ELT", set(Cell::Byte, Facets::NUMBERS).taking(&[(0, &[Raw])]));
    table.add("ALTRAW_SET_ELT", set(Cell::Byte, Facets::NUMBERS));
    table
        .add("SET_SCALAR_IVAL SET_SCALAR_LVAL SET_SCALAR_DVAL", api(SetScalar, Nothing).writing(&[0], Facets::NUMBERS));
    table.add("Rcpp::char_set_string_elt", allocating(SetElementText, Nothing).writing(&[0], Facets::POINTERS));
    table.add(
        "Rf_copyVector Rf_copyMatrix Rf_copyListMatrix",
        allocating(CopyElements, Nothing).writing(&[0], Facets::CONTENTS),
    );
}

fn makers(table: &mut Table) {
    table.add("Rf_allocVector Rf_allocVector3 R_allocResizableVector", allocating(AllocateVector, Empty).sized(&[1]));
    table.add("Rf_allocMatrix", allocating(AllocateArray(2), Empty).sized(&[1, 2]));
    table.add("Rf_alloc3DArray", allocating(AllocateArray(3), Empty).sized(&[1, 2, 3]));
    table.add("Rf_allocArray", allocating(AllocateWithDim, Empty));
    table.add("Rf_mkNamed", allocating(MakeNamed, Empty));
    table.add("Rf_ScalarInteger", allocating(Scalar(Integer), Empty).infallible());
    table.add("Rf_ScalarLogical", api(Scalar(Logical), Empty).infallible());
    table.add("Rf_ScalarReal", allocating(Scalar(Double), Empty).infallible());
    table.add("Rf_ScalarComplex", allocating(Scalar(Complex), Empty).infallible());
    table.add("Rf_ScalarRaw", allocating(Scalar(Raw), Empty).infallible());
    table.add("Rf_ScalarString", allocating(Scalar(Character), Empty).taking(STRING));
    table.add("Rf_type2rstr", allocating(ComputedScalar(Character), Empty));
    table.add("Rf_mkTrue", allocating(ConstantLogical(true), Empty));
    table.add("Rf_mkFalse", allocating(ConstantLogical(false), Empty));
    table.add("Rf_mkString", allocating(MakeString, Empty));
    table.add("Rf_mkChar", allocating(MakeChar { is_encoded: false }, Nothing));
    table.add("Rf_mkCharCE", allocating(MakeChar { is_encoded: true }, Nothing));
    table.add("Rf_mkCharLen Rf_mkCharLenCE", allocating(MakeCharPrefix, Nothing));
    table.add("Rf_install", allocating(Install, Nothing));
    table.add("Rf_installChar Rf_installTrChar", allocating(InstallChar, Nothing).taking(STRING));
    table.add("Rf_installNoTrChar", allocating(InstallChar, Nothing));
    table.add("R_compact_intrange", allocating(Range, New));
}

fn converters(table: &mut Table) {
    table.add("Rf_duplicate R_duplicate_attr R_duplicateAsResizable", allocating(Duplicate { is_deep: true }, Copy));
    table.add("Rf_shallow_duplicate R_shallow_duplicate_attr", allocating(Duplicate { is_deep: false }, Copy));
    table.add("Rf_lazy_duplicate", api(LazyDuplicate, First));
    table.add("R_tryWrap", allocating(Wrap, Any));
    table.add("Rf_coerceVector", allocating(Coerce, Either).with(Effects::RUNS_HANDLERS));
    table.add("Rf_lengthgets Rf_xlengthgets", allocating(WithLength, Either).sized(&[1]));
    table.add("Rf_PairToVectorList", allocating(PairlistToList, Copy));
    table.add("SETLENGTH", api(SetLength, Nothing).writing(&[0], Facets::LENGTH | Facets::IN_VIEW));
    let resized = Facets::LENGTH | Facets::ATTRIBUTES | Facets::IN_VIEW;
    table.add("R_resizeVector", allocating(Resize, Nothing).writing(&[0], resized));
    table.add("SET_TYPEOF", api(SetType, Nothing).writing(&[0], Facets::TYPE | Facets::IN_VIEW));
    table.add("Rf_duplicated", allocating(Map(Logical), Empty));
    table.add("Rf_asCharacterFactor", allocating(Map(Character), Empty));
    table.add("Rf_match", allocating(Match, Empty).with(Effects::MAY_EVALUATE));
}

fn tests(table: &mut Table) {
    use Type::{Builtin, Dots, Environment, Language, Pairlist, Special, Symbol};
    let sure = |operation| api(operation, Nothing).infallible();
    let types: [(&str, &[Type]); 16] = [
        ("Rf_isNull", &[Null]),
        ("Rf_isSymbol", &[Symbol]),
        ("Rf_isLogical", &[Logical]),
        ("Rf_isReal", &[Double]),
        ("Rf_isComplex", &[Complex]),
        ("Rf_isExpression", &[Expression]),
        ("Rf_isEnvironment", &[Environment]),
        ("Rf_isString", &[Character]),
        ("Rf_isList", &[Null, Pairlist]),
        ("Rf_isNewList", &[Null, List]),
        ("Rf_isPairList", &[Null, Pairlist, Language, Dots]),
        ("Rf_isLanguage", &[Null, Language]),
        ("Rf_isFunction", Type::FUNCTIONS),
        ("Rf_isVector", Type::VECTORS),
        ("Rf_isVectorAtomic", Type::ATOMIC),
        ("Rf_isVectorList", Type::LISTS),
    ];
    types.into_iter().for_each(|(symbol, types)| table.add(symbol, sure(HasType(types))));
    table.add("Rf_isPrimitive", sure(HasType(&[Special, Builtin])));
    table.add("Rf_isInteger", sure(HasPlainType(&[Integer])));
    table.add("Rf_isNumeric", api(HasPlainType(&[Integer, Logical, Double]), Nothing));
    table.add("Rf_isNumber", api(HasPlainType(&[Integer, Logical, Double, Complex]), Nothing));
    table.add("Rf_isFactor", api(IsIntegerOfClass("factor"), Nothing));
    table.add("Rf_isOrdered", api(IsIntegerOfClass("ordered"), Nothing));
    table.add("Rf_isFrame Rf_isDataFrame", api(IsOfClass("data.frame"), Nothing));
    table.add("Rf_inherits", api(Inherits, Nothing));
    table.add("Rf_isObject OBJECT", sure(HasClass));
    table.add("Rf_isS4 IS_S4_OBJECT", sure(S4Bit));
    table.add("Rf_isMatrix", sure(IsMatrix));
    table.add("Rf_isArray", sure(IsArray));
    table.add("Rf_isTs", api(IsTimeSeries, Nothing));
    table.add("Rf_isScalarString", api(IsScalarString, Nothing));
    table.add("IS_SCALAR", api(IsScalar, Nothing));
}
