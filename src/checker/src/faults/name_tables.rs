//! Tables of names that lack the empty string at their end.

use crate::faults::judge::{Call, Draft, Judge};
use crate::faults::observation::{Certainty, Fault};
use sextant_ir::Ty;
use sextant_library::names::spoken_name;
use sextant_library::{Operation, layout};
use sextant_memory::memory;
use sextant_state::{Leaf, Origin, Text, Value};

const MAX_TABLE_NAMES: i64 = 512;

impl Judge<'_> {
    pub fn name_table(&mut self, call: Call) -> Option<()> {
        if !matches!(call.facts.operation, Operation::MakeNamed | Operation::ClassIndex) {
            return None;
        }
        self.go_to(call.at);
        let [(_, Leaf::Pointer(table, start))] = self.cx.cases(call.arguments.get(1)?)[..] else { return None };
        let size = match self.cx.origin(table) {
            Origin::Global(global) => self.code.program[global].initializer.as_ref()?.size as i64,
            Origin::Stack | Origin::Heap { .. } => i64::MAX,
            _ => return None,
        };
        let start = self.cx.literal(start)?;
        for count in 0..MAX_TABLE_NAMES {
            let offset = start + count * layout::POINTER;
            let at = self.cx.algebra.terms.int(offset);
            let name =
                if offset < size { memory::read(self.cx, table, Some(at), Ty::Ptr, None) } else { Value::Nothing };
            let label = match name {
                Value::Nothing if count > 0 => format!("{count} names, and nothing after them"),
                _ if name == self.cx.int(0) => format!("{count} names, and then a null pointer"),
                _ if memory::texts(self.cx, &name)
                    .iter()
                    .all(|text| matches!(text.1, Text::Known(text) if !text.as_str().is_empty())) =>
                {
                    continue;
                }
                _ => return None,
            };
            let message = format!("the names that `{}()` is given don't end with \"\"", spoken_name(call.name));
            self.report(Draft::new(Fault::NamesTerminator, Certainty::Always, call.site, message).label(label));
            break;
        }
        None
    }
}
