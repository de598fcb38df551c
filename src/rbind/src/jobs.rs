//! Slow work, which R polls so that it can be interrupted.

use crate::convert::{from_r, to_r};
use crate::{Failure, Reply, module};
use extendr_api::prelude::*;
use serde_json::json;
use sextant_driver::{Batch, Code, Journal, Options, Report, Task, read_constants};
use sextant_frontend::{Constant, ConstantKind, Origin, Value};
use std::path::PathBuf;
use std::task::Poll;
use std::time::Duration;

enum Job {
    Load(Task<Code>),
    Constants(Task<Vec<Constant>>),
    Batch(Task<Report>),
    Stopped,
}

fn path_bufs(paths: Vec<String>) -> Vec<PathBuf> {
    paths.into_iter().map(PathBuf::from).collect()
}

#[extendr]
fn start_load(path: String, options: Robj) -> Reply {
    let options: Options = from_r(&options)?;
    Ok(ExternalPtr::new(Job::Load(Task::start(move |cancel| Code::load(path.as_ref(), &options, cancel)))).into())
}

#[extendr]
fn start_constants(header: String, options: Robj) -> Reply {
    let options: Options = from_r(&options)?;
    let task = Task::start(move |cancel| read_constants(header.as_ref(), &options, cancel));
    Ok(ExternalPtr::new(Job::Constants(task)).into())
}

/// An infinite `timeout` is none.
#[extendr]
fn start_batch(paths: Vec<String>, options: Robj, timeout: f64) -> Reply {
    let batch = Batch { options: from_r(&options)?, timeout: Duration::try_from_secs_f64(timeout).ok() };
    Ok(ExternalPtr::new(Job::Batch(batch.start(path_bufs(paths))?)).into())
}

/// `NULL` while the job is busy, else a list of its next result, which is empty when it has no more.
#[extendr]
fn poll_job(job: ExternalPtr<Job>) -> Reply {
    fn next<T: Send + 'static>(task: &Task<T>, convert: impl FnOnce(T) -> Reply) -> Reply {
        Ok(match task.poll() {
            Poll::Pending => ().into(),
            Poll::Ready(None) => List::new(0).into(),
            Poll::Ready(Some(result)) => List::from_values([convert(result?)?]).into(),
        })
    }
    match &*job {
        Job::Load(task) => next(task, module::describe),
        Job::Constants(task) => next(task, |constants| to_r(&constants.iter().map(constant).collect::<Vec<_>>())),
        Job::Batch(task) => next(task, |report| to_r(&report)),
        Job::Stopped => Err(Failure("the job was stopped".into())),
    }
}

#[extendr]
fn stop_job(mut job: ExternalPtr<Job>) {
    *job = Job::Stopped;
}

fn constant(constant: &Constant) -> serde_json::Value {
    let (value, text) = match &constant.value {
        Value::Int(whole) => (json!(whole), None),
        // JSON has no infinity, and R reads this spelling.
        Value::Float(number) if !number.is_finite() => (json!(number.to_string()), None),
        Value::Float(number) => (json!(number), None),
        Value::Text(text) => (json!(null), Some(text)),
    };
    let origin = match constant.origin {
        Origin::Own => "own",
        Origin::R => "R",
        Origin::System => "system",
    };
    json!({
        "name": constant.name, "value": value, "text": text, "enum": constant.enum_name, "origin": origin,
        "kind": if constant.kind == ConstantKind::Enum { "enum" } else { "define" },
        "file": constant.file.to_string_lossy(), "line": constant.line,
    })
}

#[extendr]
fn identify_packages(paths: Vec<String>) -> Vec<String> {
    let each = path_bufs(paths).into_iter().flat_map(|path| Batch::packages(vec![path]));
    each.map(|path| Batch::identify(&path)).collect()
}

#[extendr]
fn resume_journal(file: String, packages: Vec<String>) -> Reply {
    let (journal, done) = Journal::resume(file.as_ref(), &path_bufs(packages))?;
    Ok(list!(pointer = ExternalPtr::new(Some(journal)), done = to_r(&done)?).into())
}

#[extendr]
fn append_journal(mut journal: ExternalPtr<Option<Journal>>, report: Robj) -> Reply<()> {
    Ok(journal.as_mut().as_mut().ok_or("the output file is closed")?.append(&from_r(&report)?)?)
}

#[extendr]
fn close_journal(mut journal: ExternalPtr<Option<Journal>>) {
    *journal = None;
}

extendr_module! {
    mod jobs;
    fn start_load;
    fn start_constants;
    fn start_batch;
    fn poll_job;
    fn stop_job;
    fn identify_packages;
    fn resume_journal;
    fn append_journal;
    fn close_journal;
}
