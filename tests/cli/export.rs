use crate::support::{ANSWER, EXAMPLE, Folder, Run};
use serde_json::{Value, json};
use std::process::Command;

fn export(folder: &Folder, words: &[&str]) -> String {
    let run = folder.run(&[&["export"], words].concat());
    assert!(matches!(run.code, Some(0 | 3)), "{}", run.err);
    run.out
}

#[test]
fn prints_what_the_docs_show() {
    let folder = Folder::new();
    for (kind, routine) in
        [("roxygen", "summarise"), ("guards", "summarise"), ("typeshed", "classify"), ("dot", "deepest")]
    {
        let shown = format!(
            "$ sextant export {kind} sounding --routine {routine}\n{}```",
            export(&folder, &[kind, EXAMPLE, "--routine", routine])
        );
        assert!(include_str!("../../docs/exports.md").contains(&shown), "{shown}");
    }
}

#[test]
fn stubs_keep_no_class_apart_from_an_unknown_class() {
    let folder = Folder::new();
    folder.c(
        "a.c",
        r#"static SEXP with(SEXP x, SEXP name, SEXP value) { setAttrib(x, name, value); return x; }
        SEXP bare(SEXP a, SEXP x) { return allocVector(REALSXP, length(x)); }
        SEXP classed(void) { return with(allocVector(INTSXP, 10), R_ClassSymbol, mkString("tide")); }
        SEXP given(SEXP class) { return with(allocVector(INTSXP, 2), R_ClassSymbol, class); }
        SEXP copied(SEXP x) { SEXP y = allocVector(REALSXP, 2); copyMostAttrib(x, y); return y; }
        SEXP sometimes(SEXP x) { return isNull(x) ? classed() : allocVector(INTSXP, 10); }
        SEXP either(SEXP x) { return isNull(x) ? ScalarReal(1) : mkString("a"); }
        SEXP same(SEXP x) { if (!isString(x)) error("no"); return x; }
        SEXP second(SEXP a, SEXP x) { return x; }
        SEXP stops(void) { error("no"); }
        SEXP record(SEXP x) {
            const char *names[] = {"x", "n", ""};
            SEXP list = mkNamed(VECSXP, names);
            SET_VECTOR_ELT(list, 0, x);
            SET_VECTOR_ELT(list, 1, allocVector(RAWSXP, length(x)));
            return list;
        }"#,
    );
    let stubs: Value = serde_json::from_str(&export(&folder, &["typeshed", "a.c"])).unwrap();
    let functions = &stubs["functions"];
    let outline = |stub: &Value| json!([stub["mode"], stub["length"], stub["class"]]);
    let result = |name: &str| outline(&functions[name]["return"]);
    let unknown = json!(["opaque", "unknown", null]);
    assert_eq!(result("bare"), json!(["double", "arg1", []]));
    assert_eq!(result("classed"), json!(["integer", "unknown", ["tide"]]));
    for name in ["given", "copied", "sometimes", "second"] {
        assert_eq!(result(name), unknown, "{name}");
        assert!(functions[name]["return"]["note"].as_str().unwrap().starts_with("class unknown: "));
    }
    assert_eq!(result("either"), json!(["union", "1", []]));
    assert_eq!(functions["either"]["return"]["members"], json!(["character", "double"]));
    assert_eq!(
        (&functions["same"]["return"], &functions["same"]["params"][0]["type"]["mode"]),
        (&json!("arg0"), &json!("character"))
    );
    assert_eq!(functions["stops"]["no_return"], true);
    let columns = &functions["record"]["return"]["columns"];
    assert_eq!([outline(&columns["x"]), outline(&columns["n"])], [unknown, json!(["raw", "unknown", []])]);
    assert_eq!([&stubs["schema_version"], &stubs["package"]], ["1", "a"]);
}

#[test]
fn graphviz_draws_the_graph_with_names_as_text() {
    let folder = Folder::new();
    let name = r#"a"]; b -> <i>&lt;\N\"#;
    let functions =
        json!({ "f": { "calls": [name, "Rf_eval"], "refers": ["node"] }, name: {}, "node": {}, "unreached": {} });
    let routines = json!([{ "name": "fit", "symbol": "f", "interface": "Call" }]);
    folder.write(
        "r.json",
        &json!({ "format": 1, "package": name, "routines": routines, "functions": functions }).to_string(),
    );
    let drawn = |more: &[&str]| {
        assert_eq!(export(&folder, &[&["dot", "r.json", "-o", "calls.dot"], more].concat()), "");
        let run = Run::of(Command::new("dot").arg("-Tjson").arg(folder.path("calls.dot")));
        let graph: Value = serde_json::from_str(&run.out).expect(&run.err);
        let steps = graph["objects"].as_array().unwrap().iter().flat_map(|node| node["_ldraw_"].as_array().unwrap());
        let mut labels: Vec<String> = steps.filter_map(|step| Some(step["text"].as_str()?.into())).collect();
        labels.sort();
        (labels, graph["edges"].as_array().unwrap().len())
    };
    assert_eq!(drawn(&[]), ([name, "fit", "node"].map(String::from).into(), 2));
    assert_eq!(drawn(&["--external"]), (["Rf_eval", name, "fit", "node"].map(String::from).into(), 3));
}

#[test]
fn code_in_a_stored_report_does_not_become_a_guard() {
    let folder = Folder::new();
    for code in ["print(1)", "TRUE); print(1", "x\n", "stranger > 0"] {
        let routine = json!({ "name": "f", "interface": "Call", "params": [{ "name": "x" }], "requires": [code] });
        folder.write("r.json", &json!({ "format": 1, "package": "p", "routines": [routine] }).to_string());
        folder.run(&["export", "guards", "r.json"]).assert_refused(&["which no report may"]);
    }
    folder.run(&["export", "guards", "r.json", "--routine", "g"]).assert_refused(&["no routine named `g`"]);
}

#[test]
fn never_writes_into_the_sources() {
    let folder = Folder::new();
    folder.package("p", ANSWER).write("p/R/code.R", "kept").write("r.json", "{}");
    std::os::unix::fs::symlink(folder.path("p/R/code.R"), folder.path("link")).unwrap();
    for file in ["p/R/code.R", "p/R/new.R", "p/src/code.c", "p/NAMESPACE", "link"] {
        folder.run(&["export", "guards", "p", "-o", file]).assert_refused(&["among the sources"]);
    }
    folder.run(&["export", "html", "r.json", "-o", "r.json"]).assert_refused(&["among the sources"]);
    folder.run(&["export", "guards", "p", "-o", "absent/guards.R"]).assert_refused(&["can't write absent/guards.R"]);
    assert_eq!(std::fs::read_to_string(folder.path("p/R/code.R")).unwrap(), "kept");
    assert!(!folder.path("p/R/new.R").exists());
}
