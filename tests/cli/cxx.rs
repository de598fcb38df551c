//! Files and packages that use the installed Rcpp and cpp11.

use crate::support::{Folder, Run, each, routine};
use serde_json::Value;
use std::process::Command;

const SUMS: &str = r#"#include <Rcpp.h>
using namespace Rcpp;
static void fail(const std::string &why) { throw std::runtime_error(why); }
namespace geo { double area(double r) { if (r < 0) stop("radius %f", r); return r * r; } }
// [[Rcpp::export(name = "sum.up", rng = false)]]
NumericVector total(NumericVector x, const std::string &how = "all", int n = 2) {
  if (n < 0) throw std::invalid_argument("n is negative");
  if (how.empty()) stop("no method " + how + "!");
  if (n > 10) fail("too many");
  NumericVector out(x.size());
  for (int i = 0; i < x.size(); i++) out[i] = geo::area(x[i]);
  for (int k = 0; k < n; k++) out[0] += R::rnorm(0, 1);
  std::sort(out.begin(), out.end(), [](double a, double b) { if (a != a) stop("NaN"); return a > b; });
  return out;
}
// [[Rcpp::export]]
SEXP same(SEXP value) { return value; }
/*** R
file.create("ran")
*/
"#;

/// The tests share a cache, for its precompiled headers.
fn run(folder: &Folder, words: &[&str]) -> Run {
    Run::of(folder.command(words).env("SEXTANT_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cxx-cache")))
}

fn report(folder: &Folder, path: &str, more: &[&str]) -> Value {
    let run = run(folder, &[&["analyze", path, "--format", "json"], more].concat());
    serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err))
}

