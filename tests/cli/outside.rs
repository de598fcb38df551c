//! No output quotes a file that is not the package's own.

use crate::support::{ANSWER, Folder};
use std::os::unix::fs::symlink;

const MARKER: &str = "OUTSIDE_MARKER";
const FAULTY: &str = "SEXP g(void) { return VECTOR_ELT(allocVector(VECSXP, 1), 1); }";

/// A package, with files beside it that hold the marker.
fn package() -> Folder {
    let folder = Folder::new();
    folder.package("one", ANSWER).write("notes.txt", &format!("{MARKER} here\n"));
    folder.write("broken.h", &format!("{MARKER} here\n")).write("sound.h", &format!("{FAULTY} /* {MARKER} */\n"));
    folder.write("settings", &format!("Package: {MARKER}\nOBJECTS += {MARKER}.o\n"));
    folder.write("script", &format!(".Call(\"{MARKER}\", PACKAGE = \"one\")\n"));
    folder.write("one/.secret", &format!("{MARKER} here\n"));
    folder
}

/// Gives what the text of a check of the folder says.
#[track_caller]
fn assert_unquoted(folder: &Folder) -> String {
    folder.archive("one.tar.gz", "one");
    let commands = [&["check", "--format", "json"][..], &["check", "--format", "html"], &["analyze", "--explain"]];
    for (path, words) in ["one", "one.tar.gz"].into_iter().flat_map(|path| commands.map(|words| (path, words))) {
        let run = folder.run(&[words, &[path]].concat());
        assert!(!run.out.contains(MARKER) && !run.err.contains(MARKER), "{words:?} {path}: {}", run.err);
    }
    let run = folder.run(&["check", "one"]);
    run.out + &run.err
}

#[test]
fn not_through_directives() {
    let folder = package();
    let path = |name| folder.path(name).display().to_string();
    let cases = [
        (format!("#line 1 \"{}\"\n{FAULTY}", path("notes.txt")), "index-out-of-range"),
        (format!("#line 1 \"../.secret\"\n{FAULTY}"), "index-out-of-range"),
        (format!("#include \"{}\"", path("sound.h")), "2 routines"),
        (format!("#include \"{}\"", path("broken.h")), "broken.h:1:1: error: not shown"),
        (format!("#include \"{}\"\n#include <absent.h>", path("notes.txt")), "outside the package"),
        (
            format!(
                "SEXP g(void) {{ static const char text[] = {{\n#embed \"{}\"\n, 0}}; error(text); }}",
                path("notes.txt")
            ),
            "outside the package",
        ),
    ];
    for (code, expected) in cases {
        let said = assert_unquoted(folder.c("one/src/more.c", &code));
        assert!(said.contains(expected), "{code}: {said}");
    }
}

#[test]
fn not_through_links_or_makefiles() {
    for (name, target) in
        [("src/b.c", "notes.txt"), ("R/a.R", "script"), ("DESCRIPTION", "settings"), ("src/Makevars", "settings")]
    {
        let folder = package();
        let link = folder.write(&format!("one/{name}"), "").path("one").join(name);
        std::fs::remove_file(&link).unwrap();
        symlink(folder.path(target), link).unwrap();
        assert!(assert_unquoted(&folder).contains("outside the package"), "{name}");
    }
    let folder = package();
    folder.write("one/src/Makevars", &format!("OBJECTS = code.o\ninclude {}", folder.path("settings").display()));
    assert!(assert_unquoted(&folder).contains("outside the package"));
}

#[test]
fn a_file_that_fails_names_the_makefile_that_was_not_read() {
    let folder = Folder::new();
    folder.package("one", "#error no flags").write("flags", "");
    symlink(folder.path("flags"), folder.path("one/src/Makevars")).unwrap();
    let run = folder.run(&["analyze", "one"]);
    assert!(run.err.contains("A possible cause: the makefile"), "{}", run.err);
}

#[test]
fn a_link_within_the_package_is_quoted() {
    let folder = package();
    symlink("../inst/g.c", folder.c("one/inst/g.c", FAULTY).path("one/src/g.c")).unwrap();
    assert!(assert_unquoted(&folder).contains("return VECTOR_ELT"));
}
