//! Whatever befalls a run, it gives the right result or a clear error, and leaves nothing behind.

use crate::support::{ANSWER, EXAMPLE, Folder, Run, assert_tidy, each, eventually, hanging_pid, is_empty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sextant_frontend::{LoadOptions, Toolchain};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn toolchain() -> Toolchain {
    Toolchain::find(&LoadOptions::new(env!("CARGO_BIN_EXE_sextant"))).unwrap()
}

/// The command, with a clang that does something else when it is given `bad.c`.
fn with_faulty_clang(folder: &Folder, instead: &str, words: &[&str]) -> Command {
    let script = format!("case \"$*\" in *bad.c*) {instead} ;; esac\nexec '{}' \"$@\"", toolchain().clang.display());
    folder.script("clang", &script).package("one", ANSWER).c("one/src/bad.c", "");
    let mut command = folder.command(words);
    command.env("SEXTANT_CLANG", folder.path("clang"));
    command
}

fn hang(folder: &Folder) -> String {
    format!("sleep 120 & echo $! >'{}'; wait", folder.path("pid").display())
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_clang_that_crashes_or_writes_nonsense_costs_one_file() {
    let nonsense = format!(
        "'{}' \"$@\" >/dev/null; until [ \"$1\" = -o ]; do shift; done\n\
         [ \"$2\" = - ] || exec >\"$2\"; echo junk; exit",
        toolchain().clang.display()
    );
    let faults =
        [("kill -SEGV $$", "clang failed on it"), ("exit 0", "clang failed on it"), (&nonsense, "not LLVM IR")];
    for (instead, cause) in faults {
        let folder = Folder::new();
        let run = Run::of(&mut with_faulty_clang(&folder, instead, &["analyze", "one"]));
        assert_eq!((run.code, &*run.out), (Some(3), "answer() -> integer[1]\n"), "{}", run.err);
        assert!(run.err.contains("src/bad.c") && run.err.contains(cause), "{}", run.err);
        assert!(is_empty(&folder.path("tmp")));
    }
}

#[test]
fn files_share_runs_of_clang() {
    let folder = Folder::new();
    let mut command = with_faulty_clang(&folder, "", &["analyze", "one", "--jobs", "1"]);
    let script =
        format!("echo \"$*\" >>'{}'; exec '{}' \"$@\"", folder.path("log").display(), toolchain().clang.display());
    folder.script("clang", &script);
    (0..18).for_each(|file| _ = folder.c(&format!("one/src/{file}.c"), &format!("int f{file};")));
    assert_eq!(Run::of(&mut command).code, Some(0));
    assert_eq!(fs::read_to_string(folder.path("log")).unwrap().matches("-emit-llvm").count(), 2);
}

#[test]
fn a_clang_that_hangs_is_stopped() {
    let folder = Folder::new();
    let mut command = with_faulty_clang(&folder, &hang(&folder), &["analyze", "one/src/bad.c"]);
    Run::of(command.env("SEXTANT_TIME_LIMIT", "3")).assert_refused(&["stopped after 3s", "SEXTANT_TIME_LIMIT"]);
    assert_tidy(&folder);
    Run::of(command.env("SEXTANT_TIME_LIMIT", "soon")).assert_refused(&["soon", "number of seconds"]);
}

#[test]
fn no_signal_leaves_a_process_or_a_scratch_file() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGKILL] {
        for verb in ["analyze", "batch"] {
            let folder = Folder::new();
            let mut command = with_faulty_clang(&folder, &hang(&folder), &[verb, "one"]);
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            eventually("clang never ran", || hanging_pid(&folder).is_some());
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
            assert!(!child.wait().unwrap().success());
            assert_tidy(&folder);
            assert_eq!(each(&folder.report("one", &[], 0)["routines"], "name"), ["answer"]);
        }
    }
}

#[test]
fn a_full_disk_is_named() {
    let folder = Folder::new();
    folder.package("one", ANSWER);
    folder.archive("one.tgz", "one");
    // With the signal ignored, a write past the limit on a file's size fails as it does on a full disk.
    for (blocks, path) in [(0, "one"), (0, "one.tgz"), (4, "one"), (40, "one")] {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" analyze {path}"));
        shell.arg(env!("CARGO_BIN_EXE_sextant")).current_dir(folder.path(""));
        shell.env("SEXTANT_CACHE", folder.path("cache")).env("TMPDIR", folder.path("tmp"));
        Run::of(&mut shell).assert_refused(&["can't write scratch files", "TMPDIR"]);
        assert!(is_empty(&folder.path("tmp")));
    }
    assert_eq!(folder.run(&["analyze", "one"]).out, "answer() -> integer[1]\n");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_does_not_fit_is_an_error() {
    let folder = Folder::new();
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(folder.package("one", ANSWER).command(&["analyze", "one"]).stdout(full)).assert_refused(&["No space left"]);
}

#[test]
fn ir_that_is_cut_anywhere_is_refused_or_claims_no_more() {
    let (folder, tools) = (Folder::new(), toolchain());
    folder.c("a.c", ANSWER);
    for (form, name) in [("-S", "a.ll"), ("-c", "a.bc")] {
        let mut clang = Command::new(&tools.clang);
        clang.args(["-g", "-emit-llvm", form, "a.c", "-I"]).arg(&tools.r_include).current_dir(folder.path(""));
        assert!(clang.status().unwrap().success());
        let whole = fs::read(folder.path(name)).unwrap();
        for length in (0..whole.len()).step_by(whole.len() / 12) {
            fs::write(folder.path(name), &whole[..length]).unwrap();
            match folder.run(&["analyze", name]) {
                Run { code: Some(0), out, .. } => assert_eq!(out, "answer() -> integer[1]\n"),
                refusal => refusal.assert_refused(&[name]),
            }
        }
    }
}

