//! The HTML report, as headless Chromium shows it.

use crate::support::{ANSWER, EXAMPLE, Folder, Run};
use serde_json::{Value, json};
use std::process::Command;

const MARKUP: &str = "</script><img src=x onerror=alert(1)>&amp;'";

/// What a test's script has at hand. `texts` gives only what is visible.
const HELPERS: &str = r#"
const all = selector => [...document.querySelectorAll(selector)].filter(it => it.checkVisibility());
const texts = selector => all(selector).map(it => it.textContent.trim());
const follow = link => new Promise(done => {
  addEventListener("hashchange", done, { once: true });
  link.dispatchEvent(new MouseEvent("click", { bubbles: true }));
});
const open = (selector, text) => follow(all(selector).find(it => it.textContent.includes(text)));
const type = text => {
  const box = document.querySelector("input[type=search]");
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
};
"#;

fn page(folder: &Folder, words: &[&str]) -> String {
    let run = folder.run(words);
    assert!(run.out.starts_with("<!DOCTYPE html>"), "{:?} {}", run.code, run.err);
    run.out
}

/// Runs the body of an async function in the page, and gives its result. An error in any script fails the test.
fn browse(folder: &Folder, page: &str, script: &str) -> Value {
    let watch = "<head><script>const errors = []; addEventListener('error', event => errors.push(event.message), true);</script>";
    let probe = format!(
        r#"<script>addEventListener("load", async () => {{ {HELPERS}
        const result = await (async () => {{ {script} }})().catch(error => errors.push(error.stack));
        const escape = mark => "\\u" + mark.charCodeAt(0).toString(16).padStart(4, "0");
        document.documentElement.textContent = JSON.stringify({{ result, errors }}).replace(/[<>&\xa0]/g, escape);
        }});</script>"#
    );
    folder.write("page.html", &(page.replacen("<head>", watch, 1) + &probe));
    let mut chromium = Command::new("chromium");
    // The sandbox can't start as root or in most containers, and no name resolves.
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]);
    chromium.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1400,900", "--virtual-time-budget=20000"]);
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display())).arg("--dump-dom");
    let run = Run::of(chromium.arg(folder.path("page.html")).env("HOME", folder.path("tmp")));
    let json = run.out.find('{').zip(run.out.rfind('}')).map_or("", |(start, end)| &run.out[start..=end]);
    let mut outcome: Value = serde_json::from_str(json).expect(&run.err);
    assert_eq!(outcome["errors"], json!([]));
    outcome["result"].take()
}

