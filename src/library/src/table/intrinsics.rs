//! The compiler's own operations, whose names end in their types.

use crate::Operation::*;
use crate::Yields::{First, Part};
use crate::facts::{Facts, inert, plain, pure, stopping};
use crate::{Facets, built_in};
use sextant_ir::{Function, Ty};
use sextant_shape::Op;

pub(crate) fn intrinsic(name: &str, function: &Function) -> Facts {
    let stem = name.split('.').next().unwrap_or(name);
    let as_in_c = || built_in(stem).expect("the C library has it");
    match stem {
        "memcpy" | "memmove" | "memset" | "abs" => as_in_c(),
        "floor" | "ceil" | "trunc" | "sqrt" if function.returns == Ty::Float(8) => as_in_c(),
        "smax" => pure(Extreme(Op::Max)),
        "smin" => pure(Extreme(Op::Min)),
        "umax" => pure(UnsignedExtreme(Op::Max)),
        "umin" => pure(UnsignedExtreme(Op::Min)),
        "usub" if name.starts_with("usub.sat") => pure(SaturatingDifference),
        "fmuladd" | "fma" | "fabs" => pure(Arithmetic),
        "expect" | "threadlocal" | "launder" | "strip" => pure(Identity).yielding(First),
        "ptrmask" => pure(Find).yielding(First),
        "is" if name.starts_with("is.fpclass") => pure(FloatClass),
        "load" if name.starts_with("load.relative") => plain(LoadRelative, Part),
        "eh" if name.starts_with("eh.typeid.for") => pure(ExceptionType),
        "va_start" => pure(StartVariadic).writing(&[0], Facets::CONTENTS),
        "va_copy" => inert().writing(&[0], Facets::CONTENTS),
        "trap" => stopping(Other),
        "invariant" | "stacksave" | "stackrestore" | "prefetch" | "objectsize" | "va_end" => inert(),
        _ if function.params.iter().any(|param| param.ty == Ty::Ptr) => inert().writing_any(Facets::CONTENTS),
        _ => inert(),
    }
}
