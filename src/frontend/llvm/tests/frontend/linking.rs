use crate::{DESCRIPTION, Project, assert_mentions, function, problem_kinds};
use sextant_frontend::{Loaded, ProblemKind};
use sextant_ir::{Function, Op, Operand, Program};

fn linked(a: &str, b: &str) -> Loaded {
    Project::new(&[DESCRIPTION, ("src/a.c", a), ("src/b.c", b)]).load("")
}

fn first_callee<'a>(program: &'a Program, caller: &str) -> &'a Function {
    match function(program, caller).body.as_ref().unwrap().insts[0].op {
        Op::Call { callee: Operand::Function(id), .. } => &program[id],
        ref op => panic!("{op:?}"),
    }
}

fn result(function: &Function) -> Option<Operand> {
    function.body.as_ref()?.blocks[0].terminator.operand()
}

#[test]
fn statics_stay_apart_and_declarations_resolve() {
    let Loaded { program, whole, .. } = linked(
        "static int own(void) { return 1; } int a(void) { return own(); } extern int cell; int *at(void) { return &cell; }",
        "int cell = 5; static int own(void) { return 2; } int b(void) { return own(); } int a(void); int c(void) { return a(); }",
    );
    assert_eq!(result(first_callee(&program, "a")), Some(Operand::Int(1)));
    assert_eq!(result(first_callee(&program, "b")), Some(Operand::Int(2)));
    assert!(program[first_callee(&program, "c").place.unwrap().file].ends_with("src/a.c"));
    assert!(program[function(&program, "c").place.unwrap().file].ends_with("src/b.c"));
    assert!(
        matches!(result(function(&program, "at")), Some(Operand::Global(id, 0)) if program[id].initializer.is_some())
    );
    assert!(whole);
}

#[test]
fn a_real_definition_beats_weak_and_inline_ones() {
    let Loaded { program, .. } = linked(
        "__attribute__((weak)) int w(void) { return 1; } inline int i(void) { return 1; } int a(void) { return i(); }",
        "int w(void) { return 2; } int i(void) { return 2; }",
    );
    assert_eq!(result(function(&program, "w")), Some(Operand::Int(2)));
    assert_eq!(result(first_callee(&program, "a")), Some(Operand::Int(2)));
}

#[test]
fn no_return_on_any_declaration_counts() {
    let loaded = linked("void g(void); void die(void) { g(); }", "_Noreturn void die(void); void b(void) { die(); }");
    assert!(function(&loaded.program, "die").no_return);
    assert!(!function(&loaded.program, "g").no_return);
}

#[cfg(target_os = "linux")]
#[test]
fn an_alias_resolves_from_another_file() {
    let loaded = linked(
        "int real(void) { return 4; } int other(void) __attribute__((alias(\"real\"))); int a(void) { return other(); }",
        "int other(void); int b(void) { return other(); }",
    );
    assert_eq!(first_callee(&loaded.program, "a").name, "real");
    assert_eq!(result(first_callee(&loaded.program, "b")), Some(Operand::Int(4)));
}

#[test]
fn of_two_strong_definitions_neither_is_chosen() {
    let loaded = linked("int twice(void) { return 1; }", "int twice(void) { return 2; }");
    assert!(function(&loaded.program, "twice").body.is_none());
    assert_eq!(problem_kinds(&loaded), [ProblemKind::DuplicateSymbol]);
    assert_mentions(&loaded.problems[0].message, &["twice", "src/a.c and src/b.c"]);
    assert!(!loaded.whole);
}
