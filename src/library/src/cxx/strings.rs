//! The members of libstdc++'s `std::string`.

use crate::StringMember::*;
use crate::facts::{Facts, inert, plain, pure};
use crate::{Effects, Facets, Operation, StringMember, Yields};
use sextant_ir::Function;

/// The members that give an address among the bytes.
const ACCESSORS: [&str; 9] = ["ixE", "2atE", "5beginE", "3endE", "6cbeginE", "4cendE", "5frontE", "4backE", "4dataE"];
/// The members that only ask about a string.
const QUESTIONS: [&str; 9] = [
    "4findE",
    "5rfindE",
    "7compareE",
    "8capacityE",
    "8max_sizeE",
    "13find_first_ofE",
    "12find_last_ofE",
    "17find_first_not_ofE",
    "16find_last_not_ofE",
];

pub(super) fn setter(member: StringMember) -> Facts {
    plain(Operation::String(member), Yields::First).writing(&[0], Facets::CONTENTS).unlinked().with(Effects::THROWS)
}

/// `member` is the end of the symbol. `S3_` is the allocator's type, and `S4_` the string's.
pub(super) fn member(member: &str, function: &Function) -> Option<Facts> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| member.starts_with(prefix));
    let question = |member| pure(Operation::String(member));
    let made_from = ["C1", "C2"].iter().find_map(|prefix| member.strip_prefix(prefix));
    let source = made_from.or(member.strip_prefix("aS")).or(member.strip_prefix("6assign"));
    Some(match (member, source.or(member.strip_prefix("9_M_assign"))) {
        (_, Some("EPKcRKS3_" | "IS3_EEPKcRKS3_" | "EPKc")) => setter(SetBytes),
        (_, Some("ERKS4_" | "ERKS4_RKS3_")) => setter(Copy),
        (_, Some("EOS4_")) => setter(Move).writing(&[0, 1], Facets::CONTENTS),
        (_, Some("Ev" | "ERKS3_")) => setter(Clear),
        ("D1Ev" | "D2Ev", _) => inert(),
        ("5c_strEv" | "4dataEv" | "7_M_dataEv" | "5beginEv", _) => question(Bytes).yielding(Yields::Part),
        ("4sizeEv" | "6lengthEv", _) => question(Length),
        ("5emptyEv", _) => question(IsEmpty),
        ("7compareEPKc", _) => question(CompareWithBytes),
        ("7compareERKS4_", _) => question(Compare),
        ("9_M_createERmm", _) => {
            plain(Operation::String(CreateBlock), Yields::Empty).writing(&[1], Facets::INTEGERS).with(Effects::THROWS)
        }
        ("4swapERS4_", _) => setter(Swap).writing(&[0, 1], Facets::CONTENTS),
        _ if starts(&ACCESSORS) => plain(Operation::String(Access), Yields::Part).with(Effects::THROWS),
        _ if starts(&QUESTIONS) => pure(Operation::ReadText),
        _ if starts(&["6substrE"]) => setter(Overwrite),
        // Other private helpers and nested classes work on the fields themselves.
        _ if function.is_const_member() || function.params.first().is_none_or(|param| param.is_result) => return None,
        _ if starts(&["12_Alloc_hider"]) || member.contains("_S_") => return None,
        _ if member.contains("_M_") && function.body.is_some() && !starts(&["12_M_construct"]) => return None,
        _ if starts(&["6insertE", "5eraseE"]) && member.contains("__normal_iterator") => {
            setter(OverwriteAndAccess).yielding(Yields::Part)
        }
        _ => setter(Overwrite),
    })
}
