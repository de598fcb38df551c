//! The attributes that R treats specially.

use sextant_shape::Name;
use std::sync::LazyLock;

pub static NAMES: LazyLock<Name> = LazyLock::new(|| "names".into());
pub static DIM: LazyLock<Name> = LazyLock::new(|| "dim".into());
pub static DIMNAMES: LazyLock<Name> = LazyLock::new(|| "dimnames".into());
pub static CLASS: LazyLock<Name> = LazyLock::new(|| "class".into());
pub static ROW_NAMES: LazyLock<Name> = LazyLock::new(|| "row.names".into());