fn strings(array: &Value) -> Vec<&str> {
    array.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

#[test]
fn a_lone_rcpp_file_shows_the_users_function_and_is_left_alone() {
    let folder = Folder::new();
    let report = report(folder.write("my café/sums.cpp", SUMS), "my café/sums.cpp", &[]);
    assert_eq!(each(&report["routines"], "writtenAs"), ["total", "same"]);
    let total = routine(&report, "sourceCpp_1_total");
    assert_eq!((&total["file"], &total["line"]), (&"sums.cpp".into(), &6.into()));
    assert_eq!(each(&total["params"], "name"), ["x", "how", "n"]);
    assert_eq!(folder.path("my café").read_dir().unwrap().count(), 1);
    assert!(!folder.path("ran").exists());
    for name in ["total", "sum.up", "sourceCpp_1_total"] {
        assert!(run(&folder, &["analyze", "my café/sums.cpp", "--routine", name]).out.starts_with("total(x"));
    }
    run(&folder, &["analyze", "my café/sums.cpp", "--routine", "totl"]).assert_refused(&["did you mean `total`?"]);
}

#[test]
fn calls_messages_effects_and_steps_stay_in_the_users_code() {
    let folder = Folder::new();
    let report = report(folder.write("sums.cpp", SUMS), "sums.cpp", &["--routine", "total", "--explain"]);
    let (functions, total) = (report["functions"].as_object().unwrap(), &report["routines"][0]);
    assert_eq!(Vec::from_iter(functions.keys()), ["fail", "geo::area", "total", "total::(lambda)"]);
    assert!(strings(&functions["total"]["calls"]).contains(&"Rcpp::stop"));
    let messages = ["n is negative", "no method %s!", "too many", "radius %f", "NaN"];
    assert_eq!(strings(&total["effects"]["messages"]), messages);
    assert_eq!(total["effects"]["usesRNG"], true);
    assert!(each(&total["explanation"], "file").iter().all(|file| ["sums.cpp", "-"].contains(file)));
    let shown = serde_json::json!([functions, total["effects"], total["explanation"]]).to_string();
    assert!(!shown.contains("_Z"), "{shown}");
}

#[test]
fn inputs_are_the_users_parameters() {
    let folder = Folder::new();
    let out = run(folder.write("sums.cpp", SUMS), &["inputs", "sums.cpp", "--routine", "total"]).out;
    let expected = [
        "sums.cpp:8: branch in total depends on how\n",
        "sums.cpp:11: loop in total depends on x; runs length(x) times\n",
        "sums.cpp:12: loop in total depends on n; runs max(n, 0) times\n",
        "sums.cpp:4: branch in geo::area depends on x\n",
    ];
    assert!(out.starts_with("total\n") && expected.iter().all(|line| out.contains(line)), "{out}");
    assert!(out.lines().skip(1).all(|line| line.starts_with("  sums.cpp:")), "{out}");
}

#[test]
fn the_result_is_the_same_with_a_fresh_or_a_stored_precompiled_header() {
    let folder = Folder::new();
    assert_eq!(report(folder.write("sums.cpp", SUMS), "sums.cpp", &[]), report(&folder, "sums.cpp", &["--no-cache"]));
}

#[test]
fn depends_plugins_and_neighbours_are_followed_as_by_source_cpp() {
    let folder = Folder::new();
    let code = "\u{feff}// [[Rcpp::depends(RcppArmadillo)]]\r\n// [[Rcpp::plugins(cpp17)]]\r\n#include <RcppArmadillo.h>\r\n\
        #include \"part.h\"\r\nstatic_assert(__cplusplus == 201703L);\r\n\
        // [[Rcpp::export]]\r\nint rows(const arma::mat &m) { return m.n_rows + part(); }";
    folder.write("a.cpp", code).write("part.h", "int part();").write("part.cpp", "int part() { return 1; }");
    let report = report(&folder, "a.cpp", &[]);
    assert_eq!(each(&report["routines"], "writtenAs"), ["rows"]);
    assert_eq!(report["functions"]["part"]["file"], "part.cpp");
}

#[test]
fn what_a_lone_file_lacks_is_named() {
    let folder = Folder::new();
    let cases: [(&str, &[&str]); 3] = [
        ("// [[Rcpp::depends(noSuchPackage)]]", &["install.packages(\"noSuchPackage\")"]),
        ("// [[Rcpp::plugins(noSuchPlugin)]]", &["Rcpp can't write its wrappers", "noSuchPlugin"]),
        ("#include <Rcpp.h>\n// [[Rcpp::export]]\nint f() { return nothing; }", &["a.cpp:3:18", "undeclared"]),
    ];
    for (code, phrases) in cases {
        run(folder.write("a.cpp", code), &["analyze", "a.cpp"]).assert_refused(phrases);
    }
}

#[test]
fn an_attribute_that_rcpp_passes_over_is_reported() {
    let folder = Folder::new();
    let code =
        "#include <Rcpp.h>\r// [[Rcpp::export]]\rint one() { return 1; }\r// [[Rcpp::export]]\rint number = 2;\r";
    let report = report(folder.write("a.cpp", code), "a.cpp", &[]);
    assert_eq!(each(&report["routines"], "writtenAs"), ["one"]);
    assert!(each(&report["problems"], "message")[0].contains("a.cpp:4"), "{}", report["problems"]);
}

#[test]
fn a_lone_cpp11_file_is_built_as_by_cpp_source() {
    let folder = Folder::new();
    let code = "#include <cpp11.hpp>\n[[cpp11::register]]\n\
        cpp11::doubles keep(cpp11::doubles x, int n = 2) { if (n < 0) cpp11::stop(\"bad n %d\", n); return x; }";
    let report = report(folder.write("my-code.cpp", code), "my-code.cpp", &[]);
    let keep = routine(&report, "_my_code_keep");
    assert_eq!((&keep["writtenAs"], &keep["file"], &keep["line"]), (&"keep".into(), &"my-code.cpp".into(), &3.into()));
    assert_eq!(each(&keep["params"], "name"), ["x", "n"]);
    assert_eq!(strings(&keep["effects"]["messages"]), ["bad n %d"]);
}

#[test]
fn a_package_keeps_its_registered_names_beside_the_users() {
    let folder = Folder::new();
    folder.write("Zoo/DESCRIPTION", "Package: Zoo\nVersion: 1\nImports: Rcpp\nLinkingTo: Rcpp\n");
    folder.write("Zoo/NAMESPACE", "useDynLib(Zoo, .registration = TRUE)\n");
    let code =
        "#include <Rcpp.h>\n// [[Rcpp::interfaces(r, cpp)]]\n// [[Rcpp::export]]\nint twice(int n) { return 2 * n; }\n";
    folder.write("Zoo/src/code.cpp", code).write("Zoo/R/empty.R", "");
    let mut generate = Command::new("Rscript");
    assert!(
        generate
            .args(["-e", "Rcpp::compileAttributes('Zoo')"])
            .current_dir(folder.path(""))
            .status()
            .unwrap()
            .success()
    );
    let report = report(&folder, "Zoo", &[]);
    let twice = routine(&report, "_Zoo_twice");
    assert_eq!(
        (&twice["writtenAs"], &twice["file"], &twice["line"]),
        (&"twice".into(), &"src/code.cpp".into(), &4.into())
    );
    assert_eq!(each(&twice["params"], "name"), ["n"]);
}

#[test]
fn a_call_that_may_throw_can_give_a_vector_of_the_processor() {
    let code = r#"#include <Rinternals.h>
        typedef double Pair __attribute__((vector_size(16)));
        Pair twice(Pair);
        struct Guard { ~Guard(); };
        extern "C" SEXP doubled(SEXP x) { Guard guard; Pair pair = {1, 2}; return Rf_ScalarReal((twice(pair) + pair)[0]); }"#;
    let folder = Folder::new();
    folder.write("code.cpp", code);
    assert_eq!(routine(&report(&folder, "code.cpp", &[]), "doubled")["returns"][0]["type"], "double");
}
