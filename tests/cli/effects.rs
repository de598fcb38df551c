use crate::support::{Folder, routine};
use serde_json::{Value, json};

const CODE: &str = r#"#include <R.h>
    #include <Rmath.h>
    #include <math.h>
    #include <stdlib.h>
    int elsewhere(void);
    int (*hook)(const void *, const void *);
    static double draw(void) { return rnorm(0, 1); }
    static void refuse(void) { error("refused"); }
    static int order(const void *a, const void *b) { return *(const int *) a - *(const int *) b; }
    static void sort(int (*by)(const void *, const void *)) { int pair[] = {2, 1}; qsort(pair, 2, sizeof(int), by); }
    static double apply(double (*make)(void)) { return make(); }
    SEXP handing_down(void) { sort(order); return ScalarReal(apply(unif_rand)); }
    SEXP quiet(SEXP x) { return ScalarReal(lgamma(length(x))); }
    SEXP strict(SEXP x) { if (length(x) == 0) error("empty"); if (length(x) > 9) refuse(); return R_NilValue; }
    SEXP fallible(SEXP x) { return ScalarReal(REAL(x)[0]); }
    SEXP drawing(void) { return ScalarReal(draw()); }
    SEXP by_address(SEXP x) { double (*make)(void) = length(x) ? unif_rand : norm_rand; return ScalarReal(make()); }
    SEXP evaluating(SEXP call) { eval(call, R_GlobalEnv); return R_NilValue; }
    SEXP foreign(void) { elsewhere(); return R_NilValue; }
    SEXP hooked(void) { hook(NULL, NULL); return R_NilValue; }
    SEXP sorting(void) { sort(order); sort(hook); return R_NilValue; }
    SEXP looking(SEXP env) { findVar(R_NameSymbol, env); return R_NilValue; }"#;

fn report() -> Value {
    Folder::new().c("code.c", CODE).report("code.c", &[], 0)
}

#[test]
fn an_effect_is_denied_only_where_all_the_code_is_in_view() {
    let report = report();
    let (yes, no, perhaps) = (Some(true), Some(false), None);
    let expected = [
        ("quiet", [no, no, no]),
        ("strict", [no, no, yes]),
        ("fallible", [no, no, yes]),
        ("drawing", [no, yes, yes]),
        ("handing_down", [no, yes, yes]),
        ("by_address", [perhaps, yes, yes]),
        ("evaluating", [yes, perhaps, yes]),
        ("foreign", [perhaps, perhaps, yes]),
        ("hooked", [perhaps, perhaps, yes]),
        ("sorting", [perhaps, perhaps, yes]),
        ("looking", [perhaps, perhaps, yes]),
    ];
    for (name, verdicts) in expected {
        let effects = &routine(&report, name)["effects"];
        assert_eq!(["evaluatesR", "usesRNG", "mayError"].map(|key| effects[key].as_bool()), verdicts, "{name}");
    }
    assert_eq!(routine(&report, "foreign")["effects"]["unseen"], json!(["elsewhere"]));
    assert_eq!(routine(&report, "hooked")["effects"]["unseen"], json!(["a pointer in hooked"]));
    assert_eq!(routine(&report, "strict")["effects"]["messages"], json!(["empty", "refused"]));
}

#[test]
fn a_long_list_of_messages_is_cut_and_says_so() {
    let checks: String = (0..23).map(|n| format!("if (length(x) == {n}) error(\"not {n}\");\n")).collect();
    let folder = Folder::new();
    folder.c("code.c", &format!("SEXP picky(SEXP x) {{ {checks} return R_NilValue; }}"));
    let effects = &folder.report("code.c", &[], 0)["routines"][0]["effects"];
    assert_eq!((effects["messages"].as_array().unwrap().len(), &effects["moreMessages"]), (20, &json!(3)));
    assert!(folder.run(&["analyze", "code.c", "--details"]).out.ends_with("    \"not 19\"\n    and 3 more\n"));
}