#[test]
fn a_library_that_is_not_there_is_refused() {
    let folder = Folder::new();
    for verb in ["analyze", "batch"] {
        folder
            .package("one", ANSWER)
            .run(&[verb, "one", "--library", "absent"])
            .assert_refused(&["absent", "not a folder"]);
    }
}

#[test]
fn output_is_the_same_for_any_run_thread_count_and_state_of_the_cache() {
    let folder = Folder::new();
    let outputs = |more: &[&str]| {
        ["analyze", "check", "inputs"].map(|verb| {
            let run = folder.run(&[&[verb, EXAMPLE, "--format", "json"], more].concat());
            assert!(run.out.contains("tally"), "{}", run.err);
            (run.code, run.out)
        })
    };
    let expected = outputs(&["--no-cache", "--jobs", "1"]);
    let assert_same = |state: &str| assert!(outputs(&["--jobs", "5"]) == expected, "with a cache that is {state}");
    std::thread::scope(|scope| (0..2).for_each(|_| drop(scope.spawn(|| assert_same("filled by two runs at once")))));
    assert_same("full");

    for (index, file) in files_in(&folder.path("cache")).into_iter().enumerate() {
        let mut bytes = fs::read(&file).unwrap();
        let middle = bytes.len() / 2;
        match index % 4 {
            0 => bytes[middle] ^= 1,
            1 => bytes.truncate(middle),
            2 => bytes.clear(),
            _ => continue,
        }
        fs::write(file, bytes).unwrap();
    }
    assert_same("damaged");

    fs::remove_dir_all(folder.path("cache")).unwrap();
    fs::create_dir(folder.path("cache")).unwrap();
    // Permissions don't stop root, but a file in the place of a folder does.
    folder.write("cache/entries", "");
    let set_mode = |mode| fs::set_permissions(folder.path("cache"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o555);
    assert_same("read-only");
    set_mode(0o755);
    assert!(is_empty(&folder.path("tmp")));
}

#[test]
fn an_archives_report_never_names_its_scratch_folder() {
    let folder = Folder::new();
    folder.package("one", ANSWER).write("one/src/Makevars", "PKG_CPPFLAGS = -I$(CURDIR)/inc\n");
    folder.write("one/src/inc/bad.h", "not C").c("one/src/bad.c", "#include <bad.h>");
    folder.archive("one.tgz", "one");
    let report = folder.report("one.tgz", &[], 3);
    assert!(report["problems"].to_string().contains("inc/bad.h"));
    assert_eq!(report, folder.report("one.tgz", &[], 3));
}

#[test]
fn a_stored_report_never_outlives_what_it_came_from() {
    let folder = Folder::new();
    folder.package("one", "#include <size.h>\nSEXP f(SEXP x) { return allocVector(INTSXP, SIZE); }");
    folder
        .write("one/src/Makevars", "PKG_CPPFLAGS = -Ifirst -I../../outside\n")
        .write("outside/size.h", "#define SIZE 1");
    let changes = [
        ("one/README", "", "f(x) -> integer[1]"),
        ("outside/size.h", "#define SIZE 2", "integer[2]"),
        ("one/src/first/size.h", "#ifndef SIZE\n#define SIZE 3\n#endif", "integer[3]"),
        ("one/src/Makevars", "PKG_CPPFLAGS = -Ifirst -DSIZE=4\n", "integer[4]"),
        ("one/R/code.R", "g <- function() .External('f')", "[.External]"),
        ("one/src/more.c", "#include <Rinternals.h>\nSEXP more(void) { return R_NilValue; }", "more() -> NULL"),
    ];
    for (file, text, expected) in changes {
        let fresh = folder.write(file, text).run(&["analyze", "one"]).out;
        assert!(fresh.contains(expected), "after {file}: {fresh}");
        assert_eq!(folder.run(&["analyze", "one"]).out, fresh);
    }
    assert_eq!(folder.run(&["analyze", "one", "--routine", "more"]).out, "more() -> NULL\n");
}

#[test]
fn watching_checks_again_on_a_save_and_outlasts_an_error() {
    let folder = Folder::new();
    let log = fs::File::create(folder.package("one", ANSWER).path("one/log")).unwrap();
    let mut command = folder.command(&["check", "one", "--watch"]);
    let mut child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let said = || fs::read_to_string(folder.path("one/log")).unwrap();
    let faulty = "SEXP f(void) { return VECTOR_ELT(allocVector(VECSXP, 1), 1); }";
    for (code, expected) in [(None, "Waiting"), (Some("not C"), "does not compile"), (Some(faulty), "src/code.c:3")] {
        let start = said().len() * usize::from(code.is_some());
        if let Some(code) = code {
            folder.c("one/src/code.c", code);
        }
        eventually(expected, || said()[start..].contains(expected) && said().ends_with("stops.\n"));
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(said().contains("index-out-of-range"), "{}", said());
}
