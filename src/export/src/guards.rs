//! An R function for each routine, which tests the routine's contract with `stopifnot()`.

use crate::Error;
use crate::logic::{Answer, implies};
use crate::names::{Names, slug};
use crate::shapes::takes_any_type;
use crate::term::{Term, is_function};
use sextant_driver::{Report, RoutineReport, plain};
use sextant_shape::{identifier, quoted};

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
    let read = |code: &String| {
        let term = Term::parse(code).filter(|term| term.names().iter().all(|name| params.contains(&name.as_str())));
        term.ok_or_else(|| Error::ForeignCode { routine: routine.name.clone(), code: code.clone() })
    };
    let proved: Vec<Term> = routine.conditions().map(read).collect::<Result<_, _>>()?;
    let typed = routine.params.iter().flatten().filter(|param| strict && !takes_any_type(param));
    let assumed = typed.map(|param| Term::has_type(Term::Name(param.name.clone()), &param.types));
    let assumed: Vec<Term> = assumed.filter(|test| implies(&proved, test) != Answer::Yes).collect();

    let tests: Vec<String> = assumed.into_iter().chain(proved).map(|test| test_of(test, &params)).collect();
    let stop = if params.contains(&"stopifnot") { "base::stopifnot" } else { "stopifnot" };
    let body = match &tests[..] {
        [] => format!("{stop}() # Nothing is known to be required."),
        [only] if !only.contains('\n') => format!("{stop}({only})"),
        _ => format!("{stop}(\n    {}\n  )", tests.join(",\n    ")),
    };
    let mut distinct = Names::default();
    let formal = |name: &&str| identifier(&distinct.fresh(&if name.is_empty() { "_".into() } else { plain(name) }));
    Ok(format!("{name} <- function({}) {{\n  {body}\n}}\n", params.iter().map(formal).collect::<Vec<_>>().join(", ")))
}

/// An argument of `stopifnot()`. Where the test reads worse than the condition, that is its message.
fn test_of(condition: Term, params: &[&str]) -> String {
    let test = condition.clone().map(&mut as_c_reads).map(&mut |term| match term {
        // An argument may be a function that has the same name.
        Term::Call(word, operands) if params.contains(&word.as_str()) && (is_function(&word) || word == "unclass") => {
            Term::Call(format!("base::{word}"), operands)
        }
        other => other,
    });
    match test == condition {
        true => test.to_string(),
        false => format!("{} =\n      {test}", quoted(&format!("need {condition}"))),
    }
}

/// C calls no methods, matches names exactly, and multiplies in a wider type than R's integers.
fn as_c_reads(term: Term) -> Term {
    let Term::Call(word, mut operands) = term else { return term };
    let wrapped = |wrapper: &str, operand: &Term| Term::call(wrapper, [operand.clone()]);
    let is_constant = |operand: &Term| operand.names().is_empty();
    match (word.as_str(), &mut operands[..]) {
        ("length" | "NROW" | "NCOL" | "nrow" | "ncol" | "dim" | "names" | "[[", [object, ..]) => {
            let is_bare = ["dim", "names"].contains(&object.parts().0);
            *object = if is_bare { object.clone() } else { wrapped("unclass", object) };
        }
        ("lengths", [list]) => {
            *list = Term::call("base::lapply", [wrapped("unclass", list), Term::Literal("base::unclass".into())]);
        }
        ("attr", [_, _]) => operands.push(Term::Named("exact".into(), Term::Literal("TRUE".into()).into())),
        ("*", [a, b]) if !is_constant(a) && !is_constant(b) && a.parts().0 != "*" => *a = wrapped("as.double", a),
        _ => {}
    }
    Term::Call(word, operands)
}
