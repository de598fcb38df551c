//! A flag that changes what code means is kept or reported.

use crate::support::{Folder, each};
use serde_json::{Value, json};

const SIZED: &str = r#"
#ifndef N
#define N 1
#endif
#ifdef __cplusplus
extern "C"
#endif
SEXP f(void) { return Rf_allocVector(RAWSXP, N); }"#;

fn report(name: &str, makevars: &str) -> Value {
    let folder = Folder::new();
    folder.package("one", "").c(&format!("one/src/{name}"), SIZED).write("one/src/Makevars", makevars);
    folder.write("one/src/more", "-DN=8").report("one", &[], 0)
}

fn length(report: &Value) -> &str {
    report["routines"][0]["returns"][0]["length"].as_str().unwrap()
}

#[test]
fn flags_count_however_they_are_spelled() {
    let cases = [
        ("PKG_CPPFLAGS = -Wp,-DN=2 -DN=9", "2"),
        ("PKG_CPPFLAGS = -Xpreprocessor -DN=3", "3"),
        ("PKG_CFLAGS = -ffast-math -DN=4*__FAST_MATH__", "4"),
        ("PKG_CFLAGS = -fpack-struct '-DN=sizeof(struct {char c; int i;})'", "5"),
        ("override CFLAGS = -Os -DN=6*__OPTIMIZE_SIZE__", "6"),
        ("PKG_CFLAGS = -fshort-wchar -DN=5+__SIZEOF_WCHAR_T__", "7"),
        ("PKG_CFLAGS = @more", "8"),
    ];
    for (makevars, expected) in cases {
        let report = report("a.c", makevars);
        assert_eq!((length(&report), &report["problems"]), (expected, &json!([])), "{makevars}");
    }
    let report = report("a.c", "PKG_CFLAGS = -Wall -funroll-loops -fsingle-precision-constant");
    assert_eq!(each(&report["problems"], "kind"), ["flag-dropped"]);
    assert!(each(&report["problems"], "message")[0].starts_with("`-fsingle-precision-constant` may"));
}

#[test]
fn makefiles_are_read_as_make_reads_them() {
    let cases = [
        ("export override CFLAGS += -DN=2", "2"),
        ("a.o: override CFLAGS += -DN=3", "3"),
        ("override define CFLAGS\n-DN=4\nendef", "4"),
        ("A = x # note\nifeq ($(A),x)\nPKG_CFLAGS = -DN=5\nendif", "1"),
        ("PKG_CFLAGS = -DN=6\nundefine PKG_CFLAGS", "1"),
        ("A = 7\na.o: PKG_CFLAGS := -DN=$(A)\nA = 0", "7"),
        ("a.o: PKG_CFLAGS = -DN=8\n%.o: PKG_CFLAGS = -DN=0", "8"),
        ("$(SHLIB): private PKG_CFLAGS = -DN=9", "1"),
    ];
    for (makevars, expected) in cases {
        assert_eq!(length(&report("a.c", makevars)), expected, "{makevars}");
    }
    assert_eq!(length(&report("a.cpp", "CXX_STD = CXX17\noverride CXX17FLAGS += -DN=2")), "2");
}

#[test]
fn a_lone_file_has_the_flags_of_the_makevars_beside_it() {
    let folder = Folder::new();
    folder.c("a.c", SIZED).write("Makevars", "OBJECTS = a.o gone.o\nPKG_CFLAGS = -DN=3");
    let report = folder.report("a.c", &[], 0);
    assert_eq!((length(&report), &report["problems"]), ("3", &json!([])));
}

#[test]
fn a_question_about_the_compiler_is_noted_with_its_place() {
    let folder = Folder::new();
    folder.package("one", &format!("// __clang__\n#include \"own.h\"\n#include <stdio.h>\n{SIZED}"));
    folder.write("one/src/own.h", "\n#if __GNUC__ >= 5\n#elif __has_builtin(x)\n#endif\n");
    let problems = &folder.report("one", &[], 0)["problems"];
    assert_eq!((each(problems, "kind"), each(problems, "file")), (vec!["compiler-asked"], vec!["src/own.h"]));
    assert_eq!(problems[0]["line"], 2);
    let run = folder.run(&["check", "one"]);
    assert!(
        run.code == Some(0) && run.err.contains("src/own.h:2: `__GNUC__`") && run.err.contains("line 3"),
        "{}",
        run.err
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_definition_that_the_process_may_replace_is_not_trusted() {
    let code = |prefix: &str| {
        format!(
            "{prefix} int advance(void) {{ return 2; }}\n{prefix} int optind = 3;\n\
             SEXP f(void) {{ return allocVector(RAWSXP, advance()); }}\nSEXP g(void) {{ return allocVector(RAWSXP, optind); }}"
        )
    };
    let cases = [
        ("", "", [false, false]),
        ("", "PKG_LIBS = -Wl,-Bsymbolic-functions", [true, false]),
        ("", "PKG_LIBS = -Wl,-Bsymbolic", [true, true]),
        ("", "PKG_CFLAGS = -fvisibility=hidden", [true, true]),
        ("static", "", [true, true]),
    ];
    let folder = Folder::new();
    for (prefix, makevars, expected) in cases {
        folder.package("one", &code(prefix)).write("one/src/Makevars", makevars);
        let report: Value = serde_json::from_str(&folder.run(&["analyze", "one", "--format", "json"]).out).unwrap();
        let is_known = |(at, length): (usize, &str)| report["routines"][at]["returns"][0]["length"] == length;
        assert_eq!([(0, "2"), (1, "3")].map(is_known), expected, "{prefix}{makevars}");
        assert_eq!(
            each(&report["problems"], "kind"),
            vec!["interposed"; expected.iter().filter(|known| !**known).count()]
        );
    }
}
