//! An R function for each routine, which tests the routine's contract with `stopifnot()`.

use crate::Error;
use crate::base_r::Translator;
use crate::names::{Names, slug};
use crate::shapes::takes_any_type;
use sextant_driver::{Report, RoutineReport, plain};
use sextant_shape::{Answer, RCode, identifier, implies, quoted};

pub fn functions(report: &Report, strict: bool) -> Result<String, Error> {
    let mut names = Names::default();
    let each = report.routines.iter().map(|routine| {
        if routine.params.is_none() {
            return Ok(format!("# {}: its code wasn't read, so it has no guard.\n", plain(routine.label())));
        }
        function(routine, &names.fresh(&format!("check_{}", slug(routine.label()))), strict)
    });
    Ok(each.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

fn function(routine: &RoutineReport, name: &str, strict: bool) -> Result<String, Error> {
    let params = routine.param_names();
    let read = |code: &RCode| {
        let is_foreign = matches!(code, RCode::Opaque(_)) || code.names().any(|name| !params.contains(&name));
        if is_foreign {
            Err(Error::ForeignCode { routine: routine.name.clone(), code: code.to_string() })
        } else {
            Ok(code.clone())
        }
    };
    let proved: Vec<RCode> = routine.conditions().map(read).collect::<Result<_, _>>()?;
    let typed = routine.params.iter().flatten().filter(|param| strict && !takes_any_type(param));
    let assumed = typed.map(|param| RCode::Name(param.name.clone()).has_type(&param.types));
    let assumed: Vec<RCode> = assumed.filter(|test| implies(&proved, test) != Answer::Yes).collect();

    let mut needed: Vec<RCode> = Vec::new();
    for test in assumed.into_iter().chain(proved) {
        needed.extend((implies(&needed, &test) != Answer::Yes).then_some(test));
    }
    let mut translator = Translator::new(&params);
    let tests: Vec<String> = needed.iter().map(|test| test_of(test, &mut translator)).collect();
    let stop = if params.contains(&"stopifnot") { "base::stopifnot" } else { "stopifnot" };
    let body = match &tests[..] {
        [] => format!("{stop}() # Nothing is known to be required."),
        [only] if !only.contains('\n') => format!("{stop}({only})"),
        _ => format!("{stop}(\n    {}\n  )", tests.join(",\n    ")),
    };
    let mut distinct = Names::default();
    let formal = |name: &&str| identifier(&distinct.fresh(&if name.is_empty() { "_".into() } else { plain(name) }));
    let formals = params.iter().map(formal).collect::<Vec<_>>().join(", ");
    let definition = format!("function({formals}) {{\n  {body}\n}}");
    let helpers = translator.helpers();
    if helpers.is_empty() {
        return Ok(format!("{name} <- {definition}\n"));
    }
    // Outside the function, no argument can stand in for what the helpers call.
    let lines: String =
        helpers.iter().flat_map(|it| it.lines()).chain(definition.lines()).map(|it| format!("  {it}\n")).collect();
    Ok(format!("{name} <- local({{\n{lines}}})\n"))
}

/// An argument of `stopifnot()`. Where the test reads worse than the condition, that is its message.
fn test_of(condition: &RCode, translator: &mut Translator) -> String {
    let test = translator.condition(condition).to_string();
    match test == condition.to_string() {
        true => test,
        false => format!("{} =\n      {test}", quoted(&format!("need {condition}"))),
    }
}
