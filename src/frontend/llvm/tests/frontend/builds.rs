//! Which files a package builds, and with which flags. Each file names a function after the macros that it gets.

use crate::{DESCRIPTION, Project, assert_mentions, defined, problem_kinds};
use sextant_frontend::ProblemKind;
use std::process::Command;

const NAMED: &str = "void NAME(void) {}";

#[track_caller]
fn assert_builds(files: &[(&str, &str)], expected: &[&str]) {
    let loaded = Project::new(&[&[DESCRIPTION], files].concat()).load("");
    assert_eq!(loaded.problems, []);
    assert_eq!(defined(&loaded), expected);
    assert!(loaded.whole);
}

#[test]
fn makevars_as_people_write_it() {
    let makevars = "\u{feff}# flags\r\nPART := one\r\nPKG_CPPFLAGS = -I$(CURDIR)/inc \\\r\n  -DNAME=$(PART)_${LATE} # note\r\n\
                    ifeq ($(PART), two)\r\nLATE = no\r\nelse ifdef PART\r\nLATE = yes\r\nelse\r\nLATE = never\r\nendif\r\n\
                    PKG_CFLAGS += -DTEXT='\"a b\"' -Wall -Werror -fno-tree-vrp\r\n";
    let code = "#include <h.h>\n#ifdef NDEBUG\nconst char *NAME(void) { return TEXT; }\n#endif";
    assert_builds(
        &[("src/Makevars", makevars), ("src/inc/h.h", ""), ("src/a b.c", code), ("src/a b.o", "")],
        &["one_yes"],
    );
}

#[test]
fn a_description_may_have_any_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let description = format!("\u{feff}Package: sample{end}Title: On two{end}  lines{end}Version: 1.2{end}");
        let package = Project::new(&[("DESCRIPTION", &description), ("src/a.c", NAMED)]).load("").package.unwrap();
        assert_eq!((&*package.name, package.version.as_deref()), ("sample", Some("1.2")));
    }
}

#[test]
fn objects_decide_what_is_built() {
    let makevars = "SOURCES = main.c $(filter-out %/test.c,$(wildcard lib/*.c)) $(addprefix more/,x.c)
OBJECTS = $(SOURCES:.c=.o)
lib/%.o: PKG_CPPFLAGS += -DNAME=in_lib
more/%.o: more/%.c
\t$(CC) -DNAME=$(basename $(<F)) -c $< -o $@
";
    let files = [("src/main.c", NAMED), ("src/lib/a.c", NAMED), ("src/more/x.c", NAMED), ("src/Makevars", makevars)];
    assert_builds(&[&files[..], &[("src/unused.c", "?"), ("src/lib/test.c", "?")]].concat(), &["NAME", "in_lib", "x"]);
}

