//! The models that users give for other libraries.

use super::{Behaviour, Model, Yields, built_in, inert};
use crate::domain::{Facets, Value};
use crate::machine::Machine;
use crate::{SettingError, UserModel};
use sextant_ir::Function;
use sextant_shape::{Cause, Type};

pub(super) fn checked(name: &str, model: &UserModel) -> Result<Model, SettingError> {
    let wrong = |problem: String| SettingError::BadModel { function: name.into(), problem };
    if let Some(other) = &model.like {
        if *model != (UserModel { like: model.like.clone(), ..UserModel::default() }) {
            return Err(wrong("`like` can't be combined with other keys".into()));
        }
        let found = built_in(other).or_else(|| built_in(&format!("Rf_{other}")));
        return found.ok_or_else(|| wrong(format!("`{other}` isn't a function of R's API or of the C library")));
    }
    let positions = model.modifies.iter().chain(&model.returns_argument).chain(&model.length_argument);
    if let Some(position) = positions.into_iter().find(|position| !(1..=32).contains(*position)) {
        return Err(wrong(format!("arguments count from 1 to 32, so there is no argument {position}")));
    }
    let yields = match (&model.returns_type, model.returns_argument) {
        (Some(_), Some(_)) => return Err(wrong("it has both `returns-type` and `returns-argument`".into())),
        (Some(ty), _) if Type::named(ty).is_none() => {
            return Err(wrong(format!("`{ty}` isn't a name that typeof() gives")));
        }
        (None, _) if model.length_argument.is_some() => {
            return Err(wrong("`length-argument` needs `returns-type`".into()));
        }
        (_, Some(1)) => Yields::First,
        _ => Yields::Any,
    };
    let behaviour = if model.no_return { Behaviour::Stops } else { Behaviour::User(model.clone()) };
    let targets = model.modifies.iter().fold(0, |targets, position| targets | 1 << (position - 1));
    Ok(Model {
        behaviour,
        yields,
        facets: Facets::ALL,
        targets,
        uses_objects: true,
        calls_back: targets != 0,
        pure: false,
        ..inert()
    })
}

pub(super) fn run(model: &UserModel, machine: &mut Machine, function: &Function, arguments: &[Value]) -> Value {
    let why = machine.why_about(
        Cause::Data,
        "it passes through {}, whose model doesn't say more",
        Some(function.name.as_str().into()),
    );
    let argument = |position: usize| arguments.get(position - 1).cloned().unwrap_or(Value::unknown(why));
    for &position in &model.modifies {
        machine.hand_over(&argument(position), Facets::ALL, Facets::ALL, why);
    }
    if let Some(position) = model.returns_argument {
        return argument(position);
    }
    arguments.iter().for_each(|argument| machine.escape(argument));
    match model.returns_type.as_deref().and_then(Type::named) {
        Some(Type::Null) => machine.nil(),
        Some(ty) => {
            let length =
                machine.settle(model.length_argument.map_or(Value::unknown(why), argument), sextant_ir::Ty::Int(64));
            let (kind, unknown) = (machine.type_code(ty), Value::unknown(why));
            let mut object = machine.plain(kind, length, unknown.clone());
            object.other_attributes = unknown;
            machine.made(object)
        }
        None => Value::unknown(why),
    }
}
