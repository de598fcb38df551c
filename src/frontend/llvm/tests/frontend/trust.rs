//! Nothing of a package runs unless the user allows it, and then only in a copy.

use crate::{DESCRIPTION, Project, assert_mentions, defined, problem_kinds};
use sextant_frontend::ProblemKind;

#[test]
fn by_default_no_command_runs() {
    let project = Project::new(&[DESCRIPTION, ("src/a.c", "void a(void) {}")]);
    let marker = project.folder.path().join("ran");
    let touch = format!("touch {}", marker.display());
    project.write("configure", &touch);
    let makevars = format!(
        "A := $(shell {touch})\nB != {touch}\nPKG_CPPFLAGS = `{touch}` $$({touch}) -fplugin=./p.so -Xclang -load @more
PKG_CFLAGS = -MF {0} -o {0} -save-temps\nall: $(SHLIB)\n\t+{touch}\n",
        marker.display()
    );
    project.write("src/Makevars", makevars);
    let loaded = project.load("");
    assert!(!marker.exists());
    assert_eq!(problem_kinds(&loaded), [ProblemKind::ConfigureSkipped, ProblemKind::NotRun, ProblemKind::NotRun]);
    assert_mentions(&loaded.problems[2].message, &["-fplugin=./p.so -Xclang -load @more", "--run-configure"]);
    assert_eq!((defined(&loaded), loaded.whole), (vec!["a"], true));
    assert_eq!(project.root.join("src").read_dir().unwrap().count(), 2);
}

#[test]
fn configure_runs_in_a_copy_when_allowed() {
    let mut project = Project::new(&[
        DESCRIPTION,
        (
            "configure",
            "echo '#define ONE configured' >src/config.h; sed s/@flags@/-DTWO=filled/ src/Makevars.in >src/Makevars",
        ),
        ("src/Makevars.in", "PKG_CPPFLAGS = @flags@ `echo -DTHREE=ticked` $(shell echo -DFOUR=shelled)"),
        ("src/a.c", "#include \"config.h\"\nvoid ONE(void) {}"),
        ("src/b.c", "void TWO(void) {} void THREE(void) {} void FOUR(void) {}"),
    ]);
    let loaded = project.load("");
    assert_eq!((defined(&loaded), loaded.whole), (vec!["FOUR", "THREE", "TWO"], false));
    assert_mentions(&loaded.problems.last().unwrap().message, &["config.h", "--run-configure"]);

    project.options.run_configure = true;
    project.options.cache = Some(project.folder.path().join("cache"));
    for cached in [0, 2] {
        let loaded = project.load("");
        assert_eq!(defined(&loaded), ["configured", "filled", "shelled", "ticked"]);
        assert_eq!(loaded.program.files, ["src/a.c", "src/b.c"].map(|name| project.root.join(name)));
        assert_eq!((problem_kinds(&loaded), loaded.timing.cached), (vec![], cached));
    }
    assert_eq!(project.root.join("src").read_dir().unwrap().count(), 3);
}

#[test]
fn a_failed_configure_is_reported() {
    let mut project = Project::new(&[DESCRIPTION, ("configure", "echo no libfoo >&2; exit 1"), ("src/a.c", "")]);
    project.options.run_configure = true;
    let loaded = project.load("");
    assert_eq!(problem_kinds(&loaded), [ProblemKind::ConfigureFailed]);
    assert_mentions(&loaded.problems[0].message, &["no libfoo"]);
}

#[test]
fn no_word_becomes_a_response_file() {
    let loaded = Project::new(&[
        DESCRIPTION,
        ("src/Makevars", "OBJECTS = a.o sub/@words.o\nPKG_CPPFLAGS = -I@words.c -D@words.c -march=@words.c"),
        ("src/words.c", "x86-64 -DNAME=injected"),
        ("src/a.c", "void NAME(void) {}"),
        ("src/sub/@words.c", "void other(void) {}"),
    ])
    .load("");
    assert_eq!(defined(&loaded), ["NAME"]);
    assert_mentions(&loaded.problems.last().unwrap().message, &["rename"]);
}
