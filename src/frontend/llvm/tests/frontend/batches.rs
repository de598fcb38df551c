//! C files that share a run of clang, or a precompiled header, compile as each would alone.

use crate::*;
use sextant_ir::Piece;

const FILES: usize = 24;

/// Each file defines `fN`, unless it sees what another file has defined.
fn project(start: &str) -> Project {
    let mut project = Project::new(&[DESCRIPTION, ("src/own.h", "#include <Rinternals.h>\n")]);
    project.options.cache = Some(project.folder.path().join("cache"));
    for file in 0..FILES {
        let code =
            format!("#ifndef SEEN\n#define SEEN\ntypedef char own[{file} + 1];\nvoid f{file}(void) {{}}\n#endif\n");
        project.write(&format!("src/{file}.c"), format!("{start}{code}"));
    }
    project
}

#[test]
fn each_file_keeps_its_own_names_and_lines() {
    let shared = ["\u{feff}/* a */\r\n#include \"own.h\"\r\n", "/* a\r */ #include <R.h>\n"];
    for (start, headers) in [("\n\n", 0), (shared[0], 1), (shared[1], 1)] {
        let project = project(start);
        let program = project.load("").program;
        for file in 0..FILES {
            let place = function(&program, &format!("f{file}")).place.unwrap();
            assert_eq!((&program[place.file], place.line), (&project.root.join(format!("src/{file}.c")), 6));
        }
        assert_eq!(project.precompiled().len(), headers);
    }
}

#[test]
fn a_configure_script_that_is_not_run_leaves_the_header_shared() {
    let project = project("#include <R.h>\n");
    project.write("configure", "#!/bin/sh\n");
    project.write("src/Makevars.in", "PKG_CPPFLAGS = @FLAGS@\n");
    assert_eq!((defined(&project.load("")).len(), project.precompiled().len()), (FILES, 1));
}

#[test]
fn a_file_that_fails_costs_only_itself() {
    let project = project("#include <R.h>\n");
    project.write("src/7.c", "#include <R.h>\nint f7(void) { return missing; }\n");
    project.write("src/8.c", "#include <R.h>\n#include \"absent.h\"\n");
    let loaded = project.load("");
    assert_eq!((defined(&loaded).len(), problem_kinds(&loaded)), (FILES - 2, vec![ProblemKind::FileFailed; 2]));
    assert_mentions(&loaded.problems[0].message, &["7.c:2:", "missing"]);
}

#[test]
fn a_header_concerns_only_the_files_that_read_it() {
    let project = project("");
    project.write("src/5.c", "#include \"name.h\"\nvoid NAME(void) {}\n");
    project.write("src/name.h", "#define NAME before");
    project.load("");
    project.write("src/name.h", "#define NAME after");
    let loaded = project.load("");
    assert_eq!((defined(&loaded)[0], loaded.timing.cached), ("after", FILES - 1));
}

#[test]
fn a_file_that_is_also_included_keeps_its_first_lines_there() {
    let project = project("#include <R.h>\n");
    let code = "#define NAME named\n#include <R.h>\n#ifndef AGAIN\n#define AGAIN\n#undef NAME\n#include __FILE__\n#else\n\
                static void NAME(void) {}\nvoid *kept = NAME;\n#endif\n";
    (0..FILES).for_each(|file| project.write(&format!("src/{file}.c"), code.replace("kept", &format!("kept{file}"))));
    let loaded = project.load("");
    assert_eq!((defined(&loaded), project.precompiled().len()), (vec!["named"; FILES], 1));
}

#[test]
fn a_header_has_the_name_by_which_each_file_includes_it() {
    let project = project("");
    project.write("src/inner/name.h", "const char *NAME = __FILE__;\n");
    let spelled = |file: usize| ["inner/name.h", "inner/../inner/name.h"][file / 5 % 2];
    for file in 0..FILES {
        project.write(&format!("src/{file}.c"), format!("#define NAME name{file}\n#include \"{}\"\n", spelled(file)));
    }
    let program = project.load("").program;
    for file in 0..FILES {
        let global = program.globals.iter().find(|global| global.name == format!("name{file}")).unwrap();
        let Piece::Scalar(_, text) = global.initializer.as_ref().unwrap().pieces[0].1 else { panic!("no pointer") };
        assert_eq!(program.literal(text).unwrap(), format!("./{}", spelled(file)).as_bytes());
    }
}

#[test]
fn a_linked_header_finds_what_lies_beside_the_link() {
    let project = project("");
    project.write("src/one/shared.h", "#include \"name.h\"\n");
    for folder in ["one", "two"] {
        project.write(&format!("src/{folder}/name.h"), format!("#define NAME(number) {folder}##number\n"));
    }
    std::os::unix::fs::symlink("../one/shared.h", project.root.join("src/two/shared.h")).unwrap();
    let folder = |file: usize| ["one", "two"][file / 5 % 2];
    for file in 0..FILES {
        let code = format!("#include \"{}/shared.h\"\nvoid NAME({file})(void) {{}}\n", folder(file));
        project.write(&format!("src/{file}.c"), code);
    }
    let program = project.load("").program;
    (0..FILES).for_each(|file| assert!(function(&program, &format!("{}{file}", folder(file))).body.is_some()));
}
