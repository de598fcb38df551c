//! Holds the sample routines in `tests/contracts` against the `// > ` comments above them, which are the lines of
//! `--details` without the effects of calls. `SEXTANT_REWRITE=1` rewrites the comments; check that they are true.

use crate::support::{EXAMPLE, Folder, each, routine};
use serde_json::json;
use std::fs;

const GAUGE: &str = include_str!("../../inst/examples/gauge.c");
const MARK: &str = "// > ";
/// How the lines start that `effects.rs` tests.
const CALL_EFFECTS: [&str; 5] = ["may evaluate ", "may use ", "calls out ", "may raise ", "raises no "];

/// The place of an allocation is left out, so that a sample can move.
fn without_place(line: &str, file: &str) -> String {
    match line.split_once(&format!(" ({file}:")) {
        Some((before, rest)) => format!("{before}{}", rest.split_once(')').unwrap().1),
        None => line.into(),
    }
}

fn check(file: &str) {
    let path = format!("{}/tests/contracts/{file}", env!("CARGO_MANIFEST_DIR"));
    let source = fs::read_to_string(&path).unwrap();
    let lines: Vec<&str> = source.lines().collect();
    let is_head = |index: &usize| lines[index - 1].starts_with(MARK) && !lines[*index].starts_with(MARK);
    let heads: Vec<usize> = (1..lines.len()).filter(is_head).collect();
    assert!(!heads.is_empty());
    let names = heads.iter().map(|&head| lines[head].split('(').next().unwrap().rsplit(' ').next().unwrap());
    let words = ["analyze", &path, "--details"].into_iter().chain(names.flat_map(|name| ["--routine", name]));
    let run = Folder::new().run(&words.collect::<Vec<_>>());
    assert_eq!(run.code, Some(0), "{}{}", run.out, run.err);

    let mut printed = run.out.lines().peekable();
    let mut found = String::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with(MARK)) {
        if heads.contains(&index) {
            printed.next().expect("a signature");
            let details: Vec<&str> = std::iter::from_fn(|| printed.next_if(|line| line.starts_with("  "))).collect();
            let details = details.iter().map(|line| &line[2..]);
            for detail in details.take_while(|line| !CALL_EFFECTS.iter().any(|start| line.starts_with(start))) {
                found += &format!("{MARK}{}\n", without_place(detail, file));
            }
        }
        found += &format!("{line}\n");
    }
    if std::env::var_os("SEXTANT_REWRITE").is_some() {
        return fs::write(path, found).unwrap();
    }
    let routines = source.split("\n\n").zip(found.split("\n\n"));
    let faults =
        routines.filter(|(stated, found)| stated != found).map(|(stated, found)| format!("{stated}\nbut\n{found}"));
    assert!(found == source, "{}", faults.collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn parameters_have_their_types_forms_parts_and_strings() {
    check("params.c");
}

#[test]
fn requirements_follow_from_how_far_vectors_are_used() {
    check("extents.c");
}

#[test]
fn external_pointers_have_their_allocators_and_finalizers() {
    check("pointers.c");
    check("objects.cpp");
}

#[test]
fn the_docs_show_what_the_example_prints() {
    let folder = Folder::new();
    folder.write("gauge.c", GAUGE);
    for more in [&[][..], &["--routine", "clearance", "--routine", "accumulate", "--details", "--locals"]] {
        let out = folder.run(&[&["analyze", "gauge.c"], more].concat()).out;
        assert!(out.contains("requires") && include_str!("../../docs/contracts.md").contains(&out), "{out}");
    }
}

#[test]
fn json_has_the_contract_with_paths_relative_to_the_package() {
    let folder = Folder::new();
    let report = folder.package("gauge", "").write("gauge/src/code.c", GAUGE).report("gauge", &["--locals"], 0);
    let clearance = routine(&report, "clearance");
    assert_eq!(each(&clearance["params"], "handling"), ["checks", "assumes", "assumes"]);
    let stride = json!("length(depths) == 0 || length(tides) >= 2 * length(depths) - 1");
    assert!(clearance["requires"].as_array().unwrap().contains(&stride));
    assert_eq!(each(&clearance["relatedLengths"], "base"), ["length(depths)"]);
    assert_eq!(each(&clearance["locals"], "variable"), ["depths", "tides", "unit", "result"]);
    assert_eq!(each(&clearance["locals"], "file"), ["src/code.c"; 4]);

    let open = routine(&report, "gauge_open");
    let pointer = json!({
        "allocator": "R_Calloc", "deallocator": "R_Free", "finalizer": "finalize", "cType": "Gauge *", "tag": "gauge",
        "file": "src/code.c", "line": 20,
    });
    assert_eq!(open["returns"][0]["pointer"], pointer);
    assert_eq!(open["handles"], json!([{"action": "makes", "pointer": pointer, "file": "src/code.c", "line": 22}]));
    assert!(!report.to_string().contains(folder.path("").to_str().unwrap()));
    let kind = json!({
        "tag": "gauge", "cType": "Gauge *", "allocators": ["R_Calloc"], "deallocators": ["R_Free"],
        "madeBy": ["gauge_open"], "usedBy": ["gauge_read"], "releasedBy": ["gauge_close"],
    });
    assert_eq!(report["handleKinds"], json!([kind]));
}

#[test]
fn external_and_c_routines_have_contracts_too() {
    let report = Folder::new().report(EXAMPLE, &[], 0);
    let rescale = routine(&report, "rescale");
    assert_eq!(each(&rescale["params"], "handling"), ["coerces", "coerces"]);
    assert_eq!(each(&rescale["params"], "form"), ["vector", "scalar"]);
    assert_eq!(rescale.get("locals"), None);
    assert_eq!(each(&routine(&report, "smooth3")["params"], "direction"), ["input", "input", "output"]);
}
