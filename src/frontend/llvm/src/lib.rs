//! Reads LLVM IR, cleans it and lowers it to the owned IR.
//!
//! Bad IR can crash LLVM, so only the `sextant` binary links this crate, and it runs as a worker process.
//! `unsafe` stays in `raw`, and what differs between LLVM's majors in `version`.

mod body;
mod constant;
mod debug;
mod inline;
mod large;
mod module;
mod order;
mod outline;
mod prepare;
#[allow(unsafe_code)]
mod raw;
mod returns;
mod symbols;
mod threads;
mod unset;
mod version;

use inkwell::context::Context;
use sextant_frontend::protocol::{self, Greeting, Request, Task};
use std::process::ExitCode;
use std::sync::mpsc;
use std::{io, thread};

/// LLVM's parser and passes recurse over nested constants and long chains of values.
const STACK_BYTES: usize = 256 << 20;

/// Reads textual IR or bitcode in this process, which corrupt input may end.
fn answer(request: &Request) -> io::Result<()> {
    let context = Context::create();
    let module = prepare::read(&context, request.path.as_ref(), request.fresh);
    match &request.task {
        Task::Outline => protocol::send(&mut io::stdout(), &module.as_ref().map(outline::of)),
        Task::Lower { unreached, threading } => {
            let program = module.as_ref().map_err(String::clone).and_then(|module| {
                let symbols = symbols::Symbols::of(module);
                outline::remove(module, unreached)?;
                large::spare(module);
                let unset = if request.fresh { unset::find(module) } else { <_>::default() };
                if request.fresh {
                    order::mark(module);
                }
                prepare::clean(module, threading)?;
                let mut program = module::lower(module);
                unset::note(&mut program, unset);
                threads::note_parallel_calls(&mut program, threading);
                symbols.add_to(&mut program);
                Ok(program)
            });
            protocol::send(&mut io::stdout(), &program)
        }
    }
}

/// Answers requests on standard input until it closes.
pub fn serve() -> ExitCode {
    let greeting =
        Greeting { fingerprint: protocol::FINGERPRINT.into(), llvm_version: inkwell::support::get_llvm_version() };
    if protocol::send(&mut io::stdout(), &greeting).is_err() {
        return ExitCode::FAILURE;
    }
    // Lowering has its own thread, so that even a stuck worker sees its parent go.
    let (requests, queue) = mpsc::channel::<Request>();
    let lowering = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        for request in queue {
            if !std::panic::catch_unwind(|| answer(&request)).is_ok_and(|sent| sent.is_ok()) {
                std::process::exit(1);
            }
        }
    });
    if lowering.is_err() {
        return ExitCode::FAILURE;
    }
    while protocol::receive(&mut io::stdin()).is_ok_and(|request| requests.send(request).is_ok()) {}
    ExitCode::SUCCESS
}
