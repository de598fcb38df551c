//! Finds the user's function behind each wrapper that Rcpp or cpp11 generated.

use sextant_ir::{Function, FunctionId, Linkage, Program};

/// With `Rcpp::interfaces(r, cpp)`, the wrapper leaves the work to a second one that has this after its name.
const INNER_SUFFIX: &str = "_try";

/// Sets `Function::wraps`, and gives each wrapper's parameters the names that the user chose.
pub fn connect(program: &mut Program) {
    for index in 0..program.functions.len() {
        let wrapper = &program.functions[index];
        if wrapper.linkage != Linkage::External || !is_generated(program, wrapper) || wrapper.is_mangled() {
            continue;
        }
        let Some(users) = wrapped(program, wrapper) else { continue };
        let wrapper = &mut program.functions[index];
        wrapper.wraps = Some(users);
        // Rcpp puts this after each name, and cpp11 keeps them as they are.
        let plain = |name: &str| name.strip_suffix("SEXP").filter(|plain| !plain.is_empty()).map(String::from);
        let names: Option<Vec<_>> = wrapper.params.iter().map(|param| plain(param.name.as_ref()?)).collect();
        for (param, name) in wrapper.params.iter_mut().zip(names.into_iter().flatten()) {
            let variables = wrapper.body.iter_mut().flat_map(|body| &mut body.param_variables);
            variables.filter(|it| Some(&it.name) == param.name.as_ref()).for_each(|it| it.name = name.clone());
            param.name = Some(name);
        }
    }
}

fn is_generated(program: &Program, function: &Function) -> bool {
    function.place.is_some_and(|place| program.is_generated(place.file))
}

/// Both tools end a wrapper's name in an underscore and the function's.
fn wrapped(program: &Program, wrapper: &Function) -> Option<FunctionId> {
    let inner_name = format!("{}{INNER_SUFFIX}", wrapper.name);
    let inner = wrapper.callees().map(|id| &program[id]).find(|callee| callee.source_name() == inner_name);
    let is_users = |id: &FunctionId| {
        let callee = &program[*id];
        let start = wrapper.name.strip_suffix(callee.source_name().rsplit("::").next().unwrap_or_default());
        start.is_some_and(|start| start.ends_with('_')) && !is_generated(program, callee)
    };
    let candidates = inner.unwrap_or(wrapper).callees().filter(|&id| !program.is_from_library(id)).filter(is_users);
    candidates.max_by_key(|&id| program[id].source_name().len())
}
