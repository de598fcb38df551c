//! Slow work, which R polls so that it can be interrupted.

use crate::convert::{from_r, to_r};
use crate::{Failure, Reply, module};
use extendr_api::prelude::*;
use serde_json::json;
use sextant_driver::{Batch, Journal, LoadedCode, Options, Task, read_constants};
use sextant_frontend::{Constant, ConstantKind, ConstantValue, HeaderKind};
use std::cell::Cell;
use std::path::PathBuf;
use std::task::Poll;
use std::time::Duration;

/// It gives its next result, as `Task::poll` does. It is `None` once it is stopped.
struct Job(Option<Box<dyn Fn() -> Poll<Option<Reply>>>>);

fn job(poll: impl Fn() -> Poll<Option<Reply>> + 'static) -> Reply {
    Ok(ExternalPtr::new(Job(Some(Box::new(poll)))).into())
}

fn task_job<T: Send + 'static>(task: Task<T>, convert: fn(T) -> Reply) -> Reply {
    job(move || task.poll().map(|next| next.map(|result| convert(result?))))
}

fn path_bufs(paths: Vec<String>) -> Vec<PathBuf> {
    paths.into_iter().map(PathBuf::from).collect()
}

#[extendr]
fn start_load(path: String, options: Robj) -> Reply {
    let options: Options = from_r(&options)?;
    task_job(Task::start(move |cancel| LoadedCode::load(path.as_ref(), &options, cancel)), module::describe)
}

#[extendr]
fn start_constants(header: String, options: Robj) -> Reply {
    let options: Options = from_r(&options)?;
    let task = Task::start(move |cancel| read_constants(header.as_ref(), &options, cancel));
    task_job(task, |constants| to_r(&constants.iter().map(constant).collect::<Vec<_>>()))
}

#[extendr]
fn start_inputs(module: Robj, names: Vec<String>) -> Reply {
    let module = module::live(&module)?;
    let (running, is_done) = (module.start_inputs(&names)?, Cell::new(false));
    job(move || match is_done.get() {
        true => Poll::Ready(None),
        false => module.poll_inputs(&running).map(|report| {
            is_done.set(true);
            Some(report.map_err(Failure::from).and_then(|report| to_r(&report)))
        }),
    })
}

/// An infinite `timeout` is none.
#[extendr]
fn start_batch(paths: Vec<String>, options: Robj, timeout: f64) -> Reply {
    let batch = Batch { options: from_r(&options)?, timeout: Duration::try_from_secs_f64(timeout).ok() };
    task_job(batch.start(path_bufs(paths))?, |report| to_r(&report))
}

/// `NULL` while the job is busy, else a list of its next result, which is empty when it has no more.
#[extendr]
fn poll_job(job: ExternalPtr<Job>) -> Reply {
    Ok(match job.0.as_ref().ok_or("the job was stopped")?() {
        Poll::Pending => ().into(),
        Poll::Ready(None) => List::new(0).into(),
        Poll::Ready(Some(result)) => List::from_values([result?]).into(),
    })
}

#[extendr]
fn stop_job(mut job: ExternalPtr<Job>) {
    job.0 = None;
}

fn constant(constant: &Constant) -> serde_json::Value {
    let (value, text) = match &constant.value {
        ConstantValue::Int(whole) => (json!(whole), None),
        // JSON has no infinity, and R reads this spelling.
        ConstantValue::Float(number) if !number.is_finite() => (json!(number.to_string()), None),
        ConstantValue::Float(number) => (json!(number), None),
        ConstantValue::Text(text) => (json!(null), Some(text)),
    };
    let origin = match constant.origin {
        HeaderKind::Own => "own",
        HeaderKind::R => "R",
        HeaderKind::System => "system",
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
    fn start_inputs;
    fn start_batch;
    fn poll_job;
    fn stop_job;
    fn identify_packages;
    fn resume_journal;
    fn append_journal;
    fn close_journal;
}
