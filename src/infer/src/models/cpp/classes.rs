//! What the classes of Rcpp and cpp11 promise about the R object that they hold, where the code that set it is lost.

use crate::domain::{Leaf, Origin, Role, Value};
use crate::machine::Machine;
use sextant_ir::{Function, SourceType, Ty};
use sextant_library::cxx::{Held, held_by};
use sextant_shape::Type;

impl Machine {
    /// After a call, gives a type to each object of unknown origin that its result or its arguments hold.
    pub fn trust_classes(&mut self, function: &Function, arguments: &[Value], with_arguments: bool) {
        for (param, holder) in function.params.iter().zip(arguments) {
            let class = match param.is_result {
                true => function.source_type.as_ref(),
                false => param.source_type.as_ref().filter(|ty| with_arguments && ty.resolved.ends_with("> &")),
            };
            if let Some(types) = class.and_then(|class| self.held_types(class)) {
                self.trust_class(holder, &types);
            }
        }
    }

    fn held_types(&self, class: &SourceType) -> Option<Vec<Type>> {
        match held_by(&class.resolved)? {
            Held::Vector(code) => Some(vec![self.algebra.types.decode(code)?]),
            Held::OneOf(types) => Some(types.to_vec()),
        }
    }

    /// The object is each of these classes' first field.
    fn trust_class(&mut self, holder: &Value, types: &[Type]) {
        self.through(holder, |machine, id, offset| {
            let offset = machine.constant_offset(offset);
            let is_own = matches!(machine.identity(id).origin, Origin::Stack | Origin::Heap { .. });
            let Some(offset) = offset.filter(|_| is_own && !machine.identity(id).many) else { return Value::Nothing };
            let cells = machine.object(id).cells.clone();
            let held = machine.stored_at(&cells, offset, Ty::Ptr);
            let typed = machine.map(&held, |machine, leaf| {
                let why = match (leaf, leaf.object().map(|held| machine.identity(held))) {
                    (Leaf::Unknown(why), _) => Some(why),
                    (_, Some(identity)) if matches!(identity.origin, Origin::Foreign(_, Role::Raw)) => identity.why,
                    _ => None,
                };
                why.map_or(Value::One(leaf), |why| machine.outsider_with(types, why))
            });
            if typed != held {
                machine.update(id, |machine, object| machine.place(&mut object.cells, offset, Ty::Ptr, typed));
            }
            Value::Nothing
        });
    }
}
