//! Which globals keep the value that they have once a package is loaded.

use crate::support::{Folder, routine};

const EXPORTS: &str = "useDynLib(p, .registration = TRUE)\nexport(api)";
const SIZE: &str = "SEXP size(void) { return allocVector(RAWSXP, n); }";
const CLOSED: &str = "R_useDynamicSymbols(dll, FALSE);";

/// The package `p`, with the routines `size`, `set_up` and `configure`.
struct Package<'a> {
    code: &'a str,
    init: &'a str,
    r: &'a str,
    namespace: &'a str,
    fortran: Option<&'a str>,
}

const PLAIN: Package = Package {
    code: "static int n; SEXP set_up(void) { n = 3; return R_NilValue; }",
    init: CLOSED,
    r: ".onLoad <- function(...) .Call(set_up)",
    namespace: EXPORTS,
    fortran: None,
};

impl Package<'_> {
    fn length(&self) -> String {
        let Package { code, init, .. } = self;
        let folder = Folder::new();
        let code = format!(
            "static int option; SEXP configure(void) {{ option = 5; return R_NilValue; }}\n{code}\n{SIZE}
            static const R_CallMethodDef table[] = {{
                {{\"size\", (DL_FUNC) size}}, {{\"set_up\", (DL_FUNC) set_up}}, {{\"configure\", (DL_FUNC) configure}}, {{0}}
            }};
            void R_init_p(DllInfo *dll) {{ R_registerRoutines(dll, 0, table, 0, 0); {init} }}"
        );
        folder.package("p", &code).write("p/NAMESPACE", self.namespace).write("p/R/a.R", self.r);
        self.fortran.into_iter().for_each(|code| _ = folder.write("p/src/f.f", code));
        routine(&folder.report("p", &[], 0), "size")["returns"][0]["length"].as_str().unwrap().into()
    }
}

#[test]
fn an_initialiser_counts_only_if_r_code_cannot_call_it_again() {
    let helped = ".onLoad <- function(...) reset()\nreset <- function() .Call(set_up)";
    for r in [PLAIN.r, helped] {
        assert_eq!(Package { r, ..PLAIN }.length(), "3", "{r}");
    }
    let again = [
        ".onLoad <- function(...) .Call(set_up)\napi <- function() .Call(\"set_up\")",
        ".onLoad <- function(...) api()\napi <- function() .Call(set_up)",
        ".onLoad <- function(...) { .Call(set_up); if (x) .Call(set_up) }",
        ".onLoad <- function(...) .Call(set_up)\napi <- function() .onLoad()",
        &format!("{helped}\napi <- function() do.call('reset', list())"),
    ];
    for r in again {
        assert_eq!(Package { r, ..PLAIN }.length(), ".n1", "{r}");
    }
    assert_eq!(
        Package { namespace: "useDynLib(p, .registration = TRUE)\nexportPattern('.')", ..PLAIN }.length(),
        ".n1"
    );
}

#[test]
fn loading_may_be_repeated_or_follow_other_calls() {
    assert_eq!(
        Package { code: "static int n; SEXP set_up(void) { n++; return R_NilValue; }", ..PLAIN }.length(),
        ".n1"
    );
    let code = "static int n; SEXP set_up(void) { n = option; return R_NilValue; }";
    let r = ".onLoad <- function(...) { if (interactive()) .Call(configure); .Call(set_up) }";
    assert_eq!(Package { code, r, ..PLAIN }.length(), ".n1");
}

#[test]
fn a_writer_may_be_called_by_name_or_by_another_package() {
    let code = "static int n; void set(int *to) { n = *to; } SEXP set_up(void) { set(&(int) {3}); return R_NilValue; }";
    assert_eq!(Package { code, ..PLAIN }.length(), "3");
    assert_eq!(Package { code, init: "", ..PLAIN }.length(), ".n1");
    assert_eq!(Package { code, fortran: Some("      end\n"), ..PLAIN }.length(), ".n1");
    let init = &format!("{CLOSED} R_RegisterCCallable(\"p\", \"set_up\", (DL_FUNC) set_up);");
    assert_eq!(Package { init, ..PLAIN }.length(), ".n1");
    let code = &format!("{} static int *lend(void) {{ return &n; }}", PLAIN.code);
    let init = &format!("{CLOSED} R_RegisterCCallable(\"p\", \"lend\", (DL_FUNC) lend);");
    assert_eq!(Package { code, init, ..PLAIN }.length(), ".n1");
}

#[test]
fn fortran_may_write_a_common_block() {
    let code = "int sizes_ = 3;\n#define n sizes_\nSEXP set_up(void) { return R_NilValue; }";
    assert_eq!(Package { code, ..PLAIN }.length(), "3");
    assert_eq!(Package { code, fortran: Some("      end\n"), ..PLAIN }.length(), ".n1");
}

#[test]
fn a_signal_handler_may_run_at_any_time() {
    let folder = Folder::new();
    let code = "#include <signal.h>
        static volatile sig_atomic_t stopped; static void stop(int signal) { stopped = 1; }
        SEXP work(void) { signal(SIGINT, stop); stopped = 0; SEXP x = allocVector(RAWSXP, 9); return stopped ? R_NilValue : x; }";
    let report = folder.c("a.c", code).report("a.c", &[], 0);
    assert_eq!(routine(&report, "work")["returns"].as_array().unwrap().len(), 2);
}

#[test]
fn r_code_may_change_an_environment_from_the_loading() {
    let folder = Folder::new();
    let code = "static SEXP env; SEXP get(void) { return env; }
        void R_init_p(DllInfo *dll) { R_PreserveObject(env = R_NewEnv(R_EmptyEnv, 1, 10)); }";
    let report = folder.package("p", code).report("p", &[], 0);
    let shape = &routine(&report, "get")["returns"][0];
    assert_eq!((shape["type"].as_str(), shape.get("closed")), (Some("environment"), None));
}
