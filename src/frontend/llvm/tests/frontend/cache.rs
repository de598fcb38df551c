use crate::{DESCRIPTION, Project, defined};

fn project() -> Project {
    let mut project = Project::new(&[
        DESCRIPTION,
        ("src/Makevars", "PKG_CPPFLAGS = -Ifirst -Isecond"),
        ("src/second/name.h", "#define NAME old"),
        ("src/a.c", "#include <name.h>\nvoid NAME(void) {}"),
        ("src/b.c", "void OTHER(void) {}"),
    ]);
    project.options.cache = Some(project.folder.path().join("cache"));
    project
}

#[track_caller]
fn assert_loads(project: &Project, names: [&str; 2], cached: usize) {
    let loaded = project.load("");
    assert_eq!((defined(&loaded), loaded.timing.cached), (names.to_vec(), cached));
}

#[test]
fn only_what_changed_is_compiled_again() {
    let mut project = project();
    let fresh = format!("{:?}", project.load("").program);
    assert_eq!(format!("{:?}", project.load("").program), fresh);
    project.write("src/notes.txt", "");
    assert_loads(&project, ["OTHER", "old"], 2);
    project.write("src/second/name.h", "#define NAME new");
    assert_loads(&project, ["OTHER", "new"], 1);
    project.write("src/first/name.h", "#define NAME shadow");
    assert_loads(&project, ["OTHER", "shadow"], 1);
    project.write("src/b.c", "void OTHER(void) { }");
    assert_loads(&project, ["OTHER", "shadow"], 1);
    project.options.flags.push("-DOTHER=flagged".into());
    assert_loads(&project, ["flagged", "shadow"], 0);
}

#[test]
fn a_header_that_was_asked_about_and_appears_is_noticed() {
    let probes = [
        ("__has_include(\"made.h\")", "src/made.h"),
        ("__has_include(<deep/er/made.h>)", "src/first/deep/er/made.h"),
        ("__has_include(\"../inst/made.h\")", "inst/made.h"),
        ("__has_include(COMPUTED)", "src/second/computed.h"),
    ];
    for (probe, header) in probes {
        let project = project();
        project.write("src/first/deep/er/unrelated.h", "");
        let code =
            format!("#define COMPUTED <computed.h>\n#if {probe}\n#define OTHER found\n#endif\nvoid OTHER(void) {{}}");
        project.write("src/b.c", code);
        assert_loads(&project, ["OTHER", "old"], 0);
        assert_loads(&project, ["OTHER", "old"], if probe.contains("COMPUTED") { 1 } else { 2 });
        project.write(header, "");
        assert_loads(&project, ["found", "old"], 1);
    }
}

#[test]
fn a_header_that_hides_another_is_noticed() {
    let cases = [
        ("<lib/a/b.h>", "src/second/lib/a/b.h", "src/first/lib/a/b.h"),
        ("\"lib/b.h\"", "src/second/lib/b.h", "src/lib/b.h"),
        ("\"../up.h\"", "src/up.h", "up.h"),
        ("<sys/types.h>", "src/unrelated.h", "src/first/sys/types.h"),
    ];
    for (spelled, hidden, new) in cases {
        let project = project();
        project.write("src/b.c", format!("#include {spelled}\nvoid OTHER(void) {{}}"));
        project.write(hidden, "");
        // The folders are there from the start, so only the file is new.
        project.write(&new.replace(".h", "-beside.h"), "");
        assert_loads(&project, ["OTHER", "old"], 0);
        assert_loads(&project, ["OTHER", "old"], 2);
        project.write(new, "#define OTHER found");
        assert_loads(&project, ["found", "old"], 1);
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_no_error() {
    let mut project = project();
    project.options.cache = Some(project.root.join("DESCRIPTION"));
    assert_loads(&project, ["OTHER", "old"], 0);
    assert_loads(&project, ["OTHER", "old"], 0);
}

#[test]
fn two_runs_can_share_it() {
    let project = project();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(defined(&project.load("")), ["OTHER", "old"]));
        }
    });
    assert_loads(&project, ["OTHER", "old"], 2);
}
