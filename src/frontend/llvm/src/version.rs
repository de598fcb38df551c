//! What differs between the majors of LLVM, apart from the functions in `raw`'s own modules.

use std::ffi::{CStr, CString};

/// The first option keeps invalid debug info from aborting the reader.
pub const OPTIONS: [&CStr; 2] = [c"-disable-auto-upgrade-debug-info", c"-scalarize-load-store"];

/// `simplifycfg` as spelled here makes no lookup tables, and neither hoists nor sinks calls.
pub fn pipeline(scalarizes: bool) -> CString {
    let scalarizer = if scalarizes { "scalarizer," } else { "" };
    let passes = format!(
        "function(lower-expect,lower-constant-intrinsics,sroa,{scalarizer}early-cse,instsimplify,\
         simplifycfg<no-switch-to-lookup;no-hoist-common-insts;no-sink-common-insts;no-switch-range-to-icmp>,\
         instsimplify,lcssa)"
    );
    CString::new(passes).expect("it has no zero byte")
}

// Where debug info nodes keep the fields that the C API has no getter for.
const COMMON_TYPE_FIELDS: usize = if cfg!(feature = "llvm22") { 5 } else { 3 };
pub const BLOCK_SCOPE: usize = 1;
pub const SUBPROGRAM_NAME: usize = 2;
pub const SUBPROGRAM_SYMBOL: usize = 3;
pub const SUBPROGRAM_TYPE: usize = 4;
pub const SUBPROGRAM_VARIABLES: usize = 7;
pub const SIGNATURE_TYPES: usize = COMMON_TYPE_FIELDS;
pub const TYPE_SCOPE: usize = 1;
pub const TYPE_NAME: usize = 2;
pub const TYPE_BASE: usize = COMMON_TYPE_FIELDS;
pub const VARIABLE_SCOPE: usize = 0;
pub const VARIABLE_NAME: usize = 1;
pub const VARIABLE_TYPE: usize = 3;
