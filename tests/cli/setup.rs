//! Finding the toolchain, and learning the command's words.

use crate::support::{EXAMPLE, Folder, ROOT, Run};
use std::process::Command;

#[test]
fn doctor_shows_the_toolchain_or_what_is_wrong_with_it() {
    let folder = Folder::new();
    let run = folder.run(&["doctor"]);
    assert_eq!(run.code, Some(0), "{}", run.out);
    for words in [env!("CARGO_PKG_VERSION"), "ok     clang ", "trial(x) -> raw[length(x)]", "trial() -> integer[1]"] {
        assert!(run.out.contains(words), "{}", run.out);
    }
    folder.script("broken-clang", "echo 'out of order' >&2; exit 1");
    for (clang, words) in
        [("absent", ["FAILED toolchain", "SEXTANT_CLANG"]), ("broken-clang", ["FAILED C ", "out of order"])]
    {
        let run = Run::of(folder.command(&["doctor"]).env("SEXTANT_CLANG", folder.path(clang)));
        assert!(run.code == Some(1) && words.iter().all(|it| run.out.contains(it)), "{}", run.out);
    }
}

#[test]
fn bash_completes_commands_and_values() {
    let folder = Folder::new();
    folder.write("words.bash", &folder.run(&["completions", "bash"]).out);
    let script = r#". ./words.bash
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sextant sextant "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"; }
        try sextant doc; try sextant analyze --format h"#;
    assert_eq!(Run::of(Command::new("bash").args(["-c", script]).current_dir(folder.path(""))).out, "doctor\nhtml\n");
}

#[test]
fn the_help_of_every_command_has_examples() {
    let folder = Folder::new();
    let help = folder.run(&["--help"]).out;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|command| *command != "help").collect();
    assert!(commands.len() >= 9 && help.contains("Examples:"), "{help}");
    for command in commands {
        assert!(folder.run(&[command, "--help"]).out.contains(&format!("Examples:\n  sextant {command}")), "{command}");
    }
}

#[test]
fn the_readme_shows_what_is_printed() {
    let out = Folder::new()
        .run(&["analyze", EXAMPLE, "--routine", "tally", "--routine", "summarise", "--routine", "classify"])
        .out;
    assert!(out.contains("tally") && include_str!("../../README.md").contains(&out), "{out}");
}

#[test]
fn configure_chooses_an_llvm_or_says_what_to_install() {
    let folder = Folder::new();
    for file in ["configure", "Cargo.toml", "src/Makevars.in"] {
        folder.write(file, &std::fs::read_to_string(format!("{ROOT}/{file}")).unwrap());
    }
    folder.write("llvm-c/Core.h", "");
    let configure = |llvm: &str, cargo: &str| {
        folder.script("config", &format!("case $1 in --version) echo {llvm};; *) pwd;; esac"));
        folder.script("bin/cargo", &format!("echo cargo {cargo}"));
        let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
        Run::of(
            Command::new("sh")
                .arg("configure")
                .current_dir(folder.path(""))
                .env("LLVM_CONFIG", "./config")
                .env("PATH", path),
        )
    };
    configure("14.0.6", "1.99.0").assert_refused(&[
        "LLVM_CONFIG=./config",
        "apt-get install llvm",
        "dnf install",
        "brew install",
    ]);
    configure("22.1.0", "1.63.0").assert_refused(&["older version 1.63.0", "cargo-web"]);
    assert_eq!(configure("22.1.0", "1.99.0").code, Some(0));
    let makevars = std::fs::read_to_string(folder.path("src/Makevars")).unwrap();
    assert!(makevars.contains("--features llvm22") && makevars.contains("LLVM_SYS_221_PREFIX="), "{makevars}");
}

/// R drops folders with some names, such as `check`, from a tarball.
#[test]
fn the_tarball_has_all_that_cargo_builds() {
    let folder = Folder::new();
    let copy = "mkdir sextant && tar -cC \"$0\" --exclude=./target --exclude=./.git . | tar -xC sextant && \
                R CMD build --no-build-vignettes sextant >&2 && tar -tzf sextant_*.tar.gz > packed && \
                find sextant/src sextant/Cargo.* -type f ! -name '*.o' ! -name '*.so' ! -name Makevars | grep -vxFf packed; \
                test -s packed";
    let run = Run::of(Command::new("sh").args(["-c", copy, ROOT]).current_dir(folder.path("")));
    assert_eq!((run.code, &*run.out), (Some(0), ""), "{}", run.err);
}
