use crate::support::{ANSWER, EXAMPLE, Folder, Run};

#[test]
fn files_that_cannot_be_read_are_refused_by_name() {
    let folder = Folder::new();
    folder.write("junk.ll", "not IR at all").write("empty.ll", "").write("junk.bc", "BC\u{c0}\u{de}junk");
    for name in ["missing.c", "junk.ll", "empty.ll", "junk.bc"] {
        folder.run(&["analyze", name]).assert_refused(&[name]);
    }
}

#[test]
fn c_that_does_not_compile_shows_clangs_message() {
    let folder = Folder::new();
    folder.c("broken.c", "SEXP broken(void) { return nothing; }");
    folder.run(&["analyze", "broken.c"]).assert_refused(&["broken.c:3", "undeclared identifier"]);
}

#[test]
fn a_variable_that_leads_nowhere_is_named() {
    let folder = Folder::new();
    folder.c("answer.c", ANSWER);
    for variable in ["SEXTANT_CLANG", "SEXTANT_R_INCLUDE"] {
        let mut command = folder.command(&["analyze", "answer.c"]);
        Run::of(command.env(variable, folder.path("absent"))).assert_refused(&[variable, "correct it or unset it"]);
    }
}

#[test]
fn a_missing_tool_is_named_with_the_package_to_install() {
    let folder = Folder::new();
    folder.c("answer.c", ANSWER);
    let mut command = folder.command(&["analyze", "answer.c"]);
    command.env("PATH", folder.path("absent")).env_remove("R_HOME").env_remove("R_INCLUDE_DIR");
    Run::of(&mut command).assert_refused(&["not found", "apt-get install"]);
}

#[test]
fn a_function_that_does_not_return_sexp_is_refused() {
    let folder = Folder::new();
    folder.c("other.c", "const char *label(void) { return \"\"; }\nvoid nothing(void) {}");
    folder.run(&["analyze", "other.c", "--routine", "label"]).assert_refused(&["returns const char *, not SEXP"]);
    folder.run(&["analyze", "other.c", "--routine", "nothing"]).assert_refused(&["returns void, not SEXP"]);
    folder.run(&["analyze", "other.c"]).assert_refused(&["found no routines"]);
}

#[test]
fn a_typo_gets_the_nearest_name() {
    Folder::new().run(&["analyze", EXAMPLE, "--routine", "talyl"]).assert_refused(&["did you mean `tally`?"]);
}

#[test]
fn a_wrong_models_file_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.c("answer.c", ANSWER).write("models.toml", "[lib_zeros]\nreturn-type = \"double\"\n");
    for command in ["analyze", "batch"] {
        let run = |models| folder.run(&[command, "answer.c", "--models", models]);
        run("models.toml").assert_refused(&["models.toml", "line 2", "returns-type"]);
        run("absent.toml").assert_refused(&["can't read the models file absent.toml"]);
    }
}

#[test]
fn wrong_usage_has_its_own_status() {
    let folder = Folder::new();
    for words in [&["analyze"][..], &["analyze", "x.c", "--format", "xml"], &["batch", "x", "--timeout", "0"]] {
        assert_eq!(folder.run(words).code, Some(2), "{words:?}");
    }
}
