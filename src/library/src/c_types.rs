//! What a parameter's type in the source tells.

use sextant_ir::{Param, SourceType};
use sextant_shape::Type;

pub fn points_at_constant(param: &Param) -> bool {
    let written = param.source_type.as_ref().map_or("", |source| &source.written);
    written.starts_with("const ") && written.matches('*').count() == 1
}

/// The R types that `.C` passes as a parameter's C type.
pub fn dot_c_types(param: &Param) -> Option<&'static [Type]> {
    Some(match param.source_type.as_ref()?.resolved.as_str() {
        "double *" | "float *" => &[Type::Double],
        "int *" | "unsigned int *" => &[Type::Integer, Type::Logical],
        "char **" => &[Type::Character],
        "unsigned char *" | "char *" => &[Type::Raw],
        _ if param.source_type.as_ref()?.written.contains("Rcomplex") => &[Type::Complex],
        _ => return None,
    })
}

pub fn is_object(param: &Param) -> bool {
    param.source_type.as_ref().is_some_and(is_sexp)
}

pub fn is_sexp(ty: &SourceType) -> bool {
    ty.resolved == "struct SEXPREC *"
}
