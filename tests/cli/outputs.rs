//! Files are replaced whole or not at all, and a closed stream is no crash.

use crate::support::{ANSWER, Folder, Run};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

fn faulty_package() -> Folder {
    let folder = Folder::new();
    let routine = |n| format!("SEXP f{n}(void) {{ return VECTOR_ELT(allocVector(VECSXP, 1), 1); }}\n");
    folder.package("one", &(0..30).map(routine).collect::<String>());
    folder
}

/// Runs a line of shell in which `"$0"` is the command.
fn shell(folder: &Folder, line: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_sextant")]).current_dir(folder.path(""));
    Run::of(shell.env("SEXTANT_CACHE", folder.path("cache")))
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = faulty_package();
    folder.write("report.json", &folder.run(&["check", "one", "--format", "json"]).out);
    fs::create_dir(folder.path("out")).unwrap();
    for words in ["check one --write-baseline", "export html report.json -o", "export guards report.json -o"] {
        assert_eq!(shell(&folder, &format!("\"$0\" {words} out/file")).code, Some(0), "{words}");
        let old = fs::read(folder.path("out/file")).unwrap();
        shell(&folder, &format!("ulimit -f 1; \"$0\" {words} out/file")).assert_refused(&["can't write out/file"]);
        assert_eq!(fs::read(folder.path("out/file")).unwrap(), old);
        assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
        fs::remove_file(folder.path("out/file")).unwrap();
    }
}

#[test]
fn links_modes_and_redirections_are_kept() {
    let folder = Folder::new();
    symlink("real.R", folder.package("one", ANSWER).path("link.R")).unwrap();
    let mode = || folder.path("real.R").metadata().unwrap().permissions().mode() & 0o777;
    shell(&folder, "umask 022; \"$0\" export guards one -o link.R");
    assert_eq!(mode(), 0o644);
    fs::set_permissions(folder.write("real.R", "old").path("real.R"), Permissions::from_mode(0o660)).unwrap();
    shell(&folder, "umask 022; \"$0\" export guards one -o link.R");
    let guards = fs::read_to_string(folder.path("real.R")).unwrap();
    assert!(guards.contains("answer") && folder.path("link.R").is_symlink() && mode() == 0o660);

    shell(&folder, "{ echo first; \"$0\" export guards one -o /dev/stdout; echo last; } >> log");
    assert_eq!(fs::read_to_string(folder.path("log")).unwrap(), format!("first\n{guards}last\n"));
}

#[test]
fn a_closed_stream_changes_no_verdict_and_hides_no_loss() {
    let folder = faulty_package();
    let closed = || std::io::pipe().unwrap().1;
    let code = |command: &mut Command| command.status().unwrap().code();
    for (words, expected) in [(&["check", "one"][..], 4), (&["batch", "one"], 0), (&["analyze", "absent"], 1)] {
        let out = File::create(folder.path("out")).unwrap();
        assert_eq!(code(folder.command(words).stdout(out).stderr(closed())), Some(expected), "{words:?}");
    }
    for words in [&["check", "one"][..], &["export", "dot", "one"], &["rule"], &["--help"], &["completions", "zsh"]] {
        assert_eq!(code(folder.command(words).stdout(closed()).stderr(closed())), Some(1), "{words:?}");
    }
}