#[test]
fn a_package_can_be_searched_and_followed_to_its_sources() {
    let folder = Folder::new();
    let script = r#"
        const seen = { listed: texts("nav li").length, loaded: performance.getEntriesByType("resource").length };
        type("FACTOR shallow");
        seen.found = [texts("nav li"), texts(".signatures a")];
        type("C_summ");
        await open(".signatures a", "summarise");
        seen.heading = texts("h1 code");
        seen.tree = texts(".tree .row");
        seen.variables = texts(".variable");
        seen.lines = all(".line").map(line => line.dataset.line).filter((_, at, lines) => at == 0 || at == lines.length - 1);
        await open(".path a", "depths.c:31");
        seen.target = texts(":target > *");
        await open("svg a", "position_of_deepest");
        seen.around = texts("svg text").sort();
        return seen;"#;
    let seen = browse(&folder, &page(&folder, &["analyze", EXAMPLE, "--format", "html"]), script);
    let expected = json!({
        "listed": 6, "loaded": 0, "found": [["classify"], ["classify"]], "heading": ["summarise"],
        "tree": ["list", "$deepest double1", "$clearance doublelength(depths)"],
        "variables": ["result: list", "clearance: doublelength(depths)"],
        "lines": ["27", "38"],
        "target": ["SEXP result = PROTECT(mkNamed(VECSXP, names));", "result: list", "2 allocated by mkNamed"],
        "around": ["deepest", "position_of_deepest", "summarise"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn markup_stays_text_and_sources_show_as_they_were_saved() {
    let folder = Folder::new();
    let code = format!(
        r#"#include <Rinternals.h>
#include <R_ext/Rdynload.h>
SEXP f(SEXP x, SEXP y) {{ /* café {MARKUP} */
    const char *names[] = {{"{MARKUP}", "b", "c", ""}};
    SEXP list = PROTECT(mkNamed(VECSXP, names));
    SET_VECTOR_ELT(list, 0, allocVector(REALSXP, LENGTH(x)));
    SET_VECTOR_ELT(list, 1, allocVector(INTSXP, LENGTH(y)));
    SET_VECTOR_ELT(list, 2, allocVector(STRSXP, LENGTH(x)));
    if (isNull(x)) error("{MARKUP}");
    SET_VECTOR_ELT(list, 3, x);
    UNPROTECT(1);
    return list;
}}"#
    );
    // Only a path that is seldom taken overruns the list.
    let code = code.replace("SET_VECTOR_ELT(list, 3", "if (LENGTH(y) == 7) SET_VECTOR_ELT(list, 3");
    let table = format!(
        "\nSEXP g(void);\nstatic R_CallMethodDef table[] = {{{{\"\\\"{MARKUP}\", (DL_FUNC) f, 2}}, {{\"g\", (DL_FUNC) g, 0}}, {{0}}}};\n\
         void R_init_p(DllInfo *dll) {{ R_registerRoutines(dll, 0, table, 0, 0); }}\n"
    );
    folder.package("p", "").write("p/DESCRIPTION", &format!("Package: p\nVersion: {MARKUP}\n"));
    let latin1: Vec<u8> = (code.clone() + &table).replace('\n', "\r\n").chars().map(|letter| letter as u8).collect();
    std::fs::write(folder.path("p/src/code.c"), latin1).unwrap();
    folder.write("p/src/g.c", "\u{feff}struct SEXPREC *Rf_ScalarInteger(int); typedef struct SEXPREC *SEXP; SEXP g(void) { /* é→ */\r\treturn Rf_ScalarInteger(1);\r}");
    let script = r#"
        const seen = { version: texts("h1 small") };
        await open("nav a", "Findings");
        type("no such words");
        seen.searched = texts(".findings li");
        type("");
        await follow(all(".findings a")[0]);
        seen.finding = [all(":target").map(line => line.dataset.line), texts(":target .rule")];
        seen.name = texts("h1 code, svg text");
        seen.source = all(".line > code").map(line => line.textContent).join("\n");
        seen.label = texts(".tree .label")[0];
        seen.colours = all(".tree .size").map(size => getComputedStyle(size).backgroundColor).slice(0, 3);
        await follow(all("nav li a")[1]);
        seen.other = all(".line > code").map(line => line.textContent);
        await open("nav a", "Call graph");
        seen.chips = texts(".chips a");
        seen.elements = [document.images.length, document.scripts.length];
        return seen;"#;
    let seen = browse(&folder, &page(&folder, &["check", "p", "--format", "html"]), script);
    let name = format!("\"{MARKUP}");
    assert_eq!((&seen["version"], &seen["searched"]), (&json!([MARKUP]), &json!([])));
    assert_eq!(seen["finding"], json!([["10"], ["index-out-of-range"]]));
    assert_eq!((&seen["name"], &seen["chips"]), (&json!([name, format!("{}…", &name[..33])]), &json!([name, "g"])));
    assert_eq!(seen["source"], code.splitn(3, '\n').last().unwrap());
    assert_eq!(seen["label"], format!("$`{MARKUP}`"));
    assert!(seen["colours"][0] == seen["colours"][2] && seen["colours"][0] != seen["colours"][1], "{seen}");
    let first = seen["other"][0].as_str().unwrap();
    assert!(first.starts_with("struct") && first.ends_with("/* é→ */"), "{first}");
    assert_eq!(seen["other"].as_array().unwrap()[1..], ["\treturn Rf_ScalarInteger(1);", "}"]);
    // The page's two scripts, and the test's two.
    assert_eq!(seen["elements"], json!([0, 4]));
}

#[test]
fn a_batch_has_an_index_with_coverage_and_causes() {
    let folder = Folder::new();
    let many: String = (0..200).map(|number| ANSWER.replace("answer", &format!("answer{number}"))).collect();
    folder.package("large", &many).package("broken", "SEXP f(");
    folder.package("gaps", &format!("{ANSWER} SEXP elsewhere(void); SEXP hidden(void) {{ return elsewhere(); }}"));
    let run = folder.run(&["batch", "large", "gaps", "broken", "--format", "html", "--output", "index.html"]);
    assert_eq!((run.code, &*run.out), (Some(3), ""), "{}", run.err);
    let script = r#"
        const rows = () => all(".sortable tbody tr").map(row => [0, 1, 2, 4].map(at => row.cells[at].innerText.trim()).join(" "));
        const seen = { rows: rows(), causes: texts(".causes .badge") };
        [1, 2].forEach(() => all("th button")[2].click());
        seen.sorted = rows().map(row => row.split(" ")[0]);
        type("answer199");
        seen.found = texts("nav li");
        await open(".sortable a", "large");
        document.querySelector("form").requestSubmit();
        await new Promise(done => addEventListener("hashchange", done));
        seen.opened = texts("h1 code, .tree .row");
        return seen;"#;
    let seen = browse(&folder, &std::fs::read_to_string(folder.path("index.html")).unwrap(), script);
    let expected = json!({
        "rows": ["broken failed 0 –", "gaps 1.2 partial 2 50%", "large 1.2 complete 200 100%"],
        "causes": ["unknown call"], "sorted": ["large", "gaps", "broken"], "found": ["large"],
        "opened": ["answer199", "integer1"],
    });
    assert_eq!(seen, expected);

    folder.run(&["batch", "gaps", "--output", "reports.jsonl"]);
    assert!(page(&folder, &["export", "html", "reports.jsonl"]).contains("<h1>1 package</h1>"));
}

#[test]
fn a_file_outside_the_package_is_not_quoted_at_length() {
    let folder = Folder::new();
    folder.write("notes.txt", "\nprivate\n");
    folder.package("p", &format!("#line 1 \"{}\"\n{ANSWER}", folder.path("notes.txt").display()));
    let page = page(&folder, &["analyze", "p", "--format", "html"]);
    assert!(page.contains("notes.txt:1") && !page.contains("private"));
}

#[test]
fn the_routine_comes_before_its_helpers_and_unrelated_numbers_differ_in_colour() {
    let folder = Folder::new();
    // The file has the name of one of the page's controls.
    folder.c(
        "search.c",
        "int rand(void);\nstatic SEXP some(void) { return allocVector(RAWSXP, rand()); }\n\
         SEXP f(void) {\n SEXP other = allocVector(INTSXP, rand());\n return some();\n}",
    );
    let script = r#"
        await open("nav li a", "f");
        const hues = all(".size").map(size => size.dataset.hue);
        return [all(".source").map(source => source.querySelector(".line").dataset.line), texts(".size"), new Set(hues).size];"#;
    let seen = browse(&folder, &page(&folder, &["analyze", "search.c", "--format", "html"]), script);
    assert_eq!(seen, json!([["5", "2"], [".n1", ".n1"], 2]));
}
