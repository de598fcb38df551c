use crate::support::{EXAMPLE, Folder, each, routine};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/influence");
const GRID: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/inst/examples/grid.c");

fn report(folder: &Folder, path: &str) -> Value {
    let run = folder.run(&["inputs", path, "--format", "json"]);
    assert_eq!(run.code, Some(0), "{}", run.err);
    serde_json::from_str(&run.out).unwrap()
}

/// Each decision as the samples' comments state it, after its line.
fn decisions(report: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for routine in report["routines"].as_array().unwrap() {
        for decision in routine["decisions"].as_array().unwrap() {
            let name = |index: &Value| {
                let input = &routine["inputs"][index.as_u64().unwrap() as usize];
                format!(" {}{}", if input["reason"].is_null() { "" } else { "?" }, input["name"].as_str().unwrap())
            };
            let mut names: Vec<String> = decision["inputs"].as_array().unwrap().iter().map(name).collect();
            names.sort_by_key(|name| (name.contains('?'), name.clone()));
            found.insert(format!("{} {}:{}", decision["line"], decision["kind"].as_str().unwrap(), names.concat()));
        }
    }
    found
}

#[track_caller]
fn assert_as_commented(report: &Value, sample: &str) {
    let source = fs::read_to_string(sample).unwrap();
    let stated =
        source.lines().zip(1..).filter_map(|(text, line)| Some(format!("{line} {}", text.split_once(" // ")?.1)));
    let (stated, found): (BTreeSet<String>, _) = (stated.collect(), decisions(report));
    let (missing, extra): (Vec<_>, Vec<_>) = (stated.difference(&found).collect(), found.difference(&stated).collect());
    assert!(missing.is_empty() && extra.is_empty(), "missing: {missing:#?}\nextra: {extra:#?}");
}

#[test]
fn the_samples_have_the_inputs_that_they_state() {
    for name in ["streams.c", "routines.c", "indirect.c"] {
        let sample = format!("{SAMPLES}/{name}");
        assert_as_commented(&report(&Folder::new(), &sample), &sample);
    }
}

#[test]
fn unoptimised_ir_gives_the_same_inputs() {
    let (folder, sample) = (Folder::new(), format!("{SAMPLES}/streams.c"));
    let options = sextant_frontend::LoadOptions::new(env!("CARGO_BIN_EXE_sextant"));
    let mut clang = Command::new(sextant_frontend::Toolchain::find(&options).unwrap().clang);
    clang.args(["-g", "-w", "-S", "-emit-llvm", &sample, "-o"]).arg(folder.path("streams.ll"));
    assert!(clang.status().unwrap().success());
    assert_as_commented(&report(&folder, "streams.ll"), &sample);
}

#[test]
fn the_manual_shows_what_the_command_prints() {
    let run = Folder::new().run(&["inputs", GRID]);
    assert!(
        run.out.contains("grid.c:11: loop in main depends on rows (line 6); runs max(rows, 0) times"),
        "{}",
        run.out
    );
    assert!(include_str!("../../docs/inputs.md").contains(&run.out), "{}", run.out);
}

#[test]
fn an_indirect_call_lists_its_targets() {
    let report = report(&Folder::new(), &format!("{SAMPLES}/streams.c"));
    let call = routine(&report, "main")["decisions"].as_array().unwrap().iter().find(|found| found["kind"] == "call");
    assert_eq!(call.unwrap()["targets"], json!(["twice", "negated"]));
}

#[test]
fn code_with_too_many_call_chains_is_still_followed() {
    let mut code = String::from("#include <stdio.h>\nstatic int f0(int x) { return x + 1; }\n");
    code.extend((1..30).map(|k| format!("static int f{k}(int x) {{ return f{0}(x) + f{0}(x + 1); }}\n", k - 1)));
    code += "int main(void) { int n, m; scanf(\"%d %d\", &n, &m); for (int i = f29(n); i > 0; i--) putchar(m); }\n";
    let folder = Folder::new();
    folder.write("deep.c", &code);
    assert_eq!(decisions(&report(&folder, "deep.c")), BTreeSet::from(["32 loop: n".into()]));
}

#[test]
fn very_large_code_loses_no_input() {
    let mut code = String::from("#include <stdio.h>\n#include <stdlib.h>\nstatic int *f0(int *p) { return p; }\n");
    let (copy, filler) = ("int *q = malloc(4); *q = *p;", "putchar(1);".repeat(500));
    code.extend((1..90).map(|k| format!("static int *f{k}(int *p) {{ {copy} {filler} return f{}(q); }}\n", k - 1)));
    code += "int main(void) { int n; scanf(\"%d\", &n); for (int i = *f89(&n); i > 0; i--) putchar(1); }\n";
    let folder = Folder::new();
    folder.write("large.c", &code);
    assert_eq!(decisions(&report(&folder, "large.c")), BTreeSet::from(["93 loop: n".into()]));
}

#[test]
fn a_count_never_names_a_variable_that_is_read_twice() {
    let folder = Folder::new();
    folder.write(
        "twice.c",
        "#include <stdio.h>\nstatic int ask(void) { int v; scanf(\"%d\", &v); return v; }\n\
         int main(void) { int a = ask(), b = ask(); for (int i = 0; i < a; i++) putchar(b); }\n",
    );
    let trips = &report(&folder, "twice.c")["routines"][0]["decisions"][0]["trips"];
    assert_eq!(*trips, json!({"count": "max(a, 0)", "exact": true, "over": "variables"}));
}

#[test]
fn routines_are_chosen_by_name() {
    let folder = Folder::new();
    let run = folder.run(&["inputs", EXAMPLE, "--routine", "deepest", "--format", "json"]);
    assert_eq!(each(&serde_json::from_str::<Value>(&run.out).unwrap()["routines"], "name"), ["deepest"]);
    folder.run(&["inputs", EXAMPLE, "--routine", "deepets"]).assert_refused(&["did you mean `deepest`"]);
    folder.write("data.c", "int unused;\n").run(&["inputs", "data.c"]).assert_refused(&["no routine and no `main`"]);
}

#[test]
fn a_global_is_reported_at_its_declaration() {
    let folder = Folder::new();
    let source = "#include <stdio.h>\nint n;\nint main(void) {\nscanf(\"%d\", &n);\nfor (int i = 0; i < n; i++) puts(\"\");\n}\n";
    folder.write("global.c", source);
    let input = &report(&folder, "global.c")["routines"][0]["inputs"][0];
    assert_eq!((&input["name"], &input["line"]), (&json!("n"), &json!(2)));
}
