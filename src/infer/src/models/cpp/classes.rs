//! What the classes of Rcpp and cpp11 promise about the R object that they hold, where the code that set it is lost.

use crate::domain::{Leaf, Origin, Role, Value};
use crate::machine::Machine;
use sextant_ir::{Function, SourceType, Ty};
use sextant_shape::Type;

/// How each class's name starts, and the types of its object. A vector of cpp11's starts out with `NULL`.
const CLASSES: &[(&str, &[Type])] = &[
    ("Rcpp::DataFrame_Impl<", &[Type::List]),
    ("Rcpp::ListOf<", &[Type::List]),
    ("Rcpp::Function_Impl<", Type::FUNCTIONS),
    ("Rcpp::XPtr<", &[Type::ExternalPtr]),
    ("r_vector<double>", &[Type::Double, Type::Null]),
    ("r_vector<int>", &[Type::Integer, Type::Null]),
    ("r_vector<cpp11::r_bool>", &[Type::Logical, Type::Null]),
    ("r_vector<cpp11::r_string>", &[Type::Character, Type::Null]),
    ("r_vector<unsigned char>", &[Type::Raw, Type::Null]),
    ("r_vector<SEXPREC *>", &[Type::List, Type::Null]),
    ("data_frame", &[Type::List, Type::Null]),
];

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
        let name = class.resolved.strip_prefix("struct ").unwrap_or(&class.resolved);
        if let Some(arguments) = name.strip_prefix("Rcpp::Vector<").or(name.strip_prefix("Rcpp::Matrix<")) {
            return Some(vec![self.algebra.types.decode(arguments.split([',', '>']).next()?.parse().ok()?)?]);
        }
        let name = match name.strip_prefix("cpp11::") {
            Some(own) => own.strip_prefix("writable::").unwrap_or(own),
            None => name.starts_with("Rcpp::").then_some(name)?,
        };
        CLASSES.iter().find(|known| name.starts_with(known.0)).map(|known| known.1.to_vec())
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
