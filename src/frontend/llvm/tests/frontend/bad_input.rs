use crate::{DESCRIPTION, Project, assert_mentions, defined, problem_kinds};
use sextant_frontend::{Error, ProblemKind};
use std::sync::atomic::Ordering;
use std::time::Duration;

#[test]
fn each_kind_of_bad_file_has_its_cause_and_remedy() {
    let newer = "define void @f(ptr of_the_future %x) { ret void }\n!0 = !{!\"clang version 99.0.0\"}";
    let invalid = "define i32 @f() {\n %a = add i32 %b, 1\n %b = add i32 %a, 1\n ret i32 %a }
                   !llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    let narrow = "target datalayout = \"e-p:32:32\"\ntarget triple = \"i386-pc-linux\"\ndefine void @f() { ret void }";
    let cases: [(&str, &str, &[&str]); 10] = [
        ("junk.ll", "this is not IR", &["junk.ll", "not LLVM IR", "-emit-llvm"]),
        ("empty.ir", "", &["empty", "-emit-llvm"]),
        ("newer.ll", newer, &["LLVM 99", "newer", "-emit-llvm"]),
        ("invalid.ll", invalid, &["invalid", "dominate"]),
        ("narrow.ll", narrow, &["i386", "64-bit"]),
        ("broken.c", "int f(void) { return 1 }", &["does not compile", "broken.c:1:23: error"]),
        ("needy.c", "#include <no/such.h>", &["no/such.h", "-I"]),
        ("notes.txt", "", &["notes.txt", "give a C or C++ file"]),
        ("pkg.tar.gz", "not an archive", &["can't be unpacked", "R CMD build"]),
        ("compile_commands.json", "{}", &["not a compilation database"]),
    ];
    for (name, contents, expected) in cases {
        assert_mentions(&Project::new(&[(name, contents)]).error(name), expected);
    }
    assert_mentions(&Project::new(&[]).error("gone.c"), &["gone.c", "does not exist"]);
    assert_mentions(&Project::new(&[]).error(""), &["no DESCRIPTION"]);
    assert_mentions(&Project::new(&[DESCRIPTION, ("libs/sample.so", "")]).error(""), &["source package"]);
}

#[test]
fn damaged_bitcode_is_read_or_refused() {
    let project = Project::new(&[("a.c", "int g(int); int f(int n) { while (n < 9) n += g(n); return n; }")]);
    project.clang("-g -c a.c -o a.bc");
    let bitcode = std::fs::read(project.root.join("a.bc")).unwrap();
    project.write("short.bc", &bitcode[..bitcode.len() / 2]);
    assert_mentions(&project.error("short.bc"), &["corrupt"]);
    for at in (0..bitcode.len()).step_by(bitcode.len() / 12) {
        let mut damaged = bitcode.clone();
        damaged[at] ^= 0x10;
        project.write("damaged.bc", damaged);
        assert!(matches!(project.try_load("damaged.bc"), Ok(_) | Err(Error::BadFile { .. })));
    }
}

/// A package of two files, and a worker that gets to run `instead` in place of lowering the first that it is given.
fn with_faulty_worker(instead: &str) -> Project {
    let mut project = Project::new(&[DESCRIPTION, ("src/a.c", "void a(void) {}"), ("src/b.c", "void b(void) {}")]);
    let worker = project.options.worker.display();
    let script = format!(
        "#!/bin/sh\nmkdir \"$0.once\" 2>/dev/null || exec '{worker}'\n'{worker}' </dev/null\nhead -c 1 >/dev/null\n{instead}\n"
    );
    project.write("worker", script);
    project.options.worker = project.root.join("worker");
    project
}

#[test]
fn a_worker_that_dies_or_hangs_costs_one_file() {
    for (instead, cause) in [("echo out of luck >&2; exit 3", "out of luck"), ("exec sleep 600", "no answer")] {
        let mut project = with_faulty_worker(instead);
        project.options.time_limit = Duration::from_secs(4);
        let loaded = project.load("");
        assert_eq!(problem_kinds(&loaded), [ProblemKind::FileFailed]);
        assert_mentions(&loaded.problems[0].message, &["LLVM failed", cause]);
        assert_eq!((defined(&loaded).len(), loaded.whole), (1, false));
    }
}

#[test]
fn a_missing_worker_and_a_cancelled_load_say_so() {
    let mut project = Project::new(&[("a.c", "")]);
    project.options.cancel.store(true, Ordering::Relaxed);
    assert!(matches!(project.try_load("a.c"), Err(Error::Cancelled)));
    project.options.worker = project.root.join("nowhere");
    assert_mentions(&project.error("a.c"), &["nowhere", "reinstall"]);
}
