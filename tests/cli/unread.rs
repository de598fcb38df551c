//! Code that is built but not read is named, and what is read is never stale.

use crate::support::{ANSWER, Folder, Run, eventually, routine};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

#[track_caller]
fn assert_incomplete(folder: &Folder, named: &str) {
    let run = folder.run(&["check", "one"]);
    assert!(run.code == Some(3) && run.err.contains(named), "{:?} {}", run.code, run.err);
}

#[test]
fn what_no_known_rule_builds_is_named() {
    let cases = [
        ("$(SHLIB): lib\nlib:\n\tsh build.sh", "src/sub/b.c"),
        ("$(SHLIB): lib\nlib:\n\t./build libb.a", "src/sub/b.c"),
        ("PKG_LIBS = -Lsub -lb", "a library from sub"),
        ("PKG_LIBS = -L. -lready", "-lready"),
        ("PKG_LIBS = sub/libb.a", "sub/libb.a"),
        ("PKG_LIBS = sub/b.o", "sub/b.o"),
        ("all: $(SHLIB) b.so\nb.so:\n\t$(CC) -shared -o $@ sub/b.c", "b.so"),
    ];
    let folder = Folder::new();
    folder.package("one", &format!("void fill(void);\nvoid g(void) {{ fill(); }}\n{ANSWER}"));
    folder.write("one/src/sub/b.c", "void fill(void) {}").write("one/src/libready.a", "");
    for (makevars, named) in cases {
        assert_incomplete(folder.write("one/src/Makevars", makevars), named);
    }
    folder.write("one/src/Makevars", "PKG_LIBS = -L. -lz\nall: $(SHLIB)\n\tstrip $(SHLIB)");
    assert_eq!(folder.run(&["check", "one"]).code, Some(0));
    assert_incomplete(folder.write("one/configure", "make -C src/sub"), "src/sub/b.c");
}

#[test]
fn the_helpers_of_autoconf_compile_nothing() {
    let folder = Folder::new();
    folder.package("one", ANSWER).write("one/src/windows/b.c", "void fill(void) {}");
    for recipe in ["sh ./config.status Makevars", "./config.status", "sh ../tools/mkinstalldirs libs"] {
        let run = folder.write("one/src/Makevars", &format!("all: $(SHLIB)\n\t{recipe}")).run(&["check", "one"]);
        assert_eq!(run.code, Some(0), "{recipe}: {}", run.err);
    }
}

#[test]
fn a_link_to_nothing_is_not_taken_for_absent() {
    for name in ["R", "R/a.R", "NAMESPACE", "src/Makevars", "src/b.c", "src/sub"] {
        let folder = Folder::new();
        let path = folder.package("one", ANSWER).path("one").join(name);
        assert_eq!(folder.run(&["check", "one"]).code, Some(0));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::remove_file(&path).ok();
        symlink("gone", path).unwrap();
        assert_incomplete(&folder, name);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_need_not_be_utf8() {
    let folder = Folder::new();
    folder.package("one", &format!("#include <n.h>\n{ANSWER}")).write("one/src/inc/n.h", "");
    folder.write("one/src/Makevars", "PKG_CPPFLAGS = -I$(CURDIR)/inc\nOBJECTS = $(patsubst %.c,%.o,$(wildcard *.c))");
    let path = folder.path("").join(OsStr::from_bytes(b"d\xe9p"));
    fs::rename(folder.path("one"), &path).unwrap();
    let run = Run::of(folder.command(&["analyze"]).arg(path));
    assert!(run.code == Some(0) && run.out.contains("integer[1]"), "{}", run.err);
}

#[test]
fn the_cache_follows_links() {
    let folder = Folder::new();
    folder.package("one", "#include <n.h>\nSEXP f(void) { return allocVector(RAWSXP, N); }");
    folder.write("one/v1/n.h", "#define N 1").write("one/v2/n.h", "#define N 2");
    folder.write("one/v1/sub/x", "").write("one/v2/sub/x", "").write("one/first/x", "");
    let length = || routine(&folder.report("one", &[], 0), "f")["returns"][0]["length"].clone();
    for (searched, inner) in [("../current", ""), ("../current/..", "/sub")] {
        folder.write("one/src/Makevars", &format!("PKG_CPPFLAGS = -I../first -I{searched}"));
        for version in ["1", "2"] {
            fs::remove_file(folder.path("one/current")).ok();
            symlink(format!("v{version}{inner}"), folder.path("one/current")).unwrap();
            assert_eq!(length(), version, "{searched}");
        }
    }
    symlink("../later.h", folder.path("one/first/n.h")).unwrap();
    assert_eq!(length(), "2");
    folder.write("one/later.h", "#define N 3");
    assert_eq!(length(), "3");
}

#[test]
fn a_kept_report_follows_the_files_that_only_the_rules_read() {
    let folder = Folder::new();
    folder.package("one", ANSWER).write("one/R/a.R", "f <- function() .Fortran(\"sub\", 1, PACKAGE = \"one\")");
    let source = |params: &str| format!("      subroutine sub({params})\n      double precision {params}\n      end\n");
    let has_fault = |params| folder.write("one/src/sub.f", &source(params)).run(&["check", "one"]).code == Some(4);
    assert_eq!(["a", "a, b", "a"].map(has_fault), [false, true, false]);
}

#[test]
fn watching_follows_whatever_the_build_read() {
    let folder = Folder::new();
    folder.package("one", &format!("#include \"table.txt\"\n#include \"../../beside.h\"\n{ANSWER}"));
    folder
        .write("one/src/Makevars", "include common\n-include later")
        .write("one/src/common", "")
        .write("beside.h", "");
    let log = fs::File::create(folder.path("log")).unwrap();
    let mut child = folder.command(&["check", "one", "--watch"]).stderr(log).spawn().unwrap();
    let rounds = || fs::read_to_string(folder.path("log")).unwrap().matches("Waiting").count();
    eventually("no first check", || rounds() > 0);
    for name in ["one/src/table.txt", "one/src/common", "one/src/later", "beside.h", "one/src/table.txt"] {
        let before = rounds();
        folder.write(name, "\n");
        eventually(name, || rounds() > before);
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
