//! Questions about a loaded module.

use crate::convert::to_r;
use crate::{Failure, Reply};
use extendr_api::prelude::*;
use serde::Serialize;
use sextant_driver::{Error, LoadedCode, Module, Routine};

pub fn describe(code: LoadedCode) -> Reply {
    let module = Module::new(code)?;
    let routines = labels(&module);
    let (name, problems) = (module.name().to_owned(), to_r(&module.problems())?);
    Ok(list!(name = name, routines = routines, problems = problems, pointer = ExternalPtr::new(module)).into())
}

/// R nulls the address in a pointer that it saves or sends.
pub fn live(pointer: &Robj) -> Reply<ExternalPtr<Module>> {
    let message = "this module was saved or sent from another R process, and its code didn't come along; \
                   load it again with compileIR() or parseIR()";
    pointer.try_into().map_err(|_| Failure(message.into()))
}

/// The answer to a question about one routine.
fn ask<T: Serialize>(
    module: &Robj,
    name: &str,
    question: fn(&Module, &Routine) -> std::result::Result<T, Error>,
) -> Reply {
    let module = live(module)?;
    to_r(&question(&module, &module.find(name)?)?)
}

fn labels(module: &Module) -> Vec<String> {
    module.routines().iter().map(|routine| routine.label.clone()).collect()
}

#[extendr]
fn routine_labels(module: Robj) -> Reply<Vec<String>> {
    Ok(labels(&*live(&module)?))
}

#[extendr]
fn find_routine(module: Robj, name: &str) -> Reply {
    let module = live(&module)?;
    let routine = module.find(name)?;
    let interface = to_r(&routine.interface)?;
    Ok(list!(name = &routine.name, label = &routine.label, symbol = &routine.symbol, interface = interface).into())
}

#[extendr]
fn infer_returns(module: Robj, name: &str) -> Reply {
    ask(&module, name, Module::returns)
}

#[extendr]
fn infer_contract(module: Robj, name: &str) -> Reply {
    ask(&module, name, Module::contract)
}

/// As in a report, a routine that can't be analysed is no error.
#[extendr]
fn report_routine(module: Robj, name: &str) -> Reply {
    ask(&module, name, |module, routine| Ok(module.routine_report(routine)))
}

#[extendr]
fn infer_locals(module: Robj, name: &str) -> Reply {
    ask(&module, name, Module::locals)
}

#[extendr]
fn explain_routine(module: Robj, name: &str) -> Reply {
    ask(&module, name, Module::explain)
}

#[extendr]
fn module_graph(module: Robj, names: Vec<String>) -> Reply {
    let module = live(&module)?;
    let routines = names.iter().map(|name| Ok(module.find(name)?)).collect::<Reply<Vec<Routine>>>()?;
    let roots: Vec<String> = routines.iter().map(|routine| module.key(routine).to_owned()).collect();
    Ok(list!(functions = to_r(&module.call_graph(&routines))?, roots = roots).into())
}

extendr_module! {
    mod module;
    fn routine_labels;
    fn find_routine;
    fn infer_returns;
    fn infer_contract;
    fn report_routine;
    fn infer_locals;
    fn explain_routine;
    fn module_graph;
}
