use crate::support::{ANSWER, Folder, assert_tidy, each, eventually, hanging_pid, is_empty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use sextant_driver::{Batch, Options};
use std::fs;
use std::task::Poll;

/// The reports in these lines, by package.
fn reports(lines: &str) -> Value {
    let mut reports: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    reports.sort_by_key(|report| report["package"].to_string());
    reports.into()
}

/// Makes a package whose configure script hangs, after writing its process id to `pid`.
fn hanging(folder: &Folder) {
    let script = format!("echo $$ >'{}'\nexec sleep 120", folder.path("pid").display());
    folder.package("slow", ANSWER).script("slow/configure", &script);
}

#[test]
fn each_package_gets_one_line_and_the_status_tells_how_it_went() {
    let folder = Folder::new();
    folder.package("one", ANSWER).package("two", ANSWER);
    let run = folder.run(&["batch", "one", "two", "./one/", "zero"]);
    assert_eq!(run.code, Some(3));
    assert_eq!(each(&reports(&run.out), "package"), ["one", "two", "zero"]);
    assert_eq!(each(&reports(&run.out), "status"), ["complete", "complete", "failed"]);
    assert!(run.err.contains("2 complete, 0 partial, 1 failed"), "{}", run.err);
    assert_eq!(folder.run(&["batch", "one", "two"]).code, Some(0));
    assert_eq!(folder.run(&["batch", "zero"]).code, Some(1));
    assert!(is_empty(&folder.path("tmp")));
}

#[test]
fn a_folder_of_packages_stands_for_them_all() {
    let folder = Folder::new();
    folder.package("one", ANSWER).package("two", ANSWER).write("all/README", "not a package");
    fs::rename(folder.path("one"), folder.path("all/one")).unwrap();
    folder.archive("all/TWO.TGZ", "two");
    let run = folder.run(&["batch", "all", "all/one"]);
    assert_eq!(run.code, Some(0), "{}", run.err);
    assert_eq!(each(&reports(&run.out), "package"), ["one", "two"]);
    folder.run(&["analyze", "all"]).assert_refused(&["a folder of packages", "sextant batch"]);
}

#[test]
fn an_output_file_that_an_editor_saved_loses_nothing() {
    let folder = Folder::new();
    let lines = folder.package("one", ANSWER).package("two", ANSWER).run(&["batch", "one", "two"]).out;
    let resume = |text: &str| folder.write("out.jsonl", text).run(&["batch", "one", "--output", "out.jsonl"]);
    assert!(resume(&format!("\u{feff}{}", lines.replace('\n', "\r\n"))).err.contains("1 from an earlier run"));
    let joined = lines.replace('\n', "\r");
    resume(&joined).assert_refused(&["line 1 of out.jsonl"]);
    assert_eq!(fs::read_to_string(folder.path("out.jsonl")).unwrap(), joined);
}

#[test]
fn a_batch_resumes_after_a_cut_line_and_retries_only_failures() {
    let folder = Folder::new();
    folder.package("one", ANSWER).package("three", ANSWER);
    folder.run(&["batch", "one", "two", "--output", "out.jsonl"]);
    let written = || fs::read_to_string(folder.path("out.jsonl")).unwrap();
    folder.write("out.jsonl", &(written() + "{\"format\":1,\"package\":\"thr"));
    folder.package("two", ANSWER).package("one", "this would fail if it were read again");

    let run = folder.run(&["batch", "one", "two", "three", "--output", "out.jsonl"]);
    assert_eq!((run.code, &*run.out), (Some(0), ""), "{}", run.err);
    assert_eq!(each(&reports(&written()), "package"), ["one", "three", "two"]);
    assert_eq!(each(&reports(&written()), "status"), ["complete"; 3]);
}

#[test]
fn another_kind_of_file_is_not_overwritten() {
    let folder = Folder::new();
    folder.package("one", ANSWER).write("notes.txt", "my notes");
    folder.run(&["batch", "one", "--output", "notes.txt"]).assert_refused(&["line 1 of notes.txt"]);
    assert_eq!(fs::read_to_string(folder.path("notes.txt")).unwrap(), "my notes");
}

#[test]
fn a_time_out_spares_the_rest() {
    let folder = Folder::new();
    hanging(&folder);
    let run = folder.package("fine", ANSWER).run(&["batch", "slow", "fine", "--run-configure", "--timeout", "8"]);
    let reports = reports(&run.out);
    assert_eq!(each(&reports, "status"), ["complete", "failed"]);
    assert_eq!(each(&reports[1]["problems"], "kind"), ["timed-out"]);
    assert_tidy(&folder);
}

#[test]
fn a_crash_spares_the_rest() {
    let folder = Folder::new();
    let mock = format!("case $2 in *bad) kill -KILL $$ ;; esac\nexec '{}' \"$@\"", env!("CARGO_BIN_EXE_sextant"));
    folder.package("bad", ANSWER).package("fine", ANSWER).script("mock", &mock);
    let options = Options { binary: folder.path("mock"), no_cache: true, jobs: Some(1), ..Options::default() };
    let task = Batch { options, timeout: None }.start(vec![folder.path("bad"), folder.path("fine")]).unwrap();
    let mut lines = String::new();
    loop {
        match task.poll() {
            Poll::Ready(Some(report)) => lines += &(report.unwrap().to_json() + "\n"),
            Poll::Ready(None) => break,
            Poll::Pending => {}
        }
    }
    assert_eq!(each(&reports(&lines), "status"), ["failed", "complete"]);
    assert_eq!(each(&reports(&lines)[0]["problems"], "kind"), ["crashed"]);
}

#[test]
fn an_interrupt_leaves_no_process_or_scratch_file() {
    for command in ["analyze", "batch"] {
        let folder = Folder::new();
        hanging(&folder);
        let mut child = folder.command(&[command, "slow", "--run-configure"]).spawn().unwrap();
        eventually("configure never ran", || hanging_pid(&folder).is_some());
        kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_tidy(&folder);
    }
}