#[test]
fn sub_libraries_are_followed_through_the_shell() {
    let makevars = "$(SHLIB): libs
libs:
\t@for d in one two; do \\
\t  (cd $${d} && CFLAGS=\"-DNAME=from_$$d\" $(MAKE) lib.a) || exit 1; \\
\tdone
\tif test -d absent; then $(MAKE) -C absent; else $(MAKE) -C two twice.o tool; fi
";
    let makefile = "lib.a: code.o\n\t$(AR) rcs $@ $^\ntwice.o: code.c\n\t$(CC) -DNAME=again -c $< -o $@
tool: tool.o\n\t$(CC) -o $@ $^\n";
    let one = [("src/one/Makefile", makefile), ("src/one/code.c", NAMED), ("src/Makevars", makevars)];
    let two = [("src/two/Makefile", makefile), ("src/two/code.c", NAMED), ("src/two/tool.c", "int main(void) {}")];
    assert_builds(&[one, two].concat(), &["again", "from_one", "from_two"]);
}

#[test]
fn other_libraries_and_programs_stay_out() {
    let makevars = "OBJECTS = a.o
PKG_LIBS = -Lparts -lboth $(shell pkg-config --libs z) `curl-config --libs`
PKG_CPPFLAGS = -DNAME=$(basename $(<F))
all: $(SHLIB) tool second.so direct.so through_r
$(SHLIB): parts/libboth.a
parts/libboth.a: both.o\n\t$(AR) rcs $@ $^
libtool.a: archived.o\n\t$(AR) rcs $@ $^
tool: tool.o libtool.a parts/libboth.a\n\t$(CC) -o $@ tool.o -L. -ltool parts/libboth.a
second.so: second.o a.o\n\t$(SHLIB_LINK) -o $@ $^
direct.so:\n\t$(CC) -shared -o $@ direct.c
through_r:\n\tcd more && $(R_HOME)/bin/R CMD SHLIB third.c
";
    let project = Project::new(&[DESCRIPTION, ("src/Makevars", makevars)]);
    for name in ["a", "both", "archived", "tool", "second", "direct", "more/third"] {
        project.write(&format!("src/{name}.c"), NAMED);
    }
    let loaded = project.load("");
    assert_eq!((defined(&loaded), loaded.whole), (vec!["a", "both"], true));
    assert_eq!(problem_kinds(&loaded), [ProblemKind::OtherLibrary; 3]);
    assert_mentions(&loaded.problems[0].message, &["second.so"]);
}

#[test]
fn the_only_library_may_have_any_name() {
    assert_builds(&[("src/Makefile", "other.so: a.o\n\t$(CC) -shared -o $@ $^\n"), ("src/a.c", NAMED)], &["NAME"]);
}

#[test]
fn a_makefile_replaces_rs_rules() {
    let direct = "define one\n$(1).o: CFLAGS = -DNAME=$(1)_made\nendef\n$(foreach f,a,$(eval $(call one,$(f))))
VPATH = deep\nsample.so: a.o\n\t$(CC) -shared -o $@ $^\n";
    assert_builds(&[("src/Makefile", direct), ("src/deep/a.c", NAMED), ("src/b.c", "?")], &["a_made"]);
    let through_r = "all:\n\t$(R_HOME)/bin/R CMD SHLIB -o sample.so a*.c\n";
    assert_builds(&[("src/Makefile", through_r), ("src/a.c", NAMED), ("src/b.c", "?")], &["NAME"]);
    assert_builds(&[("src/Makefile", "PKG_CPPFLAGS = -DNAME=only_flags\n"), ("src/a.c", NAMED)], &["only_flags"]);
}

#[test]
fn standards_and_openmp() {
    let cxx = "#if __cplusplus == 202002\nextern \"C\" void twenty() {}\n#endif";
    let c = "#ifdef _OPENMP\n#include <omp.h>\nint threads(void) {\nint n;\n#pragma omp parallel\nn = omp_get_thread_num();\nreturn n; }\n#endif";
    let makevars = ("src/Makevars", "CXX_STD = CXX20\nPKG_CFLAGS = $(SHLIB_OPENMP_CFLAGS)");
    assert_builds(&[makevars, ("src/a.cpp", cxx), ("src/b.c", c)], &["threads", "twenty"]);
    assert_builds(
        &[("DESCRIPTION", "Package: p\nSystemRequirements: GNU make,\n C++20"), ("src/a.cc", cxx)],
        &["twenty"],
    );
}

#[test]
fn a_file_that_another_includes_is_not_missing() {
    let whole = ("src/a.c", "typedef int own;\n#include \"needs.c\"\n#include \"stands.c\"");
    assert_builds(&[whole, ("src/needs.c", "own needs(void) {}"), ("src/stands.c", NAMED)], &["NAME", "needs"]);
}

#[test]
fn what_is_missing_makes_the_program_partial() {
    let cases = [
        (("src/b.c", "int broken("), "does not compile"),
        (("src/Makevars", "OBJECTS = a.o gone.o"), "gone.o"),
        (("src/Makevars", "OBJECTS = a.o made.o\nmade.c: made.y\n\tyacc $<"), "not there"),
        (("src/Makevars", "$(SHLIB): lib\nlib:\n\tcd lib && ./configure && $(MAKE)"), "Makefile is missing"),
        (("src/Makevars", "OBJECTS = $(shell ls *.c | sed s/c$$/o/)"), "--run-configure"),
        (("src/Makevars", "OBJECTS = a.o\nifeq ($(shell probe), yes)\nOBJECTS += b.o\nendif"), "--run-configure"),
        (("src/b.m", ""), "Objective-C"),
    ];
    for (file, expected) in cases {
        let loaded = Project::new(&[DESCRIPTION, ("src/a.c", NAMED), file]).load("");
        let failure = loaded.problems.iter().find(|problem| problem.kind == ProblemKind::FileFailed);
        assert_mentions(&failure.unwrap_or_else(|| panic!("{file:?}")).message, &[expected]);
        assert_eq!((defined(&loaded), loaded.whole), (vec!["NAME"], false), "{file:?}");
    }
}

#[test]
fn endless_makefiles_end() {
    let doubling: String = (0..40).map(|n| format!("V{} = $(V{n}) $(V{n})\n", n + 1)).collect();
    let endless = [
        "PKG_CFLAGS = $(PKG_CFLAGS) x",
        "include Makevars",
        "all:\n\t$(MAKE) -f Makevars",
        &format!("V0 = {}\n{doubling}PKG_CFLAGS = $(V40)", "x".repeat(9999)),
    ];
    for makevars in endless {
        let loaded = Project::new(&[DESCRIPTION, ("src/a.c", NAMED), ("src/Makevars", makevars)]).load("");
        assert_mentions(&loaded.problems[0].message, &["too large or too deeply nested"]);
        assert!(!loaded.whole);
    }
}

#[test]
fn linking_to_finds_headers_or_says_what_to_install() {
    let mut project = Project::new(&[
        ("DESCRIPTION", "Package: sample\nLinkingTo:\n    helperpkg (>= 1.0)\n"),
        ("src/a.c", "#include <helper.h>\nvoid NAME(void) {}"),
        ("lib/helperpkg/DESCRIPTION", ""),
        ("lib/helperpkg/include/helper.h", "#define NAME helped"),
    ]);
    assert_mentions(&project.error(""), &["helper.h", "install.packages(\"helperpkg\")"]);
    project.options.libraries.push(project.root.join("lib"));
    assert_eq!(defined(&project.load("")), ["helped"]);
}

#[test]
fn a_folder_its_src_and_an_archive_agree() {
    let project = Project::new(&[("p/DESCRIPTION", DESCRIPTION.1), ("p/src/a.c", NAMED), ("p/src/old.f", "")]);
    assert!(Command::new("tar").args(["czf", "p.tar.gz", "p"]).current_dir(&project.root).status().unwrap().success());
    for path in ["p", "p/src", "p.tar.gz"] {
        let loaded = project.load(path);
        let package = loaded.package.as_ref().unwrap();
        assert_eq!((&*package.name, package.version.as_deref()), ("sample", Some("1.2")));
        assert_eq!(loaded.program.files, [loaded.root.join("src/a.c")]);
        assert_eq!(loaded.fortran, [loaded.root.join("src/old.f")]);
        assert!(loaded.whole && loaded.program.files[0].is_file());
    }
}

#[test]
fn a_package_without_native_code_is_empty() {
    let loaded = Project::new(&[DESCRIPTION, ("stray.c", NAMED)]).load("");
    assert_eq!((defined(&loaded), problem_kinds(&loaded)), (vec![], vec![]));
}

#[test]
fn a_compilation_database_replaces_the_makefiles() {
    let database = r#"[{"directory": "src", "file": "a.c", "command": "gcc -D NAME=first -c a.c -o a.o"},
                       {"directory": "src", "file": "b.c", "arguments": ["cc", "-DNAME=second", "-c", "./b.c"]}]"#;
    let files = [("src/a.c", NAMED), ("src/b.c", NAMED), ("src/c.c", "?"), ("compile_commands.json", database)];
    let mut project = Project::new(&files);
    assert_eq!(defined(&project.load("compile_commands.json")), ["first", "second"]);
    project.options.compile_commands = Some(project.root.join("compile_commands.json"));
    assert_eq!(defined(&project.load("")), ["first", "second"]);
}
