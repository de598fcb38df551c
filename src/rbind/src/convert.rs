//! JSON values as R lists and back. An array is a list without names, and an object a list with them.

use crate::{Failure, Reply};
use extendr_api::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The largest whole number up to which a double holds them all.
const EXACT: f64 = (1u64 << 53) as f64;

pub fn to_r(value: &impl Serialize) -> Reply {
    value_to_r(&serde_json::to_value(value)?)
}

pub fn from_r<T: DeserializeOwned>(object: &Robj) -> Reply<T> {
    Ok(serde_json::from_value(value_from_r(object)?)?)
}

pub fn string(text: &str) -> Robj {
    without_nul(text).into()
}

/// R's strings can't hold a NUL.
fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

pub fn value_to_r(value: &Value) -> Reply {
    Ok(match value {
        Value::Null => ().into(),
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => match number.as_i64().and_then(|whole| i32::try_from(whole).ok()) {
            Some(whole) if !whole.is_na() => whole.into(),
            _ => number.as_f64().into(),
        },
        Value::String(text) => string(text),
        Value::Array(items) => List::from_values(items.iter().map(value_to_r).collect::<Reply<Vec<_>>>()?).into(),
        Value::Object(fields) => {
            let mut list = List::from_values(fields.values().map(value_to_r).collect::<Reply<Vec<_>>>()?);
            list.set_names(fields.keys().map(|key| without_nul(key)))?;
            list.into()
        }
    })
}

pub fn value_from_r(object: &Robj) -> Reply<Value> {
    let text = |text: &str| String::from_utf8_lossy(text.as_bytes()).into_owned();
    let number = |number: &f64| match *number {
        whole if whole.fract() == 0.0 && whole.abs() <= EXACT => Value::from(whole as i64),
        other => Value::from(other),
    };
    let mut items: Vec<Value> = if object.is_null() {
        return Ok(Value::Null);
    } else if let Some(list) = object.as_list() {
        let values = list.values().map(|value| value_from_r(&value)).collect::<Reply<Vec<_>>>()?;
        return Ok(match object.names() {
            Some(names) => Value::Object(names.map(text).zip(values).collect()),
            None => Value::Array(values),
        });
    } else if let Some(strings) = object.as_str_iter() {
        strings.map(|item| (!item.is_na()).then(|| text(item)).into()).collect()
    } else if let Some(flags) = object.as_logical_slice() {
        flags.iter().map(|flag| (!flag.is_na()).then(|| flag.is_true()).into()).collect()
    } else if let Some(wholes) = object.as_integer_slice() {
        wholes.iter().map(|&whole| (!whole.is_na()).then_some(whole).into()).collect()
    } else if let Some(numbers) = object.as_real_slice() {
        numbers.iter().map(number).collect()
    } else {
        return Err(Failure("a report can hold only lists, strings, numbers and logical values".into()));
    };
    Ok(if items.len() == 1 { items.remove(0) } else { Value::Array(items) })
}
